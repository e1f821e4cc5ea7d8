"""Checking exercises, each `course` command, and running the lessons."""

import contextlib
import inspect
import os
import shutil
import statistics
import subprocess
import sys
import urllib.error
import urllib.request
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from time import sleep
from unittest import mock

import nbformat

from benchmarks.features.timing import Row, in_new_python
from benchmarks.report import seconds
from course_lib import EXERCISES, load, verdict
from course_lib.exercises.definition import Function
from course_tools.source import COURSE, ROOT
from scripts import run_lessons

COMMAND = [sys.executable, "-m", "course_lib"]


def own_copy(reference: Function) -> Function:
    """The solution as a learner's own function, since the course's is not checked at all."""
    space = dict(vars(sys.modules[reference.__module__]))
    exec(inspect.getsource(reference), space)
    return space[reference.__name__]


def checks(folder: Path) -> Iterator[Row]:
    first = "verdict('relu', lambda x: x * (x > 0))"
    yield Row(
        "the first verdict, with its imports",
        in_new_python(f"from course_lib import verdict; {first}"),
    )
    tasks = EXERCISES.values()
    right = {task.name: own_copy(task.reference) for task in tasks}
    wrong = {task.name: task.mistakes[-1].examples[-1] for task in tasks if task.mistakes}
    for kind, answers in {"a right answer": right, "a known mistake": wrong}.items():
        times = {name: seconds(partial(verdict, name, fn)) for name, fn in answers.items()}
        yield Row(f"check {kind}: the median of {len(times)}", statistics.median(times.values()))
        for name in sorted(times, key=times.__getitem__)[-2:]:
            yield Row(f"check {kind}: {name}, among the slowest", times[name])


def start_jupyterlab(folder: Path) -> float:
    """The seconds from `course start` to JupyterLab's page."""
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def wait() -> None:
        assert lab.stdout
        address = next(w for line in lab.stdout for w in line.split() if w.startswith("http://"))
        for _ in range(500):  # It prints its address just before it listens there.
            with contextlib.suppress(urllib.error.URLError), browser.open(address):
                return
            sleep(0.02)
        sys.exit("JupyterLab printed its address, but served no page there.")

    with subprocess.Popen(
        [*COMMAND, "start", "--no-browser"],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as lab:
        try:
            return seconds(wait)
        finally:
            lab.terminate()


def commands(folder: Path) -> Iterator[Row]:
    def timed(*lines: str) -> Row:
        """The second line, if there is one, does the same to ten times as much."""
        run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        times = [seconds(partial(run, [*COMMAND, *line.split()])) for line in lines]
        return Row(f"course {lines[0]}", *times)

    yield timed("--help")
    yield timed("doctor")
    load("cifar10")  # Stop here if it is missing, and download nothing.
    yield timed("fetch cifar10")
    yield Row("course start, the first time", start_jupyterlab(folder))
    yield Row("course start, again", start_jupyterlab(folder))
    yield timed("reset 03")
    for edition in "student", "solved", "nbgrader", "html":  # 2 lessons, and then 20
        yield timed(
            f"export two-{edition} --edition {edition} --lessons 3-4",
            f"export {edition} --edition {edition} --lessons P2-18",
        )
    yield timed("grade two-student", "grade student")
    yield timed("grade two-solved", "grade solved")
    for learner in range(20):
        shutil.copytree(folder / "two-solved", folder / "twenty-learners" / str(learner))
    for learner in range(2):
        shutil.copytree(folder / "two-solved", folder / "two-learners" / str(learner))
    options = "--lessons 3-4 --feedback feedback"
    yield timed(f"grade two-learners {options}", f"grade twenty-learners {options}")
    shutil.copytree(ROOT / "examples" / "week5", folder / "week5")
    yield timed("export handout --from week5")


def lessons(folder: Path) -> Iterator[Row]:
    """Run All on the bundled data, with the starting of the kernel."""
    with mock.patch.dict(os.environ, COURSE_DATA=str(folder)):
        for key, path in COURSE.lessons.items():
            notebook = nbformat.read(path, as_version=4)
            must = 90 if "14" <= key <= "18" else 60
            yield Row(path.stem, seconds(partial(run_lessons.run, notebook)), must=must)
