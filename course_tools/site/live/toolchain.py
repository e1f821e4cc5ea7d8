"""The live edition's downloads, fetched once by npm and pip and kept in the user's cache."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from course_tools import labs
from course_tools.classroom import ClassroomError
from course_tools.site.live.cache import cached, digest

SCRIPTS = Path(__file__).with_name("scripts")  # its package.json pins all that npm fetches
NUMPY = "numpy==2.6.0"
NUMPY_SHA256 = "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
# These must be the platform and the Python of the Pyodide in package.json.
WHEEL = ["--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14"]
ONLY_FOR_BUILDING = {"@types/emscripten", "esbuild", "ws"}
NOTICE = b"""\
This site includes Pyodide (MPL 2.0; source at https://github.com/pyodide/pyodide), Python (PSF
licence), numpy (BSD; its notices are in numpy.bin), STIX Two Math (SIL OFL 1.1), data sets whose
terms are in data-*.bin, and the libraries below. Those .bin files are gzipped zips."""


def run(job: str, *command: str | Path, folder: Path, **environment: str) -> str:
    """Run a program and return what it prints. `job` says in an error what it was for."""
    program = shutil.which(command[0])
    if program is None:
        raise ClassroomError(
            f"Building the live edition needs {command[0]}, which is not on PATH. Install Node.js "
            "26 or later, which comes with npm. The other editions need neither."
        )
    done = subprocess.run(
        [program, *command[1:]],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[-12:])
        raise ClassroomError(f"Could not {job}. Mend the cause below, and export again.\n{said}")
    return done.stdout


def packages() -> Path:
    """A folder with numpy's wheel for the browser, and with node_modules."""
    wanted = (SCRIPTS / "package.json").read_bytes()

    def fetch(folder: Path) -> None:
        print("Fetching Pyodide, numpy and the editor. This is done once.", file=sys.stderr)
        (folder / "package.json").write_bytes(wanted)
        install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"]
        run("fetch Pyodide and the editor", *install, folder=folder)
        (folder / "numpy.txt").write_text(f"{NUMPY} --hash=sha256:{NUMPY_SHA256}", encoding="utf-8")
        # An environment that uv made has no pip, but every Python can make one that has.
        run("set up pip", sys.executable, "-m", "venv", "pip", folder=folder)
        python = folder / "pip" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        download = ["-m", "pip", "download", "--only-binary", ":all:", "-r", "numpy.txt", *WHEEL]
        run("fetch numpy for the browser", python, *download, folder=folder)
        shutil.rmtree(folder / "pip")

    return cached("packages", digest(wanted, NUMPY_SHA256.encode()), fetch, keep=2)


def node(job: str, script: str | Path, *arguments: str | Path, folder: Path) -> None:
    modules = str(packages() / "node_modules")
    run(job, "node", SCRIPTS / script, *arguments, folder=folder, NODE_PATH=modules)


def runtime() -> dict[str, bytes]:
    """Python, its standard library and numpy, packed to be small and quick to start."""
    wheel = next(packages().glob("numpy-*.whl"))

    def pack(folder: Path) -> None:
        node("pack Python for the browser", "pack.cjs", wheel, SCRIPTS / "pack.py", folder=folder)

    recipe = [(SCRIPTS / name).read_bytes() for name in ("pack.cjs", "pack.py")]
    folder = cached("runtime", digest(packages().name.encode(), *recipe), pack, keep=2)
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def licences() -> bytes:
    """The notices of the libraries that go into the bundles."""
    modules = packages() / "node_modules"
    paths = sorted([*modules.glob("*/LICENSE*"), *modules.glob("@*/*/LICENSE*")])
    names = {path.parent.relative_to(modules).as_posix(): path for path in paths}
    return NOTICE + b"".join(
        b"\n\n== %s ==\n\n%s" % (name.encode("utf-8"), path.read_bytes())
        for name, path in names.items()
        if name not in ONLY_FOR_BUILDING
    )


def bundle(entry: str, constants: dict[str, object]) -> bytes:
    """A script of ours with all that it imports, in which each of the `constants` has its value."""
    widget = Path(labs.__file__).with_name("widget.js")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        define = json.dumps({name: json.dumps(value) for name, value in constants.items()})
        (folder / "define.json").write_text(define, encoding="utf-8")
        node("bundle the page's scripts", "bundle.cjs", SCRIPTS / entry, widget, folder=folder)
        return (folder / "bundle.js").read_bytes()
