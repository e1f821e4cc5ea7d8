"""Which split the name of a file or folder stands for: "train", "val", "test" or None."""

import re

from course_tools.datasets.readers.listing import File

SPLIT = r"(train|val|test)(?:ing|id|idation)?(?:[-_ ]?(?:set|data|images|labels))?"


def split_named(name: str) -> str | None:
    """The split that a name such as "Training", "valid", "test_set" or "mnist_train" means."""
    match = re.fullmatch(rf"(?:.*[-_ ])?{SPLIT}", name.lower())
    return match and match[1]


def split_mentioned(name: str) -> str | None:
    """The split that is a word of a file's name, as in "test_final.csv" and "MnistTrain2.csv"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    splits = set(re.findall(rf"(?<![a-z]){SPLIT}(?![a-z])", words))
    return splits.pop() if len(splits) == 1 else None


def split_of(file: File) -> str | None:
    """The split that its name mentions, or else its nearest folder's."""
    return next(filter(None, map(split_mentioned, reversed(file.parts))), None)
