"""What marks are out of, and the notes that explain a total."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from course_tools.classroom import lessons_named
from course_tools.classroom.marking.marks import Marks
from course_tools.classroom.marking.submissions import (
    lesson_in_name,
)
from course_tools.classroom.marking.syllabus import Syllabus
from course_tools.classroom.record import first_release


@dataclass
class Scheme:
    """`lessons` has the exercises that count, by lesson."""

    syllabus: Syllabus
    lessons: dict[str, list[str]]

    @property
    def names(self) -> list[str]:
        return [name for names in self.lessons.values() for name in names]

    @property
    def possible(self) -> float:
        return sum(self.syllabus.points[name] for name in self.names)

    def points(self, marks: Marks) -> float:
        return sum(self.syllabus.points[name] for name in marks.passed(self.names))

    def status(self, marks: Marks, name: str) -> str:
        if name in marks.verdicts:
            return marks.verdicts[name].status
        given = marks.given.get(self.syllabus.lesson_of[name])
        return "missing" if given is None or name in given else "not in this copy"

    def total(self, marks: Marks) -> str:
        words = f"{marks.count(self.names)} of {len(self.names)} exercises passed"
        if all(self.syllabus.points[name] == 1 for name in self.names):
            return f"{words}."
        return f"{words}, for {self.points(marks):g} of {self.possible:g} points."

    def notes(self, marks: Marks) -> list[str]:
        notes = [f"{file} was not marked: {why}." for file, why in marks.unread.items()]
        damaged = {lesson_in_name(PurePosixPath(file).name) for file in marks.unread}
        if absent := [key for key in self.lessons if key not in {*marks.given, *damaged}]:
            notes.append(f"No notebook was found for {lessons_named(absent)}.")
        files = [path.name for path in marks.submission.files if path.name not in marks.unread]
        if files and not marks.given:
            shown = ", ".join(files[:5]) + ", and more" * (len(files) > 5)
            notes.append(f"What was handed in is no copy of these lessons: {shown}.")
        for key in filter(marks.given.__contains__, self.lessons):
            names = self.lessons[key]
            if lost := [name for name in names if self.status(marks, name) == "missing"]:
                notes.append(f"In lesson {key}, the cell for {', '.join(lost)} is missing.")
            if newer := [name for name in names if self.status(marks, name) == "not in this copy"]:
                notes.append(f"Lesson {key} is an earlier version, from before {', '.join(newer)}.")
            if marks.copies[key] > 1:
                notes.append(
                    f"Lesson {key} is in {marks.copies[key]} notebooks; the best answers count."
                )
        return marks.submission.notes + notes


def scheme_for(syllabus: Syllabus, everyone: list[Marks], every_lesson: bool = False) -> Scheme:
    """An exercise counts unless all the copies of its lesson are from before it was written.

    If all the work is from version 1.0.0, the lessons written since count only with `every_lesson`.
    """
    handed_in = [marks for marks in everyone if marks.given]
    is_old = syllabus.is_course and handed_in and all(m.is_first_release for m in handed_in)
    lessons = {}
    for key in syllabus.chosen:
        names = syllabus.lessons[key].exercises
        copies = [marks.given[key] for marks in everyone if key in marks.given]
        if not copies and is_old and (key in first_release() or not every_lesson):
            copies = [set(first_release().get(key, {}).get("exercises", ()))]
        if copies and syllabus.is_course:
            names = [name for name in names if any(name in given for given in copies)]
        if names:
            lessons[key] = names
    return Scheme(syllabus, lessons)
