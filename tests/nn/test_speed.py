"""The speed tricks change no answer."""

import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy import maximum
from threadpoolctl import threadpool_limits

from course_lib import SGD, Trainer, TwoLayerNet, speed
from course_lib.nn import (
    Affine,
    BatchNorm,
    Conv,
    Dropout,
    Flatten,
    Layer,
    MaxPool,
    Net,
    ReLU,
    Residual,
    Sigmoid,
)
from course_lib.nn.layers import relu, sigmoid, sigmoid_backward
from course_lib.nn.optimizers import Adam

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


@pytest.fixture
def threads_used(monkeypatch):
    seen, forward = set(), Conv.forward

    def watched(*args, **params):
        seen.add(threading.get_ident())
        return forward(*args, **params)

    monkeypatch.setattr(Conv, "forward", watched)
    return seen


def train_on(limit, net):
    with threadpool_limits(limit):
        Trainer(net, pictures(40), pictures(40), SGD(0.05), 32).run(2, progress=iter)
        assert {library["num_threads"] for library in speed.blas().info()} == {limit}


@needs_threads
@pytest.mark.parametrize("limit", [1, 2])
def test_a_run_uses_as_many_threads_as_blas_may_and_leaves_none(limit, threads_used):
    net, before = conv_net(), threading.active_count()
    layers = list(net.layers)
    train_on(limit, net)
    assert len(threads_used) == limit
    assert threading.active_count() == before and net.layers == layers


SCRATCH = {}


def plain(x):
    return maximum(relu(x), np.float64(0))


def with_a_global(x):
    return np.maximum(x, SCRATCH.setdefault(x.shape, np.zeros(x.shape)))


def with_a_default(x, *, scratch=SCRATCH):
    return relu(x)


def with_a_helper(x):
    return with_a_global(x)


def with_an_attribute(x):
    with_an_attribute.last = x
    return relu(x)


def with_an_inner_function(x):
    return (lambda: with_a_global(x))()


def with_a_closure(scratch):
    return lambda x: np.maximum(x, scratch)


KEEPERS = [with_a_global, with_a_default, with_a_helper, with_an_attribute, with_an_inner_function]


@needs_threads
@pytest.mark.parametrize("own", [plain, *KEEPERS, with_a_closure(np.zeros(1))])
def test_a_function_that_may_keep_an_array_stays_on_one_thread(own, threads_used):
    train_on(2, conv_net(functions={"relu": own}))
    assert len(threads_used) == (2 if own is plain else 1)


@needs_threads
def test_an_error_in_another_thread_reaches_the_caller():
    def fails_elsewhere(x):
        if threading.current_thread() is not threading.main_thread():
            raise KeyError("mine")
        return relu(x)

    with pytest.raises(KeyError, match="mine"):
        train_on(2, conv_net(functions={"relu": fails_elsewhere}))
    assert speed.TEAM.get() is None


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(["relu", "sigmoid"]),
    st.sampled_from([np.float32, np.float64]),
    st.sampled_from([0, 0.1, 1, 3, 30]),  # the widest make probabilities underflow
    st.integers(1, 20),
    st.integers(0, 99),
)
def test_the_stand_in_gives_the_same_loss_and_gradients(activation, dtype, std, N, seed):
    X, y = pictures(N, seed)
    net, X = TwoLayerNet(128, 9, 3, activation, std, seed, dtype), X.reshape(N, -1)
    (loss, grads), (quick_loss, quick_grads) = net.loss(X, y), speed.tuned(net).loss(X, y)
    assert quick_loss == pytest.approx(loss, rel=1e-5, abs=1e-6) and not np.signbit(quick_loss)
    for name, grad in grads.items():
        np.testing.assert_allclose(quick_grads[name], grad, atol=1e-5 * np.abs(grad).max())


def test_a_step_works_out_the_sigmoid_once(monkeypatch):
    X, y = pictures(20)
    data, shapes, exp = (X.reshape(20, -1), y), [], np.exp
    trainer = Trainer(TwoLayerNet(128, 5, 3, "sigmoid"), data, data, SGD(0.1), 4)
    trainer.step()
    monkeypatch.setattr(np, "exp", lambda x: shapes.append(x.shape) or exp(x))
    trainer.step()
    assert shapes.count((4, 5)) == 1


def test_the_kept_sigmoid_serves_only_for_its_own_input(monkeypatch):
    def rewritten(dout, x):
        return dout * sigmoid(x) * sigmoid(-x)

    monkeypatch.setattr(speed, "sigmoid_backward", rewritten)
    layer, x = speed.SigmoidOnce(), np.linspace(-3, 3, 7)
    np.testing.assert_allclose(layer.backward(x, layer.forward(x)[1])[0], sigmoid_backward(x, x))


class DoublesInPlace(Layer):
    def forward(self, x):
        x *= 2
        return x, None

    def backward(self, dout, cache):
        return 2 * dout, {}


def doubled_slope(dout, x):
    return 2 * sigmoid_backward(dout, x)


@pytest.mark.parametrize(
    "after, functions", [([DoublesInPlace()], {}), ([], {"sigmoid_backward": doubled_slope})]
)
def test_a_sigmoid_keeps_its_input_for_a_learners_own_code(after, functions):
    X, y = pictures(20)
    layers = [Flatten(), Affine(128, 5), Sigmoid(), *after, Affine(5, 3)]
    net = Net(layers, dtype=np.float64, functions=functions)
    np.testing.assert_allclose(speed.tuned(net).loss(X, y)[1]["W1"], net.loss(X, y)[1]["W1"])


def test_a_learners_own_loss_and_class_are_left_alone():
    class Mine(TwoLayerNet):
        pass

    own_class, own_loss = Mine(4, 3, 2), TwoLayerNet(4, 3, 2, layers={"cross_entropy": max})
    assert speed.tuned(own_class) is own_class
    assert speed.tuned(own_loss).objective.forward is max


@pytest.mark.parametrize("shape", [(), (5,), (70_001,), (301, 257), (2, 40_000), (3, 3, 64, 65)])
def test_adam_in_tiles_is_adam(shape):
    rng = np.random.default_rng(0)
    plain, tiled = Adam(0.1), speed.with_tiles(Adam(0.1))
    whole, in_tiles = ({"w": np.ones(shape, order="F")} for _ in range(2))
    for grad in rng.normal(size=(3, *shape)):
        plain.step(whole, {"w": grad})
        tiled.step(in_tiles, {"w": grad})
    assert tiled.update is speed.adam_in_tiles and np.array_equal(whole["w"], in_tiles["w"])


def test_a_learners_adam_is_given_whole_parameters():
    X, y = pictures(20)
    data, shapes = (X.reshape(20, -1), y), []
    net, own = TwoLayerNet(128, 600, 3), Adam(0.1, update=lambda w, *_: shapes.append(w.shape))
    Trainer(net, data, data, own, 10).step()
    assert shapes == [p.shape for p in net.params.values()]
