import pickle

import numpy as np
import pytest

from course_lib import SGD, Diverged, Trainer, TwoLayerNet
from course_lib.nn.optimizers import Adam, Momentum
from course_lib.nn.training import Shuffled

rng = np.random.default_rng(0)
X = rng.normal(size=(250, 4)).astype(np.float32)
y = (X[:, 0] * X[:, 1] > 0).astype(int)


def trainer(lr=0.2, train=(X, y), val=(X, 1 - y), **options):
    return Trainer(TwoLayerNet(4, 16, 2), train, val, SGD(lr), **{"batch_size": 64, **options})


def test_it_learns_and_keeps_the_two_accuracies_apart():
    history = trainer().run(400)  # the validation labels are the opposite of the training ones
    assert history.train_accuracy[-1] > 0.9 and history.val_accuracy[-1] < 0.1


def test_training_accuracy_is_not_fooled_by_a_pattern_in_the_rows():
    same, alternating = np.ones((4000, 4), np.float32), np.arange(4000) % 2
    history = trainer(train=(same, alternating)).run(0)
    assert history.train_accuracy[0] == pytest.approx(0.5, abs=0.05)


def test_a_step_is_gradient_descent_on_the_penalised_loss():
    one = X[:1], y[:1]
    t, twin = trainer(train=one, reg=0.3), TwoLayerNet(4, 16, 2)
    loss, grads = twin.loss(*one, reg=0.3)
    assert t.step() == pytest.approx(loss, rel=1e-5)
    for name, p in twin.params.items():
        np.testing.assert_allclose(t.net.params[name], p - 0.2 * grads[name], atol=1e-6)


def test_it_scores_and_decays_each_epoch_when_batches_do_not_divide_the_data():
    t = trainer(lr_decay=0.5)
    history = t.run(7)
    assert history.scored_at == [0, 3, 6, 7]
    assert history.lr == [0.2] * 3 + [0.1] * 3 + [0.05]
    assert history.val_accuracy[-1] == t.net.accuracy(X, 1 - y)


def test_a_run_in_pieces_is_the_same_run():
    pieces = trainer()
    pieces.step()
    pieces.run(9)
    assert pieces.run(10).loss == trainer().run(20).loss != trainer(seed=1).run(20).loss


def test_an_interrupted_run_keeps_its_history_and_goes_on():
    def impatient(steps):
        yield from steps[:5]
        raise KeyboardInterrupt

    t = trainer()
    with pytest.raises(KeyboardInterrupt):
        t.run(20, impatient)
    assert t.run(15).loss == trainer().run(20).loss


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options, cause",
    [({"lr": 1e3}, "learning rate"), ({"lr": 1e38}, "learning rate"), ({"reg": 50}, "lr × reg")],
)
def test_divergence_names_the_step_and_the_cause(options, cause):
    with pytest.raises(Diverged, match=rf"at step \d+.*{cause}"):
        trainer(**options).run(200)


spoiled = X.copy()
spoiled[7, 2] = np.nan


@pytest.mark.parametrize(
    "attempt, message",
    [
        (lambda: trainer(train=(X[:, :3], y)), r"needs \(N, 4\)"),
        (lambda: trainer(train=(X.reshape(-1, 2, 2), y)), "Flatten"),
        (lambda: trainer(val=(X[:0], y[:0])), "at least one row"),
        (lambda: trainer(train=(X, y[:-1])), "one label a row"),
        (lambda: trainer(train=(X, np.eye(2)[y])), "argmax"),
        (lambda: trainer(train=(X, y + 1)), "0 to 1"),
        (lambda: trainer(train=(X, y - 1)), "0 to 1"),
        (lambda: trainer(train=(X, y * 1.0)), "integers"),
        (lambda: trainer(train=(spoiled, y)), "row 7"),
        (lambda: trainer(lr=-1), "learning rate"),
        (lambda: trainer(lr=float("nan")), "learning rate"),
        (lambda: trainer(batch_size=0), "batch_size"),
        (lambda: trainer(lr_decay=2), "lr_decay"),
        (lambda: trainer(reg=-1), "reg"),
        (lambda: trainer().run(1.5), "steps"),
        (lambda: TwoLayerNet(4, 0, 2), "hidden units"),
        (lambda: TwoLayerNet(4, 3, 2, activation="tanh"), "'relu' or 'sigmoid'"),
        (lambda: TwoLayerNet(4, 3, 2, layers={"rleu": abs}), "rleu"),
        (lambda: TwoLayerNet(4, 3, 2).predict(spoiled), "row 7"),
        (lambda: TwoLayerNet(4, 3, 2).loss(X, y - 1), "0 to 1"),
    ],
)
def test_bad_input_is_explained(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


@pytest.mark.parametrize("optimizer", [SGD(0.3), Momentum(0.1), Adam(0.01)], ids=type)
def test_one_optimizer_and_one_deck_serve_many_trainers_alike(optimizer):
    options = {"batch_size": 64, "lr_decay": 0.8, "sample": Shuffled()}
    first, second = (
        Trainer(TwoLayerNet(4, 16, 2), (X, y), (X, y), optimizer, **options).run(20)
        for _ in range(2)
    )
    assert first == second


def test_the_rate_can_be_changed_on_either_optimizer():
    mine = SGD(0.2)
    t = Trainer(TwoLayerNet(4, 16, 2), (X, y), (X, y), mine)
    t.step()
    mine.lr = 0.1
    t.step()
    t.optimizer.lr = 0.05
    assert t.run(1).lr == [0.2, 0.1, 0.05]


def test_a_decayed_rate_can_be_set_back_and_nothing_else_sets_it_back():
    def trainer():
        return Trainer(TwoLayerNet(4, 3, 2), (X, y), (X, y), mine, lr_decay=0.5, steps_per_epoch=1)

    mine = SGD(rate := 0.2)
    first = trainer()
    first.run(2)
    assert trainer().run(1).lr == [0.2]
    assert pickle.loads(pickle.dumps(first)).run(1).lr == first.run(1).lr == [0.2, 0.1, 0.05]
    mine.lr = rate
    assert first.run(2).lr[3:] == [0.2, 0.1] and type(first.history.lr[3]) is float


def test_a_rate_decays_on_an_optimizer_that_works_out_its_lr():
    class Logarithmic(SGD):
        lr = property(lambda o: 2.0**o.power, lambda o, lr: setattr(o, "power", np.log2(lr)))

    net, mine = TwoLayerNet(4, 3, 2), Logarithmic(0.25)
    t = Trainer(net, (X, y), (X, y), mine, lr_decay=0.5, steps_per_epoch=1)
    assert t.run(3).lr == [0.25, 0.125, 0.0625]


def test_a_subclass_keeps_its_attributes_under_dropout():
    class Counting(TwoLayerNet):
        calls = 0

        def loss(self, *args):
            self.calls += 1
            return super().loss(*args)

    nets = Counting(4, 3, 2), Counting(4, 3, 2)
    for net, dropout in zip(nets, [0, 0.1], strict=True):
        Trainer(net, (X, y), (X, y), SGD(0.1), dropout=dropout).run(10)
    assert nets[0].calls == nets[1].calls >= 10 and len(nets[1].layers) == 3


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("lr", [0, 1e-7])
def test_one_unlucky_example_is_not_divergence(seed, lr):
    history = trainer(lr, train=(300 * X, y), batch_size=1, seed=seed).run(100)
    assert max(history.loss) > 100


def test_an_update_gets_each_whole_parameter_once():
    seen = []
    adam = Adam(0.01, update=lambda w, *rest: seen.append(w.shape))
    Trainer(TwoLayerNet(4, 20_000, 2), (X[:5], y[:5]), (X[:5], y[:5]), adam, 2).step()
    assert seen == [(4, 20_000), (20_000,), (20_000, 2), (2,)]


class Line:
    def __init__(self):
        self.params = {"w": np.zeros(4)}

    def loss(self, X, y, reg):
        error = X @ self.params["w"] - y
        return np.mean(error**2), {"w": 2 * error @ X / len(y)}

    def accuracy(self, X, y):
        return np.mean(np.abs(X @ self.params["w"] - y) < 0.01)


def test_it_trains_a_class_of_ones_own_and_can_keep_a_short_history():
    data = X, X @ [1.0, -2.0, 0.0, 3.0]
    t = Trainer(Line(), data, data, SGD(0.1), 50, keep=2)
    history = t.run(100)
    assert history.val_accuracy == [1, 1] and history.scored_at == [95, 100]
    assert len(history.loss) == 2 and t.steps == 100


def test_a_class_of_ones_own_may_take_one_number_for_each_example():
    class Slope(Line):
        def loss(self, X, y, reg):
            return super().loss(np.outer(X, [1, 0, 0, 0]), y, reg)

        def accuracy(self, X, y):
            return super().accuracy(np.outer(X, [1, 0, 0, 0]), y)

    data = X[:, 0], 3 * X[:, 0]
    assert Trainer(Slope(), data, data, SGD(0.1), 50).run(100).val_accuracy[-1] == 1
