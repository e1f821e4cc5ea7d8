"""Images, and weights seen as images."""

import textwrap
from collections.abc import Iterable, Sequence

import numpy as np

from course_lib.nn import Array
from course_lib.nn.checks import check_count
from course_tools.plots import style
from course_tools.plots.canvas import DPI, WIDTH, NotebookFigure, figure, label, plain, styled
from course_tools.plots.tiles import as_rgb, fitted_shape, sheet, weight_pictures

MOST_IMAGES = 2500


@styled
def images(
    images: Iterable[Array],
    titles: Iterable[object] | None = None,
    cols: int = 10,
    title: str | None = None,
) -> NotebookFigure:
    """A sheet of images, in rows of `cols`, with `titles` above the first so many of them.

    uint8 images are shown as they are. Any other is scaled by its own largest entry, so that
    negative is dark, zero is grey and positive is light.
    """
    arrays = [np.asarray(image) for image in images]
    check_count("cols", cols)
    if not 0 < len(arrays) <= MOST_IMAGES:
        raise ValueError(f"A sheet holds 1 to {MOST_IMAGES:,} images, not {len(arrays):,}.")
    tiles, cols = [as_rgb(image) for image in arrays], min(cols, len(arrays))

    # One array for the whole sheet, laid out in pixels: an Axes for each image takes seconds.
    margin, gap, line = 10, 6 if cols <= 12 else 3, 15
    pitch = max(min((int(WIDTH * DPI) - 2 * margin + gap) // cols, 150), gap + 1)
    shapes = [fitted_shape(tile, pitch - gap) for tile in tiles]
    height = max(shape[0] for shape in shapes)
    captions = [_wrap(text, pitch // 7) for text in ([] if titles is None else titles)]
    if len(captions) > len(tiles):
        raise ValueError(f"There are {len(captions)} titles for {len(tiles)} images.")
    places, bottom = [], margin + (26 if title else 0)
    for start in range(0, len(tiles), cols):
        top = bottom + max((line * len(c) + 3 for c in captions[start : start + cols]), default=0)
        places += [(margin + col * pitch, top) for col in range(cols)]
        bottom = top + height + gap
    signed = any(image.dtype != np.uint8 for image in arrays)
    text_width = max(10 * len(title or ""), 340 if signed else 0)  # of the title, and of the key
    right = margin + max(cols * pitch - gap, text_width)
    size = _exact(right + margin), _exact(bottom - gap + margin + (20 if signed else 0))

    fig = NotebookFigure(figsize=(size[0] / DPI, size[1] / DPI), dpi=DPI)
    named = ", ".join(" ".join(caption) for caption in captions[:12])
    count = f"{len(arrays)} picture{'s' * (len(arrays) > 1)}"
    fig.description = "; ".join(filter(None, [title, count, named]))
    fig.true_colour = any(image.shape[2:] == (3,) for image in arrays)
    ax = fig.add_axes((0, 0, 1, 1))
    ax.imshow(sheet(tiles, places, shapes, size[::-1]), interpolation="nearest")
    ax.set_axis_off()
    for caption, (x, y), shape in zip(captions, places, shapes, strict=False):
        text = plain("\n".join(caption))
        ax.text(x + shape[1] / 2, y - 3, text, ha="center", va="bottom", size=8.5)
    if title:
        ax.text(margin, margin, plain(title), va="top", size=11, weight="bold")
    if signed:
        key = "dark is negative, grey is zero, light is positive"
        ax.text(margin, size[1] - margin, key, size=8.5, color=style.MUTED)
    return fig


def _exact(pixels: int) -> int:
    """A length that survives the trip to inches and back; 464 returns as 463.99…, and blurs."""
    return pixels if pixels / DPI * DPI == pixels else _exact(pixels + 1)


def _wrap(text: object, width: int) -> list[str]:
    parts = str(text).splitlines()
    return [line for part in parts for line in textwrap.wrap(part, max(width, 4))][:4]


def class_samples(
    split: tuple[Array, Array], classes: Sequence[str], n: int = 7, seed: int = 0
) -> NotebookFigure:
    """A column for each class, holding n of its images chosen at random."""
    X, y = split
    check_count("n", n)
    rng, blank = np.random.default_rng(seed), np.full(X.shape[1:], 255, np.uint8)
    chosen = [rng.permutation(np.flatnonzero(y == c))[:n] for c in range(len(classes))]
    rows = range(max(map(len, chosen)))
    picks = [X[column[row]] if row < len(column) else blank for row in rows for column in chosen]
    return images(picks, classes, cols=len(classes))


def weights(
    W1: Array,
    image_shape: Sequence[int] | None = None,
    n: int | None = None,
    titles: Iterable[object] | None = None,
) -> NotebookFigure:
    """What each of the first n units looks for, as a picture.

    An Affine's weights (D, H) need the `image_shape` to fold each column into. A Conv's are
    (k, k, C, F). Unless those are grey or colour, each filter gets a row of its C channels.
    """
    if W1.ndim == 4:
        units, C = np.moveaxis(W1, 3, 0)[:n], W1.shape[2]
        if C not in (1, 3):
            title, fit = "A row for each filter", MOST_IMAGES // C
            if n is None and len(units) > fit > 0:
                units, title = units[:fit], f"A row for each of the first {fit} filters"
            channels = np.moveaxis(units, 3, 1).reshape(-1, *W1.shape[:2])
            return images(channels, titles, cols=C, title=title)
    elif image_shape is None:
        raise ValueError("Give the shape of an image too, as in weights(W1, (28, 28, 1)).")
    else:
        units = weight_pictures(W1, image_shape)[:n]
    cols = 5 * round(np.sqrt(1.7 * len(units)) / 5)  # a multiple of five that makes a wide sheet
    return images(units, titles, cols=max(cols, 10))


@styled
def pixel_values(image: Array) -> NotebookFigure:
    """A small grey image, with each pixel's number written on it."""
    image = np.asarray(image)
    if image.ndim < 2 or image.shape[2:] not in ((), (1,)) or max(image.shape) > 40:
        raise ValueError(
            f"Numbers fit on one channel of up to 40 × 40 pixels, not on shape {image.shape}. "
            "Take a part, such as image[:20, :20, 0]."
        )
    image = image.reshape(image.shape[:2])
    rgb, cell = as_rgb(image), min(0.5, 6.6 / max(image.shape))
    height, width = rgb.shape[:2]
    fig, ax = figure(size=(0.7 + cell * width, 0.6 + cell * height))
    ax.imshow(rgb, interpolation="nearest")
    for row, col in np.ndindex(height, width):
        value = image[row, col]
        colour = "black" if rgb[row, col].mean() > 120 else "white" if value else "#9aa5b1"
        text = f"{value:.0f}" if value % 1 == 0 or abs(value) >= 10 else f"{value:.1f}"
        size = min(10, 27 * cell)
        ax.text(col, row, text, ha="center", va="center", size=size, color=colour, in_layout=False)
    ax.locator_params(integer=True)
    ax.grid(False)
    label(ax, "column", "row")
    return fig
