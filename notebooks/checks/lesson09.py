"""Lesson 09: where a net goes wrong."""

from typing import Any

import numpy as np

from course_lib import evaluation
from course_lib.exercises.definition import Case, Exercise, Function
from course_lib.nn import Array
from course_tools.checker.comparing import is_numeric, observe_as_array


def observe_counts(fn: Function, *args: Any) -> Any:
    """Counts may be kept as integers or as floats."""
    matrix = fn(*args)
    return matrix * 1.0 if is_numeric(matrix) else matrix


CONFUSION_MATRIX = Exercise(
    "confusion_matrix",
    "09",
    evaluation.confusion_matrix,
    lambda rng: [
        Case(np.array([0, 0, 0, 1]), np.array([0, 1, 1, 1]), 2),
        Case(rng.integers(3, size=20), rng.integers(3, size=20), 3),
        Case(np.array([0, 1]), np.array([1, 1]), 4, edge="classes that never turn up"),
        Case(np.ones(300, int), np.ones(300, int), 2, edge="a count above 255"),
    ],
    hints=[
        "Start from a C by C table of zeros. Each example adds 1 to exactly one cell.",
        "The true label picks the row, and the prediction picks the column. A plain loop over "
        "zip(y, predicted) is quick enough.",
    ],
    observe=observe_counts,
)


@CONFUSION_MATRIX.mistake(
    "true and predicted swapped",
    "The counts are right, but the table is on its side, so cats taken for dogs would be read as "
    "dogs taken for cats. Here a row is a true class.",
)
def transposed(y: Array, predicted: Array, C: int) -> Array:
    return evaluation.confusion_matrix(predicted, y, C)


@CONFUSION_MATRIX.mistake(
    "repeats counted once",
    "No cell gets past 1. Either you set a cell where you should add to it, or you add with whole "
    "arrays as indices: numpy then touches each cell once, however often it is named.",
)
def once_only(y: Array, predicted: Array, C: int) -> Array:
    matrix = np.zeros((C, C), int)
    matrix[y, predicted] += 1
    return matrix


@CONFUSION_MATRIX.mistake(
    "fractions for counts",
    "Your cells are fractions. Return the counts themselves: they also say how much evidence "
    "there is, and fractions can be made from them later.",
    axis=[1, None],
)
def fractions(y: Array, predicted: Array, C: int, axis: int | None) -> Array:
    matrix = evaluation.confusion_matrix(y, predicted, C)
    return matrix / matrix.sum(axis=axis, keepdims=True)


def precision_and_recall(counts: Array) -> tuple[Array, Array]:
    """Two arrays (C,), each class's precision and its recall, from a confusion matrix (C, C)."""
    found = counts.diagonal()
    return found / counts.sum(axis=0), found / counts.sum(axis=1)


PRECISION_AND_RECALL = Exercise(
    "precision_and_recall",
    "09",
    precision_and_recall,
    lambda rng: [
        Case(np.array([[4, 3, 1], [1, 5, 0], [0, 1, 5]])),
        Case(rng.integers(1, 20, (4, 4))),
        Case(np.array([[0, 2], [1, 97]]), edge="a class that is never found"),
    ],
    hints=[
        "Both are fractions with the same top: the examples of a class that the net got right. "
        "Where are those in the table?",
        "A row's total is how many examples of a class there are. A column's total is how often "
        "the net gave that answer. counts.diagonal() picks out the diagonal.",
    ],
    parts=["precision", "recall"],
)


@PRECISION_AND_RECALL.mistake(
    "precision and recall swapped",
    "Your precision is the recall, and your recall is the precision. Precision is about what the "
    "net said, which is a column. Summing along axis 0 goes down a column.",
)
def swapped(counts: Array) -> tuple[Array, Array]:
    return precision_and_recall(counts.T)


@PRECISION_AND_RECALL.mistake(
    "divided by all the examples",
    "You divide by the total of the whole table. Each class needs the total of its own row, or of "
    "its own column.",
)
def whole_table(counts: Array) -> tuple[Array, Array]:
    return counts.diagonal() / counts.sum(), counts.diagonal() / counts.sum()


def probabilities(rng: np.random.Generator) -> list[Case]:
    probs = np.array([[0.7, 0.2, 0.1], [0.3, 0.3, 0.4], [0.1, 0.85, 0.05], [0.2, 0.2, 0.6]])
    return [
        Case(probs, np.array([1, 2, 0, 2]), 2),
        Case(rng.dirichlet(np.ones(4), 9), rng.integers(4, size=9), 5),
        Case(probs, np.array([0, 1, 1, 2]), 1, edge="k = 1"),
    ]


WORST_ERRORS = Exercise(
    "worst_errors",
    "09",
    evaluation.worst_errors,
    probabilities,
    hints=[
        "First get one number for each example: the probability that it gave to its right class. "
        "You picked entries out like this in cross_entropy.",
        "np.argsort gives the positions that would put an array in order, smallest first. You "
        "need only the first few.",
    ],
    observe=observe_as_array,
)


@WORST_ERRORS.mistake(
    "best instead of worst",
    "These are the net's proudest moments: the examples with the most probability on the right "
    "class. You are taking from the wrong end.",
    order=[1, -1],
)
def best(probs: Array, y: Array, k: int, order: int) -> Array:
    return evaluation.worst_errors(-probs, y, k)[::order]


@WORST_ERRORS.mistake(
    "least sure instead of most wrong",
    "You rank by the net's confidence in its own answer, and the labels play no part. The worst "
    "errors are those with the least probability on the right class.",
    sign=[1, -1],
)
def unsure(probs: Array, y: Array, k: int, sign: int) -> Array:
    return np.argsort(sign * probs.max(axis=1))[:k]


@WORST_ERRORS.mistake(
    "values instead of positions",
    "You return the probabilities, and the caller needs to know which examples they belong to, "
    "in order to show the pictures. Sort the positions, not the values.",
)
def values(probs: Array, y: Array, k: int) -> Array:
    return np.sort(probs[np.arange(len(y)), y])[:k]
