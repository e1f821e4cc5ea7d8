"""Lesson 07: the loop, noisy gradients, epochs, capacity, and what curves show."""

import numpy as np

from scripts.drawings.kit import (
    FAINT,
    FORWARD,
    GRADIENT,
    HIGHLIGHT,
    INK,
    MUTED,
    OTHER,
    PARAMETER,
    Drawing,
    number,
)
from scripts.drawings.net import whole_net


def loop() -> Drawing:
    d = Drawing(240, "One step of training")
    for left in (20, 542):
        d.spotlight(left, 54, 158, 112)
    moves = [
        ("1. Draw a\nmini-batch", "a few rows of `X`, `y`", FORWARD),
        ("2. Forward\npass", "gives the loss", FORWARD),
        ("3. Backward\npass", "gives the gradients", GRADIENT),
        ("4. Update the\nparameters", "a small step downhill", PARAMETER),
    ]
    d.stages(99, 96, moves, w=124, gap=50)
    d.path([(621, 168), (621, 204), (99, 204)], INK, 1.6)
    d.arrow((99, 204), (99, 169))
    d.text(360, 220, "again, with a slightly better net")
    return d


def pulls() -> Drawing:
    d = Drawing(300, "Each example pulls w towards itself")
    examples = [1, 3, 4, 8]
    for left, w, heading in (24, 0, "At w = 0 they agree"), (380, 4, "At w = 4 they cancel"):
        d.text(left + 158, 62, heading, bold=True)
        xs = left + 76 + 28 * np.arange(9)
        d.line((xs[w], 82), (xs[w], 240), PARAMETER, dashed=True)
        d.line((xs[0], 240), (xs[8], 240))
        for tick, x in enumerate(xs):
            d.text(x, 254, str(tick), PARAMETER if tick == w else MUTED, 13, bold=tick == w)
        rows = [(f"t = {t}", t, FORWARD, 1.6) for t in examples] + [("mean", 4, GRADIENT, 3)]
        for k, (name, t, colour, width) in enumerate(rows):
            y = 96 + 30 * k
            d.text(left, y, name, colour, 13, "start", bold=name == "mean")
            if t == w:
                d.dot(xs[w], y, colour)
            else:
                d.arrow((xs[w], y), (xs[t], y), colour=colour, width=width)
    d.caption("Each arrow is minus a gradient: the way that a step would go.")
    return d


def parameters() -> Drawing:
    return whole_net(["W1", "W2"], "What a step changes")


def epochs() -> Drawing:
    d = Drawing(250, "12 examples in batches of 4: an epoch is 3 steps")
    batches = np.random.default_rng(3).integers(12, size=(9, 4))
    for y, name in (106, "step"), (150, "examples"), (214, "rate"):
        d.text(18, y, name, MUTED, anchor="start")
    for step, rows in enumerate(batches):
        epoch = step // 3
        left = 96 + 64 * step + 16 * epoch
        d.text(left + 26, 106, str(step + 1), bold=True)
        d.grid(left, 124, rows.reshape(2, 2), w=26, h=26, shape=False, size=13)
        d.box(left + 26, 214, number(0.4 * 0.5**epoch), PARAMETER, 52, 28)
        if step % 3 == 0:
            d.brace((left, 92), (left + 180, 92), f"epoch {epoch + 1}")
    return d


def capacity() -> Drawing:
    d = Drawing(330, "Too little capacity, enough, and too much")
    x, fine = np.linspace(0.03, 0.97, 10), np.linspace(0, 1, 600)
    x_new = (x[:-1] + x[1:]) / 2
    y = np.sin(2 * np.pi * x) + 0.3 * np.array([1, -1, 0.5, 1, -1, 0.8, -1, -0.3, 1, -0.6])
    y_new = np.sin(2 * np.pi * x_new) + 0.3 * np.array([-1, 1.2, 0.8, -1, 1, -0.9, -1.3, -1, 1])
    for k, (degree, name) in enumerate([(1, "underfits"), (3, "fits well"), (9, "overfits")]):
        curve = np.polynomial.Polynomial.fit(x, y, degree)
        axes = d.axes(22 + 230 * k, 78, 216, 160, (0, 1), (-2, 2))
        d.text(130 + 230 * k, 62, f"{degree + 1} parameters: {name}", bold=True)
        axes.curve(fine, curve(fine), PARAMETER)
        for point in zip(x, y, strict=True):
            d.dot(*axes.at(*point), FORWARD)
        for point in zip(x_new, y_new, strict=True):
            d.unit(*axes.at(*point), colour=OTHER, r=4)
        for row, name, xs, ys, colour in [
            (256, "training points", x, y, FORWARD),
            (276, "new points", x_new, y_new, OTHER),
        ]:
            miss = np.abs(curve(xs) - ys).mean()
            d.text(130 + 230 * k, row, f"mean miss, {name}: {miss:.2f}", colour, 13)
    d.caption("Each curve is fitted to the filled points. The hollow points are new.")
    return d


def symptoms() -> Drawing:
    d = Drawing(280, "Sketches of what the curves can show")
    t = np.linspace(0, 1, 120)
    axes = d.axes(22, 80, 250, 160, (0, 1), (0, 1.3), "step", "loss")
    for values, name, place, colour in [
        (1 - 0.3 * t, "rate too low", (0.72, 0.93), FORWARD),
        (0.45 + 0.55 * np.exp(-25 * t) + 0.03 * np.sin(60 * t), "too high", (0.72, 0.58), OTHER),
        (np.exp(12 * t**2), "far too high", (0.34, 1.19), GRADIENT),
        (0.08 + 0.92 * np.exp(-6 * t), "about right", (0.72, 0.22), PARAMETER),
    ]:
        axes.curve(t, values, colour)
        d.text(*axes.at(*place), name, colour, 13)
    rise = 1 - np.exp(-7 * t)
    for left, name, training, validation in [
        (300, "underfitting", 0.1 + 0.4 * rise, 0.1 + 0.36 * rise),
        (510, "overfitting", 0.1 + 0.85 * rise, 0.1 + 0.66 * rise - 0.16 * t),
    ]:
        axes = d.axes(left, 80, 188, 160, (0, 1), (0, 1.15), "step", f"accuracy: {name}")
        d.line(axes.at(0, 1), axes.at(1, 1), FAINT)
        axes.curve(t, training, FORWARD)
        axes.curve(t, validation, OTHER, dashed=True)
        d.text(*axes.at(0.75, training[-1] + 0.11), "training", FORWARD, 13)
        d.text(*axes.at(0.75, validation[-1] - 0.08), "validation", OTHER, 13)
    peak = d.dot(*axes.at(t[validation.argmax()], validation.max()), HIGHLIGHT, 5)
    d.arrow((peak.x - 10, peak.y + 62), peak, colour=MUTED)
    d.text(peak.x - 4, peak.y + 72, "stop here", MUTED, 13)
    return d
