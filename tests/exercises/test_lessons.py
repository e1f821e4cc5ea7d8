"""The notebooks and the catalogue tell the same story."""

import ast
import json
from pathlib import Path

import pytest

from course_lib import EXERCISES
from course_tools.checker.hints import solution_source

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def written_exercises():
    """(name, lesson, function, the cell's source) for each @exercise in the notebooks."""
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code" and "@exercise(" in source:
                for node in ast.parse(source).body:
                    for decorator in getattr(node, "decorator_list", []):
                        if ast.unparse(decorator).startswith("exercise("):
                            yield decorator.args[0].value, path.name[:2], node, source


WRITTEN = list(written_exercises())


def essence(definition):
    """The code, without its decorators, docstrings, annotations or comments."""
    definition.decorator_list = []
    for node in ast.walk(definition):
        if isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.body, node.returns = node.body[bool(ast.get_docstring(node)) :], None
    return ast.unparse(definition)


@pytest.mark.parametrize("name", EXERCISES)
def test_every_exercise_is_in_its_own_lesson_and_no_other(name):
    assert [lesson for found, lesson, _, _ in WRITTEN if found == name] == [EXERCISES[name].lesson]


@pytest.mark.parametrize("name, lesson, function, source", WRITTEN, ids=[w[0] for w in WRITTEN])
def test_the_lessons_solution_is_the_reference(name, lesson, function, source):
    reference = ast.parse(solution_source(EXERCISES[name])).body[0]
    assert function.name == name and essence(function) == essence(reference)
    assert "type: ignore" not in solution_source(EXERCISES[name])
    assert source.count("@exercise(") == 1
    assert source.index("### BEGIN SOLUTION") < source.index("### END SOLUTION")
