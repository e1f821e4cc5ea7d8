"""The maths of the course, in numpy alone. Nothing here prints, draws or opens a file.

Read it in the lessons' order:

    layers, losses      each forward function, with its backward function beside it
    gradcheck, graph    gradients by measurement, and by the chain rule on single numbers
    optimizers          from gradients to a change of the parameters
    training            mini-batches, and the record of a run
    stack, network      layers as objects, and a net as a list of them
    convolution         convolution and pooling, both ways
    tensor              the chain rule on whole arrays

`checks` holds the error messages, so that the other files need not. The loop that puts it all to
work is one folder up, in trainer.py.

Shapes: N examples, D inputs, H hidden units, C classes. Pictures are (N, height, width, channels).
`dx` is the gradient of the loss with respect to `x`, and always has the shape of `x`.
"""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Params = dict[str, Array]

# These come last, since each of their files needs the two names above.
# ruff: noqa: E402
from course_lib.nn.losses import CROSS_ENTROPY, SQUARED_ERROR, Loss
from course_lib.nn.network import Net, TwoLayerNet
from course_lib.nn.stack import (
    Affine,
    BatchNorm,
    Conv,
    Dropout,
    Flatten,
    Layer,
    MaxPool,
    ReLU,
    Residual,
    Sigmoid,
    Tanh,
)
from course_lib.nn.tensor import Tensor

__all__ = [
    "CROSS_ENTROPY",
    "SQUARED_ERROR",
    "Affine",
    "BatchNorm",
    "Conv",
    "Dropout",
    "Flatten",
    "Layer",
    "Loss",
    "MaxPool",
    "Net",
    "ReLU",
    "Residual",
    "Sigmoid",
    "Tanh",
    "Tensor",
    "TwoLayerNet",
]
