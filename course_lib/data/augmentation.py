"""More training images for nothing: changes that leave the label true (lesson 11).

Each function takes images (N, H, W, C), and returns new ones of the same shape and type.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from course_lib.nn import Array
from course_lib.nn.checks import check_count, check_range


def mirror(images: Array) -> Array:
    """Swap left and right."""
    return images[:, :, ::-1]


def shift(images: Array, rng: np.random.Generator, most: int = 2) -> Array:
    """Move each image by up to `most` pixels each way, repeating its edge to fill the gap."""
    check_count("most", most, least=0)
    N, H, W, C = images.shape
    padded = np.pad(images, [(0, 0), (most, most), (most, most), (0, 0)], mode="edge")
    crops = sliding_window_view(padded, (H, W, C), axis=(1, 2, 3))  # all of them, with no copying
    top, left = rng.integers(2 * most + 1, size=(2, N))
    return crops[np.arange(N), top, left, 0]


def distort(images: Array, rng: np.random.Generator, pixels: float = 0.8) -> Array:
    """Bend each image as if it were rubber, moving a typical point about `pixels` along each axis.

    The movement is a random mixture of 16 slow waves, so that neighbours move together.
    """
    check_range("pixels", pixels)
    N, H, W, C = images.shape
    down, across = (np.cos(np.outer(range(4), np.linspace(0, np.pi, n))) for n in (H, W))
    waves = np.kron(down, across).astype(np.float32)  # (16, H * W)
    waves *= pixels / np.sqrt((waves**2).sum(axis=0).mean())
    # Each pixel takes its colour from another place: a random move away from its own.
    places = rng.standard_normal((2, N, 16), np.float32) @ waves
    places += np.indices((H, W), np.float32).reshape(2, 1, -1)
    rows, cols = np.rint(places, out=places)
    source = (rows.clip(0, H - 1) * W + cols.clip(0, W - 1)).astype(np.intp)
    source += H * W * np.arange(N)[:, None]  # counting pixels on through all the images
    return images.reshape(-1, C).take(source, axis=0).reshape(images.shape)
