"""The inside-the-net lab (lessons 03 and 06): one picture's way through a net, and back."""

import copy
from collections.abc import Callable

import numpy as np

from course_lib.data.splits import Dataset
from course_lib.nn import Array
from course_lib.nn.network import TwoLayerNet
from course_tools.labs import probabilities
from course_tools.labs.arithmetic import minus, times
from course_tools.labs.experiment import Control, Experiment
from course_tools.labs.inside_drawings import PICTURE, UNITS, Stage, draw_net, draw_unit, unit_at
from course_tools.labs.passes import Passes
from course_tools.labs.sketch import DIGITS, Sketch, as_image, check_reads_digits
from course_tools.plots.drawing import Drawing, Pad, number, paragraph
from course_tools.plots.style import MUTED

MOST_PICTURES = 2000


class Inside(Experiment):
    title = "Inside-the-net lab"
    caption_lines = 3

    def __init__(
        self, net: TwoLayerNet, preprocess: Callable[[Array], Array], data: Dataset, backward: bool
    ) -> None:
        if not isinstance(net, TwoLayerNet):
            raise TypeError(f"This lab draws a TwoLayerNet, not a {type(net).__name__}.")
        if not isinstance(data, Dataset) or list(data.classes) != DIGITS:
            raise TypeError('This lab needs the data set of digits, as from load("mnist").')
        check_reads_digits(net, preprocess)
        if not all(np.isfinite(values).all() for values in net.params.values()):
            raise ValueError(
                "This net's weights hold NaN or infinity. Train again at a lower rate."
            )
        self.net, self.preprocess, self.backward = net, preprocess, backward
        self.images, self.labels = (part[:MOST_PICTURES] for part in data.val)
        self.sketch, self.stage, self.note = Sketch(PICTURE), Stage.FORWARD, ""
        self.picked: int | None = None  # None while the learner draws
        self.last_picked = -1
        self.settings = {"digit": "any", "unit": 0, "label": 0}
        self.controls = [
            Control("button", "another", "Another picture"),
            Control("button", "clear", "Clear"),
            Control("menu", "digit", "Digit", ["any", *DIGITS, "mistakes"]),
            Control("menu", "unit", "Unit", range(len(net.params["b1"]))),
        ]
        if backward:
            self.controls = [
                Control("button", "step_back", "Step back"),
                Control("button", "step_forward", "Step forward"),
                *self.controls,
                Control("menu", "label", "True digit", range(10)),
            ]
        self.another()
        self.settings["unit"] = int(self.passes().h.argmax())

    def another(self) -> None:
        """The next validation picture of the kind chosen."""
        kind, fits = self.settings["digit"], np.ones(len(self.labels), bool)
        if kind == "mistakes":
            fits = self.net.predict(self.preprocess(self.images)) != self.labels
        elif kind != "any":
            fits = self.labels == int(kind)
        rows = np.flatnonzero(fits)
        self.note = "" if len(rows) else f"There is none among these {len(fits):,} pictures. "
        if len(rows):
            self.picked = self.last_picked = int(rows[(rows > self.last_picked).argmax()])
            self.settings["label"] = int(self.labels[self.picked])

    def clear(self) -> None:
        self.picked, self.note, self.sketch.strokes = None, "", []

    def step_back(self) -> None:
        self.stage = Stage(min(self.stage + 1, Stage.DW1))

    def step_forward(self) -> None:
        self.stage = Stage(max(self.stage - 1, Stage.FORWARD))

    def set(self, name: str, value: object) -> None:
        super().set(name, value)
        if name == "digit":
            self.another()

    def write(self, x: float, y: float, dragged: bool) -> None:
        if self.picked is not None:
            self.clear()
        self.sketch.press(x, y, dragged)

    def choose_unit(self, x: float, y: float, dragged: bool) -> None:
        self.settings["unit"] = unit_at(y, self.settings["unit"], len(self.net.params["b1"]))

    def image(self) -> Array:
        return as_image(self.sketch.strokes) if self.picked is None else self.images[self.picked]

    def passes(self) -> Passes:
        return Passes(self.net, self.preprocess(self.image()[None]), self.settings["label"])

    def draw(self) -> list[Drawing]:
        passes, unit = self.passes(), self.settings["unit"]
        page = draw_net(passes, unit, self.stage)
        if self.picked is None:
            self.sketch.draw(page)
        else:
            page.image(self.image(), PICTURE)
            page.box(*PICTURE, None, MUTED)
        page.pads.append(Pad(PICTURE, self.write, "Draw a digit", draws=True))
        page.pads.append(Pad(UNITS, self.choose_unit, "Choose a hidden unit"))
        return [page, draw_unit(passes, unit, self.stage)]

    def caption(self) -> str:
        return self.note + "\n".join(self._lines())

    def _lines(self) -> list[str]:
        passes, j, c = self.passes(), self.settings["unit"], self.settings["label"]
        head = f"Back {self.stage} of {Stage.DW1}."
        match self.stage:
            case Stage.FORWARD:
                blank = self.picked is None and not self.sketch.strokes
                truth = "" if self.picked is None else f"The label is {self.labels[self.picked]}. "
                advice = "Click a hidden unit to see its sum and its votes."
                if self.backward:
                    advice = f"For a true {c}, the loss is {number(passes.loss)}. Press Step back."
                reading = truth + probabilities.in_words(DIGITS, passes.p)
                return ["The picture is blank. Draw a digit on it." if blank else reading, advice]
            case Stage.DSCORES:
                return [
                    f"{head} dscores = p − one-hot. For the true digit, {c}: "
                    f"{minus(passes.p[c], 1)}.",
                    "A negative gradient means that raising that score would lower the loss.",
                ]
            case Stage.DW2:
                return [
                    f"{head} Each weight's gradient is its input × its output's gradient: "
                    "dW2 = h × dscores.",
                    f"From unit {j} to digit {c}: {times(passes.h[j], passes.dscores[c])}.",
                ]
            case Stage.DH:
                return [
                    f"{head} The gradient goes back along the same weights, and each unit adds up "
                    "what reaches it.",
                    f"Unit {j}'s ten products W2 × dscores add up to dh ≈ {number(passes.dh[j])}.",
                ]
            case Stage.DZ:
                off = np.sum(passes.slope == 0)
                blocked = f"{off} of the {len(passes.z)} units are off, and block it."
                return [
                    f"{head} dz = dh × the slope of the activation function. "
                    + (blocked if passes.activation == "relu" else "A sigmoid's is at most 0.25."),
                    f"For unit {j}: {times(passes.dh[j], passes.slope[j])}.",
                ]
        effect = "A step downhill subtracts a little of its dW1 from its weights."
        return [
            f"{head} dW1 = x × dz, so each unit's gradient is the input picture, scaled.",
            f"Unit {j} has dz ≈ {number(passes.dz[j])}. "
            + (effect if passes.dz[j] else "It learns nothing from this picture."),
        ]

    def still(self) -> list[Drawing]:
        """Going backwards, a picture that the net gets wrong, since its gradients are large."""
        demo = copy.copy(self)
        demo.settings = dict(self.settings)
        if self.backward:
            demo.set("digit", "mistakes")
            demo.stage, demo.settings["unit"] = Stage.DZ, int(abs(demo.passes().dz).argmax())
        return [*demo.draw(), paragraph(demo._lines()[: 1 + self.backward])]
