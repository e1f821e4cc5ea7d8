"""Writing files without losing what was there."""

from datetime import datetime
from itertools import count
from pathlib import Path

from course_tools.storage.files import replacing

BACKUPS = "course-backups"


def write(path: Path, content: bytes) -> None:
    """All or nothing: half a notebook, left by an interruption, would pass for an edited one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as stream:
        stream.write(content)


def replace_keeping_old(path: Path, content: bytes) -> Path | None:
    """Write a file. If that would change it, first make a dated copy, and return where that is."""
    backup = None
    if path.exists() and (old := path.read_bytes()) != content:
        backup = unused_name(path.parent / BACKUPS / path.name, f"{datetime.now():%Y-%m-%d}")
        write(backup, old)
    write(path, content)
    return backup


def unused_name(path: Path, label: str) -> Path:
    names = (path.with_stem(f"{path.stem}_{label}_{n}") for n in count(1))
    return next(name for name in names if not name.exists())
