"""Which rewrite broke it, and the smallest program that shows that."""

import numpy as np
import pytest
from xdsl.dialects import arith
from xdsl.dialects.builtin import UnregisteredOp

import mlirnb

from helpers.common import function, op_counts, swapping

pytestmark = pytest.mark.usefixtures("brief_checks")

SUM = function(
    "(%x: f32, %y: f32) -> f32", "%s = arith.addf %x, %y : f32\n%n = arith.negf %s : f32\nreturn %n : f32"
)
BROKEN = ["lower-tosa", swapping("math.erf", "math.tanh"), "lower-to-loops"]


@mlirnb.pattern
def hide(op: arith.NegfOp, rewriter):
    rewriter.replace(
        op, UnregisteredOp.with_name("mine.neg").create(operands=op.operands, result_types=op.result_types)
    )


@mlirnb.pattern
def reveal(op, rewriter):
    if isinstance(op, UnregisteredOp):
        rewriter.replace(op, arith.NegfOp(op.operands[0]))


def test_it_bisects_to_the_step_and_the_value(mlp, mlp_data):
    verdict = mlp.trace(BROKEN).check(mlp_data[0])
    assert not verdict.ok
    assert verdict.step.pattern == "swap"
    assert verdict.first_value.what == "%" + verdict.step.op.parent(0).results[0].name
    assert verdict.differences[0].wrong.any()
    assert "1 result" in verdict.compared and "the given arguments" in verdict.compared
    assert "+        %" in repr(verdict) or "math.tanh" in repr(verdict).partition("+++")[2]


@pytest.mark.long
def test_optimize_raises_no_false_alarm(mlp):
    assert mlp.trace("optimize").check().status == "tested"


def test_the_tolerance_can_be_set(mlp, mlp_data):
    assert mlp.trace(BROKEN).check(mlp_data[0], tolerance=0.5).ok


def test_every_step_sees_a_fault_that_is_undone():
    @mlirnb.pattern(on=["arith.addf", "arith.subf"])
    def there_and_back(op, rewriter):
        if "done" in op.attributes:
            raise mlirnb.NoMatch("it is back")
        new = (arith.SubfOp if op.name == "arith.addf" else arith.AddfOp)(*op.operands)
        new.attributes |= {"done": op.result.type} if op.name == "arith.subf" else {}
        rewriter.replace(op, new)

    trace = SUM.trace(there_and_back)
    assert (trace.check().ok, trace.check(every_step=True).step) == (True, trace[0])


def test_a_state_that_cannot_run_is_skipped_and_not_blamed():
    trace = SUM.trace([hide, reveal])
    assert (trace.check().ok, trace.check().skipped) == (True, [trace[0]])
    verdict = SUM.trace([hide, swapping("arith.addf", "arith.mulf"), reveal]).check()
    assert (verdict.step.pattern, len(verdict.skipped)) == ("reveal", 2)
    assert "the fault may lie in the steps just before it" in repr(verdict)
    assert verdict.headline.startswith("One of steps 0 to 2 is wrong.")


def test_undefined_behaviour_is_wrong():
    module = function(
        "(%x: i32) -> i32", "%z = arith.subi %x, %x : i32\n%p = arith.muli %x, %z : i32\nreturn %p : i32"
    )
    verdict = module.trace(swapping("arith.muli", "arith.divsi")).check()
    assert "division by zero" in str(verdict.differences[0])
    with pytest.raises(mlirnb.RunError, match="before any rewrite"):
        verdict.step.after.trace("cse").check(1)


def test_buffers_and_printed_text_count():
    body = "%v = memref.load %m[] : memref<i32>\n%w = arith.addi %v, %v : i32\n{}\nreturn"
    for effect, what in (
        ("memref.store %w, %m[] : memref<i32>", "argument 0"),
        ("vector.print %w : i32", "the printed numbers"),
    ):
        trace = function("(%m: memref<i32>)", body.format(effect)).trace(swapping("arith.addi", "arith.subi"))
        assert trace.check().differences[0].what == what


def test_made_up_arguments_suit_the_program():
    module = function(
        "(%v: tensor<1x?x?xf32>, %i: tensor<1x?xi32>, %w: tensor<1x7x2xf32>) -> tensor<1x?x2xf32>",
        """%g = tosa.gather %v, %i : (tensor<1x?x?xf32>, tensor<1x?xi32>) -> tensor<1x?x?xf32>
        %l = tosa.log %g : (tensor<1x?x?xf32>) -> tensor<1x?x?xf32>
        %z = arith.constant dense<0.0> : tensor<1xf32>
        %p = tosa.matmul %l, %w, %z, %z : (tensor<1x?x?xf32>, tensor<1x7x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x?x2xf32>
        return %p : tensor<1x?x2xf32>""",
    )
    verdict = module.trace("lower-tosa").check()
    assert verdict.ok
    assert np.isfinite(module.run(*verdict.arguments)).all()


def test_expected_results_and_values(mlp, mlp_data):
    (x, y), trace = mlp_data, mlp.trace("lower-tosa")
    assert trace.check(x, expected=y).ok
    verdict = trace.check(x, expected=y + 1)
    assert (verdict.ok, verdict.step) == (False, None)
    assert SUM.trace("cse").check(1, 2, expected={"%s": 4.0, "%n": -4.0}).differences[0].what == "%s"


def test_reduce_keeps_only_the_miscompiled_op(mlp):
    small = mlp.reduce(lambda module: not module.trace(BROKEN[:2]).check().ok)
    assert set(op_counts(small)) == {"builtin.module", "func.func", "tosa.erf", "func.return"}


def test_reduce_keeps_away_from_what_cannot_be_checked():
    small = SUM.reduce(lambda module: not module.trace(swapping("arith.addf", "arith.subf")).check())
    assert "arith.addf" in op_counts(small)
    unrunnable = SUM.reduce(lambda module: module.trace(hide).check().status == "inconclusive")
    assert "arith.addf" not in op_counts(unrunnable)


def test_reduce_takes_loops_apart(mlp_trace):
    small = mlp_trace.result.reduce(lambda module: "math.erf" in str(module))
    assert op_counts(small).total() == 4
    with pytest.raises(mlirnb.Error, match="does not hold"):
        small.reduce(lambda module: False)
