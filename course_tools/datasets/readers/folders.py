"""A folder of pictures for each class, with or without train / val / test above them."""

import unicodedata
from pathlib import Path

import numpy as np

from course_tools.datasets.readers.decoding import is_picture
from course_tools.datasets.readers.listing import File
from course_tools.datasets.readers.messages import bad_layout, some_of
from course_tools.datasets.readers.pictures import from_pictures
from course_tools.datasets.readers.split_names import split_mentioned, split_named
from course_tools.datasets.splitting import Examples, Size

Folder = tuple[str, ...]  # its path, below what was listed
Groups = dict[Folder, list[File]]


def by_folder(root: Folder, files: list[File]) -> tuple[Groups, list[File]]:
    """The files under each sub-folder of `root`, and those that lie loose in it."""
    groups: Groups = {}
    loose: list[File] = []
    depth = len(root) + 1
    for file in files:
        if len(file.parts) == depth:
            loose.append(file)
        else:
            groups.setdefault(file.parts[:depth], []).append(file)
    return groups, loose


def sub_folders(root: Folder, files: list[File]) -> Groups:
    """Like `by_folder`, but looking through a wrapper such as unzipping makes: pets/pets/cat."""
    groups, _ = by_folder(root, files)
    if len(groups) == 1:
        ((only, group),) = groups.items()
        inner, loose = by_folder(only, group)
        if inner and (not loose or len(inner) > 1):
            return sub_folders(only, group)
    return groups


def split_folders(groups: Groups) -> dict[Folder, str]:
    """The folders that are splits. A "train" with only pictures in it is a class, like "bus"."""
    named = {folder: split for folder in groups if (split := split_named(folder[-1]))}
    if not any(named[f] == "train" and len(sub_folders(f, groups[f])) > 1 for f in named):
        return {}
    for folder in groups:  # beside a training folder, "test_final" is plain enough
        if (split := split_mentioned(folder[-1])) and split not in named.values():
            named[folder] = split
    return named


def claim(files: list[File]) -> list[File]:
    """All the pictures, if their folders could be classes."""
    pictures = list(filter(is_picture, files))
    groups = sub_folders((), pictures)
    named = {split_named(folder[-1]) for folder in groups} - {None}
    mentioned = {split_mentioned(folder[-1]) for folder in groups}
    # "train" may be a class, but not beside "test", nor with only the likes of "test1".
    are_splits = len(named) > 1 or (None not in mentioned and len(mentioned) > 1)
    return pictures if split_folders(groups) or (len(groups) > 1 and not are_splits) else []


def class_folders(where: Path, pictures: list[File]) -> dict[str, Groups]:
    """For each split, its class folders and their pictures."""
    groups = sub_folders((), pictures)
    if not (named := split_folders(groups)):
        return {"train": groups}
    if len(set(named.values())) < len(named) or len(named) == 1:
        raise bad_layout(
            f"{where} has the folders {some_of([folder[-1] for folder in groups], 20)}, which "
            "could be classes or splits. Name the splits train, val and test, or give the "
            "training folder alone."
        )
    splits = {split: sub_folders(folder, groups[folder]) for folder, split in named.items()}
    known = set(map(class_name, splits["train"]))
    # Competitions give test pictures without labels: loose, or in one folder such as "unknown".
    return {
        split: classes
        for split, classes in splits.items()
        if len(classes) > 1 or known & set(map(class_name, classes))
    }


def class_name(folder: Folder) -> str:
    return unicodedata.normalize("NFC", folder[-1])  # macOS may spell é as two characters


def read(where: Path, files: list[File], size: Size | None) -> Examples:
    splits = class_folders(where, files)
    for folder, group in splits["train"].items():
        inner, loose = by_folder(folder, group)
        if len(inner) > 1 and not loose:
            print(f"Took {folder[-1]}, with its {len(inner):,} sub-folders, as one class.")
            break
    rows = [
        (file, class_name(folder), split)
        for split, classes in splits.items()
        for folder, group in classes.items()
        for file in group
    ]
    pictures, labels, own_splits = zip(*rows, strict=True)
    return from_pictures(where, list(pictures), np.array(labels), np.array(own_splits), size)
