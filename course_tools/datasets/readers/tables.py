"""CSV files with an image on each row: a label and the pixels, with or without a header."""

import itertools
import math
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from course_lib.data import DataError
from course_lib.nn import Array
from course_lib.progress import progress_bar
from course_tools.datasets.readers import columns, idx, labels, pixels, rows
from course_tools.datasets.readers.examples import from_arrays
from course_tools.datasets.readers.listing import File
from course_tools.datasets.readers.messages import bad_layout, several, some_of
from course_tools.datasets.readers.rows import Row, number
from course_tools.datasets.readers.split_names import split_of
from course_tools.datasets.splitting import Examples, Size
from course_tools.storage.files import check_size

MIN_PIXELS = 16  # among other files, a table of fewer numbers a row is about something else
SAMPLE = 20  # rows, from which the layout is worked out

Parts = dict[str, tuple[Array, Array]]  # for each split, its pixels and labels


def claim(files: list[File]) -> list[File]:
    """If any table holds pixels: those that do, and any damaged one that is named for a split."""
    tables = {file: holds_pixels(file) for file in files if rows.is_table(file)}
    if not any(tables.values()):
        return []
    return [f for f, holds in tables.items() if holds or (holds is None and split_of(f))]


def holds_pixels(file: File) -> bool | None:
    """None if it cannot be read."""
    try:
        start = list(spread_out(rows.rows_of(file, start_only=True)))
    except DataError:
        return None
    counts = [sum(not math.isnan(number(cell)) for cell in cells[:100]) for _, cells in start]
    return max(counts, default=0) >= MIN_PIXELS


def read(where: Path, files: list[File], size: Size | None) -> Examples:
    """One table, or a train.csv with the val.csv and test.csv beside it."""
    if len(files) == 1:
        files[0].used = True
        return from_arrays(files[0], read_table(files[0], "train"))
    parts: Parts = {}
    for file in files:
        if not (split := split_of(file)):
            continue
        try:
            found = read_table(file, split)
        except columns.Unlabelled:
            if split == "train":
                raise
            continue
        if found.keys() & parts.keys():
            raise several(where, files)
        parts |= found
        file.used = True
    if "train" not in parts:
        raise several(where, files)
    return from_arrays(where, parts)


def values_in(cell: str) -> list[str]:
    return cell.strip("[] ").replace(", ", " ").split()


def spread_out(table: Iterator[Row]) -> Iterator[Row]:
    """The rows, with a cell for each pixel even where one cell held them all, as in FER2013."""
    start = list(itertools.islice(table, SAMPLE))
    packed = [
        (column, len(values))
        for _, cells in start
        for column, cell in enumerate(cells[:100])
        if len(values := values_in(cell)) >= 4 and not np.isnan(list(map(number, values))).any()
    ]
    if not packed:
        yield from itertools.chain(start, table)
        return
    column, n_pixels = packed[0]
    for line, cells in itertools.chain(start, table):
        if len(cells) > column:
            is_heading = cells[column][:1].isalpha() and sum(map(bool, cells)) > 1
            spread = (
                [f"pixel{i}" for i in range(n_pixels)] if is_heading else values_in(cells[column])
            )
            cells = [*cells[:column], *spread, *cells[column + 1 :]]
        yield line, cells


def read_table(file: File, split: str) -> Parts:
    """The rows belong to `split`, unless a column says which split each is in."""
    table = spread_out(rows.rows_of(file))
    table = itertools.dropwhile(lambda row: sum(map(bool, row[1])) < 4, table)  # a title
    start = list(itertools.islice(table, SAMPLE))
    if len(start) < 2:
        raise bad_layout(
            f"{file} holds no table of images. It needs a row for each image, with its label and "
            "either its pixels or the name of a picture file in the same folder."
        )
    first = [rows.tidy(cell).lower().removeprefix("# ") for cell in start[0][1]]
    filled = {i for _, cells in start[1:] for i, cell in enumerate(cells) if cell.strip()}
    kept = [i for i in range(len(first)) if i in filled]  # a spreadsheet may have empty columns
    label, header = None, {}
    if columns.is_header([first[i] for i in kept]):
        header = {i: first[i] for i in kept}
        label, kept = columns.read_header(file, header)
    if label is not None or len(kept) < 4:
        columns.check_pixel_count(file, len(kept))

    split_column = next((i for i, name in header.items() if labels.SPLIT.fullmatch(name)), None)
    as_text = {
        *kept[:2],
        kept[-1],
        label or 0,
        split_column or 0,
    }  # whatever may prove to be the label
    body = itertools.chain(start[1:] if header else start, table)
    width = max([*kept, *header]) + 1
    X, texts, lines = read_cells(file, body, len(first), width, as_text)
    # A slice needs no copy of the table.
    X = X[:, kept[0] : kept[-1] + 1] if columns.counts_up(np.array(kept)) else X[:, kept]
    if label is None:
        position, rest = columns.find_label(file, X)
        label, X, kept = kept[position], X[:, rest], kept[rest]
    check_pixels(file, X, lines, kept)
    X, y = idx.upright(file, X), labels.read_labels(file, texts[label], lines)

    splits = None if split_column is None else labels.read_splits(file, texts[split_column], lines)
    if splits is None or "train" not in splits:
        splits, split_column = None, None
    used = {*kept, label, split_column}
    if unused := [name for i, name in enumerate(first) if header and name and i not in used]:
        print(f"Left out the column(s) {some_of(unused, 20)} of {file.name}.")
    if splits is None:
        return {split: (X, y)}
    return {name: (X[splits == name], y[splits == name]) for name in np.unique(splits).tolist()}


def read_cells(
    file: File, table: Iterator[Row], most: int, width: int, as_text: set[int]
) -> tuple[Array, dict[int, list[str]], list[int]]:
    """Each row's first `width` cells as numbers, some columns as text, and the line numbers."""
    values, lines = array("f"), []
    texts: dict[int, list[str]] = {column: [] for column in as_text}
    for line, cells in progress_bar(table, desc="Reading", unit=" rows"):
        if len(cells) < width or any(map(str.strip, cells[most:])):
            raise DataError(
                f"{file}, line {line}: it has {len(cells):,} cells, but the first row has "
                f"{most:,}. Mend or delete the row; if it is the last, the file may be cut short."
            )
        values.fromlist(list(map(number, cells[:width])))
        check_size(file, values.itemsize * len(values))
        lines.append(line)
        for column, text in texts.items():
            text.append(cells[column])
    return np.frombuffer(values, np.float32).reshape(-1, width), texts, lines


def check_pixels(file: File, X: Array, lines: list[int], kept: list[int]) -> None:
    white = 255 if len(pixels.stray_rows(X)) else pixels.WHITES[-1]
    if not (X.min() >= 0 and X.max() <= white):
        row, column = divmod(int(((X >= 0) & (white >= X)).argmin()), len(kept))
        value = "empty or not a number" if np.isnan(X[row, column]) else X[row, column]
        raise DataError(
            f"{file}, line {lines[row]}, column {kept[column] + 1}: the pixel is {value}. "
            "Pixels must run from 0 to 255 or from 0 to 1, as before any centring or scaling."
        )
