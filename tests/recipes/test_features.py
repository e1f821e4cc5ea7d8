import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import load
from course_lib.data import features
from course_lib.data.augmentation import distort, mirror, shift
from course_lib.data.features import PatchFeatures

shapes = st.tuples(st.integers(1, 3), st.integers(5, 8), st.integers(5, 8), st.sampled_from([1, 3]))


def noise(shape):
    return np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)


@pytest.fixture(scope="module")
def images():
    return load("fashion-sample").train.X[:450, 4:20, 4:24]


@pytest.fixture(scope="module")
def fitted(images):
    return PatchFeatures.fit(images, 6, size=4, grid=2, keep=20)


def test_features_agree_with_plain_loops(images, fitted):
    expected = np.zeros((4, 2, 6))
    for place, (row, col) in enumerate(np.ndindex(13, 17)):
        patch = images[7, row : row + 4, col : col + 4].ravel().astype(float)
        response = (patch - patch.mean()) / np.sqrt(patch.var() + 10) @ fitted.filters
        strong = np.maximum([response - 0.5, -response - 0.5], 0)
        expected += fitted.pooling[:, place, None, None] * strong
    expected = (np.sqrt(expected).ravel() - fitted.mean) @ fitted.directions
    np.testing.assert_allclose(fitted(images[7:8])[0], expected, atol=0.01)


def test_features_are_standardised_and_do_not_depend_on_their_company(images, fitted):
    X = fitted(images)  # enough images for threads
    assert X.dtype == np.float32 and X.shape == (450, 20)
    assert np.abs(X.mean(axis=0)).max() < 1e-3 and X.std() == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(X[-3:], fitted(images[-3:]), atol=0.01)


def test_pooling_regions_lie_in_reading_order():
    weights = features.pooling_weights(9, 15, 3)
    peaks = [divmod(int(row.argmax()), 15) for row in weights]
    assert peaks == [(row, col) for row in (1, 4, 7) for col in (2, 7, 12)]
    np.testing.assert_allclose(weights.sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("k", [1, 64, 150])
def test_features_are_in_the_filters_order_however_many_there_are(images, k):
    """A saved model's directions depend on that order."""
    filters = features.random_filters(25, k, np.random.default_rng(0))
    pooling = features.pooling_weights(12, 16, 3)
    responses = features.normalise(features.extract_patches(images[:3].astype(float), 5)) @ filters
    passed = np.maximum(np.concatenate([responses, -responses], axis=2) - features.THRESHOLD, 0)
    found = features.pooled_features(images[:3], 5, filters, pooling)
    np.testing.assert_allclose(found**2, (pooling @ passed).reshape(3, -1), atol=1e-5)


def test_whitening_leaves_no_correlation():
    rng = np.random.default_rng(0)
    patches = rng.normal(size=(500, 3)) @ [[30, 20, 0], [0, 20, 10], [0, 0, 40]]
    white = patches @ features.whitening_matrix(patches)
    np.testing.assert_allclose(white.T @ white / 500, np.eye(3), atol=0.01)


def test_kmeans_finds_planted_patterns_of_either_sign():
    rng = np.random.default_rng(0)
    planted = np.linalg.qr(rng.normal(size=(8, 3))).Q
    patches = planted.T[rng.integers(3, size=600)] * rng.choice([-3, 3], (600, 1))
    patches += rng.normal(0, 0.1, patches.shape)
    filters = features.random_filters(8, 12, rng)
    for _ in range(5):
        filters = features.kmeans_step(patches, filters)
    assert np.abs(planted.T @ filters).max(axis=1).min() > 0.99


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda X, f: f(X.swapaxes(1, 2)), r"fitted on images of shape \(16, 20, 1\)"),
        (lambda X, f: PatchFeatures.fit(X, 4, size=15), "at least 17 pixels"),
        (lambda X, f: PatchFeatures.fit(X[..., 0], 4), r"\(N, H, W, C\)"),
        (lambda X, f: PatchFeatures.fit(X, 0), "k must be"),
        (lambda X, f: PatchFeatures.fit(X / 255, 4), "from 0 to 255"),
    ],
)
def test_bad_input_is_explained(images, fitted, call, words):
    with pytest.raises(ValueError, match=words):
        call(images, fitted)


@given(shapes)
def test_mirror_swaps_left_and_right(shape):
    np.testing.assert_array_equal(mirror(noise(shape)), np.flip(noise(shape), axis=2))


@given(shapes, st.integers(0, 2))
def test_shift_makes_every_move_within_reach_and_no_other(shape, most):
    image, (H, W) = noise(shape)[0], shape[1:3]
    expected = {
        image[(np.arange(H) + r).clip(0, H - 1)][:, (np.arange(W) + c).clip(0, W - 1)].tobytes()
        for r in range(-most, most + 1)
        for c in range(-most, most + 1)
    }
    moved = shift(np.stack([image] * 400), np.random.default_rng(0), most)
    assert {copy.tobytes() for copy in moved} == expected


def test_distort_moves_points_smoothly_and_about_as_far_as_asked():
    # Each pixel holds its own image number, row and column, so it shows where it came from.
    places = np.moveaxis(np.indices((200, 20, 30)), 0, -1)
    rng = np.random.default_rng(0)
    moves = distort(places, rng, 1.5) - places
    assert not moves[..., 0].any()
    assert moves[..., 1:].std() == pytest.approx(1.5, rel=0.15)
    assert np.abs(np.diff(moves[..., 1:], axis=2)).mean() < 0.3
    np.testing.assert_array_equal(distort(places, rng, 0), places)
