"""A `Value` graph as a picture: inputs on the left, the result on the right (lesson 05)."""

from collections.abc import Container, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from course_lib.nn.graph import Value, topological_order
from course_tools.plots.drawing import Drawing, number
from course_tools.plots.style import BLUE, INK, MUTED, PAPER

if TYPE_CHECKING:
    from course_tools.plots.canvas import NotebookFigure

MAX_NODES, MAX_COLUMNS = 80, 16
CARD_WIDTH, CARD_HEIGHT, COLUMN, ROW = 78, 64, 104, 82
# A green and a red that are deeper than the charts' own, so that small figures can be read.
VALUE_COLOUR, GRADIENT_COLOUR = "#00794f", "#c62828"

# A node in a column: its own card, or its wire passing through on the way to a later column.
Stop = tuple[Value, int]


def graph(value: Value, gradients: bool = True) -> "NotebookFigure":  # noqa: UP037
    """Draw everything that `value` was made from: values in green, and gradients in red."""
    from course_tools.plots.painting import paint  # the graph lab does without matplotlib

    order = drawable_order(value)
    grads = {node: node.grad for node in order} if gradients else None
    return paint([draw_graph(order, set(order), grads)])


def drawable_order(value: Value) -> list[Value]:
    """The graph's nodes, each after its inputs. Refuses a huge graph without reading it all."""
    if not isinstance(value, Value):
        raise TypeError(f"A graph is drawn from the Value that ends it, not from {value!r}.")
    seen = layer = {value}
    for _ in range(MAX_COLUMNS):
        layer = {source for node in layer for source in node.inputs}
        seen = seen | layer
        if len(seen) > MAX_NODES:
            break
    if layer or len(seen) > MAX_NODES:
        raise ValueError(
            f"This graph is too big to draw legibly: the limit is {MAX_NODES} nodes, and "
            f"{MAX_COLUMNS} from end to end. Draw a Value from earlier in the calculation."
        )
    return topological_order(value)


def layout(order: list[Value]) -> tuple[dict[Value, int], dict[Stop, float]]:
    """Each node's column, counted back from the result, and the row of every stop."""
    column = dict.fromkeys(order, 0)
    for node in reversed(order):
        for source in node.inputs:
            column[source] = max(column[source], column[node] + 1)

    rows: dict[Stop, float] = {(order[-1], 0): 0.0}
    for c in range(1, max(column.values()) + 1):
        targets: dict[Value, list[float]] = {}  # the rows that are level with whatever it feeds
        for node, row in [(node, row) for (node, at), row in rows.items() if at == c - 1]:
            sources = node.inputs if column[node] == c - 1 else (node,)
            for i, source in enumerate(sources):
                targets.setdefault(source, []).append(row + i - (len(sources) - 1) / 2)
        nodes = sorted(targets, key=lambda node: float(np.mean(targets[node])))
        ideal = np.array([np.mean(targets[node]) for node in nodes])
        # Push neighbours a whole row apart, then move the column back to centre on its targets.
        apart = np.maximum.accumulate(ideal - range(len(nodes))) + range(len(nodes))
        apart -= (apart - ideal).mean()
        rows.update({(node, c): float(row) for node, row in zip(nodes, apart, strict=True)})
    top = min(rows.values())
    return column, {stop: row - top for stop, row in rows.items()}


def draw_graph(
    order: list[Value],
    known: Container[Value],
    grads: Mapping[Value, float] | None,
    active: Value | None = None,
    with_slopes: bool = False,
) -> Drawing:
    """Cards joined by arrows, showing the `known` values and the gradients found so far.

    The `active` node stands out, and `with_slopes` writes its local derivatives on its arrows.
    """
    column, rows = layout(order)
    last = max(column.values())
    width = max(last * COLUMN + CARD_WIDTH + 6, 290)
    page = Drawing(width, max(rows.values()) * ROW + CARD_HEIGHT + 60)
    page.description = f"A computational graph of {len(order)} nodes"

    def corner(node: Value, c: int) -> tuple[float, float]:
        return width / 2 + (last / 2 - c) * COLUMN - CARD_WIDTH / 2, 20 + rows[node, c] * ROW

    slopes = []
    for node in order:
        x, y = corner(node, column[node])
        for i, source in enumerate(node.inputs):
            stops = [corner(source, c) for c in range(column[source], column[node], -1)]
            middles = [(left, top + CARD_HEIGHT / 2) for left, top in stops]
            end = (x - 7, y + CARD_HEIGHT * (i + 1) / (len(node.inputs) + 1))
            wire = _wire([*middles, end])
            colour, thickness = (BLUE, 2.6) if node is active else (MUTED, 1.3)
            page.line(wire, colour, thickness)
            page.area([(x, end[1]), (x - 8, end[1] - 4), (x - 8, end[1] + 4)], colour)
            if node is active and with_slopes:
                # The gap is too narrow for a label, so it goes above or below the cards' figures.
                level = y + CARD_HEIGHT + 9 if i else y - 9
                slopes.append((x - (COLUMN - CARD_WIDTH) / 2, level, node.slopes[i]))
    for node in order:
        x, y = corner(node, column[node])
        _card(page, x, y, node, node is active)
        value = number(node.data) if node in known else "?"
        _write(page, x, y + (41 if grads is None else 33), value, VALUE_COLOUR, 15)
        if grads is not None and node in grads:
            _write(page, x, y + 52, "∂ " + number(grads[node]), GRADIENT_COLOUR, 15)
    for x, y, slope in slopes:
        label = "×" + number(slope)
        page.box(x - 3.8 * len(label) - 4, y - 9, 7.6 * len(label) + 8, 18, PAPER, BLUE, 9)
        page.text(x, y, label, INK, 13, "middle")
    if active:
        page.focus = corner(active, column[active])[0]

    page.text(4, page.height - 10, "value", VALUE_COLOUR, 13)
    if grads is not None:
        page.text(56, page.height - 10, "∂ gradient", GRADIENT_COLOUR, 13)
    page.text(142, page.height - 10, "(to three figures)", MUTED, 12)
    return page


def _card(page: Drawing, x: float, y: float, node: Value, active: bool) -> None:
    """The frame, and a heading: the node's name and the operation that made it."""
    page.box(x, y, CARD_WIDTH, CARD_HEIGHT, PAPER, radius=7)
    if node.inputs:
        page.box(x, y, CARD_WIDTH, CARD_HEIGHT, MUTED, radius=7, opacity=0.12)
    page.box(x, y, CARD_WIDTH, CARD_HEIGHT, None, BLUE if active else MUTED, 7, 3 if active else 1)
    name = node.name if len(node.name) <= 12 else node.name[:11] + "…"
    if node.op and name:
        _write(page, x, y - 8, name, INK, 13, bold=True)
    if node.op or name:
        _write(page, x, y + 14, node.op or name, INK, 15, bold=True)
    else:
        _write(page, x, y + 14, "number", MUTED, 12)


def _write(
    page: Drawing, x: float, y: float, words: str, colour: str, size: float, bold: bool = False
) -> None:
    """Centred on the card whose left edge is x, and shrunk if need be to fit it."""
    size = min(size, (108 if bold else 122) / len(words))
    page.text(x + CARD_WIDTH / 2, y, words, colour, size, "middle", bold)


def _wire(stops: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """A line that runs level behind each stop, and bends smoothly in the gap after it."""
    t = np.linspace(0, 1, 13)
    points: list[tuple[float, float]] = []
    for (x0, y0), (x1, y1) in pairwise(stops):
        x0 += CARD_WIDTH
        points += zip(x0 + (x1 - x0) * t, y0 + (y1 - y0) * t * t * (3 - 2 * t), strict=True)
    return points
