"""Layers as objects, which can be stacked in a list (lessons 15 and 16).

No maths is written here. Each class only calls the functions that the lessons teach, and keeps
what its backward pass will need, its `cache`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

from course_lib.nn import Array, Params, convolution, layers, losses
from course_lib.nn.checks import (
    check_channels,
    check_count,
    check_gradient,
    check_pictures,
    check_range,
    check_rows,
)

# The course's functions, by name. A Net can be given yours in place of any of them.
FUNCTIONS = {
    function.__name__: function
    for function in (
        layers.affine,
        layers.affine_backward,
        layers.affine_gradients,
        layers.relu,
        layers.relu_backward,
        layers.sigmoid,
        layers.sigmoid_backward,
        layers.tanh_backward,
        layers.dropout_mask,
        layers.batch_statistics,
        layers.batch_norm,
        layers.batch_norm_backward,
        convolution.patches,
        convolution.convolve,
        convolution.conv_gradients,
        convolution.conv_backward,
        convolution.max_pool,
        convolution.max_pool_backward,
        losses.cross_entropy,
        losses.cross_entropy_backward,
        losses.l2_penalty,
        losses.l2_backward,
    )
}


class Layer:
    """One stage of a net. A subclass writes `forward` and `backward`, and the rest if need be."""

    # The Net that takes the layer in sets these three.
    f = SimpleNamespace(**FUNCTIONS)  # f.relu is the function relu: the course's, or your own
    names: dict[str, str]  # what the net calls each of the layer's parameters: {"W": "W2"}
    first = False  # the first layer need not work out dx

    def start(self, rng: np.random.Generator) -> Params:
        """The layer's parameters at their starting values. One called W pays the L2 penalty."""
        return {}

    def forward(self, x: Array, *args: Any, **params: Any) -> tuple[Array, Any]:
        """The output in training, and a cache for `backward`. The parameters come by name."""
        raise NotImplementedError(f"{self} needs a forward(x) that returns (out, cache).")

    def backward(self, dout: Array, cache: Any) -> tuple[Array, Params]:
        """dx, and the gradient of each of the layer's parameters."""
        raise NotImplementedError(f"{self} needs a backward(dout, cache) that returns (dx, grads).")

    def infer(self, x: Array, *args: Any, **params: Any) -> Array:
        """The output when the net is in use. For most layers it is the same as in training."""
        return as_pair(self, self.forward(x, **params))[0]

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def forward_pass(
    stack: Sequence[Layer], x: Array, params: Params, training: bool
) -> tuple[Array, list[Any]]:
    """The last output; and for each layer its input's shape, its parameters and its cache.

    In use there is no way back, so the cache is simply the layer's input.
    """
    kept = []
    for number, layer in enumerate(stack, 1):
        if not hasattr(layer, "names"):
            raise ValueError(f"{layer} was added after the Net was made. Make a new Net with it.")
        own = {short: params[name] for short, name in layer.names.items()}
        try:
            if training:
                out, cache = as_pair(layer, layer.forward(x, **own))
            else:
                out, cache = layer.infer(x, **own), x
        except ValueError as error:
            raise ValueError(
                f"Layer {number}, {layer}, was given shape {x.shape}. {error}"
            ) from error
        kept.append((x.shape, own, cache))
        x = out
    return x, kept


def backward_pass(stack: Sequence[Layer], dout: Array, kept: list[Any]) -> tuple[Array, Params]:
    """Carry dout back through the layers, and collect their parameters' gradients on the way."""
    grads = {}
    for layer, (shape, own, cache) in zip(reversed(stack), reversed(kept), strict=True):
        dout, own_grads = as_pair(layer, layer.backward(dout, cache))
        if not layer.first:
            check_gradient(layer, "x", shape, dout)
        for short, name in layer.names.items():
            if short not in own_grads:
                raise ValueError(f"In {layer}, backward must return (dx, {{{short!r}: d{short}}}).")
            check_gradient(layer, short, own[short].shape, own_grads[short])
            grads[name] = own_grads[short]
    return dout, grads


def as_pair(layer: Layer, result: Any) -> tuple[Array, Any]:
    """Refuse a lone array, which Python would unpack by its rows."""
    if not isinstance(result, tuple):
        raise TypeError(
            f"In {layer}, forward must return the pair (out, cache), and backward the pair "
            "(dx, grads). With no parameters, grads is {}."
        )
    return result


def random_weights(shape: tuple[int, ...], std: float | None, rng: np.random.Generator) -> Array:
    """Normal, with deviation `std`. If that is None, He's choice: sqrt(2 / fan-in) (lesson 11)."""
    for size in shape:
        check_count("Each of a layer's sizes", size)
    check_range("std", 0 if std is None else std)
    fan_in = np.prod(shape[:-1])
    return rng.normal(0, np.sqrt(2 / fan_in) if std is None else std, shape)


@dataclass
class Affine(Layer):
    """Also called dense, linear or fully connected: (N, inputs) to (N, outputs)."""

    inputs: int
    outputs: int
    std: float | None = None

    def start(self, rng: np.random.Generator) -> Params:
        W = random_weights((self.inputs, self.outputs), self.std, rng)
        return {"W": W, "b": np.zeros(self.outputs)}

    def forward(self, x: Array, W: Array, b: Array) -> tuple[Array, Any]:
        check_rows(x, len(W))
        return self.f.affine(x, W, b), (x, W)

    def backward(self, dout: Array, cache: Any) -> tuple[Any, Params]:
        x, W = cache
        dW, db = self.f.affine_gradients(dout, x)
        dx = None if self.first else self.f.affine_backward(dout, W)
        return dx, {"W": dW, "b": db}


class ReLU(Layer):
    def forward(self, x: Array) -> tuple[Array, Any]:
        return self.f.relu(x), x

    def backward(self, dout: Array, x: Array) -> tuple[Array, Params]:
        return self.f.relu_backward(dout, x), {}


class Sigmoid(Layer):
    def forward(self, x: Array) -> tuple[Array, Any]:
        return self.f.sigmoid(x), x

    def backward(self, dout: Array, x: Array) -> tuple[Array, Params]:
        return self.f.sigmoid_backward(dout, x), {}


class Tanh(Layer):
    def forward(self, x: Array) -> tuple[Array, Any]:
        return np.tanh(x), x

    def backward(self, dout: Array, x: Array) -> tuple[Array, Params]:
        return self.f.tanh_backward(dout, x), {}


@dataclass
class Dropout(Layer):
    """In training, silences each number with chance p. In use, does nothing."""

    p: float

    def start(self, rng: np.random.Generator) -> Params:
        check_range("Dropout's chance", self.p, 0, 0.99)
        self.rng = rng
        return {}

    def forward(self, x: Array) -> tuple[Array, Any]:
        mask = self.f.dropout_mask(x.shape, self.p, self.rng)
        return x * mask, mask

    def backward(self, dout: Array, mask: Array) -> tuple[Array, Params]:
        return dout * mask, {}

    def infer(self, x: Array) -> Array:
        return x


@dataclass
class BatchNorm(Layer):
    """Standardises each unit or channel: by the batch in training, and by running means in use."""

    size: int

    def start(self, rng: np.random.Generator) -> Params:
        check_count("BatchNorm's size", self.size)
        self.running_mean, self.running_variance = np.zeros(self.size), np.ones(self.size)
        return {"gamma": np.ones(self.size), "beta": np.zeros(self.size)}

    def forward(self, x: Array, gamma: Array, beta: Array) -> tuple[Array, Any]:
        check_channels(x, self.size)
        rows = x.reshape(-1, self.size)  # in a picture, each place counts as an example
        if (n := len(rows)) == 1:
            raise ValueError("One example has no spread. Train with batches of at least two.")
        mean, variance = self.f.batch_statistics(rows)
        self.running_mean += 0.1 * (mean - self.running_mean)
        # A sample varies a little less than its source does, and n / (n - 1) makes up for that.
        self.running_variance += 0.1 * (variance * n / (n - 1) - self.running_variance)
        out = self.f.batch_norm(rows, mean, variance, gamma, beta)
        return out.reshape(x.shape), (rows, mean, variance, gamma)

    def backward(self, dout: Array, cache: Any) -> tuple[Array, Params]:
        dx, dgamma, dbeta = self.f.batch_norm_backward(dout.reshape(-1, self.size), *cache)
        return dx.reshape(dout.shape), {"gamma": dgamma, "beta": dbeta}

    def infer(self, x: Array, gamma: Array, beta: Array) -> Array:
        check_channels(x, self.size)
        mean, variance = self.running_mean.astype(x.dtype), self.running_variance.astype(x.dtype)
        rows = x.reshape(-1, self.size)
        return self.f.batch_norm(rows, mean, variance, gamma, beta).reshape(x.shape)


@dataclass
class Conv(Layer):
    """Slides `filters` square filters, `size` pixels wide, over pictures with `channels`."""

    channels: int
    filters: int
    size: int
    stride: int = 1
    padding: int = 0
    std: float | None = None

    def start(self, rng: np.random.Generator) -> Params:
        check_count("stride", self.stride)
        check_count("padding", self.padding, least=0)
        W = random_weights((self.size, self.size, self.channels, self.filters), self.std, rng)
        return {"W": W, "b": np.zeros(self.filters)}

    def forward(self, x: Array, W: Array, b: Array) -> tuple[Array, Any]:
        check_pictures(x, self.size - 2 * self.padding)
        check_channels(x, self.channels)
        seen = self.f.patches(x, self.size, self.stride, self.padding)
        return self.f.convolve(seen, W, b), (x, seen, W)

    def backward(self, dout: Array, cache: Any) -> tuple[Any, Params]:
        x, seen, W = cache
        dW, db = self.f.conv_gradients(dout, seen, W)
        dx = None if self.first else self.f.conv_backward(dout, x, W, self.stride, self.padding)
        return dx, {"W": dW, "b": db}


@dataclass
class MaxPool(Layer):
    """Keeps the largest value in each square block, `size` pixels wide."""

    size: int

    def __post_init__(self) -> None:
        check_count("MaxPool's size", self.size)

    def forward(self, x: Array) -> tuple[Array, Any]:
        check_pictures(x, self.size)
        out = self.f.max_pool(x, self.size)
        return out, (x, out)

    def backward(self, dout: Array, cache: Any) -> tuple[Array, Params]:
        return self.f.max_pool_backward(dout, *cache, self.size), {}


class Flatten(Layer):
    """Lays each example out as one row."""

    def forward(self, x: Array) -> tuple[Array, Any]:
        return x.reshape(len(x), -1), x.shape

    def backward(self, dout: Array, shape: tuple[int, ...]) -> tuple[Array, Params]:
        return dout.reshape(shape), {}


@dataclass
class Residual(Layer):
    """x + what its own layers make of x. The gradient comes back along both paths, and adds."""

    layers: Sequence[Layer]

    def forward(self, x: Array, training: bool = True, **params: Array) -> tuple[Array, Any]:
        out, kept = forward_pass(self.layers, x, params, training)
        if out.shape != x.shape:
            raise ValueError(
                f"Its layers give shape {out.shape}, which cannot be added to that. They "
                "must keep the shape: as many outputs as inputs, and padding for a Conv."
            )
        return x + out, kept

    def backward(self, dout: Array, kept: Any) -> tuple[Array, Params]:
        dx, grads = backward_pass(self.layers, dout, kept)
        return dout + dx, grads

    def infer(self, x: Array, **params: Array) -> Array:
        return self.forward(x, training=False, **params)[0]
