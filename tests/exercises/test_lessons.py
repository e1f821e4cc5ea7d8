"""The notebooks and the catalogue tell the same story."""

import ast
import inspect
import json
from pathlib import Path

import pytest

from course_lib import EXERCISES

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def written_exercises():
    """(name, lesson, function, the cell's source) for each @exercise in the notebooks."""
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code" and "@exercise(" in source:
                for node in ast.parse(source).body:
                    for decorator in getattr(node, "decorator_list", []):
                        yield decorator.args[0].value, path.name[:2], node, source


WRITTEN = list(written_exercises())


def essence(function):
    """The parameters and the body, without docstring, annotations or comments."""
    for argument in function.args.args:
        argument.annotation = None
    body = function.body[1:] if ast.get_docstring(function) else function.body
    return [ast.unparse(node) for node in [function.args, *body]]


def test_every_exercise_is_in_its_own_lesson_and_no_other():
    found = sorted((name, lesson) for name, lesson, _, _ in WRITTEN)
    assert found == sorted((task.name, task.lesson) for task in EXERCISES.values())


@pytest.mark.parametrize("name, lesson, function, source", WRITTEN, ids=[w[0] for w in WRITTEN])
def test_the_lessons_solution_is_the_reference(name, lesson, function, source):
    reference = ast.parse(inspect.getsource(EXERCISES[name].reference)).body[0]
    assert function.name == name and essence(function) == essence(reference)
    assert source.count("@exercise(") == 1
    assert source.index("### BEGIN SOLUTION") < source.index("### END SOLUTION")
