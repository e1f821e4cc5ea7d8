"""Exercises in a notebook's cells and in scripts: when the verdict comes, and whose code runs."""

import builtins
import os
import subprocess
import sys

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_lib import speed, tally
from course_lib.exercises.definition import Case, Exercise, numbers
from course_lib.nn import layers
from course_tools.checker import session, standins

IMPORTS = """
import numpy as np
from course_lib import TwoLayerNet, exercise, hint, solution, tally, verdict
"""
RELU = '@exercise("relu")\ndef relu(x):\n    return helper(x)\n\n'
GOOD = "def helper(x):\n    return np.maximum(x, 0)\n"
BAD = "def helper(x):\n    return np.minimum(x, 0)\n"


class Notebook:
    """Runs a cell in IPython, and returns the statuses on the cards that it shows."""

    def __init__(self, shell):
        self.shell, self.names, self.cards = shell, shell.user_ns, []

    def __call__(self, source, cell_id=None):
        self.cards.clear()
        self.shell.run_cell(source, cell_id=cell_id).raise_error()
        return [card.facts.get("status") for card in self.cards]


@pytest.fixture
def cell(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    before = set(vars(builtins))
    notebook = Notebook(InteractiveShell.instance(config=Config(HistoryManager={"enabled": False})))
    builtins.display = notebook.cards.append
    session._follow_cells()  # as importing it in this shell would
    notebook(IMPORTS)
    yield notebook
    InteractiveShell.clear_instance()
    for name in set(vars(builtins)) - before:
        delattr(builtins, name)


def test_the_verdict_is_of_the_cell_as_it_stands_at_its_end(cell):
    for helper, status in [(GOOD, "passed"), (BAD, "wrong"), (GOOD, "passed")]:
        assert cell(RELU + helper) == [status]
        assert (cell.names["relu"] is layers.relu) == (status == "wrong")
        assert cell.names["relu"](np.array([-1.0, 2.0])).tolist() == [0, 2]


@pytest.mark.parametrize(
    "above, name",
    [
        ("", "np.maximum"),
        ("lazy import numpy as xp", "xp.maximum"),
        ("lazy from numpy import fmax", "fmax"),
    ],
)
def test_annotations_and_imports_that_python_puts_off(cell, capsys, above, name):
    answer = '@exercise("relu")\ndef relu(x: Unknown) -> Unknown:\n    return {}(x, {})'
    cell(above)
    assert [cell(answer.format(name, floor)) for floor in (0, 1, 0)] == [
        ["passed"],
        ["wrong"],
        ["passed"],
    ]
    assert cell("y = relu(np.array([-1.0, 2.0]))") == [] and cell.names["y"].tolist() == [0, 2]
    assert capsys.readouterr().out == ""


def test_the_answer_can_be_used_in_its_own_cell(cell):
    assert cell(RELU + GOOD + "y = relu(np.array([-1.0, 2.0]))") == ["passed"]
    assert cell.names["y"].tolist() == [0, 2]


def test_a_setting_changed_below_the_answer_counts(cell):
    cell("floor = [0]\ndef helper(x):\n    return np.maximum(x, floor[0])")
    assert cell(RELU + "relu(np.ones(2))\nfloor[0] = 1") == ["wrong"]


@pytest.mark.parametrize("later", [BAD, "del helper", "np = None"])
def test_an_answer_keeps_its_helpers_until_its_cell_is_run_again(cell, capsys, later):
    assert [cell(GOOD), cell(RELU), cell(GOOD), capsys.readouterr().out] == [[], ["passed"], [], ""]
    assert cell(later) == [] and "run its cell again" in capsys.readouterr().out
    assert cell.names["relu"](np.array([-1.0, 2.0])).tolist() == [0, 2]
    cell("assert verdict('relu', relu).passed")
    assert cell(RELU) == ["wrong"]


def test_an_edit_to_a_helper_counts_as_it_does_in_marking(cell, capsys):
    assert [cell(GOOD, "above"), cell(RELU, "answer")] == [[], ["passed"]]
    for helper, shown in [(GOOD, []), (BAD, ["wrong"]), (BAD, []), (GOOD, ["passed"])]:
        assert cell(helper, "above") == shown
        assert (cell.names["relu"] is layers.relu) == (helper == BAD)
    assert not capsys.readouterr().out


def test_a_cell_that_takes_a_helpers_name_is_no_edit_of_it(cell):
    assert [cell(GOOD, "above"), cell(RELU, "answer")] == [[], ["passed"]]
    assert [cell(source, "below") for source in (GOOD, BAD, BAD)] == [[], [], []]
    assert cell.names["relu"](np.array([-1.0, 2.0])).tolist() == [0, 2]
    assert cell(BAD, "above") == ["wrong"]
    assert [cell(GOOD, "below"), cell(GOOD, "above")] == [[], ["passed"]]


def test_a_helper_that_is_written_afterwards_mends_the_answer(cell):
    assert [cell(RELU, "answer"), cell(GOOD, "new")] == [["wrong"], ["passed"]]
    assert cell(BAD, "new") == ["wrong"]


def test_two_answers_may_use_one_name_for_their_helpers(cell):
    assert cell(RELU + GOOD) == ["passed"]
    helper = "def helper(x):\n    return x > 0\n"
    answer = "def relu_backward(dout, x):\n    return dout * helper(relu(x))"
    assert cell(f'{helper}@exercise("relu_backward")\n{answer}') == ["passed"]
    assert cell.names["helper"](1) is True


def test_cells_can_be_run_without_ipython(capsys):
    names = {}
    for source in [IMPORTS, RELU + GOOD, RELU + BAD]:
        with session.cell():
            exec(source, names)
    assert [line[0] for line in capsys.readouterr().out.splitlines() if line[0] != " "] == [
        "✓",
        "✗",
    ]


def test_an_interrupted_check_leaves_a_function_and_a_verdict(cell):
    assert cell('@exercise("relu")\ndef relu(x):\n    raise KeyboardInterrupt') == ["wrong"]
    assert "interrupted" in cell.cards[0].text and cell.names["relu"] is layers.relu


def test_the_stand_in_for_a_skipped_exercise_calls_the_learners_functions(cell):
    cell("calls = []")
    cell('@exercise("train")\ndef train(*args):\n    raise NotImplementedError')
    cell(
        '@exercise("sgd_step")\ndef sgd_step(params, grads, lr):\n    calls.append(lr)\n'
        "    for name in params:\n        params[name] -= lr * grads[name]"
    )
    cell("calls.clear(); rng = np.random.default_rng(0)")
    cell("train(TwoLayerNet(2, 3, 2), np.ones((4, 2)), np.ones(4, int), 3, 2, 1.0, 0.5, rng)")
    assert cell.names["calls"] == [1, 1, 0.5]
    cell('result = verdict("train", train)')
    assert cell.names["result"].status == "not attempted"


def test_a_slip_is_named_in_a_function_of_one_line(cell):
    cell('@exercise("l2_penalty")\ndef l2_penalty(W, reg): return reg * np.sum(W^2) / 2')
    assert "`**`" in cell.cards[0].text and "brackets" not in cell.cards[0].text


LOOPED = {
    "relu": ("x", "return np.vectorize(lambda v: max(v, 0.0), otypes=[float])(x)", 1),
    "affine_backward": (
        "dout, W",
        "return np.array([[sum(p * q for p, q in zip(r, c)) for c in W] for r in dout])",
        2,
    ),
}


@pytest.mark.parametrize("name", LOOPED)
def test_a_looped_answer_keeps_its_tick_and_gives_way_on_real_data(name, cell, monkeypatch, capsys):
    monkeypatch.setattr(standins, "SECONDS", 0)
    parameters, body, count = LOOPED[name]
    cell("calls = []")
    source = f'@exercise("{name}")\ndef {name}({parameters}):\n    calls.append(1)\n    {body}'
    assert cell(source) == ["passed"]
    for size, calls in [(3, 1), (700, 1), (700, 0)]:
        cell.names["calls"].clear()
        args = np.random.default_rng(0).normal(size=(count, size, size))
        assert np.allclose(cell.names[name](*args), getattr(layers, name)(*args))
        assert len(cell.names["calls"]) == calls
    assert capsys.readouterr().out.count("the course's version takes over") == 1
    cell(f'result = verdict("{name}", {name})')  # nbgrader's test
    assert cell.names["result"].passed


def test_a_looped_answer_can_go_to_a_searchs_workers(tmp_path):
    source = (
        "helper = lambda x: np.reshape([max(v, 0.0) for v in x.flat], x.shape)\n"
        '@exercise("relu")\ndef relu(x):\n    return helper(x)\n'
        "from joblib import Parallel, delayed\n"
        "print(*Parallel(2)(delayed(relu)(np.array([v])) for v in (-1.0, 2.0)))"
    )
    assert script(tmp_path, source).endswith("[0.] [2.]\n")


def test_a_trainer_calls_only_unwrapped_answers_from_several_threads(cell):
    """The wrappers swap sys.stdout and the notebook's names, which all threads share."""
    cell('@exercise("relu")\ndef relu(x):\n    return np.maximum(x, 0)')
    assert speed.keeps_nothing(cell.names["relu"])
    for body in (
        'print("here")\n    return np.maximum(x, 0)',
        "return np.vectorize(helper, otypes=[float])(x)",
    ):
        cell("def helper(v):\n    return max(v, 0.0)")
        cell(f'@exercise("relu")\ndef relu(x):\n    {body}')
        assert not speed.keeps_nothing(cell.names["relu"])


class Doubler:
    def forward(self, x):
        return 2 * x


DOUBLER = Exercise(
    "Doubler",
    "99",
    Doubler,
    lambda rng: [Case(numbers(rng, 9, 8))],
    hints=[],
    observe=lambda layer, x: {"the output": layer().forward(x)},
)


@pytest.mark.parametrize(
    "body, status, own",
    [
        ("return x + x", "passed", True),
        ("return np.array([[2 * v for v in row] for row in x])", "passed", False),
        ("return x", "wrong", False),
        ("return Course().forward(x)", "wrong", False),
        ("raise NotImplementedError", "not attempted", False),
    ],
)
def test_an_answer_may_be_a_class(cell, body, status, own):
    cell.names.update(TASK=DOUBLER, Course=Doubler)
    source = f"@exercise(TASK)\nclass Doubler:\n    def forward(self, x):\n        {body}"
    assert cell(source) == [status]
    assert issubclass(cell.names["Doubler"], Doubler) != own
    cell("result = verdict(TASK, Doubler)")
    assert cell.names["result"].passed == (status == "passed")


def test_a_tally_shows_the_latest_verdicts(cell):
    cell(GOOD + RELU)
    cell('@exercise("softmax")\ndef softmax(scores):\n    return scores')
    cell("tally(3)")
    text = cell.cards[0].text
    assert text.startswith("Lesson 03: 1 of ") and "✓ relu is right" in text
    assert "✗ softmax is not right yet" in text and "○ affine has not been run" in text
    with pytest.raises(ValueError, match="no exercises in lesson '77'. Choose from: .*03"):
        tally("77")


def script(tmp_path, source, **environment):
    path = tmp_path / "script.py"
    path.write_text(IMPORTS + source, encoding="utf-8")
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"} | environment
    done = subprocess.run([sys.executable, path], env=environment, capture_output=True, check=True)
    assert not done.stderr
    return done.stdout.decode(environment["PYTHONIOENCODING"])


@pytest.mark.parametrize("after", ["", "print(relu(np.ones(1)))"])
def test_a_script_may_define_a_helper_further_down(tmp_path, after):
    out = script(tmp_path, RELU + GOOD + after)
    assert out.startswith("✓ relu is right") and out.count("✓") == 1


def test_a_verdict_that_was_put_off_is_not_lost_inside_a_later_check(tmp_path):
    later = (
        '@exercise("two_layer_scores")\ndef two_layer_scores(p, X):\n'
        '    return relu(X @ p["W1"] + p["b1"]) @ p["W2"] + p["b2"]\n'
    )
    out = script(tmp_path, RELU + GOOD + later)
    assert "✓ relu is right" in out and "✓ two_layer_scores is right" in out


def test_a_windows_pipe_gets_text_that_it_can_hold(tmp_path):
    source = 'print(verdict("relu", abs).message)\nhint("multiply")\nsolution("power")\ntally(3)'
    out = script(tmp_path, GOOD + RELU + source, PYTHONIOENCODING="cp1252")
    assert out.startswith("[ok] relu is right") and "[x] relu is not right yet" in out


def test_a_first_verdict_loads_one_lessons_checks_and_only_numpy(tmp_path):
    loaded = script(tmp_path, GOOD + RELU + "import sys\nprint(*sys.modules)").split()
    absent = "IPython matplotlib PIL psutil subprocess multiprocessing joblib threadpoolctl tqdm"
    assert not set(absent.split()) & set(loaded)
    assert not [name for name in loaded if name.endswith(".lesson12")]
