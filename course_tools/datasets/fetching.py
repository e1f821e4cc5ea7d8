"""`course fetch`: put a full data set in the cache, from a mirror or from a local copy."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from course_lib.data import DataError
from course_lib.data.splits import Split
from course_tools.datasets import cache
from course_tools.datasets.catalogue import CIFAR_ARCHIVES, SETS
from course_tools.datasets.downloading import download_set
from course_tools.datasets.readers import choosing, cifar, idx
from course_tools.datasets.readers.examples import known_sets
from course_tools.datasets.splitting import Examples


def fetch(name: str, source: str | Path | None = None) -> Path:
    """Fill the cache, and return the cached file. `source` is an archive, a folder or a URL.

    A download is checked by its hash, and a local copy by its structure. Whatever goes wrong,
    the cache keeps what it had.
    """
    if name not in SETS or not SETS[name].mirrors:
        choices = " and ".join(name for name, entry in SETS.items() if entry.mirrors)
        cause = "comes with the course" if name in SETS else "is not a set that can be fetched"
        raise DataError(f"{name!r} {cause}. The sets to fetch are {choices}.")
    if source is not None or not is_cached(name):  # first, since the cache may be read-only
        with locked(name):
            if source is not None or not is_cached(name):
                fill(name, source)
    print(f'{SETS[name].title} is in {cache.path(name)}, ready for load("{name}").')
    return cache.path(name)


@contextmanager
def locked(name: str) -> Iterator[None]:
    """One writer at a time. The lock is the system's, so it goes when its process does."""
    folder = cache.folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / f".{name}.lock")
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            print(f"Waiting for another fetch of {name} to finish.", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
    except OSError as error:
        raise DataError(
            f"Cannot write to the cache, {folder}: {error.strerror or error}. Make 400 MB of room "
            "there, or set COURSE_DATA to a folder that you can write to."
        ) from None


def is_cached(name: str) -> bool:
    with suppress(DataError):
        return bool(cache.read(name))
    return False


def fill(name: str, source: str | Path | None) -> None:
    # The lock is held, so any leftovers are those of a fetch that was killed.
    for leftover in cache.folder().glob(f".{name}.npz.*.partial"):
        leftover.unlink()
    if source is not None and not str(source).lower().startswith(("http://", "https://")):
        return cache.write(name, read_copy(name, Path(source).expanduser()))
    downloads = cache.folder() / f".{name}.download"
    downloads.mkdir(exist_ok=True)
    try:
        mirrors = SETS[name].mirrors if source is None else (str(source),)
        cache.write(name, read_copy(name, download_set(name, mirrors, downloads)))
        shutil.rmtree(downloads, ignore_errors=True)
    finally:
        with suppress(OSError):
            downloads.rmdir()  # unless it holds part of a download, for the next fetch to finish


def read_copy(name: str, path: Path) -> dict[str, Split]:
    title = SETS[name].title
    if not path.exists():
        raise DataError(f"{path} does not exist. Give the archive, folder or URL of {title}.")
    splits = read_set(name, path).splits
    fault = cache.fault(name, splits)
    found = known_sets(splits)
    if found[1] == "mnist":  # by its training labels
        fault = "it is MNIST, the handwritten digits"
    elif name in found and set(found) != {name}:
        fault = fault or "some of its files have been altered"
    if fault:
        raise DataError(f"{path} is not a whole copy of {title}: {fault}. Get another copy.")
    return splits


def read_set(name: str, path: Path) -> Examples:
    """A classroom's USB stick may hold both sets, so look only at the files of this one."""
    reader = cifar if name == "cifar10" else idx
    with choosing.listed(path) as files:
        if claimed := reader.claim(files):
            return reader.read(path, claimed, None)
    if path.is_dir():  # it may hold the set in one file: an archive, or a copy from a cache
        names = [f"{name}.npz", *(CIFAR_ARCHIVES if name == "cifar10" else ())]
        path = next((Path(str(file)) for file in files if file.name in names), path)
    return choosing.read(path)
