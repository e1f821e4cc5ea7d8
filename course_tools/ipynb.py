"""Notebooks as plain dictionaries. nbformat would take longer to import than these take to read."""

import hashlib
import json
import re
from typing import Any

Notebook = dict[str, Any]
Cell = dict[str, Any]

EXERCISE = re.compile(r"""^@(?:\w+\.)?exercise\(\s*["'](\w+)["']""", re.M)
LESSON_LINK = re.compile(
    r"\[(?P<words>[^\[\]]*)\]\((?:\./)?(?P<file>[0-9P][0-9]_[^()/]*?\.ipynb)(?:#[^()]*)?\)"
)
LESSON_FILE = "[0-9P][0-9]_*.ipynb"  # a glob. The first two characters are the lesson's key.
WIDGET = "application/vnd.jupyter.widget-view+json"


def primers_first(name: str) -> tuple[bool, str]:
    """For sorting lessons, by their keys or their files' names."""
    return not name.startswith("P"), name


def parse_notebook(content: bytes) -> Notebook:
    """A notebook with each cell's source as one string. Raises ValueError if it is not one."""
    try:
        notebook = json.loads(content)
        notebook["metadata"] = dict(notebook.get("metadata", {}))
        for cell in notebook["cells"]:
            cell.update(source="".join(cell["source"]), cell_type=str(cell["cell_type"]))
            cell.setdefault("metadata", {})
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is damaged, or not a notebook; save it again in Jupyter") from error
    return notebook


def as_bytes(notebook: Notebook) -> bytes:
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode("utf-8")


def new_notebook(text: str) -> Notebook:
    """A notebook of one Markdown cell. It names a kernel, or JupyterLab would ask for one."""
    cells = [{"cell_type": "markdown", "id": "text-0", "metadata": {}, "source": text}]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


def code_cells(notebook: Notebook) -> list[Cell]:
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def exercises_in(notebook: Notebook) -> list[str]:
    names = (name for cell in code_cells(notebook) for name in EXERCISE.findall(cell["source"]))
    return list(dict.fromkeys(names))


def keep_stills(notebook: Notebook) -> None:
    """Drop each lab's live view, which without its kernel would show only "model not found"."""
    for cell in notebook.get("cells", []):
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)


def fingerprint(content: bytes) -> str | None:
    """A hash of what is typed in a notebook, which opening, running and saving it do not change.

    Nor does the choice of lessons, which changes only links. A damaged notebook has none.
    """
    try:
        cells = parse_notebook(content)["cells"]
    except ValueError:
        return None
    typed = [
        (cell["cell_type"], LESSON_LINK.sub(r"\g<words>", cell["source"]).strip())
        for cell in cells
        if cell["source"].strip()
    ]
    return hashlib.sha256(json.dumps(typed).encode()).hexdigest()[:16]
