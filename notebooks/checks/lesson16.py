"""Lesson 16: convolution and pooling, forwards and backwards."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from course_lib.exercises.definition import Case, Exercise, Function, numbers
from course_lib.nn import Array
from course_lib.nn.convolution import (
    blocks,
    conv_backward,
    conv_gradients,
    convolve,
    max_pool,
    max_pool_backward,
    patches,
)

# The lesson's worked example.
PICTURE, FILTER = np.array([[1.0, 2, 0], [0, 3, 1], [2, 1, 4]]), np.array([[1.0, -1], [2, 1]])
DOUT = np.array([[1.0, 0], [-1, 2]])


def slide_filter(picture: Array, w: Array) -> Array:
    """The feature map of a square filter w (k, k), at every place in a picture (height, width)."""
    k, (height, width) = len(w), picture.shape
    out = np.zeros((height - k + 1, width - k + 1))
    for r in range(height - k + 1):
        for c in range(width - k + 1):
            out[r, c] = np.sum(picture[r : r + k, c : c + k] * w)
    return out


SLIDE_FILTER = Exercise(
    "slide_filter",
    "16",
    slide_filter,
    lambda rng: [
        Case(PICTURE, FILTER),
        Case(numbers(rng, 5, 5), numbers(rng, 3, 3)),
        Case(numbers(rng, 3, 6), numbers(rng, 2, 2), edge="a picture that is not square"),
        Case(numbers(rng, 3, 3), numbers(rng, 3, 3), edge="a filter as large as the picture"),
        Case(np.arange(12).reshape(4, 3), numbers(rng, 2, 2) / 3, edge="whole-number pixels"),
    ],
    hints=[
        "In how many places does a filter 2 wide fit along a row of 3? Make an array of zeros "
        "with an entry for each place, and fill it with two loops.",
        "The patch whose top left corner is at row r and column c is a slice of k rows and k "
        "columns. Multiply it by the filter entry by entry, and add everything up.",
    ],
)


def slide_by(
    picture: Array, w: Array, respond: Function = np.vdot, finish: Function = lambda out, x: out
) -> Array:
    windows = sliding_window_view(picture, w.shape)
    return finish(np.array([[respond(patch, w) for patch in row] for row in windows]), picture)


SLIDE_FILTER.mistake(
    "matrix product with the patch",
    "You use @ on the patch and the filter. Each weight should meet only the one pixel that lies "
    "under it, which is what * does.",
    respond=[lambda patch, w: np.sum(patch @ w), lambda patch, w: np.sum(w @ patch)],
)(slide_by)

SLIDE_FILTER.mistake(
    "last place missed",
    "The last row and column of places are missing. A filter 2 wide fits along a row of 3 in two "
    "places, and not in 3 - 2.",
    finish=[lambda out, x: out[:-1, :-1], lambda out, x: np.pad(out[:-1, :-1], (0, 1))],
)(slide_by)

SLIDE_FILTER.mistake(
    "filter flipped",
    "Your filter is turned half round, as in a mathematician's convolution. In a net it is laid "
    "on the picture just as it is.",
    respond=[lambda patch, w: np.vdot(patch, w[::-1, ::-1])],
)(slide_by)

SLIDE_FILTER.mistake(
    "responses cut to whole numbers",
    "Your map has the picture's dtype, so with whole-number pixels it loses its fractions. Start "
    "from np.zeros, which holds floats.",
    finish=[lambda out, x: out.astype(x.dtype)],
)(slide_by)


def output_size(size: int, k: int, stride: int, padding: int) -> int:
    """In how many places a filter k wide stops, along a side of `size` pixels."""
    return (size + 2 * padding - k) // stride + 1


OUTPUT_SIZE = Exercise(
    "output_size",
    "16",
    output_size,
    lambda rng: [
        Case(5, 3, 2, 1),
        Case(28, 5, 1, 0),
        Case(28, 4, 2, 1),
        Case(3 * int(rng.integers(5, 30)) + 1, 5, 3, 2),
        Case(9, 2, 4, 0, edge="a stride that leaves pixels over"),
        Case(4 * int(rng.integers(3, 30)), 3, 4, 1, edge="a stride that leaves pixels over"),
        Case(1, 3, 1, 1, edge="a picture of one pixel"),
    ],
    hints=[
        "Put the filter at the far left of the padded row. How many pixels lie to its right?",
        "Count the whole strides that fit into those pixels, with //. The place where the filter "
        "started counts too.",
    ],
)


def count_by(size: int, k: int, stride: int, padding: int, rule: Function) -> Any:
    return rule(size - k, stride, padding)


OUTPUT_SIZE.mistake(
    "padded on one side",
    "You count the padding once, but there is a border on both sides of the picture.",
    rule=[lambda room, s, p: (room + p) // s + 1],
)(count_by)

OUTPUT_SIZE.mistake(
    "moves counted, not places",
    "You count the filter's moves. It also stands in one place before it has moved at all, so add "
    "that, after dividing.",
    rule=[lambda room, s, p: (room + 2 * p) // s, lambda room, s, p: (room + 2 * p + 1) // s],
)(count_by)

OUTPUT_SIZE.mistake(
    "part of a stride counted",
    "When the stride does not divide the room, the last move would take the filter over the "
    "edge, and is not made. Round down, as // does.",
    rule=[
        lambda room, s, p: (room + 2 * p) / s + 1,
        lambda room, s, p: -(-(room + 2 * p) // s) + 1,
    ],
)(count_by)


PATCHES = Exercise(
    "patches",
    "16",
    patches,
    lambda rng: [
        Case(PICTURE.reshape(1, 3, 3, 1), 2, 1, 0),
        Case(numbers(rng, 2, 4, 5, 3), 2, 1, 0),
        Case(numbers(rng, 2, 3, 4, 2), 3, 1, 1, edge="padding"),
        Case(numbers(rng, 1, 5, 7, 2), 3, 2, 0, edge="a stride of 2"),
        Case(numbers(rng, 2, 6, 4, 1), 2, 3, 2, edge="a stride that leaves pixels over"),
    ],
    hints=[
        "First make an array of zeros with room for the border, and copy x into its middle. Only "
        "the height and the width grow.",
        "Loop over the places, as in slide_filter, but slice all the pictures and all the channels "
        "at once. Place (r, c) has its corner at r times the stride, and c times the stride.",
        "Each slice is (N, k, k, C). Reshape it to (N, -1), and store it at [:, r, c].",
    ],
)


def patches_by(
    x: Array,
    k: int,
    stride: int,
    padding: int,
    border: Any = "constant",
    order: tuple[int, ...] = (4, 5, 3),
    stop: Function = lambda windows, s: windows[:, ::s, ::s],
) -> Array:
    """The patches with each decision open, so that each can be got wrong."""
    padded = np.pad(x, [(0, 0), (padding, padding), (padding, padding), (0, 0)], border)
    windows = stop(sliding_window_view(padded, (k, k), axis=(1, 2)), stride)
    return windows.transpose(0, 1, 2, *order).reshape(*windows.shape[:3], -1)


PATCHES.mistake(
    "channels first in a patch",
    "Each row has the right numbers in the wrong order: all of one channel, and then all of the "
    "next. A filter is (k, k, C), so a patch must be too, before it is flattened.",
    order=[(3, 4, 5)],
)(patches_by)

PATCHES.mistake(
    "stride not taken",
    "Your patches are one pixel apart, whatever the stride. The corner of place (r, c) is r "
    "strides down and c strides across.",
    stop=[
        lambda windows, s: windows,
        lambda windows, s: windows[:, : -(-windows.shape[1] // s), : -(-windows.shape[2] // s)],
    ],
)(patches_by)


@PATCHES.mistake(
    "padding left out",
    "Your patches come from the picture as it was given. Put the border of zeros round it first, "
    "and cut them from that.",
)
def unpadded(x: Array, k: int, stride: int, padding: int) -> Array:
    return patches_by(x, k, stride, 0)


@PATCHES.mistake(
    "every axis padded",
    "np.pad(x, padding) puts a border on all four axes, so it adds blank pictures and blank "
    "channels too. Give it a pair for each axis, with (0, 0) for the first and the last.",
)
def padded_everywhere(x: Array, k: int, stride: int, padding: int) -> Array:
    return patches_by(np.pad(x, padding), k, stride, 0)


def filter_case(rng: np.random.Generator, places: tuple[int, ...], *shape: int) -> list[Array]:
    """dout, seen and W, for filters of this shape."""
    k, _, C, F = shape
    return [numbers(rng, *places, F), numbers(rng, *places, k * k * C), numbers(rng, *shape)]


CONVOLVE = Exercise(
    "convolve",
    "16",
    convolve,
    lambda rng: [
        Case(*filter_case(rng, (1, 2, 2), 2, 2, 1, 2)[1:], numbers(rng, 2)),
        Case(*filter_case(rng, (2, 3, 4), 3, 3, 2, 5)[1:], numbers(rng, 5)),
        Case(*filter_case(rng, (3, 1, 2), 1, 1, 4, 1)[1:], numbers(rng, 1), edge="one tiny filter"),
    ],
    hints=[
        "An affine layer wants a matrix with a row for each example, and a matrix with a column "
        "for each unit. What plays the part of an example here, and what of a unit?",
        "Reshape `seen` so that only its last axis is kept, and W likewise. Afterwards, give the "
        "result back its first three axes.",
    ],
)


def convolve_by(
    seen: Array,
    W: Array,
    b: Array,
    columns: Function = lambda W: W.reshape(-1, W.shape[3]),
    finish: Function = np.add,
) -> Array:
    return finish(seen @ columns(W), b)


CONVOLVE.mistake(
    "filters scrambled",
    "The shape is right, but the filters' weights have been mixed up. The axis that counts the "
    "filters is W's last, so a plain reshape to (-1, F) makes each a column, with no transpose.",
    columns=[lambda W: W.reshape(W.shape[3], -1).T, lambda W: W.T.reshape(W.shape[3], -1).T],
)(convolve_by)

CONVOLVE.mistake(
    "filters' biases left out",
    "The weighted sums are right. Each filter also has a bias, which is added at every place.",
    finish=[lambda out, b: out],
)(convolve_by)

CONVOLVE.mistake(
    "maps left as rows",
    "The numbers are right, but they are still one long list of places. The next layer needs "
    "pictures, so reshape them to (N, rows, cols, F).",
    finish=[lambda out, b: (out + b).reshape(-1, len(b))],
)(convolve_by)


CONV_GRADIENTS = Exercise(
    "conv_gradients",
    "16",
    conv_gradients,
    lambda rng: [
        Case(*filter_case(rng, (2, 2, 2), 2, 2, 1, 2)),
        Case(*filter_case(rng, (2, 3, 4), 3, 3, 2, 5)),
        Case(*filter_case(rng, (1, 1, 2), 1, 1, 4, 1), edge="one picture and one tiny filter"),
    ],
    hints=[
        "The forward pass was an affine layer with a patch in each row. So reshape dout and "
        "`seen` to have a row for each patch, and use what you wrote in lesson 06.",
        "That gives a column for each filter. A gradient has the shape of its parameter, which is "
        "the only reason that you are given W.",
    ],
    parts=("dW", "db"),
)


def gradients_by(
    dout: Array,
    seen: Array,
    W: Array,
    fold: Function = np.reshape,
    bias: Function = lambda dout: dout.sum(axis=(0, 1, 2)),
    share: Function = lambda dout: dout,
) -> tuple[Array, Array]:
    dW = np.einsum("nrcp,nrcf->pf", seen, share(dout))
    return fold(dW, W.shape), bias(share(dout))


CONV_GRADIENTS.mistake(
    "dW left as a matrix",
    "The numbers are right, but dW must have the shape of W, or a step cannot subtract it.",
    fold=[lambda dW, shape: dW],
)(gradients_by)

CONV_GRADIENTS.mistake(
    "dW folded from its transpose",
    "dW has the right numbers in the wrong places. Before the reshape it should be (P, F), with "
    "a column for each filter, and yours is (F, P).",
    fold=[lambda dW, shape: dW.T.reshape(shape)],
)(gradients_by)

CONV_GRADIENTS.mistake(
    "a bias for each place",
    "dW is right. But a filter has one bias, which is shared by all the places as well as by all "
    "the pictures, so its gradient is a sum over three axes.",
    bias=[lambda dout: dout.sum(axis=0)],
)(gradients_by)

CONV_GRADIENTS.mistake(
    "places averaged",
    "You take a mean. Each use of a weight is one more path to the loss, and paths add. The "
    "loss's own division by N is already in dout.",
    share=[lambda d: d / len(d), lambda d: d / d[..., 0].size, lambda d: d / d[0, ..., 0].size],
)(gradients_by)


def backward_case(
    rng: np.random.Generator, shape: tuple[int, ...], k: int, F: int, *moves: int, edge: str = ""
) -> Case:
    """For pictures of this shape. `moves` are the stride and the padding."""
    N, height, width, C = shape
    dout = numbers(rng, N, output_size(height, k, *moves), output_size(width, k, *moves), F)
    return Case(dout, numbers(rng, *shape), numbers(rng, k, k, C, F), *moves, edge=edge)


CONV_BACKWARD = Exercise(
    "conv_backward",
    "16",
    conv_backward,
    lambda rng: [
        Case(
            DOUT.reshape(1, 2, 2, 1), PICTURE.reshape(1, 3, 3, 1), FILTER.reshape(2, 2, 1, 1), 1, 0
        ),
        backward_case(rng, (2, 4, 5, 3), 2, 6, 1, 0),
        backward_case(rng, (2, 3, 4, 2), 3, 5, 1, 1, edge="padding"),
        backward_case(rng, (1, 2, 3, 1), 4, 2, 1, 3, edge="more padding than picture"),
        backward_case(rng, (1, 5, 7, 2), 3, 4, 2, 0, edge="a stride of 2"),
        backward_case(rng, (2, 7, 4, 1), 2, 3, 3, 2, edge="a stride that leaves pixels over"),
    ],
    hints=[
        "Start with zeros in the shape of the padded pictures, and loop over the places, as in "
        "`patches`. There you read a slice. Here you add to the same slice.",
        "At one place, dout[:, r, c] is (N, F). Take it back through the affine layer, whose "
        "weights are W as a matrix, and you have the gradient of the patch. Reshape that to "
        "(N, k, k, C).",
        "Last, cut off the border. Take care when the padding is 0: the slice [0:-0] is empty.",
    ],
)


def stamp_by(
    dout: Array,
    x: Array,
    W: Array,
    stride: int,
    padding: int,
    join: Function = np.add,
    turn: int = 1,
    move: Function = lambda stride: stride,
    crop: Function = lambda p, size: slice(p, p + size),
) -> Array:
    """dx place by place, with each decision open, so that each can be got wrong."""
    k, step = len(W), move(stride)
    dx = np.pad(0 * x, [(0, 0), (padding, padding), (padding, padding), (0, 0)])
    for r, c in np.ndindex(dout.shape[1:3]):
        patch = dx[:, r * step : r * step + k, c * step : c * step + k]
        patch[:] = join(patch, np.einsum("nf,ijcf->nijc", dout[:, r, c], W[::turn, ::turn]))
    return dx[:, crop(padding, x.shape[1]), crop(padding, x.shape[2])]


CONV_BACKWARD.mistake(
    "overlaps overwritten",
    "Where patches overlap, a pixel keeps only the last share that you give it. It reached the "
    "loss through every one of those patches, so the shares must be added: use +=.",
    join=[lambda old, new: new],
)(stamp_by)

CONV_BACKWARD.mistake(
    "filter flipped on the way back",
    "You turn the filter round. That belongs to another method, which slides it over dout. When "
    "you add a copy to each patch, it lies just as it did on the way forwards.",
    turn=[-1],
)(stamp_by)

CONV_BACKWARD.mistake(
    "stride forgotten on the way back",
    "This is right for a stride of 1. Each share must go back to the pixels that its patch came "
    "from, and those patches were a stride apart.",
    move=[lambda stride: 1],
)(stamp_by)

CONV_BACKWARD.mistake(
    "border not cut off",
    "This is right without padding. With it, dx is the middle of the padded gradient: the border "
    "was no part of x, so cut it off on all four sides.",
    crop=[lambda p, size: slice(None), lambda p, size: slice(size)],
)(stamp_by)

CONV_BACKWARD.mistake(
    "empty slice with no padding",
    "With a padding of 0, the slice [padding:-padding] is [0:0], which is empty. End the slice at "
    "the padding plus the picture's size instead.",
    crop=[lambda p, size: slice(p, -p)],
)(stamp_by)


def untied(rng: np.random.Generator, *shape: int) -> Array:
    """Numbers of both signs that all differ."""
    count = int(np.prod(shape))
    return (rng.permutation(count).reshape(shape) - count // 2) / 4


MAX_POOL = Exercise(
    "max_pool",
    "16",
    max_pool,
    lambda rng: [
        Case(untied(rng, 1, 4, 4, 1), 2),
        Case(untied(rng, 2, 6, 9, 4), 3),
        Case(-1 - abs(numbers(rng, 1, 2, 4, 2)), 2, edge="only negative numbers"),
        Case(untied(rng, 2, 5, 7, 3), 2, edge="a size that does not divide the picture's"),
    ],
    hints=[
        "blocks(x, size) has six axes. Which two of them run within a block?",
        "Take the maximum over both. `axis` may be a tuple. If you do one at a time, remember "
        "that the later axes are renumbered once an axis has gone.",
    ],
)


def pool_by(x: Array, size: int, rule: Function) -> Array:
    return rule(blocks(x, size))


MAX_POOL.mistake(
    "pooled across the blocks",
    "You take the maximum over the axes that say which block, and keep those that run within a "
    "block. It should be the other way round.",
    rule=[lambda b: b.max(axis=(1, 3))],
)(pool_by)

MAX_POOL.mistake(
    "channels pooled",
    "You have taken the maximum over the channels. Once axis 2 has gone, what was axis 4 is axis "
    "3. Each channel is pooled by itself.",
    rule=[lambda b: b.max(axis=2).max(axis=4), lambda b: b.max(axis=(2, 4, 5))],
)(pool_by)

MAX_POOL.mistake(
    "maximum starts from zero",
    "A block of negative numbers gives you 0, which is not one of them. Start the search from the "
    "block's first entry, or let .max do it.",
    rule=[lambda b: b.max(axis=(2, 4), initial=0)],
)(pool_by)


def pooled_case(rng: np.random.Generator, x: Array, size: int, edge: str = "") -> Case:
    out = blocks(x, size).max(axis=(2, 4))
    return Case(numbers(rng, *out.shape), x, out, size, edge=edge)


MAX_POOL_BACKWARD = Exercise(
    "max_pool_backward",
    "16",
    max_pool_backward,
    lambda rng: [
        pooled_case(rng, untied(rng, 1, 4, 4, 1), 2),
        pooled_case(rng, untied(rng, 2, 6, 9, 4), 3),
        pooled_case(rng, np.array([1.0, 5, 5, 5]).reshape(1, 2, 2, 1), 2, "a tie"),
        pooled_case(rng, np.sign(numbers(rng, 2, 6, 3, 4)), 3, "many ties"),
        pooled_case(rng, untied(rng, 2, 5, 7, 3), 2, "a size that does not divide the picture's"),
    ],
    hints=[
        "Loop over the positions (i, j) within a block. blocks(x, size)[:, :, i, :, j] is that "
        "position of every block, and has the shape of `out`. Where the two are equal, it won.",
        "`blocks` gives a view. So start dx as zeros, and what you assign to the same part of "
        "blocks(dx, size) lands in dx.",
        "For ties, keep a mask of the blocks that have not yet found a winner. A position wins "
        "only in those, and then takes them off the mask.",
    ],
)


def route_by(dout: Array, x: Array, out: Array, size: int, share: Function) -> Array:
    """`share` is given each block's mask of largest entries, in reading order on the last axis."""
    dx, largest = np.zeros(x.shape), blocks(x, size).transpose(0, 1, 3, 5, 2, 4)
    shares = dout[..., None] * share(largest.reshape(*out.shape, -1) == out[..., None])
    blocks(dx, size)[:] = shares.reshape(largest.shape).transpose(0, 1, 4, 2, 5, 3)
    return dx


MAX_POOL_BACKWARD.mistake(
    "every tied entry wins",
    "This is right until there is a tie. Then you give the whole gradient to each of the tied "
    "entries, and more goes back than came in. Only the first of them should get it.",
    share=[lambda won: won],
)(route_by)

MAX_POOL_BACKWARD.mistake(
    "tie settled another way",
    "This is right but for ties, and your way with them is reasonable. The convention here is "
    "that the first in reading order takes all of the gradient.",
    share=[
        lambda won: won / won.sum(axis=-1, keepdims=True),
        lambda won: won & (won.cumsum(axis=-1) == won.sum(axis=-1, keepdims=True)),
    ],
)(route_by)

MAX_POOL_BACKWARD.mistake(
    "losers get a gradient",
    "You give a gradient to the whole block. Raise an entry that is not the largest by a little: "
    "does the maximum change?",
    share=[lambda won: np.ones(won.shape), lambda won: np.ones(won.shape) / won.shape[-1]],
)(route_by)


def receptive_field(layers: list[tuple[int, int]]) -> int:
    """How many pixels across one last unit can see. Each layer is (k, stride), first to last."""
    field = 1
    for k, stride in reversed(layers):
        field = (field - 1) * stride + k
    return field


RECEPTIVE_FIELD = Exercise(
    "receptive_field",
    "16",
    receptive_field,
    lambda rng: [
        Case([(3, 1), (2, 2), (3, 1)]),
        Case([(3, 1), (3, 1)]),
        Case([(4, 2), (3, 1), (2, 2), (5, 1)]),
        Case([(int(k), int(rng.integers(1, k + 1))) for k in rng.integers(2, 6, 5)]),
        Case([(5, 3)], edge="a single layer"),
    ],
    hints=[
        "Draw rows of dots, for the layers (3, 1), (2, 2) and (3, 1). Mark one unit at the top, "
        "then all that it reads in the row below, and so on down.",
        "If n neighbouring units of a layer are marked, how many of its inputs do they cover? The "
        "first covers k, and each of the others adds a little.",
    ],
)


@RECEPTIVE_FIELD.mistake(
    "strides ignored",
    "This is right if every stride is 1. After a stride of 2, neighbouring units are two pixels "
    "apart, so every later filter reaches twice as far.",
)
def without_strides(layers: list[tuple[int, int]]) -> int:
    return 1 + sum(k - 1 for k, _ in layers)


@RECEPTIVE_FIELD.mistake(
    "layers taken from the wrong end",
    "Your rule is right for going from a layer's outputs down to its inputs. So it has to start "
    "at the last layer, and you start at the first.",
)
def from_the_first(layers: list[tuple[int, int]]) -> int:
    strides = [stride for _, stride in layers]
    return 1 + sum((k - 1) * int(np.prod(strides[i + 1 :])) for i, (k, _) in enumerate(layers))


@RECEPTIVE_FIELD.mistake(
    "each layer's own stride",
    "A layer's stride does not widen what one of its own units reads. It spreads its units apart, "
    "which widens the reach of every later layer. And two strides of 2 spread them by 4.",
)
def by_own_stride(layers: list[tuple[int, int]]) -> int:
    return 1 + sum((k - 1) * stride for k, stride in layers)


@RECEPTIVE_FIELD.mistake(
    "overlaps counted twice",
    "You multiply the filters' sizes, as if neighbouring patches never overlapped. Two layers of "
    "3 with a stride of 1 see 5 pixels, and not 9.",
)
def multiplied(layers: list[tuple[int, int]]) -> int:
    return int(np.prod([k for k, _ in layers]))


def average_pool_backward(dout: Array, x: Array, size: int) -> Array:
    """dx, where each block of x was replaced by its mean. A ragged edge was left out."""
    dx = np.zeros(x.shape)
    blocks(dx, size)[:] = dout[:, :, None, :, None] / size**2
    return dx


AVERAGE_POOL_BACKWARD = Exercise(
    "average_pool_backward",
    "16",
    average_pool_backward,
    lambda rng: [
        Case(numbers(rng, 1, 2, 2, 1), numbers(rng, 1, 4, 4, 1), 2),
        Case(numbers(rng, 2, 2, 3, 4), numbers(rng, 2, 6, 9, 4), 3),
        Case(numbers(rng, 2, 2, 3, 3), numbers(rng, 2, 5, 7, 3), 2, edge="a ragged edge"),
    ],
    hints=[
        "Raise one of four numbers by 0.01. How far does their mean rise? And if the number is in "
        "no block?",
        "Every entry of a block gets the same share of that block's dout. You can loop over the "
        "positions within a block, as for max pooling.",
    ],
)


def spread_by(
    dout: Array, x: Array, size: int, power: int = 2, whole: bool = True, tiled: bool = False
) -> Array:
    dx = np.tile(dout, (1, size, size, 1)) if tiled else dout.repeat(size, 1).repeat(size, 2)
    edges = [(0, full - part) for full, part in zip(x.shape, dx.shape, strict=True)]
    return (np.pad(dx, edges) if whole else dx) / size**power


AVERAGE_POOL_BACKWARD.mistake(
    "block's entries miscounted",
    "The gradient goes to the right entries, but is too large. A mean divides by the number of "
    "entries in a block, and a block is a square.",
    power=[0, 1],
)(spread_by)

AVERAGE_POOL_BACKWARD.mistake(
    "ragged edge missing from dx",
    "dx must have the shape of x. The entries that were in no block still have a gradient, and "
    "it is zero.",
    whole=[False],
)(spread_by)

AVERAGE_POOL_BACKWARD.mistake(
    "whole map repeated",
    "You lay copies of the whole of dout side by side, as np.tile does. It is each entry that "
    "should be repeated, over its own block.",
    tiled=[True],
)(spread_by)
