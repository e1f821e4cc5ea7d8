"""How wrong the scores are, as one number (lesson 03), and its gradient (lesson 06)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from course_lib.nn import Array


def softmax(scores: Array) -> Array:
    """Turn each row of scores (N, C) into probabilities. Shifting keeps exp from overflowing."""
    e = np.exp(scores - scores.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def cross_entropy(scores: Array, y: Array) -> float:
    """The mean of -log(probability of the right class), without taking the log of a softmax."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    log_total = np.log(np.exp(shifted).sum(axis=1))
    right = shifted[np.arange(len(y)), y]
    return float((log_total - right).sum() / len(y))


def cross_entropy_backward(scores: Array, y: Array) -> Array:
    """dscores = (probabilities - one-hot labels) / N."""
    dscores = softmax(scores)
    dscores[np.arange(len(y)), y] -= 1
    return dscores / len(y)


def l2_penalty(W: Array, reg: float) -> float:
    """reg / 2 times the sum of the squared weights."""
    return reg / 2 * float(np.vdot(W, W))


def l2_backward(W: Array, reg: float) -> Array:
    """The derivative of reg / 2 * w**2 is reg * w."""
    return reg * W


def accuracy(scores: Array, y: Array) -> float:
    """The fraction of rows whose highest score is at the label."""
    return float(np.mean(scores.argmax(axis=1) == y))


def squared_error(outputs: Array, y: Array) -> float:
    """The loss for regression: the mean of (output - target)**2 over every entry (lesson 14)."""
    return float(np.mean((outputs - y) ** 2))


def squared_error_backward(outputs: Array, y: Array) -> Array:
    """The derivative of (output - target)**2 is 2 (output - target), and the loss is a mean."""
    return 2 * (outputs - y) / outputs.size


def r_squared(outputs: Array, y: Array) -> float:
    """1 for perfect outputs, and 0 for outputs no better than always answering the mean."""
    of_the_mean = squared_error(y.mean(axis=0), y)
    return 1 - squared_error(outputs, y) / (of_the_mean or 1)


@dataclass(frozen=True)
class Loss:
    """What a Net learns by: a function of its outputs and y, and that function's gradient.

    If it `classifies`, y holds labels (N,). If not, y holds targets, shaped like the outputs.
    `score(outputs, y)`, higher for a better net, takes the place of the accuracy or R².
    """

    forward: Callable[[Array, Array], float]
    backward: Callable[[Array, Array], Array]
    classifies: bool = False
    score: Callable[[Array, Array], float] | None = None


CROSS_ENTROPY: Loss = Loss(cross_entropy, cross_entropy_backward, classifies=True)
SQUARED_ERROR: Loss = Loss(squared_error, squared_error_backward)
