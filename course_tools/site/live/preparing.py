"""Runs shipping.py and rehearsal.py on a lesson, each in its own process, and keeps the results."""

import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from course_tools.ipynb import EXERCISE
from course_tools.site.live import packs, toolchain
from course_tools.site.live.cache import cached, digest
from course_tools.site.live.packs import Files

# Lessons are prepared side by side, so each keeps to one core.
SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
DOING = {"shipping": "Preparing the labs of", "rehearsal": "Trying out"}
RESULTS_KEPT = 64  # for each program: enough for about three versions of the whole course


class Preparer:
    """`beside` holds the files that lie beside the lessons when they run."""

    def __init__(self, beside: Files) -> None:
        self.beside = beside
        # A program's result is made again when any of this code changes. Shipping trains nets,
        # which is slow, so it depends only on the code that can affect a lab's arguments.
        self.depends_on = {
            "shipping": packs.library()
            | packs.files_in(packs.PACKAGE / "datasets", "datasets/")
            | packs.files_in(packs.PACKAGE / "storage", "storage/"),
            "rehearsal": packs.code(),
        }

    def prepare(self, name: str, cells: list[str], stubs: dict[int, str]) -> dict[int, Any]:
        """What rehearsal.py finds out about the solved cells, with each lab's `call` and `pack`.

        Labs are prepared with `stubs` in place of secret solutions, and hold nothing of those.
        """
        public = [stubs.get(i, cell) for i, cell in enumerate(cells)]
        last = max((i for i, cell in enumerate(cells) if "labs." in cell), default=None)
        labs = {}
        if last is not None:
            labs = self._run("shipping", name, cells=public[: last + 1], unsolved=bool(stubs))
        exercises = {i: names for i, cell in enumerate(cells) if (names := EXERCISE.findall(cell))}
        found = self._run(
            "rehearsal", name, cells=cells, public=public, exercises=exercises, labs=labs
        )
        for cell, (call, pack) in labs.items():
            found[cell] |= {"call": call, "pack": pack}
        return found

    def _run(self, program: str, name: str, **job: Any) -> Any:
        def fill(folder: Path) -> None:
            sys.stderr.write(f"{DOING[program]} {name}.\n")
            with tempfile.TemporaryDirectory() as scratch:
                work = Path(scratch, "work")
                work.mkdir()
                (job_file := Path(scratch, "job")).write_bytes(pickle.dumps(job))
                for path, content in self.beside.items():
                    (work / path).parent.mkdir(parents=True, exist_ok=True)
                    (work / path).write_bytes(content)
                command: list[str | Path] = [
                    "-m",
                    f"course_tools.site.live.{program}",
                    job_file,
                    folder / "result",
                ]
                # With an empty cache, no fetched data set can find its way into the site.
                settings = {"COURSE_DATA": str(Path(scratch, "cache")), **SETTINGS}
                toolchain.run(f"run {name}", sys.executable, *command, folder=work, **settings)

        own = Path(__file__).with_name(f"{program}.py").read_bytes()
        files = [*self.depends_on[program].values(), *self.beside.values(), own]
        key = digest(repr(job).encode("utf-8"), np.__version__.encode(), *files)
        return pickle.loads((cached(program, key, fill, RESULTS_KEPT) / "result").read_bytes())
