"""The parts that every drawing is made of, written as plain SVG.

Lengths are pixels, from the top left. Text, boxes and units are placed by their centres; grids,
pictures and axes by their top left corners. Whatever has an outline returns a `Shape`, and a line
between two shapes stops at their outlines. In any text, `code` is set in monospace, x_{1} and
x^{2} are lowered and raised, and a newline starts a new line.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import ArrayLike

# The hues of course_tools/plots/style.py, darkened where text needs the contrast.
FORWARD = "#0072b2"  # data, and the values computed from it
GRADIENT = "#c24e00"  # whatever flows backwards
PARAMETER = "#007a59"  # weights and biases
HIGHLIGHT = "#e69f00"  # the part in hand; for fills and outlines, as it is too light for text
OTHER = "#a34a82"  # one more kind of thing, such as a second class
INK, MUTED, FAINT, CARD, WHITE = "#1f2933", "#616e7c", "#cbd2d9", "#fafaf7", "#ffffff"

SANS = "Helvetica, Arial, 'Liberation Sans', sans-serif"
MONO = "Menlo, Consolas, 'DejaVu Sans Mono', monospace"
SMALLEST_TEXT = 13

Point = tuple[float, float]


def tint(colour: str, amount: float = 0.14) -> str:
    """A pale version of a colour: white at 0, and the colour itself at 1."""
    channels = bytes.fromhex(colour[1:])
    return "#" + bytes(round(255 + amount * (c - 255)) for c in channels).hex()


def number(value: float, digits: int = 2) -> str:
    """A number as it is printed in a book: no trailing zeros, and a real minus sign."""
    return f"{round(float(value), digits) + 0.0:.10g}".replace("-", "−")


@dataclass(frozen=True)
class Shape:
    """Where something was drawn: its centre and its size."""

    x: float
    y: float
    w: float = 0
    h: float = 0
    circular: bool = False

    @property
    def left(self) -> Point:
        return self.x - self.w / 2, self.y

    @property
    def right(self) -> Point:
        return self.x + self.w / 2, self.y

    @property
    def top(self) -> Point:
        return self.x, self.y - self.h / 2

    @property
    def bottom(self) -> Point:
        return self.x, self.y + self.h / 2

    def towards(self, x: float, y: float, gap: float = 2) -> Point:
        """The point just outside the outline, on the way from the centre to (x, y)."""
        dx, dy = x - self.x, y - self.y
        length = math.hypot(dx, dy)
        if not (self.w and length):
            return self.x, self.y
        if self.circular:
            share = (self.w / 2 + gap) / length
        else:
            share = 1 / max(abs(dx) / (self.w / 2 + gap), abs(dy) / (self.h / 2 + gap))
        return self.x + share * dx, self.y + share * dy


@dataclass(frozen=True)
class Grid(Shape):
    """A drawn array, which also knows where its cells are."""

    rows: int = 1
    columns: int = 1

    def cell(self, row: int, column: int) -> Shape:
        w, h = self.w / self.columns, self.h / self.rows
        return Shape(self.left[0] + (column + 0.5) * w, self.top[1] + (row + 0.5) * h, w, h)


def _px(*values: float) -> str:
    # The small offset keeps exact ties, which processors could round differently, off the edge.
    return " ".join(f"{round(float(value) + 1e-4, 1) + 0.0:g}" for value in values)


def _spans(line: str, size: float) -> str:
    spans, offset = [], 0.0
    for k, part in enumerate(line.split("`")):
        for piece in filter(None, re.split(r"([_^]\{[^}]*\})", part)):
            shift = {"_{": 0.25 * size, "^{": -0.38 * size}.get(piece[:2], 0.0)
            style = ' class="code"' if k % 2 else ""
            if shift:
                piece = piece[2:-1]
                style += f' font-size="{_px(0.76 * size)}"'
            if shift != offset:  # dy, because Firefox ignores baseline-shift
                style += f' dy="{_px(shift - offset)}"'
            offset, piece = shift, escape(piece, quote=False)
            spans.append(f"<tspan{style}>{piece}</tspan>" if style else piece)
    return "".join(spans)


class Drawing:
    """A light card, legible on a light or a dark page. Later marks cover earlier ones."""

    def __init__(self, height: float, title: str = "", width: float = 720) -> None:
        self.width, self.height = width, height
        self.marks: list[str] = []
        self.rect(0.5, 0.5, width - 1, height - 1, fill=CARD, stroke=FAINT, width=1, radius=12)
        if title:
            self.text(22, 26, title, size=16, bold=True, anchor="start")

    def svg(self) -> str:
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_px(self.width, self.height)}"'
            f' width="{_px(self.width)}" height="{_px(self.height)}" font-family="{SANS}"'
            ' text-anchor="middle" stroke-linecap="round" stroke-linejoin="round"'
            ' xml:space="preserve">'
        )
        style = f"<style>.code{{font-family:{MONO}}}text{{white-space:pre}}</style>"
        return "\n".join([head, style, *self.marks, "</svg>\n"])

    def add(self, tag: str, content: str = "", /, **attributes: str | float | None) -> None:
        """Any SVG element. An underscore in an attribute's name stands for a hyphen."""
        written = "".join(
            f' {name.replace("_", "-")}="{value if isinstance(value, str) else _px(value)}"'
            for name, value in attributes.items()
            if value is not None
        )
        self.marks.append(f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>")

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str = INK,
        size: float = 14,
        anchor: str = "middle",
        bold: bool = False,
        halo: bool = False,
        turn: float = 0,
    ) -> None:
        """Text centred on y. `anchor` is start, middle or end; a halo hides lines behind it."""
        if size < SMALLEST_TEXT:
            raise ValueError(f"{text!r} is too small to read: use size {SMALLEST_TEXT} or more.")
        lines = text.split("\n")
        for k, line in enumerate(lines):
            place = {
                "x": x,
                "y": y + size * (0.35 + 1.3 * (k - (len(lines) - 1) / 2)),
                "font_size": size,
                "font_weight": "bold" if bold else None,
                "text_anchor": None if anchor == "middle" else anchor,
                "transform": f"rotate({_px(turn, x, y)})" if turn else None,
            }
            if line and halo:
                self.add("text", _spans(line, size), **place, stroke=CARD, stroke_width=6)
            if line:
                self.add("text", _spans(line, size), **place, fill=colour)

    def caption(self, text: str) -> None:
        """A remark along the foot of the card."""
        self.text(self.width / 2, self.height - 22 - 9 * text.count("\n"), text, MUTED)

    def rect(
        self,
        left: float,
        top: float,
        w: float,
        h: float,
        fill: str = "none",
        stroke: str | None = None,
        width: float = 1.5,
        radius: float = 0,
        dashed: bool = False,
    ) -> Shape:
        place = {"x": left, "y": top, "width": w, "height": h, "rx": radius or None}
        self.add("rect", "", **place, fill=fill, **_pen(stroke, width, dashed))
        return Shape(left + w / 2, top + h / 2, w, h)

    def box(
        self,
        x: float,
        y: float,
        text: str = "",
        colour: str = MUTED,
        w: float = 90,
        h: float = 40,
        size: float = 14,
        dashed: bool = False,
    ) -> Shape:
        shape = self.rect(x - w / 2, y - h / 2, w, h, tint(colour), colour, 1.5, 8, dashed)
        self.text(x, y, text, size=size)
        return shape

    def stages(
        self, x: float, y: float, stages: Iterable[tuple[str, str, str]], w: float, gap: float
    ) -> None:
        """A row of boxes joined by arrows, the first at (x, y). Each is (name, note, colour)."""
        boxes = []
        for k, (name, note, colour) in enumerate(stages):
            boxes.append(box := self.box(x + (w + gap) * k, y, name, colour, w, 56))
            self.text(box.x, box.bottom[1] + 20 + 8 * note.count("\n"), note, MUTED, 13)
        for before, after in pairwise(boxes):
            self.arrow(before, after)

    def unit(
        self,
        x: float,
        y: float,
        text: str = "",
        colour: str = FORWARD,
        r: float = 20,
        size: float = 14,
        fill: str | None = None,
        dashed: bool = False,
    ) -> Shape:
        pen = _pen(colour, 1.5, dashed)
        self.add("circle", cx=x, cy=y, r=r, fill=fill or tint(colour), **pen)
        self.text(x, y, text, size=size)
        return Shape(x, y, 2 * r, 2 * r, circular=True)

    def dot(self, x: float, y: float, colour: str = INK, r: float = 4) -> Shape:
        self.add("circle", cx=x, cy=y, r=r, fill=colour)
        return Shape(x, y, 2 * r, 2 * r, circular=True)

    def spotlight(self, left: float, top: float, w: float, h: float) -> Shape:
        """Marks the part in hand. Draw it before what stands in it."""
        return self.rect(left, top, w, h, tint(HIGHLIGHT, 0.16), HIGHLIGHT, 2, radius=10)

    def path(
        self,
        points: Iterable[Sequence[float]],
        colour: str | None = INK,
        width: float = 1.5,
        dashed: bool = False,
        fill: str = "none",
    ) -> None:
        """Straight lines through the points, or with `fill` a polygon."""
        through = " ".join(_px(*point) for point in points)
        self.add("polyline", points=through, fill=fill, **_pen(colour, width, dashed))

    def line(
        self,
        start: Shape | Point,
        end: Shape | Point,
        colour: str = MUTED,
        width: float = 1.2,
        dashed: bool = False,
    ) -> None:
        self.arrow(start, end, colour=colour, width=width, dashed=dashed, head=False)

    def arrow(
        self,
        start: Shape | Point,
        end: Shape | Point,
        label: str = "",
        colour: str = INK,
        width: float = 1.6,
        dashed: bool = False,
        bend: float = 0,
        at: float = 0.5,
        offset: float = -13,
        label_colour: str | None = None,
        head: bool = True,
    ) -> None:
        """An arrow whose middle is `bend` pixels to the left of the straight way.

        The label stands a share `at` of the way along, and `offset` pixels below the arrow (above
        if negative, on it if 0). Beside a steep arrow, positive is to the right.
        """
        a, b = (p if isinstance(p, Shape) else Shape(*p) for p in (start, end))
        chord = complex(b.x - a.x, b.y - a.y)  # as complex numbers, points add and turn simply
        control = complex(a.x, a.y) + chord / 2 - 2j * bend * chord / abs(chord)
        tail, tip = (complex(*p.towards(control.real, control.imag)) for p in (a, b))
        if not bend:
            control = (tail + tip) / 2
        barb = (tip - control) / abs(tip - control) * (5.5 + 2 * width)
        stop = tip - 0.8 * barb if head else tip
        via = f"Q{_px(control.real, control.imag)} " if bend else "L"
        route = f"M{_px(tail.real, tail.imag)}{via}{_px(stop.real, stop.imag)}"
        self.add("path", d=route, fill="none", **_pen(colour, width, dashed))
        if head:
            corners = tip, tip - barb * (1 + 0.42j), tip - barb * (1 - 0.42j)
            self.path([(p.real, p.imag) for p in corners], None, fill=colour)
        spot = (1 - at) ** 2 * tail + 2 * at * (1 - at) * control + at**2 * tip
        anchor = "middle"
        if offset and abs(chord.imag) > 1.5 * abs(chord.real):
            spot, anchor = spot + 0.7 * offset, "start" if offset > 0 else "end"
        else:
            spot += 1j * offset
        self.text(
            spot.real, spot.imag, label, label_colour or colour, anchor=anchor, halo=not offset
        )

    def brace(self, start: Point, end: Point, label: str = "", colour: str = MUTED) -> None:
        """A curly brace that points to the left of its way: up, when drawn from left to right."""
        a, b = complex(*start), complex(*end)
        along = 6 * (b - a) / abs(b - a)
        out, middle = -1j * along, (a + b) / 2
        p = [a, a + out, a + out + along, middle + out - along, middle + out, middle + 2 * out]
        p += [middle + out, middle + out + along, b + out - along, b + out, b]
        route = "M{}Q{} {}L{}Q{} {}Q{} {}L{}Q{} {}".format(*(_px(z.real, z.imag) for z in p))
        self.add("path", d=route, fill="none", **_pen(colour, 1.4))
        if abs(out.real) > abs(out.imag):
            spot, anchor = middle + 3 * out, "start" if out.real > 0 else "end"
        else:
            spot, anchor = middle + (4 + 1.5 * label.count("\n")) * out, "middle"
        self.text(spot.real, spot.imag, label, colour, anchor=anchor)

    def grid(
        self,
        left: float,
        top: float,
        values: ArrayLike,
        name: str = "",
        colour: str = FORWARD,
        marked: Mapping[tuple[int, int], str] | Iterable[tuple[int, int]] = (),
        w: float = 40,
        h: float = 32,
        shape: bool | str = True,
        digits: int = 2,
        size: float = 14,
    ) -> Grid:
        """An array of numbers or strings, with its name above and its shape below.

        `marked` lists cells to highlight, as (row, column), or maps each to a colour.
        """
        array = np.asarray(values, dtype=object)
        table = np.atleast_2d(array)
        rows, columns = table.shape
        marks = marked if isinstance(marked, Mapping) else dict.fromkeys(marked, HIGHLIGHT)
        grid = Grid(
            left + columns * w / 2, top + rows * h / 2, columns * w, rows * h, False, rows, columns
        )
        for i, j in np.ndindex(rows, columns):
            fill = tint(marks[i, j], 0.36) if (i, j) in marks else tint(colour, 0.07)
            cell = self.rect(left + j * w, top + i * h, w, h, fill, tint(colour, 0.4), 1)
            value = table.item(i, j)
            self.text(
                cell.x,
                cell.y,
                value if isinstance(value, str) else number(value, digits),
                size=size,
            )
        self.rect(left, top, grid.w, grid.h, stroke=colour, radius=2)
        self.text(grid.x, top - 14, name, colour, bold=True)
        if shape:
            written = shape if isinstance(shape, str) else str(array.shape)
            self.text(grid.x, top + grid.h + 14, f"`{written}`", MUTED, 13)
        return grid

    def picture(self, left: float, top: float, image: ArrayLike, pixel: float = 3) -> Grid:
        """A small grey picture, from an array that runs from 0 (black) to 1 (white)."""
        levels = np.rint(15 * np.clip(np.asarray(image, dtype=float), 0, 1)).astype(int)
        rows, columns = levels.shape
        runs: dict[int, str] = {}
        for i, row in enumerate(levels.tolist()):
            j = 0
            for level, run in groupby(row):
                n = len(list(run))
                runs[level] = runs.get(level, "") + f"M{j} {i}h{n}v1h-{n}z"
                j += n
        paths = "".join(f'<path fill="#{f"{k:x}" * 3}" d="{runs[k]}"/>' for k in sorted(runs))
        move = f"translate({_px(left, top)}) scale({pixel:g})"
        self.add("g", paths, transform=move, shape_rendering="crispEdges")
        frame = self.rect(left, top, columns * pixel, rows * pixel, stroke=MUTED, width=1)
        return Grid(frame.x, frame.y, frame.w, frame.h, False, rows, columns)

    def axes(
        self,
        left: float,
        top: float,
        w: float,
        h: float,
        xlim: Point,
        ylim: Point,
        xlabel: str = "",
        ylabel: str = "",
        xticks: Iterable[float] = (),
        yticks: Iterable[float] = (),
    ) -> Axes:
        """A small plot, with faint lines at zero. Its `ylabel` stands above it."""
        axes = Axes(self, left, top, w, h, xlim, ylim)
        self.rect(left, top, w, h, WHITE, FAINT, 1, radius=3)
        if xlim[0] < 0 < xlim[1]:
            self.line(axes.at(0, ylim[0]), axes.at(0, ylim[1]), FAINT)
        if ylim[0] < 0 < ylim[1]:
            self.line(axes.at(xlim[0], 0), axes.at(xlim[1], 0), FAINT)
        below = 14
        for tick in xticks:
            self.text(axes.at(tick, 0)[0], top + h + 12, number(tick, 4), MUTED, 13)
            below = 30
        for tick in yticks:
            self.text(left - 6, axes.at(0, tick)[1], number(tick, 4), MUTED, 13, "end")
        self.text(left + w / 2, top + h + below, xlabel, MUTED)
        self.text(left, top - 13, ylabel, MUTED, anchor="start")
        return axes


@dataclass(frozen=True)
class Axes:
    """Turns a plot's own coordinates into the drawing's."""

    drawing: Drawing
    left: float
    top: float
    w: float
    h: float
    xlim: Point
    ylim: Point

    def at(self, x: float, y: float) -> Point:
        (x0, x1), (y0, y1) = self.xlim, self.ylim
        return self.left + self.w * (x - x0) / (x1 - x0), self.top + self.h * (y1 - y) / (y1 - y0)

    def curve(
        self,
        xs: Iterable[float],
        ys: Iterable[float],
        colour: str = FORWARD,
        width: float = 2.2,
        dashed: bool = False,
    ) -> None:
        """A curve through the points, leaving out those beyond the axes."""
        (x0, x1), (y0, y1), slack = sorted(self.xlim), sorted(self.ylim), 1e-9

        def inside(point: Point) -> bool:
            return x0 - slack <= point[0] <= x1 + slack and y0 - slack <= point[1] <= y1 + slack

        for shown, points in groupby(zip(xs, ys, strict=True), inside):
            if shown:
                self.drawing.path([self.at(*point) for point in points], colour, width, dashed)


def _pen(colour: str | None, width: float, dashed: bool = False) -> dict[str, str | float | None]:
    if colour is None:
        return {}
    return {"stroke": colour, "stroke_width": width, "stroke_dasharray": "5 5" if dashed else None}
