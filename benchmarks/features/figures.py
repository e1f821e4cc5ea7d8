"""Drawing each plot, and opening each lab."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.features.data import digits, mnist
from benchmarks.features.nets import centering, chain, trained_model, two_layer_model
from benchmarks.features.timing import Row, Work, in_new_python, scaled, typical
from course_lib import SGD, Trainer, TwoLayerNet, labs, plots
from course_lib.data.splits import Dataset
from course_lib.nn.training import History
from course_lib.tuning import Search, Trial, all_settings


def history(steps: int) -> History:
    rng = np.random.default_rng(0)
    scored = list(range(0, steps + 1, 250))
    loss, accuracy = rng.random(steps).tolist(), rng.random(len(scored)).tolist()
    return History(loss, loss, scored, accuracy, accuracy, 250)


def finished(steps: int) -> Trainer:
    pair = np.eye(2), np.arange(2)
    trainer = Trainer(TwoLayerNet(2, 1, 2), pair, pair, SGD(0))
    trainer.history, trainer.steps = history(steps), steps
    return trainer


def search(n: int) -> Search:
    options = {"width": [1, 2, 3], "lr": range(1, 6), "reg": range(1, n // 15 + 1)}
    return Search(1000, [Trial(settings, finished(3000)) for settings in all_settings(options)])


def names(n: int) -> list[str]:
    return [f"class {i}" for i in range(n)]


def plotting(folder: Path) -> Iterator[Row]:
    """Each is timed as far as its PNG. What is plotted is made up, since only its size matters."""
    data, rng = mnist(), np.random.default_rng(0)
    # The function's name, its usual size, what that counts, and its arguments at a given size.
    cases: list[tuple[str, int, str, Callable[[int], tuple]]] = [
        ("lines", 1000, "points", lambda n: (range(n), {"y": rng.random(n)})),
        ("bars", 10, "bars", lambda n: (names(n), rng.random(n))),
        ("histograms", 5000, "digits", lambda n: ({"pixels": data.train.X[:n]},)),
        ("images", 20, "digits", lambda n: (data.train.X[:n], names(n))),
        (
            "pixel_values",
            140,
            "pixels",
            lambda n: (np.resize(data.train.X[0], (int(n**0.5),) * 2),),
        ),
        ("class_samples", 7, "rows", lambda n: (data.train, data.classes, n)),
        ("weights", 150, "units", lambda n: (rng.normal(size=(3072, n)), (32, 32, 3))),
        ("curves", 3000, "steps", lambda n: (history(n),)),
        ("compare", 3000, "steps", lambda n: ({name: history(n) for name in names(4)},)),
        ("confusions", 10, "classes", lambda n: (rng.integers(99, size=(n, n)), names(n))),
        ("search_grid", 60, "trials", lambda n: (search(n),)),
        ("search_ranking", 60, "trials", lambda n: (search(n),)),
        ("search_scatter", 60, "trials", lambda n: ({"grid": search(n)},)),
        ("search_race", 60, "trials", lambda n: ({"grid": search(n)},)),
    ]

    def drawing(name: str, arguments: Callable[[int], tuple], n: int) -> Work:
        given = arguments(n)
        return lambda: getattr(plots, name)(*given)._repr_png_()

    first = "plots.lines([0, 1], {'y': [0, 1]})._repr_png_()"
    yield Row(
        "the first plot, with its imports", in_new_python(first, "from course_lib import plots")
    )
    for name, n, unit, arguments in cases:
        yield scaled(f"plots.{name}, {{}} {unit}", n, partial(drawing, name, arguments))
    yield Row("plots.graph, 15 nodes", typical(lambda: plots.graph(chain(15))._repr_png_()))


def opening_labs(folder: Path) -> Iterator[Row]:
    """Each is timed as far as what its cell shows: the widget, and its still picture."""

    def data(n: int) -> Dataset:
        return replace(mnist(), train=digits(n))

    def showing(name: str, *arguments: object) -> Work:
        return lambda: getattr(labs, name)(*arguments)._repr_mimebundle_()

    def inside(width: int) -> Work:
        return showing("inside_the_net", two_layer_model(width).net, centering(), mnist())

    def drawing(width: int) -> Work:
        return showing("draw_digit", two_layer_model(width).net, centering())

    first = "labs.descent()._repr_mimebundle_()"
    yield Row(
        "the first lab, with its imports", in_new_python(first, "from course_lib import labs")
    )
    yield scaled("labs.learning_rate, {} digits", 5000, lambda n: showing("learning_rate", data(n)))
    yield scaled("labs.depth, {} digits", 5000, lambda n: showing("depth", data(n)))
    yield scaled("labs.search, {} trials", 60, lambda n: showing("search", search(n)))
    yield scaled("labs.inside_the_net, width {}", 20, inside)
    yield scaled("labs.draw_digit, width {}", 100, drawing)
    yield Row("labs.classify_photo", typical(showing("classify_photo", trained_model())))
    graph = partial(labs.graph, lambda w, x, b: (w * x + b).sigmoid(), w=2, x=-1, b=3)
    yield Row("labs.graph", typical(lambda: graph()._repr_mimebundle_()))
    for name in "descent", "boundary", "filter":
        yield Row(f"labs.{name}", typical(showing(name)))
