"""The rows and labels of a CSV file, as people and spreadsheets save it."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from bs4.dammit import UnicodeDammit

from course_lib.data import DataError
from course_lib.nn import Array
from course_tools.datasets.readers.examples import split_mentioned
from course_tools.datasets.readers.listing import File, gunzipped, read_at_most
from course_tools.storage.files import MAX_BYTES, check_size

MAX_LINE = 10_000_000  # bytes
TABLE = re.compile(r"\.(csv|tsv|txt)(\.gz)?$", re.IGNORECASE)
# Headings, in lower case.
LABEL = re.compile(r"(labels?|class|target|category|digit|emotion|y)([_ ]?name)?")
SPLIT = re.compile(r"usage|split|subset|set|partition")
ROW_NUMBER = re.compile(r"|unnamed: [\d.]+|level_0|index|(image|row)?[_ ]?id")
MISSING = {"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}

Row = tuple[int, list[str]]  # a line's number, and its cells


def is_table(file: File) -> bool:
    return bool(TABLE.search(file.name))


@lru_cache(maxsize=4096)  # the same 256 texts come millions of times
def number(cell: str) -> float:
    """NaN if it is none. Pixels stay below 1,000, so a comma can only be a decimal comma."""
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return math.nan


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", cell).strip().strip("'")  # OpenML quotes with '


def lines_of(file: File, start_only: bool) -> Iterator[str]:
    with file.open() as stream:
        stream = gunzipped(stream)
        raw = read_at_most(stream, MAX_LINE // 10 if start_only else MAX_LINE)
        if len(raw) == MAX_LINE and not re.search(rb"[\r\n]", raw):
            raise DataError(
                f"{file} has a line of over {MAX_LINE:,} characters, so it is no table."
            )
        if not start_only:
            raw = read_at_most(stream, MAX_BYTES, raw)
            check_size(file, len(raw))
    # UTF-16 is known by its byte order mark. cp1252 is Excel's "CSV" in western Windows.
    encoding = raw and UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).original_encoding
    file.encoding = encoding or "utf-8"
    for line in io.TextIOWrapper(io.BytesIO(raw), file.encoding, "replace", newline=""):
        if "\0" in line or "\ufffd" in line and not start_only:
            raise DataError(f'{file} is not readable text. Save it again as "CSV UTF-8".')
        yield line.removeprefix("\ufeff")


def rows_of(file: File, start_only: bool = False) -> Iterator[Row]:
    """The rows that are not blank or comments. `start_only` is a quick look at the first few."""
    lines = lines_of(file, start_only)
    start = list(itertools.islice(lines, 40))
    filled = [line for line in start if line.strip()]
    # Decimal commas can be as many as the semicolons between them, but never twice as many.
    weights = {"\t": 2, ";": 2, "|": 2, ",": 1}
    usual = [d for d in weights if 2 * sum(d in line for line in filled) > len(filled)]
    delimiter = max(usual, key=lambda d: weights[d] * "".join(start).count(d), default=" ")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))  # a cell may hold a whole image
    reader = csv.reader(itertools.chain(start, lines), delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    rows = (row for row in rows if not row[1][0].startswith("# ") or len(row[1]) > 4)
    return itertools.islice(rows, 20 if start_only else None)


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
    numeric = np.isfinite(numbers).mean()
    spellings: dict[str, str] = {}
    for name, count in counts.items():
        stray = not number(name).is_integer() and (numeric == 1 or numeric > 0.5 and count == 1)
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
