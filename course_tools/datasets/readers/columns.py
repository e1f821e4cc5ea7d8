"""Which columns of a table are its pixels, and which is its label."""

import re

import numpy as np

from course_lib.data import DataError
from course_lib.nn import Array
from course_tools.datasets.readers.labels import LABEL, ROW_NUMBER, SPLIT
from course_tools.datasets.readers.messages import USE_ARRAYS, bad_layout
from course_tools.datasets.readers.pixels import channels_of
from course_tools.datasets.readers.rows import number


class Unlabelled(DataError):
    """Pixels alone, as in a competition's test.csv."""


def counts_up(values: Array) -> bool:
    return bool((np.diff(values) == 1).all())


def is_header(cells: list[str]) -> bool:
    """Mostly words, or the 0, 1, 2... by which pandas names columns that have no names."""
    inner = np.array([number(cell) for cell in cells[2:-1] if not LABEL.fullmatch(cell)])
    if not len(inner):
        return True
    return bool(np.isnan(inner).mean() > 0.5 or (inner[0] <= 3 and counts_up(inner)))


def read_header(where: object, names: dict[int, str]) -> tuple[int | None, list[int]]:
    """The label's column if it is named, and the columns that have a number in their name."""
    columns = [i for i, name in names.items() if not ROW_NUMBER.fullmatch(name)]
    pixels = [i for i in columns if re.search(r"\d", names[i])]
    others = [i for i in sorted(set(columns) - set(pixels)) if not SPLIT.fullmatch(names[i])]
    labels = [i for i in others if LABEL.fullmatch(names[i])] or others
    labels = [i for i in labels if not names[i].endswith("name")] or labels
    if len(labels) > 1:
        raise bad_layout(
            f"{where}: the label could be any of {[names[i] for i in labels[:5]]}. Head one "
            'column "label", and have a column for each pixel, headed pixel0, pixel1 and so on.'
        )
    return (labels[0] if labels else None), in_order(pixels, names)


def in_order(columns: list[int], names: dict[int, str]) -> list[int]:
    """Undo an alphabetical sort, which gives pixel1, pixel10, pixel100..., or any shuffle."""
    given = [names[i] for i in columns]
    keys = {i: tuple(map(int, re.findall(r"\d+", names[i]))) for i in columns}
    patterns = {re.sub(r"\d+", "#", name) for name in given}
    alike = len(patterns) == 1 and len(set(given)) == len(given)
    # With two numbers in a name, only the file's own order says which of them is the row.
    if alike and (len(keys[columns[0]]) == 1 or given == sorted(given)):
        return sorted(columns, key=keys.__getitem__)
    return columns


def looks_like_labels(column: Array, neighbour: Array) -> bool:
    """Small whole numbers that vary, unlike a blank corner, and unlike the pixel beside them."""
    values, counts = np.unique(column, return_counts=True)
    small = values[0] >= -1 and values[-1] <= 100 and not (values % 1).any()
    varied = counts.max() <= 0.9 * len(column)
    return bool(small and varied and not np.isclose(column.mean(), neighbour.mean(), rtol=0.25))


def find_label(where: object, table: Array) -> tuple[int, slice]:
    """The label's column and the pixels', where no header says: it is the first or the last."""
    n, start = table.shape[1], 0
    if channels_of(n - 2) and len(np.unique(table[:, 0], equal_nan=False)) == len(table):
        start = 1  # row numbers
    has_row_numbers = len(table) > 20 and counts_up(table[:, 0])
    if channels_of(n) or (channels_of(n - 1) and has_row_numbers):
        raise Unlabelled(
            f"{where} has pixels but no labels, like a competition's test.csv. Give the training "
            'file; or, if it does have labels, head their column "label".\n' + USE_ARRAYS
        )
    check_pixel_count(where, n - start - 1)
    first, last = (bool(np.isnan(table[:, i]).mean() > 0.05) for i in (start, -1))  # names
    if not (first or last):
        first = looks_like_labels(table[:, start], table[:, start + 1])
        last = looks_like_labels(table[:, -1], table[:, -2])
    if first == last:
        raise bad_layout(
            f"{where} does not show whether the label is in the first column or the last. "
            'Add a header: "label" above the labels, and pixel0, pixel1 and so on above the rest.'
        )
    return (start, slice(start + 1, n)) if first else (n - 1, slice(start, n - 1))


def check_pixel_count(where: object, n: int) -> None:
    if not channels_of(n):
        raise bad_layout(
            f"{where} has {n:,} columns of pixels, which do not make a square image. Remove any "
            "other columns."
        )
