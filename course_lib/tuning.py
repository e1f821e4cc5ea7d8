"""Grid search, random search and successive halving, on all the processor's cores (lesson 08).

You write `make_trainer(train, val, **settings)`, which returns a new Trainer. A search calls it
once for each trial. It is never given the test split, so it cannot choose by it.
"""

import copy
import itertools
import math
import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from course_lib.nn import Array
from course_lib.nn.checks import check_count
from course_lib.nn.training import Diverged, History
from course_lib.progress import progress_bar
from course_lib.speed import blas
from course_lib.trainer import Data, Trainer

Settings = dict[str, Any]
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


def brief(value: Any) -> str:
    """A setting, or a dictionary of them, in few characters."""
    if isinstance(value, dict):
        return ", ".join(f"{name} {brief(item)}" for name, item in value.items())
    return f"{value:.3g}" if isinstance(value, float | np.floating) else str(value)


@dataclass(frozen=True, eq=False)
class Trial:
    """One setting's run. `diverged` says why it stopped early, if it did."""

    settings: Settings
    trainer: Trainer  # paused, so without its data
    diverged: str | None = None

    @property
    def net(self) -> Any:
        return self.trainer.net

    @property
    def history(self) -> History:
        return self.trainer.history

    @property
    def steps(self) -> int:
        return self.trainer.steps

    @property
    def val_accuracy(self) -> float:
        """The accuracy of the net as it was left, or 0 if it diverged."""
        return 0.0 if self.diverged else self.history.val_accuracy[-1]

    def __repr__(self) -> str:
        result = (
            "diverged" if self.diverged else f"validation {self.history.format(self.val_accuracy)}"
        )
        return f"Trial({brief(self.settings)}: {result} after {self.steps:,} steps)"


@dataclass(eq=False)
class Search:
    """The trials, in the order of their settings. If it was stopped, those that had finished."""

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
            raise Diverged(f"Every trial diverged. With {brief(best.settings)}: {best.diverged}")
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
    """What trials are ranked by: not diverging, then going furthest, then accuracy."""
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
    if not isinstance(options, Mapping):
        raise ValueError("options must be a dictionary of lists, such as {'lr': [0.1, 1]}.")
    for name, values in options.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise ValueError(f"Give a list of values for {name}, such as [{values!r}].")
    check_count("steps", steps)
    return _search(make_trainer, train, val, all_settings(options), workers, stops=[steps])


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
    settings = [copy.copy(draw(rng)) for _ in range(trials)]  # draw may refill one dictionary
    return _search(make_trainer, train, val, settings, workers, stops=[steps])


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
    return _search(make_trainer, train, val, list(settings), workers, stops, factor)


# The rest of this file shares the trials among the cores, and keeps them if a search is stopped.

# For each search that was interrupted, its finished trials, by their number and their last step.
_unfinished: dict[object, dict[tuple[int, int], Trial]] = {}


class Interrupted(KeyboardInterrupt):
    """A search was stopped. `search` holds the trials that had finished."""

    def __init__(self, search: Search) -> None:
        super().__init__(
            f"The search was stopped with {len(search.trials)} trials finished. "
            "Run it again, unchanged, and it goes on from there."
        )
        self.search = search

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows in place of a traceback."""
        return [str(self)]


def _search(
    make_trainer: MakeTrainer,
    train: Data,
    val: Data,
    settings: Sequence[Settings],
    workers: int,
    stops: list[int],
    factor: int = 1,
) -> Search:
    """Train to each of `stops` in turn, keeping the best 1 / `factor` of the trials each time."""
    import joblib  # slow to import

    if not settings or not all(isinstance(setting, dict) for setting in settings):
        raise ValueError("A search needs at least one setting, each a dictionary like {'lr': 0.1}.")
    if workers != -1:
        check_count("workers (or -1, for every core)", workers)
    # Given as plain arrays, the data is sent once: to a file that all workers map, or a cluster.
    arrays = [np.asarray(array) for X, y in (train, val) for array in (X, y)]
    fingerprint = partial(_fingerprint, make_trainer, settings, stops, factor, arrays)
    done = _unfinished.pop(fingerprint(), {}) if _unfinished else {}
    sizes = [math.ceil(len(settings) / factor**k) for k in range(len(stops))]
    alive = list(range(len(settings)))
    trials: dict[int, Trial] = {}

    def result(interrupted: bool) -> Search:
        return Search(len(arrays[-1]), [trials[i] for i in sorted(trials)], interrupted)

    try:
        with (
            joblib.Parallel(workers, return_as="generator_unordered", batch_size=1) as pool,
            progress_bar(total=sum(sizes), initial=len(done), unit="trial") as bar,
        ):
            for size, stop in zip(sizes, stops, strict=True):
                if trials:
                    ranked = sorted(sorted(alive), key=lambda i: _merit(trials[i]), reverse=True)
                    alive = [i for i in ranked[:size] if not trials[i].diverged]
                trials |= {i: done[i, stop] for i in alive if (i, stop) in done}
                job = joblib.delayed(_train)
                jobs = [
                    job(i, make_trainer, settings[i], _whole(trials.get(i)), stop, *arrays)
                    for i in alive
                    if (i, stop) not in done
                ]
                for i, trial in pool(jobs):
                    trials[i] = done[i, stop] = trial
                    bar.update()
    except KeyboardInterrupt:
        _unfinished[fingerprint()] = done
        raise Interrupted(result(interrupted=True)) from None
    except Exception as error:
        error.search = result(interrupted=True)  # type: ignore[attr-defined]
        if trials:
            error.add_note(
                "The trials that had finished are in this error's .search. In a notebook, get "
                "them next with: import sys; finished = sys.last_value.search"
            )
        raise
    return result(interrupted=False)


def _whole(value: Any) -> Any:
    """Have joblib send a full copy. It would otherwise share a trial's weights, read-only."""
    import joblib

    return joblib.wrap_non_picklable_objects(value, keep_wrapper=False)


def _fingerprint(make_trainer: MakeTrainer, settings: Sequence[Settings], *rest: Any) -> object:
    """Equal for two searches only if they have the same code, settings and data."""
    import joblib

    code = getattr(make_trainer, "__code__", None)  # an imported function pickles as just its name
    try:
        return joblib.hash([_whole((make_trainer, code, settings)), *rest])
    except pickle.PicklingError, TypeError:  # it holds an open file, say, so cannot be compared
        return object()


def _train(
    i: int, make_trainer: MakeTrainer, settings: Settings, earlier: Any, stop: int, *arrays: Array
) -> tuple[int, Trial]:
    """One worker's job: take a new trial, or an `earlier` one, as far as step `stop`."""
    diverged = None
    try:
        # One thread each, since the workers fill the cores. It also keeps the rounding of sums,
        # and so the results, the same for any number of workers.
        with blas().limit(limits=1):
            new = make_trainer(arrays[:2], arrays[2:], **settings)
            if not isinstance(new, Trainer):
                raise TypeError(f"make_trainer returned {type(new).__name__}, not a Trainer.")
            # Pausing makes a copy, so no trial can change a net that another one uses.
            trainer = getattr(earlier, "trainer", new).pause().resume(new.train, new.val)
            try:
                score = trainer.run(stop - trainer.steps, progress=iter).val_accuracy[-1]
                if not math.isfinite(score):  # NaN cannot be ranked, and might come first
                    diverged = f"The validation score after step {stop} is {score}."
            except Diverged as error:
                diverged = str(error)
    except Exception as error:
        error.add_note(f"This happened in the trial with {brief(settings)}.")
        raise
    return i, Trial(settings, trainer.pause(), diverged)
