"""Features learned from small patches of the images, with no labels (lesson 12).

Learn typical patches, measure how much each place in an image looks like each of them, and
average that over a few regions. That plan is from Coates, Lee and Ng (2011). The filters are
learned as in Coates and Ng (2012), "Learning Feature Representations with K-means": by spherical
(gain-shape) k-means, in which a patch is matched by a filter of length 1 times a gain of any sign.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from course_lib.data.preprocessing import Projection, check_images
from course_lib.nn import Array
from course_lib.nn.checks import check_count
from course_lib.nn.training import in_parts
from course_lib.speed import on_all_cores

THRESHOLD = 0.5  # a response weaker than this counts for nothing
SAMPLE_PATCHES = 60_000  # how many the filters are learned from
SAMPLE_IMAGES = 8_000  # how many the features' principal directions are found from


def extract_patches(images: Array, size: int) -> Array:
    """Every size × size patch as a row, in reading order: (N, places, size * size * C)."""
    N, H, W, C = images.shape
    windows = sliding_window_view(images, (size, size, C), axis=(1, 2, 3))
    return windows.reshape(N, -1, size * size * C)


def normalise(patches: Array) -> Array:
    """Take out each patch's brightness and contrast. The 10 keeps flat patches near zero."""
    centred = patches - patches.mean(axis=-1, keepdims=True)
    variances = (centred**2).mean(axis=-1, keepdims=True)
    return centred / np.sqrt(variances + 10)


def whitening_matrix(patches: Array) -> Array:
    """Turn to the principal directions, even out their sizes, and turn back: (P, P)."""
    variances, directions = np.linalg.eigh(patches.T @ patches / len(patches))
    return directions / np.sqrt(variances + 0.1) @ directions.T


def kmeans_step(patches: Array, filters: Array) -> Array:
    """One round of spherical k-means: new filters (P, K), each from the patches (N, P) it wins."""
    responses = patches @ filters
    rows, winners = np.arange(len(patches)), np.abs(responses).argmax(axis=1)
    won = np.zeros_like(responses)
    won[rows, winners] = responses[rows, winners]
    totals = filters + patches.T @ won
    return totals / np.linalg.norm(totals, axis=0)


def pooling_weights(rows: int, cols: int, grid: int) -> Array:
    """grid × grid soft-edged regions, each a row of weights with sum 1: (regions, places)."""

    def bells(n: int) -> Array:
        places, centres = (np.arange(n) + 0.5) * grid / n, np.arange(grid)[:, None] + 0.5
        return np.exp(-0.5 * ((places - centres) / 0.35) ** 2)

    weights = np.kron(bells(rows), bells(cols))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def pool(responses: Array, weights: Array) -> Array:
    """How far responses (N, places, K) pass ± THRESHOLD, averaged by region: (N, regions, 2 K)."""
    # relu(r - t) is max(r, t) - t, and there are far fewer numbers to take t from after averaging.
    above = weights @ responses.clip(THRESHOLD, np.inf)
    below = weights @ responses.clip(-np.inf, -THRESHOLD)
    return np.maximum(np.concatenate([above, -below], axis=2) - THRESHOLD, 0)


def pooled_features(images: Array, size: int, filters: Array, pooling: Array) -> Array:
    """The whole method: images (N, H, W, C) to features (N, regions * 2 K)."""
    # Two images and 64 filters at a time, so that the responses stay in the processor's cache.
    groups = [filters[:, i : i + 64] for i in range(0, filters.shape[1], 64)]

    def of_part(part: Array) -> Array:
        patches = normalise(extract_patches(part.astype(np.float32), size))
        pooled = [np.split(pool(patches @ group, pooling), 2, axis=2) for group in groups]
        above, below = zip(*pooled, strict=True)
        return np.sqrt(np.concatenate(above + below, axis=2)).reshape(len(part), -1)

    return in_parts(of_part, images, 2)


describe = pooled_features  # the name that the first release's lesson 12 calls it by


@dataclass(frozen=True, eq=False)
class PatchFeatures:
    """Images (N, H, W, C), from 0 to 255, to the principal coordinates of their features."""

    image_shape: Array  # H, W, C
    size: int  # of a patch's side
    filters: Array  # (size * size * C, k), already multiplied by the whitening matrix
    pooling: Array  # (regions, places)
    mean: Array  # (regions * 2 k,)
    directions: Array  # (regions * 2 k, keep)

    @classmethod
    def fit(
        cls,
        images: Array,
        k: int,
        size: int = 5,
        grid: int = 3,
        keep: int = 768,
        rounds: int = 10,
        seed: int = 0,
    ) -> Self:
        """Learn k filters by `rounds` of spherical k-means, and keep at most `keep` directions."""
        check_images(images)
        check_count("rounds", rounds, least=0)
        for name, count in {"k": k, "size": size, "grid": grid, "keep": keep}.items():
            check_count(name, count)
        if images.ndim != 4 or min(images.shape[1:3]) < size + grid - 1:
            raise ValueError(
                f"Patches of size {size} on a grid of {grid} need images (N, H, W, C) at least "
                f"{size + grid - 1} pixels high and wide, not shape {images.shape}."
            )
        rng = np.random.default_rng(seed)
        patches = normalise(random_patches(images, size, SAMPLE_PATCHES, rng))
        if not patches.std() > 0.1:
            raise ValueError(
                "These images have next to no contrast, or hold NaN. Pass the raw images, with "
                "values from 0 to 255."
            )
        whitening = whitening_matrix(patches)
        patches = patches @ whitening
        filters = random_filters(patches.shape[1], k, rng)
        for _ in range(rounds):
            filters = kmeans_step(patches, filters)
        filters = whitening @ filters

        H, W = images.shape[1:3]
        pooling = pooling_weights(H - size + 1, W - size + 1, grid)
        sample = images[rng.permutation(len(images))[:SAMPLE_IMAGES]]
        extract = partial(pooled_features, size=size, filters=filters, pooling=pooling)
        X = on_all_cores(extract, sample)
        project = Projection.fit(X, min(keep, *X.shape), whiten=0.35, seed=seed)
        directions = project.directions / project(X[:1000]).std()  # for a deviation near 1
        return cls(np.array(images.shape[1:]), size, filters, pooling, project.mean, directions)

    def __call__(self, images: Array) -> Array:
        check_images(images)
        if images.shape[1:] != (shape := tuple(self.image_shape.tolist())):
            raise ValueError(
                f"These features were fitted on images of shape {shape}, but were given shape "
                f"{images.shape}. Use images of that size, and pass one image as images[:1]."
            )

        def coordinates(part: Array) -> Array:
            X = pooled_features(part, self.size, self.filters, self.pooling)
            return (X - self.mean) @ self.directions

        return on_all_cores(coordinates, images)


def random_patches(images: Array, size: int, n: int, rng: np.random.Generator) -> Array:
    """n patches from random places in random images, as float32 rows."""
    windows = sliding_window_view(images, (size, size, images.shape[3]), axis=(1, 2, 3))
    image, row, col = (rng.integers(count, size=n) for count in windows.shape[:3])
    return windows[image, row, col].reshape(n, -1).astype(np.float32)


def random_filters(P: int, k: int, rng: np.random.Generator) -> Array:
    """k random columns of length 1: (P, k)."""
    filters = rng.standard_normal((P, k), np.float32)
    return filters / np.linalg.norm(filters, axis=0)
