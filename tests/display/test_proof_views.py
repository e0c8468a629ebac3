"""How a proof looks: by itself, in the stepper's data and on a saved page."""

import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from mlirnb.debug.verdict import StepProof
from mlirnb.display.proofs import MOST_CELLS, band_html, legend_html
from mlirnb.display.verdicts import step_proof_html

from helpers.common import function, swapping

pytestmark = pytest.mark.usefixtures("brief_checks")
expect.set_options(timeout=30_000)

MAXIMA = function(
    "(%x: i8, %y: i8) -> (i8, i8, i8)",
    """%a = arith.maxsi %x, %x : i8
    %b = arith.maxsi %x, %y : i8
    %twin = arith.maxsi %x, %y : i8
    %c = arith.maxsi %b, %twin : i8
    %sum = arith.addi %x, %y : i8
    %d = arith.maxsi %sum, %y : i8
    return %a, %c, %d : i8, i8, i8""",
)
STATUSES = ["proved", "proved", "wrong", "proved", "wrong"]


@pytest.fixture
def trace():
    return MAXIMA.trace(["cse", swapping("arith.maxsi", "arith.maxui")])


def runs(html):
    found = re.findall(r'm-run m-run-(\w+)" style="[^"]*flex-grow:(\d+)', html)
    return [(status, int(length)) for status, length in found]


def test_proved_does_not_look_like_tested():
    trace = MAXIMA.trace("cse")
    verdicts = trace.prove(), trace.prove(seconds=1e-9)
    assert [re.search('"m-verdict m-(.*?)"', x._repr_html_())[1] for x in verdicts] == ["proved", "right"]


def test_a_verdict_shows_its_steps_at_a_glance(trace):
    html = trace.prove()._repr_html_()
    assert runs(html) == [("proved", 2), ("wrong", 1), ("proved", 1), ("wrong", 1)]
    assert re.findall(r">(\d+ \w+)</span>", html)[:4] == ["3 proved", "0 tested", "0 unknown", "2 wrong"]
    assert not runs(trace.check()._repr_html_())


def test_a_long_band_is_short_and_hides_no_weak_step(trace):
    proofs = [StepProof(trace[0], "tested" if i % 2 and i < 2500 else "proved") for i in range(5000)]
    proofs[4321] = StepProof(trace[0], "wrong")
    found = runs(band_html(proofs, range(5000)))
    assert [status for status, _ in found] == ["tested", "proved", "wrong", "proved"]
    assert sum(length for _, length in found) == 5000 and found[2][1] <= 5000 / MOST_CELLS + 1
    assert all(count in legend_html(proofs) for count in ("3,749 proved", "1,250 tested", "1 wrong"))


def test_what_a_step_says_stays_text(trace):
    fault = replace(trace.prove(), entry="<i>", arguments=["<i>", np.arange(10_000)])
    for proof in (
        StepProof(trace[0], "proved"),
        StepProof(trace[0], "tested", "<i>"),
        StepProof(trace[0], "wrong", fault=fault),
    ):
        html = step_proof_html(proof, "<i>")
        assert "&lt;i&gt;" in html and "<i>" not in html and len(html) < 1000


def still(trace):
    return trace._repr_mimebundle_()[0]["text/html"].partition("</style>")[2]


def test_a_proof_marks_an_open_stepper_until_the_next_check(trace):
    stepper = trace.stepper
    verdict = trace.prove()
    assert [proof.status for proof in verdict.proofs] == STATUSES
    assert stepper.index == 2 and "2 wrong" in still(trace)
    stepper.index = 4
    x, y = verdict.proofs[4].fault.arguments
    assert re.search(f"Wrong</b> when the function is given <code>{x}</code>, <code>{y}</code>", still(trace))
    assert "result 2 is" in still(trace)
    assert trace.check(1, 2).ok
    assert stepper.index == 4 and not re.search("m-run|m-proof|Wrong", still(trace))


def test_a_proof_of_one_function_says_so():
    trace = MAXIMA.trace("cse")
    trace.prove(entry="main")
    assert "for every input of <code>@main</code>" in still(trace)


def test_a_proof_of_no_steps():
    trace = MAXIMA.trace("")
    before = still(trace)
    assert trace.prove().ok and still(trace) == before


def test_each_wrong_step_has_values_on_its_own_arguments(trace):
    verdict = trace.prove()
    chosen = [trace.debugger.verdict_for(index) for index in (0, 4)]
    assert chosen[0] is verdict and chosen[1] is verdict.proofs[4].fault


def test_a_saved_page(chromium, tmp_path, trace):
    trace.prove()
    trace.save(tmp_path / "trace.html")
    page, errors = chromium.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "trace.html").as_uri())
    stepper, said = page.locator(".m-stepper"), page.locator(".m-proof")
    expect(page.locator('[data-panel="prove"]')).to_have_text("Prove: wrong")
    expect(page.locator('[data-panel="check"]')).to_be_hidden()
    expect(page.locator(".m-timeline .m-run-wrong")).to_have_count(2)
    expect(said).to_contain_text("result 1 is")
    page.get_by_role("button", name="2 wrong").click()
    stepper.press("ArrowRight")
    expect(stepper).to_have_attribute("data-index", "4")
    expect(said).to_contain_text("result 2 is")
    page.get_by_role("button", name="2 wrong").click()
    stepper.press("ArrowLeft")
    expect(stepper).to_have_attribute("data-index", "3")
    expect(said).to_have_text("Proved for every input.")
    assert errors == []
