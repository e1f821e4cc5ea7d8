"""Lesson 01: reading the bytes, and splitting the examples."""

import struct

import numpy as np

from course_lib.data import formats, splits
from course_lib.exercises.definition import Case, Exercise, Function
from course_lib.nn import Array
from course_tools.checker.comparing import as_array, require_form

Pair = tuple[Array, Array]


def idx_file(rng: np.random.Generator, *shape: int) -> bytes:
    header = struct.pack(f">4B{len(shape)}I", 0, 0, 8, len(shape), *shape)
    return header + rng.bytes(int(np.prod(shape)))


PARSE_IDX = Exercise(
    "parse_idx",
    "01",
    formats.parse_idx,
    lambda rng: [
        Case(idx_file(rng, 2, 2, 3)),
        Case(idx_file(rng, 3, 4, 2)),
        Case(idx_file(rng, 14), edge="a file of labels, which has one axis"),
        Case(idx_file(rng, 1, 3, 3), edge="a file of one picture"),
        Case(idx_file(rng, 300, 1, 2), edge="a file of 300 pictures"),
        Case(idx_file(rng, 70_000), edge="a file of 70,000 labels"),
        Case(idx_file(rng, 2, 2, 4, 3), edge="a file of colour pictures, which has four axes"),
    ],
    hints=[
        "Read the file in the order in which it was written: how many axes, then the size "
        "of each, then the data. Each answer tells you where the next part starts.",
        "raw[3] is the number of axes. The sizes start at byte 4 and take four bytes each, "
        "so where does the data start?",
        'np.frombuffer(raw, dtype, count, offset) reads both parts. The sizes have dtype ">u4" '
        "and the data np.uint8. Finish by giving the data its shape.",
    ],
)


def idx_sizes(raw: bytes, order: str = ">") -> tuple[int, ...]:
    return struct.unpack_from(f"{order}{raw[3]}I", raw, 4)


@PARSE_IDX.mistake(
    "sizes read little-endian",
    "Your sizes come out in the millions: a 2 is being read as 33,554,432. The four bytes are "
    "the right ones, read from the wrong end. IDX is big-endian: the biggest digit comes first.",
)
def little_endian(raw: bytes) -> Array:
    return formats.parse_idx(raw).reshape(idx_sizes(raw, "<"))


@PARSE_IDX.mistake(
    "header read as data",
    "There are more bytes than the shape has room for, because part of the header is being read "
    "as pixels. Count what comes before the data: the opening bytes, and then every size.",
    start=[0, 4, 7, 8, 12],
)
def header_as_data(raw: bytes, start: int) -> Array:
    return np.frombuffer(raw, np.uint8, offset=start).reshape(idx_sizes(raw))


@PARSE_IDX.mistake(
    "header length fixed at 16",
    "This reads a file of pictures, but not a file of labels. Labels have one axis instead of "
    "three, so their header is shorter. Let the file tell you how long its header is.",
    ndim=[3, None],
)
def fixed_header(raw: bytes, ndim: int | None) -> Array:
    shape = np.frombuffer(raw, ">u4", count=ndim or raw[3], offset=4)
    return np.frombuffer(raw, np.uint8, offset=16).reshape(shape)  # type: ignore[arg-type]


@PARSE_IDX.mistake(
    "opening bytes read as a size",
    "Your first size is 2051, which is the four opening bytes, 0, 0, 8, 3, read as one number. "
    "The sizes begin after those.",
)
def opening_as_size(raw: bytes) -> Array:
    return formats.parse_idx(raw).reshape(np.frombuffer(raw, ">u4", count=raw[3]))  # type: ignore[arg-type]


@PARSE_IDX.mistake(
    "data left flat",
    "You have the right bytes, but in one long row. The header told you how they are arranged, "
    "and that has not been used yet.",
)
def left_flat(raw: bytes) -> Array:
    return formats.parse_idx(raw).ravel()


@PARSE_IDX.mistake(
    "pixels read as signed",
    "The bright pixels come out negative: 200 is being read as -56. A pixel runs from 0 to 255, "
    "so its byte has no sign.",
)
def signed(raw: bytes) -> Array:
    return formats.parse_idx(raw).view(np.int8)


@PARSE_IDX.mistake(
    "one byte of each size",
    "This works until a size passes 255. You read only the last byte of each size, and MNIST's "
    "60,000 does not fit in one byte.",
)
def last_byte(raw: bytes) -> Array:
    return formats.parse_idx(raw).reshape([size % 256 for size in idx_sizes(raw)])


def cifar_file(rng: np.random.Generator, *labels: int) -> bytes:
    return b"".join(bytes([label]) + rng.bytes(3072) for label in labels)


PARSE_CIFAR = Exercise(
    "parse_cifar",
    "01",
    formats.parse_cifar,
    lambda rng: [
        Case(cifar_file(rng, 6, 9)),
        Case(cifar_file(rng, *rng.integers(10, size=4))),
        Case(cifar_file(rng, 7), edge="a file of one record"),
    ],
    hints=[
        "Every record has the same length, so the file is a table with a record in each row. "
        "Make that table first. Which column holds the labels?",
        "After its label, a record runs colour by colour, then row by row, then column by column. "
        "reshape can only cut the bytes up in the order in which they lie.",
        "Reshape the pixels to (N, 3, 32, 32), which is how they lie. Then use transpose to move "
        "the channel axis to the end, keeping rows before columns.",
    ],
    parts=("X", "y"),
)


@PARSE_CIFAR.mistake(
    "reshape instead of transpose",
    "The shape is right, but the pictures are scrambled: each pixel's red, green and blue are "
    "three neighbouring reds. In the file all the red comes first. reshape never moves a number; "
    "it only cuts the row up. Something has to move the colours to the end.",
)
def interleaved(raw: bytes) -> Pair:
    X, y = colours_first(raw)
    return X.reshape(-1, 32, 32, 3), y


@PARSE_CIFAR.mistake(
    "channel axis left first",
    "You have cut the bytes up just as they lie, (N, 3, 32, 32), which is the hard part. The "
    "course keeps the channel axis last, so one step remains.",
)
def colours_first(raw: bytes) -> Pair:
    X, y = formats.parse_cifar(raw)
    return X.transpose(0, 3, 1, 2), y


@PARSE_CIFAR.mistake(
    "rows and columns swapped",
    "The colours are right, but every picture is lying on its side: its rows have become its "
    "columns. When the channel axis moves to the end, the other two must keep their order.",
)
def on_its_side(raw: bytes) -> Pair:
    X, y = formats.parse_cifar(raw)
    return X.swapaxes(1, 2), y


@PARSE_CIFAR.mistake(
    "label byte not counted",
    "The file will not divide into your records, because they are one byte short. A record holds "
    "something besides its 3,072 colour values.",
)
def no_label_byte(raw: bytes) -> Array:
    return np.frombuffer(raw, np.uint8).reshape(-1, 3072)


@PARSE_CIFAR.mistake(
    "label taken from the end",
    "Your labels are really the last blue value of each picture, and every pixel is one place "
    "out. Look again at which end of a record the label is.",
)
def label_last(raw: bytes) -> Pair:
    records = np.frombuffer(raw, np.uint8).reshape(-1, 3073)
    return formats.parse_cifar(np.roll(records, 1, axis=1).tobytes())


def observe_split(fn: Function, n: int, n_val: int, seed: int) -> dict[str, bool]:
    result = fn(n, n_val, seed)
    if isinstance(result, tuple | list) and len(result) == 2:
        # An empty list has no dtype of its own, and numpy would make it floats.
        result = tuple(as_array(part) if np.size(part) else np.zeros(0, int) for part in result)
    require_form(result, splits.split_indices(n, n_val, seed), SPLIT_INDICES.parts)
    train, val = result
    scattered = bool((np.diff(np.sort(val)) > 1).sum() > 3)
    differs = not np.array_equal(val, fn(n, n_val, seed + 1)[1])
    return {
        "no row is in both parts": not set(train) & set(val),
        "every row from 0 to n - 1 is used once": sorted([*train, *val]) == list(range(n)),
        "the validation rows are picked at random": scattered or n_val == 0,
        "the same seed gives the same split": np.array_equal(val, fn(n, n_val, seed)[1]),
        "another seed gives another split": differs or n_val == 0,
    }


SPLIT_INDICES = Exercise(
    "split_indices",
    "01",
    splits.split_indices,
    lambda rng: [
        Case(100, 30, 0),
        Case(int(rng.integers(150, 250)), int(rng.integers(60, 75)), int(rng.integers(1, 99))),
        Case(12, 0, 1, edge="no validation rows at all"),
    ],
    hints=[
        "Think of a pack of cards numbered 0 to n - 1: shuffle it once, then cut it once.",
        "np.random.default_rng(seed) makes a generator, and its permutation method shuffles.",
        "Slice the one shuffled array at n_val. The piece with n_val entries is for validation, "
        "and is returned second.",
    ],
    parts=("the training part", "the validation part"),
    observe=observe_split,
)


@SPLIT_INDICES.mistake(
    "split not shuffled",
    "The sizes are right, but the validation rows are one unbroken run. If the file were sorted "
    "by class, whole classes would be missing from training. Mix the rows before you cut.",
)
def unshuffled(n: int, n_val: int, seed: int) -> Pair:
    return np.arange(n_val, n), np.arange(n_val)


@SPLIT_INDICES.mistake(
    "training and validation overlap",
    "Some rows are in both parts, so the net would be examined on questions that it has "
    "practised. That happens when each part is drawn separately, or when rows are drawn with "
    "repeats, or when both slices start from the same end. Deal each row exactly once.",
)
def overlapping(n: int, n_val: int, seed: int) -> Pair:
    order = np.random.default_rng(seed).permutation(n)
    return order[: n - n_val], order[:n_val]


@SPLIT_INDICES.mistake(
    "cut counted from the end",
    "This works until n_val is 0, and then every row goes to validation. -0 is just 0, so "
    "[:-n_val] is empty and [-n_val:] is everything. Count the place of the cut from the start.",
)
def from_the_end(n: int, n_val: int, seed: int) -> Pair:
    order = np.random.default_rng(seed).permutation(n)
    return order[:-n_val], order[-n_val:]


@SPLIT_INDICES.mistake(
    "split not seeded",
    "It is a good split, but a different one at every call, so yesterday's validation pictures "
    "would be today's training pictures. The shuffle has to come from `seed`.",
)
def unseeded(n: int, n_val: int, seed: int) -> Pair:
    order = np.random.default_rng().permutation(n)
    return order[n_val:], order[:n_val]


@SPLIT_INDICES.mistake(
    "seed fixed in the code",
    "The split is the same whatever seed is passed in. Is there a number in your code where the "
    "argument should be?",
)
def fixed_seed(n: int, n_val: int, seed: int) -> Pair:
    return splits.split_indices(n, n_val, 0)


@SPLIT_INDICES.mistake(
    "training and validation swapped",
    "Your training part has n_val rows, and validation has all the rest. The two have changed "
    "places: training comes first, and gets what validation leaves.",
)
def swapped(n: int, n_val: int, seed: int) -> Pair:
    return splits.split_indices(n, n - n_val, seed)
