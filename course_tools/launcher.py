"""`python course.py`: keeps an environment in the clone up to date, and runs commands in it.

This runs before anything is installed, so it imports only the standard library.
"""

import hashlib
import os
import signal
import subprocess
import sys
import urllib.request
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".course-env"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# It says what was installed. It is written last, so without it the environment may be half made.
RECEIPT = ENVIRONMENT / "installed.txt"
STANDALONE_PIP = "https://bootstrap.pypa.io/pip/pip.pyz"


def main(arguments: list[str]) -> NoReturn:
    testing = arguments[:1] == ["test"]
    try:
        if not is_current(testing):
            with one_at_a_time():
                install(testing)
    except KeyboardInterrupt:
        sys.exit("course: stopped. It is safe to run the command again.")
    except OSError as error:
        sys.exit(f"course: {error}. Check that path, its permissions and the free disk space.")
    if not testing:
        hand_over("course_lib", arguments)
    options = arguments[1:]
    if Path.cwd() != ROOT:  # The tests' settings hold paths that start from the top of the clone.
        options = [os.path.abspath(o) if os.path.exists(o.split("::")[0]) else o for o in options]
        os.chdir(ROOT)
    hand_over("pytest", options)


def receipt(testing: bool) -> bytes:
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    return f"{digest} {'test' if testing else ''}".encode()


def is_current(testing: bool) -> bool:
    return is_whole() and RECEIPT.read_bytes() in (receipt(testing), receipt(True))


def is_whole() -> bool:
    """An environment is no use once the clone has moved, or its Python has gone or is outdated."""
    probe = (
        f"import course_tools, os, sys; assert sys.version_info >= {sys.version_info[:2]}; "
        "assert os.path.samefile(*course_tools.__path__, sys.argv[1])"
    )
    return RECEIPT.exists() and succeeds(PYTHON, "-I", "-c", probe, ROOT / "course_tools")


def succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def install(testing: bool) -> None:
    # With wheels alone no compiler is needed. Python compiles each module when it first needs it.
    pip = [str(PYTHON), "-I", "-m", "pip", "install", "--disable-pip-version-check", "--no-compile"]
    pip += ["--only-binary", ":all:", "--editable", f"{ROOT}[test]" if testing else str(ROOT)]
    if is_whole():
        say("Bringing the course's libraries up to date.")
        # A trial run changes nothing, so that being offline does not cost a working environment.
        if not succeeds(*pip, "--dry-run", "--retries", "0"):
            if not testing:
                return say("That failed, perhaps for want of a network. Using those installed.")
            sys.exit(f"course: the tests' libraries cannot be had. To see why: {' '.join(pip)}")
        RECEIPT.unlink()
    else:
        say(f"Installing the course in {ENVIRONMENT}. This is done once, and needs the network.")
        RECEIPT.unlink(missing_ok=True)
        venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt")
        add_pip()
    if subprocess.call(pip, stdout=sys.stderr):
        sys.exit(
            "course: installing failed, as pip says above. Check the network, and run the command "
            "again. docs/install.md has other ways to install."
        )
    RECEIPT.write_bytes(receipt(testing))


def add_pip() -> None:
    """Debian and Ubuntu pack both ensurepip and pip apart from Python, so either may be missing."""
    if succeeds(PYTHON, "-I", "-m", "ensurepip", "--default-pip"):
        return
    itself = ["install", "pip", "--ignore-installed"]  # or the pip that is running would count
    if succeeds(sys.executable, "-m", "pip", "--python", PYTHON, *itself):
        return
    say(f"This Python brings no pip, so it is fetched from {STANDALONE_PIP}.")
    try:
        with urllib.request.urlopen(STANDALONE_PIP, timeout=30) as answer:
            (ENVIRONMENT / "pip.pyz").write_bytes(answer.read())
    except (OSError, HTTPException) as error:
        say(str(error))
    if not succeeds(PYTHON, "-I", ENVIRONMENT / "pip.pyz", *itself):
        sys.exit(
            "course: pip could not be set up. Check the network or, on Debian and Ubuntu, run "
            "`sudo apt install python3-venv`. Then run the command again."
        )


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """A second window would take this one's work for an interrupted install, and clear it away."""
    with open(ROOT / ".course-env.lock", "wb") as lock:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError, PermissionError:
            sys.exit("course: another window is installing the course. Let it finish first.")
        yield


def hand_over(module: str, arguments: list[str]) -> NoReturn:
    # -P keeps a learner's own random.py, say, from hiding Python's.
    command = [str(PYTHON), "-P", "-m", module, *arguments]
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    # pip compiled nothing, so with this set every start would compile every library again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if os.name != "nt":
        os.execv(PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the command to answer.
    sys.exit(subprocess.call(command))


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
