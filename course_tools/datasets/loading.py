"""One call that turns a name or a path into a Dataset."""

import os
from pathlib import Path

from course_lib.data import DataError, bundled
from course_lib.data.splits import Dataset, Split
from course_lib.nn.checks import check_count
from course_tools.datasets import cache
from course_tools.datasets.catalogue import SETS
from course_tools.datasets.splitting import Examples, complete
from course_tools.storage.files import reading


def load(
    name_or_path: str | os.PathLike[str],
    val: int | None = None,
    fallback: str | None = None,
    size: int | tuple[int, int] | None = None,
    seed: int = 0,
) -> Dataset:
    """Load "mnist", "fashion-sample", "fashion", "cifar10", or the data at a path (lesson 13).

    `val` is the number of validation images. `fallback` names the set to use if the first has
    not been fetched. `size` resizes the images: a side, or (height, width). `seed` decides any
    split that the source does not have. Nothing is ever downloaded.
    """
    check_count("val", 0 if val is None else val, least=0)
    check_count("seed", seed, least=0)
    shape = None if size is None else height_and_width(size)
    if fallback is not None and fallback not in SETS:
        raise DataError(f"fallback must be one of {', '.join(SETS)}, not {fallback!r}.")

    if isinstance(name_or_path, str) and name_or_path in SETS:
        where = name = name_or_path
        name, examples = read_named(name, fallback)
    else:
        # Imported here, so that the named sets need only numpy, as in a browser.
        from course_tools.datasets.readers import choosing

        path = Path(name_or_path).expanduser()
        if not name_or_path or not os.path.exists(path):
            raise DataError(
                f"There is no data set called '{name_or_path}', and no such file or folder "
                f"(the current folder is {Path.cwd()}). Give a path, or one of {', '.join(SETS)}."
            )
        where, name, examples = str(path), path.resolve().name, choosing.read(path, shape)

    splits = complete(where, examples, val, seed)
    for split, (X, y) in splits.items():
        if shape and X.shape[1:3] != shape:
            from course_tools.datasets.readers.pictures import resize_all

            splits[split] = Split(resize_all(where, X, shape), y)
        for array in splits[split]:
            array.flags.writeable = False
    return Dataset(name, splits["train"], splits["val"], splits["test"], examples.classes)


def height_and_width(size: int | tuple[int, int]) -> tuple[int, int]:
    sides = tuple(size) if isinstance(size, tuple | list) else (size, size)
    if len(sides) != 2:
        raise ValueError(f"size must be one number or (height, width), not {size!r}.")
    for side in sides:
        check_count("size", side)
    return int(sides[0]), int(sides[1])


def read_named(name: str, fallback: str | None) -> tuple[str, Examples]:
    entry = SETS[name]
    try:
        splits = cache.read(name) if entry.mirrors else read_bundled(name)
    except DataError as error:
        if fallback is None:
            raise
        stand_in = read_named(fallback, None)
        state = "has not been fetched" if isinstance(error, cache.NotFetched) else "is damaged"
        print(
            f"Using {SETS[fallback].title}, since {entry.title} {state}. "
            f"To get it, run `course fetch {name}` in a terminal."
        )
        return stand_in
    if fallback is not None:
        print(f"Using {entry.title}.")
    return name, Examples(splits, list(entry.classes), entry.n_val)


def read_bundled(name: str) -> dict[str, Split]:
    with reading(bundled.FOLDER / name):
        return {
            "train": bundled.read_split(name, "train"),
            "test": bundled.read_split(name, "t10k"),
        }
