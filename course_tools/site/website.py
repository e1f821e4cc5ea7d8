"""The files of the HTML edition and of the live edition."""

from course_tools.classroom import editions
from course_tools.classroom.companions import companions
from course_tools.site import front
from course_tools.site.generator import generate
from course_tools.site.lessons import Writer, as_stored
from course_tools.site.live.edition import LiveEdition
from course_tools.site.markup import Markdown, Page
from course_tools.site.outputs import Outputs
from course_tools.site.recording import recorded_lab
from course_tools.source import Source


def site_files(source: Source, live: bool) -> dict[str, bytes]:
    """Each file of the site, by its path in the site's folder."""
    paths = {path.stem: path for path in source.lessons.values()}
    files = companions(source)
    markdown = Markdown([*paths, "glossary"], set(files))
    writer = Writer(markdown, Outputs(markdown))
    solved = {name: editions.solved(path, source) for name, path in paths.items()}

    pages: dict[str, Page]
    if live:
        edition = LiveEdition(source, writer)
        pages = {name: edition.lesson_page(path) for name, path in paths.items()}
        lab, about = edition.front_lab(), edition.about()
        files |= edition.packs.files
    else:
        pages = {name: writer.page(name, solved[name], as_stored) for name in paths}
        lab, recording = recorded_lab() if source.is_course else ("", {})
        about = markdown.blocks(front.SOLVED + (front.RECORDED if lab else ""))
        files |= recording

    lessons = {name: front.Lesson(name, pages[name][0].text, solved[name]) for name in paths}
    pages["index"] = front.front_page(source, lessons, markdown, lab, about)
    pages["glossary"] = markdown.blocks(
        editions.without_dangling_links(editions.glossary_text(), source)
    )
    menu = front.parts(source) | {"Reference": ["glossary"]}
    return files | writer.outputs.files | generate(front.title(source), pages, menu)
