"""`course reset`: a fresh copy of one lesson."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
from jupyter_core.paths import jupyter_runtime_dir

from course_tools.classroom import ClassroomError
from course_tools.classroom.editions import edition_files
from course_tools.classroom.folders import holds_own_lessons, remember, suitable_record
from course_tools.classroom.saving import replace_keeping_old, unused_name, write
from course_tools.ipynb import LESSON_FILE
from course_tools.source import COURSE


def reset(folder: Path, lesson: str) -> str:
    """Put a fresh student's copy of one lesson in the folder, and keep the old one."""
    record = suitable_record(folder, "student")
    if holds_own_lessons(folder, record):
        if not record.originals:
            raise ClassroomError("These are your instructor's lessons. Download that one again.")
        name = find_lesson(lesson, list(record.originals))
        files = {name: record.originals[name].encode("utf-8")}
    else:
        name = find_lesson(lesson, [path.name for path in COURSE.lessons.values()])
        if not (record.files or (folder / name).exists()):
            raise ClassroomError(
                f"{folder} holds no lessons. Name your folder, as in `course reset {lesson} DIR`, "
                "or make one with `course start`."
            )
        files = edition_files("student", record.choice(folder, replace(COURSE, chosen=(name[:2],))))

    path, content = folder / name, files[name]
    for other in files:  # The fresh lesson may show drawings that the old one did not.
        if not Path(other).match(LESSON_FILE) and not (folder / other).exists():
            write(folder / other, files[other])
            remember(record, other, files[other])
    if path.exists() and may_be_open(path):
        # An editor may hold edits that are in no file, and taking up a new file would drop them.
        fresh = unused_name(path, "fresh")
        write(fresh, content)
        message = (
            f"Open {fresh} to begin afresh.\nJupyter is running, so {name} is left as it is. "
            "Your best answer in either one counts."
        )
    else:
        backup = replace_keeping_old(path, content)
        remember(record, name, content)
        message = f"{path} is as new." + (f" Your old copy is {backup}." if backup else "")
    if record.lessons is not None:
        record.lessons = sorted({*record.lessons, name[:2]})
    record.save(folder)
    return message


def may_be_open(path: Path) -> bool:
    """Whether a Jupyter server can reach this file, or any editor has a kernel in its folder."""
    path = path.resolve()
    if any(map(path.is_relative_to, served_folders())):
        return True
    return any(
        "ipykernel_launcher" in (process.info["cmdline"] or ())
        for process in psutil.process_iter(["cwd", "cmdline"])
        if process.info["cwd"] and Path(process.info["cwd"]) == path.parent
    )


def served_folders() -> Iterator[Path]:
    """Jupyter's list_running_servers reads the same files, but takes two seconds to import."""
    for file in Path(jupyter_runtime_dir()).glob("jpserver-*.json"):
        with suppress(OSError, ValueError, KeyError):  # The server is just starting or stopping.
            server = json.loads(file.read_bytes())
            if psutil.pid_exists(server["pid"]):
                yield Path(server["root_dir"]).resolve()


def find_lesson(wanted: str, names: list[str]) -> str:
    """The file that someone means by "3", "03", "P1", its name or a word from that."""
    text = Path(wanted).stem.lower()
    key = re.match(r"p?\d+", text)
    found = [
        name
        for name in names
        if (name[:2].lower() == key[0].zfill(2) if key else text in Path(name).stem.lower())
    ]
    if len(found) != 1:
        choices = "".join(f"\n  {Path(name).stem}" for name in found or names)
        raise ClassroomError(
            f"{wanted!r} does not name one lesson. Give the number of one of:{choices}"
        )
    return found[0]
