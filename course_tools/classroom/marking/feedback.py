"""A page of feedback for each learner, made from their own marks alone."""

import io
import re
import zipfile
from html import escape

from course_tools.checker.cards import verdict_html
from course_tools.classroom.marking.marks import Marks
from course_tools.classroom.marking.scheme import Scheme

PAGE = """\
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font-family: system-ui, sans-serif }}
body {{ max-width: 52em; margin: 2em auto; padding: 0 1em }}
body > div {{ margin: 0.5em 0 }}
</style>
<h1>{title}</h1>
{body}
</html>
"""


def page(marks: Marks, scheme: Scheme) -> bytes:
    parts = [f"<p>{escape(words)}</p>" for words in [scheme.total(marks), *scheme.notes(marks)]]
    for key, names in scheme.lessons.items():
        title = scheme.syllabus.lessons[key].title
        parts.append(f"<h2>{escape(title)}: {marks.count(names)} of {len(names)}</h2>")
        parts += [verdict_html(marks.verdicts[name]) for name in names if name in marks.verdicts]
    title = escape(f"Feedback for {marks.submission.name}")
    return PAGE.format(title=title, body="\n".join(parts)).encode("utf-8", "replace")


def pages(everyone: list[Marks], scheme: Scheme, names: list[list[str]]) -> dict[str, bytes]:
    """Each page by a file name that no other has, on any system. `names` are the platform's."""
    found: dict[str, bytes] = {}
    taken: set[str] = set()
    for marks, wanted in zip(everyone, names, strict=True):
        for name in wanted:
            own = re.sub(r"[^\w .,()-]", "_", marks.submission.name)[-60:].lstrip(". ")
            name = name or f"{own}_feedback.html"
            while name.casefold() in taken:
                name = name.replace("_feedback.html", "_other_feedback.html")
            taken.add(name.casefold())
            found[name] = page(marks, scheme)
    return found


def zipped(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():  # Undated, so that the same pages make the same file.
            info = zipfile.ZipInfo(name.encode("utf-8", "replace").decode())
            archive.writestr(info, text, zipfile.ZIP_DEFLATED)
    return content.getvalue()
