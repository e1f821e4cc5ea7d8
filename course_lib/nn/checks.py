"""Refuse bad input with a message that names the cause and the remedy."""

import math
from numbers import Integral, Real

import numpy as np

from course_lib.nn import Array


def check_count(name: str, value: int, least: int = 1) -> None:
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def check_range(name: str, value: float, low: float = 0, high: float = math.inf) -> None:
    if not isinstance(value, Real) or not (low <= value <= high and math.isfinite(value)):
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be a finite number {span}, not {value!r}.")


def check_inputs(X: Array, D: int) -> None:
    if X.ndim != 2 or X.shape[1] != D or len(X) == 0:
        raise ValueError(
            f"X has shape {X.shape}, but this net needs (N, {D}): at least one row of {D} numbers. "
            "Flatten images with X.reshape(len(X), -1), and pass one example as X[:1]."
        )


def check_finite(X: Array) -> None:
    if not (np.isfinite(X.min()) and np.isfinite(X.max())):
        row = np.isfinite(X).all(axis=1).argmin()
        raise ValueError(
            f"X holds NaN or infinity, first in row {row}. Look at the preprocessing: dividing "
            "by the spread of a pixel that never changes is the usual cause."
        )


def check_labels(y: Array, N: int, C: int) -> None:
    if y.shape != (N,):
        raise ValueError(
            f"y has shape {y.shape}, but X has {N} rows, so y must be ({N},): one label a row. "
            "Turn one-hot labels into integers with y.argmax(axis=1)."
        )
    if y.dtype.kind not in "iu":
        raise ValueError(f"Labels must be integers, not {y.dtype}. Use y.astype(int).")
    if y.min() < 0 or y.max() >= C:
        raise ValueError(
            f"Labels run from {y.min()} to {y.max()}, but a net with {C} classes needs 0 to "
            f"{C - 1}. Number the classes from 0, and give the net one output for each."
        )
