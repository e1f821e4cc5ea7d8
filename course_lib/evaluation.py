"""Where a trained net goes wrong (lesson 09)."""

import numpy as np

from course_lib.nn import Array


def confusion_matrix(y: Array, predicted: Array, C: int) -> Array:
    """Entry [i, j] counts the examples of true class i that were taken for class j."""
    counts = np.zeros((C, C), dtype=int)
    for true, guess in zip(y, predicted, strict=True):
        counts[true, guess] += 1
    return counts


def worst_errors(probs: Array, y: Array, k: int) -> Array:
    """The indices of the k examples with the least probability on the right class, worst first."""
    right = probs[np.arange(len(y)), y]
    return np.argsort(right)[:k]
