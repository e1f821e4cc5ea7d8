"""Verdicts on a notebook's answers, from its cells."""

import ast
import inspect
import linecache
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from course_lib.exercises.definition import Exercise
from course_tools.checker.judging import verdict
from course_tools.checker.standins import fitted, keeping, surroundings
from course_tools.checker.verdicts import Evidence, Verdict
from course_tools.classroom.marking.dependencies import Dependencies
from course_tools.classroom.marking.statements import Statement, parse_cells

# Where an exercise is answered more than once, the best answer counts; among equals, the last.
RANK = {"not attempted": 0, "wrong": 1, "passed": 2}


@dataclass
class Step:
    """A statement, and what is done with it. Another exercise is the learner's if that passed."""

    statement: Statement
    role: Literal["plain", "answer", "passed", "replaced"]


class Answers:
    """The answers in a notebook to the exercises in `names`, and what each one needs.

    `given` is the cells that were handed out. For exercises in `sealed`, nothing can stand in.
    """

    def __init__(
        self,
        cells: Sequence[str],
        file: str,
        given: Sequence[str],
        names: Collection[str],
        sealed: Collection[str] = (),
        scripts: str = "",
    ) -> None:
        self.names, self.sealed = names, sealed
        self.statements, self.broken = parse_cells(list(cells), file)
        original = parse_cells(list(given), "the lesson")[0]
        # An answer that has lost its decorator is known by its name, unless the course wrote it.
        ours = {s.code.text for s in original if s.code.name and not s.exercise}
        for s in self.statements:
            if s.exercise not in names:
                is_theirs = s.code.name in names and s.code.text not in ours
                s.exercise = s.code.name if is_theirs and not s.exercise else None
        self.dependencies = Dependencies(self.statements, original, scripts)
        self.passed: set[Statement] = set()

    def program(self, answer: Statement) -> list[Step]:
        def runs(statement: Statement) -> bool:
            return statement in self.passed or statement.exercise in self.sealed

        def step(statement: Statement) -> Step:
            if statement is answer or not statement.exercise:
                return Step(statement, "answer" if statement is answer else "plain")
            return Step(statement, "passed" if runs(statement) else "replaced")

        return [step(statement) for statement in self.dependencies.program(answer, runs)]

    def verdicts(self, judge: Callable[[str, list[Step]], Verdict]) -> Iterator[Verdict]:
        for cell, why in self.broken.items():
            named = re.findall(r"""(?:^\s*(?:def|class)\s+|@exercise\(\s*["'])(\w+)""", cell, re.M)
            yield from (Verdict(n, "wrong", why, "syntax error") for n in named if n in self.names)
        for answer in self.statements:
            if answer.exercise:
                result = judge(answer.exercise, self.program(answer))
                # In the lesson too, a looped answer gives way while a later one is checked.
                if result.passed and not result.is_looped:
                    self.passed.add(answer)
                if result.mistake == "raises NameError":  # The name may be in a broken cell.
                    result = with_notes(result, self.broken.values())
                yield result


def run(
    name: str,
    program: list[Step],
    task_named: Callable[[str], Exercise],
    on_step: Callable[[int], None] = lambda number: None,
) -> Verdict:
    """Run the program as Jupyter would, going on past a statement that fails, and then check."""
    space: dict[str, Any] = {"__name__": "__main__", "display": print}
    space["get_ipython"] = cache(lambda: shell_for(space))
    errors, answer = [], None
    exercises = [step.statement.code.name for step in program if step.statement.exercise]
    cell_ends = {step.statement.place: number for number, step in enumerate(program)}
    earlier: dict[int, list[str]] = {}  # the answers that passed, by the step after their cell
    for number, step in enumerate(program):
        on_step(number)
        for other in earlier.get(number, []):  # As in the lesson, each keeps its own helpers.
            if callable(space.get(other)):
                space[other] = keeping(space[other], surroundings(space[other], exercises))
        statement, code = step.statement, step.statement.code
        if step.role == "replaced":
            space[code.name] = task_named(statement.exercise or "").reference
            continue
        place = statement.place
        linecache.cache[place] = (0, None, statement.cell.splitlines(True), place)
        try:
            exec(compile(ast.Module([code.node], []), place, "exec"), space)
        except (Exception, SystemExit) as error:
            errors.append(f"{place}, line {code.node.lineno} raised {error!r:.200}.")
            if step.role == "answer":
                failure = f"raises {type(error).__name__}"
                return with_notes(
                    Verdict(name, "wrong", "It could not be defined.", failure), errors
                )
            continue
        if step.role == "passed":
            earlier.setdefault(cell_ends[place] + 1, []).append(code.name)
        if step.role == "answer":
            answer = space[code.name]
        elif step.role == "passed" and inspect.isfunction(space[code.name]):
            reference = task_named(statement.exercise or "").reference
            space[code.name] = fitted(space[code.name], reference, quiet=False)
    on_step(len(program))
    if not callable(answer):
        return Verdict(name, "wrong", "It is not a function.", "wrong type")
    return with_notes(verdict(task_named(name), answer), errors)


def shell_for(space: dict[str, Any]) -> Any:
    """A real IPython for the magics that an answer needs, such as %run and %%writefile."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    InteractiveShell.clear_instance()
    config = Config(HistoryManager={"enabled": False})
    return InteractiveShell.instance(user_ns=space, config=config, ipython_dir=".")


def with_notes(result: Verdict, notes: Collection[str]) -> Verdict:
    if result.status != "wrong":
        return result
    return replace(result, evidence=(*result.evidence, *(Evidence(listing=note) for note in notes)))
