"""CIFAR-10's six batches, in the binary layout or the pickled one."""

import io
import pickle
import pickletools
import re
from pathlib import Path
from typing import IO, Any

import numpy as np

from course_lib.data import DataError
from course_lib.data.formats import parse_cifar
from course_lib.data.splits import Split
from course_lib.nn import Array
from course_tools.datasets.catalogue import SETS
from course_tools.datasets.readers.listing import File
from course_tools.datasets.readers.messages import several
from course_tools.datasets.readers.streams import read_at_most
from course_tools.datasets.splitting import Examples, Size
from course_tools.storage.files import damaged

NAME = re.compile(r"(data_batch_[1-5]|test_batch)( ?\(\d+\))?(\.bin)?", re.IGNORECASE)
BATCHES = [*(f"data_batch_{n}" for n in range(1, 6)), "test_batch"]
NUMPY_NAMES = ("_reconstruct", "_frombuffer", "ndarray", "dtype")
MAX_BATCH = 100_000_000  # a real one has 31 MB


def role(name: str) -> str | None:
    """Which of the six batches has this name."""
    match = NAME.fullmatch(name)
    return match and match[1].lower()


def claim(files: list[File]) -> list[File]:
    return [file for file in files if role(file.name)]


class StandIn:
    """Takes the place of numpy's array and dtype in a pickle, and only keeps what it is given."""

    def __init__(self, *args: Any) -> None:
        self.args = args

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.state = state


class BatchUnpickler(pickle.Unpickler):
    """A pickle runs code by naming a function. Here it can name none but these harmless ones."""

    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("numpy") and name in NUMPY_NAMES:
            return StandIn
        if (module, name) == ("_codecs", "encode"):  # how Python 3 writes bytes for Python 2
            return lambda text, encoding: text.encode("latin-1")
        raise pickle.UnpicklingError(f"it asks to run {module}.{name}, which CIFAR-10 never does")


def unpickle(raw: bytes) -> bytes:
    """A pickled batch, rewritten as a binary one."""
    for opcode, argument, _ in pickletools.genops(raw):  # this checks every length that it claims
        if opcode.name.endswith("PUT") and argument and argument > len(raw):
            raise pickle.UnpicklingError("it asks for more memory than it could use")
    batch = BatchUnpickler(io.BytesIO(raw), encoding="bytes").load()
    batch = {key.encode() if isinstance(key, str) else key: batch[key] for key in batch}
    if hasattr(array := batch[b"data"], "state"):
        _, shape, _, by_column, data = array.state
    else:  # saved again, by a recent Python
        data, shape, by_column = array.args[0], array.args[2], array.args[3] == "F"
    rows = np.frombuffer(data, np.uint8).reshape(shape, order="F" if by_column else "C")
    labels = np.frombuffer(bytes(iter(batch[b"labels"])), np.uint8)
    return np.column_stack([labels, rows.reshape(len(labels), 3072)]).tobytes()


def read_batch(where: File, stream: IO[bytes]) -> tuple[Array, Array]:
    raw = read_at_most(stream, MAX_BATCH + 1)
    if len(raw) > MAX_BATCH:
        raise damaged(where, f"it is over {MAX_BATCH // 10**6} MB, and a CIFAR-10 batch has 31")
    if not where.name.lower().endswith(".bin"):
        raw = unpickle(raw)
    if not raw or len(raw) % 3073:
        raise damaged(where, f"its {len(raw):,} bytes are not whole records of 3,073")
    X, y = parse_cifar(raw)
    if y.max() > 9:
        raise damaged(where, f"it has the label {y.max()}, and CIFAR-10's run from 0 to 9")
    return X, y


def read(where: Path, files: list[File], size: Size | None) -> Examples:
    found: dict[str | None, tuple[Array, Array]] = {}
    for file in files:
        with file.open() as stream:
            batch = read_batch(file, stream)
        file.opener = io.BytesIO  # lets go of a tar archive's bytes, which are 31 MB a batch
        # A batch may be there in both layouts, if they agree.
        first = found.setdefault(role(file.name), batch)
        if first is not batch and not all(map(np.array_equal, first, batch, strict=True)):
            raise several(where, [other for other in files if role(other.name) == role(file.name)])
        file.used = True
    if missing := [name for name in BATCHES if name not in found]:
        raise DataError(
            f"{where} lacks {', '.join(missing)}. Copy or unpack all six batches again."
        )
    entry, sizes = SETS["cifar10"], [len(found[name][1]) for name in BATCHES]
    full_sized = max(sizes) == entry.n_test  # only a sample may have a smaller test batch
    for name, n in zip(BATCHES, sizes, strict=True):
        if n < max(sizes[:5]) and (full_sized or name != "test_batch"):
            raise damaged(where, f"{name} has {n:,} images, fewer than the other batches")

    def join(names: list[str]) -> Split:
        y = np.concatenate([found[name][1] for name in names])
        X = np.empty((len(y), 32, 32, 3), np.uint8)  # or it would stay in planes, in memory
        return Split(np.concatenate([found[name][0] for name in names], out=X), y)

    splits = {"train": join(BATCHES[:5]), "test": join(BATCHES[5:])}
    whole = len(splits["train"].y) == entry.n_train
    return Examples(splits, list(entry.classes), entry.n_val if whole else None)
