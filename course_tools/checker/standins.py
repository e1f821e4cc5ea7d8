"""What an exercise's name means for the rest of the lesson.

It is the learner's function if that passed, and otherwise the course's. Either may be wrapped.
"""

import builtins
import functools
import inspect
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from types import FunctionType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from course_lib.exercises.definition import Exercise, Function
from course_tools.checker.reading import global_names, names_used, namespace
from course_tools.checker.running import is_checking, parameters
from course_tools.checker.side_effects import silenced
from course_tools.checker.watching import Meter, processor_time

# A looped answer does the lesson's work until it has used up both of these.
PASSES = 100_000
SECONDS = 2.0
FEW = 50  # A call with fewer passes is free: a loop over four parameters never becomes slow.

_originals: WeakKeyDictionary[Function, Function] = WeakKeyDictionary()


def original(fn: Function) -> Function:
    """The answer, or the reference, for which `fn` stands."""
    return _originals.get(fn, fn) if inspect.isfunction(fn) or inspect.isclass(fn) else fn


def standing_for(answer: Function, wrapper: Function) -> Function:
    _originals[wrapper] = answer
    return wrapper


def courses_version(reference: Function, in_use: Mapping[Function, Function]) -> Function:
    """The reference, calling the learner's functions where it would call the course's.

    `in_use` maps other exercises' references to what their names mean, and is read at each call.
    """
    if inspect.isclass(reference):
        methods = {n: m for n, m in vars(reference).items() if inspect.isfunction(m)}
        adapted = {name: courses_version(method, in_use) for name, method in methods.items()}
        if adapted == methods:
            return reference
        return standing_for(reference, type(reference.__name__, (reference,), adapted))
    if not inspect.isfunction(reference):
        return reference
    space = reference.__globals__
    called = {name: space[name] for name in global_names(reference.__code__) if name in space}
    called = {n: x for n, x in called.items() if inspect.isfunction(x) or inspect.isclass(x)}
    if not called:
        return reference

    @functools.wraps(reference)
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        learners = {n: in_use[x] for n, x in called.items() if x in in_use and x is not reference}
        defaults, closure = reference.__defaults__, reference.__closure__
        fn = FunctionType(reference.__code__, space | learners, None, defaults, closure)
        fn.__kwdefaults__ = reference.__kwdefaults__
        return fn(*args, **kwargs)

    return standing_for(reference, stand_in)


def fitted(answer: Function, reference: Function, quiet: bool) -> Function:
    """The answer under the lesson's names for its parameters and, if `quiet`, not printing."""
    own_name = dict(zip(parameters(reference), parameters(answer), strict=False))
    if not quiet and all(name == own for name, own in own_name.items()):
        return answer

    @functools.wraps(answer)
    def adapted(*args: Any, **kwargs: Any) -> Any:
        kwargs = {own_name.get(name, name): x for name, x in kwargs.items()}
        if not quiet:
            return answer(*args, **kwargs)
        with silenced():
            return answer(*args, **kwargs)

    return standing_for(answer, adapted)


def surroundings(answer: Function, exercises: Collection[str]) -> dict[str, Any]:
    """What the names that it uses mean. Exercises are left out: they always mean right code."""
    known = vars(builtins) | namespace(answer)
    return {name: known[name] for name in names_used(answer, but=exercises) if name in known}


def keeping(answer: Function, meanings: Mapping[str, Any]) -> Function:
    """The answer with these helpers and constants, whatever a later cell does with their names."""
    if inspect.isclass(answer):
        methods = {
            n: keeping(m, meanings) for n, m in vars(answer).items() if inspect.isfunction(m)
        }
        return type(answer.__name__, (answer,), methods)

    @functools.wraps(answer)
    def kept(*args: Any, **kwargs: Any) -> Any:
        with with_meanings(namespace(answer), meanings):
            return answer(*args, **kwargs)

    return kept


@contextmanager
def with_meanings(space: dict[str, Any], meanings: Mapping[str, Any]) -> Iterator[None]:
    """Give names these meanings for a while."""
    outside = {name: space[name] for name in meanings if name in space}
    space.update(meanings)
    try:
        yield
    finally:
        for name in meanings.keys() - outside.keys():
            space.pop(name, None)
        space.update(outside)


class Spent(BaseException):
    """Breaks off a call that would take too long."""


class Allowance(Meter):
    """The work that a looped answer has done, over all its calls."""

    seconds = 0.0
    began = 0.0
    may_break_off = False
    spent = False
    announced = False

    def count(self) -> None:
        self.passes += 1
        if self.passes > PASSES and self.passes % 256 == 0:
            self.spent = self.seconds + processor_time() - self.began > SECONDS
            if self.spent and self.may_break_off:
                raise Spent(self)

    @contextmanager
    def counting(self, may_break_off: bool) -> Iterator[None]:
        """Count one call. If it is broken off, the code after the `with` runs."""
        self.may_break_off, self.began, before = may_break_off, processor_time(), self.passes
        try:
            with self.running():
                yield
        except Spent as stop:
            if stop.args[0] is not self:
                raise
        finally:
            if self.passes - before < FEW:
                self.passes = before
            else:
                self.seconds += processor_time() - self.began


def rationed(task: Exercise, looped: Function, quick: Function) -> Function:
    """The looped answer until it proves too slow for real data, and from then on the quick one."""
    # A search pickles the wrapper for its workers, so it must not hold the whole task.
    name, in_place, allowance = task.name, bool(task.in_place), Allowance()

    @functools.wraps(looped)
    def either(*args: Any, **kwargs: Any) -> Any:
        if is_checking():
            return quick(*args, **kwargs)  # these loops must not count against a later exercise
        if not allowance.spent:
            may_break_off = not in_place and _is_plain([args, kwargs])
            with allowance.counting(may_break_off):
                return looped(*args, **kwargs)
        if not allowance.announced:
            allowance.announced = True
            _say_too_slow(name)
        return quick(*args, **kwargs)

    return standing_for(original(looped), either)


def _say_too_slow(name: str) -> None:
    # A progress bar may be half way along its line, and tqdm knows how to write above it.
    write = sys.modules["tqdm"].tqdm.write if "tqdm" in sys.modules else print
    write(
        f"Your {name} is right, but its loops are slow on this much data, so the course's version "
        "takes over.\nLet numpy do the looping, and the lesson will use yours."
    )


def _is_plain(x: Any) -> bool:
    """Whether x is mere data, unlike a net, which a call broken off could leave half trained."""
    if isinstance(x, dict | list | tuple):
        return all(map(_is_plain, x.values() if isinstance(x, dict) else x))
    plain = np.ndarray | np.generic | np.random.Generator | int | float | bytes | str | None
    return isinstance(x, plain)
