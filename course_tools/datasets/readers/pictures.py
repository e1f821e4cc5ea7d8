"""Many picture files as one array: all of one size, and with one range of pixel values."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from course_lib.data import DataError
from course_lib.nn import Array
from course_lib.progress import progress_bar
from course_tools.datasets.readers import near_copies, pixels
from course_tools.datasets.readers.decoding import DRAFT, decode, resized, stored_size
from course_tools.datasets.readers.examples import numbered
from course_tools.datasets.readers.listing import File
from course_tools.datasets.splitting import Examples, Size, identity
from course_tools.storage.files import check_size

DEFAULT_SIZE = (32, 32)
MAX_KEPT_SIDE = 64
CHUNK = 16  # pictures that a thread takes at a time


class Shrunk(NamedTuple):
    pixels: Array
    identity: int
    look: near_copies.Look
    deep: bool
    white: int


def shrink(file: File, size: Size, white: int | None = None) -> Shrunk | DataError:
    try:
        with file.open() as stream:
            image, deep, found, lossless = decode(file, stream, DRAFT, white)
            # Taken before resizing, so that neither `size` nor the other pictures affect them.
            key = identity(np.atleast_3d(np.asarray(image)))
            look = near_copies.look_of(image, lossless)
            if 2 * max(size) > DRAFT:
                image = decode(file, stream, 2 * max(size), white).image
        return Shrunk(resized(image, size), key, look, deep, found)
    except DataError as error:
        return error.with_traceback(None)  # whose frames would keep the picture in memory


def shrink_all(where: Path, jobs: list[tuple[File, int | None]], size: Size) -> list[Shrunk]:
    def shrink_some(start: int) -> list[Shrunk | DataError]:
        return [shrink(file, size, white) for file, white in jobs[start : start + CHUNK]]

    pool, results = ThreadPoolExecutor(4), []
    try:
        with progress_bar(total=len(jobs), desc="Reading", unit=" pictures") as bar:
            for some in pool.map(shrink_some, range(0, len(jobs), CHUNK)):
                results += some
                bar.update(len(some))
    finally:
        pool.shutdown(cancel_futures=True)
    if errors := [str(result) for result in results if isinstance(result, DataError)]:
        raise DataError(
            f"{len(errors):,} of the {len(jobs):,} pictures in {where} cannot be read. "
            "Mend them, or move them out of the folder.\n" + "\n".join(errors[:10])
        )
    return [result for result in results if isinstance(result, Shrunk)]


def default_size(files: list[File]) -> Size:
    first = stored_size(files[0])
    if first and max(first) <= MAX_KEPT_SIDE:
        sizes = map(stored_size, progress_bar(files, desc="Measuring", unit=" pictures"))
        if all(other == first for other in sizes):
            return first
    return DEFAULT_SIZE


def in_one_range(where: Path, files: list[File], shrunk: list[Shrunk], size: Size) -> list[Array]:
    """Each picture was scaled by its own range, so a dark one among bright ones is read again."""
    images = [picture.pixels for picture in shrunk]
    for deep in {picture.deep for picture in shrunk}:
        white = max(picture.white for picture in shrunk if picture.deep == deep)
        dark = [i for i, p in enumerate(shrunk) if p.deep == deep and p.white < white]
        again = shrink_all(where, [(files[i], white) for i in dark], size)
        for i, picture in zip(dark, again, strict=True):
            images[i] = picture.pixels
        if white not in (255, 65535):
            pixels.report_range(where, white)
    return images


def from_pictures(
    where: Path, files: list[File], labels: Array, splits: Array, size: Size | None
) -> Examples:
    """From picture files, with the label and the split of each. It is grey if every one is."""
    with warnings.catch_warnings(action="ignore"):  # Pillow's, about odd tags and large photos
        size = size or default_size(files)
        check_size(where, len(files) * size[0] * size[1] * 3)
        shrunk = shrink_all(where, [(file, None) for file in files], size)
        images = in_one_range(where, files, shrunk, size)
    for file in files:
        file.used = True
    shape = (*size, max(image.shape[2] for image in images))
    X = np.stack([np.broadcast_to(image, shape) for image in images])
    identities = np.array([picture.identity for picture in shrunk], np.uint64)

    if "train" not in splits:
        splits = np.full(len(files), "train")
    rows = {name: splits == name for name in np.unique(splits).tolist()}
    examples = numbered(where, {s: X[rows[s]] for s in rows}, {s: labels[rows[s]] for s in rows})
    looks = [picture.look for picture in shrunk]
    return replace(
        examples,
        identities={name: identities[rows[name]] for name in rows},
        near_copies=near_copies.find(files, looks, identities, labels),
    )


def resize_all(where: object, X: Array, size: Size) -> Array:
    check_size(where, len(X) * size[0] * size[1] * X.shape[3])
    out = np.empty((len(X), *size, X.shape[3]), np.uint8)
    for row, image in enumerate(progress_bar(X, desc="Resizing", unit=" images")):
        out[row] = resized(Image.fromarray(image if X.shape[3] == 3 else image[..., 0]), size)
    return out
