"""Ways to get more from the machine. None changes the maths, so a learner can skip them."""

import copy
import ctypes
import inspect
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, partial, reduce
from itertools import groupby, pairwise
from types import FunctionType
from typing import Any

import numpy as np

from course_lib.nn import Affine, Array, Dropout, Net, Params, Sigmoid, TwoLayerNet
from course_lib.nn.layers import sigmoid, sigmoid_backward
from course_lib.nn.losses import CROSS_ENTROPY, Loss, cross_entropy, cross_entropy_backward
from course_lib.nn.optimizers import Adam, Optimizer, adam_step
from course_lib.nn.stack import Conv, Layer, MaxPool, ReLU, Residual, backward_pass, forward_pass
from course_lib.progress import progress_bar

TILE = 32_768  # numbers

# During a run: the threads that share out each batch of pictures, and how many shares to make.
TEAM: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("TEAM", default=None)

# numpy works along short rows of scores far quicker when they are stored column by column.
BY_COLUMNS = Loss(
    lambda scores, y: cross_entropy(np.asfortranarray(scores), y),
    lambda scores, y: cross_entropy_backward(np.asfortranarray(scores), y),
    classifies=True,
)


@cache
def blas() -> Any:
    """The library that does numpy's matrix products, and has threads of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def threads_for(net: Any, batch_size: int) -> Iterator[None]:
    """Put the cores to their best use while `net` is trained."""
    cores = min((library["num_threads"] for library in blas().info()), default=1)
    shares = min(cores, batch_size // 16)
    if shares > 1 and can_share(net):
        # Much of a convolution's time goes on copying, which BLAS's own threads do not share.
        with blas().limit(limits=1), ThreadPoolExecutor(shares - 1) as threads:
            token = TEAM.set((threads, shares))
            try:
                yield
            finally:
                TEAM.reset(token)
        return
    # Small matrix products gain little from a second core, and stall while it is in use.
    small = all(p.ndim <= 2 and p.size * batch_size < 20_000_000 for p in net.params.values())
    with blas().limit(limits=1 if small else None):
        yield


def can_share(net: Any) -> bool:
    """Whether the net is convolutional, and its functions can run on two threads at once."""
    convolutional = type(net) is Net and any(p.ndim == 4 for p in net.params.values())
    return convolutional and all(map(keeps_nothing, vars(net.f).values()))


def keeps_nothing(f: Any, depth: int = 5) -> bool:
    """Whether f names only modules and such functions, and so has no array to use a second time."""
    if not inspect.isfunction(f):
        from_numpy = callable(f) and getattr(f, "__module__", "").startswith("numpy")
        return from_numpy or inspect.ismodule(f)
    if f.__globals__.get("__name__", "").startswith("course_lib."):
        return True
    if depth == 0 or any(map(inspect.iscode, f.__code__.co_consts)):  # too deep to be sure of
        return False
    names = inspect.getclosurevars(f)
    named = [*names.nonlocals.values(), *names.globals.values()]
    defaults = [*(f.__defaults__ or ()), *(f.__kwdefaults__ or {}).values()]
    return all(keeps_nothing(value, depth - 1) for value in named + defaults)


def tuned(net: Any) -> Any:
    """A stand-in for `net`, with the very same parameters, that gets the same answers sooner."""
    if type(net) not in (Net, TwoLayerNet):  # a learner's own class is used as it is
        return net
    twin = object.__new__(Net)  # as copy.copy does, in a fifth of the time
    vars(twin).update(vars(net))
    if net.objective == CROSS_ENTROPY:
        twin.objective = BY_COLUMNS
    courses_sigmoid = net.f.sigmoid is sigmoid and net.f.sigmoid_backward is sigmoid_backward
    if courses_sigmoid and Sigmoid in map(type, net.layers):
        twin.layers = list(net.layers)
        for i, (layer, after) in enumerate(pairwise(net.layers)):
            # A learner's layer might write over its input, which is the output that is kept.
            if type(layer) is Sigmoid and type(after) in (Affine, Dropout):
                twin.layers[i] = SigmoidOnce()
    if TEAM.get():
        twin.layers = shared_out(twin.layers)
    return twin


class SigmoidOnce(Sigmoid):
    """Keeps its output, so that `sigmoid_backward` need not work it out again."""

    def __init__(self) -> None:
        self.names = {}

    def forward(self, x: Array) -> tuple[Array, Any]:
        s = sigmoid(x)
        return s, (x, s)

    def backward(self, dout: Array, cache: Any) -> tuple[Array, Params]:
        x, s = cache
        # The same code as sigmoid_backward, in which a call of sigmoid(x) is answered from memory.
        memory = {"sigmoid": lambda z: s if z is x else sigmoid(z)}
        backward = FunctionType(sigmoid_backward.__code__, sigmoid_backward.__globals__ | memory)
        return backward(dout, x), {}


def shared_out(layers: Sequence[Layer]) -> list[Layer]:
    """The same layers, with each run of those that treat every picture alone made one Shared."""
    result: list[Layer] = []
    for alone, run in groupby(layers, lambda layer: type(layer) in (Conv, MaxPool, ReLU)):
        for layer in [Shared(list(run))] if alone else run:
            if type(layer) is Residual:
                layer = copy.copy(layer)
                layer.layers = shared_out(layer.layers)
            result.append(layer)
    return result


class Shared(Layer):
    """Gives each thread a share of the batch to take through `layers`, and joins their results."""

    def __init__(self, layers: list[Layer]) -> None:
        self.layers, self.first = layers, layers[0].first
        self.names = {name: name for layer in layers for name in layer.names.values()}

    def forward(self, x: Array, training: bool = True, **params: Array) -> tuple[Array, Any]:
        results = side_by_side(lambda _, x: forward_pass(self.layers, x, params, training), x)
        outs, caches = zip(*results, strict=True)
        return np.concatenate(outs), caches

    def backward(self, dout: Array, caches: Any) -> tuple[Any, Params]:
        results = side_by_side(lambda i, dout: backward_pass(self.layers, dout, caches[i]), dout)
        dxs, grads = zip(*results, strict=True)
        dx = None if self.first else np.concatenate(dxs)
        return dx, {name: reduce(np.add, [one[name] for one in grads]) for name in self.names}

    def infer(self, x: Array, **params: Array) -> Array:
        return self.forward(x, training=False, **params)[0]


def side_by_side(f: Callable[[int, Array], Any], x: Array) -> list[Any]:
    """f(i, share i of x) for every share: the first in this thread, and the rest in the team's."""
    team = TEAM.get()
    assert team
    threads, shares = team
    jobs = [partial(f, i, part) for i, part in enumerate(np.array_split(x, min(shares, len(x))))]
    others = [threads.submit(copy_context().run, job) for job in jobs[1:]]
    return [jobs[0](), *(other.result() for other in others)]


def with_tiles(optimizer: Optimizer) -> Optimizer:
    """Have the course's Adam work a tile at a time. A learner's own update is left as it is."""
    if isinstance(optimizer, Adam) and optimizer.update is adam_step:
        optimizer.update = adam_in_tiles
    return optimizer


def adam_in_tiles(w: Array, dw: Array, m: Array, v: Array, t: int, lr: float) -> None:
    """Adam makes a dozen passes over its arrays, and a tile stays in the cache for all of them."""
    if w.size <= TILE or np.shape(dw) != w.shape:
        return adam_step(w, dw, m, v, t, lr)
    rows = max(TILE // w[0].size, 1)
    for start in range(0, len(w), rows):
        tile = slice(start, start + rows)
        adam_step(w[tile], dw[tile], m[tile], v[tile], t, lr)


@cache
def settle_allocator() -> None:
    """Have Linux's allocator keep the memory that one step frees, ready for the next step.

    Left alone it hands large arrays back to the system, and getting them anew costs up to half
    as much as the maths.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt, trim_threshold, mmap_threshold = ctypes.CDLL(None).mallopt, -1, -3
        mallopt(trim_threshold, 512 << 20)
        if not mallopt(mmap_threshold, 64 << 20):
            mallopt(mmap_threshold, 32 << 20)  # the most that older versions allow


def on_all_cores(f: Callable[[Array], Array], images: Array) -> Array:
    """f(images), with the images shared out among threads, and a progress bar."""
    parts = [images[i : i + 250] for i in range(0, len(images), 250)]
    if len(parts) == 1:
        return f(images)
    from joblib import Parallel, delayed

    with blas().limit(limits=1):  # or each thread's matrix products would want every core too
        results = Parallel(-1, require="sharedmem", return_as="generator")(map(delayed(f), parts))
        return np.concatenate(list(progress_bar(results, total=len(parts))))
