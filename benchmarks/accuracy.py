"""How accurate the named recipes are, and how soon. `python -m benchmarks accuracy mnist` runs
only the rows whose names hold that word.

A run's time covers fitting the preprocessor, preprocessing and training. Its accuracy is on all
10,000 test images. Each row is the mean of three seeds, with 1,000 training images held out.
"""

import time
from dataclasses import dataclass
from statistics import mean

import numpy as np

from benchmarks.report import print_table, verdict
from benchmarks.textbook import search_seconds
from course_lib import load, recipes
from course_lib.data.splits import Dataset
from course_lib.nn.optimizers import warm_up_and_decay

SEEDS = 0, 1, 2


@dataclass(frozen=True)
class Goal:
    """Reach `accuracy` within T / `share`."""

    accuracy: float
    share: int

    def met(self, accuracy: float, seconds: float, T: float) -> bool:
        return accuracy >= self.accuracy and seconds <= T / self.share

    def __str__(self) -> str:
        return f"{self.accuracy:.1%} in T/{self.share}"


ROWS = [  # data, recipe, must, aim
    ("cifar10", "QUICK", Goal(0.55, 400), Goal(0.55, 800)),
    ("cifar10", "THOROUGH", Goal(0.66, 8), Goal(0.70, 8)),
    ("cifar10", "PATCHES", Goal(0.82, 4), Goal(0.85, 4)),
    ("mnist", "DIGITS_QUICK", Goal(0.983, 250), Goal(0.985, 250)),
    ("mnist", "DIGITS_THOROUGH", Goal(0.991, 20), Goal(0.993, 20)),
]


def ours(recipe: recipes.Recipe, data: Dataset, seed: int) -> tuple[float, float]:
    run = recipes.train(recipe, data, seed)
    return run.accuracy(*data.test), run.seconds


def quick_in_pytorch(data: Dataset, seed: int) -> tuple[float, float]:
    """QUICK, with PyTorch's own randomised PCA, layers and fused AdamW. It keeps no curves."""
    import torch

    recipe = recipes.QUICK
    fit, decay = recipe.fit.keywords, recipe.optimizer(0).weight_decay
    images, y = (torch.tensor(array) for array in data.train)
    torch.manual_seed(seed)
    start = time.perf_counter()

    pixels = images.flatten(1)
    centre = sum(part.float().sum(0) for part in pixels.split(500)) / len(pixels)
    sample = (pixels[torch.randperm(len(y))[: fit["sample"]]] - centre) * fit["scale"]
    _, S, V = torch.pca_lowrank(sample, fit["k"] * 5 // 4 + 10, center=False, niter=1)
    directions = (V * fit["scale"] / (S / len(sample) ** 0.5) ** fit["whiten"])[:, : fit["k"]]

    def project(rows: torch.Tensor) -> torch.Tensor:
        return torch.cat([part.float().sub_(centre) @ directions for part in rows.split(500)])

    X = project(pixels)
    first, second = torch.nn.Linear(fit["k"], recipe.width), torch.nn.Linear(recipe.width, 10)
    for layer in first, second:
        torch.nn.init.normal_(layer.weight, std=recipe.std)
        torch.nn.init.zeros_(layer.bias)
    net = torch.nn.Sequential(first, torch.nn.ReLU(), second)
    groups = [
        {"params": [first.weight, second.weight], "weight_decay": decay},
        {"params": [first.bias, second.bias], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, recipe.lr, fused=True)
    steps = recipe.epochs * (len(y) // recipe.batch_size)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: warm_up_and_decay(step, steps, 1.0)
    )
    order = torch.cat([torch.randperm(len(y)) for _ in range(recipe.epochs)])
    for rows in order.split(recipe.batch_size)[:steps]:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(net(X[rows]), y[rows]).backward()
        optimizer.step()
        schedule.step()
    seconds = time.perf_counter() - start

    with torch.no_grad():
        predicted = net(project(torch.tensor(data.test.X).flatten(1))).argmax(1).numpy()
    return float(np.mean(predicted == data.test.y)), seconds


def main(only: str = "") -> bool:
    chosen = [row for row in ROWS if only.lower() in f"{row[0]} {row[1]}".lower()]
    if not chosen:
        raise SystemExit(f"No row matches {only!r}. Try one of {[row[1] for row in ROWS]}.")
    sets = {name: load(name, val=1000) for name in {row[0] for row in chosen}}
    T, table, passed = search_seconds(), [], True

    def report(label: str, results: list[tuple[float, float]]) -> tuple[float, float]:
        accuracy, seconds = map(mean, zip(*results, strict=True))
        each = ", ".join(f"{a:.2%}" for a, _ in results)
        table.append([label, f"{accuracy:.2%}", each, f"{seconds:.2f}", f"T/{T / seconds:.1f}"])
        print(f"{label}: {accuracy:.2%} in {seconds:.2f} s", flush=True)
        return accuracy, seconds

    for name, recipe, must, aim in chosen:
        data = sets[name]
        runs = [ours(getattr(recipes, recipe), data, seed) for seed in SEEDS]
        result = report(f"{name} {recipe}", runs)
        passed &= must.met(*result, T)
        table[-1] += [must, aim, verdict(must.met(*result, T), aim.met(*result, T))]
        if recipe == "QUICK":
            quick_in_pytorch(data, 0)  # its first call loads much of the library
            report(f"{name} {recipe}, in PyTorch", [quick_in_pytorch(data, s) for s in SEEDS])
            table[-1] += ["", "", ""]
    header = ["recipe", "test accuracy", "by seed", "seconds", "time", "must", "aim", "verdict"]
    print_table(f"Accuracy for the time spent (T = {T:.0f} s)", header, table)
    return passed
