"""Train on CIFAR-10, and store the figures that lessons 07 to 09, 11 and 12 show.

    course fetch cifar10
    python scripts/cifar10_figures.py

It takes a few minutes, and prints the numbers that the lessons quote beside the figures. Bring
those up to date too: another processor, or sums done in another order, rounds differently, which
can change the winner. CIFAR-10's pictures may not be redistributed, so only curves, scores and
learned weights are drawn.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from course_lib import SGD, Centering, Projection, Trainer, TwoLayerNet, load, plots, recipes
from course_lib.data import augmentation, features
from course_lib.data.splits import Dataset
from course_lib.evaluation import confusion_matrix
from course_lib.nn import Array
from course_lib.nn.optimizers import Adam, Momentum, warm_up_and_decay
from course_lib.tuning import Search, grid_search, margin_of_error

FIGURES = Path(__file__).resolve().parents[1] / "notebooks" / "figures"
OPTIONS: dict[str, list[float]] = {
    "width": [50, 100, 150],
    "lr": [1e-4, 5e-4, 9e-4, 13e-4, 15e-4],
    "reg": [0.25, 0.5, 0.75, 1.0],
}

Data = tuple[Array, Array]


def save(figure: Figure, name: str) -> None:
    figure.savefig(FIGURES / f"cifar10_{name}.png", dpi=figure.dpi, metadata={"Software": None})


def first_run(data: Dataset) -> None:
    """Lesson 07: the recipe's first settings, on all the pixels."""
    centre = Centering.fit(data.train.X)
    train, val = ((centre(X), y) for X, y in (data.train, data.val))
    net = TwoLayerNet(3072, 50, 10, std=1e-4)
    history = Trainer(net, train, val, SGD(1e-4), batch_size=200, reg=0.25, lr_decay=0.95).run(1000)
    print("first run:", history)
    save(plots.curves(history), "curves")
    save(plots.weights(net.params["W1"], (32, 32, 3), n=40), "first_weights")


def make_trainer(train: Data, val: Data, width: int, lr: float, reg: float) -> Trainer:
    net = TwoLayerNet(train[0].shape[1], width, 10, std=1e-4)
    return Trainer(
        net, train, val, SGD(lr), batch_size=200, reg=reg, lr_decay=0.98, score_every=250
    )


def search(data: Dataset, project: Projection) -> Search:
    """Lesson 08: the recipe's 60 trials, on principal components."""
    train, val = ((project(X), y) for X, y in (data.train, data.val))
    return grid_search(make_trainer, train, val, OPTIONS, steps=3000)


def report(data: Dataset, project: Projection, grid: Search) -> None:
    """Lessons 08 and 09: what the search found, and its winner."""
    winner = grid.best
    margin = margin_of_error(winner.val_accuracy, len(data.val.y))
    close = sum(trial.val_accuracy >= winner.val_accuracy - margin for trial in grid.trials)
    print(f"the components keep {project.kept:.1%} of the variance")
    print(f"winner: {winner} ± {margin:.1%}, with {close} trials within that margin")
    save(plots.search_grid(grid), "search")

    W1 = project.directions @ winner.net.params["W1"]
    save(plots.weights(W1, (32, 32, 3), n=40), "weights")
    counts = confusion_matrix(data.val.y, winner.net.predict(project(data.val.X)), 10)
    save(plots.confusions(counts, data.classes), "confusions")
    recall = np.round(counts.diagonal() / counts.sum(axis=1), 2).tolist()
    print("recall:", dict(zip(data.classes, recall, strict=True)))

    accuracy = winner.net.accuracy(project(data.test.X), data.test.y)
    print(f"test: {accuracy:.1%} ± {margin_of_error(accuracy, len(data.test.y)):.1%}")


def effect_of_rounding(data: Dataset, project: Projection) -> None:
    """Lesson 08: one setting six times, with one starting weight changed in its last digit."""
    train, val = ((project(X), y) for X, y in (data.train, data.val))
    scores = []
    for unit in range(6):
        trainer = make_trainer(train, val, width=100, lr=13e-4, reg=0.25)
        W1 = trainer.net.params["W1"]
        W1[0, unit] = np.nextafter(W1[0, unit], np.float32(1))
        scores.append(trainer.run(3000).val_accuracy[-1])
    print(f"rounding alone: {min(scores):.1%} to {max(scores):.1%}")


def one_idea_at_a_time(data: Dataset) -> None:
    """Lesson 11: each run keeps the changes before it, but augmentation replaces dropout."""
    plain, white = (Projection.fit(data.train.X, 256, power, scale=1 / 64) for power in (0, 0.5))
    recipe = recipes.Recipe(
        fit=lambda _: plain, width=150, std=1e-4, optimizer=SGD, lr=0.02, schedule=None, epochs=10
    )
    ideas: dict[str, dict[str, Any]] = {
        "plain SGD": {},
        "larger starting weights": {"std": 0.03},
        "momentum": {"optimizer": Momentum, "lr": 0.01},
        "AdamW": {"optimizer": partial(Adam, weight_decay=0.2), "lr": 0.001},
        "warm-up and decay": {"schedule": warm_up_and_decay, "lr": 0.003},
        "half whitening": {"fit": lambda _: white},
        "width 1,024": {"width": 1024},
        "dropout": {"dropout": 0.5},
        "mirrors and shifts": {"mirror": True, "augment": augmentation.shift, "dropout": 0.0},
    }
    train, val = [], []
    for name, changes in ideas.items():
        recipe = replace(recipe, **changes)
        run = recipes.train(recipe, data)
        print(f"{name}: {run}")
        train.append(run.history.train_accuracy[-1])
        val.append(run.history.val_accuracy[-1])

    figure, ax = plots.figure(size=(7, 3.8))
    margins = [margin_of_error(accuracy, len(data.val.y)) for accuracy in val]
    ax.errorbar(val, list(ideas), xerr=margins, fmt="s", color=plots.style.RED, label="validation")
    ax.plot(train, list(ideas), "o", color=plots.style.BLUE, label="training")
    ax.set(xlabel="accuracy on CIFAR-10", ylim=(len(ideas) - 0.5, -0.5))
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.legend(loc="upper right")
    save(figure, "ideas")


def patch_filters(data: Dataset) -> None:
    """Lesson 12: what spherical k-means finds in colour photographs."""
    rng = np.random.default_rng(0)
    patches = features.normalise(features.random_patches(data.train.X, 5, 30_000, rng))
    patches = patches @ features.whitening_matrix(patches)
    filters = features.random_filters(patches.shape[1], 64, rng)
    for _ in range(10):
        filters = features.kmeans_step(patches, filters)
    save(plots.images(filters.T.reshape(-1, 5, 5, 3), cols=16), "filters")


def main() -> None:
    data = load("cifar10")
    first_run(data)
    project = Projection.fit(data.train.X, 256)
    report(data, project, search(data, project))
    effect_of_rounding(data, project)
    one_idea_at_a_time(load("cifar10", val=5000))  # small gains need small error bars
    patch_filters(data)


if __name__ == "__main__":
    main()
