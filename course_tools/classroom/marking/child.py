"""The inside of a worker: it runs each program that it is sent, in a folder of its own."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from importlib import invalidate_caches
from multiprocessing.connection import Connection
from pathlib import Path, PurePosixPath
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

from course_lib.exercises.definition import Exercise
from course_tools.checker.catalogue import EXERCISES
from course_tools.checker.keys import answer_key
from course_tools.checker.sealing import unseal
from course_tools.classroom.marking.programs import Step, run_program

# Names the exercises whose answers are worked out once, in the process that workers are copies of.
PREPARE = "COURSE_PREPARE_EXERCISES"


def serve(pipe: Connection, scratch: Path, sealed: dict[str, Any], seconds: float) -> None:
    """Before each step, send its number and its allowance of processor time. Then the verdict."""

    @cache
    def task_named(name: str) -> Exercise:
        task = unseal(sealed[name]) if name in sealed else EXERCISES.get(name)
        assert task, f"There is no exercise called {name}."
        return task

    def announce(number: int) -> None:
        allowance = seconds
        if number == len(program):
            allowance += sum(case.seconds for case in answer_key(task_named(name), 0).expected)
        if sys.platform != "win32":  # This ends even a call that no thread can interrupt.
            signal.setitimer(signal.ITIMER_PROF, allowance)
        pipe.send((number, allowance))

    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command to deal with.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    sys.stdout = sys.stderr = open(nowhere, "w", encoding="utf-8")  # noqa: SIM115
    sys.dont_write_bytecode = True
    os.environ["MPLBACKEND"] = "agg"  # or showing a figure would wait for a window to be closed
    if sys.platform != "win32":  # Otherwise a lock, such as a progress bar's, outlives the worker.
        multiprocessing.set_start_method("fork", force=True)
    if PREPARE not in os.environ:
        threadpool_limits(1)
    path = list(sys.path)
    program: list[Step]
    while True:
        name, program, files, home = pipe.recv()
        move_in(Path(tempfile.mkdtemp(dir=scratch)), files, home)
        sys.path[:] = [os.getcwd(), *path]
        before = set(sys.modules)
        pipe.send(run_program(name, program, task_named, announce))
        for module in set(sys.modules) - before:  # The next answer may have another helpers.py.
            if is_local(sys.modules[module], scratch):
                del sys.modules[module]


def is_local(module: object, scratch: Path) -> bool:
    spec = getattr(module, "__spec__", None)
    folders = getattr(spec, "submodule_search_locations", None) or []
    places = [getattr(spec, "origin", None), *folders]
    return any(Path(place).resolve().is_relative_to(scratch) for place in places if place)


def move_in(folder: Path, files: dict[PurePosixPath, Path], home: PurePosixPath) -> None:
    """Work among copies of the learner's files, so that nothing that was handed in is changed."""
    (folder / home).mkdir(parents=True, exist_ok=True)
    for name, path in files.items():
        with suppress(OSError):  # Opening it will report that.
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
    os.chdir(folder / home)
    invalidate_caches()


def end_with_parent() -> None:
    """If the command is killed, leave nothing running."""
    parent = multiprocessing.parent_process()
    assert parent

    def watch() -> None:
        parent.join()
        kill_children(psutil.Process())
        os._exit(1)

    if sys.platform == "linux":
        import fcntl

        # A loop inside C gives no thread a turn. So have the system send a fatal SIGIO to this
        # process and its children when the command's end of a pipe closes.
        os.setpgrp()
        fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    else:
        threading.Thread(target=watch, daemon=True).start()


def kill_children(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        for child in process.children(recursive=True):
            child.kill()


def prepare() -> None:
    threadpool_limits(1)
    for name in os.environ[PREPARE].split():
        if task := EXERCISES.get(name):
            answer_key(task, 0)
