"""An instructor's own lessons, from examples/week5."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from course_lib import EXERCISES, verdict
from course_tools.checker.encoding import CannotEncode, decode, encode
from course_tools.checker.keys import answer_key
from course_tools.checker.sealing import seal, unseal
from course_tools.classroom.contents import CONTENTS, update_contents
from course_tools.classroom.editions import SOLUTION, code_stub
from course_tools.classroom.folders import export
from course_tools.classroom.marking.grading import grade
from course_tools.classroom.resetting import reset
from course_tools.source import COURSE, ROOT, Source, SourceError

LESSON, CHECKS = "01_huber_loss.ipynb", "checks/losses.py"
GRADIENT = "return np.minimum(np.maximum(errors, -delta), delta) / errors.size"


@pytest.fixture
def source(tmp_path):
    return Source(shutil.copytree(ROOT / "examples" / "week5", tmp_path / "week5"))


@pytest.fixture
def handout(source, tmp_path):
    export(tmp_path / "class" / "Ann", "student", source)
    return tmp_path / "class" / "Ann"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def run_in(folder, code):
    imports = "import numpy as np\nfrom course_lib import exercise, hint, solution, tally\n"
    command = [sys.executable, "-X", "utf8", "-c", imports + code]
    return subprocess.check_output(command, cwd=folder, encoding="utf-8")


def test_the_handout_holds_no_solution_and_yet_names_mistakes(source, handout):
    files = {p.relative_to(handout).as_posix(): p for p in handout.rglob("*") if p.is_file()}
    assert files.keys() == {".course.json", LESSON, "glossary.ipynb", "checks/01_huber_loss.json"}
    for code in (b"np.clip", b"size**2", b"errors**2", b"rng.integers"):
        assert not any(code in files[name].read_bytes() for name in files if "glossary" not in name)
    shutil.rmtree(source.folder)
    printed = run_in(
        handout,
        "@exercise('huber_gradient')\ndef wrong(e, d):\n    return np.clip(e, -d, d)\n"
        "print('goes on with', wrong(np.array([5.0, 5.0]), 1))\n"
        f"@exercise('huber_gradient')\ndef right(errors, delta):\n    {GRADIENT}\n"
        "hint('huber'); solution('huber'); tally('01')",
    )
    for words in (
        "Each slope is N times too large",
        "goes on with [1. 1.]",
        "✓ huber_gradient is right",
        "Hint 1 of 2",
        "huber is set by your instructor",
        "Lesson 01: 1 of 2 right",
    ):
        assert words in printed


def test_the_instructor_can_run_the_source_itself(source):
    assert "np.clip" in run_in(source.folder, "solution('huber_gradient')")


def test_a_table_of_the_visible_answers_earns_nothing(source, handout, open_lesson):
    seen = answer_key(source.exercises["huber"], 0).expected
    table = {tuple(case.args[0].tolist()): float(seen[case].value) for case in seen}
    lesson = open_lesson(handout, "01")
    lesson.answer("huber", f"return {table}.get(tuple(errors), 0.0)")
    lesson.answer("huber_gradient", GRADIENT)
    assert "2 of 2 exercises passed, for 3 of 3 points" in grade(handout)
    assert "  2 of 3  Ann" in grade(handout.parent, source)
    assert "name that with --from" in grade(handout.parent)


def test_a_learner_need_not_hand_in_the_sources_other_files(source, handout, open_lesson):
    (source.folder / "tools.py").write_text("from numpy import clip as limit", encoding="utf-8")
    answer = "import tools\nreturn tools.limit(errors, -delta, delta) / errors.size"
    open_lesson(handout, "01").answer("huber_gradient", answer)
    assert "  2 of 3  Ann" in grade(handout.parent, source)


def test_the_learners_commands_keep_to_the_handout(handout, open_lesson):
    fresh = (handout / LESSON).read_bytes()
    open_lesson(handout, "01").answer("huber_gradient", GRADIENT)
    export(handout, "student")
    update_contents(handout)
    assert [path.name for path in handout.glob("??_*")] == [LESSON]
    assert "1 of 2 exercises are right" in (handout / CONTENTS).read_text(encoding="utf-8")
    reset(handout, "1")
    assert (handout / LESSON).read_bytes() == fresh


def test_a_source_may_hold_the_courses_lessons_and_other_files(source, tmp_path):
    shutil.copy(COURSE.lessons["03"], source.folder / "02_forwards.ipynb")
    for name in ("data/table.csv", "draft.ipynb", "class/Ann/x.ipynb", "class/marks.csv"):
        (source.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (source.folder / name).write_bytes(b"1,2")
    for name in ("backup.zip", "01_huber_loss.pdf"):
        (source.folder / name).touch()
    (source.folder / "tools.py").write_text('DATA = Path("data")', encoding="utf-8")
    (source.folder / "feedback").mkdir()
    for name in ("marks.csv", "feedback/Ann_feedback.html"):
        (source.folder / name).touch()
    report = export(tmp_path / "answers", "solved", source)
    assert ": data, tools.py." in report and "backup.zip, feedback, marks.csv." in report
    assert not (tmp_path / "answers" / "feedback").exists()
    others = {path.name for path in (tmp_path / "answers").rglob("*.csv")}
    assert others == {"table.csv"} and not (tmp_path / "answers" / "draft.ipynb").exists()
    assert not [*tmp_path.glob("answers/*.zip"), *tmp_path.glob("answers/*.pdf")]
    count = 2 + len(COURSE.only("3").exercises)
    assert f"{count} of {count} exercises passed" in grade(tmp_path / "answers", source)


@pytest.mark.parametrize(
    "file, old, new, words",
    [
        (LESSON, "size**2 / 2", "size**2", "its own solution fails"),
        (LESSON, "    ### END SOLUTION", "", "must come in pairs"),
        (LESSON, " SOLUTION", "", "would be handed out solved"),
        (LESSON, '(\\"huber\\")', '(\\"hubert\\")', "which no file"),
        (LESSON, "Save this", "return np.clip(errors, -delta, delta) / len(errors)", "give away"),
        (LESSON, '"cells"', "cells", "damaged"),
        (CHECKS, '"huber_gradient",', '"huber",', "Two exercises are called"),
        (
            CHECKS,
            "    def errors(",
            "    rng = np.random.default_rng(0)\n    def errors(",
            "same whatever",
        ),
        (CHECKS, "numbers(rng, 1)", "np.random.rand(1)", "from run to run"),
        (CHECKS, "size = np.abs(errors)", "size = errors[99]", "fails on its own case"),
        (
            CHECKS,
            "points=2,",
            "observe=lambda f, *a: {'x': f(*a) - huber(*a)},",
            "would carry huber",
        ),
        (CHECKS, "import numpy as np", "import numpy as", "cannot be run"),
    ],
)
def test_a_fault_is_reported_at_export_with_its_file(source, tmp_path, file, old, new, words):
    edit(source.folder / file, old, new)
    with pytest.raises(SourceError, match=words) as caught:
        export(tmp_path / "handout", "student", source)
    assert file.rpartition("/")[2] in str(caught.value)
    assert not (tmp_path / "handout").exists()


@pytest.mark.parametrize("file", [CHECKS, LESSON])
def test_a_solution_in_a_file_beside_the_lessons_is_not_handed_out(source, tmp_path, file):
    shutil.copy(source.folder / file, source.folder / "notes.txt")
    with pytest.raises(SourceError, match="notes.txt would give away the solution of huber\\."):
        export(tmp_path / "handout", "student", source)


def test_values_come_back_from_json_as_they_were():
    scale = 3
    values = [np.float32(2), np.eye(2, dtype=np.uint8), {(1, 2): {3}}, b"\0", -np.inf, range(3)]
    functions = [lambda x, k=2: k * x, lambda x: scale * np.abs(x)]
    back, (twice, thrice), rng = decode(
        json.loads(json.dumps(encode([values, functions, np.random.default_rng(1)], ())))
    )
    assert repr(back) == repr(values)
    assert (twice(-1), thrice(-1), rng.random()) == (-2, 3, np.random.default_rng(1).random())
    with pytest.raises(CannotEncode):
        encode(functions, None)


@pytest.mark.parametrize(
    "name",
    ["softmax", "numerical_gradient", "multiply", "affine_backward", "sample_batch", "sgd_step"],
)
def test_a_sealed_exercise_names_the_same_mistakes(name):
    task = EXERCISES[name]
    sealed = unseal(json.loads(json.dumps(seal(task, [0]))))
    assert task.mistakes
    for mistake in task.mistakes:
        assert verdict(sealed, mistake.examples[0]).mistake == mistake.name


def test_a_class_whose_whole_body_is_the_gap_is_not_attempted():
    gap = (
        "    ### BEGIN SOLUTION\n    def forward(self, x):\n        return x\n    ### END SOLUTION"
    )
    names = {}
    exec(SOLUTION.sub(code_stub, f"class Mine:\n{gap}"), names)
    assert verdict("relu", names["Mine"]).status == "not attempted"
    assert "raise" in SOLUTION.sub(code_stub, f"class Other:\n    pass\ndef mine():\n{gap}")
