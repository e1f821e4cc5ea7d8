"""Measure a gradient by nudging (lesson 04), and use that to judge a derived one (lesson 06)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from course_lib.nn import Array, Params


def numerical_gradient(f: Callable[[Array], float], x: Array, h: float = 1e-5) -> Array:
    """The slope of f along each entry of x, by central differences, in float64."""
    x = np.array(x, dtype=np.float64)
    grad = np.zeros_like(x)
    for i in np.ndindex(x.shape):
        original = x[i]
        x[i] = original + h
        above = f(x)
        x[i] = original - h
        below = f(x)
        x[i] = original
        grad[i] = (above - below) / (2 * h)
    return grad


def relative_error(a: Array, b: Array) -> float:
    """The largest gap between a and b, as a fraction of the largest entry in either."""
    size = max(np.abs(a).max(), np.abs(b).max())
    return float(np.abs(a - b).max() / size) if size != 0 else 0.0


@dataclass(frozen=True)
class GradientCheck:
    """A verdict, with each parameter's relative error and the number of entries on a kink."""

    passed: bool
    message: str
    errors: dict[str, float]
    kinks: int

    def __repr__(self) -> str:
        return self.message


def check_gradients(
    loss: Callable[[], tuple[float, Params]],
    params: Params,
    samples: int = 50,
    tolerance: float = 1e-6,
    seed: int = 0,
) -> GradientCheck:
    """Compare the gradients that `loss()` returns with the slopes of the loss that it returns.

    Tries up to `samples` entries of each array in `params`, which `loss` must read from that
    dictionary. They are swapped for float64 copies during the check, and put back afterwards.
    """
    rng, originals = np.random.default_rng(seed), dict(params)
    errors, kinks = {}, 0
    try:
        params.update({name: np.array(p, np.float64) for name, p in originals.items()})
        grads = loss()[1]
        for name, p in params.items():
            if name not in grads or np.shape(grads[name]) != p.shape:
                raise ValueError(f"loss() must return a gradient for {name} of shape {p.shape}.")
            chosen = rng.choice(p.size, min(samples, p.size), replace=False)
            derived = np.asarray(grads[name]).flat[chosen]
            errors[name], on_kink = _compare(lambda: loss()[0], p, chosen, derived, tolerance)
            kinks += on_kink
    finally:
        params.update(originals)
    wrong = [name for name, error in errors.items() if not error <= tolerance]
    if wrong:
        found = ", ".join(f"d{name} (relative error {errors[name]:.0e})" for name in wrong)
        message = f"✗ The gradient check failed for {found}."
    else:
        message = f"✓ The gradients are right: relative error {max(errors.values()):.0e} at worst."
    if kinks:
        message += f" {kinks} of the entries lie at a kink, where either side's slope is accepted."
    return GradientCheck(not wrong, message, errors, kinks)


def _compare(
    f: Callable[[], float], p: Array, chosen: Array, derived: Array, tolerance: float
) -> tuple[float, int]:
    """The relative error over the chosen entries of p, and how many of them lie at a kink."""
    h, here = 1e-6, f()

    def slopes(step: float) -> Array:
        """One-sided slopes, one chosen entry at a time."""
        found = np.zeros(len(chosen))
        for k, i in enumerate(chosen):
            original = p.flat[i]
            p.flat[i] = original + step
            found[k] = (f() - here) / step
            p.flat[i] = original
        return found

    left, right = slopes(-h), slopes(h)
    measured = (left + right) / 2  # the central difference
    size = max(np.abs(measured).max(), np.abs(derived).max(), 1e-300)
    rounding = 4 * np.finfo(float).eps * max(abs(here), 1) / h  # no measurement is finer
    gap = np.abs(derived - measured)
    if gap.max() <= tolerance * size + rounding:
        return float(np.maximum(gap - rounding, 0).max() / size), 0
    # Across a kink the two sides disagree, and the true slope lies between them.
    bend = np.abs(right - left)
    kink = (gap > tolerance * size + rounding) & (gap <= bend)
    return float(np.maximum(gap * ~kink - rounding, 0).max() / size), int(kink.sum())
