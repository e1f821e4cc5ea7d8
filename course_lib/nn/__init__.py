"""The maths of the course, in numpy alone. Nothing here prints, draws or opens a file.

Read it in this order: layers, losses, network, gradcheck, optimizers, training. `graph` stands
by itself, and `checks` holds the error messages so that the other files need not.

Shapes: N examples, D inputs, H hidden units, C classes. `dx` is the gradient of the loss with
respect to `x`, and always has the shape of `x`.
"""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Params = dict[str, Array]
