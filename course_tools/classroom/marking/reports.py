"""What `course grade` says: a learner's own progress, or a class's marks and common mistakes."""

import csv
import io
import re
import textwrap
from collections import Counter

from course_tools.checker.verdicts import Verdict
from course_tools.classroom.marking.marks import Marks
from course_tools.classroom.marking.scheme import Scheme

# These stop an answer from running at all, so the instructor sees them without opening the CSV.
MISHAPS = {"syntax error", "endless loop", "endless wait", "out of memory", "crash"}
LATE = {True: "yes", False: "no", None: ""}


def progress(marks: Marks, scheme: Scheme) -> list[str]:
    lines = []
    for key, names in scheme.lessons.items():
        done = marks.passed(names)
        line = f"{scheme.syllabus.name_of(key):<32}{len(done):>2} of {len(names)}"
        to_do = [name for name in names if name not in done]
        lines.append(f"{line}   to do: {', '.join(to_do)}" if done and to_do else line)
    for result in marks.wrong:
        lines += ["", *result.message.splitlines()]
    if notes := scheme.notes(marks):
        lines += ["", *notes]
    return [*lines, "", f"{scheme.total(marks)} Only what has been saved is marked."]


def class_summary(everyone: list[Marks], scheme: Scheme) -> list[str]:
    lines = []
    for marks in everyone:
        name, sender = marks.submission.title, marks.submission.sender
        late = ", late" if sender and sender.late else ""
        lines.append(f"{scheme.points(marks):>3g} of {scheme.possible:g}  {name}{late}")
        mishaps = [reason(result) for result in marks.wrong if result.mistake in MISHAPS]
        lines += [f"{'':13}{note}" for note in scheme.notes(marks) + mishaps]
    wrong = (result for marks in everyone for result in marks.wrong)
    mistakes = Counter(f"{result.name}: {result.mistake}" for result in wrong if result.mistake)
    if mistakes:
        lines += ["", "The most common mistakes, and how many learners made each:"]
        lines += [f"{count:>3}  {mistake}" for mistake, count in mistakes.most_common(10)]
    return lines


def reason(result: Verdict) -> str:
    """Why a mark was lost, on one line. Evidence with no words of its own is the line at fault."""
    words = " ".join([result.explanation, *(e.listing for e in result.evidence if not e.words)])
    return f"{result.name} ({result.mistake or 'wrong values'}): {textwrap.shorten(words, 240)}"


def table(everyone: list[Marks], scheme: Scheme) -> str:
    """A row for each learner: the totals, each lesson's, each exercise's status, and why."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    headings = ["learner", "passed", "out of", "points", "points possible", "id", "late"]
    writer.writerow(
        [*headings, *(f"lesson {key}" for key in scheme.lessons), *scheme.names, "notes"]
    )
    for marks in everyone:
        sender = marks.submission.sender
        number, late = (sender.id, sender.late) if sender else ("", None)
        notes = scheme.notes(marks) + [reason(result) for result in marks.wrong]
        writer.writerow(
            [as_text(marks.submission.name), marks.count(scheme.names), len(scheme.names)]
            + [round(scheme.points(marks), 6), round(scheme.possible, 6)]
            + [number if re.fullmatch(r"[1-9]\d*", number) else as_text(number), LATE[late]]
            + [marks.count(names) for names in scheme.lessons.values()]
            + [scheme.status(marks, name) for name in scheme.names]
            + [as_text(" | ".join(notes))]
        )
    return text.getvalue()


def as_text(text: str) -> str:
    """Unless it begins with a letter, a spreadsheet may take it for a formula, number or date."""
    return without_controls(text if not text or text[0].isalpha() else f"'{text}")


def without_controls(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda found: ascii(found[0])[1:-1], text)
