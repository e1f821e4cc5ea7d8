"""A learner's answer in a running lesson: its verdict, and the version that is in use."""

import builtins
import functools
import inspect
from typing import Any

from course_lib.exercises.definition import Exercise, Function
from course_tools.checker.cards import verdict_card
from course_tools.checker.cells import Cells
from course_tools.checker.judging import verdict
from course_tools.checker.keys import Sealed
from course_tools.checker.reading import names_used, namespace
from course_tools.checker.running import is_checking, learners_line
from course_tools.checker.standins import (
    courses_version,
    fitted,
    keeping,
    original,
    rationed,
    standing_for,
)
from course_tools.checker.verdicts import Evidence, Verdict

# An object cannot change its class half way through a run. So a class that loops this many times
# as often as the course's gives way at once.
SLOW_CLASS = 10
UNDEFINED = object()

cells = Cells()
latest: dict[str, Answer] = {}  # by exercise
in_use: dict[Function, Function] = {}  # what the lesson uses in place of each reference


class Answer:
    """A learner's function or class, the verdict on it, and what its name means for now."""

    def __init__(self, task: Exercise, fn: Function) -> None:
        self.task, self.space = task, namespace(fn)
        self.written = self.fn = original(fn)  # They differ once `fn` keeps some older helpers.
        self.result: Verdict | None = None
        self.bound: Function = fn  # what the lesson calls by the answer's name
        self.footer = ""
        self.settled = False
        # By the name of each helper or constant that it uses:
        self.helpers: dict[str, Any] = {}  # its value when last looked at
        self.homes: dict[str, str | None] = {}  # the cell that first gave it one
        self.kept: dict[str, Any] = {}  # its old value, if another cell has taken the name

    def check(self) -> None:
        """Judge the code as it stands, and give the name to whichever version has earned it."""
        # If two answers have different helpers of one name, each is wrapped to get its own.
        contested = {name for answer in latest.values() for name in answer.kept}
        is_wrapped = self.kept or (contested and contested & names_used(self.written))
        self.fn = keeping(self.written, self.kept) if is_wrapped else self.written
        try:
            self.result = verdict(self.task, self.fn)
        except KeyboardInterrupt as stop:
            explanation = "The check was interrupted. Run the cell again to finish it."
            line = learners_line(stop, self.fn)
            evidence = (Evidence("It had got to:", line),) if line else ()
            self.result = Verdict(self.task.name, "wrong", explanation, "interrupted", evidence)
        before, (self.bound, self.footer) = self.bound, self.choose(self.result)
        in_use[self.task.reference] = self.bound
        if self.space.get(name := getattr(self.fn, "__name__", "")) is before:
            self.space[name] = self.bound

    def choose(self, result: Verdict) -> tuple[Function, str]:
        """The version that the lesson goes on with, and the words that say so."""
        footer = "The lesson goes on with your version."
        if isinstance(self.task, Sealed):  # A sealed exercise has no solution to fall back on.
            if inspect.isclass(self.fn):
                return self.fn, footer
            return fitted(self.fn, self.task.reference, quiet=result.prints), footer
        courses = courses_version(self.task.reference, in_use)
        if not result.passed:
            return courses, "The lesson goes on with the course's version."
        if inspect.isclass(self.fn) and result.effort > SLOW_CLASS:
            assert inspect.isclass(courses)
            footer = (
                "Its loops would take too long on real data, so the lesson goes on with the "
                "course's version. Let numpy do the looping, and the lesson will use yours."
            )
            return standing_for(self.fn, type(courses.__name__, (courses,), {})), footer
        if inspect.isclass(self.fn):
            return self.fn, footer
        own = fitted(self.fn, self.task.reference, quiet=result.prints)
        if result.is_looped:
            own = rationed(self.task, own, courses)
        if result.prints:
            footer += " What it prints is hidden, as it may be called thousands of times."
        return own, footer

    def show(self) -> None:
        assert self.result
        is_open = not isinstance(self.task, Sealed)
        verdict_card(self.result, self.task.hints, self.footer, is_open).show()

    def settle(self) -> None:
        """Give the verdict, if it has not been given: it is of the cell as that ends."""
        if not self.settled:
            self.settled = True
            for other in list(latest.values()):  # which this one may call
                if other is not self:
                    other.follow_helpers()
            self.check()
            self.note_helpers()
            self.show()

    def meaning(self, name: str) -> Any:
        return self.space.get(name, vars(builtins).get(name, UNDEFINED))

    def note_helpers(self) -> None:
        # The name of one of the course's exercises always means right code, so is not followed.
        always_right = {name for name, x in latest.items() if not isinstance(x.task, Sealed)}
        names = {*self.helpers, *names_used(self.written, but={*always_right, self.task.name})}
        self.helpers = {name: self.meaning(name) for name in names}
        for name in names:
            if self.helpers[name] is not UNDEFINED:
                self.homes.setdefault(name, cells.that_set(name, self.space))

    def is_edited(self, name: str) -> bool:
        """Whether a helper has changed in its own cell, or has only now been written."""
        home = self.homes.get(name)
        return name not in self.homes or bool(home and home == cells.that_set(name, self.space))

    def follow_helpers(self) -> None:
        """Check again if a helper has changed, by marking's rule.

        An edit to a helper counts. Another cell that takes the helper's name does not.
        """
        changed = {name: old for name, old in self.helpers.items() if self.meaning(name) is not old}
        if not (changed and self.result):
            return
        before, edited = self.result, set(filter(self.is_edited, changed))
        taken = {name: old for name, old in changed.items() if name not in {*edited, *self.kept}}
        self.kept = {name: old for name, old in self.kept.items() if name not in edited}
        if edited or (taken and before.passed):
            self.check()
        if taken and before.passed and not self.result.passed:
            self.kept |= taken
            self.check()
            if self.result.passed:
                print(
                    f"Your {self.task.name} would be wrong with the new `{min(taken)}`, so it "
                    "keeps the one that it was checked with.\nIf the change was meant for it, run "
                    "its cell again: marking reads the notebook from the top."
                )
        self.note_helpers()
        if self.result.status != before.status:
            self.show()

    def put_off(self, until_called: bool) -> Function:
        """Something to bear the name while the rest of the answer's code has still to run."""
        if inspect.isclass(self.fn):  # which may be subclassed at once, so it must be a class
            self.check()
            return self.bound

        @functools.wraps(self.fn)
        def waiting(*args: Any, **kwargs: Any) -> Any:
            if self.result is None and until_called and not is_checking():
                self.settle()
            elif self.result is None:
                self.check()  # for now: the verdict that is shown comes later
            return self.bound(*args, **kwargs)

        self.bound = in_use[self.task.reference] = standing_for(self.fn, waiting)
        return waiting
