import gzip

import numpy as np
import pytest

from course_lib import load
from course_tools.storage import files
from tests.data.writers import contents, examples, pairs, picture, planes, write

PIXELS = [f"pixel{i}" for i in range(784)]
NUMBERS = list(range(784))
WORDS = ["T-shirt, plain", "裤子", "Pull-over", "Robe d'été", *"EFGHIJ"]


def table(X, y, header=None, row=lambda i, label, pixels: [label, *pixels], sep=",", end="\n"):
    def quoted(cell):
        return f'"{cell}"' if sep in str(cell) else str(cell)

    rows = [row(i, y[i], pixels) for i, pixels in enumerate(X.reshape(len(X), -1).tolist())]
    return "".join(sep.join(map(quoted, cells)) + end for cells in [header] * bool(header) + rows)


def last(i, label, pixels):
    return [*pixels, label]


def indexed(i, label, pixels):
    return [i, label, *pixels]


def fractions(i, label, pixels):
    return [float(label), *(p / 255 for p in pixels)]


def spaced(pixels):
    return " ".join(map(str, pixels))


KAGGLE = {"header": ["label", *PIXELS]}
SAVED = {
    "kaggle": KAGGLE,
    "kaggle's other mnist": {"header": ["label", *(f"{r}x{c}" for r, c in np.ndindex(28, 28))]},
    "openml": {"header": [f'"{name}"' for name in (*PIXELS, "class")], "row": last},
    "openml with ids": {
        "header": [f"'{name}'" for name in ("id", *PIXELS, "class")],
        "row": lambda i, label, pixels: [i + 1, *pixels, f"'{label}'"],
    },
    "no header": {},
    "no header, label last": {"row": last},
    "no header, an index": {"row": indexed},
    "no header, a shuffled index": {"row": lambda i, y, x: [i * 37 % 101, *x, y]},
    "pandas index": {"header": ["", "label", *PIXELS], "row": indexed},
    "pandas index twice": {
        "header": ["", "Unnamed: 0", *NUMBERS, "target"],
        "row": lambda i, label, pixels: [i, i, *pixels, label],
    },
    "pandas default names": {"header": ["", *NUMBERS, 784], "row": indexed},
    "pandas concat": {"header": [*NUMBERS, 0], "row": last},
    "pandas concat, label first": {"header": [0, *NUMBERS]},
    "r": {"header": ["", *(f"V{i + 1}" for i in range(785))], "row": indexed},
    "label in another language": {"header": [*PIXELS, "类别"], "row": last},
    "label in the middle": {
        "header": [*PIXELS[:9], " Label ", *PIXELS[9:]],
        "row": lambda i, label, pixels: [*pixels[:9], label, *pixels[9:]],
    },
    "columns sorted by name": {
        "header": ["label", *sorted(PIXELS)],
        "row": lambda i, label, pixels: [label, *np.array(pixels)[np.argsort(PIXELS)]],
    },
    "an index at the end": {"header": ["y", *PIXELS, ""], "row": lambda i, y, x: [y, *x, i]},
    "other columns": {
        "header": ["file", "label", *PIXELS, "notes"],
        "row": lambda i, label, pixels: [f"{i}.png", label, *pixels, ""],
    },
    "fractions": {"row": fractions},
    "savetxt": {"row": lambda i, y, x: [f"{v:.18e}" for v in (y, *x)], "sep": " "},
    "savetxt with a header": {"header": ["# label", *PIXELS]},
    "european excel": {
        **KAGGLE,
        "row": lambda i, y, x: [y, *(f"{p / 255:.4f}".replace(".", ",") for p in x)],
        "sep": ";",
        "end": "\r\n",
    },
    "tabs": {**KAGGLE, "sep": "\t"},
    "spaces after commas": {**KAGGLE, "sep": ", "},
    "old mac": {**KAGGLE, "end": "\r"},
    "trailing commas and blank lines": {**KAGGLE, "end": ",\n\n"},
    "an empty column in the middle": {"row": lambda i, y, x: [y, *x[:9], "", *x[9:]]},
    "an empty column with a name": {
        "header": ["kind", "Column1", "notes", *PIXELS],
        "row": lambda i, label, pixels: [label, "", "", *pixels],
    },
    "spaced pixels": {"header": ["emotion", "pixels"], "row": lambda i, y, x: [y, spaced(x)]},
    "spaced pixels, no header": {"row": lambda i, label, pixels: [spaced(pixels), label]},
    "a list of pixels": {"header": ["", "image", "label"], "row": lambda i, y, x: [i, x, y]},
    "an empty first column": {"row": lambda i, label, pixels: ["", label, *pixels]},
}


@pytest.mark.parametrize("how", SAVED)
def test_every_way_of_saving_gives_the_same_data(tmp_path, clothes, how):
    data = load(write(tmp_path, {"set.csv": table(*clothes, **SAVED[how])}) / "set.csv")
    assert contents(data) == pairs(*clothes) and data.train.X.shape[1:] == (28, 28, 1)


@pytest.mark.parametrize(
    "above", ["\ufeff", "sep=,\n", "My pictures" + "," * 784 + "\n" + "," * 784 + "\n"]
)
def test_what_a_spreadsheet_puts_around_the_table(tmp_path, clothes, above):
    text = above + table(*clothes, **KAGGLE) + "," * 784
    data = load(write(tmp_path, {"SET.CSV.gz": gzip.compress(text.encode("utf-8"))}))
    assert contents(data) == pairs(*clothes)


@pytest.mark.parametrize("how", ["kaggle", "no header", "no header, label last"])
def test_class_names_as_labels(tmp_path, clothes, how):
    X, names = clothes[0], np.array(WORDS)[clothes[1]]
    data = load(write(tmp_path, {"set.csv": table(X, names, **SAVED[how])}))
    assert contents(data) == pairs(X, names)


def test_digits_with_one_named_class_among_them(tmp_path):
    X, y = examples(44, classes=11)
    names = np.array([*"0123456789", "blank"])[y]
    assert contents(load(write(tmp_path, {"set.csv": table(X, names)}))) == pairs(X, names)


def test_numbered_classes_keep_their_order_and_their_names(tmp_path):
    X, y = examples()
    data = load(write(tmp_path, {"set.csv": table(X, np.array([10, 2, -1])[y])}))
    assert data.classes == ["-1", "2", "10"] and set(data.train.y) == {0, 1, 2}


@pytest.mark.parametrize("flat", [planes, np.asarray])
def test_colours_by_plane_or_by_pixel(tmp_path, clothes, flat):
    X = (clothes[0] * [1.0, 0.7, 0.3]).astype(np.uint8)
    data = load(write(tmp_path, {"set.csv": table(flat(X), clothes[1])}))
    assert contents(data) == pairs(X, clothes[1])


def test_a_competition_folder_and_its_unlabelled_test_file(tmp_path, clothes, refused, capsys):
    unlabelled = table(*clothes, header=PIXELS, row=lambda i, label, pixels: pixels)
    write(tmp_path, {"train.csv": table(*clothes, **KAGGLE), "test.csv": unlabelled})
    write(tmp_path, {"sample_submission.csv": "ImageId,Label\n1,0\n"})
    assert contents(load(tmp_path)) == pairs(*clothes)
    assert "test.csv" in capsys.readouterr().out
    refused(tmp_path / "test.csv", "no labels")


def test_a_labelled_test_file_is_the_test_set(tmp_path):
    train, test = examples(), examples(6, seed=1)
    write(tmp_path, {"mnist_train.csv": table(*train), "mnist_test.csv": table(*test)})
    assert contents(load(tmp_path), ["test"]) == pairs(*test)


@pytest.mark.parametrize("name", ["test_final.csv", "MnistTest2.csv", "test/data.csv"])
def test_a_test_file_under_a_longer_name_and_the_tables_left_over(tmp_path, capsys, name):
    train, test = examples(), examples(6, seed=1)
    write(tmp_path, {"train.csv": table(*train), name: table(*test), "more.csv": table(*test)})
    assert contents(load(tmp_path), ["test"]) == pairs(*test)
    assert capsys.readouterr().out.endswith(": more.csv.\n")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_the_encodings_that_excel_saves(tmp_path, encoding):
    X, y = examples()
    names = np.array(["été", "Größe", "5 €"])[y]
    text = table(X, names, ["Étiquette", *PIXELS[:36]], sep="\t", end="\r\n")
    assert contents(load(write(tmp_path, {"set.txt": text.encode(encoding)}))) == pairs(X, names)


def test_fer2013_keeps_its_own_splits(tmp_path):
    X, y = examples(30, (48, 48))
    usage = ["Training"] * 20 + ["PublicTest"] * 4 + ["PrivateTest"] * 6
    text = table(X, y, ["emotion", "pixels", "Usage"], lambda i, y, x: [y, spaced(x), usage[i]])
    data = load(write(tmp_path, {"fer2013.csv": text}))
    for split, rows in {"train": slice(20), "val": slice(20, 24), "test": slice(24, 30)}.items():
        assert contents(data, [split]) == pairs(X[rows], y[rows])


def test_scikit_learns_digits_run_to_16(tmp_path, clothes):
    X = np.rint(clothes[0] / 255 * 16).astype(int)
    data = load(write(tmp_path, {"digits.csv": table(X, clothes[1], row=last)}))
    assert contents(data) == pairs(np.rint(X * 255 / 16).astype(np.uint8), clothes[1])


def test_columns_that_are_not_used_are_named(tmp_path, clothes, capsys):
    load(write(tmp_path, {"set.csv": table(*clothes, **SAVED["other columns"])}))
    assert "file, notes" in capsys.readouterr().out


def test_a_table_beside_folders_of_pictures(tmp_path, refused, capsys):
    X, y = examples()
    write(tmp_path, {"train.csv": table(X, y), "figures/loss.png": picture(X[0])})
    assert contents(load(tmp_path)) == pairs(X, y) and "figures/loss" in capsys.readouterr().out
    write(tmp_path, {"screenshots/1.png": picture(X[1])})
    refused(tmp_path, "train.csv", "loss.png", "Give the path")


X, y = examples(shape=(3, 3))
HEADER = ["label", *PIXELS[:9]]


def with_line_5(cells):
    return table(X, y, HEADER, lambda i, label, pixels: cells if i == 3 else [label, *pixels])


BAD = {
    "line 5: it has 9 cells": with_line_5([1] * 9),
    "line 5: it has 11 cells": with_line_5([1] * 11),
    "line 5, column 3: the pixel is empty": with_line_5([1, 2, "", *[0] * 7]),
    "line 5, column 2: the pixel is 256": with_line_5([1, 256, *[0] * 8]),
    "line 5, column 10: the pixel is -1": with_line_5([*[1] * 9, -1]),
    "line 5: the label is ''": with_line_5(["", *[0] * 9]),
    "line 5: the label is 'l'": with_line_5(["l", *[0] * 9]),
    "line 5: the label is '0.5'": with_line_5([0.5, *[0] * 9]),
    "'Cat' is also spelt 'cat'": table(X, np.array(["cat", "Cat", "dog"])[y]),
    "'ｃａｔ.' is also": table(X, np.array(["cat", "ｃａｔ.", "dog"])[y]),
    "first column or the last": table(X, y, row=lambda i, y, x: [y, *x[1:], i % 4]),
    "no labels": table(X, y, row=lambda i, label, pixels: [i, *pixels]),
    "has pixels but no labels": table(X, y, ["id", *PIXELS[:9]], lambda i, y, x: [i, *x]),
    "line 5: the split is 'tset'": table(
        X, y, [*HEADER, "split"], lambda i, y, x: [y, *x, "tset" if i == 3 else "train"]
    ),
    "could be any of": table(X, y, ["kind", "owner", *PIXELS[:9]], indexed),
    "8 columns of pixels": table(X, y, HEADER[:-1], lambda i, y, x: [y, *x[1:]]),
    "no table": "file,label\n1.png,cat\n2.png,dog\n",
    "row for each image": ",".join(HEADER),
    "CSV UTF-8": b"PK\3\4\0\0 a workbook under another name",
    "characters": gzip.compress(b"0," * 500_000) * 100,
}


@pytest.mark.parametrize("words", BAD)
def test_bad_tables(tmp_path, refused, words):
    refused(write(tmp_path, {"set.csv": BAD[words]}) / "set.csv", words)


def test_two_tables_with_nothing_to_choose_between_them(tmp_path, refused):
    refused(
        write(tmp_path, dict.fromkeys(["a.csv", "b.csv"], table(*examples()))), "a.csv", "b.csv"
    )


def test_the_size_limit_holds_for_what_a_gzip_file_unpacks_to(tmp_path, refused, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 5000)
    refused(write(tmp_path, {"set.csv.gz": gzip.compress(table(X, y).encode() * 20)}), "limit")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", "кот пес слон"),
        ("cp1251", "А Б В"),
        ("cp1253", "γάτα σκύλος cow"),
        ("cp1250", "żaba koń słoń"),
        ("shift_jis", "猫 犬 鳥"),
        ("gbk", "猫 狗 鸟"),
        ("cp949", "개 고양이 새"),
        ("mac_roman", "été Größe chat"),
        ("cp850", "été Größe chat"),
    ],
)
def test_labels_in_another_legacy_encoding_are_refused(tmp_path, refused, encoding, names):
    X, y = examples()
    labels = np.array(names.split())[y]
    refused(write(tmp_path, {"set.csv": table(X, labels).encode(encoding)}), "CSV UTF-8")
    write(tmp_path, {"set.csv": table(X, labels)})
    assert contents(load(tmp_path)) == pairs(X, labels)


def test_a_legacy_encoding_does_not_matter_if_the_labels_are_plain(tmp_path):
    X, y = examples()
    text = table(X, y, ["метка", *PIXELS[:36]])
    assert contents(load(write(tmp_path, {"set.csv": text.encode("cp1251")}))) == pairs(X, y)
