"""Which of a notebook's statements an answer depends on.

Running a whole notebook would take minutes. So each name that an answer uses is traced to where it
was set, and to everything since then that could have altered its value. In doubt, a statement runs.
"""

import ast
import builtins
import re
import sys
from collections.abc import Callable
from functools import cached_property

from course_tools.classroom.marking.statements import IMPORTS, Code, Statement

LIBRARIES = {"course_lib", "course_tools", "matplotlib", "numpy", *sys.stdlib_module_names}


class Dependencies:
    """`given` is the lesson as it was handed out. `scripts` is the text of the .py files by it."""

    def __init__(self, notebook: list[Statement], given: list[Statement], scripts: str) -> None:
        self.notebook, self.given, self.scripts = notebook, given, scripts
        self.position = {statement: i for i, statement in enumerate(notebook)}
        self.cell_ends = {statement.place: i + 1 for i, statement in enumerate(notebook)}
        self.courses_own = {statement.code.text for statement in given}

    @cached_property
    def alterable(self) -> set[str]:
        """The names of objects that a call could alter, unlike a number, a function or numpy."""
        return {name for s in self.notebook if can_be_altered(s.code) for name in s.code.binds}

    @cached_property
    def changers(self) -> dict[str, list[Statement]]:
        """For each name, the statements that may set it or alter its object, in order."""
        found: dict[str, list[Statement]] = {}
        for statement in self.notebook:
            for name in statement.code.binds | self.altered_by(statement.code):
                found.setdefault(name, []).append(statement)
        return found

    def altered_by(self, code: Code) -> set[str]:
        """What running this may alter, itself or through the functions that it calls."""
        if code.name and not getattr(code.node, "decorator_list", None):
            return set()
        # The course's own cells call functions only to train and draw, which no answer needs.
        if code.text in self.courses_own:
            return set() if code.name else code.stores_into
        names, reached = set(), [code]
        for one in reached:
            names |= (one.stores_into | one.hands_over & self.alterable) & one.reads
            names |= one.binds_when_called | one.files
            called = (s.code for s in self.notebook if s.code.name and s.code.name in one.reads)
            reached += [other for other in called if other not in reached]
        for other in reversed(self.notebook):  # After `b = a`, to alter b is to alter a.
            if other.code.binds & names:
                names |= other.code.shares & self.alterable
        return names

    def reads(self, code: Code) -> set[str]:
        if code.sets_any_name and re.search(r"exec\(|'-i ", code.text):
            # The code that it runs sees the notebook's names.
            written = (s.code.text.replace("\\n", " ") for s in self.notebook if s.code.files)
            return code.reads | {*re.findall(r"\w+", " ".join([code.text, self.scripts, *written]))}
        return code.reads

    def program(self, answer: Statement, runs: Callable[[Statement], bool]) -> list[Statement]:
        """The statements to run, in order, for `answer` to be as it is at the end of its cell.

        A name is looked for above the place where it is used; then below, since cells can be run in
        any order; then in the given lesson, in case its cell was deleted. What another exercise's
        answer needs is followed only if that answer `runs`, and is not replaced by the course's.
        """
        end = self.cell_ends[answer.place] if answer.code.name else self.position[answer] + 1
        program: list[Statement] = []
        turn: dict[Statement, int] = {}
        unknown: set[str] = set()

        def add(statement: Statement, wanted_at: int) -> None:
            if statement in turn:
                return
            at = self.position.get(statement, -1)
            # What stands above keeps its order. What stands below runs when it is wanted.
            turn[statement] = at if at < end else wanted_at
            if statement is answer or not statement.exercise or runs(statement):
                # A function looks its names up when it is called, and its defaults when defined.
                # An earlier answer keeps what they meant at the end of its own cell.
                called = {max(at, end), self.cell_ends.get(statement.place, end)}
                moments = {at, *called} if statement.code.name else {at}
                for name in sorted(self.reads(statement.code)):
                    sources = self.sources(name, moments, statement)
                    if not sources:
                        unknown.add(name)
                    for source in sources:
                        add(source, turn[statement])
            program.append(statement)

        for statement in self.notebook[:end]:
            code = statement.code
            # A loop of the lesson's own that makes folders is making its example data.
            makes_data = isinstance(code.node, ast.For) and code.text in self.courses_own
            if code.sets_any_name or (code.sets_the_scene and not makes_data):
                add(statement, -1)
        add(answer, -1)
        if any(name.isidentifier() and not hasattr(builtins, name) for name in unknown):
            for statement in self.notebook[end:]:
                if statement.code.sets_any_name:
                    add(statement, -1)
        return sorted(program, key=turn.__getitem__)

    def sources(self, name: str, moments: set[int], reader: Statement) -> list[Statement]:
        """The statements that make `name` what it is at these positions in the notebook."""
        changers = self.changers.get(name, [])
        found = []
        for at in sorted(moments):
            found += since_defined(name, [s for s in changers if self.position[s] < at])
        is_known = hasattr(builtins, name) or any(self.sets(s, name) for s in found)
        if is_known or not name.isidentifier():
            return found
        below = [s for s in changers if self.position[s] >= max(moments) and s is not reader]
        starts = [i for i, statement in enumerate(below) if self.sets(statement, name)]
        if starts:
            return below[starts[0] : starts[1] if starts[1:] else None]
        return since_defined(name, [s for s in self.given if name in s.code.binds]) + found

    def sets(self, statement: Statement, name: str) -> bool:
        """Whether a statement that changes a name can bring it into being."""
        return name in statement.code.binds or name not in statement.code.reads


def since_defined(name: str, changers: list[Statement]) -> list[Statement]:
    last = max((i for i, s in enumerate(changers) if name in s.code.defines), default=0)
    return changers[last:]


def can_be_altered(code: Code) -> bool:
    if isinstance(code.node, IMPORTS):
        return not code.modules & LIBRARIES
    if isinstance(code.node, ast.Assign) and isinstance(code.node.value, ast.Constant):
        return bool(code.files)  # A constant cannot be altered, but a file that it names can.
    return not isinstance(code.node, ast.FunctionDef)
