"""The live edition's Python, run here without a browser."""

import os
import pickle

import numpy as np
import pytest

from course_tools.site.live import browser, cache
from course_tools.site.live.lesson import revealing_cells
from course_tools.site.live.shipping import ship_labs

SETUP = "import numpy as np\nfrom course_lib import exercise, labs, load"
STUB = '@exercise("relu")\ndef relu(x):\n    raise NotImplementedError'
RIGHT = '@exercise("relu")\ndef relu(x):\n    return np.maximum(x, 0)'


def check(answer, *others):
    cells = [SETUP, *others]
    return browser.check([*cells, answer], [*cells, STUB], len(cells), ["relu"])["relu"]


def test_an_answer_runs_after_only_what_it_needs():
    answer = RIGHT.replace("0", "floor")
    assert check(answer, "floor = 0\nraise SystemExit('a long run')")["status"] == "passed"


def test_what_the_cell_prints_is_shown_as_text_and_cut_short():
    shown = check(f"{RIGHT}\nprint('<b>' * 100_000)")["html"]
    assert "&lt;b&gt;" in shown and "<b>" not in shown and len(shown) < 30_000


def test_a_syntax_error_shows_its_line():
    result = check(RIGHT.replace("(x):", "(x)"))
    assert result["status"] == "wrong" and "def relu(x)" in result["html"]


def test_an_answer_is_found_without_its_decorator_but_not_without_its_name():
    assert check(RIGHT.partition("\n")[2])["status"] == "passed"
    assert check("def other(x): return x")["status"] == "not attempted"


def test_a_lab_gets_a_net_as_the_cells_above_left_it():
    cells = [
        "from course_lib import TwoLayerNet, labs\nnet = TwoLayerNet(784, 3, 10)",
        "net.params['b2'].fill(7)",
        "labs.draw_digit(net, lambda X: X.reshape(len(X), -1))",
    ]
    [(cell, (call, pack))] = ship_labs(cells).items()
    assert cell == 2 and "lambda" in call
    assert np.all(browser.Unpickler(pickle.loads(pack)[0], {}).load().params["b2"] == 7)


def test_a_lab_gets_the_learners_function_only_if_it_passes():
    lab = 'labs.learning_rate(load("fashion-sample"), layers={"relu": relu})'
    [(cell, (call, pack))] = ship_labs([SETUP, RIGHT, lab]).items()
    assert len(pack) < 500  # Neither the data nor the solution is in it.
    for answer, own in (RIGHT, ["relu"]), (RIGHT.replace("max", "min"), []), ("def (", []):
        made = browser.make(pack, [SETUP, answer, lab], [SETUP, STUB, lab], cell, call)
        assert (made["uses"], made["own"]) == (["relu"], own)
        assert not browser.answer(cell, {"events": [["step", None]]})["error"]


def test_outputs_that_a_solution_bears_on_are_told_from_the_others():
    after = ["print(1)", "y = relu(np.ones(2))", "print(y)"]
    assert revealing_cells([SETUP, RIGHT, *after], {1}) == {1, 3, 4}


def test_a_lab_that_needs_a_secret_solutions_result_is_left_out():
    cells = [SETUP, STUB, "labs.descent()", "x = relu(1.0)", "labs.graph(abs, a=x)"]
    assert list(ship_labs(cells, unsolved=True)) == [2]


def test_the_cache_keeps_what_was_used_last_and_nothing_half_made(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "FOLDER", tmp_path)

    def fill(folder):
        (folder / "result").touch()

    for when, (kind, key) in enumerate([("other", "a"), ("run", "a"), ("run", "b")]):
        os.utime(cache.cached(kind, key, fill, keep=2), (when, when))
    cache.cached("run", "a", lambda _: pytest.fail("It was made again."), keep=2)
    cache.cached("run", "c", fill, keep=2)
    with pytest.raises(ZeroDivisionError):
        cache.cached("run", "d", lambda _: 1 / 0, keep=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["other-a", "run-a", "run-c"]
