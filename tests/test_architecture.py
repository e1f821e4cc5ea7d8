"""Imports run one way, towards nn/."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# A part may import from itself, and from those listed before it.
LIBRARY = "nn progress speed trainer evaluation data tuning recipes conv_recipes storage exercises"
TOOLS = "storage launcher ipynb source datasets plots labs checker classroom site doctor cli"
ORDER = [f"course_lib.{part}" for part in ["quirks", *LIBRARY.split()]]
ORDER += [f"course_tools.{part}" for part in TOOLS.split()]
# The one way back: a Model asks the lazy front door to read photos, and to read and write its file.
FRONT_DOOR = {"course_lib.storage": ["course_lib"]}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path.name} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("part", ORDER)
def test_imports_run_one_way(part):
    path = part.replace(".", "/")
    files = [*ROOT.glob(f"{path}.py"), *ROOT.glob(f"{path}/**/*.py")]
    names = [name.split(".") for file in files for name in imports(file)]
    used = {".".join(name[:2]) for name in names if name[0] in ("course_lib", "course_tools")}
    assert files and used <= {*ORDER[: ORDER.index(part) + 1], *FRONT_DOOR.get(part, [])}


def test_every_part_has_its_place():
    files = [file.relative_to(ROOT) for file in ROOT.glob("course_*/**/*.py")]
    parts = {".".join(file.with_suffix("").parts[:2]) for file in files}
    assert {part for part in parts if not part.endswith("__")} == set(ORDER)


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("course_lib/nn/*.py")), ids=lambda path: path.name
)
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
