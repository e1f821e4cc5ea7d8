"""Lesson 12: problems on the gradient of pooled filters, and on a receptive field."""

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, numbers
from course_lib.nn import Array


def pooled_filter_gradient(dpooled: Array, patches: Array, filters: Array, regions: Array) -> Array:
    """dfilters (P, K), from dpooled (R, K), patches (places, P) and regions (R, places)."""
    dactive = regions.T @ dpooled
    dresponses = dactive * (patches @ filters > 0)
    return patches.T @ dresponses


def pooled_pictures(rng: np.random.Generator) -> list[Case]:
    def drawn(R: int, places: int, P: int, K: int) -> tuple[Array, ...]:
        regions = rng.integers(1, 9, (R, places)) / 8
        return numbers(rng, R, K), numbers(rng, places, P), rng.normal(size=(P, K)), regions

    flat = np.array([[1.0, 1], [3, 1], [0, 2]]), np.array([[1.0], [-1]]), np.full((1, 3), 1 / 3)
    return [
        Case(*drawn(2, 5, 4, 3)),
        Case(*drawn(3, 12, 2, 5)),
        Case(np.array([[3.0]]), *flat, edge="a response of exactly 0, where ReLU's slope is 0"),
    ]


POOLED_FILTER_GRADIENT = Exercise(
    "pooled_filter_gradient",
    "12",
    pooled_filter_gradient,
    pooled_pictures,
    hints=[
        "Write the forward pass as three steps, each with its shape. Then go back through them "
        "in the opposite order, as in lesson 06.",
        "A place counts towards every region, with that region's weight for it, so it collects a "
        "share of each region's gradient. You need an array of shape (places, K).",
        "ReLU needs its input, the responses, so work those out again. The last step is an affine "
        "layer's, with the places where the examples usually are.",
    ],
)


def gated(dpooled: Array, patches: Array, filters: Array, regions: Array, gate: Function) -> Array:
    return patches.T @ gate(regions.T @ dpooled, patches @ filters)


POOLED_FILTER_GRADIENT.mistake(
    "ReLU left out",
    "Both matrix products are right, but gradient flows back through every place, even those at "
    "which the ReLU was off.",
    gate=[lambda dactive, responses: dactive],
)(gated)

POOLED_FILTER_GRADIENT.mistake(
    "wrong local gradient for ReLU",
    "Both matrix products are right, but not the step between them. ReLU's local gradient is 1 or "
    "0, and it is the sign of the response that decides, not that of the gradient.",
    gate=[
        lambda dactive, responses: np.maximum(dactive, 0),
        lambda dactive, responses: dactive * np.maximum(responses, 0),
    ],
)(gated)

POOLED_FILTER_GRADIENT.mistake(
    "averaged over the places",
    "Yours is too small by the number of places. The regions' weights already do the averaging, "
    "and a filter that is used at many places collects the sum of their gradients.",
    gate=[lambda dactive, responses: dactive * (responses > 0) / len(responses)],
)(gated)


def pixels_in_view(first: int, pool: int, second: int) -> int:
    """The width, in pixels, of the receptive field of one response of the second filter."""
    places = second * pool
    return places + first - 1


PIXELS_IN_VIEW = Exercise(
    "pixels_in_view",
    "12",
    pixels_in_view,
    lambda rng: [
        Case(5, 2, 3),
        Case(*(rng.permutation(7)[:3] + 3).tolist()),
        Case(3, 1, 3, edge="blocks of one place, which is no pooling"),
        Case(1, 4, 2, edge="a first filter of one pixel"),
    ],
    hints=[
        "One row is enough. Draw three rows of boxes: the pixels, the first map, and the pooled "
        "map. Then work backwards from one response of the second filter.",
        "It reads `second` pooled values. How many places of the first map went into those?",
        "Neighbouring places of the first map share all but one of their pixels. The first place "
        "sees `first` pixels. How many new ones does each further place add?",
    ],
)


@PIXELS_IN_VIEW.mistake(
    "overlap ignored",
    "You give every place of the first map pixels of its own. But the first filter moves one "
    "pixel at a time, so neighbouring places see mostly the same pixels.",
)
def tiled(first: int, pool: int, second: int) -> int:
    return first * pool * second


@PIXELS_IN_VIEW.mistake(
    "blocks taken to overlap",
    "You let the pooling blocks slide one place at a time. They lie side by side, so each pooled "
    "value brings a whole block of new places into view.",
)
def sliding_blocks(first: int, pool: int, second: int) -> int:
    return first + pool + second - 2


@PIXELS_IN_VIEW.mistake(
    "one too many",
    "You are one over. Try sizes that are all 1: the response then depends on a single pixel.",
)
def one_over(first: int, pool: int, second: int) -> int:
    return pixels_in_view(first, pool, second) + 1
