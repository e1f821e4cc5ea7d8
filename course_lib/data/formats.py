"""The bytes of MNIST and CIFAR-10 (lesson 01)."""

import numpy as np

from course_lib.nn import Array


def parse_idx(raw: bytes) -> Array:
    """The array in an IDX file: byte 3 counts its dimensions, then come their sizes, then data."""
    ndim = raw[3]
    shape = np.frombuffer(raw, ">u4", count=ndim, offset=4)
    return np.frombuffer(raw, np.uint8, offset=4 + 4 * ndim).reshape(shape)  # type: ignore[arg-type]


def parse_cifar(raw: bytes) -> tuple[Array, Array]:
    """Images (N, 32, 32, 3) and labels (N,). A record is a label, then red, green, blue planes."""
    records = np.frombuffer(raw, np.uint8).reshape(-1, 1 + 3 * 32 * 32)
    X = records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
    y = records[:, 0].astype(np.int64)
    return X, y
