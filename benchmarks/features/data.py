"""Loading the named sets and people's own files, and preprocessing."""

import shutil
import struct
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.features.timing import Row, Work, in_new_python, scaled
from course_lib import Centering, ChannelScaling, Projection, load
from course_lib.data import augmentation
from course_lib.data.features import PatchFeatures
from course_lib.data.splits import Dataset, Split
from course_lib.nn import Array

SHAPE = (28, 28, 1)


@cache
def mnist() -> Dataset:
    return load("mnist")


def digits(n: int) -> Split:
    """MNIST's training set, cut short or repeated to make n."""
    X, y = mnist().train
    return Split(np.resize(X, (n, *SHAPE)), np.resize(y, n))


def photo(digit: Array, size: tuple[int, int]) -> Image.Image:
    """Dark on light, as on paper."""
    return Image.fromarray(255 - digit[:, :, 0]).resize(size).convert("RGB")


def as_arrays(folder: Path, X: Array, y: Array) -> Path:
    np.savez(folder / "digits.npz", x_train=X, y_train=y)
    return folder / "digits.npz"


def as_idx(folder: Path, X: Array, y: Array) -> Path:
    for name, array in {"images-idx3": X[..., 0], "labels-idx1": y.astype(np.uint8)}.items():
        header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
        (folder / f"train-{name}-ubyte").write_bytes(header + array.tobytes())
    return folder


def as_table(folder: Path, X: Array, y: Array) -> Path:
    rows = np.column_stack([y, X.reshape(len(X), -1)])
    np.savetxt(folder / "digits.csv", rows, "%d", ",", encoding="utf-8")
    return folder / "digits.csv"


def as_photos(folder: Path, X: Array, y: Array) -> Path:
    for i, label in enumerate(y):
        (folder / str(label)).mkdir(exist_ok=True)
        photo(X[i], (640, 480)).save(folder / str(label) / f"{i}.jpg")
    return folder


def as_zip(folder: Path, X: Array, y: Array) -> Path:
    return Path(shutil.make_archive(str(folder), "zip", as_photos(folder, X, y)))


def as_listed_pictures(folder: Path, X: Array, y: Array) -> Path:
    for i, digit in enumerate(X):
        Image.fromarray(digit[:, :, 0]).save(folder / f"{i}.png")
    lines = ["file,label", *(f"{i}.png,{label}" for i, label in enumerate(y))]
    (folder / "labels.csv").write_text("\n".join(lines), encoding="utf-8")
    return folder


def loading(folder: Path) -> Iterator[Row]:
    statement = "from course_lib import Trainer, TwoLayerNet, load"
    yield Row(statement, in_new_python(statement), must=0.5)
    for name in "mnist", "fashion-sample", "cifar10":
        load(name)  # If it has not been fetched, this says so.
        taken = in_new_python(f"load({name!r})", "from course_lib import load")
        yield Row(f"load {name}", taken, must=0.5)

    def reading(write: Callable[[Path, Array, Array], Path], n: int) -> Work:
        (place := folder / f"{write.__name__}_{n}").mkdir()
        return partial(load, write(place, *digits(n)))

    for what, n, write in [
        ("an .npz file of {} digits", 5000, as_arrays),
        ("IDX files of {} digits", 5000, as_idx),
        ("a CSV file of {} digits", 4000, as_table),
        ("a folder of {} photos, 640 × 480", 200, as_photos),
        ("a zip of {} such photos", 100, as_zip),
        ("{} small pictures with a list of labels", 1000, as_listed_pictures),
    ]:
        yield scaled(f"load {what}", n, partial(reading, write))


def preprocessing(folder: Path) -> Iterator[Row]:
    def fit_and_apply(kind: Any, settings: tuple[int, ...], n: int) -> Work:
        X = digits(n).X
        return lambda: kind.fit(X, *settings)(X)

    for what, n, kind, settings in [
        ("centre {} digits", 5000, Centering, ()),
        ("scale the channels of {} digits", 5000, ChannelScaling, ()),
        ("project {} digits on 256 directions", 5000, Projection, (256,)),
        ("64 patch features of {} digits", 1000, PatchFeatures, (64,)),
    ]:
        yield scaled(what, n, partial(fit_and_apply, kind, settings))
    rng = np.random.default_rng(0)
    yield scaled("shift {} digits", 200, lambda n: partial(augmentation.shift, digits(n).X, rng))
    yield scaled(
        "distort {} digits", 200, lambda n: partial(augmentation.distort, digits(n).X, rng)
    )
