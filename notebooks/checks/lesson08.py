"""Lesson 08: variance along a direction, and searching for settings."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from course_lib import tuning
from course_lib.exercises.definition import Case, Exercise, Function, Wrong, numbers
from course_lib.nn import Array
from course_tools.checker.comparing import require_form

Settings = dict[str, Any]
Options = dict[str, list[Any]]
Results = list[tuple[float, Settings]]
Generator = np.random.Generator


def variance_along(X: Array, u: Array) -> float:
    """One number: the variance of the centred points X (N, D) along the unit vector u (D,)."""
    along = X @ u
    return float(np.mean(along**2))


def clouds(rng: np.random.Generator) -> list[Case]:
    four = np.array([[5.0, 15.0], [13.0, 9.0], [-5.0, -15.0], [-13.0, -9.0]])
    X, u = numbers(rng, 5, 3), rng.permutation([2.0, -3.0, 6.0]) / 7
    return [
        Case(four, np.array([0.6, 0.8])),
        Case(four, np.array([-0.8, 0.6])),
        Case(X - X.mean(axis=0), u),
        Case(X[:3] - X[:3].mean(axis=0), -u, edge="as many points as pixels"),
    ]


VARIANCE_ALONG = Exercise(
    "variance_along",
    "08",
    variance_along,
    clouds,
    hints=[
        "First find how far each point lies along u: N numbers, like one column of the table.",
        "A matrix times a vector takes the dot product of every row with that vector. The results "
        "are centred too, so their variance is the mean of their squares.",
    ],
)


@VARIANCE_ALONG.mistake(
    "standard deviation",
    "That is the standard deviation along u. The variance is its square, so no root is needed.",
)
def deviation(X: Array, u: Array) -> float:
    return np.std(X @ u)


@VARIANCE_ALONG.mistake(
    "products not added up",
    "You multiply each point by u entry by entry, and square those products separately. A dot "
    "product adds them up first, to give one number for each point.",
    divisor=[np.size, len],
)
def entrywise(X: Array, u: Array, divisor: Function) -> float:
    return np.sum((X * u) ** 2) / divisor(X)


@VARIANCE_ALONG.mistake(
    "not divided by N",
    "The squares are right, but the variance is their mean: their sum, divided by the number of "
    "points.",
    divisor=[lambda N: 1, lambda N: N - 1],
)
def summed(X: Array, u: Array, divisor: Function) -> float:
    return np.sum((X @ u) ** 2) / divisor(len(X))


def observe_settings(fn: Function, options: Options) -> dict[str, Any]:
    """The settings may come in any order."""
    settings = fn(options)
    if not isinstance(settings, list | tuple):
        raise Wrong("not a list", f"It should return a list, not a {type(settings).__name__}.")
    if not all(isinstance(setting, dict) for setting in settings):
        raise Wrong("not dictionaries", "Each setting in the list should be a dictionary.")
    return {
        "the number of settings": len(settings),
        "each setting has every name": all(s.keys() == options.keys() for s in settings),
        "the sorted settings": str(sorted((dict(sorted(s.items())) for s in settings), key=str)),
    }


ALL_SETTINGS = Exercise(
    "all_settings",
    "08",
    tuning.all_settings,
    lambda rng: [
        Case({"lr": [0.1, 0.2], "width": [50, 100, 150]}),
        Case({"width": [8, 16], "lr": [1, 2], "reg": [0, 5]}),
        Case({name: rng.permutation(9)[:2].tolist() for name in "abcd"}, edge="four names"),
        Case({"activation": ["relu", "sigmoid"]}, edge="a single name"),
    ],
    hints=[
        "Two rates and three widths make six settings. Nested loops would list them, but you do "
        "not know beforehand how many names there will be.",
        "itertools.product(a, b, c) gives every way to take one item from each list. A * in "
        "front of a collection hands over its members as separate arguments.",
        "Each tuple from product has its values in the order of the names, so zip can pair them "
        "up again, and dict can turn the pairs into a setting.",
    ],
    observe=observe_settings,
)


@ALL_SETTINGS.mistake(
    "options zipped, not crossed",
    "You pair the first with the first and the second with the second, which is only the "
    "diagonal of the grid. Every value of one name has to meet every value of the others.",
)
def diagonal(options: Options) -> list[Settings]:
    return [dict(zip(options, row, strict=True)) for row in zip(*options.values(), strict=False)]


@ALL_SETTINGS.mistake(
    "one name at a time",
    "Each of your settings has only one name in it. A setting is a complete recipe for a run, "
    "with a value for every name, so the counts should multiply and not add.",
)
def one_at_a_time(options: Options) -> list[Settings]:
    return [{name: value} for name in options for value in options[name]]


@ALL_SETTINGS.mistake(
    "settings without their names",
    "Your settings are not dictionaries. A bare (0.1, 50) does not say which number is which, so "
    "each value has to be put back with its name.",
)
def bare_tuples(options: Options) -> list[tuple[Any, ...]]:
    return [tuple(setting.values()) for setting in tuning.all_settings(options)]


@ALL_SETTINGS.mistake(
    "product given one list of lists",
    "Your settings hold whole lists as their values. product has been handed a single argument, "
    "the collection of lists, and it needs each list as an argument of its own.",
)
def no_star(options: Options) -> list[Settings]:
    return [dict(zip(options, row, strict=False)) for row in itertools.product(options.values())]


@ALL_SETTINGS.mistake(
    "one dictionary reused",
    "There are the right number of settings, but all are the same as the last. The list holds "
    "one dictionary many times over, and each change rewrites them all. Make a new one each time.",
)
def shared(options: Options) -> list[Settings]:
    settings = tuning.all_settings(options)
    return settings[-1:] * len(settings)


def run_search(settings: list[Settings], score: Callable[[Settings], float]) -> Results:
    """A (score, setting) pair for every setting, best first."""
    results = [(score(setting), setting) for setting in settings]
    return sorted(results, key=lambda pair: pair[0], reverse=True)


def score(setting: Settings) -> float:
    """the setting's lr times its width"""
    return setting["lr"] * setting["width"]


def closeness(setting: Settings) -> float:
    """minus the distance of the setting's width from 40"""
    return -abs(setting["width"] - 40) / 100


def observe_ranking(fn: Function, settings: list[Settings], score: Function) -> dict[str, Any]:
    """Settings with equal scores may come in either order."""
    scored = []

    @functools.wraps(score)  # so that an error names score
    def counted(setting: Settings) -> float:
        scored.append(setting)
        return score(setting)

    results = fn(settings, counted)
    if len(scored) > len(settings):
        raise Wrong(
            "scores a setting twice",
            "You call score more than once for a setting. In a real search each call trains a "
            "net, so score each setting once, and sort by the scores that you have kept.",
        )
    if not isinstance(results, list):
        raise Wrong("not a list", "It should return a list, with a pair for every setting.")
    for pair in results:
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and pair[1] in settings):
            raise Wrong("not pairs", "Each item should be a pair: a score, then its setting.")
    return {
        "the number of results": len(results),
        "the scores": np.array([pair[0] for pair in results], float),
        "each score is beside its own setting": all(s == score(setting) for s, setting in results),
        "every setting appears": all(s in [pair[1] for pair in results] for s in settings),
    }


RUN_SEARCH = Exercise(
    "run_search",
    "08",
    run_search,
    lambda rng: [
        Case([{"lr": 0.5, "width": width} for width in (4, 6, 2)], score),
        Case(tuning.all_settings({"lr": [0.25, 0.5], "width": [3, 1]}), score),
        Case([{"lr": 1, "width": 2}, {"lr": 2, "width": 1}], score, edge="two equal scores"),
        Case([{"lr": 1, "width": int(width)} for width in rng.permutation(30)[:5] * 3], closeness),
    ],
    hints=[
        "Score each setting once, and keep the score together with its setting. Then put the "
        "pairs in order.",
        "sorted puts the smallest first unless told otherwise. Give it a key that picks out the "
        "score, or a tie will make it try to compare two dictionaries.",
    ],
    observe=observe_ranking,
)


@RUN_SEARCH.mistake(
    "worst first",
    "The results are in order, but with the worst at the top. A score here is an accuracy, so "
    "higher is better.",
)
def ascending(settings: list[Settings], score: Function) -> Results:
    return run_search(settings, score)[::-1]


@RUN_SEARCH.mistake(
    "results not sorted",
    "Every setting has its score, but they are still in the order in which they were tried. If "
    "you did call sorted, remember that it returns a new list and leaves the old one alone.",
)
def unsorted(settings: list[Settings], score: Function) -> Results:
    return [(score(setting), setting) for setting in settings]


@RUN_SEARCH.mistake(
    "a tie compares the settings",
    "This works until two settings get the same score, which in a real search they will. Python "
    "then breaks the tie on the second item of each pair, and dictionaries have no order. Tell "
    "the sort to look at the score alone.",
)
def whole_pairs(settings: list[Settings], score: Function) -> Results:
    return sorted(unsorted(settings, score), reverse=True)


@RUN_SEARCH.mistake(
    "results overwrite each other",
    "Some results have gone missing. They seem to be kept in a dictionary, under a key that two "
    "settings can share, so the later one replaces the earlier. A list loses nothing.",
    key=[lambda pair: pair[1]["lr"], lambda pair: pair[0]],
)
def collapsed(settings: list[Settings], score: Function, key: Function) -> Results:
    kept = {key(pair): pair for pair in unsorted(settings, score)}
    return sorted(kept.values(), key=lambda pair: pair[0], reverse=True)


MARGIN_OF_ERROR = Exercise(
    "margin_of_error",
    "08",
    tuning.margin_of_error,
    lambda rng: [
        Case(0.5, 100),
        Case(0.9, 1000),
        Case(int(rng.integers(5, 45)) / 100, int(rng.integers(20, 90))),
        Case(0.98, 10_000),
        Case(1.0, 30, edge="a perfect score"),
    ],
    hints=[
        "Work from the inside of the formula outwards. As a check, 0.5 on 100 examples should "
        "give a little under 0.1.",
        "The whole fraction, n included, goes under the root, and the 1.96 stays outside. "
        "np.sqrt(x) and x ** 0.5 both take a root.",
    ],
)


@MARGIN_OF_ERROR.mistake(
    "the 1.96 left out",
    "The root is right, but a margin of that size holds the truth only about two times in three. "
    "What widens it to 95 times in 100?",
)
def standard_error(p: float, n: int) -> float:
    return math.sqrt(p * (1 - p) / n)


@MARGIN_OF_ERROR.mistake(
    "square root misplaced",
    "Your margin is far too small, and it falls four times when n rises four times, where it "
    "should only halve. How much of the formula is under your square root?",
    root=[1, 0.5],
)
def variance(p: float, n: int, root: float) -> float:
    return 1.96 * (p * (1 - p)) ** root / n


@MARGIN_OF_ERROR.mistake(
    "2 for 1.96",
    "A factor of 2 is a good rule for mental arithmetic, and you are within 2% of the "
    "answer. Here, use the more exact multiple for 95%.",
)
def rule_of_thumb(p: float, n: int) -> float:
    return 2 * standard_error(p, n)


@MARGIN_OF_ERROR.mistake(
    "whole width of the interval",
    "That is the whole width of the error bar. The margin is the part on one side: the number "
    "after the ±.",
)
def both_sides(p: float, n: int) -> float:
    return 2 * tuning.margin_of_error(p, n)


def observe_draws(fn: Function, low: float, high: float, rng: Generator) -> dict[str, bool]:
    require_form(fn(low, high, rng), 1.0)
    draws = np.array([fn(low, high, rng) for _ in range(500)])
    # Even draws miss these shares by over 0.12 about once in a million times (Kolmogorov's bound).
    shares = np.mean(draws[:, None] <= np.geomspace(low, high, 21), axis=0)
    twice = [fn(low, high, np.random.default_rng(1)) for _ in range(2)]
    return {
        "every draw is positive": bool(draws.min() > 0),
        "no draw is below low": bool(draws.min() >= low),
        "no draw is above high": bool(draws.max() <= high),
        "the draws take many different values": len(set(draws)) > 100,
        "each factor of ten gets an equal share": bool(
            np.abs(shares - np.linspace(0, 1, 21)).max() < 0.12
        ),
        "the same generator gives the same draw": bool(twice[0] == twice[1]),
    }


LOG_UNIFORM = Exercise(
    "log_uniform",
    "08",
    tuning.log_uniform,
    lambda rng: [Case(1e-4, 1e-1, rng), Case(float(rng.integers(2, 6)), 300.0, rng)],
    hints=[
        "From 0.0001 to 0.1 is from 10 to the -4 to 10 to the -1. It is the exponent that should "
        "be spread evenly.",
        "Take the log of each end, draw between those with rng.uniform, and then undo the log.",
    ],
    observe=observe_draws,
)


@LOG_UNIFORM.mistake(
    "uniform, not log-uniform",
    "Your draws are in range, but spread evenly along the ordinary number line. From 0.0001 to "
    "0.1, nine in ten land above 0.01, and the small values are hardly tried. What should be "
    "spread evenly instead?",
)
def uniform(low: float, high: float, rng: Generator) -> float:
    return rng.uniform(low, high)


@LOG_UNIFORM.mistake(
    "returns the exponent",
    "You return the exponent, such as -2.5, where the caller wants the number that it stands "
    "for. The log has still to be undone.",
)
def exponent(low: float, high: float, rng: Generator) -> float:
    return rng.uniform(np.log10(low), np.log10(high))


@LOG_UNIFORM.mistake(
    "times ten, not a power of ten",
    "You multiply the exponent by 10, where 10 should be raised to it. A power takes two stars: "
    "10 * -3 is -30, and 10 ** -3 is 0.001.",
)
def times_ten(low: float, high: float, rng: Generator) -> float:
    return 10 * exponent(low, high, rng)


@LOG_UNIFORM.mistake(
    "limits taken for exponents",
    "Your draws are far above high, because low and high are being used as exponents. They are "
    "the numbers themselves, such as 0.0001, and their exponents have to be worked out.",
)
def limits_as_exponents(low: float, high: float, rng: Generator) -> float:
    return 10 ** rng.uniform(low, high)


@LOG_UNIFORM.mistake(
    "log and power in different bases",
    "The plan is right, but the draws stray outside the range, because the power does not undo "
    "the log. np.log is the natural log and goes with np.exp; np.log10 goes with powers of 10.",
    bases=[(10, math.e), (math.e, 10)],
)
def mixed_bases(low: float, high: float, rng: Generator, bases: tuple[float, float]) -> float:
    return bases[0] ** rng.uniform(math.log(low, bases[1]), math.log(high, bases[1]))
