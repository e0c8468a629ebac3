"""Graphs, gaps, the keys and the filter of the stepper. A saved page runs the widget's script, and needs no kernel."""

import json
import re
from html import unescape

import pytest
from playwright.sync_api import expect

import mlirnb
from mlirnb.display import diffs
from mlirnb.display.scenes import Scenes

from helpers.common import function
from helpers.lab import move_to

expect.set_options(timeout=30_000)
GAP = re.compile(r'<div class="m-gap[^"]*" data-gap="([^"]*)">⋯ ([\d,]+)[^<]*</div>')


@pytest.fixture(scope="module")
def trace():
    return mlirnb.examples.mlp().trace("lower-tosa,linalg-vectorize")


@pytest.fixture(scope="module")
def saved(trace, tmp_path_factory):
    trace.save(path := tmp_path_factory.mktemp("saved") / "trace.html")
    return path.as_uri()


@pytest.fixture
def stepper(chromium, saved):
    with chromium.new_page(viewport={"width": 950, "height": 650}) as page:
        page.goto(saved)
        yield page.locator(".m-stepper")


def test_every_step_is_legible_and_nothing_of_its_description_is_cut(stepper, trace):
    for index in range(len(trace)):
        move_to(stepper, index)
        scale, is_cut, changes_in_view = stepper.evaluate("""root => {
            const [svg, heading] = [".m-frame > svg", ".m-heading"].map((part) => root.querySelector(part));
            const frame = svg.parentElement.getBoundingClientRect();
            const boxes = [...svg.querySelectorAll(".m-node:not(.m-kept)")].map((node) => node.getBoundingClientRect());
            const inside = boxes.filter((b) => b.left >= frame.left && b.right <= frame.right && b.top >= frame.top && b.bottom <= frame.bottom);
            return [svg.clientWidth / svg.viewBox.baseVal.width, heading.scrollHeight > heading.clientHeight, inside.length || !boxes.length];
        }""")
        assert (scale > 0.79, is_cut, bool(changes_in_view)) == (True, False, True), trace[index]


def test_a_graph_zooms_pans_and_opens_larger(stepper):
    page, svg, frame = stepper.page, stepper.locator(".m-frame > svg"), stepper.locator(".m-frame")
    fitted = svg.bounding_box()["width"]
    stepper.get_by_label("Zoom in").click(click_count=3)
    assert svg.bounding_box()["width"] == pytest.approx(fitted * 1.3**3, abs=2)
    left, pane = svg.bounding_box()["x"], frame.bounding_box()
    page.mouse.move(x := pane["x"] + pane["width"] / 2, y := pane["y"] + pane["height"] / 2)
    page.mouse.down()
    page.mouse.move(x + 60, y, steps=4)
    page.mouse.up()
    assert svg.bounding_box()["x"] == pytest.approx(left + 60, abs=2)
    expect(stepper.locator(".m-panel")).to_be_empty()
    stepper.get_by_label("Show the whole graph").click()
    assert svg.bounding_box()["width"] <= pane["width"]
    stepper.get_by_label("Larger view").click()
    assert frame.bounding_box()["width"] > 850 and svg.bounding_box()["width"] > 1.5 * fitted
    page.keyboard.press("ArrowRight")
    expect(stepper).to_have_attribute("data-index", "1")
    page.keyboard.press("Escape")
    expect(stepper.locator("[popover]")).to_have_count(0)
    assert frame.bounding_box()["width"] == pane["width"]


def test_clicking_an_op_leaves_it_in_place(stepper):
    move_to(stepper, 20)
    (row := stepper.locator(".m-row").first).scroll_into_view_if_needed()
    scrolled = (pane := stepper.locator(".m-diff")).evaluate("pane => pane.scrollTop")
    row.click()
    expect(stepper.locator(".m-story")).to_be_in_viewport()
    expect(row).to_be_in_viewport()
    assert pane.evaluate("pane => new Promise(requestAnimationFrame).then(() => pane.scrollTop)") == scrolled


def test_enter_goes_round_the_matches(stepper, trace):
    first, second, *_, last = (step.index for step in trace.find("tosa.erf"))
    move_to(stepper, second)
    (search := stepper.get_by_label("Filter steps")).fill("tosa.erf")
    for key, index in (("Enter", first), ("Shift+Enter", last), ("Enter", first), ("Enter", second)):
        search.press(key)
        expect(stepper).to_have_attribute("data-index", str(index))


@pytest.mark.parametrize("query", ["tosa.erf", "Line 24", "mlp.mlir:24:5 vectorize", ":2", "%2", "matmul"])
def test_the_filter_finds_what_python_finds(stepper, trace, query):
    stepper.get_by_label("Filter steps").fill(query)
    expect(stepper.locator(".m-found")).to_contain_text(re.compile(f"^{len(trace.find(query))} matching"))


def test_space_presses_the_button_that_has_the_focus(stepper):
    stepper.get_by_role("button", name="Source").press("Space")
    expect(stepper.locator(".m-python")).to_contain_text("def matmul_to_linalg")
    expect(stepper).to_have_attribute("data-index", "0")
    stepper.press("Space")
    expect(stepper.locator('[data-action="play"]')).to_have_attribute("aria-pressed", "true")


def test_gaps_open_to_the_whole_module(stepper, trace):
    move_to(stepper, len(trace) - 1)
    for count in reversed(range(stepper.locator(".m-gap").count())):
        stepper.locator(".m-gap").first.click()
        expect(stepper.locator(".m-gap")).to_have_count(count)
    lines = trace.result._repr_mimebundle_()["text/plain"].splitlines()
    rows = stepper.locator(".m-row:not(.m-removed)")
    assert rows.locator(".m-text").all_text_contents() == lines
    numbers = rows.locator(".m-number").evaluate_all("all => all.map((cell) => Number(cell.dataset.number))")
    assert numbers == list(range(1, len(lines) + 1))


def opened(scenes, index):
    """The signed lines of a frame, once each gap in it is filled. Each gap must hold as many as it says."""

    def filled(gap):
        html = GAP.sub(filled, scenes.lines(index, json.loads(gap[1])))
        assert html.count('class="m-row') == int(gap[2].replace(",", ""))
        return html

    html = GAP.sub(filled, scenes.frame(index, with_graph=False)["diff"])
    return unescape(re.sub("<[^>]*>", "", html.replace("</div>", "\n"))).splitlines()


@pytest.mark.parametrize("index", [0, 30, -3, -1])
def test_gaps_hold_every_line_even_of_a_change_too_long_to_show(trace, monkeypatch, index):
    monkeypatch.setattr(diffs, "MOST_ROWS", 30)
    monkeypatch.setattr(diffs, "MOST_FILLED_IN", 40)
    lines = opened(Scenes(trace.debugger), trace[index].index)
    for module, absent in ((trace[index].before, "+"), (trace[index].after, "-")):
        shown = module._repr_mimebundle_()["text/plain"].splitlines()
        assert [line[1:] for line in lines if line[0] != absent] == shown


def test_a_trace_with_no_steps_opens_too(mlp, monkeypatch):
    monkeypatch.setattr(diffs, "MOST_ROWS", 5)
    assert [line[1:] for line in opened(Scenes(mlp.trace("").debugger), 0)] == mlp._repr_mimebundle_()[
        "text/plain"
    ].splitlines()


def test_ops_types_and_keywords_explain_themselves():
    module = function(
        "(%m: memref<4x?xf8E4M3FN>, %n: index)",
        'scf.for %i = %n to %n step %n {\n} {note = "step <b> index"}\nreturn',
    )
    html = module._repr_mimebundle_()["text/html"]
    titles = {unescape(text): title for title, text in re.findall(r'title="([^"]*)">([^<]*)<', html)}
    assert titles.keys() == {
        "module",
        "func.func",
        "memref<4x?xf8E4M3FN>",
        "index",
        "scf.for",
        "step",
        "return",
    }
    assert "4×?" in titles["memref<4x?xf8E4M3FN>"] and "range(" in titles["scf.for"]
