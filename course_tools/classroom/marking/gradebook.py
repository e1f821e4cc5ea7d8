"""A platform's gradebook, with one column of marks filled in and all else as it was."""

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

from course_tools.classroom import ClassroomError
from course_tools.classroom.marking.marks import Marks
from course_tools.classroom.marking.platforms import moodle_page
from course_tools.classroom.marking.scheme import Scheme
from course_tools.classroom.marking.submissions import Submission


@dataclass
class Row:
    """One person's row. `names` are what else identifies them: a login, or a repository."""

    cells: list[str]
    id: str
    title: str
    maximum: float
    names: set[str] = field(default_factory=set)
    late: bool | None = None
    team: set[str] = field(default_factory=set)  # the cells that may name their group


@dataclass
class Gradebook:
    """`table` is the whole file. `rows` share their cells with it, and marks go in `column`."""

    platform: str
    table: list[list[str]]
    column: int
    rows: list[Row]
    encoding: str = "utf-8"
    read_as: str = "utf-8"

    def match(self, learners: list[Submission]) -> list[list[Row]]:
        """The rows of each learner: one, none if there is doubt, or several for a team."""
        index: dict[tuple[str, str], list[Row]] = {}
        for row in self.rows:
            keys = [
                ("id", row.id),
                *(("name", n) for n in row.names),
                *(("team", n) for n in row.team),
            ]
            for key in keys:
                index.setdefault(key, []).append(row)

        def rows_of(learner: Submission) -> list[Row]:
            if not (sender := learner.sender) or self.platform == "GitHub Classroom":
                rows = index.get(("name", plain(learner.name.removesuffix(".zip"))), [])
                return rows if len({row.id for row in rows}) == 1 or sender else []
            if sender.platform != self.platform:
                raise ClassroomError(
                    f"The work is from {sender.platform}, but the gradebook is {self.platform}'s, "
                    "so their IDs are unrelated. Give the gradebook of the same platform."
                )
            # Moodle numbers a team's folder by the team, which is no participant's number.
            return index.get(("team", plain(sender.name))) or index.get(("id", sender.id), [])

        matches = [rows_of(learner) for learner in learners]
        claims = Counter(id(row) for rows in matches for row in rows)
        return [rows if all(claims[id(row)] == 1 for row in rows) else [] for rows in matches]

    def fill(self, marks: list[Marks], scheme: Scheme, matches: list[list[Row]]) -> list[str]:
        """Put the marks in, and return lines that name everyone who got none."""
        given, replaced, passed_over = set(), [], []
        for theirs, rows in zip(marks, matches, strict=True):
            who = theirs.submission.title
            if not rows:
                passed_over.append(f"{who}: no row is certainly theirs")
            for row in rows:
                given.add(id(row))
                old = row.cells[self.column].strip()
                new = f"{row.maximum * scheme.points(theirs) / scheme.possible:.2f}"
                if not theirs.verdicts:
                    passed_over.append(f"{who}: nothing that they handed in could be marked")
                elif old.upper() == "EX":
                    passed_over.append(f"{who}: they are excused")
                else:
                    row.cells[self.column] = new
                    if old and as_number(old) != float(new):
                        replaced.append(f"{row.title}: {old} becomes {new}")
        absent = [row.title for row in self.rows if id(row) not in given]
        accented = [cell for row in self.table for cell in row if not cell.isascii()]
        doubt = (
            f"The gradebook is not in UTF-8, and was read as {self.read_as}. If these are garbled, "
            'save it as "CSV UTF-8" and mark again before you import it:'
        )
        lists = {
            doubt: [] if self.read_as.startswith("utf") else accented[:3],
            "Handed in, but given no mark in the gradebook:": passed_over,
            "In the gradebook, but with no work matched, and left as they were:": absent,
            "These had another mark in that column:": replaced,
        }
        return [
            line
            for heading, items in lists.items()
            for line in (["", heading, *(f"  {item}" for item in items)] if items else [])
        ]

    def pages(self, learner: Submission, rows: list[Row]) -> list[str]:
        """The names for a learner's feedback. Each member of a Moodle team needs a copy."""
        if learner.sender and any(plain(learner.sender.name) in row.team for row in rows):
            return [moodle_page(f"{learner.sender.name}_{row.id}") for row in rows]
        # A Moodle number that matched no row may be a team's, and so lead to someone else.
        return [learner.page if rows or self.platform != "Moodle" else ""]

    def as_bytes(self) -> bytes:
        """With commas and in UTF-8, which every platform takes, however it was saved."""
        text = io.StringIO()
        csv.writer(text).writerows(self.table)
        return text.getvalue().encode(self.encoding)


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def as_number(text: str) -> float | None:
    """A mark, with a decimal point or comma. 1,000 could be either of two, and so is none."""
    text = plain(text)
    if re.fullmatch(r"\d([.,]\d+)?e[+-]?\d\d?", text):
        return float(text.replace(",", "."))
    found = re.fullmatch(r"(\d+|\d{1,3}(?:[.,]\d{3})+(?=[.,]))(?:[.,](\d{1,2}|\d{4,}))?", text)
    return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0")) if found else None
