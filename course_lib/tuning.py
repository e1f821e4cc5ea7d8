"""Grid search, random search and successive halving, on all the processor's cores (lesson 08).

You write `make_trainer(train, val, **settings)`, which returns a new Trainer. A search calls it
once for each trial. It is never given the test split, so it cannot choose by it.
"""

import copy
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from course_lib.nn import Array
from course_lib.nn.checks import check_count
from course_lib.nn.network import TwoLayerNet
from course_lib.nn.training import Diverged, History, Trainer
from course_lib.progress import progress_bar

Settings = dict[str, Any]
Data = tuple[Array, Array]
MakeTrainer = Callable[..., Trainer]


def all_settings(options: Mapping[str, Iterable[Any]]) -> list[Settings]:
    """Every way to choose one value for each name, each as a dictionary."""
    choices = itertools.product(*options.values())
    return [dict(zip(options, choice, strict=True)) for choice in choices]


def log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    """A random number from low to high, as likely to fall in one factor of ten as in another."""
    return float(10 ** rng.uniform(np.log10(low), np.log10(high)))


def margin_of_error(accuracy: float, n: int) -> float:
    """An accuracy measured on n examples is within this of the truth, 19 times in 20."""
    return float(1.96 * np.sqrt(accuracy * (1 - accuracy) / n))


def describe(value: Any) -> str:
    """A setting, or a dictionary of them, in few characters."""
    if isinstance(value, dict):
        return ", ".join(f"{name} {describe(item)}" for name, item in value.items())
    return f"{value:.3g}" if isinstance(value, float | np.floating) else str(value)


@dataclass(frozen=True, eq=False)
class Trial:
    """One setting's run. `diverged` says why it stopped early, if it did."""

    settings: Settings
    net: TwoLayerNet
    history: History
    diverged: str | None = None

    @property
    def steps(self) -> int:
        return len(self.history.loss)

    @property
    def val_accuracy(self) -> float:
        """The accuracy of the net as it was left, or 0 if it diverged."""
        return 0.0 if self.diverged else self.history.val_accuracy[-1]

    def __repr__(self) -> str:
        result = "diverged" if self.diverged else f"validation {self.val_accuracy:.1%}"
        return f"Trial({describe(self.settings)}: {result} after {self.steps:,} steps)"


@dataclass(eq=False)
class Search:
    """The trials, in the order of their settings. If interrupted, those that were finished."""

    val_size: int
    trials: list[Trial] = field(default_factory=list)
    interrupted: bool = False

    @property
    def ranked(self) -> list[Trial]:
        """Best first. A trial that halving dropped ranks below those that went further."""
        return sorted(self.trials, key=_merit, reverse=True)

    @property
    def best(self) -> Trial:
        if not self.trials:
            raise ValueError("The search was interrupted before any trial finished. Run it again.")
        best = max(self.trials, key=_merit)
        if best.diverged:
            raise Diverged(f"Every trial diverged. With {describe(best.settings)}: {best.diverged}")
        return best

    @property
    def cost(self) -> int:
        """The steps taken by all the trials together."""
        return sum(trial.steps for trial in self.trials)

    def __repr__(self) -> str:
        diverged = sum(bool(trial.diverged) for trial in self.trials)
        head = f"{'Interrupted search' if self.interrupted else 'Search'}: "
        head += f"{len(self.trials)} trials, {self.cost:,} steps"
        head += f", {diverged} diverged" if diverged else ""
        return "\n  ".join([head, *map(repr, self.ranked[:3])])


def _merit(trial: Trial) -> tuple[bool, int, float]:
    return not trial.diverged, trial.steps, trial.val_accuracy


def grid_search(
    make_trainer: MakeTrainer,
    train: Data,
    val: Data,
    options: Mapping[str, Iterable[Any]],
    steps: int,
    workers: int = -1,
) -> Search:
    """Train every combination of `options`, such as {"lr": [0.1, 1], "reg": [0, 0.5]}."""
    for name, values in options.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise ValueError(f"Give a list of values for {name}, such as [{values!r}].")
    check_count("steps", steps)
    return _search(make_trainer, train, val, all_settings(options), [steps], 1, workers)


def random_search(
    make_trainer: MakeTrainer,
    train: Data,
    val: Data,
    draw: Callable[[np.random.Generator], Settings],
    trials: int,
    steps: int,
    seed: int = 0,
    workers: int = -1,
) -> Search:
    """Train `trials` settings, each a dictionary that `draw(rng)` returns."""
    check_count("trials", trials)
    check_count("steps", steps)
    rng = np.random.default_rng(seed)
    return _search(
        make_trainer, train, val, [draw(rng) for _ in range(trials)], [steps], 1, workers
    )


def halving_search(
    make_trainer: MakeTrainer,
    train: Data,
    val: Data,
    settings: Iterable[Settings],
    steps: int,
    factor: int = 2,
    rounds: int = 4,
    workers: int = -1,
) -> Search:
    """Start every setting, and after each round let only the best 1 / `factor` of them go on.

    They go on from where they stopped, to `factor` times as many steps. The last round ends at
    `steps`. More rounds cost less, but judge sooner, and so drop more of the slow starters.
    """
    check_count("steps", steps)
    check_count("factor", factor, least=2)
    check_count("rounds", rounds)
    stops = sorted({math.ceil(steps / factor**k) for k in range(rounds)})
    return _search(make_trainer, train, val, list(settings), stops, factor, workers)


def _search(
    make_trainer: MakeTrainer,
    train: Data,
    val: Data,
    settings: Sequence[Settings],
    stops: list[int],
    factor: int,
    workers: int,
) -> Search:
    """Train to each of `stops` in turn, keeping the best 1 / `factor` of the trials each time."""
    from joblib import Parallel, delayed  # slow to import

    if not settings or not all(isinstance(setting, dict) for setting in settings):
        raise ValueError("A search needs at least one setting, each a dictionary like {'lr': 0.1}.")
    if workers != -1:
        check_count("workers (or -1, for every core)", workers)
    train, val = ((np.asarray(X), np.asarray(y)) for X, y in (train, val))
    sizes = [math.ceil(len(settings) / factor**k) for k in range(len(stops))]
    alive = list(range(len(settings)))
    trials: dict[int, Trial] = {}
    paused: dict[int, Trainer] = {}
    interrupted = False
    # joblib writes large arrays to one file, which every worker maps into memory.
    pool = Parallel(workers, return_as="generator_unordered", batch_size=1)
    try:
        with pool, progress_bar(total=sum(sizes), unit="trial") as bar:
            for size, stop in zip(sizes, stops, strict=True):
                if trials:
                    ranked = sorted(alive, key=lambda i: (_merit(trials[i]), -i), reverse=True)
                    alive = [i for i in ranked[:size] if not trials[i].diverged]
                jobs = [
                    delayed(_train)(i, make_trainer, train, val, settings[i], paused.get(i), stop)
                    for i in alive
                ]
                for i, trial, trainer in pool(jobs):
                    trials[i], paused[i] = trial, trainer
                    bar.update()
    except KeyboardInterrupt:
        interrupted = True
        print(f"Interrupted. The search holds the {len(trials)} trials that had finished.")
    return Search(len(val[1]), [trials[i] for i in sorted(trials)], interrupted)


def _train(
    i: int,
    make_trainer: MakeTrainer,
    train: Data,
    val: Data,
    settings: Settings,
    paused: Trainer | None,
    stop: int,
) -> tuple[int, Trial, Trainer]:
    """One worker's job: take a new or paused trial as far as step `stop`."""
    # One thread each: the workers fill the cores, and sums are added in the same order anywhere.
    with threadpool_limits(1):
        trainer = make_trainer(train, val, **settings)
        if not isinstance(trainer, Trainer):
            raise TypeError(f"make_trainer must return a Trainer, not {type(trainer).__name__}.")
        if paused:
            vars(trainer).update(copy.deepcopy(vars(paused)))
        diverged = None
        try:
            trainer.run(stop - trainer.steps, progress=iter)
        except Diverged as error:
            diverged = str(error)
    del trainer.train, trainer.val  # so that the data does not travel back
    return i, Trial(settings, trainer.net, trainer.history, diverged), trainer
