"""A source: a folder of worked notebooks, with their exercises in `checks/`.

Every edition is made from a source, and marked against it. The course's own lessons are the
default one, and an instructor's folder is read in just the same way.
"""

import hashlib
import importlib
import re
import sys
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType

from course_lib.exercises.definition import Exercise
from course_tools.ipynb import LESSON_FILE, Notebook, exercises_in, parse_notebook, primers_first

PACKAGE = Path(__file__).parent
# A wheel carries notebooks/ and docs/ inside the package; in a checkout they stand beside it.
ROOT = PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent


class SourceError(ValueError):
    """A source, or a choice of its lessons, cannot be used. The message says why."""


@dataclass(frozen=True)
class Source:
    """The lessons in `folder`, or only the `chosen` ones."""

    folder: Path
    chosen: tuple[str, ...] | None = None

    @cached_property
    def lessons(self) -> dict[str, Path]:
        """Each notebook by its key, in order: the primers "P1" and "P2", then "00", "01", ..."""
        found: dict[str, Path] = {}
        paths = self.folder.glob(LESSON_FILE)
        for path in sorted(paths, key=lambda path: primers_first(path.name)):
            if (other := found.setdefault(path.name[:2], path)) != path:
                raise SourceError(f"{other} and {path} have the same number. Renumber one.")
        return {key: path for key, path in found.items() if key in (self.chosen or found)}

    @property
    def exercises(self) -> dict[str, Exercise]:
        """Each exercise by name, in the order of the lessons."""
        found = read_checks(self.folder.resolve() / "checks")
        if not self.is_course:  # Its notebooks may set the course's exercises too.
            names = [name for key in self.lessons for name in self.exercises_set_in(key)]
            ours = COURSE.exercises if set(names) - set(found) else {}
            return {name: task for name in names if (task := found.get(name) or ours.get(name))}
        in_order = sorted(found.values(), key=lambda task: primers_first(task.lesson))
        return {x.name: x for x in in_order if self.chosen is None or x.lesson in self.chosen}

    def exercises_set_in(self, key: str) -> list[str]:
        return exercises_in(read_lesson(self.lessons[key]))

    @property
    def is_course(self) -> bool:
        return self.folder.resolve() == COURSE.folder.resolve()

    def other_files(self) -> list[Path]:
        """Drawings, data and modules: all but the notebooks, the checks and what is hidden."""
        found, folders = [], [self.folder]
        for folder in folders:
            for path in sorted(folder.iterdir()):
                if path.name.startswith(".") or path.name in ("checks", "__pycache__"):
                    continue
                if path.is_file() and path.suffix != ".ipynb":
                    found.append(path)
                # A folder of notebooks is another edition, or the work of learners.
                elif path.is_dir() and not any(path.rglob("[!.]*.ipynb")):
                    folders.append(path)
        return found

    def only(self, choice: str) -> Source:
        """The lessons that someone means by "4-6", "3" or "P1, 1-3, 7"."""
        keys, chosen = list(self.lessons), set()
        for part in re.split(r"[,\s]+", re.sub(r"\s*[-–]\s*", "-", choice.upper().strip(" ,"))):
            ends = [end.zfill(2) for end in part.split("-") if end]
            if len(ends) != part.count("-") + 1 or len(ends) > 2 or not set(ends) <= set(keys):
                raise SourceError(
                    f"{part!r} is not a lesson or a range of lessons. Write 4-6, or 3,5,7, "
                    f"choosing from {', '.join(keys)}."
                )
            first, last = sorted(keys.index(end) for end in (ends[0], ends[-1]))
            chosen.update(keys[first : last + 1])
        return replace(self, chosen=tuple(key for key in keys if key in chosen))


COURSE = Source(ROOT / "notebooks")


def open_source(folder: Path | None = None, lessons: str | None = None) -> Source:
    """The source that the options --from and --lessons name."""
    source = COURSE if folder is None else Source(folder.resolve())
    if not source.lessons:
        raise SourceError(
            f"{folder} holds no lessons. A source is a folder of notebooks named like "
            "01_name.ipynb, with their exercises in checks/."
        )
    return source if lessons is None else source.only(lessons)


def read_lesson(path: Path) -> Notebook:
    try:
        return parse_notebook(path.read_bytes())
    except ValueError as error:
        raise SourceError(f"{path} cannot be used: {error}.") from error


def read_checks(folder: Path, mentioning: str = "") -> dict[str, Exercise]:
    return {name: task for name, (task, _) in locate_checks(folder, mentioning).items()}


@cache
def locate_checks(folder: Path, mentioning: str = "") -> dict[str, tuple[Exercise, Path]]:
    """Each exercise in `folder`, with its file. The files may import each other, relatively.

    To save time, only the files whose text is `mentioning` something are run.
    """
    package = ModuleType("checks_" + hashlib.sha256(bytes(folder)).hexdigest()[:8])
    package.__path__ = [str(folder)]
    sys.modules[package.__name__] = package
    found: dict[str, tuple[Exercise, Path]] = {}
    for path in sorted(folder.glob("[!._]*.py")):
        if mentioning.encode("utf-8") not in path.read_bytes():
            continue
        try:
            module = importlib.import_module(f"{package.__name__}.{path.stem}")
        except Exception as error:
            raise SourceError(f"{path} cannot be run: {type(error).__name__}: {error}") from error
        for task in vars(module).values():
            if isinstance(task, Exercise):
                first, where = found.setdefault(task.name, (task, path))
                if first is not task:
                    raise SourceError(
                        f"Two exercises are called {task.name!r}, in {where} and {path}. "
                        "Rename one."
                    )
    return found
