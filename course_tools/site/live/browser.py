"""The Python that runs in the learner's browser. worker.js calls `handle`.

There is only numpy here, and no Jupyter. A lesson is not run from the top: an answer or a lab
runs after just the statements that it needs, as in marking.
"""

import ast
import base64
import html
import io
import json
import linecache
import pickle
import traceback
from contextlib import redirect_stderr, redirect_stdout
from itertools import groupby
from typing import Any

from course_tools.checker import session, standins
from course_tools.checker.cards import verdict_html
from course_tools.checker.judging import verdict
from course_tools.checker.verdicts import Evidence, Verdict
from course_tools.classroom.marking.dependencies import Dependencies
from course_tools.classroom.marking.statements import Statement, parse_cells

FILE = "this lesson"
MOST_PRINTED = 5000  # characters

_labs: dict[int, Any] = {}  # by the number of the cell


class Screen(io.TextIOBase):
    """Keeps the beginning of what is printed, so that a loop cannot fill the memory."""

    text = ""

    def write(self, text: str) -> int:
        if len(self.text) <= MOST_PRINTED:
            self.text = (self.text + text)[: MOST_PRINTED + 1]
        return len(text)

    def html(self) -> str:
        text = self.text[:MOST_PRINTED] + "\n…" * (len(self.text) > MOST_PRINTED)
        return f'<div class="output"><pre>{html.escape(text)}</pre></div>' if text else ""


class Cells:
    """The code cells as the learner has them, and a namespace in which to run parts of them.

    `original` has the cells as they were handed out, and `cell` is the number of the one in hand.
    """

    def __init__(self, cells: list[str], original: list[str], cell: int) -> None:
        self.statements, self.broken = parse_cells(cells, FILE)
        # The stubs stand in for any answer that cannot be parsed.
        self.dependencies = Dependencies(self.statements, parse_cells(original, FILE)[0], "")
        self.in_cell = [s for s in self.statements if self.number(s) == cell]
        self.space: dict[str, Any] = {"__name__": "__main__", "display": print}
        self.own: list[str] = []  # the exercises for which the learner's answer is in use

    @staticmethod
    def number(statement: Statement) -> int:
        """The number of the statement's cell, from 0."""
        return int(statement.place.rpartition(" ")[2]) - 1

    def needs(self, wanted: list[Statement]) -> list[Statement]:
        """The other statements that must run before these, in the lesson's order."""
        found = (self.dependencies.program(s, lambda _: True) for s in wanted)
        needed = dict.fromkeys(s for program in found for s in program if s not in wanted)
        position = {s: i for i, s in enumerate(self.statements)}
        return sorted(needed, key=lambda s: position.get(s, -1))

    def run(self, statement: Statement) -> Any:
        """Run one statement, and return its value if it is an expression."""
        place, node = statement.place, statement.code.node
        linecache.cache[place] = (0, None, statement.cell.splitlines(True), place)
        if isinstance(node, ast.Expr):
            return eval(compile(ast.Expression(node.value), place, "eval"), self.space)
        return exec(compile(ast.Module([node], []), place, "exec"), self.space)

    def prepare(self, statements: list[Statement]) -> list[str]:
        """Run these in silence, and return their errors. An answer is used only if it passes."""
        errors, answers = [], {}
        with redirect_stdout(Screen()), redirect_stderr(Screen()):
            for _, in_one_cell in groupby(statements, self.number):
                with session.cell():
                    for statement in in_one_cell:
                        try:
                            self.run(statement)
                        except (Exception, SystemExit) as error:
                            errors.append(
                                f"{statement.code.text:.70}\n  {type(error).__name__}: {error}"
                            )
                        if statement.exercise:
                            name = statement.code.name
                            answer = self.space.get(name, lambda: None)
                            self.space[name] = session.exercise(statement.exercise)(answer)
                            answers[statement.exercise] = name, answer
        self.own = [
            exercise
            for exercise, (name, answer) in answers.items()
            if standins.original(self.space[name]) is answer
        ]
        return errors


def check(cells: list[str], original: list[str], cell: int, names: list[str]) -> dict[str, Any]:
    """Run an exercise's cell. For each exercise in it: the status, and what to show."""
    lesson, screen = Cells(cells, original, cell), Screen()
    errors = lesson.prepare(lesson.needs(lesson.in_cell))
    with redirect_stdout(screen), redirect_stderr(screen):
        for statement in lesson.in_cell:
            try:
                value = lesson.run(statement)
            except (Exception, SystemExit) as error:
                print(
                    f"Line {statement.code.node.lineno}:", *traceback.format_exception_only(error)
                )
            else:
                if value is not None and statement is lesson.in_cell[-1]:
                    print(repr(value))
    results = [judge(lesson, name, cells[cell]) for name in names]
    shown = screen.html() + "".join(map(verdict_html, results))
    if errors and not all(result.passed for result in results):
        screen = Screen()
        print(
            "Your answer uses code from the lesson that failed here:",
            *errors,
            sep="\n",
            file=screen,
        )
        shown += screen.html()
    return {result.name: {"status": result.status, "html": shown} for result in results}


def judge(lesson: Cells, name: str, code: str) -> Verdict:
    if code in lesson.broken:
        try:
            compile(code, "your answer", "exec")
        except (SyntaxError, ValueError) as error:
            where = Evidence(listing="".join(traceback.format_exception_only(error)).rstrip())
            return Verdict(name, "wrong", "Python cannot read it.", "syntax error", (where,))
    marked = [s.code.name for s in lesson.in_cell if s.exercise == name]
    answer = lesson.space.get(marked[-1] if marked else name)
    if not callable(answer):
        return Verdict(name, "not attempted", f"The code above does not define `{name}`.")
    return verdict(name, answer)


class Unpickler(pickle.Unpickler):
    """Reads an argument that shipping.py wrote. `named` has the lesson's functions and classes."""

    def __init__(self, content: bytes, named: dict[str, Any]) -> None:
        super().__init__(io.BytesIO(content))
        self.named = named

    def persistent_load(self, key: tuple[str, str]) -> Any:
        from course_tools.datasets.loading import load

        kind, name = key
        return load(name) if kind == "data set" else self.named[name]


def make(
    pack: bytes, cells: list[str], original: list[str], cell: int, call: str
) -> dict[str, Any]:
    """Make a lab by `call`, which takes from `pack` the arguments worked out in advance."""
    lesson = Cells([*cells[:cell], f"{cells[cell]}\n{call}", *cells[cell + 1 :]], original, cell)
    arguments = pickle.loads(pack)
    lesson.space["shipped"] = lambda i, /, **named: Unpickler(arguments[i], named).load()
    needs = lesson.needs(lesson.in_cell[-1:])
    lesson.prepare(needs)
    lab = _labs[cell] = lesson.run(lesson.in_cell[-1])
    uses = [statement.exercise for statement in needs if statement.exercise]
    return {"panel": lab.panel, "frame": lab.frame, "uses": uses, "own": lesson.own}


def answer(cell: int, request: dict[str, Any]) -> dict[str, Any]:
    return _labs[cell].answer(**request)


def to_json(value: Any) -> str:
    """JSON in which bytes are {"base64": ...}."""

    def plain(item: Any) -> Any:
        return (
            {"base64": base64.b64encode(item).decode()} if isinstance(item, bytes) else item.item()
        )

    return json.dumps(value, default=plain)


def handle(method: str, request: str, *packs: Any) -> str:
    function: Any = {"check": check, "make": make, "answer": answer}[method]
    return to_json(function(*(pack.to_bytes() for pack in packs), **json.loads(request)))
