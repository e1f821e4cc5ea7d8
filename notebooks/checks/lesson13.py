"""Lesson 13: small, lopsided data."""

from typing import Any

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function
from course_lib.nn import Array


def baseline_accuracy(y_train: Array, y: Array) -> float:
    commonest = np.bincount(y_train).argmax()
    return np.mean(y == commonest)


BASELINE_ACCURACY = Exercise(
    "baseline_accuracy",
    "13",
    baseline_accuracy,
    lambda rng: [
        Case(np.array([0, 1, 1, 1, 2]), np.array([1, 1, 1, 0])),
        Case(np.array([2, 0, 0, 1, 0, 0, 1]), np.array([0, 0, 2, 0, 1])),
        Case(
            np.array([0, 2, 2, 1]),
            np.array([0, 0, 0, 2, 1]),
            edge="a class that is commonest only in training",
        ),
        Case(
            rng.permutation(np.repeat(rng.permutation(4), [9, 4, 3, 2])),
            rng.permutation(np.repeat(range(4), [1, 2, 3, 5])),
        ),
    ],
    hints=[
        "There are two steps: choose one class by looking at y_train alone, then score that "
        "single answer against every label in y.",
        "np.bincount counts each label, and argmax says which count is largest. The mean of an "
        "array of True and False is the share that is True.",
    ],
)


@BASELINE_ACCURACY.mistake(
    "baseline chosen on the scored labels",
    "You choose the commonest class of y, the labels being scored. A baseline is a model too, "
    "and may learn only from the training set.",
)
def peeking(y_train: Array, y: Array) -> float:
    return baseline_accuracy(y, y)


@BASELINE_ACCURACY.mistake(
    "baseline scored on the training labels",
    "That is the commonest class's share of the training set. To set it beside the net's score, "
    "score it on the same examples: y.",
)
def on_training(y_train: Array, y: Array) -> float:
    return baseline_accuracy(y_train, y_train)


@BASELINE_ACCURACY.mistake(
    "count instead of class",
    "You compare the labels with the largest count. You want the class that has that count: its "
    "position among the counts.",
)
def largest_count(y_train: Array, y: Array) -> float:
    return np.mean(y == np.bincount(y_train).max())


@BASELINE_ACCURACY.mistake(
    "random guessing as the baseline",
    "One over the number of classes is the score of guessing at random. When one class is "
    "commoner than the rest, always naming it does better.",
)
def chance(y_train: Array, y: Array) -> float:
    return 1 / len(np.unique(y_train))


def balanced_accuracy(y: Array, predicted: Array) -> float:
    recalls = [np.mean(predicted[y == c] == c) for c in np.unique(y)]
    return np.mean(recalls)


BALANCED_ACCURACY = Exercise(
    "balanced_accuracy",
    "13",
    balanced_accuracy,
    lambda rng: [
        Case(np.array([0, 0, 0, 0, 1, 1]), np.array([0, 0, 0, 0, 0, 1])),
        Case(rng.permutation(np.repeat([0, 1, 2], [11, 6, 3])), np.arange(20) % 3),
        Case(np.array([0, 0, 2, 2, 2]), np.array([0, 1, 2, 2, 2]), edge="a class missing from y"),
    ],
    hints=[
        "Work out one recall for each class in np.unique(y), then take their plain mean.",
        "predicted[y == c] holds the answers given for the pictures that really are of class c. "
        "What share of those answers is c?",
    ],
)


@BALANCED_ACCURACY.mistake(
    "plain accuracy",
    "That is ordinary accuracy, in which every picture has one vote, so the largest class "
    "decides. Give every class one vote.",
)
def unbalanced(y: Array, predicted: Array) -> float:
    return np.mean(y == predicted)


@BALANCED_ACCURACY.mistake(
    "precision for recall",
    "You group the pictures by what the net said, which asks how often each answer is right. "
    "Group them by what they really are.",
)
def precision(y: Array, predicted: Array) -> float:
    return balanced_accuracy(predicted, y)


@BALANCED_ACCURACY.mistake(
    "absent class counted",
    "A class with no pictures in y has no recall, and you count one for it. Small validation "
    "sets often lack a class, so average over those that are there.",
    missing=[0.0, np.nan],
)
def absent(y: Array, predicted: Array, missing: float) -> float:
    classes = range(y.max() + 1)
    recalls = [np.mean(predicted[y == c] == c) if c in y else missing for c in classes]
    return float(np.mean(recalls))


def oversample(y: Array) -> Array:
    most = np.bincount(y).max()
    return np.concatenate([np.resize(np.flatnonzero(y == c), most) for c in np.unique(y)])


def observe_rows(fn: Function, y: Array) -> Any:
    """The order is free, and so is the choice of which rows to repeat."""
    rows = fn(y)
    if rows is None:
        return None
    rows = np.asarray(rows)
    valid = rows.ndim == 1 and rows.dtype.kind in "iu" and np.isin(rows, range(len(y))).all()
    return {
        "the result is a flat array of row numbers": bool(valid),
        "the count of each class in y[rows]": np.bincount(y[rows]) if valid else None,
        "every row is used": bool(valid and len(set(rows)) == len(y)),
    }


OVERSAMPLE = Exercise(
    "oversample",
    "13",
    oversample,
    lambda rng: [
        Case(np.array([0, 0, 1, 0, 0, 1])),
        Case(rng.permutation(np.repeat([0, 1, 2], [3, 11, 4]))),
        Case(np.array([2, 0, 2, 2]), edge="a class missing from y"),
    ],
    hints=[
        "Find the size of the largest class. Then, for each class, find its rows and repeat them "
        "until there are that many.",
        "np.flatnonzero(y == c) gives one class's rows, np.resize(rows, n) repeats them up to "
        "length n, and np.concatenate joins a list of arrays.",
    ],
    observe=observe_rows,
)


@OVERSAMPLE.mistake(
    "undersampling",
    "The classes come out level, but you have cut each down to the smallest. With so few "
    "pictures, keep them all, and bring each class up to the largest.",
)
def undersample(y: Array) -> Array:
    least = np.unique(y, return_counts=True)[1].min()
    return np.concatenate([np.flatnonzero(y == c)[:least] for c in np.unique(y)])


@OVERSAMPLE.mistake(
    "argmax for max",
    "Each class gets as many rows as the largest class's label. .argmax() says which class is "
    "the largest, and you need how large it is: .max().",
)
def label_for_size(y: Array) -> Array:
    label = np.bincount(y).argmax()
    return np.concatenate([np.resize(np.flatnonzero(y == c), label) for c in np.unique(y)])


@OVERSAMPLE.mistake(
    "a missing class is filled",
    "You loop over a class that has no pictures, and np.resize fills its share with zeros, which "
    "then stand for row 0. Loop only over the classes that are in y.",
)
def every_label(y: Array) -> Array:
    most = np.bincount(y).max()
    return np.concatenate([np.resize(np.flatnonzero(y == c), most) for c in range(y.max() + 1)])


@OVERSAMPLE.mistake(
    "labels instead of rows",
    "You return labels. The caller needs row numbers, so that the same ones can pick both the "
    "pictures and their labels.",
)
def labels(y: Array) -> Array:
    return y[oversample(y)]


@OVERSAMPLE.mistake(
    "whole repeats only",
    "You repeat each class a whole number of times, which falls short when its size does not "
    "divide the largest. Let the last repeat be a partial one.",
)
def whole_repeats(y: Array) -> Array:
    counts = np.bincount(y)
    return np.repeat(np.arange(len(y)), counts.max() // counts[y])


def wilson_interval(right: int, n: int) -> tuple[float, float]:
    z = 1.96
    centre = (right + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(right * (n - right) / n + z**2 / 4) / (n + z**2)
    return centre - half, centre + half


WILSON_INTERVAL = Exercise(
    "wilson_interval",
    "13",
    wilson_interval,
    lambda rng: [
        Case(3, 4),
        Case(int(rng.integers(45, 75)), 80),
        Case(1, 9),
        Case(7, 7, edge="a perfect score"),
    ],
    hints=[
        "Work out the centre and the half-width as two separate numbers. `right` is a count, "
        "not a fraction.",
        "Both are divided by the same thing, n + z**2, which needs brackets. The square root "
        "covers the whole sum, and z multiplies it from outside.",
    ],
    parts=("low", "high"),
)


@WILSON_INTERVAL.mistake(
    "the large-sample margin",
    "That is lesson 08's margin, round the measured accuracy. It can reach past 0 or 1, and "
    "shrinks to nothing at either. Use the lesson's two new formulas.",
)
def wald(right: int, n: int) -> tuple[float, float]:
    a = right / n
    half = 1.96 * np.sqrt(a * (1 - a) / n)
    return a - half, a + half


@WILSON_INTERVAL.mistake(
    "interval centred on the score",
    "The width is right, but the interval is centred on right / n. Its centre should be pulled a "
    "little towards one half.",
)
def uncentred(right: int, n: int) -> tuple[float, float]:
    low, high = wilson_interval(right, n)
    return right / n - (high - low) / 2, right / n + (high - low) / 2


@WILSON_INTERVAL.mistake(
    "centre and half-width",
    "Those are the centre and the half-width. Use them to return the interval's two ends.",
)
def unfinished(right: int, n: int) -> tuple[float, float]:
    low, high = wilson_interval(right, n)
    return (low + high) / 2, (high - low) / 2
