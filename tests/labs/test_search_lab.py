import numpy as np
import pytest

from course_lib import SGD, Trainer, TwoLayerNet, labs
from course_lib.nn import Affine, Net
from course_lib.nn.losses import SQUARED_ERROR
from course_lib.tuning import grid_search, halving_search
from course_tools.labs.spirals import spirals
from course_tools.plots.trials import heat_maps

DATA = spirals(50, seed=0), spirals(50, seed=1)


def make_trainer(train, val, lr, width=5, note=""):
    return Trainer(TwoLayerNet(2, width, 3), train, val, SGD(lr), batch_size=15)


@pytest.fixture(scope="module")
def grid():
    options = {"width": [3, 20], "lr": [0.001, 0.3, 1e4], "note": ["<b>$a", "b$"]}
    return grid_search(make_trainer, *DATA, options, steps=100, workers=1)


def test_each_cell_shows_and_picks_its_own_trial(use, grid):
    hand = use(labs.search(grid))
    assert "This is the winner" in hand.caption
    maps = heat_maps(grid, *hand.experiment.grid_axes)
    cells = [(i, *cell) for i, (_, places) in enumerate(maps) for cell in places.items()]
    assert len(cells) == 12
    for i, trial, (x, y, width, height) in cells:
        hand.drag((x + width / 2, y + height / 2), pad=(i, 0))
        assert hand.lab.frame["chosen"]["trial"] == grid.ranked.index(trial)
        p = trial.val_accuracy
        error_bar = f"{p:.1%} ± {196 * np.sqrt(p * (1 - p) / 150):.1f} points"
        assert (trial.diverged or error_bar) in hand.caption


def test_the_list_and_buttons_pick_by_rank(use, grid):
    hand = use(labs.search(grid))
    hand.press("Better", "Worse")
    assert hand.caption.startswith("Rank 2 of 12") and "within the winner's" in hand.caption
    hand.choose("Trial, by rank", hand.controls["Trial, by rank"]["values"][7])
    assert hand.caption.startswith("Rank 8 of 12") and "outside its error bar" in hand.caption


def test_a_setting_stays_text(use, grid):
    lab = labs.search(grid)
    assert "note <b>$a: accuracy in %" in use(lab).texts and lab.widget.still


@pytest.mark.parametrize("rates", [[0.1], [0.001, 0.01, 0.1, 0.3]])
def test_a_search_that_is_no_grid_is_picked_from_the_ranking(use, rates):
    settings = [{"lr": lr, "width": 3 + i} for i, lr in enumerate(rates)]
    hand = use(labs.search(halving_search(make_trainer, *DATA, settings, steps=40, workers=1)))
    hand.drag((270, 100))
    assert hand.caption.startswith(f"Rank {len(rates)} of {len(rates)}")


def test_a_regression_is_ranked_by_r_squared_and_has_no_error_bars(use):
    def regression(train, val, lr, reg):
        return Trainer(Net([Affine(2, 1)], loss=SQUARED_ERROR), train, val, SGD(lr), 15, reg)

    splits = [(X, X[:, 0] - X[:, 1]) for X, _ in DATA]
    search = grid_search(regression, *splits, {"lr": [1e-4, 0.05], "reg": [0, 1]}, 50, workers=1)
    hand = use(labs.search(search))
    assert f"validation R² {search.best.val_accuracy:.3f}" in hand.caption
    assert "%" not in "".join(hand.texts) and "error bar" not in hand.caption
