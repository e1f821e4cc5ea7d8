"""What was handed in, as a tree of entries in which an archive is one more folder."""

import os
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from course_tools.classroom.record import RECORD
from course_tools.classroom.saving import BACKUPS, unused_name

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".rar", ".7z")
# Browsers and mail programs add a second extension to a download.
NOTEBOOKS = (".ipynb", ".ipynb.json", ".ipynb.txt")
CLUTTER = {BACKUPS, "__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db"}
MAX_UNPACKED = 10_000_000_000  # for all that is marked at once; 1,200 whole courses take 6 GB
MAX_UNPACKED_INSIDE = 2_000_000_000  # for an archive within what is marked
MAX_NESTING = 4

Member = tuple[str, int, Callable[[], IO[bytes] | None] | None]  # name, size, and how to open it


@dataclass
class Entry:
    """A file, or a folder with `children`. `fault` says why it could not be read."""

    name: str
    path: Path
    children: list[Entry] | None = None
    fault: str = ""
    has_record: bool = False
    lessons: set[str] | None = None  # of a notebook, once it has been read

    @property
    def is_notebook(self) -> bool:
        return self.children is None and self.name.lower().endswith(NOTEBOOKS)

    @property
    def is_archive(self) -> bool:
        return self.name.lower().endswith(ARCHIVES)

    def files(self, folder: PurePosixPath) -> Iterator[tuple[PurePosixPath, Entry]]:
        """Each file and unreadable entry here, with its path if this stands in `folder`."""
        if self.children is None or self.fault:
            yield folder / self.name, self
        for child in self.children or ():
            yield from child.files(folder / self.name)


@dataclass
class Lister:
    """Lists folders, and unpacks the archives in them into `scratch`."""

    scratch: Path
    room: int = MAX_UNPACKED
    above: list[Path] = field(default_factory=list)

    def entry(self, path: Path, nesting: int = 0) -> Entry:
        entry = Entry(path.name, path)
        try:
            if path.is_dir():
                self.fill(entry, path, nesting)
            elif not path.is_file():
                entry.fault = "it is a broken link, or not an ordinary file"
            elif entry.is_archive:
                entry.children = []
                self.fill(entry, self.unpack(path, nesting), nesting + 1)
        except OSError as error:
            entry.fault = f"it could not be read ({error.strerror or error})"
        except ValueError as error:
            entry.fault = str(error)
        return entry

    def fill(self, entry: Entry, folder: Path, nesting: int) -> None:
        entry.children = []
        if folder.resolve() in self.above:  # A link has led round in a circle.
            return
        names = sorted(os.listdir(folder))
        if "pyvenv.cfg" in names:
            return
        skip = set(CLUTTER)
        if "course_lib" in names:  # The whole clone was handed in, worked lessons and all.
            skip |= {"course_lib", "course_tools", "examples", "notebooks", "tests"}
        entry.has_record = RECORD in names
        self.above.append(folder.resolve())
        entry.children = [
            self.entry(folder / name, nesting)
            for name in names
            if not (name.startswith(".") or name in skip)
        ]
        self.above.pop()

    def unpack(self, path: Path, nesting: int) -> Path:
        if nesting >= MAX_NESTING:
            raise ValueError("it lies inside too many other archives; unpack it")
        if path.suffix.lower() in (".rar", ".7z"):
            raise ValueError(f"a {path.suffix} file cannot be opened here; unpack it")
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        limit = min(self.room, MAX_UNPACKED_INSIDE) if self.above else self.room
        try:
            with members_of(path) as members:
                wanted, size = [], 0
                for name, length, opener in members:
                    if parts := safe_parts(name):
                        wanted.append((folder.joinpath(*parts), opener))
                        size += length + 4096  # Even an empty file takes a block of the disk.
                    if size > limit:
                        raise OverflowError
                self.room -= size
                for target, opener in wanted:
                    extract(target, opener)
        except OverflowError:
            raise ValueError(f"it holds over {limit / 1e9:.3g} GB; unpack it yourself") from None
        except PermissionError:
            raise
        except Exception as error:  # Given bad bytes, a decoder may raise anything.
            cause = str(error).partition("\n")[0].rstrip(":")
            raise ValueError(f"it could not be unpacked ({cause}); ask for it again") from error
        return folder


@contextmanager
def members_of(path: Path) -> Iterator[Iterator[Member]]:
    """The files and folders in an archive. Links and devices are left out."""
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield (
                (name_in_zip(m), m.file_size, None if is_folder(m) else partial(zipped.open, m))
                for m in zipped.infolist()
            )
    else:
        with tarfile.open(path) as tar:
            yield (
                (m.name, m.size, partial(tar.extractfile, m) if m.isfile() else None)
                for m in tar
                if m.isfile() or m.isdir()
            )


def is_folder(member: zipfile.ZipInfo) -> bool:
    return member.filename.endswith(("/", "\\"))


def name_in_zip(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so."""
    with suppress(UnicodeError):
        if not member.flag_bits & 0x800:
            return member.filename.encode("cp437").decode("utf-8")
    return member.filename


def safe_parts(name: str) -> list[str]:
    """A member's path, kept inside its folder; or nothing, if it is clutter."""
    parts = name.replace("\\", "/").replace(":", "_").split("/")
    parts = [part for part in parts if part not in ("", ".", "..")]
    hidden = any(part.startswith(".") and part != RECORD for part in parts)
    return [] if hidden or CLUTTER & set(parts) else parts


def extract(target: Path, opener: Callable[[], IO[bytes] | None] | None) -> None:
    (target.parent if opener else target).mkdir(parents=True, exist_ok=True)
    if opener and (stream := opener()):
        with stream, (unused_name(target, "twin") if target.exists() else target).open("wb") as out:
            shutil.copyfileobj(stream, out)
