"""Follow running code as a debugger does, and count its work.

Unlike an alarm, that works on every system, and gives the same count on a busy machine.
"""

import ast
import dis
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from course_lib.exercises.definition import Function
from course_tools.checker.reading import statements

# This thread's time leaves out numpy's other threads, which spin while they wait for work.
processor_time = getattr(time, "thread_time", time.process_time)

LARGEST_NUDGE = 0.02  # 2h, for the coarsest h that could give a gradient to five figures


class Meter:
    """Counts the passes through loops, in code other than Python's and numpy's own.

    A call made again from the same place is a pass too, since `map` and `np.vectorize` are loops.
    """

    def __init__(self) -> None:
        self.passes = 0
        self.calls: set[tuple[int, int, int]] = set()

    @contextmanager
    def running(self) -> Iterator[None]:
        debugger = sys.gettrace()
        sys.settrace(self)
        try:
            yield
        finally:
            sys.settrace(debugger)

    def count(self) -> None:
        self.passes += 1

    def entered(self, frame: FrameType) -> None:
        caller = frame.f_back or frame
        call = id(frame.f_code), id(caller.f_code), caller.f_lasti
        if call in self.calls:
            self.count()
        self.calls.add(call)

    def left(self, frame: FrameType) -> None:
        """Called as each counted function returns."""

    def __call__(self, frame: FrameType, event: str, arg: Any) -> Function | None:
        if _is_library(frame.f_code.co_filename, frame.f_globals.get("__name__")):
            return None
        self.entered(frame)
        place = -1

        def follow(frame: FrameType, event: str, arg: Any) -> Function:
            nonlocal place
            if event == "return":
                self.left(frame)
            elif frame.f_lasti <= place:
                self.count()
            place = frame.f_lasti
            return follow

        if _jumps_on_the_spot(frame.f_code):
            frame.f_trace = follow  # Python needs this to be set before the next line
            frame.f_trace_lines, frame.f_trace_opcodes = False, True
        return follow


@lru_cache(maxsize=4096)
def _is_library(filename: str, module: str | None) -> bool:
    package = str(module).partition(".")[0]
    if package == "course_lib" or package.startswith("checks_"):
        return False
    known = package in sys.stdlib_module_names or package in ("numpy", "course_tools")
    return known or "site-packages" in filename or "dist-packages" in filename


@lru_cache(maxsize=4096)
def _jumps_on_the_spot(code: CodeType) -> bool:
    """As `while True: pass` does, which never reaches another line."""
    return any("JUMP" in s.opname and s.argval == s.offset for s in dis.get_instructions(code))


def tiny_divisors(frame: FrameType) -> set[float]:
    """The tiny numbers by which a function has divided a difference: the h of (f(x+h) - f(x))/h."""
    found = set()
    for divisor in _divisors(frame.f_code, frame.f_code.co_filename):
        with suppress(NameError, TypeError, ValueError, ArithmeticError):
            value = eval(divisor, frame.f_globals, dict(frame.f_locals))
            if isinstance(value, float) and 0 < abs(value) <= LARGEST_NUDGE:
                found.add(value)
    return found


@lru_cache(maxsize=4096)
def _divisors(code: CodeType, filename: str) -> list[CodeType]:
    """Each sum or product of names and numbers that divides a difference, or a name for one."""
    lines = {line for _, _, line in code.co_lines() if line}
    plain = ast.Name | ast.Constant | ast.BinOp | ast.Mult | ast.Add | ast.Load
    return [
        compile(ast.Expression(node.right), filename, "eval")
        for top in statements(code)
        if any(top.lineno <= line <= (top.end_lineno or 0) for line in lines)
        for node in ast.walk(top)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div) and node.lineno in lines
        if all(isinstance(part, plain) for part in ast.walk(node.right))
        if isinstance(node.left, ast.Name)
        or any(isinstance(part, ast.Sub) for part in ast.walk(node.left))
    ]
