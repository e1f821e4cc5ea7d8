"""Lesson 18's listings, and the library's layers, against the real PyTorch.

COURSE_TORCH_PYTHON names a Python that has torch and numpy. Without it, this one is tried.
"""

import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import nbformat
import numpy as np
import pytest

from course_lib import save_listings
from course_tools.checker import answers
from course_tools.classroom.listings import LESSON, fenced

ROOT = Path(__file__).parents[1]
PYTHON = os.environ.get("COURSE_TORCH_PYTHON") or sys.executable
PERCENTAGE = r"(\d+\.\d)%"
ARRAYS = {"net": {"W": np.eye(2)}}


@pytest.fixture(scope="module")
def run_with_torch():
    ask = "import importlib.util; print(bool(importlib.util.find_spec('torch')))"
    if subprocess.check_output([PYTHON, "-c", ask], text=True).strip() != "True":
        pytest.skip(f"{PYTHON} has no torch. Set COURSE_TORCH_PYTHON to a Python that has.")

    def run(script, **environment):
        command = [PYTHON, "-W", "error::UserWarning", script]
        environment = os.environ | {"OMP_NUM_THREADS": "1"} | environment
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_script_prints_what_the_lesson_says(run_with_torch, tmp_path, monkeypatch):
    monkeypatch.setattr(answers, "latest", {})
    monkeypatch.setattr(answers, "in_use", {})
    cells = nbformat.read(LESSON, as_version=4).cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    lesson = tmp_path / "lesson.py"
    lesson.write_text(code.replace("SCRIPT = False", "SCRIPT = True"), encoding="utf-8")
    with chdir(tmp_path):
        exec(compile(lesson.read_text(encoding="utf-8"), lesson, "exec"), {})

    printed = re.split(r"\nListing \d+\n", run_with_torch(tmp_path / "pytorch" / "listings.py"))
    for got, said in zip(printed[1:], fenced("text"), strict=True):
        assert re.sub(PERCENTAGE, "%", got) == re.sub(PERCENTAGE, "%", said)
        figures = [np.array(re.findall(PERCENTAGE, text), float) for text in (got, said)]
        assert np.allclose(*figures, rtol=0, atol=2), got  # "by a point or two"


def test_the_library_and_the_lessons_answers_agree_with_pytorch(run_with_torch):
    report = run_with_torch(ROOT / "tests" / "against_pytorch.py", PYTHONPATH=str(ROOT))
    assert report == "conv\nmax_pool\nbatch_norm\nwhole_net\noptimizers\nepoch\ndefaults\n"


def test_every_listing_is_numbered_in_order_and_says_what_it_prints():
    first_lines = [code.splitlines()[0] for code in fenced("python")]
    assert first_lines == [f"# Listing {n}" for n in range(1, 11)]
    assert len(fenced("text")) == len(first_lines)


def test_saving_twice_makes_one_folder_and_restores_a_lost_file(tmp_path):
    script = save_listings(tmp_path / "pytorch", ARRAYS)
    assert all(code in script.read_text(encoding="utf-8") for code in fenced("python"))
    (script.parent / "net.npz").unlink()
    assert save_listings(tmp_path / "pytorch", ARRAYS) == script
    assert save_listings(tmp_path / "pytorch", ARRAYS) == script
    with np.load(script.parent / "net.npz") as file:
        assert file["W"].tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("name", ["pytorch/listings.py", "pytorch/net.npz", "pytorch"])
def test_nothing_of_the_learners_is_overwritten(name, tmp_path):
    theirs = tmp_path / name
    theirs.parent.mkdir(exist_ok=True)
    theirs.write_bytes(b"my own work")
    assert save_listings(tmp_path / "pytorch", ARRAYS).parent.name == "pytorch-2"
    assert theirs.read_bytes() == b"my own work"
