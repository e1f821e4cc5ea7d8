"""What is written reads back the same; what is then cut or altered gives the course's own error."""

import gzip
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import load
from course_lib.data import DataError
from tests.data import writers
from tests.data.writers import contents, examples, pairs, write


def as_idx(X, y):
    return {writers.IDX_NAMES[0]: writers.idx(X), writers.IDX_NAMES[1]: writers.idx(y)}


def as_csv(X, y):
    header = ",".join(["label", *(f"p{i}" for i in range(X[0].size))])
    rows = [",".join(map(str, [label, *image.ravel()])) for image, label in zip(X, y, strict=True)]
    return {"set.csv": "\n".join([header, *rows]).encode()}


def zipped(files):
    return {f"{name}.gz": gzip.compress(raw, mtime=0) for name, raw in files.items()}


def as_pictures(format):
    return lambda X, y: {
        f"{y[i]}/{i}.{format}": writers.picture(x, format) for i, x in enumerate(X)
    }


FORMATS = {
    "idx": as_idx,
    "idx.gz": lambda X, y: zipped(as_idx(X, y)),
    "csv": as_csv,
    "csv.gz": lambda X, y: zipped(as_csv(X, y)),
    "npz": lambda X, y: {"set.npz": writers.npz(x_train=X, y_train=y)},
    "png": as_pictures("png"),
    "bmp": as_pictures("bmp"),
    "cifar binary": writers.cifar_binary,
    "cifar python": writers.cifar_python,
    "cifar archive": lambda X, y: zipped({"a.tar": writers.tar(writers.cifar_python(X, y), "w")}),
}
LOSSY = {format: as_pictures(format) for format in ("jpeg", "gif", "webp")}
CHECKSUMMED = {"idx.gz", "csv.gz", "npz", "cifar archive"}


def load_files(files):
    with tempfile.TemporaryDirectory() as folder:
        return load(write(Path(folder), files))


def named(format, y):
    return np.array(["airplane", "automobile", "bird"])[y] if "cifar" in format else y


@pytest.mark.parametrize("format", FORMATS)
@given(st.integers(2, 3), st.integers(2, 9), st.integers(2, 9), st.booleans(), st.integers(0, 999))
def test_what_is_written_reads_back_the_same(format, classes, height, width, colour, seed):
    shape = (height, width, 3) if colour else (height, width)
    shape = (32, 32, 3) if "cifar" in format else (width, width) if "csv" in format else shape
    X, y = examples(12, shape, classes, seed)
    data = load_files(FORMATS[format](X, y))
    assert contents(data) == pairs(X, named(format, y))
    assert data.train.X.shape[1:] == np.atleast_3d(X[0]).shape


@pytest.mark.parametrize("format", [*FORMATS, *LOSSY])
@given(st.data())
def test_damage_gives_the_courses_own_error_or_a_sound_data_set(format, data):
    X, y = examples(6, (32, 32, 3) if "cifar" in format else (4, 4), classes=2)
    files = (FORMATS | LOSSY)[format](X, y)
    name = data.draw(st.sampled_from(sorted(files)))
    raw = bytearray(files[name])
    at = data.draw(st.integers(-min(len(raw), 200), len(raw) - 1))
    if cut := data.draw(st.booleans()):
        del raw[at:]
    else:
        raw[at] ^= data.draw(st.integers(1, 255))
    try:
        loaded = load_files({**files, name: raw})
    except DataError as error:
        assert tempfile.gettempdir() in str(error)
        return
    if format in CHECKSUMMED or cut and format not in ("csv", *LOSSY):
        assert contents(loaded) == pairs(X, named(format, y))
    for images, labels in (loaded.train, loaded.val, loaded.test):
        assert images.dtype == np.uint8 and images.ndim == 4 and len(images) == len(labels)
        assert set(labels) <= set(range(len(loaded.classes)))
