"""Every number of a two-layer net's forward and backward passes, for one picture."""

import numpy as np

from course_lib.nn import Array, layers, losses
from course_lib.nn.network import TwoLayerNet


def activation_slope(net: TwoLayerNet, z: Array) -> Array:
    """The share of the gradient that each hidden unit lets through."""
    backward = layers.relu_backward if net.activation == "relu" else layers.sigmoid_backward
    return backward(np.ones_like(z), z)


class Passes:
    """Named as in lessons 03 and 06, without the axis of examples. X has one row."""

    def __init__(self, net: TwoLayerNet, X: Array, label: int) -> None:
        self.label, self.activation = label, net.activation
        self.W1, self.b1, self.W2 = (net.params[name] for name in ("W1", "b1", "W2"))
        y = np.array([label])
        X, z, h, scores = net.forward(X)
        self.x, self.z, self.h, self.scores = X[0], z[0], h[0], scores[0]
        self.p = losses.softmax(scores)[0]
        self.loss, grads = net.loss(X, y)
        self.dW1, self.dW2 = grads["W1"], grads["W2"]
        # With one example, a bias's gradient is that of the sum which it is added to.
        self.dz, self.dscores = grads["b1"], grads["b2"]
        self.dh = layers.affine_backward(self.dscores[None], self.W2)[0]
        self.slope = activation_slope(net, self.z)

    @property
    def votes(self) -> Array:
        """What each hidden unit adds to each score: (H, C)."""
        return self.h[:, None] * self.W2

    @property
    def dh_terms(self) -> Array:
        """What each score's gradient adds to each hidden unit's: (H, C)."""
        return self.W2 * self.dscores
