"""Sums written out so that they are true as printed, for a learner who checks them by hand."""

import math
from collections.abc import Sequence

from course_tools.plots.drawing import number


def equation(op: str, inputs: Sequence[float], slopes: Sequence[float], result: float) -> str:
    """Such as "(−12.24) + 12.2 = −0.04", with ≈ if the result has been rounded.

    The inputs get as many figures as the result needs. Its `slopes` with respect to them say how
    far their rounding would move it, whatever the operation is.
    """
    for figures in range(3, 18):
        errors = [float(f"{x:.{figures}g}") - x for x in inputs]
        moved = sum(slope * error for slope, error in zip(slopes, errors, strict=True))
        if number(result + 1.1 * moved) == number(result):  # a tenth more, in case it curves
            break
    sign = "=" if math.isclose(result + moved, float(f"{result:.3g}"), rel_tol=1e-12) else "≈"
    terms = [number(x, figures) for x in inputs]
    if op.isalpha():
        left = f"{op}({', '.join(terms)})"
    else:
        terms = [f"({term})" if term.startswith("−") else term for term in terms]
        left = f" {op} ".join(terms) if len(terms) > 1 else f"{terms[0]} {op}"
    return f"{left} {sign} {number(result)}"


def plus(a: float, b: float) -> str:
    a, b = float(a), float(b)  # numpy's float32 would round the result, here and below
    return equation("+", [a, b], [1, 1], a + b)


def minus(a: float, b: float) -> str:
    a, b = float(a), float(b)
    return equation("−", [a, b], [1, -1], a - b)


def times(a: float, b: float) -> str:
    a, b = float(a), float(b)
    return equation("×", [a, b], [b, a], a * b)
