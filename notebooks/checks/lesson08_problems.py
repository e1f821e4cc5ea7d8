"""Lesson 08: problems on the size and the cost of a search."""

import numpy as np

from course_lib.exercises.definition import Case, Exercise
from course_lib.nn import Array


def components_needed(variances: Array, share: float) -> int:
    """The fewest leading components whose variances add up to at least `share` of the total."""
    running = np.cumsum(variances)
    return int(np.sum(running < share * running[-1])) + 1


def spectra(rng: np.random.Generator) -> list[Case]:
    falling = np.sort(rng.integers(1, 30, 12) ** 2.0)[::-1]
    halves = np.array([8.0, 4.0, 2.0, 1.0, 1.0])
    return [
        Case(np.array([225.0, 25.0]), 0.8),
        Case(halves, 0.8),
        Case(falling, 0.9137),
        Case(halves, 0.75, edge="a share that is reached exactly"),
        Case(halves, 1.0, edge="all of the variance"),
    ]


COMPONENTS_NEEDED = Exercise(
    "components_needed",
    "08",
    components_needed,
    spectra,
    hints=[
        "Take the components in order, and keep a running total of their variances.",
        "With variances of 8, 4, 2, 1 and 1, the first holds 8/16 of the total, and the first two "
        "12/16. Stop as soon as you have enough, and say how many you have taken.",
    ],
)


@COMPONENTS_NEEDED.mistake(
    "position instead of count",
    "You are one short. You have the position of the last component that is needed, and positions "
    "start at 0.",
)
def position(variances: Array, share: float) -> int:
    return components_needed(variances, share) - 1


@COMPONENTS_NEEDED.mistake(
    "share not of the total",
    "You compare the running total with the share itself. The variances do not add up to 1, so "
    "one of the two has to be scaled by their total.",
)
def unscaled(variances: Array, share: float) -> int:
    return int(np.sum(np.cumsum(variances) < share)) + 1


def trials_needed(good: float, chance: float) -> int:
    """The fewest trials, a whole number. Both arguments lie strictly between 0 and 1."""
    # All n trials miss with chance (1 - good) ** n, which must be at most 1 - chance.
    return int(np.ceil(np.log(1 - chance) / np.log(1 - good)))


TRIALS_NEEDED = Exercise(
    "trials_needed",
    "08",
    trials_needed,
    lambda rng: [
        Case(0.5, 0.8),
        Case(0.05, 0.95),
        Case(int(rng.integers(11, 40)) / 1000, 0.99),
        Case(0.9, 0.6, edge="odds so good that one trial is enough"),
        Case(0.5, 0.75, edge="a chance that is reached exactly"),
    ],
    hints=[
        "There are many ways for at least one trial to be good, and only one way for none to be. "
        "Work out the chance that every trial misses.",
        "One trial misses with chance 1 - good. The trials are drawn independently, so their "
        "chances multiply, as for two tails in a row.",
        "Add trials one at a time until the chance that all of them miss is small enough, or use "
        "logarithms to bring the power down.",
    ],
)


@TRIALS_NEEDED.mistake(
    "chances added",
    "You add the trials' chances, but then two tosses of a coin would be certain to give a head. "
    "Think about the chance that they all miss.",
)
def added(good: float, chance: float) -> int:
    return int(np.ceil(chance / good))


@TRIALS_NEEDED.mistake(
    "rounded down",
    "One trial too few: with that many, the chance falls just short. A part of a trial has to be "
    "rounded up.",
)
def rounded_down(good: float, chance: float) -> int:
    return trials_needed(good, chance) - 1


@TRIALS_NEEDED.mistake(
    "one added instead of rounding up",
    "One trial too many when the chance is reached exactly: two tosses of a coin are enough for "
    "0.75. Rounding down and adding 1 is not rounding up, if the number is already whole.",
)
def one_added(good: float, chance: float) -> int:
    return int(np.log(1 - chance) / np.log(1 - good)) + 1


def halving_cost(trials: int, stops: list[int]) -> int:
    """The steps taken by all the trials together, a whole number."""
    total, reached = 0, 0
    for stop in stops:
        total += trials * (stop - reached)
        trials, reached = int(np.ceil(trials / 3)), stop
    return total


HALVING_COST = Exercise(
    "halving_cost",
    "08",
    halving_cost,
    lambda rng: [
        Case(9, [100, 300, 900]),
        Case(27 * int(rng.integers(1, 5)), [10, 25, 70, 200]),
        Case(60, [38, 112, 334, 1000], edge="numbers that 3 does not divide"),
        Case(4, [5, 20, 30, 70], edge="a field that shrinks to one trial before the end"),
        Case(5, [40], edge="a single round"),
    ],
    hints=[
        "Add up the rounds one at a time. The drawing of nine trials works one case through.",
        "For each round you need two things: how many trials are still in, and how many new steps "
        "each of them takes.",
    ],
)


@HALVING_COST.mistake(
    "survivors start again",
    "You count each round from step 0. A survivor goes on from where it stopped, so its earlier "
    "steps are already paid for.",
)
def restarted(trials: int, stops: list[int]) -> int:
    return sum(int(np.ceil(trials / 3**k)) * stop for k, stop in enumerate(stops))


@HALVING_COST.mistake(
    "survivors rounded down",
    "A third of 20 is rounded up, to 7. Rounding down could leave no trial at all.",
)
def too_few(trials: int, stops: list[int]) -> int:
    return sum(trials // 3**k * int(new) for k, new in enumerate(np.diff([0, *stops])))
