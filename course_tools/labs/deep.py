"""The depth lab (lesson 15): the activations and gradients of each layer, as a net trains."""

import math
from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from course_lib.data.preprocessing import Centering
from course_lib.data.splits import Dataset
from course_lib.nn import Affine, Array, BatchNorm, Layer, Net, Params, ReLU, Residual
from course_lib.nn.optimizers import sgd_step
from course_lib.nn.training import sample_batch
from course_tools.labs.experiment import Control, Experiment
from course_tools.labs.training import BUTTONS, within_a_frame
from course_tools.plots.axes import DASHED, Chart, Scale, counting, key, linear
from course_tools.plots.drawing import Drawing, number
from course_tools.plots.style import BLUE, GREEN, MUTED, RED

WIDTH, BATCH, RATE, MOST_PICTURES = 64, 64, 0.05, 10_000
STDS = {"small": 0.05, "He": None, "large": 0.5}
STEPS_A_FRAME, STEPS_SHOWN, DIVERGED_LOSS = 4, 1000, 100
SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Probe(Layer):
    """Changes nothing, and remembers what passed through it each way."""

    def forward(self, x: Array) -> tuple[Array, Any]:
        self.activations = x
        return x, None

    def backward(self, dout: Array, cache: Any) -> tuple[Array, Params]:
        self.gradients = dout
        return dout, {}


def layers_for(D: int, C: int, depth: int, weights: str, norm: str, residual: str) -> list[Layer]:
    """The lesson's nets, with a probe after each hidden layer."""
    std, layers = STDS[weights], list[Layer]()

    def activation() -> list[Layer]:
        return [BatchNorm(WIDTH), ReLU()] if norm == "on" else [ReLU()]

    if residual == "off":
        for inputs in [D] + [WIDTH] * (depth - 2):
            layers += [Affine(inputs, WIDTH, std), *activation(), Probe()]
        return [*layers, Affine(WIDTH, C, std)]
    for _ in range(depth - 2):
        layers += [Residual([*activation(), Affine(WIDTH, WIDTH, std)]), Probe()]
    return [Affine(D, WIDTH, std), Probe(), *layers, *activation(), Affine(WIDTH, C, std)]


def root_mean_square(values: Array) -> float:
    return math.sqrt(np.mean(np.square(values, dtype=float)))


def power_of_ten(exponent: float) -> str:
    return "10" + str(round(exponent)).translate(SUPERSCRIPT) if exponent else "1"


class Deep(Experiment):
    title = "Depth lab"
    caption_lines = 3

    def __init__(self, data: Dataset, seed: int) -> None:
        if not isinstance(data, Dataset) or len(data.classes) < 2:
            raise TypeError('This lab needs a data set with classes, as from load("mnist").')
        self.data, self.seed = data, seed
        rows = np.random.default_rng(seed).permutation(len(data.train.y))[:MOST_PICTURES]
        self.X, self.y = Centering.fit(data.train.X[rows])(data.train.X[rows]), data.train.y[rows]
        self.X /= self.X.std() or 1
        self.settings = {"depth": 20, "weights": "small", "norm": "off", "residual": "off"}
        self.controls = [
            *BUTTONS,
            Control("slider", "depth", "Depth", [3, 5, 10, 15, 20, 30, 40]),
            Control("menu", "weights", "Starting weights", list(STDS)),
            Control("menu", "norm", "Batch norm", ["off", "on"]),
            Control("menu", "residual", "Residual", ["off", "on"]),
        ]
        self._start()

    def _start(self) -> None:
        layers = layers_for(self.X.shape[1], len(self.data.classes), **self.settings)
        self.net, self.rng = Net(layers, self.seed), np.random.default_rng(self.seed)
        self.probes = [layer for layer in layers if isinstance(layer, Probe)]
        self.steps, self.diverged, self.losses = 0, False, deque[float](maxlen=STEPS_SHOWN)
        self.losses.append(self._next_batch())
        self._measure()
        self.first_sizes = self.sizes

    @np.errstate(all="ignore")
    def _next_batch(self) -> float:
        loss, self.grads = self.net.loss(*sample_batch(self.X, self.y, BATCH, self.rng))
        return loss

    def _measure(self) -> None:
        self.values = {
            "activations": [probe.activations for probe in self.probes],
            "gradients": [probe.gradients for probe in self.probes],
        }
        self.sizes = {
            kind: list(map(root_mean_square, arrays)) for kind, arrays in self.values.items()
        }

    def set(self, name: str, value: Any) -> None:
        super().set(name, value)
        self._start()

    def play(self) -> None:
        self.playing = not (self.playing or self.diverged)

    def step(self) -> None:
        self.playing = False
        self.train(range(1))

    def reset(self) -> None:
        self.playing = False
        self._start()

    def advance(self) -> None:
        self.train(within_a_frame(STEPS_A_FRAME))

    @np.errstate(all="ignore")
    def train(self, steps: Iterable[int]) -> None:
        """After divergence, the last measurements from before it stay on show."""
        if self.diverged:
            return
        for _ in steps:
            sgd_step(self.net.params, self.grads, RATE)
            loss, self.steps = self._next_batch(), self.steps + 1
            if not loss < DIVERGED_LOSS:  # NaN counts too
                self.diverged, self.playing = True, False
                return
            self.losses.append(loss)
        self._measure()

    def draw(self) -> list[Drawing]:
        return [self._by_layer("activations", BLUE), self._by_layer("gradients", RED), self._loss()]

    def _by_layer(self, kind: str, colour: str) -> Drawing:
        page, layers = Drawing(280, 340), range(1, len(self.probes) + 1)
        first, now = (np.log10(np.maximum(s[kind], 1e-30)) for s in (self.first_sizes, self.sizes))
        # The axis depends only on the start, so that it stays still while the net trains.
        reach = 6 * max(math.ceil(np.abs(first).max() / 6), 1)
        ticks = list(np.linspace(-reach, reach, 7))
        size = Scale("typical size", -reach, reach, ticks, power_of_ten)
        marked = sorted({1, (1 + layers[-1]) // 2, layers[-1]})
        chart = Chart(page, (56, 26, 210, 190), Scale("hidden layer", 1, layers[-1], marked), size)
        chart.title(f"The {kind}, by layer")
        chart.curve(layers, first, MUTED, 1.5, dash=DASHED)
        chart.curve(layers, now, colour)
        page.dots(chart.at(layers, now.clip(-reach, reach)), colour, 2.5, sides=6, ring=0)

        edge = 3 * max(self.sizes[kind][k - 1] for k in marked) or 1
        for left, k in zip(np.linspace(20, 190, len(marked)), marked, strict=True):
            values = self.values[kind][k - 1]
            counts = np.histogram(values[values != 0].astype(float) / edge, 19, (-1, 1))[0]
            across = left + 4 * np.arange(20).repeat(2)
            heights = np.r_[0, counts.repeat(2), 0] / max(counts.max(), 1)
            page.area(np.c_[across, 316 - 40 * heights], colour, 0.7)
            page.line([(left, 316), (left + 76, 316)], MUTED)
            page.text(left + 38, 328, f"layer {k}", MUTED, 11, "middle")
        page.text(20, 264, "Histograms on one scale, without the zeros", MUTED, 11)
        return page

    def _loss(self) -> Drawing:
        page = Drawing(260, 340)
        last = self.steps - 1 if self.diverged else self.steps  # the last step whose loss was kept
        start = last + 1 - len(self.losses)
        steps = counting("step", max(self.steps, STEPS_SHOWN), start)
        top = 1.5 * math.log(len(self.data.classes))
        chart = Chart(page, (56, 26, 186, 190), steps, linear("loss", 0, top))
        chart.title("The loss on each batch")
        chart.curve(start + np.arange(len(self.losses)), np.minimum(self.losses, 2 * top), GREEN, 1)
        key(page, 56, 284, "sizes at the start", MUTED, dash=DASHED)
        return page

    def caption(self) -> str:
        activations, gradients = self.sizes["activations"], self.sizes["gradients"]
        recent = number(float(np.mean(list(self.losses)[-20:])))
        state = f"Step {self.steps:,}. The recent loss is {recent}, and guessing gives "
        state += f"{number(math.log(len(self.data.classes)))}."
        if self.diverged:
            state = f"✗ Diverged at step {self.steps:,}. Change a setting, and press Play."
        return (
            f"{state}\n"
            f"Forwards, the activations go from {number(activations[0], 2)} to "
            f"{number(activations[-1], 2)}{trend(activations)}.\n"
            f"Backwards, the gradients go from {number(gradients[-1], 2)} to "
            f"{number(gradients[0], 2)}{trend(gradients[::-1])}."
        )

    def still(self) -> list[Drawing]:
        """Five layers, which wait for a while and then learn."""
        demo = Deep(self.data, self.seed)
        demo.set("depth", 5)
        demo.train(range(600))
        return demo.draw()


def trend(sizes: list[float]) -> str:
    if sizes[-1] <= sizes[0] / 100:
        return ": they vanish"
    return ": they explode" if sizes[-1] > 100 * sizes[0] else ""
