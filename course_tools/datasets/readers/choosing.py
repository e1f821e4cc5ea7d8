"""List what a path holds, choose one reader, read, and name whatever was not used."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

from course_lib.data import DataError
from course_tools.datasets.readers import (
    cifar,
    folders,
    idx,
    label_lists,
    labels,
    listing,
    npz,
    rows,
    tables,
)
from course_tools.datasets.readers.decoding import is_picture
from course_tools.datasets.readers.listing import File
from course_tools.datasets.readers.messages import bad_layout, several, some_of
from course_tools.datasets.splitting import Examples, Size
from course_tools.storage.files import reading

SPREADSHEET = re.compile(r"\.(xlsx?|ods|numbers)$", re.IGNORECASE)


def read(path: Path, size: Size | None = None) -> Examples:
    with listed(path) as files, reading(path):
        reader, claimed = choose(path, files)
        examples = reader.read(path, claimed, size)
    for file in claimed:
        if file.used and rows.is_table(file):
            labels.check_encoding(file, examples.classes)
    if unused := [file for file in files if not file.used]:
        print(f"Left out {len(unused):,} file(s) that gave no labelled images: {summary(unused)}.")
    return examples


@contextmanager
def listed(path: Path) -> Iterator[list[File]]:
    """The files of a folder or an archive; or one file, with those that it cannot do without."""
    if path.is_dir():
        files = listing.in_folder(path)
        archives = [file for file in files if listing.ARCHIVE.search(file.name)]
        # A download that has not been unpacked may lie beside its README.
        others = [file for file in files if file not in archives[:1]]
        if len(archives) != 1 or any(map(may_be_data, others)):
            yield files
            return
        file = archives[0]
    else:
        file, others = listing.on_disk(path.parent, path.name), []
    if listing.is_archive(file):
        with listing.in_archive(Path(str(file))) as members:
            yield members + others
    else:
        yield with_companions(file)


def may_be_data(file: File) -> bool:
    return is_picture(file) or any(reader.claim([file]) for reader in (idx, cifar, npz, tables))


def with_companions(file: File) -> list[File]:
    """One file of a set stands for them all, and a list of labels brings its pictures."""
    if match := idx.NAME.search(file.name):  # the other three have the same prefix, if any
        return named_like(file.root, re.escape(file.name[: match.start()]) + idx.NAME.pattern)
    if cifar.role(file.name):
        return named_like(file.root, cifar.NAME.pattern)
    if rows.is_table(file) and not tables.claim([file]):
        with suppress(DataError):
            near = list(filter(is_picture, listing.in_folder(file.root)))
            return label_lists.claim([file, *near]) or [file]
    return [file]


def named_like(folder: Path, pattern: str) -> list[File]:
    files = []
    for path in sorted(folder.iterdir()):
        if re.match(pattern, path.name, re.IGNORECASE) and not listing.STRAY.fullmatch(path.name):
            if path.is_dir():  # 7-Zip puts each file in a folder of the same name
                files += listing.in_folder(path)
            else:
                files.append(listing.on_disk(folder, path.name))
    return files


def choose(path: Path, files: list[File]) -> tuple[ModuleType, list[File]]:
    """The one reader that claims some of the files, and those files."""
    claims = {
        reader: reader.claim(files) for reader in (idx, cifar, npz, tables, label_lists, folders)
    }
    if claims[label_lists]:
        in_folders = claims.pop(folders)
        if in_folders and not rows.TABLE.search(path.name):  # naming the list is choosing it
            label_lists.check_against_folders(path, claims[label_lists])
    found = [(reader, claimed) for reader, claimed in claims.items() if claimed]
    if len(found) > 1:
        raise several(path, [claimed[0] for _, claimed in found])
    if found:
        return found[0]
    if len(files) == 1 and rows.is_table(files[0]):
        return tables, files  # which will say what is wrong with it, if anything is
    raise nothing_to_read(path, files)


def nothing_to_read(path: Path, files: list[File]) -> DataError:
    if sheets := [file for file in files if SPREADSHEET.search(file.name)]:
        return bad_layout(f'{sheets[0]} is a spreadsheet. Save it as "CSV UTF-8".')
    if len(archives := [file for file in files if listing.ARCHIVE.search(file.name)]) > 1:
        return several(path, archives)
    if any(map(is_picture, files)):
        table = next(filter(rows.is_table, files), None)
        unlisted = f"{table.name} does not list them with labels. " if table else ""
        return bad_layout(
            f"{path} does not have its pictures sorted into two or more classes. "
            f"{unlisted}Make a sub-folder for each class, such as pets/cat and pets/dog, "
            "and give their parent; or put a CSV file of their names and labels beside them."
        )
    return bad_layout(
        f"{path} holds no data set{f', only {summary(files)}' if files else ''}. The course reads "
        "pictures in class folders or with a CSV file of labels, CSV files of pixels, IDX files "
        "and CIFAR-10's batches, loose or in one archive."
    )


def summary(files: list[File]) -> str:
    """Each file by name, or by its folder where that has many of them."""
    folders = Counter(file.parts[:-1] for file in files)
    names = [
        f"{count:,} in {'/'.join(file.parts[:-1])}/"
        if len(file.parts) > 1 and (count := folders[file.parts[:-1]]) > 3
        else "/".join(file.parts)
        for file in files
    ]
    return some_of(list(dict.fromkeys(names)), 20)
