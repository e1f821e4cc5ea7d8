"""Lesson 14's problems: two more losses for the same net."""

import numpy as np

from course_lib.exercises.definition import Case, Exercise, numbers
from course_lib.nn import Array
from course_lib.nn.layers import sigmoid


def huber_backward(outputs: Array, y: Array, delta: float) -> Array:
    return 2 * np.clip(outputs - y, -delta, delta) / outputs.size


HUBER_BACKWARD = Exercise(
    "huber_backward",
    "14",
    huber_backward,
    lambda rng: [
        Case(np.array([[0.5, 4.0], [-3.0, 1.0], [2.0, 0.0]]), np.ones((3, 2)), 1.5),
        Case(numbers(rng, 4, 5), numbers(rng, 4, 5), 2.25),
        Case(numbers(rng, 7, 1), numbers(rng, 7, 1), 0.5, edge="one target for each example"),
    ],
    hints=[
        "Sketch the cost against the error, and then sketch its slope underneath.",
        "How steep is the square at the moment when the error reaches delta? And at -delta? From "
        "there on, the slope stays as it is.",
    ],
)


@HUBER_BACKWARD.mistake(
    "only one side is straightened",
    "An output far below its target still pulls as hard as in the squared error. The size of the "
    "error decides, whatever its sign.",
)
def one_side(outputs: Array, y: Array, delta: float) -> Array:
    return 2 * np.minimum(outputs - y, delta) / y.size


@HUBER_BACKWARD.mistake(
    "sign lost on the straight part",
    "An output far below its target is pushed further down. The left-hand line slopes the other "
    "way from the right-hand one.",
)
def unsigned(outputs: Array, y: Array, delta: float) -> Array:
    return 2 * np.where(abs(outputs - y) <= delta, outputs - y, delta) / y.size


@HUBER_BACKWARD.mistake(
    "a corner at delta",
    "Your slope jumps where the square meets the line. The line should go on exactly as steeply as "
    "the square had become.",
    slope=[0.0, 1.0, 2.0],
)
def cornered(outputs: Array, y: Array, delta: float, slope: float) -> Array:
    error = outputs - y
    return np.where(abs(error) <= delta, 2 * error, slope * np.sign(error)) / y.size


@HUBER_BACKWARD.mistake(
    "the line is half as steep",
    "Your line's slope is delta. The slope of a square is twice the error, so where the error is "
    "delta, the square is twice as steep as your line. (Some books halve the square. We do not.)",
)
def half_as_steep(outputs: Array, y: Array, delta: float) -> Array:
    return cornered(outputs, y, delta, slope=delta)


def multi_label_backward(scores: Array, y: Array) -> Array:
    return (sigmoid(scores) - y) / scores.size


def tag_cases(rng: np.random.Generator) -> list[Case]:
    return [
        Case(numbers(rng, 2, 3), np.array([[1, 0, 1], [0, 0, 0]])),
        Case(numbers(rng, 5, 4), rng.integers(2, size=(5, 4))),
        Case(
            np.array([[50.0, -50.0, 1.0]]),
            np.array([[0, 1, 1]]),
            edge="a net that is sure, and wrong",
        ),
    ]


MULTI_LABEL_BACKWARD = Exercise(
    "multi_label_backward",
    "14",
    multi_label_backward,
    tag_cases,
    hints=[
        "Take one score, s, with p = sigmoid(s). Its cost is -ln p if the answer is yes, and "
        "-ln(1 - p) if it is no. Use the chain rule on each of the two.",
        "The sigmoid's local gradient is p (1 - p), and most of it cancels. Cancel it on paper, "
        "and then find one expression that covers both answers. You have seen its like before.",
    ],
)


@MULTI_LABEL_BACKWARD.mistake(
    "no cost for a false yes",
    "Where the answer is no, your gradient is 0, so the net could say yes to everything for free. "
    "Those entries cost something too: minus the log of the probability of no.",
)
def yes_only(scores: Array, y: Array) -> Array:
    return y * (sigmoid(scores) - 1) / y.size


@MULTI_LABEL_BACKWARD.mistake(
    "sigmoid's slope left in",
    "There is a factor p (1 - p) too many. It is the sigmoid's local gradient, but the slope of "
    "the logarithm cancels it.",
)
def uncancelled(scores: Array, y: Array) -> Array:
    p = sigmoid(scores)
    return (p - y) * p * (1 - p) / y.size


@MULTI_LABEL_BACKWARD.mistake(
    "divided by N alone",
    "The loss is the mean over every question about every example, so there are N × K terms.",
)
def by_rows(scores: Array, y: Array) -> Array:
    return (sigmoid(scores) - y) / len(y)


@MULTI_LABEL_BACKWARD.mistake(
    "divides by a probability of 0",
    "The chain rule is right, but when the net is very sure, p rounds to exactly 1, and you divide "
    "by 1 - p. Cancel the fractions on paper first.",
)
def by_the_chain_rule(scores: Array, y: Array) -> Array:
    p = sigmoid(scores)
    return ((1 - y) / (1 - p) - y / p) * p * (1 - p) / y.size
