"""The speed tricks change no answer."""

import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from course_lib import SGD, Trainer, TwoLayerNet, speed
from course_lib.nn import Affine, BatchNorm, Conv, Dropout, Flatten, MaxPool, Net, ReLU, Residual
from course_lib.nn.convolution import convolve

needs_threads = pytest.mark.skipif(not speed.blas().info(), reason="BLAS's threads are hidden")


def conv_net(**options):
    layers = [Conv(2, 4, 3, padding=1), MaxPool(2), BatchNorm(4), ReLU()]
    layers += [Residual([Conv(4, 4, 3, padding=1), ReLU(), BatchNorm(4)]), Conv(4, 3, 2, stride=2)]
    return Net([*layers, Flatten(), Dropout(0.3), Affine(12, 3)], dtype=np.float64, **options)


def pictures(N, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(N, 8, 8, 2)), rng.integers(3, size=N)


@needs_threads
@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(32, 70), st.integers(2, 4), st.integers(0, 99))
def test_sharing_out_a_batch_trains_the_same_net(batch_size, threads, seed):
    data, results = pictures(51, seed), []  # scored 50 at a time, which leaves a lone picture
    for limit in 1, threads:
        net = conv_net()
        with threadpool_limits(limit):
            history = Trainer(net, data, data, SGD(0.05), batch_size, reg=0.1).run(3)
        results.append([*net.params.values(), net.scores(data[0]), history.loss])
        results[-1].append(history.val_accuracy)
    for alone, shared in zip(*results, strict=True):
        np.testing.assert_allclose(shared, alone, atol=1e-10)


@needs_threads
@pytest.mark.parametrize("limit", [1, 2])
def test_a_run_uses_as_many_threads_as_blas_may_and_leaves_none(limit):
    seen, data = set(), pictures(40)

    def watched(*args):
        seen.add(threading.get_ident())
        return convolve(*args)

    net, before = conv_net(functions={"convolve": watched}), threading.active_count()
    layers = list(net.layers)
    with threadpool_limits(limit):
        Trainer(net, data, data, SGD(0.05), 32).run(2, progress=iter)
        assert {library["num_threads"] for library in speed.blas().info()} == {limit}
    assert len(seen) == limit and threading.active_count() == before and net.layers == layers


@needs_threads
def test_an_error_in_another_thread_reaches_the_caller():
    def fails_elsewhere(*args):
        if threading.current_thread() is not threading.main_thread():
            raise KeyError("mine")
        return convolve(*args)

    net, data = conv_net(functions={"convolve": fails_elsewhere}), pictures(40)
    with threadpool_limits(2), pytest.raises(KeyError, match="mine"):
        Trainer(net, data, data, SGD(0.05), 32).run(1)
    assert speed.TEAM.get() is None


def test_scores_by_column_give_the_same_loss_and_gradients():
    X, y = pictures(20)
    net, X = TwoLayerNet(128, 5, 3, dtype=np.float64), X.reshape(20, -1)
    (loss, grads), (quick_loss, quick_grads) = net.loss(X, y), speed.tuned(net).loss(X, y)
    assert speed.tuned(net).objective is speed.BY_COLUMNS and quick_loss == pytest.approx(loss)
    for name in grads:
        np.testing.assert_allclose(quick_grads[name], grads[name], atol=1e-12)


def test_a_learners_own_loss_and_class_are_left_alone():
    class Mine(TwoLayerNet):
        pass

    own_class, own_loss = Mine(4, 3, 2), TwoLayerNet(4, 3, 2, layers={"cross_entropy": max})
    assert speed.tuned(own_class) is own_class
    assert speed.tuned(own_loss).objective.forward is max
