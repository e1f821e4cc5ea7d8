"""The live edition in Chromium, as a learner meets it. Run with: pytest -n 0 -m live tests/site"""

import gzip
import json
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from benchmarks.hosting import chromium, hosted, type_answer
from benchmarks.jupyter import CHROMIUM, NO_BROWSER
from course_tools.checker.judging import verdict
from course_tools.classroom.editions import solved
from course_tools.ipynb import EXERCISE, code_cells
from course_tools.site.website import site_files
from course_tools.source import COURSE, ROOT, open_source

pytestmark = [pytest.mark.live, pytest.mark.skipif(not CHROMIUM, reason=NO_BROWSER)]
PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)

RELU = '@exercise("relu")\ndef relu(x):\n    return np.maximum(x, 0)'
NO_STORAGE = "window.__defineGetter__('localStorage', () => { throw new Error('denied') })"
FULL_STORAGE = "() => { Storage.prototype.setItem = () => { throw new Error('quota') } }"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def whole():
    return site_files(COURSE, live=True)


@pytest.fixture(scope="module")
def small():
    return site_files(COURSE.only("3"), live=True)


class Visit:
    """One browser profile, on one host."""

    def __init__(self, host, context):
        self.host, self.context = host, context

    def open(self, key, source=COURSE):
        page = self.context.new_page()
        page.goto(self.host.url + (f"{source.lessons[key].stem}.html" if key else ""))
        return page

    def python_fetched(self):
        return "_live/python.bin" in self.host.sent


@contextmanager
def visiting(browser, files, **options):
    """Every visit must stay on the site, find all that it asks for, and meet no script error."""
    with hosted(files) as host, browser.new_context(**options) as context:
        faults, local = [], (host.url, "blob:", "data:")
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda r: r.url.startswith(local) or faults.append(r.url))
        yield Visit(host, context)
        assert faults + host.not_found == []


@pytest.fixture
def visit(browser, small):
    with visiting(browser, small) as visit:
        yield visit


def exercise(page, name="relu"):
    return page.locator(f"#exercise-{name}")


def press(place, name):
    place.get_by_role("button", name=name).first.click()


def check(place, code):
    """Type an answer, check it, and return its status."""
    type_answer(place, code)
    place.page.keyboard.press("Shift+Enter")
    # Lesson 14's answers train on all of MNIST, with no BLAS.
    expect(place).to_have_attribute("aria-busy", "false", timeout=6 * PATIENCE)
    expect(place.locator(".status > span")).to_be_empty(timeout=1000)
    return place.get_attribute("data-status")


def typed(place):
    return "\n".join(place.locator(".cm-line").all_text_contents())


def solutions(path, source=COURSE):
    cells = (cell["source"] for cell in code_cells(solved(path, source)))
    return {found[1]: code for code in cells if (found := EXERCISE.search(code))}


def settled(lab):
    """What the lab shows, once it has answered."""
    expect(lab.locator(".lab")).to_have_attribute("aria-busy", "false")
    expect(lab.locator(".status > span")).to_be_empty(timeout=1000)
    assert not lab.locator(".lab-error").text_content()
    return lab.locator(".lab-picture").inner_html(), lab.locator(".lab-caption").text_content()


def work(lab):
    """Use each kind of control that the lab has, and see that its picture changes."""
    lab.locator(".lab").wait_for()
    seen = set()
    for button in lab.locator(".lab button[name]").all():
        button.click()
        if button.get_attribute("name") == "play":
            expect(button).to_have_text("Pause")
            button.click()
        seen.add(settled(lab))
    for control in lab.locator(".lab input[type=range], .lab select").all()[:3]:
        control.press("End" if control.input_value() == "0" else "Home")
        seen.add(settled(lab))
    for pad in lab.locator(".lab-pad").all()[:2]:
        pad.drag_to(pad, source_position={"x": 9, "y": 9})
        seen.add(settled(lab))
    assert len(seen) > 1


@pytest.mark.parametrize("key", COURSE.lessons)
def test_every_solution_passes_a_mistake_is_named_and_every_lab_works(browser, whole, key):
    answers = solutions(COURSE.lessons[key])
    with visiting(browser, whole) as visit:
        page = visit.open(key)
        page.wait_for_load_state("networkidle")
        assert visit.host.bytes_sent < 2e6 and not visit.python_fetched()
        for name, code in answers.items():
            place, task = exercise(page, name), COURSE.exercises[name]
            mistake = f"EXERCISES[{name!r}].mistakes[0].examples[0]"
            assert check(place, f"from course_lib import EXERCISES\n{name} = {mistake}") == "wrong"
            in_jupyter = verdict(task, task.mistakes[0].examples[0]).explanation
            assert in_jupyter.replace("`", "") in place.locator(".result").text_content(), name
            assert check(place, code) == "passed", place.locator(".result").inner_text()
        if answers:
            expect(page.locator(".tally b")).to_have_text(
                f"{len(answers)} of {len(answers)} passed"
            )
        for lab in page.locator(".live-lab").all():
            work(lab)
            assert "the course's" not in lab.locator(".note").text_content()


def test_only_photos_need_the_installed_course(whole):
    listed = whole["index.html"].decode().partition("These few parts")[2].partition("</ul>")[0]
    assert set(re.findall("<code>(.*?)</code>", listed)) == {"labs.classify_photo"}


def test_no_page_holds_a_solution_until_it_is_asked_for(visit):
    page, answers = visit.open("03"), solutions(COURSE.lessons["03"])
    cells = json.loads(page.locator("#lesson").text_content())["cells"]
    assert not set(answers.values()) & set(cells)
    place, hints = exercise(page), COURSE.exercises["relu"].hints
    assert "maximum" not in place.text_content()
    press(place, "Hint")
    expect(place.locator(".hints li")).to_have_text([hints[0].replace("`", "")])
    press(place, "Solution")
    expect(place.locator(".solution")).to_have_text(answers["relu"])
    assert not visit.python_fetched()


def test_an_answer_uses_an_earlier_one_only_once_that_passes(visit):
    page = visit.open("03")
    softmax = solutions(COURSE.lessons["03"])["softmax"] + "\nprint(relu.__doc__)"
    mine = RELU.replace("    return", '    "my own relu"\n    return')
    for answer, is_used in (mine.replace("max", "min"), False), (mine, True):
        type_answer(exercise(page), answer)
        assert check(exercise(page, "softmax"), softmax) == "passed"
        assert ("my own relu" in exercise(page, "softmax").inner_text()) == is_used


def test_answers_and_progress_survive_a_reload_and_a_new_version(visit):
    page = visit.open("03")
    assert check(exercise(page), RELU) == "passed"
    type_answer(exercise(page, "softmax"), "# never checked: é ✓")
    for files in visit.host.files, site_files(COURSE.only("2-3"), live=True):
        visit.host.files = files
        page.reload()
        expect(exercise(page)).to_have_attribute("data-status", "passed")
        assert typed(exercise(page)) == RELU
        assert typed(exercise(page, "softmax")) == "# never checked: é ✓"
    expect(visit.open("").locator("[data-count~=relu]")).to_contain_text("1 of ")
    type_answer(exercise(page), RELU.replace("max", "min"))
    expect(page.locator("[data-count~=relu]")).to_contain_text(re.compile("^0 of "))


def test_the_browser_is_asked_once_to_keep_the_answers(visit):
    page = visit.open("03")
    page.evaluate("() => { window.asked = 0; navigator.storage.persist = async () => ++asked }")
    for _ in range(2):
        check(exercise(page), RELU)
    assert page.evaluate("asked") == 1


def test_two_tabs_keep_each_others_answers(visit):
    one, two = visit.open("03"), visit.open("03")
    type_answer(exercise(one), "# from one")
    type_answer(exercise(two, "softmax"), "# from two")
    expect(exercise(two)).to_contain_text("# from one")
    exercise(two).locator(".cm-content").press("ControlOrMeta+End")
    two.keyboard.type(", and two")
    expect(exercise(one)).to_contain_text("# from one, and two")
    one.reload()
    expect(exercise(one, "softmax")).to_contain_text("# from two")
    assert typed(exercise(one)) == "# from one, and two"


def test_blocked_storage_is_announced_at_once_and_the_work_can_be_downloaded(visit):
    visit.context.add_init_script(NO_STORAGE)
    page = visit.open("03")
    expect(warning := page.locator(".storage-warning")).to_be_visible()
    type_answer(exercise(page), "# not stored")
    with page.expect_download() as download:
        press(warning, "Download")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert b"# not stored" in archive.read(f"my-answers/{COURSE.lessons['03'].name}")
    with page.expect_event("dialog") as leaving:
        page.close(run_before_unload=True)
    leaving.value.accept()


def test_storage_that_fills_up_is_announced_at_the_next_key(visit):
    page = visit.open("03")
    type_answer(exercise(page), "# stored")
    expect(page.locator(".storage-warning")).to_be_hidden()
    page.evaluate(FULL_STORAGE)
    page.keyboard.type("!")
    expect(page.locator(".storage-warning")).to_be_visible()
    assert typed(exercise(page)) == "# stored!"


def test_an_endless_loop_neither_freezes_the_page_nor_costs_an_answer(visit):
    place = exercise(visit.open("03"))
    assert check(place, RELU.replace("    return", "    while True: pass\n    return")) == "wrong"
    # The checker does not watch the lines outside the function.
    type_answer(place, endless := f"{RELU}\nwhile True: pass")
    press(place, "Check")
    expect(place).to_contain_text("Checking…")
    press(place, "Hint")
    press(place, "Stop")
    expect(place).to_contain_text("Stopped.")
    assert typed(place) == endless
    press(place, "Check")
    expect(place).to_contain_text("Checking…")
    assert check(place, RELU) == "passed"


@pytest.mark.parametrize(
    ("name", "served"), [("worker.js", None), ("numpy.bin", None), ("python.bin", b"<p>Sign in")]
)
def test_a_failed_load_says_so_and_can_be_tried_again(visit, small, name, served):
    place, host = exercise(visit.open("03")), visit.host
    del host.files[f"_live/{name}"]
    host.files |= {f"_live/{name}": served} if served else {}
    type_answer(place, RELU)
    press(place, "Check")
    expect(place).to_contain_text("Python could not be loaded")
    host.files, host.not_found = small, []
    press(place, "Try again")
    expect(place).to_have_attribute("data-status", "passed")


def test_a_lab_that_failed_to_load_plays_when_tried_again(visit, small):
    lab, host = visit.open("").locator(".live-lab"), visit.host
    del host.files["_live/numpy.bin"]
    press(lab, "Play")
    expect(lab).to_contain_text("The lab could not be started")
    host.files, host.not_found = small, []
    press(lab, "Try again")
    expect(lab.locator(".lab-caption")).to_contain_text(re.compile(r"Step \d{3}"))


def test_a_lab_answers_to_touch_and_to_the_keyboard_on_a_phone(browser, small):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    with visiting(browser, small, **phone) as visit:
        page = visit.open("03")
        lab = page.locator(".live-lab").first
        lab.get_by_role("button", name="Clear").tap()
        seen = {settled(lab)}
        lab.locator(".lab-pad").first.tap()
        seen.add(settled(lab))
        for _ in range(4):
            lab.locator(".lab-pad").first.press("Shift+ArrowDown")
        seen.add(settled(lab))
        assert len(seen) == 3
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def course(*arguments, folder):
    command = [sys.executable, "-m", "course_lib", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_download_is_a_learners_folder_that_is_marked(visit, tmp_path):
    page, answers = visit.open("03"), solutions(COURSE.lessons["03"])
    for name in "relu", "softmax":
        type_answer(exercise(page, name), answers[name])
    page.evaluate("""localStorage.setItem("how-a-network-learns:course:answer:gone", '"# old"')""")
    with page.expect_download() as download:
        press(page, "Download my notebooks")
    with zipfile.ZipFile(download.value.path()) as archive:
        archive.extractall(tmp_path)
    assert (tmp_path / "my-answers" / "other_answers.txt").read_bytes() == b"# old\n"
    course("export", "my-answers", folder=tmp_path)  # as `course start` does, before it opens
    assert f"2 of {len(answers)}" in course("grade", "my-answers", folder=tmp_path)


def test_an_instructors_site_gives_verdicts_and_holds_no_solution(browser):
    source = open_source(ROOT / "examples" / "week5")
    files, key = site_files(source, live=True), next(iter(source.lessons))
    name, code = next(iter(solutions(source.lessons[key], source).items()))
    line = code.splitlines()[-1].strip()
    for file, content in files.items():
        content = gzip.decompress(content) if file.endswith(".bin") else content
        assert line.encode() not in content and json.dumps(line)[1:-1].encode() not in content, file
    with visiting(browser, files) as visit:
        page = visit.open(key, source)
        assert line not in page.locator("article").text_content()
        expect(page.get_by_role("button", name="Solution")).to_have_count(0)
        assert check(exercise(page, name), code.replace(line, "return 0")) == "wrong"
        assert check(exercise(page, name), code) == "passed"
