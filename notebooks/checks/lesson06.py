"""Lesson 06: each layer's backward pass, and the whole net's."""

from typing import Any

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, numbers
from course_lib.nn import Array, Params, layers, losses
from course_lib.nn.layers import affine, affine_backward, affine_gradients, relu, relu_backward
from course_lib.nn.losses import cross_entropy, cross_entropy_backward, l2_backward, l2_penalty
from course_lib.nn.network import TwoLayerNet
from course_tools.checker.comparing import require_form

from .lesson03 import (
    scores_and_labels,
    small_net,
    unshifted,
    whole,
)

Pair = tuple[Array, Array]
Result = tuple[float, Params]


def two_layer_gradients(params: Params, X: Array, y: Array, reg: float) -> Result:
    """The loss of the ReLU net, penalty included, and a gradient for each parameter."""
    W1, b1, W2, b2 = params["W1"], params["b1"], params["W2"], params["b2"]
    z = affine(X, W1, b1)
    h = relu(z)
    scores = affine(h, W2, b2)
    loss = cross_entropy(scores, y) + l2_penalty(W1, reg) + l2_penalty(W2, reg)

    dscores = cross_entropy_backward(scores, y)
    dW2, db2 = affine_gradients(dscores, h)
    dh = affine_backward(dscores, W2)
    dz = relu_backward(dh, z)
    dW1, db1 = affine_gradients(dz, X)

    dW1 = dW1 + l2_backward(W1, reg)
    dW2 = dW2 + l2_backward(W2, reg)
    return loss, {"W1": dW1, "b1": db1, "W2": dW2, "b2": db2}


CROSS_ENTROPY_BACKWARD = Exercise(
    "cross_entropy_backward",
    "06",
    cross_entropy_backward,
    scores_and_labels,
    hints=[
        "For one example, the gradient is what the net said less what it should have said. What "
        "would a perfect row of probabilities look like?",
        "Start from softmax(scores). Only one entry in each row has to change, and "
        "[np.arange(N), y] picks those entries out.",
        "The loss is a mean, so each example has only a 1/N share in it.",
    ],
)


def one_hot(scores: Array, y: Array) -> Array:
    return np.eye(scores.shape[1])[y]


@CROSS_ENTROPY_BACKWARD.mistake(
    "no division by N",
    "Each row points the right way, but is too large by the number of examples. This is the "
    "gradient of the total loss, and the loss is the mean.",
)
def total(scores: Array, y: Array) -> Array:
    return losses.softmax(scores) - one_hot(scores, y)


@CROSS_ENTROPY_BACKWARD.mistake(
    "divides by the wrong count",
    "Each row points the right way, but it is divided by the wrong count. The loss is a mean "
    "over the examples, and the number of classes does not come into it.",
    count=[lambda scores: scores.shape[1], np.size],
)
def wrong_count(scores: Array, y: Array, count: Function) -> Array:
    return total(scores, y) / count(scores)


@CROSS_ENTROPY_BACKWARD.mistake(
    "labels not used",
    "Your gradient is positive everywhere, so it asks for every score to fall, even the right "
    "one. Nothing in it depends on y.",
    mean=[1, 0],
)
def no_labels(scores: Array, y: Array, mean: int) -> Array:
    return losses.softmax(scores) / len(y) ** mean


@CROSS_ENTROPY_BACKWARD.mistake(
    "gradient points downhill",
    "Every sign is the opposite of what it should be. A gradient points the way in which the "
    "loss rises. Raising the right class's score lowers the loss, so that entry is negative.",
)
def downhill(scores: Array, y: Array) -> Array:
    return -cross_entropy_backward(scores, y)


@CROSS_ENTROPY_BACKWARD.mistake(
    "softmax left out of the gradient",
    "You compare the labels with the raw scores. The labels are probabilities, 1 and 0, and "
    "they have to be compared with probabilities.",
)
def raw_scores(scores: Array, y: Array) -> Array:
    return (scores - one_hot(scores, y)) / len(y)


@CROSS_ENTROPY_BACKWARD.mistake(
    "every row gets every label",
    "Each row is being corrected at every label in the batch. Indexing with [:, y] takes whole "
    "columns; you want one entry in each row, so pair each label with its row number.",
)
def whole_columns(scores: Array, y: Array) -> Array:
    dscores = losses.softmax(scores)
    dscores[:, y] -= 1
    return dscores / len(y)


@CROSS_ENTROPY_BACKWARD.mistake(
    "only the label divided by N",
    "The division by N reaches only one of your two terms. It is their difference that is "
    "averaged, so each row should still add up to zero.",
    which=[(0, 1), (1, 0)],
)
def half_divided(scores: Array, y: Array, which: tuple[int, int]) -> Array:
    return losses.softmax(scores) / len(y) ** which[0] - one_hot(scores, y) / len(y) ** which[1]


@CROSS_ENTROPY_BACKWARD.mistake(
    "gradient overflows",
    "This is right for ordinary scores, but at a score of 1000 your exp overflows. You have "
    "already met a softmax that is safe, and you may call it here.",
)
def overflowing(scores: Array, y: Array) -> Array:
    return (unshifted(scores) - one_hot(scores, y)) / len(y)


AFFINE_GRADIENTS = Exercise(
    "affine_gradients",
    "06",
    affine_gradients,
    lambda rng: [
        Case(numbers(rng, 2, 2), numbers(rng, 2, 2)),
        Case(numbers(rng, 4, 2), numbers(rng, 4, 3)),
        Case(numbers(rng, 1, 3), numbers(rng, 1, 2), edge="a single example"),
        Case(numbers(rng, 7, 8), numbers(rng, 7, 9), edge="larger arrays"),
    ],
    hints=[
        "Every example uses the same W and b, so each gradient is a sum over the examples, and "
        "N appears in neither shape.",
        "For dW (D, H) you have x (N, D) and dout (N, H). Which product sums over N?",
        "A bias is added straight to its output, with a slope of 1. So db needs only dout, "
        "summed over one axis.",
    ],
    parts=("dW", "db"),
)


@AFFINE_GRADIENTS.mistake(
    "dW transposed",
    "dW has the right numbers, but on its side. A gradient always has the shape of the thing "
    "that it belongs to, and W is (D, H). Which factor should come first?",
)
def transposed(dout: Array, x: Array) -> Pair:
    return dout.T @ x, dout.sum(axis=0)


@AFFINE_GRADIENTS.mistake(
    "product does not sum over examples",
    "The product for dW has to sum over the examples, so the two axes that meet must both be N. "
    "Write down the shapes of x and dout: which of them has to be turned, and goes first?",
    product=[lambda d, x: x @ d, lambda d, x: d @ x, lambda d, x: d @ x.T, lambda d, x: x @ d.T],
)
def wrong_product(dout: Array, x: Array, product: Function) -> Pair:
    return product(dout, x), dout.sum(axis=0)


@AFFINE_GRADIENTS.mistake(
    "db summed along the wrong axis",
    "dW is right. But there is one bias for each output, shared by all the examples, so db "
    "should have H entries. Your sum removes the outputs' axis; it is the examples' that must go.",
    axis=[1, None],
)
def wrong_axis(dout: Array, x: Array, axis: int | None) -> Pair:
    return x.T @ dout, dout.sum(axis=axis)


@AFFINE_GRADIENTS.mistake(
    "db not summed",
    "dW is right, but db still has a row for each example. They all share the one bias, so what "
    "should become of their shares?",
)
def unsummed(dout: Array, x: Array) -> Pair:
    return x.T @ dout, dout


@AFFINE_GRADIENTS.mistake(
    "divides by N again",
    "You average over the examples where you should add. The loss is a mean, it is true, but its "
    "1/N is already inside dout, and would be counted twice.",
    which=[(1, 1), (0, 1), (1, 0)],
)
def averaged(dout: Array, x: Array, which: tuple[int, int]) -> Pair:
    dW, db = affine_gradients(dout, x)
    return dW / len(x) ** which[0], db / len(x) ** which[1]


AFFINE_BACKWARD = Exercise(
    "affine_backward",
    "06",
    affine_backward,
    lambda rng: [
        Case(numbers(rng, 2, 2), numbers(rng, 2, 2)),
        Case(numbers(rng, 2, 4), numbers(rng, 3, 4)),
        Case(numbers(rng, 1, 2), numbers(rng, 3, 2), edge="a single example"),
        Case(numbers(rng, 7, 8), numbers(rng, 9, 8), edge="larger arrays"),
    ],
    hints=[
        "Input d feeds every unit j, through W[d, j]. So its gradient collects a share from "
        "each unit: a sum over j.",
        "Let the shapes guide you. You have dout (N, H) and W (D, H), and want dx (N, D). Only "
        "one matrix product sums over H and leaves that.",
    ],
)


@AFFINE_BACKWARD.mistake(
    "W not transposed",
    "You send the gradient through W in the forward direction, from inputs to outputs. It has to "
    "travel the other way, from H outputs back to D inputs. Which axis of W must meet dout?",
)
def forwards(dout: Array, W: Array) -> Array:
    return dout @ W


@AFFINE_BACKWARD.mistake(
    "examples as columns",
    "This is the formula for books that keep an example in a column. Here each example is a row, "
    "in dout and in dx alike, so N has to come first in the product.",
    flip=[(True, False), (False, True), (False, False)],
)
def column_examples(dout: Array, W: Array, flip: tuple[bool, bool]) -> Array:
    return (W.T if flip[0] else W) @ (dout.T if flip[1] else dout)


@AFFINE_BACKWARD.mistake(
    "shares not summed",
    "You multiply entry by entry. But each input feeds every output, so its gradient is a sum "
    "of shares, one from each. That calls for a matrix product.",
    turn=[np.transpose, np.positive],
)
def elementwise(dout: Array, W: Array, turn: Function) -> Array:
    return dout * turn(W)


def observe_off_the_kink(fn: Function, dout: Array, x: Array) -> Array:
    """At exactly zero, any slope from 0 to 1 is as good as another."""
    dx = fn(dout, x)
    if isinstance(dx, np.ndarray) and dx.dtype.kind in "bi":
        dx = dx.astype(float)  # or every mask would look like the same mistake
    require_form(dx, dout)
    slope = dx / dout
    return np.where((x == 0) & (slope >= 0) & (slope <= 1), 0.0, dx)


RELU_BACKWARD = Exercise(
    "relu_backward",
    "06",
    relu_backward,
    lambda rng: [
        Case(np.array([[2.0, -3.0], [-0.5, 4.0]]), np.array([[1.5, 2.0], [-1.0, -2.5]])),
        Case(numbers(rng, 3, 4), numbers(rng, 3, 4)),
        Case(numbers(rng, 1, 4), np.array([[0, 1e-6, -1e-6, 9]]), edge="inputs at and near zero"),
        Case(numbers(rng, 1, 3), np.array([[1e-20, -1e-20, 1e20]]), edge="tiny and huge inputs"),
        Case(numbers(rng, 2, 3), whole(rng, 2, 3), edge="an x of integers"),
    ],
    hints=[
        "Where ReLU let the input through, its slope is 1; where it did not, the "
        "slope is 0. Which array tells you which?",
        "Comparing an array with 0 gives True and False, which count as 1 and 0 in arithmetic. "
        "By the chain rule, the slope multiplies the gradient that arrives.",
    ],
    observe=observe_off_the_kink,
)


@RELU_BACKWARD.mistake(
    "ReLU's mask dropped",
    "The gradient passes through everywhere, even where the unit was off and had no effect on "
    "the loss. Either there is no mask, or it is always true, as `>= 0` is of ReLU's output.",
)
def no_mask(dout: Array, x: Array) -> Array:
    return dout * (relu(x) >= 0)


@RELU_BACKWARD.mistake(
    "mask taken from the gradient",
    "You block the gradient where it is itself negative. But a negative gradient is good "
    "information: it says that the input should rise. Whether a unit is on was settled on "
    "the way forward. By what?",
    also_x=[False, True],
)
def mask_of_dout(dout: Array, x: Array, also_x: bool) -> Array:
    return relu(dout) * (x > 0 if also_x else 1)


@RELU_BACKWARD.mistake(
    "ReLU's slope without dout",
    "That is ReLU's own slope, and it is right. But a backward function has to carry the loss's "
    "gradient through the layer, and dout has not been used.",
    dtype=[float, int, bool],
)
def slope_only(dout: Array, x: Array, dtype: type) -> Array:
    return (x > 0).astype(dtype)


@RELU_BACKWARD.mistake(
    "comparison not bracketed",
    "You return only True and False. Python multiplies before it compares, so it is the product "
    "of dout and x that is compared with 0. Brackets will make the comparison come first.",
)
def no_brackets(dout: Array, x: Array) -> Array:
    return dout * x > 0


@RELU_BACKWARD.mistake(
    "ReLU's output for its slope",
    "The zeros are in the right places, but elsewhere the gradient is multiplied by x. That is "
    "ReLU's height. How steep is it there?",
)
def height(dout: Array, x: Array) -> Array:
    return dout * relu(x)


@RELU_BACKWARD.mistake(
    "ReLU's mask inverted",
    "The mask is the wrong way round: the gradient gets through just where the unit was off.",
)
def inverted(dout: Array, x: Array) -> Array:
    return dout * (x <= 0)


def sigmoid_cases(rng: np.random.Generator) -> list[Case]:
    return [
        Case(np.array([[2.0, -3.0]]), np.array([[0.0, 1.0]])),
        Case(numbers(rng, 3, 4), numbers(rng, 3, 4)),
        Case(numbers(rng, 1, 3), np.array([[-40.0, 0.5, 40.0]]), edge="inputs far from zero"),
        Case(numbers(rng, 2, 3), whole(rng, 2, 3), edge="an x of integers"),
    ]


SIGMOID_BACKWARD = Exercise(
    "sigmoid_backward",
    "06",
    layers.sigmoid_backward,
    sigmoid_cases,
    hints=[
        "The sigmoid's slope is easiest to write in terms of its own output, s. You are given "
        "the input, x, so find s first.",
        "The slope is 1/4 where s is 1/2, and fades to 0 as s nears either 0 or 1: it is a "
        "product of two factors. Then apply the chain rule, entry by entry.",
    ],
)


@SIGMOID_BACKWARD.mistake(
    "sigmoid's input taken for its output",
    "The formula has the right form, but it is about the sigmoid's output, and you have put the "
    "input into it. x has not been through the sigmoid yet.",
)
def input_for_output(dout: Array, x: Array) -> Array:
    return dout * x * (1 - x)


@SIGMOID_BACKWARD.mistake(
    "sigmoid applied twice",
    "The formula has the right form, but x goes through the sigmoid twice on its way in. Once "
    "gives s, and the slope is made from s with no further sigmoid.",
)
def twice(dout: Array, x: Array) -> Array:
    return layers.sigmoid_backward(dout, layers.sigmoid(x))


@SIGMOID_BACKWARD.mistake(
    "sigmoid's slope without dout",
    "That is the sigmoid's own slope, and it is right. The chain rule has a second factor: the "
    "gradient that arrives from the layer above.",
)
def local_only(dout: Array, x: Array) -> Array:
    return layers.sigmoid_backward(np.ones_like(x), x)


@SIGMOID_BACKWARD.mistake(
    "half of the sigmoid's slope",
    "Your slope fades at one end of the curve and not at the other, yet the sigmoid is flat at "
    "both. One of its two factors is missing.",
    side=[1, -1],
)
def one_factor(dout: Array, x: Array, side: int) -> Array:
    return dout * layers.sigmoid(side * x)


@SIGMOID_BACKWARD.mistake(
    "slope taken at the gradient",
    "You put dout through the sigmoid. How steep the curve is depends on where the input was, "
    "and dout only scales the result.",
    times_x=[0, 1],
)
def at_dout(dout: Array, x: Array, times_x: int) -> Array:
    return layers.sigmoid_backward(x**times_x, dout)


def weights(rng: np.random.Generator) -> list[Case]:
    return [
        Case(np.array([[1.0, -2.0], [3.0, 0.5]]), 0.1),
        Case(numbers(rng, 2, 3), 0.75),
        Case(numbers(rng, 3, 1), 0.0, edge="reg = 0"),
        Case(whole(rng, 3, 2), 0.3, edge="weights that are integers"),
    ]


L2_PENALTY = Exercise(
    "l2_penalty",
    "06",
    l2_penalty,
    weights,
    hints=[
        "The result is one number, however many weights there are, and a negative weight costs "
        "as much as a positive one.",
        "Square every weight, add them all up, and multiply by half of reg. (The course's answer "
        "squares and adds in one go with np.vdot, the dot product of two arrays laid flat.)",
    ],
)


@L2_PENALTY.mistake(
    "penalty without its half",
    "Your penalty is exactly twice the course's. Some books define it your way. Here it has a "
    "factor that will cancel the 2 which comes down when you differentiate a square.",
)
def no_half(W: Array, reg: float) -> float:
    return 2 * l2_penalty(W, reg)


@L2_PENALTY.mistake(
    "penalty averaged",
    "You average the squares, so the more weights a layer had, the less each would be held "
    "back. Each weight should pay in full.",
)
def mean_square(W: Array, reg: float) -> float:
    return l2_penalty(W, reg) / W.size


@L2_PENALTY.mistake(
    "sum squared, not squares summed",
    "You add the weights and then square, so a large positive weight and a large negative one "
    "cancel and cost nothing. The two steps are in the wrong order.",
)
def square_of_sum(W: Array, reg: float) -> float:
    return reg / 2 * W.sum() ** 2


@L2_PENALTY.mistake(
    "penalty not squared",
    "Your penalty only doubles when the weights double, and it should go up four times. A norm "
    "ends with a square root, and a plain sum has no square at all.",
    size=[np.linalg.norm, np.sum, lambda W: np.abs(W).sum()],
)
def unsquared(W: Array, reg: float, size: Function) -> float:
    return reg / 2 * size(W)


L2_BACKWARD = Exercise(
    "l2_backward",
    "06",
    l2_backward,
    weights,
    hints=[
        "The penalty is a sum with one term for each weight, so each weight's gradient comes "
        "from its own term alone.",
        "Differentiate reg / 2 × w² with respect to w. Then do that to all of W at once.",
    ],
)


@L2_BACKWARD.mistake(
    "the half and the 2 not cancelled",
    "You are out by a factor of two. The penalty has a half in front, and differentiating the "
    "square brings down a 2. You have kept one of them and not the other.",
    factor=[2, 0.5],
)
def uncancelled(W: Array, reg: float, factor: float) -> Array:
    return factor * reg * W


@L2_BACKWARD.mistake(
    "penalty's gradient summed",
    "You return one number. The penalty is one number, but its gradient has an entry for each "
    "weight, saying how that weight alone moves it.",
)
def summed(W: Array, reg: float) -> float:
    return reg * W.sum()


@L2_BACKWARD.mistake(
    "reg left out of the gradient",
    "Your gradient is the same whatever reg is. With reg = 0 there is no penalty, and so there "
    "should be no pull on the weights.",
)
def no_reg(W: Array, reg: float) -> Array:
    return W.copy()


TWO_LAYER_GRADIENTS = Exercise(
    "two_layer_gradients",
    "06",
    two_layer_gradients,
    lambda rng: [
        Case(small_net(rng, 2, 2, 2), numbers(rng, 3, 2), np.array([0, 1, 1]), 0.0),
        Case(small_net(rng, 3, 5, 2), numbers(rng, 4, 3), np.array([1, 0, 0, 1]), 0.5),
        Case(small_net(rng, 2, 4, 3), numbers(rng, 1, 2), np.array([2]), 0.1, edge="one example"),
    ],
    hints=[
        "Run the forward pass first, and keep z, h and the scores. Then undo its steps in reverse "
        "order, with the backward functions that you have written.",
        "The gradient travels dscores, dh, dz. An affine layer's dW and db come from the gradient "
        "at its output and the input that it saw: h for the second layer, X for the first.",
        "The penalty appears twice: in the loss, for W1 and W2, and again in dW1 and dW2. The "
        "biases have none.",
    ],
    parts=("loss", "grads"),
    shortcuts=[TwoLayerNet.loss],
)


@TWO_LAYER_GRADIENTS.mistake(
    "penalty missing from the gradients",
    "Your loss includes the penalty, but a weight's gradient does not, so nothing would pull "
    "that weight towards zero. Every term of the loss has to show up in the gradient, for both "
    "layers.",
    names=[["W1", "W2"], ["W1"], ["W2"]],
)
def no_pull(params: Params, X: Array, y: Array, reg: float, names: list[str]) -> Result:
    loss, grads = two_layer_gradients(params, X, y, reg)
    return loss, grads | {name: grads[name] - reg * params[name] for name in names}


@TWO_LAYER_GRADIENTS.mistake(
    "penalty missing from the loss",
    "The gradients are right, but the loss leaves out the penalty on one or both weight "
    "matrices. They are then the gradients of a different loss from the one that you return.",
    names=[["W1", "W2"], ["W1"], ["W2"]],
)
def no_charge(params: Params, X: Array, y: Array, reg: float, names: list[str]) -> Result:
    loss, grads = two_layer_gradients(params, X, y, reg)
    return loss - sum(l2_penalty(params[name], reg) for name in names), grads


@TWO_LAYER_GRADIENTS.mistake(
    "reg ignored",
    "All is right when reg is 0, and nothing changes when it is not. The penalty belongs in the "
    "loss, and in the gradients of the weights.",
)
def unregularised(params: Params, X: Array, y: Array, reg: float) -> Result:
    return two_layer_gradients(params, X, y, 0)


@TWO_LAYER_GRADIENTS.mistake(
    "biases penalised",
    "The biases are being penalised too. A bias only shifts a unit, and cannot make it more "
    "sensitive to the input, so the penalty is on the weights alone.",
    in_loss=[1, 0],
)
def biases_too(params: Params, X: Array, y: Array, reg: float, in_loss: int) -> Result:
    loss, grads = two_layer_gradients(params, X, y, reg)
    loss += in_loss * (l2_penalty(params["b1"], reg) + l2_penalty(params["b2"], reg))
    return loss, grads | {name: grads[name] + reg * params[name] for name in ("b1", "b2")}


def with_layers(params: Params, X: Array, y: Array, reg: float, **swapped: Any) -> Result:
    D, H = params["W1"].shape
    net = TwoLayerNet(D, H, len(params["b2"]), layers=swapped)
    net.params = params
    return net.loss(X, y, reg)


TWO_LAYER_GRADIENTS.mistake(
    "ReLU skipped on the way back",
    "The second layer's gradients are right, and the first layer's are not. Between them the "
    "gradient reaches even the hidden units that were off. The forward pass had three steps: "
    "does your backward pass undo all three?",
    relu_backward=[no_mask],
)(with_layers)

TWO_LAYER_GRADIENTS.mistake(
    "relu_backward's arguments swapped",
    "The second layer's gradients are right, and the trouble starts at the ReLU, where the "
    "gradient and the layer's input have changed places. Which does relu_backward take first?",
    relu_backward=[lambda dout, x: relu_backward(x, dout)],
)(with_layers)


TWO_LAYER_GRADIENTS.mistake(
    "l2_penalty for l2_backward",
    "The loss is right, but the penalty itself, one number, is added to every weight's gradient. "
    "l2_penalty belongs in the loss. The gradients need its slope, which l2_backward gives.",
    l2_backward=[l2_penalty],
)(with_layers)


@TWO_LAYER_GRADIENTS.mistake(
    "softmax applied twice",
    "The loss is being given probabilities. cross_entropy and cross_entropy_backward apply the "
    "softmax themselves, so it happens twice. Give them the raw scores.",
    backward=[cross_entropy_backward, lambda s, y: cross_entropy_backward(losses.softmax(s), y)],
)
def softmax_twice(params: Params, X: Array, y: Array, reg: float, backward: Function) -> Result:
    def loss(scores: Array, y: Array) -> float:
        return cross_entropy(losses.softmax(scores), y)

    return with_layers(params, X, y, reg, cross_entropy=loss, cross_entropy_backward=backward)


@TWO_LAYER_GRADIENTS.mistake(
    "scores squashed before the loss",
    "The scores go through an activation on their way to the loss. After a sigmoid they all lie "
    "between 0 and 1, so the net could never be sure of anything. Give the loss the raw scores.",
    squash=[layers.sigmoid, relu],
)
def squashed(params: Params, X: Array, y: Array, reg: float, squash: Function) -> Result:
    def loss(scores: Array, y: Array) -> float:
        return cross_entropy(squash(scores), y)

    def backward(scores: Array, y: Array) -> Array:
        return cross_entropy_backward(squash(scores), y)

    return with_layers(params, X, y, reg, cross_entropy=loss, cross_entropy_backward=backward)


@TWO_LAYER_GRADIENTS.mistake(
    "loss given the inputs",
    "The loss is worked out from X, not from the scores, so no weight has any say in it, and it "
    "would stay the same throughout training. It has to be given what the net puts out.",
    backward=[False, True],
)
def of_the_inputs(params: Params, X: Array, y: Array, reg: float, backward: bool) -> Result:
    swapped: dict[str, Function] = {"cross_entropy": lambda scores, y: cross_entropy(X, y)}
    if backward:
        swapped["cross_entropy_backward"] = lambda scores, y: cross_entropy_backward(X, y)
    return with_layers(params, X, y, reg, **swapped)


@TWO_LAYER_GRADIENTS.mistake(
    "loss not returned",
    "The gradients are right, but you return them alone. Training needs the loss as well: return "
    "two things, the loss and then the dictionary.",
)
def gradients_alone(params: Params, X: Array, y: Array, reg: float) -> Params:
    return two_layer_gradients(params, X, y, reg)[1]


@TWO_LAYER_GRADIENTS.mistake(
    "dW2 from the values before the ReLU",
    "Only dW2 is wrong. A weight's gradient depends on the input that the weight really "
    "multiplied, and the second layer saw the hidden values after the ReLU, not before it.",
)
def before_relu(params: Params, X: Array, y: Array, reg: float) -> Result:
    loss, grads = two_layer_gradients(params, X, y, reg)
    z = affine(X, params["W1"], params["b1"])
    dscores = cross_entropy_backward(affine(relu(z), params["W2"], params["b2"]), y)
    return loss, grads | {"W2": z.T @ dscores + reg * params["W2"]}


@TWO_LAYER_GRADIENTS.mistake(
    "gradients under other names",
    "The dictionary's keys begin with a d. Keep each gradient under the name of its parameter, "
    "so that an update can look up both with the same key.",
)
def other_keys(params: Params, X: Array, y: Array, reg: float) -> Result:
    loss, grads = two_layer_gradients(params, X, y, reg)
    return loss, {f"d{name}": grad for name, grad in grads.items()}
