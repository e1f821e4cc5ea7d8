"""Lines, bars, histograms and confusion matrices."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from matplotlib.colors import PowerNorm
from numpy.typing import ArrayLike

from course_tools.plots import style
from course_tools.plots.canvas import (
    WIDTH,
    NotebookFigure,
    as_percent,
    figure,
    label,
    plain,
    series,
    styled,
)


@styled
def lines(
    x: ArrayLike,
    ys: Mapping[str, ArrayLike],
    xlabel: str = "",
    ylabel: str = "",
    title: str | None = None,
    logx: bool = False,
    logy: bool = False,
) -> NotebookFigure:
    """One labelled line for each entry of `ys`, against x. A few points get markers too."""
    fig, ax = figure()
    x = np.asarray(x)
    for i, (name, y) in enumerate(ys.items()):
        marker = style.MARKERS[i % len(style.MARKERS)] if len(x) <= 25 else None
        ax.plot(x, y, label=plain(name), marker=marker, **series(i))
    if x.dtype.kind in "iu":
        ax.locator_params(axis="x", integer=True)
    if logx:
        ax.set_xscale("log")
    if logy:
        ax.set_yscale("log")
    label(ax, xlabel, ylabel, title)
    if len(ys) > 1:
        ax.legend(handles=list(ax.lines))
    return fig


@styled
def bars(
    labels: Iterable[object],
    values: ArrayLike,
    xlabel: str = "",
    ylabel: str = "",
    title: str | None = None,
    errors: ArrayLike | None = None,
    percent: bool = False,
) -> NotebookFigure:
    """A bar for each label, with its value written on it, and whiskers of ± `errors`.

    `xlabel` says what the labels are and `ylabel` what the values are. Where the labels are too
    long to stand side by side, the bars lie flat and the two axes change places.
    """
    names, values = [plain(name) for name in labels], np.asarray(values)
    if values.shape != (len(names),):
        raise ValueError(f"There are {len(names)} labels, but values has shape {values.shape}.")
    places = np.arange(len(names))
    whiskers = {"capsize": 3, "ecolor": style.INK, "error_kw": {"linewidth": 1}}
    if len(names) * (max(map(len, names)) + 2) > 80:
        fig, ax = figure(size=(0.9 * WIDTH, 1.1 + 0.28 * len(names)))
        drawn = ax.barh(places, values, 0.7, xerr=errors, **whiskers)
        named, measured = ax.yaxis, ax.xaxis
        ax.invert_yaxis()
        ax.margins(x=0.12, y=0.02)
        label(ax, ylabel, xlabel, title)
    else:
        fig, ax = figure()
        drawn = ax.bar(places, values, 0.7, yerr=errors, **whiskers)
        named, measured = ax.xaxis, ax.yaxis
        ax.margins(y=0.1)
        label(ax, xlabel, ylabel, title)
    named.set_ticks(places, names)
    named.grid(False)
    if percent:
        as_percent(measured)
    texts = [
        f"{v:.1%}" if percent else f"{v:,.0f}" if abs(v) >= 100 else f"{v:.3g}" for v in values
    ]
    ax.bar_label(drawn, texts, padding=3, fontsize=9)
    return fig


@styled
def histograms(
    values: Mapping[str, ArrayLike],
    xlabel: str = "",
    title: str | None = None,
    bins: ArrayLike = 40,
) -> NotebookFigure:
    """One panel for each entry of `values`, each on its own scale unless `bins` gives edges."""
    cols = 2 if len(values) == 4 else min(len(values), 3)
    rows = math.ceil(len(values) / cols)
    fig, _ = figure(cols, rows, size=(6.4 if cols == 1 else WIDTH, 0.4 + 2.4 * rows))
    for spare in fig.axes[len(values) :]:
        spare.remove()
    for i, (ax, (name, numbers)) in enumerate(zip(fig.axes, values.items(), strict=True)):
        counts, edges = np.histogram(np.asarray(numbers), bins)
        shares = counts / np.size(numbers)  # of them all, even if some lie outside the bins
        ax.stairs(shares, edges, fill=True, color=series(i)["color"])
        as_percent(ax.yaxis)
        ax.locator_params(axis="x", nbins=5)
        label(ax, xlabel, "" if i % cols else "share of the values")
        ax.set_title(plain(name), fontweight="normal" if title else "bold")
    if title:
        fig.suptitle(plain(title), x=0.01, ha="left")
    return fig


@styled
def confusions(matrix: ArrayLike, classes: Sequence[str]) -> NotebookFigure:
    """Counts with the true class down the side and the predicted class along the bottom."""
    matrix, C = np.asarray(matrix), len(classes)
    if matrix.shape != (C, C):
        raise ValueError(f"{C} classes need a ({C}, {C}) matrix, not one of shape {matrix.shape}.")
    names = [plain(name) for name in classes]
    longest = max(map(len, names))
    side = min(1.8 + 0.36 * C + 0.05 * longest, 7.6)
    fig, ax = figure(size=(side + 0.4, side))
    shade = PowerNorm(0.5, 0, matrix.max() or 1)  # or the diagonal would wash out the errors
    ax.imshow(matrix, cmap="Blues", norm=shade, interpolation="nearest")
    size = min(9, 190 / C)
    if C <= 30:
        for (row, col), count in np.ndenumerate(matrix):
            colour = style.PAPER if shade(count) > 0.6 else style.INK if count else style.MUTED
            text = f"{count:.0f}" if count % 1 == 0 else f"{count:.2f}"
            ax.text(col, row, text, ha="center", va="center", size=size, color=colour)
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if longest > 3 else {}
    ax.set_xticks(range(C), names, size=size, color=style.INK, **slant)
    ax.set_yticks(range(C), names, size=size, color=style.INK)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    label(ax, "predicted class", "true class")
    return fig
