"""What a search found (lesson 08)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter

from course_lib.tuning import Search, Trial, brief
from course_tools.plots import style
from course_tools.plots.canvas import (
    DPI,
    WIDTH,
    NotebookFigure,
    as_score,
    figure,
    plain,
    styled,
)
from course_tools.plots.drawing import paragraph
from course_tools.plots.painting import paint
from course_tools.plots.training import shared_metric
from course_tools.plots.trials import NAMES, heat_maps, ranking, setting, shade_range


def _panels(searches: Mapping[str, Search]) -> tuple[NotebookFigure, list[tuple[Axes, Search]]]:
    """A titled panel for each search, all on the same scales."""
    fig, _ = figure(len(searches))
    for ax, name in zip(fig.axes, searches, strict=True):
        ax.set_title(plain(name))
        if ax is not fig.axes[0]:
            ax.sharex(fig.axes[0])
            ax.sharey(fig.axes[0])
            ax.tick_params(labelleft=False)
    return fig, list(zip(fig.axes, searches.values(), strict=True))


def search_grid(
    search: Search, x: str = "lr", y: str = "reg", panels: str | None = "width"
) -> NotebookFigure:
    """The validation score for each pair of settings, in a panel for each value of a third."""
    best = search.best
    maps = heat_maps(search, x, y, panels if panels in best.settings else None)
    words = f"Validation {best.history.metric} by {NAMES.get(x, x)} and {NAMES.get(y, y)}"
    key = "; ✗ diverged" if any(trial.diverged for trial in search.trials) else ""
    title = paragraph([f"{words}, with the best framed{key}"], size=14)
    title.description = words
    return paint([title, *(page for page, _ in maps)])


def search_ranking(search: Search) -> NotebookFigure:
    """Every trial that did not diverge, from best to worst, with its 95% margin of error."""
    chart = ranking(search, WIDTH * DPI, 380)
    chart.title(f"Winner: {brief(search.best.settings)}")
    chart.page.description = f"{chart.y.label} against rank"
    return paint([chart.page])


@styled
def search_scatter(searches: Mapping[str, Search], x: str = "lr", y: str = "reg") -> NotebookFigure:
    """Where each search looked. Better trials are larger and darker, and the best is starred."""
    fig, panels = _panels(searches)
    everything = [trial for search in searches.values() for trial in search.trials]
    shade = Normalize(*shade_range(everything))
    metric = shared_metric(trial.history for trial in everything)

    def mark(ax: Axes, trials: list[Trial], **look: Any) -> PathCollection:
        return ax.scatter([setting(t, x) for t in trials], [setting(t, y) for t in trials], **look)

    for ax, search in panels:
        trained = [t for t in reversed(search.ranked) if not t.diverged]  # the best on top
        failed = [t for t in search.trials if t.diverged]
        scores = np.array([t.val_accuracy for t in trained])
        sizes = 14 + 70 * np.clip(shade(scores), 0, 1)
        dots = mark(
            ax, trained, s=sizes, c=scores, cmap="Blues", norm=shade, ec=style.MUTED, lw=0.6
        )
        mark(ax, failed, s=22, c=style.RED, marker="x", lw=1.2, label="diverged")
        mark(ax, trained[-1:], s=150, c=style.ORANGE, marker="*", ec=style.INK, label="best")
        ax.set_xlabel(plain(NAMES.get(x, x)))
    first = panels[0][0]
    first.set_ylabel(plain(NAMES.get(y, y)))
    for name, set_scale, axis in (
        (x, first.set_xscale, first.xaxis),
        (y, first.set_yscale, first.yaxis),
    ):
        values = [setting(trial, name) for trial in everything]
        if min(values) > 0 and max(values) >= 10 * min(values):
            set_scale("log")
            axis.set_minor_formatter(NullFormatter())
    bar = fig.colorbar(dots, ax=fig.axes, label=f"validation {metric}", extend="min", pad=0.02)
    as_score(bar.ax.yaxis, metric)
    _, crosses, star = first.collections
    keys = [crosses, star] if any(trial.diverged for trial in everything) else [star]
    fig.legend(handles=keys, loc="outside lower center", ncols=2, frameon=False)
    return fig


@styled
def search_race(searches: Mapping[str, Search]) -> NotebookFigure:
    """Every trial's validation accuracy as it trained, and how many were left in each round.

    Steps are on a log scale, which gives each round of halving the same room.
    """
    fig, panels = _panels(searches)
    fig.set_size_inches(WIDTH, 4)
    for ax, search in panels:
        winner = search.best
        stops = sorted({trial.steps for trial in search.trials if not trial.diverged})
        for trial in reversed(search.ranked):
            look: dict[str, Any] = {"color": style.BLUE, "alpha": 0.45, "lw": 1, "marker": "o"}
            if trial is winner:
                look = {"color": style.RED, "marker": "*", "ms": 12, "label": "the winner"}
            if not trial.diverged:  # step 0 has no place on a log scale
                points = trial.history.scored_at[1:], trial.history.val_accuracy[1:]
                ax.plot(*points, markevery=[-1], **{"ms": 4, **look})
        for stop in stops:
            ax.axvline(stop, color=style.MUTED, linewidth=0.8, linestyle=":", zorder=1)
            left = sum(trial.steps >= stop for trial in search.trials)
            top = ax.get_xaxis_transform()
            text = f"{left} trial{'s' * (left > 1)}"
            ax.text(stop, 1.01, text, transform=top, ha="center", va="bottom", size=9)
        ax.set_xlabel(f"step (log scale); {search.cost:,} in all")
        ax.set_title(ax.get_title("left"), pad=22)
        ax.grid(False, axis="x")
    first = panels[0][0]
    first.set_xscale("log")
    ticks = sorted({t.steps for _, search in panels for t in search.trials if not t.diverged})
    first.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    first.xaxis.set_minor_formatter(NullFormatter())
    metric = shared_metric(search.best.history for search in searches.values())
    first.set_ylabel(f"validation {metric}")
    as_score(first.yaxis, metric)
    stopped = Line2D([], [], color=style.BLUE, alpha=0.45, lw=1, marker="o", ms=4)
    won = next(line for line in first.lines if line.get_label() == "the winner")
    panels[-1][0].legend(
        [won, stopped], ["the winner", "others, to where they stopped"], loc="lower right"
    )
    return fig
