"""Drawings as a matplotlib figure."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Bbox, TransformedBbox

from course_tools.plots.canvas import DPI, NotebookFigure, styled
from course_tools.plots.drawing import ROW_WIDTH, Drawing, Outline, Pixels, Text

POINT = 72 / DPI  # matplotlib's unit of size, to the pixel


@styled
def paint(drawings: Sequence[Drawing]) -> NotebookFigure:
    """Side by side, starting a new row whenever one is full."""
    corners, x, y, width, height = [], 0.0, 0.0, 0.0, 0.0
    for drawing in drawings:
        if x and x + drawing.width > ROW_WIDTH:
            x, y = 0, height
        corners.append((x, y))
        x += drawing.width
        width, height = max(width, x), max(height, y + drawing.height)

    fig = NotebookFigure(figsize=(width / DPI, height / DPI), dpi=DPI)
    fig.description = "; ".join(filter(None, (drawing.description for drawing in drawings)))
    for drawing, (x, y) in zip(drawings, corners, strict=True):
        across, down = drawing.width / width, drawing.height / height
        ax = fig.add_axes((x / width, 1 - y / height - down, across, down))
        for image in drawing.images:
            _pixels(ax, image)
        for shape in drawing.shapes:
            if isinstance(shape, Text):
                _text(ax, shape)
            else:
                _outline(ax, shape)
        ax.set(xlim=(0, drawing.width), ylim=(drawing.height, 0))
        ax.set_axis_off()
    return fig


def _outline(ax: Axes, shape: Outline) -> None:
    path = Path.make_compound_path(*(Path(points) for points in shape.lines if len(points)))
    patch = PathPatch(path, ec=shape.stroke or "none", fc=shape.fill or "none")
    patch.set(alpha=shape.opacity, linewidth=shape.width * POINT, joinstyle="round")
    if shape.dash:
        patch.set_linestyle((0, [length / shape.width for length in shape.dash]))
    ax.add_artist(patch)
    if shape.clip:
        patch.set_clip_box(TransformedBbox(Bbox.from_bounds(*shape.clip), ax.transData))


def _text(ax: Axes, shape: Text) -> None:
    align = {"start": "left", "middle": "center", "end": "right"}[shape.anchor]
    options: dict[str, Any] = {"ha": align, "va": "center_baseline", "rotation_mode": "anchor"}
    text = ax.text(shape.x, shape.y, shape.words, rotation=90 * shape.vertical, **options)
    text.set(color=shape.colour, size=shape.size * POINT, parse_math=False, zorder=1)
    text.set_fontweight("bold" if shape.bold else "normal")


def _pixels(ax: Axes, image: Pixels) -> None:
    x, y, width, height = image.box
    method = "bilinear" if image.smooth else "nearest"
    ax.imshow(image.rgba, extent=(x, x + width, y + height, y), interpolation=method)
