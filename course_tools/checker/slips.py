"""Find a slip of notation by mending it: if one small edit makes an answer right, that was it."""

import ast
import inspect
import io
import itertools
import keyword
import re
import textwrap
import tokenize
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType

from course_lib.exercises.definition import Function
from course_tools.checker.reading import own_functions
from course_tools.checker.watching import processor_time

MOST_TRIES = 300
MOST_SECONDS = 3.0  # of processor time, for an answer that is slow as well as wrong


@dataclass(frozen=True)
class Slip:
    name: str
    message: str


# In a line of code, what matches the pattern may have been meant as the replacement.
MISSPELLINGS = {
    (r"\^", "**"): Slip(
        "^ for a power", "In Python a power is written `**`. The sign `^` compares bits."
    ),
    (r"(?<!\*)\*(?=\s*(?:[234]|0?\.5)\b(?!\s*\*\*))|(?<=\b10)\s*\*(?!\*)", "**"): Slip(
        "* for a power", "One star multiplies. A power takes two: `**`."
    ),
    (r"\*\*", "*"): Slip("** for a product", "Two stars make a power. A product takes one."),
    (r"(?<!\*)\*(?!\*)", "@"): Slip(
        "* for the matrix product", "`*` multiplies entry by entry. The matrix product is `@`."
    ),
    (r"@", "*"): Slip(
        "@ for a product of entries", "`@` is the matrix product. Entry by entry, it is `*`."
    ),
    (r"//", "/"): Slip("// for /", "`//` rounds down to a whole number. Plain division is `/`."),
    (r"(?<!/)/(?!/)", "//"): Slip(
        "/ for //", "`/` always gives a float. For a whole number, divide with `//`."
    ),
    (r"(?<![=<>!])=\s*([-+])", r"\1="): Slip(
        "=+ for +=", "`a =+ b` and `a =- b` throw away what was in a. The sign goes before the `=`."
    ),
    (r"==", "="): Slip("== for =", "`==` only asks whether two things are equal. `=` assigns."),
    (r"\b10[eE](?=-?\d)", "1e"): Slip(
        "10e for 1e", "The `e` already means 'times ten to the power', so `10e-8` is `1e-7`."
    ),
    (r"(?<=[\w)\]])(?=\()", " * "): Slip(
        "product without its *",
        "On paper, a(b + c) is a product. Python takes it for a call, so the `*` must be written.",
    ),
    (r"(\.(?:sum|mean|std|var|max|min|copy|argmax|ravel|flatten))\b(?!\()", r"\1()"): Slip(
        "method not called", "A method has been named but not called. It needs its brackets."
    ),
}
BRACKETS = Slip(
    "brackets missing",
    "The idea is right, but a pair of brackets is missing. Python works out `**` first, then `*`, "
    "`/` and `@` from left to right, then `+` and `-`, and comparisons last. So `x**1/2` is half "
    "of x, and `1/1+u` is 1 + u.",
)
OPERATORS = {"+", "-", "*", "/", "//", "%", "@", "**", "&", "|", "<", ">", "<=", ">=", "==", "!="}


def find_slip(answer: Function, is_right: Callable[[], bool]) -> tuple[Slip, str] | None:
    """The slip, and the lines that hold it. `is_right` tries the answer as it stands just then."""
    edits = ((fn, *edit) for fn in own_functions(answer) for edit in _edits(fn))
    deadline = processor_time() + MOST_SECONDS
    for fn, slip, lines, mended in itertools.islice(edits, MOST_TRIES):
        if processor_time() > deadline:
            break
        written = fn.__code__
        fn.__code__ = mended
        try:
            if is_right():
                return slip, lines
        finally:
            fn.__code__ = written
    return None


def _edits(fn: FunctionType) -> Iterator[tuple[Slip, str, CodeType]]:
    """Each edit that changes what the function means, with the code that results."""
    try:
        lines, start = inspect.getsourcelines(fn.__code__)
    except OSError, SyntaxError, tokenize.TokenError:
        return
    source = textwrap.dedent("".join(lines))
    if not (written := _definition(source)):
        return
    seen = {ast.dump(written)}
    for slip, text in _rewritings(source):
        if (node := _definition(text)) and ast.dump(node) not in seen:
            seen.add(ast.dump(node))
            pairs = enumerate(zip(source.splitlines(), text.splitlines(), strict=False), start)
            where = [f"line {n}, in {fn.__name__}:  {a.strip()}" for n, (a, b) in pairs if a != b]
            if code := _compiled(node, fn.__code__):
                yield slip, "\n".join(where), code


def _rewritings(source: str) -> Iterator[tuple[Slip, str]]:
    for (pattern, meant), slip in MISSPELLINGS.items():
        matches = [m for m in re.finditer(pattern, source) if not _in_decorator(source, m.start())]
        # Each by itself, and then all together, since a slip is often a habit.
        for chosen in [*([match] for match in matches), matches]:
            text = source
            for match in reversed(chosen):
                text = text[: match.start()] + match.expand(meant) + text[match.end() :]
            yield slip, text
    yield from ((BRACKETS, text) for text in _bracketings(source))
    if "^" in source:  # as in x^1/2
        caret = MISSPELLINGS[r"\^", "**"]
        both = Slip(caret.name, f"{caret.message} A pair of brackets is missing too.")
        yield from ((both, text) for text in _bracketings(source.replace("^", "**")))


def _in_decorator(source: str, place: int) -> bool:
    return source[source.rfind("\n", 0, place) + 1 :].startswith("@")


def _bracketings(source: str) -> Iterator[str]:
    """The source with brackets round each run of terms that operators join."""
    starts = [0, *itertools.accumulate(map(len, source.splitlines(keepends=True)))]
    tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    for i, first in enumerate(tokens):
        before = tokens[i - 1].string
        if re.fullmatch(r"\w+|[.)\]]", before) and not keyword.iskeyword(before):
            continue  # in the middle of a term
        depth, joined = 0, False
        for last, after in itertools.pairwise(tokens[i:]):
            depth += (last.string in ("(", "[", "{")) - (last.string in (")", "]", "}"))
            ended = last.string in (",", "=", ":") or keyword.iskeyword(last.string)
            if depth < 0 or last.type == tokenize.NEWLINE or (depth == 0 and ended):
                break
            joined |= depth == 0 and last.string in OPERATORS
            if depth == 0 and joined and after.string not in ("(", "[", "."):
                a, b = (starts[row - 1] + column for row, column in (first.start, last.end))
                yield f"{source[:a]}({source[a:b]}){source[b:]}"


def _definition(text: str) -> ast.FunctionDef | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(text).body[0]
    except SyntaxError:
        return None
    return node if isinstance(node, ast.FunctionDef) else None


def _compiled(node: ast.FunctionDef, like: CodeType) -> CodeType | None:
    """Code that can take the place of `like`, which means having the same free variables."""
    outer = _definition(f"def outer({', '.join(like.co_freevars)}): pass")
    assert outer
    outer.body = [ast.Global([node.name])] * (node.name not in like.co_freevars) + [node]
    try:
        with warnings.catch_warnings(action="ignore"):
            module = compile(ast.fix_missing_locations(ast.Module([outer], [])), "<edit>", "exec")
    except SyntaxError:
        return None
    inner = next(filter(inspect.iscode, module.co_consts)).co_consts
    code = next(code for code in filter(inspect.iscode, inner) if code.co_name == node.name)
    return code if code.co_freevars == like.co_freevars else None
