"""The explorer and the scheduler say what was really done."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import mlirnb
from mlirnb.timing import schedules

from helpers.common import function

expect.set_options(timeout=60_000)
MATMUL = mlirnb.examples.matmul(32)
TRANSPOSE = function(
    "(%x: tensor<9x8xf32>, %y: tensor<8x9xf32>) -> tensor<8x9xf32>",
    """%r = linalg.transpose ins(%x : tensor<9x8xf32>) outs(%y : tensor<8x9xf32>) permutation = [1, 0]
    return %r : tensor<8x9xf32>""",
)
HASH = function(
    "(%x: tensor<4x6xi32>, %start: tensor<i32>) -> tensor<i32>",
    """%c31 = arith.constant 31 : i32
    %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
        iterator_types = ["reduction", "reduction"]} ins(%x : tensor<4x6xi32>) outs(%start : tensor<i32>) {
    ^bb0(%a: i32, %total: i32):
      %scaled = arith.muli %total, %c31 : i32
      %next = arith.addi %scaled, %a : i32
      linalg.yield %next : i32
    } -> tensor<i32>
    return %r : tensor<i32>""",
)


def test_the_explorer_opens_with_a_whole_view(mlp, monkeypatch):
    from mlirnb_widgets.explorer import Explorer

    opened = []
    monkeypatch.setattr(
        Explorer, "open", lambda self, open=Explorer.open: (opened.append(self._view), open(self))
    )
    mlp.explore("tosa-to-linalg-named")
    assert "Preview of step 0" in opened[0]["body"]


def test_the_explorer_numbers_its_steps_and_tells_a_result_from_a_preview(mlp):
    explorer = mlp.explore("tosa-to-linalg-named")
    for _ in range(3):
        explorer.apply(-1)
    explorer.undo()
    assert [step.index for step in explorer.steps] == [0, 1]
    assert {step.index for step in explorer.choices} == {2}
    assert str(explorer.module) == str(explorer.steps[1].after)
    html = explorer._repr_mimebundle_()[0]["text/html"]
    assert "Step 1 was applied" in html and "Preview" not in html
    with pytest.raises(mlirnb.Error, match="Choose again"):
        explorer._act("apply", 0, turn=1)


@pytest.mark.parametrize(
    "module, order, sizes, width, label, passes, note",
    [
        (MATMUL, (0, 2, 1), (0, 0, 0), 0, "d0 d2 d1", "interchange", ""),
        (MATMUL, (0, 2, 1), (0, 0, 0), 8, "width 8", "vectorize", "its own order"),
        (MATMUL, (0, 2, 1), (0, 0, 16), 8, "d2/16, width 8", "tile vectorize", "its own order"),
        (MATMUL, (2, 1, 0), (8, 0, 16), 8, "d2/16 d0/8, width 8", "interchange tile vectorize", ""),
        (MATMUL, (0, 1, 2), (32, 8, 99), 0, "d0 d1/8 d2", "tile", "d0 is no longer than one tile. d2 is"),
        (TRANSPOSE, (0, 1), (0, 0), 8, "width 8", "vectorize", "stays in scalar loops"),
        (HASH, (1, 0), (2, 0), 0, "d0/2 d1", "tile", "Not reordered: "),
        (HASH, (0, 1), (0, 2), 0, "d0 d1", "", "Not tiled: "),
        (HASH, (0, 1), (0, 0), 8, "d0 d1", "", "Not vectorized: "),
    ],
)
def test_a_label_names_only_what_the_passes_did(module, order, sizes, width, label, passes, note):
    arguments = mlirnb.examples.inputs(module)
    prepared, ops = schedules.prepare(module)
    result, schedule = schedules.carry_out(prepared, schedules.asked_for(ops[-1], order, sizes, width))
    assert schedule.label == label
    assert [name.removeprefix("linalg-") for name in schedule.passes] == passes.split()
    assert note in " ".join(schedule.notes) and bool(note) == bool(schedule.notes)
    assert not result.diff(module.apply([schedules.PREPARATION, *schedule.pipeline]))
    np.testing.assert_allclose(result.run(*arguments), module.run(*arguments), atol=1e-4)


def test_the_scheduler_names_its_op_and_takes_another(mlp, mlp_data):
    scheduler = mlp.schedule(mlp_data[0])
    assert re.search(r"4 loops of %17, from tosa.matmul at mlp.mlir:20", repr(scheduler))
    assert "2 loops of %21, from tosa.erf" in repr(mlp.schedule(mlp_data[0], op="%21"))
    for mistake, words in (
        (lambda: mlp.schedule(op="%nothing"), "these are .*%17"),
        (lambda: scheduler.best, "nothing has been tried"),
        (lambda: scheduler.script, "nothing has been tried"),
        (lambda: scheduler.attempt([1, 0], [0, 0], 0), "has 4 loops"),
    ):
        with pytest.raises(mlirnb.Error, match=words):
            mistake()


def test_the_scripts_of_the_try_on_screen_and_of_the_fastest():
    scheduler = MATMUL.schedule(*mlirnb.examples.inputs(MATMUL))
    for size in (4, 8):
        scheduler.attempt([0, 1, 2], [size, 0, 0], 0)
    assert "tile_sizes [8, 0, 0]" in scheduler.script
    assert f"tile_sizes [{re.search(r'sizes=(.)', scheduler.best)[1]}, 0, 0]" in scheduler.best_script
    assert scheduler.payload is scheduler.best_payload is MATMUL


SCHEDULERS = [
    "import mlirnb\nm = mlirnb.examples.matmul(64)\nscheduler = m.schedule(*mlirnb.examples.inputs(m))\nscheduler",
    "print(scheduler.pipeline)",
    "scheduler.tries *= 20\nscheduler.attempt([0, 1, 2], [5, 7, 9], 64)\nprint(len(scheduler.tries[-1].kernel.asm))",
    "import numpy as np\na = np.ones((6000, 6000), 'f')\nmlirnb.from_einsum('ik,kj->ij', a, a).schedule(a, a)",
]


@pytest.mark.long
def test_the_scheduler_in_jupyterlab(lab):
    page = lab.open(SCHEDULERS)
    widget = lab.run(page, 0).locator(".m-scheduler")
    expect(widget.get_by_label("Op to schedule").locator(":checked")).to_contain_text("64×64×64")
    widget.get_by_label("Move d2 outwards").click()
    widget.get_by_label("Tile size of d2").fill("16")
    widget.get_by_label("Tile size of d1").fill("32")
    widget.get_by_label("Vector width").select_option("8")
    widget.get_by_role("button", name="Try").click()
    expect(widget.locator(".m-tries")).to_contain_text("d2/16 d1/32, width 8")
    expect(widget.locator(".m-listing")).to_contain_text("vector<8xf32>")
    widget.get_by_role("button", name="Script").click()
    expect(widget.locator(".m-listing")).to_contain_text("tile_sizes [0, 16, 32]")
    for tab, text in (("Python", "@kernel"), ("LLVM", "<8 x float>"), ("Assembly", "run_kernel:")):
        widget.get_by_role("button", name=tab).click()
        expect(widget.locator(".m-listing")).to_contain_text(text)
    expect(lab.run(page, 1)).to_contain_text("interchange{order=0,2,1 op=1},linalg-tile{sizes=0,16,32 op=1}")

    length = int(lab.run(page, 2).inner_text().split()[-1])
    expect(widget.locator("[data-try]")).to_have_count(21)
    assert len(widget.locator(".m-listing").text_content()) == length
    widget.scroll_into_view_if_needed()
    expect(widget.locator("[data-try]").last).to_be_in_viewport()
    widget.get_by_label("Op to schedule").select_option(index=0)
    expect(widget.locator(".m-loops > div")).to_have_count(2)

    endless = lab.run(page, 3).locator(".m-scheduler")
    endless.get_by_role("button", name="Try").click()
    endless.get_by_role("button", name="Stop").click()
    expect(endless.get_by_role("status")).to_contain_text("Stopped.")
    expect(endless.get_by_role("button", name="Try")).to_be_enabled()
