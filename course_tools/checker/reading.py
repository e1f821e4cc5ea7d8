"""What can be told about an answer from its code, without running it."""

import ast
import dis
import inspect
import linecache
import warnings
from collections.abc import Collection, Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any


def functions(answer: Any) -> list[FunctionType]:
    """A function without its decorators, or the methods that a class defines."""
    members = vars(answer).values() if inspect.isclass(answer) else [answer]
    return [fn for fn in map(inspect.unwrap, members) if inspect.isfunction(fn)]


def namespace(answer: Any) -> dict[str, Any]:
    """The global names that the answer sees: in a notebook, the notebook's."""
    return next((fn.__globals__ for fn in functions(answer)), {})


def global_names(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in filter(inspect.iscode, code.co_consts):
        yield from global_names(inner)


def own_functions(answer: Any, but: Collection[str] = ()) -> list[FunctionType]:
    """The answer's functions, and every helper that they reach in the same notebook."""
    space, found = namespace(answer), functions(answer)
    for fn in found:  # which grows as helpers turn up
        for name in global_names(fn.__code__):
            helpers = [] if name in but else functions(space.get(name))
            found += [h for h in helpers if h.__globals__ is space and h not in found]
    return found


def names_used(answer: Any, but: Collection[str] = ()) -> set[str]:
    """The global names on which the answer depends, directly or through its helpers.

    The names in `but` are left out, and so is whatever only they lead to.
    """
    names = {name for fn in own_functions(answer, but) for name in global_names(fn.__code__)}
    return names - set(but)


def is_empty(answer: Any) -> bool:
    """Whether the body is only `pass`, `...` or a docstring. The source may not be at hand."""
    if inspect.isclass(answer) and not any(map(functions, answer.__mro__)):
        return True
    bodies = [fn for fn in functions(answer) if fn.__name__ != "__init__"]
    return bool(bodies) and all(
        step.opname in ("RESUME", "NOP", "RETURN_VALUE")
        or ("CONST" in step.opname and step.argval in (None, ...))  # its name varies by version
        for fn in bodies
        for step in dis.get_instructions(fn)
    )


def statements(code: CodeType) -> list[ast.stmt]:
    """The whole of the cell or file in which the code stands, or [] if that is not at hand."""
    return _parsed("".join(linecache.getlines(code.co_filename)))


@lru_cache(maxsize=64)
def _parsed(text: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Running the cell has given them once.
            return ast.parse(text).body
    except SyntaxError:  # a cell that was kept with its magics
        return []


def ends_its_cell(answer: Any) -> bool:
    """Whether nothing is known to run after the answer's definition, in its cell or file."""
    for fn in functions(answer)[:1]:
        for last in statements(fn.__code__)[-1:]:
            if isinstance(last, ast.FunctionDef | ast.ClassDef):
                first_line = min(node.lineno for node in [last, *last.decorator_list])
                return first_line <= fn.__code__.co_firstlineno
    return False
