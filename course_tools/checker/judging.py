"""Try an answer on every case of a key, and reach a verdict."""

import inspect

import numpy as np

from course_lib.exercises.definition import SECONDS, Exercise, Function
from course_tools.checker.catalogue import find
from course_tools.checker.comparing import pieces
from course_tools.checker.diagnosis import Attempt, diagnose
from course_tools.checker.keys import AnswerKey, answer_key
from course_tools.checker.reading import is_empty, namespace
from course_tools.checker.running import Endless, run
from course_tools.checker.standins import original, with_meanings
from course_tools.checker.verdicts import Verdict


def verdict(name: str | Exercise, fn: Function, seed: int = 0) -> Verdict:
    """Try `fn` as the answer to an exercise, on the inputs that `seed` draws. Prints nothing."""
    task = find(name)
    if not callable(fn):
        example = f"verdict({task.name!r}, {task.name})"
        raise TypeError(f"verdict needs the function itself, as in {example}.")
    answer = original(fn)
    if answer is task.reference:
        return Verdict(task.name, "not attempted", "This is the course's version, not your own.")
    if is_empty(answer):
        return Verdict(task.name, "not attempted")
    # A decorator runs before `def` binds the name, which would break a recursive answer.
    with with_meanings(namespace(answer), {getattr(answer, "__qualname__", ""): answer}):
        return judge(answer_key(task, seed), answer)


def judge(key: AnswerKey, answer: Function) -> Verdict:
    task, attempts = key.task, []
    for case, expected in key.expected.items():
        attempts.append(Attempt(case, expected.value, run(task, answer, case)))
        if isinstance(attempts[-1].got.error, Endless):
            break
    if all(isinstance(a.got.error, NotImplementedError) for a in attempts):
        return still_a_stub(task.name)
    if _measures_slopes(key, attempts):
        explanation = (
            "It measures the slopes, by nudging each input and dividing by the nudge. That is the "
            "way to check a gradient, but it takes two forward passes for every entry. Work out "
            "the formula, and use that."
        )
        return Verdict(task.name, "wrong", explanation, "numerical gradient")
    if not all(a.passed for a in attempts):
        return diagnose(key, answer, attempts)
    borrowed = max(a.got.borrowed for a in attempts)
    if inspect.isclass(answer) and task.reference in answer.__mro__:
        borrowed = task.reference.__name__
    if borrowed:
        explanation = (
            f"It hands its job to the course's own `{borrowed}`. Write the steps yourself. You "
            "may use the functions from earlier exercises."
        )
        return Verdict(task.name, "wrong", explanation, "calls the course's version")
    # A heavy case is real data, so an answer that has passed one is quick enough, loops or not.
    efforts = [a.got.passes / max(key.expected[a.case].passes, 1) for a in attempts]
    heavy = any(a.case.seconds > SECONDS for a in attempts)
    return Verdict(
        task.name,
        "passed",
        _remark(attempts),
        prints=any(a.got.printed for a in attempts),
        effort=1.0 if heavy else max(efforts),
    )


def still_a_stub(name: str) -> Verdict:
    return Verdict(name, "not attempted", "Put your code in place of `raise NotImplementedError`.")


def _measures_slopes(key: AnswerKey, attempts: list[Attempt]) -> bool:
    """Whether it divides a difference by one tiny number in every case, unlike the reference."""
    if any(outcome.nudges for outcome in key.expected.values()):
        return False
    nudges = [a.got.nudges for a in attempts if a.got.returned]
    return bool(nudges and set.intersection(*nudges))


def _remark(attempts: list[Attempt]) -> str:
    types = {
        (str(got.dtype), str(np.asarray(want).dtype))
        for attempt in attempts
        for _, got, want in pieces(attempt.got.value, attempt.want)
        if isinstance(got, np.ndarray | np.generic)
    }
    if ("float32", "float64") in types:
        return "It rounds to float32: fine for training, too coarse for a gradient check."
    if ("float64", "float32") in types:
        return "It gives float64, which takes twice the memory of float32."
    return ""
