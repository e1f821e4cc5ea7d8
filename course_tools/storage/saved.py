"""The .npz file of a saved model. Writing one never loses what was at its path."""

import filecmp
import itertools
import json
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from course_lib.data import DataError
from course_lib.nn import Array, Net, Params
from course_tools.storage.files import damaged, read_arrays, reading, replacing
from course_tools.storage.packing import pack, refuse_nan, unpack

FORMAT, VERSION = "how-a-network-learns model", 2


def is_model(file: Path | IO[bytes]) -> bool:
    with zipfile.ZipFile(file) as archive:
        if "header.npy" not in archive.namelist():
            return False
        with archive.open("header.npy") as header:
            return FORMAT.encode("utf-32-le") in header.read(10_000)  # as numpy stores text


@contextmanager
def open_saved(path: str | Path, seed: int) -> Iterator[tuple[Net, dict[str, Any], Params]]:
    """A file's net, header and arrays. If the block cannot use them, the file is called damaged."""
    path = Path(path).expanduser()
    foreign = DataError(f"{path} is not a model of this course. Give a file made by Model.save.")
    with reading(path):
        with path.open("rb") as stream:
            if stream.read(2) != b"PK":
                raise foreign if stream.tell() else damaged(path, "it is empty")
        if not is_model(path):
            raise foreign
        arrays = read_arrays(path, path)
        header = json.loads(arrays.pop("header").item())
        if header["version"] > VERSION:
            raise DataError(
                f"{path} was saved by a newer release of the course, in format "
                f"{header['version']}; this one reads up to format {VERSION}. Upgrade the course."
            )
        refuse_nan(arrays)
        yield unpack(header, arrays, seed), header, arrays


def write_saved(
    path: str | Path, net: Net, X: Array, header: dict[str, Any], arrays: dict[str, Any]
) -> None:
    """Write a net, checked on its inputs X, with any more entries of the header and more arrays."""
    path = Path(path).expanduser()
    net_header, net_arrays = pack(net, X)
    refuse_nan(arrays)
    header = {"format": FORMAT, "version": VERSION, **net_header, **header}
    arrays = {"header": np.array(json.dumps(header)), **net_arrays, **arrays}
    try:
        with replacing(path) as stream:
            np.savez(stream, **arrays)
            if path.is_file() and path.stat().st_size and not holds(path, arrays):
                print(f"Kept the model that was in {path.name} as {kept_copy(path)}.")
    except OSError as error:
        raise DataError(
            f"The model could not be saved as {path}: {error.strerror or error}. Any earlier "
            "file is untouched. Name a file in a folder that exists, has room and is yours."
        ) from None


def holds(path: Path, arrays: Params) -> bool:
    """Whether the model in this file is the same one. A file that is no model is refused."""
    try:
        with reading(path):
            if is_model(path):
                old = read_arrays(path, path)
                return old.keys() == arrays.keys() and all(
                    np.array_equal(old[k], arrays[k]) for k in old
                )
    except DataError:
        pass
    raise DataError(
        f"{path} exists, and is not a model that the course can open, so saving would destroy it. "
        f'It is untouched. Choose another name, such as "{path.stem}-model.npz", or delete it.'
    )


def kept_copy(path: Path) -> Path:
    """Copy pets.npz to pets.earlier-1.npz, or the next free number, unless that has been done."""
    copies = (path.with_stem(f"{path.stem}.earlier-{n}") for n in itertools.count(1))
    copy = next(c for c in copies if not c.exists() or filecmp.cmp(c, path, shallow=False))
    if not copy.exists():
        with replacing(copy) as stream, path.open("rb") as original:
            shutil.copyfileobj(original, stream)
    return copy
