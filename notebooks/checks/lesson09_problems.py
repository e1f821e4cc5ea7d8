"""Lesson 09: problems on other ways to score a net."""

import numpy as np

from course_lib.exercises.definition import Case, Exercise
from course_lib.nn import Array


def top_k_accuracy(scores: Array, y: Array, k: int) -> float:
    """The fraction of rows of scores (N, C) whose label y (N,) is among the k highest."""
    right = scores[np.arange(len(y)), y]
    ahead = (scores > right[:, None]).sum(axis=1)
    return float(np.mean(ahead < k))


def rankings(rng: np.random.Generator) -> list[Case]:
    small = np.array([[3.0, 1.0, 2.0], [0.5, -1.0, 4.0], [1.0, 2.0, 0.0], [2.0, 0.0, 1.0]])
    scores = rng.permutation(40 * 6).reshape(40, 6) / 4 - 30
    y = scores.argsort(axis=1)[np.arange(40), rng.choice([0, 2, 3, 4, 4, 5, 5], 40)]
    return [
        Case(small, np.array([0, 0, 2, 0]), 2),
        Case(scores, y, 3),
        Case(scores, y, 1),
        Case(scores[:6], y[:6], 2, edge="as many examples as classes"),
        Case(small, np.array([1, 1, 2, 0]), 3, edge="k as large as the number of classes"),
    ]


TOP_K_ACCURACY = Exercise(
    "top_k_accuracy",
    "09",
    top_k_accuracy,
    rankings,
    hints=[
        "Decide first for a single row. With k = 1, your answer should be the ordinary accuracy.",
        "One way is to sort each row's classes by score, with np.argsort. Another needs no "
        "sorting: how many classes score higher than the right one?",
    ],
)


@TOP_K_ACCURACY.mistake(
    "lowest scores taken",
    "You look among the k lowest scores. np.argsort puts the smallest first.",
)
def lowest(scores: Array, y: Array, k: int) -> float:
    return top_k_accuracy(-scores, y, k)


@TOP_K_ACCURACY.mistake(
    "one guess too many",
    "You allow k + 1 guesses. If k classes are ahead of the right one, it is not in the top k.",
)
def extra_guess(scores: Array, y: Array, k: int) -> float:
    return top_k_accuracy(scores, y, k + 1)


@TOP_K_ACCURACY.mistake(
    "mean over the guesses",
    "Your answer is k times too small, since you average over all N × k guesses. An example is "
    "right if any one of its guesses is.",
)
def over_guesses(scores: Array, y: Array, k: int) -> float:
    return top_k_accuracy(scores, y, k) / k


def precision_in_use(recall: float, false_alarms: float, ill: float) -> float:
    """The share of the people flagged who really are ill."""
    true_positives = ill * recall
    false_positives = (1 - ill) * false_alarms
    return true_positives / (true_positives + false_positives)


PRECISION_IN_USE = Exercise(
    "precision_in_use",
    "09",
    precision_in_use,
    lambda rng: [
        Case(0.8, 0.1, 0.25),
        Case(0.99, 0.01, 0.001),
        Case(*(rng.integers([60, 2, 21], [100, 20, 45]) / 100).tolist()),
        Case(0.7, 0.0, 0.1, edge="a net that raises no false alarm"),
    ],
    hints=[
        "Imagine a town of 1,000 people, and fill in its confusion matrix: ill or well, against "
        "flagged or not.",
        "If 250 are ill and the recall is 0.8, then 200 ill people are flagged. How many of the "
        "other 750 are flagged too? Precision is about everyone who is flagged.",
    ],
)


@PRECISION_IN_USE.mistake(
    "rarity ignored",
    "That would be right if half the town were ill. The two rates are shares of groups of "
    "different sizes, so turn each into a share of the whole town first.",
)
def half_ill(recall: float, false_alarms: float, ill: float) -> float:
    return recall / (recall + false_alarms)


@PRECISION_IN_USE.mistake(
    "false alarms among everyone",
    "You count false alarms among the whole town. Only someone who is well can be a false alarm.",
)
def everyone(recall: float, false_alarms: float, ill: float) -> float:
    return ill * recall / (ill * recall + false_alarms)


def answer_when_sure(probs: Array, y: Array, threshold: float) -> tuple[float, float]:
    """Two fractions: the share of the examples that the net answers, and its accuracy on those."""
    sure = probs.max(axis=1) >= threshold
    correct = probs.argmax(axis=1) == y
    return float(sure.mean()), float(correct[sure].mean())


def confidences(rng: np.random.Generator) -> list[Case]:
    probs = np.array([[7, 1, 0], [2, 6, 0], [3, 1, 4], [1, 0, 7], [3, 3, 2]]) / 8
    y = np.array([0, 0, 2, 2, 1])
    many = rng.dirichlet(np.full(4, 0.5), 30)
    return [
        Case(probs[:4], y[:4], 0.7),
        Case(many, np.array([rng.choice(4, p=p) for p in many]), 0.55),
        Case(probs, y, 0.75, edge="a confidence that equals the threshold"),
    ]


ANSWER_WHEN_SURE = Exercise(
    "answer_when_sure",
    "09",
    answer_when_sure,
    confidences,
    hints=[
        "The net decides whether to answer without seeing the label. What is its confidence?",
        "Make two arrays of True and False, one for whether it answers and one for whether its "
        "best guess is right. The first can be used as a mask on the second.",
    ],
    parts=["the share answered", "the accuracy on those"],
)


@ANSWER_WHEN_SURE.mistake(
    "accuracy over all the examples",
    "The share is right, but your accuracy is out of all the examples. Those that went to a person "
    "should not count at all, either as right or as wrong.",
    only_sure=[True, False],
)
def over_all(probs: Array, y: Array, threshold: float, only_sure: bool) -> tuple[float, float]:
    share, accuracy = answer_when_sure(probs, y, threshold)
    return share, share * accuracy if only_sure else np.mean(probs.argmax(axis=1) == y)


@ANSWER_WHEN_SURE.mistake(
    "peeks at the label",
    "You test the probability of the right class, but in use nobody knows which that is. "
    "Confidence is the probability that the net gives to its own answer.",
)
def peeking(probs: Array, y: Array, threshold: float) -> tuple[float, float]:
    sure = probs[np.arange(len(y)), y] >= threshold
    return sure.mean(), np.mean(probs.argmax(axis=1)[sure] == y[sure])
