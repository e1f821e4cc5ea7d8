import errno
import json
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import Centering, Projection, TwoLayerNet, load
from course_lib.data import DataError
from course_lib.data.features import PatchFeatures
from course_lib.nn import CROSS_ENTROPY, SQUARED_ERROR, Affine, Loss, Net, layers
from course_lib.storage import Model, load_model, load_net, save_net
from tests.data.writers import examples, npz, picture, write

# Written by release 1.0.0, with what each model answered then. Never make them again.
VERSION_1 = Path(__file__).parent / "version_1"
KINDS = ["centering", "projection", "patch_features"]
CLASSES = ["猫", "T-shirt/top", '"]<b>']
X, y = examples(30, (6, 8, 3))
FIT = {
    "centering": lambda: Centering.fit(X, scale=1 / 255),
    "projection": lambda: Projection.fit(X, 5, whiten=1),
    "patch_features": lambda: PatchFeatures.fit(X, 2, size=3, grid=2),
}


def make(kind="centering", **options):
    preprocess = FIT[kind]()
    net = TwoLayerNet(preprocess(X).shape[1], 4, 3, **options)
    return Model(net, preprocess, CLASSES, X.shape[1:])


@pytest.mark.parametrize("kind", KINDS)
def test_version_1_files_still_give_their_answers(kind):
    model = load_model(VERSION_1 / f"{kind}.npz")
    with np.load(VERSION_1 / "answers.npz") as then:
        assert np.allclose(model.probabilities(then["images"]), then[kind], atol=1e-4)
    assert model.classes == CLASSES


def test_version_2_files_still_give_their_answers():
    folder = VERSION_1.with_name("version_2")  # likewise never to be made again
    model, net = load_model(folder / "every_layer.npz"), load_net(folder / "regression.npz")
    with np.load(folder / "answers.npz") as then:
        assert np.allclose(model.probabilities(then["images"]), then["every_layer"], atol=1e-4)
        assert np.allclose(net.predict(then["rows"]), then["regression"], atol=1e-4)


def test_a_new_process_gives_identical_answers(tmp_path):
    models = [*map(make, KINDS), make(activation="sigmoid", dtype=np.float64)]
    for i, model in enumerate(models):
        model.save(tmp_path / f"model {i}")
    np.save(tmp_path / "X.npy", X)
    script = (
        "import numpy as np; from course_lib.storage import load_model; X = np.load('X.npy');"
        "np.savez('out', *[load_model(f'model {i}').probabilities(X) for i in range(4)])"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    with np.load(tmp_path / "out.npz") as out:
        for theirs, model in zip(out.values(), models, strict=True):
            assert np.array_equal(theirs, model.probabilities(X))
            assert np.array_equal(theirs.argmax(axis=1), model.net.predict(model.preprocess(X)))


def test_the_file_holds_no_pickle(tmp_path):
    make().save(tmp_path / "m.npz")
    with np.load(tmp_path / "m.npz", allow_pickle=False) as arrays:
        assert {array.dtype.kind for array in arrays.values()} == {"U", "f"}
        assert json.loads(arrays["header"].item())["version"] == 2


def test_a_file_is_classified_as_load_would_have_read_it(tmp_path):
    photos = examples(9, (60, 50, 3))[0]
    files = {f"{i % 3}/{i}.jpg": picture(photo, "JPEG") for i, photo in enumerate(photos)}
    data, model = load(write(tmp_path, files), size=(6, 8)), make()
    loaded = {x.tobytes() for split in (data.train, data.val, data.test) for x in split.X}
    assert {model.read(tmp_path / name).tobytes() for name in files} == loaded
    for name, raw in files.items():
        expected = CLASSES[model.predict(model.read(raw)[None])[0]]
        assert model.classify(str(tmp_path / name)) == model.classify(memoryview(raw)) == expected


def test_a_grey_model_reads_colour_and_a_colour_model_reads_grey():
    grey = Model(TwoLayerNet(48, 4, 3), Centering.fit(X[..., :1]), CLASSES, (6, 8, 1))
    assert np.abs(grey.read(picture(X[0]))[..., 0] - X[0] @ [0.299, 0.587, 0.114]).max() <= 1
    assert np.array_equal(make().read(picture(X[0, ..., 0])), X[0, ..., :1].repeat(3, axis=2))


def test_classify_says_what_is_wrong_with_a_file(tmp_path):
    with pytest.raises(DataError, match="cat.jpg cannot be opened"):
        make().classify(tmp_path / "cat.jpg")
    with pytest.raises(DataError, match="JPEG or PNG"):
        make().classify(b"not a picture")


@pytest.mark.parametrize("images", [X / 255, X[0], X[:0], X.transpose(0, 2, 1, 3)])
def test_images_in_another_form_are_refused(images):
    with pytest.raises(ValueError, match="raw uint8 images"):
        make().predict(images)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"classes": ["a", "b"]}, "2 names"),
        ({"image_shape": X.shape}, "image_shape"),
        ({"net": TwoLayerNet(5, 4, 3)}, "the net cannot read"),
    ],
)
def test_parts_that_do_not_fit_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        Model(**{**vars(make()), **change})


@pytest.fixture
def earlier(tmp_path):
    """A saved model, which must be there alone and unchanged after the test."""
    make().save(file := tmp_path / "m.npz")
    raw = file.read_bytes()
    yield file
    assert file.read_bytes() == raw and list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
@pytest.mark.parametrize(("owner", "name"), [(np.lib.format, "write_array"), (os, "fsync")])
def test_a_failed_save_leaves_the_earlier_file(earlier, monkeypatch, owner, name, error):
    def fail(*args, **kwargs):
        raise error

    monkeypatch.setattr(owner, name, fail)
    with pytest.raises(DataError if isinstance(error, OSError) else KeyboardInterrupt):
        make(seed=1).save(earlier)


def test_what_could_not_be_opened_again_is_not_saved(earlier):
    diverged, own = make(), make()
    diverged.net.params["W2"][0, 0] = np.nan
    own.preprocess = lambda images: FIT["centering"]()(images)
    for model, message in [
        (diverged, "W2 holds NaN"),
        (own, "preprocessor of your own"),
        (make(layers={"relu": np.tanh}), "layers of your own"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.save(earlier)
    for path in (earlier.parent, earlier.parent / "absent" / "m.npz"):
        with pytest.raises(DataError, match="could not be saved"):
            make().save(path)


def test_a_learners_correct_layers_do_not_stop_a_save(tmp_path):
    model = make(layers={"relu": lambda x: layers.relu(x.astype(float))})
    model.save(tmp_path / "m")
    assert np.allclose(load_model(tmp_path / "m").probabilities(X), model.probabilities(X))


def test_a_net_never_trains_on_by_another_loss_than_it_was_saved_with(tmp_path):
    absolute = Loss(lambda out, y: np.abs(out - y).mean(), lambda out, y: np.sign(out - y))
    net, rows, amounts = Net([Affine(3, 1)], loss=absolute), np.eye(3), np.arange(3.0)
    save_net(net, tmp_path / "first", rows)
    save_net(load_net(tmp_path / "first"), tmp_path / "second", rows)
    opened = load_net(tmp_path / "second")
    assert opened.accuracy(rows, amounts) == net.accuracy(rows, amounts)
    with pytest.raises(ValueError, match="set net.objective"):
        opened.loss(rows, amounts)
    opened.objective = absolute
    assert opened.loss(rows, amounts)[0] == net.loss(rows, amounts)[0]


@pytest.mark.parametrize("loss", [CROSS_ENTROPY, SQUARED_ERROR])
def test_the_courses_losses_are_saved(tmp_path, loss):
    net, rows = Net([Affine(3, 3)], loss=loss), np.eye(3)
    answers = np.arange(3) if loss.classifies else rows
    save_net(net, tmp_path / "net", rows)
    assert load_net(tmp_path / "net").loss(rows, answers)[0] == net.loss(rows, answers)[0]


def edited(header=(), **changes):
    with np.load(VERSION_1 / "centering.npz") as arrays:
        header = json.dumps(json.loads(arrays["header"].item()) | dict(header))
        return npz(**{**arrays, "header": header, **changes})


BAD = {
    "newer release": edited({"version": 3, "preprocessor": "not yet invented"}),
    "not a model": pickle.dumps({"W1": X}),
    "not a model of": npz(x_train=X, y_train=y),
    "not a model of this": edited({"format": "another program's"}),
    "empty": b"",
    "damaged": edited({"classes": ["one"]}),
    "do not fit": edited(b1=np.zeros(1, np.float32)),
    "image_shape": edited({"image_shape": [10**5, 10**5, 3]}),
    "pickled": edited(W1=np.array([None])),
}


@pytest.mark.parametrize("words", BAD)
def test_a_damaged_foreign_or_newer_file(tmp_path, words):
    with pytest.raises(DataError, match=f"m.npz .*{words}"):
        load_model(write(tmp_path, {"m.npz": BAD[words]}) / "m.npz")


@pytest.mark.parametrize("kind", KINDS)
@given(st.data())
def test_damage_is_noticed_or_harmless(kind, data):
    raw = bytearray((VERSION_1 / f"{kind}.npz").read_bytes())
    at = data.draw(st.integers(0, len(raw) - 1))
    if data.draw(st.booleans()):
        del raw[at:]
    else:
        raw[at] ^= data.draw(st.integers(1, 255))
    with tempfile.TemporaryDirectory() as folder:
        try:
            model = load_model(write(Path(folder), {"m.npz": raw}) / "m.npz")
        except DataError as error:
            assert "m.npz" in str(error)
            return
    whole = load_model(VERSION_1 / f"{kind}.npz")
    assert np.array_equal(model.probabilities(X), whole.probabilities(X))


@pytest.mark.parametrize(
    "body",
    [npz(x_train=X, y_train=y), b"notes", edited({"format": "another's"}), edited()[:-9]],
    ids=["a data set", "text", "another program's", "damaged"],
)
def test_saving_destroys_no_file_that_is_not_a_model(tmp_path, body):
    file = write(tmp_path, {"pets.npz": body}) / "pets.npz"
    with pytest.raises(DataError, match="pets.npz exists.*pets-model.npz"):
        make().save(file)
    assert file.read_bytes() == body and list(tmp_path.iterdir()) == [file]


def test_each_model_that_is_replaced_is_kept_once(tmp_path, capsys):
    file = write(tmp_path, {"m.npz": (released := edited())}) / "m.npz"
    for seed in (1, 1, 2, 1, 2, 2):
        make(seed=seed).save(file)
    copies = [tmp_path / f"m.earlier-{n}.npz" for n in (1, 2, 3)]
    assert sorted(tmp_path.iterdir()) == [*copies, file] and copies[0].read_bytes() == released
    for path, seed in [(copies[1], 1), (copies[2], 2), (file, 2)]:
        assert np.array_equal(load_model(path).probabilities(X), make(seed=seed).probabilities(X))
    said = capsys.readouterr().out.splitlines()
    assert [line.split(" as ")[1] for line in said] == [f"{copies[i]}." for i in (0, 1, 2, 1)]


def test_an_empty_file_may_be_saved_over(tmp_path):
    make().save(file := write(tmp_path, {"m": b""}) / "m")
    assert load_model(file).classes == CLASSES and list(tmp_path.iterdir()) == [file]
