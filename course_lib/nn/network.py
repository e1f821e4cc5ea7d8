"""The two-layer net: affine, activation, affine (lessons 03 and 06).

X (N, D) -> z = X @ W1 + b1 (N, H) -> h = activation(z) -> scores = h @ W2 + b2 (N, C)
"""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from course_lib.nn import Array, Params, layers, losses
from course_lib.nn.checks import check_count, check_finite, check_inputs, check_labels, check_range

LAYERS: dict[str, Callable[..., Any]] = {
    "affine": layers.affine,
    "affine_backward": layers.affine_backward,
    "affine_gradients": layers.affine_gradients,
    "relu": layers.relu,
    "relu_backward": layers.relu_backward,
    "sigmoid": layers.sigmoid,
    "sigmoid_backward": layers.sigmoid_backward,
    "dropout_mask": layers.dropout_mask,
    "cross_entropy": losses.cross_entropy,
    "cross_entropy_backward": losses.cross_entropy_backward,
    "l2_penalty": losses.l2_penalty,
    "l2_backward": losses.l2_backward,
}


class TwoLayerNet:
    """A classifier with D inputs, H hidden units and C classes.

    Weights start normal with deviation `std`, or sqrt(2 / fan-in) if that is None (lesson 11).
    `layers` puts your own functions in place of the course's: {"relu": my_relu}.
    """

    def __init__(
        self,
        D: int,
        H: int,
        C: int,
        activation: str = "relu",
        std: float | None = None,
        seed: int = 0,
        dtype: DTypeLike = np.float32,
        layers: Mapping[str, Callable[..., Any]] | None = None,
    ) -> None:
        check_count("The number of inputs", D)
        check_count("The number of hidden units", H)
        check_count("The number of classes", C, least=2)
        check_range("std", 0 if std is None else std)
        if activation not in ("relu", "sigmoid"):
            raise ValueError(f"activation must be 'relu' or 'sigmoid', not {activation!r}.")
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise ValueError(f"dtype must be np.float32 or np.float64, not {np.dtype(dtype)}.")
        if unknown := set(layers or {}) - set(LAYERS):
            raise ValueError(f"No layer is called {sorted(unknown)}. Choose from {list(LAYERS)}.")
        self.activation = activation
        self.layers = SimpleNamespace(**{**LAYERS, **(layers or {})})
        rng = np.random.default_rng(seed)

        def weights(fan_in: int, fan_out: int) -> Array:
            deviation = np.sqrt(2 / fan_in) if std is None else std
            return rng.normal(0, deviation, (fan_in, fan_out)).astype(dtype)

        self.params: Params = {
            "W1": weights(D, H),
            "b1": np.zeros(H, dtype),
            "W2": weights(H, C),
            "b2": np.zeros(C, dtype),
        }

    def forward(self, X: Array, mask: Array | None = None) -> tuple[Array, Array, Array, Array]:
        """Every stage of the forward pass: X in the weights' dtype, z, h and the scores."""
        f, p = self.layers, self.params
        X = np.asarray(X, p["W1"].dtype)
        check_inputs(X, len(p["W1"]))
        z = f.affine(X, p["W1"], p["b1"])
        if not np.isfinite(z[:, 0]).all():  # a NaN in X spoils its whole row of z
            check_finite(X)
        h = getattr(f, self.activation)(z)
        h = h if mask is None else h * mask
        return X, z, h, f.affine(h, p["W2"], p["b2"])

    def scores(self, X: Array) -> Array:
        """One score for each example and class: (N, C)."""
        return self.forward(X)[-1]

    def predict(self, X: Array) -> Array:
        """The class with the highest score, for each example: (N,)."""
        return self.scores(X).argmax(axis=1)

    def accuracy(self, X: Array, y: Array) -> float:
        """The fraction of examples classified correctly."""
        scores, y = self.scores(X), np.asarray(y)
        check_labels(y, *scores.shape)
        return losses.accuracy(scores, y)

    def loss(
        self, X: Array, y: Array, reg: float = 0.0, mask: Array | None = None
    ) -> tuple[float, Params]:
        """Mean cross-entropy + reg / 2 * the sum of squared weights, and its gradients."""
        f, W1, W2, y = self.layers, self.params["W1"], self.params["W2"], np.asarray(y)
        X, z, h, scores = self.forward(X, mask)
        check_labels(y, *scores.shape)
        check_range("reg", reg)
        scores = np.asfortranarray(scores)  # stored by column, short rows are quicker to sum
        loss = f.cross_entropy(scores, y)

        dscores = f.cross_entropy_backward(scores, y)
        dW2, db2 = f.affine_gradients(dscores, h)
        dh = f.affine_backward(dscores, W2)
        dh = dh if mask is None else dh * mask
        dz = getattr(f, self.activation + "_backward")(dh, z)
        dW1, db1 = f.affine_gradients(dz, X)

        if reg:
            loss += f.l2_penalty(W1, reg) + f.l2_penalty(W2, reg)
            dW1 += f.l2_backward(W1, float(reg))
            dW2 += f.l2_backward(W2, float(reg))
        return float(loss), {"W1": dW1, "b1": db1, "W2": dW2, "b2": db2}
