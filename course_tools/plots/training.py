"""How a run went: its loss and its scores, alone or beside other runs."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from course_lib.nn.training import History
from course_tools.plots import style
from course_tools.plots.canvas import (
    NotebookFigure,
    as_count,
    as_score,
    figure,
    label,
    plain,
    series,
    styled,
)
from course_tools.plots.smoothing import loss_curve


def shared_metric(histories: Iterable[History]) -> str:
    metrics = sorted({history.metric for history in histories})
    if len(metrics) > 1:
        raise ValueError(f"These runs are scored by {' and by '.join(metrics)}. Plot them apart.")
    return metrics[0] if metrics else "accuracy"


@styled
def curves(history: History) -> NotebookFigure:
    """The loss at each step, and both accuracies by epoch. A regression has R² instead."""
    fig, (left, right) = figure(2)
    steps, smooth = loss_curve(history)
    left.plot(steps, history.loss, color=style.SKY, alpha=0.6, linewidth=0.7, label="each batch")
    left.plot(steps, smooth, color=style.BLUE, label="running mean")
    label(left, "step", "loss", "Loss")
    as_count(left.xaxis)
    left.legend(loc="upper right")

    epochs = np.array(history.scored_at) / history.steps_per_epoch
    accuracies = {"train": history.train_accuracy, "validation": history.val_accuracy}
    for i, (name, values) in enumerate(accuracies.items()):
        marker = style.MARKERS[i] if len(epochs) <= 25 else None
        right.plot(epochs, values, label=name, marker=marker, markersize=4, **series(i))
    label(right, "epoch", history.metric, history.metric.capitalize())
    as_score(right.yaxis, history.metric)
    right.legend(loc="lower right")
    return fig


@styled
def compare(histories: Mapping[str, History]) -> NotebookFigure:
    """Several runs together: the running mean of the loss, and validation accuracy."""
    metric = shared_metric(histories.values())
    longest = max((len(str(name)) for name in histories), default=0)
    cols = max(min(len(histories), 90 // (longest + 8)), 1)  # of the legend, 90 characters wide
    fig, (left, right) = figure(2, size=(8, 3.4 + 0.22 * math.ceil(len(histories) / cols)))
    for i, (name, history) in enumerate(histories.items()):
        left.plot(*loss_curve(history), label=plain(name), **series(i))
        right.plot(history.scored_at, history.val_accuracy, label=plain(name), **series(i))
    # One run that blows up would flatten all the others.
    starts = [history.loss[0] for history in histories.values() if history.loss]
    if starts and left.get_ylim()[1] > 4 * np.median(starts):
        left.set_yscale("log")
    label(left, "step", "loss (running mean)", "Loss")
    label(right, "step", f"validation {metric}", f"Validation {metric}")
    as_count(left.xaxis)
    as_count(right.xaxis)
    as_score(right.yaxis, metric)
    fig.legend(handles=list(left.lines), loc="outside lower center", ncols=cols, frameon=False)
    return fig
