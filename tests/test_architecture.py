"""Imports run one way, towards nn/."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import course_lib

ROOT = Path(course_lib.__file__).parent
# A part may import from itself, and from those listed before it.
ORDER = "nn progress evaluation data tuning recipes storage plots labs exercises classroom doctor"
ORDER = [*ORDER.split(), "cli", "__main__", "__init__"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path.name} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("part", ORDER)
def test_imports_run_one_way(part):
    files = [*ROOT.glob(f"{part}.py"), *ROOT.glob(f"{part}/**/*.py")]
    used = {n.split(".")[1] for f in files for n in imports(f) if n.startswith("course_lib.")}
    assert files and used <= set(ORDER[: ORDER.index(part) + 1])


def test_every_part_has_its_place():
    assert {p.relative_to(ROOT).parts[0].removesuffix(".py") for p in ROOT.rglob("*.py")} == {
        *ORDER
    }


@pytest.mark.parametrize("path", sorted(ROOT.glob("nn/*.py")), ids=lambda path: path.name)
def test_the_maths_needs_only_numpy_and_is_silent(path):
    packages = {name.split(".")[0] for name in imports(path)}
    assert packages - sys.stdlib_module_names <= {"numpy", "course_lib"}
    tree = ast.parse(path.read_text(encoding="utf-8"))
    assert not {"print", "open"} & {n.id for n in ast.walk(tree) if isinstance(n, ast.Name)}


def test_importing_the_library_loads_neither_matplotlib_nor_jupyter():
    code = "import sys, course_lib; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "course_lib" in loaded
    assert not loaded & {"matplotlib", "IPython", "ipywidgets", "ipykernel", "nbformat"}
