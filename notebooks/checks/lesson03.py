"""Lesson 03: the forward pass and the loss."""

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, numbers
from course_lib.nn import Array, Params, layers, losses
from course_lib.nn.layers import affine, relu
from course_lib.nn.network import TwoLayerNet


def two_layer_scores(params: Params, X: Array) -> Array:
    """Affine, ReLU, affine: X (N, D) to scores (N, C)."""
    z = affine(X, params["W1"], params["b1"])
    h = relu(z)
    return affine(h, params["W2"], params["b2"])


def small_net(rng: np.random.Generator, D: int, H: int, C: int) -> Params:
    """The biases are odd numbers of hundredths, which keeps every hidden unit off its kink."""
    W1, W2 = numbers(rng, D, H), numbers(rng, H, C) / 2
    return {"W1": W1, "b1": numbers(rng, H) + 0.01, "W2": W2, "b2": numbers(rng, C)}


def whole(rng: np.random.Generator, *shape: int) -> Array:
    """Integers, which catch an answer that stores its result in an array like its input."""
    return (4 * numbers(rng, *shape)).astype(int)


HUGE = np.array([[1000.0, 0.0, 999.0], [-1000.0, -1002.0, -1001.0]])
SPREAD = np.array([[3000.0, -3000.0, 2999.0, -3000.0], [-4000.0, 1.0, 0.0, -4000.0]])


def scores_and_labels(rng: np.random.Generator) -> list[Case]:
    return [
        Case(np.array([[1.0, 2.0], [3.0, 0.5]]), np.array([1, 1])),
        Case(numbers(rng, 2, 3), np.array([2, 0])),
        Case(numbers(rng, 5, 4), np.array([1, 0, 2, 2, 1])),
        Case(np.array([[0.5, -1.0, 2.0]]), np.array([1]), edge="a single example"),
        # TwoLayerNet passes these, and writing into their ravel() would change only a copy.
        Case(numbers(rng, 3, 2).T, np.array([1, 2]), edge="an array stored column by column"),
        Case(HUGE, np.array([1, 2]), edge="scores as large as 1000"),
        Case(SPREAD, np.array([2, 2]), edge="scores that are thousands apart"),
        Case(whole(rng, 3, 4), np.array([3, 0, 1]), edge="scores that are integers"),
        Case(np.zeros((2, 3)), np.array([0, 2]), edge="scores that are all equal"),
    ]


AFFINE = Exercise(
    "affine",
    "03",
    layers.affine,
    lambda rng: [
        Case(numbers(rng, 2, 2), numbers(rng, 2, 2), numbers(rng, 2)),
        Case(numbers(rng, 2, 3), numbers(rng, 3, 4), numbers(rng, 4)),
        Case(numbers(rng, 1, 3), numbers(rng, 3, 2), numbers(rng, 2), edge="a single example"),
        Case(numbers(rng, 7, 9), numbers(rng, 9, 8), numbers(rng, 8), edge="larger arrays"),
        Case(whole(rng, 3, 2), numbers(rng, 2, 4), numbers(rng, 4), edge="an x of integers"),
    ],
    hints=[
        "Each output is a weighted sum of one row of x, plus that output's own bias.",
        "A matrix product, written @, makes all the weighted sums at once. Its inner sizes must "
        "match: which order turns (N, D) and (D, H) into (N, H)?",
        "Adding an (H,) array to an (N, H) one adds it to every row, so the bias needs no loop.",
    ],
)


@AFFINE.mistake(
    "* for the matrix product",
    "You multiply entry by entry, so each output sees only one input. Every output should be a "
    "sum over all the inputs. In numpy, * is not the matrix product.",
)
def elementwise(x: Array, W: Array, b: Array) -> Array:
    return x * W + b


@AFFINE.mistake(
    "product in the wrong order",
    "The matrices are multiplied in the wrong order. Many books keep an example in a column; "
    "here each example is a row. Write down both shapes, and see which way round the Ds meet.",
)
def wrong_order(x: Array, W: Array, b: Array) -> Array:
    return W @ x + b


@AFFINE.mistake(
    "weights transposed",
    "You are using W on its side. Some libraries store it as (H, D), but here it is (D, H): a "
    "row for each input, a column for each output.",
)
def transposed(x: Array, W: Array, b: Array) -> Array:
    return x @ W.T + b


@AFFINE.mistake(
    "bias left out",
    "The weighted sums are right, but an input of all zeros could only ever give zero. One of "
    "the three arguments has not been used.",
)
def no_bias(x: Array, W: Array, b: Array) -> Array:
    return x @ W


ACCURACY = Exercise(
    "accuracy",
    "03",
    losses.accuracy,
    lambda rng: [
        Case(np.array([[3.5, 1, 0], [0, 1, 4.5], [2, 5.5, 1]]), np.array([0, 2, 0])),
        Case(rng.permutation(60).reshape(20, 3) / 10 - 2.95, rng.integers(3, size=20)),
        Case(np.eye(4)[[0, 1, 2, 3, 0, 1, 2]] - 1.5, np.array([0, 1, 2, 3, 0, 1, 1])),
        Case(np.array([[0.5, 2.5]]), np.array([1]), edge="a single example"),
        Case(np.array([[-9.0, 1], [-4, -5], [0.25, 0.5]]), np.array([1, 0, 1]), edge="mixed signs"),
        # Whichever class wins a tie, it is the right one in just one row.
        Case(np.zeros((3, 3)), np.arange(3), edge="scores that are all equal"),
    ],
    hints=[
        "First find the class that each row votes for, then compare those with y.",
        "argmax along axis 1 gives the position of each row's highest score. True counts as 1 "
        "and False as 0, so what does the mean of a comparison give?",
    ],
)


@ACCURACY.mistake(
    "count instead of fraction",
    "You count the right answers. Accuracy is the fraction that are right, from 0 to 1.",
)
def count(scores: Array, y: Array) -> float:
    return losses.accuracy(scores, y) * len(y)


@ACCURACY.mistake(
    "accuracy as a percentage",
    "That is the percentage. Return the fraction, from 0 to 1, and leave percentages to printing.",
)
def percentage(scores: Array, y: Array) -> float:
    return losses.accuracy(scores, y) * 100


@ACCURACY.mistake(
    "argmax along the wrong axis",
    "You find the best example for each class. It should be the best class for each example: "
    "one answer a row.",
)
def best_example(scores: Array, y: Array) -> float:
    return losses.accuracy(scores.T, y)


@ACCURACY.mistake(
    "max for argmax",
    "Nothing ever counts as right. You seem to compare the label with the highest score itself, "
    "when it should be compared with where in the row that score is.",
)
def highest_score(scores: Array, y: Array) -> float:
    return float(np.mean(scores.max(axis=1) == y))


@ACCURACY.mistake(
    "argmax without an axis",
    "You find the one highest score in the whole table, and compare its position with every "
    "label. Each row needs an answer of its own.",
)
def whole_table(scores: Array, y: Array) -> float:
    return float(np.mean(scores.argmax() == y))


@ACCURACY.mistake(
    "ties counted as right",
    "You count a row as right whenever its label has the highest score, even if every other class "
    "has it too. A net whose weights are all zero would get 100%. A row has to vote for one class.",
)
def generous(scores: Array, y: Array) -> float:
    return float(np.mean(of_right_class(scores, y) == scores.max(axis=1)))


RELU = Exercise(
    "relu",
    "03",
    layers.relu,
    lambda rng: [
        Case(np.array([[-1.5, 2.0], [0.5, -3.0]])),
        Case(numbers(rng, 3, 4)),
        Case(np.array([[-1e12, 0.0, 1e12]]), edge="zero and very large inputs"),
        Case(np.array([[-1e-12, 3e-12]]), edge="very small inputs"),
        Case(np.array([[-0.5, -700.0]]), edge="inputs that are all negative"),
    ],
    hints=[
        "Each entry is treated by itself: it is compared with zero, and the larger one is kept.",
        "np.maximum(p, q) compares p and q entry by entry, and keeps the larger. Either may be a "
        "single number. (np.max is different: it finds the largest entry of one array.)",
    ],
)


@RELU.mistake(
    "np.max for np.maximum",
    "You get the largest entry of each column, and the array loses an axis. np.max searches "
    "within one array, and takes its second argument as the axis. It has a near namesake that "
    "compares two things entry by entry.",
)
def reduces(x: Array) -> Array:
    return np.max(x, 0)


@RELU.mistake(
    "whole array in one comparison",
    "Python's own `max` and `if` need a single yes or no, but comparing an array with zero gives "
    "an answer for each entry. You need a numpy function that decides entry by entry.",
)
def python_max(x: Array) -> Array:
    return x if x > 0 else 0 * x


@RELU.mistake(
    "step instead of ReLU",
    "You report whether each entry is positive, and lose how large it was. A positive input "
    "should pass through unchanged.",
    dtype=[bool, int, float],
)
def step(x: Array, dtype: type) -> Array:
    return (x > 0).astype(dtype)


@RELU.mistake(
    "keeps the negatives",
    "You keep the negative entries and zero the positive ones. ReLU does the opposite.",
)
def minimum(x: Array) -> Array:
    return np.minimum(x, 0)


@RELU.mistake(
    "ReLU in place",
    "The result is right, but you have written the zeros into the array that you were given. "
    "The backward pass will need that array as it was. Return a new one.",
)
def in_place(x: Array) -> Array:
    x[x < 0] = 0
    return x


SIGMOID = Exercise(
    "sigmoid",
    "03",
    layers.sigmoid,
    lambda rng: [
        Case(np.array([[-2.0, 0.0, 1.0]])),
        Case(numbers(rng, 3, 4)),
        Case(np.array([[-1000.0, 1000.0]]), edge="inputs as large as 1000"),
        Case(np.array([[-9.0, -6.0, 6.0, 9.0]]), edge="inputs where the curve is nearly flat"),
        Case(whole(rng, 2, 3), edge="inputs that are integers"),
    ],
    hints=[
        "Begin with 1 / (1 + exp(-x)). For which x does exp get a number too large for it?",
        "Multiply top and bottom by exp(x), and you have a second formula for the same curve. "
        "Each is safe on one side of zero.",
        "Both formulas can be written with u = exp(-|x|), which never overflows. They then have "
        "the same bottom, and np.where can choose the top.",
    ],
)


@SIGMOID.mistake(
    "sigmoid overflows",
    "The formula is right, and so are the values. But at x = ±1000 it asks for exp(1000), which "
    "is too big to store, so numpy would warn of overflow. Can you arrange that exp is never "
    "given a positive number? Note that np.where works out both branches before it chooses.",
)
def naive(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


@SIGMOID.mistake(
    "sigmoid gives NaN",
    "This is right for ordinary inputs, but at x = 1000 it divides infinity by infinity, and "
    "gives nan, not a number, where the answer is plainly 1. Your formula is the safe one for "
    "negative x only.",
)
def infinity_over_infinity(x: Array) -> Array:
    return np.exp(x) / (1 + np.exp(x))


@SIGMOID.mistake(
    "sigmoid mirrored",
    "Your curve falls from 1 to 0, and the sigmoid rises from 0 to 1. Try a large x in your "
    "head: what should happen to the exponential?",
)
def mirrored(x: Array) -> Array:
    return layers.sigmoid(-x)


@SIGMOID.mistake(
    "sigmoid's brackets missing",
    "Your values are all above 1, where a sigmoid never goes. Python divides before it adds: "
    "what exactly is under your division sign?",
)
def no_brackets(x: Array) -> Array:
    return 1 / 1 + np.exp(-x)


@SIGMOID.mistake(
    "sigmoid ignores the sign",
    "One side of zero is right, and the other is its mirror image. Taking |x| keeps exp safe, "
    "but it forgets the sign, so the two sides then need different tops to the fraction.",
    side=[1, -1],
)
def one_side(x: Array, side: int) -> Array:
    return layers.sigmoid(side * np.abs(x))


TWO_LAYER_SCORES = Exercise(
    "two_layer_scores",
    "03",
    two_layer_scores,
    lambda rng: [
        Case(small_net(rng, 2, 2, 2), numbers(rng, 3, 2)),
        Case(small_net(rng, 3, 5, 2), numbers(rng, 4, 3)),
        Case(small_net(rng, 2, 4, 3), numbers(rng, 1, 2), edge="a single example"),
    ],
    hints=[
        "You have already written every piece. There are three steps, and each is given what "
        "the one before it returned.",
        'Follow the shapes: (N, D) to (N, H) with params["W1"] and params["b1"], then ReLU, then '
        "(N, H) to (N, C) with the second pair. Nothing comes after that.",
    ],
    shortcuts=[TwoLayerNet.forward],
)


@TWO_LAYER_SCORES.mistake(
    "no activation",
    "Your two affine layers follow each other directly, and two in a row can do no more than "
    "one. A non-linearity has to come in between, and the second layer has to be given its "
    "output.",
)
def linear(p: Params, X: Array) -> Array:
    return affine(affine(X, p["W1"], p["b1"]), p["W2"], p["b2"])


@TWO_LAYER_SCORES.mistake(
    "activation on the scores",
    "The scores themselves go through an activation. They must be free to take any value, "
    "negative or large, or the net can never be sure of anything. Only the hidden layer has one.",
    last=[relu, layers.sigmoid],
)
def squashed(p: Params, X: Array, last: Function) -> Array:
    return last(two_layer_scores(p, X))


@TWO_LAYER_SCORES.mistake(
    "probabilities for scores",
    "You have gone a step too far, and return probabilities. The loss applies the softmax "
    "itself, so it would be applied twice. Stop at the raw scores.",
)
def probabilities(p: Params, X: Array) -> Array:
    return losses.softmax(two_layer_scores(p, X))


@TWO_LAYER_SCORES.mistake(
    "returns the hidden layer",
    "You return one number for each hidden unit, so a net with 100 of them would have 100 "
    '"classes". The function ends before the second layer has had its turn.',
    activation=[relu, np.positive],
)
def stops_early(p: Params, X: Array, activation: Function) -> Array:
    return activation(affine(X, p["W1"], p["b1"]))


@TWO_LAYER_SCORES.mistake(
    "sigmoid for ReLU",
    "This is a sound two-layer net, but with a sigmoid in the middle. This one uses ReLU.",
)
def with_sigmoid(p: Params, X: Array) -> Array:
    return affine(layers.sigmoid(affine(X, p["W1"], p["b1"])), p["W2"], p["b2"])


@TWO_LAYER_SCORES.mistake(
    "a layer's bias left out",
    "The weights are applied correctly, but a bias is missing. Each layer has one of its own.",
    without=[["b1"], ["b2"], ["b1", "b2"]],
)
def unbiased(p: Params, X: Array, without: list[str]) -> Array:
    return two_layer_scores(p | {name: 0 * p[name] for name in without}, X)


SOFTMAX = Exercise(
    "softmax",
    "03",
    losses.softmax,
    lambda rng: [Case(case.args[0], edge=case.edge) for case in scores_and_labels(rng)],
    hints=[
        "Two steps: make every score positive with exp, then make each row add up to 1.",
        "A row is one example, so sums run along axis 1. With keepdims=True the result is (N, 1), "
        "which lines up with the rows when you divide.",
        "Subtracting the same number from a whole row does not change its probabilities. Subtract "
        "the row's largest score first, and exp never sees anything above 0.",
    ],
)


@SOFTMAX.mistake(
    "softmax along the wrong axis",
    "Your columns add up to 1, and it is the rows that should. As it stands the examples compete "
    "with each other for each class, when the classes should compete within each example. Which "
    "axis runs across the classes?",
    shift=[None, 0, 1],
)
def wrong_axis(scores: Array, shift: int | None) -> Array:
    e = np.exp(scores - scores.max(axis=shift, keepdims=True))
    return e / e.sum(axis=0)


@SOFTMAX.mistake(
    "softmax over the whole batch",
    "Your whole array adds up to 1, so the examples are sharing one lot of probability between "
    "them. Each row should add up to 1 by itself. What does a sum do when it is given no axis?",
    shift=[None, 1],
)
def whole_batch(scores: Array, shift: int | None) -> Array:
    e = np.exp(scores - scores.max(axis=shift, keepdims=True))
    return e / e.sum()


@SOFTMAX.mistake(
    "row totals lose their axis",
    "You work out one number for each row, which is right, but it has shape (N,), and numpy "
    "lines that up with the columns. To line up with the rows it has to stay a column, (N, 1).",
    kept=[(False, False), (True, False), (False, True), (None, False)],
)
def no_keepdims(scores: Array, kept: tuple[bool | None, bool]) -> Array:
    e = np.exp(scores if kept[0] is None else scores - scores.max(axis=1, keepdims=kept[0]))  # type: ignore[call-overload]
    return e / e.sum(axis=1, keepdims=kept[1])  # type: ignore[call-overload]


@SOFTMAX.mistake(
    "softmax overflows",
    "This is right for ordinary scores. But a score of 1000 asks for exp(1000), which is too big "
    "to store, and the row turns to nan. Only the differences within a row matter: what could "
    "you do to a row first that changes none of them?",
)
def unshifted(scores: Array) -> Array:
    return np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)


@SOFTMAX.mistake(
    "one shift for every row",
    "Shifting is the right idea, but you shift every row by the largest score in the whole "
    "batch. A row far below that becomes all zeros, and then 0 / 0. Each row needs its own shift.",
)
def one_shift(scores: Array) -> Array:
    return unshifted(scores - scores.max())


@SOFTMAX.mistake(
    "shift is not the largest score",
    "Any shift leaves the probabilities as they were, so this is right for ordinary scores. But "
    "when a row's scores are far apart, yours leaves some far above 0, and exp overflows. Which "
    "shift leaves none above 0?",
    shift=[np.mean, np.min, np.median],
)
def other_shift(scores: Array, shift: Function) -> Array:
    return unshifted(scores - shift(scores, axis=1, keepdims=True))


@SOFTMAX.mistake(
    "softmax without exp",
    "Your rows add up to 1, but a negative score gives a negative probability. The scores have "
    "to be made positive before they are shared out.",
)
def no_exp(scores: Array) -> Array:
    return scores / scores.sum(axis=1, keepdims=True)


@SOFTMAX.mistake(
    "softmax not normalised",
    "Your values are positive and in the right proportions, but a row does not add up to 1, so "
    "they are not probabilities yet.",
    shifted=[True, False],
)
def unnormalised(scores: Array, shifted: bool) -> Array:
    return np.exp(scores - shifted * scores.max(axis=1, keepdims=True))


CROSS_ENTROPY = Exercise(
    "cross_entropy",
    "03",
    losses.cross_entropy,
    lambda rng: [
        *scores_and_labels(rng),
        # An (N, N) table of float64 takes twice this.
        Case(numbers(rng, 400, 2), np.arange(400) % 2, edge="many examples", most_bytes=4 * 400**2),
    ],
    hints=[
        "Each example's loss is -log of the probability given to its right class, and the answer "
        "is their mean. a[np.arange(N), y] picks one entry from each row of a.",
        "A tiny probability is rounded to 0, whose log is infinite. So take the log on paper "
        "first: what is log(exp(s) / total)?",
        "Shift each row by its largest score, as in softmax. An example's loss is then the log of "
        "the row's sum of exponentials, less the shifted score of the right class.",
    ],
)


def of_right_class(values: Array, y: Array) -> Array:
    return values[np.arange(len(y)), y]


@CROSS_ENTROPY.mistake(
    "loss summed, not averaged",
    "Each example's loss is right, but you return their total, so a batch twice as large would "
    "look twice as bad. The loss should not depend on how many examples there are.",
)
def summed(scores: Array, y: Array) -> float:
    return losses.cross_entropy(scores, y) * len(y)


@CROSS_ENTROPY.mistake(
    "loss has the wrong sign",
    "Your loss is negative. The log of a probability is never above zero, and a loss should be "
    "0 for a perfect answer and grow as the answer gets worse.",
)
def negative(scores: Array, y: Array) -> float:
    return -losses.cross_entropy(scores, y)


@CROSS_ENTROPY.mistake(
    "log of a softmax",
    "This is right for ordinary scores. But when the right class is 1000 behind, its probability "
    "is rounded to 0, and the log of that is infinite, though the true loss is just 1000. Work "
    "out the log of the softmax on paper, and the troublesome exp cancels.",
)
def log_of_softmax(scores: Array, y: Array) -> float:
    return -np.log(of_right_class(losses.softmax(scores), y)).mean()


@CROSS_ENTROPY.mistake(
    "probability clipped before the log",
    "A tiny constant keeps the log finite, but it also puts a ceiling on the loss: an example "
    "that should cost 1000 costs a few dozen at most. Work out the log of the softmax on paper, "
    "and you will not need the constant.",
    tiny=[1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 1e-20, 1e-30],
)
def clipped(scores: Array, y: Array, tiny: float) -> float:
    return -np.log(of_right_class(losses.softmax(scores), y) + tiny).mean()


@CROSS_ENTROPY.mistake(
    "loss overflows",
    "This is right for ordinary scores, but a score of 1000 overflows exp before the log can "
    "bring it back. The remedy that worked in softmax works here too.",
    log_first=[True, False],
)
def overflowing(scores: Array, y: Array, log_first: bool) -> float:
    if log_first:
        return (np.log(np.exp(scores).sum(axis=1)) - of_right_class(scores, y)).mean()
    return -np.log(of_right_class(unshifted(scores), y)).mean()


@CROSS_ENTROPY.mistake(
    "scores taken for probabilities",
    "You take the log of the scores as they come. They are raw scores, which may be negative "
    "and need not add up to 1. The formula is about probabilities.",
)
def raw_scores(scores: Array, y: Array) -> float:
    return -np.log(of_right_class(scores, y)).mean()


@CROSS_ENTROPY.mistake(
    "whole columns picked by the labels",
    "Every example is being charged for every example's label. Indexing with [:, y] takes whole "
    "columns, and gives (N, N). You want one entry from each row, so pair each label with its "
    "row number.",
)
def columns(scores: Array, y: Array) -> float:
    return -np.log(losses.softmax(scores)[:, y]).mean()


@CROSS_ENTROPY.mistake(
    "rows picked by the labels",
    "Indexing with [y] alone picks whole rows, as if the labels were examples' numbers. A label "
    "names a column, and each one goes with its own row.",
)
def rows(scores: Array, y: Array) -> float:
    return -np.log(losses.softmax(scores)[y]).mean()


@CROSS_ENTROPY.mistake(
    "loss divided by the wrong count",
    "The total is right, but what you divide it by depends on the number of classes. The loss is "
    "a mean over the examples, with one term for each.",
    count=[lambda scores: scores.shape[1], np.size],
)
def wrong_count(scores: Array, y: Array, count: Function) -> float:
    return summed(scores, y) / count(scores)


@CROSS_ENTROPY.mistake(
    "one shift for the whole batch",
    "You shift every row by the largest score in the whole batch. In a row far below that, every "
    "exponential is rounded to 0, and the log of their sum is infinite. Shift each row by its own.",
)
def shifted_together(scores: Array, y: Array) -> float:
    return overflowing(scores - scores.max(), y, log_first=True)


@CROSS_ENTROPY.mistake(
    "loss not shifted by the largest score",
    "This is right for ordinary scores. But when a row's scores are far apart, your shift leaves "
    "some far above 0, and exp overflows. Which shift leaves none above 0?",
    shift=[np.mean, np.min],
)
def shifted_otherwise(scores: Array, y: Array, shift: Function) -> float:
    return overflowing(scores - shift(scores, axis=1, keepdims=True), y, log_first=True)


@CROSS_ENTROPY.mistake(
    "one total for the whole batch",
    "Your sum of exponentials runs over the whole batch, so the examples share one lot of "
    "probability. Each row needs a total of its own. What does a sum do when it is given no axis?",
    shift=[None, 1],
)
def one_total(scores: Array, y: Array, shift: int | None) -> float:
    shifted = scores - scores.max(axis=shift, keepdims=True)
    return np.log(np.exp(shifted).sum()) - of_right_class(shifted, y).mean()


@CROSS_ENTROPY.mistake(
    "log of the mean",
    "You average the probabilities and then take the log. That lets the easy examples hide a "
    "confident mistake. Each example gets its own loss first.",
)
def log_of_mean(scores: Array, y: Array) -> float:
    return -np.log(of_right_class(losses.softmax(scores), y).mean())


@CROSS_ENTROPY.mistake(
    "shifted and unshifted scores mixed",
    "One of your two terms uses the shifted scores and the other the original ones. The shift "
    "cancels only if it is in both.",
    side=[1, -1],
)
def half_shifted(scores: Array, y: Array, side: int) -> float:
    return losses.cross_entropy(scores, y) + side * scores.max(axis=1).mean()


@CROSS_ENTROPY.mistake(
    "log in the wrong base",
    "Your loss is in proportion, but in other units, because the log has another base. The "
    "course uses the natural log, the one that undoes exp.",
    base=[2, 10],
)
def other_base(scores: Array, y: Array, base: int) -> float:
    return losses.cross_entropy(scores, y) / np.log(base)


@CROSS_ENTROPY.mistake(
    "one loss for each example",
    "You have each example's loss, and they are right. Training needs one number for the batch.",
)
def each_example(scores: Array, y: Array) -> Array:
    return np.array([losses.cross_entropy(scores[[n]], y[[n]]) for n in range(len(y))])
