"""The draw-a-digit lab (lessons 00 and 09)."""

from collections.abc import Callable

import numpy as np

from course_lib.nn import Array
from course_lib.nn.losses import softmax
from course_lib.nn.network import Net
from course_tools.labs import probabilities
from course_tools.labs.experiment import Control, Experiment
from course_tools.labs.sketch import DIGITS, Sketch, as_image, check_reads_digits
from course_tools.plots.drawing import Drawing, Pad
from course_tools.plots.style import MUTED

PAD, GIVEN = (2, 28, 266, 266), (284, 28, 140, 140)


class Digit(Experiment):
    title = "Draw-a-digit lab"
    caption_lines = 1

    def __init__(self, net: Net, preprocess: Callable[[Array], Array]) -> None:
        check_reads_digits(net, preprocess)
        self.net, self.preprocess, self.sketch = net, preprocess, Sketch(PAD)
        self.settings = {"tidy": "on"}
        self.controls = [
            Control("button", "clear", "Clear"),
            Control("button", "undo", "Undo"),
            Control("menu", "tidy", "Centre and scale", ["on", "off"]),
        ]

    def clear(self) -> None:
        self.sketch.strokes.clear()

    def undo(self) -> None:
        del self.sketch.strokes[-1:]

    def read(self) -> tuple[Array, Array]:
        """The image that the net is given, and the probability that it gives to each digit."""
        image = as_image(self.sketch.strokes, self.settings["tidy"] == "on")
        return image, softmax(self.net.scores(self.preprocess(image[None])))[0]

    def draw(self) -> list[Drawing]:
        page, (image, probs) = Drawing(430, 306), self.read()
        page.heading(2, 12, "Draw here")
        self.sketch.draw(page)
        page.pads.append(Pad(PAD, self.sketch.press, "Draw a digit", draws=True))
        page.heading(284, 12, "The net is given")
        page.image(image, GIVEN)
        page.box(*GIVEN, None, MUTED)
        page.text(284, 182, "28 × 28 pixels", MUTED)
        return [page, probabilities.bars(DIGITS, probs if self.sketch.strokes else None)]

    def caption(self) -> str:
        if not self.sketch.strokes:
            return "Draw one digit in the box, at any size."
        return probabilities.in_words(DIGITS, self.read()[1])

    def still(self) -> list[Drawing]:
        """A small 3, drawn off centre."""
        demo, turn = Digit(self.net, self.preprocess), np.linspace(-2.5, 1.7, 20)
        upper = np.c_[0.11 * np.cos(turn), 0.1 * np.sin(turn) - 0.1]
        lower = np.c_[0.14 * np.cos(turn + 0.9), 0.12 * np.sin(turn + 0.9) + 0.12]
        demo.sketch.strokes = [np.vstack([upper, lower]) + (0.33, 0.38)]
        return demo.draw()
