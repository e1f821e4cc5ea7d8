"""Which of a notebook's cells gave each name its value.

That tells a helper that has been edited from another helper of the same name, further down.
"""

from typing import Any


class Cells:
    """JupyterLab and VS Code send each cell's id with its code. Elsewhere every id is None."""

    def __init__(self) -> None:
        self.latest: str | None = None  # the cell that is running, or that ran last
        self.known: dict[str, tuple[int, str | None]] = {}  # by name: its value's id, and its cell

    def that_set(self, name: str, space: dict[str, Any]) -> str | None:
        if name not in space:
            return None
        value_id, cell = self.known.get(name, (None, None))
        return cell if value_id == id(space[name]) else self.latest

    def take_note(self, space: dict[str, Any]) -> None:
        """Call as a cell ends."""
        self.known = {name: (id(x), self.that_set(name, space)) for name, x in list(space.items())}
