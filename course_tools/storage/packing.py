"""A net as plain data, and back: a header that lists its layers, and its arrays by name."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, NoReturn

import numpy as np

from course_lib.nn import (
    CROSS_ENTROPY,
    SQUARED_ERROR,
    Array,
    Layer,
    Loss,
    Net,
    Params,
    TwoLayerNet,
    stack,
)
from course_tools.storage.files import check_size

# These names, and the names of each class's fields, are in learners' files: never change them.
KINDS: dict[str, Any] = {
    kind.__name__: kind for kind in Layer.__subclasses__() if kind.__module__ == stack.__name__
}


def pack(net: Net, X: Array) -> tuple[dict[str, Any], Params]:
    """A net as a header and arrays, once it is sure that they would give its scores on X."""
    if not isinstance(net, Net):
        raise ValueError("A file holds no code, so it can hold a Net but not a class of your own.")
    header: dict[str, Any] = {"layers": [recipe_of(layer) for layer in net.layers]}
    header["classifies"], header["dtype"] = net.objective.classifies, net.dtype.name
    if isinstance(net, TwoLayerNet):
        header["activation"] = net.activation
    is_replaced = type(net).loss is not Net.loss
    if is_replaced or net.objective.forward not in (net.f.cross_entropy, SQUARED_ERROR.forward):
        header["own_loss"] = True
    if net.objective.score:
        header["own_loss"] = header["own_score"] = True
    arrays = {**net.params, **dict(statistics(net.layers))}
    refuse_nan(arrays)
    scores = net.scores(X)
    if np.abs(unpack(header, arrays).scores(X) - scores).max() > 1e-3 * np.abs(scores).max():
        raise ValueError(
            "This net has layers of your own that differ from the course's. A file holds no "
            "code, so the saved model would answer differently. Train with the course's layers."
        )
    return header, arrays


def unpack(header: dict[str, Any], arrays: Params, seed: int = 0) -> Net:
    if "activation" in header:  # as in every file of version 1
        (D, H), (_, C) = arrays["W1"].shape, arrays["W2"].shape
        net: Net = TwoLayerNet(D, H, C, header["activation"], dtype=arrays["W1"].dtype)
    else:
        layers = [layer_from(**recipe) for recipe in header["layers"]]
        loss = CROSS_ENTROPY if header["classifies"] else SQUARED_ERROR
        net = Net(layers, seed, header["dtype"], loss)
    for name, array in [*net.params.items(), *statistics(net.layers)]:
        if arrays[name].shape != array.shape:
            raise ValueError(f"The shapes of {name} and of its layer do not fit together.")
        array[...] = arrays[name]
    if header.get("own_loss"):
        net.objective = Loss(missing_loss, missing_loss, header["classifies"])
    if header.get("own_score"):
        net.objective, net.metric = replace(net.objective, score=missing_loss), "score"
    return net


def missing_loss(outputs: Array, y: Array) -> NoReturn:
    """Stands where a loss could not be saved, so that training cannot go on by another unasked."""
    raise ValueError(
        "This net was trained with a Loss of its own, and a file holds no code. It can predict "
        "as it is. To use that Loss, first set net.objective to it, or to CROSS_ENTROPY "
        "or SQUARED_ERROR from course_lib.nn."
    )


def recipe_of(layer: Layer) -> dict[str, Any]:
    """A layer's kind, and what it was made with."""
    kind = type(layer).__name__
    if KINDS.get(kind) is not type(layer):
        raise ValueError(
            f"A file holds no code, so your own layer, {kind}, cannot be saved. Use the course's "
            "layers, or keep the parameters alone with np.savez(path, **net.params)."
        )
    if isinstance(layer, stack.Residual):
        return {"kind": kind, "layers": [recipe_of(inner) for inner in layer.layers]}
    names: list[str] = [field.name for field in fields(layer)] if is_dataclass(layer) else []
    return {"kind": kind} | {name: np.asarray(getattr(layer, name)).item() for name in names}


def layer_from(kind: str, **settings: Any) -> Layer:
    if kind == "Residual":
        return stack.Residual([layer_from(**inner) for inner in settings["layers"]])
    sizes = [settings.get(name, 1) for name in ("inputs", "outputs", "channels", "filters", "size")]
    check_size("A layer", math.prod(sizes))
    return KINDS[kind](**settings)


def statistics(layers: Sequence[Layer]) -> Iterator[tuple[str, Array]]:
    """Each BatchNorm's running statistics, numbered like its gamma."""
    for layer in layers:
        if isinstance(layer, stack.Residual):
            yield from statistics(layer.layers)
        if isinstance(layer, stack.BatchNorm):
            number = layer.names["gamma"].removeprefix("gamma")
            yield f"running_mean{number}", layer.running_mean
            yield f"running_variance{number}", layer.running_variance


def refuse_nan(arrays: Params) -> None:
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"{name} holds NaN or infinity. Train again with a lower rate.")
