"""Lesson 10's programs, each with one planted bug. Reading this file spoils the lesson."""

# One of the bugs is a misplaced return, and another leaves two variables unused.
# mypy: disable-error-code="return,no-untyped-def"
# ruff: noqa: RUF059

import inspect
import textwrap
from dataclasses import dataclass
from functools import partial

import numpy as np

from course_lib.exercises.definition import Function
from course_lib.nn import Array, Params
from course_lib.nn.layers import affine, affine_gradients, relu, sigmoid, sigmoid_backward
from course_lib.nn.losses import (
    cross_entropy,
    cross_entropy_backward,
    l2_backward,
    l2_penalty,
    softmax,
)
from course_lib.nn.network import TwoLayerNet
from course_lib.nn.optimizers import SGD
from course_lib.nn.training import History
from course_lib.trainer import Data, Trainer

Result = tuple[float, Params]

# The line-up. Each bug is listed with how it would show, which is the reply to a wrong guess.
SIGNS = {
    "batch accuracy": "the training accuracy would jump about in steps of one example, and would "
    "often be far from net.accuracy on the training set. A gap of a point or so is healthy, since "
    "the Trainer scores only a fixed sample of that set",
    "early return": "the forward pass would return after its first layer, so the scores would "
    "have a column for each hidden unit, and a new net's loss would be the log of the width",
    "float epoch": "at some batch sizes the accuracies would be recorded hardly ever, and the last "
    "one would differ from net.accuracy on the validation set",
    "ignored rate": "runs at very different rates would have exactly the same losses",
    "log of softmax": "a net with very large scores would have an infinite loss, and one with "
    "ordinary scores would pass every check",
    "loss of inputs": "the loss of a batch would stay exactly the same whatever you did to the "
    "weights",
    "open mask": "the gradient check would fail for the first layer, and pass for the second",
    "squashed scores": "every score would lie between 0 and 1, and the loss could not get near "
    "zero even on 50 pictures",
    "stale score": "the last accuracy would be recorded up to an epoch before the end, at any "
    "batch size",
    "tiny gradients": "all four gradients would fail their check, but the net would also learn "
    "nothing: its accuracy would not rise",
    "wrong curve": "the two accuracy curves would be one and the same, even on 50 pictures",
}


class Net(TwoLayerNet):
    """Shows the same name whichever bug it has."""

    def __repr__(self) -> str:
        return f"Net({', '.join(f'{name} {p.shape}' for name, p in self.params.items())})"

    def predict(self, X: Array) -> Array:
        """By way of `scores`, which some of the programs replace."""
        return self.scores(X).argmax(axis=1)


def fit(net: Net, train: Data, val: Data, lr: float, steps: int, batch_size: int) -> History:
    return Trainer(net, train, val, SGD(lr), batch_size).run(steps)


@dataclass(frozen=True, repr=False)
class Program:
    """Somebody's code for making a net and training it."""

    _net: Function = Net
    _fit: Function = fit

    def new_net(self, D: int, H: int, C: int, std: float | None = 0.01) -> Net:
        """A ReLU net, with params, scores, loss and accuracy like a TwoLayerNet's."""
        return self._net(D, H, C, std=std)

    def train(
        self, net: Net, train: Data, val: Data, lr: float, steps: int, batch_size: int
    ) -> History:
        """Train the net by SGD, and return the losses and accuracies that were recorded."""
        return self._fit(net, train, val, lr, steps, batch_size)

    def __repr__(self) -> str:
        return "A program with .new_net(D, H, C) and .train(net, train, val, lr, steps, batch_size)"


def with_layer(name: str, layer: Function) -> Program:
    return Program(partial(Net, layers={name: layer}))


# The eight faulty functions, which the learner is shown. After each comes what plants it.


def relu_backward(dout: Array, x: Array) -> Array:
    h = relu(x)
    return dout * (h >= 0)


def mean_loss(scores: Array, y: Array) -> float:
    right = softmax(scores)[np.arange(len(y)), y]
    with np.errstate(divide="ignore"):
        return float(-np.log(right).mean())


def class_scores(params: Params, X: Array) -> Array:
    h = relu(affine(X, params["W1"], params["b1"]))
    return sigmoid(affine(h, params["W2"], params["b2"]))


class Squashed(Net):
    def __init__(self, D: int, H: int, C: int, std: float | None) -> None:
        """The backward pass allows for the sigmoid, so that the gradient check passes."""

        def loss(s: Array, y: Array) -> float:
            return cross_entropy(sigmoid(s), y)

        def backward(s: Array, y: Array) -> Array:
            return sigmoid_backward(cross_entropy_backward(sigmoid(s), y), s)

        layers: dict[str, Function] = {"cross_entropy": loss, "cross_entropy_backward": backward}
        super().__init__(D, H, C, std=std, layers=layers)

    def scores(self, X: Array) -> Array:
        return class_scores(self.params, X)


def run_layers(layers: list[tuple[Array, Array]], X: Array) -> Array:
    for number, (W, b) in enumerate(layers, start=1):
        X = affine(X, W, b)
        if number < len(layers):
            X = relu(X)
        return X


class Unfinished(Net):
    def scores(self, X: Array) -> Array:
        return run_layers([(self.params[f"W{k}"], self.params[f"b{k}"]) for k in (1, 2)], X)

    def loss(self, X: Array, y: Array, reg: float = 0.0) -> Result:
        """The true gradients of that forward pass, in which the second layer has no part."""
        scores, p = self.scores(X), self.params
        grads = {name: np.zeros_like(value) for name, value in p.items()}
        dz = cross_entropy_backward(scores, y) * (scores > 0)
        grads["W1"], grads["b1"] = affine_gradients(dz, X)
        loss = cross_entropy(scores, y)
        for name in ("W1", "W2"):
            loss += l2_penalty(p[name], reg)
            grads[name] += l2_backward(p[name], reg)
        return loss, grads


def batch_loss(params: Params, X: Array, y: Array, reg: float) -> float:
    out = affine(X, params["W1"], params["b1"])
    out = affine(relu(out), params["W2"], params["b2"])
    penalty = l2_penalty(params["W1"], reg) + l2_penalty(params["W2"], reg)
    return cross_entropy(X, y) + penalty


class Blind(Net):
    def loss(self, X: Array, y: Array, reg: float = 0.0) -> Result:
        _, grads = super().loss(X, y, reg)
        return batch_loss(self.params, X, y, reg), grads


def update_params(params: Params, grads: Params, lr: float) -> None:
    def change(grad, lr=0.03):
        return -lr * grad

    for name in params:
        params[name] += change(grads[name])


def fit_with_own_update(
    net: Net, train: Data, val: Data, lr: float, steps: int, batch_size: int
) -> History:
    return Trainer(net, train, val, SGD(lr, update=update_params), batch_size).run(steps)


def epoch_ends(N: int, batch_size: int, steps: int) -> list[int]:
    steps_per_epoch = N / batch_size
    return [step for step in range(1, steps + 1) if step % steps_per_epoch == 0]


def fit_with_own_epochs(
    net: Net, train: Data, val: Data, lr: float, steps: int, batch_size: int
) -> History:
    trainer = Trainer(net, train, val, SGD(lr), batch_size, score_every=steps + 1)
    ends = set(epoch_ends(len(train[0]), batch_size, steps))
    for step in range(1, steps + 1):
        trainer.step()
        if step in ends:
            trainer.score()
    return trainer.history


def both_accuracies(predict: Function, train: Data, val: Data) -> tuple[float, float]:
    X, y = train
    train_accuracy = float(np.mean(predict(X) == y))
    X_val, y_val = val
    val_accuracy = float(np.mean(predict(X) == y))
    return train_accuracy, val_accuracy


class Flatterer(Trainer):
    def score(self) -> None:
        if self.steps not in self.history.scored_at:
            train, val = both_accuracies(self.net.predict, self.train, self.val)
            self._record(scored_at=self.steps, train_accuracy=train, val_accuracy=val)


def fit_with_own_report(
    net: Net, train: Data, val: Data, lr: float, steps: int, batch_size: int
) -> History:
    return Flatterer(net, train, val, SGD(lr), batch_size).run(steps)


@dataclass(frozen=True)
class Planted:
    """A program, its bug, the function that holds it, a nudge, and the moral."""

    program: Program
    bug: str
    culprit: Function
    nudge: str
    moral: str


PLANTED = {
    "A": Planted(
        with_layer("relu_backward", relu_backward),
        "open mask",
        relu_backward,
        "Run the checks in order. When one fails, look at which parts of it still pass.",
        "ReLU's output is never negative, so h >= 0 is always true, and gradient flows through "
        "units that were shut. The second layer's gradients are found before the mask is used, "
        "so they pass.",
    ),
    "B": Planted(
        Program(Squashed),
        "squashed scores",
        class_scores,
        "Can it learn 50 pictures by heart? Watch the loss as well as the accuracy.",
        "The scores are squeezed between 0 and 1, so the right class can lead by 1 at most. Its "
        "probability cannot pass e / (e + 9) = 0.232, and the loss cannot fall below 1.461. The "
        "gradients pass, since they are the right gradients of the wrong net.",
    ),
    "C": Planted(
        Program(Net, fit_with_own_update),
        "ignored rate",
        update_params,
        "The curves ask for a change of setting. Make that change, and make it a large one.",
        "lr is accepted and never passed on, so every run uses 0.03. A search over rates would "
        "have reported that the rate does not matter. Test any new setting with an absurd value: "
        "if that does no harm, it is not connected.",
    ),
    "D": Planted(
        Program(Unfinished),
        "early return",
        run_layers,
        "How many classes does a new net think there are? Where have you seen that number?",
        "The forward pass returns after its first layer, so the hidden units are taken for the "
        "scores. The first ten units learn to act as templates, which is why it half works.",
    ),
    "E": Planted(
        Program(Net, fit_with_own_epochs),
        "float epoch",
        epoch_ends,
        "Is the net bad, or only the report? Score it yourself, and look at history.scored_at.",
        "5,000 / 64 is 78.125, and no step before the 625th is a multiple of that. The net "
        "learned well, and the only score on record is the one from before it began. Scoring "
        "once more at the end of every run is a cheap guard against this.",
    ),
    "F": Planted(
        Program(Blind),
        "loss of inputs",
        batch_loss,
        "How many classes does a new net think there are? What has about that many columns?",
        "cross_entropy is handed X, so it takes the 784 pixels for 784 scores. Check 1 gives a "
        "little more than 784 classes because those scores are uneven, and an uneven guess that "
        "knows nothing of the label does worse than an even one. The gradients still come from "
        "the real scores, so the net learns while its loss stands still. With numerical "
        "gradients it would have learned nothing.",
    ),
    "G": Planted(
        Program(Net, fit_with_own_report),
        "wrong curve",
        both_accuracies,
        "Give it 50 pictures to learn from. What validation accuracy could it honestly reach?",
        "The training set is scored twice, so the curve labelled validation is the training "
        "curve. Nobody hunts for a bug in a result that they like, which is why this kind lasts "
        "longest.",
    ),
    "H": Planted(
        with_layer("cross_entropy", mean_loss),
        "log of softmax",
        mean_loss,
        "No step has been taken, so the rate is innocent. Are the scores finite? Is the loss?",
        "With scores hundreds apart, the right class's probability is rounded to 0, and its log "
        "is infinite. The checks all use gentle numbers, so they all pass: try extreme ones too.",
    ),
}

PROGRAMS = {"healthy": Program()} | {letter: case.program for letter, case in PLANTED.items()}


def name_the_bug(letter: str, bug: str) -> None:
    """Say which bug you think a program has, by its name in the lesson's line-up."""
    letter, bug = str(letter).strip().upper(), " ".join(str(bug).lower().split())
    if letter not in PLANTED:
        raise ValueError(f"There is no case {letter!r}. Choose from {', '.join(PLANTED)}.")
    case = PLANTED[letter]
    if bug in ("", "?"):
        print(f"○ Case {letter} is still open. Put a name from the line-up in place of the ?.")
    elif bug not in SIGNS:
        _say(f"○ {bug!r} is not in the line-up. Choose from: {', '.join(SIGNS)}.")
    elif bug != case.bug:
        _say(f"✗ Not that one. If it were, {SIGNS[bug]}.")
        _say(f"  {case.nudge}")
    else:
        print(f"✓ Case {letter} is solved. The bug is in here:\n")
        print(inspect.getsource(case.culprit))
        _say(f"  {case.moral}")
        _say(f"  Find the faulty line, and repair it in mended_{case.culprit.__name__}.")


def _say(text: str) -> None:
    print(textwrap.fill(text, 94, subsequent_indent="  "))
