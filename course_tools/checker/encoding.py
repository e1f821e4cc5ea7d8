"""An exercise's inputs and results as JSON, which anyone can read and which hides nothing.

A function that a case needs, such as `observe`, goes as its source, with the names that it uses.
"""

import ast
import base64
import builtins
import inspect
import sys
from collections.abc import Collection
from functools import partial, reduce
from importlib import import_module
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from course_lib.exercises.definition import Exercise, Wrong
from course_tools.checker.reading import functions, global_names, statements

LIBRARIES = {"course_lib", "numpy", *sys.stdlib_module_names} - {"__main__"}
COLLECTIONS = {kind.__name__: kind for kind in (tuple, set, frozenset)}


class CannotEncode(ValueError):
    """The message completes the sentence "It cannot be handed out, because"."""


def encode(x: Any, secrets: Collection[CodeType] | None) -> Any:
    """`secrets` is the code that must not go along. With None, no code at all may."""

    def each(items: Any) -> list[Any]:
        return [encode(item, secrets) for item in items]

    if isinstance(x, np.ndarray | np.generic) and not x.dtype.hasobject:
        data = base64.b64encode(x.tobytes()).decode()
        return {"array": [x.dtype.str, x.shape if isinstance(x, np.ndarray) else None, data]}
    if x is None or type(x) in (bool, int, str) or (type(x) is float and np.isfinite(x)):
        return x
    match x:
        case float() | complex():
            return {"call": each([type(x), repr(x)])}
        case bytes():
            return {"bytes": x.hex()}
        case list():
            return each(x)
        case tuple() if not hasattr(x, "_fields"):
            return {"tuple": each(x)}
        case set() | frozenset():
            return {type(x).__name__: sorted(each(x), key=repr)}
        case dict() | MappingProxyType():
            return {"dict": [each(pair) for pair in x.items()]}
        case range() | slice():
            return {"call": each([type(x), x.start, x.stop, x.step])}
        case np.dtype():
            return {"call": each([np.dtype, x.str])}
        case np.random.Generator():
            return {"generator": encode(x.bit_generator.state, secrets)}
        case Wrong():
            return {"wrong": [x.name, x.message]}
        case BaseException():
            kind = next(kind for kind in type(x).__mro__ if address(kind))
            return {"error": [address(kind), str(x.args[0] if isinstance(x, KeyError) else x)]}
        case Exercise():  # An `observe` may mention its own, which holds the solution.
            return encode(SimpleNamespace(name=x.name, parts=x.parts), secrets)
        case MethodType():
            return {"call": each([getattr, x.__self__, x.__name__])}
        case partial():
            return {"partial": each([x.func, x.args, x.keywords])}
    if where := address(x):
        return {"import": where}
    if inspect.isfunction(x) or inspect.isclass(x):
        return {"source": encode_code(x, secrets)}
    slots = {name: getattr(x, name) for name in getattr(x, "__slots__", ()) if hasattr(x, name)}
    is_object = slots or hasattr(x, "__dict__")
    if is_object and not (inspect.isroutine(x) or isinstance(x, ModuleType | tuple)):
        return {"object": each([type(x), slots | getattr(x, "__dict__", {})])}
    raise CannotEncode(f"it uses a {type(x).__name__}, which cannot be written down")


def address(x: Any) -> str | None:
    """Where a learner's Python can import this from, if it can."""
    if isinstance(x, ModuleType):
        return x.__name__ if x.__name__.partition(".")[0] in LIBRARIES else None
    module = "numpy" if isinstance(x, np.ufunc) else getattr(x, "__module__", None) or ""
    name = getattr(x, "__qualname__", None) or getattr(x, "__name__", "")
    try:
        is_there = module.partition(".")[0] in LIBRARIES and look_up(f"{module}:{name}") is x
    except AttributeError:
        return None
    return f"{module}:{name}" if is_there else None


def look_up(where: str) -> Any:
    module, _, name = where.partition(":")
    return reduce(getattr, filter(None, name.split(".")), import_module(module))


def encode_code(x: Any, secrets: Collection[CodeType] | None) -> list[Any]:
    if secrets is None:
        raise CannotEncode(
            f"a result holds the code of {x.__name__}. Give the exercise an `observe` that tries "
            "the result and returns numbers"
        )
    if any(fn.__code__ in secrets for fn in functions(x)):
        raise CannotEncode(
            f"a case or its `observe` would carry {x.__name__}, which is part of a solution or a "
            "mistake. Call it inside `cases`, and pass on only what it returns"
        )
    if inspect.isclass(x):
        node: Any = ast.parse(inspect.cleandoc("\n" + inspect.getsource(x))).body[0]
        space = next((fn.__globals__ for fn in functions(x)), vars(sys.modules[x.__module__]))
        used, defaults = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)}, None
    else:
        node = definition(x)
        closure = dict(zip(x.__code__.co_freevars, x.__closure__ or (), strict=True))
        space = x.__globals__ | {name: cell.cell_contents for name, cell in closure.items()}
        used = {*global_names(x.__code__), *closure}
        defaults = (x.__defaults__, x.__kwdefaults__)
    names = {name: space[name] for name in sorted(used) if space.get(name, x) is not x}
    return [ast.unparse(node), encode(names, secrets), encode(defaults, secrets), x.__doc__]


def definition(fn: FunctionType) -> ast.FunctionDef | ast.Lambda:
    """The function's own text, without decorators and defaults, which have done their work."""
    code = fn.__code__
    spots = [(a, c) for a, _, c, d in code.co_positions() if a and c is not None and (c or d)]
    found = [
        node
        for statement in statements(code)
        for node in ast.walk(statement)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        if getattr(node, "name", "<lambda>") == code.co_name
        if min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])
        == code.co_firstlineno
        if isinstance(node, ast.FunctionDef) or all(is_within(spot, node.body) for spot in spots)
    ]
    if not found:
        raise CannotEncode(f"the text of its function {code.co_name} cannot be found")
    innermost = ast.parse(ast.unparse(found[-1])).body[0]
    copy: Any = innermost.value if isinstance(innermost, ast.Expr) else innermost
    copy.decorator_list, copy.args.defaults = [], []
    copy.args.kw_defaults = [None] * len(copy.args.kwonlyargs)
    return copy


def is_within(spot: tuple[int, int], node: Any) -> bool:
    return (node.lineno, node.col_offset) <= spot <= (node.end_lineno, node.end_col_offset)


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    ((kind, content),) = data.items()
    parts = decode(content)
    match kind:
        case "array":
            dtype, shape, text = parts
            flat = np.frombuffer(base64.b64decode(text), dtype)
            return flat[0] if shape is None else flat.reshape(shape).copy()
        case "bytes":
            return bytes.fromhex(parts)
        case "dict":
            return dict(parts)
        case "call":
            return parts[0](*parts[1:])
        case "generator":
            bits = getattr(np.random, parts["bit_generator"])()
            bits.state = parts
            return np.random.Generator(bits)
        case "wrong":
            return Wrong(*parts)
        case "error":  # Errors are only compared, by type and words, so none is built in full.
            error = look_up(parts[0])
            return error.__new__(error, parts[1])
        case "partial":
            return partial(parts[0], *parts[1], **parts[2])
        case "import":
            return look_up(parts)
        case "object":
            made = parts[0].__new__(parts[0])
            for name, value in parts[1].items():
                object.__setattr__(made, name, value)
            return made
        case "source":
            return decode_code(*parts)
    return COLLECTIONS[kind](parts)


def decode_code(text: str, names: dict[str, Any], defaults: Any, doc: str | None) -> Any:
    node = ast.parse(text).body[0]
    name = getattr(node, "name", "_")
    space = {"__name__": "builtins", "__builtins__": builtins, **names}
    program = f"_ = {text}" if isinstance(node, ast.Expr) else text
    exec(compile(program, "<checks>", "exec"), space)
    made = space[name]
    if defaults:
        made.__defaults__, made.__kwdefaults__ = defaults
        made.__doc__ = doc
    return made
