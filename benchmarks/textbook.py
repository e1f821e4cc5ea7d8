"""The baseline: the classic CIFAR-10 recipe, written plainly in float64, and T, its search's time.

It shares no code with the course, so the tests also use it as a second opinion.
"""

import numpy as np

from benchmarks.report import seconds
from course_lib.nn import Array

GRID: dict[str, list] = {
    "width": [50, 100, 150],
    "lr": [1e-4, 5e-4, 9e-4, 13e-4, 15e-4],
    "reg": [0.25, 0.5, 0.75, 1.0],
}
STEPS, BATCH, DECAY, STD = 3000, 200, 0.98, 1e-4


class Textbook:
    def __init__(self, D: int, H: int, C: int, seed: int = 0) -> None:
        rng = np.random.default_rng(seed)
        self.W1, self.b1 = rng.normal(0, STD, (D, H)), np.zeros(H)
        self.W2, self.b2 = rng.normal(0, STD, (H, C)), np.zeros(C)
        self.rng = np.random.default_rng(seed)

    def step(self, X: Array, y: Array, lr: float, reg: float, N: int = BATCH) -> float:
        rows = self.rng.integers(len(X), size=N)
        X, y = X[rows], y[rows]
        h = np.maximum(0, X @ self.W1 + self.b1)
        scores = h @ self.W2 + self.b2
        e = np.exp(scores - scores.max(axis=1, keepdims=True))
        p = e / e.sum(axis=1, keepdims=True)
        loss = -np.log(p[np.arange(N), y]).mean()
        loss += 0.5 * reg * (np.sum(self.W1 * self.W1) + np.sum(self.W2 * self.W2))

        p[np.arange(N), y] -= 1
        dscores = p / N
        dW2 = h.T @ dscores + reg * self.W2
        dh = (dscores @ self.W2.T) * (h > 0)
        dW1 = X.T @ dh + reg * self.W1

        self.W1 -= lr * dW1
        self.b1 -= lr * dh.sum(axis=0)
        self.W2 -= lr * dW2
        self.b2 -= lr * dscores.sum(axis=0)
        return float(loss)


def search_seconds() -> float:
    """T: the 60-run search, extrapolated from 200 timed steps at each width.

    Preprocessing and scoring are left out, so the real search would take a little longer.
    """
    np.empty(30_000_000, np.uint8)  # settles the allocator, as Trainer does; T can double without
    rng = np.random.default_rng(0)
    X = rng.integers(256, size=(49_000, 3072), dtype=np.uint8) - 127.5
    y = rng.integers(10, size=len(X))

    def one_step(width: int) -> float:
        net = Textbook(3072, width, 10)
        return seconds(lambda: [net.step(X, y, 1e-4, 0.5) for _ in range(40)], repeats=5) / 40

    return STEPS * len(GRID["lr"]) * len(GRID["reg"]) * sum(map(one_step, GRID["width"]))
