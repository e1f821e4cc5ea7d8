"""The hand-written backward passes, against central differences and the autograd package."""

import autograd
import autograd.numpy as anp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import TwoLayerNet, check_gradients
from course_lib.nn import layers, losses
from course_lib.nn.gradcheck import numerical_gradient, relative_error

sizes, seeds = st.integers(1, 7), st.integers(0, 10_000)
activations = st.sampled_from(["relu", "sigmoid"])


def problem(N=6, D=5, H=7, C=3, seed=0, **options):
    rng = np.random.default_rng(seed + 1)
    net = TwoLayerNet(D, H, C, **{"std": 0.5, "seed": seed, "dtype": np.float64, **options})
    net.params["b1"][:] = rng.normal(0, 0.3, H)
    return net, rng.normal(size=(N, D)), rng.integers(C, size=N)


def reference_loss(p, X, y, reg, activation):
    z = anp.dot(X, p["W1"]) + p["b1"]
    h = anp.maximum(z, 0) if activation == "relu" else 1 / (1 + anp.exp(-z))
    e = anp.exp(anp.dot(h, p["W2"]) + p["b2"])
    one_hot = np.eye(e.shape[1])[y]
    data_loss = -anp.mean(anp.log(anp.sum(e * one_hot, axis=1) / anp.sum(e, axis=1)))
    return data_loss + reg / 2 * (anp.sum(p["W1"] ** 2) + anp.sum(p["W2"] ** 2))


@given(sizes, sizes, sizes, st.integers(2, 5), seeds, activations, st.sampled_from([0, 0.3]))
def test_loss_and_gradients_match_autograd(N, D, H, C, seed, activation, reg):
    net, X, y = problem(N, D, H, C, seed, activation=activation)
    loss, grads = net.loss(X, y, reg)
    want, want_grads = autograd.value_and_grad(reference_loss)(net.params, X, y, reg, activation)
    assert loss == pytest.approx(want, rel=1e-10)
    for name in grads:
        np.testing.assert_allclose(grads[name], want_grads[name], rtol=1e-9, atol=1e-14)


@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
@pytest.mark.parametrize("name", ["W1", "b1", "W2", "b2"])
def test_gradients_match_central_differences(activation, name):
    net, X, y = problem(activation=activation)
    derived = net.loss(X, y, 0.1)[1][name]

    def loss_with(value):
        net.params[name] = value
        return net.loss(X, y, 0.1)[0]

    assert relative_error(derived, numerical_gradient(loss_with, net.params[name])) < 1e-7


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_huge_scores_do_not_overflow(dtype):
    scores = np.array([[1e4, 0, -1e4]], dtype)
    assert losses.softmax(scores).tolist() == [[1, 0, 0]]
    assert losses.cross_entropy(scores, np.array([2])) == 2e4
    assert layers.sigmoid(scores).tolist() == [[1, 0.5, 0]]


@given(sizes, sizes, seeds, st.floats(-500, 500))
def test_softmax_sums_to_one_and_ignores_a_shift(N, C, seed, shift):
    scores = np.random.default_rng(seed).normal(0, 5, (N, C))
    np.testing.assert_allclose(losses.softmax(scores).sum(axis=1), 1)
    np.testing.assert_allclose(losses.softmax(scores + shift), losses.softmax(scores))


@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
def test_float32_stays_float32(activation):
    net, X, y = problem(activation=activation, dtype=np.float32, std=None)
    arrays = [net.scores(X), *net.params.values(), *net.loss(X, y, np.float64(0.1))[1].values()]
    assert {a.dtype for a in arrays} == {np.dtype(np.float32)}


@given(seeds, activations)
def test_the_check_passes_a_float32_net_and_leaves_it_alone(seed, activation):
    net, X, y = problem(seed=seed, activation=activation, dtype=np.float32)
    before = {name: (p, p.copy()) for name, p in net.params.items()}
    assert check_gradients(lambda: net.loss(X, y, 0.1), net.params).passed
    for name, (p, copy) in before.items():
        assert net.params[name] is p and np.array_equal(p, copy)


def test_the_check_recognises_kinks():
    net, X, y = problem()
    net.params["W1"][:, :3] = net.params["b1"][:3] = 0  # three units sit exactly on the kink
    check = check_gradients(lambda: net.loss(X, y), net.params)
    assert check.passed and check.kinks > 0 and "Kinks" in str(check)


def test_the_check_passes_tiny_weights_on_raw_pixels():
    net, X, y = problem(N=100, D=300, H=20, std=1e-4)
    net.params["b1"][:] = 0
    assert check_gradients(lambda: net.loss(60 * X, y, 0.25), net.params).passed


@pytest.mark.parametrize(
    "layer, broken, wrong",
    [
        ("relu_backward", lambda dout, x: dout, ["W1", "b1"]),
        ("relu_backward", lambda dout, x: 1.0001 * dout * (x > 0), ["W1", "b1"]),
        ("relu_backward", lambda dout, x: dout * np.nan, ["W1", "b1"]),
        ("affine_gradients", lambda dout, x: (x.T @ dout, dout.mean(axis=0)), ["b1", "b2"]),
        ("l2_backward", lambda W, reg: 2 * reg * W, ["W1", "W2"]),
    ],
)
def test_the_check_names_the_wrong_gradients(layer, broken, wrong):
    net, X, y = problem(layers={layer: broken})
    check = check_gradients(lambda: net.loss(X, y, 0.1), net.params)
    assert not check.passed and check.wrong == wrong and f"d{wrong[0]}" in str(check)
