"""The search explorer (lesson 08): any one trial, set beside the winner."""

import copy
import dataclasses
import math
from functools import partial

import numpy as np

from course_lib.nn.training import History
from course_lib.tuning import Search, Trial, brief
from course_tools.labs.experiment import Control, Experiment
from course_tools.plots import trials
from course_tools.plots.axes import DASHED, DOTTED, Chart, Scale, counting, key, linear, percent
from course_tools.plots.drawing import ROW_WIDTH, Box, Drawing, Pad, number
from course_tools.plots.smoothing import loss_curve
from course_tools.plots.style import BLUE, MUTED, RED

MOST_COLUMNS, MOST_ROWS = 20, 10
HEIGHT, CURVES = 294, (58, 26, 190, 190)


class Explorer(Experiment):
    title = "Search explorer"

    def __init__(self, search: Search) -> None:
        if not isinstance(search, Search):
            raise TypeError(f"This lab needs the result of a search, not {type(search)}.")
        self.search, self.best, self.trials = search, search.best, search.ranked
        self.names = [f"{i}. {brief(t.settings)}" for i, t in enumerate(self.trials, start=1)]
        self.settings = {"trial": self.names[0]}
        self.controls = [
            Control("button", "better", "Better"),
            Control("button", "worse", "Worse"),
            Control("menu", "trial", "Trial, by rank", self.names),
        ]
        self.scores, self.margins = trials.scores_and_margins(search)
        self.grid_axes = _grid_axes(search.trials)

    @property
    def rank(self) -> int:
        return self.names.index(self.settings["trial"])

    def pick(self, rank: int) -> None:
        self.settings["trial"] = self.names[min(max(rank, 0), len(self.names) - 1)]

    def better(self) -> None:
        self.pick(self.rank - 1)

    def worse(self) -> None:
        self.pick(self.rank + 1)

    def pick_cell(self, cells: dict[Trial, Box], x: float, y: float, dragged: bool) -> None:
        for trial, (left, top, width, height) in cells.items():
            if 0 <= x - left < width and 0 <= y - top < height:
                self.pick(self.trials.index(trial))

    def pick_bar(self, chart: Chart, x: float, y: float, dragged: bool) -> None:
        places = chart.at(np.arange(len(self.scores)) + 1, self.scores)
        self.pick(int(np.abs(places[:, 0] - x).argmin()))

    def draw(self) -> list[Drawing]:
        trial = self.trials[self.rank]
        return [*self._heat_maps(trial), self._ranking(), self._loss(trial), self._score(trial)]

    def _heat_maps(self, trial: Trial) -> list[Drawing]:
        maps = trials.heat_maps(self.search, *self.grid_axes) if self.grid_axes else []
        for page, cells in maps:
            whole = 0, 0, page.width, page.height
            page.pads.append(Pad(whole, partial(self.pick_cell, cells), "Choose a trial"))
            if trial in cells:
                page.box(*cells[trial], None, RED, radius=3, thickness=3)
        return [page for page, _ in maps]

    def _ranking(self) -> Drawing:
        chart = trials.ranking(self.search, ROW_WIDTH - 2 * 265, HEIGHT)
        chart.title("Every trial: click one")
        page = chart.page
        page.pads.append(Pad(chart.box, partial(self.pick_bar, chart), "Choose a trial by rank"))
        if (i := self.rank) < len(self.scores):
            ends = self.scores[i] + self.margins[i] * np.array([-1, 1])
            page.line(chart.at([i + 1] * 2, ends), RED, 3)
            page.dots(chart.at(i + 1, self.scores[i]), RED, 5.5)
        return page

    def _chart(self, title: str, y: Scale) -> Chart:
        """The scales hold every trial, so that picking another moves only the curves."""
        steps = counting("step", max(trial.steps for trial in self.trials))
        steps = dataclasses.replace(steps, ticks=steps.ticks[::2])
        chart = Chart(Drawing(265, HEIGHT), CURVES, steps, y)
        chart.title(title)
        key(chart.page, 58, HEIGHT - 12, "the winner", MUTED, dash=DOTTED)
        return chart

    def _histories(self) -> list[History]:
        """Of the trials that did not diverge."""
        return [trial.history for trial in self.trials if not trial.diverged]

    def _loss(self, trial: Trial) -> Drawing:
        highest = 1.2 * float(np.median([history.loss[0] for history in self._histories()]))
        chart = self._chart("Loss", linear("loss", 0, highest or 1))
        for shown, colour, dash in (self.best, MUTED, DOTTED), (trial, BLUE, ()):
            steps, means = loss_curve(shown.history)
            every = len(steps) // 200 + 1
            chart.curve(steps[::every], means[::every], colour, dash=dash)
        key(chart.page, 58, HEIGHT - 30, "this trial", BLUE)
        return chart.page

    def _score(self, trial: Trial) -> Drawing:
        best, this = self.best.history, trial.history
        top = min(max(max(h.train_accuracy + h.val_accuracy) for h in self._histories()) + 0.05, 1)
        bottom = min(self.scores[0] - 0.1, 0) if top < 0.1 else 0  # R² can be negative
        form = percent if best.metric == "accuracy" else number
        chart = self._chart(best.metric.capitalize(), linear(best.metric, bottom, top, form))
        chart.curve(best.scored_at, best.val_accuracy, MUTED, dash=DOTTED)
        chart.curve(this.scored_at, this.train_accuracy, BLUE)
        chart.curve(this.scored_at, this.val_accuracy, RED, dash=DASHED)
        key(chart.page, 58, HEIGHT - 30, "train", BLUE)
        key(chart.page, 140, HEIGHT - 30, "validation", RED, dash=DASHED)
        return chart.page

    def caption(self) -> str:
        trial, head = self.trials[self.rank], f"Rank {self.rank + 1} of {len(self.trials)}"
        if trial.diverged:
            return f"{head}. ✗ {trial.diverged}"
        score, margin = trial.val_accuracy, self.margins[self.rank]
        basis = f"on {self.search.val_size:,} examples, after {trial.steps:,} steps."
        if trial.history.metric != "accuracy":
            return f"{head}: validation {trial.history.format(score)} {basis}"
        gap = self.best.val_accuracy - score
        if trial is self.best:
            near = int((score - self.scores[1:] <= margin).sum())
            verdict = f"This is the winner. Other trials within its error bar: {near}."
        elif gap <= self.margins[0]:
            verdict = "It lies within the winner's error bar: other examples might swap the two."
        else:
            verdict = f"It is {100 * gap:.1f} points behind the winner, outside its error bar."
        accuracy = f"{score:.1%} ± {100 * margin:.1f} points"
        return f"{head}: validation accuracy {accuracy} {basis}\n{verdict}"

    def still(self) -> list[Drawing]:
        """A middling trial, so that there is something to compare."""
        demo = copy.copy(self)
        demo.settings = {"trial": self.names[len(self.scores) * 2 // 3]}
        return demo.draw()


def _grid_axes(grid: list[Trial]) -> tuple[str, str, str | None] | None:
    """A heat map's x, y and panels, if the trials are a small full grid of 2 or 3 settings."""
    if any(trial.settings.keys() != grid[0].settings.keys() for trial in grid):
        return None
    counts = {name: len({repr(t.settings[name]) for t in grid}) for name in grid[0].settings}
    varied = sorted((name for name in counts if counts[name] > 1), key=lambda name: -counts[name])
    distinct = len({repr([trial.settings[name] for name in varied]) for trial in grid})
    if len(varied) not in (2, 3) or not distinct == len(grid) == math.prod(counts.values()):
        return None
    x, y, *third = varied
    if len(grid) // counts[y] > MOST_COLUMNS or counts[y] > MOST_ROWS:
        return None
    return x, y, third[0] if third else None
