import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import Centering, Projection, load


@pytest.fixture(scope="module")
def images():
    return load("fashion-sample").train.X[:1500]


@given(st.integers(1, 6), st.integers(1, 5), st.sampled_from([1, 3]), st.sampled_from([1, 1 / 255]))
def test_centering_uses_the_training_mean(N, side, C, scale):
    train, other = np.random.default_rng(N).integers(256, size=(2, N, side, 2, C), dtype=np.uint8)
    X = Centering.fit(train, scale)(other)
    assert X.dtype == np.float32
    np.testing.assert_allclose(X, (other - train.mean(axis=0)).reshape(N, -1) * scale, atol=1e-4)


def test_projection_agrees_with_an_exact_svd(images):
    project = Projection.fit(images, 40)
    pixels = images.reshape(len(images), -1) - images.mean(axis=0).ravel()
    exact = np.linalg.svd(pixels, compute_uv=False) ** 2 / len(images)
    X = project(images)
    assert X.dtype == np.float32
    np.testing.assert_allclose(X, pixels @ project.directions, atol=0.01)
    np.testing.assert_allclose(project.directions.T @ project.directions, np.eye(40), atol=1e-5)
    np.testing.assert_allclose(X.var(axis=0)[:10], exact[:10], rtol=1e-3)
    assert project.kept == pytest.approx(exact[:40].sum() / exact.sum(), abs=0.003)


@pytest.mark.parametrize("whiten", [0, 0.5, 1])
def test_whitening_divides_by_a_power_of_the_deviation(images, whiten):
    plain = Projection.fit(images, 12)(images).std(axis=0) / 64
    found = Projection.fit(images, 12, whiten, scale=1 / 64)(images).std(axis=0)
    np.testing.assert_allclose(found, plain ** (1 - whiten), rtol=1e-3)


def test_the_sample_is_drawn_from_all_of_a_sorted_set():
    X = np.zeros((400, 2))
    X[:200, 0], X[200:, 1] = np.tile([-1, 1], 100), np.tile([-9, 9], 100)
    assert abs(Projection.fit(X, 1, sample=100).directions[1, 0]) > 0.99


def test_whitening_does_not_magnify_empty_directions(images):
    project = Projection.fit(np.tile(images[:3], (4, 1, 1, 1)), 8, whiten=1)
    assert np.abs(project(images[:3])).max() < 2


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda X: Projection.fit(X, 785), "at most 784 directions"),
        (lambda X: Projection.fit(X[:5], 6), "at most 5 directions"),
        (lambda X: Projection.fit(X, 0), "k must be"),
        (lambda X: Projection.fit(X, 2, whiten=2), "whiten must be"),
        (lambda X: Projection.fit(0 * X, 2), "all the same"),
        (lambda X: Projection.fit(X, 2)(X[0]), r"images\[:1\]"),
        (lambda X: Centering.fit(X)(X[:, :20]), "fitted on images of 784 values"),
        (lambda X: Centering.fit(X[:0]), "at least one image"),
        (lambda X: Centering.fit(X * np.nan), "NaN"),
        (lambda X: Centering.fit((X, X)), "data.train.X"),
    ],
)
def test_bad_input_is_explained(images, call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call(images)
