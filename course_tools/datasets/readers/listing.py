"""The files in a folder or an archive. Archives are read in memory and never unpacked."""

import gzip
import io
import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, cast

from course_lib.data import DataError
from course_lib.progress import progress_bar
from course_tools.storage.files import check_size, damaged, reading

MAX_FILES = 250_000
CHUNK = 1 << 22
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
            check_count(folder, len(files) + len(names))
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
    with reading(path):
        archive = None if tarfile.is_tarfile(path) else zipfile.ZipFile(path)
    try:
        with reading(path):
            members = zip_members(path, archive) if archive else tar_members(path)
            files = [File(path, parts_of(name), opener) for name, opener in members]
        wanted = [
            file for file in files if file.parts and not any(map(STRAY.fullmatch, file.parts))
        ]
        yield sorted(wanted, key=lambda file: file.parts)
    finally:
        if archive:
            archive.close()


def parts_of(name: str) -> tuple[str, ...]:
    parts = PurePosixPath(name.replace("\\", "/")).parts  # PowerShell writes backslashes
    return tuple(part for part in parts if part not in ("/", ".."))


Member = tuple[str, Callable[[], IO[bytes]]]  # its name, and a function that opens it


def zip_members(path: Path, archive: zipfile.ZipFile) -> Iterator[Member]:
    check_count(path, len(archive.infolist()))
    for info in archive.infolist():
        check_size(path, info.file_size)
        name = info.filename
        if info.flag_bits & 1:
            raise DataError(f"{path} needs a password. Unpack it, and give the folder.")
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 names without setting this flag
            with suppress(UnicodeError):
                name = name.encode("cp437").decode("utf-8")
        if not name.endswith(("/", "\\")):
            yield name, partial(archive.open, info)


def tar_members(path: Path) -> Iterator[Member]:
    """A tar archive can be read quickly only from start to end, so its files are kept."""
    with tarfile.open(path) as tar:
        for count, member in enumerate(progress_bar(tar, desc="Reading", unit=" files")):
            check_size(path, member.offset_data + member.size)
            check_count(path, count)
            if member.isfile():
                raw = read_at_most(cast(IO[bytes], tar.extractfile(member)), member.size)
                yield member.name, partial(io.BytesIO, raw)
        tar.fileobj.read(CHUNK)  # gzip compares its checksum only on reaching the end


def check_count(where: Path, count: int) -> None:
    if count > MAX_FILES:
        raise DataError(
            f"{where} holds more than the limit of {MAX_FILES:,} files. "
            "Give the folder of one data set, or use a part of it."
        )


def gunzipped(stream: IO[bytes]) -> IO[bytes]:
    """Names cannot be trusted: browsers unzip a .gz without renaming it, or zip it again."""
    for _ in range(2):
        start = stream.read(2)
        stream.seek(0)
        if start == b"\x1f\x8b":
            stream = cast(IO[bytes], gzip.GzipFile(fileobj=stream, mode="rb"))
    return stream


def read_at_most(stream: IO[bytes], n: int, start: bytes = b"") -> bytes:
    """Read in pieces, so that memory follows what the file holds and not what it claims."""
    buffer = io.BytesIO()
    buffer.write(start)
    while n > 0 and (chunk := stream.read(min(n, CHUNK))):
        n -= buffer.write(chunk)
    return buffer.getvalue()


def refuse_web_page(where: object, start: bytes) -> None:
    if re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|\?xml)", start, re.IGNORECASE):
        raise DataError(
            f"{where} is a web page, not data: a sign-in or error page came in the file's place. "
            "Open the address in a browser, and download the file itself."
        )
