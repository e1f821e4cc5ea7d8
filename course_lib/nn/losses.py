"""How wrong the scores are, as one number (lesson 03), and its gradient (lesson 06)."""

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
