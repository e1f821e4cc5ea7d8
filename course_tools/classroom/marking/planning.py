"""Finding the answers in a notebook, and the program to run for each."""

import ast
import re
from collections.abc import Callable, Collection, Iterator, Sequence

from course_tools.checker.judging import still_a_stub
from course_tools.checker.verdicts import Verdict
from course_tools.classroom.marking.dependencies import Dependencies
from course_tools.classroom.marking.programs import Step, with_notes
from course_tools.classroom.marking.statements import Statement, parse_cells


class Answers:
    """The answers in a notebook to the exercises in `names`, and what each one needs.

    `given` is the cells that were handed out. For exercises in `sealed`, nothing can stand in.
    """

    def __init__(
        self,
        cells: Sequence[str],
        file: str,
        given: Sequence[str],
        names: Collection[str],
        sealed: Collection[str] = (),
        scripts: str = "",
    ) -> None:
        self.names, self.sealed = names, sealed
        self.statements, self.broken = parse_cells(list(cells), file)
        original = parse_cells(list(given), "the lesson")[0]
        # An answer that has lost its decorator is known by its name, unless the course wrote it.
        ours = {s.code.text for s in original if s.code.name and not s.exercise}
        for s in self.statements:
            if s.exercise not in names:
                is_theirs = s.code.name in names and s.code.text not in ours
                s.exercise = s.code.name if is_theirs and not s.exercise else None
        self.dependencies = Dependencies(self.statements, original, scripts)
        self.passed: set[Statement] = set()
        self.stubs = {s.code.text for s in original if s.exercise and is_stub(s.code.node)}

    def program(self, answer: Statement) -> list[Step]:
        def runs(statement: Statement) -> bool:
            return statement in self.passed or statement.exercise in self.sealed

        def step(statement: Statement) -> Step:
            if statement is answer or not statement.exercise:
                return Step(statement, "answer" if statement is answer else "plain")
            return Step(statement, "passed" if runs(statement) else "replaced")

        return [step(statement) for statement in self.dependencies.program(answer, runs)]

    def verdicts(self, judge: Callable[[str, list[Step]], Verdict]) -> Iterator[Verdict]:
        for cell, why in self.broken.items():
            named = re.findall(r"""(?:^\s*(?:def|class)\s+|@exercise\(\s*["'])(\w+)""", cell, re.M)
            yield from (Verdict(n, "wrong", why, "syntax error") for n in named if n in self.names)
        for answer in self.statements:
            if answer.exercise and answer.code.text in self.stubs:  # It need not be run.
                yield still_a_stub(answer.exercise)
            elif answer.exercise:
                result = judge(answer.exercise, self.program(answer))
                # In the lesson too, a looped answer gives way while a later one is checked.
                if result.passed and not result.is_looped:
                    self.passed.add(answer)
                if result.mistake == "raises NameError":  # The name may be in a broken cell.
                    result = with_notes(result, self.broken.values())
                yield result


def is_stub(node: ast.stmt) -> bool:
    """Whether this is a function that only raises NotImplementedError."""
    if not isinstance(node, ast.FunctionDef):
        return False
    body = node.body[1:] if ast.get_docstring(node) else node.body
    return [ast.unparse(line) for line in body] == ["raise NotImplementedError"]
