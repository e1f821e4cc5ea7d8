"""Work out the arguments of a lesson's labs in advance, so that no browser need train for them.

The build runs this as a program: python -m course_tools.site.live.shipping JOB RESULT
"""

import ast
import io
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from course_lib.data import bundled
from course_lib.data.splits import Dataset
from course_tools.classroom.marking.statements import Statement
from course_tools.datasets.loading import load
from course_tools.site.live.browser import Cells

READS_PHOTOS = {"classify_photo"}  # These labs need Pillow, which the browser lacks.


def lab_call(statement: Statement) -> ast.Call | None:
    """The call `labs.NAME(...)` that a statement consists of, or assigns."""
    match getattr(statement.code.node, "value", None):
        case ast.Call(ast.Attribute(ast.Name("labs") | ast.Attribute(attr="labs"), name)) as call:
            return None if name in READS_PHOTOS else call
    return None


def is_definition(statement: Statement) -> bool:
    """Whether what this makes is complete, so that no later cell can have trained or filled it."""
    match statement.code.node:
        case ast.Assign(value=ast.Call(ast.Name("load")) | ast.Constant()):
            return True
    return isinstance(
        statement.code.node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef
    )


def is_bundled(data: Dataset) -> bool:
    """Whether `load` gives just this from its name alone, as it will in the browser."""
    if data.name not in [folder.name for folder in bundled.FOLDER.iterdir()]:
        return False
    usual = load(data.name)
    ours, theirs = ([*d.train, *d.val, *d.test] for d in (data, usual))
    return data.classes == usual.classes and all(map(np.array_equal, ours, theirs, strict=True))


class Pickler(pickle.Pickler):
    """Writes only a name for a bundled data set, and for the lesson's own functions and classes.

    The browser looks those names up, and so finds the learner's answers in place of the solutions.
    """

    def __init__(self, file: io.BytesIO, space: dict[str, Any]) -> None:
        super().__init__(file, protocol=4)
        self.space = space
        self.names: set[str] = set()

    def persistent_id(self, value: Any) -> tuple[str, str] | None:
        if isinstance(value, Dataset) and is_bundled(value):
            return "data set", value.name
        if callable(value) and getattr(value, "__module__", "") == "__main__":
            name = getattr(value, "__name__", "")
            if self.space.get(name) is value:
                self.names.add(name)
                return "lesson", name
        return None


def ship(call: ast.Call, space: dict[str, Any]) -> tuple[str, bytes]:
    """The call rewritten to take its arguments from a pack, and that pack."""
    pack: list[bytes] = []

    def shipped(argument: ast.expr) -> str:
        code = ast.unparse(argument)
        if isinstance(argument, ast.Starred):
            return f"*{shipped(argument.value)}"
        value, pickler = eval(code, space), Pickler(file := io.BytesIO(), space)
        try:
            pickler.dump(value)
        except pickle.PicklingError, AttributeError, TypeError:
            return code  # Such as a lambda, which the browser will have to make for itself.
        pack.append(file.getvalue())
        return f"shipped({len(pack) - 1}, {', '.join(f'{n}={n}' for n in sorted(pickler.names))})"

    arguments = [shipped(argument) for argument in call.args]
    arguments += [(f"{k.arg}=" if k.arg else "**") + shipped(k.value) for k in call.keywords]
    return f"{ast.unparse(call.func)}({', '.join(arguments)})", pickle.dumps(pack, protocol=4)


def ship_labs(cells: list[str], unsolved: bool = False) -> dict[int, tuple[str, bytes]]:
    """What `ship` gives for each cell that makes a lab, by the cell's number.

    If some exercises are `unsolved`, a lab that cannot do without them is left out.
    """
    lesson, done, found = Cells(cells, cells, 0), set(), {}
    lesson.space["display"] = lambda *shown, **options: None
    expected = (NotImplementedError,) if unsolved else ()
    for i, statement in enumerate(lesson.statements):
        if call := lab_call(statement):
            needs = lesson.needs([statement])
            # Any line above may have trained the net in place, so only running them all is sure.
            above = needs if all(map(is_definition, needs)) else lesson.statements[:i]
            with suppress(*expected):
                for earlier in above:
                    if earlier not in done and "get_ipython" not in earlier.code.reads:
                        lesson.run(earlier)
                        done.add(earlier)
                found[lesson.number(statement)] = ship(call, lesson.space)
    return found


if __name__ == "__main__":
    job_file, result_file = map(Path, sys.argv[1:])
    result_file.write_bytes(pickle.dumps(ship_labs(**pickle.loads(job_file.read_bytes()))))
