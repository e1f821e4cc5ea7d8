"""Editions of the lessons, the learner's folder, and marking."""

from collections.abc import Collection

NOTEBOOK_EDITIONS = ("student", "solved", "nbgrader")
EDITIONS = (*NOTEBOOK_EDITIONS, "html", "live")


class ClassroomError(Exception):
    """Something that the user can put right. The message says how."""


def lessons_named(keys: Collection[str]) -> str:
    """As in "lesson 04", or "lessons 04, 05"."""
    return f"lesson{'s' * (len(keys) > 1)} {', '.join(keys)}"
