"""A figure in the course's style, which shows itself in a notebook without pyplot."""

import functools
import io
from collections.abc import Callable
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import MaxNLocator
from PIL import Image

from course_tools.plots import style
from course_tools.plots.axes import percent

DPI, WIDTH = 100, 8.0  # 800 pixels, the width of a notebook's column

# Matplotlib's own font has no Chinese, Japanese or Korean, in which classes may well be named.
_CJK = ["Noto Sans CJK SC", "Microsoft YaHei", "Malgun Gothic", "PingFang SC", "Arial Unicode MS"]

SETTINGS: Any = {
    "font.family": ["DejaVu Sans", *sorted(set(_CJK) & set(get_font_names()))],
    "font.size": 10,
    "text.color": style.INK,
    "figure.facecolor": style.PAPER,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "axes.facecolor": style.PAPER,
    "axes.edgecolor": style.MUTED,
    "axes.labelcolor": style.INK,
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titlepad": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=style.COLOURS),
    "grid.color": style.GRID,
    "xtick.color": style.MUTED,
    "ytick.color": style.MUTED,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 2,
    "lines.markersize": 5,
    "legend.fontsize": 9,
    "legend.edgecolor": style.GRID,
    "legend.framealpha": 0.9,
    "legend.handlelength": 2.6,
}


def styled[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Use the course's style for the length of a call, and leave the user's own settings alone."""

    @functools.wraps(function)
    def in_style(*args: P.args, **kwargs: P.kwargs) -> R:
        with matplotlib.rc_context(SETTINGS):
            return function(*args, **kwargs)

    return in_style


class StyledAxes(Axes):
    """Axes on which what a learner adds later is in the course's style too."""

    plot = styled(Axes.plot)
    legend: Any = styled(Axes.legend)
    annotate = styled(Axes.annotate)
    set_title = styled(Axes.set_title)


class NotebookFigure(Figure):
    """A matplotlib Figure that a notebook displays when it is the last expression of a cell."""

    description = ""  # for a figure whose words are not in titles and axis labels
    true_colour = False  # a chart loses nothing in 256 colours, and is a third of the size

    draw = styled(Figure.draw)  # ticks are made only as they are drawn

    def _repr_png_(self) -> bytes:
        pixels, size = FigureCanvasAgg(self).print_to_buffer()
        image, file = Image.frombytes("RGBA", size, pixels).convert("RGB"), io.BytesIO()
        if not self.true_colour:
            image = image.quantize(method=Image.Quantize.MAXCOVERAGE)
        image.save(file, "png")
        return file.getvalue()

    def __repr__(self) -> str:
        """Says what the figure shows, for readers who cannot see it."""
        parts = [self.description or self.get_suptitle()]
        for ax in self.axes:
            parts += [
                ax.get_title("left"),
                " against ".join(filter(None, [ax.get_ylabel(), ax.get_xlabel()])),
            ]
        words = " ".join("; ".join(dict.fromkeys(filter(None, parts))).split())
        return f"<Figure: {words}>" if words else "<Figure>"


@styled
def figure(
    cols: int = 1, rows: int = 1, size: tuple[float, float] | None = None
) -> tuple[NotebookFigure, Any]:
    """An empty figure and its axes (an array, if there are several). `size` is in inches."""
    size = size or (6.4 if cols == 1 else WIDTH, 3.4 if rows == 1 else 2.7 * rows)
    fig = NotebookFigure(figsize=size, dpi=DPI, layout="constrained")
    return fig, fig.subplots(rows, cols, subplot_kw={"axes_class": StyledAxes})


def plain(text: object) -> str:
    """Text that matplotlib will show as it is, and not take for maths between dollar signs."""
    return "" if text is None else str(text).replace("$", r"\$")


def label(ax: Axes, xlabel: str | None, ylabel: str | None, title: str | None = None) -> None:
    ax.set(xlabel=plain(xlabel), ylabel=plain(ylabel), title=plain(title))


def series(i: int) -> dict[str, Any]:
    """The colour and dash of the i-th line."""
    n = len(style.COLOURS)
    return {"color": style.COLOURS[i % n], "linestyle": style.DASHES[(i + i // n) % n]}


def as_percent(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: percent(value))


def as_score(axis: Axis, metric: str) -> None:
    """An accuracy is a percentage, and a regression's R² a plain number."""
    if metric == "accuracy":
        as_percent(axis)


def as_count(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
    axis.set_major_formatter("{x:,.0f}")
