"""The descent lab (lessons 07 and 11): with two weights, the whole loss surface can be drawn.

The model is y = X @ w with a squared error, so the surface is a real loss, and the noise is that
of real batches. It is a valley that curves 20 times as sharply across as along.
"""

import numpy as np

from course_lib.nn import Array
from course_lib.nn.optimizers import Momentum
from course_lib.nn.training import sample_batch
from course_tools.labs.experiment import Control, Experiment
from course_tools.plots.axes import DASHED, Chart, counting, key, linear, logarithmic
from course_tools.plots.drawing import Drawing, Outline, Pad
from course_tools.plots.style import BLUE, INK, MUTED, RED, SKY

CURVATURES = np.array([1.0, 20.0])
DIRECTIONS = np.array([[0.96, 0.28], [-0.28, 0.96]])  # a row each: along the valley, and across
N, STEPS, TOO_FAR = 200, 200, 100
SURFACE = (54, 26, 396, 264)
WEIGHT_1, WEIGHT_2 = linear("weight 1", -4.5, 3), linear("weight 2", -2.8, 2.2)
RATES = [0.001, 0.002, 0.003, 0.005, 0.007, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.06, 0.07, 0.08]
RATES += [0.09, 0.095, 0.1, 0.105, 0.11, 0.12, 0.15, 0.2]


def examples(seed: int) -> tuple[Array, Array]:
    """X and y whose loss has exactly these curvatures, and is lowest at w = (0, 0)."""
    columns = np.linalg.qr(np.random.default_rng(seed).normal(size=(N, 3)))[0] * np.sqrt(N)
    return columns[:, :2] * np.sqrt(CURVATURES) @ DIRECTIONS, 2 * columns[:, 2]


class Valley(Experiment):
    title = "Descent lab"

    def __init__(self, momentum: bool, seed: int) -> None:
        self.seed = seed
        self.X, self.y = examples(seed)
        self.start, self.with_momentum = np.array([-4.0, 0.4]), momentum
        self.settings = {"lr": 0.02, "batch_size": "all", "beta": 0}
        self.controls = [
            Control("slider", "lr", "Learning rate", RATES),
            Control("slider", "batch_size", "Batch size", [1, 2, 4, 8, 16, 32, 64, "all"]),
        ]
        if momentum:
            betas = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99]
            self.controls.append(Control("slider", "beta", "Momentum", betas))

    def move_start(self, x: float, y: float, dragged: bool) -> None:
        left, top, width, height = SURFACE
        w1 = np.interp(x, [left, left + width], [WEIGHT_1.low, WEIGHT_1.high])
        w2 = np.interp(y, [top, top + height], [WEIGHT_2.high, WEIGHT_2.low])
        self.start = np.array([w1, w2])

    def path(self, lr: float, batch_size: int | str = "all", beta: float = 0) -> Array:
        """The weights before and after each step: (STEPS + 1, 2), or fewer if they fly off."""
        w, rng = self.start.copy(), np.random.default_rng(self.seed + 1)
        optimizer, path = Momentum(lr, beta), [w.copy()]
        while len(path) <= STEPS and np.abs(w).max() < TOO_FAR:
            X, y = self.X, self.y
            if isinstance(batch_size, int):
                X, y = sample_batch(X, y, batch_size, rng)
            optimizer.step({"w": w}, {"w": X.T @ (X @ w - y) / len(y)})
            path.append(w.copy())
        return np.array(path)

    def height(self, path: Array) -> Array:
        """The loss on all the examples at each point, less the lowest that it can be."""
        return (np.mean((path @ self.X.T - self.y) ** 2, axis=1) - np.mean(self.y**2)) / 2

    def draw(self) -> list[Drawing]:
        page, beside = Drawing(460, 368), Drawing(360, 368)
        page.pads.append(Pad(SURFACE, self.move_start, "Where the descent starts"))
        surface = Chart(page, SURFACE, WEIGHT_1, WEIGHT_2, grid=False)
        surface.title("The loss seen from above: bluer is lower")
        turn = np.linspace(0, 2 * np.pi, 90)
        ellipse = np.c_[np.cos(turn), np.sin(turn)] / np.sqrt(CURVATURES) @ DIRECTIONS
        for size in 0.5, 1.2, 2.2, 3.5, 5, 7, 9.5, 12.5:
            ring = [surface.at(*(size * ellipse).T)]
            page.shapes.append(Outline(ring, fill=SKY, opacity=0.09, clip=SURFACE))
            page.shapes.append(Outline(ring, SKY, opacity=0.5, clip=SURFACE))
        heights = logarithmic("loss above the lowest", 1e-4, 1e3)
        chart = Chart(beside, (66, 26, 278, 264), counting("step", STEPS), heights)
        chart.title("The loss at each step")

        path, plain = self.path(**self.settings), self.path(self.settings["lr"])
        chosen = "rate {lr}, batch {batch_size}" + ", momentum {beta}" * self.with_momentum
        key(page, 54, 340, chosen.format(**self.settings), RED)
        if not np.array_equal(path, plain):
            surface.curve(plain[:, 0], plain[:, 1], BLUE, 1.5, dash=DASHED)
            chart.curve(range(len(plain)), self.height(plain), BLUE, 1.5, dash=DASHED)
            words = "the same rate on all the examples" + ", with no momentum" * self.with_momentum
            key(page, 54, 358, words, BLUE, dash=DASHED)
        surface.curve(path[:, 0], path[:, 1], RED, 1.6)
        chart.curve(range(len(path)), self.height(path), RED)
        shares = np.c_[WEIGHT_1.share(path[:, 0]), WEIGHT_2.share(path[:, 1])]
        page.dots(surface.at(*path[(abs(shares - 0.5) <= 0.5).all(axis=1)].T), RED, 2.4, ring=0)
        for (x, y), words, sides in (self.start, "start", 12), ((0, 0), "lowest", 4):
            page.dots(spot := surface.at(x, y), INK, 5, sides)
            page.text(spot[0, 0], spot[0, 1] - 14, words, INK, 12, "middle", bold=True)
        page.text(444, 278, "Click to move the start", MUTED, 11, "end")
        return [page, beside]

    def caption(self) -> str:
        heights = self.height(self.path(**self.settings))
        if len(heights) <= STEPS or heights[-50:].mean() > max(2 * heights[0], 50):
            return (
                "✗ Diverged. Each step crosses the valley and lands higher up the other side, "
                "where the slope is steeper still. Lower the rate."
            )
        near = np.flatnonzero(heights < 0.1)
        arrival = "never comes within 0.1 of its lowest"
        if len(near):
            arrival = f"first comes within 0.1 of its lowest at step {near[0]}"
        late = heights[-50:].mean()
        excess = f"{late:.2g}" if late > 1e-4 else "less than 0.0001"
        return (
            f"The loss {arrival}.\n"
            f"Over the last 50 steps it is {excess} above its lowest, on average."
        )

    def still(self) -> list[Drawing]:
        demo = Valley(self.with_momentum, self.seed)
        demo.settings |= {"beta": 0.7} if self.with_momentum else {"lr": 0.09}
        return demo.draw()
