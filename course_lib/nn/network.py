"""A net is a list of layers: a loop forwards to the loss, and a loop backwards to the gradients."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from course_lib.nn import Array, Params
from course_lib.nn.checks import (
    check_count,
    check_examples,
    check_finite,
    check_labels,
    check_range,
    check_targets,
)
from course_lib.nn.gradcheck import MEASURING
from course_lib.nn.losses import CROSS_ENTROPY, Loss, accuracy, r_squared
from course_lib.nn.stack import (
    FUNCTIONS,
    Affine,
    Dropout,
    Layer,
    ReLU,
    Residual,
    Sigmoid,
    Tanh,
    backward_pass,
    forward_pass,
)
from course_lib.nn.training import in_parts

Functions = Mapping[str, Callable[..., Any]]
LAYERS = FUNCTIONS  # what TwoLayerNet's `layers=` can replace


class Net:
    """The layers, their parameters, and the loss that they learn by.

    `params` holds W1, b1, W2, b2, ... in the order of the layers. The `loss` that is given is kept
    as `objective`. `functions` puts your own in place of the course's: {"relu": my_relu}.
    """

    def __init__(
        self,
        layers: Sequence[Layer],
        seed: int = 0,
        dtype: DTypeLike = np.float32,
        loss: Loss = CROSS_ENTROPY,
        functions: Functions | None = None,
    ) -> None:
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise ValueError(f"dtype must be np.float32 or np.float64, not {np.dtype(dtype)}.")
        if not isinstance(loss, Loss):
            raise TypeError("loss must be CROSS_ENTROPY, SQUARED_ERROR or Loss(f, f_backward).")
        if unknown := set(functions or {}) - set(FUNCTIONS):
            raise ValueError(f"Nothing is called {sorted(unknown)}. Choose from {list(FUNCTIONS)}.")
        self.f = SimpleNamespace(**{**FUNCTIONS, **(functions or {})})
        if loss is CROSS_ENTROPY:
            loss = Loss(self.f.cross_entropy, self.f.cross_entropy_backward, classifies=True)
        self.objective, self.dtype = loss, np.dtype(dtype)
        self.metric = "score" if loss.score else "accuracy" if loss.classifies else "R²"
        self.params: Params = {}
        self.penalised: list[str] = []
        self.layers = self._take_in(layers, np.random.default_rng(seed))
        self.layers[0].first = True

    def _take_in(self, layers: Sequence[Layer], rng: np.random.Generator) -> list[Layer]:
        """Start each layer's parameters, and number them: the first W is W1, the next W2."""
        if not layers or not all(isinstance(layer, Layer) for layer in layers):
            raise TypeError(
                f"Give a list of layers, each with its brackets, like [Affine(4, 8), ReLU()], "
                f"not {layers}."
            )
        taken = []
        for layer in layers:
            # A layer with names is in use already, as in [Affine(8, 8), ReLU()] * 10.
            if hasattr(layer, "names"):
                layer = copy.deepcopy(layer)
            layer.names, layer.first = {}, False
            if isinstance(layer.f, SimpleNamespace):  # your own layer may have an f of its own
                layer.f = self.f
            if isinstance(layer, Residual):
                layer.layers = self._take_in(layer.layers, rng)
                layer.names = {name: name for one in layer.layers for name in one.names.values()}
            for short, value in layer.start(rng).items():
                number = 1
                while f"{short}{number}" in self.params:
                    number += 1
                name = layer.names[short] = f"{short}{number}"
                self.params[name] = np.array(value, self.dtype)
                if short == "W":
                    self.penalised.append(name)
            taken.append(layer)
        return taken

    def __repr__(self) -> str:
        size = sum(p.size for p in self.params.values())
        return "\n  ".join([f"Net of {size:,} parameters:", *map(repr, self.layers)])

    def loss(self, X: Array, y: Array, reg: float = 0.0) -> tuple[float, Params]:
        """As in training: the loss + reg / 2 * the sum of squared weights, and its gradients."""
        check_range("reg", reg)
        # A gradient check works on copies, so that dropout and batch norm start the same each time.
        layers = copy.deepcopy(self.layers) if MEASURING.get() else self.layers
        X = self._inputs(X)
        scores, kept = forward_pass(layers, X, self.params, training=True)
        y = self._answers(y, scores)
        loss = self.objective.forward(scores, y)
        if not math.isfinite(loss):
            check_finite(X)

        _, grads = backward_pass(layers, self.objective.backward(scores, y), kept)
        for name in self.penalised if reg else []:
            loss += self.f.l2_penalty(self.params[name], reg)
            grads[name] += self.f.l2_backward(self.params[name], float(reg))
        return float(loss), {name: grads[name] for name in self.params}

    def forward(self, X: Array) -> tuple[Array, ...]:
        """As in use: X, and then the output of every layer."""
        out, kept = forward_pass(self.layers, self._inputs(X), self.params, training=False)
        return (*(x for _, _, x in kept), out)

    def scores(self, X: Array) -> Array:
        """The last layer's output, as in use. A classifier has a score for each class: (N, C)."""
        return self._in_use(X, lambda scores: scores)

    def predict(self, X: Array) -> Array:
        """Each example's class with the highest score: (N,). In a regression, the outputs."""
        if not self.objective.classifies:
            return self.scores(X)
        return self._in_use(X, lambda scores: scores.argmax(axis=1))

    def accuracy(self, X: Array, y: Array) -> float:
        """The fraction classified correctly. In a regression, R². Or a Loss's `score`."""
        scores = self.scores(X)
        metric = self.objective.score or (accuracy if self.objective.classifies else r_squared)
        return metric(scores, self._answers(y, scores))

    def check(self, X: Array, y: Array, N: int) -> None:
        """Refuse data that does not suit the net. X is the first few of N examples; y is all."""
        first = self.scores(X)[0]
        self._answers(y, np.broadcast_to(first, (N, *first.shape)))  # only the shape matters

    def with_dropout(self, p: float, rng: np.random.Generator) -> Net:
        """A net with the very same parameters, and Dropout(p) after each hidden activation."""
        dropout, net = self._take_in([Dropout(p)], rng), copy.copy(self)
        hidden: list[Layer] = []

        def dropping(layers: Sequence[Layer]) -> list[Layer]:
            result = []
            for layer in layers:
                if isinstance(layer, Residual):
                    layer = copy.copy(layer)
                    layer.layers = dropping(layer.layers)
                result.append(layer)
                if isinstance(layer, ReLU | Sigmoid | Tanh) and layer is not self.layers[-1]:
                    hidden.append(layer)
                    result += dropout
            return result

        net.layers = dropping(self.layers)
        if not hidden:
            raise ValueError(
                "This net has no hidden ReLU, Sigmoid or Tanh. Give it Dropout layers."
            )
        return net

    def _in_use(self, X: Array, finish: Callable[[Array], Array]) -> Array:
        X = np.asarray(X)
        check_examples(X)
        check_finite(X)
        size = 1000 if X.ndim == 2 else 50  # a picture's patches take far more room than a row
        return in_parts(lambda part: finish(self.forward(part)[-1]), X, size)

    def _inputs(self, X: Array) -> Array:
        """X in the parameters' dtype, which a gradient check widens to float64."""
        X = np.asarray(X, next((p.dtype for p in self.params.values()), self.dtype))
        check_examples(X)
        return X

    def _answers(self, y: Array, scores: Array) -> Array:
        """y, checked against the scores that it will be compared with."""
        y = np.asarray(y)
        if not self.objective.classifies:
            check_targets(y, scores.shape)
            return y.reshape(scores.shape).astype(scores.dtype)
        if scores.ndim != 2:
            raise ValueError(
                f"The last layer, {self.layers[-1]}, gives shape {scores.shape}, but scores must "
                "be (N, classes). End the net with Flatten() and an Affine layer."
            )
        check_labels(y, *scores.shape)
        return y


class TwoLayerNet(Net):
    """A classifier with D inputs, H hidden units and C classes (lessons 03 and 06).

    X (N, D) -> z = X @ W1 + b1 (N, H) -> h = activation(z) -> scores = h @ W2 + b2 (N, C)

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
        layers: Functions | None = None,
    ) -> None:
        check_count("The number of inputs", D)
        check_count("The number of hidden units", H)
        check_count("The number of classes", C, least=2)
        if activation not in ("relu", "sigmoid"):
            raise ValueError(f"activation must be 'relu' or 'sigmoid', not {activation!r}.")
        self.activation = activation
        middle = ReLU() if activation == "relu" else Sigmoid()
        stack = [Affine(D, H, std), middle, Affine(H, C, std)]
        super().__init__(stack, seed, dtype, functions=layers)
