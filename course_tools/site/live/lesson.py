"""One lesson of the live edition: the student's cells, and what may be shown beside them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from course_tools.classroom import editions
from course_tools.classroom.own_exercises import own_exercises
from course_tools.ipynb import EXERCISE, Cell, code_cells
from course_tools.site.lessons import LAB
from course_tools.site.live.browser import Cells
from course_tools.site.live.preparing import Preparer
from course_tools.site.markup import Html, fold, python
from course_tools.source import Source

TALLY = re.compile(r"(?m)^tally\(")
DOWNLOAD = '<div class="download"></div>'


class LiveLesson:
    """Cells are known by their number among the code cells, from 0."""

    def __init__(self, path: Path, source: Source, preparer: Preparer) -> None:
        self.notebook = editions.student(path, source)
        worked = code_cells(editions.solved(path, source))
        self.stubs = [cell["source"] for cell in code_cells(self.notebook)]
        self.solved = [cell["source"] for cell in worked]
        self.names = [EXERCISE.findall(stub) for stub in self.stubs]
        self.exercises = [name for names in self.names for name in names]
        # The cells whose solutions are an instructor's own, and must stay out of the site.
        self.secret = {
            i
            for i, names in enumerate(self.names)
            if not source.is_course
            and self.stubs[i] != self.solved[i]
            and (not names or set(names) & set(own_exercises(source)))
        }
        # A cell that is there to show an error must not stop the labs from being prepared.
        runnable = ["" if raises(cell) else cell["source"] for cell in worked]
        self.found = preparer.prepare(path.name, runnable, {i: self.stubs[i] for i in self.secret})
        self.labs = {i: lab for i, lab in self.found.items() if "first" in lab}
        hidden = revealing_cells(self.solved, self.secret)
        for i, cell in enumerate(code_cells(self.notebook)):
            outputs = [] if i in hidden else worked[i]["outputs"]
            cell["outputs"] = [o for o in outputs if not (i in self.labs and is_lab_picture(o))]

    def show(self, i: int, cell: Cell, results: str) -> Html:
        code = python(self.stubs[i]) if self.stubs[i].strip() else ""
        if self.names[i]:
            place = f'class="exercise" id="exercise-{self.names[i][0]}" data-cell="{i}"'
            return Html(f"<div {place}>{code}</div>")
        if TALLY.search(self.stubs[i]):
            return self.tally()
        if i in self.labs:
            results += f'<div class="live-lab" data-cell="{i}"></div>'
        elif LAB.search(self.stubs[i]):
            results += '<p class="note">This lab needs the installed course.</p>'
        if self.stubs[i] != self.solved[i] and i not in self.secret:
            answer = fold("Solution", python(self.solved[i]) + results)
            return Html(f'<div class="cell">{code}{answer}</div>', searchable=False)
        return Html(f'<div class="cell">{code}{results}</div>')

    def tally(self) -> Html:
        """How the exercises stand, for page.js to fill in, and the button that downloads them."""
        rows = "".join(
            f'<li><a href="#exercise-{names[0]}">{name}</a> <span data-mark="{name}"></span></li>'
            for names in self.names
            for name in names
        )
        count = f'<b data-count="{" ".join(self.exercises)}"></b>'
        text = f'<div class="tally">{count}<ul>{rows}</ul>{DOWNLOAD}</div>'
        return Html(text if rows else "", searchable=False)

    def solutions(self) -> dict[str, str]:
        return {
            names[0]: python(self.solved[i])
            for i, names in enumerate(self.names)
            if names and i not in self.secret
        }

    def not_live(self) -> Iterator[str]:
        """Names, in HTML, each exercise and lab that cannot run in a browser."""
        for i, stub in enumerate(self.stubs):
            if self.names[i] and "missing" in self.found[i]:
                yield f"checking <code>{self.names[i][0]}</code>"
            elif (lab := LAB.search(stub)) and i not in self.labs:
                yield f"the lab <code>{lab[1]}</code>"


def raises(cell: Cell) -> bool:
    return any(output["output_type"] == "error" for output in cell["outputs"])


def is_lab_picture(output: dict[str, Any]) -> bool:
    """Whether this is the still picture that a lab leaves in a notebook, and not a plot."""
    data = output.get("data", {})
    return "image/png" in data and not "".join(data.get("text/plain", "")).startswith("<Figure")


def revealing_cells(solved: list[str], secret: set[int]) -> set[int]:
    """The cells whose stored outputs could give away a secret solution: those that it bears on."""
    if not secret:
        return set()
    # Given no original cells, the analysis trusts no call to leave its arguments unchanged. That
    # errs on the side of hiding an output.
    cells = Cells(solved, [], 0)
    return secret | {
        cells.number(statement)
        for statement in cells.statements
        if "solution" in statement.code.reads
        or secret & set(map(cells.number, cells.needs([statement])))
    }
