"""Lesson 12: patches, their contrast, and k-means."""

import numpy as np

from course_lib.data.features import extract_patches, kmeans_step, normalise, random_filters
from course_lib.exercises.definition import Case, Exercise, Function, Wrong, numbers
from course_lib.nn import Array


def counting(*shape: int) -> Array:
    """Images whose pixels count upwards, so that each shows where it came from."""
    return np.arange(np.prod(shape), dtype=float).reshape(shape)


EXTRACT_PATCHES = Exercise(
    "extract_patches",
    "12",
    extract_patches,
    lambda rng: [
        Case(counting(1, 3, 4, 1), 2),
        Case(counting(2, 5, 4, 3), 2),
        Case(numbers(rng, 3, 6, 7, 3), 3),
        Case(counting(2, 3, 3, 1), 3, edge="a patch as large as the picture"),
    ],
    hints=[
        "Loop over the patch's top row and, inside that, its left column. One slice takes that "
        "patch from all N pictures at once.",
        "A patch fits in H - size + 1 places down and W - size + 1 across. Flatten each to "
        "(N, size * size * C), and np.stack(..., axis=1) puts a list of them together.",
    ],
)


def cut(images: Array, size: int, spare: int = 1, step: int = 1, by_column: bool = False) -> Array:
    tops, lefts = (range(0, n - size + spare, step or size) for n in images.shape[1:3])
    places = [(top, left) for top in tops for left in lefts]
    places.sort(key=lambda place: place[by_column])
    patches = [images[:, r : r + size, c : c + size].reshape(len(images), -1) for r, c in places]
    return np.stack(patches, axis=1)


EXTRACT_PATCHES.mistake(
    "last places missed",
    "The patches along the bottom and the right edge are missing. In a row of 4 pixels, in how "
    "many places does a patch of 2 fit?",
    spare=[0],
)(cut)

EXTRACT_PATCHES.mistake(
    "patches do not overlap",
    "You cut the picture into tiles. We want the patch at every place, so neighbours overlap: "
    "the window moves one pixel at a time.",
    step=[0],
)(cut)

EXTRACT_PATCHES.mistake(
    "places in column order",
    "These are the right patches, but they run down each column in turn. Reading order goes "
    "along the top row first. Which of your loops is the outer one?",
    by_column=[True],
)(cut)


@EXTRACT_PATCHES.mistake(
    "colours first",
    "Each patch has the right values, but all of its red comes first, then all of its green. "
    "Flatten a patch as lesson 02 flattened a picture, with each pixel's colours together.",
)
def colours_first(images: Array, size: int) -> Array:
    patches = extract_patches(images, size)
    return patches.reshape(*patches.shape[:2], size * size, -1).mT.reshape(patches.shape)


NORMALISE = Exercise(
    "normalise",
    "12",
    normalise,
    lambda rng: [
        Case(np.array([[0.0, 10, 50], [100, 104, 102]])),
        Case(rng.integers(256, size=(2, 3, 4)).astype(float)),
        Case(rng.integers(256, size=(3, 5)), edge="patches of integers"),
        Case(np.full((2, 4), 200.0), edge="a flat patch"),
    ],
    hints=[
        "Each patch has a mean and a variance of its own, taken over its own values. Those lie "
        "along the last axis, whether there are two axes or three.",
        ".mean and .var both take axis=-1, the last axis, and keepdims=True, which lets the result "
        "be subtracted or divided by. The 10 is added to the variance, before the square root.",
    ],
)


def standardise(
    patches: Array,
    axis: int | None = -1,
    spread: Function = lambda v: np.sqrt(v + 10),
    keepdims: bool = True,
) -> Array:
    variances = patches.var(axis, keepdims=keepdims)  # type: ignore[call-overload]
    return (patches - patches.mean(axis, keepdims=True)) / spread(variances)


NORMALISE.mistake(
    "averaged across patches",
    "Your mean and variance mix different patches. Lesson 02 did average across examples, but "
    "here each patch loses its own brightness and contrast. Its values lie along the last axis.",
    axis=[0, 1, None],
)(standardise)

NORMALISE.mistake(
    "the 10 misplaced",
    "The centring is right, and the divisor nearly. The 10 is added to the variance, and the "
    "square root is taken of that sum. Without it, a flat patch would be 0 / 0.",
    spread=[np.sqrt, lambda v: np.sqrt(v) + 10],
)(standardise)

NORMALISE.mistake(
    "deviation for variance",
    "You have the standard deviation where the variance belongs, so a root is taken twice. The "
    "variance is the deviation squared: .var gives it, where .std gives the deviation.",
    spread=[lambda v: np.sqrt(np.sqrt(v) + 10)],
)(standardise)

NORMALISE.mistake(
    "keepdims missing",
    "A mean or variance has lost the axis that it was taken along, so it no longer lines up with "
    "the patches. Give each of them keepdims=True.",
    keepdims=[False],
)(standardise)

NORMALISE.mistake(
    "divided by the variance",
    "The variance is in squared units, so dividing by it makes a strong patch fainter than a "
    "weak one. The contrast of a patch is a standard deviation.",
    spread=[lambda v: v + 10],
)(standardise)


def move_centroids(points: Array, centroids: Array) -> Array:
    """New centroids (K, D), from points (N, D) and the old centroids, which stay as they are."""
    distances = ((points[:, None] - centroids) ** 2).sum(axis=2)
    nearest = distances.argmin(axis=1)
    moved = centroids.astype(float)
    for k in np.unique(nearest):
        moved[k] = points[nearest == k].mean(axis=0)
    return moved


def clouds(rng: np.random.Generator) -> list[Case]:
    points = np.array([[1.0, 1], [1, 3], [4, 2], [7, 4], [8, 8], [9, 6]])
    return [
        Case(points, np.array([[2.0, 5], [5, 3]])),
        Case(np.array([[0.0, 0], [4, 0], [2, 3]]), np.array([[3.0, 0], [2, 2]])),
        Case(numbers(rng, 40, 4), numbers(rng, 3, 4) / 2),
        Case(points, np.array([[2.0, 2], [-9, 20], [8, 5]]), edge="a centroid that wins no point"),
        Case(points, np.array([[0.0, 3], [2, 3]]), edge="points equally near to two centroids"),
    ]


MOVE_CENTROIDS = Exercise(
    "move_centroids",
    "12",
    move_centroids,
    clouds,
    hints=[
        "First find, for each point, the number of its nearest centroid. For one point, "
        "centroids - point has a row for each centroid: square it, and add along the rows.",
        "With those numbers in an array `nearest`, the mask nearest == k picks out the points "
        "of centroid k. Their mean should still have D coordinates.",
        "Start the result as a copy of the centroids, and replace only those that won a point.",
    ],
)


def clustered(
    points: Array,
    centroids: Array,
    distance: Function = lambda point, centroids: ((point - centroids) ** 2).sum(axis=1),
    centre: Function = lambda won: won.mean(axis=0),
    idle: float = 1,
) -> Array:
    nearest = np.array([distance(point, centroids).argmin() for point in points])
    moved = idle * centroids
    for k in np.unique(nearest):
        moved[k] = centre(points[nearest == k])
    return moved


MOVE_CENTROIDS.mistake(
    "not the straight-line distance",
    "Some points go to the wrong centroid. The distance is that along a straight line: square "
    "the difference in each coordinate, and then add.",
    distance=[
        lambda point, centroids: np.abs(point - centroids).sum(axis=1),
        lambda point, centroids: (point - centroids).sum(axis=1) ** 2,
    ],
)(clustered)

MOVE_CENTROIDS.mistake(
    "coordinates averaged together",
    "All the coordinates of each new centroid are equal, because the mean has run over both axes. "
    "Average over the points, and keep the coordinates apart.",
    centre=[np.mean],
)(clustered)

MOVE_CENTROIDS.mistake(
    "idle centroid lost",
    "A centroid that wins no point has become zero or NaN, since there is nothing to average. It "
    "should stay where it was.",
    idle=[0, np.nan],
)(clustered)


def kmeans_cases(rng: np.random.Generator) -> list[Case]:
    def drawn(N: int, P: int, K: int) -> tuple[Array, Array]:
        return rng.normal(size=(N, P)), random_filters(P, K, rng).astype(float)

    return [
        Case(np.array([[2.0, 1, 1], [-3, 1, 0], [0.5, 2, -1], [1, -2, 0]]), np.eye(3, 2)),
        Case(*drawn(12, 4, 3)),
        Case(*drawn(2, 3, 5), edge="filters that win no patch"),
    ]


def observe_filters(fn: Function, patches: Array, filters: Array) -> Array:
    before = filters.copy()
    result = fn(patches, filters)
    if not np.array_equal(filters, before):
        raise Wrong(
            "filters not copied",
            "The caller's filters have been changed. `totals = filters` only gives the same array "
            "a second name, so adding to the totals alters the filters. Start from filters.copy().",
        )
    return result


KMEANS_STEP = Exercise(
    "kmeans_step",
    "12",
    kmeans_step,
    kmeans_cases,
    hints=[
        "patches @ filters gives every response, (N, K). A patch's winner is the column whose "
        "response is largest in size, whichever its sign.",
        "Start the totals as a copy of the filters. Then, for each patch, add response × patch to "
        "its winner's column. A loop is fine.",
        "np.linalg.norm(totals, axis=0) gives the length of each column.",
    ],
    observe=observe_filters,
)


def regroup(
    patches: Array,
    filters: Array,
    strength: Function = np.abs,
    weight: Function = float,
    old: float = 1,
    length: Function = lambda totals: np.linalg.norm(totals, axis=0),
) -> Array:
    totals = old * filters
    for patch, responses in zip(patches, patches @ filters, strict=True):
        winner = strength(responses).argmax()
        totals[:, winner] += weight(responses[winner]) * patch
    return totals / length(totals)


KMEANS_STEP.mistake(
    "negative responses lose",
    "Your winner is the filter with the highest response. But a strongly negative response is a "
    "good match too: the same edge, with dark and light swapped.",
    strength=[lambda responses: responses],
)(regroup)

KMEANS_STEP.mistake(
    "patches not weighted by their response",
    "The winners are right, but a patch and its negative would cancel in your totals. Multiply "
    "each patch by its response, sign and all, so that they agree.",
    weight=[lambda response: 1, abs],
)(regroup)

KMEANS_STEP.mistake(
    "old filter left out",
    "Your totals start from zero. A filter that wins no patch would then have length 0, and "
    "dividing by that gives NaN. Start each total from the filter as it was.",
    old=[0],
)(regroup)

KMEANS_STEP.mistake(
    "filters not of length 1",
    "The totals are right, but the columns do not have length 1. A longer filter answers more "
    "loudly to everything, and would soon win every patch. Scale each column by its own length.",
    length=[lambda t: 1, np.linalg.norm, lambda t: np.linalg.norm(t, axis=1, keepdims=True)],
)(regroup)
