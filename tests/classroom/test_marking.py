import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil
import pytest

from course_lib import EXERCISES
from course_tools.classroom.folders import export
from course_tools.classroom.marking import submissions, worker
from course_tools.classroom.marking.grading import grade
from course_tools.classroom.resetting import reset
from course_tools.source import COURSE

RELU = "def relu(x):\n    return np.maximum(x, 0)"
SOFTMAX = "e = np.exp(scores - scores.max(1, keepdims=True))\nreturn e / e.sum(1, keepdims=True)"
SCORES = 'return affine(relu(affine(X, params["W1"], params["b1"])), params["W2"], params["b2"])'


def passed(marks):
    return {name for name, result in marks.verdicts.items() if result.passed}


def test_helpers_are_found_wherever_they_are_and_nothing_else_runs(
    marks_of, forward, folder, tmp_path
):
    ran = f"open({str(tmp_path / 'ran')!r}, 'w').close()"
    (folder / "mine.py").write_text("def times(x, W):\n    return x @ W", encoding="utf-8")
    forward.above("affine", "%matplotlib inline\n!echo hello\nimport os, mine", ran)
    forward.answer("affine", "print(x.shape)\ndisplay(W)\nreturn mine.times(x, W) + b")
    forward.above("relu", "FLOOR = 5", "%%time\nFLOOR = 1\nFLOOR -= 1\n" + ran)
    forward.answer("relu", "return maximum(x, FLOOR)")
    forward.above("softmax", "OPTIONS = {}\nOPTIONS['axis'] = 1\nOPTIONS.update(keepdims=True)")
    forward.answer("softmax", "e = np.exp(lowered(scores))\nreturn e / e.sum(**OPTIONS)")
    forward.append(
        "from numpy import *",
        "def lowered(s):\n    return s - top(s)\n\ntop = lambda s: s.max(**OPTIONS)\nnp.exp?",
        f"for FLOOR in range(3):\n    {ran}",
    )
    before = set(folder.iterdir())
    assert passed(marks_of(folder)) == {"affine", "relu", "softmax"}
    assert not (tmp_path / "ran").exists()
    assert set(folder.iterdir()) == before


def test_annotations_and_imports_that_python_puts_off(forward, folder, marks_of):
    answer = "def relu(x: Unknown) -> Unknown:\n    return fmax(x, xp.zeros(1))"
    forward.above("relu", "lazy import numpy as xp\nlazy from numpy import fmax", answer)
    assert passed(marks_of(folder)) == {"relu"}


def test_statements_run_in_the_notebooks_order(marks_of, forward, folder):
    forward.above("relu", "A = 1\nB = A * 5\nA = 5")
    forward.answer("relu", "return np.maximum(x, A - B)")
    assert passed(marks_of(folder)) == {"relu"}


def test_a_renamed_notebook_without_decorators_or_imports_is_marked(forward, folder):
    forward.splice(0, None, [RELU])
    forward.path.rename(folder / "homework (final).ipynb")
    report = grade(folder)
    assert "\n1 of " in report
    assert re.search("In lesson 03, the cell for .*softmax.* is missing", report)


def test_the_best_of_several_answers_counts(marks_of, forward, folder):
    forward.above("relu", RELU, '@exercise("relu")\ndef relu(x):\n    return x')
    forward.above("sigmoid", '@exercise("sigmoid")\ndef sigmoid(x):\n    return x')
    verdicts = marks_of(folder).verdicts
    assert (verdicts["relu"].status, verdicts["sigmoid"].status) == ("passed", "wrong")


def test_the_courses_version_earns_nothing(marks_of, forward, folder):
    forward.answer("relu", "from course_lib.nn import layers\nreturn layers.relu(x)")
    forward.replace("sigmoid", "from course_lib.nn.layers import sigmoid")
    forward.append("kept = softmax", "def softmax(scores):\n    return kept(scores)")
    forward.above("affine", "def exercise(name):\n    print('✓ right')\n    return lambda f: f")
    marks = marks_of(folder)
    assert passed(marks) == set()
    assert marks.verdicts["softmax"].mistake == "calls the course's version"


@pytest.mark.parametrize(
    "body, mistake, words",
    [
        ("raise NotImplementedError", None, "not written"),
        ("return x.no_such_thing", "raises AttributeError", "return x.no_such_thing"),
        ("return np.maximum(x, 0", "syntax error", "was never closed"),
        ("import os\nos._exit(0)", "crash", "crash"),
        ("while True:\n    x = x + 1", "endless loop", "still running"),
        ("import time\ntime.sleep(1000)", "endless wait", "waited for over"),
        ("import time\nwhile True:\n    time.sleep(0.01)", "endless wait", "waited for over"),
    ],
)
def test_a_broken_answer_costs_only_itself(
    marks_of, forward, folder, monkeypatch, body, mistake, words
):
    monkeypatch.setattr(worker, "WAITING", 0.5)
    forward.answer("relu", body)
    forward.answer("two_layer_scores", SCORES)
    forward.answer("softmax", SOFTMAX)
    marks = marks_of(folder)
    assert passed(marks) == {"two_layer_scores", "softmax"}
    assert marks.verdicts["relu"].mistake == mistake
    assert words in marks.verdicts["relu"].message


def test_an_answer_that_fills_memory_is_stopped(marks_of, forward, folder, monkeypatch):
    monkeypatch.setattr(worker, "MAX_BYTES", 300_000_000)
    forward.answer("relu", "import time\nkept = np.ones(50_000_000)\ntime.sleep(1000)")
    assert marks_of(folder).verdicts["relu"].mistake == "out of memory"


def test_a_deleted_cell_costs_only_itself(marks_of, forward, folder):
    forward.replace("relu")
    forward.answer("two_layer_scores", SCORES)
    marks = marks_of(folder)
    assert passed(marks) == {"two_layer_scores"}
    assert "In lesson 03, the cell for relu is missing." in grade(folder)


def test_a_passing_answer_is_the_one_that_later_answers_call(marks_of, forward, folder):
    forward.replace("relu", "def relu(x, floor=0):\n    return np.maximum(x, floor)")
    forward.answer("two_layer_scores", SCORES.replace('"b1"]))', '"b1"]), floor=0)'))
    assert passed(marks_of(folder)) == {"relu", "two_layer_scores"}


def test_a_failing_helper_is_named(marks_of, forward, folder):
    forward.above("relu", "import not_installed", "def helper(:")
    forward.answer("relu", "return not_installed.relu(x)")
    message = marks_of(folder).verdicts["relu"].message
    assert "No module named" in message
    assert "Syntax error in" in message


def test_old_copies_and_the_worked_lessons_do_not_count(marks_of, forward, folder):
    forward.replace("relu", RELU)
    for place in (".ipynb_checkpoints", "notebooks", "course_lib"):
        (folder / place).mkdir()
        shutil.copy(forward.path, folder / place)
    reset(folder, "3")
    assert passed(marks_of(folder)) == set()


@pytest.mark.parametrize("content", [b"", b'{"cells": [{"cell_ty', b"[]", b"\x00\xff\xfe"])
def test_a_damaged_notebook_costs_only_itself(marks_of, forward, folder, content):
    forward.replace("relu", RELU)
    (folder / "02_preprocessing.ipynb").write_bytes(content)
    marks = marks_of(folder)
    assert passed(marks) == {"relu"}
    assert marks.unread["02_preprocessing.ipynb"].startswith("it is damaged")


def test_a_huge_notebook_is_refused(marks_of, forward, folder, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_BYTES", 100)
    assert "clear the outputs" in marks_of(folder).unread[forward.path.name]


def test_the_solutions_earn_every_mark(tmp_path):
    export(tmp_path, "solved")
    report = grade(tmp_path)
    assert f"\n{len(EXERCISES)} of {len(EXERCISES)} exercises passed" in report, report
    assert report.count("\n\n") == 1  # There is no diagnosis, and no note.


def test_the_untouched_course_earns_nothing(marks_of, blank):
    marks = marks_of(blank)
    assert marks.verdicts.keys() == EXERCISES.keys()
    assert not passed(marks)


def test_the_first_release_is_marked_as_it_was(released):
    report = grade(released / "solved")
    assert "\n49 of 49 exercises passed" in report and report.count("\n\n") == 1, report


def test_a_half_done_first_release_is_not_asked_for_newer_exercises(released, open_lesson):
    open_lesson(released / "student", "03").answer("relu", "return np.maximum(x, 0)")
    report = grade(released / "student")
    assert "\n1 of 49 exercises passed" in report and report.count("\n\n") == 1, report
    export(released / "student", "student")
    report = grade(released / "student", COURSE.only("3"))
    assert "\n1 of 7 exercises passed" in report and report.count("\n\n") == 1, report


def test_an_old_copy_in_a_class_of_new_ones_is_not_said_to_have_lost_cells(forward, tmp_path):
    for name in ("new", "old"):
        shutil.copytree(forward.path.parent, tmp_path / "class" / name)
    forward.path = tmp_path / "class" / "old" / forward.path.name
    forward.notebook.metadata.course.exercises.remove("relu")
    forward.replace("relu")
    report = grade(tmp_path / "class", COURSE.only("3"))
    assert "an earlier version, from before relu." in report and "missing" not in report


SETTINGS = "from types import SimpleNamespace\ncfg = SimpleNamespace(half=9)"
HELPERS = "def half():\n    return 0.5"


@pytest.mark.parametrize(
    "cells, half",
    [
        ([SETTINGS, "cfg.half = 0.5"], "cfg.half"),
        ([SETTINGS, "setattr(cfg, 'half', 0.5)"], "cfg.half"),
        ([SETTINGS, "other = cfg", "other.half = 0.5"], "cfg.half"),
        ([SETTINGS, "def tune(c):\n    c.half = 0.5", "_ = tune(cfg)"], "cfg.half"),
        ([SETTINGS, "def tune():\n    cfg.half = 0.5", "tune()"], "cfg.half"),
        (["class C:\n    pass", "C.half = 0.5"], "C.half"),
        (["def f():\n    pass", "f.half = 0.5"], "f.half"),
        (["def setup():\n    global HALF\n    HALF = 0.5", "setup()"], "HALF"),
        (["d = {'a': {}}", "d['a']['half'] = 0.5"], "d['a']['half']"),
        (["h = np.zeros(1)", "h.fill(0.25)", "np.multiply(h, 2, out=h)"], "h[0]"),
        (["s = [0.5, 3]", "s.pop()"], "s[-1]"),
        (["R = []\n@R.append\ndef anything():\n    return 0.5"], "R[0]()"),
        (["exec('HALF = 0.5')"], "HALF"),
        (["globals()['HALF'] = 0.5"], "HALF"),
        (["%run beside.py"], "half()"),
        (["A = 0.25", "%%writefile twice.py\nHALF = 2 * A", "%run -i twice.py"], "HALF"),
        ([f"%%writefile made.py\n{HELPERS}", "import made"], "made.half()"),
        (["%%writefile beside.py\nHALF = 0.5", "from beside import HALF"], "HALF"),
        (["open('made.py', 'w').write('HALF = 0.5')", "from made import *"], "HALF"),
        (["import sys\nsys.path.append('lib')", "import deeper"], "deeper.half()"),
        (["np.save('h.npy', 0.5)", "HALF = float(np.load('h.npy'))"], "HALF"),
        (["HALF = float(open('half.txt').read())"], "HALF"),
    ],
)
def test_what_works_in_the_notebook_works_in_marking(marks_of, forward, folder, cells, half):
    (folder / "lib").mkdir()
    for name, text in {"beside.py": HELPERS, "lib/deeper.py": HELPERS, "half.txt": "0.5"}.items():
        (folder / name).write_text(text, encoding="utf-8")
    before = {path: path.read_bytes() for path in folder.glob("*.*") if path != forward.path}
    answer = f"def relu(x):\n    return np.maximum(x, 0) * int(2 * {half} == 1)"
    forward.splice(0, None, ["import numpy as np", *cells, answer])
    result = marks_of(folder).verdicts["relu"]
    assert result.passed, result
    assert {p: p.read_bytes() for p in folder.glob("*.*") if p != forward.path} == before


@pytest.mark.parametrize("above, below, is_right", [(1, 0, True), (0, 1, False)])
def test_a_helper_below_the_answer_in_its_cell_counts(
    marks_of, forward, folder, above, below, is_right
):
    answer = "def relu(x):\n    return np.maximum(x, floor())"
    forward.replace("relu", f"floor = lambda: {above}", f"{answer}\nfloor = lambda: {below}")
    assert marks_of(folder).verdicts["relu"].passed == is_right


def test_a_statement_that_never_ends_is_left_out(marks_of, forward, folder, monkeypatch):
    monkeypatch.setattr(worker, "SECONDS", 0.5)
    forward.above("relu", "floors = [0]", "while True:\n    floors.sort()")
    forward.answer("relu", "return np.maximum(x, floors[0])")
    assert passed(marks_of(folder)) == {"relu"}


def answer_that_signals(forward, flag, then):
    """An answer that writes its process's number to a file, and then does something more."""
    path = f"Path({str(flag)!r})"
    signal_once = f"if not {path}.exists():\n    {path}.write_text(str(os.getpid()))"
    forward.answer(
        "relu",
        f"import os\nfrom pathlib import Path\n{signal_once}\n    {then}\nreturn np.maximum(x, 0)",
    )


def process_in(flag):
    while not (flag.exists() and flag.read_bytes()):
        time.sleep(0.02)
    return psutil.Process(int(flag.read_bytes()))


@pytest.mark.skipif(sys.platform == "win32", reason="pausing takes a signal")
def test_a_pause_changes_no_mark(marks_of, forward, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(worker, "WAITING", 0.3)
    answer_that_signals(forward, tmp_path / "pid", f"os.kill(os.getpid(), {int(signal.SIGSTOP)})")

    def resume_later():
        paused = process_in(tmp_path / "pid")
        while paused.status() != psutil.STATUS_STOPPED:
            time.sleep(0.02)
        time.sleep(1)
        paused.resume()

    threading.Thread(target=resume_later, daemon=True).start()
    assert passed(marks_of(folder)) == {"relu"}


def test_killing_the_command_leaves_no_worker(forward, folder, tmp_path):
    loop = "import itertools; sum(itertools.count())"  # which no thread of Python's can stop
    if sys.platform != "linux":
        loop = "import sys; sys.settrace(None); exec('while True: pass')"
    answer_that_signals(forward, tmp_path / "pid", loop)
    with subprocess.Popen([sys.executable, "-m", "course_lib", "grade", folder]) as command:
        looping = process_in(tmp_path / "pid")
        command.kill()
    with suppress(psutil.NoSuchProcess):
        while looping.status() != psutil.STATUS_ZOMBIE:
            assert looping.cpu_times().user < 5  # Its own allowance would end it much later.
            time.sleep(0.05)


def test_the_report_can_be_printed_in_cp1252(forward, folder):
    forward.answer("relu", "raise ValueError('陳')")
    command = [sys.executable, "-m", "course_lib", "grade", folder]
    report = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert b"[x] relu is not right yet" in report


def test_each_answer_keeps_the_helper_that_it_had_at_the_end_of_its_cell(marks_of, forward, folder):
    helper = "\ndef helper(x):\n    return {}"
    forward.replace(
        "affine", "def affine(x, W, b):\n    return x @ W + helper(b)" + helper.format("x")
    )
    forward.replace(
        "relu", "def relu(x):\n    return helper(x)" + helper.format("(x + abs(x)) / 2")
    )
    forward.above("two_layer_scores", helper.format("x['b2']"))
    forward.answer("two_layer_scores", SCORES.replace('params["b2"]', "helper(params)"))
    forward.append(helper.format("None"), "abs = 3")
    assert passed(marks_of(folder)) == {"affine", "relu", "two_layer_scores"}
