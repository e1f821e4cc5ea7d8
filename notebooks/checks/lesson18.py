"""Lesson 18: PyTorch's layouts, its loader and its loop, all in numpy."""

import copy
from numbers import Integral, Real
from typing import Any

import numpy as np

from course_lib.exercises.definition import Case, Exercise, Function, Wrong, numbers
from course_lib.nn import Array, Params
from course_lib.nn.layers import affine_gradients
from course_lib.nn.losses import cross_entropy, cross_entropy_backward, softmax

Batches = list[tuple[Array, Array]]


def counting(*shape: int) -> Array:
    """0, 1, 2, ..., so that a learner can see where each number went."""
    return np.arange(float(np.prod(shape))).reshape(shape)


def two_layer_state(params: Params) -> Params:
    """A dictionary of arrays with PyTorch's four names, from one with W1, b1, W2 and b2."""
    return {
        "hidden.weight": params["W1"].T,
        "hidden.bias": params["b1"],
        "output.weight": params["W2"].T,
        "output.bias": params["b2"],
    }


def state_cases(rng: np.random.Generator) -> list[Case]:
    def params(D: int, H: int, C: int) -> Params:
        shapes = {"W1": (D, H), "b1": (H,), "W2": (H, C), "b2": (C,)}
        return {name: numbers(rng, *shape) for name, shape in shapes.items()}

    return [Case(params(3, 2, 4)), Case(params(3, 3, 3), edge="square layers")]


TWO_LAYER_STATE = Exercise(
    "two_layer_state",
    "18",
    two_layer_state,
    state_cases,
    hints=[
        "Listing 3 printed the four names, each with its shape. Which of ours is which?",
        "The biases go across as they are. In each weight matrix, our columns become its rows.",
    ],
)


def state_by(params: Params, first: Function = np.transpose, second: Any = None) -> Params:
    """The state dict with each matrix converted by a function that may be the wrong one."""
    weights = {
        "hidden.weight": first(params["W1"]),
        "output.weight": (second or first)(params["W2"]),
    }
    return two_layer_state(params) | weights


TWO_LAYER_STATE.mistake(
    "weights not transposed",
    "The names are right, but a weight matrix still has a column for each unit. PyTorch wants a "
    "row for each, in both layers.",
    first=[np.asarray],
    second=[np.asarray, np.transpose],
)(state_by)

TWO_LAYER_STATE.mistake(
    "weights reshaped",
    "The shapes are right, and PyTorch would load them. But reshape keeps the numbers in their "
    "reading order, so each row is a mixture of several units' weights, as in the drawing.",
    first=[lambda W: W.reshape(W.shape[::-1])],
)(state_by)


@TWO_LAYER_STATE.mistake(
    "our names kept",
    "PyTorch finds each array by its name, and knows nothing of W1 or b1. Use the names that "
    "listing 3 printed.",
)
def our_names(params: Params) -> Params:
    return {name: array.T for name, array in params.items()}


class Examples:
    """A dataset that can do only what PyTorch asks of one. An example's entries are its label."""

    def __init__(self, first: int, count: int, shape: tuple[int, ...]) -> None:
        self.labels, self.shape = range(first, first + count), shape

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, i: int) -> tuple[Array, int]:
        if not isinstance(i, Integral):
            raise Wrong(
                "dataset indexed by many numbers",
                "A dataset is not an array. It fetches one example at a time, so index it with "
                "one whole number, in a loop.",
            )
        return np.full(self.shape, float(self.labels[i])), self.labels[i]

    def __repr__(self) -> str:
        return f"<{len(self)} examples of shape {self.shape}, labelled from {self.labels[0]} up>"


def loader_epoch(dataset: Examples, batch_size: int, rng: np.random.Generator) -> Batches:
    """A list of pairs of arrays (X, y). It holds every example once, in an order drawn by rng."""
    order, batches = rng.permutation(len(dataset)), []
    for start in range(0, len(order), batch_size):
        pairs = [dataset[i] for i in order[start : start + batch_size]]  # type: ignore[index]
        batches.append((np.stack([x for x, _ in pairs]), np.array([y for _, y in pairs])))
    return batches


def observe_epoch(
    fn: Function, dataset: Examples, batch_size: int, rng: np.random.Generator
) -> dict[str, Any]:
    def epoch(rng: np.random.Generator) -> tuple[Batches, list[int]]:
        result = fn(dataset, batch_size, rng)
        batches = list(result) if np.iterable(result) else []
        if not batches or not all(
            isinstance(batch, tuple | list)
            and [isinstance(part, np.ndarray) and part.ndim > 0 for part in batch] == [True, True]
            for batch in batches
        ):
            raise Wrong(
                "batches are not pairs of arrays",
                "It should return a list of batches, each of which is a pair: one array of "
                "examples, and one array of their labels.",
            )
        return batches, [label for _, y in batches for label in y.tolist()]

    twin = copy.deepcopy(rng)
    batches, order = epoch(rng)
    groups = [{frozenset(y.tolist()) for _, y in epoch(rng)[0]} for _ in range(4)]
    return {
        "the shapes of each X and y": str([(X.shape, y.shape) for X, y in batches]),
        "every example comes once": sorted(order) == list(dataset.labels),
        "each label stays with its example": [X.flat[0] for b, _ in batches for X in b] == order,
        "each epoch mixes new batches": len(batches) == 1 or groups != groups[:1] * 4,
        "the order is decided by rng": epoch(twin)[1] == order,
    }


LOADER_EPOCH = Exercise(
    "loader_epoch",
    "18",
    loader_epoch,
    lambda rng: [
        Case(Examples(int(rng.integers(10, 90)), count, shape), size, rng.spawn(1)[0], edge=edge)
        for count, shape, size, edge in [
            (12, (2,), 4, ""),
            (13, (2,), 3, "a last batch of one"),
            (14, (1, 2, 3), 5, "pictures"),
            (9, (2,), 20, "fewer examples than fill a batch"),
        ]
    ],
    hints=[
        "You cannot shuffle the dataset, but you can shuffle the numbers from 0 to its length.",
        "Cut the shuffled numbers into slices of batch_size. A slice that runs past the end just "
        "comes out short, which is what you want.",
        "For each slice, fetch its pairs one by one. Then stack their first members into X, and "
        "make an array y of their second members.",
    ],
    observe=observe_epoch,
)


def epoch_by(
    dataset: Examples,
    batch_size: int,
    rng: np.random.Generator,
    order: Function = lambda n, rng: rng.permutation(n),
    drop_last: bool = False,
) -> Batches:
    """An epoch with each of its decisions open, so that each can be got wrong."""
    rows = order(len(dataset), rng)
    X, y = (np.array(part) for part in zip(*(dataset[i] for i in rows), strict=True))
    starts = range(0, len(y) - (batch_size - 1) * drop_last, batch_size)
    return [(X[i : i + batch_size], y[i : i + batch_size]) for i in starts]


LOADER_EPOCH.mistake(
    "same batches in every epoch",
    "Every epoch puts the same examples together. If the dataset is sorted by class, each batch "
    "then holds only one class. Shuffle the examples' numbers with the rng that you are given.",
    order=[lambda n, rng: range(n), lambda n, rng: np.random.default_rng(0).permutation(n)],
)(epoch_by)

LOADER_EPOCH.mistake(
    "examples drawn with replacement",
    "Some examples come twice, and others never. A loader deals them out like a pack of cards, "
    "so that an epoch holds each exactly once.",
    order=[lambda n, rng: rng.integers(n, size=n)],
)(epoch_by)

LOADER_EPOCH.mistake(
    "short batch dropped",
    "The examples that are left after the last full batch are lost. They should make a short "
    "batch of their own. (PyTorch drops them only if you say drop_last=True.)",
    drop_last=[True],
)(epoch_by)


def channels_first(pictures: Array) -> Array:
    """The pictures (N, H, W, C), arranged as PyTorch wants them."""
    return pictures.transpose(0, 3, 1, 2)


CHANNELS_FIRST = Exercise(
    "channels_first",
    "18",
    channels_first,
    lambda rng: [
        Case(counting(1, 2, 2, 2)),
        Case(numbers(rng, 2, 4, 5, 3), edge="pictures that are not square"),
        Case(numbers(rng, 2, 3, 3, 1), edge="a single channel"),
    ],
    hints=[
        "The axes have to change places, and reshape cannot do that.",
        "Number our axes: N is 0, H is 1, W is 2 and C is 3. transpose takes those numbers, in "
        "the order in which you want the axes to end up.",
    ],
)


def transposed(x: Array, axes: tuple[int, ...]) -> Array:
    return x.transpose(axes)


@CHANNELS_FIRST.mistake(
    "pictures reshaped",
    "The shape is right, but reshape leaves the numbers in their old order, so each plane is a "
    "mixture of all the channels. With one channel you would never notice.",
)
def reshaped_pictures(pictures: Array) -> Array:
    return pictures.reshape(channels_first(pictures).shape)


CHANNELS_FIRST.mistake(
    "rows and columns swapped",
    "Swapping the channels with the rows gives (N, C, W, H), so every picture is reflected in its "
    "diagonal. The rows must stay in front of the columns.",
    axes=[(0, 3, 2, 1)],
)(transposed)

CHANNELS_FIRST.mistake(
    "the opposite conversion",
    "This order would turn PyTorch's pictures into ours. transpose does not ask where each axis "
    "should go. It asks, for each new place, which old axis should come there.",
    axes=[(0, 2, 3, 1)],
)(transposed)


def conv_weight(W: Array) -> Array:
    """PyTorch's weight, from our F filters W (k, k, C, F), whose first axis is the rows."""
    return W.transpose(3, 2, 0, 1)


CONV_WEIGHT = Exercise(
    "conv_weight",
    "18",
    conv_weight,
    lambda rng: [
        Case(counting(2, 2, 1, 3)),
        Case(numbers(rng, 3, 3, 2, 4)),
        Case(numbers(rng, 2, 2, 2, 2), edge="as many filters as channels"),
    ],
    hints=[
        "A batch of pictures is (N, C, H, W). What is the shape of F filters, stored in that way?",
        "You want the filters, then the channels, then the rows, and last the columns. Which of "
        "our axes is each of those?",
    ],
)

CONV_WEIGHT.mistake(
    "filters reflected",
    "The shape is right, but reversing all four axes, as .T does, also swaps each filter's rows "
    "with its columns. One that found upright edges would now find level ones.",
    axes=[(3, 2, 1, 0)],
)(transposed)

CONV_WEIGHT.mistake(
    "channels before filters",
    "The channels are on the first axis. As in nn.Linear, the outputs come first: weight[0] "
    "should be the whole of filter 0.",
    axes=[(2, 3, 0, 1)],
)(transposed)


@CONV_WEIGHT.mistake(
    "filters reshaped",
    "PyTorch would accept this shape, but reshape has dealt the numbers out in their old order, "
    "so each filter is made of pieces of the others. Move the axes.",
)
def reshaped_filters(W: Array) -> Array:
    return W.reshape(conv_weight(W).shape)


def flattened_weight(W: Array, height: int, width: int, channels: int) -> Array:
    """PyTorch's weight, from our W (height * width * channels, outputs)."""
    templates = W.T.reshape(-1, height, width, channels)
    return channels_first(templates).reshape(len(templates), -1)


FLATTENED_WEIGHT = Exercise(
    "flattened_weight",
    "18",
    flattened_weight,
    lambda rng: [
        Case(counting(8, 2), 2, 2, 2),
        Case(numbers(rng, 24, 5), 2, 4, 3, edge="maps that are not square"),
        Case(numbers(rng, 6, 1), 3, 1, 2, edge="a single output"),
    ],
    hints=[
        "The result has a row for each output. Each row is a column of W, in a new order.",
        "Give each output's weights the shape of the feature maps, as we store them. You then "
        "have a batch of pictures, one for each output.",
        "Do to that batch just what PyTorch's side does to the feature maps: channels first, and "
        "then flatten each.",
    ],
)


@FLATTENED_WEIGHT.mistake(
    "features not reordered",
    "That deals with trap 2, and the shape is right. But along each row the weights are still in "
    "our order, pixel by pixel, and PyTorch's features arrive channel by channel.",
)
def only_transposed(W: Array, height: int, width: int, channels: int) -> Array:
    return W.T


@FLATTENED_WEIGHT.mistake(
    "units still in columns",
    "The features are in PyTorch's order. Trap 2 remains: each output's weights should be a row.",
)
def only_reordered(W: Array, height: int, width: int, channels: int) -> Array:
    return flattened_weight(W, height, width, channels).T


@FLATTENED_WEIGHT.mistake(
    "unflattened in PyTorch's order",
    "You unflatten the weights as (channels, height, width). They were flattened by our net, so "
    "they must be unflattened in our order. Only then can the channels be moved.",
)
def wrong_way(W: Array, height: int, width: int, channels: int) -> Array:
    return weight_from_pytorch(W.T, channels, height, width).T


class Imitation:
    """A linear classifier that plays PyTorch's model and optimizer, and notes how it is misused."""

    def __init__(self, W: Array) -> None:
        self.W, self.grad, self.training = W, np.zeros_like(W), False
        self.waiting = 0  # how many backward passes have added to grad since it was cleared
        self.faults: set[str] = set()

    def train(self, mode: bool = True) -> Imitation:
        self.training = mode
        return self

    def eval(self) -> Imitation:
        return self.train(False)

    def forward(self, X: Array) -> Scores:
        if not self.training:
            self.faults.add("left in evaluation mode")
        return Scores(self, X, X @ self.W)

    __call__ = forward

    def zero_grad(self, set_to_none: bool = True) -> None:
        self.grad, self.waiting = np.zeros_like(self.W), 0

    def step(self) -> None:
        if self.waiting != 1:
            self.faults.add("gradients not cleared" if self.waiting else "step without a gradient")
        self.W = self.W - 0.1 * self.grad

    def __repr__(self) -> str:
        return "<a small linear classifier>"


class Scores:
    def __init__(self, model: Imitation, X: Array, values: Array) -> None:
        self.model, self.X, self.values = model, X, values

    def softmax(self, dim: int) -> Scores:
        self.model.faults.add("softmax before the loss")
        return Scores(self.model, self.X, softmax(self.values))


class BatchLoss:
    def __init__(self, scores: Scores, y: Array) -> None:
        self.scores, self.y = scores, y

    def backward(self) -> None:
        model, dscores = self.scores.model, cross_entropy_backward(self.scores.values, self.y)
        model.grad += affine_gradients(dscores, self.scores.X)[0]
        model.waiting += 1

    def detach(self) -> BatchLoss:
        return self

    def item(self) -> float:
        return cross_entropy(self.scores.values, self.y)

    __float__ = item


# A loop may have several faults at once, and is told of the first.
FAULTS = {
    "gradients not cleared": "From the second batch on, each step uses the earlier batches' "
    "gradients as well as its own. How often do they have to be cleared?",
    "step without a gradient": "When step runs, there is no gradient for it to read, so nothing is "
    "learned. backward must come before it, with no clearing in between.",
    "softmax before the loss": "The loss is given probabilities, and will apply softmax to them "
    "again. What does it expect?",
    "left in evaluation mode": "The net has just been scored, so it arrives in evaluation mode, "
    "and would train with no dropout and with frozen statistics. One line is missing.",
    "losses kept as tensors": "The training is right, but the list holds tensors, and a loss "
    "that is kept as it is keeps its whole graph alive. Keep only the plain number in each.",
}


def repaired_epoch(
    model: Imitation, loader: Batches, loss_function: Function, optimizer: Imitation
) -> list[float]:
    """Train for one epoch, and return a list of the batches' losses."""
    model.train()
    losses = []
    for X, y in loader:
        optimizer.zero_grad()
        loss = loss_function(model(X), y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def observe_loop(fn: Function, model: Imitation, *rest: Any) -> dict[str, Any]:
    losses = fn(model, *rest)
    if isinstance(losses, list) and any(isinstance(loss, BatchLoss) for loss in losses):
        model.faults.add("losses kept as tensors")
    for name, message in FAULTS.items():
        if name in model.faults:
            raise Wrong(name, message)
    if not isinstance(losses, list) or not all(isinstance(loss, Real) for loss in losses):
        raise Wrong("not a list of numbers", "It should return a list, with each batch's loss.")
    return {"the losses": np.array(losses), "the weights afterwards": model.W}


def loop_cases(rng: np.random.Generator) -> list[Case]:
    def case(*sizes: int) -> Case:
        model = Imitation(numbers(rng, 2, 3))
        loader = [(numbers(rng, size, 2), rng.integers(3, size=size)) for size in sizes]
        return Case(model, loader, BatchLoss, model)

    return [case(2, 2), case(3, 3, 1)]


REPAIRED_EPOCH = Exercise(
    "repaired_epoch",
    "18",
    repaired_epoch,
    loop_cases,
    hints=[
        "Three of the faults are among the lesson's five traps. The fourth is in what is returned.",
        "One line is in the wrong place, one is missing, and one does too much. In what mode does "
        "the scoring leave the net?",
        "The first table of the lesson shows how to get a plain number out of a tensor.",
    ],
    observe=observe_loop,
)


def epoch_with(
    model: Imitation, loader: Batches, loss_function: Function, optimizer: Imitation, fault: str
) -> list[Any]:
    """The epoch with just one of the FAULTS."""
    model.train(fault != "left in evaluation mode")
    losses = []
    for X, y in loader:
        if fault != "gradients not cleared":
            optimizer.zero_grad()
        scores = model(X).softmax(1) if fault == "softmax before the loss" else model(X)
        loss = loss_function(scores, y)
        loss.backward()
        if fault == "step without a gradient":
            optimizer.zero_grad()
        optimizer.step()
        losses.append(loss if fault == "losses kept as tensors" else loss.item())
    return losses


for fault, message in FAULTS.items():
    REPAIRED_EPOCH.mistake(fault, message, fault=[fault])(epoch_with)


def accumulation_factors(sizes: Array) -> Array:
    """An array with a factor for each part, from an array of the parts' numbers of examples."""
    return sizes / sizes.sum()


ACCUMULATION_FACTORS = Exercise(
    "accumulation_factors",
    "18",
    accumulation_factors,
    lambda rng: [
        Case(np.array([50, 50])),
        Case(np.array([64, 64, 16]), edge="a short last part"),
        Case(rng.integers(1, 100, size=5), edge="parts of many sizes"),
        Case(np.array([7]), edge="a single part"),
    ],
    hints=[
        "A factor on a loss is the same factor on its gradient. So the parts' losses, each times "
        "its factor, must add up to the whole batch's mean loss.",
        "Take parts of 3 examples and 1. In the whole batch's mean, each example counts for a "
        "quarter. How much does it count for in its own part's mean?",
    ],
)


@ACCUMULATION_FACTORS.mistake(
    "parts count equally",
    "This is right when the parts are of one size. Otherwise an example in a small part counts "
    "for more than one in a large part, and in the whole batch's mean they all count alike.",
)
def equal_parts(sizes: Array) -> Array:
    return np.full(len(sizes), 1 / len(sizes))


@ACCUMULATION_FACTORS.mistake(
    "parts' means added up",
    "The gradients are added, and not averaged. With these factors, more parts would make a "
    "larger gradient, as though the learning rate had been raised.",
    power=[0, 1],
)
def added_up(sizes: Array, power: int) -> Array:
    return sizes.astype(float) ** power


@ACCUMULATION_FACTORS.mistake(
    "divided by the size twice",
    "That would be right if each part's loss were a sum. It is a mean, so it has been divided by "
    "the part's own size already.",
)
def divided_twice(sizes: Array) -> Array:
    return np.full(len(sizes), 1 / sizes.sum())


def weight_from_pytorch(weight: Array, channels: int, height: int, width: int) -> Array:
    """Our W, from the weight of PyTorch's layer."""
    templates = weight.reshape(-1, channels, height, width)
    return templates.transpose(2, 3, 1, 0).reshape(-1, len(weight))


WEIGHT_FROM_PYTORCH = Exercise(
    "weight_from_pytorch",
    "18",
    weight_from_pytorch,
    lambda rng: [
        Case(counting(2, 8), 2, 2, 2),
        Case(numbers(rng, 5, 24), 3, 2, 4, edge="pictures that are not square"),
        Case(numbers(rng, 1, 6), 2, 3, 1, edge="a single unit"),
    ],
    hints=[
        "Two traps apply. Where are one unit's weights, and in what order do they stand?",
        "Unflatten each unit's weights in the order in which PyTorch flattened the pictures. Then "
        "move the axes, flatten again, and see that each unit ends up as a column.",
    ],
)


@WEIGHT_FROM_PYTORCH.mistake(
    "pixels not reordered",
    "The shape is right. But down each column come all the red weights, and then all the green, "
    "while our rows of pixels go red, green, blue, red, green, blue.",
)
def planes_kept(weight: Array, channels: int, height: int, width: int) -> Array:
    return weight.T


@WEIGHT_FROM_PYTORCH.mistake(
    "units still in rows",
    "The pixels are in our order, but our Affine wants each unit's weights in a column.",
)
def rows_kept(weight: Array, channels: int, height: int, width: int) -> Array:
    return weight_from_pytorch(weight, channels, height, width).T


@WEIGHT_FROM_PYTORCH.mistake(
    "converted towards PyTorch again",
    "This is the rearrangement that takes our weights to PyTorch, and doing it twice does not "
    "undo it. These weights start with their channels first.",
)
def same_way_again(weight: Array, channels: int, height: int, width: int) -> Array:
    return flattened_weight(weight.T, height, width, channels).T
