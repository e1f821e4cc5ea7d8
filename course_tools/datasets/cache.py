"""Where fetched sets are kept: one .npz file each. Reading takes no lock and writes nothing."""

import os
from pathlib import Path

import numpy as np

from course_lib.data import DataError
from course_lib.data.splits import Split
from course_tools.datasets.catalogue import SETS
from course_tools.storage.files import read_arrays, replacing


class NotFetched(DataError):
    """The cache has no copy of the set, which is normal until somebody asks for one."""


def folder() -> Path:
    import platformdirs  # here, since the bundled sets load where only numpy is installed

    default = platformdirs.user_cache_dir("how-a-network-learns", appauthor=False)
    return Path(os.environ.get("COURSE_DATA") or default).expanduser()


def path(name: str) -> Path:
    return folder() / f"{name}.npz"


def fault(name: str, splits: dict[str, Split]) -> str | None:
    """Why these splits cannot be the named set, or None if they have its structure."""
    entry = SETS[name]
    if set(splits) != {"train", "test"}:
        return "it is not divided into training and test images"
    for split, n in (("train", entry.n_train), ("test", entry.n_test)):
        X, y = splits[split]
        if X.shape != (shape := (n, *entry.image_shape)) or X.dtype != np.uint8:
            return f"its {split} images have the shape {X.shape}, not {shape}"
        C = len(entry.classes)
        if y.dtype != np.int64 or not np.array_equal(np.sort(y), np.arange(n) * C // n):
            return f"its {split} labels are not {n // C:,} of each class"
    return None


def read(name: str) -> dict[str, Split]:
    """The zip format keeps a checksum of each array, so damage is found at every load."""
    try:
        path(name).stat()
        arrays = read_arrays(name, path(name))
        splits = {s: Split(arrays[f"x_{s}"], arrays[f"y_{s}"]) for s in ("train", "test")}
        if fault(name, splits) is None:
            return splits
    except FileNotFoundError, NotADirectoryError:
        raise NotFetched(
            f"{SETS[name].title} has not been fetched into {folder()}. "
            f"Run `course fetch {name}` in a terminal."
        ) from None
    except DataError, KeyError, OSError:
        pass
    raise DataError(
        f"{path(name)} is damaged, or you may not read it. Run `course fetch {name}` to replace "
        "it; if the cache is shared, ask its owner to."
    )


def write(name: str, splits: dict[str, Split]) -> None:
    train, test = splits["train"], splits["test"]
    with replacing(path(name)) as stream:
        np.savez(stream, x_train=train.X, y_train=train.y, x_test=test.X, y_test=test.y)
