"""Marking one learner, by running their answers against the checks."""

import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from course_tools.checker.verdicts import Verdict
from course_tools.classroom.marking.entries import Entry
from course_tools.classroom.marking.planning import Answers
from course_tools.classroom.marking.programs import Step
from course_tools.classroom.marking.submissions import (
    Submission,
    SubmittedNotebook,
    read_notebook,
)
from course_tools.classroom.marking.syllabus import Syllabus
from course_tools.classroom.marking.worker import Worker
from course_tools.classroom.record import first_release

# Where an exercise is answered more than once, the best answer counts; among equals, the last.
RANK = {"not attempted": 0, "wrong": 1, "passed": 2}


@dataclass
class Marks:
    """A verdict for each exercise that was found, and what is known of those that were not."""

    submission: Submission
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    given: dict[str, set[str]] = field(default_factory=dict)  # what each lesson's copies held
    copies: Counter[str] = field(default_factory=Counter)
    unread: dict[str, str] = field(default_factory=dict)  # each file that was not marked, and why
    is_first_release: bool = True

    def count(self, names: list[str]) -> int:
        return len(self.passed(names))

    def passed(self, names: list[str]) -> list[str]:
        return [name for name in names if name in self.verdicts and self.verdicts[name].passed]

    @property
    def wrong(self) -> list[Verdict]:
        return [result for result in self.verdicts.values() if result.status == "wrong"]


def mark(submission: Submission, syllabus: Syllabus) -> Marks:
    marks = Marks(submission)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        worker = Worker(Path(scratch), syllabus.sealed)
        try:
            for path, entry in submission.files.items():
                if entry.fault:
                    marks.unread[path.name] = entry.fault
                elif entry.is_notebook:
                    try:
                        notebook = read_notebook(entry)
                    except ValueError as error:
                        marks.unread[path.name] = str(error)
                    else:
                        mark_notebook(notebook, path, marks, syllabus, worker)
        finally:
            worker.stop()
    return marks


def mark_notebook(
    notebook: SubmittedNotebook,
    path: PurePosixPath,
    marks: Marks,
    syllabus: Syllabus,
    worker: Worker,
) -> None:
    if notebook.source and syllabus.is_course:
        marks.unread[path.name] = f"it is from the source {notebook.source}; name that with --from"
        return
    keys = [key for key in syllabus.chosen if key in syllabus.lessons_in(notebook)]
    if not keys:
        return
    names = []
    for key in keys:
        names += (given := syllabus.given_in(notebook, key))
        marks.given.setdefault(key, set()).update(given)
        marks.copies[key] += 1
        if notebook.exercises is not None or key not in first_release():
            marks.is_first_release = False

    # A learner need not hand in the files that came with the lesson.
    beside = {path.parent / name: Entry(at.name, at) for name, at in syllabus.beside.items()}
    at_hand = replace(marks.submission, files=beside | marks.submission.files)

    def judge(name: str, program: list[Step]) -> Verdict:
        code = "\n".join(step.statement.code.text for step in program)
        return worker.check(name, program, at_hand.files_named_in(code), path.parent)

    cells = [cell for key in keys for cell in syllabus.lessons[key].cells]
    answers = Answers(notebook.cells, path.name, cells, names, syllabus.sealed, at_hand.scripts)
    for result in answers.verdicts(judge):
        if RANK[result.status] >= RANK[marks.verdicts.get(result.name, result).status]:
            marks.verdicts[result.name] = result
