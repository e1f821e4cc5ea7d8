"""Training that a learner steers as it runs: shared by the learning-rate and boundary labs."""

import math
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from course_lib.nn.training import Diverged
from course_lib.trainer import Trainer
from course_lib.tuning import brief
from course_tools.labs.experiment import Control, Experiment
from course_tools.labs.passes import activation_slope
from course_tools.labs.record import SHORT_NAMES, Record
from course_tools.labs.run_charts import EARLIER_DASHES

BUTTONS = [Control("button", name, name.title()) for name in ("play", "step", "reset")]
ACTIVATION = Control("menu", "activation", "Activation", ["relu", "sigmoid"])
SPEED = Control("menu", "speed", "Speed", ["fast", "slow"])

STEPS_A_FRAME = {"fast": 30, "slow": 2}
# A slower machine takes fewer steps, and stays as quick to answer. In a browser numpy has no BLAS,
# so a frame must be longer to hold more than one step.
IN_BROWSER = sys.platform == "emscripten"
SECONDS_A_FRAME = 0.04 if IN_BROWSER else 0.016


def within_a_frame(most: int) -> Iterator[int]:
    """Like range(most), but it stops early once a frame's time is up."""
    end = time.perf_counter() + SECONDS_A_FRAME
    for step in range(most):
        yield step
        if time.perf_counter() >= end:
            return


class Training(Experiment):
    """Play, step and reset. A subclass makes the trainer, and draws what the net has learned."""

    safe_rate: float
    least_steps = 2000  # on the axis

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings, self.defaults = settings, dict(settings)
        self.earlier: deque[Record] = deque(maxlen=len(EARLIER_DASHES))
        self._start(Record(1))

    def make_trainer(self) -> Trainer:
        raise NotImplementedError

    def own_functions_differ(self) -> bool:
        """Whether the learner has given functions that train otherwise than the course's."""
        return False

    def _start(self, record: Record) -> None:
        self.record, self.trainer, self.playing = record, self.make_trainer(), False
        self.harmful_rate = math.inf  # the rate at which the net died, or lost what it knew
        self.dead_units, self.suspect_functions = 0, False
        self._score()

    def play(self) -> None:
        if self.record.diverged:
            self.reset()
        self.playing = not self.playing

    def step(self) -> None:
        self.playing = False
        self.train(range(1))
        self._score()

    def reset(self) -> None:
        """Start again from the same first weights, keeping the last run as a faint curve."""
        self.settings["lr"], number = self.next_rate(), self.record.number
        if self.record.steps or self.record.diverged:
            self.earlier.append(self.record)
            number += 1
        self._start(Record(number))

    def next_rate(self) -> float:
        """A new run keeps the slider's rate, unless that is as high as the one that did harm."""
        rate, last = self.settings["lr"], self.record
        harmful = min(self.harmful_rate, last.ended["lr"] if last.diverged else math.inf)
        return rate if rate < harmful else min(rate, self.safe_rate)

    def set(self, name: str, value: Any) -> None:
        super().set(name, value)
        if name in ("width", "activation"):  # these need a new net
            playing = self.playing
            self.reset()
            self.playing = playing
        elif name in SHORT_NAMES and not self.record.diverged:
            setattr(self.trainer.optimizer if name == "lr" else self.trainer, name, value)
            if self.record.steps:
                self.record.marks.append((self.record.steps, f"{SHORT_NAMES[name]} {brief(value)}"))

    def advance(self) -> None:
        self.train(within_a_frame(STEPS_A_FRAME[self.settings["speed"]]))

    def train(self, steps: Iterable[int]) -> None:
        record = self.record
        if record.diverged:
            return
        record.ended = dict(self.settings)
        if not record.steps:
            record.began = record.ended
        try:
            for _ in steps:
                record.add_loss(self.trainer.step())
                if record.steps % self.trainer.score_every == 0:
                    self._score()
        except Diverged:
            record.diverged, self.playing = True, False
            self.suspect_functions = self.own_functions_differ()
            self._score()

    def _score(self) -> None:
        record, history = self.record, self.trainer.history
        self.trainer.score()
        record.add_scores(history.train_accuracy[-1], history.val_accuracy[-1])
        struggling = record.steps and record.val < max(record.best - 0.05, 0.7)
        self.dead_units = self._count_dead_units() if struggling else 0
        if self.mostly_dead or self.has_forgotten:
            if self.harmful_rate == math.inf:
                self.harmful_rate = record.ended["lr"]
        else:
            self.harmful_rate = math.inf

    @np.errstate(all="ignore")
    def _count_dead_units(self) -> int:
        """Those through which next to no gradient passes, whatever the example."""
        trainer = self.trainer
        X = trainer.preprocess(trainer.train[0][trainer.scored_rows[:300]])
        _, z, _, _ = trainer.net.forward(X)
        return int(np.sum(activation_slope(trainer.net, z).mean(axis=0) < 0.002))

    @property
    def mostly_dead(self) -> bool:
        return 2 * self.dead_units >= self.settings["width"]

    @property
    def has_forgotten(self) -> bool:
        return self.record.val < self.record.best - 0.25

    def caption(self) -> str:
        record = self.record
        if record.diverged:
            return f"✗ Diverged at step {record.steps + 1:,}. {self._why_it_diverged()}"
        scores = f"train accuracy {record.train:.1%} · validation accuracy {record.val:.1%}"
        if not record.steps:
            return f"Step 0 · {scores}\nThe weights are random, so the net is guessing. Press Play."
        status = f"Step {record.steps:,} · loss {np.mean(record.recent):.3f} · {scores}"
        return f"{status}\n{self._advice()}".strip()

    def _why_it_diverged(self) -> str:
        rate = self.record.ended["lr"]
        if self.suspect_functions:
            return (
                f"The rate was {rate:g}. Look also at your own functions: from the same start, "
                "they lead to other weights than the course's do."
            )
        remedy = self._press_reset() if self.next_rate() < rate else "Lower the rate, then Reset."
        return (
            f"At a rate of {rate:g}, the steps overshot and the loss blew up. The weights may "
            f"still show patterns, but are far too large. {remedy}"
        )

    def _advice(self) -> str:
        if self.mostly_dead:
            dead = f"Dead hidden units: {self.dead_units} of {self.settings['width']}."
            return f"{dead} They get no gradient, so no rate revives them. {self._press_reset()}"
        if not self.has_forgotten:
            return ""
        lost = f"It has lost what it knew at {self.record.best:.0%}."
        if self.settings["lr"] > self.safe_rate:
            return f"{lost} Lower the rate, or press Reset."
        if self.settings.get("reg"):
            return f"{lost} Lower the regularisation, or press Reset."
        return f"{lost} {self._press_reset()}"

    def _press_reset(self) -> str:
        return f"Press Reset for a new net, at a rate of {self.next_rate():g}."
