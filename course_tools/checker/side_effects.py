"""Catching what an answer does besides returning: overflows, printing, and the use of memory."""

import builtins
import io
import sys
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

import numpy as np

from course_lib.exercises.definition import Wrong


class Overflows:
    """Reads numpy's log of overflows."""

    happened = False

    def write(self, line: str) -> None:
        # Apple's Accelerate flags harmless matrix products. A real overflow there leaves an inf.
        self.happened |= line.split()[-1] not in (
            "matmul",
            "dot",
            "vecdot",
            "matvec",
            "vecmat",
            "inner",
        )

    @contextmanager
    def noted(self) -> Iterator[None]:
        real_exp = np.exp

        def watched_exp(*args: Any, **kwargs: Any) -> Any:
            result = real_exp(*args, **kwargs)
            self.happened |= np.geterr()["over"] == "log" and bool(np.isinf(result).any())
            return result

        # WebAssembly has no overflow flag. Of the lessons' maths it is exp that overflows.
        vars(np)["exp"] = watched_exp if sys.platform == "emscripten" else real_exp
        try:
            with np.errstate(all="ignore", over="log", call=self):
                yield
        finally:
            vars(np)["exp"] = real_exp


class Screen(io.TextIOBase):
    """Keeps only the beginning of what is printed."""

    SIZE = 400
    text = ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[: self.SIZE]
        return len(text)


@contextmanager
def silenced() -> Iterator[Screen]:
    """Hide what is printed. Turning arrays into text is slow, so most of that is skipped."""
    screen, real_print = Screen(), builtins.print

    def brief_print(*args: Any, **kwargs: Any) -> None:
        if len(screen.text) < screen.SIZE or kwargs.get("file", screen) is not screen:
            real_print(*args, **kwargs)

    builtins.print = brief_print
    try:
        with redirect_stdout(screen), redirect_stderr(screen):
            yield screen
    finally:
        builtins.print = real_print


@contextmanager
def within_memory(most_bytes: int) -> Iterator[None]:
    """Catches broadcasting that is right only by way of an enormous table. 0 is no limit."""
    if not most_bytes:
        yield
        return
    tracemalloc.start()
    tracemalloc.clear_traces()
    try:
        yield
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    if peak > most_bytes:
        raise Wrong(
            "builds a huge table",
            "On the way it builds a table far larger than its input, which on real data could "
            "fill the memory. Print the shape after each step: an (N, 1) column combined with an "
            "(N,) array makes (N, N). Is there a keepdims too many?",
        )
