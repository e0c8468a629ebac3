"""A click on an op in the stepper: its value before and after the step."""

import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from xdsl.dialects import arith

import mlirnb
from mlirnb.debug.values import changes
from mlirnb.debug.values.changes import StepValues
from mlirnb.display.scenes import Scenes

from helpers.common import function, swapping

expect.set_options(timeout=30_000)
NSW = arith.IntegerOverflowAttr([arith.IntegerOverflowFlag.NSW])
SUMS = function(
    "(%x: i32) -> i32",
    """%a = arith.muli %x, %x : i32
    %b = arith.muli %x, %x : i32
    %unused = arith.subi %a, %x : i32
    %c = arith.addi %a, %b : i32
    return %c : i32""",
)


def click(trace, index, op, is_patient=False):
    """`op` is a record, or the start of how one that is there after the step is written."""
    recording, own = trace.recording.around(index)
    if isinstance(op, str):
        op = next(x for x in recording.weave.ops_in(own + bool(len(trace))) if repr(x).startswith(op))
    return StepValues(trace.debugger).changes(index, recording.weave.numbers[op], is_patient=is_patient)


def numbers(found):
    return [
        [x if isinstance(x, str) else x.array.tolist() for x in (c.before, c.after)] for c in found.changes
    ]


def test_a_replaced_value_on_the_arguments_of_the_check():
    trace = SUMS.trace(swapping("arith.addi", "arith.muli"))
    trace.check(3)
    for op in (trace[0].removed[0], trace[0].added[0], "func.return", "func.func"):
        assert numbers(found := click(trace, 0, op)) == [[18, 81]]
    assert found.changes[0].distance.largest == 63 and "last check" in found.notes[-1]
    assert numbers(click(trace, 0, "%a")) == [[9, 9]]


def test_a_fault_that_the_search_found_shows_on_its_arguments():
    two = mlirnb.parse("""func.func @main() { return }
        func.func @f(%x: i8, %y: i8) -> i8 { %z = arith.maxsi %x, %y : i8  return %z : i8 }""")
    verdict = (trace := two.trace(swapping("arith.maxsi", "arith.maxui"))).check()
    assert numbers(click(trace, 0, "%z")) == [[max(verdict.arguments), min(verdict.arguments)]]


def test_faults_that_leave_the_numbers_equal():
    trace = function("(%x: f32) -> f32", "%y = arith.addf %x, %x : f32\nreturn %y : f32").trace(
        swapping("arith.addf", "arith.subf")
    )
    trace.check(-0.0)
    assert "sign of a zero" in click(trace, 0, "%y").changes[0].distance

    @mlirnb.pattern
    def promise(op: arith.AddiOp, rewriter):
        if op.overflow_flags.data:
            raise mlirnb.NoMatch("it has flags")
        rewriter.replace(op, arith.AddiOp(op.lhs, op.rhs, overflow=NSW))

    (trace := SUMS.trace(promise)).check(40_000)
    assert "poison" in click(trace, 0, "%c").notes[-1]


def test_a_new_check_brings_new_values():
    trace = SUMS.trace("cse")
    scenes = Scenes(trace.debugger)
    op = trace.recording.weave.numbers[trace[0].op]
    assert "made-up" in scenes.values(0, op)
    trace.check(111)
    assert "12321" in scenes.values(0, op)


def test_values_that_go():
    trace = SUMS.trace("cse,dce")
    trace.check(3)
    (change,) = click(trace, (merge := trace.find("reuse")[0]).index, merge.op).changes
    assert (change.before.name, change.after.name, change.distance.count) == ("%b", "%a", 0)
    erasure = trace.find("%unused")[0]
    assert numbers(click(trace, erasure.index, erasure.op)) == [
        [6, "This step removed it, and no value took its place."]
    ]
    assert "does not exist" in click(trace, 1, trace[0].op).notes[0]


def test_an_op_in_a_body_shows_the_op_around_it(mlp):
    trace = mlp.trace(["lower-tosa", swapping("math.erf", "math.tanh")])
    step = trace.find("swap")[0]
    found = click(trace, step.index, step.added[0])
    np.testing.assert_allclose(found.changes[0].after.array, np.tanh(mlp.values()["%20"]), atol=1e-5)
    assert found.changes[0].before.name == "%21" and "linalg.generic around it" in found.notes[0]


def test_no_right_step_shows_a_difference():
    """From tensors through buffers to loops, for every op that a step touches."""
    trace = mlirnb.examples.softmax(2, 3).trace("lower-tosa,lower-to-loops")
    clicks, compared = StepValues(trace.debugger), set()
    for step in trace:
        for op in (*step.removed, *step.added):
            found = clicks.changes(step.index, trace.recording.weave.numbers[op], is_patient=False)
            for distance in (change.distance for change in found.changes):
                if not isinstance(distance, str):
                    assert distance.relative < 1e-6, (step, op)
                    compared.add((step.pattern, op.name))
    assert {("linalg_to_buffers", "linalg.generic"), ("linalg_to_loops", "scf.for")} <= compared


ENDLESS = """%a = arith.muli %x, %x : i32
    %true = arith.constant true
    scf.while : () -> () { scf.condition(%true) } do { scf.yield }
    %b = arith.addi %a, %x : i32
    return %b : i32"""


def test_an_endless_program_is_stopped(monkeypatch):
    for name in ("AT_A_CLICK", "ON_DEMAND"):
        monkeypatch.setattr(changes, name, replace(getattr(changes, name), seconds=0.05))
    trace = function("(%x: i32) -> i32", ENDLESS).trace(swapping("arith.muli", "arith.subi"))
    found = click(trace, 0, "%a")
    assert found.changes[0].after.array == 0 and found.offer.startswith("Run each")
    found = click(trace, 0, "%b", is_patient=True)
    assert (found.changes, found.offer) == ([], "") and "ran for more than" in found.notes[-1]


def test_a_large_program_runs_only_on_demand(monkeypatch):
    monkeypatch.setattr(changes, "MOST_ELEMENTS", 50)
    trace = mlirnb.examples.gelu(64).trace(swapping("math.erf", "math.tanh"))
    assert (click(trace, 0, "%erf").changes, click(trace, 0, "%erf").offer) == ([], "Run it")
    assert click(trace, 0, "%erf", is_patient=True).changes[0].distance.count == 64


def test_states_that_cannot_run():
    trace = function(
        "(%x: i32) -> i32",
        "%zero = arith.subi %x, %x : i32\n%q = arith.muli %x, %zero : i32\nreturn %q : i32",
    ).trace(swapping("arith.muli", "arith.divsi"))
    found = click(trace, 0, "%q")
    assert numbers(found) == [[0, "No value: the run stopped before it."]]
    assert "after this step stopped: arith.divsi" in found.notes[-1]
    two = mlirnb.parse(
        "func.func @f(%x: i32) { %y = arith.muli %x, %x : i32  return }  func.func @g() { return }"
    )
    trace = two.trace(swapping("arith.muli", "arith.addi"))
    assert "no values to show" in click(trace, 0, "%y").notes[0]
    trace.check(5, entry="f")
    assert numbers(click(trace, 0, "%y")) == [[25, 10]]


def test_arguments_that_suit_are_looked_for_on_demand(monkeypatch):
    monkeypatch.setattr(changes, "of_the_right_types", lambda _: [np.float32([1]), 5])
    body = "%y = tensor.extract %t[%i] : tensor<1xf32>\n%z = math.exp %y : f32\nreturn %z : f32"
    trace = function("(%t: tensor<1xf32>, %i: index) -> f32", body).trace(swapping("math.exp", "arith.negf"))
    assert click(trace, 0, "%z").offer.startswith("Look for arguments")
    ((before, after),) = numbers(click(trace, 0, "%z", is_patient=True))
    assert before == pytest.approx(np.exp(-after))


SETUP = """import mlirnb
from xdsl.dialects import math

@mlirnb.pattern
def cheaper_erf(op: math.ErfOp, rewriter):
    rewriter.replace(op, math.TanhOp(op.operand))

trace = mlirnb.examples.gelu(64).trace([cheaper_erf, "lower-to-loops"])
trace"""


@pytest.mark.long
def test_clicking_in_jupyterlab(lab):
    page = lab.open([SETUP], height=1400)
    stepper = lab.run(page, 0).locator(".m-stepper")
    stepper.locator(".m-row.m-added").click()
    expect(stepper.locator(".m-story")).to_be_visible()
    expect(values := stepper.locator(".m-op-values")).to_contain_text("64 of 64 elements differ")
    assert (
        values.locator("img.m-heat").evaluate_all("all => all.map(image => image.naturalWidth)") == [64] * 3
    )
    stepper.locator(".m-graph .m-node", has_text="%scaled").click()
    expect(values).to_contain_text(re.compile("%scaled.*every element is the same"))
    stepper.press("ArrowRight")
    expect(values).to_have_attribute("data-index", "1")
    stepper.get_by_role("button", name="Check").click()
    expect(stepper.locator('[data-panel="check"]')).to_have_text("Check: wrong")


def test_a_saved_page_has_no_values(chromium, tmp_path):
    SUMS.trace("cse").save(tmp_path / "trace.html")
    page, errors = chromium.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "trace.html").as_uri())
    page.locator(".m-row.m-removed").first.click()
    expect(page.locator(".m-op-values")).to_contain_text("A saved page cannot run the program")
    assert errors == []
