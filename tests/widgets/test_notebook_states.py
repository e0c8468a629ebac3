"""A notebook in a real JupyterLab: fresh, run, busy, interrupted, restarted, reopened, untrusted and exported."""

import re

import nbclient
import nbformat
import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from helpers.lab import move_to

pytestmark = pytest.mark.long

expect.set_options(timeout=60_000)
CELLS = [
    "import mlirnb\nmodel = mlirnb.examples.mlp()\ntrace = model.trace('lower-tosa,lower-to-loops')\ntrace",
    "explorer = model.explore('tosa-to-linalg')\nexplorer",
    "matmul = mlirnb.examples.matmul(16)\nscheduler = matmul.schedule(*mlirnb.examples.inputs(matmul))\nscheduler",
    "model.graph()",
    "import pathlib, time\nwhile not pathlib.Path('free').exists():\n    time.sleep(0.05)\npathlib.Path('free').unlink()",
    "print([(step.index, step.op.name) for step in explorer.steps], len(scheduler.tries))",
    "trace.check(seconds=250)",
]
STEPPER, EXPLORER, SCHEDULER, GRAPH, BUSY, REPORT, LONG_CHECK = range(len(CELLS))
WIDGETS = ".m-stepper", ".m-explorer", ".m-scheduler"


def output(page, number):
    return page.locator(".jp-CodeCell").nth(number).locator(".jp-OutputArea, .jp-Cell-outputArea").first


def assert_reads_well(view, step):
    """A listing in columns, with its change marked, and a graph that is drawn at a legible size."""
    expect(view).to_contain_text(f"This is step {step.index}.")
    added = view.locator(".m-row.m-added")
    lines = [line for line in step.diff.splitlines()[2:] if line[0] == "+"]
    assert added.all_text_contents() == lines
    expect(added.first).to_have_css("white-space", "pre-wrap")
    expect(added.first).to_have_css("font-family", re.compile("mono"))
    expect(added.first).not_to_have_css("background-color", "rgba(0, 0, 0, 0)")
    drawing = view.locator(".m-frame > svg, img.m-drawing")
    expect(drawing).to_be_visible()
    assert drawing.evaluate("g => g.clientWidth / (g.naturalWidth ?? g.viewBox.baseVal.width)") > 0.79
    assert not re.search(r"f32(tosa|linalg)\.", view.locator(".m-diff").text_content())


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_the_fresh_tour_is_styled_before_anything_runs(lab, mlp_trace, theme):
    with lab.open("01-tour.ipynb", theme) as page:
        view = output(page, 0)
        expect(view.locator(".m-viewer")).to_be_in_viewport(ratio=0.8)
        assert_reads_well(view, mlp_trace[int(re.search(r"This is step (\d+)", view.inner_text())[1])])
        paper = "rgb(255, 255, 255)" if theme == "Light" else "rgb(17, 17, 17)"
        expect(view.locator(".m-card")).to_have_css("background-color", paper)


@pytest.fixture(scope="module")
def page(lab):
    page = lab.open(CELLS)
    # As on a busy page, each widget's script is slow to load.
    page.evaluate("""() => {
        const [create, pause] = [URL.createObjectURL, "await new Promise((go) => setTimeout(go, 2200));"];
        URL.createObjectURL = (blob) => create(new Blob([pause, blob], { type: blob.type }));
    }""")
    for number in (STEPPER, EXPLORER, SCHEDULER, GRAPH):
        lab.run(page, number)
    return page


def test_a_busy_kernel_is_named_and_then_does_what_was_clicked(lab, page):
    stepper, explorer, _ = map(page.locator, WIDGETS)
    move_to(stepper, 0)
    lab.start(page, BUSY)
    stepper.press("ArrowRight")
    stepper.press("ArrowRight")
    explorer.locator(".m-choices button", has_text="tosa.erf").first.click()
    explorer.get_by_role("button", name="Apply").dblclick()
    for widget in (stepper, explorer):
        expect(widget.get_by_role("status")).to_contain_text("which is busy")
    (lab.folder / "free").touch()
    expect(stepper).to_have_attribute("data-index", "2")
    expect(stepper.get_by_role("status")).to_be_hidden()
    expect(explorer).to_contain_text("Step 0 was applied")
    expect(lab.run(page, REPORT)).to_contain_text("[(0, 'tosa.erf')]")


@pytest.mark.parametrize("whose_button", ["the widget's", "JupyterLab's"])
def test_a_check_shows_progress_and_stops(lab, page, whose_button):
    stepper = page.locator(".m-stepper")
    stepper.get_by_role("button", name="Check").click()
    expect(stepper.get_by_role("progressbar")).to_be_visible()
    if whose_button == "the widget's":
        stepper.get_by_role("button", name="Stop").click()
    else:
        lab.command(page, "notebook:interrupt-kernel")
    expect(stepper.get_by_role("status")).to_contain_text("Stopped.")
    expect(stepper.get_by_role("button", name="Check", exact=True)).to_have_attribute("aria-pressed", "false")
    move_to(stepper, 5 + len(whose_button))


def test_a_cell_shows_a_bare_bar_and_stops(lab, page):
    lab.start(page, LONG_CHECK)
    expect(output(page, LONG_CHECK).get_by_role("progressbar")).to_be_visible()
    assert output(page, LONG_CHECK).locator("style").count() == 0
    lab.command(page, "notebook:interrupt-kernel")
    expect(output(page, LONG_CHECK)).to_contain_text("KeyboardInterrupt")
    expect(output(page, LONG_CHECK)).not_to_contain_text("checking.py")
    expect(output(page, LONG_CHECK).get_by_role("progressbar")).to_have_count(0)


@pytest.fixture(scope="module")
def saved(lab, page):
    """The notebook, after a reload with its kernel alive, more use, a restart and a save."""
    stepper, explorer, scheduler = map(page.locator, WIDGETS)
    lab.save(page)
    lab.reload(page)
    move_to(stepper, 4)
    explorer.locator(".m-choices button").last.click()
    expect(explorer.locator(".m-matched")).to_have_text(explorer.locator(".m-choices code").last.inner_text())
    scheduler.get_by_label("Move d2 outwards").click()
    scheduler.get_by_role("button", name="Try").click()
    expect(scheduler.locator(".m-tries")).to_contain_text("d0 d2 d1")
    lab.restart(page)
    with page.expect_response(
        lambda response: response.request.method == "PUT" and "contents" in response.url
    ):
        stepper.press("ControlOrMeta+s")
    return nbformat.read(page.notebook, 4)


def test_after_a_restart_each_widget_says_to_run_its_cell(page, saved):
    for widget in map(page.locator, WIDGETS):
        expect(widget.get_by_role("status")).to_contain_text("Run the cell again")
    (stepper := page.locator(".m-stepper")).press("ArrowRight")
    expect(stepper.locator(".m-counter b")).to_have_text("4")


def test_a_reopened_notebook_shows_what_was_on_screen(lab, page, saved, mlp_trace):
    lab.reload(page)
    assert_reads_well(output(page, STEPPER), mlp_trace[4])
    expect(output(page, EXPLORER)).to_contain_text("Preview of step")
    expect(output(page, SCHEDULER)).to_contain_text("d0 d2 d1")
    output(page, GRAPH).get_by_label("Larger view").click()
    expect(page.locator(".m-viewer:popover-open")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.locator(".m-viewer:popover-open")).to_have_count(0)
    assert "model not found" not in page.content()
    lab.run(page, STEPPER)
    move_to(page.locator(".m-stepper"), 1)


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_an_untrusted_notebook_reads_well(lab, saved, mlp_trace, theme):
    copy = nbformat.from_dict(saved | {"metadata": saved.metadata | {"from": "someone else"}})
    nbformat.write(copy, lab.folder / f"untrusted-{theme}.ipynb")
    with lab.open(f"untrusted-{theme}.ipynb", theme) as page:
        assert_reads_well(output(page, STEPPER), mlp_trace[4])
        assert page.locator(".mlirnb :is(style, script, svg)").count() == 0
        assert not re.search("[a-z]", output(page, GRAPH).inner_text())
        assert output(page, GRAPH).locator("img").evaluate("image => image.naturalHeight") > 500


def test_an_exported_notebook_reads_well_offline(chromium, saved, mlp_trace):
    html, _ = HTMLExporter().from_notebook_node(saved)
    with chromium.new_page(offline=True) as page:
        page.set_content(html)
        assert_reads_well(output(page, STEPPER), mlp_trace[4])
        expect(output(page, SCHEDULER)).to_contain_text("d0 d2 d1")


def test_an_unattended_run_stores_no_widget():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELLS[STEPPER])])
    (data,) = (
        found.data for found in nbclient.execute(notebook).cells[0].outputs if found.data["text/plain"]
    )
    assert data.keys() == {"text/plain", "text/html"} and "This is step 0" in data["text/html"]


def test_bare_tags_keep_the_indentation_and_the_graph(chromium, saved, mlp_trace):
    """Such as GitHub leaves."""
    with chromium.new_page() as page:
        page.set_content(saved.cells[STEPPER].outputs[-1].data["text/html"].partition("<script>")[0])
        page.evaluate("""() => {
            document.querySelector("style").remove();
            for (const tag of document.querySelectorAll("*")) ["style", "class"].forEach((name) => tag.removeAttribute(name));
        }""")
        changed = {line for line in mlp_trace[4].diff.splitlines()[2:] if line[0] in "+-"}
        assert changed <= set(page.inner_text("body").splitlines())
        assert page.locator("img").evaluate("image => image.decode().then(() => image.naturalWidth)") > 200


def test_rerunning_a_cell_frees_its_old_trace_unless_it_is_in_use(lab):
    cells = [
        "import gc, weakref, ipywidgets, mlirnb\nmade = []",
        "trace = mlirnb.examples.add().trace('lower-tosa,lower-to-loops')\nmade.append(weakref.ref(trace))\ntrace",
        "ipywidgets.VBox([trace.stepper])",
        "mlirnb.examples.add().trace('lower-tosa,lower-to-loops')",
        *["0"] * 3,  # IPython itself keeps the last three results.
        "gc.collect()\nprint([bool(trace()) for trace in made])",
    ]
    with lab.open(cells) as page:
        for number in (0, 1, 2, 1, 1, 1, 3, 4, 5, 6):
            lab.run(page, number)
        expect(lab.run(page, 7)).to_contain_text("[True, False, False, True]")
        for number in (1, 2, 3):
            move_to(output(page, number).locator(".m-stepper"), 1)


def test_a_kernel_that_died_or_was_shut_down_is_noticed(lab):
    cells = [
        "import mlirnb\nmlirnb.examples.add().trace('lower-tosa,lower-to-loops')",
        "import os\nos._exit(1)",
    ]
    with lab.open(cells, height=500) as page:
        move_to(stepper := lab.run(page, 0).locator(".m-stepper"), 1)
        lab.start(page, 1)
        page.locator(".jp-Dialog button").last.click()
        stepper.press("ArrowLeft")
        expect(stepper.get_by_role("status")).to_contain_text("Run the cell again")
        expect(stepper.locator(".m-counter b")).to_have_text("1")
        page.get_by_text("| Idle").wait_for()
        lab.run(page, 0)
        move_to(stepper, 1)
        page.locator(".jp-Cell").first.evaluate("cell => cell.scrollIntoView()")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        stepper.dispatch_event("keydown", {"key": "ArrowLeft"})
        expect(stepper.get_by_role("status")).to_contain_text("Run the cell again")
        expect(stepper.get_by_role("status")).to_be_in_viewport()
