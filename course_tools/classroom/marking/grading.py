"""`course grade` from end to end: find the learners, mark them, and write what was asked for."""

import tempfile
from dataclasses import replace
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path

from joblib import cpu_count

from course_lib.progress import progress_bar
from course_tools.classroom import ClassroomError, lessons_named
from course_tools.classroom.marking import feedback, reports
from course_tools.classroom.marking.entries import Lister
from course_tools.classroom.marking.gradebook_formats import read_gradebook
from course_tools.classroom.marking.learners import TOP, Roll, lessons_handed_in, take_roll
from course_tools.classroom.marking.marks import Marks, mark
from course_tools.classroom.marking.scheme import scheme_for
from course_tools.classroom.marking.submissions import Submission
from course_tools.classroom.marking.syllabus import Syllabus, syllabus_in, syllabus_of
from course_tools.classroom.marking.worker import prepare_workers
from course_tools.classroom.record import Record, read_record
from course_tools.classroom.saving import replace_keeping_old, unused_name
from course_tools.classroom.source_faults import check_source
from course_tools.source import COURSE, Source

OUR_FILES = ("marks.csv", "-marked.csv")
NO_ZIP = (
    "For a zip to upload, add --gradebook with Moodle's worksheet. Only that tells a team's number "
    "from a person's. If the work was not done in teams, you can zip the pages yourself."
)


def grade(
    path: Path,
    source: Source = COURSE,
    csv_path: Path | None = None,
    gradebook_path: Path | None = None,
    column: str | None = None,
    feedback_folder: Path | None = None,
) -> str:
    """Mark a learner or a class, write the files that there are to be, and return the report."""
    check_destinations(path, csv_path, gradebook_path, feedback_folder)
    book = read_gradebook(gradebook_path, column) if gradebook_path else None
    record = read_record(path) if path.is_dir() and source == COURSE else Record()
    check_source(source)
    syllabus = syllabus_in(path, record) if record.files else syllabus_of(source)
    if not any(syllabus.points.values()):
        raise ClassroomError("These lessons have no exercises that carry points. Choose others.")

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        roll = find_learners(path, syllabus, Path(scratch))
        if book and not source.chosen and not record.files:
            check_all_were_set(roll, syllabus)
        matches = book.match(roll.learners) if book else []
        everyone = mark_all(roll.learners, syllabus)
    scheme = scheme_for(syllabus, everyone, every_lesson=bool(source.chosen))
    for learner, rows in zip(roll.learners, matches, strict=False):
        if rows and learner.sender and learner.sender.late is None:
            learner.sender = replace(learner.sender, late=rows[0].late)

    if roll.alone:
        lines = reports.progress(everyone[0], scheme)
    else:
        lines = reports.class_summary(everyone, scheme)
        csv_path = csv_path or (path if path.is_dir() else path.parent) / "marks.csv"
    if record.originals:
        lines.append("These are the checks in the folder. Marking tries other inputs as well.")
    ours = (*OUR_FILES, *(file.name for file in (csv_path, gradebook_path) if file))
    if strays := [name for name in roll.strays if not name.endswith(ours)]:
        lines += ["", "These are not notebooks, and were not marked:", *(f"  {n}" for n in strays)]
    if book and gradebook_path:
        lines += book.fill(everyone, scheme, matches)
    lines += [""] * bool(csv_path or book or feedback_folder)

    if csv_path:
        # Without the byte-order mark, Excel garbles names that are not in ASCII.
        content = reports.table(everyone, scheme).encode("utf-8-sig")
        lines += save("The marks, with the reason for each one lost, are", csv_path, content)
    if book and gradebook_path:
        marked = gradebook_path.with_name(f"{gradebook_path.stem}-marked.csv")
        lines += save(f"The gradebook to import into {book.platform} is", marked, book.as_bytes())
    if feedback_folder:
        names = [[learner.page] for learner in roll.learners]
        if book:
            names = list(map(book.pages, roll.learners, matches, strict=True))
        pages = feedback.pages(everyone, scheme, names)
        lines += save_pages(feedback_folder, pages)
        if not book and any(x.sender and x.sender.platform == "Moodle" for x in roll.learners):
            lines.append(NO_ZIP)
        else:
            lines += save(
                "The pages to upload are", zip_of(feedback_folder), feedback.zipped(pages)
            )
    return "\n".join(map(reports.without_controls, lines))


def check_destinations(
    path: Path, csv_path: Path | None, gradebook_path: Path | None, feedback_folder: Path | None
) -> None:
    if csv_path and (csv_path.is_dir() or not csv_path.parent.is_dir()):
        raise ClassroomError(f"{csv_path} cannot be written. Name a file in a folder that exists.")
    if feedback_folder and feedback_folder.is_file():
        raise ClassroomError(f"{feedback_folder} is a file. Name a folder for the feedback.")
    if feedback_folder and zip_of(feedback_folder) == path.resolve():
        raise ClassroomError(f"The zip of the feedback would replace {path}. Name another folder.")
    if gradebook_path and csv_path and gradebook_path.resolve() == csv_path.resolve():
        raise ClassroomError(f"--csv would replace the gradebook, {csv_path}. Name another file.")


def check_all_were_set(roll: Roll, syllabus: Syllabus) -> None:
    """A lesson that few handed in was probably never set, and would lower everyone's mark."""
    work = [keys for one in roll.learners if (keys := lessons_handed_in(one, syllabus))]
    usual = [key for key in syllabus.chosen if 2 * sum(key in keys for keys in work) >= len(work)]
    rare = [key for key in syllabus.chosen if key not in usual and syllabus.lessons[key].exercises]
    if rare:
        raise ClassroomError(
            f"Most learners did not hand in {lessons_named(rare)}. Say which lessons the mark "
            f"is out of, as in --lessons {','.join(usual) or '4-6'}."
        )


def find_learners(path: Path, syllabus: Syllabus, scratch: Path) -> Roll:
    if not path.exists():
        raise ClassroomError(f"There is no {path}. Name a learner's folder, or a folder of them.")
    top = Lister(scratch).entry(path.resolve())
    if top.fault:
        raise ClassroomError(f"{path} cannot be marked: {top.fault}.")
    if not any(entry.is_notebook or entry.fault for _, entry in top.files(TOP)):
        raise ClassroomError(f"{path} holds no notebooks. Name the folder that the work is in.")
    return take_roll(top, syllabus)


def mark_all(learners: list[Submission], syllabus: Syllabus) -> list[Marks]:
    prepare_workers(set(syllabus.points) - set(syllabus.sealed) if len(learners) > 9 else ())
    # Each thread waits for its learner's process. The spare ones keep the cores busy meanwhile.
    with ThreadPool(cpu_count() + 2) as pool:
        results = pool.imap(partial(mark, syllabus=syllabus), learners)
        return list(progress_bar(results, total=len(learners), desc="Marking", unit="learner"))


def save(what: str, path: Path, content: bytes) -> list[str]:
    """Write a result, somewhere else if need be: it may have taken minutes to work out."""
    lines: list[str] = []
    for folder in (None, path.parent, Path.cwd(), Path.home(), Path(tempfile.gettempdir())):
        try:
            target = unused_name(folder / path.name, "new") if folder else path
            backup = replace_keeping_old(target, content)
        except OSError as error:
            lines = lines or [f"{path} could not be written ({error.strerror}); it may be open."]
        else:
            lines.append(f"{what} in {target}.")
            return lines + ([f"The file that was there is now {backup}."] if backup else [])
    return lines


def save_pages(folder: Path, pages: dict[str, bytes]) -> list[str]:
    try:
        for name, content in pages.items():
            replace_keeping_old(folder / name, content)
    except OSError as error:
        return [f"{folder} could not be written ({error.strerror})."]
    return [f"A page of feedback for each learner is in {folder}."]


def zip_of(folder: Path) -> Path:
    return Path(f"{folder.resolve()}.zip")
