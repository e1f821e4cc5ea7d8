import numpy as np
import pytest

from benchmarks.textbook import STD, Textbook
from course_lib import SGD, Trainer, TwoLayerNet


def test_the_benchmarks_baseline_takes_the_same_steps_as_the_trainer():
    rng = np.random.default_rng(1)
    X = rng.normal(0, 60, (300, 20))
    data = X, X[:, :4].argmax(axis=1)
    textbook, net = Textbook(20, 7, 4), TwoLayerNet(20, 7, 4, std=STD, dtype=np.float64)
    history = Trainer(net, data, data, SGD(0.01), reg=0.5).run(100)
    assert history.loss == pytest.approx([textbook.step(*data, 0.01, 0.5) for _ in range(100)])
    assert history.loss[-1] < history.loss[0] - 0.01
    for name, value in net.params.items():
        np.testing.assert_allclose(value, getattr(textbook, name), atol=1e-10)
