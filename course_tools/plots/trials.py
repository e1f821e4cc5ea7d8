"""A search's heat map and ranking, as drawings that serve both its figures and its lab."""

from typing import Any

import numpy as np

from course_lib.nn import Array
from course_lib.tuning import Search, Trial, brief, margin_of_error
from course_tools.plots.axes import Chart, counting, linear, percent
from course_tools.plots.drawing import ROW_WIDTH, Box, Drawing, Outline, number
from course_tools.plots.style import BLUE, INK, MUTED, ORANGE, SKY

NAMES = {"lr": "learning rate", "reg": "regularisation"}
LEFT, TOP, ROW = 62, 26, 27  # of a heat map's cells, in pixels
CHARACTER = 7  # the width of one, in a label

HeatMap = tuple[Drawing, dict[Trial, Box]]  # a drawing, and where each trial is on it


def setting(trial: Trial, name: str) -> Any:
    if name not in trial.settings:
        raise ValueError(f"No setting is called {name!r}. Choose from {list(trial.settings)}.")
    return trial.settings[name]


def shade_range(trials: list[Trial]) -> tuple[float, float]:
    """The palest and darkest scores. The worst tenth are all palest, so that the rest differ."""
    scores = [trial.val_accuracy for trial in trials if not trial.diverged] or [0.0]
    return float(np.quantile(scores, 0.1)), max(scores) + 1e-9


def scores_and_margins(search: Search) -> tuple[Array, Array]:
    """By rank, without the trials that diverged. Only a fraction has such a margin of error."""
    scores = np.array([trial.val_accuracy for trial in search.ranked if not trial.diverged])
    if search.best.history.metric != "accuracy" or not ((scores >= 0) & (scores <= 1)).all():
        return scores, np.zeros(len(scores))
    return scores, np.array([margin_of_error(score, search.val_size) for score in scores])


def heat_maps(search: Search, x: str, y: str, panels: str | None) -> list[HeatMap]:
    """The validation score for each pair of settings x and y, for each value of a third."""
    best, shades = search.best, shade_range(search.trials)
    (groups, group_of), (xs, column_of), (ys, row_of) = (
        _values(search.trials, name) for name in (panels, x, y)
    )
    if len(set(zip(group_of, column_of, row_of, strict=True))) < len(search.trials):
        raise ValueError(
            f"Several trials would share a cell, since more varies than {x} and {y}. "
            "Name the third setting with panels=, or use search_ranking."
        )
    width = float(np.clip((ROW_WIDTH // min(len(groups), 3) - LEFT - 6) / len(xs), 36, 70))
    bottom, in_percent = TOP + ROW * len(ys), best.history.metric == "accuracy"
    longest = CHARACTER * max(map(len, xs))
    drop = 12 if longest > width - 6 else 0  # labels that would touch take turns on two lines
    maps: list[HeatMap] = []
    for group in groups:
        page = Drawing(LEFT + width * len(xs) + 6, bottom + 46 + drop)
        what = "accuracy in %" if in_percent else best.history.metric
        page.heading(LEFT - 20, 12, f"{panels} {group}: {what}" if panels else f"Validation {what}")
        page.text(8, (TOP + bottom) / 2, NAMES.get(y, y), MUTED, 12, "middle", vertical=True)
        middle = LEFT + width * len(xs) / 2
        page.text(middle, bottom + 28 + drop, NAMES.get(x, x), MUTED, 12, "middle")
        for row, words in enumerate(ys):
            size = min(11, 72 / (len(words) or 1))
            page.text(LEFT - 4, bottom - ROW * (row + 0.5), words, MUTED, size, "end")
        for column, words in enumerate(xs):
            size, line = 11 * min(1, 1.6 * width / max(longest, 1)), bottom + 11 + column % 2 * drop
            page.text(LEFT + width * (column + 0.5), line, words, MUTED, size, "middle")
        maps.append((page, {}))
    for trial, i, column, row in zip(search.trials, group_of, column_of, row_of, strict=True):
        page, cells = maps[i]
        left, top, _, _ = cells[trial] = LEFT + column * width, bottom - ROW * (row + 1), width, ROW
        score, words, shade = trial.val_accuracy, "✗", 0.0
        if not trial.diverged:
            words = f"{100 * score:.1f}" if in_percent else number(score)
            shade = float(np.interp(score, shades, [0, 1]))
        page.box(left + 1, top + 1, width - 2, ROW - 2, BLUE, opacity=0.05 + 0.5 * shade**2)
        page.text(left + width / 2, top + ROW / 2, words, INK, 12, "middle", trial is best)
        if trial is best:
            page.box(left + 1, top + 1, width - 2, ROW - 2, None, ORANGE, thickness=2)
    return maps


def _values(trials: list[Trial], name: str | None) -> tuple[list[str], list[int]]:
    """The values that a setting took, in words, and the place of each trial's among them."""
    values = [setting(trial, name) if name else "" for trial in trials]
    distinct = list({repr(value): value for value in values}.values())
    if all(isinstance(value, int | float | np.number) for value in distinct):
        distinct.sort()
    places = {repr(value): place for place, value in enumerate(distinct)}
    return [brief(value) for value in distinct], [places[repr(value)] for value in values]


def ranking(search: Search, width: float, height: float) -> Chart:
    """Every trial that did not diverge, from best to worst, with its 95% margin of error."""
    (scores, margins), metric = scores_and_margins(search), search.best.history.metric
    low, high = (scores - margins).min() - 0.01, (scores + margins).max() + 0.01
    y = linear(f"validation {metric}", low, high, percent if metric == "accuracy" else number)
    page, ranks = Drawing(width, height), np.arange(len(scores)) + 1
    chart = Chart(page, (62, 26, width - 76, height - 104), counting("rank", len(ranks) + 1), y)
    if not margins.any():
        page.dots(chart.at(ranks, scores), BLUE, 3, ring=0)
        return chart
    tops, ends = chart.at(ranks, scores + margins), chart.at(ranks, scores - margins)
    page.box(62, tops[0, 1], width - 76, ends[0, 1] - tops[0, 1], SKY, opacity=0.2)
    close, radius = scores >= scores[0] - margins[0], min(max(width / len(ranks) / 3, 2), 4)
    kinds = (close, "within the winner's margin", BLUE, 12), (~close, "below it", MUTED, 3)
    for row, (chosen, words, colour, sides) in enumerate(kinds):
        bars = list(np.stack([tops, ends], axis=1)[chosen])
        page.shapes.append(Outline(bars, colour, opacity=0.6))
        page.dots(chart.at(ranks[chosen], scores[chosen]), colour, radius, sides, ring=0)
        page.dots([66, height - 30 + 18 * row], colour, 4, sides, ring=0)
        page.text(76, height - 30 + 18 * row, f"{words} ({chosen.sum()})")
    return chart
