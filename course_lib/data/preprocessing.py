"""From uint8 images to the float32 numbers that a net reads (lessons 02, 08, 11 and 16).

A preprocessor is fitted on the training images alone, then called on any images. It returns a
new array, and holds only arrays and numbers, so that it can be saved with the model.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from course_lib.nn import Array
from course_lib.nn.checks import check_count, check_finite, check_range
from course_lib.nn.training import in_parts


def flatten(images: Array) -> Array:
    """One float32 row for each image: (N, H, W, C) gives (N, H * W * C)."""
    return images.reshape(len(images), -1).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Centering:
    """Flatten, subtract the training mean, and multiply by `scale`."""

    mean: Array  # (D,)
    scale: float = 1.0

    @classmethod
    def fit(cls, images: Array, scale: float = 1.0) -> Self:
        check_images(images)
        check_range("scale", scale)
        mean = images.mean(axis=0, dtype=np.float64).ravel()
        if not np.isfinite(mean).all():
            check_finite(flatten(images))
        return cls(mean.astype(np.float32), float(scale))

    def __call__(self, images: Array) -> Array:
        check_images(images, len(self.mean))
        X = flatten(images)
        X -= self.mean
        if self.scale != 1:
            X *= self.scale
        return X


@dataclass(frozen=True, eq=False)
class ChannelScaling:
    """Give each colour channel a mean of 0 and a deviation of 1. The pictures keep their shape."""

    mean: Array  # (C,)
    std: Array  # (C,)

    @classmethod
    def fit(cls, images: Array) -> Self:
        check_images(images)
        check_finite(images)
        if images.ndim != 4:
            raise ValueError(f"Expected pictures, as (N, H, W, C), not shape {images.shape}.")
        # einsum sums over all but the channels, without making a float copy of every picture.
        count = math.prod(images.shape[:3])
        mean = np.einsum("nhwc->c", images, dtype=float) / count
        variance = np.einsum("nhwc,nhwc->c", images, images, dtype=float) / count - mean**2
        std = np.sqrt(np.where(variance > 1e-9, variance, 1))  # a channel may never change
        return cls(mean.astype(np.float32), std.astype(np.float32))

    def __call__(self, images: Array) -> Array:
        check_images(images)
        if images.shape[3:] != self.mean.shape:
            raise ValueError(
                f"This preprocessor was fitted on pictures (N, H, W, {len(self.mean)}), but was "
                f"given shape {images.shape}. Pass one picture as images[:1]."
            )
        X = images.astype(np.float32)
        X -= self.mean
        X /= self.std
        return X


@dataclass(frozen=True, eq=False)
class Projection:
    """Centre, then keep the coordinates along the k directions in which the images vary most.

    The pixels are multiplied by `scale`, and each coordinate is divided by its standard deviation
    to the power `whiten`: 0 only rotates the images, and 1 makes every coordinate vary alike.
    The directions are estimated from `sample` of the images.
    """

    mean: Array  # (D,)
    directions: Array  # (D, k), with the scale and the whitening folded into their lengths
    kept: float  # the share of the sample's variance that the directions hold

    @classmethod
    def fit(
        cls,
        images: Array,
        k: int,
        whiten: float = 0.0,
        scale: float = 1.0,
        sample: int = 10_000,
        seed: int = 0,
    ) -> Self:
        check_count("k", k)
        check_count("sample", sample)
        check_range("whiten", whiten, 0, 1)
        centering = Centering.fit(images, scale)
        X = centering(images[np.random.default_rng(seed).permutation(len(images))[:sample]])
        if k > min(X.shape):
            raise ValueError(
                f"k is {k:,}, but {len(X):,} images of {X.shape[1]:,} values have at most "
                f"{min(X.shape):,} directions. Choose a smaller k."
            )
        total = np.einsum("nd,nd->n", X, X).mean(dtype=np.float64)
        if total == 0:
            raise ValueError("These images are all the same, so they vary in no direction.")
        variances, directions = principal_directions(X, k, seed)
        # The floor keeps whitening from magnifying a direction that holds only rounding error.
        spread = np.sqrt(np.maximum(variances, 1e-6 * variances[0]))
        directions = (directions * scale / spread**whiten).astype(np.float32)
        return cls(centering.mean, directions, min(float(variances.sum() / total), 1.0))

    def __call__(self, images: Array) -> Array:
        check_images(images, len(self.mean))
        centering = Centering(self.mean)
        return in_parts(lambda part: centering(part) @ self.directions, images, 500)


def principal_directions(X: Array, k: int, seed: int = 0) -> tuple[Array, Array]:
    """The k largest variances of the centred rows X (N, D), and their directions (D, k).

    Multiplying by X.T @ X stretches any vector towards the directions of most variance. So a few
    more than k vectors, stretched twice, span nearly the right space, and only that small space
    need be solved exactly (Halko, Martinsson and Tropp, 2011).
    """
    rng = np.random.default_rng(seed)
    basis = rng.standard_normal((X.shape[1], k + k // 4 + 10), np.float32)
    for _ in range(2):
        basis = np.linalg.qr(X.T @ (X @ basis)).Q
    small = (X @ basis).astype(np.float64)
    variances, vectors = np.linalg.eigh(small.T @ small / len(X))  # smallest first
    return variances[::-1][:k], basis @ vectors[:, ::-1][:, :k]


def check_images(images: Array, D: int | None = None) -> None:
    """Refuse anything but a stack of images, each of D values if D is given."""
    if not isinstance(images, np.ndarray):
        raise TypeError(
            f"Expected an array of images, such as data.train.X, not a {type(images).__name__}."
        )
    if images.ndim < 2 or images.size == 0:
        raise ValueError(f"Expected at least one image, as (N, H, W, C), not shape {images.shape}.")
    if D is not None and math.prod(images.shape[1:]) != D:
        raise ValueError(
            f"This preprocessor was fitted on images of {D:,} values, but shape {images.shape} "
            f"gives {math.prod(images.shape[1:]):,} to each. Use images of the size and colours "
            "that it was fitted on, and pass one image as images[:1]."
        )
