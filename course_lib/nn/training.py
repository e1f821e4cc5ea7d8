"""The training loop (lesson 07): draw a batch, find the gradients, take a step, keep a record."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from course_lib.nn import Array
from course_lib.nn.checks import check_count, check_finite, check_inputs, check_labels, check_range
from course_lib.nn.network import TwoLayerNet
from course_lib.nn.optimizers import Optimizer


class Diverged(ArithmeticError):
    """The loss blew up, so there is no use in going on."""


@dataclass
class History:
    """`loss` and `lr` have an entry for each step; the accuracies, for each step in `scored_at`."""

    loss: list[float] = field(default_factory=list)
    lr: list[float] = field(default_factory=list)
    scored_at: list[int] = field(default_factory=list)
    train_accuracy: list[float] = field(default_factory=list)
    val_accuracy: list[float] = field(default_factory=list)
    steps_per_epoch: int = 1

    def __repr__(self) -> str:
        if not self.loss or not self.scored_at:
            return f"History({len(self.loss):,} steps)"
        return (
            f"History({len(self.loss):,} steps, recent loss {np.mean(self.loss[-20:]):.3f}, "
            f"train {self.train_accuracy[-1]:.1%}, validation {self.val_accuracy[-1]:.1%})"
        )


def sample_batch(
    X: Array, y: Array, batch_size: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Random examples with their labels, drawn with replacement."""
    rows = rng.integers(len(X), size=batch_size)
    return X[rows], y[rows]


class Shuffled:
    """Like `sample_batch`, but deals out every example once before any comes again (lesson 11)."""

    def __init__(self) -> None:
        self.deck: Array = np.zeros(0, int)

    def __call__(
        self, X: Array, y: Array, batch_size: int, rng: np.random.Generator
    ) -> tuple[Array, Array]:
        while len(self.deck) < batch_size:
            self.deck = np.concatenate([self.deck, rng.permutation(len(X))])
        rows, self.deck = self.deck[:batch_size], self.deck[batch_size:]
        return X[rows], y[rows]


class Trainer:
    """Trains `net` on `train`, and scores it on `val`: each a pair of X (N, D) and y (N,).

    After each epoch the learning rate is multiplied by `lr_decay`. Both accuracies are recorded
    every `score_every` steps (once an epoch unless given) and at the end of each `run`.
    `sample` takes the place of `sample_batch`, and `schedule(steps taken)` sets each step's rate.
    `dropout` is the chance that a hidden unit is silenced for a training example.
    """

    def __init__(
        self,
        net: TwoLayerNet,
        train: tuple[Array, Array],
        val: tuple[Array, Array],
        optimizer: Optimizer,
        batch_size: int = 200,
        reg: float = 0.0,
        lr_decay: float = 1.0,
        seed: int = 0,
        score_every: int | None = None,
        sample: Callable[..., tuple[Array, Array]] = sample_batch,
        schedule: Callable[[int], float] | None = None,
        dropout: float = 0.0,
    ) -> None:
        self.train, self.val = ((np.asarray(X), np.asarray(y)) for X, y in (train, val))
        for X, y in (self.train, self.val):
            check_inputs(X, len(net.params["W1"]))
            check_labels(y, len(X), len(net.params["b2"]))
            check_finite(X)
        check_count("batch_size", batch_size)
        check_count("score_every", 1 if score_every is None else score_every)
        check_range("reg", reg)
        check_range("lr_decay", lr_decay, 0, 1)
        check_range("dropout", dropout, 0, 0.99)
        if schedule and lr_decay != 1:
            raise ValueError("schedule and lr_decay both set the learning rate. Give only one.")
        self.net, self.optimizer, self.sample, self.schedule = net, optimizer, sample, schedule
        self.batch_size, self.reg, self.lr_decay, self.dropout = batch_size, reg, lr_decay, dropout
        self.rng = np.random.default_rng(seed)
        self.history = History(steps_per_epoch=max(len(self.train[0]) // batch_size, 1))
        self.score_every = score_every or self.history.steps_per_epoch
        # Once it has freed one large block, Linux's allocator keeps smaller ones for reuse instead
        # of asking the system for each step's arrays anew, which can take longer than the maths.
        np.empty(30_000_000, np.uint8)

    @property
    def steps(self) -> int:
        """How many steps have been taken."""
        return len(self.history.loss)

    @np.errstate(all="ignore")  # an overflow is reported as Diverged, with its cause
    def step(self) -> float:
        """Learn from one batch, and return its loss."""
        if not self.history.scored_at:
            self.score()
        if self.schedule:
            self.optimizer.lr = self.schedule(self.steps)
        X, y = self.sample(*self.train, self.batch_size, self.rng)
        if self.dropout:
            shape = len(X), len(self.net.params["b1"])
            mask = self.net.layers.dropout_mask(shape, self.dropout, self.rng)
            loss, grads = self.net.loss(X, y, self.reg, mask)
        else:
            loss, grads = self.net.loss(X, y, self.reg)
        self._stop_if_diverged(loss)
        self.optimizer.step(self.net.params, grads)
        self.history.loss.append(loss)
        self.history.lr.append(self.optimizer.lr)
        if self.steps % self.history.steps_per_epoch == 0:
            self.optimizer.lr *= self.lr_decay
        if self.steps % self.score_every == 0:
            self.score()
        return loss

    def run(self, steps: int, progress: Callable[[range], Iterable[int]] = iter) -> History:
        """Take `steps` more steps. After an interruption, call it again to go on."""
        check_count("steps", steps, least=0)
        for _ in progress(range(steps)):
            self.step()
        self.score()  # so that the last score is that of the net as it now stands
        return self.history

    @np.errstate(all="ignore")
    def score(self) -> None:
        """Record both accuracies. A fixed random sample stands for the training set."""
        if self.history.scored_at[-1:] == [self.steps]:
            return
        X, y = self.train
        # Every k-th row would be quicker, but files have patterns: MNIST alternates its writers.
        rows = np.random.default_rng(0).permutation(len(X))[: max(len(self.val[0]), 1000)]
        train = self.net.accuracy(X[rows], y[rows])
        val = self.net.accuracy(*self.val)
        self.history.scored_at.append(self.steps)
        self.history.train_accuracy.append(train)
        self.history.val_accuracy.append(val)

    def _stop_if_diverged(self, loss: float) -> None:
        first = self.history.loss[0] if self.history.loss else loss
        if math.isfinite(loss) and loss <= 100 * max(first, 1):
            return
        lr = self.optimizer.lr
        if not self.steps:
            cause = "No step has been taken yet, so look at the starting weights and the layers."
        elif lr * self.reg > 1:
            cause = f"lr × reg is {lr * self.reg:.3g}, so the penalty overshoots: lower either."
        else:
            cause = (
                f"The learning rate, {lr:.3g}, is probably too high for inputs of this size. "
                "Start again with a new net and a rate at least ten times lower, "
                "or scale the inputs down."
            )
        raise Diverged(f"Training diverged at step {self.steps + 1}: loss {loss:.3g}. {cause}")
