"""From uint8 images to the float32 rows that a net reads (lessons 02, 08 and 11).

A preprocessor is fitted on the training images alone, then called on any images. It returns a
new array, and holds only arrays and numbers, so that it can be saved with the model.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from course_lib.nn import Array


def flatten(images: Array) -> Array:
    """One float32 row for each image: (N, H, W, C) gives (N, H * W * C)."""
    return images.reshape(len(images), -1).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Centering:
    """Flatten, subtract the training mean, and multiply by `scale`."""

    mean: Array
    scale: float = 1.0

    @classmethod
    def fit(cls, images: Array, scale: float = 1.0) -> Self:
        return cls(images.mean(axis=0).ravel().astype(np.float32), float(scale))

    def __call__(self, images: Array) -> Array:
        X = flatten(images)
        X -= self.mean
        X *= self.scale
        return X


@dataclass(frozen=True, eq=False)
class Projection:
    """Centre, then keep the coordinates along the k directions in which the images vary most."""

    mean: Array
    directions: Array  # (D, k)
    kept: float  # the share of the variance that the directions hold

    @classmethod
    def fit(cls, images: Array, k: int) -> Self:
        centering = Centering.fit(images)
        X = centering(images[:10_000])
        variances, vectors = np.linalg.eigh(X.T @ X / len(X))
        kept = float(variances[-k:].sum() / variances.sum())
        return cls(centering.mean, vectors[:, ::-1][:, :k].copy(), kept)

    def __call__(self, images: Array) -> Array:
        centering = Centering(self.mean)
        parts = range(0, len(images), 1000)
        return np.concatenate([centering(images[i : i + 1000]) @ self.directions for i in parts])
