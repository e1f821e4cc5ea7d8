"""Numbers that remember how they were made, so that the chain rule can run itself (lesson 05).

Each operation records its inputs and its `slopes`: the derivative of its result with respect to
each input. The backward pass only has to multiply and add.
"""

import math
from typing import Any


class Value:
    """One node of a computational graph: a number, `data`, and its gradient, `grad`."""

    __slots__ = ("data", "grad", "inputs", "slopes", "op", "name")

    def __init__(
        self,
        data: float,
        inputs: tuple[Value, ...] = (),
        slopes: tuple[float, ...] = (),
        op: str = "",
        name: str = "",
    ) -> None:
        self.data, self.grad = float(data), 0.0
        self.inputs, self.slopes, self.op, self.name = inputs, slopes, op, name

    def __add__(self, other: Value | float) -> Value:
        b = as_value(other)
        return Value(self.data + b.data, (self, b), (1.0, 1.0), "+")

    def __sub__(self, other: Value | float) -> Value:
        b = as_value(other)
        return Value(self.data - b.data, (self, b), (1.0, -1.0), "−")

    def __mul__(self, other: Value | float) -> Value:
        b = as_value(other)
        return Value(self.data * b.data, (self, b), (b.data, self.data), "×")

    def __truediv__(self, other: Value | float) -> Value:
        b = as_value(other)
        out = self.data / b.data
        return Value(out, (self, b), (1 / b.data, -out / b.data), "÷")

    def __pow__(self, n: Value | float) -> Value:
        if isinstance(n, Value):
            return (n * self.log()).exp()
        if (self.data < 0 and n % 1) or (self.data == 0 and n < 1 and n != 0):
            raise ValueError(f"x ** {n} has no real slope at x = {self.data}. Use a positive x.")
        return Value(self.data**n, (self,), (n * self.data ** (n - 1) if n else 0.0,), f"^{n:g}")

    def __neg__(self) -> Value:
        return Value(-self.data, (self,), (-1.0,), "×(−1)")

    def exp(self) -> Value:
        e = math.exp(self.data)
        return Value(e, (self,), (e,), "exp")

    def log(self) -> Value:
        if self.data <= 0:
            raise ValueError(f"log needs a positive number, but this Value holds {self.data}.")
        return Value(math.log(self.data), (self,), (1 / self.data,), "log")

    def relu(self) -> Value:
        return Value(max(self.data, 0.0), (self,), (float(self.data > 0),), "relu")

    def sigmoid(self) -> Value:
        e = math.exp(-abs(self.data))
        s = (1 if self.data >= 0 else e) / (1 + e)
        return Value(s, (self,), (s * (1 - s),), "sigmoid")

    # Python calls these when a plain number stands on the left, as in 1 / v.
    def __radd__(self, other: float) -> Value:
        return Value(other) + self

    def __rsub__(self, other: float) -> Value:
        return Value(other) - self

    def __rmul__(self, other: float) -> Value:
        return Value(other) * self

    def __rtruediv__(self, other: float) -> Value:
        return Value(other) / self

    def __rpow__(self, other: float) -> Value:
        return Value(other) ** self

    def backward(self) -> None:
        """Set every node's `grad` to the derivative of this value with respect to that node."""
        backpropagate(topological_order(self))

    def __repr__(self) -> str:
        return f"Value(data={self.data:.4g}, grad={self.grad:.4g})"


def as_value(x: Value | float) -> Value:
    return x if isinstance(x, Value) else Value(x)


def topological_order[Node: Any](output: Node) -> list[Node]:
    """Every node that `output` depends on, each after its inputs. No recursion, so any depth.

    A node is a Value or a Tensor: anything that has `inputs`.
    """
    order, seen, path = [], {output}, [(output, iter(output.inputs))]
    while path:
        node, waiting = path[-1]
        for source in waiting:
            if source not in seen:
                seen.add(source)
                path.append((source, iter(source.inputs)))
                break
        else:
            order.append(node)
            path.pop()
    return order


def backpropagate(order: list[Value]) -> None:
    """The chain rule, from the last node to the first. A node used twice collects both shares."""
    for node in order:
        node.grad = 0.0
    order[-1].grad = 1.0
    for node in reversed(order):
        for source, slope in zip(node.inputs, node.slopes, strict=True):
            source.grad += slope * node.grad
