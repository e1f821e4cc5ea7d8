"""Arrays that remember how they were made, so that no backward pass need be written (lesson 17).

A Tensor is lesson 05's Value with an array in it. Each operation records its inputs and, for
each, a function that turns the upstream gradient `dout` into that input's share.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_lib.nn import Array, layers
from course_lib.nn.graph import topological_order

Axis = int | tuple[int, ...] | None


def unbroadcast(grad: Array, shape: tuple[int, ...]) -> Array:
    """Broadcasting uses a number many times, so its gradient is the sum over those uses."""
    while grad.ndim > len(shape):
        grad = grad.sum(axis=0)
    for axis, size in enumerate(shape):
        if size == 1:
            grad = grad.sum(axis=axis, keepdims=True)
    return grad


def sum_backward(dout: Array, shape: tuple[int, ...], axis: Axis, keepdims: bool) -> Array:
    """Every term of a sum has slope 1, so each gets a copy of its sum's gradient."""
    if axis is not None and not keepdims:
        dout = np.expand_dims(dout, axis)
    return np.broadcast_to(dout, shape)


def index_backward(dout: Array, shape: tuple[int, ...], index: Any) -> Array:
    """Send each gradient back to where its number was picked from. Repeats add up."""
    dx = np.zeros(shape, dout.dtype)
    np.add.at(dx, index, dout)
    return dx


class Tensor:
    """One node of a computational graph: an array, `data`, and its gradient, `grad`.

    A plain number or array in a calculation is a constant, and gets no gradient.
    """

    __array_ufunc__ = None  # so that `array * tensor` asks the tensor, and not numpy

    def __init__(self, data: Any, *links: tuple[Any, Callable[[Array], Array]]) -> None:
        array = np.asarray(data)
        self.data = array if array.dtype.kind == "f" else array.astype(float)
        self.grad = np.zeros(self.data.shape, self.data.dtype)
        self.links = [(source, back) for source, back in links if is_node(source)]

    @property
    def inputs(self) -> list[Tensor]:
        return [source for source, _ in self.links]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    def __add__(self, other: Any) -> Tensor:
        return Tensor(self.data + data_of(other), (self, lambda d: d), (other, lambda d: d))

    def __sub__(self, other: Any) -> Tensor:
        return Tensor(self.data - data_of(other), (self, lambda d: d), (other, lambda d: -d))

    def __mul__(self, other: Any) -> Tensor:
        a, b = self.data, data_of(other)
        return Tensor(a * b, (self, lambda d: d * b), (other, lambda d: d * a))

    def __truediv__(self, other: Any) -> Tensor:
        return divide(self, other)

    def __pow__(self, other: Any) -> Tensor:
        return power(self, other)

    def __matmul__(self, other: Any) -> Tensor:
        return matmul(self, other)

    def __neg__(self) -> Tensor:
        return self * -1

    def __getitem__(self, index: Any) -> Tensor:
        return Tensor(self.data[index], (self, lambda d: index_backward(d, self.shape, index)))

    @property
    def T(self) -> Tensor:
        return Tensor(self.data.T, (self, lambda d: d.T))

    def reshape(self, *shape: Any) -> Tensor:
        return Tensor(self.data.reshape(*shape), (self, lambda d: d.reshape(self.shape)))

    def sum(self, axis: Axis = None, keepdims: bool = False) -> Tensor:
        total = self.data.sum(axis=axis, keepdims=keepdims)  # type: ignore[call-overload]
        return Tensor(total, (self, lambda d: sum_backward(d, self.shape, axis, keepdims)))

    def mean(self, axis: Axis = None, keepdims: bool = False) -> Tensor:
        total = self.sum(axis, keepdims)
        return total / (self.data.size // total.data.size)

    def exp(self) -> Tensor:
        e = np.exp(self.data)
        return Tensor(e, (self, lambda d: d * e))

    def log(self) -> Tensor:
        return Tensor(np.log(self.data), (self, lambda d: d / self.data))

    def relu(self) -> Tensor:
        return Tensor(layers.relu(self.data), (self, lambda d: layers.relu_backward(d, self.data)))

    def tanh(self) -> Tensor:
        return Tensor(np.tanh(self.data), (self, lambda d: layers.tanh_backward(d, self.data)))

    def sigmoid(self) -> Tensor:
        x = self.data
        return Tensor(layers.sigmoid(x), (self, lambda d: layers.sigmoid_backward(d, x)))

    # Python calls these when a constant stands on the left, as in X @ W.
    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: Any) -> Tensor:
        return -self + other

    def __rtruediv__(self, other: Any) -> Tensor:
        return divide(other, self)

    def __rpow__(self, other: Any) -> Tensor:
        return power(other, self)

    def __rmatmul__(self, other: Any) -> Tensor:
        return matmul(other, self)

    def backward(self) -> None:
        """Set every node's `grad` to the gradient of this one number with respect to that node."""
        if self.data.size != 1:
            raise ValueError(
                f"backward starts from one number, such as a loss, but this Tensor has shape "
                f"{self.shape}. Take its .sum() or .mean() first."
            )
        order = topological_order(self)
        for node in order:
            node.grad = np.zeros_like(node.data)
        self.grad += 1
        for node in reversed(order):
            for source, back in node.links:
                source.grad += unbroadcast(back(node.grad), source.shape)

    def __repr__(self) -> str:
        return f"Tensor({np.array2string(self.data, precision=4, prefix='Tensor(')})"


def is_node(x: Any) -> bool:
    """Anything with links will do, so the Tensor that lesson 17 builds mixes with this one."""
    return hasattr(x, "links")


def data_of(x: Any) -> Any:
    """A Tensor's array, or a constant. A plain number stays one, and so does not widen float32."""
    if is_node(x):
        return x.data
    return x if np.isscalar(x) else np.asarray(x)


def divide(top: Any, bottom: Any) -> Tensor:
    a, b = data_of(top), data_of(bottom)
    return Tensor(a / b, (top, lambda d: d / b), (bottom, lambda d: -d * a / b**2))


def power(base: Any, exponent: Any) -> Tensor:
    x, n = data_of(base), data_of(exponent)
    out = x**n
    # x**0 is always 1 and 0**n is always 0, so their slopes are 0, where the rules give 0 × ∞.
    return Tensor(
        out,
        (base, lambda d: d * n * x ** (n - (n != 0))),
        (exponent, lambda d: d * out * np.log(x + (x == 0))),
    )


def matmul(left: Any, right: Any) -> Tensor:
    """Lesson 06's two rules. .mT transposes the last two axes, so stacks of matrices work too."""
    a, b = data_of(left), data_of(right)
    if np.ndim(a) == 0 or np.ndim(b) == 0 or a.shape[-1] != b.shape[-2:][0]:
        raise ValueError(
            f"Shapes {np.shape(a)} and {np.shape(b)} have no matrix product: a row on the left "
            "must be as long as a column on the right. Is a .T missing?"
        )
    if b.ndim == 1:  # a vector on the right is a column, and on the left a row
        return matmul(left, (right if is_node(right) else b)[:, None])[..., 0]
    if a.ndim == 1:
        return matmul((left if is_node(left) else a)[None], right)[..., 0, :]
    return Tensor(a @ b, (left, lambda d: d @ b.mT), (right, lambda d: a.mT @ d))
