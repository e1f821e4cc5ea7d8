"""MNIST-style IDX files: training images and labels, with or without test images and labels."""

import math
import re
import struct
from pathlib import Path
from typing import IO

import numpy as np

from course_lib.data.formats import parse_idx
from course_lib.nn import Array
from course_tools.datasets.readers.examples import from_arrays
from course_tools.datasets.readers.listing import File
from course_tools.datasets.readers.messages import bad_layout, several
from course_tools.datasets.readers.streams import gunzipped, read_at_most, refuse_web_page
from course_tools.datasets.splitting import Examples, Size
from course_tools.storage.files import check_size, damaged

# Also train-images.idx3-ubyte, train-images-idx3-ubyte (1).gz, emnist-digits-test-images-idx3...
NAME = re.compile(r"(train|t10k|test)[-_. ]?(images|labels)[^/\\]*(idx|ubyte)", re.IGNORECASE)
EMNIST = re.compile(r"emnist.(balanced|byclass|bymerge|digits|letters|mnist).(train|test)", re.I)


def role(name: str) -> str | None:
    """Which of the four files has this name, such as "train images" or "test labels"."""
    match = NAME.search(name)
    return match and f"{match[1]} {match[2]}".lower().replace("t10k", "test")


def claim(files: list[File]) -> list[File]:
    return [file for file in files if role(file.name)]


def read(where: Path, files: list[File], size: Size | None) -> Examples:
    found: dict[str | None, tuple[File, Array]] = {}
    for file in files:
        with file.open() as stream:
            array = read_array(file, gunzipped(stream))
        # Two files may fill one role, as a .gz and its contents do, if they agree.
        first, first_array = found.setdefault(role(file.name), (file, array))
        if first is not file and not np.array_equal(first_array, array):
            raise several(where, [first, file])
        file.used = True
    parts = {}
    for split in ("train", "test"):
        images, labels = f"{split} images", f"{split} labels"
        missing = [name for name in (images, labels) if name not in found]
        if not missing:
            (file, X), (_, y) = found[images], found[labels]
            parts[split] = (upright(file, X), y)
        elif split == "train" or len(missing) == 1:
            raise bad_layout(
                f"{where} has no file of {missing[0]}. Put it beside the others: the names are "
                "train-images-idx3-ubyte, train-labels-idx1-ubyte, and the same with t10k."
            )
    return from_arrays(where, parts)


def upright(file: File, X: Array) -> Array:
    """EMNIST stores each image column by column, as IDX and as CSV. Only its name says so."""
    if not (EMNIST.search(file.name) and X.shape[1:] in ((28, 28), (784,))):
        return X
    print(f"Turned the images of {file.name} upright, since EMNIST stores them on their side.")
    return X.reshape(-1, 28, 28).transpose(0, 2, 1)


def read_array(where: File, stream: IO[bytes]) -> Array:
    header = stream.read(4)
    if len(header) < 4 or header[:2] != b"\0\0" or not 1 <= header[3] <= 4:
        refuse_web_page(where, header + stream.read(200))
        raise damaged(where, "it does not start as an IDX file does")
    if header[2] != 0x08:
        raise bad_layout(
            f"{where} has the IDX type {header[2]:#04x}, and only 0x08, unsigned bytes, is read. "
            "Save the arrays as uint8."
        )
    header += stream.read(4 * header[3])
    size = math.prod(struct.unpack_from(f">{header[3]}I", header, 4))
    check_size(where, size)
    raw = read_at_most(stream, size + 1, header)
    if (held := len(raw) - len(header)) != size:
        amount = "more" if held > size else f"only {held:,}"
        raise damaged(where, f"its header promises {size:,} bytes, but it holds {amount}")
    return parse_idx(raw)
