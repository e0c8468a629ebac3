"""The stepper in a real JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

TRACE = """import mlirnb
trace = mlirnb.load("models/mlp.mlir").trace("lower-tosa,lower-to-loops")
trace"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def page(lab):
    page = lab.open([TRACE, "trace.stepper.index = 40", "print('at', trace.stepper.index)"])
    lab.run(page, 0)
    return page


@pytest.fixture
def stepper(page, mlp_trace):
    stepper = page.locator(".m-stepper")
    stepper.press("Home")
    assert_shows(stepper, mlp_trace[0])
    return stepper


def assert_shows(stepper, step):
    expect(stepper).to_have_attribute("data-index", str(step.index))
    expect(stepper.locator(".m-pattern")).to_have_text(step.pattern)
    expect(stepper.locator(".m-heading .m-pass")).to_have_text(step.pass_name)
    for sign, kind in (("+", "added"), ("-", "removed")):
        lines = [line[1:] for line in step.diff.splitlines()[2:] if line[0] == sign]
        assert stepper.locator(f".m-row.m-{kind} .m-text").all_text_contents() == lines


def test_buttons(stepper, mlp_trace):
    for action, index in (
        ("forward", 1),
        ("forward", 2),
        ("back", 1),
        ("last", -1),
        ("back", -2),
        ("first", 0),
    ):
        stepper.locator(f'[data-action="{action}"]').click()
        assert_shows(stepper, mlp_trace[index])
    expect(stepper.locator(".m-doc")).to_contain_text("adds to its output")
    expect(stepper.locator(".m-graph .m-node.m-removed")).to_contain_text("tosa.matmul")
    expect(stepper.locator(".m-graph .m-node.m-added").last).to_contain_text("batch_matmul")


def test_keys(stepper, mlp_trace):
    second_pass = next(step.index for step in mlp_trace if step.pass_name != mlp_trace[0].pass_name)
    for key, index in (("ArrowRight", 1), ("ArrowLeft", 0), ("Shift+ArrowRight", second_pass), ("End", -1)):
        stepper.press(key)
        assert_shows(stepper, mlp_trace[index])


def test_the_slider_is_marked_with_the_passes_and_the_change_is_in_view(stepper, mlp_trace):
    names = list(dict.fromkeys(step.pass_name for step in mlp_trace))
    assert stepper.locator(".m-segment").all_text_contents() == names
    stepper.locator("input[type=range]").fill("130")
    assert_shows(stepper, mlp_trace[130])
    stepper.scroll_into_view_if_needed()
    expect(stepper.locator(".m-row.m-removed").first).to_be_in_viewport()


def test_playing(stepper):
    play = stepper.locator('[data-action="play"]')
    play.click()
    expect(stepper).to_have_attribute("data-index", re.compile("[3-9]"))
    play.click()
    expect(play).to_have_attribute("aria-pressed", "false")


def test_python_sets_and_reads_the_position(lab, page, stepper, mlp_trace):
    lab.run(page, 1)
    assert_shows(stepper, mlp_trace[40])
    stepper.press("ArrowRight")
    assert_shows(stepper, mlp_trace[41])
    expect(lab.run(page, 2)).to_contain_text("at 41")
