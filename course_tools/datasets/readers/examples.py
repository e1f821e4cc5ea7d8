"""What every reader ends with: uint8 images, and labels numbered from 0."""

import zlib

import numpy as np

from course_lib.data import DataError
from course_lib.data.splits import Split
from course_lib.nn import Array
from course_tools.datasets.catalogue import CHECKSUMS, DIGITS, SETS
from course_tools.datasets.readers.pixels import to_images
from course_tools.datasets.splitting import Examples

MAX_CLASSES = 10_000


def to_labels(where: object, labels: Array, n: int) -> Array:
    """One whole number or name for each of n images, from that, a column, or one-hot rows."""
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    elif labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)
    if labels.shape != (n,):
        raise DataError(
            f"{where} has {n:,} images but labels of shape {labels.shape}. Each image needs one "
            "label: check that the images and the labels come from the same set."
        )
    if labels.dtype.kind in "SU":
        return labels.astype(str)
    if labels.dtype.kind in "biuf" and (np.abs(labels) < 2**53).all() and not (labels % 1).any():
        return labels.astype(np.int64)
    raise DataError(f"{where} has labels that are not classes. Use whole numbers or names.")


def known_sets(splits: dict[str, Split]) -> list[str | None]:
    """For the training images and labels, then the test's: the well-known set each is from."""
    arrays = [array for name in ("train", "test") for array in splits.get(name, ())]
    crcs = [zlib.crc32(np.ascontiguousarray(array, np.uint8).data) for array in arrays]
    return [next((name for name in CHECKSUMS if crc in CHECKSUMS[name]), None) for crc in crcs]


def from_arrays(where: object, parts: dict[str, tuple[Array, Array]]) -> Examples:
    """From each split's images and labels, in any shape and range that people save them."""
    images = to_images(where, {name: X for name, (X, _) in parts.items()})
    labels = {name: to_labels(where, y, len(images[name])) for name, (_, y) in parts.items()}
    if len(shapes := {X.shape[1:] for X in images.values()}) > 1:
        raise DataError(f"{where} mixes images of shapes {sorted(shapes)}. Give all one size.")
    return recognise(where, numbered(where, images, labels))


def numbered(where: object, images: dict[str, Array], labels: dict[str, Array]) -> Examples:
    """Number the classes in order."""
    values = np.unique(labels["train"]).tolist()
    if not 2 <= len(values) <= MAX_CLASSES:
        raise DataError(
            f"{where} has {len(values):,} different label(s), starting with {values[0]!r}. "
            f"A classifier needs 2 to {MAX_CLASSES:,} classes: check what is taken as the label."
        )
    if all(isinstance(value, str) and value.isdecimal() for value in values):
        values.sort(key=int)
    numbers = {value: label for label, value in enumerate(values)}
    splits = {}
    for name, y in labels.items():
        present, rows = np.unique(y, return_inverse=True)
        if unseen := [value for value in present.tolist() if value not in numbers]:
            raise DataError(
                f"{where} has the class {unseen[0]!r} in its {name} split but not in its training "
                "split. Spell it the same in both, add training images of it, or remove it."
            )
        y = np.array([numbers[value] for value in present.tolist()], np.int64)[rows]
        splits[name] = Split(np.ascontiguousarray(images[name]), y)
    return Examples(splits, [str(value) for value in values])


def recognise(where: object, examples: Examples) -> Examples:
    """A copy of MNIST or Fashion-MNIST gets that set's class names and validation images."""
    shape = examples.splits["train"].X.shape[1:]
    if tuple(examples.classes) != DIGITS or shape != SETS["mnist"].image_shape:
        return examples
    found = known_sets(examples.splits)
    if len(titles := {SETS[name].title for name in found if name}) > 1:
        raise DataError(
            f"{where} mixes files of {' and '.join(sorted(titles))}, which have the same names. "
            "Download each set again, into a folder of its own."
        )
    if found[1] is None:
        return examples
    entry = SETS[found[1]]
    whole = len(examples.splits["train"].y) == entry.n_train
    return Examples(examples.splits, list(entry.classes), entry.n_val if whole else None)
