import math
import re
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import Value, labs, plots
from course_lib.nn.graph import topological_order
from course_tools.plots.graphs import GRADIENT_COLOUR, VALUE_COLOUR, layout

NUMBERS = dict(w0=2, x0=-1, w1=-3, x1=-2, w2=-3)


def neuron(w0, x0, w1, x1, w2):
    return 1 / (1 + (-(w0 * x0 + w1 * x1 + w2)).exp())


@st.composite
def graphs(draw):
    """A function of a and b whose nodes are freely shared."""
    steps = draw(st.lists(st.tuples(*[st.integers(0, 99)] * 3), min_size=1, max_size=10))

    def f(a, b):
        nodes = [a, b]
        for op, i, j in steps:
            x, y = nodes[i % len(nodes)], nodes[-1 - j % 2]
            nodes.append([x + y, x - y, x * y, y.sigmoid()][op % 4])
        return nodes[-1]

    return f


def test_the_figure_has_values_in_green_and_gradients_in_red():
    f = neuron(**{name: Value(x, name=name) for name, x in NUMBERS.items()})
    f.backward()
    texts = [(text.get_text(), text.get_color()) for text in plots.graph(f).axes[0].texts]
    at = [words for words, _ in texts].index("x1")
    assert texts[at + 1 : at + 3] == [("−2", VALUE_COLOUR), ("∂ −0.59", GRADIENT_COLOUR)]
    assert GRADIENT_COLOUR not in [text.get_color() for text in plots.graph(f, False).axes[0].texts]


@given(graphs())
def test_arrows_run_rightwards_and_no_card_covers_another_or_a_wire(f):
    order = topological_order(f(Value(1), Value(2)))
    column, rows = layout(order)
    for node in order:
        for source in node.inputs:
            assert column[source] > column[node]
            assert all((source, c) in rows for c in range(column[source], column[node], -1))
    for one, other in combinations(rows, 2):
        assert one[1] != other[1] or abs(rows[one] - rows[other]) > 0.999


def test_a_graph_too_deep_or_too_wide_is_refused():
    deep, wide = Value(0), [Value(i) for i in range(64)]
    for _ in range(100_000):
        deep = -deep
    while len(wide) > 1:
        wide = [a + b for a, b in zip(wide[::2], wide[1::2], strict=True)]
    for value in deep, wide[0]:
        with pytest.raises(ValueError, match="too big to draw"):
            plots.graph(value)


def test_stepping_forward_and_then_backward(use):
    hand = use(labs.graph(neuron, **NUMBERS))
    assert hand.texts.count("?") == 8
    hand.press("Next")
    assert "2 × (−1) = −2" in hand.caption and hand.texts.count("?") == 7
    hand.press("Finish the pass")
    assert "0.731" in hand.texts and "∂ 1" not in hand.texts
    hand.press("Next", "Next", "Next", "Next")
    assert "0.368 × (−0.534) ≈ −0.197" in hand.caption
    assert "×0.368" in hand.texts
    hand.press("Finish the pass", "Next")
    hand.choose("x0", 0)
    assert "To w0: 0 × 0.0452 = 0" in hand.caption
    hand.press("Reset", "Back")
    assert hand.texts.count("?") == 8


@given(f=graphs())
def test_the_steps_end_at_the_gradients_that_backward_finds(use, f):
    hand = use(labs.graph(f, a=0.7, b=-1.2))
    hand.press("Finish the pass", "Finish the pass")
    found = {node.name: grad for node, grad in hand.experiment.state()[1].items()}
    a, b = Value(0.7), Value(-1.2)
    f(a, b).backward()
    assert (found.get("a", 0), found.get("b", 0)) == pytest.approx((a.grad, b.grad))


def test_a_shared_input_collects_both_shares(use):
    hand = use(labs.graph(lambda back: back * back, back=3))
    hand.press("Finish the pass", "Finish the pass")
    assert "added to what it had: 3 + 3 = 6" in hand.caption


def test_inputs_with_no_result_are_explained(use):
    hand = use(labs.graph(lambda x: x.log(), x=1))
    hand.choose("x", -1)
    assert "log needs a positive number" in hand.caption
    hand.choose("x", 2)
    hand.press("Next")
    assert "log(2) ≈ 0.693" in hand.caption


def test_a_value_of_the_learners_own_keeps_its_gradient(use):
    outside = Value(3)
    use(labs.graph(lambda a: a * outside, a=2)).press("Finish the pass", "Finish the pass")
    assert outside.grad == 0


def test_a_difference_of_close_numbers_gets_the_figures_that_it_needs(use):
    hand = use(labs.graph(lambda a, b: a + b, a=-12.24, b=12.2))
    hand.press("Next")
    assert "(−12.24) + 12.2 = −0.04" in hand.caption


NUMBER = r"\(?−?[\d.]+(?:e[−+]\d+)?\)?"
EQUATION = re.compile(rf"({NUMBER} [+−×÷] {NUMBER}|exp{NUMBER}) ([=≈]) ({NUMBER})")


@given(st.lists(st.integers(-500, 500), min_size=5, max_size=5))
def test_every_sum_is_true_as_printed(hundredths):
    lab = labs.graph(neuron, **{n: x / 100 for n, x in zip(NUMBERS, hundredths, strict=True)})
    sums = []
    for _ in range(17):
        lab.experiment.next()
        sums += EQUATION.findall(lab.experiment.caption())
    assert len(sums) >= 28
    for left, sign, right in sums:
        worked, printed = (
            eval(side.translate(str.maketrans("−×÷", "-*/")), {"exp": math.exp})
            for side in (left, right)
        )
        last_place = 10 ** (math.floor(math.log10(abs(printed))) - 2) if printed else 0
        assert abs(worked - printed) <= (0.51 if sign == "≈" else 1e-3) * last_place, left
