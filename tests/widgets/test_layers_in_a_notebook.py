"""Layers in the stepper and in a graph, in a real JupyterLab."""

import pytest
from playwright.sync_api import expect

from helpers.named_models import named_model

expect.set_options(timeout=30_000)
pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def model(lab):
    model = named_model(lab.folder, blocks=8)
    (lab.folder / "named.mlir").write_text(f"{model:loc}")
    return model


@pytest.fixture(scope="module")
def page(lab, model):
    load = 'import mlirnb\nmodel = mlirnb.load("named.mlir")\n'
    cell = """text = 'func.func @main(%x: f32) { %y = math.exp %x : f32 loc("a/exp"("FILE":2:0)) return }'
mlirnb.parse(text.replace("FILE", (lambda: 0).__code__.co_filename)).trace("dce")[0]"""
    return lab.open([f'{load}model.trace("lower-tosa")', "model.graph()", cell])


def test_layers_and_lines_in_a_notebook(lab, page, model):
    trace = model.trace("lower-tosa")
    step = trace.find("block.2/act")[0]
    stepper = lab.run(page, 0).locator(".m-stepper")
    stepper.get_by_label("Filter steps").fill("block.2/act")
    stepper.get_by_label("Filter steps").press("Enter")
    expect(stepper).to_have_attribute("data-index", str(step.index))
    expect(stepper.locator(".m-site")).to_have_text("encoder/block.2/act net.py:3 hidden = tanh(hidden)")
    stepper.locator(".m-site [data-line]").click()
    expect(stepper.locator(".m-found")).to_have_text(f"{len(trace.find('net.py:3'))} matching steps")

    graph = lab.run(page, 1).locator(".m-layers")
    block, inner = (graph.locator(f'[data-fold="encoder/block.1{end}"]') for end in ("", "/act"))
    block.click()
    expect(inner).to_be_visible()
    block.locator("text").click()
    expect(inner).to_have_count(0)
    graph.locator('[data-fold="encoder"] > text').click()
    expect(block).to_have_count(0)
    graph.get_by_role("button", name="Reset").click()
    expect(block).to_be_visible()

    expect(lab.run(page, 2).locator(".m-site")).to_contain_text("a In[3]:2 mlirnb.parse(text.replace(")
