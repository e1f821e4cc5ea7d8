"""One picture file, decoded by Pillow: upright, opaque and 8 bits deep."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from course_lib.data import DataError
from course_lib.nn import Array
from course_tools.datasets.readers import pixels
from course_tools.datasets.readers.listing import File
from course_tools.datasets.splitting import Size
from course_tools.storage.files import reading

MAX_PIXELS = 100_000_000
DRAFT = 128  # a JPEG is decoded at no less than this many pixels a side, which is far quicker

FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "PPM", "JPEG2000")
LOSSLESS = ("PNG", "BMP", "TIFF", "PPM")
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
def opened(where: object, file: Path | IO[bytes]) -> Iterator[ImageFile.ImageFile]:
    Image.init()
    formats = [name for name in FORMATS if name in Image.OPEN]
    with reading(where):
        try:
            with Image.open(file, formats=formats) as image:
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
    """By its suffix; or by its contents, for a name such as "download" or "cat.jpg_large"."""
    suffix = os.path.splitext(file.name)[1].lower()
    if suffix in SUFFIXES:
        return True
    has_other_suffix = suffix[1:].isalpha() and len(suffix) <= 5
    return not has_other_suffix and stored_size(file) is not None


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
    image = image.resize(size[::-1], Image.Resampling.BICUBIC, reducing_gap=3)
    return np.atleast_3d(np.asarray(image))


class Decoded(NamedTuple):
    image: Image.Image  # "L" or "RGB"
    deep: bool  # whether the file has more than 8 bits a pixel
    white: int  # the stored value that became 255
    lossless: bool


def decode(where: object, file: Path | IO[bytes], side: int, white: int | None = None) -> Decoded:
    """One picture, of at least `side` pixels if it has them. Its range is its own, or `white`."""
    with opened(where, file) as stored:
        stored.draft(None, (max(side, DRAFT),) * 2)
        if stored.height * stored.width > MAX_PIXELS:
            raise too_large(where)
        # Only before loading does Pillow say that a file has 16 bits for each colour.
        has_16_bits = bool(re.search(r";16[BLN]", str(stored.tile)))
        stored.load()
        turn = UPRIGHT.get(stored.getexif().get(ORIENTATION, 1))
        if deep := stored.mode.startswith(("I", "F")):  # grey, as integers or floats
            values = np.asarray(stored)  # Pillow's own conversion would clip them at 255
            white = white or pixels.white_of(where, values)
            image = Image.fromarray(pixels.stretched(values, white))
        else:
            mode = "L" if stored.mode in ("1", "L", "LA") else "RGB"
            image = (opaque(stored) if stored.has_transparency_data else stored).convert(mode)
            white = white or white_of_bytes(where, image, has_16_bits)
            if white != 255:
                image = Image.fromarray(pixels.stretched(np.asarray(image), white))
        image = image if turn is None else image.transpose(turn)
        return Decoded(image, deep, white, stored.format in LOSSLESS)


def white_of_bytes(where: object, image: Image.Image, had_16_bits: bool) -> int:
    """255, unless the picture is so dark that it must be a mask, or have few levels."""
    brightest = int(np.max(image.getextrema()))
    if had_16_bits and 0 < brightest < 16:  # Pillow has kept only the top 8
        raise DataError(
            f"{where} has 16-bit colour but uses only its darkest values, most of which would be "
            "lost. Brighten it to the full range, and save it with 8 bits."
        )
    return pixels.white_for(brightest) if brightest <= 16 else 255
