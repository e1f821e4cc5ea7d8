"""The contents page of a learner's folder, which shows how each lesson stands."""

import json
import sys
from pathlib import Path
from typing import Any
from urllib.parse import quote

from course_tools.classroom.folders import digest, holds_own_lessons
from course_tools.classroom.glossary import GLOSSARY
from course_tools.classroom.marking.entries import Entry
from course_tools.classroom.marking.learners import submission
from course_tools.classroom.marking.marks import mark
from course_tools.classroom.marking.syllabus import Syllabus, syllabus_in
from course_tools.classroom.marking.worker import prepare_workers
from course_tools.classroom.record import Record, read_record
from course_tools.classroom.saving import write
from course_tools.ipynb import Cell, as_bytes, fingerprint, new_notebook, parse_notebook

CONTENTS = "contents.ipynb"
STANDINGS = ".course-progress.json"  # by a hash of the work, so that it is marked only once
INTRODUCTION = (
    "# Contents\n\nThis page is written again whenever you save a lesson in the JupyterLab that "
    "`course start` opens. To bring it up to date while it is open, or anywhere else, run the cell."
)
CODE = "from course_lib import contents\n\ncontents()"


def contents() -> None:
    """Show the lessons in this folder, and how many of their saved exercises are right."""
    from IPython.display import Markdown, display

    display(Markdown(table(Path.cwd())))


def update_contents(folder: Path) -> None:
    """Write the table as the output of its cell. Whatever else is on the page stays."""
    path, record = folder / CONTENTS, read_record(folder)
    if holds_own_lessons(folder, record) and not record.originals:
        return  # Without its record, nothing says what the lessons were.
    output = {"output_type": "display_data", "metadata": {}}
    text = table(folder)
    if path.exists():
        try:
            notebook = parse_notebook(path.read_bytes())
        except ValueError:
            return  # It is not ours to replace.
    else:
        notebook = new_notebook(INTRODUCTION)
        cell: Cell = {"cell_type": "code", "id": "table", "metadata": {}, "execution_count": None}
        notebook["cells"].append(cell | {"source": CODE, "outputs": []})
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and cell["source"].strip() == CODE:
            shown = [o.get("data", {}).get("text/markdown", "") for o in cell.get("outputs", [])]
            if ["".join(lines) for lines in shown] != [text]:
                cell["outputs"] = [output | {"data": {"text/markdown": text, "text/plain": text}}]
                write(path, as_bytes(notebook))


def table(folder: Path) -> str:
    record = read_record(folder)
    syllabus = syllabus_in(folder, record)
    lines = ["| lesson | right | progress | next to do |", "| :-- | --: | :-- | :-- |"]
    right, total = 0, 0
    for key, standing in standings(folder, record, syllabus).items():
        lesson, to_do = syllabus.lessons[key], [name for name in standing if not standing[name]]
        done = len(standing) - len(to_do)
        right, total = right + done, total + len(standing)
        link = f"[{lesson.title.replace('|', ',')}]({quote(lesson.file)})"
        count = f"{done} of {len(standing)}" if standing else ""
        upcoming = f"`{to_do[0]}`" if to_do else "✓ done" * bool(standing)
        lines.append(f"| {link} | {count} | {'●' * done}{'○' * len(to_do)} | {upcoming} |")
    summary = (
        f"**{right} of {total} exercises are right.** Words are in the [glossary]({GLOSSARY})."
    )
    return "\n".join([summary, "", *lines])


def standings(folder: Path, record: Record, syllabus: Syllabus) -> dict[str, dict[str, bool]]:
    """For each lesson that is here, whether each exercise in the learner's copy is right."""
    try:
        known: dict[str, Any] = dict(json.loads((folder / STANDINGS).read_bytes()))
    except OSError, ValueError, TypeError:
        known = {}
    found, worked_out = {}, {}
    scripts = sorted(folder.glob("*.py"))
    for key in syllabus.chosen:
        lesson = syllabus.lessons[key]
        copies = sorted(folder.glob(f"{key}_*.ipynb"))
        typed = [fingerprint(path.read_bytes()) for path in copies]
        if typed == [record.fingerprints.get(lesson.file, "")]:
            found[key] = dict.fromkeys(lesson.exercises, False)
        elif copies:
            work = [typed, lesson.cells, [digest(path.read_bytes()) for path in scripts]]
            stamp = digest(json.dumps(work).encode())
            if stamp not in known:
                prepare_workers()
                others = [path for path in folder.glob("[!.]*") if path.suffix != ".ipynb"]
                entries = [Entry(path.name, path) for path in copies + others if path.is_file()]
                marks = mark(submission("", entries), syllabus)
                given = [name for name in lesson.exercises if name in marks.given.get(key, [name])]
                known[stamp] = {name: bool(marks.passed([name])) for name in given}
            found[key] = worked_out[stamp] = known[stamp]
    if worked_out:
        write(folder / STANDINGS, json.dumps(worked_out).encode("utf-8"))
    return found


if __name__ == "__main__":
    update_contents(Path(sys.argv[1]))
