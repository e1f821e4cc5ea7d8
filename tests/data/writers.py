"""Each format written from its published description, without the course's code."""

import io
import struct
import tarfile

import numpy as np
from PIL import Image

IDX_NAMES = [f"{s}-{k}-ubyte" for s in ("train", "t10k") for k in ("images-idx3", "labels-idx1")]
BATCHES = [*(f"data_batch_{n}" for n in range(1, 6)), "test_batch"]


def examples(n=30, shape=(6, 6), classes=3, seed=0):
    rng = np.random.default_rng(seed)
    return rng.integers(256, size=(n, *shape), dtype=np.uint8), np.arange(n) % classes


def pairs(X, labels):
    """Images with their labels' names, in an order that no split changes."""
    return sorted((image.tobytes(), str(label)) for image, label in zip(X, labels, strict=True))


def contents(data, splits=("train", "val", "test")):
    X, y = (np.concatenate([getattr(data, name)[i] for name in splits]) for i in (0, 1))
    return pairs(X, np.array(data.classes)[y])


def idx(array):
    header = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
    return header + array.astype(np.uint8).tobytes()


def idx_files(train, test):
    return dict(zip(IDX_NAMES, map(idx, (*train, *test)), strict=True))


def planes(X):
    return np.array([np.concatenate([image[..., c].ravel() for c in range(3)]) for image in X])


def cifar_binary(X, y):
    records = [bytes([label]) + row.tobytes() for label, row in zip(y, planes(X), strict=True)]
    n = len(y) // 6
    return {
        f"cifar-10-batches-bin/{name}.bin": b"".join(records[i * n : (i + 1) * n])
        for i, name in enumerate(BATCHES)
    }


def python2_pickle(rows, labels):
    """The opcodes that Python 2's cPickle and an old numpy wrote."""
    return (
        b"\x80\x02}q\x01(U\x04datacnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\n"
        + b"K\x00\x85U\x01b\x87R(K\x01M%sM\x00\x0c\x86" % struct.pack("<H", len(rows))
        + b"cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNN"
        + b"J\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb\x89T%s" % struct.pack("<I", rows.size)
        + rows.tobytes()
        + b"tbU\x06labels](%seu." % b"".join(b"K" + bytes([label]) for label in labels)
    )


def cifar_python(X, y, dump=python2_pickle):
    parts = zip(BATCHES, np.split(planes(X), 6), np.split(y, 6), strict=True)
    return {f"cifar-10-batches-py/{name}": dump(rows, y.tolist()) for name, rows, y in parts}


def tar(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name in sorted(files, reverse=True):
            info = tarfile.TarInfo(name)
            info.size = len(files[name])
            archive.addfile(info, io.BytesIO(files[name]))
    return buffer.getvalue()


def npz(save=np.savez, **arrays):
    buffer = io.BytesIO()
    save(buffer, **arrays)
    return buffer.getvalue()


def picture(image, format="PNG", **options):
    buffer = io.BytesIO()
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(buffer, format, **options)
    return buffer.getvalue()


def write(folder, files):
    for name, body in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(body.encode("utf-8") if isinstance(body, str) else body)
    return folder
