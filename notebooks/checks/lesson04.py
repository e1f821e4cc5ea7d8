"""Lesson 04: measuring slopes."""

from collections.abc import Callable

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, numbers
from course_lib.nn import Array, gradcheck


def central_difference(f: Callable[[float], float], x: float, h: float = 1e-5) -> float:
    """The slope of f at the number x, measured from x - h to x + h."""
    return (f(x + h) - f(x - h)) / (2 * h)


def cube(x: float) -> float:
    """x ** 3"""
    return x**3


def wave(x: float) -> float:
    """sin(20 x)"""
    return float(np.sin(20 * x))


CENTRAL_DIFFERENCE = Exercise(
    "central_difference",
    "04",
    central_difference,
    lambda rng: [
        Case(cube, 2.0, 0.5),
        Case(cube, -1.0, 0.25),
        Case(cube, 3.0, 0.1),
        Case(wave, float(numbers(rng, 1)[0]), 0.1),
        Case(wave, 1.25, edge="h left at its default"),
    ],
    hints=[
        "A slope is rise over run. Take one point a step h above x, and one a step h below.",
        "The rise is the difference between f at those two points. How far apart are they? All "
        "of that distance goes under the division sign, so it needs brackets.",
    ],
    shortcuts=[gradcheck.numerical_gradient],
)

ONE_SIDED = (
    "one-sided difference",
    "You step to one side of x only, and compare with x itself. That gives the slope half a step "
    "away, so wherever f curves you are out by an amount in proportion to h. Step to both sides, "
    "and the two errors cancel.",
)
TIMES_H = (
    "divides by 2, then multiplies by h",
    "Your slope is too small by a factor of h squared. Python reads `a / 2 * h` from left to "
    "right: it halves, and then multiplies by h. What did you mean to divide by?",
)
HALF_THE_RUN = (
    "divides by h, not 2h",
    "Your slope is exactly twice the true one. The rise is right, so look at the run: how far "
    "apart are the two points at which you measure f?",
)


@CENTRAL_DIFFERENCE.mistake(*ONE_SIDED, side=[1, -1], run=[1, 2])
def one_sided(f: Function, x: float, h: float = 1e-5, *, side: int, run: int) -> float:
    return (f(x + side * h) - f(x)) / (side * run * h)


@CENTRAL_DIFFERENCE.mistake(*TIMES_H)
def times_h(f: Function, x: float, h: float = 1e-5) -> float:
    return (f(x + h) - f(x - h)) / 2 * h


@CENTRAL_DIFFERENCE.mistake(*HALF_THE_RUN)
def half_the_run(f: Function, x: float, h: float = 1e-5) -> float:
    return (f(x + h) - f(x - h)) / h


@CENTRAL_DIFFERENCE.mistake(
    "rise not bracketed",
    "Only one of your two values of f is being divided. Division comes before subtraction, and "
    "it is the whole rise that goes over the run.",
)
def no_brackets(f: Function, x: float, h: float = 1e-5) -> float:
    return f(x + h) - f(x - h) / (2 * h)


@CENTRAL_DIFFERENCE.mistake(
    "h ignored",
    "This is a good slope, but it is the same whatever h is passed in. The lesson is about to "
    "try many values of h, so use the argument.",
)
def own_h(f: Function, x: float, h: float = 1e-5) -> float:
    return central_difference(f, x)


RELATIVE_ERROR = Exercise(
    "relative_error",
    "04",
    gradcheck.relative_error,
    lambda rng: [
        Case(np.array([1.0, 4.0]), np.array([2.0, 3.5])),
        Case(np.array([0.5, -2.0, 1.0]), np.array([1.0, -5.0, 1.25])),
        Case(numbers(rng, 2, 3), numbers(rng, 2, 3)),
        Case(np.array([1e-12, 4e-12]), np.array([2e-12, 4e-12]), edge="very small numbers"),
        Case(np.array([3e-30, 4e-30]), np.array([1e-30, 4e-30]), edge="extremely small numbers"),
        Case(np.zeros(2), np.zeros(2), edge="two arrays of zeros"),
        Case(np.zeros(2), np.array([1.0, 2.0]), edge="zeros in a alone"),
        Case(np.array([1.0, 2.0]), np.zeros(2), edge="zeros in b alone"),
        Case(np.array([0.0, -4.0]), np.array([0.0, -3.0]), edge="a zero among the entries"),
        Case(np.array([2.0, -2.0]), np.array([1.0, -1.0]), edge="entries that add up to zero"),
    ],
    hints=[
        "You need two numbers: the largest gap between matching entries, and the largest entry "
        "in either array. Signs count in neither.",
        "np.abs(...).max() gives the size of an array's largest entry. Divide the gap by the "
        "larger of the two sizes, unless that is zero: then the arrays agree perfectly.",
    ],
)


def largest(*arrays: Array) -> float:
    return np.abs(arrays).max()


@RELATIVE_ERROR.mistake(
    "absolute error",
    "That is the gap itself. A gap of 0.001 is nothing between numbers near 1000, and everything "
    "between numbers near 0.001, so it has to be measured against their size.",
)
def absolute(a: Array, b: Array) -> float:
    return largest(a - b)


@RELATIVE_ERROR.mistake(
    "error entry by entry",
    "You divide each gap by its own entries. Then two entries that are both nearly zero can give "
    "a huge error from rounding alone. Find the largest gap and the largest entry separately, "
    "and divide once.",
    combine=[np.maximum, np.add],
)
def entrywise(a: Array, b: Array, combine: Function) -> float:
    return largest((a - b) / combine(np.abs(a), np.abs(b)))


@RELATIVE_ERROR.mistake(
    "signs kept in the error",
    "A negative number is being overlooked: -5 is a larger entry than 2, and a gap is a gap "
    "whichever array is ahead. Take sizes before you look for the largest.",
    where=[(np.abs, np.positive), (np.positive, np.abs), (np.positive, np.positive)],
)
def signs_kept(a: Array, b: Array, where: tuple[Function, Function]) -> float:
    return where[0](a - b).max() / where[1]([a, b]).max()


@RELATIVE_ERROR.mistake(
    "error relative to one array",
    "You measure the gap against just one of the arrays, so swapping a and b changes the answer. "
    "Neither is known to be the right one: use the largest entry in either.",
    which=[0, 1],
)
def lopsided(a: Array, b: Array, which: int) -> float:
    return largest(a - b) / largest((a, b)[which])


@RELATIVE_ERROR.mistake(
    "zero over zero",
    "This is right until both arrays are all zeros, as gradients on level ground are. Then it "
    "divides 0 by 0. Two such arrays agree perfectly, so give that case an answer of its own.",
    number=[np.float64, float],
)
def unguarded(a: Array, b: Array, number: type) -> float:
    return number(largest(a - b)) / number(largest(a, b))


@RELATIVE_ERROR.mistake(
    "constant added to the divisor",
    "A tiny constant saves you from dividing by zero, but gradients can be tinier still, and "
    "then two that differ by half would seem to agree. Treat exact zeros as a case of their own.",
    tiny=[1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15],
)
def padded(a: Array, b: Array, tiny: float) -> float:
    return largest(a - b) / (largest(a, b) + tiny)


@RELATIVE_ERROR.mistake(
    "test for zeros catches too much",
    "You return 0 for some arrays that differ, so your test for zeros catches too much. It should "
    "hold only if every entry of both arrays is zero. A sum can cancel, and `a.all() == 0` is "
    "true if even one entry is zero. Test the number that you are about to divide by.",
    test=[
        lambda a, b: a.all() == 0 and b.all() == 0,
        lambda a, b: a.all() == 0 or b.all() == 0,
        lambda a, b: a.sum() == 0 and b.sum() == 0,
        lambda a, b: a.sum() == 0 or b.sum() == 0,
        lambda a, b: a.max() == 0 and b.max() == 0,
        lambda a, b: not a.any() or not b.any(),
    ],
)
def overguarded(a: Array, b: Array, test: Function) -> float:
    return 0.0 if test(a, b) else gradcheck.relative_error(a, b)


def squares(x: Array) -> float:
    """the sum of x ** 2"""
    return float(np.sum(x**2))


def product(x: Array) -> float:
    """the product of the entries of x, over 4"""
    return float(np.prod(x) / 4)


def growth(x: Array) -> float:
    """the sum of exp(x)"""
    return float(np.exp(x).sum())


def valley(x: Array) -> float:
    """x[0] + 2 x[1] + 3 x[2] + 100000 (x[0] + x[1] + x[2]) ** 2"""
    # At a sum of 0 a central difference is exact for any h, and any lopsidedness is magnified.
    return float(x @ [1, 2, 3] + 1e5 * x.sum() ** 2)


def observe_gradient(fn: Function, f: Function, x: Array, *h: float) -> Array:
    """An answer may do without the argument h. One that takes it has to use it."""
    try:
        return fn(f, x, *h)
    except TypeError:
        if not h:
            raise
        return gradcheck.numerical_gradient(f, x, *h)


NUMERICAL_GRADIENT = Exercise(
    "numerical_gradient",
    "04",
    gradcheck.numerical_gradient,
    lambda rng: [
        Case(squares, np.array([1.0, -2.0, 0.5])),
        Case(squares, numbers(rng, 2, 3)),
        Case(product, np.array([3.0, -1.0, 2.0])),
        Case(valley, np.array([0.5, -1.5, 1.0]), edge="a function that curves sharply"),
        Case(growth, numbers(rng, 2, 1, 2), edge="an array with three axes"),
        Case(squares, np.array([[1.5]]), edge="an array of one entry"),
        Case(product, np.array([1, 3, 5]), edge="an x of integers, which cannot hold x + h"),
        Case(growth, numbers(rng, 2), 0.5, edge="an h that is not the default"),
    ],
    hints=[
        "Take a central difference for each entry of x in turn, with all the others held still. "
        "The slopes go in an array of the same shape as x.",
        "`for i in np.ndindex(x.shape)` visits every entry, whatever the shape. f is always "
        "given the whole array.",
        "Work on a float64 copy of x. For each i: remember x[i], set it h higher and call f, set "
        "it h lower than it began and call f, then put back what you remembered.",
    ],
    observe=observe_gradient,
)

STEPS = [1e-5, 1e-4, 1e-6, 1e-3, 1e-7, 1e-8]  # the values of h that a learner might choose


def after_moving(f: Function, x: Array, step: float) -> Array:
    """The value of f with each entry of x in turn moved by `step`."""
    moves = step * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([f(x + move) for move in moves], x.shape)


@NUMERICAL_GRADIENT.mistake(*ONE_SIDED, h=[*STEPS, *(-h for h in STEPS)])
def one_sided_gradient(f: Function, x: Array, h: float) -> Array:
    return (after_moving(f, x, h) - f(x)) / h


@NUMERICAL_GRADIENT.mistake(*TIMES_H, h=STEPS)
def gradient_times_h(f: Function, x: Array, h: float) -> Array:
    return (after_moving(f, x, h) - after_moving(f, x, -h)) / 2 * h


@NUMERICAL_GRADIENT.mistake(*HALF_THE_RUN)
def doubled_gradient(f: Function, x: Array) -> Array:
    return 2 * gradcheck.numerical_gradient(f, x)


@NUMERICAL_GRADIENT.mistake(
    "second step only undoes the first",
    "Your slopes are half what they should be. You divide by 2h, but your two points are only h "
    "apart. After going up by h, going down by h only brings you back to where you began.",
    h=STEPS,
)
def back_to_the_start(f: Function, x: Array, h: float) -> Array:
    return (after_moving(f, x, h) - f(x)) / (2 * h)


@NUMERICAL_GRADIENT.mistake(
    "entry not put back",
    "Each entry is left a little out of place after its turn, so the later slopes are measured "
    "at the wrong point. Leave each entry as you found it before you move on.",
    h=STEPS,
    copy=[True, False],
)
def not_restored(f: Function, x: Array, h: float, copy: bool) -> Array:
    x, grad = np.array(x, copy=copy), np.zeros_like(x)
    for i in np.ndindex(x.shape):
        x[i] += h
        above = f(x)
        x[i] -= 2 * h
        grad[i] = (above - f(x)) / (2 * h)
    return grad


@NUMERICAL_GRADIENT.mistake(
    "both steps share one array",
    "Every slope is zero. Either they are never stored, or f sees the same numbers both times. "
    "Remember that `up = x` makes no copy: it is a second name for the same array.",
)
def aliased(f: Function, x: Array) -> Array:
    return np.zeros_like(x)


@NUMERICAL_GRADIENT.mistake(
    "slopes stored in x",
    "Each slope is written into x itself, so the later ones are measured at the wrong point. "
    "`grad = x` makes no new array, only a second name. The slopes need an array of their own.",
    copy=[True, False],
)
def stored_in_x(f: Function, x: Array, copy: bool) -> Array:
    x = x.astype(float, copy=copy)
    for i in np.ndindex(x.shape):
        x[i] = gradcheck.numerical_gradient(f, x)[i]
    return x


@NUMERICAL_GRADIENT.mistake(
    "slopes stored as integers",
    "This is right until x holds integers. Then your array of slopes does too, and 0.75 is stored "
    "as 0. np.zeros_like copies the type as well as the shape, so make x float64 first.",
)
def truncated(f: Function, x: Array) -> Array:
    return gradcheck.numerical_gradient(f, x).astype(x.dtype)


@NUMERICAL_GRADIENT.mistake(
    "step stored as an integer",
    "This is right until x holds integers. Such an array cannot hold a step: 3 + h is stored as "
    "3, and 3 - h as 2. Work on a float64 copy of x.",
    h=STEPS[:4],
)
def no_float_copy(f: Function, x: Array, h: float) -> Array:
    grad = np.zeros(x.shape)
    for i in np.ndindex(x.shape):
        above, below = x.copy(), x.copy()
        above[i], below[i] = x[i] + h, x[i] - h
        grad[i] = (f(above) - f(below)) / (2 * h)
    return grad


@NUMERICAL_GRADIENT.mistake(
    "whole rows moved",
    "This works for a vector, but in a matrix you move a whole row at once, and all its entries "
    "get the same slope. A loop over range(len(x)) visits the rows, and you need every entry.",
)
def by_rows(f: Function, x: Array) -> Array:
    grad = gradcheck.numerical_gradient(f, x)
    return grad if x.ndim == 1 else grad.sum(axis=1, keepdims=True) + 0 * grad


@NUMERICAL_GRADIENT.mistake(
    "all entries moved together",
    "You move every entry at once, which gives the sum of all the slopes. A gradient has a "
    "slope for each entry, measured while the others are held still.",
    spread=[True, False],
)
def all_at_once(f: Function, x: Array, spread: bool) -> Array:
    total = gradcheck.numerical_gradient(f, x).sum()
    return np.full_like(x, total) if spread else total


@NUMERICAL_GRADIENT.mistake(
    "returns inside the loop",
    "The first slope is right and the rest are zero, so the loop ends after one pass. Look at "
    "how far your `return` is indented.",
)
def first_only(f: Function, x: Array) -> Array:
    grad = gradcheck.numerical_gradient(f, x)
    grad.flat[1:] = 0
    return grad


@NUMERICAL_GRADIENT.mistake(
    "f given one entry",
    "You hand f the changed entry by itself. f is a function of the whole array, in which the "
    "entries may work together, so it needs all of x, with just that one entry changed.",
)
def entry_alone(f: Function, x: Array) -> Array:
    return np.reshape([central_difference(f, entry) for entry in x.flat], x.shape)
