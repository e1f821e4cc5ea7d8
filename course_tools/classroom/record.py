"""What a folder remembers of the edition that was put in it."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from course_tools.classroom import ClassroomError
from course_tools.classroom.saving import write
from course_tools.source import Source

RECORD = ".course.json"
USUAL = "my-course"


@dataclass
class Record:
    edition: str = ""
    files: dict[str, str] = field(default_factory=dict)  # a hash of each file, as it was written
    fingerprints: dict[str, str] = field(default_factory=dict)  # the same of each lesson's cells
    lessons: list[str] | None = None  # the chosen lessons, or None for all
    # An instructor's own lessons are not installed, so `course reset` takes them from here.
    originals: dict[str, str] = field(default_factory=dict)

    def given(self, source: Source) -> Source:
        """The lessons that were ever chosen for the folder."""
        return replace(source, chosen=tuple(self.lessons) if self.lessons else None)

    def choice(self, folder: Path, source: Source) -> Source:
        """The lessons that belong here: those ever chosen for it, less those deleted from it."""
        if not self.files:
            return source
        given = self.given(source).lessons
        kept = [
            key
            for key, path in given.items()
            if path.name not in self.files or (folder / path.name).exists()
        ]
        # If every lesson has been deleted, they all come back.
        chosen = (*kept, *(source.chosen or ()))
        return replace(source, chosen=chosen or tuple(given) or None)

    def save(self, folder: Path) -> None:
        write(folder / RECORD, json.dumps(asdict(self)).encode("utf-8"))


def read_record(folder: Path) -> Record:
    """The folder's record. Without a sound one, any file that differs counts as edited."""
    if folder.exists() and not folder.is_dir():
        raise ClassroomError(f"{folder} is a file. Name a folder, new or existing.")
    try:
        saved = json.loads((folder / RECORD).read_bytes())
        return Record(
            str(saved["edition"]),
            dict(saved["files"]),
            dict(saved.get("fingerprints", {})),
            list(saved.get("lessons") or ()) or None,
            dict(saved.get("originals", {})),
        )
    except FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError:
        return Record()


@cache
def first_release() -> dict[str, dict[str, Any]]:
    """By lesson, the exercises and the student's fingerprint in version 1.0.0.

    Later copies carry these facts with them. Those of 1.0.0 do not.
    """
    return json.loads(Path(__file__).with_name("first_release.json").read_bytes())
