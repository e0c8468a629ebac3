"""What a trace tells of the transform script that made it, in Python and in the stepper."""

import pytest
from playwright.sync_api import expect

import mlirnb
from mlirnb.display.scenes import Scenes

from helpers.common import swapping
from helpers.lab import move_to
from helpers.scripts import NESTED, TILED, scripted

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def trace():
    return mlirnb.parse(NESTED).trace("transform-interpreter")


def held(step):
    return {
        name: [op.name for op in handle.ops]
        for name, handle in step.handles.items()
        if not handle.consumed_by
    }


def test_a_step_knows_its_line_and_the_handles(trace):
    assert [step.line for step in trace] == [11, 21, 21, 17]
    assert trace[0].transform.name == "transform.structured.tile_using_for"
    outer = {
        "%root": ["builtin.module"],
        "%tile": ["linalg.matmul"],
        "%outer": ["scf.for"],
        "%inner": ["scf.for"],
    }
    assert held(trace[0]) == held(trace[3]) == outer
    assert held(trace[2]) == outer | {"%generic": ["linalg.generic"]}
    assert trace[0].handles["%matmul"].consumed_by is trace[0].transform
    assert "<b>mark</b>" in trace[3].handles["%outer"].ops[0].attributes
    assert "<b>mark</b>" not in trace[2].handles["%outer"].ops[0].attributes


def test_a_step_of_another_pass_has_none():
    step = mlirnb.parse(NESTED).trace("transform-interpreter,lower-to-loops")[-1]
    assert (step.transform, step.line, step.handles) == (None, None, {})


@pytest.mark.parametrize(
    "words, indices", [("line 21", [1, 2]), ("foreach", [1, 2]), ("transform.annotate", [3])]
)
def test_steps_are_found_by_the_scripts_ops_and_lines(trace, words, indices):
    assert [step.index for step in trace.find(words)] == indices


def test_a_benchmark_has_a_bar_for_each_line(trace, monkeypatch):
    monkeypatch.setattr("mlirnb.timing.studies.benchmark", lambda states, **_: states)
    states = trace.benchmark()
    assert list(states) == [
        "at the start",
        "line 11: structured.tile_using_for",
        "line 13: foreach",
        "line 17: annotate",
    ]
    assert str(states["line 13: foreach"]) == str(trace[2].after)


def test_the_explorer_follows_the_script(trace):
    explorer = trace.state(0).explore("transform-interpreter")
    for step in trace:
        assert [choice.diff for choice in explorer.choices] == [step.diff]
        explorer.apply(0)
    assert not explorer.choices and str(explorer.module) == str(trace.result)


def test_check_names_the_line(private_registry, brief_checks):
    mlirnb.register_pass("mistake", [swapping("arith.addf", "arith.subf")])
    text = scripted(
        *TILED,
        "%generic = transform.structured.generalize %tile : (ANY) -> ANY",
        '%same = transform.apply_registered_pass "mistake" to %outer : (ANY) -> ANY',
    )
    verdict = mlirnb.parse(text).trace("transform-interpreter").check()
    assert "line 13: apply_registered_pass" in str(verdict)


def test_static_views_show_the_script_as_text_and_keep_it_out_of_the_diff(trace):
    scenes = Scenes(trace.debugger)
    frame = scenes.frame(3)
    assert "named_sequence" not in frame["diff"] + frame["graph"]
    for html in (trace[3]._repr_html_(), scenes.still(frame, {})):
        assert "m-now" in html and "&lt;b&gt;mark" in html and "<b>mark" not in html


def test_the_stepper_marks_the_line_and_the_ops_of_a_handle(chromium, trace, tmp_path):
    trace.save(path := tmp_path / "trace.html")
    with chromium.new_page() as page:
        page.goto(path.as_uri())
        stepper = page.locator(".m-stepper")
        expect(stepper.locator(".m-now")).to_contain_text("tile_using_for")
        expect(stepper.locator(".m-handle", has_text="%matmul")).to_have_text("%matmul consumed on line 11")
        stepper.locator(".m-handle", has_text="%tile holds").hover()
        expect(stepper.locator(".m-held")).to_contain_text("linalg.matmul")
        stepper.locator(".m-handle", has_text="%inner").locator("code").click()
        expect(stepper.locator(".m-story")).to_contain_text("tile_using_for")
        move_to(stepper, 1)
        expect(stepper.locator(".m-now")).to_contain_text("generalize")
        expect(stepper.locator(".m-caller")).to_contain_text(["foreach", "include"])
        stepper.get_by_role("button", name="Graph").click()
        expect(stepper.locator(".m-graph .m-node.m-added").first).to_be_visible()
        expect(stepper.locator(".m-script")).to_be_hidden()
