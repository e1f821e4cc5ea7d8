"""What is being marked: the lessons as they were given, and what each exercise is worth."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from course_tools.checker.sealing import sealed_file
from course_tools.classroom.editions import student
from course_tools.classroom.marking.submissions import SubmittedNotebook
from course_tools.classroom.own_exercises import FOR_MARKING, own_exercises, points_of, sealed
from course_tools.classroom.record import Record, first_release
from course_tools.ipynb import (
    EXERCISE,
    Notebook,
    code_cells,
    exercises_in,
    parse_notebook,
    primers_first,
)
from course_tools.source import COURSE, Source


@dataclass
class Lesson:
    file: str
    cells: list[str]
    exercises: list[str]
    title: str


@dataclass
class Syllabus:
    """`lessons` has all the source's, to tell notebooks by. Only the `chosen` ones are marked."""

    lessons: dict[str, Lesson]
    chosen: list[str]
    points: dict[str, float]
    sealed: dict[str, dict[str, Any]] = field(default_factory=dict)  # an instructor's exercises
    is_course: bool = True
    beside: dict[str, Path] = field(default_factory=dict)  # the data and modules handed out

    @cached_property
    def files(self) -> set[str]:
        return {lesson.file for lesson in self.lessons.values()}

    @cached_property
    def lesson_of(self) -> dict[str, str]:
        return {name: key for key, lesson in self.lessons.items() for name in lesson.exercises}

    def name_of(self, key: str) -> str:
        return Path(self.lessons[key].file).stem if key in self.lessons else key

    def lessons_in(self, notebook: SubmittedNotebook) -> set[str]:
        """The lessons of which this notebook is a copy, or holds an exercise."""
        names = {name for cell in notebook.cells for name in EXERCISE.findall(cell)}
        keys = {self.lesson_of[name] for name in names if name in self.lesson_of}
        # An instructor's lesson may have the number of one of the course's.
        is_ours = self.is_course or notebook.source or not names
        return keys | {notebook.lesson} if is_ours and notebook.lesson in self.lessons else keys

    def given_in(self, notebook: SubmittedNotebook, key: str) -> list[str]:
        """Those of a lesson's exercises that this copy held when it was handed out."""
        names = self.lessons[key].exercises
        held = notebook.exercises if notebook.lesson == key else None
        if held is None and self.is_course and key in first_release():
            held = first_release()[key]["exercises"]
        there = {name for cell in notebook.cells for name in EXERCISE.findall(cell)}
        if held is None or (notebook.exercises is None and there & set(names) - set(held)):
            return names
        return [name for name in names if name in held or name in there]


def as_lesson(file: str, notebook: Notebook) -> Lesson:
    cells = [cell["source"] for cell in code_cells(notebook)]
    opening = notebook["cells"][0]["source"] if notebook["cells"] else ""
    title = opening.partition("\n")[0].lstrip("# ") if opening.startswith("# ") else Path(file).stem
    return Lesson(file, cells, exercises_in(notebook), title)


def syllabus_of(source: Source) -> Syllabus:
    every = Source(source.folder).lessons
    lessons = {key: as_lesson(path.name, student(path, source)) for key, path in every.items()}
    names = [name for key in source.lessons for name in lessons[key].exercises]
    own = own_exercises(source)
    return Syllabus(
        lessons,
        list(source.lessons),
        {name: points_of(name, source) for name in names},
        {name: sealed(name, source.folder, FOR_MARKING) for name in names if name in own},
        source.is_course,
        {
            path.relative_to(source.folder).as_posix(): path
            for path in ([] if source.is_course else source.other_files())
        },
    )


def syllabus_in(folder: Path, record: Record) -> Syllabus:
    """What a learner's folder was given. An instructor's exercises have only the visible cases."""
    if not record.originals:
        return syllabus_of(record.given(COURSE))
    files = sorted(record.originals, key=primers_first)
    lessons = {f[:2]: as_lesson(f, parse_notebook(record.originals[f].encode())) for f in files}
    tasks: dict[str, Any] = {}
    for path in sorted(folder.glob("checks/*.json")):
        tasks |= sealed_file(path)["exercises"]
    points = {
        name: tasks[name]["points"] if name in tasks else points_of(name, COURSE)
        for lesson in lessons.values()
        for name in lesson.exercises
    }
    return Syllabus(lessons, list(lessons), points, tasks, is_course=False)
