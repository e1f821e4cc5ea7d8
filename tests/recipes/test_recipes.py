from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from autograd.misc import optimizers as reference

from course_lib import Centering, Projection, Trainer, TwoLayerNet, check_gradients, load, recipes
from course_lib.data.features import PatchFeatures
from course_lib.data.splits import Split
from course_lib.nn.layers import dropout_mask
from course_lib.nn.optimizers import Adam, Momentum, warm_up_and_decay
from course_lib.nn.training import Shuffled


def small(name):
    """A thousand training images, and no test split for a recipe to read."""
    data = load(name)
    train, val = (Split(X[:n], y[:n]) for (X, y), n in [(data.train, 1000), (data.val, 300)])
    return replace(data, train=train, val=val, test=None)


@pytest.fixture
def problem():
    rng = np.random.default_rng(0)
    return rng.normal(size=(12, 5)), rng.integers(3, size=12), rng


@pytest.mark.parametrize(
    "ours, theirs",
    [
        # autograd's velocity is a running mean, and so 1 - beta times ours.
        (partial(Momentum, 0.01, 0.8), partial(reference.sgd, step_size=0.05, mass=0.8)),
        (partial(Adam, 0.01), partial(reference.adam, step_size=0.01)),
    ],
)
def test_optimizers_follow_the_same_path_as_autograds(ours, theirs):
    start = np.random.default_rng(0).normal(size=(250, 300))
    optimizer, params = ours(), {"w": start.copy()}
    for _ in range(20):
        optimizer.step(params, {"w": np.sin(params["w"])})
    expected = theirs(lambda w, step: np.sin(w), start, num_iters=20)
    np.testing.assert_allclose(params["w"], expected, atol=1e-9)


def test_weight_decay_shrinks_weights_but_not_biases():
    params = {"W": np.ones((2, 2)), "b": np.ones(2)}
    Adam(0.1, weight_decay=0.5).step(params, {name: 0 * p for name, p in params.items()})
    assert np.allclose(params["W"], 0.95) and (params["b"] == 1).all()


def test_the_trainer_follows_a_schedule(problem):
    X, y, _ = problem
    schedule = partial(warm_up_and_decay, steps=20, peak=0.9)
    trainer = Trainer(TwoLayerNet(5, 4, 3), (X, y), (X, y), Adam(1), 4, schedule=schedule)
    assert trainer.run(22).lr == pytest.approx([0, 0.45, *np.linspace(0.9, 0, 19), 0])
    with pytest.raises(ValueError, match="only one"):
        Trainer(trainer.net, (X, y), (X, y), Adam(1), lr_decay=0.9, schedule=schedule)


@pytest.mark.parametrize("size", [3, 25])
def test_shuffled_deals_each_example_once_a_round(size):
    sample, y, rng = Shuffled(), np.arange(10), np.random.default_rng(0)
    X, labels = np.concatenate([sample(-y, y, size, rng) for _ in range(10)], axis=1)
    rounds = labels.reshape(size, 10)
    assert (-labels == X).all() and (np.sort(rounds) == y).all() and (rounds[0] != rounds[1]).any()


@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
def test_gradients_are_right_with_dropout(problem, activation):
    X, y, rng = problem
    net = TwoLayerNet(5, 6, 3, activation)
    dropping = net.with_dropout(0.5, rng)
    assert dropping.loss(X, y)[0] != net.loss(X, y)[0]
    assert check_gradients(lambda: dropping.loss(X, y, 0.1), net.params).passed


def test_dropout_acts_in_training_only(problem):
    X, y, rng = problem
    net = TwoLayerNet(5, 50, 3)
    trainer = Trainer(net, (X, y), (X, y), Adam(0), dropout=0.5, sample=lambda *_: (X, y))
    history = trainer.run(5)
    assert len(set(history.loss)) == 5 and set(history.val_accuracy) == {net.accuracy(X, y)}
    assert dropout_mask((300, 300), 0.3, rng).mean() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    "recipe, name",
    [
        (recipes.QUICK, "fashion-sample"),
        (recipes.THOROUGH, "fashion-sample"),
        (replace(recipes.PATCHES, fit=partial(PatchFeatures.fit, k=16)), "fashion-sample"),
        (recipes.DIGITS_QUICK, "mnist"),
        (recipes.DIGITS_THOROUGH, "mnist"),
    ],
)
def test_each_recipe_learns_in_float32(recipe, name):
    data = small(name)
    run = recipes.train(replace(recipe, width=128, epochs=10, batch_size=50), data)
    assert len(run.history.loss) == 200 and run.history.steps_per_epoch == 20
    assert run.accuracy(*data.val) == run.history.val_accuracy[-1] > 0.5  # chance is 0.1
    assert all(p.dtype == np.float32 for p in run.net.params.values())


def test_a_run_depends_on_its_seed_alone():
    data = small("fashion-sample")
    recipe = replace(recipes.THOROUGH, fit=partial(Projection.fit, k=8), width=8, epochs=2)
    first, again, other = (recipes.train(recipe, data, seed).history.loss for seed in (1, 1, 2))
    assert first == again != other


def test_the_seed_reaches_a_preprocessor_that_has_not_been_given_its_own():
    data = small("fashion-sample")
    fit = partial(Projection.fit, k=8, sample=100)
    wanted = fit(data.train.X, seed=2)

    def directions(fit, seed):
        recipe = replace(recipes.QUICK, fit=fit, width=8, epochs=1)
        return recipes.train(recipe, data, seed).preprocess.directions

    assert np.array_equal(directions(fit, 2), wanted.directions)
    assert np.array_equal(directions(fit, 0), fit(data.train.X).directions)
    assert not np.array_equal(directions(fit, 0), wanted.directions)
    assert np.array_equal(directions(partial(fit, seed=2), 5), wanted.directions)
    assert directions(lambda images: wanted, 5) is wanted.directions

    def annotated(images: NeverImported, seed):  # noqa: F821
        return fit(images, seed=seed)

    assert np.array_equal(directions(annotated, 2), wanted.directions)


def test_units_start_on_spots():
    whole = Projection(np.zeros(400), np.eye(400), 1.0)
    W1 = np.ones((400, 30))
    recipes.start_on_spots(W1, whole, (20, 20, 1), 1.5, seed=0)
    np.testing.assert_allclose(np.linalg.norm(W1, axis=0), 20)
    assert (np.sort(W1**2, axis=0)[-40:].sum(axis=0) > 0.95 * 400).all()
    with pytest.raises(ValueError, match="needs a Projection"):
        recipes.start_on_spots(W1, Centering(np.zeros(400)), (20, 20, 1), 1.5, seed=0)


def test_input_dropout_alters_the_batches_and_not_the_data():
    data = small("fashion-sample")
    still = replace(recipes.QUICK, fit=partial(Projection.fit, k=8), std=1.0, lr=0, epochs=1)
    plain, dropped = (
        recipes.train(replace(still, input_dropout=p), data).history for p in (0, 0.5)
    )
    assert plain.loss[0] != dropped.loss[0]
    assert plain.train_accuracy == dropped.train_accuracy
