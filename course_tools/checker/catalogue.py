"""The exercises that `@exercise`, `hint`, `solution` and `tally` know by name.

They are the course's, and an instructor's in the folder checks beside the running notebook: as
Python in the instructor's source, and sealed, as JSON, in what is handed out.
"""

import difflib
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from course_lib.exercises.definition import Exercise
from course_tools.checker.sealing import sealed_file, unseal
from course_tools.source import COURSE, Source, read_checks

# Kept from one look to the next, in case the notebook changes its working directory.
_local: dict[str, Exercise] = {}
_local_lessons: dict[str, list[str]] = {}


class Catalogue(Mapping[str, Exercise]):
    """The course's exercises by name, in order. Read on first use, to keep imports quick."""

    @cached_property
    def _exercises(self) -> dict[str, Exercise]:
        return COURSE.exercises

    def __getitem__(self, name: str) -> Exercise:
        return _mentioning(name).get(name) or self._exercises[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._exercises)

    def __len__(self) -> int:
        return len(self._exercises)


EXERCISES = Catalogue()


def _mentioning(word: str) -> dict[str, Exercise]:
    """The exercises of just those files that quote the word. A lesson needs no others."""
    return read_checks(COURSE.folder.resolve() / "checks", mentioning=f'"{word}"')


def _look_around() -> None:
    """Take in an instructor's exercises, if the working directory has any."""
    here = Source(Path.cwd())
    if not here.is_course and any(here.folder.glob("checks/*.py")) and here.lessons:
        _local.update(here.exercises)
        _local_lessons.update({key: here.exercises_set_in(key) for key in here.lessons})
    for path in sorted(here.folder.glob("checks/[0-9P][0-9]_*.json")):
        _read_sealed(path, path.stat().st_mtime_ns)


@cache
def _read_sealed(path: Path, modified: int) -> None:
    """`modified` is there so that a file is read again once it has been replaced."""
    sealed = sealed_file(path)
    _local.update({name: unseal(data) for name, data in sealed["exercises"].items()})
    _local_lessons[sealed["lesson"]] = sealed["names"]


def find(name: str | Exercise) -> Exercise:
    """The exercise of that name, or an error that says which was probably meant."""
    if isinstance(name, Exercise):
        return name
    if not isinstance(name, str):
        example = getattr(name, "__name__", "softmax")
        raise TypeError(f'Give the exercise\'s name in quotes and brackets: ("{example}").')
    _look_around()
    if task := _local.get(name) or EXERCISES.get(name):
        return task
    near = difflib.get_close_matches(name.lower(), [*_local, *EXERCISES], 1)
    advice = (
        f'Did you mean "{near[0]}"?' if near else f"Choose from: {', '.join(_local or EXERCISES)}."
    )
    if not _local:
        advice += (
            " An instructor's own lesson needs the folder checks that came with it, beside it."
        )
    raise ValueError(f"There is no exercise called {name!r}. {advice}")


def of_lesson(key: str) -> list[str]:
    """The names of a lesson's exercises."""
    _look_around()
    names = _local_lessons.get(key) or [
        x.name for x in _mentioning(key).values() if x.lesson == key
    ]
    if not names:
        keys = ", ".join(dict.fromkeys(task.lesson for task in EXERCISES.values()))
        raise ValueError(f"There are no exercises in lesson {key!r}. Choose from: {keys}.")
    return names
