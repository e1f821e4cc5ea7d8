"""Lesson 11's problems: a start for leaky units, a cosine schedule, and an optimiser to repair."""

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, numbers
from course_lib.nn import Array


def leaky_starting_std(shape: tuple[int, int], leak: float) -> float:
    """The standard deviation for a weight matrix W of this shape, which is used as x @ W."""
    fan_in = shape[0]
    share_kept = (1 + leak**2) / 2
    return float(np.sqrt(1 / (fan_in * share_kept)))


LEAKY_STARTING_STD = Exercise(
    "leaky_starting_std",
    "11",
    leaky_starting_std,
    lambda rng: [
        Case((8, 3), 0.5),
        Case((int(rng.integers(20, 90)), 7), int(rng.integers(1, 5)) / 10),
        Case((50, 200), 0.0, edge="no leak, which is a plain ReLU"),
        Case((4, 9), 1.0, edge="a leak of 1, which changes nothing"),
    ],
    hints=[
        "Follow the lesson's argument. The affine layer's part is the same as before, and only "
        "the share of the mean square that the activation keeps is different.",
        "Half of the sums are positive, and pass unchanged. The other half are multiplied by "
        "leak. What does that do to their squares?",
        "Test your formula at both ends: a leak of 0 must give He's rule, and a leak of 1 must "
        "give the rule without the 2.",
    ],
)


@LEAKY_STARTING_STD.mistake(
    "leak not squared",
    "You are right at a leak of 0 and of 1, but not between. We are following the mean of the "
    "squares: when a value is halved, what happens to its square?",
)
def unsquared(shape: tuple[int, int], leak: float) -> float:
    return leaky_starting_std(shape, leak**0.5)


@LEAKY_STARTING_STD.mistake(
    "fan-out for fan-in",
    "You have used the number of units. What matters is how many terms one unit adds up. In "
    "x @ W, which axis of W is that?",
)
def fan_out(shape: tuple[int, int], leak: float) -> float:
    return leaky_starting_std((shape[1], shape[0]), leak)


@LEAKY_STARTING_STD.mistake(
    "variance for deviation",
    "That is the right variance for the weights, but the question asks for their standard "
    "deviation.",
)
def variance(shape: tuple[int, int], leak: float) -> float:
    return leaky_starting_std(shape, leak) ** 2


@LEAKY_STARTING_STD.mistake(
    "leak ignored",
    "That is He's rule for a plain ReLU, which loses the negative half entirely. A leaky one "
    "keeps some of it, so the weights should be a little smaller.",
)
def no_leak(shape: tuple[int, int], leak: float) -> float:
    return leaky_starting_std(shape, 0)


def cosine_schedule(step: int, warm: int, steps: int, peak: float) -> float:
    """The learning rate at this step."""
    if step < warm:
        return peak * step / warm
    done = min((step - warm) / (steps - warm), 1)
    return float(peak * (1 + np.cos(np.pi * done)) / 2)


def steps_of_schedules(rng: np.random.Generator) -> list[Case]:
    peak = int(rng.integers(2, 9)) / 10
    return [
        Case(40, 10, 100, 2.0),
        Case(3, 10, 100, 2.0),
        Case(int(rng.integers(140, 190)), 30, 200, peak),
        Case(int(rng.integers(1, 29)), 30, 200, peak),
        Case(10, 10, 100, peak, edge="the last step of the warm-up"),
        Case(0, 0, 50, peak, edge="no warm-up"),
        Case(130, 10, 100, peak, edge="a step after the end"),
    ]


COSINE_SCHEDULE = Exercise(
    "cosine_schedule",
    "11",
    cosine_schedule,
    steps_of_schedules,
    hints=[
        "Treat the climb and the fall separately. For the fall, first work out what share of it "
        "is done: 0 at step `warm`, and 1 at step `steps` or later.",
        "np.cos takes radians. From 0 to np.pi it goes from a crest, 1, to a trough, -1.",
        "Shift and scale the wave so that it runs from `peak` to 0, and not from 1 to -1.",
    ],
)


def waved(
    step: int,
    warm: int,
    steps: int,
    peak: float,
    wave: Function = lambda done: (1 + np.cos(np.pi * done)) / 2,
    share: Function = lambda step, warm, steps: min((step - warm) / (steps - warm), 1),
) -> float:
    return peak * step / warm if step < warm else float(peak * wave(share(step, warm, steps)))


COSINE_SCHEDULE.mistake(
    "not from crest to trough",
    "Your fall is a different part of the wave. It should be level at both ends, never go below "
    "0, and be at half of the peak when it is half done.",
    wave=[lambda done: np.cos(np.pi * done / 2), lambda done: np.cos(np.pi * done)],
)(waved)

COSINE_SCHEDULE.mistake(
    "fall does not fit its steps",
    "Your wave is measured over the whole run. But the fall begins only when the warm-up ends, "
    "and has to fit into the steps that are left.",
    share=[
        lambda step, warm, steps: min(step / steps, 1),
        lambda step, warm, steps: min((step - warm) / steps, 1),
    ],
)(waved)

COSINE_SCHEDULE.mistake(
    "rises again after the end",
    "This is right until the last step. After that your wave starts to climb again, where the "
    "rate should stay at 0.",
    share=[lambda step, warm, steps: (step - warm) / (steps - warm)],
)(waved)


def repaired_rmsprop_step(w: Array, dw: Array, v: Array, lr: float, weight_decay: float) -> None:
    """One step of RMSProp with decoupled weight decay. It returns nothing."""
    w *= 1 - lr * weight_decay
    v += 0.1 * (dw**2 - v)
    w -= lr * dw / (np.sqrt(v) + 1e-8)


def optimiser_states(rng: np.random.Generator) -> list[Case]:
    faint = numbers(rng, 3) * 1e-7
    return [
        Case(np.array([1.0, -2.0]), np.array([10.0, 0.5]), np.array([4.0, 1.0]), 0.1, 0.5),
        Case(numbers(rng, 2, 3), numbers(rng, 2, 3), numbers(rng, 2, 3) ** 2, 0.25, 0.8),
        Case(numbers(rng, 3), faint, np.zeros(3), 0.5, 0.0, edge="tiny gradients, and no decay"),
        Case(numbers(rng, 2), np.zeros(2), np.zeros(2), 0.1, 2.0, edge="gradients of zero"),
    ]


def observe_step(fn: Function, w: Array, dw: Array, v: Array, *rest: float) -> dict[str, Array]:
    fn(w, dw, v, *rest)
    return {"v after the step": v, "w after the step": w}


REPAIRED_RMSPROP_STEP = Exercise(
    "repaired_rmsprop_step",
    "11",
    repaired_rmsprop_step,
    optimiser_states,
    hints=[
        "There is one bug on each line. For each, ask what the line is for, and whether it does "
        "that job.",
        "What does 'decoupled' keep apart? What will the caller's v hold at the next step? And "
        "how many different divisors should there be?",
    ],
    in_place=("w", "v"),
    observe=observe_step,
)


def partly_repaired(
    w: Array,
    dw: Array,
    v: Array,
    lr: float,
    weight_decay: float,
    coupled: bool = False,
    forgets: bool = False,
    shared: bool = False,
) -> None:
    if coupled:
        dw = dw + weight_decay * w
    else:
        w *= 1 - lr * weight_decay
    v = v.copy() if forgets else v
    v += 0.1 * (dw**2 - v)
    mean_square: Array = v.mean() if shared else v
    w -= lr * dw / (np.sqrt(mean_square) + 1e-8)


REPAIRED_RMSPROP_STEP.mistake(
    "average not kept",
    "The caller's v is the same as before, so the optimiser starts afresh at every step. A plain "
    "= makes a new array, which is lost when the function ends.",
    forgets=[True],
    coupled=[False, True],
    shared=[False, True],
)(partly_repaired)

REPAIRED_RMSPROP_STEP.mistake(
    "decay goes through the gradient",
    "Your decay is still added to the gradient, so it is rescaled with it. That is an L2 penalty. "
    "Decoupled decay acts on the weights directly.",
    coupled=[True],
    shared=[False, True],
)(partly_repaired)

REPAIRED_RMSPROP_STEP.mistake(
    "one divisor for all",
    "Every gradient is divided by the same number, so the small ones stay small beside the large "
    "ones. Each weight needs a divisor of its own.",
    shared=[True],
)(partly_repaired)


@REPAIRED_RMSPROP_STEP.mistake(
    "decay after the step",
    "You shrink the weights after the step, which shrinks the step too. That would train about as "
    "well, but the problem asks for the decay first.",
)
def decays_last(w: Array, dw: Array, v: Array, lr: float, weight_decay: float) -> None:
    partly_repaired(w, dw, v, lr, 0)
    w *= 1 - lr * weight_decay
