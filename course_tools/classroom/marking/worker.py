"""A process in which answers are run, so that a hang or a crash costs only one answer.

It protects the marking from accidents. It is not a sandbox: the code can do what the user can.
No limit goes by the clock, so a busy or paused machine gives the same marks as an idle one.
"""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

import psutil

from course_tools.checker.verdicts import Verdict
from course_tools.classroom import ClassroomError
from course_tools.classroom.marking.child import PREPARE, kill_children, serve
from course_tools.classroom.marking.programs import Step, with_notes
from course_tools.classroom.marking.statements import Statement

SECONDS = 10.0  # of processor time for a statement. A check has its cases' allowances as well.
WAITING = 10.0  # seconds for which either may be seen to sleep, or wait for what never comes
MAX_BYTES = 2_000_000_000
GLANCE = 0.05
MOST_DROPPED = 3  # statements that are stopped for one answer, before it is given up

CONTEXT: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")


def prepare_workers(exercises: Iterable[str] = ()) -> None:
    """Have the imports and these exercises' answer keys done once, and not for every learner."""
    if sys.platform != "win32":
        from multiprocessing import forkserver

        # On macOS it is not safe to copy a process that has multiplied matrices.
        os.environ[PREPARE] = " ".join(exercises) if sys.platform == "linux" else ""
        CONTEXT.set_forkserver_preload(["course_tools.cli", f"{__package__}.prepared"])
        forkserver.ensure_running()
        del os.environ[PREPARE]


class Stopped(Exception):
    """The worker was lost at this `step` of its program."""

    def __init__(self, step: int | None, mistake: str, why: str) -> None:
        self.step, self.mistake, self.why = step, mistake, why


class Worker:
    """One learner's. It starts when first needed, and again after it has been brought down."""

    def __init__(self, scratch: Path, sealed: dict[str, Any]) -> None:
        self.scratch, self.sealed = scratch.resolve(), sealed
        self.process: Any = None
        self.dropped: dict[Statement, str] = {}

    def check(
        self, name: str, program: list[Step], files: dict[PurePosixPath, Path], home: PurePosixPath
    ) -> Verdict:
        """A statement that never ends is dropped, as a learner would interrupt it and go on."""
        for attempt in range(MOST_DROPPED + 1):
            steps = [step for step in program if step.statement not in self.dropped]
            try:
                result = self.ask((name, steps, files, home))
                break
            except Stopped as stop:
                self.stop()
                if stop.step is None:
                    raise ClassroomError("Python would not start. Try `course doctor`.") from stop
                result = Verdict(
                    name, "wrong", f"It could not be checked: {stop.why}.", stop.mistake
                )
                is_plain = stop.step < len(steps) and steps[stop.step].role == "plain"
                if not is_plain or attempt == MOST_DROPPED:  # An answer itself is never dropped.
                    break
                culprit = steps[stop.step].statement
                where = f"{culprit.place}, line {culprit.code.node.lineno}"
                self.dropped[culprit] = f"{where} was left out: {stop.why}."
        left_out = (self.dropped.get(step.statement) for step in program)
        return with_notes(result, [note for note in left_out if note])

    def ask(self, question: object) -> Verdict:
        is_new = self.process is None
        if is_new:
            self.start()
        step, allowance, began, waited = None, float("inf"), 0.0, 0.0
        try:
            self.pipe.send(question)
            process = psutil.Process(self.process.pid)
            used = processor_time(process)
            while True:
                if self.pipe.poll(GLANCE):
                    reply = self.pipe.recv()
                    if isinstance(reply, Verdict):
                        return reply
                    (step, allowance), began, waited = reply, processor_time(process), 0.0
                    continue
                before, used = used, processor_time(process)
                waited += GLANCE * is_waiting(process, has_worked=used > before)
                if used - began > allowance:
                    raise Stopped(step, "endless loop", overtime(allowance))
                if waited > WAITING and step is not None:
                    raise Stopped(step, "endless wait", f"it waited for over {WAITING:g} seconds")
                if process.memory_info().rss > MAX_BYTES:
                    why = f"it took over {MAX_BYTES / 1e9:g} GB of memory"
                    raise Stopped(step or 0, "out of memory", why)
        except EOFError, OSError, psutil.Error:
            # The worker died between two answers, so this one is not to blame. Start another.
            if step is None and not is_new:
                self.stop()
                return self.ask(question)
            self.process.join(1)
            if sys.platform != "win32" and self.process.exitcode == -signal.SIGPROF:
                raise Stopped(step, "endless loop", overtime(allowance)) from None
            raise Stopped(step, "crash", "it made Python crash or exit") from None

    def start(self) -> None:
        self.pipe, theirs = CONTEXT.Pipe()
        arguments = (theirs, self.scratch, self.sealed, SECONDS)
        self.process = CONTEXT.Process(target=serve, args=arguments, daemon=True)
        self.process.start()
        theirs.close()

    def stop(self) -> None:
        if self.process is not None:
            with suppress(psutil.Error):
                kill_children(psutil.Process(self.process.pid))
            self.process.kill()
            self.process.join()
            self.pipe.close()
            self.process = None


def overtime(allowance: float) -> str:
    return f"it was still running after {allowance:g} seconds of processor time"


def processor_time(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def is_waiting(process: psutil.Process, has_worked: bool) -> bool:
    """Whether it is asleep or blocked, as against running, queueing for a processor, or paused."""
    if sys.platform == "linux":
        return process.status() == psutil.STATUS_SLEEPING
    # Elsewhere a sleeping process may be reported as running.
    return not has_worked and process.status() != psutil.STATUS_STOPPED
