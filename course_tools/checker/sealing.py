"""An exercise without its solution: the inputs, and what the solution and each mistake give.

That is all that a verdict needs. What is left out is the code: the reference's, the mistakes', and
that which draws the cases, so that a learner cannot draw those that marking will use.
"""

import dataclasses
import inspect
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from course_lib.exercises.definition import Case, Exercise, Function
from course_tools.checker.encoding import CannotEncode, address, decode, encode
from course_tools.checker.keys import AnswerKey, KnownMistake, Sealed, answer_key
from course_tools.checker.reading import own_functions
from course_tools.checker.running import Outcome, parameters
from course_tools.source import SourceError

SEALED_FORMAT = 1


def seal(task: Exercise, seeds: Sequence[int], others: Iterable[Exercise] = ()) -> dict[str, Any]:
    """The cases of these seeds, as JSON. No solution, nor that of one of the `others`, is in it."""
    private = [fn for one in (task, *others) for fn in (one.reference, *mistakes_code(one))]
    secrets = {fn.__code__ for one in private for fn in own_functions(one)}
    keys = [answer_key(task, seed) for seed in seeds]
    cases = [case for key in keys for case in key.expected]
    return {
        "name": task.name,
        "lesson": task.lesson,
        "hints": list(task.hints),
        "parts": list(task.parts),
        "in_place": list(task.in_place),
        "points": task.points,
        "parameters": parameters(task.reference),
        "is_class": inspect.isclass(task.reference),
        "observe": encode(task.observe, secrets),
        "shortcuts": encode([*filter(address, [task.reference, *task.shortcuts])], None),
        "cases": [encode(vars(case), secrets) for case in cases],
        "expected": [result(key.expected[case]) for key in keys for case in key.expected],
        "mistakes": [
            {
                "name": forms[0].name,
                "message": forms[0].message,
                "outcomes": [
                    wrong_result(form.outcomes[case])
                    for form, key in zip(forms, keys, strict=True)
                    for case in key.expected
                ],
            }
            for forms in zip(*(key.mistakes for key in keys), strict=True)
        ],
    }


def mistakes_code(task: Exercise) -> list[Function]:
    return [getattr(fn, "func", fn) for mistake in task.mistakes for fn in mistake.examples]


def result(outcome: Outcome) -> Any:
    """An outcome without its line of code, and without what the code printed."""
    return encode(vars(dataclasses.replace(outcome, line="", printed="", borrowed="")), None)


def wrong_result(outcome: Outcome) -> Any:
    try:
        return result(outcome)
    except CannotEncode:  # Store a result that matches no answer, so that none gets its name.
        return result(Outcome(value="something that cannot be written down"))


def sealed_file(path: Path) -> dict[str, Any]:
    try:
        sealed = json.loads(path.read_bytes())
        if sealed["format"] == SEALED_FORMAT:
            return sealed
    except (ValueError, KeyError, TypeError) as error:
        raise SourceError(f"{path} is damaged. Get it again from your instructor.") from error
    raise SourceError(f"{path} was made by a later version of the course. Upgrade yours.")


def unseal(data: dict[str, Any]) -> Sealed:
    cases = [Case(*fields.pop("args"), **fields) for fields in decode(data["cases"])]

    def by_case(outcomes: list[Any]) -> dict[Case, Outcome]:
        return {case: Outcome(**got) for case, got in zip(cases, decode(outcomes), strict=True)}

    task = Sealed(
        reference=blank(data["name"], data["parameters"], data["is_class"]),
        cases=lambda rng: cases,
        observe=decode(data["observe"]),
        shortcuts=decode(data["shortcuts"]),
        **{name: data[name] for name in ("name", "lesson", "hints", "parts", "in_place", "points")},
    )
    mistakes = [
        KnownMistake(mistake["name"], mistake["message"], by_case(mistake["outcomes"]))
        for mistake in data["mistakes"]
    ]
    task.key = AnswerKey(task, by_case(data["expected"]), mistakes)
    return task


def blank(name: str, names: list[str], is_class: bool) -> Function:
    """Takes the reference's place, and has only its name and its parameters."""

    def function(*args: Any) -> None:
        raise NotImplementedError(f"The solution of {name} is not handed out.")

    made: Any = type(name, (), {"__init__": function}) if is_class else function
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    made.__name__ = name
    made.__signature__ = inspect.Signature([inspect.Parameter(n, kind) for n in names])
    return made
