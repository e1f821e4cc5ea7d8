"""Putting an edition in a folder without ever losing what someone has done there."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from course_tools.classroom import ClassroomError, lessons_named
from course_tools.classroom.editions import edition_files
from course_tools.classroom.record import RECORD, USUAL, Record, first_release, read_record
from course_tools.classroom.saving import BACKUPS, replace_keeping_old, write
from course_tools.classroom.source_faults import check_for_leaks, check_source
from course_tools.ipynb import LESSON_FILE, fingerprint
from course_tools.source import COURSE, Source

# Given a source, the content of each file by its path in the folder.
Build = Callable[[Source], dict[str, bytes]]
# A file is "renewed" if it had only been run, and "behind" if it is edited and out of date.
Outcome = Literal["current", "written", "renewed", "edited", "behind"]


def usual_folder() -> Path:
    return Path.cwd() if Path(RECORD).exists() else Path(USUAL)


def learners_folder(given: Path | None) -> Path:
    """The folder that is meant. Unpacking a zip file often puts it alone inside another."""
    folder = given or usual_folder()
    inside = [path for path in folder.glob("[!.]*") if path.name != "__MACOSX"]
    return inside[0] if len(inside) == 1 and (inside[0] / RECORD).is_file() else folder


def left_off_at(folder: Path) -> str:
    """The name of the lesson that was saved last or, in a new folder, of the one to begin with."""
    written = read_record(folder).files
    lessons = sorted(folder.glob(LESSON_FILE))  # The primers are optional, and sort last.
    saved = [path for path in lessons if digest(path.read_bytes()) != written.get(path.name)]
    found = max(saved, key=lambda path: path.stat().st_mtime, default=next(iter(lessons), None))
    return found.name if found else ""


def export(folder: Path, edition: str, source: Source = COURSE, build: Build | None = None) -> str:
    """Add what is new, and bring untouched files up to date. Says what it did."""
    record = suitable_record(folder, edition, source)
    if source.is_course and holds_own_lessons(folder, record):
        if source.chosen:
            raise ClassroomError(f"{folder} holds an instructor's lessons. Name another folder.")
        return f"{folder} holds an instructor's own lessons, which are left as they are."
    here = record.choice(folder, source)
    check_source(here)
    files = build(here) if build else edition_files(edition, here)
    if edition in ("student", "live"):
        check_for_leaks(here, files)
    elif edition == "nbgrader":  # It takes the solutions out of the notebooks itself.
        check_for_leaks(here, edition_files("student", here))
    lessons = {path.name for path in here.lessons.values()}
    deleted = [
        key for key in record.given(source).lessons if record.files and key not in here.lessons
    ]

    if not record.files or record.lessons is not None:
        record.lessons = sorted({*(here.chosen or ()), *(record.lessons or ())}) or None
    outcomes = {name: place(folder, name, files[name], record) for name in files}
    if edition == "student" and not source.is_course:
        record.originals |= {name: files[name].decode("utf-8") for name in lessons}
    record.save(folder)
    lines = report(folder, record, here, outcomes, deleted)
    return "\n".join(lines if source.is_course else lines + report_on_companions(source, files))


def report(
    folder: Path, record: Record, here: Source, outcomes: dict[str, Outcome], deleted: list[str]
) -> list[str]:
    edition, lessons = record.edition, {path.name for path in here.lessons.values()}

    def those(*wanted: Outcome) -> list[str]:
        return [name for name, outcome in outcomes.items() if outcome in wanted]

    count = f"{len(those('written', 'renewed'))} of {len(outcomes)} files written"
    lines = [f"The {edition} edition is in {folder}: {count}."]
    if record.lessons:
        lines.append(f"It holds {lessons_named(here.lessons)}.")
    if deleted:
        lines.append(f"What was deleted from here is left out: {lessons_named(deleted)}.")
        lines.append(f"To have one back: {renewal(folder, edition, deleted[0])}")
    if those("renewed"):
        lines.append(
            f"Notebooks that were run but not edited are renewed, with a copy in {BACKUPS}."
        )
    if edited := those("edited", "behind"):
        lines.append(f"Edited files are left as they are: {len(edited)} here.")
    if behind := [name for name in those("behind") if name in lessons]:
        lines.append(f"There is a newer version of {', '.join(behind)}.")
        aside = "" if edition == "student" else "move your copy aside, then "
        lines.append(f"To take one: {aside}{renewal(folder, edition, behind[0][:2])}")
    return lines


def report_on_companions(source: Source, files: dict[str, bytes]) -> list[str]:
    names = [path.relative_to(source.folder).as_posix() for path in source.other_files()]
    went = sorted({name.partition("/")[0] for name in names if name in files})
    stayed = [name for name in names if name not in files]
    # A folder goes by its own name, unless only part of it stayed.
    stayed = sorted({n if n.partition("/")[0] in went else n.partition("/")[0] for n in stayed})
    lines = {
        f"These went along from {source.folder}": went,
        "These stayed behind, since none of these lessons names them": stayed,
    }
    return [f"{words}: {', '.join(listed)}." for words, listed in lines.items() if listed]


def renewal(folder: Path, edition: str, key: str) -> str:
    if edition == "student":
        return f'course reset {key} "{folder}"'
    return f"export again with --lessons {key}"


def place(folder: Path, name: str, content: bytes, record: Record) -> Outcome:
    """Write one file unless that would lose work, and say what became of it."""
    path = folder / name
    old = path.read_bytes() if path.exists() else None
    if old == content:
        remember(record, name, content)
        return "current"
    if old is None or digest(old) == record.files.get(name):
        write(path, content)
        remember(record, name, content)
        return "written"

    # It has changed since it was written. What matters is whether what is typed in it has.
    released = first_release().get(name[:2], {}) if record.edition == "student" else {}
    given = record.fingerprints.get(name) or released.get("fingerprint")
    typed, new = fingerprint(old), fingerprint(content)
    # In the other editions, an instructor's edits may be to outputs or metadata.
    if record.edition != "student" or typed is None or typed not in (given, new):
        was_given_another = record.files.get(name, digest(content)) != digest(content)
        return "behind" if was_given_another and given != new else "edited"
    if typed == new:
        return "current"
    replace_keeping_old(path, content)
    remember(record, name, content)
    return "renewed"


def remember(record: Record, name: str, content: bytes) -> None:
    record.files[name] = digest(content)
    if name.endswith(".ipynb"):
        record.fingerprints[name] = fingerprint(content) or ""


def holds_own_lessons(folder: Path, record: Record) -> bool:
    """Whether an instructor's source was handed out here. The hidden record may have been lost."""
    return bool(record.originals) or (not record.files and any(folder.glob("checks/*.json")))


def suitable_record(folder: Path, edition: str, source: Source = COURSE) -> Record:
    """The folder's record, once it is sure that this edition may go there."""
    record = read_record(folder)
    for worked in (source.folder, COURSE.folder):
        if folder.resolve().is_relative_to(worked.resolve()):
            raise ClassroomError(f"{worked} holds the worked lessons. Name a folder outside it.")
    if record.edition not in ("", edition):
        raise ClassroomError(
            f"{folder} holds the {record.edition} edition. "
            f"Name another folder for the {edition} edition."
        )
    record.edition = edition
    return record


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
