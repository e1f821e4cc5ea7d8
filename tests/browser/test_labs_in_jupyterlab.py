"""Each lab, worked with mouse, keyboard and finger in JupyterLab. One notebook serves them all."""

import io
import re

import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image
from playwright.sync_api import expect

from benchmarks.jupyter import CHROMIUM, NO_BROWSER, PANEL, jupyterlab

pytestmark = pytest.mark.skipif(not CHROMIUM, reason=NO_BROWSER)
expect.set_options(timeout=60_000)

SET_UP = """
import gc, weakref
from course_lib import SGD, Centering, Model, Trainer, TwoLayerNet, grid_search, labs, load

data = load("mnist")
preprocess = Centering.fit(data.train.X[:5000], scale=1 / 255)
train = preprocess(data.train.X[:5000]), data.train.y[:5000]
val = preprocess(data.val.X[:200]), data.val.y[:200]

def make_trainer(train, val, width=16, lr=0.3, reg=0.001):
    return Trainer(TwoLayerNet(784, width, 10), train, val, SGD(lr), 50, reg, score_every=1000)

def neuron(w0, x0, w1, x1, w2):
    return 1 / (1 + (-(w0 * x0 + w1 * x1 + w2)).exp())

trainer = make_trainer(train, val)
trainer.run(1500)
net = trainer.net
"""
GRAPH = "labs.graph(neuron, w0=2, x0=-1, w1=-3, x1=-2, w2=-3)"
INSIDE = "labs.inside_the_net(net, preprocess, data, backward=True)"
SEVEN = (0.3, 0.2), (0.7, 0.2), (0.45, 0.8)


@pytest.fixture(scope="module")
def notebook():
    cells = [new_code_cell(source) for source in (SET_UP, "", "")]
    with jupyterlab() as server, server.open(new_notebook(cells=cells)) as notebook:
        notebook.run(0)
        yield notebook
        local = server.url, f"blob:{server.url}"
        assert [url for url in notebook.requests if not url.startswith(local)] == []


@pytest.fixture
def page(notebook):
    notebook.errors.clear()
    yield notebook.page
    notebook.page.evaluate("document.fullscreenElement && document.exitFullscreen()")
    notebook.page.set_viewport_size({"width": 1280, "height": 800})
    assert not any(notebook.page.locator(".lab-error").all_text_contents())
    assert notebook.errors == []


@pytest.fixture
def show(notebook, page):
    def run(source):
        notebook.write(1, source)
        return notebook.show(1).locator(".lab")

    return run


def ask(notebook, source):
    notebook.write(2, source)
    return notebook.run(2)


def press(lab, name):
    lab.get_by_role("button", name=name, exact=True).click()


def says(lab, pattern):
    expect(lab.locator(".lab-caption")).to_contain_text(re.compile(pattern))


def text(lab, words):
    return lab.locator("svg").get_by_text(words, exact=isinstance(words, str)).first


def shows(lab, words):
    expect(text(lab, words)).to_be_attached()


def pixels(lab):
    return lab.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")


def places(element, *shares):
    """Points on the screen, from shares of an element's width and height."""
    element.hover()  # which waits until it is in view and at rest
    box = element.bounding_box()
    return [(box["x"] + u * box["width"], box["y"] + v * box["height"]) for u, v in shares]


def drag(element, *shares, steps=5, pause=0):
    mouse, (start, *rest) = element.page.mouse, places(element, *shares)
    mouse.move(*start)
    mouse.down()
    for point in rest:
        mouse.move(*point, steps=steps)
        element.page.wait_for_timeout(pause)
    mouse.up()


def click_on(label):
    """With the mouse, where a label of a drawing lies under a pad."""
    label.scroll_into_view_if_needed()
    box = label.bounding_box()
    label.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def font_size(label):
    return label.evaluate("text => text.getAttribute('font-size') * text.getScreenCTM().a")


def test_play_drag_the_rate_to_the_top_reset_and_play(show):
    lab = show("labs.learning_rate(data, lr=0.1)")
    weights, box, rate = pixels(lab), lab.bounding_box(), lab.get_by_label("Learning rate")
    press(lab, "Step")
    says(lab, "Step 1 ")
    press(lab, "Play")
    says(lab, r"validation accuracy 9\d")
    assert pixels(lab) != weights
    drag(rate, *[(share, 0.5) for share in np.linspace(0.5, 1.05, 12)], steps=2, pause=60)
    says(lab, "Diverged at step")
    expect(rate).to_have_attribute("aria-valuetext", "100")
    assert lab.bounding_box()["height"] == box["height"]
    press(lab, "Reset")
    expect(rate).to_have_attribute("aria-valuetext", "0.1")
    press(lab, "Play")
    says(lab, r"validation accuracy [89]\d")
    shows(lab, re.compile(r"run 1: best 9\d"))
    lab.get_by_label("Batch size").select_option(label="10")
    shows(lab, "batch 10")
    press(lab, "Pause")
    expect(lab.get_by_role("button", name="Play")).to_be_visible()


def test_keys_typed_in_a_lab_do_not_reach_jupyterlab(show, page):
    lab = show("labs.boundary()")
    cells = f"{PANEL}.model.toJSON().cells.map(cell => [cell.cell_type, cell.source])"
    before = page.evaluate(cells)
    lab.get_by_label("Activation").focus()
    page.keyboard.type("s")
    expect(lab.get_by_label("Activation")).to_have_value("1")
    for target in "select", "input", "button[name=step]", ".lab-caption", ".lab-drawing":
        element = lab.locator(target).first
        element.focus() if target == "select" else element.click()
        page.keyboard.type("rx300ddmab")
        page.keyboard.press("Control+z")
        assert page.evaluate(cells) == before, target
    expect(page.locator(".jp-Dialog")).to_have_count(0)
    page.keyboard.press("Shift+Enter")
    page.wait_for_function(f"{PANEL}.content.activeCellIndex == 2")


def test_boundary(show):
    lab = show("labs.boundary()")
    regions = pixels(lab)
    press(lab, "Play")
    says(lab, r"validation accuracy [7-9]\d")
    assert pixels(lab) != regions
    lab.get_by_label("Learning rate").press("End")
    says(lab, "Reset")
    press(lab, "Reset")
    shows(lab, re.compile("run 1: "))
    expect(lab.get_by_label("Learning rate")).to_have_attribute("aria-valuetext", "0.3")


def test_drawing_with_the_mouse_and_the_keys(show):
    lab = show("labs.draw_digit(net, preprocess)")
    pad = lab.locator(".lab-pad")
    drag(pad, *SEVEN)
    says(lab, "The net reads 7")
    press(lab, "Clear")
    says(lab, "Draw one digit")
    for _ in range(6):
        pad.press("Shift+ArrowUp")
    says(lab, "The net reads 1")


def test_the_mouse_reaches_every_value_of_the_graphs_sliders(show, page):
    lab = show(GRAPH)
    lab.get_by_role("button", name="Next").press("Enter")
    says(lab, "Forward, 1 of")
    press(lab, "Finish the pass")
    press(lab, "Finish the pass")
    shows(lab, "∂ −0.59")
    x0 = lab.get_by_label("x0", exact=True)
    x0.evaluate(
        "x => { x.seen = new Set(); x.addEventListener('input', () => x.seen.add(x.value)) }"
    )
    drag(x0, (0, 0.5), (1, 0.5), steps=int(x0.bounding_box()["width"] / 3))
    assert x0.evaluate("x => x.seen.size") == int(x0.get_attribute("max")) + 1
    x0.click()
    says(lab, "To w0: 0 × ")


@pytest.mark.parametrize("width, height, least", [(1024, 768, 16), (1920, 1080, 26)])
def test_full_screen_scales_the_text(show, page, width, height, least):
    page.set_viewport_size({"width": width, "height": height})
    lab = show(GRAPH)
    press(lab, "Finish the pass")
    press(lab, "Finish the pass")
    assert font_size(text(lab, "∂ −0.59")) >= 10
    press(lab, "Full screen")
    expect(lab.get_by_role("button", name="Exit")).to_be_visible()
    assert font_size(text(lab, "∂ −0.59")) >= least
    press(lab, "Back")
    says(lab, "Backward, 7 of 8")
    expect(lab.locator(".lab-caption")).to_be_in_viewport(ratio=0.99)


def test_descent(show):
    lab = show("labs.descent()")
    says(lab, "at step 105")
    drag(lab.locator(".lab-pad"), (0.3, 0.3), (0.6, 0.44))
    says(lab, "at step 0")
    lab.get_by_label("Batch size").press("Home")
    shows(lab, "the same rate on all the examples")
    lab.get_by_label("Learning rate").press("End")
    says(lab, "Diverged")


def test_search(show):
    options = {"width": [4, 8, 16], "lr": [0.001, 0.01, 0.1, 1, 1000], "reg": [0, 0.01, 0.1]}
    lab = show(f"labs.search(grid_search(make_trainer, train, val, {options}, 20, workers=1))")
    says(lab, "Rank 1 of 45")
    press(lab, "Worse")
    says(lab, "Rank 2 of 45")
    click_on(text(lab, "✗"))
    says(lab, "diverged")
    expect(lab.locator("option:checked")).to_contain_text("width 4, lr 1000, reg 0")
    drag(lab.get_by_label("Choose a trial by rank"), (0.01, 0.5))
    says(lab, "Rank 1 of 45")


def test_inside_the_net(show):
    lab = show(INSIDE)
    click_on(text(lab, "12"))
    shows(lab, "Unit 12: its weighted sum")
    drag(lab.get_by_label("Draw a digit"), *SEVEN)
    says(lab, "^The net reads 7")
    lab.get_by_label("True digit").select_option(label="2")
    for stage in range(1, 6):
        press(lab, "Step back")
        says(lab, f"Back {stage} of 5")
    shows(lab, "Unit 12: back through its relu")


def test_depth(show):
    lab = show("labs.depth(data)")
    press(lab, "Play")
    says(lab, r"Step \d\d. The recent loss is 2.3,.*\s.*they vanish")
    depth, learning = lab.get_by_label("Depth", exact=True), r"The recent loss is (1\.[0-7]|0\.)"
    drag(depth, (4 / 6, 0.5), (1 / 6, 0.5))
    shows(lab, "layer 4")
    says(lab, learning)
    for _ in range(3):
        depth.press("ArrowRight")
    for name, cure, before in ("Starting weights", "He", "small"), ("Batch norm", "on", "off"):
        says(lab, "they vanish")
        lab.get_by_label(name).select_option(label=cure)
        says(lab, learning)
        lab.get_by_label(name).select_option(label=before)
    says(lab, "they vanish")
    lab.get_by_label("Residual").select_option(label="on")
    says(lab, learning)
    lab.get_by_label("Starting weights").select_option(label="He")
    says(lab, "Diverged")
    lab.get_by_label("Batch norm").select_option(label="on")
    says(lab, "Step 0")
    press(lab, "Play")
    says(lab, learning)
    press(lab, "Pause")


def test_filter(show):
    lab = show("labs.filter()")
    drag(lab.get_by_label("Move the filter"), (0.3, 0.52), (0.66, 0.52))
    says(lab, r"row 14, column 18, the filter's response is −\d")
    drag(lab.get_by_label("Draw a digit"), (0.4, 0.15), (0.2, 0.6), (0.8, 0.6))
    drag(lab.get_by_label("Draw a digit"), (0.62, 0.2), (0.62, 0.9))
    lab.get_by_label("Filter", exact=True).select_option(label="level edge")
    says(lab, "runs from −3 to 3")
    lab.get_by_label("Filter", exact=True).select_option(label="all zero")
    says(lab, "runs from 0 to 0")
    for corner, share, result in (0.15, 4 / 6, "0 to 1"), (0.85, 2 / 6, "−1 to 1"):
        drag(lab.get_by_label("Choose a weight"), (corner, corner))
        expect(lab.get_by_label("Chosen weight")).to_have_attribute("aria-valuetext", "0")
        drag(lab.get_by_label("Chosen weight"), (0.5, 0.5), (share, 0.5))
        says(lab, f"runs from {result}")
    press(lab, "Play")
    says(lab, "row 15")
    press(lab, "Pause")
    press(lab, "Clear")
    says(lab, "runs from 0 to 0")
    drag(lab.get_by_label("Draw a digit"), (0.2, 0.2), (0.8, 0.8))
    drag(lab.get_by_label("Draw a digit"), (0.8, 0.2), (0.2, 0.8))
    says(lab, "runs from −1 to 1")
    lab.get_by_label("Stride").select_option(label="2")
    expect(lab).to_contain_text("14 × 14")
    press(lab, "Play")
    press(lab, "Pause")
    lab.get_by_label("Then").select_option(label="ReLU and max pooling")
    expect(lab).to_contain_text("7 × 7")


def test_photos_of_any_size_chosen_or_dropped(show, page, tmp_path):
    lab = show("labs.classify_photo(Model(net, preprocess, data.classes, (28, 28, 1)))")
    Image.linear_gradient("L").resize((2400, 1800)).convert("RGB").save(tmp_path / "big.bmp")
    assert (tmp_path / "big.bmp").stat().st_size > 12e6
    with page.expect_file_chooser() as chooser:
        press(lab, "Choose a photo")
    chooser.value.set_files(tmp_path / "big.bmp")
    says(lab, r"big.bmp\s+The net reads")

    def drop(name, content):
        files = page.evaluate_handle(
            """([name, bytes]) => {
                const files = new DataTransfer();
                files.items.add(new File([new Uint8Array(bytes)], name));
                return files;
            }""",
            [name, list(content)],
        )
        lab.dispatch_event("drop", {"dataTransfer": files})

    drop("<b>notes.txt", b"no picture")
    says(lab, "✗ <b>notes.txt was not read")
    expect(lab.locator("canvas")).to_have_count(0)
    Image.radial_gradient("L").save(file := io.BytesIO(), "png")
    drop("ring.png", file.getvalue())
    says(lab, r"ring.png\s+The net reads")


@pytest.fixture
def phone(notebook, page):
    """A narrow touch screen, in the dark theme. It gives a finger to drag with."""
    tools = page.context.new_cdp_session(page)
    tools.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    notebook.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")

    def touch(*points):
        for i, (x, y) in enumerate(points):
            kind = "touchMove" if i else "touchStart"
            tools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [dict(x=x, y=y)]})
        tools.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    yield touch
    tools.detach()


def test_by_touch_on_a_dark_phone(show, page, phone):
    lab = show(INSIDE)
    page.set_viewport_size({"width": 375, "height": 740})
    lab.locator(".lab-full").evaluate("button => button.click()")
    expect(lab.get_by_role("button", name="Exit")).to_be_visible()
    assert lab.locator(".lab-picture").evaluate("e => e.scrollWidth <= e.clientWidth")
    assert font_size(text(lab, "Input x")) >= 10
    assert text(lab, "Input x").evaluate("e => getComputedStyle(e).fill") == "rgb(255, 255, 255)"
    phone(*places(lab.get_by_label("Draw a digit"), *SEVEN))
    says(lab, "^The net reads 7")
    phone(*places(lab.get_by_label("Choose a hidden unit"), (0.5, 1.5 / 16)))
    shows(lab, "Unit 1: its weighted sum")


def test_other_cells_errors_and_running_again(notebook, show, page):
    set_up = """
calls, made, broken = [], [], False
def update(params, grads, lr):
    calls.append(lr)
    if broken:
        raise KeyError("<img src=x>")
"""
    make = "lab = labs.learning_rate(load('fashion-sample'), update=update)\n"
    make += "made.append(weakref.ref(lab.experiment))\nlab"
    count = "gc.collect(); print(len(calls), sum(bool(alive()) for alive in made))"
    ask(notebook, set_up)
    lab = show(make)
    press(lab, "Play")
    says(lab, r"Step \d\d")
    first = ask(notebook, count)
    asked, caption = len(notebook.requests), lab.locator(".lab-caption")
    for _ in range(10):
        expect(caption).not_to_have_text(caption.text_content())
    icons = [url for url in notebook.requests[asked:] if "favicon" in url]
    assert len(icons) <= 2  # the cell's own busy and idle: the tab's icon does not flicker
    assert int(ask(notebook, count).split()[0]) > int(first.split()[0])

    lab = show(make)
    says(lab, "Step 0 ")
    first = ask(notebook, count)
    page.wait_for_timeout(300)
    assert ask(notebook, count) == first and first.split()[1] == "1"

    ask(notebook, "broken = True")
    press(lab, "Play")
    expect(lab.get_by_role("alert")).to_contain_text("KeyError: '<img src=x>'")
    assert lab.locator("img").count() == 0
    press(lab, "Reset")
    expect(lab.get_by_role("alert")).to_be_hidden()
