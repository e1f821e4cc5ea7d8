"""Finding pictures that are resized or re-saved copies of each other, by their thumbnails."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from course_lib.nn import Array
from course_tools.datasets.readers.listing import File

SIDE = 8  # of a thumbnail
# Copies' thumbnails differ by less than this share of their contrast. A photo's copies differ by
# about 0.01, and the two most alike of 3,000 different pictures from CIFAR-10 by 0.2.
TOLERANCE = 0.08
BLOCK = 64  # thumbnails that are compared with the rest at a time


class Look(NamedTuple):
    thumbnail: bytes  # grey
    lossless_size: int  # the number of pixels, or 0 if the file's format alters them


def look_of(image: Image.Image, lossless: bool) -> Look:
    thumbnail = image.convert("L").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return Look(thumbnail.tobytes(), image.width * image.height if lossless else 0)


def find(files: list[File], looks: list[Look], identities: Array, labels: Array) -> list[Array]:
    """The identities in each group of near copies. A printed line names two of them."""
    group = grouped(looks)
    _, y, class_sizes = np.unique(labels, return_inverse=True, return_counts=True)
    found = []
    for rows in np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))):
        if len(set(identities[rows])) > 1:
            # If most of a class looks alike, as under a fixed camera, that is just how it looks.
            classes, counts = np.unique(y[rows], return_counts=True)
            if (2 * counts <= class_sizes[classes]).all():
                found.append(rows)
    if found:
        first, second = found[0][:2]
        print(
            f"{len(found):,} picture(s) have resized or re-saved copies, such as {files[first]} "
            f"and {files[second]}. Copies are kept together, mostly in training. To hold out more "
            "pictures, remove the copies and train again."
        )
    return [identities[rows] for rows in found]


def grouped(looks: list[Look]) -> Array:
    """A number for each picture, which it shares with its copies, and with theirs."""
    thumbnails = np.array([np.frombuffer(look.thumbnail, np.uint8) for look in looks])
    # In order of brightness, a picture's copies come soon after it, so few pairs are compared.
    order = np.argsort(thumbnails.mean(axis=1))
    X = thumbnails[order].astype(np.float32) - 128  # small enough for exact sums of products
    sizes = np.array([look.lossless_size for look in looks])[order]
    brightness, reach, squares = X.mean(axis=1), TOLERANCE * X.std(axis=1), np.sum(X**2, axis=1)
    group = np.arange(len(X))
    for start in range(0, len(X), BLOCK):
        block = slice(start, start + BLOCK)
        rest = slice(start, np.searchsorted(brightness, (brightness + reach)[block].max(), "right"))
        distances = squares[block, None] + squares[rest] - 2 * X[block] @ X[rest].T
        alike = distances < SIDE**2 * np.minimum(reach[block, None], reach[rest]) ** 2
        # Two lossless files of one size have been neither resized nor re-saved, however alike.
        alike &= (sizes[block, None] != sizes[rest]) | (sizes[rest] == 0)
        for row in np.flatnonzero(alike.any(axis=1)):
            own, others = group[start + row], group[rest][alike[row]]
            if (others != own).any():
                group[np.isin(group, others)] = own
    return group[np.argsort(order)]
