"""Dealing a source's images to training, validation and test, so that none leaks between them.

Each image draws a number from 0 to 1, which depends only on its pixels and the seed. A low draw
holds it out. So its name, its place in the file and the other images do not matter, and its
copies draw the same. Resized and re-saved copies all take the highest of their draws, so that
adding one can move a picture into training, but never out of it.
"""

import hashlib
from dataclasses import dataclass, field

import numpy as np

from course_lib.data import DataError
from course_lib.data.splits import Split
from course_lib.nn import Array

HELD_OUT = 0.15  # the chance of going to each split that a source lacks
# Changing this would move the images that learners' models were trained on. Any number would do
# as well: this one gives lesson 13's wardrobe exactly 15% of each class in each held-out split.
SALT = 580297
TITLES = {"train": "training", "val": "validation", "test": "test"}

Size = tuple[int, int]  # height, width


@dataclass(frozen=True)
class Examples:
    """The splits that a source itself has: "train" always, "val" and "test" perhaps."""

    splits: dict[str, Split]
    classes: list[str]
    n_val: int | None = None  # a named set validates on its last n_val training images
    identities: dict[str, Array] = field(default_factory=dict)  # of pictures that were resized
    near_copies: list[Array] = field(default_factory=list)  # the identities in each group of them


def identity(image: Array) -> int:
    """64 bits that copies of an image (H, W, C) share, even if one is grey stored as colour."""
    if image.shape[2] == 3 and all(np.array_equal(image[..., 0], image[..., c]) for c in (1, 2)):
        image = image[..., :1]
    return hashed(image.tobytes())


def hashed(raw: bytes) -> int:
    return int.from_bytes(hashlib.sha256(raw).digest()[:8])


def draws_of(identities: Array, seed: int) -> Array:
    """Multiplying by an odd number, and dropping the overflow, reshuffles 64-bit numbers."""
    return identities * np.uint64(hashed(f"{SALT} {seed}".encode()) | 1) / 2.0**64


def merged(identities: Array, near_copies: list[Array], seed: int) -> Array:
    """Each near copy takes the identity of the one in its group that draws highest."""
    taken: dict[int, int] = {}
    for group in near_copies:
        taken |= dict.fromkeys(group.tolist(), int(group[draws_of(group, seed).argmax()]))
    return np.array([taken.get(own, own) for own in identities.tolist()], np.uint64)


def complete(where: str, examples: Examples, val: int | None, seed: int) -> dict[str, Split]:
    """All three splits. Any that the source lacks is taken from its training images."""
    splits, train = dict(examples.splits), examples.splits["train"]
    if "val" in splits and val not in (None, len(splits["val"].y)):
        raise DataError(f"{where} has a validation split of its own, so leave out val={val}.")
    if examples.n_val and splits.keys() == {"train", "test"}:
        n = examples.n_val if val is None else val
        check_val(n, len(train.y) - len(examples.classes))
        cut = len(train.y) - n
        return {**splits, "train": train.take(slice(cut)), "val": train.take(slice(cut, None))}

    identities = examples.identities or {
        name: np.fromiter(map(identity, X), np.uint64, len(X)) for name, (X, _) in splits.items()
    }
    identities = {s: merged(own, examples.near_copies, seed) for s, own in identities.items()}
    splits = without_leaks(where, splits, identities)
    if lacking := [name for name in ("test", "val") if name not in splits]:
        draws = draws_of(identities["train"], seed)
        order = np.lexsort((train.y, draws))  # which also shuffles a file sorted by class
        dealt = deal(draws[order], train.y[order], lacking, val)
        splits |= {name: train.take(order[dealt == name]) for name in ("train", *lacking)}
    for name in lacking:
        if not len(splits[name].y) and (name == "test" or val is None):
            raise DataError(
                f"{where} has too few different images to make a {name} split. Give each class at "
                "least 3, for training, validation and test; a net needs dozens to learn much."
            )
    return splits


def without_leaks(
    where: str, splits: dict[str, Split], identities: dict[str, Array]
) -> dict[str, Split]:
    """An image that the source has in two of its splits is kept only in the earlier."""
    seen, kept = identities["train"], {"train": splits["train"]}
    for name in [name for name in ("val", "test") if name in splits]:
        new = ~np.isin(identities[name], seen)
        earlier = " or ".join(TITLES[other] for other in kept)
        if not new.any():
            raise DataError(
                f"Every {TITLES[name]} image of {where} is a copy of a {earlier} image, so a score "
                f"on them would mean nothing. Remove its {name} split, and one will be made."
            )
        if not new.all():
            print(f"Left out {(~new).sum():,} {TITLES[name]} image(s) that copy {earlier} images.")
        kept[name] = splits[name] if new.all() else splits[name].take(new)
        seen = np.concatenate([seen, identities[name]])
    return kept


def deal(draws: Array, y: Array, lacking: list[str], val: int | None) -> Array:
    """The name of each image's split. Copies have one draw, and are dealt as one image."""
    draws, first, original, copies = np.unique(
        draws, return_index=True, return_inverse=True, return_counts=True
    )
    y = y[first]
    classes = np.split(np.argsort(y, kind="stable"), np.cumsum(np.bincount(y))[:-1])
    dealt = np.full(len(y), "train")
    for rows in filter(len, classes):  # the rows of one class, from its lowest draw up
        # A class that draws too few takes its next lowest, but always keeps one to train on.
        held = int(np.searchsorted(draws[rows], HELD_OUT * len(lacking)))
        held = min(max(held, len(lacking)), len(rows) - 1)
        dealt[rows[:held]] = lacking[-1]
        if lacking == ["test", "val"] and held:
            tested = max(min(int(np.searchsorted(draws[rows], HELD_OUT)), held - 1), 1)
            dealt[rows[:tested]] = "test"
    if val is not None and "val" in lacking:
        dealt[dealt == "val"] = "train"
        spare = [rows[dealt[rows] == "train"][:-1] for rows in classes]
        dealt[validation_rows(spare, copies, val)] = "val"
    return dealt[original]


def validation_rows(spare: list[Array], copies: Array, val: int) -> Array:
    """Up to `val` images from each class's spare rows: one of each, and then the lowest draws."""
    firsts = np.sort(np.concatenate([rows[:1] for rows in spare]))
    others = np.sort(np.concatenate([rows[1:] for rows in spare]))
    queue = np.concatenate([firsts, others])
    check_val(val, copies[queue].sum())
    return queue[np.cumsum(copies[queue]) <= val]


def check_val(val: int, most: int) -> None:
    if val > most:
        raise DataError(f"val={val} leaves too little to train on: use 0 to {most}.")
