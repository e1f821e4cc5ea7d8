"""The exercises that an instructor's source adds to the course's, and their sealed forms."""

import inspect
import json
from functools import cache
from pathlib import Path
from typing import Any

from course_lib.exercises.definition import Exercise
from course_tools.checker.catalogue import EXERCISES
from course_tools.checker.encoding import CannotEncode
from course_tools.checker.sealing import SEALED_FORMAT, seal
from course_tools.ipynb import exercises_in
from course_tools.source import Source, SourceError, locate_checks, read_lesson

# The seeds that draw the cases. Those for marking need not be secret: the code that draws is.
VISIBLE = (0,)
FOR_MARKING = (0, 1, 2, 3)


def defined_in(source: Source) -> dict[str, tuple[Exercise, Path]]:
    return {} if source.is_course else locate_checks(source.folder.resolve() / "checks")


def own_exercises(source: Source) -> dict[str, Exercise]:
    """By name, what the source's checks define, other than copies of the course's exercises."""
    return {name: task for name, (task, _) in defined_in(source).items() if not is_a_copy(task)}


def is_a_copy(task: Exercise) -> bool:
    ours = EXERCISES.get(task.name)
    return bool(ours and inspect.getsource(ours.reference) == code_of(task))


def code_of(task: Exercise) -> str:
    try:
        return inspect.getsource(task.reference)
    except TypeError, OSError:  # such as a function of numpy's
        return ""


def points_of(name: str, source: Source) -> float:
    task = defined_in(source)[name][0] if name in defined_in(source) else EXERCISES.get(name)
    return task.points if task else 1


@cache
def sealed(name: str, folder: Path, seeds: tuple[int, ...]) -> dict[str, Any]:
    task, path = defined_in(Source(folder))[name]
    try:
        return seal(task, seeds, own_exercises(Source(folder)).values())
    except CannotEncode as error:
        raise SourceError(f"{path}: {name} cannot be handed out, because {error}.") from error
    except RecursionError as error:
        raise SourceError(f"{path}: a case of {name} contains itself. Use plain data.") from error
    except Exception as error:
        raise SourceError(f"{path}: {name} fails. {type(error).__name__}: {error}") from error


def sealed_files(source: Source) -> dict[str, bytes]:
    """For each of an instructor's lessons, the file in which a notebook finds its checks."""
    if source.is_course:
        return {}
    files, own = {}, own_exercises(source)
    for key, path in source.lessons.items():
        names = exercises_in(read_lesson(path))
        tasks = {name: sealed(name, source.folder, VISIBLE) for name in names if name in own}
        content = {"format": SEALED_FORMAT, "lesson": key, "names": names, "exercises": tasks}
        files[f"checks/{path.stem}.json"] = json.dumps(content).encode("utf-8")
    return files
