"""The curves of a training run, with the earlier runs faint behind it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from course_lib.nn import Array
from course_lib.tuning import brief
from course_tools.labs.record import SHORT_NAMES, Record
from course_tools.plots.axes import (
    DASHED,
    DOTTED,
    Chart,
    Scale,
    counting,
    key,
    logarithmic,
    percent,
)
from course_tools.plots.drawing import Drawing, Outline
from course_tools.plots.style import BLUE, INK, MUTED, PAPER, RED

EARLIER_DASHES = [(4, 2), DOTTED, (9, 3, 2, 3), (12, 3)]

# Stretched towards 100%, where the difference between a good run and a better one lies.
ACCURACY = Scale(
    "accuracy", 0, 1, [0, 0.5, 0.8, 0.9, 0.95, 1], percent, lambda a: -np.log(1.06 - a)
)


def draw_curves(
    record: Record, earlier: Sequence[Record], least_steps: int, height: int = 160
) -> Drawing:
    """Loss above accuracy, each `height` high, on scales that hold the whole of every run."""
    page, runs = Drawing(460, 2 * height + 104), [*earlier, record]
    steps = counting("step", max(least_steps, *(1.12 * run.steps for run in runs)))
    lowest = min(run.loss_curve()[1].min(initial=1) for run in runs)
    losses = logarithmic("loss", np.clip(0.7 * lowest, 1e-4, 0.1), 10)
    loss = Chart(page, (56, 26, 384, height), Scale("", steps.low, steps.high, ()), losses)
    accuracy = Chart(page, (56, height + 66, 384, height), steps, ACCURACY)
    loss.title("Loss")
    accuracy.title("Accuracy")
    key(page, loss.right - 176, height + 52, "train", BLUE)
    key(page, loss.right - 92, height + 52, "validation", RED, dash=DASHED)

    taken: list[tuple[float, float]] = []
    for run in earlier:
        x, _, val = run.scores.rows.T
        loss.curve(*run.loss_curve(), MUTED, 1.2, dash=_dash(run), opacity=0.75)
        accuracy.curve(x, val, MUTED, 1.2, dash=_dash(run), opacity=0.75)
        _name_curve(loss, run, taken)
    x, train, val = record.scores.rows.T
    accuracy.curve(x, train, BLUE)
    accuracy.curve(x, val, RED, dash=DASHED)
    page.dots(accuracy.at(x[-1], val[-1]), RED, 4)
    loss.curve(*record.loss_curve(), BLUE, 1.6)
    if record.diverged:
        page.text(loss.right, 12, "✗ diverged", RED, 13, "end", bold=True)
    _draw_marks(record, loss, accuracy)
    return page


def _draw_marks(record: Record, loss: Chart, accuracy: Chart) -> None:
    """A line at each change. Where they crowd, as in a drag, the latest gets the label."""
    page, free = loss.page, [np.inf, np.inf]  # how far right each row of labels has room
    lines: list[Array] = []
    for step, words in reversed(record.marks):
        x, room = float(loss.at(step, 1)[0, 0]), 6.6 * len(words) + 10
        crowded = bool(lines) and lines[-1][0, 0] - x < 14
        lines += [np.array([(x, c.box[1]), (x, c.bottom)]) for c in (loss, accuracy)]
        start = min(x, loss.right - room + 14)
        row = next((row for row in (0, 1) if start + room <= free[row]), None)
        if row is not None and not crowded:
            free[row] = start
            page.box(start + 1, 27 + 16 * row, room - 4, 16, PAPER, opacity=0.8)
            page.text(start + 4, 35 + 16 * row, words, INK, 11)
    page.shapes.append(Outline(lines, INK, opacity=0.4))


def draw_key(
    page: Drawing, x: float, y: float, earlier: Sequence[Record], defaults: Mapping[str, Any]
) -> None:
    """How each of the faint runs ended, and those of its settings that were not the defaults."""
    page.heading(x, y, "Earlier runs")
    if not earlier:
        page.text(x, y + 22, "Reset keeps each run to compare.", MUTED)
    for run in reversed(earlier):
        result = f"{run.val:.1%} at step {run.steps:,}"
        if run.diverged:
            result = f"best {run.best:.1%}, ✗ diverged at step {run.steps + 1:,}"
        key(page, x, y + 20, f"run {run.number}: {result}", MUTED, dash=_dash(run))
        parts = []
        for name in [name for name in SHORT_NAMES if name in defaults]:
            first, last = run.began[name], run.ended[name]
            if name == "lr" or {first, last} != {defaults[name]}:
                change = "" if first == last else f"→{brief(last)}"
                parts.append(f"{SHORT_NAMES[name]} {brief(first)}{change}".strip())
        words = ", ".join(parts)
        page.text(x + 28, y + 35, words, MUTED, min(11, 1.7 * (page.width - x - 28) / len(words)))
        y += 32


def _dash(run: Record) -> tuple[float, ...]:
    return EARLIER_DASHES[run.number % len(EARLIER_DASHES)]


def _name_curve(chart: Chart, run: Record, taken: list[tuple[float, float]]) -> None:
    """Write at the end of a run's loss curve, clear of the labels at the places `taken`."""
    steps, losses = run.loss_curve()
    x, y = chart.at(steps[-1], np.clip(losses[-1], chart.y.low, chart.y.high))[0]
    x, y = min(x + 5, chart.right - 34), y + (7 if run.diverged else -9)
    while any(abs(x - u) < 50 and abs(y - v) < 12 for u, v in taken):
        y += 4 if run.diverged else -4
    taken.append((x, y))
    chart.page.text(x, y, ("✗ " if run.diverged else "") + f"run {run.number}", MUTED, 11)
