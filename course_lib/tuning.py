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
    factor: int = 3,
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
    from joblib import Parallel, delayed, wrap_non_picklable_objects  # slow to import

    if not settings or not all(isinstance(setting, dict) for setting in settings):
        raise ValueError("A search needs at least one setting, each a dictionary like {'lr': 0.1}.")
    if workers != -1:
        check_count("workers (or -1, for every core)", workers)
    # Given as plain arrays, the data is sent once: to a file that all workers map, or a cluster.
    arrays = [np.asarray(array) for X, y in (train, val) for array in (X, y)]
    sizes = [math.ceil(len(settings) / factor**k) for k in range(len(stops))]
    alive = list(range(len(settings)))
    trials: dict[int, Trial] = {}
    paused: dict[int, Any] = {}
    interrupted = False
    try:
        with (
            Parallel(workers, return_as="generator_unordered", batch_size=1) as pool,
            progress_bar(total=sum(sizes), unit="trial") as bar,
        ):
            for size, stop in zip(sizes, stops, strict=True):
                if trials:
                    ranked = sorted(sorted(alive), key=lambda i: _merit(trials[i]), reverse=True)
                    alive = [i for i in ranked[:size] if not trials[i].diverged]
                jobs = [
                    delayed(_train)(i, make_trainer, settings[i], paused.get(i), stop, *arrays)
                    for i in alive
                ]
                for i, trial, state in pool(jobs):
                    trials[i] = trial
                    # Wrapped, or joblib would map large weights read-only, like the data.
                    paused[i] = wrap_non_picklable_objects(state, keep_wrapper=False)
                    bar.update()
    except KeyboardInterrupt:
        interrupted = True
        print(f"Interrupted. The search holds the {len(trials)} trials that had finished.")
    return Search(len(arrays[-1]), [trials[i] for i in sorted(trials)], interrupted)


def _train(
    i: int, make_trainer: MakeTrainer, settings: Settings, paused: Any, stop: int, *arrays: Array
) -> tuple[int, Trial, dict[str, Any]]:
    """One worker's job: take a new or paused trial as far as step `stop`."""
    diverged = None
    try:
        # One thread each: the workers fill the cores, and any number of them add up sums alike.
        with threadpool_limits(1):
            trainer = make_trainer(arrays[:2], arrays[2:], **settings)
            if not isinstance(trainer, Trainer):
                raise TypeError(f"make_trainer returned {type(trainer).__name__}, not a Trainer.")
            # A copy, so that no trial can change a net or an optimizer that another one uses.
            vars(trainer).update(copy.deepcopy(_state(trainer) if paused is None else paused))
            try:
                trainer.run(stop - trainer.steps, progress=iter)
            except Diverged as error:
                diverged = str(error)
    except Exception as error:
        error.add_note(f"This happened in the trial with {describe(settings)}.")
        raise
    return i, Trial(settings, trainer.net, trainer.history, diverged), _state(trainer)


def _state(trainer: Trainer) -> dict[str, Any]:
    """All that a trainer needs to go on, except the data, which should not travel."""
    return {name: value for name, value in vars(trainer).items() if name not in ("train", "val")}
