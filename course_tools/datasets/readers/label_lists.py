"""Pictures, with a CSV file that gives each one's name and label."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from course_lib.data import DataError
from course_tools.datasets.readers import folders, rows, tables
from course_tools.datasets.readers.decoding import is_picture
from course_tools.datasets.readers.examples import to_labels
from course_tools.datasets.readers.labels import LABEL, ROW_NUMBER, SPLIT, read_labels, read_splits
from course_tools.datasets.readers.listing import File
from course_tools.datasets.readers.messages import bad_layout, several, some_of
from course_tools.datasets.readers.pictures import from_pictures
from course_tools.datasets.readers.split_names import split_named, split_of
from course_tools.datasets.splitting import Examples, Size

Index = dict[str, list[File]]


class Entry(NamedTuple):
    picture: File
    label: int | float | str
    split: str


def index_of(pictures: list[File]) -> Index:
    """The pictures by each way of naming them: "a/b.png", "b.png", "a/b" and "b"."""
    index: Index = {}
    for picture in pictures:
        for ending in endings("/".join(picture.parts)):
            for name in {ending, os.path.splitext(ending)[0]}:
                index.setdefault(name, []).append(picture)
    return index


def endings(path: str) -> list[str]:
    parts = re.split(r"[/\\]+", rows.tidy(path).casefold())
    return ["/".join(parts[i:]) for i in range(len(parts))]


def named_by(cell: str, index: Index) -> list[File]:
    return next((index[ending] for ending in endings(cell) if ending in index), [])


def name_column(table: list[rows.Row], index: Index) -> int | None:
    """The column that names the most pictures, unless the rows are about something else."""
    names: dict[int, set[str]] = {}
    for _, cells in table:
        for column, cell in enumerate(cells):
            if named_by(cell, index):
                names.setdefault(column, set()).add(cell)
    # Row numbers can pass for the names of 0.png, 1.png and so on, so fuller names win a tie.
    merits = {i: (len(found), max(map(len, found))) for i, found in names.items() if len(found) > 1}
    return max(merits, key=merits.__getitem__, default=None)


def claim(files: list[File]) -> list[File]:
    """The tables that name pictures, followed by all the pictures."""
    # A competition's sample submission names the test pictures, with made-up labels.
    lists = [f for f in files if rows.is_table(f) and "submission" not in f.name.lower()]
    pictures = list(filter(is_picture, files)) if lists else []
    index = index_of(pictures)
    lists = [file for file in lists if pictures and names_pictures(file, index)]
    return lists + pictures if lists else []


def names_pictures(file: File, index: Index) -> bool:
    with suppress(DataError):
        if not tables.claim([file]):
            table = list(rows.rows_of(file))
            column = name_column(table, index)
            labelled = [cells for _, cells in table if sum(map(bool, cells)) > 1]
            return column is not None and 2 * len(labelled) > len(table)
    return False


def label_column(file: File, header: dict[int, str], others: list[int]) -> int:
    others = [i for i in others if not SPLIT.fullmatch(header.get(i, ""))]
    headed = [i for i in others if LABEL.fullmatch(header.get(i, ""))]
    unnumbered = [i for i in others if i not in header or not ROW_NUMBER.fullmatch(header[i])]
    if len(candidates := headed or unnumbered) != 1:
        raise bad_layout(
            f"{file} names pictures, but does not show which column is their label. Head just "
            'one column "label", or move the file out of the folder.'
        )
    return candidates[0]


def parse(file: File, index: Index) -> tuple[dict[int, str], list[rows.Row], int]:
    """A list's headings if it has any, its rows padded to one width, and its column of names."""
    table = list(rows.rows_of(file))
    width = max(len(cells) for _, cells in table)
    table = [(line, cells + [""] * (width - len(cells))) for line, cells in table]
    column = name_column(table, index) or 0
    while sum(map(bool, table[0][1])) < 2 and not named_by(table[0][1][column], index):
        del table[0]  # a title
    _, first = table[0]
    # A digit or a dot shows the name of a picture, even if that picture is missing.
    if named_by(first[column], index) or re.search(r"[\d.]", first[column]):
        return {}, table, column
    return {i: rows.tidy(name).lower() for i, name in enumerate(first)}, table[1:], column


def read_list(file: File, index: Index, split: str | None) -> tuple[list[Entry], list[str]]:
    """The entries of one list, and lines that say what was left out of it.

    A picture's split is given by a column, or else by `split`, or else by its folder.
    """
    header, table, column = parse(file, index)
    filled = {i for _, cells in table for i, cell in enumerate(cells) if cell.strip()}
    others = sorted(filled - {column})
    label = label_column(file, header, others)

    notes = []
    if absent := [cells[column] for _, cells in table if not named_by(cells[column], index)]:
        notes.append(
            f"Left out {len(absent):,} row(s) of {file.name} with no picture: {some_of(absent, 5)}."
        )
    table = [(line, cells) for line, cells in table if named_by(cells[column], index)]
    lines = [line for line, _ in table]
    used, splits = {label}, None
    for i in others:
        if splits is None and SPLIT.fullmatch(header.get(i, "")):
            splits = read_splits(file, [cells[i] for _, cells in table], lines)
            if splits is not None:
                used.add(i)
    if unused := [header[i] for i in others if i not in used and header.get(i)]:
        notes.append(f"Left out the column(s) {some_of(unused, 20)} of {file.name}.")

    labels = read_labels(file, [cells[label] for _, cells in table], lines)
    entries = []
    for row, (line, cells) in enumerate(table):
        picture = picture_meant(file, line, named_by(cells[column], index))
        by_folder = next(filter(None, map(split_named, picture.parts[:-1])), "train")
        own = (split or by_folder) if splits is None else str(splits[row])
        entries.append(Entry(picture, labels[row].item(), own))
    return entries, notes


def picture_meant(file: File, line: int, pictures: list[File]) -> File:
    """Of train/1.png and test/1.png, the one beside the list or in the split that it is for."""
    beside = [p for p in pictures if p.parts[: len(file.parts) - 1] == file.parts[:-1]] or pictures
    split = split_of(file) or "train"
    if len(beside) > 1:
        beside = [p for p in beside if split in map(split_named, p.parts[:-1])]
    if len(beside) != 1:
        raise bad_layout(
            f"{file}, line {line}: the name could mean {some_of(pictures, 3)}. Put the folder "
            "before each name; or, if the folders are the classes, move this file out."
        )
    return beside[0]


def read_lists(where: Path, files: list[File]) -> tuple[list[Entry], list[str]]:
    lists = [file for file in files if rows.is_table(file)]
    index = index_of([file for file in files if not rows.is_table(file)])
    splits = [split_of(file) for file in lists] if len(lists) > 1 else [None]
    one_for_each_split = "train" in splits and None not in splits and len(set(splits)) == len(lists)
    if len(lists) > 1 and not one_for_each_split:
        raise several(where, lists)
    entries, notes = [], []
    for file, split in zip(lists, splits, strict=True):
        more_entries, more_notes = read_list(file, index, split)
        entries += more_entries
        notes += more_notes
        file.used = True
    labels: dict[File, object] = {}
    for picture, label, _ in entries:
        if labels.setdefault(picture, label) != label:
            raise bad_layout(
                f"{picture} is listed as {labels[picture]!r} and as {label!r}. Keep one."
            )
    return list(dict.fromkeys(entries)), notes


def check_against_folders(where: Path, files: list[File]) -> None:
    """Where the folders could be the classes too, they must group the pictures as the list does."""
    splits = folders.class_folders(where, [file for file in files if not rows.is_table(file)])
    classes = {
        picture: folders.class_name(folder)
        for groups in splits.values()
        for folder, group in groups.items()
        for picture in group
    }
    pairs = {
        (classes[e.picture], e.label) for e in read_lists(where, files)[0] if e.picture in classes
    }
    names, labels = {name for name, _ in pairs}, {label for _, label in pairs}
    if len(names) > 1 and not len(names) == len(labels) == len(pairs):
        raise bad_layout(
            f"{where} can be read in two ways: by its folders, {some_of(sorted(names), 5)}, or by "
            f"the labels in {files[0].name}. For those labels, give the path {files[0]}. For the "
            "folders, move that file out. An archive must be unpacked first."
        )


def read(where: Path, files: list[File], size: Size | None) -> Examples:
    entries, notes = read_lists(where, files)
    pictures, labels, splits = zip(*entries, strict=True)
    labelled = to_labels(where, np.array(labels), len(labels))
    examples = from_pictures(where, list(pictures), labelled, np.array(splits), size)
    for note in notes:
        print(note)
    return examples
