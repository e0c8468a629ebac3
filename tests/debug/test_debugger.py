"""Why not, where from and what if: from Python, in JupyterLab, and in a saved page."""

import re

import pytest
from playwright.sync_api import expect

import mlirnb

from helpers.common import function, swapping

expect.set_options(timeout=30_000)
TWICE = function(
    "(%x: i32) -> i32",
    """%a = arith.muli %x, %x : i32 loc(callsite("square"("layers.py":7:0) at "net.py":20:0))
    %b = arith.muli %x, %x : i32
    %c = arith.addi %a, %b : i32
    return %c : i32""",
)
SETUP = '''import mlirnb
from xdsl.dialects import math

@mlirnb.pattern
def cheaper_erf(op: math.ErfOp, rewriter):
    """tanh is nearly erf."""
    rewriter.replace(op, math.TanhOp(op.operand))

model = mlirnb.load("models/mlp.mlir")
trace = model.trace(["lower-tosa", cheaper_erf, "lower-to-loops"])
trace'''
CELLS = [
    SETUP,
    "trace.stepper.run_to(lambda step: 'scf.for' in step.diff)",
    "explorer = model.explore('lower-tosa')\nexplorer",
    "print(len(explorer.steps), 'applied')",
    "trace.compare(model.trace('lower-tosa,lower-to-loops'))",
]


def test_a_story_runs_from_the_source_to_the_end(mlp_trace):
    story = mlp_trace.explain("math.erf")
    assert [op.name for op in story.ancestors] == ["tosa.erf", "math.erf", "math.erf"]
    assert story.op in mlp_trace.explain(story.ancestors[0]).descendants
    assert "mlp.mlir:" in repr(story)
    assert TWICE.trace("cse").explain("%a").locations == ["<text>:2:1", "square", "layers.py:7", "net.py:20"]
    with pytest.raises(mlirnb.Error, match=r"did you mean math\.erf"):
        mlp_trace.explain("math.erff")


def test_a_story_and_the_table_tell_what_was_tried():
    trace = TWICE.trace("cse")
    assert [r.reason for r in trace.explain("%a").refusals] == ["no earlier op computes the same"]
    assert (trace.explain("%b").rewritten_in, trace.explain("%b").descendants) == (
        [0],
        [trace.explain("%a").op],
    )
    ((_, pattern, applied, declined, seconds),) = trace.statistics()
    assert (pattern, applied, declined, seconds > 0) == ("reuse_earlier_result", 1, 4, True)


def test_finding_steps(mlp_trace):
    assert {step.op.name for step in mlp_trace.find("NAMED matmul")} == {"tosa.matmul"}
    assert mlp_trace.find(lambda step: step.index == 3) == [mlp_trace[3]]
    assert mlp_trace[0].source.startswith("@pattern\ndef matmul_to_linalg")


def test_rewrites_are_alternatives():
    swap = swapping("arith.muli", "arith.addi")
    steps = TWICE.rewrites([swap, "cse"])
    assert [f"{step.pattern} {step.op.results[0].name}" for step in steps] == [
        "swap a",
        "swap b",
        "reuse_earlier_result b",
    ]
    assert [step.after.run(3) for step in steps] == [15, 15, 18]
    assert len(TWICE.rewrites([swap, "cse"], at="%a")) == 1


def test_traces_part_where_they_differ(mlp, mlp_trace):
    shorter = mlp.trace("lower-tosa")
    parting = mlp_trace.compare(shorter)
    assert (parting.index, parting.ours.pass_name, parting.theirs) == (len(shorter), "bufferize", None)
    assert shorter.compare(mlp.trace("lower-tosa")) is None


def failing(message):
    @mlirnb.pattern(on="arith.addi")
    def fails(op, rewriter):
        raise ValueError(message)

    return fails


def test_a_failed_trace_parts_from_one_with_the_same_steps():
    whole, failed = TWICE.trace("cse"), TWICE.trace(["cse", failing("a < b")])
    assert len(whole) == len(failed) == 1
    parting = whole.compare(failed)
    assert (parting.index, parting.our_error, parting.their_error) == (1, None, failed.error)
    assert re.search("ended.*second trace failed here: .*a < b", repr(parting), re.DOTALL)
    assert re.search("ended.*second trace failed here: .*a &lt; b", parting._repr_html_(), re.DOTALL)
    assert "first trace failed here" in repr(failed.compare(whole))


def test_two_failed_traces_each_say_why():
    parting = TWICE.trace(["cse", failing("one")]).compare(TWICE.trace(["cse", failing("other")]))
    for shown in (repr(parting), parting._repr_html_()):
        assert re.search("Both traces failed at step 1.*first.*: one.*second.*: other", shown, re.DOTALL)


def test_a_failure_after_the_traces_part_shows_too():
    parting = TWICE.trace(["cse", failing("planted")]).compare(
        TWICE.trace(swapping("arith.addi", "arith.subi"))
    )
    assert (parting.index, parting.ours.pass_name) == (0, "cse")
    assert "first trace failed later" in repr(parting)
    assert "first trace failed later" in parting._repr_html_()


def test_no_view_takes_a_failed_trace_for_a_whole_one():
    failed = TWICE.trace(["cse", failing("planted")])
    with pytest.raises(mlirnb.PassError, match="planted"):
        failed.benchmark(3, seconds=0)
    assert "planted" in repr(failed.statistics())
    assert "Where the pipeline failed" in repr(failed.explain("%c"))


def test_a_pass_that_fails_is_not_one_with_no_rewrites(tmp_path):
    with pytest.raises(mlirnb.PassError, match="missing-opt"):
        TWICE.rewrites(mlirnb.external("cse", tool=tmp_path / "missing-opt"))


def test_rewrites_are_offered_by_a_pipeline_that_ends_in_a_requirement():
    assert mlirnb.examples.add().rewrites("lower-tosa")


def test_a_crash_shows_its_traceback():
    @mlirnb.pattern(on="arith.addi")
    def crashes(op, rewriter):
        return {}["planted"]

    bundle, _ = TWICE.trace(["cse", crashes])._repr_mimebundle_()
    assert "return {}[&quot;planted&quot;]" in bundle["text/html"]


@pytest.fixture(scope="module")
def page(lab):
    page = lab.open(CELLS, height=1200)
    lab.run(page, 0)
    return page


def look_for(stepper, words):
    (search := stepper.get_by_label("Filter steps")).fill(words)
    expect(stepper.locator(".m-found")).to_contain_text("matching")
    search.press("Enter")
    search.fill("")


def test_the_check_button_marks_the_step(page):
    (stepper := page.locator(".m-stepper")).get_by_role("button", name="Check").click()
    expect(stepper.locator(".m-verdict")).to_contain_text("first wrong one: cheaper_erf")
    expect(stepper).to_have_class(re.compile("m-is-blamed"))
    expect(stepper.locator(".m-marks .m-blamed")).to_be_visible()
    stepper.locator(".m-pattern").click()
    expect(stepper.locator(".m-python")).to_contain_text("math.TanhOp(op.operand)")


def use_the_debugger(stepper):
    stepper.press("Home")
    look_for(stepper, "elementwise tosa.erf")
    expect(stepper.locator(".m-matched")).to_contain_text("tosa.erf")
    stepper.locator(".m-row.m-added", has_text="linalg.generic").click()
    expect(stepper.locator(".m-graph .m-node.m-selected")).to_contain_text("linalg.generic")
    expect(story := stepper.locator(".m-story")).to_contain_text(
        re.compile(r"mlp\.mlir:\d+.*tosa\.erf.*made", re.DOTALL)
    )
    expect(story).to_contain_text(re.compile(r"erase_unused declined: %\d+ is used by"))
    story.locator("section").last.locator("[data-step]").click()
    expect(stepper.locator(".m-pattern")).to_have_text("linalg_to_buffers")
    stepper.locator(".m-graph .m-node.m-removed").first.click()
    expect(stepper.locator(".m-row.m-selected").first).to_be_visible()
    stepper.get_by_role("button", name="Patterns").click()
    expect(stepper.locator(".m-panel tr", has_text="matmul_to_linalg")).to_contain_text(
        re.compile(r"linalg\d0")
    )


def test_stories_search_and_statistics(page):
    use_the_debugger(stepper := page.locator(".m-stepper"))
    rows = stepper.locator(".m-row").count()
    stepper.locator(".m-gap").first.click()
    expect(stepper.locator(".m-row").nth(rows + 20)).to_be_attached()


def test_running_to_a_predicate(lab, page):
    lab.run(page, 1)
    expect(page.locator(".m-stepper .m-pattern")).to_have_text("linalg_to_loops")


def test_exploring(lab, page):
    explorer = lab.run(page, 2).locator(".m-explorer")
    explorer.locator(".m-choices button", has_text="tosa.erf").first.click()
    expect(explorer.locator(".m-row.m-added", has_text="math.erf")).to_be_visible()
    explorer.get_by_role("button", name="Apply").click()
    expect(explorer).to_have_attribute("data-applied", "1")
    explorer.locator(".m-choices button").first.click()
    for action, applied in (("Apply", "2"), ("Undo", "1")):
        explorer.get_by_role("button", name=action, exact=True).click()
        expect(explorer).to_have_attribute("data-applied", applied)
    expect(explorer.locator(".m-choices button", has_text="tosa.erf")).to_have_count(1)
    expect(lab.run(page, 3)).to_contain_text("1 applied")
    expect(lab.run(page, 4)).to_contain_text(re.compile("part at step.*cheaper_erf.*bufferize", re.DOTALL))


def test_a_saved_page_needs_no_kernel_or_network(chromium, mlp, tmp_path):
    trace = mlp.trace(["lower-tosa", swapping("math.erf", "math.tanh"), "lower-to-loops"])
    blamed = trace.check().step.index
    trace.save(tmp_path / "trace.html")
    page, requests = chromium.new_page(viewport={"width": 1280, "height": 1000}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "trace.html").as_uri())
    expect(stepper := page.locator(".m-stepper")).to_have_attribute("data-index", str(blamed))
    expect(stepper.locator(".m-verdict")).to_contain_text("first wrong one")
    use_the_debugger(stepper)
    assert [url for url in requests if not url.startswith(("file:", "blob:"))] == []


def test_text_from_the_ir_stays_text_in_a_saved_page(chromium, tmp_path):
    hostile = "</script><img src=x onerror=window.hit=1>"
    module = function(
        "(%x: i32)", f'%a = arith.muli %x, %x {{note = "{hostile}"}} : i32 loc("{hostile}")\nreturn'
    )
    module.trace("dce").save(tmp_path / "trace.html")
    (page := chromium.new_page()).goto((tmp_path / "trace.html").as_uri())
    page.locator(".m-row.m-removed").click()
    expect(page.locator(".m-story")).to_contain_text(hostile)
    assert page.locator("img").count() == 0
