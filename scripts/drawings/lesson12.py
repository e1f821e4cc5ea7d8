"""Lesson 12: a sliding filter, two kinds of k-means, and pooling."""

from itertools import product

import numpy as np

from course_lib.data.features import extract_patches, kmeans_step
from scripts.drawings.kit import (
    FAINT,
    FORWARD,
    HIGHLIGHT,
    INK,
    MUTED,
    OTHER,
    PARAMETER,
    Drawing,
    number,
    tint,
)

BAR = np.outer([1, 1, 1, 0], [0, 0, 3, 3, 0])
PATCHES = extract_patches(BAR.reshape(1, 4, 5, 1), 2)[0]
UPRIGHT, LEVEL = np.array([[-1, 1], [-1, 1]]), np.array([[-1, -1], [1, 1]])
CLUSTERS = FORWARD, OTHER


def plan() -> Drawing:
    d = Drawing(230, "New features for the same net")
    d.spotlight(128, 54, 444, 126)
    stages = [
        ("picture", "28 × 28\npixels", FORWARD),
        ("cut into\npatches", "576 places,\n25 pixels each", FORWARD),
        ("apply the\nfilters", "a feature map\nfor each filter", PARAMETER),
        ("ReLU, and\npool", "9 regions\nof each map", FORWARD),
        ("two-layer\nnet", "10 scores", PARAMETER),
    ]
    d.stages(66, 94, stages, w=96, gap=48)
    d.text(350, 200, "this lesson: no labels needed")
    d.text(642, 200, "trained as before")
    return d


def sliding() -> Drawing:
    d = Drawing(290, "One filter, at every place where it fits")
    picture = d.grid(36, 84, BAR, "picture", marked=list(product((0, 1), (1, 2))), h=36)
    d.rect(76, 84, 80, 72, stroke=HIGHLIGHT, width=3)
    d.arrow((162, 120), (192, 120), colour=HIGHLIGHT, width=2.4)
    kernel = d.grid(330, 120, UPRIGHT, "filter", PARAMETER, h=36)
    responses = (PATCHES @ UPRIGHT.ravel()).reshape(3, 4)
    feature_map = d.grid(520, 102, responses, "feature map", marked=[(0, 1)], h=36)
    d.arrow(picture, kernel, "each patch")
    d.arrow(kernel, feature_map, "dot product")
    d.caption("The marked patch gives the marked response. Then the window moves on by one pixel.")
    return d


def rows() -> Drawing:
    d = Drawing(340, "Convolution as one matrix product")
    filters = np.stack([UPRIGHT.ravel(), LEVEL.ravel()], axis=1)
    shown = [0, 1, 2, 3, None, 10, 11]

    def abridged(table: np.ndarray) -> list[list[str]]:
        return [["⋮" if i is None else number(c[i]) for c in table.T] for i in shown]

    row, column = [(1, j) for j in range(4)], [(i, 0) for i in range(4)]
    d.grid(70, 76, abridged(PATCHES), "a row for each place", FORWARD, row, h=28, shape="(12, 4)")
    d.text(280, 174, "`@`", size=20)
    d.grid(330, 118, filters, "a column for each filter", PARAMETER, column, h=28)
    d.text(475, 174, "=", size=20)
    d.grid(540, 76, abridged(PATCHES @ filters), "responses", FORWARD, [(1, 0)], 40, 28, "(12, 2)")
    d.caption("The second filter finds level edges, so it answers only along the foot of the bar.")
    return d


def kmeans() -> Drawing:
    d = Drawing(350, "k-means: assign, update, and repeat")
    points = np.array([[1, 1], [1, 3], [4, 2], [7, 4], [8, 8], [9, 6]])
    centroids = np.array([[2.0, 5], [5, 3]])
    for k, name in enumerate(["round 1", "round 2", "round 3: nothing moves"]):
        ticks = (0, 5, 10)
        axes = d.axes(42 + 228 * k, 74, 196, 196, (0, 10), (0, 10), "", name, ticks, ticks)
        nearest = np.linalg.norm(points[:, None] - centroids, axis=2).argmin(axis=1)
        for j, colour in enumerate(CLUSTERS):
            old, won = centroids[j].copy(), points[nearest == j]
            centroids[j] = won.mean(axis=0)
            for point in won:
                d.line(axes.at(*point), axes.at(*old), tint(colour, 0.45))
                d.dot(*axes.at(*point), colour, 5)
            x, y = axes.at(*old)
            square = d.rect(x - 6, y - 6, 12, 12, tint(colour, 0.4), colour, 2)
            if (centroids[j] != old).any():
                d.arrow(square, axes.at(*centroids[j]), colour=INK)
        d.text(*axes.at(4.4, 1), "(4, 2)", MUTED, 13)
    d.caption(
        "Squares are centroids, and each is joined to the points that it wins.\n"
        "An arrow shows its move to their mean."
    )
    return d


def spherical() -> Drawing:
    d = Drawing(400, "Spherical k-means: each cluster is a line through the origin")
    patches = np.array([[3.0, 1], [-2, -1], [-1, 2.5], [0.6, -2]])
    before = np.eye(2)
    winners = np.abs(patches @ before).argmax(axis=1)
    stages = {"assign: the nearest line wins": before, "update": kmeans_step(patches, before)}
    angles, reach = np.linspace(0, 2 * np.pi, 61), np.linspace(-5, 5, 201)
    for left, (name, filters) in zip((30, 375), stages.items(), strict=True):
        axes = d.axes(left, 74, 315, 270, (-3.5, 3.85), (-3.15, 3.15), ylabel=name)
        axes.curve(np.cos(angles), np.sin(angles), FAINT, 1.2)
        for j, colour in enumerate(CLUSTERS):
            direction = filters[:, j]
            axes.curve(*np.outer(direction, reach), tint(colour, 0.5), 1.4)
            d.arrow(axes.at(0, 0), axes.at(*direction), colour=colour, width=3)
            for patch in patches[winners == j]:
                d.line(axes.at(*patch), axes.at(*(patch @ direction * direction)), dashed=True)
                d.dot(*axes.at(*patch), colour, 5)
        d.text(*axes.at(2.9, 1.55), "(3, 1)", FORWARD, 13)
        d.text(*axes.at(-2, -1.5), "(−2, −1)", FORWARD, 13)
        x, y = filters[:, 0]
        d.text(*axes.at(1.05, -0.4), f"({number(x)}, {number(y)})", FORWARD, 13, "start", True)
    d.caption("Dots are patches, and arrows are filters. The circle has radius 1.")
    return d


def pooling() -> Drawing:
    d = Drawing(400, "Pooling keeps roughly where, and forgets exactly where")
    first = np.array([[8, 0, 0, 0], [4, 0, 0, 0], [0, 0, 0, 0], [0, 0, 4, 0]])
    maps = {"a feature map": first, "moved one place right": np.roll(first, 1, axis=1)}
    region = list(product((0, 1), repeat=2))
    for top, (name, values) in zip((76, 246), maps.items(), strict=True):
        grid = d.grid(70, top, values, name, marked=region, shape=False)
        for i, j in region:
            d.rect(70 + 80 * j, top + 64 * i, 80, 64, stroke=FORWARD, width=2)
        d.arrow(grid, (360, top + 64), "pool")
        blocks = values.reshape(2, 2, 2, 2)
        d.grid(390, top + 32, blocks.mean(axis=(1, 3)), "average", marked=[(0, 0)], shape=False)
        d.text(515, top + 64, "or", MUTED)
        d.grid(560, top + 32, blocks.max(axis=(1, 3)), "maximum", marked=[(0, 0)], shape=False)
    return d
