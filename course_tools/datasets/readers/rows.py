"""The rows of a CSV file, as people and spreadsheets save it."""

import csv
import io
import itertools
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from bs4.dammit import UnicodeDammit

from course_lib.data import DataError
from course_tools.datasets.readers.listing import File
from course_tools.datasets.readers.streams import gunzipped, read_at_most
from course_tools.storage.files import MAX_BYTES, check_size

MAX_LINE = 10_000_000  # bytes
TABLE = re.compile(r"\.(csv|tsv|txt)(\.gz)?$", re.IGNORECASE)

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
        if "\0" in line or ("\ufffd" in line and not start_only):  # a start may end in mid-letter
            raise DataError(f'{file} is not readable text. Save it again as "CSV UTF-8".')
        yield line.removeprefix("\ufeff")


def delimiter_of(lines: list[str]) -> str:
    """The commonest of those that most lines have. Without any, spaces separate the cells."""
    filled = [line for line in lines if line.strip()]
    # Decimal commas can be as many as the semicolons between them, but never twice as many.
    weights = {"\t": 2, ";": 2, "|": 2, ",": 1}
    usual = [d for d in weights if 2 * sum(d in line for line in filled) > len(filled)]
    return max(usual, key=lambda d: weights[d] * "".join(lines).count(d), default=" ")


def is_comment(cells: list[str]) -> bool:
    """np.savetxt starts its header with "# " too, but that has many cells."""
    return cells[0].startswith("# ") and len(cells) <= 4


def rows_of(file: File, start_only: bool = False) -> Iterator[Row]:
    """The rows that are not blank or comments. `start_only` is a quick look at the first few."""
    lines = lines_of(file, start_only)
    start = list(itertools.islice(lines, 40))
    delimiter = delimiter_of(start)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))  # a cell may hold a whole image
    reader = csv.reader(itertools.chain(start, lines), delimiter=delimiter, skipinitialspace=True)
    rows = ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))
    rows = (row for row in rows if not is_comment(row[1]))
    return itertools.islice(rows, 20 if start_only else None)
