"""Lesson 15: a net as a list of layers, the size of its signals, batch norm and residuals."""

from typing import Any

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, Wrong, numbers
from course_lib.nn import Affine, Array, Params, Residual, Tanh, stack
from course_lib.nn.layers import (
    affine,
    affine_backward,
    affine_gradients,
    batch_norm,
    batch_norm_backward,
)


class AffineLayer:
    """An affine layer whose weights will start with the standard deviation `std`."""

    def __init__(self, inputs: int, outputs: int, std: float) -> None:
        self.inputs, self.outputs, self.std = inputs, outputs, std

    def start(self, rng: np.random.Generator) -> Params:
        W = rng.normal(0, self.std, (self.inputs, self.outputs))
        return {"W": W, "b": np.zeros(self.outputs)}

    def forward(self, x: Array, W: Array, b: Array) -> tuple[Array, Any]:
        """The pair (out, cache)."""
        return affine(x, W, b), (x, W)

    def backward(self, dout: Array, cache: Any) -> tuple[Array, Params]:
        """The pair (dx, grads), where grads has the same keys as the parameters."""
        x, W = cache
        dW, db = affine_gradients(dout, x)
        return affine_backward(dout, W), {"W": dW, "b": db}


def observe_layer(make: Function, x: Array, W: Array, b: Array, dout: Array) -> dict[str, Any]:
    layer = make(*W.shape, 0.5)
    out, cache = as_pair(layer.forward(x, W=W, b=b), "forward", "(out, cache)")
    layer.forward(x + 1, W=W + 1, b=b)  # the first cache must outlast another pass
    dx, grads = as_pair(layer.backward(dout, cache), "backward", "(dx, grads)")
    if not isinstance(grads, dict) or set(grads) != {"W", "b"}:
        raise Wrong("gradients misnamed", MISNAMED)
    start = layer.start(np.random.default_rng(0))
    return {"out": out, "dx": dx, "grads": grads, "the starting parameters": start}


def as_pair(result: Any, method: str, pair: str) -> tuple[Any, Any]:
    if not (isinstance(result, tuple) and len(result) == 2):
        raise Wrong("not a pair", f"`{method}` must return two things, {pair}.")
    return result


MISNAMED = (
    'The gradients must come in a dictionary with the parameters\' own keys, "W" and "b". That '
    "is how a training loop finds the gradient of each parameter, whatever the layer."
)

AFFINE_LAYER = Exercise(
    "AffineLayer",
    "15",
    AffineLayer,
    lambda rng: [
        Case(numbers(rng, N, D), numbers(rng, D, H), numbers(rng, H), numbers(rng, N, H))
        for N, D, H in [(2, 3, 4), (5, 2, 3), (1, 3, 2)]
    ],
    hints=[
        "There is no new maths. Look at the arguments of affine_gradients and affine_backward: "
        "which of them will `backward` not be given? Those are what the cache must hold.",
        "A cache can be a tuple, which `backward` unpacks. Return the gradients in a dictionary.",
    ],
    observe=observe_layer,
    shortcuts=[Affine],
)


@AFFINE_LAYER.mistake("gradients misnamed", MISNAMED)
class Misnamed:
    def __init__(self, inputs: int, outputs: int, std: float) -> None:
        pass

    def forward(self, x: Array, W: Array, b: Array) -> tuple[Array, Any]:
        return x @ W + b, None

    def backward(self, dout: Array, cache: Any) -> tuple[Array, Params]:
        return dout, {"dW": dout, "db": dout}


@AFFINE_LAYER.mistake(
    "cache kept in the layer",
    "Your `backward` uses the values of the latest forward pass, and not those in the cache that "
    "it is given. Anything stored on `self` is overwritten when the layer is used again. Return "
    "it in the cache instead.",
)
class Forgetful:
    def __init__(self, inputs: int, outputs: int, std: float) -> None:
        self.shape, self.std = (inputs, outputs), std

    def start(self, rng: np.random.Generator) -> Params:
        return {"W": rng.normal(0, self.std, self.shape), "b": np.zeros(self.shape[1])}

    def forward(self, x: Array, W: Array, b: Array) -> tuple[Array, Any]:
        self.x, self.W = x, W
        return x @ W + b, None

    def backward(self, dout: Array, cache: Any) -> tuple[Array, Params]:
        return dout @ self.W.T, {"W": self.x.T @ dout, "b": dout.sum(axis=0)}


def stack_forward(layers: list[Any], params: list[Params], x: Array) -> tuple[Array, list[Any]]:
    """The last layer's output, and a list of the layers' caches, in the layers' order."""
    caches = []
    for layer, own in zip(layers, params, strict=True):
        x, cache = layer.forward(x, **own)
        caches.append(cache)
    return x, caches


def some_stack(rng: np.random.Generator, *sizes: int) -> tuple[list[Any], list[Params], Array]:
    """Affine layers with a tanh between each two, their parameters, and a batch for them."""
    layers: list[Any] = []
    params: list[Params] = []
    for D, H in zip(sizes, sizes[1:], strict=False):
        layers += [Tanh(), Affine(D, H)]
        params += [{}, {"W": numbers(rng, D, H) / 4, "b": numbers(rng, H) / 4}]
    return layers[1:], params[1:], numbers(rng, 2, sizes[0])


STACK_FORWARD = Exercise(
    "stack_forward",
    "15",
    stack_forward,
    lambda rng: (
        [Case(*some_stack(rng, *sizes)) for sizes in [(3, 3, 3), (3, 3, 3, 3, 3)]]
        + [
            Case(*some_stack(rng, 4, 5, 3), edge="layers of different widths"),
            Case(*some_stack(rng, 3, 1), edge="a single layer"),
        ]
    ),
    hints=[
        "Walk along the layers and their parameters together, with zip. What is each layer's "
        "input?",
        "Each call of `forward` gives two things. One is the next layer's x, and the other is "
        "appended to a list. Two stars before a dictionary pass its entries by name.",
    ],
    parts=("out", "caches"),
    shortcuts=[stack.forward_pass],
)


@STACK_FORWARD.mistake(
    "output not passed on",
    "Every layer is given the original x. A layer's input is the output of the layer before it, "
    "so the loop must replace x as it goes.",
)
def all_given_x(layers: list[Any], params: list[Params], x: Array) -> tuple[Array, list[Any]]:
    results = [layer.forward(x, **own) for layer, own in zip(layers, params, strict=True)]
    return results[-1][0], [cache for _, cache in results]


@STACK_FORWARD.mistake(
    "parameters not unpacked",
    "You hand a layer its dictionary as one argument. It wants each parameter by name, which is "
    "what two stars in front of the dictionary do.",
)
def not_unpacked(layers: list[Any], params: list[Params], x: Array) -> Any:
    return [layer.forward(x, own) for layer, own in zip(layers, params, strict=True)]


def forward_by(layers: list[Any], params: list[Params], x: Array, keep: Function) -> Any:
    caches = []
    for k, layer in enumerate(layers):
        x, cache = layer.forward(x, **params[k])
        caches.append(cache)
    return x, keep(caches)


STACK_FORWARD.mistake(
    "only the last cache kept",
    "The output is right, but only the last layer's cache has survived. Every layer will need its "
    "own on the way back, so add each to the list inside the loop.",
    keep=[lambda caches: caches[-1], lambda caches: caches[-1:]],
)(forward_by)


def stack_backward(layers: list[Any], caches: list[Any], dout: Array) -> tuple[Array, list[Params]]:
    """The gradient of the first layer's input, and a list of grads, in the layers' order."""
    grads = []
    for layer, cache in zip(layers[::-1], caches[::-1], strict=True):
        dout, own = layer.backward(dout, cache)
        grads.append(own)
    return dout, grads[::-1]


def after_forward(rng: np.random.Generator, *sizes: int, edge: str = "") -> Case:
    layers, params, x = some_stack(rng, *sizes)
    out, caches = forward_by(layers, params, x, list)
    return Case(layers, caches, numbers(rng, *out.shape), edge=edge)


STACK_BACKWARD = Exercise(
    "stack_backward",
    "15",
    stack_backward,
    lambda rng: [
        after_forward(rng, 3, 3, 3),
        after_forward(rng, 3, 3, 3, 3),
        after_forward(rng, 4, 5, 3, edge="layers of different widths"),
        after_forward(rng, 3, 1, edge="a single layer"),
    ],
    hints=[
        "Which layer is the first to know its dout? Start there. One layer's dx is the dout of "
        "the layer before it.",
        "some_list[::-1] is the list in reverse. The layers and the caches both need turning "
        "round, and the gradients that you collect need turning back.",
    ],
    parts=("dx", "grads"),
    shortcuts=[stack.backward_pass],
)


def backward_by(
    layers: list[Any],
    caches: list[Any],
    dout: Array,
    walk: Function = reversed,
    passed_on: bool = True,
    listed: Function = sorted,
) -> tuple[Array, list[Params]]:
    """The backward loop with each of its decisions open, so that each can be got wrong."""
    grads = {}
    for k in walk(range(len(layers))):
        dx, grads[k] = layers[k].backward(dout, caches[k])
        dout = dx if passed_on else dout
    return dx, [grads[k] for k in listed(grads)]


STACK_BACKWARD.mistake(
    "layers visited forwards",
    "You start at the first layer. But the dout that you are given belongs to the last layer's "
    "output, so the loop has to start there, and work towards the input.",
    walk=[list],
)(backward_by)

STACK_BACKWARD.mistake(
    "gradients left in reverse",
    "Every gradient is right, but the list has the last layer's first. Training pairs grads[k] "
    "with params[k], so turn it back before you return it.",
    listed=[list],
)(backward_by)

STACK_BACKWARD.mistake(
    "gradient not passed on",
    "Every layer is given the same dout. Only the last should get that one. Each of the others "
    "gets the dx of the layer after it: that is the chain rule.",
    passed_on=[False],
)(backward_by)


def signal_size(size: float, width: int, std: float, depth: int) -> float:
    """The typical size of a signal after `depth` pairs of an affine layer and a ReLU."""
    gain = std * np.sqrt(width / 2)
    return float(size * gain**depth)


SIGNAL_SIZE = Exercise(
    "signal_size",
    "15",
    signal_size,
    lambda rng: [
        Case(3.0, 8, 1.5, 3),
        Case(rng.uniform(1, 3), int(rng.integers(20, 40)) * 2 + 1, rng.uniform(0.2, 0.3), 5),
        Case(1.5, 50, 0.1, 1, edge="a single layer"),
        Case(1.5, 50, 0.1, 0, edge="no layers at all"),
    ],
    hints=[
        "Follow the mean square through one affine layer and one ReLU. By what is it multiplied?",
        "The typical size is the square root of the mean square. And multiplying by the same "
        "number again and again is raising it to a power.",
    ],
)


def size_by(size: float, width: int, std: float, depth: int, rule: Function) -> float:
    return float(size * rule(width, std, depth))


SIGNAL_SIZE.mistake(
    "factor of the mean square",
    "That is the factor by which the mean square changes. The typical size is the square root of "
    "the mean square, so it changes by the square root of that factor.",
    rule=[lambda D, s, n: (D * s * s / 2) ** n],
)(size_by)

SIGNAL_SIZE.mistake(
    "ReLU's half misplaced",
    "The affine layers are right, and the ReLUs are not. Each silences half of the entries, which "
    "halves the mean square. What does that do to its square root?",
    rule=[lambda D, s, n: (s * D**0.5) ** n, lambda D, s, n: (s * D**0.5 / 2) ** n],
)(size_by)

SIGNAL_SIZE.mistake(
    "gains added",
    "You multiply by the depth. But each layer scales what the layer before has already scaled: "
    "three halvings leave an eighth.",
    rule=[lambda D, s, n: s * (D / 2) ** 0.5 * n],
)(size_by)


def norm_case(rng: np.random.Generator, N: int, H: int, scale: float = 1) -> tuple[Array, ...]:
    """x, its own mean and variance, and gamma."""
    x = scale * (numbers(rng, N, H) + 7 * (np.arange(N) == 0)[:, None])  # no column is constant
    return x, x.mean(axis=0), x.var(axis=0), numbers(rng, H)


BATCH_NORM = Exercise(
    "batch_norm",
    "15",
    batch_norm,
    lambda rng: [
        Case(*norm_case(rng, 4, 2), numbers(rng, 2)),
        Case(*norm_case(rng, 3, 5), numbers(rng, 5)),
        Case(*norm_case(rng, 4, 3, 1e-3), numbers(rng, 3), edge="units that hardly vary"),
        Case(
            numbers(rng, 1, 3),
            *norm_case(rng, 4, 3)[1:],
            numbers(rng, 3),
            edge="one example, and statistics that come from other examples",
        ),
    ],
    hints=[
        "There are four steps: take away, divide, multiply and add. Each has a number for every "
        "column, so broadcasting does the rest.",
        "Divide by the standard deviation, which is the square root of the variance. The 1e-5 is "
        "added to the variance, inside the root.",
    ],
)


def norm_by(x: Array, mean: Array, variance: Array, gamma: Array, beta: Array, rule: Any) -> Array:
    return rule(x, mean, variance, gamma, beta)


BATCH_NORM.mistake(
    "divided by the variance",
    "You divide by the variance, which is the square of the spread. Values ten times as large "
    "would come out ten times as small. Divide by its square root.",
    rule=[lambda x, m, v, g, b: (x - m) / (v + 1e-5) * g + b],
)(norm_by)

BATCH_NORM.mistake(
    "epsilon misplaced",
    "This is right until a unit hardly varies. Add 1e-5 to the variance, and then take the root.",
    rule=[
        lambda x, m, v, g, b: (x - m) / np.sqrt(v) * g + b,
        lambda x, m, v, g, b: (x - m) / (np.sqrt(v) + 1e-5) * g + b,
    ],
)(norm_by)

BATCH_NORM.mistake(
    "shifted before scaling",
    "You add beta and then multiply by gamma, so that beta is scaled too. Scale first.",
    rule=[lambda x, m, v, g, b: ((x - m) / np.sqrt(v + 1e-5) + b) * g],
)(norm_by)

BATCH_NORM.mistake(
    "statistics worked out again",
    "You take the mean and the variance from x. Use the ones that you are given: when the net is "
    "in use, they will not be those of the batch.",
    rule=[lambda x, m, v, g, b: (x - x.mean(axis=0)) / np.sqrt(x.var(axis=0) + 1e-5) * g + b],
)(norm_by)


BATCH_NORM_BACKWARD = Exercise(
    "batch_norm_backward",
    "15",
    batch_norm_backward,
    lambda rng: [
        Case(
            np.array([[5.0], [0], [0], [0]]),
            np.array([[1.0], [7], [9], [15]]),
            *np.array([[8.0], [25], [2]]),
        ),
        Case(numbers(rng, 5, 3), *norm_case(rng, 5, 3)),
        Case(numbers(rng, 3, 4), *norm_case(rng, 3, 4)),
        Case(numbers(rng, 4, 2), *norm_case(rng, 4, 2, 1e-3), edge="units that hardly vary"),
    ],
    hints=[
        "Work out centred, spread and xhat again, as the forward pass did. Then write a line for "
        "each of the five steps. The first case is the worked example, so print and compare.",
        "Whatever was broadcast over the batch on the way forwards (beta, gamma, the spread and "
        "the mean) gets a sum over axis 0 on the way back.",
        "The gradient of centred has two parts, one direct and one through the variance. Add "
        "them, and then take away the mean of the result over the batch.",
    ],
    parts=("dx", "dgamma", "dbeta"),
)


def norm_backward_by(
    dout: Array,
    x: Array,
    mean: Array,
    variance: Array,
    gamma: Array,
    by_mean: float = 1,
    by_variance: float = 1,
    scaled: bool = True,
    dgamma_from: Function = lambda x, xhat: xhat,
) -> tuple[Array, Array, Array]:
    """The backward pass with a share of each path, so that each can be got wrong."""
    spread = np.sqrt(variance + 1e-5)
    xhat, dxhat = (x - mean) / spread, dout * (gamma if scaled else 1)
    dx = dxhat - by_mean * dxhat.mean(axis=0) - by_variance * xhat * (dxhat * xhat).mean(axis=0)
    return dx / spread, (dout * dgamma_from(x, xhat)).sum(axis=0), dout.sum(axis=0)


BATCH_NORM_BACKWARD.mistake(
    "statistics taken for constants",
    "dgamma and dbeta are right, but dx has only the direct path. The mean and the variance were "
    "made from x, so an entry of x reaches every output of its column through them too.",
    by_mean=[0],
    by_variance=[0],
)(norm_backward_by)

BATCH_NORM_BACKWARD.mistake(
    "path through the mean wrong",
    "The path through the mean is missing, or has the wrong sign. Adding 1 to a whole column of x "
    "changes no output, so each column of dx must add up to zero. Yours do not.",
    by_mean=[0, -1],
)(norm_backward_by)


@BATCH_NORM_BACKWARD.mistake(
    "the mean's gradient not shared",
    "Steps 1 to 4 are right. In step 5, every x gets the whole of the mean's gradient, but each "
    "has a share of only 1 / N in the mean.",
)
def mean_unshared(dout: Array, x: Array, mean: Array, variance: Array, gamma: Array) -> Any:
    return norm_backward_by(dout, x, mean, variance, gamma, by_mean=len(x))


BATCH_NORM_BACKWARD.mistake(
    "path through the variance wrong",
    "The direct path and the mean's are right. The variance's is missing, or is out by a sign or "
    "a factor of 2. The square root brings a half, the square brings a 2, and a larger spread "
    "makes xhat smaller.",
    by_variance=[0, -1, 2, 0.5],
)(norm_backward_by)

BATCH_NORM_BACKWARD.mistake(
    "gamma left out of dx",
    "Your dx does not depend on gamma. The output is xhat times gamma, so the gradient is "
    "multiplied by gamma on its way back to xhat.",
    scaled=[False],
)(norm_backward_by)

BATCH_NORM_BACKWARD.mistake(
    "dgamma from the raw input",
    "Only dgamma is wrong. What gamma multiplies is the standardised input, xhat, so that is its "
    "local gradient.",
    dgamma_from=[lambda x, xhat: x, lambda x, xhat: x - x.mean(axis=0)],
)(norm_backward_by)


def residual_backward(branch: list[Any], caches: list[Any], dout: Array) -> tuple[Array, Any]:
    """The gradient of the block's input, and the list of grads of the branch's layers."""
    dx, grads = stack_backward(branch, caches, dout)
    return dout + dx, grads


RESIDUAL_BACKWARD = Exercise(
    "residual_backward",
    "15",
    residual_backward,
    lambda rng: [after_forward(rng, 3, 3), after_forward(rng, 4, 5, 4)],
    hints=[
        "Start at the sum. What does a sum do with a gradient? Your stack_backward can take one "
        "of the two copies through the branch.",
        "The input was used twice, so two gradients come back to it. Lesson 05 has the rule.",
    ],
    parts=("dx", "grads"),
    shortcuts=[Residual],
)


def residual_by(branch: list[Any], caches: list[Any], dout: Array, join: Function) -> Any:
    dx, grads = backward_by(branch, caches, dout)
    return join(dout, dx), grads


RESIDUAL_BACKWARD.mistake(
    "shortcut's gradient lost",
    "This is the gradient through the branch alone. The input also reaches the output directly, "
    "and that path is the whole point of the block.",
    join=[lambda dout, dx: dx],
)(residual_by)

RESIDUAL_BACKWARD.mistake(
    "shortcut's local gradient added",
    "You add 1, which is the shortcut's local gradient. What comes back along it is the local "
    "gradient times the upstream gradient.",
    join=[lambda dout, dx: dx + 1, lambda dout, dx: dout * (dx + 1)],
)(residual_by)

RESIDUAL_BACKWARD.mistake(
    "paths not added",
    "You have both paths. Gradients multiply along a path, but where two paths meet, they are "
    "simply added.",
    join=[np.multiply, lambda dout, dx: (dout + dx) / 2],
)(residual_by)


def branch_std(width: int, blocks: int, growth: float) -> float:
    """The std with which so many blocks multiply the signal's mean square by `growth` in all."""
    added = growth ** (1 / blocks) - 1
    return float(np.sqrt(2 * added / width))


BRANCH_STD = Exercise(
    "branch_std",
    "15",
    branch_std,
    lambda rng: [
        Case(16, 2, 9.0),
        Case(int(rng.integers(20, 200)), int(rng.integers(3, 30)), rng.uniform(1.5, 5)),
        Case(50, 1, 2.0, edge="a single block"),
        Case(25, 7, 1.0, edge="no growth at all"),
    ],
    hints=[
        "Let a block's input have a mean square of 1. What is that of the branch's output? The "
        "two are unrelated, so when they are added, their mean squares add.",
        "Every block multiplies the mean square by the same factor. Which factor, used `blocks` "
        "times over, makes `growth`? How much of that factor is the branch's doing?",
    ],
)


def std_by(width: int, blocks: int, growth: float, added: Function, kept: float = 0.5) -> float:
    return float(np.sqrt(added(growth, blocks) / (kept * width)))


BRANCH_STD.mistake(
    "shortcut's share forgotten",
    "You make the branch supply the whole of a block's output. The shortcut brings the input's "
    "mean square by itself, and the branch should add only the rest.",
    added=[lambda growth, n: growth ** (1 / n)],
)(std_by)

BRANCH_STD.mistake(
    "growth shared out by division",
    "You divide the growth among the blocks. But each block scales what the last has already "
    "scaled, like compound interest: two blocks make 9 if each makes 3.",
    added=[lambda growth, n: (growth - 1) / n, lambda growth, n: growth / n],
)(std_by)

BRANCH_STD.mistake(
    "branch's ReLU forgotten",
    "That would be right for a branch that was only an affine layer. Its ReLU halves the mean "
    "square first, so the weights can be larger.",
    added=[lambda growth, n: growth ** (1 / n) - 1],
    kept=[1],
)(std_by)


def fold_batch_norm(
    W: Array, b: Array, mean: Array, variance: Array, gamma: Array, beta: Array
) -> tuple[Array, Array]:
    """The W (D, H) and b (H,) of one affine layer that does the work of both."""
    scale = gamma / np.sqrt(variance + 1e-5)
    return W * scale, (b - mean) * scale + beta


def fold_case(rng: np.random.Generator, D: int, H: int, scale: float = 1, edge: str = "") -> Case:
    statistics = norm_case(rng, 4, H, scale)[1:]
    return Case(numbers(rng, D, H), numbers(rng, H), *statistics, numbers(rng, H), edge=edge)


FOLD_BATCH_NORM = Exercise(
    "fold_batch_norm",
    "15",
    fold_batch_norm,
    lambda rng: [
        fold_case(rng, 3, 2),
        fold_case(rng, 4, 4),
        fold_case(rng, 2, 3, 1e-3, "units that hardly vary"),
    ],
    hints=[
        "Take one input and one unit. Write down batch norm of w x + b, and multiply out the "
        "brackets. What multiplies x, and what is left over?",
        "Each unit has its own column of W. And the new bias is what the two layers give when x "
        "is zero.",
    ],
    parts=("W", "b"),
)


def fold_by(
    W: Array, b: Array, mean: Array, variance: Array, gamma: Array, beta: Array, bias: Function
) -> tuple[Array, Array]:
    scale = gamma / np.sqrt(variance + 1e-5)
    return W * scale, bias(b, mean, scale) + beta


FOLD_BATCH_NORM.mistake(
    "bias not scaled",
    "The weights are right. The old bias and the mean both come in before the scaling, so both "
    "are scaled, just as the weights are.",
    bias=[lambda b, m, s: b - m, lambda b, m, s: b - m * s, lambda b, m, s: b * s - m],
)(fold_by)

FOLD_BATCH_NORM.mistake(
    "term missing from the bias",
    "The weights are right, but the bias has lost a term. Put x = 0 through both layers: the old "
    "bias, the mean and beta all play a part.",
    bias=[lambda b, m, s: b * s, lambda b, m, s: -m * s, lambda b, m, s: 0 * b],
)(fold_by)


def layer_norm_backward(dout: Array, x: Array) -> Array:
    """dx (N, H), where each row of x was standardised by its own mean and variance."""
    spread = np.sqrt(x.var(axis=1, keepdims=True) + 1e-5)
    xhat = (x - x.mean(axis=1, keepdims=True)) / spread
    by_mean = dout.mean(axis=1, keepdims=True)
    by_variance = xhat * (dout * xhat).mean(axis=1, keepdims=True)
    return (dout - by_mean - by_variance) / spread


LAYER_NORM_BACKWARD = Exercise(
    "layer_norm_backward",
    "15",
    layer_norm_backward,
    lambda rng: [
        Case(numbers(rng, 4, 4), norm_case(rng, 4, 4)[0].T),
        Case(numbers(rng, 2, 5), norm_case(rng, 5, 2)[0].T, edge="N unlike H"),
        Case(numbers(rng, 1, 3), norm_case(rng, 3, 1)[0].T, edge="a single example"),
        Case(numbers(rng, 3, 4), norm_case(rng, 4, 3, 1e-3)[0].T, edge="rows that hardly vary"),
    ],
    hints=[
        "Draw the graph. It is batch norm's, without its last node. Which numbers now share a "
        "mean and a variance?",
        "Every sum over the batch becomes a sum along a row, and N becomes H. Keep the axis that "
        "you sum over, so that the result broadcasts.",
    ],
)


def layer_norm_by(dout: Array, x: Array, turn: Function = np.transpose, **paths: Any) -> Array:
    dout, x = turn(dout), turn(x)
    return turn(norm_backward_by(dout, x, x.mean(axis=0), x.var(axis=0), np.ones(1), **paths)[0])


LAYER_NORM_BACKWARD.mistake(
    "normalised over the batch",
    "This is batch norm's gradient: your sums run down the columns. In layer norm the examples "
    "have nothing to do with each other, and it is the units of one row that share statistics.",
    turn=[np.asarray],
)(layer_norm_by)

LAYER_NORM_BACKWARD.mistake(
    "a path of layer norm missing",
    "An entry reaches its row's outputs in three ways: directly, through the row's mean, and "
    "through the row's variance. You have left out the variance's, at least.",
    by_variance=[0],
    by_mean=[0, 1],
)(layer_norm_by)
