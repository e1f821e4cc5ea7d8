import numpy as np
import pytest

from course_lib import Centering, Projection, TwoLayerNet, labs, load
from course_tools.labs.inside_drawings import HIDDEN, PICTURE
from course_tools.plots.drawing import Text, number


@pytest.fixture(scope="module")
def preprocess(digits):
    return Centering.fit(digits.train.X, scale=1 / 255)


def some_net(H=16, activation="relu", D=784):
    net = TwoLayerNet(D, H, 10, activation, dtype=np.float64)
    net.params["b1"][:] = np.linspace(-0.2, 0.3, H)
    return net


def row(hand, name):
    """The ten numbers that follow a row's name in the unit's table."""
    start = len(hand.texts) - hand.texts[::-1].index(name)
    return [float(text.replace("−", "-")) for text in hand.texts[start : start + 10]]


@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
def test_what_is_shown_at_each_stage_is_what_the_net_works_out(use, digits, preprocess, activation):
    net = some_net(activation=activation)
    hand = use(labs.inside_the_net(net, preprocess, digits, backward=True))
    hand.press("Another picture")
    X, y = preprocess(digits.val.X[1:2]), digits.val.y[1:2]
    hand.choose("Unit", j := int(net.forward(X)[2].argmax()))
    (_, (z,), (h,), (scores,)), (loss, grads) = net.forward(X), net.loss(X, y)
    W2, p = net.params["W2"], np.exp(scores) / np.exp(scores).sum()

    def close(values):
        return pytest.approx(values, abs=0.051)

    assert f"loss is {number(loss)}" in hand.caption and f"{p.max():.1%}" in hand.texts
    assert any(text.startswith("z:") and text.endswith(number(z[j])) for text in hand.texts)
    assert row(hand, "vote") == close(h[j] * W2[j])
    hand.press("Step back")
    dscores = p - np.eye(10)[y[0]]
    assert row(hand, "dscores") == close(dscores)
    hand.press("Step back")
    assert row(hand, "dW2") == close(grads["W2"][j])
    assert hand.caption.endswith(f"{number(grads['W2'][j, y[0]])}.")
    hand.press("Step back")
    assert hand.caption.endswith(f"dh ≈ {number(W2[j] @ dscores)}.")
    hand.press("Step back")
    assert hand.caption.endswith(f"{number(grads['b1'][j])}.")
    assert hand.texts.count("✕") == (np.sum(z < 0) if activation == "relu" else 0)
    hand.press("Step back", "Step back")
    shown = np.frombuffer(hand.images[-1]["rgba"], np.uint8).reshape(784, 4)[:, :3].mean(axis=1)
    assert np.corrcoef(shown, grads["W1"][:, j])[0, 1] > 0.95
    hand.press(*["Step forward"] * 6)
    assert "the loss is" in hand.caption


@pytest.mark.parametrize("H", [1, 16, 50])
def test_a_click_on_a_unit_chooses_it_at_any_width(use, digits, preprocess, H):
    hand = use(labs.inside_the_net(some_net(H), preprocess, digits))
    hand.choose("Unit", H - 1)
    drawn = [s for s in hand.lab.drawings[0].shapes if isinstance(s, Text) and s.x == HIDDEN]
    assert len(drawn) == min(H, 20) and drawn[-1].words == str(H - 1)
    for unit in drawn[-1], drawn[0]:
        hand.drag((unit.x, unit.y + 5), pad=(0, 1))
        assert f"Unit {unit.words}: its weighted sum" in hand.texts


def test_picking_and_drawing(use, digits, preprocess):
    net = some_net()
    hand = use(labs.inside_the_net(net, preprocess, digits, backward=True))
    hand.choose("Digit", 7)
    first = hand.experiment.picked
    hand.press("Another picture")
    assert "The label is 7" in hand.caption and "true 7" in hand.caption
    assert hand.experiment.picked > first
    hand.choose("Digit", "mistakes")
    label = digits.val.y[hand.experiment.picked]
    assert f"The label is {label}." in hand.caption and f"reads {label}," not in hand.caption
    x, y = PICTURE[:2]
    hand.drag((x + 70, y + 20), (x + 70, y + 120))
    inked = hand.experiment.image()[:, :, 0].nonzero()
    assert np.ptp(inked[1]) < 5 < 17 < np.ptp(inked[0]) and "This is" not in hand.caption
    hand.press("Clear")
    assert "blank" in hand.caption


def test_inputs_need_not_be_pixels(use, digits):
    hand = use(labs.inside_the_net(some_net(D=9), Projection.fit(digits.val.X[:99], 9), digits))
    assert "Add up the 9 products, and then the bias:" in hand.texts


def test_what_does_not_fit_is_refused(digits, preprocess):
    with pytest.raises(ValueError, match="made for MNIST"):
        labs.inside_the_net(some_net(D=100), preprocess, digits)
    with pytest.raises(TypeError, match="digits"):
        labs.inside_the_net(some_net(), preprocess, load("fashion-sample"))
    with pytest.raises(TypeError, match="TwoLayerNet"):
        labs.inside_the_net(digits, preprocess, digits)
