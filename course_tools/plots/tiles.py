"""Arrays of numbers as coloured pixels, for figures and labs alike."""

from collections.abc import Sequence

import numpy as np

from course_lib.nn import Array
from course_tools.plots import style


def rgb(colours: list[str]) -> Array:
    """Colours such as "#0072b2" as rows of three bytes."""
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], np.uint8)


# An odd number of shades, so that zero has one of its own.
_SHADES = np.linspace(0, len(style.SIGNED) - 1, 127)
SIGNED = np.array([np.interp(_SHADES, range(len(c)), c) for c in rgb(style.SIGNED).T], np.uint8).T


def as_rgb(image: Array) -> Array:
    """uint8 (H, W, 3). Bytes are shown as they are; other numbers with zero as mid-grey."""
    if image.ndim == 3 and image.shape[2] == 1:
        image = image[:, :, 0]
    if image.ndim < 2 or image.shape[2:] not in ((), (3,)):
        raise ValueError(
            f"An image must be (H, W), (H, W, 1) or (H, W, 3), not {image.shape}. Give flattened "
            "rows their shape back with X.reshape(-1, H, W, C), and pass one image as [image]."
        )
    if image.dtype == np.uint8:
        return image if image.ndim == 3 else np.dstack([image] * 3)
    if not np.isfinite(image).all():
        raise ValueError("An image holds NaN or infinity. If these are weights, the net diverged.")
    level = 0.5 + 0.5 * image / (np.abs(image).max() or 1)
    if image.ndim == 3:
        return np.round(255 * level).astype(np.uint8)
    return SIGNED[np.round(level * (len(SIGNED) - 1)).astype(int)]


def weight_pictures(W: Array, image_shape: Sequence[int]) -> Array:
    """Each column of W (D, H), folded into an image: what that unit looks for."""
    if W.ndim != 2 or len(W) != np.prod(image_shape):
        raise ValueError(
            f"W1 has shape {W.shape}, but images of shape {tuple(image_shape)} need "
            f"({np.prod(image_shape)}, H). After a Projection, pass projection.directions @ W1."
        )
    return W.T.reshape(-1, *image_shape)


def fitted_shape(tile: Array, side: float) -> tuple[int, int]:
    """The height and width at which a tile fills a square, and keeps its proportions."""
    zoom = side / max(tile.shape[:2])
    return max(round(zoom * tile.shape[0]), 1), max(round(zoom * tile.shape[1]), 1)


def sheet(
    tiles: Sequence[Array],
    places: Sequence[tuple[int, int]],
    tile_shapes: Sequence[Sequence[int]],
    shape: Sequence[int],
) -> Array:
    """uint8 (H, W, 4): each RGB tile at its (x, y), at the size given for it. Gaps are clear."""
    whole = np.zeros((*shape, 4), np.uint8)
    for tile, (x, y), (height, width) in zip(tiles, places, tile_shapes, strict=False):
        if tile.shape[:2] != (height, width):
            rows = (2 * np.arange(height) + 1) * tile.shape[0] // (2 * height)
            columns = (2 * np.arange(width) + 1) * tile.shape[1] // (2 * width)
            tile = tile[rows][:, columns]
        whole[y : y + height, x : x + width, :3] = tile
        whole[y : y + height, x : x + width, 3] = 255
    return whole
