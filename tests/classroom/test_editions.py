import re

import nbformat
import pytest

from course_lib import EXERCISES
from course_tools.classroom import NOTEBOOK_EDITIONS
from course_tools.classroom.editions import SOLUTION, edition_files, student, worked
from course_tools.classroom.glossary import GLOSSARY
from course_tools.classroom.source_faults import squeezed
from course_tools.ipynb import WIDGET, code_cells
from course_tools.source import COURSE


def notebooks(edition):
    files = edition_files(edition)
    return {path: nbformat.reads(files[path.name].decode(), 4) for path in COURSE.lessons.values()}


def code(edition):
    return [c for book in notebooks(edition).values() for c in book.cells if c.cell_type == "code"]


def test_every_exercise_is_set_in_its_lesson():
    given = [notebook.metadata.course for notebook in notebooks("student").values()]
    assert {name: its.lesson for its in given for name in its.exercises} == {
        name: exercise.lesson for name, exercise in EXERCISES.items()
    }


@pytest.mark.parametrize("edition", NOTEBOOK_EDITIONS)
def test_notebooks_are_valid_and_keep_every_cell_but_the_claims(edition):
    for path, notebook in notebooks(edition).items():
        nbformat.validate(notebook)
        source = nbformat.read(path, 4).cells
        expected = [cell.id for cell in source if "claims" not in cell.metadata.get("tags", [])]
        assert [cell.id for cell in notebook.cells if not cell.id.startswith("test_")] == expected


@pytest.mark.parametrize("source", [COURSE, COURSE.only("4-6")], ids=["all", "week"])
def test_every_link_leads_somewhere_and_every_drawing_is_used(source):
    files = edition_files("student", source)
    books = {
        name: nbformat.reads(files[name].decode(), 4) for name in files if name.endswith(".ipynb")
    }
    prose = [c.source for book in books.values() for c in book.cells if c.cell_type == "markdown"]
    links = re.findall(r"\]\((?!http)([\w./-]+\.\w+)(?:#([^)]+))?\)", "\n".join(prose))
    assert books.keys() == {GLOSSARY, *(path.name for path in source.lessons.values())}
    assert files.keys() - books.keys() <= {file for file, _ in links} <= files.keys()

    nbformat.validate(books[GLOSSARY])
    headings = re.findall(r"^#+ (.+)", books[GLOSSARY].cells[0].source, re.M)
    anchors = {heading.replace(" ", "-") for heading in headings}  # as JupyterLab makes them
    assert {anchor for file, anchor in links if file == GLOSSARY and anchor} <= anchors


def test_the_student_edition_has_no_outputs_or_markers():
    cells = code("student")
    assert not any(c.outputs or c.execution_count or "SOLUTION" in c.source for c in cells)
    assert sum("raise NotImplementedError" in cell.source for cell in cells) >= 30


@pytest.mark.parametrize("path", COURSE.lessons.values(), ids=lambda path: path.stem)
def test_the_student_edition_gives_away_no_solution_unasked(path):
    cells = [cell["source"] for cell in student(path)["cells"]]
    in_view = [re.sub(r"<details>.*?</details>", "", cell, flags=re.S) for cell in cells]
    assert not any(
        re.search(r"^solution\(", cell["source"], re.M) for cell in code_cells(student(path))
    )
    for cell in code_cells(worked(path)):
        for found in SOLUTION.finditer(cell["source"]):
            code = squeezed(re.sub(r"#.*", "", found[2]).strip().removeprefix("return "))
            shown = [text for text in in_view if len(code) > 11 and code in squeezed(text)]
            assert not shown, f"{code} is in plain view"


def test_the_solved_edition_has_outputs_but_no_dead_widgets():
    cells = code("solved")
    assert not any("SOLUTION" in cell.source for cell in cells)
    kinds = {kind for cell in cells for output in cell.outputs for kind in output.get("data", {})}
    assert "image/png" in kinds
    assert WIDGET not in kinds


def test_an_import_loses_only_its_comment_to_the_linter():
    cells = [cell for path in COURSE.lessons.values() for cell in nbformat.read(path, 4).cells]
    lines = [line for cell in cells for line in cell.source.splitlines()]
    bare = {line.partition("  #")[0] for line in lines if "noqa: F401" in line}
    given = {line for cell in code("student") for line in cell.source.splitlines()}
    assert bare and bare <= given
    assert not any("noqa: F401" in line for line in given)
