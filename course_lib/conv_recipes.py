"""Whole recipes for a convolutional net, from raw images to a trained one (lesson 16).

The lesson and `python -m benchmarks conv` both call `train` on the recipes at the end of this file.
"""

import math
import time
from dataclasses import dataclass, field

import numpy as np

from course_lib.data import augmentation
from course_lib.data.preprocessing import ChannelScaling
from course_lib.data.splits import Dataset
from course_lib.nn import Affine, Array, BatchNorm, Conv, Flatten, Layer, Loss, MaxPool, Net, ReLU
from course_lib.nn.checks import check_count
from course_lib.nn.losses import cross_entropy, cross_entropy_backward
from course_lib.nn.network import Functions
from course_lib.nn.optimizers import Muon
from course_lib.nn.training import Shuffled
from course_lib.recipes import Run
from course_lib.trainer import Trainer

SMOOTHING = 0.1  # the share of each label that is spread evenly over all the classes


@dataclass(frozen=True, kw_only=True)
class ConvRecipe:
    """Every choice that goes into a run. The rate falls in a line from `lr` to zero."""

    widths: tuple[int, int, int]  # how many filters there are at each of three scales
    epochs: int
    lr: float = 0.1
    batch_size: int = 128
    mirror: bool = False  # swap a picture's left and right, every other time that it is used
    shift: int = 0  # move each picture by up to this many pixels
    functions: Functions = field(default_factory=dict)  # your own, as in Net


def layers_for(shape: tuple[int, ...], widths: tuple[int, int, int], classes: int) -> list[Layer]:
    """Five convolutions, for pictures of this shape. Three times over, the pictures are halved."""
    (height, width, channels), (a, b, c) = shape, widths
    if min(height, width) < 8:
        raise ValueError(f"This net needs pictures of 8 × 8 or more, not {height} × {width}.")
    rows, cols = height // 8, width // 8
    last = min(rows, cols)
    return [
        *(Conv(channels, a, 4, stride=2, padding=1), BatchNorm(a), ReLU()),
        *(Conv(a, b, 3, padding=1), MaxPool(2), BatchNorm(b), ReLU()),
        *(Conv(b, b, 3, padding=1), BatchNorm(b), ReLU()),
        *(Conv(b, c, 3, padding=1), MaxPool(2), BatchNorm(c), ReLU()),
        *(Conv(c, c, 3, padding=1), BatchNorm(c), ReLU()),
        *(MaxPool(last), Flatten(), Affine(rows // last * (cols // last) * c, classes, std=0.01)),
    ]


def smoothed_loss(scores: Array, y: Array) -> float:
    """Cross-entropy with label smoothing, which stops the right score from running away."""
    lead = scores[np.arange(len(y)), y] - scores.mean(axis=1)
    return cross_entropy(scores, y) + SMOOTHING * float(lead.mean())


def smoothed_backward(scores: Array, y: Array) -> Array:
    dscores = cross_entropy_backward(scores, y) - SMOOTHING / scores.size
    dscores[np.arange(len(y)), y] += SMOOTHING / len(y)
    return dscores


def train(recipe: ConvRecipe, data: Dataset, seed: int = 0) -> Run:
    """Follow the recipe on the training split. The test split is never read."""
    check_count("epochs", recipe.epochs)
    check_count("batch_size", recipe.batch_size)
    start, shuffled = time.perf_counter(), Shuffled()
    steps = recipe.epochs * max(len(data.train.y) // recipe.batch_size, 1)
    preprocess = ChannelScaling.fit(data.train.X)
    turned = np.arange(len(data.train.y)) % 2 == 0

    def sample(X: Array, y: Array, size: int, rng: np.random.Generator) -> tuple[Array, Array]:
        rows, labels = shuffled(np.arange(len(X)), y, size, rng)
        batch = X[rows]
        if recipe.mirror:  # by turns, so that any two epochs show every picture both ways round
            turned[rows] = ~turned[rows]
            batch[turned[rows]] = augmentation.mirror(batch[turned[rows]])
        return augmentation.shift(batch, rng, recipe.shift), labels

    layers = layers_for(data.train.X.shape[1:], recipe.widths, len(data.classes))
    loss = Loss(smoothed_loss, smoothed_backward, classifies=True)
    net = Net(layers, seed, loss=loss, functions=recipe.functions)
    trainer = Trainer(
        net,
        data.train,
        data.val,
        Muon(recipe.lr),
        recipe.batch_size,
        seed=seed,
        score_every=math.ceil(steps / 4),
        sample=sample,
        schedule=lambda step: recipe.lr * (1 - step / steps),
        preprocess=preprocess,
    )
    history = trainer.run(steps)
    return Run(net, preprocess, history, time.perf_counter() - start)


# Every setting was chosen on validation images.
SMALL = ConvRecipe(widths=(16, 32, 64), epochs=4, batch_size=64)  # for a few thousand pictures
CIFAR_QUICK = ConvRecipe(widths=(32, 64, 128), epochs=5, mirror=True)
CIFAR_THOROUGH = ConvRecipe(widths=(48, 96, 192), epochs=18, mirror=True, shift=2)
DIGITS = ConvRecipe(widths=(16, 32, 64), epochs=5, shift=2)
