"""Logs of iree-compile, whose dialects we lack and whose passes run deep inside the program."""

import pytest

import mlirnb
from mlirnb.ir.printer import generic_text

from helpers.logs import IREE_COMPILE, changed_lines, logged

pytestmark = pytest.mark.long

FLAGS = """- -o /dev/null --iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu
--iree-llvmcpu-target-cpu=generic --mlir-elide-elementsattrs-if-larger=16 --mlir-elide-resource-strings-if-larger=16"""


@pytest.fixture(scope="module")
def plain(iree_opt, mlp, tmp_path_factory):
    return logged(tmp_path_factory.mktemp("iree"), [IREE_COMPILE, *FLAGS.split()], generic_text(mlp.op)[0])[0]


def test_each_dump_goes_to_its_place(plain):
    """IREE dumps the program again after the passes on its members, which would show any that went astray."""
    trace = mlirnb.load_dumps(plain)
    assert len(trace) > 300 and not trace.error
    assert not any(map(trace.recording.why_guessed, range(len(trace) + 1)))
    again = [
        step for step in trace.find("pipeline-adaptor") if "of the program" in step.application.pattern.doc
    ]
    assert again and all(
        "fixedpoint" in line or "module attr" in line for x in again for line in changed_lines(x.diff)
    )


def test_every_step_has_a_diff_without_a_tool(plain):
    assert all(changed_lines(step.diff) for step in mlirnb.load_dumps(plain)[::4])


def test_a_tool_gives_ops_graphs_and_origins(iree_opt, plain):
    trace = mlirnb.load_dumps(plain, tool=iree_opt)
    assert "flow.dispatch.workgroups" in [op.name for op in trace.find("outline-dispatch-regions")[0].removed]
    for step in trace[20:370:50]:
        assert changed_lines(step.diff) and (step.added or step.removed)
        assert all(op.origin for op in step.added) and "m-drawing" in step._repr_html_()
    names = {op.name for op in trace.find("iree-hal-conversion")[0].after.op.walk()}
    assert {"llvm.func", "builtin.unregistered"} <= names


def test_check_skips_what_cannot_run(iree_opt, plain):
    trace = mlirnb.load_dumps(plain, tool=iree_opt)
    verdict = trace.check(seconds=1)
    assert verdict.status == "inconclusive" and "cannot run" in repr(verdict)
