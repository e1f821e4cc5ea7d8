import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from course_lib import load
from course_lib.data.splits import apportion, split_indices, stratified_indices
from tests.data.writers import contents, examples, npz, pairs, write

SIZES = st.lists(st.integers(1, 40), min_size=2, max_size=6).map(np.array)


def sorted_by_class(folder, sizes):
    X, y = examples(sum(sizes))[0], np.repeat(np.arange(len(sizes)), sizes)
    return write(folder, {"set.npz": npz(X=X, y=y)}) / "set.npz", X, y


@given(st.integers(1, 50), st.data())
def test_split_indices_deals_every_row_once(n, data):
    n_val = data.draw(st.integers(0, n))
    train, val = split_indices(n, n_val, seed=1)
    assert len(val) == n_val and sorted([*train, *val]) == list(range(n))


@given(SIZES, st.data())
def test_a_stratified_split_has_the_size_asked_for_and_spares_every_class(sizes, data):
    n = data.draw(st.integers(0, sizes.sum() - len(sizes)))
    y = np.repeat(np.arange(len(sizes)), sizes)
    kept, held = stratified_indices(y, apportion(sizes, n), seed=0)
    assert len(held) == n and sorted([*kept, *held]) == list(range(len(y)))
    assert set(y[kept]) == set(y)
    assert np.abs(np.bincount(y[held], minlength=len(sizes)) - n * sizes / len(y)).max() < 3


def test_a_sorted_file_is_split_in_proportion_and_shuffled(tmp_path):
    file, X, y = sorted_by_class(tmp_path, [200, 100, 20])
    data = load(file)
    assert np.bincount(data.val.y).tolist() == np.bincount(data.test.y).tolist() == [30, 15, 3]
    assert contents(data) == pairs(X, y)
    assert len(set(data.train.y[:20])) > 1


def test_the_seed_decides_the_split_and_val_leaves_the_test_set_alone(tmp_path):
    file, _, _ = sorted_by_class(tmp_path, [50, 50])
    first, again, other, larger = load(file), load(file), load(file, seed=1), load(file, val=41)
    assert np.array_equal(first.val.X, again.val.X) and len(larger.val.y) == 41
    assert contents(first, ["test"]) == contents(larger, ["test"]) != contents(other, ["test"])


def test_tiny_classes_are_trained_on_first(tmp_path):
    data = load(sorted_by_class(tmp_path, [1, 2, 3])[0])
    assert [sorted(split.y) for split in (data.train, data.test, data.val)] == [
        [0, 1, 2],
        [1, 2],
        [2],
    ]


def test_too_few_images_to_split(tmp_path, refused):
    refused(sorted_by_class(tmp_path, [2, 2])[0], "too few", "at least 3")
