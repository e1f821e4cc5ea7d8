import autograd
import autograd.numpy as anp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_lib import Value

# Each operation on Values, beside the same one for autograd. All keep their results moderate.
OPERATIONS = [
    (lambda a, b: a + b,) * 2,
    (lambda a, b: 1 - a - b,) * 2,
    (lambda a, b: 0.5 * a * b,) * 2,
    (lambda a, b: -a / (1 + b**2),) * 2,
    (lambda a, b: 2 / (a * a + 1),) * 2,
    (lambda a, b: (a * a + 1) ** (1 / (b * b + 2)),) * 2,
    (lambda a, b: 2 ** (-a * a),) * 2,
    (lambda a, b: (-a * a).exp(), lambda a, b: anp.exp(-a * a)),
    (lambda a, b: (a * a + 1).log(), lambda a, b: anp.log(a * a + 1)),
    (lambda a, b: (a + 0.123).relu(), lambda a, b: anp.maximum(a + 0.123, 0)),
    (lambda a, b: a.sigmoid(), lambda a, b: 1 / (1 + anp.exp(-a))),
]
steps = st.tuples(st.sampled_from(OPERATIONS), st.integers(0, 20), st.integers(0, 20))


@given(st.lists(steps, min_size=3, max_size=12), st.integers(0, 1000))
def test_random_graphs_match_autograd(program, seed):
    def run(inputs, version):
        nodes = list(inputs)
        for operation, i, j in program:
            nodes.append(operation[version](nodes[i % len(nodes)], nodes[j % len(nodes)]))
        return sum(nodes)

    x = np.random.default_rng(seed).normal(size=3)
    inputs = [Value(number) for number in x]
    output = run(inputs, 0)
    output.backward()
    want, want_grad = autograd.value_and_grad(run)(x, 1)
    assert output.data == pytest.approx(want)
    np.testing.assert_allclose([v.grad for v in inputs], want_grad, rtol=1e-9, atol=1e-12)


def test_a_very_deep_graph_can_go_backward_twice():
    x = total = Value(1.0)
    for _ in range(100_000):
        total = total + x
    for _ in range(2):
        total.backward()
        assert x.grad == 100_001


def test_sigmoid_does_not_overflow():
    assert (Value(-1000).sigmoid().data, Value(1000).sigmoid().data) == (0, 1)


@pytest.mark.parametrize("impossible", [lambda: Value(0).log(), lambda: Value(-2) ** 0.5])
def test_operations_without_a_real_slope_say_so(impossible):
    with pytest.raises(ValueError, match="positive"):
        impossible()
