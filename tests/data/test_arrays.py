"""IDX, CIFAR-10 and .npz files."""

import gzip
import io
import os
import pickle
import shutil
import struct
import zipfile

import numpy as np
import pytest

from course_lib import load
from course_lib.data import DataError
from course_tools.storage import files
from tests.data import writers
from tests.data.writers import contents, examples, npz, pairs, write

TRAIN, TEST = examples(30, (5, 7)), examples(9, (5, 7), seed=1)
IDX = writers.idx_files(TRAIN, TEST)
IMAGES, LABELS = writers.IDX_NAMES[:2]
PHOTOS = examples(24, (32, 32, 3), classes=10)
BINARY, PYTHON = writers.cifar_binary(*PHOTOS), writers.cifar_python(*PHOTOS)


def assert_holds(data, train, test):
    assert contents(data, ["train", "val"]) == pairs(*train)
    assert np.array_equal(data.test.X.squeeze(), test[0]) and np.array_equal(data.test.y, test[1])


@pytest.mark.parametrize(
    "saved",
    [
        lambda name, raw: {name: raw},
        lambda name, raw: {f"{name}.gz": gzip.compress(raw)},
        lambda name, raw: {f"{name}.gz": raw},
        lambda name, raw: {name: gzip.compress(raw)},
        lambda name, raw: {f"{name}.gz.gz": gzip.compress(gzip.compress(raw))},
        lambda name, raw: {f"{name} (1).gz": gzip.compress(raw), f"{name}.gz.crdownload": b"x"},
        lambda name, raw: {name.replace("-idx", ".idx"): raw},
        lambda name, raw: {f"{name}/{name.replace('-idx', '.idx')}": raw},
        lambda name, raw: {name.upper(): raw, f"._{name}": b"x", f"__MACOSX/{name}": b"x"},
        lambda name, raw: {f"MNIST/raw/{name}": raw, f"MNIST/raw/{name}.gz": gzip.compress(raw)},
        lambda name, raw: {f"kmnist-{name.replace('t10k', 'test')}": raw},
    ],
)
def test_idx_as_browsers_7zip_and_torchvision_leave_it(tmp_path, saved):
    for name, raw in IDX.items():
        write(tmp_path / "set", saved(name, raw))
    for path in (tmp_path, str(tmp_path / "set")):
        assert_holds(load(path), TRAIN, TEST)


def test_idx_from_one_of_its_files_or_from_a_zip(tmp_path):
    write(tmp_path / "set", {**IDX, f"other-{IMAGES}": b"not this set's"})
    assert_holds(load(tmp_path / "set" / LABELS), TRAIN, TEST)
    archive = shutil.make_archive(tmp_path / "archive", "zip", write(tmp_path / "clean", IDX))
    assert_holds(load(archive), TRAIN, TEST)


def test_idx_without_test_files_and_with_labels_from_one(tmp_path):
    X, y = TRAIN
    data = load(write(tmp_path, {IMAGES: writers.idx(X), LABELS: writers.idx(y + 1)}))
    assert contents(data) == pairs(X, y + 1) and data.classes == ["1", "2", "3"]


def header(*shape):
    return struct.pack(">HBB3I", 0, 8, 3, *shape)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({IMAGES: IDX[IMAGES][:-1]}, [IMAGES, "only 1,049"]),
        ({IMAGES: IDX[IMAGES] + b"\0"}, [IMAGES, "holds more"]),
        ({IMAGES: b""}, [IMAGES, "damaged"]),
        ({IMAGES: gzip.compress(header(2_000_000, 28, 28))}, ["promises", "only 0"]),
        ({IMAGES: header(2**32 - 1, 2**32 - 1, 2**32 - 1)}, ["limit"]),
        ({IMAGES: gzip.compress(IDX[IMAGES]) + 100 * gzip.compress(bytes(10**6))}, ["holds more"]),
        ({IMAGES: b"<!DOCTYPE html><p>403"}, [IMAGES, "web page"]),
        ({IMAGES: b"\0\0\x0d" + IDX[IMAGES][3:]}, ["0x0d", "uint8"]),
        ({IMAGES: IDX[LABELS], LABELS: IDX[IMAGES]}, ["where the images should be"]),
        ({LABELS: writers.idx(TEST[1])}, ["30 images", "(9,)"]),
        ({LABELS: None}, ["no file of train labels"]),
        ({"t10k-labels-idx1-ubyte": None}, ["no file of test labels"]),
        ({"t10k-images-idx3-ubyte": writers.idx(examples(9)[0])}, ["mixes images"]),
        ({"t10k-labels-idx1-ubyte": writers.idx(TEST[1] + 1)}, ["class 3", "test split"]),
        ({f"Fashion/{LABELS}": writers.idx(TRAIN[1][::-1])}, ["more than one", "Fashion"]),
        (BINARY, ["more than one", "data_batch_1"]),
    ],
)
def test_bad_idx(tmp_path, refused, changes, words):
    refused(write(tmp_path, {k: v for k, v in {**IDX, **changes}.items() if v is not None}), *words)


def repickled(protocol, key=str.encode):
    def dump(rows, labels):
        return pickle.dumps({key("data"): rows, key("labels"): labels}, protocol)

    return writers.cifar_python(*PHOTOS, dump)


@pytest.mark.parametrize(
    "saved",
    [
        BINARY,
        PYTHON,
        {**BINARY, **PYTHON},
        repickled(2),
        repickled(4, str),
        repickled(5),
        {"cifar-10-binary.tar.gz": writers.tar(BINARY)},
        {"cifar-10-python.tar": writers.tar(PYTHON, "w")},
        {"cifar-10-python.tar (1).gz": writers.tar(PYTHON)},
        {"cifar.tgz": writers.tar({f"./{name}": raw for name, raw in BINARY.items()})},
    ],
)
def test_cifar_in_either_layout_packed_or_not(tmp_path, saved):
    X, y = PHOTOS
    for path in (write(tmp_path, saved), tmp_path / next(iter(saved))):
        data = load(path)
        names = np.array(data.classes)[y]
        assert contents(data, ["train", "val"]) == pairs(X[:20], names[:20])
        assert np.array_equal(data.test.X, X[20:]) and data.classes[3] == "cat"
        assert data.test.X.flags.c_contiguous


@pytest.mark.parametrize(
    ("change", "word"),
    [
        (lambda raw: None, "lacks data_batch_2"),
        (lambda raw: raw[:-1], "whole records"),
        (lambda raw: raw[:-3073], "fewer than the other"),
        (lambda raw: b"\x0a" + raw[1:], "label 10"),
    ],
)
def test_bad_cifar(tmp_path, refused, change, word):
    saved = {name: change(raw) if "batch_2" in name else raw for name, raw in BINARY.items()}
    refused(write(tmp_path, {name: raw for name, raw in saved.items() if raw}), word)


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_no_pickle_runs_code(tmp_path, refused):
    trap = MakesFolder(tmp_path / "ran")
    write(tmp_path, {**PYTHON, "cifar-10-batches-py/data_batch_1": pickle.dumps(trap)})
    write(tmp_path, {"set.npz": npz(x_train=np.array([trap]), y_train=np.zeros(1))})
    refused(tmp_path / "cifar-10-batches-py", "mkdir")
    refused(tmp_path / "set.npz", "pickled")
    assert not trap.path.exists()


@pytest.mark.parametrize("raw", [b"\x80\x02}r\xff\xff\xff\x0f.", b"\x80\x02T\xff\xff\xff\x7fabc."])
def test_a_pickle_cannot_claim_memory(tmp_path, refused, raw):
    refused(write(tmp_path, {**PYTHON, "cifar-10-batches-py/test_batch": raw}), "damaged")


X, y = examples()


@pytest.mark.parametrize(
    "arrays",
    [
        {"x_train": X, "y_train": y},
        {"X": X[..., None], "y": y[:, None]},
        {"images": X[:, None], "labels": y.astype(float)},
        {"train_images": X.reshape(30, -1), "train_labels": np.eye(3)[y]},
        {"X_train": X / 255, "Y_train": y.astype(str)},
        {"x": (X / 255).astype(np.float16), "y": y.astype("S")},
        {"x": X.astype(np.int64), "y": y, "notes": np.array("anything")},
    ],
)
def test_npz_in_the_shapes_and_scales_that_people_use(tmp_path, arrays):
    data = load(write(tmp_path, {"set.npz": npz(np.savez_compressed, **arrays)}))
    assert contents(data) == pairs(X, y) and data.train.X.shape[1:] == (6, 6, 1)


def test_a_validation_split_in_the_file_is_kept(tmp_path, refused):
    write(tmp_path, {"set.npz": npz(x_train=X[6:], y_train=y[6:], x_val=X[:6], y_val=y[:6])})
    assert contents(load(tmp_path), ["val"]) == pairs(X[:6], y[:6])
    refused(tmp_path, "of its own", val=3)


@pytest.mark.parametrize(
    ("arrays", "word"),
    [
        ({"arr_0": X, "arr_1": y}, "x_train=images"),
        ({"x": X, "y": y, "x_test": X}, "y_test"),
        ({"x": X, "X_train": X[::-1], "y": y}, "both"),
        ({"x": X - 127.5, "y": y}, "centring"),
        ({"x": X / 100, "y": y}, "scaling"),
        ({"x": X + 300 * np.eye(30)[3, :, None, None], "y": y}, "in image 3"),
        ({"x": X * np.nan, "y": y}, "nan"),
        ({"x": X, "y": y / 2}, "not classes"),
        ({"x": X, "y": y * 0}, "1 different label"),
        ({"x": X[:0], "y": y[:0]}, "at least one image"),
        ({"x": examples(shape=[48])[0], "y": y}, "RGBRGB"),
    ],
)
def test_bad_npz(tmp_path, refused, arrays, word):
    refused(write(tmp_path, {"set.npz": npz(**arrays)}) / "set.npz", word)


def test_an_npz_header_is_checked_before_it_is_believed(tmp_path, refused):
    stream = io.BytesIO()
    claim = {"descr": "|u1", "fortran_order": False, "shape": (10**9, 28, 28)}
    np.lib.format.write_array_header_1_0(stream, claim)
    with zipfile.ZipFile(tmp_path / "set.npz", "w") as archive:
        archive.writestr("x_train.npy", stream.getvalue())
    refused(tmp_path / "set.npz", "not the size that it claims")


@pytest.mark.parametrize("saved", [IDX, {"a.npz": npz(x=X, y=y)}, {"a.tgz": writers.tar(BINARY)}])
def test_the_size_limit(tmp_path, refused, monkeypatch, saved):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    refused(write(tmp_path, saved), "limit")


@pytest.mark.parametrize(
    ("name", "body", "word"),
    [
        ("digits.xlsx", b"PK", "CSV UTF-8"),
        ("cat.png", writers.picture(X[0]), "sub-folder for each class"),
        ("set.pkl", pickle.dumps(X), "holds no data set"),
        ("cifar-10-python.tar.gz", b"\n<html>Sign in", "web page"),
        ("cifar-10-python.tar.gz", b"", "empty"),
        ("pets.tar", writers.tar({"cat/1.png": b""}, "w"), "two or more classes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files(tmp_path, refused, name, body, word):
    refused(write(tmp_path, {name: body}) / name, word)


def test_an_empty_folder(tmp_path):
    with pytest.raises(DataError, match="holds no data set"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("white", "dtype"),
    [(1, np.uint8), (1, bool), (15, np.uint8), (16, float), (16, np.uint8), (63, int)]
    + [(1023, np.uint16), (4095, int), (65535, np.uint16)],
)
def test_any_usual_range_of_pixels_reaches_white(tmp_path, capsys, white, dtype):
    stored = np.rint(X / 255 * white)
    test = (stored[:3] * (0.8 if white > 1 else 1)).astype(int)[:, ::-1]  # it lacks the brightest
    arrays = {
        "x_test": test.astype(dtype),
        "y_test": y[:3],
        "x_val": test[:, :, ::-1].astype(dtype),
    }
    data = load(
        write(tmp_path, {"set.npz": npz(x=stored.astype(dtype), y=y, y_val=y[:3], **arrays)})
    )
    assert np.abs(data.train.X[..., 0] - stored * 255 / white).max() <= 1
    assert np.abs(data.test.X[..., 0] - test * 255 / white).max() <= 1
    assert f"from 0 to {white:,}" in capsys.readouterr().out


def test_arrays_and_files_that_are_not_used_are_named(tmp_path, capsys):
    load(write(tmp_path, {"set.npz": npz(x=X, y=y, x_extra=X), "README.md": "Mine"}))
    said = capsys.readouterr().out
    assert "x_extra" in said and "README.md" in said


@pytest.mark.parametrize("kind", ["idx", "csv"])
def test_emnist_is_turned_upright(tmp_path, clothes, kind):
    X, y = clothes[0][..., 0], clothes[1]
    stored = X.transpose(0, 2, 1)
    rows = [",".join(map(str, [label, *x.ravel()])) for x, label in zip(stored, y, strict=True)]
    saved = {
        "idx": {
            f"emnist-digits-{IMAGES}": writers.idx(stored),
            f"emnist-digits-{LABELS}": writers.idx(y),
        },
        "csv": {"emnist-digits-train.csv": "\n".join(rows)},
    }
    assert contents(load(write(tmp_path, saved[kind]))) == pairs(X, y)


@pytest.mark.parametrize(
    "saved",
    [{"set.parquet": b"PAR1"}, {"set.npz": npz(a=X)}, {"iris.csv": "a,b\n1,2\n"}, {"a.xlsx": b"PK"}]
    + [{"1.png": writers.picture(X[0])}, {IMAGES: IDX[IMAGES]}, {**IDX, "set.npz": npz(x=X, y=y)}],
    ids=lambda saved: " ".join(saved)[-20:],
)
def test_every_refusal_of_a_layout_points_to_arrays(tmp_path, refused, saved):
    refused(write(tmp_path, saved), 'np.savez("mine.npz", x_train=images, y_train=labels)')
