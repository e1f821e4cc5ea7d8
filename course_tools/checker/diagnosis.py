"""Say what is wrong with an answer: by a known mistake if one fits, else in general terms."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

from course_lib.exercises.definition import SECONDS, Case, Exercise, Function, Wrong
from course_tools.checker.advice import advice
from course_tools.checker.comparing import (
    close,
    form_fault,
    is_numeric,
    misplaced,
    pieces,
    same,
)
from course_tools.checker.keys import AnswerKey, KnownMistake
from course_tools.checker.running import Endless, Outcome, parameters, run
from course_tools.checker.slips import Slip, find_slip
from course_tools.checker.values import labelled
from course_tools.checker.verdicts import Evidence, Verdict


@dataclass
class Attempt:
    """One case, the reference's answer to it, and what the learner's function did."""

    case: Case
    want: Any
    got: Outcome

    @property
    def right_value(self) -> bool:
        return self.got.error is None and same(self.got.value, self.want)

    @property
    def passed(self) -> bool:
        return self.right_value and not self.got.changed and not self.got.overflowed


def diagnose(key: AnswerKey, answer: Function, attempts: list[Attempt]) -> Verdict:
    """The verdict on an answer that has failed at least one case."""
    failed = [a for a in attempts if not a.passed]
    # Wrong numbers on ordinary input matter more than side effects or unusual input.
    first = min(failed, key=lambda a: (bool(a.case.edge), a.right_value))
    if endless := isinstance(failed[-1].got.error, Endless):
        first = failed[-1]
    got, evidence = first.got, []
    if got.line:
        error = "" if endless else f"\n{type(got.error).__name__}: {str(got.error)[:300]}"
        evidence.append(Evidence(listing=got.line + error))
    mistake: str | None
    if isinstance(got.error, Wrong) and got.error.measured:
        mistake, explanation = got.error.name, got.error.message
        evidence.append(Evidence(got.error.measured))
    elif not endless and (known := _known_mistake(key, attempts, first)):
        mistake, explanation = known.name, known.message
    elif not endless and (slip := _slip(key.task, answer, attempts)):
        kind, lines = slip
        mistake, explanation, evidence = kind.name, kind.message, [Evidence(listing=lines)]
    else:
        found = _general(key.task, first, failed)
        mistake, explanation = found.name, found.message
        if first.case.edge:
            explanation = f"The trouble comes with {first.case.edge}. {explanation}"
        if got.line and got.error and (words := advice(got.error)):
            evidence.append(Evidence(words))
        evidence += _evidence(key.task, first)
    if printed := got.printed.splitlines()[:6]:
        evidence.append(Evidence("On that input it printed:", "\n".join(printed)))
    return Verdict(key.task.name, "wrong", explanation, mistake, tuple(evidence))


def _known_mistake(key: AnswerKey, attempts: list[Attempt], first: Attempt) -> KnownMistake | None:
    """The mistake that acts like the answer on every ordinary case, and on the most others."""
    best, most = None, 0
    for mistake in key.mistakes:
        ordinary = (a for a in [first, *attempts] if a is first or not a.case.edge)
        if not all(_alike(a, mistake.outcomes[a.case]) for a in ordinary):
            continue
        pairs = [(a, mistake.outcomes[a.case]) for a in attempts]
        alike = [(a, b) for a, b in pairs if _alike(a, b)]
        # Two errors of one type prove little: somewhere the numbers or the words must agree.
        proof = any(not a.passed and str(a.got.error) == str(b.error) for a, b in alike)
        if proof and len(alike) > most:
            best, most = mistake, len(alike)
    return best


def _slip(task: Exercise, answer: Function, attempts: list[Attempt]) -> tuple[Slip, str] | None:
    """A slip of notation that explains every failure. Heavy cases are too dear to try it on."""
    light = sorted((a for a in attempts if a.case.seconds <= SECONDS), key=lambda a: a.passed)
    if not light or light[0].passed:
        return None

    def is_right() -> bool:
        # An edit may make a loop endless, and there are many edits, so each is stopped early.
        tries = ((a, run(task, answer, a.case, 10 * a.got.passes + 10_000)) for a in light)
        return all(Attempt(a.case, a.want, got).passed for a, got in tries)

    return find_slip(answer, is_right)


def _alike(attempt: Attempt, b: Outcome) -> bool:
    a = attempt.got
    if isinstance(a.error, Wrong):
        return str(a.error) == str(b.error)
    if a.error or b.error:
        return type(a.error) is type(b.error)
    if attempt.right_value and not attempt.passed:
        return same(a.value, b.value) and (a.changed, a.overflowed) == (b.changed, b.overflowed)
    return same(a.value, b.value)


def _general(task: Exercise, first: Attempt, failed: list[Attempt]) -> Wrong:
    """A diagnosis that needs no knowledge of the exercise."""
    got = first.got
    if got.error:
        return _error(task, first)
    if first.right_value and got.changed:
        return Wrong(
            "changes its input",
            f"The result is right, but the caller's `{got.changed}` has been changed, and the "
            "caller still needs it. Operators such as -= and *=, and assigning to x[...], write "
            "into the array that you were given. Build a new one instead.",
        )
    if first.right_value:
        return Wrong(
            "overflow",
            "The result is right, but on the way a number grows too big to store, and numpy "
            "would warn of it at every call. Can you keep the numbers small throughout?",
        )
    if task.parts and isinstance(got.value, tuple) and same(got.value[::-1], first.want):
        order = ", then ".join(task.parts)
        return Wrong("swapped results", f"The results are right, but the order is {order}.")
    label, g, w = _first_difference(task, first)
    if fault := form_fault(g, w, label, task.parts):
        return fault
    if w is True:
        return Wrong(None, f"A right answer makes sure that {label}. Yours does not.")
    return _wrong_numbers(task, label, g, w, failed) or Wrong(
        None,
        f"It runs, but gives a wrong value for {label}. Try working this case through on paper.",
    )


def _error(task: Exercise, attempt: Attempt) -> Wrong:
    error = attempt.got.error
    if isinstance(error, Wrong):
        return error
    if isinstance(error, Endless):
        return Wrong(
            "endless loop",
            "It was still running after far more work than this input needs, so it was stopped. "
            "Does every pass through the loop bring the end nearer? It had got to:",
        )
    if attempt.got.line:
        return Wrong(f"raises {type(error).__name__}", "It stops with an error:")
    if attempt.got.returned:
        return Wrong(
            "wrong type",
            "What it returns is not of the form that its docstring describes, and using it gives "
            f"an error: {error}.",
        )
    names = _arguments(task, attempt.case) or parameters(task.reference)
    call = f"{task.name}({', '.join(names)})"
    return Wrong(
        "wrong signature",
        f"It has to work when called as {call}. Check the `def` line. Python said: {error}.",
    )


def _wrong_numbers(
    task: Exercise, label: str, got: Any, want: Any, failed: list[Attempt]
) -> Wrong | None:
    if not is_numeric(want):
        return None
    if not np.isfinite(got).all():
        if any(a.got.overflowed for a in failed):
            cause = (
                "A number grew too big to store: exp overflows past about 709, or 88 in float32."
            )
            return Wrong("overflow", f"There is NaN or infinity in {label}. {cause}")
        cause = (
            "Look for a division by zero, the log or root of a number that is not positive, or "
            "the mean of an empty slice."
        )
        return Wrong("not finite", f"There is NaN or infinity in {label}. {cause}")
    if fault := misplaced(got, want, label):
        return fault
    # A pattern counts only if it holds on every case that shows this piece wrong, and an answer
    # that is right on all the ordinary cases is not "always" anything.
    if all(a.case.edge for a in failed):
        return None
    shown = [_first_difference(task, a) for a in failed if not (a.got.error or a.right_value)]
    pairs = [(g, w) for name, g, w in shown if name == label and not form_fault(g, w, name)]
    g, w = (np.concatenate([np.ravel(p[i]) for p in pairs]).astype(float) for i in (0, 1))
    if len(np.unique(w)) < 2 or not np.isfinite(g).all():
        return None
    if not g.any():
        return Wrong("all zeros", f"Here {label} is always zero. Is the answer ever stored in it?")
    if close(-g, w):
        return Wrong(
            "wrong sign",
            f"The size of {label} is right, but its sign is the opposite. Look for a lost minus, "
            "or a subtraction that is the wrong way round.",
        )
    factor = g @ w / (w @ w)
    if all(close(a, factor * np.asarray(b, float)) for a, b in pairs):
        size = f"{factor:.4g} times" if abs(factor) > 1 else f"1/{1 / factor:.4g} of"
        return Wrong(
            "constant factor",
            f"Nearly: {label} is always {size} what it should be. Look for a constant that is "
            "missing, or there once too often.",
        )
    offset = np.mean(g - w)
    if all(close(np.asarray(a, float) - offset, np.asarray(b, float)) for a, b in pairs):
        return Wrong("constant offset", f"Nearly: {label} is always out by {offset:+.4g}.")
    return None


def _first_difference(task: Exercise, attempt: Attempt) -> tuple[str, Any, Any]:
    found = pieces(attempt.got.value, attempt.want, task.parts)
    return next((label, g, w) for label, g, w in found if not same(g, w))


def _arguments(task: Exercise, case: Case) -> dict[str, Any]:
    """A case's arguments by name. They may be for `observe` alone, as when a class is checked."""
    names = parameters(task.reference)
    if task.observe and (inspect.isclass(task.reference) or len(case.args) > len(names)):
        names = parameters(task.observe)[1:]
    return dict(zip(names, case.args, strict=False))


def _evidence(task: Exercise, attempt: Attempt) -> list[Evidence]:
    """The failing input, with what was expected and what came."""
    rows = [labelled(f"{name} = ", x) for name, x in _arguments(task, attempt.case).items()]
    given = [Evidence("The input was:", "\n".join(rows))] if rows else []
    if attempt.got.error or attempt.right_value:
        return given
    label, got, want = _first_difference(task, attempt)
    if want is True or isinstance(want, tuple):  # the words have said it all
        return given
    both = f"{labelled('expected ', want)}\n{labelled('yours    ', got)}"
    return [*given, Evidence(f"Comparing {label}:", both)]
