"""A digit drawn by hand, and the image like MNIST's that is made of it."""

from collections.abc import Callable

import numpy as np

from course_lib.nn import Array
from course_lib.nn.network import Net
from course_tools.plots.drawing import Box, Drawing, Outline
from course_tools.plots.style import GRID, INK, MUTED

SIDE, FIT, PEN = 28, 20, 2.6  # an MNIST image, the box its digit fills, and a usual stroke's width
DIGITS = list("0123456789")


def as_image(strokes: list[Array], tidy: bool = True) -> Array:
    """Strokes, each (n, 2) within a unit square, as a uint8 image (28, 28, 1).

    MNIST's digits were scaled to fill a 20 × 20 box, and then moved by whole pixels to put their
    centre of mass in the middle. `tidy` does the same, with a pen that is as thick at any size.
    """
    if not strokes:
        return np.zeros((SIDE, SIDE, 1), np.uint8)
    if not tidy:
        return _ink([SIDE * stroke for stroke in strokes])
    points = np.concatenate(strokes)
    low, high = points.min(axis=0), points.max(axis=0)
    room = FIT - PEN - 0.25  # a little is left for the ink's soft edge
    scale = room / max((high - low).max(), 0.02)
    strokes = [(stroke - (low + high) / 2) * scale + SIDE / 2 for stroke in strokes]
    mass = _ink(strokes)[:, :, 0]
    centre = np.array([mass.sum(axis=0), mass.sum(axis=1)]) @ np.arange(SIDE) / mass.sum()
    return _ink([stroke + np.round(SIDE / 2 - centre) for stroke in strokes])


def _ink(strokes: list[Array]) -> Array:
    """A pixel is white if the pen passed over it, and grey if the pen's edge did."""
    points = [stroke[:, 0] + 1j * stroke[:, 1] for stroke in strokes]  # x + iy
    starts = np.concatenate(points)
    moves = np.concatenate([np.diff(line, append=line[-1]) for line in points])
    centres = np.arange(SIDE) + 0.5
    offsets = (centres + 1j * centres[:, None])[:, :, None] - starts
    along = (offsets * moves.conj()).real / (abs(moves) ** 2 + 1e-12)
    distance = abs(offsets - along.clip(0, 1) * moves).min(axis=2, keepdims=True)
    return np.round(255 * (PEN / 2 + 0.5 - distance).clip(0, 1)).astype(np.uint8)


class Sketch:
    """The strokes that have been drawn in a square box."""

    def __init__(self, box: Box) -> None:
        self.box, self.corner, self.side = box, np.array(box[:2]), box[2]
        self.strokes: list[Array] = []

    def press(self, x: float, y: float, dragged: bool) -> None:
        spot = ([[x, y]] - self.corner) / self.side
        if not (dragged and self.strokes):
            self.strokes.append(spot)
        elif np.abs(spot - self.strokes[-1][-1]).max() > 0.01:
            self.strokes[-1] = np.vstack([self.strokes[-1], spot])

    def draw(self, page: Drawing) -> None:
        page.box(*self.box, GRID, MUTED, radius=8, opacity=0.4)
        lines, pen = [self.side * stroke + self.corner for stroke in self.strokes], self.side / 20
        page.shapes.append(Outline(lines, INK, pen, clip=self.box))
        page.dots([line[end] for line in lines for end in (0, -1)], INK, pen / 2, sides=20, ring=0)


def check_reads_digits(net: Net, preprocess: Callable[[Array], Array]) -> None:
    needs = "This lab needs a net and a preprocessor made for MNIST's 28 × 28 images of digits"
    try:
        shape = net.scores(preprocess(as_image([])[None])).shape
    except ValueError as error:
        raise ValueError(f"{needs}, but these do not fit such an image: {error}") from None
    if shape != (1, 10):
        raise ValueError(f"{needs}, but this net gives scores of shape {shape[1:]}, not (10,).")
