"""Reading files that may be damaged, and writing them so that a failure loses nothing."""

import math
import os
import secrets
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from course_lib.data import DataError
from course_lib.nn import Array

MAX_BYTES = 2_000_000_000  # ten times CIFAR-10


def check_size(where: object, size: int) -> None:
    if size > MAX_BYTES:
        raise DataError(
            f"{where} claims or needs {size / 1e9:,.1f} GB or more, and the limit is "
            f"{MAX_BYTES / 1e9:g} GB. Use fewer or smaller images; if they are few and small "
            "already, it is damaged, so get a new copy."
        )


def damaged(where: object, cause: object) -> DataError:
    return DataError(f"{where} is damaged: {cause}. Download, copy or save it again.")


@contextmanager
def reading(where: object) -> Iterator[None]:
    """Turn whatever a decoder raises into a DataError. Given bad bytes, they raise anything."""
    try:
        yield
    except DataError, MemoryError:  # a full memory says nothing against the file
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise DataError(
            f"{error.filename or where} cannot be opened: {error.strerror}. "
            "Check the path, and that you may read the file."
        ) from None
    except Exception as error:
        raise damaged(where, f"it is cut short or altered ({str(error)[:120]})") from None


def read_arrays(where: object, file: Path | IO[bytes]) -> dict[str, Array]:
    """The arrays in an .npz file. Unlike np.load, it checks each header before believing it."""
    arrays = {}
    with reading(where), zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
        check_size(where, sum(member.file_size for member in members))
        for member in members:
            with archive.open(member) as stream:
                np.lib.format.read_magic(stream)
                shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
                if dtype.hasobject:
                    raise DataError(
                        f"{where} holds pickled objects, which could run code. Save it again "
                        "with arrays of numbers or strings only."
                    )
                if math.prod(shape) * dtype.itemsize != member.file_size - stream.tell():
                    raise damaged(where, f"{member.filename} is not the size that it claims")
                stream.seek(0)
                arrays[member.filename.removesuffix(".npy")] = np.lib.format.read_array(stream)
    return arrays


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose bytes take the place of `path` only once they are all on the disk."""
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        if partial.exists():
            partial.unlink()
