"""A lab's half of the conversation with widget.js: events come in, and a frame goes out.

The browser is the clock. It sends what the learner has done since the last frame, gets one frame
back, and only then asks again. So nothing queues up, no thread is needed, and a lab that is no
longer on the page does no work.

Only numpy is needed here, so the same labs run in Jupyter (see widget.py) and under Pyodide.
"""

import json
import sys
import traceback
from functools import cached_property
from typing import TYPE_CHECKING, Any

from course_tools.labs.experiment import Experiment
from course_tools.plots.drawing import Drawing

if TYPE_CHECKING:
    from course_tools.labs.widget import Widget


class Lab:
    """`panel` describes the controls, once. `frame` is all that changes."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.title = experiment, experiment.title
        self.panel = {
            "title": experiment.title,
            "controls": [
                {**vars(control), "values": [_label(value) for value in control.values]}
                for control in experiment.controls
            ],
            "lines": experiment.caption_lines,
        }
        self.frame = self._frame()
        if "ipykernel" in sys.modules:  # so that the lab belongs to the cell that makes it
            self.widget  # noqa: B018

    def answer(self, events: list[list[Any]], ticket: float = 0) -> dict[str, Any]:
        """Apply the learner's events, train a little if playing, and return the new frame."""
        try:
            for name, value in events:
                self._apply(name, value)
            if self.experiment.playing:
                self.experiment.advance()
            frame = self._frame()
        except Exception as error:  # shown in the lab, since Jupyter would hide it in a log
            self.experiment.playing = False
            text = "".join(traceback.format_exception(error, limit=-2)[1:])
            frame = {**self.frame, "playing": False, "wanted": None, "error": text}
        self.frame = {**frame, "ticket": ticket}
        return self.frame

    def _apply(self, name: str, value: Any) -> None:
        if name == "pointer":
            drawing, pad, *where = value
            return self.drawings[drawing].pads[pad].press(*where)
        control = {control.name: control for control in self.experiment.controls}[name]
        if not control.values:
            getattr(self.experiment, name)(**value or {})
        elif control.values[value] != self.experiment.settings[name]:
            self.experiment.set(name, control.values[value])

    def _frame(self) -> dict[str, Any]:
        experiment = self.experiment
        self.drawings = experiment.draw()
        choosers = [control for control in experiment.controls if control.values]
        return {
            "drawings": [_for_browser(drawing) for drawing in self.drawings],
            "chosen": {c.name: c.values.index(experiment.settings[c.name]) for c in choosers},
            "caption": experiment.caption(),
            "playing": experiment.playing,
            "wanted": experiment.wanted,
            "error": "",
        }

    def close(self) -> None:
        """Let go of the experiment, which may hold a whole data set."""
        vars(self).pop("experiment", None)
        self.drawings = []

    @cached_property
    def widget(self) -> Widget:
        """The lab as an ipywidget."""
        from course_tools.labs.widget import Widget

        return Widget(self)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options)

    def __repr__(self) -> str:
        return f"<{self.title}>"


def _label(value: Any) -> str:
    return f"{value:g}".replace("-", "−") if isinstance(value, float) else str(value)


def _for_browser(drawing: Drawing) -> dict[str, Any]:
    return {
        "size": (drawing.width, drawing.height),
        # One string, because ipywidgets looks through every item of a list for binary data.
        "shapes": json.dumps([shape.svg() for shape in drawing.shapes]),
        "images": [
            {"rgba": i.rgba.tobytes(), "shape": i.rgba.shape, "box": i.box, "smooth": i.smooth}
            for i in drawing.images
        ],
        "pads": [{"box": p.box, "label": p.label, "draws": p.draws} for p in drawing.pads],
        "focus": drawing.focus,
    }
