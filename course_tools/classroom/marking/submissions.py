"""One learner's files, and the notebooks among them."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from course_tools.classroom.marking.entries import Entry
from course_tools.classroom.marking.platforms import Sender
from course_tools.ipynb import code_cells, parse_notebook

# A lesson with its pictures is under 1 MB; one that printed in an endless loop can be far more.
MAX_BYTES = 200_000_000


@dataclass
class Submission:
    """`files` are by their paths as the learner had them. `page` is a name for their feedback."""

    name: str
    files: dict[PurePosixPath, Entry]
    sender: Sender | None = None
    page: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        return f"{self.name} ({self.sender.id})" if self.sender and self.sender.id else self.name

    @cached_property
    def scripts(self) -> str:
        """The text of all the .py files, to be searched for names."""
        paths = (entry.path for name, entry in self.files.items() if name.suffix == ".py")
        return "\n".join(text_of(path) for path in paths)

    @cached_property
    def readable(self) -> dict[PurePosixPath, Path]:
        """Each file, by every path under which the learner's code may ask for it."""
        found = {name: entry.path for name, entry in self.files.items() if not entry.fault}
        if not self.sender:
            return found
        # Canvas numbers a file that is uploaded again, so helpers.py becomes helpers-1.py.
        unnumbered = {
            name.with_name(re.sub(r"-\d+(?=\.\w+$)", "", name.name)): path
            for name, path in found.items()
        }
        return unnumbered | found

    def files_named_in(self, code: str) -> dict[PurePosixPath, Path]:
        """The modules, and the other files that this code or the modules may open."""
        words = set(re.findall(r"""[^"'/\\\s]+""", code + " " + self.scripts))
        quoted = set(re.findall(r"""["'/\\]([^"'/\\\n]+)(?=["'/\\])""", code + self.scripts))

        def is_wanted(name: PurePosixPath) -> bool:
            *folders, file = name.parts
            in_named_folder = bool(folders) and folders[-1] in quoted
            return file.endswith(".py") or file in words or file in quoted or in_named_folder

        return {name: path for name, path in self.readable.items() if is_wanted(name)}


@dataclass
class SubmittedNotebook:
    """Its code cells, and what it says of itself: which lesson it is, and what it was given."""

    cells: list[str]
    lesson: str
    exercises: list[str] | None
    source: str  # the name of the instructor's source that it came from, if it did


def read_notebook(entry: Entry) -> SubmittedNotebook:
    """Raises ValueError, with the reason, if it cannot be read."""
    try:
        if entry.path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it holds over {MAX_BYTES // 10**6} MB; clear the outputs and save")
        notebook = parse_notebook(entry.path.read_bytes())
    except OSError as error:
        raise ValueError(f"it could not be read ({error.strerror})") from error
    said = notebook["metadata"].get("course")
    said = said if isinstance(said, dict) else {}
    exercises = said.get("exercises")
    return SubmittedNotebook(
        [cell["source"] for cell in code_cells(notebook)],
        str(said.get("lesson") or lesson_in_name(entry.name)),
        list(map(str, exercises)) if isinstance(exercises, list) else None,
        str(said.get("source", "")),
    )


def lesson_in_name(name: str) -> str:
    key = re.search(r"(?<!\d)[\dP]\d(?=_)", name)
    return key[0] if key else ""


def text_of(path: Path) -> str:
    try:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.read(1_000_000)
    except OSError:
        return ""  # Importing it will report that.
