"""Downloading from mirrors: checked by hash, resumed when cut, and passed over when slow."""

import hashlib
import sys
from pathlib import Path
from time import monotonic
from urllib.parse import urlsplit

import requests
import urllib3

from course_lib.data import DataError
from course_lib.progress import progress_bar
from course_tools.datasets.catalogue import SETS
from course_tools.datasets.network_errors import explain
from course_tools.datasets.readers.streams import refuse_web_page

TIMEOUT = 20.0  # seconds of silence from a server
WATCH = 10.0  # seconds over which a mirror's speed is measured
PATIENCE = 300.0  # a mirror that would need more seconds than this waits for the others' turn
MAX_DOWNLOAD = 300_000_000  # the largest file has 171 MB


class Absent(DataError):
    """The server is there, but does not give this file."""


class Cut(DataError):
    """The file began to come, and then stopped."""


class Slow(Exception):
    """The file is coming, but another mirror might give it sooner."""

    def __init__(self, speed: float) -> None:
        self.speed = speed  # bytes a second


class Pace:
    """Raises Slow if the rest of a file would take longer than `patience`."""

    def __init__(self, patience: float) -> None:
        self.patience, self.since, self.received = patience, monotonic(), 0

    def note(self, received: int, remaining: int) -> None:
        self.received += received
        if (seconds := monotonic() - self.since) >= WATCH:
            speed = self.received / seconds
            if remaining > speed * self.patience:
                raise Slow(speed)
            self.since, self.received = monotonic(), 0


def download_set(name: str, mirrors: tuple[str, ...], folder: Path) -> Path:
    """The archive or folder from the first good mirror. Slow ones come last, quickest first."""
    failures: list[str] = []
    speeds: dict[str, float] = {}
    queue = list(mirrors)
    while queue or speeds:
        if queue:
            mirror = queue.pop(0)
            patience = PATIENCE if queue or speeds else float("inf")
        else:
            mirror, patience = max(speeds, key=speeds.__getitem__), float("inf")
            del speeds[mirror]
        try:
            return download_from(mirror, SETS[name].editions, folder, patience)
        except Slow as slow:
            speeds[mirror] = slow.speed
            speed = f"{slow.speed / 1000:,.0f} kB/s"
            print(
                f"{without_secrets(mirror)} gives only {speed}. Looking for a faster mirror.",
                file=sys.stderr,
            )
        except DataError as error:
            failures.append(f"  {error}")
    again = (
        "Try again later: it will go on from where it stopped"
        if any(folder.iterdir())
        else "Try again later"
    )
    raise DataError(
        f"{SETS[name].title} could not be downloaded, and the cache is as it was.\n"
        + "\n".join(failures)
        + f"\n{again}. Or get {', '.join(SETS[name].editions[0])} in another way, such as with a "
        f"browser, and run `course fetch {name} --from PATH`."
    )


def download_from(
    mirror: str, editions: tuple[dict[str, str], ...], folder: Path, patience: float
) -> Path:
    """From a mirror's folder, or from the address of an archive itself."""
    try:
        url = urlsplit(mirror)
    except ValueError:
        raise DataError("The address after --from is not a valid URL. Check it.") from None
    base, _, archive = url.path.rpartition("/")
    if not archive.endswith((".gz", ".tgz")):
        base, archive = url.path.rstrip("/"), ""

    def get(name: str, file: Path, hashes: set[str]) -> Path:
        return download(url._replace(path=f"{base}/{name}").geturl(), file, hashes, patience)

    if len(editions[0]) > 1:
        for name, sha256 in editions[0].items():
            get(name, folder / name, {sha256})
        return folder
    # One archive, under any name. Either layout will do.
    hashes = {sha256 for edition in editions for sha256 in edition.values()}
    absences = []
    for name in [archive] if archive else [next(iter(edition)) for edition in editions]:
        try:
            return get(name, folder / "archive.tar.gz" if archive else folder / name, hashes)
        except Absent as error:
            absences.append(str(error))
    raise Absent("\n  ".join(absences))


def download(url: str, file: Path, hashes: set[str], patience: float) -> Path:
    """Make `file` whole, going on from whatever an earlier try or another mirror left in it."""
    if size_of(file) and sha256_of(file) in hashes:
        return file
    pace, inherited = Pace(patience), size_of(file) > 0
    while True:
        before = size_of(file)
        try:
            receive(url, file, pace)
        except Cut:
            if size_of(file) > before:
                continue
            raise
        if size_of(file) and sha256_of(file) in hashes:
            return file
        file.unlink(missing_ok=True)
        if not inherited:
            raise DataError(
                f"{without_secrets(url)} is not the official file: its SHA-256 hash is wrong."
            )
        inherited = False  # the fault may have been in the inherited part, so try once without


def receive(url: str, file: Path, pace: Pace) -> None:
    """Ask for the rest of the file. A server that cannot resume sends it all."""
    start = size_of(file)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    try:
        response = requests.get(url, headers=headers, stream=True, timeout=TIMEOUT)
    except (OSError, urllib3.exceptions.HTTPError) as error:
        raise DataError(f"{without_secrets(url)} {explain(error, TIMEOUT)}.") from None
    with response:
        if start and response.status_code == 416:  # there is no more
            return
        if not response.ok:
            raise Absent(
                f"{without_secrets(url)} answered {response.status_code} {response.reason}."
            )
        try:
            save(
                without_secrets(url),
                response.raw,
                file,
                start if response.status_code == 206 else 0,
                pace,
            )
        except urllib3.exceptions.HTTPError as error:
            raise Cut(f"{without_secrets(url)} {explain(error, TIMEOUT)}.") from None


def save(where: str, body: urllib3.HTTPResponse, file: Path, start: int, pace: Pace) -> None:
    total = body.length_remaining and start + body.length_remaining
    # The raw bytes, as they come: some servers call a .gz "encoded", and it must not be unzipped.
    chunk = body.read1(1 << 16, decode_content=False)
    refuse_web_page(where, chunk)
    bar = progress_bar(initial=start, total=total, unit="B", unit_scale=True)
    with bar, file.open("ab" if start else "wb") as stream:
        while chunk and stream.tell() <= MAX_DOWNLOAD:
            stream.write(chunk)
            bar.update(len(chunk))
            pace.note(len(chunk), (total or MAX_DOWNLOAD) - stream.tell())
            chunk = body.read1(1 << 16, decode_content=False)
    if size_of(file) > MAX_DOWNLOAD:
        file.unlink()
        raise DataError(f"{where} is far larger than the data set.")


def size_of(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def sha256_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def without_secrets(url: str) -> str:
    """An address that is fit to print: it has no password or token."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"
