"""What a lab remembers of a training run, in the same memory however long the run lasts."""

from collections import deque
from typing import Any

import numpy as np

from course_lib.nn import Array
from course_tools.plots.smoothing import running_mean

# The settings that shape a run, and their short names on a chart.
SHORT_NAMES = {
    "lr": "rate",
    "batch_size": "batch",
    "reg": "reg",
    "width": "width",
    "activation": "",
}


class Thinned:
    """Evenly spaced rows of numbers, and the latest. When it is full, every other row goes."""

    MOST = 300

    def __init__(self) -> None:
        self.kept: list[tuple[float, ...]] = []
        self.added, self.every = 0, 1

    def add(self, *row: float) -> None:
        self.latest = row
        if self.added % self.every == 0:
            self.kept.append(row)
        if len(self.kept) > self.MOST:
            self.kept, self.every = self.kept[::2], 2 * self.every
        self.added += 1

    @property
    def rows(self) -> Array:
        return np.array(self.kept if self.kept[-1] is self.latest else [*self.kept, self.latest])


class Record:
    def __init__(self, number: int) -> None:
        self.number, self.steps, self.diverged = number, 0, False
        self.totals, self.scores = Thinned(), Thinned()  # (step, total loss); (step, train, val)
        self.totals.add(0, 0.0)
        self.recent: deque[float] = deque(maxlen=50)
        self.train = self.val = self.best = 0.0
        self.began: dict[str, Any] = {}  # the settings at the first step, and at the last
        self.ended: dict[str, Any] = {}
        self.marks: deque[tuple[int, str]] = deque(maxlen=100)  # the changes in between

    def add_loss(self, loss: float) -> None:
        self.steps += 1
        self.totals.add(self.steps, self.totals.latest[1] + loss)
        self.recent.append(loss)

    def add_scores(self, train: float, val: float) -> None:
        self.train, self.val, self.best = train, val, max(self.best, val)
        self.scores.add(self.steps, train, val)

    def loss_curve(self) -> tuple[Array, Array]:
        steps, totals = self.totals.rows.T
        means = running_mean(steps, totals, window=3)
        if self.diverged:  # the curve leaves by the top of the chart
            return np.r_[steps[1:], self.steps + 1], np.r_[means, 1e6]
        return steps[1:], means
