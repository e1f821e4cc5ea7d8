"""A row of the table, and the ways to time one."""

import statistics
import subprocess
import sys
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.report import seconds

Work = Callable[[], object]


class Row(NamedTuple):
    """What was done, its seconds, its seconds at ten times the size, and the most allowed."""

    what: str
    time: float
    tenfold: float | None = None
    must: float | None = None


def typical(work: Work) -> float:
    """The time of slow work, done once. Quick work is done three times more, for a median."""
    first = seconds(work)
    return first if first > 1 else seconds(work, 3)


def scaled(what: str, n: int, prepare: Callable[[int], Work]) -> Row:
    """Time the work that `prepare(n)` returns, and then that of `prepare(10 * n)`."""
    return Row(what.format(f"{n:,}"), typical(prepare(n)), seconds(prepare(10 * n)))


def in_new_python(statement: str, setup: str = "") -> float:
    """A statement's time in a process that has nothing in memory yet."""
    code = f"import timeit; print(timeit.timeit({statement!r}, {setup!r}, number=1))"
    runs = [subprocess.check_output([sys.executable, "-c", code]) for _ in range(3)]
    return statistics.median(float(printed.splitlines()[-1]) for printed in runs)
