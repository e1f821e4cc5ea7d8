"""Exercises that are checked as they are defined, and that name the mistake in a wrong answer.

`definition` says what an exercise is, and `catalogue/` holds them, one file a lesson. `running`
tries a function on a case, `comparing` and `diagnosis` say what is amiss, and `checker` gives the
verdict.
"""

from course_lib.exercises.catalogue import EXERCISES
from course_lib.exercises.checker import Verdict, exercise, verdict
from course_lib.exercises.hints import hint, solution

__all__ = ["EXERCISES", "Verdict", "exercise", "hint", "solution", "verdict"]
