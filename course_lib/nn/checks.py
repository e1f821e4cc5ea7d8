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


def check_examples(X: Array) -> None:
    if X.ndim < 2 or X.size == 0:
        raise ValueError(
            f"X has shape {X.shape}, but needs at least one row: its first axis counts the "
            "examples. Pass one example as X[:1], and a single input as the column X[:, None]."
        )


def check_rows(x: Array, D: int) -> None:
    if x.ndim != 2:
        raise ValueError(
            f"It needs (N, {D}). Flatten pictures first, with a Flatten() layer or with "
            "X.reshape(len(X), -1)."
        )
    if x.shape[1] != D:
        raise ValueError(f"It needs (N, {D}). Give it {x.shape[1]} inputs, or change what it gets.")


def check_channels(x: Array, C: int) -> None:
    if x.shape[-1] != C:
        raise ValueError(f"It needs a last axis of {C}, which is where the units or channels go.")


def check_pictures(x: Array, least: int) -> None:
    if x.ndim != 4:
        raise ValueError(
            "It needs pictures, as (N, height, width, channels), so do not flatten them. "
            "Give grey ones their channel with X[..., None]."
        )
    if min(x.shape[1:3]) < least:
        raise ValueError(
            f"It needs pictures at least {least} pixels high and wide. Pad more, or pool less."
        )


def check_gradient(layer: object, name: str, shape: tuple[int, ...], gradient: Array) -> None:
    # Broadcasting would let many a wrong shape train, badly, and say nothing.
    if (found := getattr(gradient, "shape", ())) != shape:
        raise ValueError(
            f"In {layer}, backward gave d{name} the shape {found}, but {name} has shape {shape}. "
            "A gradient has the shape of its array: look at the axes of sums, and at transposes."
        )


def check_finite(X: Array, name: str = "X") -> None:
    if X.dtype.kind == "f" and not (np.isfinite(X.min()) and np.isfinite(X.max())):
        row = np.isfinite(X).reshape(len(X), -1).all(axis=1).argmin()
        raise ValueError(
            f"{name} holds NaN or infinity, first in row {row}. Look for a missing value, and at "
            "the preprocessing: dividing by the spread of a pixel that never changes is one cause."
        )


def check_targets(y: Array, shape: tuple[int, ...]) -> None:
    # Broadcasting would compare every output with every target, and say nothing.
    if y.shape != shape and (*y.shape, 1) != shape:
        raise ValueError(
            f"y has shape {y.shape}, but the net's outputs have shape {shape}. Give it one row "
            "of targets for each example, and one output for each column of targets."
        )
    check_finite(y, "y")


def check_labels(y: Array, N: int, C: int) -> None:
    if y.shape != (N,):
        raise ValueError(
            f"y has shape {y.shape}, but X has {N} rows, so y must be ({N},): one label a row. "
            "Turn one-hot labels into integers with y.argmax(axis=1)."
        )
    if y.dtype.kind not in "iu":
        raise ValueError(
            f"Labels must be integers, not {y.dtype}. Use y.astype(int) if they are classes. "
            "To predict amounts, give the Net loss=SQUARED_ERROR."
        )
    if C == 1 and y.any():
        raise ValueError(
            "A classifier needs an output for each class, and this net has only one. To tell two "
            "classes apart by one output, use Loss(f, f_backward, score=your_accuracy)."
        )
    if y.min() < 0 or y.max() >= C:
        raise ValueError(
            f"Labels run from {y.min()} to {y.max()}, but a net with {C} classes needs 0 to "
            f"{C - 1}. Number the classes from 0, and give the net one output for each."
        )
