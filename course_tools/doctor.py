"""`course doctor`: what is installed, what is cached, and how to mend what is amiss."""

import json
import platform
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import numpy as np
from packaging.requirements import Requirement
from packaging.version import Version
from threadpoolctl import threadpool_info

# These may be missing, which is for a check to find and report.
lazy from jupyter_client.kernelspec import KernelSpecManager
lazy from jupyter_core.paths import jupyter_path

from course_lib.data import DataError
from course_tools.datasets import cache
from course_tools.datasets.catalogue import SETS
from course_tools.datasets.loading import load

PROJECT = "how-a-network-learns"
REINSTALL = "Install the course again. If `python course.py` installed it, delete .course-env."
# JupyterLab's widget manager must be of the generation that the kernel's ipywidgets talks to.
MANAGER_FOR_IPYWIDGETS = {8: 5}


class Finding(NamedTuple):
    text: str
    remedy: str = ""  # none if all is well


def installed(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def versions() -> Iterator[Finding]:
    yield Finding(f"Python {platform.python_version()} on {platform.platform(terse=True)}")
    if not installed(PROJECT):
        yield Finding("the course is not installed in this Python", REINSTALL)
        return
    yield Finding(f"{PROJECT} {installed(PROJECT)}")
    for need in map(Requirement, metadata.requires(PROJECT) or []):
        if need.marker:  # wanted only for the tests, or only to choose a wheel
            continue
        have = installed(need.name)
        if have and need.specifier.contains(have, prereleases=True):
            yield Finding(f"{need.name} {have}")
        else:
            yield Finding(f"{need.name} {have or 'is missing'}: the course needs {need}", REINSTALL)


def kernel() -> Iterator[Finding]:
    program = KernelSpecManager().get_kernel_spec("python3").argv[0]
    # Jupyter reads a bare "python" as its own. Links are not followed: a venv's Python is one.
    if Path(program).parent in (Path(), Path(sys.executable).parent):
        yield Finding(f"notebooks run in this Python, {sys.executable}")
    else:
        yield Finding(
            f'Jupyter\'s "python3" kernel is another Python, {program}',
            "Open the lessons with `course start`, which brings its own kernel; or run "
            "`python -m ipykernel install --user` with this Python.",
        )


def front_end(extension: str) -> tuple[Version, Path] | None:
    """The copy of an extension that JupyterLab will use: the first on its search path."""
    for folder in jupyter_path("labextensions", extension):
        if (file := Path(folder, "package.json")).is_file():
            return Version(json.loads(file.read_text("utf-8"))["version"]), file.parent
    return None


def widgets() -> Iterator[Finding]:
    for package, extension, provider in [
        ("ipywidgets", "@jupyter-widgets/jupyterlab-manager", "jupyterlab_widgets"),
        ("anywidget", "anywidget", "anywidget"),
    ]:
        remedy = f"Reinstall {provider} in this Python, and restart JupyterLab."
        have, found = installed(package), front_end(extension)
        if not have or not found:
            yield Finding(f"{package} or its front end is missing, so labs cannot show", remedy)
            continue
        ours, (theirs, folder) = Version(have), found
        if package == "ipywidgets":
            match = theirs.major == MANAGER_FOR_IPYWIDGETS.get(ours.major, theirs.major)
        else:
            match = theirs.release[:2] == ours.release[:2]
        if match:
            yield Finding(f"{package} {ours} in the kernel matches its front end, {theirs}")
        else:
            yield Finding(
                f"{package} {ours} in the kernel does not match its front end, {theirs}, "
                'so labs will say "model not found"',
                f"Remove {folder}. {remedy}",
            )


def blas() -> Iterator[Finding]:
    name = np.show_config("dicts")["Build Dependencies"]["blas"].get("name", "none")
    if name in ("none", "auto"):
        yield Finding(
            "numpy was built without BLAS, so training will be many times slower",
            "Reinstall numpy from its published wheel, or from conda-forge.",
        )
        return
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    for pool in pools:
        tuned = f" for {pool['architecture']}" if pool.get("architecture") else ""
        threads = f"{pool['num_threads']} thread(s)"
        yield Finding(f"{pool['internal_api']} {pool['version']}{tuned}, {threads}")
    if not pools:  # Apple's Accelerate, for one, does not report itself
        yield Finding(name)


def data() -> Iterator[Finding]:
    yield Finding(f"the cache is {cache.folder()}; set COURSE_DATA to move it")
    for name, entry in SETS.items():
        try:
            load(name)
            yield Finding(f"{name} is {'cached' if entry.mirrors else 'bundled'}, and whole")
        except cache.NotFetched:
            yield Finding(f"{name} is not fetched; if you want it, run `course fetch {name}`")
        except DataError as error:
            yield Finding(f"{name} cannot be loaded", str(error) if entry.mirrors else REINSTALL)


def report() -> tuple[str, bool]:
    """The text to show, and whether all is well."""
    checks = {
        "Versions": versions,
        "Kernel": kernel,
        "Widgets": widgets,
        "BLAS": blas,
        "Data": data,
    }
    lines, amiss = [], 0
    for title, check in checks.items():
        try:
            findings = list(check())
        except Exception as error:  # a broken installation is what this command is for
            findings = [Finding(f"the check failed with {error!r}", REINSTALL)]
        lines.append(title)
        for text, remedy in findings:
            lines.append(f"  AMISS  {text}\n         {remedy}" if remedy else f"  ok     {text}")
            amiss += bool(remedy)
    lines.append(f"\n{amiss} to mend: see AMISS above." if amiss else "\nAll is well.")
    return "\n".join(lines), not amiss
