"""Lesson 14: a whole classifier, which is judged only by what it does."""

import copy
import math
from types import SimpleNamespace
from typing import Any

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function
from course_lib.nn import Array

from .lesson14_trying import PASSED, finding, mnist, one_heavy_case, trained

Generator = np.random.Generator


def deal_batches(N: int, batch_size: int, rng: Generator) -> list[Array]:
    order = rng.permutation(N)
    return [order[start : start + batch_size] for start in range(0, N, batch_size)]


def observe_epochs(deal: Function, N: int, batch_size: int, rng: Generator) -> dict[str, Any]:
    twin = copy.deepcopy(rng)
    first, second, again = (list(deal(N, batch_size, r)) for r in (rng, rng, twin))
    rows = np.concatenate(first)
    return {
        "the size of each batch": np.array([len(batch) for batch in first]),
        "the batches hold whole numbers": rows.dtype.kind in "iu",
        "every row from 0 to N - 1 comes exactly once": sorted(rows) == list(range(N)),
        "rows are mixed between the batches": any(np.ptp(b) >= len(b) for b in first),
        "the next epoch has another order": not np.array_equal(rows, np.concatenate(second)),
        "all the randomness comes from rng": np.array_equal(rows, np.concatenate(again)),
    }


def epoch_cases(rng: Generator) -> list[Case]:
    return [
        Case(22, 5, rng),
        Case(int(rng.integers(33, 40)), 8, rng),
        Case(25, 6, rng, edge="a last batch of one row"),
        Case(24, 6, rng, edge="a batch size that divides N"),
    ]


DEAL_BATCHES = Exercise(
    "deal_batches",
    "14",
    deal_batches,
    epoch_cases,
    hints=[
        "Shuffle once, and then cut. Lesson 01 shuffled row numbers with rng.permutation.",
        "range(0, N, batch_size) gives the place where each batch starts. A slice that runs past "
        "the end of an array is simply cut short.",
    ],
    observe=observe_epochs,
)


@DEAL_BATCHES.mistake(
    "last batch dropped",
    "The rows that are left over after the last full batch are never dealt. With fewer examples "
    "than one batch, the net would learn nothing at all. Let the last batch be a short one.",
)
def full_batches_only(N: int, batch_size: int, rng: Generator) -> list[Array]:
    return deal_batches(N, batch_size, rng)[: N // batch_size]


@DEAL_BATCHES.mistake(
    "cut into equal parts",
    "Your batches are as nearly equal as can be, which is what np.array_split makes of a number: "
    "it takes it for the number of parts. Each batch but the last should have batch_size rows.",
    parts=[lambda N, size: size, lambda N, size: math.ceil(N / size), lambda N, size: N // size],
)
def equal_parts(N: int, batch_size: int, rng: Generator, parts: Function) -> list[Array]:
    return np.array_split(rng.permutation(N), max(parts(N, batch_size), 1))


@DEAL_BATCHES.mistake(
    "shuffle's result kept",
    "rng.shuffle changes an array in place, and returns None. Keep the array that you gave it, or "
    "use rng.permutation, which returns the shuffled numbers.",
)
def nothing_to_cut(N: int, batch_size: int, rng: Generator) -> list[Array]:
    order: Any = rng.shuffle(np.arange(N))  # type: ignore[func-returns-value]
    return [order[start : start + batch_size] for start in range(0, N, batch_size)]


@DEAL_BATCHES.mistake(
    "cut before shuffling",
    "Each batch holds rows that were neighbours. If the data is sorted by class, each batch is "
    "then all of one class. Shuffle all the row numbers first, and cut afterwards.",
)
def neighbours(N: int, batch_size: int, rng: Generator) -> list[Array]:
    return [rng.permutation(b) for b in np.split(np.arange(N), range(batch_size, N, batch_size))]


@DEAL_BATCHES.mistake(
    "rows left in order",
    "The rows come in their own order. rng.permutation returns a shuffled copy, which you must "
    "keep, while rng.shuffle changes an array in place and returns nothing.",
)
def in_order(N: int, batch_size: int, rng: Generator) -> list[Array]:
    return np.split(np.arange(N), range(batch_size, N, batch_size))


@DEAL_BATCHES.mistake(
    "rows drawn, not dealt",
    "Some rows come twice and others never, as in lesson 07's drawing with replacement. Here "
    "each row should come exactly once, so all the batches must be cut from one shuffle.",
)
def drawn(N: int, batch_size: int, rng: Generator) -> list[Array]:
    return np.split(rng.integers(N, size=N), range(batch_size, N, batch_size))


@DEAL_BATCHES.mistake(
    "the same order in every epoch",
    "Every call deals the same batches. Do you make a generator of your own, with a fixed seed? "
    "Use the one that you are given, which moves on each time that it is used.",
)
def own_generator(N: int, batch_size: int, rng: Generator) -> list[Array]:
    return deal_batches(N, batch_size, np.random.default_rng(0))


def fit_classifier(X: Array, y: Array, rng: Generator) -> Function:
    D, H, C = X[0].size, 128, y.max() + 1
    mean = X.mean(axis=0).astype(np.float32)
    W1 = (rng.normal(size=(D, H)) / np.sqrt(D)).astype(np.float32)
    W2 = (rng.normal(size=(H, C)) / np.sqrt(H)).astype(np.float32)
    b1, b2 = np.zeros(H, np.float32), np.zeros(C, np.float32)

    def forward(pictures: Array) -> tuple[Array, Array, Array]:
        x = (pictures - mean).reshape(-1, D) / 255
        h = np.maximum(x @ W1 + b1, 0)
        return x, h, h @ W2 + b2

    for lr in [0.5, 0.5, 0.3, 0.1]:  # a rate for each epoch
        for rows in deal_batches(len(X), 64, rng):
            x, h, scores = forward(X[rows])
            e = np.exp(scores - scores.max(axis=1, keepdims=True))
            dscores = e / e.sum(axis=1, keepdims=True)
            dscores[np.arange(len(rows)), y[rows]] -= 1
            dscores /= len(rows)
            dz = (dscores @ W2.T) * (h > 0)
            W2 -= lr * (h.T @ dscores)
            b2 -= lr * dscores.sum(axis=0)
            W1 -= lr * (x.T @ dz)
            b1 -= lr * dz.sum(axis=0)

    def predict(pictures: Array) -> Array:
        return forward(pictures)[2].argmax(axis=1)

    return predict


# The digits go by other labels in the checks, so looking up the true ones is of no use.
ALIAS = np.array([7, 4, 0, 8, 1, 3, 9, 2, 5, 6])


def observe_classifier(fit: Function) -> dict[str, bool]:
    """Lesson 10's way: the cheap checks first, and each relies on those before it."""
    for check in learns_by_heart, copes_with_sorted_data, copes_with_other_sizes, reads_digits:
        check(fit)
    return PASSED


def labels_from(predict: Function, X: Array) -> Array:
    said = predict(X)
    if said.shape != (len(X),) or said.dtype.kind not in "iu":
        measured = f"For {len(X)} pictures, predict gave {said.dtype} of shape {said.shape}."
        raise finding(FIT_CLASSIFIER, "answers are not labels", measured)
    return said


def accuracy(predict: Function, X: Array, y: Array) -> float:
    return float(np.mean(labels_from(predict, X) == y))


def learns_by_heart(fit: Function) -> None:
    """The pictures are repeated, so that a few epochs make enough steps.

    Label 9 is the commonest: a net that ignores its input answers 9, and one full of NaN, 0.
    """
    X, digits = mnist().train
    rows = np.concatenate([np.flatnonzero(digits == digit)[:5] for digit in range(10)])
    X, digits, y = X[rows], digits[rows], ALIAS[digits[rows]]
    copies = np.random.default_rng(0).permutation(np.repeat(range(50), np.where(y == 9, 150, 50)))
    predict = trained(fit, X[copies], y[copies])
    said = labels_from(predict, X)
    measured = f"Trained on copies of 50 pictures, it got {np.mean(said == y):.0%} of them right."
    if np.mean(said == digits) > 0.8:
        raise finding(FIT_CLASSIFIER, "learns from other data", measured)
    if np.ptp(said) == 0:
        raise finding(FIT_CLASSIFIER, "always one class" if said[0] else "NaN", measured)
    if np.mean(said == y) < 0.9:
        raise finding(FIT_CLASSIFIER, "cannot learn 50 pictures", measured)

    changed = sum(labels_from(predict, X[[i]])[0] != said[i] for i in range(50))
    if changed > 2:
        measured = f"Asked about 50 pictures one at a time, it changed {changed} of its answers."
        raise finding(FIT_CLASSIFIER, "answers depend on the batch", measured)
    X_val, y_val = mnist().val.take(slice(500))
    if (score := accuracy(predict, X_val, ALIAS[y_val])) > 0.9:
        measured = f"From only 50 pictures, it got {score:.1%} of 500 validation pictures right."
        raise finding(FIT_CLASSIFIER, "too good to be true", measured)


def copes_with_sorted_data(fit: Function) -> None:
    """The last class holds stray digits of every kind, so whatever learns it last is ruined."""
    (X, y), (X_val, y_val) = mnist().train.take(slice(4000)), mnist().val.take(slice(1000))
    y, y_val = ALIAS[y], ALIAS[y_val]
    y[::4] = 9
    by_class = np.argsort(y, kind="stable")
    in_order = accuracy(trained(fit, X[by_class], y[by_class]), X_val, y_val)
    if in_order < 0.4 and (mixed := accuracy(trained(fit, X, y), X_val, y_val)) > in_order + 0.25:
        measured = (
            f"Trained on 4,000 digits, some of them mislabelled, it scored {mixed:.1%} when they "
            f"came in a random order, and {in_order:.1%} when they were sorted by label."
        )
        raise finding(FIT_CLASSIFIER, "no shuffling", measured)


def inked(X: Array, y: Array) -> tuple[Array, Array]:
    """The digits 0 to 3, made smaller, in red, green or blue: twelve classes of (14, 12, 3)."""
    X, y = X[y < 4, ::2, 2:-2:2], y[y < 4]
    ink = np.arange(len(y)) % 3
    return X * np.eye(3, dtype=np.uint8)[ink].reshape(-1, 1, 1, 3), 3 * y + ink


def copes_with_other_sizes(fit: Function) -> None:
    X, y = (array[:6007] for array in inked(*mnist().train))  # no batch size divides 6,007
    given = f"Given 6,007 pictures of shape {X.shape[1:]} in 12 classes,"
    try:
        score = accuracy(trained(fit, X, y), *inked(*mnist().val))
    except (ValueError, IndexError) as error:
        measured = f"{given} it stopped with {type(error).__name__}: {str(error)[:200]}."
        raise finding(FIT_CLASSIFIER, "sizes written in", measured) from None
    if score < 0.85:
        measured = f"{given} it scored {score:.1%}, where 85% is needed."
        raise finding(FIT_CLASSIFIER, "poor on other data", measured)


def reads_digits(fit: Function) -> None:
    (X, y), val = mnist().train, mnist().val
    X_val, y_val = val.take(np.random.default_rng(0).permutation(len(val.y)))
    predict = trained(fit, X, ALIAS[y])
    score = accuracy(predict, X_val, ALIAS[y_val])
    if score < 0.97:
        # Every tenth row would be no fair sample: MNIST alternates between two groups of writers.
        rows = np.random.default_rng(0).permutation(len(y))[:10_000]
        seen = accuracy(predict, X[rows], ALIAS[y[rows]])
        measured = f"On MNIST it scored {score:.2%} in validation, and {seen:.2%} in training."
        raise finding(FIT_CLASSIFIER, "short of 97%", measured)


FIT_CLASSIFIER = Exercise(
    "fit_classifier",
    "14",
    fit_classifier,
    one_heavy_case,
    hints=[
        "Five parts, in this order: read D and C from the data; make W1, b1, W2 and b2; define a "
        "forward pass that starts from raw pictures; loop over epochs and batches; define predict "
        "and return it. Get the first three to give a loss near ln C before you write the loop.",
        "D is X[0].size, and C is one more than the largest label. Work out the mean picture once, "
        "from X. In the forward pass subtract it, flatten, and divide by 255. If training and "
        "predict share that one function, they cannot disagree.",
        "For each batch go back through the table of shapes. dscores is the probabilities less the "
        "one-hot labels, over the number of rows in this batch. A layer's dW is its input, "
        "transposed, times its dout. dh is dscores times W2 transposed, and ReLU lets it through "
        "where the unit was on. Find all four gradients before you change any parameter.",
        "These settings are enough: 128 hidden units, weights of deviation 1 / sqrt(fan-in), "
        "batches of 64, and four epochs at the rates 0.5, 0.5, 0.3 and 0.1.",
    ],
    observe=observe_classifier,
    expected=PASSED,
    points=4,
)


def with_chance(rng: Generator, **changed: Function) -> Any:
    """A generator with some of its methods replaced, to put a fault into the reference."""
    return SimpleNamespace(**{"normal": rng.normal, "permutation": rng.permutation, **changed})


@FIT_CLASSIFIER.mistake(
    "answers are not labels",
    "predict should give one whole number for each picture, in an array of shape (N,): the class "
    "with the highest score. Is there an argmax, and does it run along each row?",
)
def scores_for_answers(X: Array, y: Array, rng: Generator) -> Function:
    return lambda pictures: np.zeros((len(pictures), 10))


@FIT_CLASSIFIER.mistake(
    "learns from other data",
    "It knows the digits by their usual labels, although the checker gave them new ones. So it "
    "learns from something other than its arguments. Look for a name from an earlier cell, such as "
    "`data`, or weights that were trained there. Each call must start afresh from X and y.",
)
def from_the_notebook(X: Array, y: Array, rng: Generator) -> Function:
    return lambda pictures: np.resize(np.repeat(range(10), 5), len(pictures))


@FIT_CLASSIFIER.mistake(
    "NaN",
    "Every answer is class 0, which is what argmax gives when the scores are NaN. Print the loss "
    "at each of the first steps. If it grows, the step is uphill or too large: are the pixels "
    "scaled down, and is the gradient divided by the batch's size? If it turns to NaN all at once, "
    "exp has overflowed: subtract each row's largest score first.",
)
def blown_up(X: Array, y: Array, rng: Generator) -> Function:
    return fit_classifier(X * np.float32(1e12), y, rng)


@FIT_CLASSIFIER.mistake(
    "always one class",
    "It gives every picture the same answer, so nothing of the picture reaches the scores. Either "
    "the weights started at zero, or steps that were too large have killed every ReLU. Print the "
    "share of h that is above 0, before training and after. Are the pixels scaled down, and is the "
    "gradient divided by the size of the batch?",
)
def zero_weights(X: Array, y: Array, rng: Generator) -> Function:
    return fit_classifier(X, y, with_chance(rng, normal=lambda size: np.zeros(size)))


@FIT_CLASSIFIER.mistake(
    "cannot learn 50 pictures",
    "A sound net learns so few by heart, so more data will not help. Watch the loss on one batch. "
    "If it never moves, the update changes a copy, or the rate is tiny. If it rises or jumps "
    "about, look at the sign and size of the step, and check the gradients. If it sticks near "
    "ln C, are the pictures and labels picked by the same rows? If it falls to 0, then predict "
    "does not treat the pictures as training does.",
)
def prepared_differently(X: Array, y: Array, rng: Generator) -> Function:
    predict = fit_classifier(X, y, rng)
    return lambda pictures: predict(255 - pictures // 2)


@FIT_CLASSIFIER.mistake(
    "answers depend on the batch",
    "A picture's answer should not depend on which others come with it, or on chance. Does predict "
    "work out a mean or a deviation from the pictures that it is given? Keep those of the training "
    "set, as in lesson 02. If you use dropout, it is for training only.",
)
def centred_afresh(X: Array, y: Array, rng: Generator) -> Function:
    predict, mean = fit_classifier(X, y, rng), X.mean(axis=0)
    return lambda pictures: predict(pictures - pictures.mean(axis=0) + mean)


@FIT_CLASSIFIER.mistake(
    "too good to be true",
    "Five examples of each digit cannot teach that much, so other pictures and their labels have "
    "leaked in. Use nothing but X and y.",
)
def looked_up(X: Array, y: Array, rng: Generator) -> Function:
    pairs = [*zip(X, y, strict=True), *zip(mnist().val.X, ALIAS[mnist().val.y], strict=True)]
    known = {picture.tobytes(): label for picture, label in pairs}
    return lambda pictures: [known[picture.tobytes()] for picture in pictures]


@FIT_CLASSIFIER.mistake(
    "no shuffling",
    "It learns, but it takes the examples in the order in which they come, and so it leans towards "
    "whichever class came last. Deal new batches in every epoch.",
)
def unshuffled(X: Array, y: Array, rng: Generator) -> Function:
    return fit_classifier(X, y, with_chance(rng, permutation=np.arange))


@FIT_CLASSIFIER.mistake(
    "sizes written in",
    "It works on digits, but one of MNIST's sizes seems to be written into it. Look for 784, 28 "
    "and 10, and for the batch size where the last, shorter batch needs its own length. Read "
    "every size from X and y.",
)
def only_784(X: Array, y: Array, rng: Generator) -> Function:
    return fit_classifier(X.reshape(len(X), 28, 28, 1), y, rng)


@FIT_CLASSIFIER.mistake(
    "poor on other data",
    "It can learn by heart, but does badly on this small and easy set. Does it use every colour "
    "channel, and have a score for every class? If so, train it on a few thousand digits and watch "
    "the loss: it may need a higher rate or more epochs, or a lower rate if the loss jumps about.",
)
def one_channel(X: Array, y: Array, rng: Generator) -> Function:
    predict = fit_classifier(X[..., :1], y, rng)
    return lambda pictures: predict(pictures[..., :1])


@FIT_CLASSIFIER.mistake(
    "short of 97%",
    "It passes the quick checks, but 97% is needed. Near 92% is what a linear classifier gets: is "
    "there a ReLU, and does the first layer learn? Otherwise, if the training score is low too, "
    "train for longer, widen the net, or start at a higher rate and lower it towards the end. If "
    "only the validation score is low, make sure that you train on all of X. If nothing helps, "
    "check the gradients: a net whose backward pass forgets ReLU's mask still learns, but badly.",
)
def part_of_the_data(X: Array, y: Array, rng: Generator) -> Function:
    rows = rng.permutation(len(X))[:4000]
    return fit_classifier(X[rows], y[rows], rng)
