import shutil
import struct
import tracemalloc
import unicodedata
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from course_lib import load
from course_lib.data import DataError
from course_tools.datasets.photos import read_picture
from course_tools.datasets.readers import listing
from tests.data.writers import contents, examples, pairs, picture, write

X, y = examples(12, (6, 8), classes=2)
NAMES = np.array(["cat", "dog"])[y]
# Four flat quarters, so that any turn, flip or change of colour shows.
QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [128, 128, 128]]], np.uint8)
PHOTO = Image.fromarray(QUARTERS.repeat(48, 0).repeat(64, 1))


def files(pattern="{name}/{i}.png", rows=range(12), names=NAMES):
    return {pattern.format(name=names[i], i=i): picture(X[i]) for i in rows}


def quarters(raw, channels=3):
    return read_picture(raw, (16, 16, channels))[3::9, 3::9].astype(int)


@pytest.mark.parametrize(
    "pattern",
    [
        "{name}/{i}.png",
        "{name}/IMG {i}.PNG",
        "{name}/{i}.jpg",
        "{name}/download ({i})",
        "{name}/2024/{i}.png",
        "pets/pets/{name}/{i}.png",
        "train/{name}/{i}.png",
    ],
)
def test_class_folders_among_strays(tmp_path, pattern, capsys):
    strays = [".DS_Store", "cat/Thumbs.db", "cat/desktop.ini", "cat/._0.png", "cat/notes.txt"]
    strays += ["__MACOSX/cat/0.png", "dog/.ipynb_checkpoints/1.png", "labels.csv", "empty/a.txt"]
    data = load(write(tmp_path, {**files(pattern), **dict.fromkeys(strays, b"junk")}))
    assert contents(data) == pairs(X, NAMES) and data.train.X.shape[1:] == (6, 8, 1)
    assert capsys.readouterr().out.endswith(": labels.csv, cat/notes.txt, empty/a.txt.\n")


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["猫", "собака"], ["собака", "猫"]),
        ([unicodedata.normalize("NFD", "café"), "thé vert"], ["café", "thé vert"]),
        (["10", "9"], ["9", "10"]),
        (["train", "bus"], ["bus", "train"]),
    ],
)
def test_class_names(tmp_path, names, classes):
    assert load(write(tmp_path, files(names=np.array(names)[y]))).classes == classes


@pytest.mark.parametrize(
    "folders",
    [("train", "val", "test"), ("Training", "Validation", "Testing")]
    + [("seg_train/seg_train", "valid", "test_set")],
)
def test_split_folders_are_kept_even_if_one_lacks_a_class(tmp_path, folders):
    rows = {"train": range(8), "val": [8, 9, 10], "test": [11]}
    for folder, split in zip(folders, rows, strict=True):
        write(tmp_path / folder, files(rows=rows[split]))
    data = load(tmp_path)
    for split in rows:
        assert contents(data, [split]) == pairs(X[rows[split]], NAMES[rows[split]])


@pytest.mark.parametrize("where", ["test/{i}.png", "test/unknown/{i}.png", "{i}.png"])
def test_pictures_with_no_class_are_left_out_aloud(tmp_path, capsys, where):
    write(tmp_path, files("train/{name}/{i}.png") | files(where, range(3)))
    assert contents(load(tmp_path)) == pairs(X, NAMES)
    assert "Left out 3" in capsys.readouterr().out


def test_a_class_that_might_be_several_is_pointed_out(tmp_path, capsys):
    write(tmp_path, files("pets/{name}/{i}.png") | files("plants/{i}.png"))
    assert load(tmp_path).classes == ["pets", "plants"]
    assert "pets, with its 2 sub-folders" in capsys.readouterr().out


def png_claiming(side):
    raw = picture(X[0])
    chunk = b"IHDR" + struct.pack(">II", side, side) + raw[24:29]
    return raw[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + raw[33:]


def deep_colour_png(pixels):
    """Pillow cannot write one."""
    header = struct.pack(">IIBBBBB", pixels.shape[1], len(pixels), 16, 2, 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in pixels)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def test_16_bit_colour_is_read_unless_it_would_lose_most_of_its_shades():
    pixels = np.asarray(PHOTO, np.uint16)
    assert np.array_equal(quarters(deep_colour_png(pixels * 257)), QUARTERS)
    with pytest.raises(DataError, match="save it with 8 bits"):
        quarters(deep_colour_png(pixels * 4))  # 10 bits


BAD = {
    "two or more classes": files("{name}.{i}.png"),
    "sub-folder for each class": files("cat/{i}.png"),
    "sorted into": files("train/{i}.png") | files("test/{i}.png"),
    "classes or splits": files("train/{name}/{i}.png") | files("extra/{name}/{i}.png"),
    "'Cat' in its test split": files("train/{name}/{i}.png")
    | files("test/{name}/{i}.png", names=np.char.title(NAMES)),
    "2 of the 14 pictures": files() | {"cat/a.jpg": b"", "dog/b.png": picture(X[0])[:60]},
    "IMG_1.HEIC": files() | {"cat/IMG_1.HEIC": b"\0\0\0\x18ftypheic"},
    "too many pixels": files() | {"cat/huge.png": png_claiming(11_000)},
    "100 million": files() | {"cat/huge.png": png_claiming(100_000)},
}


@pytest.mark.parametrize("words", BAD)
def test_bad_folders(tmp_path, refused, words):
    refused(write(tmp_path, BAD[words]), words)


def test_limits_on_a_folder(tmp_path, refused, monkeypatch):
    refused(write(tmp_path, files()), "limit", size=10_000)
    monkeypatch.setattr(listing, "MAX_FILES", 10)
    refused(tmp_path, "limit of 10 files")


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    write(tmp_path / "store", files())
    (tmp_path / "set").mkdir()
    try:
        for name in ("cat", "dog"):
            (tmp_path / "set" / name).symlink_to(tmp_path / "store" / name)
        (tmp_path / "store/cat/up").symlink_to(tmp_path / "set")
    except OSError:
        pytest.skip("this account may not make links")
    assert contents(load(tmp_path / "set")) == pairs(X, NAMES)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_photos_are_turned_upright_as_pillow_would(tmp_path, format, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    PHOTO.save(tmp_path / "photo", format, exif=exif)
    with Image.open(tmp_path / "photo") as stored:
        upright = picture(ImageOps.exif_transpose(stored))
    assert np.abs(quarters(tmp_path / "photo") - quarters(upright)).max() < 6


@pytest.mark.parametrize(
    ("mode", "format"),
    [("RGB", format) for format in ("JPEG", "BMP", "TIFF", "WEBP", "GIF", "PPM")]
    + [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("RGBA", "PNG"), ("P", "PNG")],
)
def test_formats_and_colour_modes(mode, format):
    raw = picture(PHOTO.quantize() if mode == "P" else PHOTO.convert(mode), format)
    assert np.abs(quarters(raw) - QUARTERS).max() < 8


@pytest.mark.parametrize(
    ("pixels", "format"),
    [
        (X[0].astype(np.uint16) * 257, "PNG"),
        (X[0].astype(np.uint16) * 257, "PPM"),
        ((X[0].astype(np.uint16) * 256).astype(">u2"), "TIFF"),
        (X[0].astype(np.int32), "TIFF"),
        (X[0].astype(np.float32) / 255, "TIFF"),
    ],
)
def test_deep_pixels_are_scaled_and_not_clipped(pixels, format):
    assert np.array_equal(read_picture(picture(pixels, format), (6, 8, 1))[..., 0], X[0])


@pytest.mark.parametrize(("ink", "paper"), [(0, 255), (90, 255), (255, 0)])
@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_a_drawing_on_a_transparent_ground_stays_visible(mode, ink, paper):
    image = Image.new("RGBA", (16, 16), (ink, ink, ink, 0))
    image.paste((ink, ink, ink, 255), (0, 0, 8, 16))
    raw = picture(image.quantize() if mode == "P" else image.convert(mode))
    assert quarters(raw, 1)[0, :, 0].tolist() == [ink, paper]


def test_mixed_sizes_and_colours_become_one_shape(tmp_path):
    write(tmp_path, files() | {"dog/photo.JPG": picture(PHOTO, "JPEG")})
    assert load(tmp_path).train.X.shape[1:] == (32, 32, 3)
    data = load(tmp_path, size=(6, 8))
    assert set(pairs(X[..., None].repeat(3, 3), NAMES)) < set(contents(data))


def test_size_also_resizes_sets_that_are_not_picture_files():
    X = load("fashion-sample").val.X
    small = load("fashion-sample", size=14).val.X
    assert np.abs(small - X.reshape(-1, 14, 2, 14, 2, 1).mean(axis=(2, 4))).mean() < 4


def test_memory_follows_the_resized_result(tmp_path):
    raw = picture(PHOTO.resize((1600, 1200)), "JPEG")  # 100 of them would decode to 576 MB
    write(tmp_path, {f"{i % 2}/{i}.jpg": raw for i in range(100)} | files("0/{i}.png"))
    tracemalloc.start()
    data, peak = load(tmp_path), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(contents(data)) == 112 and peak < 5e6


@pytest.mark.parametrize(("white", "dtype"), [(1, np.uint8), (16, np.uint8), (1023, np.uint16)])
def test_a_folders_pictures_share_one_range_which_reaches_white(tmp_path, capsys, white, dtype):
    stored = np.rint(X / 255 * white).astype(dtype)
    stored[0] //= 8  # a dark picture must stay dark
    data = load(write(tmp_path, {f"{y[i]}/{i}.png": picture(stored[i]) for i in range(12)}))
    loaded = np.concatenate([data.train.X, data.val.X, data.test.X])[..., 0]
    for image in stored * (255 / white):
        assert np.abs(loaded - image).max(axis=(1, 2)).min() <= 1
    assert f"from 0 to {white:,}" in capsys.readouterr().out
    alone = read_picture(picture(stored[1]), (6, 8, 1))[..., 0]
    assert (loaded == alone).all(axis=(1, 2)).any()


@pytest.mark.parametrize("format", ["zip", "gztar"])
def test_an_archive_of_class_folders(tmp_path, format):
    folder = write(tmp_path / "pets", files("pets/{name}/{i}.png") | {"__MACOSX/a/1.png": b""})
    archive = shutil.make_archive(tmp_path / "downloads/pets", format, folder)
    assert np.array_equal(load(archive).test.X, load(folder).test.X)
    assert contents(load(write(tmp_path / "downloads", {"README": "Hi"}))) == pairs(X, NAMES)


def test_a_zip_with_backslashes(tmp_path):
    with zipfile.ZipFile(tmp_path / "pets.zip", "w") as archive:
        for name, raw in files("pets\\{name}\\{i}.png").items():
            archive.writestr(name, raw)
    assert contents(load(tmp_path / "pets.zip")) == pairs(X, NAMES)


def test_a_test_folder_with_a_longer_name(tmp_path):
    write(tmp_path, files("train/{name}/{i}.png", range(8)))
    write(tmp_path, files("test_final/{name}/{i}.png", range(8, 12)))
    assert contents(load(tmp_path), ["test"]) == pairs(X[8:], NAMES[8:])


@pytest.mark.parametrize("names", [("train", "test1"), ("train", "test", "extra")])
def test_splits_with_no_classes_in_them_are_not_taken_for_classes(tmp_path, names):
    for i, name in enumerate(names * 5):
        (tmp_path / name).mkdir(exist_ok=True)
        Image.new("L", (4, 4), 100 + i).save(tmp_path / name / f"{i}.png")
    with pytest.raises(DataError, match="sub-folder for each class"):
        load(tmp_path)
