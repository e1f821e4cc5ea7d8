"""Find a written digit in a photo, and frame it as MNIST's makers framed theirs.

That is: light on black, 20 pixels across its longer side, with its centre of mass in the middle
of 28 by 28. A net that has seen only such pictures cannot read any other kind.
"""

import numpy as np
from PIL import Image, ImageFilter

from course_lib.nn import Array

WORKING_SIDE = 512  # pixels: enough to keep a ballpoint's line
STROKE = 0.12  # the width of a usual MNIST stroke, as a share of the digit's longer side
FAINTEST = 0.06  # ink takes away at least this share of the paper's light


def framed(photo: Image.Image) -> Image.Image:
    """A grey picture of 28 by 28, which is black if the photo shows no ink."""
    scale = min(max(max(photo.size), 128), WORKING_SIDE) / max(photo.size)
    size = (max(round(photo.width * scale), 1), max(round(photo.height * scale), 1))
    grey = photo.convert("L").resize(size, Image.Resampling.BICUBIC)
    ink = ink_in(grey.filter(ImageFilter.GaussianBlur(0.7)))
    unruled = without_ruling(without_ruling(ink).T).T
    if unruled.max() > ink.max() / 3:  # or the only line was the digit 1
        ink = unruled
    if ink.max() < FAINTEST:
        return Image.new("L", (28, 28))
    return centred(thickened(digit_in(ink)))


def dilated(values: Array, reach: int, axes: tuple[int, ...] = (0, 1)) -> Array:
    """The largest value within `reach` pixels of each pixel. The reach doubles at every pass."""
    for axis in axes:
        places, done = np.arange(values.shape[axis]), 0
        while done < reach:
            step = min(done + 1, reach - done)
            before, after = (values.take(places + d, axis, mode="clip") for d in (-step, step))
            values, done = np.maximum(values, np.maximum(before, after)), done + step
    return values


def closed(values: Array, reach: int, axes: tuple[int, ...] = (0, 1)) -> Array:
    """With every dip narrower than 2 * reach filled in. Wider ones keep their edges."""
    return -dilated(-dilated(values, reach, axes), reach, axes)


def paper_of(light: Array) -> Array:
    """The picture without its dark strokes. Shadows and desks are wider, and stay."""
    reach = max(light.shape) // 8
    return closed(np.pad(light, reach, mode="edge"), reach)[reach:-reach, reach:-reach]


def is_light_on_dark(light: Array) -> bool:
    """As chalk on a board is: dark all over, but for strokes. Paper in poor light is not."""
    ground, top = np.median(light), light.max()
    bright = light > (ground + top) / 2
    if ground > 110 or top - ground < 60 or bright.mean() > 0.3:
        return False
    if ground < 8:  # a drawing on black, whose strokes may be of any width
        return True
    solid = closed(bright.astype(np.int8), 3)  # bridging any ruled lines
    wide = -closed(-solid, max(light.shape) // 20)  # without what is as narrow as a stroke
    return bool(wide.sum() < 0.3 * solid.sum())


def ink_in(grey: Image.Image) -> Array:
    """How much of the paper's light each pixel has lost, from 0 to 1, whatever the lighting."""
    light = np.asarray(grey, np.float32)
    if is_light_on_dark(light):
        light = 255 - light
    # A scan or a drawing has even paper, so there a stroke may be as wide as it likes.
    border = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
    even = np.mean(border > light.max() - 3) > 0.85
    paper: Array = np.full_like(light, light.max()) if even else paper_of(light)
    ink = (paper - light) / np.maximum(paper, paper.max() / 2 + 1)
    return np.maximum(ink - np.percentile(ink, 40), 0)


def without_ruling(ink: Array) -> Array:
    """Take out thin lines that cross the whole picture from left to right, at a slight slope."""
    height, width = ink.shape

    def lines(slope: float, columns: Array) -> tuple[Array, Array]:
        """How dark each line of this slope is nearly all the way, and each column's shift."""
        shifts = np.rint(slope * (columns - width / 2)).astype(int)
        rows: Array = np.arange(-height // 2, height + height // 2)[:, None] + shifts
        inside = (rows >= 0) & (rows < height)
        met: Array = ink[rows.clip(0, height - 1), columns]
        along = np.sort(np.where(inside, met, np.inf), axis=1)
        lengths = inside.sum(axis=1)
        # Take a line's typical darkness, capped by its faintest quarter: ruling has no gaps.
        least = along[np.arange(len(along)), lengths // 4]
        usual = along[np.arange(len(along)), np.minimum(lengths * 2 // 3, len(columns) - 1)]
        crossing = lengths > len(columns) / 5
        return np.where(crossing, np.minimum(usual, 3 * least), 0), shifts

    few = np.linspace(0, width - 1, 24).astype(int)
    slope = max(np.linspace(-0.25, 0.25, 101), key=lambda s: np.sum(lines(s, few)[0] ** 2))
    darkness, shifts = lines(slope, np.arange(width))
    reach = max(ink.shape) // 64
    darkness += closed(-darkness, reach, (0,))  # leaves the thin lines: a wide band is a stroke
    rows = np.arange(height)[:, None] - shifts + (height + 1) // 2  # `lines` starts above the top
    ruling = dilated(darkness, 1, (0,)).take(rows, mode="clip")
    cleared = np.maximum(ink - ruling, 0) / np.maximum(1 - ruling, 0.2)
    # Where a stroke crosses a line, there is ink just above it and just below.
    return np.maximum(cleared, np.minimum(ink, closed(cleared, 3, (0,))))


def blobs(mask: Array) -> list[Array]:
    """The (row, column) pairs of each patch of touching pixels."""
    left, found = set(map(tuple, np.argwhere(mask).tolist())), []
    while left:
        blob = [left.pop()]
        for row, column in blob:
            near = {(row + i, column + j) for i in (-1, 0, 1) for j in (-1, 0, 1)} & left
            left -= near
            blob += near
        found.append(np.array(blob))
    return found


def digit_in(ink: Array) -> Array:
    """The heaviest mark and those close to it, cut out, with full ink as 1."""
    cell = 3  # marks are traced on a coarser grid, which is quick and joins a broken stroke
    coarse = dilated(np.pad(ink, (0, 1)), 1)[1::cell, 1::cell]
    marks = blobs(coarse > max(0.3 * ink.max(), FAINTEST / 2))

    def weight(mark: Array) -> float:  # what runs off the picture is seldom what was meant
        at_edge = (mark.min(axis=0) == 0).any() or (mark.max(axis=0) + 1 == coarse.shape).any()
        return float(np.sum(coarse[tuple(mark.T)] ** 2)) * (0.1 if at_edge else 1)

    marks.sort(key=weight, reverse=True)
    digit = marks[0]
    for mark in marks[1:10]:
        low, high = digit.min(axis=0), digit.max(axis=0)
        gap = np.maximum(mark.min(axis=0) - high, low - mark.max(axis=0)).max()
        if weight(mark) > 0.05 * weight(marks[0]) and gap < 0.3 * (high - low).max():
            digit = np.concatenate([digit, mark])
    chosen = np.zeros([side // cell + 1 for side in ink.shape], bool)
    chosen[tuple(digit.T)] = True
    ink = ink * chosen.repeat(cell, 0).repeat(cell, 1)[: ink.shape[0], : ink.shape[1]]
    full = max(np.percentile(ink[ink >= ink.max() / 2], 50), 1e-6)
    ink = np.clip((ink / full - 0.3) / 0.45, 0, 1)
    rows, columns = np.nonzero(ink >= ink.max() / 3)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def scaled(ink: Array, side: int) -> Array:
    size = [max(round(n * side / max(ink.shape)), 1) for n in ink.shape]
    image = Image.fromarray(ink.astype(np.float32))
    return np.asarray(image.resize((size[1], size[0]), Image.Resampling.BILINEAR))


def thickened(digit: Array) -> Array:
    """With strokes as wide as MNIST's. A stroke's width is twice its area over its outline."""
    digit = scaled(digit, 100)
    outline = np.hypot(*np.gradient(np.pad(digit, 2))).sum()
    missing = (100 * STROKE - 2 * digit.sum() / max(outline, 1)) / (1 - STROKE)
    reach = max(round(missing / 2), 0)
    return dilated(np.pad(digit, reach), reach)


def centred(digit: Array) -> Image.Image:
    digit = scaled(digit, 20)
    digit = digit / max(digit.max(), 1e-6)
    middle = [np.sum(places * digit) / max(digit.sum(), 1e-6) for places in np.indices(digit.shape)]
    top, left = (
        int(np.clip(round(14 - m), 0, 28 - n)) for m, n in zip(middle, digit.shape, strict=True)
    )
    frame = Image.new("L", (28, 28))
    frame.paste(Image.fromarray(np.rint(255 * digit).astype(np.uint8)), (left, top))
    return frame
