import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from course_lib import load
from course_lib.data.splits import Split, split_indices
from course_tools.datasets.splitting import Examples, complete
from tests.data.writers import contents, examples, npz, pairs, picture, write

SIZES = st.lists(st.integers(3, 40), min_size=2, max_size=6).map(np.array)


def sorted_by_class(folder, sizes):
    X, y = examples(sum(sizes))[0], np.repeat(np.arange(len(sizes)), sizes)
    return write(folder, {"set.npz": npz(X=X, y=y)}) / "set.npz", X, y


@given(st.integers(1, 50), st.data())
def test_split_indices_deals_every_row_once(n, data):
    n_val = data.draw(st.integers(0, n))
    train, val = split_indices(n, n_val, seed=1)
    assert len(val) == n_val and sorted([*train, *val]) == list(range(n))


def dealt(X, y, seed=0, val=None):
    """Each split's images, as a set."""
    splits = complete("it", Examples({"train": Split(X[..., None], y)}, []), val, seed)
    return {name: {image.tobytes() for image in X} for name, (X, _) in splits.items()}, splits


@given(SIZES, st.integers(0, 999), st.data())
def test_every_class_is_in_every_split_and_copies_stay_together(sizes, seed, data):
    X, y = examples(sum(sizes), seed=seed)[0], np.repeat(np.arange(len(sizes)), sizes)
    rows = [*range(len(y)), *data.draw(st.lists(st.integers(0, len(y) - 1)))]
    rows = data.draw(st.permutations(rows))
    images, splits = dealt(X[rows], y[rows], seed)
    assert images == dealt(X, y, seed)[0] and sum(map(len, images.values())) == len(y)
    assert sum(len(split.y) for split in splits.values()) == len(rows)
    assert all(set(split.y) == set(y) for split in splits.values())


@given(st.integers(0, 999), st.integers(24, 200), st.sampled_from([None, 5]))
def test_adding_images_moves_none_out_of_training(seed, n, val):
    X, y = examples(300, seed=seed)
    before, after = dealt(X[:n], y[:n], seed, val)[0], dealt(X, y, seed, val)[0]
    assert before["train"] <= after["train"]


@given(st.integers(0, 999), st.integers(150, 299))
def test_removing_images_moves_no_other(seed, n):
    X, y = examples(300, seed=seed)
    before, after = dealt(X, y, seed)[0], dealt(X[:n], y[:n], seed)[0]
    assert all(after[name] <= before[name] for name in before)


def test_a_sorted_file_is_split_in_proportion_and_shuffled(tmp_path):
    file, X, y = sorted_by_class(tmp_path, sizes := np.array([4000, 2000, 400]))
    data = load(file)
    for split in (data.val, data.test):
        assert (np.abs(np.bincount(split.y) - 0.15 * sizes) < 3 * np.sqrt(0.1275 * sizes)).all()
    assert contents(data) == pairs(X, y)
    assert len(set(data.train.y[:20])) > 1


def test_a_folder_that_is_edited_keeps_its_splits(tmp_path):
    X, y = examples(90, (20, 20))
    first = load(write(tmp_path / "a", {f"{y[i]}/{i}.png": picture(X[i]) for i in range(90)}))
    # Renamed, each with a copy in colour and another format, and with one new photo.
    edited = {f"{y[i]}/IMG {90 - i}.png": picture(X[i]) for i in range(90)}
    edited |= {f"{y[i]}/old/{i}.bmp": picture(np.dstack([X[i]] * 3), "BMP") for i in range(90)}
    edited["0/new.jpg"] = picture(examples(1, (50, 70, 3))[0][0], "JPEG")
    second = load(write(tmp_path / "b", edited), size=20)
    for name in ("train", "val", "test"):
        now = [image[..., 0].tobytes() for image in getattr(second, name).X]
        assert all(now.count(image.tobytes()) == 2 for image in getattr(first, name).X)


def test_the_size_does_not_change_the_split(tmp_path):
    photos = [Image.fromarray(x).resize((600, 600)) for x in examples(24, (2, 2))[0]]
    write(tmp_path, {f"{i % 2}/{i}.jpg": picture(photo, "JPEG") for i, photo in enumerate(photos)})
    small, large = (load(tmp_path, size=size).test.X.mean(axis=(1, 2, 3)) for size in (8, 200))
    assert np.allclose(small, large, atol=1)


def test_lesson_13s_wardrobe_has_the_sizes_that_its_text_quotes(tmp_path, capsys):
    X, y = load("fashion-sample").train
    for label, count in [(0, 480), (2, 120), (6, 60)]:
        for i, pixels in enumerate(X[y == label][:count]):
            photo = Image.fromarray(255 - pixels[..., 0]).resize((40 + 20 * (i % 4),) * 2)
            write(tmp_path, {f"{label}/{i}.bmp": picture(photo, "BMP")})
    data = load(tmp_path)
    assert np.bincount(data.val.y).tolist() == np.bincount(data.test.y).tolist() == [72, 18, 9]
    assert not capsys.readouterr().out  # none is taken for a copy of another


@pytest.mark.parametrize("own", ["val", "test"])
def test_copies_across_a_sources_own_splits_are_left_out(tmp_path, capsys, refused, own):
    X, y = examples(60)
    held = {f"x_{own}": X[45:], f"y_{own}": y[45:]}
    data = load(write(tmp_path, {"set.npz": npz(x_train=X[:50], y_train=y[:50], **held)}))
    assert contents(data) == pairs(X, y) and contents(data, [own]) == pairs(X[50:], y[50:])
    assert "Left out 5" in capsys.readouterr().out
    refused(write(tmp_path, {"set.npz": npz(x_train=X, y_train=y, **held)}), "is a copy")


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
