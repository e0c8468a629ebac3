"""The stepper's Prove button in a real JupyterLab."""

import nbformat
import pytest
from playwright.sync_api import expect

from helpers.lab import move_to

pytestmark = pytest.mark.long

expect.set_options(timeout=60_000)
MAXIMA = '''import mlirnb
from xdsl.dialects import arith

@mlirnb.pattern
def unsigned(op: arith.MaxSIOp, rewriter):
    rewriter.replace(op, arith.MaxUIOp(op.lhs, op.rhs))

trace = mlirnb.parse("""func.func @main(%x: i8, %y: i8) -> (i8, i8) {
  %a = arith.maxsi %x, %x : i8
  %b = arith.maxsi %x, %y : i8
  return %a, %b : i8, i8
}""").trace(unsigned)
trace'''
MODEL = "import mlirnb\nmlirnb.examples.resnet().trace('lower-tosa,lower-to-loops')"


def assert_coloured(view):
    for status in ("proved", "wrong"):
        expect(view.locator(f".m-passes .m-run-{status}")).to_be_visible()
        expect(view.locator(".m-tallies")).to_contain_text(f"1 {status}")
    expect(view.locator(".m-proof")).to_contain_text("Wrong when the function is given")


def test_a_proof_colours_the_slider_until_the_next_check(lab):
    with lab.open([MAXIMA, "trace.prove();"], height=1400) as page:
        stepper = lab.run(page, 0).locator(".m-stepper")
        check, prove = (stepper.locator(f'[data-panel="{name}"]') for name in ("check", "prove"))
        prove.click()
        expect(prove).to_have_text("Prove: wrong")
        assert_coloured(stepper)
        move_to(stepper, 0)
        expect(stepper.locator(".m-proof")).to_have_text("Proved for every input.")
        stepper.get_by_role("button", name="1 proved").click()

        check.click()
        expect(check).to_have_text("Check: wrong")
        expect(prove).to_have_text("Prove")
        expect(stepper.locator(".m-band, .m-tallies, .m-proof")).to_have_count(0)
        expect(stepper.locator(".m-track")).to_be_visible()
        expect(stepper.locator(".m-found")).not_to_contain_text("matching")

        lab.run(page, 1)
        assert_coloured(stepper)
        lab.save(page)
        copy = nbformat.read(page.notebook, 4)
    copy.metadata["from"] = "someone else"
    nbformat.write(copy, lab.folder / "untrusted.ipynb")
    with lab.open("untrusted.ipynb") as page:
        assert_coloured(page.locator(".mlirnb").first)
        assert page.locator(".mlirnb style").count() == 0


def test_a_proof_shows_progress_and_stops(lab):
    with lab.open([MODEL], height=1400) as page:
        stepper = lab.run(page, 0).locator(".m-stepper")
        (prove := stepper.get_by_role("button", name="Prove", exact=True)).click()
        expect(stepper.get_by_role("status")).to_contain_text("Proving step")
        stepper.get_by_role("button", name="Stop").click()
        expect(stepper.get_by_role("status")).to_contain_text("Stopped.")
        expect(prove).to_have_attribute("aria-pressed", "false")
        move_to(stepper, 3)
        expect(stepper.locator(".m-band")).to_have_count(0)
