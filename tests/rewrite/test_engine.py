"""Patterns, drivers, pipelines and traces."""

import difflib
import subprocess
import sys
from dataclasses import dataclass

import pytest
from xdsl.dialects import arith, builtin

import mlirnb
from mlirnb.rewrite import ConversionPass, GreedyPass

from helpers.common import function, op_counts, reasons

SUMS = function(
    "(%x: i32, %y: i32) -> i32",
    """%same = arith.addi %x, %x : i32
    %mixed = arith.addi %same, %y : i32
    %again = arith.addi %mixed, %mixed : i32
    return %again : i32""",
)


@mlirnb.pattern
def double_by_shifting(op: arith.AddiOp, rewriter):
    if op.lhs is not op.rhs:
        raise mlirnb.NoMatch("the operands differ")
    one = arith.ConstantOp(builtin.IntegerAttr(1, op.lhs.type))
    rewriter.replace(op, [one, arith.ShLIOp(op.lhs, one)])


@mlirnb.pattern(benefit=2)
def add_to_or(op: arith.AddiOp, rewriter):
    rewriter.replace(op, arith.OrIOp(op.lhs, op.rhs))


def test_each_step_is_one_pattern_on_one_op():
    trace = SUMS.trace(double_by_shifting)
    assert [repr(step.op) for step in trace] == ["%same = arith.addi", "%again = arith.addi"]
    assert [op_counts(step.after)["arith.shli"] for step in trace] == [1, 2]
    assert [step.after.run(3, 4) for step in trace] == [20, 20]
    assert reasons(trace) == ["the operands differ"]


def test_a_module_never_changes():
    before = str(SUMS)
    SUMS.apply(double_by_shifting)
    SUMS.op.body.block.first_op.detach()
    assert str(SUMS) == before


def test_a_replacement_keeps_the_name_and_knows_its_origin():
    step = SUMS.trace(double_by_shifting)[0]
    assert "%same = arith.shli %x" in str(step.after)
    assert [op.name for op in step.removed] == ["arith.addi"]
    assert {op.origin for op in step.added} == {step.op}
    assert {op.position for op in step.added} == {"<text>:2:1"}


def test_higher_benefit_goes_first():
    class Both(GreedyPass):
        name = "both"

        def patterns(self):
            return [double_by_shifting, add_to_or]

    assert {step.pattern for step in SUMS.trace(Both())} == {"add_to_or"}


@dataclass(frozen=True)
class NoAdds(ConversionPass):
    name = "no-adds"
    adds: bool | None

    def patterns(self):
        return [double_by_shifting]

    def legality(self, op):
        return self.adds if isinstance(op, arith.AddiOp) else True


class NoAddsAtAll(NoAdds):
    full = True


def test_a_partial_conversion_may_leave_what_is_not_illegal():
    assert op_counts(SUMS.apply(NoAdds(None)))["arith.addi"] == 1


@pytest.mark.parametrize("conversion", [NoAdds(False), NoAddsAtAll(None)])
def test_a_failed_conversion_lists_ops_and_reasons(conversion):
    trace = SUMS.trace(conversion)
    assert len(trace) == 2
    assert "arith.addi at <text>:3:5\n    double_by_shifting declined: the operands differ" in str(
        trace.error
    )
    with pytest.raises(mlirnb.PassError, match="could not convert 1 op"):
        trace.result  # noqa: B018


@pytest.mark.parametrize("pipeline", ["builtin.module(func.func(cse, dce))", " cse ,dce", ["cse", ["dce"]]])
def test_spellings_of_a_pipeline(pipeline):
    module = function("(%x: i32)", "%a = arith.addi %x, %x : i32\n%b = arith.addi %x, %x : i32\nreturn")
    assert [step.pass_name for step in module.trace(pipeline)] == ["cse", "dce"]


@pytest.mark.parametrize(
    "pipeline, message",
    [
        ("lower-tossa", "did you mean lower-tosa"),
        ("cse dce", "',' between passes"),
        ("func.func(cse", r"'\)'"),
        ("linalg-vectorize{width=x}", "must be an integer, not 'x'"),
        ("linalg-vectorize{widt=1}", "did you mean width"),
        ("lower-tosa{a=1}", "takes no options"),
        (len, "is @mlirnb.pattern missing"),
    ],
)
def test_a_wrong_pipeline(pipeline, message):
    with pytest.raises(mlirnb.PassError, match=message):
        SUMS.apply(pipeline)


def test_a_pattern_may_not_decline_after_changing():
    @mlirnb.pattern
    def dither(op: arith.AddiOp, rewriter):
        rewriter.insert(arith.SubiOp(op.lhs, op.rhs))
        raise mlirnb.NoMatch("on second thoughts")

    assert "changed the IR and then declined" in str(SUMS.trace(dither).error)


def test_every_diff_turns_one_state_into_the_next(mlp_trace):
    def shown(module):
        return module._repr_mimebundle_()["text/plain"].splitlines()

    for step in mlp_trace[::5]:
        lines, rows = shown(step.before), step.diff.splitlines()[2:]
        for row in rows:
            if row.startswith("@@"):
                at = int(row.split()[2].split(",")[0]) - 1
            elif row[0] == "-":
                assert lines.pop(at) == row[1:]
            else:
                lines[at:at] = [row[1:]] * (row[0] == "+")
                at += 1
        assert not list(difflib.unified_diff(lines, shown(step.after)))


def test_apply_and_trace_agree(mlp, mlp_trace):
    assert str(mlp.apply("lower-tosa,lower-to-loops")) == str(mlp_trace.result)


def test_a_trace_is_a_sequence(mlp_trace):
    assert mlp_trace[-1] == mlp_trace[len(mlp_trace) - 1]
    assert [step.index for step in mlp_trace[2:6:2]] == [2, 4]
    with pytest.raises(IndexError, match="there is no step 9999"):
        mlp_trace[9999]


def test_importing_loads_nothing_heavy():
    script = "import sys, mlirnb; print(*{'numba', 'matplotlib', 'ipywidgets', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"
