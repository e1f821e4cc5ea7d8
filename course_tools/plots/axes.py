"""Labelled axes on a Drawing, and the curves and keys that go on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib.nn import Array
from course_tools.plots.drawing import Box, Drawing, Outline, number
from course_tools.plots.style import GRID, INK, MUTED

DASHED, DOTTED = (6, 4), (2, 3)


@dataclass(frozen=True)
class Scale:
    """One axis. Distance along it is proportional to `stretch(value)`."""

    label: str
    low: float
    high: float
    ticks: Sequence[float]
    form: Callable[[float], str] = number
    stretch: Callable[[Any], Any] = np.asarray

    def share(self, values: ArrayLike) -> Array:
        """How far along the axis each value lies, from 0 to 1."""
        low, high = self.stretch(self.low), self.stretch(self.high)
        return (self.stretch(np.asarray(values, float)) - low) / (high - low)


def linear(label: str, low: float, high: float, form: Callable[[float], str] = number) -> Scale:
    """With up to six ticks, at round numbers."""
    least = (high - low) / 5
    step = min(s for s in 10 ** np.floor(np.log10(least)) * np.r_[1, 2, 5, 10] if s >= least)
    multiples = np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1)
    return Scale(label, low, high, list(step * multiples + 0.0), form)


def counting(label: str, high: float, low: float = 0) -> Scale:
    return linear(label, low, max(high, low + 5), "{:,.0f}".format)


def logarithmic(label: str, low: float, high: float) -> Scale:
    ticks = [
        float(f"{m}e{e}") for e in range(-4, 4) for m in ((1, 3) if high < 2000 * low else (1,))
    ]
    ticks = [tick for tick in ticks if low <= tick <= high]
    return Scale(label, low, high, ticks, "{:g}".format, lambda v: np.log(np.maximum(v, 1e-12)))


def percent(value: float) -> str:
    return f"{round(100 * value, 6):g}%"


class Chart:
    """Draws the grid, ticks and labels round `box`, and then whatever it is given inside it."""

    def __init__(self, page: Drawing, box: Box, x: Scale, y: Scale, grid: bool = True) -> None:
        self.page, self.box, self.x, self.y = page, box, x, y
        left, top, width, height = box
        self.right, self.bottom = left + width, top + height
        across = left + width * x.share(x.ticks)
        up = self.bottom - height * y.share(y.ticks)
        if grid:
            page.shapes.append(Outline([np.array([(left, v), (self.right, v)]) for v in up], GRID))
        page.line([(left, top), (left, self.bottom), (self.right, self.bottom)], MUTED)
        for tick, v in zip(y.ticks, up, strict=True):
            page.text(left - 6, v, y.form(tick), MUTED, 11, "end")
        page.text(left - 46, top + height / 2, y.label, MUTED, 12, "middle", vertical=True)
        if x.label:
            for tick, u in zip(x.ticks, across, strict=True):
                page.text(u, self.bottom + 12, x.form(tick), MUTED, 11, "middle")
            page.text(left + width / 2, self.bottom + 29, x.label, MUTED, 12, "middle")

    def at(self, x: ArrayLike, y: ArrayLike) -> Array:
        """Pixels (n, 2) for the values x and y."""
        left, _, width, height = self.box
        return np.c_[left + width * self.x.share(x), self.bottom - height * self.y.share(y)]

    def curve(self, x: ArrayLike, y: ArrayLike, colour: str, width: float = 2, **how: Any) -> None:
        left, top, across, down = self.box
        self.page.line(self.at(x, y), colour, width, clip=(left, top - 2, across, down + 4), **how)

    def title(self, words: str) -> None:
        self.page.text(self.box[0], self.box[1] - 14, words, INK, 13, bold=True)


def key(page: Drawing, x: float, y: float, words: str, colour: str, **how: Any) -> None:
    """A short sample of a line, and what it stands for."""
    page.line([(x, y), (x + 22, y)], colour, 2, **how)
    page.text(x + 28, y, words)
