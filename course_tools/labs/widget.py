"""A Lab in Jupyter: the widget that carries its messages, and its still picture."""

from functools import cached_property
from pathlib import Path
from typing import Any

import traitlets
from anywidget import AnyWidget
from IPython import get_ipython

from course_lib.speed import blas
from course_tools.labs.lab import Lab
from course_tools.plots.drawing import paragraph
from course_tools.plots.painting import paint
from course_tools.plots.style import MUTED

HERE = Path(__file__).parent
STILL_NOTE = [
    "A still picture. The lab itself runs in Jupyter, and may need the cells above it first:",
    "click its cell, choose Run ▸ Run All Above Selected Cell, and then run it.",
]
_made_by: dict[str, tuple[int, list[Widget]]] = {}  # by cell: its last run, and that run's labs


class Widget(AnyWidget):
    _esm = (HERE / "widget.js").read_text(encoding="utf-8")
    _css = (HERE / "widget.css").read_text(encoding="utf-8")
    panel = traitlets.Dict().tag(sync=True)
    frame = traitlets.Dict().tag(sync=True)

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        super().__init__(panel=lab.panel, frame=lab.frame)
        self.on_msg(lambda _, request, __: self._answer(request))
        self._replace_earlier_labs()

    def _answer(self, request: dict[str, Any]) -> None:
        # A second BLAS thread would fight the browser for its core, and slow both.
        with blas().limit(limits=1):
            self.frame = self.lab.answer(**request)

    def _replace_earlier_labs(self) -> None:
        """Close the labs that this cell made when it last ran."""
        shell: Any = get_ipython()
        cell = getattr(shell, "parent_header", {}).get("metadata", {}).get("cellId")
        if cell is None:
            return
        run, labs = _made_by.get(cell, (0, []))
        if run != shell.execution_count:
            while labs:
                labs.pop().close()
        _made_by[cell] = shell.execution_count, [*labs, self]

    def close(self) -> None:
        super().close()
        self.lab.close()  # Jupyter's Out keeps the lab itself for good

    @cached_property
    def still(self) -> bytes:
        """A PNG for GitHub, the HTML edition, and a notebook that has not yet been run."""
        with blas().limit(limits=1):
            drawings = self.lab.experiment.still()
        return paint([*drawings, paragraph(STILL_NOTE, MUTED)])._repr_png_()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return {**data, "image/png": self.still}, metadata

    def __repr__(self) -> str:
        return repr(self.lab)
