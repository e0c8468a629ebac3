"""The rooms below `Module` and `Trace` do not know those classes, and yet must hand them to users."""

import subprocess
import sys

from xdsl.dialects import arith

import mlirnb

TEXT = """func.func @main(%x: i32) -> i32 {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  %c = arith.addi %a, %b : i32
  return %c : i32
}"""
MODULE = mlirnb.parse(TEXT)


@mlirnb.pattern
def subtract(op: arith.AddiOp, rewriter):
    rewriter.replace(op, arith.SubiOp(op.lhs, op.rhs))


def test_every_step_has_modules_around_it():
    wrong = MODULE.apply(subtract)
    steps = [
        MODULE.trace(subtract).check(3).step,
        mlirnb.check(MODULE, wrong, 3).step,
        MODULE.trace("cse").compare(MODULE.trace(subtract)).theirs,
        *MODULE.rewrites(subtract),
        *MODULE.explore(subtract).choices,
    ]
    assert [type(step) for step in steps] == [mlirnb.Step] * 5
    for step in steps:
        assert type(step.before) is type(step.after) is mlirnb.Module
        assert (step.before.run(3), step.after.run(3)) == (18, 0)


def test_a_predicate_gets_modules():
    classes = set()

    def has_sum(module):
        classes.add(type(module))
        return "arith.addi" in str(module)

    smallest = MODULE.reduce(has_sum)
    assert classes == {type(smallest)} == {mlirnb.Module}
    assert "arith.muli" not in str(smallest)


def test_what_is_made_of_a_dump_is_a_plain_module(tmp_path):
    (tmp_path / "log").write_text(f"// -----// IR Dump After CSE (cse) //----- //\n{MODULE.apply('cse')}")
    trace = mlirnb.load_dumps(tmp_path / "log", start=MODULE)
    assert type(trace) is mlirnb.Trace and isinstance(trace.result, mlirnb.Module)
    for made in trace.result.apply(subtract), trace.result.trace(subtract).result:
        assert type(made) is mlirnb.Module and made.run(3) == 0 and "arith.subi" in str(made)


def test_the_ops_behind_values_are_not_the_modules_own():
    module = mlirnb.parse(TEXT)
    module.values(3).function.body.block.last_op.detach()
    assert str(module) == str(MODULE)


def test_a_result_displays_with_nothing_but_mlirnb_imported():
    script = "import mlirnb; print(mlirnb.Report({'only': [1.0]}, {})._repr_html_())"
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ">only</td>" in shown.stdout
