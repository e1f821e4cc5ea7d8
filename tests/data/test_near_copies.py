"""Resized and re-saved copies stay together, and pictures that are merely alike do not."""

import numpy as np
import pytest
from PIL import Image

from course_lib import load
from tests.data.writers import examples, picture, write

SPLITS = ("train", "val", "test")
COPIES = {
    "smaller": lambda photo: picture(photo.resize((48, 36))),
    "larger": lambda photo: picture(photo.resize((300, 225), Image.Resampling.LANCZOS), "BMP"),
    "re-saved": lambda photo: picture(photo, "JPEG", quality=50),
    "both": lambda photo: picture(photo.resize((64, 48)), "WEBP"),
}
SOURCES = examples(80, (5, 5, 3))[0]
PHOTOS = [Image.fromarray(pixels).resize((96, 72)) for pixels in SOURCES]


def photos_in(split):
    """The number of the photo that each image of a split was made from."""
    originals = np.array([np.asarray(photo.resize((32, 32))) for photo in PHOTOS], int)
    return {int(np.abs(originals - image).sum(axis=(1, 2, 3)).argmin()) for image in split.X}


@pytest.mark.parametrize("how", COPIES)
def test_copies_stay_together_and_move_nothing_out_of_training(tmp_path, capsys, how):
    write(tmp_path, {f"{i % 2}/{i}.png": picture(photo) for i, photo in enumerate(PHOTOS)})
    before = load(tmp_path)
    assert not capsys.readouterr().out
    copies = {f"{i % 2}/{i} copy.jpg": COPIES[how](photo) for i, photo in enumerate(PHOTOS[:40])}
    after = load(write(tmp_path, copies))
    train, val, test = (photos_in(getattr(after, name)) for name in SPLITS)
    assert sorted([*train, *val, *test]) == list(range(80))
    assert photos_in(before.train) <= train and test <= photos_in(before.test)
    assert photos_in(before.test) - set(range(40)) <= test
    assert "40 picture(s) have resized or re-saved copies" in capsys.readouterr().out


def test_a_copy_of_a_training_picture_is_left_out_of_the_sources_own_test_set(tmp_path):
    write(tmp_path, {f"train/{i % 2}/{i}.png": picture(PHOTOS[i]) for i in range(20)})
    write(tmp_path, {f"test/{i % 2}/{i}.jpg": COPIES["re-saved"](PHOTOS[i]) for i in range(16, 26)})
    assert photos_in(load(tmp_path).test) == set(range(20, 26))


@pytest.mark.parametrize(("format", "scenes"), [("JPEG", 2), ("PNG", 20)])
def test_shots_from_a_fixed_camera_are_not_copies(tmp_path, capsys, format, scenes):
    noise = np.random.default_rng(0).integers(-4, 5, (80, 72, 96, 3))
    for i in range(80):
        shot = (np.asarray(PHOTOS[i % scenes]) + noise[i]).clip(0, 255).astype(np.uint8)
        write(tmp_path, {f"{i % 2}/{i}.{format}": picture(shot, format)})
    assert len(load(tmp_path).test.y) > 4 and not capsys.readouterr().out
