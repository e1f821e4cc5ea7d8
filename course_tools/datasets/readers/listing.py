"""The files in a folder or an archive. Archives are read in memory and never unpacked."""

import io
import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from course_lib.data import DataError
from course_lib.progress import progress_bar
from course_tools.datasets.readers.streams import CHUNK, read_at_most, refuse_web_page
from course_tools.storage.files import check_size, damaged, reading

MAX_FILES = 250_000
ENCRYPTED, UTF8_NAME = 0x1, 0x800  # flags of a zip's member
ARCHIVE = re.compile(r"\.(zip|tgz|tar( ?\(\d+\))?(\.gz)?)$", re.IGNORECASE)
# What macOS, Windows, Jupyter and network drives leave behind, and browsers' unfinished downloads.
STRAY = re.compile(
    r"\..*|~\$.*|__MACOSX|__pycache__|@eaDir|\$RECYCLE\.BIN|System Volume Information|lost\+found"
    r"|Thumbs\.db|desktop\.ini|.*(\.(crdownload|part|download)|Zone\.Identifier)",
    re.IGNORECASE,
)


@dataclass(eq=False, slots=True)
class File:
    """A file on the disk or in an archive."""

    root: Path  # the folder or archive that was listed
    parts: tuple[str, ...]  # the file's path inside it
    opener: Callable[[], IO[bytes]]
    used: bool = False  # set by the reader that takes its data, so that the rest can be named
    encoding: str = "utf-8"  # set when it is read as text

    def __str__(self) -> str:
        return str(self.root.joinpath(*self.parts))

    @property
    def name(self) -> str:
        return self.parts[-1]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with reading(self), self.opener() as stream:
            yield stream


def on_disk(root: Path, *parts: str) -> File:
    def opener() -> IO[bytes]:
        path = root.joinpath(*parts)
        if path.exists() and not path.is_file():  # opening a pipe would wait for ever
            raise DataError(f"{path} is not an ordinary file. Save its contents in one.")
        return path.open("rb")

    return File(root, parts, opener)


def in_folder(folder: Path) -> list[File]:
    """Every file below a folder, in a fixed order, without the strays."""

    def fail(error: OSError) -> None:
        raise error

    files: list[File] = []
    with reading(folder):
        for root, folders, names in os.walk(folder, onerror=fail, followlinks=True):
            here = Path(root)
            if here.is_symlink() and here.resolve() in map(Path.resolve, here.parents):
                folders.clear()  # a link to a folder above itself
                continue
            folders[:] = sorted(name for name in folders if not STRAY.fullmatch(name))
            check_file_count(folder, len(files) + len(names))
            above = here.relative_to(folder).parts
            files += [on_disk(folder, *above, n) for n in sorted(names) if not STRAY.fullmatch(n)]
    return files


def is_archive(file: File) -> bool:
    """Refuses a file that is empty, or is a web page under a data file's name."""
    with file.open() as stream:
        start = stream.read(200)
        if not start:
            raise damaged(file, "it is empty")
        refuse_web_page(file, start)
        stream.seek(0)
        return bool(ARCHIVE.search(file.name)) or tarfile.is_tarfile(stream)


@contextmanager
def in_archive(path: Path) -> Iterator[list[File]]:
    """Every file in a zip or tar archive, in a fixed order, without the strays."""
    with ExitStack() as open_archives:
        with reading(path):
            if tarfile.is_tarfile(path):
                members = tar_members(path)
            else:
                members = zip_members(path, open_archives.enter_context(zipfile.ZipFile(path)))
            files = [File(path, parts_of(name), opener) for name, opener in members]
        files = [file for file in files if file.parts and not any(map(STRAY.fullmatch, file.parts))]
        yield sorted(files, key=lambda file: file.parts)


def parts_of(name: str) -> tuple[str, ...]:
    parts = PurePosixPath(name.replace("\\", "/")).parts  # PowerShell writes backslashes
    return tuple(part for part in parts if part not in ("/", ".."))


Member = tuple[str, Callable[[], IO[bytes]]]  # its name, and a function that opens it


def zip_members(path: Path, archive: zipfile.ZipFile) -> Iterator[Member]:
    check_file_count(path, len(archive.infolist()))
    for info in archive.infolist():
        check_size(path, info.file_size)
        name = info.filename
        if info.flag_bits & ENCRYPTED:
            raise DataError(f"{path} needs a password. Unpack it, and give the folder.")
        if not info.flag_bits & UTF8_NAME:  # macOS writes UTF-8 names without setting this flag
            with suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        if not name.endswith(("/", "\\")):
            yield name, partial(archive.open, info)


def tar_members(path: Path) -> Iterator[Member]:
    """A tar archive can be read quickly only from start to end, so its files are kept."""
    with tarfile.open(path) as tar:
        for count, member in enumerate(progress_bar(tar, desc="Reading", unit=" files")):
            check_size(path, member.offset_data + member.size)
            check_file_count(path, count)
            if member.isfile():
                raw = read_at_most(cast(IO[bytes], tar.extractfile(member)), member.size)
                yield member.name, partial(io.BytesIO, raw)
        tar.fileobj.read(CHUNK)  # gzip compares its checksum only on reaching the end


def check_file_count(where: Path, count: int) -> None:
    if count > MAX_FILES:
        raise DataError(
            f"{where} holds more than the limit of {MAX_FILES:,} files. "
            "Give the folder of one data set, or use a part of it."
        )
