"""The training loop (lesson 07): draw a batch, find the gradients, take a step, keep a record."""

import copy
import math
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np

from course_lib import speed
from course_lib.nn import Array, Net
from course_lib.nn.checks import check_count, check_examples, check_finite, check_range
from course_lib.nn.gradcheck import measuring
from course_lib.nn.optimizers import Optimizer
from course_lib.nn.training import Diverged, History, sample_batch
from course_lib.progress import progress_bar

Data = tuple[Array, Array]


class Trainer:
    """Trains `net` on `train`, and scores it on `val`: each a pair of examples X and answers y.

    The net is a Net, or anything else with these three members:

        params            a dictionary of arrays, which the optimizer changes in place
        loss(X, y, reg)   the loss, and a dictionary of gradients keyed like params
        accuracy(X, y)    one number, higher for a better net

    After each epoch the learning rate is multiplied by `lr_decay`, unless `schedule(steps taken)`
    sets it. Both accuracies are recorded every `score_every` steps (once an epoch unless given),
    and at the end of each `run`. `sample` draws each batch. `preprocess` is applied to examples as
    they are used, so that pictures can stay uint8. `dropout` is the chance that a hidden unit is
    silenced. With `keep`, the history holds only that many of its latest entries.
    """

    def __init__(
        self,
        net: Any,
        train: Data,
        val: Data,
        optimizer: Optimizer,
        batch_size: int = 200,
        reg: float = 0.0,
        lr_decay: float = 1.0,
        seed: int = 0,
        score_every: int | None = None,
        sample: Callable[..., Data] = sample_batch,
        schedule: Callable[[int], float] | None = None,
        dropout: float = 0.0,
        preprocess: Callable[[Array], Array] = np.asarray,
        steps_per_epoch: int | None = None,
        keep: int | None = None,
    ) -> None:
        check_members(net, dropout)
        self.net, self.preprocess = net, preprocess
        self.train, self.val = self._checked(*train), self._checked(*val)
        check_count("batch_size", batch_size)
        counts = {"score_every": score_every, "steps_per_epoch": steps_per_epoch, "keep": keep}
        for name, count in counts.items():
            check_count(name, 1 if count is None else count)
        check_range("reg", reg)
        check_range("lr_decay", lr_decay, 0, 1)
        check_range("dropout", dropout, 0, 0.99)
        if schedule and lr_decay != 1:
            raise ValueError("schedule and lr_decay both set the learning rate. Give only one.")
        # Copies, so that this run's decayed rate, momentum and place in the data spoil no other.
        self.optimizer, self.sample = speed.with_tiles(copy.deepcopy(optimizer)), copy.copy(sample)
        # The original is watched, so that setting its lr between two runs takes effect.
        self.given = optimizer
        self._take_given_rate()
        self.batch_size, self.reg, self.lr_decay, self.dropout = batch_size, reg, lr_decay, dropout
        self.schedule, self.keep, self.rng = schedule, keep, np.random.default_rng(seed)
        N = len(self.train[0])
        epoch = steps_per_epoch or max(N // batch_size, 1)
        self.history = History(steps_per_epoch=epoch, metric=getattr(net, "metric", "accuracy"))
        self.score_every, self.steps = score_every or epoch, 0
        # The training accuracy is measured on these rows. They are random, as a file may be sorted.
        self.scored_rows = np.random.default_rng(seed).permutation(N)[: max(len(self.val[0]), 1000)]
        self.loss_limit = math.inf
        speed.settle_allocator()

    @np.errstate(all="ignore")  # an overflow is reported as Diverged, with its cause
    def step(self) -> float:
        """Learn from one batch, and return its loss."""
        if not self.steps:
            self.score()
            self.loss_limit = 100 * max(self._typical_loss(), 1)
        self._set_rate()
        X, y = self.sample(*self.train, self.batch_size, self.rng)
        net = self.net.with_dropout(self.dropout, self.rng) if self.dropout else self.net
        loss, grads = speed.tuned(net).loss(self.preprocess(X), y, self.reg)
        if self.dropout:  # a subclass's loss may have changed attributes of that copy
            vars(self.net).update(vars(net), layers=self.net.layers)
        self._stop_if_diverged(loss)
        self.optimizer.step(self.net.params, grads)

        self.steps += 1
        self._record(loss=float(loss), lr=self.optimizer.lr)
        if self.steps % self.history.steps_per_epoch == 0:
            self.optimizer.lr *= self.lr_decay
        if self.steps % self.score_every == 0:
            self.score()
        return loss

    def run(self, steps: int, progress: Callable[[range], Iterable[int]] = progress_bar) -> History:
        """Take `steps` more steps. After an interruption, call it again to go on."""
        check_count("steps", steps, least=0)
        with speed.threads_for(self.net, self.batch_size):
            for _ in progress(range(steps)):
                self.step()
            self.score()  # so that the last score is that of the net as it now stands
        return self.history

    @np.errstate(all="ignore")
    def score(self) -> None:
        """Record the accuracy on a fixed sample of the training set, and on the validation set."""
        if self.history.scored_at[-1:] == [self.steps]:
            return
        net, (X, y), rows = speed.tuned(self.net), self.train, self.scored_rows
        train = net.accuracy(self.preprocess(X[rows]), y[rows])
        val = net.accuracy(self.preprocess(self.val[0]), self.val[1])
        self._record(scored_at=self.steps, train_accuracy=train, val_accuracy=val)

    def pause(self) -> Self:
        """A copy of the run as it stands. It leaves out the data, and so is small to send."""
        paused = copy.copy(self)
        paused.train = paused.val = (np.empty(0), np.empty(0))
        return copy.deepcopy(paused)

    def resume(self, train: Data, val: Data) -> Self:
        """Give a paused run its data back."""
        self.train, self.val = train, val
        return self

    def _checked(self, X: Array, y: Array) -> Data:
        X, y = np.asarray(X), np.asarray(y)
        check_examples(X if isinstance(self.net, Net) else X[..., None])  # yours may take (N,)
        if isinstance(self.net, Net):
            self.net.check(self.preprocess(X[:1]), y, len(X))
        if len(X) != len(y):
            raise ValueError(f"X has {len(X):,} rows and y has {len(y):,}. Give one answer a row.")
        check_finite(X)
        return X, y

    def _set_rate(self) -> None:
        if self.schedule:
            self.optimizer.lr = self.schedule(self.steps)
        elif self._caller_has_set_rate():
            self._take_given_rate()

    def _caller_has_set_rate(self) -> bool:
        if isinstance(self.given_lr, TakenRate):
            return self.given.lr is not self.given_lr
        return self.given.lr != self.given_lr  # with no mark, only a new value can be noticed

    def _take_given_rate(self) -> None:
        if not isinstance(self.given.lr, TakenRate):
            self.given.lr = TakenRate(self.given.lr)
        self.optimizer.lr, self.given_lr = float(self.given.lr), self.given.lr

    def _record(self, **entries: float) -> None:
        for name, value in entries.items():
            values = getattr(self.history, name)
            values.append(value)
            if self.keep:
                del values[: -self.keep]

    @measuring()
    def _typical_loss(self) -> float:
        (X, y), rows = self.train, self.scored_rows[:100]
        return self.net.loss(self.preprocess(X[rows]), y[rows], self.reg)[0]

    def _stop_if_diverged(self, loss: float) -> None:
        # One small batch can be unlucky, so a high loss is confirmed on a fixed sample.
        if math.isfinite(loss) and (
            loss <= self.loss_limit or self._typical_loss() <= self.loss_limit
        ):
            return
        lr = self.optimizer.lr
        if not any(self.history.lr):
            cause = "No weight has moved yet, so look at the starting weights and the layers."
        elif lr * self.reg > 1:
            cause = f"lr × reg is {lr * self.reg:.3g}, so the penalty overshoots: lower either."
        else:
            cause = (
                f"The learning rate, {lr:.3g}, is probably too high for inputs of this size. "
                "Start again with a new net and a rate at least ten times lower, "
                "or scale the inputs down."
            )
        raise Diverged(f"Training diverged at step {self.steps + 1}: loss {loss:.3g}. {cause}")


class TakenRate(float):
    """Marks a rate that a Trainer has read, so that setting the same value again is noticed."""


def check_members(net: Any, dropout: float) -> None:
    if missing := [name for name in ("params", "loss", "accuracy") if not hasattr(net, name)]:
        raise TypeError(
            f"This net has no {' or '.join(missing)}. A Trainer needs a dictionary `params`, "
            "loss(X, y, reg) that returns (loss, grads), and accuracy(X, y)."
        )
    for name, value in net.params.items():
        if not isinstance(value, np.ndarray):  # a plain number cannot be changed in place
            raise TypeError(f"params[{name!r}] must be an array. Wrap it in np.array(...).")
    if dropout and not isinstance(net, Net):
        raise TypeError("dropout= needs a Net. In a class of your own, drop the units in its loss.")
