"""The folder in the user's cache where a build keeps its downloads and its slow results."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

FOLDER = platformdirs.user_cache_path("how-a-network-learns", appauthor=False) / "site"


def digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(c).digest() for c in contents)).hexdigest()[:16]


def cached(kind: str, key: str, fill: Callable[[Path], object], keep: int) -> Path:
    """A folder in the cache, which `fill` makes if it is not there. It appears only when whole.

    Making one deletes all but the `keep` folders of its kind that were used last.
    """
    folder = FOLDER / f"{kind}-{key}"
    if folder.exists():
        with suppress(OSError):  # A cache that cannot be written to can still be read.
            os.utime(folder)
        return folder
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER) as scratch:
        (unfinished := Path(scratch, folder.name)).mkdir()
        fill(unfinished)
        try:
            unfinished.rename(folder)
        except OSError:
            if not folder.exists():  # If it does, another build has just made the same.
                raise
        with suppress(OSError):  # Another build may be deleting the same folders.
            others = sorted(set(FOLDER.glob(f"{kind}-*")) - {folder}, key=os.path.getmtime)
            # They go with the scratch folder, so that no build can find one half deleted.
            for old in others[::-1][keep - 1 :]:
                old.rename(Path(scratch, old.name))
    return folder
