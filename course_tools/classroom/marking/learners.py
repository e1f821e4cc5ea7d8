"""Telling the learners apart in what was handed in.

A learner is whoever a platform names, or else a folder that holds notebooks. Work that may be two
people's is never pooled: it gets a row each.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from course_tools.classroom.marking.entries import NOTEBOOKS, Entry
from course_tools.classroom.marking.platforms import Sender, uploads
from course_tools.classroom.marking.submissions import Submission, lesson_in_name, read_notebook
from course_tools.classroom.marking.syllabus import Syllabus
from course_tools.classroom.record import USUAL

TOP = PurePosixPath()
# Words in the name of a file or folder that say which piece of work it is, and not whose.
PIECE = r"(week|wk|lesson|part|hw|homework|assignment|lab|exercise|attempt|try)s?[ _-]*\d{0,2}"
VERSION = r"(copy( of)?|old|older|new|final|fixed|backups?|draft|fresh|done|solved|v)[ _-]*\d{0,2}"
NOT_A_PERSON = re.compile(rf"(?<![^\W_])({PIECE}|{VERSION})(?![^\W_])", re.I)
MAY_BE_ANOTHER = (
    "This may be someone else's work than the rest of {}, so it has a row of its own. If it is "
    "not, keep one copy of each lesson there, side by side."
)


@dataclass
class Roll:
    """The learners, and the entries among them that are no one's work."""

    learners: list[Submission] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)
    alone: bool = False  # Whether this is a learner's own folder, as opposed to a class's.


def take_roll(top: Entry, syllabus: Syllabus) -> Roll:
    if top.children is None or top.fault:
        return Roll([submission(top.name, [top])], alone=True)
    roll = Finder(syllabus).in_folder(top, TOP)
    if len(roll.learners) == 1 and not (only := roll.learners[0]).sender:
        if only.name in (".", USUAL):
            only.name = top.name
        roll.alone = top.is_archive or only.name == top.name
    for learner in roll.learners:
        learner.name = top.name if learner.name == "." else learner.name
    return roll


def submission(name: object, entries: list[Entry]) -> Submission:
    files: dict[PurePosixPath, Entry] = {}
    for path, file in (found for entry in entries for found in entry.files(TOP)):
        files[f"{len(files)}" / path if path in files else path] = file  # Uploads can share a name.
    return Submission(str(name), files)


def lessons_handed_in(learner: Submission, syllabus: Syllabus) -> set[str]:
    return {key for entry in learner.files.values() for key in Finder(syllabus).lessons(entry)}


class Finder:
    """Finds the learners in a tree of entries, by the lessons of which it holds copies."""

    def __init__(self, syllabus: Syllabus) -> None:
        self.syllabus = syllabus

    def in_folder(self, folder: Entry, at: PurePosixPath) -> Roll:
        """The learners in a folder, named by their paths. `at` is the folder's own."""
        children = [child for child in folder.children or () if not is_feedback(child)]
        named = {} if folder.has_record else uploads(folder.name, [c.name for c in children])
        if folder.is_archive and len(children) == 1 and children[0].children and not named:
            inner = self.in_folder(children[0], at)  # It is the folder that was packed.
            if len(inner.learners) > 1 or at != TOP:
                return inner

        by_sender: dict[Sender, list[Entry]] = defaultdict(list)
        pages: dict[Sender, str] = {}
        for child in children:
            if upload := named.get(child.name):
                by_sender[upload.sender].append(replace(child, name=upload.file))
                pages.setdefault(upload.sender, upload.page)
        roll = Roll(
            [
                replace(submission(sender.name, entries), sender=sender, page=pages[sender])
                for sender, entries in by_sender.items()
            ]
        )
        others = [child for child in children if child.name not in named]
        self.add_unnamed(roll, folder, others, at)
        return roll

    def add_unnamed(
        self, roll: Roll, folder: Entry, entries: list[Entry], at: PurePosixPath
    ) -> None:
        """Add the learners among the entries that no platform has named.

        A folder is a home if `course start` or `course export` made it, and so has one owner.
        """
        is_home = folder.has_record or any(entry.name.startswith("glossary.") for entry in entries)
        loose = [entry for entry in entries if entry.is_notebook and self.lessons(entry)]
        inner = [e for e in entries if e.children is not None and self.lessons(e)]
        rest = [entry for entry in entries if not any(entry is work for work in loose + inner)]
        found = [self.in_folder(entry, at / entry.name) for entry in inner]

        own, apart = self.sort_loose(loose, is_home, is_top=at == TOP)
        if roll.learners:  # Beside a platform's files, a loose notebook is nobody's for certain.
            own, apart = [], loose
        has_work = own or inner or any(entry.is_notebook for entry in rest)
        if has_work and not (apart or roll.learners) and self.are_parts(inner, found, own, is_home):
            roll.learners.append(submission(at, entries))  # It is all one person's.
            return
        if not (loose or roll.learners or at == TOP) and len(found) == len(found[0].learners) == 1:
            # One folder inside another. A module beside it is the same person's.
            only = found[0].learners[0]
            roll.learners.append(only if only.sender else submission(only.name, entries))
            return

        # There may be several people here, so each piece of work gets a row.
        if at == TOP and not is_home and len(own) == 1:  # A lone notebook goes by its own name.
            own, apart = [], own
        helpers = [entry for entry in rest if own and (is_home or entry.children is None)]
        if own:
            roll.learners.append(submission(at, own + helpers))
        for entry in apart:
            roll.learners.append(submission(at / entry.name, [entry]))
        has_sections = any(len(its.learners) > 1 for its in found)
        for entry, its in zip(inner, found, strict=True):
            if len(its.learners) == 1 and not (only := its.learners[0]).sender:
                full = only.name.removesuffix(f"/{USUAL}")
                only.name = full if has_sections else str(at / entry.name)
            roll.learners += its.learners
            roll.strays += its.strays
        if own and (at != TOP or is_home):
            for learner in roll.learners[1:]:
                learner.notes.append(MAY_BE_ANOTHER.format(folder.name))
        for entry in rest:  # A folder with no lessons is a learner who has handed in nothing.
            if entry.children is None and not (entry.is_notebook or entry.fault):
                roll.strays += [] if own and is_home else [str(at / entry.name)]
            elif not (own and is_home):
                roll.learners.append(submission(at / entry.name, [entry]))

    def sort_loose(
        self, notebooks: list[Entry], is_home: bool, is_top: bool
    ) -> tuple[list[Entry], list[Entry]]:
        """The notebooks that are the folder's owner's, and those that may be other people's."""
        labels: dict[str, set[str]] = defaultdict(set)
        for entry in notebooks:
            for key in self.lessons(entry):
                # In a class's own folder even two different lessons may be two people's.
                group = "" if is_top and not is_home else key
                labels[group].add(self.label(entry, downloads=is_top and not is_home))
        if all(len(its - {""} if is_home else its) <= 1 for its in labels.values()):
            return notebooks, []
        given = [entry for entry in notebooks if entry.name in self.syllabus.files]
        own = given if is_home or not is_top else []
        return own, [entry for entry in notebooks if not any(entry is its for its in own)]

    def label(self, notebook: Entry, downloads: bool) -> str:
        """What is left of a file's name without the lesson's own, and words such as "final"."""
        name = notebook.name.lower()
        for suffix in reversed(NOTEBOOKS):
            name = name.removesuffix(suffix)
        if not downloads:  # A browser also numbers the files of different senders like this.
            name = re.sub(r"\(\d+\)", "", name)
        theirs = " ".join(self.syllabus.name_of(key) for key in self.lessons(notebook)).lower()
        own = re.split("[_ ]", theirs)
        words = re.findall(r"\(\d+\)|[^\W_]+", NOT_A_PERSON.sub(" ", name))
        return " ".join(
            word
            for word in words
            if word.zfill(2) not in own and not any(w.startswith(word) for w in own if word[5:])
        )

    def are_parts(
        self, inner: list[Entry], found: list[Roll], own: list[Entry], is_home: bool
    ) -> bool:
        """Whether these sub-folders only sort one person's work, as "week 1" and "old" do."""
        taken = [key for entry in own for key in self.lessons(entry)]
        for entry, its in zip(inner, found, strict=True):
            if len(its.learners) > 1 or its.learners[0].sender:
                return False
            holds_them = any(child.is_notebook for child in entry.children or ())
            is_version = own and re.fullmatch(VERSION, entry.name, re.I)
            is_piece = holds_them and NOT_A_PERSON.fullmatch(entry.name)
            keys = self.lessons(entry)
            if not (is_version or (is_piece or (is_home and own)) and not keys & set(taken)):
                return False
            taken += keys
        return True

    def lessons(self, entry: Entry) -> set[str]:
        """The lessons of which there is a copy in an entry. A damaged notebook is taken for one."""
        if entry.children is not None:
            return {key for child in entry.children for key in self.lessons(child)}
        if not entry.is_notebook:
            return set()
        if entry.name in self.syllabus.files:
            return {entry.name[:2]}
        if entry.lessons is None:
            try:
                notebook = read_notebook(entry)
                entry.lessons = self.syllabus.lessons_in(notebook) or {notebook.lesson} - {""}
            except ValueError:
                entry.lessons = {lesson_in_name(entry.name) or entry.name}
        return entry.lessons


def is_feedback(entry: Entry) -> bool:
    """Whether this was written by an earlier `course grade --feedback`."""
    names = [name.name for name, _ in entry.files(TOP)] if entry.children else []
    return bool(names) and all(name.endswith("_feedback.html") for name in names)
