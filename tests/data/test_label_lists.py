"""Pictures with a CSV file of their names and labels."""

import shutil

import pytest

from course_lib import load
from tests.data.test_pictures import NAMES, X, files
from tests.data.writers import contents, pairs, write


def listing(header, row, rows=range(12)):
    return "\n".join([header, *(row.format(i=i, name=NAMES[i], n=i % 3) for i in rows)]).strip()


@pytest.mark.parametrize(
    ("where", "header", "row"),
    [
        ("{i}.png", "file,label", "{i}.png,{name}"),
        ("images/{i}.png", "", "{i}.png,{name}"),
        ("images/{i}.png", "id,breed", "{i},{name}"),
        ("images/{i}.png", ",Class,Path,width", "{i},{name},C:\\me\\images\\{i}.PNG,8"),
        ("images/IMG {i}.png", "My pets;\n;\nTier;Datei", "{name};images/IMG {i}.png"),
        ("{name}/{i}.png", "file,label", "{name}/{i}.png,{name}"),
        ("images/{i}.png", "", "{i}.png {name}"),
    ],
)
def test_ways_of_listing(tmp_path, where, header, row):
    folder = write(tmp_path / "set", files(where) | {"labels.csv": listing(header, row)})
    for path in (folder, folder / "labels.csv", shutil.make_archive(folder, "zip", folder)):
        assert contents(load(path)) == pairs(X, NAMES)


LABELS = listing("file,label", "{i}.png,{name}")


def test_folders_that_disagree_with_the_list_are_a_second_reading(tmp_path, refused):
    write(tmp_path, files("monday/{i}.png", range(6)) | files("friday/{i}.png", range(6, 12)))
    refused(write(tmp_path, {"labels.csv": LABELS}), "two ways", "friday, monday", "give the path")
    assert contents(load(tmp_path / "labels.csv")) == pairs(X, NAMES)


def test_a_competition_with_the_same_names_in_two_folders(tmp_path, capsys):
    write(tmp_path, files("train/{i}.png") | files("test/{i}.png", range(5)))
    write(tmp_path, {"train.csv": LABELS, "sample_submission.csv": listing("id,y", "{i}.png,cat")})
    assert contents(load(tmp_path)) == pairs(X, NAMES)
    assert "sample_submission.csv, 5 in test/" in capsys.readouterr().out


@pytest.mark.parametrize("by", ["lists", "column", "folders"])
def test_the_sources_own_test_split_is_kept(tmp_path, by):
    rows = {"train": range(9), "test": range(9, 12)}
    lines = {s: listing("", "{i}.png,{name}," + s * (by == "column"), rows[s]) for s in rows}
    for split in rows:
        write(tmp_path / (split if by == "folders" else "all"), files("{i}.png", rows[split]))
    header = "file,label,split\n"
    if by == "lists":
        write(tmp_path, {f"{split}.csv": header + lines[split] for split in rows})
    else:
        write(tmp_path, {"labels.csv": header + "\n".join(lines.values())})
    assert contents(load(tmp_path), ["test"]) == pairs(X[9:], NAMES[9:])


def test_a_column_of_splits_is_obeyed_beside_a_second_list(tmp_path):
    header = "file,label,split"
    train = listing(header, "{i}.png,{name},train", range(6))
    train += "\n" + listing("", "{i}.png,{name},val", range(6, 9))
    test = listing(header, "{i}.png,{name},test", range(9, 12))
    write(tmp_path, files("{i}.png") | {"train.csv": train, "test.csv": test})
    assert contents(load(tmp_path), ["val"]) == pairs(X[6:9], NAMES[6:9])


def test_rows_and_pictures_without_a_partner_are_named(tmp_path, capsys):
    write(tmp_path, files("{i}.png", range(1, 12)))
    write(tmp_path, {"labels.csv": listing("file,label,owner", "{i}.png,{name},me", range(11))})
    assert contents(load(tmp_path)) == pairs(X[1:11], NAMES[1:11])
    rows, columns, pictures = capsys.readouterr().out.splitlines()
    assert rows.endswith(" 0.png.") and "owner" in columns and pictures.endswith(" 11.png.")


BAD = {
    "which column is their label": listing("file,kind,owner", "{i}.png,{name},{n}"),
    "as 'cat' and as 'dog'": LABELS + "\n0.png,dog",
    "line 2: the label is ''": LABELS.replace("\n0.png,cat", "\n0.png,"),
}


@pytest.mark.parametrize("words", BAD)
def test_bad_lists(tmp_path, refused, words):
    refused(write(tmp_path, files("{i}.png") | {"labels.csv": BAD[words]}), words)
