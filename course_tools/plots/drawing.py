"""A picture as a list of shapes, measured in pixels from the top left.

A lab sends the shapes to the browser as SVG, many times a second, which matplotlib is too slow
for. The same shapes make a Figure, for wherever a still picture is wanted.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib.nn import Array
from course_tools.plots import style
from course_tools.plots.tiles import as_rgb

Box = tuple[float, float, float, float]  # left, top, width and height
ROW_WIDTH = 820  # drawings are set side by side, in rows of this many pixels
THEMED = {style.PAPER: "paper", style.INK: "ink", style.MUTED: "muted", style.GRID: "grid"}


def css(colour: str | None) -> str:
    """The greys follow the notebook's theme, and the hues grow lighter in a dark one."""
    if colour is None:
        return "none"
    if colour in THEMED:
        return f"var(--{THEMED[colour]})"
    return f"color-mix(in srgb,{colour},white var(--lift))"


@dataclass
class Outline:
    """Any number of lines (n, 2), stroked or filled alike."""

    lines: Sequence[Array]
    stroke: str | None = None
    width: float = 1
    fill: str | None = None
    dash: tuple[float, ...] = ()
    opacity: float = 1
    clip: Box | None = None

    def svg(self) -> str:
        lines = [points.ravel().tolist() for points in self.lines if len(points)]
        d = "".join(("M" + "%.1f " * len(numbers)) % tuple(numbers) for numbers in lines)
        path = (
            f'<path d="{d}" style="stroke:{css(self.stroke)};fill:{css(self.fill)}" '
            f'stroke-width="{self.width}" stroke-dasharray="{" ".join(map(str, self.dash))}" '
            f'stroke-opacity="{self.opacity}" fill-opacity="{self.opacity}"/>'
        )
        if not self.clip:
            return path
        x, y, width, height = self.clip
        window = f'x="{x}" y="{y}" width="{width}" height="{height}"'
        return f'<svg {window} viewBox="{x} {y} {width} {height}">{path}</svg>'


@dataclass
class Text:
    """Words centred on the height y. `anchor` says whether x is their start, middle or end."""

    x: float
    y: float
    words: str
    colour: str
    size: float
    anchor: str
    bold: bool
    vertical: bool

    def svg(self) -> str:
        return (
            f'<text transform="translate({self.x:.1f} {self.y:.1f}) rotate({-90 * self.vertical})" '
            f'style="fill:{css(self.colour)}" font-size="{self.size:.1f}" dy="0.35em" '
            f'text-anchor="{self.anchor}" font-weight="{600 if self.bold else 400}">'
            f"{escape(self.words)}</text>"
        )


@dataclass
class Pixels:
    """uint8 (H, W, 4), stretched over a box, beneath all other shapes."""

    rgba: Array
    box: Box
    smooth: bool = False


@dataclass
class Pad:
    """A box that answers to the pointer in a lab, by calling `press(x, y, dragged)`."""

    box: Box
    press: Callable[[float, float, bool], None]
    label: str
    draws: bool = False  # if so, a finger that moves over it does not scroll the page


@dataclass
class Drawing:
    width: float
    height: float
    shapes: list[Outline | Text] = field(default_factory=list)
    images: list[Pixels] = field(default_factory=list)
    pads: list[Pad] = field(default_factory=list)
    focus: float | None = None  # the x to keep in view, where the drawing has to scroll
    description: str = ""  # for readers who cannot see it

    def heading(self, x: float, y: float, words: str, colour: str = style.INK) -> None:
        self.text(x, y, words, colour, 13, bold=True)

    def image(self, image: Array, box: Box, smooth: bool = False) -> None:
        """Bytes are shown as they are, and other numbers with zero as mid-grey."""
        rgb = as_rgb(image)
        self.images.append(Pixels(np.dstack([rgb, np.full_like(rgb[:, :, 0], 255)]), box, smooth))

    def line(self, points: ArrayLike, colour: str, width: float = 1, **options: Any) -> None:
        self.shapes.append(Outline([np.asarray(points)], colour, width, **options))

    def area(self, points: ArrayLike, colour: str, opacity: float = 1) -> None:
        self.shapes.append(Outline([np.asarray(points)], fill=colour, opacity=opacity))

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str | None,
        stroke: str | None = None,
        radius: float = 0,
        thickness: float = 1,
        opacity: float = 1,
    ) -> None:
        """A rectangle, whose corners are quarter circles."""
        corners = np.array([(1, 1), (0, 1), (0, 0), (1, 0)]) * (np.r_[width, height] - 2 * radius)
        angles = (np.arange(4)[:, None] + np.linspace(0, 1, 6 if radius else 1)) * np.pi / 2
        arcs = corners[:, None] + radius * (1 + np.dstack([np.cos(angles), np.sin(angles)]))
        points = arcs.reshape(-1, 2) + (x, y)
        outline = np.vstack([points, points[:1]])
        self.shapes.append(Outline([outline], stroke, thickness, fill, opacity=opacity))

    def dots(
        self, centres: ArrayLike, colour: str, radius: float = 3, sides: int = 12, ring: float = 1
    ) -> None:
        """A marker at each centre: round, or with few `sides` a triangle or a diamond."""
        angles = np.linspace(0, 2 * np.pi, sides + 1)
        marker = radius * np.c_[np.sin(angles), -np.cos(angles)]
        markers = np.reshape(centres, (-1, 1, 2)) + marker
        self.shapes.append(Outline(list(markers), style.PAPER if ring else None, ring, colour))

    def text(
        self,
        x: float,
        y: float,
        words: str,
        colour: str = style.INK,
        size: float = 12,
        anchor: str = "start",
        bold: bool = False,
        vertical: bool = False,
    ) -> None:
        self.shapes.append(Text(x, y, words, colour, size, anchor, bold, vertical))


def paragraph(lines: Sequence[str], colour: str = style.INK, size: float = 12) -> Drawing:
    """Lines of text, as a row to themselves."""
    page = Drawing(ROW_WIDTH, 1.5 * size * len(lines) + 8)
    for i, line in enumerate(lines):
        page.text(4, 6 + 1.5 * size * (i + 0.5), line, colour, size)
    return page


def number(x: float, figures: int = 3) -> str:
    """So many significant figures, with a true minus sign."""
    return f"{x + 0.0:.{figures}g}".replace("-", "−")
