"""A net as a list of layers: what it promises beyond each layer's maths."""

import pickle
import tracemalloc

import numpy as np
import pytest

from course_lib import SGD, ChannelScaling, Model, Trainer, check_gradients, grid_search, load_model
from course_lib.nn import (
    SQUARED_ERROR,
    Affine,
    BatchNorm,
    Conv,
    Dropout,
    Flatten,
    Layer,
    Loss,
    MaxPool,
    Net,
    ReLU,
    Residual,
    Tanh,
)
from course_lib.nn.layers import sigmoid
from course_lib.storage import load_net, save_net

rng = np.random.default_rng(0)
labels = rng.integers(3, size=60)
pictures = rng.integers(60, size=(60, 6, 6, 1), dtype=np.uint8)
pictures[np.arange(60), 2 * labels] = 250
scale = ChannelScaling.fit(pictures)
X = scale(pictures)


def everything(seed=0):
    return Net(
        [
            Conv(1, 4, 3, padding=1),
            BatchNorm(4),
            ReLU(),
            MaxPool(2),
            Residual([Conv(4, 4, 3, padding=1), BatchNorm(4), Tanh()]),
            Flatten(),
            Dropout(0.2),
            Affine(36, 3),
        ],
        seed,
    )


def make_trainer(train, val, lr=0.1):
    return Trainer(everything(), train, val, SGD(lr), 10, preprocess=scale)


def test_parameters_are_numbered_in_order_and_stay_float32():
    net = everything()
    assert " ".join(net.params) == "W1 b1 gamma1 beta1 W2 b2 gamma2 beta2 W3 b3"
    arrays = [*net.loss(X, labels, 0.1)[1].values(), *net.forward(X)]
    assert {array.dtype for array in arrays} == {np.dtype(np.float32)}


def test_a_gradient_check_holds_dropout_still_and_leaves_no_trace():
    net, twin = everything(), everything()
    check = check_gradients(lambda: net.loss(X[:4], labels[:4], 0.1), net.params, samples=8)
    assert check.passed and max(check.errors.values()) < 1e-5
    assert np.array_equal(net.scores(X), twin.scores(X))
    assert net.loss(X, labels)[0] == twin.loss(X, labels)[0] != net.loss(X, labels)[0]


def test_in_use_an_example_does_not_depend_on_its_batch():
    net = everything()
    before = net.scores(X)
    net.loss(X, labels)
    assert not np.allclose(before, net.scores(X))  # the running statistics have moved
    np.testing.assert_allclose(net.scores(X[:1]), net.scores(X)[:1], atol=1e-5)


def test_a_convolutional_net_is_searched_saved_and_opened(tmp_path):
    data = pictures, labels
    best = grid_search(make_trainer, data, data, {"lr": [0, 0.1]}, 40, workers=1).best
    assert best.settings == {"lr": 0.1} and best.val_accuracy > 0.9
    Model(best.net, scale, "abc", (6, 6, 1)).save(tmp_path / "model.npz")
    opened = load_model(tmp_path / "model.npz")
    assert np.array_equal(opened.net.scores(X), best.net.scores(X))
    assert np.array_equal(opened.predict(pictures), best.net.predict(X))


def test_a_pickled_trainer_goes_on_with_the_same_run():
    data = pictures, labels
    stopped = make_trainer(data, data)
    stopped.run(6)
    assert pickle.loads(pickle.dumps(stopped)).run(6) == make_trainer(data, data).run(12)


def test_regression_on_a_table(tmp_path):
    table = rng.normal(size=(300, 3))
    data = table, table[:, 0] * table[:, 1]
    net = Net([Affine(3, 32), Tanh(), Affine(32, 1)], loss=SQUARED_ERROR)
    history = Trainer(net, data, data, SGD(0.05), 30).run(1500)
    wanted = 1 - np.mean((net.predict(table)[:, 0] - data[1]) ** 2) / data[1].var()
    assert history.val_accuracy[-1] == pytest.approx(wanted, abs=1e-4) and wanted > 0.9
    assert "R²" in repr(history)
    save_net(net, tmp_path / "net.npz", table)
    assert np.array_equal(load_net(tmp_path / "net.npz").predict(table), net.predict(table))


class Scale(Layer):
    def start(self, rng):
        return {"s": np.ones(4)}

    def forward(self, x, s):
        return x * s, (x, s)

    def backward(self, dout, cache):
        x, s = cache
        return dout * s, {"s": (dout * x).sum(axis=0)}


def test_a_layer_of_ones_own_and_a_repeated_list(tmp_path):
    net = Net([Affine(4, 4), Scale(), Tanh()] * 3)
    rows = rng.normal(size=(5, 4))
    assert len(net.params) == 9 and not np.array_equal(net.params["W1"], net.params["W2"])
    assert check_gradients(lambda: net.loss(rows, labels[:5]), net.params).passed
    with pytest.raises(ValueError, match="your own layer, Scale"):
        save_net(net, tmp_path / "net.npz", rows)


def test_predicting_many_pictures_takes_no_more_working_memory_than_few():
    def peak(n):
        many = np.zeros((n, 6, 6, 1), np.uint8)
        tracemalloc.start()
        answers = everything().predict(many)
        used = tracemalloc.get_traced_memory()[1] - answers.nbytes
        tracemalloc.stop()
        return used

    assert peak(10_000) - peak(1000) < 100_000  # their scores alone would take more


@pytest.mark.parametrize(
    "layers, shape, message",
    [
        ([Affine(4, 5), ReLU(), Affine(6, 3)], (2, 4), r"Layer 3, Affine.*\(2, 5\).*\(N, 6\)"),
        ([Conv(1, 2, 3), Affine(2, 3)], (2, 3, 3, 1), "Layer 2, Affine.*Flatten"),
        ([Conv(1, 2, 3)], (2, 9), "Layer 1, Conv.*pictures"),
        ([Conv(3, 2, 3)], (2, 3, 8, 8), "Layer 1, Conv.*last axis of 3"),
        ([Conv(1, 2, 3), MaxPool(2)], (2, 3, 3, 1), "Layer 2, MaxPool.*at least 2 pixels"),
        ([Conv(1, 2, 3)], (2, 4, 4, 1), "The last layer, Conv.*Flatten"),
        ([Affine(4, 3), BatchNorm(1)], (2, 4), "Layer 2, BatchNorm.*last axis of 1"),
        ([Affine(4, 3), BatchNorm(3)], (1, 4), "Layer 2, BatchNorm.*at least two"),
        ([Residual([Affine(4, 1)])], (2, 4), "Layer 1, Residual.*keep the shape"),
    ],
)
def test_a_wrong_shape_names_its_layer(layers, shape, message):
    with pytest.raises(ValueError, match=message):
        Net(layers).loss(np.ones(shape), np.zeros(shape[0], int))


def test_dropout_reaches_inside_a_residual_block_and_spares_the_output():
    net = Net([Affine(2, 4), Residual([Affine(4, 4), ReLU()]), Affine(4, 1), Tanh()])
    dropping = net.with_dropout(0.5, rng)
    assert len(dropping.layers) == 4 and dropping.layers[1].layers[2:] == [Dropout(0.5)]
    assert len(net.layers[1].layers) == 2


def test_a_layer_of_your_own_may_have_an_f_and_is_told_of_a_missing_gradient():
    class Wave(Layer):
        f = np.sin

        def start(self, rng):
            return {"a": 2}

        def forward(self, x, a):
            return a * self.f(x), None

        def backward(self, dout, cache):
            return dout, {}

    net = Net([Wave()])
    assert np.allclose(net.scores(np.ones((1, 2))), 2 * np.sin(1))
    with pytest.raises(ValueError, match=r"Wave.*'a': da"):
        net.loss(np.ones((1, 2)), [0])


def test_a_parameter_that_could_not_be_changed_in_place_is_refused():
    net = everything()
    net.params["b1"] = 0.0
    with pytest.raises(TypeError, match="'b1'.*array"):
        Trainer(net, (X, labels), (X, labels), SGD(0.1))


class Bias(Layer):
    def __init__(self, dx, dc):
        self.dx, self.dc = dx, dc

    def start(self, rng):
        return {"c": np.zeros(8)}

    def forward(self, x, c):
        return x + c, None

    def backward(self, dout, cache):
        return self.dx(dout), {"c": self.dc(dout)}


@pytest.mark.parametrize(
    "dx, dc, words",
    [
        (np.copy, np.sum, r"dc the shape \(\), but c has shape \(8,\)"),
        (lambda d: d.sum(0), lambda d: d.sum(0), r"dx the shape \(8,\), but x has shape \(60, 8\)"),
        (np.transpose, lambda d: d.sum(0), r"dx the shape \(8, 60\)"),
    ],
)
def test_a_gradient_of_the_wrong_shape_names_its_layer(dx, dc, words):
    net = Net([Flatten(), Affine(36, 8), ReLU(), Bias(dx, dc), Affine(8, 3)])
    with pytest.raises(ValueError, match=rf"In Bias\(\), backward gave {words}"):
        net.loss(X, labels)


def test_a_layer_added_afterwards_is_explained():
    net = everything()
    net.layers.insert(2, Dropout(0.1))
    with pytest.raises(ValueError, match="Make a new Net"):
        net.loss(X, labels)


def test_two_classes_by_one_output_are_ranked_by_the_losses_own_score(tmp_path):
    functions = (
        lambda z, y: np.mean(np.logaddexp(0, z) - y * z),
        lambda z, y: (sigmoid(z) - y) / len(y),
    )
    binary = Loss(*functions, score=lambda z, y: np.mean((z > 0) == y))
    data = X, (labels == 1).astype(int)

    def make(train, val, lr, loss=binary):
        return Trainer(Net([Flatten(), Affine(36, 1)], loss=loss), train, val, SGD(lr), 20)

    best = grid_search(make, data, data, {"lr": [1e-6, 1]}, 50, workers=1).best
    assert best.settings == {"lr": 1} and "validation score 1.000" in repr(best)
    with pytest.raises(ValueError, match="score=your_accuracy"):
        make(data, data, 1, Loss(*functions, classifies=True))
    save_net(best.net, tmp_path / "net", X)
    opened = load_net(tmp_path / "net")
    with pytest.raises(ValueError, match="set net.objective"):
        opened.accuracy(*data)
    opened.objective = binary
    assert opened.accuracy(*data) == 1 and opened.metric == "score"


def test_the_caller_seeds_the_dropout_of_a_net_that_is_opened(tmp_path):
    save_net(everything(), tmp_path / "net", X)
    a, b, c = (load_net(tmp_path / "net", seed).loss(X, labels)[0] for seed in (1, 1, 2))
    assert a == b != c


def test_a_subclass_with_its_own_loss_is_not_opened_with_another(tmp_path):
    class Doubled(Net):
        def loss(self, X, y, reg=0):
            loss, grads = super().loss(X, y, reg)
            return 2 * loss, {name: 2 * grad for name, grad in grads.items()}

    save_net(Doubled([Flatten(), Affine(36, 3)]), tmp_path / "net", X)
    with pytest.raises(ValueError, match="Loss of its own"):
        load_net(tmp_path / "net").loss(X, labels)
