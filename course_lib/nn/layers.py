"""Each layer's forward function (lesson 03), with its backward function beside it (lesson 06).

A backward function is given `dout`, the gradient of the loss with respect to the layer's output,
and applies the chain rule to carry it one layer further back.
"""

import numpy as np

from course_lib.nn import Array


def affine(x: Array, W: Array, b: Array) -> Array:
    """Weighted sums plus biases: (N, D) @ (D, H) + (H,) gives (N, H)."""
    return x @ W + b


def affine_backward(dout: Array, W: Array) -> Array:
    """Input d reaches every output j through W[d, j], so dx[n, d] = sum_j dout[n, j] W[d, j]."""
    return dout @ W.T


def affine_gradients(dout: Array, x: Array) -> tuple[Array, Array]:
    """Every example uses the same W and b, so dW[d, j] = sum_n x[n, d] dout[n, j].

    Kept apart from `affine_backward` because the first layer never needs its input's gradient.
    """
    dW = x.T @ dout
    db = dout.sum(axis=0)
    return dW, db


def relu(x: Array) -> Array:
    """Keep what is positive, and replace the rest by zero."""
    return np.maximum(x, 0)


def relu_backward(dout: Array, x: Array) -> Array:
    """The slope is 1 where the input was positive, and 0 elsewhere."""
    return dout * (x > 0)


def sigmoid(x: Array) -> Array:
    """1 / (1 + exp(-x)), arranged so that exp is never given a positive number."""
    u = np.exp(-np.abs(x))
    return np.where(x >= 0, 1, u) / (1 + u)


def sigmoid_backward(dout: Array, x: Array) -> Array:
    """The slope is s (1 - s), where s = sigmoid(x)."""
    s = sigmoid(x)
    return dout * s * (1 - s)


def tanh_backward(dout: Array, x: Array) -> Array:
    """The slope of np.tanh is 1 - t**2, where t = tanh(x)."""
    return dout * (1 - np.tanh(x) ** 2)


def dropout_mask(shape: tuple[int, ...], p: float, rng: np.random.Generator) -> Array:
    """Each entry is 0 with chance p, and otherwise 1 / (1 - p), so the mean is 1 (lesson 11)."""
    keep = rng.random(shape, np.float32) >= p
    return keep / np.float32(1 - p)


def batch_statistics(x: Array) -> tuple[Array, Array]:
    """The mean and the variance of each column of x (N, H), over the batch (lesson 15).

    np.einsum("nh->h", x) is x.sum(axis=0), and np.einsum("nh,nh->h", a, b) is (a * b).sum(axis=0).
    """
    mean = np.einsum("nh->h", x) / len(x)
    centred = x - mean
    return mean, np.einsum("nh,nh->h", centred, centred) / len(x)


def batch_norm(x: Array, mean: Array, variance: Array, gamma: Array, beta: Array) -> Array:
    """Standardise each column of x (N, H), then scale it by gamma and shift it by beta."""
    out = x - mean
    out *= gamma / np.sqrt(variance + 1e-5)
    out += beta
    return out


def batch_norm_backward(
    dout: Array, x: Array, mean: Array, variance: Array, gamma: Array
) -> tuple[Array, Array, Array]:
    """dx, dgamma and dbeta, where the mean and the variance are those of x itself.

    An entry of x reaches the output directly, through the mean, and through the variance.
    """
    centred, spread = x - mean, np.sqrt(variance + 1e-5)
    dbeta = np.einsum("nh->h", dout)
    dgamma = np.einsum("nh,nh->h", dout, centred) / spread
    dx = dout - dbeta / len(x)
    dx -= centred * (dgamma / spread / len(x))
    dx *= gamma / spread
    return dx, dgamma, dbeta
