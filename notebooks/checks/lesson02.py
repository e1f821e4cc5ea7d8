"""Lesson 02: flattening, centring and scaling."""

import numpy as np

from course_lib.data import preprocessing
from course_lib.exercises.definition import Case, Exercise
from course_lib.nn import Array

Pair = tuple[Array, Array]


def center(X_train: Array, X_other: Array) -> Pair:
    """Both arrays, less the mean training image."""
    mean = X_train.mean(axis=0)
    return X_train - mean, X_other - mean


def scale(X_train: Array, X_other: Array) -> Pair:
    """Both arrays, divided by one number: the standard deviation of all the training values."""
    std = X_train.std()
    return X_train / std, X_other / std


FLATTEN = Exercise(
    "flatten",
    "02",
    preprocessing.flatten,
    lambda rng: [
        Case(rng.integers(256, size=(2, 2, 3, 1), dtype=np.uint8)),
        Case(rng.integers(256, size=(4, 2, 3, 3), dtype=np.uint8)),
        Case(rng.integers(256, size=(1, 2, 2, 3), dtype=np.uint8), edge="a single picture"),
    ],
    hints=[
        "Two things change, the shape and the type of number. The values and their order do not.",
        "Keep the first axis, which counts the pictures. reshape works out one size for you if you "
        "give it as -1.",
        "After the reshape, astype makes a copy in another type. The course trains in np.float32.",
    ],
    shortcuts=[preprocessing.Centering.__call__],
)


@FLATTEN.mistake(
    "pixels left as uint8",
    "The shape is right, but the numbers are still bytes. The next step is a subtraction, and in "
    "bytes 10 - 20 is 246. They need a type that can hold negatives and fractions.",
)
def still_bytes(images: Array) -> Array:
    return images.reshape(len(images), -1)


@FLATTEN.mistake(
    "all pictures in one row",
    "You have flattened the whole batch into one row, so nothing says where one picture ends and "
    "the next begins. Each picture needs a row of its own.",
    dtype=[np.uint8, np.float32],
    shape=[(-1,), (1, -1)],
)
def one_row(images: Array, dtype: type, shape: tuple[int, ...]) -> Array:
    return images.reshape(shape).astype(dtype)


@FLATTEN.mistake(
    "scaled while flattening",
    "The shape is right, but the values have been divided by 255. Scaling is a later step, with "
    "an exercise of its own. Here a pixel of 200 should come out as 200.0.",
)
def scaled(images: Array) -> Array:
    return preprocessing.flatten(images) / 255


@FLATTEN.mistake(
    "colour axis forgotten",
    "This works for grey pictures and not for colour ones. A row has to hold every number in the "
    "picture, and height times width counts only the pixels.",
    rows=[-1, None],
)
def no_colours(images: Array, rows: int | None) -> Array:
    N, H, W, _ = images.shape
    return images.reshape(rows or N, H * W).astype(np.float32)


@FLATTEN.mistake(
    "picture size fixed in the code",
    "Your row length is that of one data set. The same function has to serve digits, photographs "
    "and the tiny pictures that this check uses, so take the sizes from the array.",
    D=[784, 3072],
    rows=[-1, None],
)
def fixed_size(images: Array, D: int, rows: int | None) -> Array:
    return images.reshape(rows or len(images), D)


def two_splits(rng: np.random.Generator) -> list[Case]:
    def pixels(*shape: int) -> Array:
        values = rng.integers(10, size=shape).astype(np.float32)
        values[0] = (values[-1] + rng.integers(1, 10, shape[1])) % 10  # so that every pixel varies
        return values

    return [
        Case(pixels(2, 3), pixels(2, 3)),
        Case(pixels(5, 4), pixels(3, 4)),
        Case(pixels(4, 3) / 255, pixels(2, 3) / 255, edge="pixels that are all below 1"),
        Case(pixels(5, 2).astype(int), pixels(3, 2).astype(int), edge="arrays of integers"),
        Case(pixels(4, 3), pixels(1, 3), edge="a single picture in X_other"),
        Case(pixels(4, 3) * (np.arange(3) > 0), pixels(2, 3), edge="a pixel that never changes"),
    ]


CENTER = Exercise(
    "center",
    "02",
    center,
    two_splits,
    hints=[
        "There is only one mean image. Which of the two arrays is allowed a say in it?",
        "X_train is (N, D) and the mean image is (D,), so the axis that you average over is the "
        "one that disappears.",
        "Keep the mean in a variable, and subtract it from each array with -, which makes a new "
        "array, rather than -=, which overwrites the old one.",
    ],
    parts=("the centred X_train", "the centred X_other"),
    shortcuts=[preprocessing.Centering.__call__],
)


@CENTER.mistake(
    "each split centred on its own mean",
    "X_other has been centred on its own mean. Then a picture would be treated differently "
    "according to the company it came in, and one that came alone would turn into all zeros. "
    "Whatever was done to the training pictures must be done, unchanged, to every later one.",
)
def own_mean(X_train: Array, X_other: Array) -> Pair:
    return X_train - X_train.mean(axis=0), X_other - X_other.mean(axis=0)


@CENTER.mistake(
    "mean leaks from held-out data",
    "Your mean is taken over both arrays together. That is leakage: the held-out pictures have "
    "shaped what the net trains on, so they are no longer quite unseen.",
)
def pooled_mean(X_train: Array, X_other: Array) -> Pair:
    mean = np.concatenate([X_train, X_other]).mean(axis=0)
    return X_train - mean, X_other - mean


@CENTER.mistake(
    "one mean for all pixels",
    "You subtract one number from everything. The mean image has a number for each pixel, since "
    "a corner and the middle differ in their usual brightness. Which axis should be averaged?",
)
def one_number(X_train: Array, X_other: Array) -> Pair:
    return X_train - X_train.mean(), X_other - X_train.mean()


@CENTER.mistake(
    "mean along the wrong axis",
    "You average along each row, which gives the brightness of each picture. The mean image runs "
    "the other way: for each pixel, the average over all the pictures.",
    keepdims=[True, False],
)
def wrong_axis(X_train: Array, X_other: Array, keepdims: bool) -> Pair:
    mean = X_train.mean(axis=1, keepdims=keepdims)  # type: ignore[call-overload]
    return X_train - mean, X_other - mean


@CENTER.mistake(
    "X_other not centred",
    "X_other comes back as it went in. Either nothing is subtracted from it, or the mean is "
    "taken again after X_train has been centred, when it is all zeros.",
)
def mean_lost(X_train: Array, X_other: Array) -> Pair:
    X_train = X_train - X_train.mean(axis=0)
    return X_train, X_other - X_train.mean(axis=0)


@CENTER.mistake(
    "centring in place",
    "The numbers are right, but you have overwritten the arrays that you were given. Run the "
    "cell a second time and the mean would be all zeros, with the real one lost for good. "
    "Leave the originals as they are, and return new arrays.",
)
def in_place(X_train: Array, X_other: Array) -> Pair:
    mean = X_train.mean(axis=0)
    X_train -= mean
    X_other -= mean
    return X_train, X_other


SCALE = Exercise(
    "scale",
    "02",
    scale,
    two_splits,
    hints=[
        "This has the same pattern as center: measure something on the training pictures, then "
        "apply it to both arrays.",
        "An array's std method, given no axis, returns one number for all its values. Keep that "
        "number in a variable before you divide anything by it.",
    ],
    parts=("the scaled X_train", "the scaled X_other"),
)


@SCALE.mistake(
    "each split scaled by its own deviation",
    "X_other has been divided by its own deviation, so one pixel value would mean one thing in "
    "training and another afterwards. Measure once, on the training pictures.",
)
def own_spread(X_train: Array, X_other: Array) -> Pair:
    return X_train / X_train.std(), X_other / X_other.std()


@SCALE.mistake(
    "each pixel scaled separately",
    "Each pixel is divided by its own deviation. Think of a corner that is always black: "
    "its deviation is zero, and nothing can be divided by zero. Here one number serves the "
    "whole array.",
    tiny=[0, 1e-8],
)
def per_pixel(X_train: Array, X_other: Array, tiny: float) -> Pair:
    std = X_train.std(axis=0) + tiny
    return X_train / std, X_other / std


@SCALE.mistake(
    "divides by the variance",
    "You divide by the variance, which is the deviation squared. The values should end up with a "
    "deviation of exactly 1, and these are shrunk twice over.",
)
def variance(X_train: Array, X_other: Array) -> Pair:
    return X_train / X_train.var(), X_other / X_train.var()


@SCALE.mistake(
    "mean taken to be zero",
    "This is right for a table that has been centred, and this one has not. The deviation measures "
    "distances from the mean, so subtract the mean before you square, or let numpy's std do it.",
)
def from_zero(X_train: Array, X_other: Array) -> Pair:
    size = np.sqrt((X_train**2).mean())
    return X_train / size, X_other / size


@SCALE.mistake(
    "centred as well as scaled",
    "You subtract a mean as well as dividing. The two together are standardisation, but centring "
    "has a function of its own. This one only divides, so a value of 0 should stay 0.",
    axis=[None, 0],
)
def centred_too(X_train: Array, X_other: Array, axis: int | None) -> Pair:
    mean, std = X_train.mean(axis=axis), X_train.std()
    return (X_train - mean) / std, (X_other - mean) / std


# A guard of 1e-8 is lost in float32's rounding on any table of pixels, so that answer is right.
@SCALE.mistake(
    "guard that changes the result",
    "You add a small number to the deviation, and it is large enough to change the result when "
    "the pixels are small. No guard is needed here: the deviation of a whole table is zero only "
    "if every number in it is the same.",
    guard=[1e-6, 1e-5, 1e-4, 1e-3],
)
def guarded(X_train: Array, X_other: Array, guard: float) -> Pair:
    std = X_train.std() + guard
    return X_train / std, X_other / std


@SCALE.mistake(
    "divides by 255",
    "Dividing by 255 is a common way to scale pixels, but does not give them a deviation of 1. "
    "This function should measure its divisor from the training pictures.",
)
def by_255(X_train: Array, X_other: Array) -> Pair:
    return X_train / 255, X_other / 255


@SCALE.mistake(
    "X_other not scaled",
    "X_other comes back as it went in. Either it is never divided, or the deviation is measured "
    "again after X_train has been scaled, when it is exactly 1.",
)
def spread_lost(X_train: Array, X_other: Array) -> Pair:
    return X_train / X_train.std(), X_other
