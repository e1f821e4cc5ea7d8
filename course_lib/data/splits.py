"""Training, validation and test sets, and how examples are dealt among them (lesson 01)."""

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

    def take(self, rows: Array | slice) -> Split:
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
