"""Takes the README's picture of the stepper, in a real JupyterLab."""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from helpers.lab import browser, running_lab  # noqa: E402

CELL = """import mlirnb
trace = mlirnb.load("models/mlp.mlir").trace("lower-tosa,lower-to-loops")
trace.stepper.index = 3
trace"""

with (
    tempfile.TemporaryDirectory() as folder,
    browser() as chromium,
    running_lab(Path(folder), chromium) as lab,
):
    page = lab.open([CELL], width=1500, height=850, scale=1.5)
    lab.run(page, 0)
    page.locator(".m-stepper .m-frame > svg").wait_for()
    page.locator(".m-stepper").screenshot(path=ROOT / "docs/stepper.png")
