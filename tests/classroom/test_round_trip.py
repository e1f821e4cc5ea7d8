"""A class's work, marked into a table, a gradebook and pages of feedback."""

import csv
import io
import shutil
import zipfile
from pathlib import Path

import pytest

from course_tools.checker.verdicts import Verdict
from course_tools.classroom import ClassroomError
from course_tools.classroom.marking.gradebook_formats import read_gradebook
from course_tools.classroom.marking.grading import grade
from course_tools.classroom.marking.marks import Marks
from course_tools.classroom.marking.platforms import Sender
from course_tools.classroom.marking.reports import table
from course_tools.classroom.marking.scheme import Scheme
from course_tools.classroom.marking.submissions import Submission
from course_tools.classroom.saving import BACKUPS
from course_tools.source import COURSE

WEEK = COURSE.only("3")
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),"Week 2, nets (8)",Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Doe, Zoë",11,007,zdoe,A,4.50,,90.00
"Doe, Zoë",12,008,zdoe2,A,,,
"Roe, Sam",13,009,sroe,A,1.00,,20.00
"Poe, Al",14,010,apoe,A,1.00,3.00,20.00
"""
MOODLE = """\
Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Last modified (grade)
Participant 11,Zoë Doe,z@example.org,Submitted for grading - 2 days late,Team B,,20.00,-
Participant 12,Sam Roe,s@example.org,Submitted for grading,Team A,,20.00,-
Participant 13,Al Poe,a@example.org,No submission,Team A,,20.00,-
"""
GERMAN = """\
ID,Vollständiger Name,Status,Bewertung,Bestwertung,Bewertung kann geändert werden,Zuletzt geändert
Teilnehmer/in11,Zoë Doe,Abgegeben,,"20,00",Ja,-
Teilnehmer/in12,Sam Roe,Abgegeben,,"20,00",Ja,-
"""
GITHUB = """\
github_username,student_repository_name,points_awarded,points_available
zoe,week-zoe,,20
sam,week-sam,,20
"""


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def marks_in(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_learner_sees_their_progress(forward, folder):
    forward.answer("relu", "return np.maximum(x, 0)")
    forward.answer("affine", "return (x @ W + b).T")
    report = grade(folder)
    assert f"1 of {len(WEEK.exercises)}   to do: " in report
    assert "✗ affine is not right yet" in report and "No notebook" not in report
    assert not list(folder.glob("*.csv"))


def test_a_class_gets_a_row_each_and_its_common_mistakes(forward, folder, tmp_path):
    room = tmp_path / "room"
    forward.answer("relu", "return np.maximum(x, 0)")
    forward.answer("affine", "return x.no_such_thing")
    shutil.copytree(folder, room / "陳 Wei" / "Downloads" / "my-course")
    shutil.make_archive(room / "zoë", "zip", folder)
    shutil.copy(forward.path, room / "loose.ipynb")
    (room / "cut.zip").write_bytes((room / "zoë.zip").read_bytes()[:500])
    (room / "=1+1").mkdir()
    (room / "marks.csv").write_bytes(b"with my own comments")

    for _ in range(2):  # What the first run writes is nobody's work.
        report = grade(room, COURSE.only("2-3"), feedback_folder=room / "pages")
        rows = {row["learner"]: row for row in marks_in(room / "marks.csv")}
        totals = {learner: int(row["passed"]) for learner, row in rows.items()}
        assert totals == {"陳 Wei": 1, "zoë.zip": 1, "loose.ipynb": 1, "cut.zip": 0, "'=1+1": 0}
    wei = rows["陳 Wei"]
    statuses = [wei[name] for name in ("lesson 03", "relu", "affine", "softmax", "flatten")]
    assert statuses == ["1", "passed", "wrong", "not attempted", "missing"]
    assert "no_such_thing" in wei["notes"]
    assert "could not be unpacked" in rows["cut.zip"]["notes"]
    assert "  3  affine: raises AttributeError" in report
    assert next((room / BACKUPS).iterdir()).read_bytes() == b"with my own comments"


@pytest.mark.parametrize("locked", ["marks.csv", "room"])
def test_marks_that_cannot_be_written_go_elsewhere(forward, tmp_path, monkeypatch, locked):
    shutil.copytree(forward.path.parent, tmp_path / "room" / "Ann")
    replace = Path.replace

    def refusing(self, target):
        if locked in target.parts:
            raise PermissionError(13, "Permission denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", refusing)
    monkeypatch.chdir(tmp_path)
    report = grade(tmp_path / "room", WEEK)
    (written,) = tmp_path.rglob("marks*.csv")
    assert "Ann" in report and str(written) in report
    assert marks_in(written)[0]["learner"] == "Ann"


def test_canvas_from_its_zip_to_its_gradebook_and_feedback(forward, tmp_path):
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as download:
        forward.answer("relu", "import helpers\nreturn helpers.floor(x)")
        download.write(forward.path, "doezoë_11_501_work.ipynb")
        download.writestr("doezoë_11_502_helpers-1.py", "def floor(x):\n    return x * (x > 0)")
        forward.answer("affine", "raise ValueError('<script>mine</script>')")
        download.write(forward.path, "doezoë_LATE_12_503_work.ipynb")
        download.write(forward.path, "roesam_99_504_work.ipynb")
        download.writestr("poeal_14_link.html", "")
    (book := tmp_path / "book.csv").write_text(CANVAS, encoding="utf-8")
    with pytest.raises(ClassroomError, match="--column"):
        grade(tmp_path / "submissions.zip", WEEK, None, book)
    report = grade(
        tmp_path / "submissions.zip", WEEK, None, book, "week 2, nets", tmp_path / "pages"
    )

    expected = rows_of(CANVAS)
    expected[3][6] = f"{20 / sum(task.points for task in WEEK.exercises.values()):.2f}"
    expected[4][6] = "0.00"
    assert rows_of((tmp_path / "book-marked.csv").read_text(encoding="utf-8")) == expected
    assert book.read_text(encoding="utf-8") == CANVAS
    for words in ("roesam (99): no row", "poeal (14): nothing", "  Roe, Sam (13)", ": link.html."):
        assert words in report
    late = {row["id"]: row["late"] for row in marks_in(tmp_path / "marks.csv")}
    assert late == {"11": "no", "12": "yes", "14": "no", "99": "no"}

    pages = {path.name: path.read_text(encoding="utf-8") for path in (tmp_path / "pages").iterdir()}
    assert sorted(zipfile.ZipFile(tmp_path / "pages.zip").namelist()) == sorted(pages)
    assert "mine" not in pages["doezoë_11_501_feedback.html"]
    assert "&lt;script&gt;mine" in pages["doezoë_LATE_12_503_feedback.html"]
    assert not any("<script" in page for page in pages.values())


@pytest.fixture
def fill(tmp_path, syllabus):
    """Give each sender one exercise of two, and return the filled gradebook's rows."""

    def fill(content, *senders, column=None):
        (tmp_path / "book.csv").write_bytes(content)
        book = read_gradebook(tmp_path / "book.csv", column)
        learners = [Submission(sender.name, {}, sender, "page") for sender in senders]
        marks = [Marks(learner, {"relu": Verdict("relu", "passed")}) for learner in learners]
        matches = book.match(learners)
        fill.lines = book.fill(marks, Scheme(syllabus, {"03": ["relu", "affine"]}), matches)
        fill.pages, fill.matches = list(map(book.pages, learners, matches, strict=True)), matches
        return rows_of(book.as_bytes().decode("utf-8-sig"))

    return fill


@pytest.mark.parametrize(
    "delimiter, encoding, above",
    [(",", "utf-8-sig", ""), (";", "cp1252", "sep=;\n"), ("\t", "utf-16", "Marks\n\n")],
)
@pytest.mark.parametrize(
    "text, sender, row, column",
    [
        (CANVAS, Sender("Canvas", "x", "12"), 4, 6),
        (MOODLE, Sender("Moodle", "Sam Roe", "12"), 2, 5),
        (GERMAN, Sender("Moodle", "Teilnehmer_in", "12"), 2, 3),
        (GITHUB, Sender("GitHub Classroom", "week-sam", "sam"), 2, 2),
    ],
    ids=["Canvas", "Moodle", "German", "GitHub"],
)
def test_a_gradebook_as_a_spreadsheet_saves_it(
    fill, text, sender, row, column, delimiter, encoding, above
):
    csv.writer(saved := io.StringIO(), delimiter=delimiter).writerows(expected := rows_of(text))
    expected[row][column] = "10.00"
    assert fill((above + saved.getvalue()).encode(encoding), sender, column="8") == expected


def test_a_moodle_teams_number_is_not_taken_for_a_participants(fill):
    rows = fill(MOODLE.encode(), Sender("Moodle", "Team A", "11"))
    assert [row[5] for row in rows[1:]] == ["", "10.00", "10.00"]
    assert fill.pages == [[f"Team A_{n}_assignsubmission_file_feedback.html" for n in (12, 13)]]


def test_without_moodles_worksheet_no_page_is_packed_for_upload(forward, tmp_path):
    shutil.copytree(forward.path.parent, tmp_path / "room" / "Team A_11_assignsubmission_file")
    report = grade(tmp_path / "room", WEEK, feedback_folder=tmp_path / "pages")
    assert "add --gradebook" in report and not (tmp_path / "pages.zip").exists()
    assert len(list(tmp_path.glob("pages/*.html"))) == 1


def test_a_gradebook_is_not_marked_out_of_lessons_that_were_never_set(forward, tmp_path):
    shutil.copytree(forward.path.parent, tmp_path / "room" / "s@example.org")
    (book := tmp_path / "book.csv").write_text(MOODLE, encoding="utf-8")
    with pytest.raises(ClassroomError, match=r"did not hand in lessons P1.* --lessons 03\.$"):
        grade(tmp_path / "room", gradebook_path=book)
    assert not (tmp_path / "book-marked.csv").exists()


def test_moodles_worksheet_says_who_was_late(fill):
    fill(MOODLE.encode(), Sender("Moodle", "Zoë Doe", "11"), Sender("Moodle", "Sam Roe", "12"))
    assert [rows[0].late for rows in fill.matches] == [True, False]


def test_no_mark_is_given_by_guess(fill):
    twice = Sender("Moodle", "Sam", "12"), Sender("Moodle", "Samuel", "12")
    assert fill(MOODLE.encode(), Sender("Moodle", "Al Poe", "99"), *twice) == rows_of(MOODLE)


@pytest.mark.parametrize(
    "content, words",
    [
        (MOODLE.encode(), "IDs are unrelated"),
        (CANVAS.replace("20.00,(", ",(").encode(), "no Points Possible"),
        (b"PK\x03\x04", "Save it as CSV"),
        (b"name,mark\nann,3\n", "not a gradebook"),
        (b"", "not a gradebook"),
    ],
)
def test_a_gradebook_that_will_not_do_is_refused(fill, content, words):
    with pytest.raises(ClassroomError, match=words):
        fill(content, Sender("Canvas", "x", "12"), column="8")


@pytest.mark.parametrize("name", ["=A1", "+1", "-1", "@x", " =A1", "007", "1e5", "3-4"])
def test_names_stay_text(name, syllabus):
    text = table([Marks(Submission(name, {}))], Scheme(syllabus, {}))
    assert text.splitlines()[1].startswith(f'"\'{name}",')


def test_control_characters_are_spelt_out(syllabus):
    text = table([Marks(Submission("a\x1b\n", {}))], Scheme(syllabus, {}))
    assert text.splitlines()[1].startswith(r'"a\x1b\n",')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1251"])
def test_the_report_shows_how_a_gradebook_that_is_not_unicode_was_read(fill, encoding):
    fill(CANVAS.replace("Zoë", "Зоя").encode(encoding), Sender("Canvas", "x", "12"), column="8")
    assert ("CSV UTF-8" in "".join(fill.lines)) == (encoding == "cp1251")
