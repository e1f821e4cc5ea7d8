"""The learning-rate lab (lessons 00, 06 and 07): a real net, trained on real images."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from course_lib.data.preprocessing import Centering
from course_lib.data.splits import Dataset
from course_lib.nn import Array, Params
from course_lib.nn.checks import check_range
from course_lib.nn.network import TwoLayerNet
from course_lib.nn.optimizers import SGD, sgd_step
from course_lib.nn.training import Diverged
from course_lib.trainer import Trainer
from course_tools.labs.experiment import Control, log_scale
from course_tools.labs.run_charts import draw_curves, draw_key
from course_tools.labs.training import ACTIVATION, BUTTONS, IN_BROWSER, SPEED, Training
from course_tools.plots.drawing import Drawing, Pixels
from course_tools.plots.style import MUTED
from course_tools.plots.tiles import as_rgb, sheet, weight_pictures

MOST_SCORED = 1000
COLUMNS, ROWS = 6, 4


class LearningRate(Training):
    title = "Learning-rate lab"
    safe_rate = 0.1

    def __init__(
        self,
        data: Dataset,
        lr: float,
        layers: Mapping[str, Callable[..., Any]] | None,
        update: Callable[[Params, Params, float], object],
        seed: int,
    ) -> None:
        if not isinstance(data, Dataset):
            raise TypeError(f'This lab needs a data set, as from load("mnist"), not {type(data)}.')
        check_range("The learning rate", lr)
        self.layers, self.update, self.seed = layers, update, seed
        self.shape, self.n_classes = data.train.X.shape[1:], len(data.classes)
        self.train_split, self.centering = data.train, Centering.fit(data.train.X, scale=1 / 255)
        self.val_sample = self._spread(*data.val)
        self.controls = [
            *BUTTONS,
            Control("slider", "lr", "Learning rate", sorted({*log_scale(1e-4, 100), lr})),
            Control("menu", "batch_size", "Batch size", [1, 3, 10, 30, 100, 300]),
            Control("menu", "reg", "Regularisation", [0, 0.0001, 0.001, 0.01, 0.1]),
            Control("menu", "width", "Width", [3, 10, 30, 100, 300]),
            ACTIVATION,
            SPEED,
        ]
        super().__init__(
            dict(lr=lr, batch_size=100, reg=0, width=100, activation="relu", speed="fast")
        )

    def make_trainer(self) -> Trainer:
        s, D = self.settings, len(self.centering.mean)
        # Small first weights, so that what is learned soon stands out from them.
        net = TwoLayerNet(
            D, s["width"], self.n_classes, s["activation"], 0.01, self.seed, layers=self.layers
        )
        optimizer = SGD(s["lr"], self.update)
        return Trainer(
            net,
            self.train_split,
            self.val_sample,
            optimizer,
            s["batch_size"],
            s["reg"],
            seed=self.seed,
            score_every=100 if IN_BROWSER else 50,  # a scoring costs as much as ten steps
            preprocess=self.centering,
            keep=1,
        )

    def _spread(self, X: Array, y: Array) -> tuple[Array, Array]:
        """Enough images to score on, evenly spread in case they are sorted by class."""
        rows = np.linspace(0, len(X) - 1, min(len(X), MOST_SCORED)).astype(int)
        return X[rows], y[rows]

    def _with_the_courses_functions(self) -> LearningRate:
        twin = copy.copy(self)
        twin.layers, twin.update = None, sgd_step
        return twin

    def own_functions_differ(self) -> bool:
        if not self.layers and self.update is sgd_step:
            return False
        own, usual = self.make_trainer(), self._with_the_courses_functions().make_trainer()
        try:
            for trainer in own, usual:
                trainer.optimizer.lr = 0.01
                trainer.step()
                trainer.step()
        except Diverged:
            return True
        pairs = zip(own.net.params.values(), usual.net.params.values(), strict=True)
        return not all(np.allclose(a, b, rtol=1e-3, atol=1e-6) for a, b in pairs)

    def draw(self) -> list[Drawing]:
        page, W1 = Drawing(360, 424), self.trainer.net.params["W1"]
        page.heading(16, 12, "First-layer weights")
        page.images.append(Pixels(self._weights(W1), (16, 26, 330, 220), smooth=True))
        shown = min(W1.shape[1], COLUMNS * ROWS)
        page.text(16, 257, f"{shown} of {W1.shape[1]} units; dark is −, light is +", MUTED, 11)
        draw_key(page, 16, 282, self.earlier, self.defaults)
        return [draw_curves(self.record, self.earlier, self.least_steps), page]

    def _weights(self, W1: Array) -> Array:
        units = weight_pictures(np.nan_to_num(W1[:, : COLUMNS * ROWS]), self.shape)
        height, width = self.shape[:2]
        places = [
            (i % COLUMNS * (width + 1), i // COLUMNS * (height + 1)) for i in range(len(units))
        ]
        whole = ROWS * (height + 1) - 1, COLUMNS * (width + 1) - 1
        return sheet(
            [as_rgb(unit) for unit in units], places, [(height, width)] * len(units), whole
        )

    def still(self) -> list[Drawing]:
        """A rate that is too high, one that is too low, and one that is raised in mid-run."""
        demo = self._with_the_courses_functions()  # a mistake belongs in the live lab
        Training.__init__(demo, dict(self.defaults))
        steps = max(min(120_000 // len(self.centering.mean), 150), 10)
        demo.least_steps = 7 * steps // 3
        for first, second in (10, 10), (0.01, 0.01), (0.1, 0.5):
            demo.reset()
            for rate in first, second:
                if rate != demo.settings["lr"]:
                    demo.set("lr", rate)
                demo.train(range(steps))
        return demo.draw()
