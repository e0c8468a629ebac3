"""How a verdict looks: by itself, in the stepper and on a saved page."""

import re
from html import unescape

import numpy as np
import pytest
from playwright.sync_api import expect

import mlirnb
from mlirnb.display.verdicts import verdict_html

from helpers.common import function, swapping

expect.set_options(timeout=30_000)
AMBER = "rgb(212, 160, 23)"
FAILING = """import mlirnb

@mlirnb.pattern(on=["math.erf"])
def unfinished(op, rewriter):
    raise ValueError("<i>not yet</i>")

trace = mlirnb.examples.gelu(8).trace(["lower-to-loops", unfinished])
trace"""


@pytest.fixture
def failed():
    exec(FAILING, namespace := {})
    return namespace["trace"]


def doubling(type_, flags=""):
    op = "arith.addi" if "xi" in type_ else "arith.addf"
    return function(f"(%x: {type_}) -> {type_}", f"%y = {op} %x, %x {flags} : {type_}\nreturn %y : {type_}")


def cells(verdict, row):
    return re.findall("<td>(.*?)</td>", re.search(f">{row}</th>(.*?)</tr>", verdict_html(verdict))[1])


def test_each_status_has_its_own_colour(failed):
    module = doubling("tensor<3xi8>")
    traces = module.trace("cse"), failed, module.trace(swapping("arith.addi", "arith.muli"))
    classes = [re.search('"m-verdict m-(.*?)"', trace.check()._repr_html_())[1] for trace in traces]
    assert classes == ["right", "inconclusive", "wrong"]


def test_a_doubt_comes_with_advice_and_is_escaped(failed):
    html = verdict_html(verdict := failed.check())
    assert "&lt;i&gt;not yet" in html and "<i>" not in html
    assert verdict.doubts[0].advice in unescape(html)


def test_the_call_on_show_gives_the_fault_again():
    trace = doubling("tensor<3xi8>").trace(swapping("arith.addi", "arith.muli"))
    call = re.search('<pre class="m-call">(.*?)</pre>', verdict_html(trace.check()))[1]
    assert eval(unescape(call), {"trace": trace, "np": np}).status == "wrong"


def test_poison_keeps_the_strip_and_the_table():
    before, after = doubling("tensor<3xi8>"), doubling("tensor<3xi8>", "overflow<nsw>")
    verdict = mlirnb.check(before, after, np.int8([1, 100, 2]))
    assert [cells(verdict, row) for row in ("at", "expected", "found")] == [["[1]"], ["-56"], ["none"]]
    assert "m-strip" in verdict_html(verdict) and "poison" in verdict_html(verdict)


@pytest.mark.parametrize("element, dtype", [("f32", "float32"), ("bf16", "bfloat16")])
def test_zeros_show_their_signs(element, dtype):
    trace = doubling(f"tensor<2x{element}>").trace(swapping("arith.addf", "arith.subf"))
    verdict = trace.check(np.array([0.0, -0.0], dtype))
    assert [cells(verdict, row)[0][:2].rstrip(".") for row in ("expected", "found")] == ["-0", "0"]


def test_a_story_says_that_the_pipeline_failed(failed):
    assert "pipeline failed" in failed.explain("math.erf")._repr_html_()
    assert "pipeline failed" not in mlirnb.examples.gelu(8).trace("cse").explain("math.erf")._repr_html_()


def test_an_op_outlives_the_invalid_rewrite_of_it():
    trace = doubling("tensor<3xi8>").trace(swapping("arith.addi", "arith.addf"))
    assert "failed it is 1 arith.addi" in repr(story := trace.explain("%y"))
    assert "It was still there" in story._repr_html_()


def assert_inconclusive(stepper):
    expect(verdict := stepper.locator(".m-verdict")).to_contain_text("<i>not yet</i>")
    expect(verdict.locator(".m-advice")).to_be_visible()
    expect(verdict).to_have_css("border-left-color", AMBER)
    expect(button := stepper.locator('[data-panel="check"]')).to_have_text("Check: inconclusive")
    expect(button).to_have_css("border-top-color", AMBER)


@pytest.mark.long
def test_inconclusive_in_the_stepper(lab):
    stepper = lab.run(lab.open([FAILING], height=1400), 0).locator(".m-stepper")
    stepper.get_by_role("button", name="Check").click()
    assert_inconclusive(stepper)


def test_inconclusive_on_a_saved_page(chromium, tmp_path, failed):
    failed.check()
    failed.save(tmp_path / "trace.html")
    page = chromium.new_page()
    page.goto((tmp_path / "trace.html").as_uri())
    assert_inconclusive(page)
