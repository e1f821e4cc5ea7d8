"""The live edition's pages: each lesson with its editors and labs, and the scripts for them."""

import html
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt

from course_tools import labs
from course_tools.checker.catalogue import EXERCISES
from course_tools.ipynb import EXERCISE
from course_tools.site import front
from course_tools.site.lessons import Writer
from course_tools.site.live import packs
from course_tools.site.live.lesson import DOWNLOAD, TALLY, LiveLesson
from course_tools.site.live.preparing import Preparer
from course_tools.site.markup import Html, Page
from course_tools.source import Source

STYLES = [Path(labs.__file__).with_name("widget.css"), Path(__file__).with_name("live.css")]
HINT = MarkdownIt("zero").enable("backticks")

WHAT_IS_LIVE = """\
**The exercises and the labs on this page are live**, and your answers are kept in this browser.
To keep a copy that is yours, press **Download my notebooks** near the foot of the page.
The other cells cannot be run here: they show the results that the course's own code gave."""

ABOUT = """\
## What is live here

**The exercises and the labs run in your browser**, on the same Python as the notebooks. It loads
when you first press Check or touch a lab. The other cells show their stored results. To run or
change those, or to use your own pictures, install the course.

Your answers are kept in this browser, and are sent nowhere. Download them as notebooks to keep a
copy, to hand them in, or to go on in Jupyter."""
CREDITS = f'<p class="note"><a href="{packs.FOLDER}/licences.txt">Licences</a></p>'


class LiveEdition:
    def __init__(self, source: Source, writer: Writer) -> None:
        self.source, self.writer, self.packs = source, writer, packs.Packs()
        student = packs.student_edition(source)
        self.script = self.packs.add_script(student)
        self.style = self.packs.add("live.css", b"\n".join(map(Path.read_bytes, STYLES)))["url"]
        self.preparer = Preparer(packs.beside_the_lessons(student))
        paths = source.lessons.values()
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            lessons = pool.map(lambda path: LiveLesson(path, source, self.preparer), paths)
            self.lessons = dict(zip(paths, lessons, strict=True))
        self.not_live: list[str] = []  # a line of HTML for each lesson that has such parts

    def lesson_page(self, path: Path) -> Page:
        lesson = self.lessons[path]
        page = self.writer.page(path.stem, lesson.notebook, lesson.show)
        notice = self.writer.markdown.html(WHAT_IS_LIVE)
        if parts := ", ".join(lesson.not_live()):
            notice += f"<p>These need the installed course: {parts}.</p>"
            link = f'<a href="{quote(path.stem)}.html">{html.escape(page[0].text)}</a>'
            self.not_live.append(f"<li>{link}: {parts}</li>")
        page.insert(1, Html(f'<div class="what-is-live">{notice}</div>', searchable=False))
        if not any(map(TALLY.search, lesson.stubs)):
            page.append(lesson.tally())
        scripts = self._scripts(path.name[:2], lesson.stubs, lesson.found, lesson.solutions())
        return [*page, Html(scripts, searchable=False)]

    def front_lab(self) -> str:
        return '<div class="live-lab" data-cell="0"></div>'

    def about(self) -> Page:
        """The end of the front page. Call it after `lesson_page`, which fills `not_live`."""
        cells = [front.LAB] if self.source.is_course else []
        found = self.preparer.prepare("the front page", cells, {})
        parts = (
            f"<p>These few parts need the installed course:</p><ul>{''.join(self.not_live)}</ul>"
        )
        closing = DOWNLOAD + (parts if self.not_live else "") + CREDITS
        closing += self._scripts("index", cells, found, {})
        return [*self.writer.markdown.blocks(ABOUT), Html(closing, searchable=False)]

    def _scripts(
        self, key: str, cells: list[str], found: dict[int, Any], solutions: dict[str, str]
    ) -> str:
        """The tags that load page.js, and that describe the page to it."""

        def add(name: str, content: bytes) -> dict[str, Any]:
            return self.packs.add(f"{key}-{name}.bin", packs.packed(content))

        def from_page(name: str, text: str) -> str:
            return f"{packs.FOLDER}/{add(name, text.encode('utf-8'))['url']}"

        def hints(name: str) -> list[str]:
            task = self.source.exercises.get(name) or EXERCISES[name]
            return [HINT.renderInline(hint) for hint in task.hints]

        exercises = [
            {
                "cell": i,
                "names": names,
                "hints": [hint for name in names for hint in hints(name)],
                "solved": names[0] in solutions,
                "missing": found[i].get("missing"),
            }
            for i, cell in enumerate(cells)
            if (names := EXERCISE.findall(cell))
        ]
        live_labs = [
            {
                "cell": i,
                "call": lab["call"],
                "uses": lab["uses"],
                "pack": add(f"lab-{i}", lab["pack"]),
                "first": from_page(f"frame-{i}", lab["first"]),
            }
            for i, lab in found.items()
            if "first" in lab
        ]
        description = {
            # The course's exercises have the same names everywhere. An instructor's may not.
            "scope": "course" if self.source.is_course else None,
            "cells": cells,
            "exercises": exercises,
            "labs": live_labs,
            "solutions": from_page("solutions", json.dumps(solutions)) if solutions else None,
        }
        inert = json.dumps(description).replace("<", r"\u003c")
        return (
            f'<link rel="stylesheet" href="{packs.FOLDER}/{self.style}">'
            f'<script type="application/json" id="lesson">{inert}</script>'
            f'<script type="module" src="{packs.FOLDER}/{self.script}"></script>'
        )
