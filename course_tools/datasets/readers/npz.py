"""NumPy's .npz files, named as in Keras's mnist.npz: x_train, y_train, x_test, y_test."""

import re
from pathlib import Path

from course_lib.data import DataError
from course_tools.datasets.readers.examples import from_arrays
from course_tools.datasets.readers.listing import File
from course_tools.datasets.readers.messages import bad_layout, several, some_of
from course_tools.datasets.splitting import Examples, Size
from course_tools.storage import saved
from course_tools.storage.files import read_arrays

WORDS = {"images": "x", "labels": "y", "valid": "val", "validation": "val"}


def claim(files: list[File]) -> list[File]:
    """Any .npz file that is alone. Among other files, a saved model is passed over."""
    arrays = [file for file in files if file.name.lower().endswith(".npz")]
    return arrays if len(files) == 1 else [file for file in arrays if not is_model(file)]


def is_model(file: File) -> bool:
    try:
        with file.open() as stream:
            return saved.is_model(stream)
    except DataError:
        return False


def read(where: Path, files: list[File], size: Size | None) -> Examples:
    if len(files) > 1:
        raise several(where, files)
    (file,) = files
    with file.open() as stream:
        arrays = read_arrays(file, stream)
    keys: dict[frozenset[str], str] = {}
    for key in arrays:  # x_train, X_train and train_images are all {x, train}
        words = {WORDS.get(word, word) for word in re.split("[_-]", key.lower())}
        if words in ({"x"}, {"y"}):
            words.add("train")
        if keys.setdefault(frozenset(words), key) != key:
            raise bad_layout(f"{file} has both {key} and another name for it. Keep only one.")
    parts, held = {}, ", ".join(arrays) or "no arrays"
    for split in ("train", "val", "test"):
        x, y = (keys.get(frozenset({kind, split})) for kind in "xy")
        if x and y:
            parts[split] = (arrays.pop(x), arrays.pop(y))
        elif split == "train" or x or y:
            raise bad_layout(f"{file} holds {held}, and not both x_{split} and y_{split}.")
    examples = from_arrays(file, parts)
    if arrays:
        print(f"Left out the array(s) {some_of(list(arrays), 20)} in {file.name}.")
    file.used = True
    return examples
