"""A verdict, as data. Its text, its card and a learner's mark are all made from this."""

import sys
import textwrap
from dataclasses import dataclass
from typing import Literal

Status = Literal["passed", "not attempted", "wrong"]

SIGNS = {"passed": "✓", "not attempted": "○", "wrong": "✗"}
STATES = {"passed": "is right", "not attempted": "is not written yet", "wrong": "is not right yet"}
IN_ASCII = {"✓": "[ok]", "○": "[ ]", "✗": "[x]"}


@dataclass(frozen=True)
class Evidence:
    """Some words, and below them code or values whose layout is to be kept."""

    words: str = ""
    listing: str = ""


@dataclass(frozen=True)
class Verdict:
    """`mistake` is a short name for what is wrong, where the checker can tell.

    Of an answer that passed, `prints` says whether it printed, and `effort` how many times as
    often as the reference it went round a loop.
    """

    name: str
    status: Status
    explanation: str = ""
    mistake: str | None = None
    evidence: tuple[Evidence, ...] = ()
    prints: bool = False
    effort: float = 1.0

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def is_looped(self) -> bool:
        """Whether it loops so much that the course's version may have to take over its work."""
        return self.effort > 2

    @property
    def headline(self) -> str:
        return f"{SIGNS[self.status]} {self.name} {STATES[self.status]}."

    @property
    def message(self) -> str:
        lines = [self.headline, paragraph(self.explanation)]
        for item in self.evidence:
            lines += [paragraph(item.words), textwrap.indent(item.listing, " " * 6)]
        return printable("\n".join(filter(None, lines)))

    def __repr__(self) -> str:
        return self.message


def paragraph(words: str) -> str:
    return textwrap.fill(words, 94, initial_indent="  ", subsequent_indent="  ")


def printable(text: str) -> str:
    """The text in characters that the output has. On Windows, a pipe has no tick."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return "".join(c if c.encode(encoding, "ignore") else IN_ASCII.get(c, "?") for c in text)
