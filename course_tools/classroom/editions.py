"""The worked lessons of a source, rewritten for learners, for instructors and for nbgrader."""

import json
import re
from pathlib import Path

from course_tools.classroom.companions import companions
from course_tools.classroom.glossary import GLOSSARY, glossary_notebook, link_to_glossary
from course_tools.classroom.own_exercises import (
    FOR_MARKING,
    own_exercises,
    points_of,
    sealed,
    sealed_files,
)
from course_tools.ipynb import (
    EXERCISE,
    LESSON_LINK,
    Notebook,
    as_bytes,
    code_cells,
    exercises_in,
    keep_stills,
)
from course_tools.source import COURSE, Source, read_lesson

SOLUTION = re.compile(
    r"^([ \t]*)### BEGIN SOLUTION\s*?\n(.*?)^[ \t]*### END SOLUTION[ \t\r]*$\n?", re.M | re.S
)
NOQA = re.compile(r"  # noqa: F401$", re.M)

NBGRADER_TEST = """\
# This checks your own {name}: the course's version earns nothing.
import course_lib
from course_tools.checker.session import own_answer

_verdict = course_lib.verdict("{name}", own_answer("{name}", {name}))
assert _verdict.passed, _verdict.message"""
# nbgrader takes this out of what it releases, and puts it back to mark.
HIDDEN_TEST = """
### BEGIN HIDDEN TESTS
import json
from course_tools.checker.sealing import unseal

_verdict = course_lib.verdict(unseal(json.loads({data!r})), own_answer("{name}", {name}))
assert _verdict.passed, _verdict.message
### END HIDDEN TESTS"""


def edition_files(edition: str, source: Source = COURSE) -> dict[str, bytes]:
    """Each file of an edition of notebooks, by its path in the edition's folder."""
    rewrite = {"student": student, "solved": solved, "nbgrader": for_nbgrader}[edition]
    files = {}
    for path in source.lessons.values():
        notebook = rewrite(path, source)
        for cell in notebook["cells"]:
            cell["source"] = link_to_glossary(cell["source"])
        files[path.name] = as_bytes(notebook)
    glossary = glossary_notebook(without_dangling_links(glossary_text(), source))
    return files | {GLOSSARY: as_bytes(glossary)} | companions(source) | sealed_files(source)


def glossary_text() -> str:
    """The glossary's Markdown, with its links leading to lessons in the same folder."""
    text = (COURSE.folder.parent / "docs" / "glossary.md").read_text(encoding="utf-8")
    return text.replace("](../notebooks/", "](")


def without_dangling_links(text: str, source: Source) -> str:
    """A link to a lesson that is not handed out becomes plain words."""
    names = {path.name.replace(" ", "%20") for path in source.lessons.values()}
    return LESSON_LINK.sub(
        lambda link: link[0] if link["file"].replace(" ", "%20") in names else link["words"], text
    )


def worked(path: Path, source: Source = COURSE) -> Notebook:
    """A lesson without the maintainers' assertions, and without links to absent lessons."""
    notebook = read_lesson(path)
    cells = [cell for cell in notebook["cells"] if "claims" not in cell["metadata"].get("tags", [])]
    for cell in cells:
        if cell["cell_type"] == "code":
            cell["source"] = NOQA.sub("", cell["source"])
        else:
            cell["source"] = without_dangling_links(cell["source"], source)
        cell["metadata"].pop("tags", None)
    for number, cell in enumerate(cells):  # Older notebooks' cells have no ids.
        cell.setdefault("id", f"cell-{number}")
    notebook.update(cells=cells, nbformat_minor=max(5, notebook.get("nbformat_minor", 5)))
    # Marking knows by this which lesson a file is, whatever its name, and what it was given.
    notebook["metadata"]["course"] = {"lesson": path.name[:2], "exercises": exercises_in(notebook)}
    if not source.is_course:
        notebook["metadata"]["course"]["source"] = source.folder.name
    notebook["metadata"].pop("widgets", None)  # Saved widgets hold what their cells showed.
    return notebook


def without_outputs(notebook: Notebook) -> Notebook:
    for cell in code_cells(notebook):
        cell.update(outputs=[], execution_count=None)
    return notebook


def code_stub(solution: re.Match[str]) -> str:
    """The body of a class runs as it is defined, so there a `raise` would stop the lesson."""
    indent, above = solution[1], solution.string[: solution.start()]
    outer = re.findall(rf"^(?!{indent})[ \t]*(def|class) ", above, re.M)
    line = "pass" if outer[-1:] == ["class"] else "raise NotImplementedError"
    return f"{indent}# Your code here, in place of the next line.\n{indent}{line}\n"


def student(path: Path, source: Source = COURSE) -> Notebook:
    """A stub for each solution, and no outputs."""
    notebook = without_outputs(worked(path, source))
    for cell in notebook["cells"]:
        stub = code_stub if cell["cell_type"] == "code" else "*Your answer here.*\n"
        cell["source"] = SOLUTION.sub(stub, cell["source"]).rstrip()
    return notebook


def solved(path: Path, source: Source = COURSE) -> Notebook:
    """Solutions and stored outputs. A lab shows its still picture until its cell is run."""
    notebook = worked(path, source)
    for cell in notebook["cells"]:
        cell["source"] = SOLUTION.sub(r"\2", cell["source"]).rstrip()
    keep_stills(notebook)
    return notebook


def for_nbgrader(path: Path, source: Source = COURSE) -> Notebook:
    """The source of an assignment: each exercise is an answer cell, with a test cell after it."""
    notebook = without_outputs(worked(path, source))
    role = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
    cells = []
    for number, cell in enumerate(notebook["cells"]):
        cells.append(cell)
        names = EXERCISE.findall(cell["source"]) if cell["cell_type"] == "code" else []
        if names or SOLUTION.search(cell["source"]):
            name = names[0] if names else f"cell_{number}"
            cell["metadata"]["nbgrader"] = role | {"grade_id": name, "solution": True}
        for name in names:
            test = {"grade_id": f"test_{name}", "grade": True, "locked": True}
            metadata = {"nbgrader": role | test | {"points": points_of(name, source)}}
            code = NBGRADER_TEST.format(name=name)
            if name in own_exercises(source):
                data = json.dumps(sealed(name, source.folder, FOR_MARKING))
                code += HIDDEN_TEST.format(name=name, data=data)
            cells.append(cell | {"id": f"test_{name}", "source": code, "metadata": metadata})
    return notebook | {"cells": cells}
