"""One SGD step, in the course and in its peers, on the same net, batch size and data.

A step draws a batch, finds the loss and its gradients with an L2 penalty, and updates the weights.
Each contender has a new process to itself, so that no other's idle threads are in its way. It is
timed on one thread and on all, since either can be the quicker, and is judged by the better.
"""

import multiprocessing
import os
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.report import print_table, seconds, verdict
from benchmarks.textbook import Textbook
from course_lib import SGD, Trainer, TwoLayerNet
from course_lib.nn import Array

NETS = [(784, 100, 100), (256, 150, 200), (3072, 50, 200), (3072, 150, 200)]  # D, H, batch size
EXAMPLES, C, LR, REG, ROUNDS = 20_000, 10, 0.01, 0.01, 3

# Each contender returns a function that takes one epoch's steps.
Epoch = Callable[[], object]


def course(X: Array, y: Array, H: int, N: int) -> Epoch:
    net = TwoLayerNet(X.shape[1], H, C)
    trainer = Trainer(net, (X, y), (X[:N], y[:N]), SGD(LR), N, REG, score_every=10**9)
    return lambda: [trainer.step() for _ in range(len(X) // N)]


def matrix_products(X: Array, y: Array, H: int, N: int) -> Epoch:
    """The floor: a step's five products, on one batch that stays in the cache."""
    net = TwoLayerNet(X.shape[1], H, C)
    W1, W2 = net.params["W1"], net.params["W2"]
    x, z, h, scores = net.forward(X[:N])
    products = [
        (a, b, a @ b) for a, b in [(x, W1), (h, W2), (h.T, scores), (scores, W2.T), (x.T, z)]
    ]
    return lambda: [np.matmul(*product) for product in products * (len(X) // N)]


def textbook(X: Array, y: Array, H: int, N: int) -> Epoch:
    net, X = Textbook(X.shape[1], H, C), X.astype(np.float64)
    return lambda: [net.step(X, y, LR, REG, N) for _ in range(len(X) // N)]


def pytorch(X: Array, y: Array, H: int, N: int) -> Epoch:
    import torch
    from torch import nn

    inputs, labels = torch.from_numpy(X), torch.from_numpy(y)
    net = nn.Sequential(nn.Linear(X.shape[1], H), nn.ReLU(inplace=True), nn.Linear(H, C))
    optimizer = torch.optim.SGD(net.parameters(), LR, weight_decay=REG, fused=True)

    def epoch() -> None:
        for rows in torch.randint(len(X), (len(X) // N, N)):  # quicker than a DataLoader
            optimizer.zero_grad()
            nn.functional.cross_entropy(net(inputs.index_select(0, rows)), labels[rows]).backward()
            optimizer.step()

    return epoch


def jitted_jax(X: Array, y: Array, H: int, N: int) -> Epoch:
    import jax
    import jax.numpy as jnp

    inputs, labels, rng = jnp.asarray(X), jnp.asarray(y), np.random.default_rng(0)
    params = jax.tree.map(jnp.asarray, TwoLayerNet(X.shape[1], H, C).params)

    def loss(p: Any, X: Any, y: Any) -> Any:
        scores = jax.nn.relu(X @ p["W1"] + p["b1"]) @ p["W2"] + p["b2"]
        right = jnp.take_along_axis(jax.nn.log_softmax(scores), y[:, None], axis=1)
        return REG / 2 * (jnp.sum(p["W1"] ** 2) + jnp.sum(p["W2"] ** 2)) - right.mean()

    @partial(jax.jit, donate_argnums=0)
    def step(p: Any, X: Any, y: Any, rows: Any) -> Any:
        value, grads = jax.value_and_grad(loss)(p, X[rows], y[rows])
        return jax.tree.map(lambda w, dw: w - LR * dw, p, grads), value

    def epoch() -> None:
        nonlocal params
        for rows in rng.integers(len(X), size=(len(X) // N, N), dtype=np.int32):
            params, _ = step(params, inputs, labels, rows)  # never waits for the loss
        jax.block_until_ready(params)

    return epoch


def scikit_learn(X: Array, y: Array, H: int, N: int) -> Epoch:
    import sklearn
    from sklearn.neural_network import MLPClassifier

    sklearn.set_config(assume_finite=True)
    warnings.simplefilter("ignore", sklearn.exceptions.ConvergenceWarning)
    plain_sgd = {"solver": "sgd", "momentum": 0, "nesterovs_momentum": False}
    one_epoch = {"max_iter": 1, "warm_start": True}
    net = MLPClassifier(
        (H,), alpha=REG * N, batch_size=N, learning_rate_init=LR, **plain_sgd, **one_epoch
    )
    return lambda: net.fit(X, y)


PEERS = {"PyTorch": pytorch, "JAX": jitted_jax, "scikit-learn": scikit_learn}
CONTENDERS = {"products": matrix_products, "course": course, **PEERS, "textbook": textbook}


ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PJRT_NPROC"], "1"
)


def milliseconds(name: str) -> list[float]:
    """A step's time on each net."""
    np.empty(30_000_000, np.uint8)  # settles the allocator, as Trainer does, for everyone alike
    times = []
    for D, H, N in NETS:
        rng = np.random.default_rng(0)
        X, y = rng.random((EXAMPLES, D), np.float32) - 0.5, rng.integers(C, size=EXAMPLES)
        epoch = CONTENDERS[name](X, y, H, N)
        epoch()  # compiles, and warms the caches
        times.append(1000 * seconds(epoch, 3 if D > 1000 else 7) / (EXAMPLES // N))
    return times


def in_new_process(name: str, environment: dict[str, str]) -> list[float]:
    spawn = multiprocessing.get_context("spawn")
    with mock.patch.dict(os.environ, environment), ProcessPoolExecutor(1, spawn) as process:
        return process.submit(milliseconds, name).result()


def main() -> bool:
    runs = [
        [[in_new_process(name, threads) for threads in (ONE_THREAD, {})] for name in CONTENDERS]
        for _ in range(ROUNDS)
    ]
    medians = np.median(runs, axis=0)  # by contender, threads and net
    times, ratios = [], []
    for i, (D, H, N) in enumerate(NETS):
        net = f"{D}-{H}-{C}"
        times.append([net, N, *(f"{one:.2f} / {every:.2f}" for one, every in medians[:, :, i])])
        ms = dict(zip(CONTENDERS, medians[:, :, i].min(axis=1), strict=True))
        targets = [(min(PEERS, key=ms.__getitem__), 1.4, 2), ("textbook", 3, 4)]
        for other, must, aim in targets[: 2 if D == 3072 else 1]:
            ratio, ceiling = ms[other] / ms["course"], ms[other] / ms["products"]
            figures = [f"{ratio:.2f}×", f"{ceiling:.1f}×", f"{must}×", f"{aim}×"]
            ratios.append([net, other, *figures, verdict(ratio >= must, ratio >= aim)])
    print_table("Milliseconds a step, on one thread / on all", ["net", "batch", *CONTENDERS], times)
    print_table(
        "The course against the fastest peer, and against the textbook",
        ["net", "against", "faster by", "products alone", "must", "aim", "verdict"],
        ratios,
    )
    return verdict(False) not in [row[-1] for row in ratios]
