"""Help on request: hints one at a time, and the solution."""

import ast
import inspect
import re
import textwrap
from collections import Counter

from course_lib.exercises.definition import Exercise
from course_tools.checker.catalogue import find
from course_tools.checker.keys import Sealed
from course_tools.checker.verdicts import printable

_asked: Counter[str] = Counter()


def hint(name: str | Exercise) -> None:
    """Print one more hint than last time. Each gives away a little more."""
    task = find(name)
    _asked[task.name] += 1
    for number, text in enumerate(task.hints[: _asked[task.name]], 1):
        line = f"Hint {number} of {len(task.hints)}: {text}"
        print(printable(textwrap.fill(line, 94, subsequent_indent="  ")))
    if _asked[task.name] < len(task.hints):
        print(f'Run hint("{task.name}") again for the next one.')
    elif isinstance(task, Sealed):
        print("That was the last hint.")
    else:
        print(f'That was the last hint. solution("{task.name}") shows the course\'s answer.')


def solution(name: str | Exercise) -> None:
    """Print the course's answer, in a form that runs in the lesson."""
    task = find(name)
    if isinstance(task, Sealed):
        print(
            f'{task.name} is set by your instructor, who has its solution. Try hint("{task.name}").'
        )
    else:
        print(printable(solution_source(task)))


def solution_source(task: Exercise) -> str:
    """The reference under the exercise's name, without type names that lessons do not import."""
    source = textwrap.dedent(inspect.getsource(task.reference))
    source = re.sub(r" +# type: ignore.*", "", source)
    top, lines = ast.parse(source).body[0], source.splitlines()
    assert isinstance(top, ast.FunctionDef | ast.ClassDef)
    definitions = [node for node in ast.walk(top) if isinstance(node, ast.FunctionDef)]
    for node in sorted(definitions, key=lambda node: -node.lineno):
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        above = range(node.lineno - 1, node.body[0].lineno - 1)
        colon = max(i for i in above if re.match(r"[^#]*:\s*(#|$)", lines[i]))
        header = f"{' ' * node.col_offset}def {node.name}({ast.unparse(node.args)}):"
        lines[node.lineno - 1 : colon + 1] = [header]
    lines[top.lineno - 1] = lines[top.lineno - 1].replace(f" {top.name}", f" {task.name}", 1)
    return "\n".join(lines[top.lineno - 1 :])
