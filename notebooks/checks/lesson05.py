"""Lesson 05: nodes of a graph, and the backward pass over them."""

from numbers import Real
from typing import Any

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, Wrong
from course_lib.nn import graph
from course_lib.nn.graph import Value


def multiply(a: Value, b: Value) -> Value:
    """The node for a times b."""
    return Value(a.data * b.data, inputs=(a, b), slopes=(b.data, a.data), op="×")


def power(a: Value, n: float) -> Value:
    """The node for a to the power of the plain number n."""
    return Value(a.data**n, inputs=(a,), slopes=(n * a.data ** (n - 1),), op=f"^{n}")


def observe_node(fn: Function, *args: Any) -> dict[str, Any]:
    """The inputs may come in any order, as long as each slope stays with its input."""
    given = {name: x for name, x in zip("ab", args, strict=True) if isinstance(x, Value)}
    before = [x.data for x in given.values()]
    node = fn(*args)
    if not isinstance(node, Value):
        raise Wrong("not a Value", "It should return a Value, and what it returns is not one.")
    if not (isinstance(node.inputs, tuple | list) and isinstance(node.slopes, tuple | list)):
        raise Wrong("not a tuple", "The node's inputs and its slopes should each be a tuple.")
    if not node.inputs:
        raise Wrong("no inputs", "The node should record its inputs.")
    if {id(x) for x in node.inputs} != {id(x) for x in given.values()}:
        raise Wrong(
            "other inputs", "The inputs should be the Values that it was given, and no more."
        )
    if len(node.slopes) != len(node.inputs):
        raise Wrong("slopes missing", "The node should have one slope for each of its inputs.")
    if not all(isinstance(slope, Real) for slope in node.slopes):
        raise Wrong(
            "slopes not numbers",
            "Each slope should be a plain number. Arithmetic on the node a makes another node, so "
            "work with a.data, the number that it holds.",
        )
    links = list(zip(node.inputs, node.slopes, strict=True))
    return {
        "the node's data": node.data,
        **{f"the slope for {n}": sum(s for x, s in links if x is v) for n, v in given.items()},
        "the node's op is a string": isinstance(node.op, str),
        "the inputs keep their data": before == [x.data for x in given.values()],
    }


MULTIPLY = Exercise(
    "multiply",
    "05",
    multiply,
    lambda rng: [
        Case(Value(2), Value(5)),
        Case(Value(-1.5), Value(4)),
        Case(Value(int(rng.integers(1, 13)) / 4), Value(int(rng.integers(-24, -12)) / 4)),
        Case(Value(0), Value(3), edge="an input of zero"),
        Case(*[Value(3)] * 2, edge="a node multiplied by itself"),
    ],
    hints=[
        "Build Value(data, inputs, slopes, op). Only the slopes need thought: there is one for "
        "each input, in the same order.",
        "Take 2 × 5, and raise the 2 a little. How many times faster does the product rise? Now "
        "do the same for the 5. Slopes are plain numbers, so use .data.",
    ],
    observe=observe_node,
    shortcuts=[Value.__mul__],
)


@MULTIPLY.mistake(
    "product's slopes swapped",
    "Each input has been given its own value as its slope. But in 2 × 5, raising the 2 by one "
    "raises the product by 5. How much an input matters depends on what it is multiplied by.",
)
def own_values(a: Value, b: Value) -> Value:
    return Value(a.data * b.data, (a, b), (a.data, b.data))


@MULTIPLY.mistake(
    "slopes of a sum",
    "Slopes of 1 and 1 belong to addition. In 2 × 5, raise the 2 by one: does the product rise "
    "by only one?",
)
def like_addition(a: Value, b: Value) -> Value:
    return Value(a.data * b.data, (a, b), (1, 1))


@MULTIPLY.mistake(
    "Values as slopes",
    "Your slopes are whole nodes. The backward pass does ordinary arithmetic with them, so each "
    "should be the plain number that a node holds.",
)
def node_slopes(a: Any, b: Any) -> Value:
    return Value(a.data * b.data, (a, b), (b, a))


@MULTIPLY.mistake(
    "node forgets its inputs",
    "Your node holds a number, but not where it came from, so the backward pass would stop here. "
    "It has to record its inputs, and a slope for each.",
)
def orphan(a: Value, b: Value) -> Value:
    return Value(a.data * b.data)


@MULTIPLY.mistake(
    "inputs are not the nodes",
    "Your inputs are numbers or copies, and not the nodes that you were given. The backward pass "
    "follows these links to hand on the gradient, so they must lead to a and b themselves.",
)
def copies(a: Value, b: Value) -> Value:
    return Value(a.data * b.data, (Value(a.data), Value(b.data)), (b.data, a.data))


POWER = Exercise(
    "power",
    "05",
    power,
    lambda rng: [
        Case(Value(5), 2),
        Case(Value(2), 3),
        Case(Value(4), -1),
        Case(Value(9), 0.5),
        Case(Value(int(rng.integers(5, 40)) / 4), int(rng.integers(13, 20)) / 4),
        Case(Value(-2), 3, edge="a negative input"),
        Case(Value(0), 2, edge="an input of zero"),
    ],
    hints=[
        "n is a plain number and not a node, so there is one input and one slope.",
        "The slope of x² is 2x, and that of x³ is 3x². What is the pattern for any n?",
        "A tuple of one thing needs a comma, as in (a,). That goes for the slopes too.",
    ],
    observe=observe_node,
    shortcuts=[Value.__pow__],
)


@POWER.mistake(
    "exponent not lowered",
    "Your slope brings n down in front, but leaves the power as it was. Test it on x², whose "
    "slope you know.",
)
def same_exponent(a: Value, n: float) -> Value:
    return Value(a.data**n, (a,), (n * a.data**n,))


@POWER.mistake(
    "exponent not brought down",
    "Your slope lowers the power by one, which is half of the rule. For x² it gives x, and the "
    "true slope is twice that.",
)
def no_factor(a: Value, n: float) -> Value:
    return Value(a.data**n, (a,), (a.data ** (n - 1),))


@POWER.mistake(
    "exponent not bracketed",
    "Your slope raises to the power n, and takes 1 away afterwards. ** is done before -, so an "
    "exponent with a subtraction in it needs brackets.",
)
def no_brackets(a: Value, n: float) -> Value:
    return Value(a.data**n, (a,), (n * a.data**n - 1,))


@POWER.mistake(
    "slope of a square only",
    "Your slope is right for a square, and for no other power. Try your formula on x³.",
)
def square_only(a: Value, n: float) -> Value:
    return Value(a.data**n, (a,), (n * a.data,))


@POWER.mistake(
    "tuple of one without its comma",
    "The inputs and the slopes must both be tuples, even of one thing. In Python (a) is just a "
    "in brackets: it is the comma that makes a tuple.",
)
def no_comma(a: Any, n: float) -> Value:
    return Value(a.data**n, (a), (n * a.data ** (n - 1),))


class Order(list[Value]):
    """The nodes of a graph, which show themselves as the formula that made them."""

    def __init__(self, formula: str, *nodes: Value, grad: float = 0.0) -> None:
        super().__init__(nodes)
        self.formula = formula
        for node in nodes:
            node.grad = grad

    def __repr__(self) -> str:
        return f"[{', '.join(node.name for node in self)}], where {self.formula}"


def graphs(rng: np.random.Generator) -> list[Case]:
    def named(**nodes: Value) -> list[Value]:
        for name, node in nodes.items():
            node.name = name
        return list(nodes.values())

    def chain(grad: float = 0.0) -> Order:
        nodes = named(a=(a := Value(2)), b=(b := Value(3)), c=(c := a * b), d=c**2)
        return Order("a = 2, b = 3, c = a * b, d = c ** 2", *nodes, grad=grad)

    start = int(rng.integers(3, 40)) / 2
    fork = named(a=(a := Value(start)), b=(b := a**2), c=a * b)
    negative = named(a=(a := Value(-2)), b=(b := Value(0.5)), c=(c := a * b), d=c**2)
    twice = named(a=(a := Value(3)), b=(b := a * a), c=b + b)
    return [
        Case(chain()),
        Case(Order(f"a = {start:g}, b = a ** 2, c = a * b", *fork)),
        Case(Order("a = -2, b = 0.5, c = a * b, d = c ** 2", *negative)),
        Case(Order("a = 3, b = a * a, c = b + b", *twice), edge="a node used twice by another"),
        Case(chain(grad=5.0), edge="nodes whose grad is still 5 from an earlier pass"),
    ]


def observe_gradients(fn: Function, order: Order) -> dict[str, Any]:
    nodes = list(order)
    fn(order)
    gradients = {f"{node.name}.grad": node.grad for node in reversed(nodes)}
    return {**gradients, "the caller's list keeps its order": order == nodes}


BACKPROPAGATE = Exercise(
    "backpropagate",
    "05",
    graph.backpropagate,
    graphs,
    hints=[
        "A node can hand its gradient on only when it has all of its own. In which direction "
        "must you walk the list for that, and what is the gradient of the node you start from?",
        "zip(node.inputs, node.slopes) pairs each input with its slope. By the chain rule, the "
        "input's share is that slope times the node's gradient.",
        "Set every grad to 0, and the last node's to 1. Then walk reversed(order), adding each "
        "share to what the input has already.",
    ],
    in_place=("order",),
    observe=observe_gradients,
)


def backward_pass(
    order: list[Value],
    share: Function = lambda old, slope, grad: old + slope * grad,
    walk: Function = reversed,
    reset: bool = True,
    start: float = 1.0,
) -> None:
    """The backward pass with each of its decisions open, so that each can be got wrong."""
    for node in order if reset else []:
        node.grad = 0.0
    order[-1].grad = start
    for node in walk(order):
        for source, slope in zip(node.inputs, node.slopes, strict=True):
            source.grad = share(source.grad, slope, node.grad)


BACKPROPAGATE.mistake(
    "= for +=",
    "This is right as long as every node is used once. A node that is used twice affects the "
    "result along both paths, and yours keeps only the share that arrives last. What should "
    "happen to the share that was there already?",
    share=[lambda old, slope, grad: slope * grad],
)(backward_pass)

BACKPROPAGATE.mistake(
    "chain rule left out",
    "Each input gets its local gradient and nothing more, so the gradient never travels further "
    "than one step. That says how the input moves this node. What says how this node moves the "
    "result?",
    share=[lambda old, slope, grad: old + slope, lambda old, slope, grad: slope],
)(backward_pass)

BACKPROPAGATE.mistake(
    "slopes left out",
    "The gradient is handed back unchanged, as if every node were a sum. Each link scales what "
    "passes along it.",
    share=[lambda old, slope, grad: old + grad],
)(backward_pass)

BACKPROPAGATE.mistake(
    "graph walked forwards",
    "Only the last node's own inputs get a gradient. The earlier nodes take their turn while "
    "their grad is still zero, and have nothing to hand on. Which end should you start from?",
    walk=[iter],
)(backward_pass)

BACKPROPAGATE.mistake(
    "output's gradient not set",
    "Every gradient is zero, because there is nothing to start the chain. If the result rises by "
    "a little, by how much does the result rise?",
    start=[0.0],
)(backward_pass)

BACKPROPAGATE.mistake(
    "old gradients not cleared",
    "This is right the first time. Run it again on the same graph, and the new gradients are "
    "piled on top of the old ones. Each pass should start from a clean slate.",
    reset=[False],
)(backward_pass)
