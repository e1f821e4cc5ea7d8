"""What is drawn must be what its label says."""

import copy
import io
from types import SimpleNamespace

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Text
from PIL import Image

from course_lib import plots
from course_lib.nn.training import History
from course_lib.tuning import Search, Trial, all_settings
from course_tools.plots.canvas import SETTINGS
from course_tools.plots.smoothing import running_mean
from course_tools.plots.trials import heat_maps, ranking, scores_and_margins

HISTORY = History([3.0, 2.0, 1.5, 1.0], [0.1] * 4, [0, 2, 4], [0.1, 0.7, 0.9], [0.2, 0.5, 0.6], 2)


def drawn(ax):
    return {line.get_label(): line.get_xydata().T.tolist() for line in ax.lines}


def shown(fig):
    return Image.open(io.BytesIO(fig._repr_png_())).convert("RGB")


def texts(artists):
    return [text.get_text() for text in artists]


def sheet(fig):
    rgba = np.asarray(fig.axes[0].images[0].get_array())
    return np.where(rgba[:, :, 3:], rgba[:, :, :3], 255)


def smooth(values, window):
    return running_mean(np.arange(len(values) + 1), np.cumsum([0, *values]), window)


def trial(settings, history, diverged=None):
    return Trial(settings, SimpleNamespace(history=history, steps=len(history.loss)), diverged)


def below(fig, caption, pixels=20):
    """The colour of a sheet of images, a little way below a caption."""
    x, y = next(text for text in fig.axes[0].texts if text.get_text() == caption).get_position()
    return sheet(fig)[int(y) + pixels, int(x)]


@pytest.fixture
def search():
    """Accuracy spells out the setting, as 0.WLR; the highest rate diverges at the widest net."""
    trials = []
    for s in all_settings({"width": [2, 1], "lr": [1, 2, 30], "reg": [5, 4]}):
        accuracy = s["width"] / 10 + min(s["lr"], 3) / 100 + s["reg"] / 1000
        history = History([1.0], [1.0], [0, 1], [0.0, 0.9], [0.1, accuracy])
        trials.append(trial(s, history, "why" if s["lr"] * s["width"] == 60 else None))
    return Search(1000, trials)


def test_curves_show_what_their_labels_say():
    loss, accuracy = plots.curves(HISTORY).axes
    assert (loss.get_xlabel(), accuracy.get_xlabel()) == ("step", "epoch")
    assert drawn(loss)["each batch"] == [[1, 2, 3, 4], HISTORY.loss]
    assert drawn(accuracy) == {
        "train": [[0, 1, 2], HISTORY.train_accuracy],
        "validation": [[0, 1, 2], HISTORY.val_accuracy],
    }
    assert len({line.get_linestyle() for line in accuracy.lines}) == 2


def test_compare_shows_each_runs_loss_and_validation_accuracy():
    other = History([5.0, 4.0], [1, 1], [0, 2], [0.3, 0.3], [0.1, 0.4])
    fig = plots.compare({"a": HISTORY, "_b": other})
    loss, accuracy = fig.axes
    assert drawn(loss) == {"a": [[1, 2, 3, 4], HISTORY.loss], "_b": [[1, 2], [5, 4]]}
    assert drawn(accuracy) == {"a": [[0, 2, 4], [0.2, 0.5, 0.6]], "_b": [[0, 2], [0.1, 0.4]]}


@given(st.integers(0, 60), st.integers(0, 30))
def test_the_running_mean_of_a_straight_line_is_that_line(n, window):
    line = 5.0 - 2 * np.arange(n)
    whole = max(n - window, 0)  # at the very end it can only look back
    np.testing.assert_allclose(smooth(line, window)[:whole], line[:whole])


def test_the_running_mean_smooths():
    assert smooth([0, 0, 9, 0, 0, 0], 3).tolist() == [0, 3, 3, 3, 0, 0]


def test_lines_differ_in_more_than_colour():
    ax = plots.lines([1, 10], {"a": [1, 2], "b": [3, 4]}, "h", "error", logx=True).axes[0]
    assert drawn(ax) == {"a": [[1, 10], [1, 2]], "b": [[1, 10], [3, 4]]}
    assert (ax.get_xlabel(), ax.get_xscale(), ax.get_yscale()) == ("h", "log", "linear")
    assert ax.lines[0].get_linestyle() != ax.lines[1].get_linestyle()


def test_bars_carry_their_values_standing_or_lying():
    ax = plots.bars(["a", "b"], [0.25, 0.5], "class", "accuracy", percent=True).axes[0]
    assert [bar.get_height() for bar in ax.patches] == [0.25, 0.5]
    assert texts(ax.texts) == ["25.0%", "50.0%"] and ax.get_ylabel() == "accuracy"
    ax = plots.bars(["a" * 50, "b"], [1200, 3], "class", "count", errors=[5, 1]).axes[0]
    assert [bar.get_width() for bar in ax.patches] == [1200, 3]
    assert texts(ax.get_yticklabels()) == ["a" * 50, "b"] and ax.get_xlabel() == "count"


def test_histograms_show_shares():
    first, second = plots.histograms({"a": [0, 0, 0, 2], "b": [[4, 6]]}, bins=2).axes
    assert first.get_title("left") == "a"
    assert first.patches[0].get_data().values.tolist() == [0.75, 0.25]
    assert second.patches[0].get_data().edges.tolist() == [4, 5, 6]


def test_bytes_are_shown_as_they_are_and_floats_round_zero():
    flat = np.ones((4, 4))
    pictures = {"red": np.full((4, 4, 3), (200, 10, 30), np.uint8), "-": -flat, "0": 0 * flat}
    fig = plots.images([*pictures.values(), flat], [*pictures, "+"])
    assert below(fig, "red").tolist() == [200, 10, 30]
    assert below(fig, "-").mean() < 50 < 120 < below(fig, "0").mean() < 160 < below(fig, "+").mean()


@pytest.mark.parametrize("n", [1, 3, 7, 25])
def test_a_colour_image_keeps_every_colour(n):
    fig = plots.images(np.random.default_rng(0).integers(256, size=(n, 32, 32, 3), dtype=np.uint8))
    np.testing.assert_array_equal(shown(fig), sheet(fig))


def test_each_column_of_samples_holds_its_own_class():
    y = np.array([2, 0, 1, 0, 2, 0])
    X = np.broadcast_to((50 * y).astype(np.uint8)[:, None, None, None], (6, 4, 4, 1))
    fig = plots.class_samples((X, y), ["a", "b", "c"], n=2)
    assert [below(fig, name)[0] for name in "abc"] == [0, 50, 100]
    assert [below(fig, name, 200)[0] for name in "abc"] == [0, 255, 100]  # b has only one


def test_each_column_of_weights_is_folded_into_an_upright_image():
    W1 = np.array([[1, 1, -1, -1], [-1, -1, 1, 1], [1, 1, 1, 1]], float).T
    fig = plots.weights(W1, (2, 2, 1), n=2, titles=["top", "bottom"])
    assert below(fig, "top").mean() > 200 > 50 > below(fig, "top", 120).mean()
    assert below(fig, "bottom").mean() < 50


def test_pixel_values_stand_on_their_pixels():
    ax = plots.pixel_values(np.array([[0, 7, 255]], np.uint8)).axes[0]
    assert {t.get_position(): t.get_text() for t in ax.texts} == {
        (0, 0): "0",
        (1, 0): "7",
        (2, 0): "255",
    }


def test_confusions_have_the_true_class_down_the_side():
    ax = plots.confusions([[5, 1], [2, 9]], ["cat", "dog"]).axes[0]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("predicted class", "true class")
    assert {t.get_position(): t.get_text() for t in ax.texts}[1, 0] == "1"
    assert ax.images[0].get_array().tolist() == [[5, 1], [2, 9]]


def test_each_cell_of_the_grid_is_in_line_with_its_labels(search):
    panels = plots.search_grid(search).axes[1:]
    for width, ax in enumerate(panels, start=1):
        at = {text.get_text(): text.get_position() for text in ax.texts}
        assert f"width {width}: accuracy in %" in at and at["1"][0] < at["2"][0] < at["30"][0]
        for lr, reg in (1, 4), (2, 5), (1, 5):
            assert at[f"{width}{lr}.{reg}"] == pytest.approx((at[str(lr)][0], at[str(reg)][1]))
    assert [texts(ax.texts).count("✗") for ax in panels] == [0, 2]
    page, cells = heat_maps(search, "lr", "reg", "width")[1]
    (frame,) = (s for s in page.shapes if getattr(s, "stroke", None) == plots.style.ORANGE)
    assert frame.lines[0].min(axis=0) == pytest.approx(cells[search.best][:2], abs=1.1)


def test_the_ranking_counts_the_trials_within_the_winners_margin(search):
    words = set(texts(plots.search_ranking(search).axes[0].texts))
    assert {"within the winner's margin (4)", "below it (6)"} <= words
    assert "Winner: width 2, lr 2, reg 5" in words
    chart = ranking(search, 800, 400)
    bars = next(s for s in chart.page.shapes if getattr(s, "stroke", None) == plots.style.BLUE)
    assert bars.lines[0] == pytest.approx(chart.at([1, 1], [0.2509, 0.1991]), abs=0.2)


def test_long_labels_of_a_grid_do_not_touch():
    grid = all_settings({"lr": [1e-4, 5e-4, 9e-4, 13e-4, 15e-4], "reg": [1], "width": [1, 2, 3]})
    run = History([2.0, 1.0], [1, 1], [0, 2], [0.1, 0.9], [0.1, 0.8])
    fig = plots.search_grid(Search(50, [trial(s, run) for s in grid]))
    shown(fig)
    boxes = [t.get_window_extent() for t in fig.axes[1].texts if t.get_text().startswith("0.00")]
    assert len(boxes) == 5
    assert all(a.x1 + 4 < b.x0 for a, b in zip(boxes, boxes[2:], strict=False))
    assert all(a.y0 != b.y0 for a, b in zip(boxes, boxes[1:], strict=False))


def test_a_regression_is_labelled_by_its_own_metric():
    def run(score):
        return History([2.0, 1.0], [1, 1], [0, 2], [-3.0, 0.9], [-3.0, score], 1, "R²")

    grid = all_settings({"lr": [1, 2], "reg": [1, 3]})
    search = Search(50, [trial(s, run(0.875 - (s["lr"] - 1) * s["reg"])) for s in grid])
    figures = [plots.curves(run(0.5)), plots.compare({"a": run(0.5)}), plots.search_grid(search)]
    figures += [plots.search_ranking(search), plots.search_scatter({"a": search})]
    for fig in [*figures, plots.search_race({"a": search})]:
        shown(fig)
        words = " ".join(texts(fig.findobj(Text)))
        assert "R²" in words and "%" not in words and "ccuracy" not in words
    assert {"0.875", "−2.12"} <= set(texts(figures[2].findobj(Text)))
    with pytest.raises(ValueError, match="Plot them apart"):
        plots.compare({"a": run(0.5), "b": HISTORY})


def test_a_history_that_keeps_only_its_end_is_drawn_at_the_right_steps():
    history = History([2.0, 1.0], [1, 1], [50, 100], [0.5, 0.6], [0.5, 0.6])
    assert drawn(plots.curves(history).axes[0])["each batch"][0] == [99, 100]


@pytest.mark.parametrize("C", [1, 3, 4])
def test_a_convolutions_filters_are_upright_pictures(C):
    W = np.ones((3, 3, C, 2))
    W[0, :, :, 1] = -1  # the second filter's top row
    titles = list("abcdefgh")[: 8 if C == 4 else 2]
    fig = plots.weights(W, titles=titles)
    second = titles[len(titles) // 2]
    assert below(fig, second).mean() < 50 < 200 < below(fig, second, 120).mean()
    assert below(fig, titles[len(titles) // 2 - 1]).mean() > 200


def test_a_wide_convolution_shows_the_filters_that_fit_and_says_so():
    fig = plots.weights(np.random.default_rng(0).normal(size=(3, 3, 64, 64)))
    assert any("first 39 filters" in text.get_text() for text in fig.findobj(Text))


def test_scores_that_are_no_fractions_are_ranked_without_margins(search):
    search = copy.deepcopy(search)
    for trial in search.trials:
        trial.history.val_accuracy[-1] -= 2
    scores, margins = scores_and_margins(search)
    assert (scores < 0).all() and not margins.any() and plots.search_ranking(search).axes


def test_the_scatter_and_the_race_mark_the_winner(search):
    dots, crosses, star = plots.search_scatter({"grid": search}).axes[0].collections
    assert (star.get_label(), star.get_offsets().tolist()) == ("best", [[2, 5]])
    assert crosses.get_offsets()[:, 0].tolist() == [30, 30]
    assert dots.get_array().data % 0.01 == pytest.approx(dots.get_offsets().data[:, 1] / 1000)
    race = plots.search_race({"grid": search}).axes[0]
    assert drawn(race)["the winner"] == [[1], [pytest.approx(0.225)]]


def test_the_race_counts_the_trials_in_each_round():
    def ran(stops):
        accuracies = [0.5] * len(stops)
        return trial({}, History([1.0] * stops[-1], [], stops, accuracies, accuracies))

    trials = [ran([0, 10]), ran([0, 10, 30]), ran([0, 10])]
    ax = plots.search_race({"halving": Search(100, trials)}).axes[0]
    assert {t.get_position()[0]: t.get_text() for t in ax.texts} == {10: "3 trials", 30: "1 trial"}
    assert drawn(ax)["the winner"][0] == [10, 30] and ax.get_xscale() == "log"


FIGURES = {
    "lines": lambda s, text: plots.lines([0, 1], {text: [0, 1], "b": [1, 0]}, text, text, text),
    "bars": lambda s, text: plots.bars([text], [1], text, text, text),
    "histograms": lambda s, text: plots.histograms({text: [1, 2]}, text, text),
    "images": lambda s, text: plots.images(np.zeros((150, 4, 4)), [text], 5, text),
    "samples": lambda s, text: plots.class_samples((np.ones((1, 4, 4)), np.zeros(1)), [text]),
    "compare": lambda s, text: plots.compare({text: HISTORY}),
    "confusions": lambda s, text: plots.confusions(np.eye(2), [text, "b"]),
    "scatter": lambda s, text: plots.search_scatter({text: s, "b": s}),
    "race": lambda s, text: plots.search_race({text: s}),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_is_small_and_opaque_and_keeps_text_as_text(name, search):
    fig = FIGURES[name](search, r"$\no$")  # as maths, this could not be drawn
    picture = shown(fig)
    assert any("no" in text for text in texts(fig.findobj(Text)))
    assert picture.width <= 800 and picture.getpixel((0, 0)) == (255, 255, 255)
    assert len(fig._repr_png_()) < 50_000 and repr(fig).startswith("<Figure: ")


@pytest.mark.parametrize(
    "draw, message",
    [
        (lambda s: plots.images(np.zeros((3, 784))), "reshape"),
        (lambda s: plots.images([]), "holds 1 to"),
        (lambda s: plots.images(np.zeros((2, 3, 3)), "abc"), "3 titles for 2"),
        (lambda s: plots.weights(np.full((4, 2), np.nan), (2, 2)), "diverged"),
        (lambda s: plots.weights(np.zeros((256, 5)), (28, 28, 1)), "projection.directions"),
        (lambda s: plots.pixel_values(np.zeros((32, 32, 3))), "one channel"),
        (lambda s: plots.bars("ab", [1]), "2 labels"),
        (lambda s: plots.confusions(np.eye(3), "ab"), r"need a \(2, 2\)"),
        (lambda s: plots.search_grid(s, panels=None), "share a cell"),
        (lambda s: plots.search_grid(s, x="rate"), "Choose from"),
    ],
)
def test_bad_input_is_explained(draw, message, search):
    with pytest.raises(ValueError, match=message):
        draw(search)


def test_a_figure_says_what_it_shows():
    fig = plots.lines([0, 1], {"a": [0, 1]}, "step", "loss", "It falls")
    assert repr(fig) == "<Figure: It falls; loss against step>"


def test_the_style_is_the_figures_own_and_matplotlibs_settings_are_left_alone():
    fig, ax = plots.figure()
    (line,) = ax.plot([0, 1])
    ax.set(title="mine")
    shown(fig)
    assert (line.get_color(), line.get_linewidth()) == (plots.style.BLUE, 2)
    assert ax.get_title("left") == "mine"
    assert all(matplotlib.rcParams[name] == matplotlib.rcParamsOrig[name] for name in SETTINGS)


def test_each_image_keeps_its_own_proportions():
    wide, tall = np.zeros((2, 4), np.uint8), np.full((4, 1), 99, np.uint8)
    pixels = sheet(plots.images([wide, tall]))[:, :, 0]
    for shade, shape in (0, [72, 144]), (99, [144, 36]):
        assert (np.ptp(np.argwhere(pixels == shade), axis=0) + 1).tolist() == shape


def test_a_histograms_shares_count_the_values_outside_its_bins():
    fig = plots.histograms({"x": [0.5, 1.5, 1.5, 9]}, bins=[0, 1, 2])
    assert fig.axes[0].patches[0].get_data().values.tolist() == [0.25, 0.5]
