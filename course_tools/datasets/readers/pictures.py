"""Picture files, decoded by Pillow: upright, opaque, 8 bits deep and all of one size."""

import os
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import Image, UnidentifiedImageError

from course_lib.data import DataError
from course_lib.nn import Array
from course_lib.progress import progress_bar
from course_tools.datasets.readers import pixels
from course_tools.datasets.readers.examples import numbered
from course_tools.datasets.readers.listing import File
from course_tools.datasets.splitting import Examples, Size, identity
from course_tools.storage.files import check_size, reading

DEFAULT_SIZE = (32, 32)
MAX_KEPT_SIDE = 64
MAX_PIXELS = 100_000_000
DRAFT = 128  # a JPEG is decoded at no less than this many pixels a side, which is far quicker

FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM", "JPEG2000")
SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".apng", ".gif", ".bmp", ".tif", ".tiff"}
SUFFIXES |= {".webp", ".avif", ".pbm", ".pgm", ".ppm", ".pnm", ".jp2"}
# Pictures that Pillow cannot read. To pass over them would lose a learner's data unseen.
SUFFIXES |= {".heic", ".heif", ".jxl", ".svg", ".dng", ".cr2", ".cr3", ".nef", ".arw"}

# A phone stores the pixels as its sensor saw them, and notes in EXIF how it was held.
# ImageOps.exif_transpose would also rewrite the other tags, and fail on a camera's odd ones.
ORIENTATION = 0x0112
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def too_large(where: object) -> DataError:
    return DataError(
        f"{where} has too many pixels: the limit is {MAX_PIXELS // 10**6} million. "
        "Save a smaller copy."
    )


@contextmanager
def opened(where: object, file: Path | IO[bytes]) -> Iterator[Image.Image]:
    Image.init()
    with reading(where):
        try:
            with Image.open(
                file, formats=[name for name in FORMATS if name in Image.OPEN]
            ) as image:
                yield image
        except Image.DecompressionBombError:
            raise too_large(where) from None
        except UnidentifiedImageError:
            raise DataError(
                f"{where} is damaged, or of a kind that cannot be read, such as an iPhone's HEIC. "
                "Export it as JPEG or PNG."
            ) from None


def stored_size(file: File) -> Size | None:
    """From the header alone; None if the file is no picture."""
    try:
        with file.open() as stream, opened(file, stream) as image:
            return image.height, image.width
    except DataError:
        return None


def is_picture(file: File) -> bool:
    suffix = os.path.splitext(file.name)[1].lower()
    if suffix[1:].isalpha() and len(suffix) <= 5 or suffix in SUFFIXES:
        return suffix in SUFFIXES
    return stored_size(file) is not None  # "download", "cat.jpg_large"


def opaque(image: Image.Image) -> Image.Image:
    """On white paper, as a viewer shows it; but on black if only white is drawn."""
    image = image.convert("RGBA")
    for colour in ("white", "black"):
        flat = Image.alpha_composite(Image.new("RGBA", image.size, colour), image)
        if flat.convert("L").getextrema() != (255, 255) or not image.getchannel("A").getbbox():
            break
    return flat


def resized(image: Image.Image, size: Size) -> Array:
    """(H, W, C). The whole picture is squeezed into the size, so that nothing is cut off."""
    return np.atleast_3d(np.asarray(image.resize(size[::-1], Image.Resampling.BICUBIC, None, 3)))


class Decoded(NamedTuple):
    image: Image.Image  # "L" or "RGB"
    deep: bool  # whether the file has more than 8 bits a pixel
    white: int  # the stored value that became 255


def decode(where: object, file: Path | IO[bytes], side: int, white: int | None = None) -> Decoded:
    """One picture, of at least `side` pixels if it has them. Its range is its own, or `white`."""
    with opened(where, file) as image:
        image.draft(None, (max(side, DRAFT),) * 2)
        if image.height * image.width > MAX_PIXELS:
            raise too_large(where)
        image.load()
        turn = UPRIGHT.get(image.getexif().get(ORIENTATION, 1))
        mode = "L" if image.mode[0] in "1LIF" and image.mode != "LAB" else "RGB"
        # Pillow's own conversion would clip deeper pixels at 255, and leave the picture white.
        if deep := image.mode[0] in "IF":
            values = np.asarray(image)
            white = white or pixels.white_of(where, values)
            image = Image.fromarray(pixels.stretched(values, white))
        else:
            image = (opaque(image) if image.has_transparency_data else image).convert(mode)
            brightest = int(np.max(image.getextrema()))
            white = white or (pixels.white_for(brightest) if brightest <= 16 else 255)
            if white != 255:
                image = Image.fromarray(pixels.stretched(np.asarray(image), white))
        return Decoded(image if turn is None else image.transpose(turn), deep, white)


class Shrunk(NamedTuple):
    pixels: Array
    identity: int
    deep: bool
    white: int


def shrink(file: File, size: Size, white: int | None = None) -> Shrunk | DataError:
    try:
        with file.open() as stream:
            image, deep, found = decode(file, stream, DRAFT, white)
            # Taken before resizing, so that neither `size` nor the other pictures affect it.
            key = identity(np.atleast_3d(np.asarray(image)))
            if 2 * max(size) > DRAFT:
                image = decode(file, stream, 2 * max(size), white).image
        return Shrunk(resized(image, size), key, deep, found)
    except DataError as error:
        return error.with_traceback(None)


def shrink_all(where: Path, jobs: list[tuple[File, int | None]], size: Size) -> list[Shrunk]:
    def shrink_some(start: int) -> list[Shrunk | DataError]:
        return [shrink(file, size, white) for file, white in jobs[start : start + 16]]

    pool, results = ThreadPoolExecutor(4), []
    try:
        with progress_bar(total=len(jobs), desc="Reading", unit=" pictures") as bar:
            for some in pool.map(shrink_some, range(0, len(jobs), 16)):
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


def read_all(where: Path, files: list[File], size: Size | None) -> tuple[Array, Array]:
    """The pictures as one array, grey if every one is, and their identities."""
    with warnings.catch_warnings(action="ignore"):  # Pillow's, about odd tags and large photos
        size = size or default_size(files)
        check_size(where, len(files) * size[0] * size[1] * 3)
        shrunk = shrink_all(where, [(file, None) for file in files], size)
        identities = np.array([picture.identity for picture in shrunk], np.uint64)
        # Pictures of one depth share one range, so a dark one among bright ones is read again.
        for deep in {picture.deep for picture in shrunk}:
            white = max(picture.white for picture in shrunk if picture.deep == deep)
            dark = [i for i, p in enumerate(shrunk) if p.deep == deep and p.white < white]
            again = shrink_all(where, [(files[i], white) for i in dark], size)
            for i, picture in zip(dark, again, strict=True):
                shrunk[i] = picture
            if white not in (255, 65535):
                pixels.report_range(where, white)
    shape = (*size, max(picture.pixels.shape[2] for picture in shrunk))
    return np.stack([np.broadcast_to(picture.pixels, shape) for picture in shrunk]), identities


def from_pictures(
    where: Path, files: list[File], labels: Array, splits: Array, size: Size | None
) -> Examples:
    """From picture files, with the label and the split of each."""
    if "train" not in splits:
        splits = np.full(len(files), "train")
    X, identities = read_all(where, files, size)
    for file in files:
        file.used = True
    rows = {name: splits == name for name in np.unique(splits).tolist()}
    examples = numbered(where, {s: X[rows[s]] for s in rows}, {s: labels[rows[s]] for s in rows})
    return replace(examples, identities={name: identities[rows[name]] for name in rows})


def resize_all(where: object, X: Array, size: Size) -> Array:
    check_size(where, len(X) * size[0] * size[1] * X.shape[3])
    out = np.empty((len(X), *size, X.shape[3]), np.uint8)
    for row, image in enumerate(progress_bar(X, desc="Resizing", unit=" images")):
        out[row] = resized(Image.fromarray(image if X.shape[3] == 3 else image[..., 0]), size)
    return out
