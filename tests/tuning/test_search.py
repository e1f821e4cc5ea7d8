import os
import signal
import subprocess
import sys

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from course_lib import SGD, Diverged, Trainer, TwoLayerNet
from course_lib.nn.optimizers import Momentum
from course_lib.nn.training import Shuffled
from course_lib.tuning import (
    all_settings,
    grid_search,
    halving_search,
    log_uniform,
    margin_of_error,
    random_search,
)

OPTIONS = {"width": [4, 12], "lr": [0.001, 0.01, 0.1, 0.5]}


def blobs(n=400, D=8):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=n)
    X = (rng.normal(size=(3, D))[y] + rng.normal(size=(n, D))).astype(np.float32)
    return (X[150:], y[150:]), (X[:150], y[:150])


@pytest.fixture
def make():
    """Defined inside a function, so that workers can no more import it than a notebook's."""

    def make_trainer(train, val, width=8, lr=0.1):
        net = TwoLayerNet(train[0].shape[1], width, 3, std=0.1)
        return Trainer(net, train, val, Momentum(lr, 0.5), 25, lr_decay=0.9, sample=Shuffled())

    return make_trainer


def summary(search):
    return [(t.settings, t.history, t.net.params["W1"].tobytes()) for t in search.trials]


@given(st.dictionaries(st.text(), st.lists(st.integers(), max_size=3, unique=True), max_size=3))
def test_all_settings_gives_each_combination_once(options):
    settings = all_settings(options)
    assert len(settings) == np.prod([len(values) for values in options.values()])
    assert len({tuple(setting.items()) for setting in settings}) == len(settings)
    assert all(setting[name] in options[name] for setting in settings for name in options)


def test_log_uniform_favours_no_factor_of_ten():
    rng = np.random.default_rng(0)
    draws = [log_uniform(1e-4, 1e-1, rng) for _ in range(3000)]
    counts, _ = np.histogram(draws, [1e-4, 1e-3, 1e-2, 1e-1])
    assert counts.sum() == 3000 and counts.min() > 920


@pytest.mark.parametrize("truth, n", [(0.5, 1000), (0.9, 4000)])
def test_the_margin_holds_the_truth_19_times_in_20(truth, n):
    measured = np.random.default_rng(0).binomial(n, truth, 5000) / n
    assert 0.94 < np.mean([abs(a - truth) <= margin_of_error(a, n) for a in measured]) < 0.96


def test_a_trial_is_the_run_that_its_settings_give(make):
    train, val = blobs()
    search = grid_search(make, train, val, OPTIONS, 35, workers=1)
    assert [trial.settings for trial in search.trials] == all_settings(OPTIONS)
    for trial in search.trials:
        assert trial.history == make(train, val, **trial.settings).run(35)
        assert trial.val_accuracy == trial.net.accuracy(*val)
    assert search.best.val_accuracy == max(trial.val_accuracy for trial in search.trials)
    assert search.best is search.ranked[0]
    assert (search.cost, search.val_size) == (8 * 35, 150)


def test_random_search_follows_its_seed(make):
    def rates(seed):
        search = random_search(make, *blobs(), lambda rng: {"lr": rng.random()}, 3, 2, seed, 1)
        return [trial.settings["lr"] for trial in search.trials]

    assert rates(0) == rates(0) != rates(1)
    assert len(set(rates(0))) == 3


def test_halving_keeps_the_best_and_goes_on_where_they_stopped(make):
    train, val = blobs()
    search = halving_search(make, train, val, all_settings(OPTIONS), 40, 2, 3, workers=1)
    assert [trial.steps for trial in search.ranked] == [40, 40, 20, 20, 10, 10, 10, 10]
    assert search.cost == 160
    early = [(t.steps > 10, t.history.val_accuracy[1]) for t in search.trials]
    assert min(a for kept, a in early if kept) >= max(a for kept, a in early if not kept)
    assert search.best.history == make(train, val, **search.best.settings).run(40)


def test_results_do_not_depend_on_the_number_of_workers(make):
    data = blobs(D=1000)  # large enough that joblib maps the data, and would map these weights
    settings = all_settings({"width": [4, 300], "lr": [0.001, 0.01]})
    alone, shared = (halving_search(make, *data, settings, 12, 2, 2, workers=n) for n in (1, 2))
    assert summary(alone) == summary(shared)
    assert all(type(trial.net.params["W1"]) is np.ndarray for trial in shared.trials)


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
def test_workers_share_the_data_and_have_one_thread_each(make):
    def spy(train, val, lr):
        trainer = make(train, val, lr=lr)
        threads = {library["num_threads"] for library in threadpool_info()}
        trainer.net.seen = os.getpid(), getattr(train[0], "filename", None), threads
        return trainer

    search = grid_search(spy, *blobs(1000, 400), {"lr": [0.1, 0.2, 0.3]}, 2)
    processes, files, threads = zip(*(trial.net.seen for trial in search.trials), strict=True)
    assert os.getpid() not in processes
    assert len(set(files)) == 1 and None not in files
    assert set().union(*threads) <= {1}  # threadpoolctl does not see Apple's Accelerate


def test_trials_that_are_given_one_net_do_not_train_each_others():
    net = TwoLayerNet(8, 5, 3)

    def careless(train, val, lr):
        return Trainer(net, train, val, SGD(lr))

    first, second = grid_search(careless, *blobs(), {"lr": [0.1, 0.1]}, 5, workers=1).trials
    assert first.history == second.history


def test_divergence_marks_one_trial_and_the_rest_go_on(make):
    settings = [{"lr": 1e6}, {"lr": 0.1}]
    search = halving_search(make, *blobs(), settings, 40, 2, 2, workers=1)
    assert "diverged at step" in search.trials[0].diverged
    assert search.best.settings == {"lr": 0.1} and search.best.steps == 40
    assert "1 diverged" in repr(search)
    hopeless = halving_search(make, *blobs(), settings[:1], 40, 2, 2, workers=1)
    with pytest.raises(Diverged, match="Every trial diverged"):
        _ = hopeless.best


def test_a_trial_whose_score_is_not_a_number_cannot_win(make):
    def spoiled(train, val, score):
        trainer = make(train, val)
        trainer.net.accuracy = lambda X, y: score
        return trainer

    search = grid_search(spoiled, *blobs(), {"score": [np.nan, 0.5, np.inf]}, 2, workers=1)
    assert search.best.settings == {"score": 0.5} and "is nan" in search.trials[0].diverged


def test_each_draw_is_kept_though_one_dictionary_is_refilled(make):
    setting = {}

    def draw(rng):
        setting["lr"] = rng.random()
        return setting

    search = random_search(make, *blobs(), draw, 3, 2, workers=1)
    assert len({trial.history.lr[0] for trial in search.trials}) == 3


def test_an_error_carries_the_trials_that_had_finished(make):
    with pytest.raises(ValueError, match="sys.last_value.search") as failed:
        grid_search(make, *blobs(), {"lr": [0.1, 0.2, -1]}, 2, workers=1)
    finished = grid_search(make, *blobs(), {"lr": [0.1, 0.2]}, 2, workers=1)
    assert failed.value.search.interrupted and summary(failed.value.search) == summary(finished)


STARTED, STOP_AT = [], []


def stoppable(train, val, lr):
    STARTED.append(lr)
    if len(STARTED) in STOP_AT:
        raise KeyboardInterrupt
    return Trainer(TwoLayerNet(8, 5, 3), train, val, SGD(lr))


@pytest.mark.parametrize("stop_at", [3, 6])
def test_an_interrupted_search_stops_the_program_and_later_goes_on(stop_at):
    def search(data):
        STARTED.clear()
        settings = all_settings({"lr": [0.1, 0.2, 0.3, 0.4]})
        return halving_search(stoppable, *data, settings, 8, 2, 2, workers=1)

    STOP_AT[:] = [stop_at]
    with pytest.raises(KeyboardInterrupt, match="Run it again") as stopped:
        search(blobs())
    assert stopped.value.search.interrupted
    assert len(stopped.value.search.trials) == min(stop_at - 1, 4)
    STOP_AT.clear()
    search(blobs(n=300))
    assert len(STARTED) == 6  # other data, so nothing is taken over
    resumed = search(blobs())
    assert len(STARTED) == 6 - (stop_at - 1)
    assert summary(resumed) == summary(search(blobs())) and len(STARTED) == 6


def stop_after_two(make_trainer, rates):
    STARTED.clear()
    STOP_AT[:] = [3]
    with pytest.raises(KeyboardInterrupt) as stopped:
        grid_search(make_trainer, *blobs(), {"lr": rates}, 2, workers=1)
    STARTED.clear()
    STOP_AT.clear()
    return stopped.value.search


def test_stopping_a_second_search_keeps_the_work_of_the_first():
    stop_after_two(stoppable, [0.1, 0.2, 0.3])
    stop_after_two(stoppable, [0.4, 0.5, 0.6])
    for rates in [0.1, 0.2, 0.3], [0.4, 0.5, 0.6]:
        grid_search(stoppable, *blobs(), {"lr": rates}, 2, workers=1)
    assert STARTED == [0.3, 0.6]


def test_a_function_that_was_edited_and_reloaded_starts_afresh(monkeypatch):
    def edited(train, val, lr):
        return Trainer(TwoLayerNet(8, 7, 3), train, val, SGD(lr))

    stop_after_two(stoppable, [0.7, 0.8, 0.9])
    monkeypatch.setattr(stoppable, "__code__", edited.__code__)  # as %autoreload does
    search = grid_search(stoppable, *blobs(), {"lr": [0.7, 0.8, 0.9]}, 2, workers=1)
    assert {trial.net.params["W1"].shape for trial in search.trials} == {(8, 7)}


def test_a_function_that_cannot_be_pickled_can_be_stopped_and_run_again(tmp_path):
    with (tmp_path / "log").open("w", encoding="utf-8") as log:

        def logged(train, val, lr):
            print(lr, file=log)
            return stoppable(train, val, lr)

        assert len(stop_after_two(logged, [0.1, 0.2, 0.3]).trials) == 2
        assert len(grid_search(logged, *blobs(), {"lr": [0.1, 0.2, 0.3]}, 2, workers=1).trials) == 3


CTRL_C = """
import signal
import time
import numpy as np
from course_lib import SGD, Trainer, TwoLayerNet, grid_search

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored

def make(train, val, wait):
    if wait:
        time.sleep(1)  # while the finished trials travel back
        print("waiting", flush=True)
        time.sleep(wait)
    return Trainer(TwoLayerNet(2, 2, 2), train, val, SGD(0.1))

data = np.eye(2), np.arange(2)
try:
    grid_search(make, data, data, {"wait": [0, 0, 0, 60, 60]}, 5, workers=2)
except KeyboardInterrupt as stop:
    search = stop.search
again = grid_search(make, data, data, {"wait": [0, 0]}, 5, workers=2)
print(search.interrupted, len(search.trials), len(again.trials))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="signals a process group")
def test_ctrl_c_stops_the_workers_and_the_next_search_runs():
    command = [sys.executable, "-c", CTRL_C]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, encoding="utf-8", start_new_session=True
    ) as process:
        assert process.stdout.readline().startswith("waiting")
        process.stdout.readline()  # both workers are past their quick trials
        os.killpg(process.pid, signal.SIGINT)  # as a terminal and Jupyter both do
        assert process.communicate(timeout=40)[0].endswith("True 3 2\n")


def test_the_same_call_runs_on_a_dask_cluster(make):
    distributed = pytest.importorskip("distributed")
    arguments = make, *blobs(), all_settings(OPTIONS), 20, 2, 2
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        on_cluster = halving_search(*arguments)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) >= 12
    assert summary(on_cluster) == summary(halving_search(*arguments, workers=1))


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"options": {"lr": 0.1}}, r"list of values for lr, such as \[0.1\]"),
        ({"options": [{"lr": 0.1}]}, "a dictionary of lists"),
        ({"options": {"lr": []}}, "at least one setting"),
        ({"options": {"lr": [0.1, -1]}}, "trial with lr -1"),
        ({"options": {"rate": [0.1]}}, "unexpected keyword argument 'rate'"),
        ({"steps": 0}, "steps must be"),
        ({"workers": 0}, "workers"),
        ({"make_trainer": lambda train, val, **settings: None}, "not a Trainer"),
    ],
)
def test_impossible_searches_are_refused(make, changes, message):
    train, val = blobs()
    arguments = {"make_trainer": make, "options": OPTIONS, "steps": 2, "workers": 1, **changes}
    with pytest.raises((ValueError, TypeError), match=message):
        grid_search(train=train, val=val, **arguments)
