"""The exercises of a running notebook or script: `@exercise`, and `tally`."""

import atexit
import builtins
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from course_lib.exercises.definition import Exercise, Function
from course_tools.checker.answers import Answer, cells, latest
from course_tools.checker.cards import tally_card
from course_tools.checker.catalogue import find, of_lesson
from course_tools.checker.reading import ends_its_cell, names_used

_open_cells = 0


def exercise(name: str | Exercise) -> Callable[[Function], Function]:
    """Check the function or class below, and show the verdict.

    If it passes, its name goes on meaning your version. If not, it means the course's.
    """
    task = find(name)

    def check(fn: Function) -> Function:
        if not callable(fn):
            raise TypeError("@exercise goes on the line above a def or a class.")
        answer = latest[task.name] = Answer(task, fn)
        in_a_cell = _follow_cells()
        if not ends_its_cell(fn):
            if in_a_cell:
                return answer.put_off(until_called=False)
            known = {*answer.space, *vars(builtins), getattr(fn, "__name__", "")}
            if names_used(fn) - known:  # a script, which may define a helper further down
                atexit.register(_settle)
                return answer.put_off(until_called=True)
        answer.settle()
        return answer.bound

    return check


def own_answer(name: str, fn: Function) -> Function:
    """`fn`, unless the course's version has taken its name: then the answer that it replaced."""
    answer = latest.get(name)
    return answer.fn if answer and fn is answer.bound else fn


def tally(lesson: str | int) -> None:
    """Show how the exercises of a lesson stand, as in tally("06")."""
    key = str(lesson).upper().zfill(2)
    _settle()
    results = {name: answer.result for name, answer in latest.items() if answer.result}
    standing = {name: results[name].status if name in results else None for name in of_lesson(key)}
    tally_card(key, standing).show()


@contextmanager
def cell() -> Iterator[None]:
    """For whatever runs cells without IPython: what runs inside this is one cell."""
    global _open_cells
    _open_cells += 1
    try:
        yield
    finally:
        _open_cells -= 1
        _settle()


def _shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def _follow_cells() -> bool:
    """Ask IPython, if it is running, to say when each cell ends. Returns whether cells will end."""
    shell = _shell()
    if shell and _after_cell not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("pre_run_cell", _before_cell)
        shell.events.register("post_run_cell", _after_cell)
    return bool(shell or _open_cells)


def _before_cell(info: Any) -> None:
    cells.latest = getattr(info, "cell_id", None)


def _after_cell(result: Any) -> None:
    if result is not None:  # The cell that imports this file began before anything was listening.
        _before_cell(result.info)
    _settle()
    cells.take_note(_shell().user_ns)


def _settle() -> None:
    for answer in list(latest.values()):
        answer.settle()
        answer.follow_helpers()


_follow_cells()  # from now on, since a helper's cell may run before the first exercise
