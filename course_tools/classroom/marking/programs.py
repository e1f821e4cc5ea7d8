"""Running the statements that an answer needs, and then checking it."""

import ast
import inspect
import linecache
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from course_lib.exercises.definition import Exercise
from course_tools.checker.judging import verdict
from course_tools.checker.standins import fitted, keeping, surroundings
from course_tools.checker.verdicts import Evidence, Verdict
from course_tools.classroom.marking.statements import Statement


@dataclass
class Step:
    """A statement to run.

    Its role is "answer" if it is the one to check. Another exercise's answer is used if it has
    "passed", and is otherwise "replaced" by the course's version.
    """

    statement: Statement
    role: Literal["plain", "answer", "passed", "replaced"]


def run_program(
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
