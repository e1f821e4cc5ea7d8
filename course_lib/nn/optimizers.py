"""Rules for turning gradients into a change of the parameters (lessons 07 and 11)."""

from collections.abc import Callable
from typing import Protocol

from course_lib.nn import Params
from course_lib.nn.checks import check_range


class Optimizer(Protocol):
    """What a Trainer needs: a rate that it can change, and a step that works in place."""

    lr: float

    def step(self, params: Params, grads: Params) -> None: ...


def sgd_step(params: Params, grads: Params, lr: float) -> None:
    """Move every parameter a little way against its gradient, in place."""
    for name in params:
        params[name] -= lr * grads[name]


class SGD:
    """Plain gradient descent. `update` puts your own `sgd_step` in place of the course's."""

    def __init__(
        self, lr: float, update: Callable[[Params, Params, float], object] = sgd_step
    ) -> None:
        check_range("The learning rate", lr)
        self.lr, self.update = lr, update

    def step(self, params: Params, grads: Params) -> None:
        self.update(params, grads, float(self.lr))  # a numpy float64 would widen float32
