"""Finding what is wrong with an instructor's source before the learners do."""

import ast
import re
import tempfile
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from course_lib.exercises.definition import Exercise
from course_tools.checker.catalogue import EXERCISES
from course_tools.checker.sealing import seal
from course_tools.classroom.editions import SOLUTION, student, worked
from course_tools.classroom.marking.entries import Entry
from course_tools.classroom.marking.learners import submission
from course_tools.classroom.marking.marks import mark
from course_tools.classroom.marking.syllabus import syllabus_of
from course_tools.classroom.marking.worker import prepare_workers
from course_tools.classroom.own_exercises import (
    FOR_MARKING,
    VISIBLE,
    code_of,
    defined_in,
    own_exercises,
    sealed,
)
from course_tools.ipynb import EXERCISE, as_bytes, code_cells, exercises_in
from course_tools.source import Source, SourceError, read_lesson

SHORTEST_TELLTALE = 12  # characters of code, without spaces; less may turn up by chance


def check_source(source: Source) -> None:
    """Raise a SourceError that lists the faults of the first kind found, each with its file."""
    if source.is_course:
        return
    for kind in (faults_of_names, faults_of_cases, faults_of_answers):
        if found := list(kind(source)):
            raise SourceError("\n".join(found))


def faults_of_names(source: Source) -> Iterator[str]:
    defined, own = defined_in(source), own_exercises(source)
    set_in: dict[str, Path] = {}
    for key, path in Source(source.folder).lessons.items():
        for name in exercises_in(read_lesson(path)):
            if (first := set_in.setdefault(name, path)) != path:
                yield f"{first} and {path} both set an exercise called {name}. Rename one."
            elif key in source.lessons and name not in defined and not EXERCISES.get(name):
                yield (
                    f"{path} sets {name}, which no file in {source.folder / 'checks'} defines. "
                    f'Write {name.upper()} = Exercise("{name}", ...) in one.'
                )
    for name, (task, path) in defined.items():
        if name in own and name not in set_in and task.lesson in source.lessons:
            yield f'{path} defines {name}, but no lesson has a cell with @exercise("{name}").'
        if name in own and name in set_in and task.lesson != set_in[name].name[:2]:
            yield f"{path} puts {name} in lesson {task.lesson!r}, but it is in {set_in[name]}."
        if not (isinstance(task.points, int | float) and 0 <= task.points < float("inf")):
            yield f"{path}: the points of {name} are {task.points!r}. Give a number, 0 or more."
        if name not in own and advice(task) != advice(EXERCISES.get(name)):
            yield f"{path} changes the advice of the course's {name}. Give yours another name."
    for path in source.lessons.values():
        if any(
            re.search("(BEGIN|END) SOLUTION", c["source"]) for c in student(path, source)["cells"]
        ):
            yield f"{path}: ### BEGIN SOLUTION and ### END SOLUTION must come in pairs."


def advice(task: Exercise | None) -> object:
    return task and (list(task.hints), [mistake.message for mistake in task.mistakes])


def faults_of_cases(source: Source) -> Iterator[str]:
    for name, task in own_exercises(source).items():
        if task.lesson in source.lessons:
            seen = sealed(name, source.folder, VISIBLE)
            every = sealed(name, source.folder, FOR_MARKING)
            # A copy of the exercise has no remembered key, so its cases are drawn afresh.
            if seal(replace(task), VISIBLE)["cases"] != seen["cases"]:
                yield (
                    f"{defined_in(source)[name][1]}: the cases of {name} change from run to run, "
                    "and so could a mark. Draw every random number from the rng that is passed in."
                )
            elif all(case in seen["cases"] for case in every["cases"]):
                yield (
                    f"{defined_in(source)[name][1]}: the cases of {name} are the same whatever "
                    "the rng, so a table of answers would earn its mark. Draw them from the rng."
                )


def faults_of_answers(source: Source) -> Iterator[str]:
    """Mark the worked lessons, which must earn everything, and the blank ones, which must not."""
    syllabus, own = syllabus_of(source), own_exercises(source)
    prepare_workers()
    for edition in (worked, student):
        with tempfile.TemporaryDirectory() as scratch:
            entries = [
                Entry(path.name, Path(scratch, path.name)) for path in source.lessons.values()
            ]
            for entry in entries:
                entry.path.write_bytes(as_bytes(edition(source.folder / entry.name, source)))
            marks = mark(submission("", entries), syllabus)
        for name, result in marks.verdicts.items():
            path = source.lessons[syllabus.lesson_of[name]]
            if edition is worked and not result.passed:
                yield f"{path}: its own solution fails.\n{result.message}"
            elif edition is student and result.passed and name in own:
                yield (
                    f"{path}: {name} would be handed out solved. Put its solution between "
                    "### BEGIN SOLUTION and ### END SOLUTION."
                )


def check_for_leaks(source: Source, files: dict[str, bytes]) -> None:
    """Refuse to hand out a file that holds the text of a solution, other than in a hint."""
    own = own_exercises(source)
    if not own:
        return
    solutions = [(name, body(code_of(task))) for name, task in own.items()]
    for path in Source(source.folder).lessons.values():
        for cell in code_cells(read_lesson(path)):
            names = [name for name in EXERCISE.findall(cell["source"]) if name in own]
            parts = [found[2] for found in SOLUTION.finditer(cell["source"])]
            solutions += [(name, max(parts, key=len, default="")) for name in names[:1]]
    hints = [squeezed(hint) for task in own.values() for hint in task.hints]
    for file, content in files.items():
        # The site's own scripts and libraries are large, and hold nothing of the source's.
        if (source.folder / file).is_file() or not file.endswith((".js", ".wasm", ".whl", ".zip")):
            text = squeezed(content.decode("utf-8", "replace"))
            for name, code in ((name, squeezed(code)) for name, code in solutions):
                telltale = len(code) >= SHORTEST_TELLTALE and not any(code in h for h in hints)
                if telltale and code in text:
                    raise SourceError(
                        f"{file} would give away the solution of {name}. Take it out of "
                        f"{source.folder}, or move it into the folder checks, which stays with you."
                    )


def body(definition: str) -> str:
    """The code of a function or class, without its heading and docstring."""
    try:
        node = ast.parse(textwrap.dedent(definition)).body[0]
    except SyntaxError, IndexError:  # a lambda within a longer line, or no code at all
        return ""
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return ""
    code = node.body[1:] if ast.get_docstring(node) else node.body
    return "\n".join(definition.splitlines()[code[0].lineno - 1 :]) if code else ""


def squeezed(text: str) -> str:
    """Code as it is whatever its layout, and whether or not it is quoted in JSON."""
    return re.sub(r"""\\n|[\s\\"',]""", "", text)
