"""Training, searching, finding gradients, and using a trained model."""

import io
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.features.data import SHAPE, digits, mnist, photo
from benchmarks.features.timing import Row, Work, scaled
from course_lib import (
    SGD,
    Centering,
    ChannelScaling,
    Model,
    Net,
    Projection,
    Trainer,
    TwoLayerNet,
    Value,
    check_gradients,
    conv_recipes,
    grid_search,
    halving_search,
    load_model,
    random_search,
    recipes,
)
from course_lib.data.splits import Split
from course_lib.evaluation import confusion_matrix
from course_lib.nn import Affine, BatchNorm, ReLU, Residual, Tensor
from course_lib.tuning import all_settings, log_uniform


@cache
def centering() -> Centering:
    return Centering.fit(digits(1000).X, 1 / 255)


def rows(n: int) -> Split:
    """Digits that are ready for a two-layer net."""
    X, y = digits(n)
    return Split(centering()(X), y)


def new_trainer(train: Split, val: Split, width: int = 100, lr: float = 0.1) -> Trainer:
    return Trainer(TwoLayerNet(train[0].shape[1], width, 10), train, val, SGD(lr))


def deep_net(depth: int) -> Net:
    blocks = [Residual([Affine(32, 32), BatchNorm(32), ReLU()]) for _ in range(depth)]
    return Net([Affine(784, 32), *blocks, Affine(32, 10)])


def chain(nodes: int) -> Value:
    v = Value(0.5, name="x")
    for _ in range(nodes - 1):
        v = v.sigmoid()
    return v


def two_layer_model(width: int = 100) -> Model:
    return Model(TwoLayerNet(784, width, 10), centering(), mnist().classes, SHAPE)


@cache
def trained_model() -> Model:
    model = two_layer_model()
    Trainer(model.net, rows(5000), rows(1000), SGD(0.3)).run(200)
    return model


def training(folder: Path) -> Iterator[Row]:
    train, val = rows(50_000), rows(1000)

    def first_step(n: int) -> Work:
        examples = rows(n)
        return lambda: new_trainer(examples, val).step()

    def deep_steps(depth: int) -> Work:
        return lambda: Trainer(deep_net(depth), train, val, SGD(1e-4)).run(50)

    def following(train: Callable[..., object], recipe: Any, n: int) -> Work:
        data = replace(mnist(), train=digits(n), val=digits(1000))
        return partial(train, replace(recipe, epochs=1), data)

    yield scaled("a new Trainer's first step, on {} digits", 5000, first_step)
    yield scaled("{} steps of 784-100-10", 250, lambda n: lambda: new_trainer(train, val).run(n))
    yield scaled("50 steps of a net of {} residual blocks", 10, deep_steps)
    yield scaled(
        "an epoch of recipes.DIGITS_QUICK, on {} digits",
        5000,
        partial(following, recipes.train, recipes.DIGITS_QUICK),
    )
    yield scaled(
        "an epoch of conv_recipes.SMALL, on {} digits",
        1000,
        partial(following, conv_recipes.train, conv_recipes.SMALL),
    )
    yield from searches()


def searches() -> Iterator[Row]:
    project = Projection.fit(digits(5000).X, 50, scale=1 / 255)
    train, val = (Split(project(X), y) for X, y in (digits(10_000), digits(1000)))

    def options(n: int) -> dict[str, Any]:
        return {"width": [25, 50, 100], "lr": np.geomspace(0.01, 1, n // 3).tolist()}

    def draw(rng: np.random.Generator) -> dict[str, float]:
        return {"lr": log_uniform(0.01, 1, rng)}

    cases: list[tuple[Callable[..., object], Callable[[int], tuple]]] = [
        (grid_search, lambda n: (options(n),)),
        (random_search, lambda n: (draw, n)),
        (halving_search, lambda n: (all_settings(options(n)),)),
    ]

    def searching(search: Callable[..., object], choices: Callable[[int], tuple], n: int) -> Work:
        return partial(search, new_trainer, train, val, *choices(n), steps=200)

    for search, choices in cases:
        what = f"{search.__name__}, {{}} trials of 200 steps"
        yield scaled(what, 9, partial(searching, search, choices))


def gradients(folder: Path) -> Iterator[Row]:
    def check(net: Net) -> Work:
        X, y = rows(20)
        return partial(check_gradients, lambda: net.loss(X, y, 0.1), net.params)

    def one_layer(n: int) -> Work:
        X, W = rows(n).X, Tensor(np.ones((784, 100), np.float32))
        return lambda: (X @ W).relu().mean().backward()

    def many_operations(n: int) -> None:
        t = Tensor(np.ones((10, 10)))
        for _ in range(n):
            t = t.tanh()
        t.sum().backward()

    what = "check the gradients of a net of"
    yield scaled(f"{what} width {{}}", 100, lambda H: check(TwoLayerNet(784, H, 10)))
    yield scaled(f"{what} {{}} residual block", 1, lambda depth: check(deep_net(depth)))
    yield scaled("a graph of {} Values, both ways", 20_000, lambda n: lambda: chain(n).backward())
    yield scaled("a graph of {} Tensors, both ways", 5000, lambda n: partial(many_operations, n))
    yield scaled("a Tensor's gradient for one layer, on {} digits", 1000, one_layer)


def models(folder: Path) -> Iterator[Row]:
    paths = (folder / f"{number}.npz" for number in itertools.count())
    model = trained_model()
    conv_net = Net(conv_recipes.layers_for(SHAPE, (16, 32, 64), 10))
    conv = Model(conv_net, ChannelScaling.fit(digits(100).X), model.classes, SHAPE)

    def saving(width: int) -> Work:
        wide = two_layer_model(width)
        return lambda: wide.save(next(paths))

    def opening(width: int) -> Work:
        two_layer_model(width).save(path := next(paths))
        return partial(load_model, path)

    def classifying(megapixels: int) -> Work:
        side = int(1000 * megapixels**0.5)
        photo(digits(1).X[0], (side, side)).save(file := io.BytesIO(), "JPEG")
        return partial(model.classify, file.getvalue())

    def predicting(model: Model, n: int) -> Work:
        return partial(model.predict, digits(n).X)

    def confusions(n: int) -> Work:
        y = np.resize(mnist().train.y, n)
        return partial(confusion_matrix, y, y[::-1], 10)

    yield scaled("save a model of width {}", 100, saving)
    yield scaled("open a model of width {}", 100, opening)
    yield scaled("predict {} digit", 1, partial(predicting, model))
    yield scaled("predict {} digits", 10_000, partial(predicting, model))
    yield scaled("predict {} digits by convolution", 1000, partial(predicting, conv))
    yield scaled("classify a photo of a digit, of {} megapixels", 4, classifying)
    yield scaled("the confusion matrix of {} predictions", 10_000, confusions)
