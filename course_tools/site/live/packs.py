"""What the browser downloads, as packed files that worker.js and download.js unpack."""

import gzip
import io
import json
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from course_lib.data import bundled
from course_tools.classroom import folders
from course_tools.ipynb import EXERCISE, parse_notebook
from course_tools.site.live import toolchain
from course_tools.site.live.cache import digest
from course_tools.source import COURSE, PACKAGE, Source

FOLDER = "_live"
LARGE = 200_000  # bytes. An instructor's files above this size are fetched only when opened.
Files = dict[str, bytes]


def files_in(folder: Path, prefix: str, without: tuple[Path, ...] = ()) -> Files:
    """The files in a folder, by their paths within it, each with `prefix` in front."""
    return {
        f"{prefix}{path.relative_to(folder).as_posix()}": path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and "__pycache__" not in path.parts
        and not any(map(path.is_relative_to, without))
    }


def library() -> Files:
    return files_in(Path(bundled.__file__).parents[1], "course_lib/", without=(bundled.FOLDER,))


def code() -> Files:
    """The course's Python and its checks, laid out as in a checkout."""
    unused = tuple(PACKAGE / name for name in ("notebooks", "docs", "site"))
    browser = "site/live/browser.py"
    return (
        library()
        | files_in(PACKAGE, "course_tools/", without=unused)
        | {f"course_tools/{browser}": (PACKAGE / browser).read_bytes()}
        | files_in(COURSE.folder / "checks", "notebooks/checks/")
    )


def student_edition(source: Source) -> Files:
    with tempfile.TemporaryDirectory() as scratch:
        folders.export(Path(scratch), "student", source)
        return files_in(Path(scratch), "")


def beside_the_lessons(edition: Files) -> Files:
    """What an instructor's exercises may read: their sealed checks, modules and data."""
    return {
        name: content
        for name, content in edition.items()
        if not name.endswith((".ipynb", ".svg")) and not name.startswith(".")
    }


def zipped(files: Files) -> bytes:
    """A zip without compression or dates, so that the same files give the same bytes."""
    with zipfile.ZipFile(result := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return result.getvalue()


def packed(content: bytes) -> bytes:
    return gzip.compress(content, 6, mtime=0)


class Packs:
    """`files` gathers the files of the folder _live."""

    def __init__(self) -> None:
        self.files: Files = {}

    def add(self, name: str, content: bytes) -> dict[str, Any]:
        """The file's size, and an address within _live that changes whenever its content does."""
        self.files[f"{FOLDER}/{name}"] = content
        return {"url": f"{name}?v={digest(content)}", "size": len(content)}

    def add_script(self, edition: Files) -> str:
        """Add the page's script, and all that it fetches for every lesson. Returns its address."""
        packs: dict[str, Any] = {
            name.removesuffix(".bin"): self.add(name, content)
            for name, content in toolchain.runtime().items()
        }
        work = {f"work/{name}": content for name, content in beside_the_lessons(edition).items()}
        on_demand = [{name: work.pop(name)} for name in [*work] if len(work[name]) > LARGE]
        for folder in sorted(bundled.FOLDER.iterdir()):
            on_demand.insert(0, files_in(folder, f"course_lib/data/sets/{folder.name}/"))
        packs["course"] = self.add("course.bin", packed(zipped(code() | work)))
        packs["data"] = [
            self.add(f"data-{i}.bin", packed(zipped(files))) | {"paths": list(files)}
            for i, files in enumerate(on_demand)
        ]
        self.add("licences.txt", toolchain.licences())
        worker = self.add("worker.js", toolchain.bundle("worker.js", {"PACKS": packs}))
        index = {"places.json": json.dumps(places(edition)).encode("utf-8")}
        notebooks = self.add("notebooks.bin", packed(zipped(edition | index)))
        constants: dict[str, object] = {"WORKER": worker["url"], "NOTEBOOKS": notebooks["url"]}
        return self.add("page.js", toolchain.bundle("page.js", constants))["url"]


def places(edition: Files) -> dict[str, dict[str, int]]:
    """By notebook, the cell in which each exercise's answer goes."""
    return {
        name: {
            found[1]: i
            for i, cell in enumerate(parse_notebook(content)["cells"])
            if cell["cell_type"] == "code" and (found := EXERCISE.search(cell["source"]))
        }
        for name, content in edition.items()
        if name.endswith(".ipynb")
    }
