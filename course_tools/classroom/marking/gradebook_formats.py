"""Reading each platform's gradebook, as it was exported or as a spreadsheet saved it again."""

import codecs
import csv
import io
import re
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from bs4.dammit import UnicodeDammit

from course_tools.classroom import ClassroomError
from course_tools.classroom.marking.gradebook import Gradebook, Row, as_number, plain

MAX_BYTES = 50_000_000  # 1,200 learners with 200 assignments take 2 MB
MOODLE_ID = re.compile(r"(\D+?)\s*(\d+)")


def read_gradebook(path: Path, column: str | None = None) -> Gradebook:
    """`column` is the title or number of a Canvas assignment, for where there are several."""
    if path.stat().st_size > MAX_BYTES:
        raise ClassroomError(f"{path} is over {MAX_BYTES // 10**6} MB, so is not a gradebook.")
    content = path.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ClassroomError(f"{path} is a spreadsheet's own file. Save it as CSV, and name that.")
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text, read_as = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    for delimiter in ",;\t":
        try:
            table = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
        except csv.Error:
            continue
        # A title or a "sep=;" line may stand above the headings. An importer would stop at it.
        for start in range(min(len(table), 10)):
            rows = [row for row in table[start:] if any(map(str.strip, row))]
            rows = [row + [""] * (len(rows[0]) - len(row)) for row in rows]
            for reader in (canvas, github, moodle):
                if rows[1:] and (book := reader(rows, column)):
                    has_bom = content.startswith(codecs.BOM_UTF8)
                    return replace(
                        book, encoding="utf-8-sig" if has_bom else "utf-8", read_as=read_as
                    )
    raise ClassroomError(
        f"{path} is not a gradebook that can be filled in. Give the CSV file from Canvas's Export, "
        "Moodle's Download grading worksheet, or GitHub Classroom's Download grades, for an "
        "assignment that is marked in points, with its headings and at least one learner."
    )


def canvas(table: list[list[str]], wanted: str | None) -> Gradebook | None:
    headings = [plain(heading) for heading in table[0]]
    if "id" not in headings or not {"student", "lastname", "sis login id"} & set(headings):
        return None
    at = headings.index("id")
    titled = {i: found for i, h in enumerate(headings) if (found := re.match(r"(.*)\((\d+)\)$", h))}
    columns = [
        i
        for i, found in titled.items()
        if wanted is None or plain(wanted) in (found[0], found[1].strip(), found[2])
    ]
    if len(columns) != 1:
        choices = "".join(f"\n  {table[0][i]}" for i in titled) or " none. Make it in Canvas first."
        raise ClassroomError(
            "Say which of the gradebook's assignments this is, by adding --column and its title or "
            f"its number. The gradebook has:{choices}"
        )
    column = columns[0]
    # The rows above the learners have no ID. One of them is Points Possible, in any language.
    maxima = [as_number(row[column]) for row in takewhile(lambda r: not r[at].strip(), table[1:])]
    if not (maximum := next(filter(None, maxima), None)):
        raise ClassroomError(
            f"The gradebook gives no Points Possible for {table[0][column]}, so marks cannot be "
            "scaled. Give the assignment some points in Canvas, and export the gradebook again."
        )
    logins = [i for i, h in enumerate(headings) if h in ("id", "sis user id", "sis login id")]
    name = next((i for i, h in enumerate(headings) if h in ("student", "lastname")), 0)
    rows = [
        Row(
            cells,
            as_id(cells[at]),
            f"{cells[name].strip()} ({as_id(cells[at])})",
            maximum,
            names={plain(cells[i]) for i in logins} - {""},
        )
        for cells in table[1:]
        if cells[at].strip()
    ]
    return Gradebook("Canvas", table, column, rows)


def moodle(table: list[list[str]], wanted: str | None) -> Gradebook | None:
    """The headings are in the site's language. In any, the maximum comes just after the grade."""
    headings = [plain(heading) for heading in table[0]]
    at = headings.index("identifier") if "identifier" in headings else 0
    people = [cells for cells in table[1:] if MOODLE_ID.fullmatch(cells[at].strip())]
    if not people or len(headings) < 3 or not headings[at] or MOODLE_ID.fullmatch(headings[at]):
        return None
    if "identifier" in headings:
        if not {"grade", "maximum grade"} <= set(headings):
            return None
        column, top = headings.index("grade"), headings.index("maximum grade")
    else:
        numbers = [{as_number(cells[i]) for cells in people} for i in range(len(headings))]
        top = max(
            (i for i, found in enumerate(numbers) if len(found) == 1 and all(found)), default=0
        )
        column = top - 1
        if top < 2 or top + 2 >= len(headings) or not headings[column]:
            return None
        if any(as_number(c[column]) is None and c[column].strip(" -") for c in people):
            return None
    status = headings.index("status") if "status" in headings else None
    name = headings.index("full name") if "full name" in headings else 1
    groups = [i for i, heading in enumerate(headings) if heading == "group"]
    if "identifier" not in headings:
        groups = list(range(2, column))
    rows = []
    for cells in people:
        if not (maximum := as_number(cells[top])):
            raise ClassroomError(
                f"The worksheet's maximum for {cells[at]} is {cells[top]!r}, and not a number of "
                "points. Download it again."
            )
        number = re.findall(r"\d+", cells[at])[-1]
        title = f"{cells[name].strip()} ({number})"
        late = None if status is None else bool(re.search(r"\blate\b", cells[status]))
        team = {plain(cells[i].replace("_", " ")) for i in groups} - {""}
        names = {plain(cell) for cell in cells if "@" in cell}
        rows.append(Row(cells, number, title, maximum, names, late, team))
    return Gradebook("Moodle", table, column, rows)


def github(table: list[list[str]], wanted: str | None) -> Gradebook | None:
    headings = [plain(heading) for heading in table[0]]
    needed = ("github_username", "student_repository_name", "points_awarded", "points_available")
    if not set(needed) <= set(headings):
        return None
    user, repository, column, top = map(headings.index, needed)
    rows = []
    for cells in table[1:]:
        if not (maximum := as_number(cells[top])):
            raise ClassroomError(
                f"Fill in the gradebook's points_available, for {cells[user]} too."
            )
        names = {plain(cells[user]), plain(cells[repository])}
        rows.append(Row(cells, cells[user], cells[user], maximum, names))
    return Gradebook("GitHub Classroom", table, column, rows)


def as_id(text: str) -> str:
    """An ID, which a spreadsheet may have written as 1001.0 or 1,001."""
    text = re.sub(r"[.,]00?$", "", text.strip().lstrip("'"))
    return re.sub(r"\D", "", text) if re.fullmatch(r"\d{1,3}([.,\s]\d{3})+", text) else text
