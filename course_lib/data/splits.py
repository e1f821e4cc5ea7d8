"""Training, validation and test sets, and how examples are dealt among them (lessons 01, 13)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from course_lib.nn import Array


class Split(NamedTuple):
    """Images X, uint8 (N, H, W, C), and their labels y, int64 (N,)."""

    X: Array
    y: Array

    def __repr__(self) -> str:
        return f"Split(X: {self.X.dtype} {self.X.shape}, y: {self.y.dtype} {self.y.shape})"

    def take(self, rows: Array | slice) -> "Split":
        return Split(self.X[rows], self.y[rows])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Three read-only splits. `classes[label]` is the name of a label."""

    name: str
    train: Split
    val: Split
    test: Split
    classes: list[str]

    def __repr__(self) -> str:
        return (
            f"Dataset({self.name!r}: {len(self.train.y):,} train, {len(self.val.y):,} val, "
            f"{len(self.test.y):,} test; images {self.train.X.shape[1:]}; "
            f"{len(self.classes)} classes)"
        )


def split_indices(n: int, n_val: int, seed: int) -> tuple[Array, Array]:
    """Shuffle the row numbers 0 to n - 1, and return those for training and for validation."""
    order = np.random.default_rng(seed).permutation(n)
    return order[n_val:], order[:n_val]


def stratified_indices(y: Array, counts: Array, seed: int) -> tuple[Array, Array]:
    """Hold out counts[c] random rows of each class c. Return the rest, and those held out."""
    order = np.random.default_rng(seed).permutation(len(y))
    labels, held = y[order], np.zeros(len(y), bool)
    for c, count in enumerate(counts):
        held[np.flatnonzero(labels == c)[:count]] = True
    return order[~held], order[held]


def apportion(sizes: Array, n: int) -> Array:
    """Share n among classes in proportion to their sizes, leaving each class one example."""
    spare = np.maximum(sizes - 1, 0)
    counts, remainders = np.divmod(spare * n, max(spare.sum(), 1))
    counts[np.argsort(-remainders, kind="stable")[: n - counts.sum()]] += 1
    return counts
