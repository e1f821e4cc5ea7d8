"""Primer P2: slopes measured and derived, logarithms, sums, and the chain rule."""

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, numbers
from course_lib.nn import Array

Pair = tuple[float, float]


def rise_over_run(f: Function, x: float, h: float) -> float:
    """The slope of the line through the graph of f at x and at x + h."""
    return (f(x + h) - f(x)) / h


def square(x: float) -> float:
    """x²"""
    return x**2


def cubic(x: float) -> float:
    """5 - x³"""
    return 5 - x**3


RISE_OVER_RUN = Exercise(
    "rise_over_run",
    "P2",
    rise_over_run,
    lambda rng: [
        Case(square, 3.0, 0.5),
        Case(cubic, float(rng.integers(1, 5)), 0.25),
        Case(cubic, float(-rng.integers(2, 5)), 0.01),
        Case(square, 4.0, -2.0, edge="a step to the left"),
    ],
    hints=[
        "Call f twice, once at each end of the step. The rise is the second height less the first.",
        "The run is h. Python divides before it subtracts, so the rise needs brackets.",
    ],
)


@RISE_OVER_RUN.mistake(
    "rise without brackets",
    "Only the second height is divided by h, because Python divides before it subtracts. Put "
    "brackets round the whole rise.",
)
def no_brackets(f: Function, x: float, h: float) -> float:
    return f(x + h) - f(x) / h


@RISE_OVER_RUN.mistake(
    "rise not divided by the run",
    "This is the rise, which shrinks to nothing as the step does. A slope is the rise for each "
    "unit of the run.",
)
def just_the_rise(f: Function, x: float, h: float) -> float:
    return f(x + h) - f(x)


@RISE_OVER_RUN.mistake(
    "step added to the output",
    "Your slope is always 1, because h is added to what f returns. The step is taken in the "
    "input, inside f's brackets.",
)
def outside(f: Function, x: float, h: float) -> float:
    return (f(x) + h - f(x)) / h


@RISE_OVER_RUN.mistake(
    "f taken to be the square",
    "This is right for x², but never calls f. It should work for whatever function it is given.",
)
def always_square(f: Function, x: float, h: float) -> float:
    return rise_over_run(square, x, h)


def slope_by_rules(a: float, b: float, x: float) -> float:
    """The derivative of a x³ - 5x + b / x + 7."""
    return 3 * a * x**2 - 5 - b / x**2


SLOPE_BY_RULES = Exercise(
    "slope_by_rules",
    "P2",
    slope_by_rules,
    lambda rng: [
        Case(2.0, 4.0, 2.0),
        Case(-1.0, 3.0, -0.5),
        *(Case(*numbers(rng, 3).tolist()) for _ in range(2)),
    ],
    hints=[
        "The derivative of a sum is the sum of the derivatives, so take the four terms one by one.",
        "A constant that multiplies stays where it is. A constant that stands alone gives 0.",
        "b / x is b times x to the power -1. Bring the power down in front, and then lower it by "
        "one, to -2.",
    ],
)


@SLOPE_BY_RULES.mistake(
    "sign of 1/x's slope",
    "The term from b / x has the wrong sign. 1/x falls as x grows, and its power, -1, comes down "
    "in front.",
)
def rising(a: float, b: float, x: float) -> float:
    return slope_by_rules(a, -b, x)


@SLOPE_BY_RULES.mistake(
    "constant kept",
    "The 7 is still there. It lifts the whole graph without making it any steeper, so it adds "
    "nothing to the slope.",
)
def seven_kept(a: float, b: float, x: float) -> float:
    return slope_by_rules(a, b, x) + 7


@SLOPE_BY_RULES.mistake(
    "slope of -5x",
    "Look again at the term -5x. Its graph is a straight line. What is that line's slope?",
    left_as_it_was=[True, False],
)
def straight_line(a: float, b: float, x: float, left_as_it_was: bool) -> float:
    return slope_by_rules(a, b, x) + 5 - (5 * x if left_as_it_was else 0)


@SLOPE_BY_RULES.mistake(
    "negative power raised",
    "In the term b / x, lowering the power -1 by one gives -2, and not 0.",
)
def power_raised(a: float, b: float, x: float) -> float:
    return slope_by_rules(a, 0, x) - b


@SLOPE_BY_RULES.mistake(
    "function in place of its slope",
    "This is the function itself: how high its graph is. We want how steep it is.",
)
def height(a: float, b: float, x: float) -> float:
    return a * x**3 - 5 * x + b / x + 7


def log_of_product(p: Array) -> float:
    """The logarithm of the product of p's entries."""
    return np.log(p).sum()


LOG_OF_PRODUCT = Exercise(
    "log_of_product",
    "P2",
    log_of_product,
    lambda rng: [
        Case(np.array([0.5, 0.25, 3.0])),
        Case(rng.uniform(0.1, 0.9, 5)),
        Case(rng.uniform(0.01, 0.1, 400), edge="400 small numbers"),
        Case(np.array([1e-200, 1e-150]), edge="two tiny numbers"),
    ],
    hints=[
        "The product itself is too small to store, so you must never work it out. Which line of "
        "the table lets you avoid it?",
        "The logarithm of a product is the sum of the logarithms, however many factors it has.",
    ],
)


@LOG_OF_PRODUCT.mistake(
    "product taken first",
    "This is right on paper, but many small numbers multiply to 0 before the logarithm sees "
    "them, and the logarithm of 0 is minus infinity. Take the logarithms first.",
)
def product_first(p: Array) -> float:
    return np.log(p.prod())


@LOG_OF_PRODUCT.mistake(
    "logarithm of the sum",
    "You add the numbers, and then take one logarithm. It is their logarithms that add.",
)
def sum_first(p: Array) -> float:
    return np.log(p.sum())


@LOG_OF_PRODUCT.mistake(
    "logarithms multiplied",
    "You multiply the logarithms together. A logarithm turns a product into a sum.",
)
def logs_multiplied(p: Array) -> float:
    return np.log(p).prod()


def sigma_to_code(c: Array, g: Array, t: Array) -> float:
    """The mean of the squared misses, each multiplied by its c."""
    return (c * (g - t) ** 2).sum() / len(c)


SIGMA_TO_CODE = Exercise(
    "sigma_to_code",
    "P2",
    sigma_to_code,
    lambda rng: [
        Case(np.array([1.0, 2.0, 3.0]), np.array([4.0, 1.0, 5.0]), np.array([2.0, 4.0, 4.0])),
        Case(abs(numbers(rng, 5)), numbers(rng, 5), numbers(rng, 5) + 0.125),
        Case(np.array([0.5]), np.array([1.0]), np.array([4.0]), edge="a single guess"),
    ],
    hints=[
        "Work from the inside out: the difference, its square, the factor c, the sum over i, and "
        "last the division.",
        "N is the number of entries, which len gives. If you use a loop, i runs over range(N).",
    ],
)


@SIGMA_TO_CODE.mistake(
    "1/N left out",
    "The sum is right, but the 1/N in front of it is missing. N is the number of entries.",
)
def undivided(c: Array, g: Array, t: Array) -> float:
    return len(c) * sigma_to_code(c, g, t)


@SIGMA_TO_CODE.mistake(
    "c squared too",
    "You square c along with the difference. In the formula only the bracket is squared.",
)
def c_squared(c: Array, g: Array, t: Array) -> float:
    return sigma_to_code(c**2, g, t)


@SIGMA_TO_CODE.mistake(
    "terms not added up",
    "You have a number for each i. The Σ says to add them all into one.",
)
def unsummed(c: Array, g: Array, t: Array) -> Array:
    return c * (g - t) ** 2 / len(c)


@SIGMA_TO_CODE.mistake(
    "loop starts at 1",
    "The first entry is left out. The formula counts from 1, but in Python the first entry is "
    "number 0.",
)
def from_one(c: Array, g: Array, t: Array) -> float:
    return (c * (g - t) ** 2)[1:].sum() / len(c)


def bell_slope(a: float, x: float) -> float:
    """The derivative of exp(-a x²)."""
    u = -a * x**2
    return np.exp(u) * (-2 * a * x)


BELL_SLOPE = Exercise(
    "bell_slope",
    "P2",
    bell_slope,
    lambda rng: [
        Case(3.0, 0.5),
        Case(rng.integers(1, 4) / 4, -1.5),
        Case(0.125, float(rng.integers(3, 6))),
        Case(2.0, 0.0, edge="the top of the bell"),
    ],
    hints=[
        "There are two stages. Call the power u: first x gives u, and then u gives y.",
        "Find the slope of each stage. The exponential is its own derivative, taken at the value "
        "that it is given, which is u.",
        "The first stage is a constant, -a, times x². Multiply its slope by the second stage's.",
    ],
)


@BELL_SLOPE.mistake(
    "inner slope left out",
    "This is the slope of the exponential alone. A change in x is first changed by the stage "
    "-a x², so that stage's slope multiplies it too.",
)
def outer_only(a: float, x: float) -> float:
    return np.exp(-a * x**2)


@BELL_SLOPE.mistake(
    "outer slope taken at the wrong place",
    "You multiply two slopes, but the exponential's is taken at the wrong value. It is given "
    "-a x², so that is what stays inside it.",
    place=["x", "the inner slope"],
)
def wrong_place(a: float, x: float, place: str) -> float:
    return -2 * a * x * np.exp(x if place == "x" else -2 * a * x)


@BELL_SLOPE.mistake(
    "inner slope put in the power",
    "You have the slope of -a x², but you have put it inside the exponential. The exponential "
    "keeps the power that it was given, and the inner slope multiplies the whole of it.",
)
def slope_in_the_power(a: float, x: float) -> float:
    return np.exp(-2 * a * x)


@BELL_SLOPE.mistake(
    "slopes added",
    "Both slopes are right, but you add them. Along one path, slopes multiply.",
)
def added(a: float, x: float) -> float:
    return np.exp(-a * x**2) - 2 * a * x


@BELL_SLOPE.mistake(
    "a lost from the inner slope",
    "The constant a is missing from the slope of -a x². A constant that multiplies a function "
    "multiplies its derivative too.",
)
def no_a(a: float, x: float) -> float:
    return bell_slope(a, x) / a


def line_gradient(w: float, b: float, x: float, t: float) -> Pair:
    """The partial derivatives of (w x + b - t)² with respect to w and to b."""
    miss = w * x + b - t
    return 2 * miss * x, 2 * miss


LINE_GRADIENT = Exercise(
    "line_gradient",
    "P2",
    line_gradient,
    lambda rng: [
        Case(2.0, 1.0, 3.0, 4.0),
        Case(*numbers(rng, 2).tolist(), -1.5, float(rng.integers(9, 15))),
        Case(1.5, 2.0, 0.0, 5.0, edge="an input of 0"),
    ],
    hints=[
        "Cut it into two stages. The first works out the miss, the guess less t, and the second "
        "squares it.",
        "The second stage has the same slope for both answers: twice the miss.",
        "If w rises by 1 while all else is held still, how far does the miss move? And if b does? "
        "Multiply each by the second stage's slope.",
    ],
    parts=("the derivative for w", "the derivative for b"),
)


@LINE_GRADIENT.mistake(
    "x left out for w",
    "Your derivative for b is right, and you give the same for w. But w is multiplied by x on "
    "its way into the guess, so a change in w counts x times over.",
)
def no_x(w: float, b: float, x: float, t: float) -> Pair:
    db = line_gradient(w, b, x, t)[1]
    return db, db


@LINE_GRADIENT.mistake(
    "derivative taken for x",
    "Your first answer is the derivative with respect to x. When w is what changes, x is the "
    "constant, and the slope of w x is that constant.",
)
def for_x(w: float, b: float, x: float, t: float) -> Pair:
    db = line_gradient(w, b, x, t)[1]
    return db * w, db


@LINE_GRADIENT.mistake(
    "slope of the square left out",
    "These are the slopes of the guess. L is the square of the miss, so there is a second stage, "
    "whose slope multiplies both.",
)
def inner_only(w: float, b: float, x: float, t: float) -> Pair:
    return x, 1.0


@LINE_GRADIENT.mistake(
    "2 lost from the square",
    "Both answers are half of what they should be. The slope of a square is twice the thing that "
    "is squared.",
)
def halved(w: float, b: float, x: float, t: float) -> Pair:
    dw, db = line_gradient(w, b, x, t)
    return dw / 2, db / 2
