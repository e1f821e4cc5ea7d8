"""What every benchmark shares: a stopwatch, a verdict and a table."""

import multiprocessing
import os
import platform
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any
from unittest import mock

import numpy as np
from threadpoolctl import threadpool_info


def machine() -> str:
    blas = ", ".join(
        f"{lib['internal_api']} ({lib.get('architecture')} kernel, {lib['num_threads']} threads)"
        for lib in threadpool_info()
    )
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, numpy {np.__version__}, {blas}"
    )


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time that `work()` takes."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_new_process(work: Callable[..., Any], *args: Any, one_thread: bool = False) -> Any:
    """work(*args), where no other contender's idle threads are in its way."""
    names = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PJRT_NPROC"]
    environment = dict.fromkeys(names, "1") if one_thread else {}
    spawn = multiprocessing.get_context("spawn")
    with mock.patch.dict(os.environ, environment), ProcessPoolExecutor(1, spawn) as process:
        return process.submit(work, *args).result()


def verdict(must: bool, aim: bool = False) -> str:
    return "MISSED" if not must else "aim met" if aim else "met"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, which can go into docs/performance.md as it is."""
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for row in cells:
        print("|", " | ".join(map(str.ljust, row, widths, strict=True)), "|", flush=True)
