"""One SGD step, in the course and in its peers, on the same net, batch size and data.

A step draws a batch, finds the loss and its gradients with an L2 penalty, and updates the weights.
Each contender has a new process to itself, so that no other's idle threads are in its way.
"""

import multiprocessing
import statistics
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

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
        grads = jax.grad(loss)(p, X[rows], y[rows])
        return jax.tree.map(lambda w, dw: w - LR * dw, p, grads)

    def epoch() -> None:
        nonlocal params
        for rows in rng.integers(len(X), size=(len(X) // N, N), dtype=np.int32):
            params = step(params, inputs, labels, rows)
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


def milliseconds(name: str) -> list[float]:
    """A step's time on each net. The peers and the floor get the better of one thread and all."""
    times = []
    for D, H, N in NETS:
        rng = np.random.default_rng(0)
        X, y = rng.random((EXAMPLES, D), np.float32) - 0.5, rng.integers(C, size=EXAMPLES)
        epoch = CONTENDERS[name](X, y, H, N)
        epoch()  # compiles, and warms the caches
        repeats = 3 if D > 1000 else 7
        best = seconds(epoch, repeats)
        if name in ("products", "PyTorch", "scikit-learn"):  # JAX looks after its own threads
            with threadpool_limits(1):
                best = min(best, seconds(epoch, repeats))
        times.append(1000 * best / (EXAMPLES // N))
    return times


def main() -> bool:
    runs: dict[str, list[list[float]]] = {name: [] for name in CONTENDERS}
    spawn = multiprocessing.get_context("spawn")
    for name in list(CONTENDERS) * ROUNDS:
        with ProcessPoolExecutor(1, spawn) as process:
            runs[name].append(process.submit(milliseconds, name).result())

    times, ratios = [], []
    for i, (D, H, N) in enumerate(NETS):
        ms = {name: statistics.median(run[i] for run in runs[name]) for name in runs}
        net = f"{D}-{H}-{C}"
        times.append([net, N, *(f"{value:.3f}" for value in ms.values())])
        fastest = min(PEERS, key=ms.__getitem__)
        ratios.append((net, fastest, ms[fastest] / ms["course"], 1.4, 2))
        if D == 3072:
            ratios.append((net, "textbook", ms["textbook"] / ms["course"], 3, 4))
    print_table("Milliseconds a step", ["net", "batch", *CONTENDERS], times)
    print_table(
        "The course against the fastest peer, and against the textbook",
        ["net", "against", "faster by", "must", "aim", "verdict"],
        [
            [
                net,
                other,
                f"{ratio:.2f}×",
                f"{must}×",
                f"{aim}×",
                verdict(ratio >= must, ratio >= aim),
            ]
            for net, other, ratio, must, aim in ratios
        ],
    )
    return all(ratio >= must for _, _, ratio, must, _ in ratios)
