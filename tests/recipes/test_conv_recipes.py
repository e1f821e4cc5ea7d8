from dataclasses import replace

import numpy as np
import pytest

from benchmarks import textbook_conv
from course_lib import Model, conv_recipes, load, load_model
from course_lib.data.splits import Dataset, Split
from course_lib.nn import Conv, Net
from course_lib.nn.convolution import patches
from course_lib.nn.gradcheck import numerical_gradient
from course_lib.nn.losses import softmax
from course_lib.nn.optimizers import orthogonalise

rng = np.random.default_rng(0)


def test_smoothing_is_cross_entropy_against_softened_labels():
    scores, y = rng.normal(size=(5, 4)), rng.integers(4, size=5)
    targets = 0.9 * np.eye(4)[y] + 0.1 / 4
    wanted = -(targets * np.log(softmax(scores))).sum(axis=1).mean()
    assert conv_recipes.smoothed_loss(scores, y) == pytest.approx(wanted)
    measured = numerical_gradient(lambda s: conv_recipes.smoothed_loss(s, y), scores)
    np.testing.assert_allclose(conv_recipes.smoothed_backward(scores, y), measured, atol=1e-8)


def test_orthogonalising_keeps_the_directions_and_evens_their_sizes():
    U, _, V = np.linalg.svd(rng.normal(size=(20, 4)), full_matrices=False)
    result = U.T @ orthogonalise(U * [10, 5, 2, 1] @ V) @ V.T
    sizes = np.diag(result)
    assert np.allclose(result, np.diag(sizes)) and 0.6 < sizes.min() < sizes.max() < 1.3


@pytest.mark.parametrize("shape", [(8, 8, 1), (28, 28, 1), (17, 45, 3)])
def test_the_net_fits_any_picture(shape):
    net = Net(conv_recipes.layers_for(shape, (2, 3, 4), 5))
    assert net.scores(np.ones((2, *shape))).shape == (2, 5)


def test_a_recipe_learns_and_is_saved(tmp_path):
    digits = load("mnist")
    few = Dataset(
        "few", digits.train.take(slice(1500)), *[digits.val.take(slice(200))] * 2, [*"0123456789"]
    )
    run = conv_recipes.train(replace(conv_recipes.SMALL, widths=(8, 8, 16), shift=1), few)
    assert run.accuracy(*few.val) > 0.85
    Model(run.net, run.preprocess, few.classes, (28, 28, 1)).save(tmp_path / "model.npz")
    answers = load_model(tmp_path / "model.npz").predict(few.val.X)
    assert np.mean(answers == few.val.y) == run.accuracy(*few.val)


def test_two_epochs_show_every_picture_both_ways_round():
    X, seen = rng.integers(256, size=(12, 8, 8, 1), dtype=np.uint8), []

    def watched(x, k, stride, padding):
        if x.shape == (4, 8, 8, 1):  # a training batch, at the first layer
            seen.extend(picture.tobytes() for picture in x)
        return patches(x, k, stride, padding)

    data = Dataset("noise", *[Split(X, np.arange(12) % 2)] * 3, ["a", "b"])
    recipe = conv_recipes.ConvRecipe(widths=(2, 2, 2), epochs=2, batch_size=4, mirror=True)
    run = conv_recipes.train(replace(recipe, functions={"patches": watched}), data)
    both = run.preprocess(np.concatenate([X, X[:, :, ::-1]]))
    assert sorted(seen) == sorted(picture.tobytes() for picture in both)


def test_the_benchmarks_textbook_does_the_same_work():
    theirs, ours = textbook_conv.Convolution(2, 3, 3, 2, 1), Conv(2, 3, 3, 2, 1)
    x, W = rng.normal(size=(2, 5, 6, 2)), theirs.params[0].reshape(2, 3, 3, 3).transpose(1, 2, 0, 3)
    out, cache = ours.forward(x, W, np.zeros(3))
    first = (0, 3, 1, 2)
    np.testing.assert_allclose(theirs.forward(x.transpose(first)), out.transpose(first))
    dx, _ = ours.backward(out, cache)
    np.testing.assert_allclose(theirs.backward(out.transpose(first)), dx.transpose(first))
