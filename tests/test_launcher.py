"""`python course.py`, with the real venv and pip, in a clone that needs nothing from an index."""

import os
import shutil
import subprocess
import sys
import threading
import venv
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from course_tools import launcher
from tests.data.writers import write

PROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = r"""
import os, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    about = "Metadata-Version: 2.1\nName: c\nVersion: 1\n"
    needs = "Requires-Dist: absent\n" * os.path.exists("needs-more")
    with zipfile.ZipFile(os.path.join(folder, name := "c-1-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("c.pth", os.getcwd())
        wheel.writestr("c-1.dist-info/METADATA", about + needs)
        wheel.writestr("c-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("c-1.dist-info/RECORD", "")
    return name
"""
ECHO = """
import os, sys
assert not sys.dont_write_bytecode
print(os.path.abspath(sys.argv[1]))
sys.exit(7)
"""


@pytest.mark.install
def test_it_installs_once_keeps_up_and_repairs_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    files = {"pyproject.toml": PROJECT, "backend.py": BACKEND, "course_lib/__main__.py": ECHO}
    clone = write(tmp_path / "Zoë's clone", files | {"course_tools/__init__.py": ""})
    for name in ("course.py", "course_tools/launcher.py"):
        shutil.copy(launcher.ROOT / name, clone / name)

    def run():
        command = [sys.executable, clone / "course.py", "here"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, done.stdout.strip()) == (7, str(tmp_path / "here")), done.stderr
        return done.stderr

    assert "Installing the course" in run()
    assert run() == ""

    write(clone, {"pyproject.toml": PROJECT + "# changed\n", "needs-more": ""})
    assert "Using those installed" in run()
    (clone / "needs-more").unlink()
    assert "Successfully installed" in run()
    assert run() == ""

    (clone / ".course-env" / "installed.txt").unlink()  # as an interruption leaves it
    write(clone, {".course-env/half-written": ""})
    assert "Installing the course" in run()
    assert not (clone / ".course-env" / "half-written").exists()

    packages = next(clone.rglob("c.pth")).parent
    write(packages, {"older.pth": "import sys; sys.version_info = (3, 11, 7)\n"})
    assert "Installing the course" in run()
    assert run() == ""


def test_a_python_with_no_pip_at_all_fetches_one_or_names_the_remedy(tmp_path, monkeypatch):
    venv.create(environment := tmp_path / "environment", symlinks=os.name != "nt")
    python = environment / launcher.PYTHON.relative_to(launcher.ENVIRONMENT)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    real = launcher.succeeds
    monkeypatch.setattr(launcher, "succeeds", lambda *words: "-m" not in words and real(*words))
    monkeypatch.setattr(launcher, "ENVIRONMENT", environment)
    monkeypatch.setattr(launcher, "PYTHON", python)
    monkeypatch.setattr(launcher, "STANDALONE_PIP", f"http://127.0.0.1:{server.server_port}/p.pyz")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with server:
        with pytest.raises(SystemExit, match="apt install python3-venv"):
            launcher.add_pip()
        with zipfile.ZipFile(tmp_path / "p.pyz", "w") as pip:
            pip.writestr("__main__.py", "import sys; open(sys.prefix + '/' + sys.argv[2], 'wb')")
        launcher.add_pip()
        server.shutdown()
    assert (environment / "pip").exists()


def test_a_second_window_does_not_install_at_the_same_time(tmp_path, monkeypatch):
    monkeypatch.setattr(launcher, "ROOT", tmp_path)
    refused = pytest.raises(SystemExit, match="another window")
    with launcher.one_at_a_time(), refused, launcher.one_at_a_time():
        pass


def test_an_old_python_is_told_so():
    code = "import runpy, sys; sys.version_info = (3, 14, 6); runpy.run_path('course.py')"
    done = subprocess.run([sys.executable, "-c", code], cwd=launcher.ROOT, capture_output=True)
    assert done.returncode == 1 and done.stderr.startswith(b"The course needs Python 3.15 or later")
