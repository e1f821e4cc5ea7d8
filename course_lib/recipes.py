"""Whole recipes, from raw images to a trained two-layer net (lessons 11 and 12).

The lessons and `python -m benchmarks accuracy` both call `train` on the recipes named at the end
of this file. To try a change, use `dataclasses.replace(QUICK, width=1024)`.
"""

import inspect
import math
import time
from annotationlib import Format
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from course_lib.data import augmentation
from course_lib.data.features import PatchFeatures
from course_lib.data.preprocessing import Projection
from course_lib.data.splits import Dataset
from course_lib.nn import Array
from course_lib.nn.checks import check_count, check_range
from course_lib.nn.layers import dropout_mask
from course_lib.nn.network import Net, TwoLayerNet
from course_lib.nn.optimizers import Adam, Optimizer, warm_up_and_decay
from course_lib.nn.training import History, Shuffled
from course_lib.trainer import Trainer

Preprocessor = Callable[[Array], Array]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Every choice that goes into a run."""

    fit: Callable[..., Preprocessor]  # given the training images, and `seed` if it takes one
    width: int
    std: float | None = None  # of the starting weights, as in TwoLayerNet
    radius: float | None = None  # start each hidden unit on one spot, of this radius in pixels
    optimizer: Callable[[float], Optimizer]  # given the rate
    lr: float
    schedule: Callable[[int, int, float], float] | None = warm_up_and_decay
    epochs: int  # mirror images do not lengthen an epoch
    batch_size: int = 200
    reg: float = 0.0
    dropout: float = 0.0  # of the hidden units
    input_dropout: float = 0.0
    mirror: bool = False  # train on each image's mirror image too
    augment: Callable[[Array, np.random.Generator], Array] | None = None  # alters each batch
    layers: Mapping[str, Callable] = field(default_factory=dict)  # as in TwoLayerNet


@dataclass(frozen=True, repr=False)
class Run:
    """A trained net, the preprocessor that it needs, its record, and the time that it all took."""

    net: Net
    preprocess: Preprocessor
    history: History
    seconds: float

    def accuracy(self, images: Array, y: Array) -> float:
        return self.net.accuracy(self.preprocess(images), y)

    def __repr__(self) -> str:
        train, val = self.history.train_accuracy[-1], self.history.val_accuracy[-1]
        return f"Run(training {train:.1%}, validation {val:.1%}, {self.seconds:.1f} s)"


def train(recipe: Recipe, data: Dataset, seed: int = 0) -> Run:
    """Follow the recipe on the training split. The test split is never read."""
    check_count("epochs", recipe.epochs)
    check_count("batch_size", recipe.batch_size)
    check_range("input_dropout", recipe.input_dropout, 0, 0.99)
    start, optimizer = time.perf_counter(), recipe.optimizer(recipe.lr)
    images, y = data.train
    epoch = max(len(y) // recipe.batch_size, 1)
    steps = recipe.epochs * epoch
    preprocess = seeded(recipe.fit, seed)(images)
    if recipe.mirror:
        images, y = np.concatenate([images, augmentation.mirror(images)]), np.tile(y, 2)
    X, shuffled = preprocess(images), Shuffled()

    def sample(X: Array, y: Array, size: int, rng: np.random.Generator) -> tuple[Array, Array]:
        batch, labels = shuffled(images if recipe.augment else X, y, size, rng)
        if recipe.augment:
            batch = preprocess(recipe.augment(batch, rng))
        if recipe.input_dropout:
            batch *= dropout_mask(batch.shape, recipe.input_dropout, rng)
        return batch, labels

    D, H, C = X.shape[1], recipe.width, len(data.classes)
    net = TwoLayerNet(D, H, C, std=recipe.std, seed=seed, layers=recipe.layers)
    if recipe.radius is not None:
        start_on_spots(net.params["W1"], preprocess, images.shape[1:], recipe.radius, seed)
    schedule = recipe.schedule
    trainer = Trainer(
        net,
        (X, y),
        (preprocess(data.val.X), data.val.y),
        optimizer,
        recipe.batch_size,
        recipe.reg,
        seed=seed,
        score_every=math.ceil(steps / 16),
        sample=sample,
        schedule=(lambda step: schedule(step, steps, recipe.lr)) if schedule else None,
        dropout=recipe.dropout,
        steps_per_epoch=epoch,
    )
    history = trainer.run(steps)
    return Run(net, preprocess, history, time.perf_counter() - start)


def seeded(fit: Callable[..., Preprocessor], seed: int) -> Callable[[Array], Preprocessor]:
    """`fit` with the run's seed, unless it takes none or `partial` has fixed one already."""
    fixed = isinstance(fit, partial) and "seed" in fit.keywords
    takes_one = "seed" in inspect.signature(fit, annotation_format=Format.STRING).parameters
    return partial(fit, seed=seed) if takes_one and not fixed else fit


def start_on_spots(
    W1: Array, project: Preprocessor, image_shape: tuple[int, ...], radius: float, seed: int
) -> None:
    """Redraw each column of W1 as noise that fades away from one random spot. Keep its length."""
    if not isinstance(project, Projection):
        raise ValueError("radius needs a Projection as the preprocessor. Set radius=None.")
    check_range("radius", radius, 0.5)
    rng, width = np.random.default_rng(seed), W1.shape[1]
    rows, cols, _ = np.indices(image_shape).reshape(3, -1, 1)
    row, col = (rng.uniform(0, side - 1, width) for side in image_shape[:2])
    spots = np.exp(-((rows - row) ** 2 + (cols - col) ** 2) / (2 * radius**2))
    axes = project.directions / np.linalg.norm(project.directions, axis=0)
    noise = axes.T @ (spots * rng.standard_normal(spots.shape))
    W1[:] = noise * np.linalg.norm(W1, axis=0) / np.linalg.norm(noise, axis=0)


# For CIFAR-10. Every setting here and below was chosen on validation images.
QUICK = Recipe(
    fit=partial(Projection.fit, k=128, whiten=0.5, scale=1 / 64, sample=3000),
    width=256,
    std=0.03,
    optimizer=partial(Adam, weight_decay=0.2),
    lr=0.005,
    epochs=4,
)
THOROUGH = Recipe(
    fit=partial(Projection.fit, k=320, whiten=0.8, scale=1 / 64),
    width=2048,
    std=0.01,
    radius=2.5,
    optimizer=partial(Adam, weight_decay=0.2),
    lr=0.002,
    epochs=36,
    batch_size=500,
    mirror=True,
    augment=augmentation.shift,
)
PATCHES = Recipe(
    fit=partial(PatchFeatures.fit, k=384),
    width=1024,
    std=0.01,
    optimizer=partial(Adam, weight_decay=0.6),
    lr=0.003,
    epochs=24,
    batch_size=500,
    dropout=0.3,
    input_dropout=0.2,
    mirror=True,
)

# For MNIST.
DIGITS_QUICK = Recipe(
    fit=partial(Projection.fit, k=80, whiten=0.25, scale=1 / 255, sample=4000),
    width=512,
    std=0.05,
    optimizer=partial(Adam, weight_decay=0.05),
    lr=0.01,
    epochs=10,
    input_dropout=0.03,
)
DIGITS_THOROUGH = Recipe(
    fit=partial(Projection.fit, k=100, whiten=0.25, scale=1 / 255),
    width=1024,
    std=0.05,
    optimizer=partial(Adam, weight_decay=0.05),
    lr=0.01,
    epochs=40,
    batch_size=400,
    augment=augmentation.distort,
)
