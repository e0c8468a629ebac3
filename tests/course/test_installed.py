"""The course, opened from an installed package. .ci/run makes the environment, and names its Python."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from helpers.lab import running_lab

PYTHON = os.environ.get("INSTALLED_PYTHON")


@pytest.mark.skipif(not PYTHON, reason="INSTALLED_PYTHON is not set")
def test_the_tour_steps_with_no_other_program(chromium, tmp_path):
    with running_lab(tmp_path, chromium, PYTHON, {"PATH": str(Path(PYTHON).parent)}) as lab:
        page = lab.open("01-tour.ipynb")
        stepper = page.locator(".m-stepper")
        page.locator(".jp-CodeCell .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        stepper.press("ArrowRight")
        expect(stepper).to_have_attribute("data-index", "1", timeout=60_000)
        expect(stepper.locator(".m-graph .m-node").first).to_be_visible()
        where = lab.run(
            lab.open(["import exercises, mlirnb\nprint(mlirnb.examples.resnet().op.name, mlirnb.__file__)"]),
            0,
        )
        expect(where).to_contain_text(f"builtin.module {Path(PYTHON).parent.parent}")
