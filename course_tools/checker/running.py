"""Try an answer on one case, and record all that happens without letting any of it escape."""

import copy
import inspect
import linecache
import sys
import traceback
import warnings
from annotationlib import Format
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, Wrong
from course_tools.checker.comparing import RETURNED, same
from course_tools.checker.reading import functions, namespace
from course_tools.checker.side_effects import Overflows, silenced, within_memory
from course_tools.checker.watching import Meter, processor_time, tiny_divisors

PASSES_A_SECOND = 100_000  # so a case's `seconds` is an allowance of counted work too
# In a browser numpy has no BLAS, and an answer must not fail there for that alone.
SLOWNESS = 20 if sys.platform == "emscripten" else 1


class Endless(BaseException):
    """The allowance is spent. Not an Exception, so that the learner's `except` lets it through."""


@dataclass
class Outcome:
    """What came of one case: a value or an error, and any side effects."""

    value: Any = None
    error: BaseException | None = None
    line: str = ""  # the learner's line that raised the error
    changed: str = ""  # the name of an argument that should have been left alone
    returned: bool = False
    passes: int = 0  # through loops
    overflowed: bool = False
    printed: str = ""
    borrowed: str = ""  # the course's function to which the job was handed
    nudges: set[float] = field(default_factory=set)  # tiny numbers that divided a difference


def run(task: Exercise, answer: Function, case: Case, most_passes: float | None = None) -> Outcome:
    """Call the answer on a copy of the case's arguments."""
    outcome, overflows = Outcome(), Overflows()
    names = parameters(task.reference)

    def call(*args: Any, **kwargs: Any) -> Any:
        kept = [(n, a) for n, a in zip(names, args, strict=False) if n not in task.in_place]
        before = [
            (n, a, copy.deepcopy(a)) for n, a in kept if isinstance(a, np.ndarray | dict | list)
        ]
        result = answer(*args, **kwargs)
        outcome.returned = True
        for name, now, was in before:
            if not same(now, was, tolerance=1e-12):
                outcome.changed = name
        if result is None and not task.in_place:
            raise Wrong(
                "returns nothing",
                "It returns nothing. Working out or printing the answer is not enough: every "
                "path through the function has to end in a `return`.",
            )
        if task.in_place and not task.observe:
            changed = {n: a for n, a in zip(names, args, strict=False) if n in task.in_place}
            return changed | {RETURNED: result}
        return result

    args = copy.deepcopy(case.args)
    watcher = Watcher(task, answer, outcome, case.seconds, most_passes)
    with silenced() as screen, warnings.catch_warnings(action="ignore"), overflows.noted():
        try:
            with within_memory(case.most_bytes), watcher.running():
                outcome.value = task.observe(call, *args) if task.observe else call(*args)
        except (Exception, SystemExit, Endless) as error:
            outcome.error, outcome.line = error, learners_line(error, answer)
    outcome.printed, outcome.passes, outcome.overflowed = (
        screen.text,
        watcher.passes,
        overflows.happened,
    )
    return outcome


def parameters(fn: Function) -> list[str]:
    # An annotation may name what was never imported. Python does not mind, so nor must we.
    return list(inspect.signature(fn, annotation_format=Format.FORWARDREF).parameters)


class Watcher(Meter):
    """Stops an answer that outruns its allowance, and notes the shortcuts that it takes."""

    def __init__(
        self,
        task: Exercise,
        answer: Function,
        outcome: Outcome,
        seconds: float,
        most_passes: float | None,
    ) -> None:
        super().__init__()
        self.outcome, self.seconds = outcome, seconds * SLOWNESS
        self.most_passes = most_passes or seconds * PASSES_A_SECOND
        self.deadline = processor_time() + self.seconds
        self.forbidden = _code_ids(task.reference, *task.shortcuts)
        self.answers = _code_ids(answer)
        self.space = namespace(answer)
        if self.space is namespace(task.observe):  # a reference, in the file of its check
            self.space = {}

    def count(self) -> None:
        self.passes += 1
        if self.passes > self.most_passes:
            raise Endless
        if self.passes % 16 == 0 and processor_time() > self.deadline:
            raise Endless

    def entered(self, frame: FrameType) -> None:
        if id(frame.f_code) in self.forbidden and self.is_the_answers_doing(frame):
            self.outcome.borrowed = self.outcome.borrowed or frame.f_code.co_qualname
        super().entered(frame)

    def left(self, frame: FrameType) -> None:
        if (nudges := tiny_divisors(frame)) and self.is_the_answers_doing(frame):
            self.outcome.nudges |= nudges

    def __call__(self, frame: FrameType, event: str, arg: Any) -> Function | None:
        if frame.f_code.co_name == "<module>" and "__spec__" in frame.f_globals:
            self.deadline = processor_time() + self.seconds  # a slow import is no endless loop
        return super().__call__(frame, event, arg)

    def is_the_answers_doing(self, frame: FrameType) -> bool:
        """As against that of the exercise's `observe`, which may use whatever it likes."""
        for caller, _ in traceback.walk_stack(frame):
            if caller.f_code is run.__code__:
                break
            if _is_call(caller) or id(caller.f_code) in self.answers:
                return True
            if caller.f_globals is self.space:
                return True
        return False


def is_checking() -> bool:
    """Whether the code that asks was called by an answer that is being tried."""
    return isinstance(sys.gettrace(), Watcher)


def _code_ids(*things: Any) -> set[int]:
    return {id(fn.__code__) for thing in things for fn in functions(thing)}


def _is_call(frame: FrameType) -> bool:
    return frame.f_code.co_qualname == "run.<locals>.call"


def learners_line(error: BaseException, answer: Function) -> str:
    """The last line of the learner's own on the way to the error, or "" if there was none."""
    frames = list(traceback.walk_tb(error.__traceback__))
    space = namespace(answer)
    calls = [i for i, (frame, _) in enumerate(frames[:-1]) if _is_call(frame)]
    if calls and not space:  # such as a functools.partial, which has no code of its own
        space = frames[calls[0] + 1][0].f_globals
    own = [(frame, number) for frame, number in frames if frame.f_globals is space]
    if not own or isinstance(error, Wrong):
        return ""
    frame, number = own[-1]
    text = linecache.getline(frame.f_code.co_filename, number or 0).strip()
    return f"line {number}, in {frame.f_code.co_name}" + (f":  {text}" if text else "")
