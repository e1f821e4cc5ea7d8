"""Lesson 17: the backward functions of an autograd, and forward passes that use it."""

from typing import Any

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, Wrong, numbers
from course_lib.nn import Array, Tensor, tensor

Shape = tuple[int, ...]


def upstream(shape: Shape) -> Array:
    """A gradient whose entries all differ, so that none can be sent to the wrong place unseen."""
    return np.arange(1.0, np.prod(shape) + 1).reshape(shape)


UNBROADCAST = Exercise(
    "unbroadcast",
    "17",
    tensor.unbroadcast,
    lambda rng: [
        Case(upstream((2, 3)), (3,)),
        Case(upstream((2, 3)), (2, 1)),
        Case(numbers(rng, 2, 3), (1, 3)),
        Case(numbers(rng, 2, 3), (2, 3), edge="nothing broadcast"),
        Case(numbers(rng, 3, 3), (3,), edge="two axes of the same size"),
        Case(numbers(rng, 2, 3), (), edge="a single number, whose shape is ()"),
        Case(numbers(rng, 5, 4, 3), (4, 1), edge="both kinds of copying at once"),
        Case(numbers(rng, 2, 3, 2, 4), (4,), edge="three new axes"),
        Case(numbers(rng, 2, 3, 4), (1, 3, 1), edge="two stretched axes"),
        Case(numbers(rng, 1, 3), (3,), edge="a single example"),
    ],
    hints=[
        "Undo the two kinds of copying one after the other. Start with the new axes: they are "
        "always in front, and there may be several.",
        "Sum away axis 0 until grad has as many axes as shape. After that the two line up, axis "
        "for axis.",
        "Wherever shape has a 1, sum grad along that axis, and keep the axis.",
    ],
)


def unbroadcast_by(
    grad: Array,
    shape: Shape,
    gather: Function = np.sum,
    most_new: int = 99,
    stretched: bool = True,
    keep: bool = True,
) -> Array:
    """Each decision is open, so that each can be got wrong."""
    grad = gather(grad, axis=tuple(range(min(grad.ndim - len(shape), most_new))))
    ones = tuple(axis for axis, size in enumerate(shape) if size == 1 and stretched)
    return gather(grad, axis=ones, keepdims=keep)


UNBROADCAST.mistake(
    "copies averaged",
    "You take the mean of the copies' gradients. Each copy is a path of its own to the loss, and "
    "a number that is used twice has twice the effect. What happens where paths meet?",
    gather=[np.mean],
)(unbroadcast_by)

UNBROADCAST.mistake(
    "stretched axes not summed",
    "The new axes in front are undone. But broadcasting also stretches an axis of size 1, as when "
    "(2, 1) becomes (2, 3), and those copies are still there.",
    stretched=[False],
)(unbroadcast_by)

UNBROADCAST.mistake(
    "stretched axis dropped",
    "The sums are right, but an axis of size 1 has gone, so the gradient does not have its "
    "array's shape. A new axis should vanish, and a stretched one should stay, with size 1.",
    keep=[False],
)(unbroadcast_by)

UNBROADCAST.mistake(
    "only one new axis undone",
    "This undoes one new axis, and there may be several: a bias (C,) that is added to pictures "
    "(N, H, W, C) gains three. Go on until the numbers of axes agree.",
    most_new=[1],
)(unbroadcast_by)


def matmul_rules(a: Array, b: Array) -> tuple[Function, Function]:
    """Two functions of dout, for the arrays in a @ b: one gives a's share, and one b's."""
    return (lambda dout: dout @ b.mT), (lambda dout: a.mT @ dout)


def observe_rules(fn: Function, a: Array, b: Array) -> dict[str, Any]:
    """A share may be left as a stack or added up, since the engine would add it up."""
    rules, dout = fn(a, b), upstream((a @ b).shape)
    if not (isinstance(rules, tuple | list) and len(rules) == 2 and all(map(callable, rules))):
        raise Wrong(
            "not two functions",
            "It should return two functions. dout is not known until the backward pass, so each "
            "share has to wait for it, as in `lambda dout: ...`.",
        )
    return {
        f"{name}'s share, when dout counts 1, 2, 3, ...": tensor.unbroadcast(rule(dout), x.shape)
        for name, rule, x in zip("ab", rules, (a, b), strict=True)
    }


MATMUL_RULES = Exercise(
    "matmul_rules",
    "17",
    matmul_rules,
    lambda rng: [
        Case(numbers(rng, 2, 2), numbers(rng, 2, 2)),
        Case(np.array([[2.0, 3.0]]), np.array([[1.0, 0.0, -1.0], [4.0, 2.0, 5.0]])),
        Case(numbers(rng, 2, 3), numbers(rng, 3, 4)),
        Case(numbers(rng, 5, 2, 3), numbers(rng, 3, 4), edge="a stack on the left"),
        Case(numbers(rng, 5, 2, 3), numbers(rng, 5, 3, 4), edge="a stack on each side"),
    ],
    hints=[
        "These are lesson 06's dx and dW, with a in the place of x, and b in the place of W.",
        "Let a be (N, D) and b be (D, H), so that dout is (N, H). Each share is a product of dout "
        "and the other side. Only one order, with one transpose, gives the right shape.",
        "Return a pair of lambdas, each of which takes dout, and transpose with .mT.",
    ],
    observe=observe_rules,
)


@MATMUL_RULES.mistake(
    "all axes reversed",
    "This is right for single matrices. On a stack, .T reverses every axis, so (5, 2, 3) becomes "
    "(3, 2, 5). You want each matrix transposed where it lies.",
)
def plain_transpose(a: Array, b: Array) -> tuple[Function, Function]:
    return (lambda dout: dout @ b.T), (lambda dout: a.T @ dout)


@MATMUL_RULES.mistake(
    "rules in the wrong order",
    "Both rules are right, but the first should give a's share. That is the one made from b, "
    "since a product swaps its inputs.",
)
def swapped_rules(a: Array, b: Array) -> tuple[Function, Function]:
    return (lambda dout: a.mT @ dout), (lambda dout: dout @ b.mT)


@MATMUL_RULES.mistake(
    "no transposes",
    "Nothing is transposed, so the products add over the wrong axes. An entry of a collects from "
    "every column of the output, and an entry of b from every row. Write the shapes down.",
)
def untransposed(a: Array, b: Array) -> tuple[Function, Function]:
    return (lambda dout: dout @ b), (lambda dout: a @ dout)


def sum_cases(rng: np.random.Generator) -> list[Case]:
    return [
        Case(numbers(rng, 3), (3, 3), 1, False),
        Case(np.array([10.0, -1.0]), (2, 3), 1, False),
        Case(numbers(rng, 3), (2, 3), 0, False),
        Case(numbers(rng, 2, 1), (2, 3), 1, True, edge="keepdims=True"),
        Case(np.array(2.5), (2, 3), None, False, edge="a sum of everything"),
        Case(numbers(rng, 1, 1), (2, 3), None, True, edge="a sum of everything, axes kept"),
        Case(numbers(rng, 2, 3), (2, 3, 4), -1, False, edge="an axis counted from the end"),
        Case(numbers(rng, 3), (2, 3, 4), (0, 2), False, edge="two axes at once"),
    ]


SUM_BACKWARD = Exercise(
    "sum_backward",
    "17",
    tensor.sum_backward,
    sum_cases,
    hints=[
        "If dout has a 1 wherever an axis was summed, broadcasting it to the shape does the rest.",
        "In two cases dout is ready as it is: when the axes were kept, and when it is a single "
        "number. Otherwise, put the lost axes back first.",
        "Test the axis with `is None`. An axis of 0 counts as false in an `if`.",
    ],
)


@SUM_BACKWARD.mistake(
    "lost axis not put back",
    "Broadcasting lines dout up with the last axes, whichever axis was summed. So the gradients "
    "of the rows' sums are laid along the rows, or do not fit at all. Restore the lost axis first.",
)
def not_expanded(dout: Array, shape: Shape, axis: Any, keepdims: bool) -> Array:
    return np.broadcast_to(dout, shape)


@SUM_BACKWARD.mistake(
    "kept axis put back again",
    "With keepdims=True the summed axis is still there, with size 1, and you insert another.",
)
def always_expanded(dout: Array, shape: Shape, axis: Any, keepdims: bool) -> Array:
    return tensor.sum_backward(dout, shape, axis, False)


@SUM_BACKWARD.mistake(
    "None taken for an axis",
    "When axis is None, everything was added up, and there is no one axis to put back. dout is "
    "then a single number, which broadcasts to any shape as it is.",
)
def none_expanded(dout: Array, shape: Shape, axis: Any, keepdims: bool) -> Array:
    return np.broadcast_to(dout if keepdims else np.expand_dims(dout, axis), shape)


@SUM_BACKWARD.mistake(
    "gradient shared out",
    "You divide the gradient among the terms, which is right for a mean. Raise one term of a sum "
    "by 1, and the sum rises by the whole 1, however many terms there are.",
)
def shared_out(dout: Array, shape: Shape, axis: Any, keepdims: bool) -> Array:
    return tensor.sum_backward(dout, shape, axis, keepdims) * dout.size / np.prod(shape)


INDEX_BACKWARD = Exercise(
    "index_backward",
    "17",
    tensor.index_backward,
    lambda rng: [
        Case(numbers(rng, 2), (4,), np.array([3, 1])),
        Case(np.array([1.0, 5.0, 3.0]), (4,), np.array([2, 0, 2]), edge="an entry picked twice"),
        Case(numbers(rng, 4, 2), (3, 2), np.array([1, 1, 0, 1]), edge="a row picked three times"),
        Case(numbers(rng, 3), (2, 4), (np.array([0, 1, 0]), np.array([3, 2, 3])), edge="pairs"),
        Case(numbers(rng, 3, 2), (3, 4), (slice(None), slice(1, 3)), edge="slices"),
        Case(numbers(rng, 2, 2), (3,), np.array([[0, 1], [1, 2]]), edge="overlapping patches"),
    ],
    hints=[
        "dx has the shape of x. What is the gradient of an entry that was never picked?",
        "Start from zeros, and scatter dout into them with the very same index. np.add.at changes "
        "its first argument and returns nothing, so it needs a line of its own.",
    ],
)


@INDEX_BACKWARD.mistake(
    "repeats overwritten",
    "This is right until an entry is picked twice, and then only its last gradient survives. With "
    "an index array, both = and += write to each place once. The shares have to add up.",
)
def assigned(dout: Array, shape: Shape, index: Any) -> Array:
    dx = np.zeros(shape)
    dx[index] += dout
    return dx


@INDEX_BACKWARD.mistake(
    "picks counted",
    "Your dx counts how often each entry was picked. That is the local gradient, and each pick "
    "should bring back its own entry of dout.",
)
def counted(dout: Array, shape: Shape, index: Any) -> Array:
    return tensor.index_backward(np.ones_like(dout), shape, index)


@INDEX_BACKWARD.mistake(
    "gradients cut to whole numbers",
    "Your dx is an array of integers, so the gradients lose their fractions as they go in.",
)
def whole_numbers(dout: Array, shape: Shape, index: Any) -> Array:
    return tensor.index_backward(dout.astype(int), shape, index)


def through_the_graph(fn: Function, arrays: dict[str, Array], *constants: Array) -> dict[str, Any]:
    """Call a forward pass on leaves made of the arrays, and take its result backwards."""
    leaves = {name: Tensor(array.copy()) for name, array in arrays.items()}
    try:
        out = fn(*leaves.values(), *constants)
    except (TypeError, AttributeError) as error:
        if "Tensor" not in str(error):
            raise
        raise Wrong(
            "not an operation of Tensor",
            f"It asks a Tensor for something that only an array can do ({error}). A Tensor has "
            "+ - * / ** @, indexing, .shape, .T, .reshape(), .sum(), .mean(), .exp(), .log() and "
            ".relu(). So write x.exp() for np.exp(x), and x ** 0.5 for a root.",
        ) from error
    if not tensor.is_node(out):
        raise Wrong(
            "not a Tensor",
            "It should return a Tensor. A plain array or number has no links, so there would be "
            "no way back from it to the inputs.",
        )
    Tensor(0.0, (out, lambda _: upstream(out.shape))).backward()
    gradients = {f"the gradient that reaches {name}": leaf.grad for name, leaf in leaves.items()}
    return {"the result's data": np.asarray(out.data), **gradients}


def tensor_cross_entropy(scores: Tensor, y: Array) -> Tensor:
    """The mean loss, as a Tensor, for a Tensor of scores (N, C) and an array of labels y (N,)."""
    shifted = scores - scores.data.max(axis=1, keepdims=True)
    log_total = shifted.exp().sum(axis=1).log()
    return (log_total - shifted[np.arange(len(y)), y]).mean()


TENSOR_CROSS_ENTROPY = Exercise(
    "tensor_cross_entropy",
    "17",
    tensor_cross_entropy,
    lambda rng: [
        Case(np.array([[2.5, 0.5], [1.0, 2.0]]), np.array([1, 1])),
        Case(numbers(rng, 5, 3), rng.integers(3, size=5)),
        Case(numbers(rng, 1, 4), np.array([2]), edge="a single example"),
        Case(numbers(rng, 2, 3) + [[1000], [-1000]], np.array([0, 2]), edge="very large scores"),
        Case(np.array([[3000.0, 0.0, 1.0]]), np.array([1]), edge="a sure and wrong answer"),
    ],
    hints=[
        "One example's loss is the log of the sum of the exps of its scores, less its right score.",
        "First take each row's largest score from that row. Find it in scores.data, which is a "
        "plain array. That is the only place where you should need .data.",
        "Methods can be chained, as in t.exp().sum(axis=1). Pick the right scores with two index "
        "arrays, the rows' numbers and y, and finish with a mean.",
    ],
    observe=lambda fn, scores, y: through_the_graph(fn, {"scores": scores}, y),
)


def loss_by(
    scores: Tensor,
    y: Array,
    largest: Function = lambda s: s.max(axis=1, keepdims=True),
    total: Function = lambda e: e.sum(axis=1),
    right: Function = lambda picked: picked,
    finish: Function = Tensor.mean,
) -> Tensor:
    """The loss with each of its decisions open, so that each can be got wrong."""
    shifted = scores - largest(scores.data)
    return finish(total(shifted.exp()).log() - right(shifted[np.arange(len(y)), y]))


TENSOR_CROSS_ENTROPY.mistake(
    "rows not shifted by their own largest",
    "This is right for small scores. But exp overflows on a very large one, and gives 0 for a "
    "whole row of very low ones. Take from each row its own largest score, as a constant.",
    largest=[lambda s: 0, np.max],
)(loss_by)

TENSOR_CROSS_ENTROPY.mistake(
    "total detached",
    "The loss is right, and its gradient is not. The total of the exps was made from .data, so "
    "it is a constant, and the path from every score through it has been cut.",
    total=[lambda e: Tensor(e.data.sum(axis=1))],
)(loss_by)

TENSOR_CROSS_ENTROPY.mistake(
    "right scores detached",
    "The loss is right, but the gradient lacks its −1 at each right class. The right scores were "
    "picked from .data, so they are constants. Index the Tensor itself.",
    right=[lambda picked: picked.data],
)(loss_by)

TENSOR_CROSS_ENTROPY.mistake(
    "examples' losses summed",
    "This is the total of the examples' losses, and the loss of a batch is their mean.",
    finish=[Tensor.sum],
)(loss_by)


@TENSOR_CROSS_ENTROPY.mistake(
    "log of a probability",
    "You work out the probabilities, and then take a log. A very small probability is rounded to "
    "0, whose log is infinite. Cancel the log against the exp on paper, as lesson 03 did.",
)
def log_of_softmax(scores: Tensor, y: Array) -> Tensor:
    e = (scores - scores.data.max(axis=1, keepdims=True)).exp()
    return -(e / e.sum(axis=1, keepdims=True))[np.arange(len(y)), y].log().mean()


def tensor_batch_norm(x: Tensor, gamma: Tensor, beta: Tensor) -> Tensor:
    """A Tensor (N, H), from the Tensors x (N, H), gamma (H,) and beta (H,)."""
    centred = x - x.mean(axis=0)
    variance = (centred**2).mean(axis=0)
    return centred / (variance + 1e-5) ** 0.5 * gamma + beta


TENSOR_BATCH_NORM = Exercise(
    "tensor_batch_norm",
    "17",
    tensor_batch_norm,
    lambda rng: [
        Case(np.array([[1.0, 4.0], [2.0, 0.0], [6.0, -1.0]]), numbers(rng, 2), numbers(rng, 2)),
        Case(numbers(rng, 5, 3), numbers(rng, 3), numbers(rng, 3)),
        Case(numbers(rng, 4, 2) / 1000, numbers(rng, 2), numbers(rng, 2), edge="a tiny spread"),
        Case(np.full((3, 1), 2.0), numbers(rng, 1), numbers(rng, 1), edge="a constant column"),
    ],
    hints=[
        "A Tensor has no .var() and no square root, but both can be made from what it has. The "
        "variance is the mean of the squared distances from the mean.",
        "The batch runs along axis 0, and a root is a power of 0.5. You should not need .data "
        "anywhere: the mean and the variance depend on x, and the engine has to know it.",
    ],
    observe=lambda fn, x, gamma, beta: through_the_graph(
        fn, {"x": x, "gamma": gamma, "beta": beta}
    ),
)


def norm_by(
    x: Tensor,
    gamma: Tensor,
    beta: Tensor,
    detached: str = "",
    axis: int | None = 0,
    spread: Function = lambda variance: (variance + 1e-5) ** 0.5,
) -> Tensor:
    """Batch norm with each of its decisions open, so that each can be got wrong."""
    mean = x.mean(axis, keepdims=True)
    centred = x - (mean.data if "mean" in detached else mean)
    variance = (centred**2).mean(axis, keepdims=True)
    return centred / spread(variance.data if "variance" in detached else variance) * gamma + beta


TENSOR_BATCH_NORM.mistake(
    "statistics detached",
    "The output is right, and the gradient of x is not. The mean or the variance was made from "
    ".data, so the engine takes it for a constant, and misses the path from x that runs through "
    "it. Work both out with the Tensor's own operations.",
    detached=["mean", "variance", "mean and variance"],
)(norm_by)

TENSOR_BATCH_NORM.mistake(
    "statistics along the wrong axis",
    "Each column, which is one unit, needs a mean and a variance of its own, taken over the "
    "examples. Which axis runs over the examples?",
    axis=[1, None],
)(norm_by)

TENSOR_BATCH_NORM.mistake(
    "1e-5 not under the root",
    "The 1e-5 is missing, or is added after the root. It goes on the variance, where it keeps "
    "both the output and the root's slope finite when a column hardly varies.",
    spread=[lambda variance: variance**0.5, lambda variance: variance**0.5 + 1e-5],
)(norm_by)

TENSOR_BATCH_NORM.mistake(
    "divided by the variance",
    "You divide by the variance. To get a spread of 1, divide by the standard deviation, which is "
    "its square root.",
    spread=[lambda variance: variance + 1e-5],
)(norm_by)


def transpose_backward(dout: Array, axes: Shape) -> Array:
    """dx, for out = x.transpose(axes). `axes` is a tuple that holds each of 0, 1, 2, ... once."""
    return dout.transpose(np.argsort(axes))  # type: ignore[arg-type]


TRANSPOSE_BACKWARD = Exercise(
    "transpose_backward",
    "17",
    transpose_backward,
    lambda rng: [
        Case(upstream((2, 3)), (1, 0)),
        Case(numbers(rng, 2, 3, 4), (0, 2, 1)),
        Case(numbers(rng, 2, 3, 4), (1, 2, 0), edge="three axes that all move"),
        Case(numbers(rng, 2, 2, 2), (2, 0, 1), edge="axes of equal size"),
        Case(numbers(rng, 2, 3, 4, 5), (0, 3, 1, 2), edge="pictures, with channels moved first"),
    ],
    hints=[
        "No number changes, so each gradient only has to go back to where its number came from. "
        "That is another transpose, but which?",
        "With axes (1, 2, 0), a shape (2, 3, 4) becomes (3, 4, 2). Which order turns (3, 4, 2) "
        "into (2, 3, 4) again?",
        "Axis 0 of x is now wherever 0 stands in axes, and likewise for 1, 2 and the rest. "
        "axes.index finds such a position.",
    ],
)


@TRANSPOSE_BACKWARD.mistake(
    "same transpose again",
    "Doing the same transpose again undoes a swap of two axes. When three move round in a ring, "
    "it moves them one place further. You need the order that undoes this one.",
)
def same_again(dout: Array, axes: Shape) -> Array:
    return dout.transpose(axes)


@TRANSPOSE_BACKWARD.mistake(
    "order read backwards",
    "Reading the order from right to left does not undo it. For each axis of x, ask where it went.",
)
def read_backwards(dout: Array, axes: Shape) -> Array:
    return dout.transpose(axes[::-1])


@TRANSPOSE_BACKWARD.mistake(
    "reshaped back",
    "The shape is right, but reshape leaves the numbers in their reading order, so the gradients "
    "land on the wrong entries. Only a transpose undoes a transpose.",
)
def reshaped_back(dout: Array, axes: Shape) -> Array:
    return dout.reshape(transpose_backward(dout, axes).shape)


def tensor_row_max(x: Tensor) -> Tensor:
    """A Tensor (N,) of the largest entry in each row of the Tensor x (N, D)."""
    return x[np.arange(x.shape[0]), x.data.argmax(axis=1)]


TENSOR_ROW_MAX = Exercise(
    "tensor_row_max",
    "17",
    tensor_row_max,
    lambda rng: [
        Case(np.array([[1.0, 5.0, 2.0], [7.0, 0.0, 3.0]])),
        Case(rng.permutation(12).reshape(4, 3) / 4),
        Case(-upstream((1, 4)), edge="a single row, all negative"),
        Case(np.array([[2.0, 4.0, 4.0], [0.0, 0.0, 0.0]]), edge="ties"),
    ],
    hints=[
        "A maximum routes the gradient to its winner, and gives the others none. Which of the "
        "Tensor's operations does that?",
        "A small change to x does not change who wins, so the winners' places may be found from "
        "x.data. The winners' values must come from x itself.",
    ],
    observe=lambda fn, x: through_the_graph(fn, {"x": x}),
)


@TENSOR_ROW_MAX.mistake(
    "maximum detached",
    "The values are right, but they were taken from .data and put in a new leaf, so no gradient "
    "gets back to x. Use .data only to find where the winners are.",
)
def new_leaf(x: Tensor) -> Tensor:
    return Tensor(x.data.max(axis=1))


@TENSOR_ROW_MAX.mistake(
    "every tied entry wins",
    "Your mask marks every entry that equals the largest, so in a tie there are several winners. "
    "There should be just one in each row, the first.",
    shared=[False, True],
)
def masked(x: Tensor, shared: bool) -> Tensor:
    wins = x.data == x.data.max(axis=1, keepdims=True)
    return (x * wins).sum(axis=1) / (wins.sum(axis=1) if shared else 1)


@TENSOR_ROW_MAX.mistake(
    "winners' whole columns picked",
    "A colon for the rows takes every winner's column from every row. Pair each row's number with "
    "its own winner, as the loss does with the labels.",
)
def whole_columns(x: Tensor) -> Tensor:
    return x[:, x.data.argmax(axis=1)]


def layer_rate(x: Array, W: Array, x_rate: Array, W_rate: Array) -> Array:
    """The rate (N, H) of relu(x @ W), from x and x_rate (N, D), and W and W_rate (D, H)."""
    return (x_rate @ W + x @ W_rate) * (x @ W > 0)


def rate_cases(rng: np.random.Generator) -> list[Case]:
    x, W = np.array([[2.0, 3.0]]), np.array([[2.0, 1.0, 3.0, 1.0], [-1.0, -2.0, -2.0, 0.0]])
    return [
        Case(x, W[:, :2], np.array([[1.0, 3.0]]), np.array([[0.0, 2.0], [-1.0, 1.0]])),
        Case(numbers(rng, 4, 3), numbers(rng, 3, 5), numbers(rng, 4, 3), numbers(rng, 3, 5)),
        Case(x / 1024, W, numbers(rng, 1, 2), upstream((2, 4)), edge="sums at and near 0"),
    ]


LAYER_RATE = Exercise(
    "layer_rate",
    "17",
    layer_rate,
    rate_cases,
    hints=[
        "Take the two steps in the order of the forward pass. How fast is x @ W moving, if only x "
        "moves? If only W does?",
        "The product rule holds for matrices too, with each factor kept on its own side. Nothing "
        "is transposed.",
        "A ReLU that is on moves as fast as its input, and one that is off stands still. The "
        "input's value decides which, and not its rate.",
    ],
)


def rate_by(
    x: Array,
    W: Array,
    x_rate: Array,
    W_rate: Array,
    product: Function = lambda x, W, x_rate, W_rate: x_rate @ W + x @ W_rate,
    gate: Function = lambda rate, z: rate * (z > 0),
) -> Array:
    """Both steps are open, so that each can be got wrong."""
    return gate(product(x, W, x_rate, W_rate), x @ W)


LAYER_RATE.mistake(
    "rates multiplied",
    "The rate of a product is not the product of the rates. If W stood still, that would give 0, "
    "however fast x moved. Look at the row for x × y in the table.",
    product=[lambda x, W, x_rate, W_rate: x_rate @ W_rate],
)(rate_by)

LAYER_RATE.mistake(
    "only one factor moves",
    "You count the movement of one factor only. Both x and W are moving, and their effects add.",
    product=[lambda x, W, x_rate, _: x_rate @ W, lambda x, W, _, W_rate: x @ W_rate],
)(rate_by)

LAYER_RATE.mistake(
    "rate not gated by the value",
    "The rate of x @ W is right. But a unit that is off stays at 0, whichever way its input "
    "moves, and one that is on can move down as well as up. The sign of x @ W itself decides.",
    gate=[lambda rate, z: rate, lambda rate, z: np.maximum(rate, 0)],
)(rate_by)
