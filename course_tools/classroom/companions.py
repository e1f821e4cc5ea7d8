"""The files that go along with the lessons: drawings, and an instructor's data and modules."""

import re
from collections.abc import Iterable
from pathlib import Path

from course_tools.source import Source, read_lesson

# An archive could hold solutions where no search finds them.
ARCHIVES = {".7z", ".bz2", ".gz", ".pyc", ".rar", ".tar", ".tgz", ".xz", ".zip"}
# A table or a page could be a gradebook, marks or someone's feedback.
RECORDS = {".csv", ".htm", ".html", ".numbers", ".ods", ".tsv", ".xls", ".xlsx"}


def companions(source: Source) -> dict[str, bytes]:
    """Each file that goes along, by its path in the source."""
    every = Source(source.folder).lessons.values()
    in_chosen, in_any = typed_in(source.lessons.values()), typed_in(every)
    others = source.other_files()
    in_modules = "\n".join(p.read_text("utf-8", "replace") for p in others if p.suffix == ".py")

    def goes_along(path: Path, name: str) -> bool:
        if name in in_chosen:
            return True
        if source.is_course or name in in_any:  # It is another lesson's.
            return False
        if path.name.partition(".")[0] in {lesson.stem for lesson in every}:  # such as its PDF
            return False
        if path.suffix.lower() in RECORDS:
            return is_quoted(name, in_chosen + in_modules)
        return path.suffix.lower() not in ARCHIVES

    named = {path.relative_to(source.folder).as_posix(): path for path in others}
    return {name: path.read_bytes() for name, path in named.items() if goes_along(path, name)}


def typed_in(lessons: Iterable[Path]) -> str:
    return "\n".join(cell["source"] for path in lessons for cell in read_lesson(path)["cells"])


def is_quoted(name: str, code: str) -> bool:
    """Whether a path in the code has this file's name, or that of a folder that it is in."""
    return any(re.search(rf"""["'/]{re.escape(part)}["'/]""", code) for part in name.split("/"))
