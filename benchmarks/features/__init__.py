"""Everything else that a user waits for: at its usual size, and at ten times that.

Name a part to run only that. The part `lessons` takes as long as all the others together, and
runs only when it is named. The benchmarks `grading` and `live` time a whole class, and the site.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.features import commands, data, figures, nets
from benchmarks.report import print_table, verdict

PARTS = {
    "loading": data.loading,
    "preprocessing": data.preprocessing,
    "training": nets.training,
    "gradients": nets.gradients,
    "models": nets.models,
    "plots": figures.plotting,
    "labs": figures.opening_labs,
    "checks": commands.checks,
    "commands": commands.commands,
    "lessons": commands.lessons,
}


def readable(time: float | None) -> str:
    if time is None:
        return ""
    return f"{time:.1f} s" if time >= 1 else f"{1000 * time:.{0 if time >= 0.01 else 2}f} ms"


def main(only: str = "") -> bool:
    if only and only not in PARTS:
        sys.exit(f"There is no part called {only!r}. Choose from {', '.join(PARTS)}.")
    passed = True
    for name in [only] if only else [name for name in PARTS if name != "lessons"]:
        with tempfile.TemporaryDirectory() as folder:
            rows = list(PARTS[name](Path(folder)))
        print_table(
            name.capitalize(),
            ["what", "time", "ten times the size", "ratio", "must", "verdict"],
            [
                [
                    row.what,
                    readable(row.time),
                    readable(row.tenfold),
                    f"{row.tenfold / row.time:.1f}" if row.tenfold else "",
                    readable(row.must),
                    verdict(row.time < row.must) if row.must else "",
                ]
                for row in rows
            ],
        )
        passed &= all(row.time < row.must for row in rows if row.must)
    return passed
