"""The columns of a CSV file that describe its images: their labels, and their splits."""

import re
import unicodedata
from collections import Counter

import numpy as np

from course_lib.data import DataError
from course_lib.nn import Array
from course_tools.datasets.readers.listing import File
from course_tools.datasets.readers.messages import some_of
from course_tools.datasets.readers.rows import number, tidy
from course_tools.datasets.readers.split_names import split_mentioned

# Headings, in lower case.
LABEL = re.compile(r"(labels?|class|target|category|digit|emotion|y)([_ ]?name)?")
SPLIT = re.compile(r"usage|split|subset|set|partition")
ROW_NUMBER = re.compile(r"|unnamed: [\d.]+|level_0|index|(image|row)?[_ ]?id")
MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
# Read as cp1252, other alphabets give odd signs, or accented letters with no plain ones between.
GARBLED = re.compile(r"[^\t -~À-ÿŒœ€£°µ«»’–\xa0]|[^ -~]{3}|^[^ -~]+$")


def read_splits(where: object, cells: list[str], lines: list[int]) -> Array | None:
    """Each row's split, from a column such as FER2013's Usage. None if it holds other things."""
    splits = {cell: split_mentioned(cell.replace("PublicTest", "val")) for cell in set(cells)}
    if not any(splits.values()):
        return None
    for line, cell in zip(lines, cells, strict=True):
        if not splits[cell]:
            raise DataError(f"{where}, line {line}: the split is {cell!r}. Use train, val or test.")
    return np.array([splits[cell] for cell in cells])


def read_labels(where: object, cells: list[str], lines: list[int]) -> Array:
    """Numbers if all are, and otherwise names. A slip of the hand must not become a class."""
    names = [tidy(cell) for cell in cells]
    numbers, counts = np.array([number(name) for name in names]), Counter(names)
    numeric = np.isfinite(numbers).mean()  # the share of the labels that are numbers
    spellings: dict[str, str] = {}
    for name, count in counts.items():
        # A fraction among whole numbers, or a word that occurs once among them.
        stray = not number(name).is_integer() and (numeric == 1 or (numeric > 0.5 and count == 1))
        plain = re.sub(r"[\s.]", "", unicodedata.normalize("NFKC", name).casefold())
        if name in MISSING or stray:
            problem = f"the label is {name!r}. Give the row a class like the others', or delete it"
        elif len(name) > 200:
            problem = "the label is over 200 characters long. Shorten it"
        elif numeric < 1 and len(plain) > 1 and spellings.setdefault(plain, name) != name:
            problem = f"the label {name!r} is also spelt {spellings[plain]!r}. Use one spelling"
        else:
            continue
        raise DataError(f"{where}, line {lines[names.index(name)]}: {problem}.")
    return numbers if numeric == 1 else np.array(names)


def check_encoding(file: File, classes: list[str]) -> None:
    """A file that is not in Unicode does not say what it is in. Only western names are believed."""
    accented = [name for name in classes if not name.isascii()]
    if file.encoding.startswith("utf") or not accented:
        return
    if file.encoding != "cp1252" or any(map(GARBLED.search, accented)):
        raise DataError(
            f"{file} is not in UTF-8, and does not say which alphabet its labels are in, so they "
            'would be garbled. Open it in the program that made it, and save it as "CSV UTF-8".'
        )
    print(
        f"{file} is not in UTF-8. Read as western Windows text, it names {some_of(accented, 5)}. "
        'If a letter is wrong, save it again as "CSV UTF-8".'
    )
