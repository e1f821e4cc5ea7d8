"""The two drawings of the inside-the-net lab: the whole net, and one hidden unit close up."""

from enum import IntEnum

import numpy as np

from course_lib.nn import Array
from course_tools.labs.arithmetic import equation, plus, times
from course_tools.labs.passes import Passes
from course_tools.plots.drawing import Drawing, Outline, number
from course_tools.plots.style import BLUE, GRID, INK, MUTED, ORANGE, PAPER, RED

HEIGHT, TOP, SPAN = 462, 46, 384  # of both drawings; where the columns start, and their length
PICTURE, UNITS = (2, 166, 144, 144), (160, TOP, 150, SPAN)
TILES, HIDDEN, OUTPUTS = 192, 232, 352  # the x of each column
MOST_UNITS = 20  # drawn at once
POSITIVE, NEGATIVE = ORANGE, BLUE  # the hues of a picture of weights


class Stage(IntEnum):
    """The last thing to have been worked out."""

    FORWARD = 0
    DSCORES = 1
    DW2 = 2
    DH = 3
    DZ = 4
    DW1 = 5


def visible_units(chosen: int, H: int) -> range:
    """A wide layer is shown a part at a time."""
    first = max(min(chosen - chosen % MOST_UNITS, H - MOST_UNITS), 0)
    return range(first, min(first + MOST_UNITS, H))


def unit_at(y: float, chosen: int, H: int) -> int:
    units = visible_units(chosen, H)
    return units[int(np.abs(_levels(len(units)) - y).argmin())]


def _levels(count: int) -> Array:
    return TOP + SPAN * (np.arange(count) + 0.5) / count


def draw_net(passes: Passes, chosen: int, stage: Stage) -> Drawing:
    page, units = Drawing(450, HEIGHT), visible_units(chosen, len(passes.h))
    page.heading(2, 140, "Input x")
    page.text(2, 156, "784 pixels", MUTED, 11)
    page.text(2, 323, "Draw on it, if you like", MUTED, 11)
    for unit, y in zip(units, _levels(len(units)), strict=True):
        fan = [(148, PICTURE[1] + 20), (TILES - 12, y), (148, PICTURE[1] + PICTURE[3] - 20)]
        page.area(fan, MUTED, 0.3 if unit == chosen else 0.035)

    wires, meaning = passes.votes, "votes, h × W2"
    if stage == Stage.DW2:
        wires, meaning = passes.dW2, "dW2"
    elif stage >= Stage.DH:
        wires, meaning = passes.dh_terms, "W2 × dscores"
    _wires(page, wires, units, chosen)
    _hidden_units(page, passes, units, chosen, stage)
    _outputs(page, passes, stage)
    for x, colour, words in (2, POSITIVE, "positive"), (80, NEGATIVE, "negative"):
        page.dots([x + 6, HEIGHT - 14], colour, 6, ring=0)
        page.text(x + 16, HEIGHT - 14, words, MUTED)
    colour = RED if stage >= Stage.DW2 else MUTED
    page.text((HIDDEN + OUTPUTS) / 2, HEIGHT - 14, f"wires: {meaning}", colour, 12, "middle")
    return page


def _wires(page: Drawing, values: Array, units: range, chosen: int) -> None:
    """Thicker for a larger value, and in full colour from the chosen unit."""
    sizes = np.round(6 * values / (np.abs(values).max() or 1))
    groups: dict[tuple[bool, float], list[Array]] = {}  # wires that look alike make one shape
    for unit, y in zip(units, _levels(len(units)), strict=True):
        for size, end in zip(sizes[unit], _levels(10), strict=True):
            wire = np.array([(HIDDEN, y), (OUTPUTS, end)])
            groups.setdefault((unit == chosen, size), []).append(wire)
    for (bold, size), lines in sorted(groups.items()):
        colour = _colour(size) if size else MUTED
        opacity = (1 if size else 0.5) if bold else (0.3 if size else 0.07)
        page.shapes.append(Outline(lines, colour, 0.6 + 0.5 * abs(size), opacity=opacity))


def _hidden_units(page: Drawing, passes: Passes, units: range, chosen: int, stage: Stage) -> None:
    H, values, name = len(passes.h), passes.h, "Hidden h"
    if stage >= Stage.DH:
        values, name = (
            (passes.dh, "Gradient dh") if stage == Stage.DH else (passes.dz, "Gradient dz")
        )
    which = f"{H} unit{'s' * (H > 1)}" if H <= MOST_UNITS else f"{units[0]}–{units[-1]} of {H:,}"
    pictures = "dW1" if stage == Stage.DW1 else "W1"
    page.heading(TILES - 30, 12, name, RED if stage >= Stage.DH else INK)
    page.text(TILES - 30, 29, f"{which}, with {pictures}", MUTED, 11)
    radius = min(SPAN / len(units) / 2 - 1, 11)
    largest = np.abs(values).max() or 1
    for unit, y in zip(units, _levels(len(units)), strict=True):
        weights = (passes.dW1 if stage == Stage.DW1 else passes.W1)[:, unit]
        if len(weights) == 28 * 28:
            box = TILES - radius, y - radius, 2 * radius, 2 * radius
            page.image(weights.reshape(28, 28), box, smooth=True)
        page.line([(TILES + radius, y), (HIDDEN, y)], MUTED, opacity=0.5)
        _circle(page, HIDDEN, y, radius, values[unit] / largest, unit == chosen)
        blocked = stage >= Stage.DZ and passes.slope[unit] == 0
        words, colour = ("✕", RED) if blocked else (str(unit), INK if values[unit] else MUTED)
        page.text(HIDDEN, y, words, colour, 11 if unit < 100 else 8, "middle", unit == chosen)


def _outputs(page: Drawing, passes: Passes, stage: Stage) -> None:
    backward, left = stage >= Stage.DSCORES, OUTPUTS + 20
    page.heading(
        OUTPUTS - 14, 12, "dscores" if backward else "Probability p", RED if backward else INK
    )
    page.text(
        OUTPUTS - 14, 29, f"for a true {passes.label}" if backward else "10 digits", MUTED, 11
    )
    values = passes.dscores if backward else passes.p
    for digit, (value, y) in enumerate(zip(values, _levels(10), strict=True)):
        marked = bool(digit == (passes.label if backward else passes.p.argmax()))
        _circle(page, OUTPUTS, y, 14, value, marked)
        page.text(OUTPUTS, y, str(digit), INK, 14, "middle", marked)
        page.box(left, y + 3, 64, 7, GRID)
        page.box(left, y + 3, 64 * abs(value), 7, _colour(value))
        words = _fixed(value, 3) if backward else f"{value:.1%}"
        page.text(left, y - 6, words, INK if marked else MUTED, 12, bold=marked)


def _circle(page: Drawing, x: float, y: float, radius: float, level: float, marked: bool) -> None:
    """A unit that is lit in proportion to `level`, which runs from −1 to 1."""
    box = x - radius, y - radius, 2 * radius, 2 * radius
    page.box(*box, PAPER, radius=radius)
    page.box(*box, _colour(level), radius=radius, opacity=round(0.7 * float(abs(level)) ** 0.7, 2))
    page.box(*box, None, INK if marked else MUTED, radius, 2.5 if marked else 0.8)


def draw_unit(passes: Passes, j: int, stage: Stage) -> Drawing:
    page = Drawing(370, HEIGHT)
    page.box(8, 1, 360, HEIGHT - 4, None, GRID, radius=10, thickness=1.5)
    if stage < Stage.DZ:
        _weighted_sum(page, passes, j)
    else:
        _gradient_of_the_sum(page, passes, j, stage)
    rows = {"W2": passes.W2[j], "vote": passes.votes[j]}
    title = f"Its votes: h × W2, with h ≈ {number(passes.h[j])}"
    if stage == Stage.DSCORES:
        rows = {"p": passes.p, "one-hot": np.eye(10)[passes.label], "dscores": passes.dscores}
        title = "dscores = p − one-hot"
    elif stage == Stage.DW2:
        rows = {"dscores": passes.dscores, "dW2": passes.dW2[j]}
        title = f"Its row of dW2: h × dscores, with h ≈ {number(passes.h[j])}"
    elif stage >= Stage.DH:
        rows = {"W2": passes.W2[j], "dscores": passes.dscores, "product": passes.dh_terms[j]}
        title = f"The products add up to dh ≈ {number(passes.dh[j])}"
    page.heading(20, 250, title, RED if stage else INK)
    _table(page, rows)
    return page


def _weighted_sum(page: Drawing, passes: Passes, j: int) -> None:
    w, z = passes.W1[:, j], float(passes.z[j])
    page.heading(20, 20, f"Unit {j}: its weighted sum")
    _product(page, {"input x": passes.x, "its weights": w, "products": passes.x * w})
    bias = float(passes.b1[j])
    page.text(20, 176, f"Add up the {len(w):,} products, and then the bias:", MUTED)
    page.text(20, 196, f"z:  {plus(z - bias, bias)}", INK, 14)
    output = equation(passes.activation, [z], [float(passes.slope[j])], float(passes.h[j]))
    page.text(20, 217, f"h:  {output}" + ", so it is off" * bool(passes.h[j] == 0), INK, 14)


def _gradient_of_the_sum(page: Drawing, passes: Passes, j: int, stage: Stage) -> None:
    page.heading(20, 20, f"Unit {j}: back through its {passes.activation}", RED)
    result = passes.dW1[:, j] if stage == Stage.DW1 else None
    _product(page, {"input x": passes.x, "dz": passes.dz[j], "its dW1": result})
    page.text(
        20, 176, f"At z ≈ {number(passes.z[j])} the slope is {number(passes.slope[j])}.", MUTED
    )
    page.text(20, 196, f"dz:  {times(passes.dh[j], passes.slope[j])}", INK, 14)


def _product(page: Drawing, parts: dict[str, Array | None]) -> None:
    """a × b = c, where each is a picture or a number, or is not known yet."""
    for i, (name, values) in enumerate(parts.items()):
        box = x, y, side, _ = 20 + 119 * i, 38, 98, 98
        if values is not None and values.ndim:
            # Inputs that are not pixels, as after a projection, are shown as stripes.
            page.image(values.reshape(28 if values.size == 28 * 28 else 1, -1), box)
        else:
            page.box(*box, GRID, radius=8, opacity=0.5)
            words = "?" if values is None else number(float(values))
            page.text(x + side / 2, y + side / 2, words, INK, 17, "middle")
        page.text(x + side / 2, y + side + 12, name, MUTED, 12, "middle")
        if i:
            page.text(x - 10.5, y + side / 2, "×="[i - 1], INK, 17, "middle")


def _table(page: Drawing, rows: dict[str, Array]) -> None:
    """A column for each digit, under a bar that shows the last row."""
    xs, zero, last = range(80, 380, 30), 320, [*rows.values()][-1]
    page.line([(66, zero), (362, zero)], MUTED)
    page.text(16, 386, "digit", MUTED, 11)
    for digit, (x, height) in enumerate(zip(xs, 50 * last / (abs(last).max() or 1), strict=True)):
        page.box(x - 9, zero - max(height, 0), 18, abs(height), _colour(height))
        page.text(x, 386, str(digit), INK, 13, "middle", bold=True)
    for row, (name, values) in enumerate(rows.items()):
        y, colour = 406 + 17 * row, INK if values is last else MUTED
        page.text(16, y, name, colour, 11)
        for x, value in zip(xs, values, strict=True):
            # Without its leading zero, a number below 1 has room for one more figure.
            words = _fixed(value, 2).replace("0.", ".") if abs(value) < 0.995 else number(value, 2)
            page.text(x, y, words, colour, 10, "middle")


def _colour(value: float) -> str:
    return POSITIVE if value >= 0 else NEGATIVE


def _fixed(value: float, places: int) -> str:
    return f"{value:z.{places}f}".replace("-", "−")
