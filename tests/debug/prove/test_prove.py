"""`prove` and `trace.prove` as users call them."""

import numpy as np
import pytest
from xdsl.dialects import arith

import mlirnb
from mlirnb.debug.prove import attempts, windows

from helpers import own_dialect
from helpers.common import function, swapping

pytestmark = pytest.mark.usefixtures("brief_checks")

PATIENT = {"seconds": 240}
HASHED = function(
    "(%x: i32, %y: i32) -> i32",
    """%zero = arith.constant 0 : i32
    %factor = arith.constant 1103515245 : i32
    %wanted = arith.constant 987654321 : i32
    %same = arith.addi %x, %zero : i32
    %hash = arith.muli %same, %factor : i32
    %hit = arith.cmpi eq, %hash, %wanted : i32
    %r = arith.select %hit, %x, %y : i32
    return %r : i32""",
)
SUM = """%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%r = scf.for %i = %c0 to %n step %c1 iter_args(%total = %c0) -> index {
  %next = arith.addi %total, %c1 : index
  scf.yield %next : index
}
return %r : index"""


@mlirnb.pattern
def never_equal(op: arith.CmpiOp, rewriter):
    rewriter.replace(op, arith.ConstantOp.from_int_and_width(0, 1))


def statuses(verdict):
    return [proof.status for proof in verdict.proofs]


def test_a_model_is_proved_step_by_step():
    trace = mlirnb.examples.mlp().trace("lower-tosa")
    verdict = trace.prove(**PATIENT)
    assert (verdict.status, verdict.ok, verdict.proved) == ("proved", True, list(trace))
    assert "terms in any order" in repr(verdict)
    assert [bool(proof.caveats) for proof in verdict.proofs] == [
        step.op.name in ("tosa.matmul", "tosa.reduce_sum") for step in trace
    ]


def test_a_fault_that_no_test_finds_is_blamed_on_its_step():
    trace = HASHED.trace(["canonicalize", never_equal, "dce"])
    assert trace.check().status == "tested"
    verdict = trace.prove(**PATIENT)
    assert (verdict.status, verdict.step.pattern) == ("wrong", "never_equal")
    assert verdict.proved == [step for step in trace if step != verdict.step]
    assert HASHED.run(*verdict.arguments) != trace.result.run(*verdict.arguments)
    assert eval(verdict.call, {"np": np, "trace": trace}).step == verdict.step


def test_a_fault_that_a_later_step_undoes_is_shown_on_its_own_states():
    module = function("(%x: i8, %y: i8) -> i8", "%r = arith.addi %x, %y : i8\nreturn %r : i8")
    there, back = swapping("arith.addi", "arith.subi"), swapping("arith.subi", "arith.addi")
    trace = module.trace([there, back])
    verdict = trace.prove(**PATIENT)
    assert statuses(verdict) == ["wrong", "wrong"] and "Also wrong: step 1." in repr(verdict)
    assert eval(verdict.proofs[1].fault.call, {"np": np, "mlirnb": mlirnb, "trace": trace}).status == "wrong"


def test_a_step_is_widened_only_if_it_must_be(monkeypatch):
    """The sum is even, which the op that the step touches does not show."""
    body = """%one = arith.constant 1 : i8
    %unknown = func.call @sense() : () -> i8
    %even = arith.addi %unknown, %unknown : i8
    %r = arith.andi %even, %one : i8
    return %r : i8"""
    module = mlirnb.parse(f"func.func private @sense() -> i8\nfunc.func @main() -> i8 {{{body}}}")

    @mlirnb.pattern
    def is_even(op: arith.AndIOp, rewriter):
        rewriter.replace(op, arith.ConstantOp.from_int_and_width(0, 8))

    assert module.trace(is_even).prove(**PATIENT).status == "proved"
    monkeypatch.setattr(windows, "DEPTHS", ())
    assert module.trace(is_even).prove(**PATIENT).status == "tested"


def test_what_a_step_reads_may_be_poison():
    """`select` stops the poison of the side that it does not choose, and `andi` does not."""
    module = function(
        "(%c: i1, %x: i8) -> i1",
        """%false = arith.constant false
        %twice = arith.addi %x, %x overflow<nsw> : i8
        %low = arith.cmpi slt, %twice, %x : i8
        %r = arith.select %c, %low, %false : i1
        return %r : i1""",
    )

    @mlirnb.pattern
    def as_and(op: arith.SelectOp, rewriter):
        rewriter.replace(op, arith.AndIOp(op.cond, op.lhs))

    assert "poison" in str(module.trace(as_and).prove(**PATIENT).differences[0])


def test_a_proof_up_to_a_bound_is_no_proof():
    closed = "%c0 = arith.constant 0 : index\n%r = arith.maxsi %n, %c0 : index\nreturn %r : index"
    verdict = mlirnb.prove(*(function("(%n: index) -> index", body) for body in (SUM, closed)), **PATIENT)
    assert (verdict.status, verdict.proved) == ("tested", [])
    assert "no loop makes more than 4 trips" in repr(verdict)


@pytest.mark.usefixtures("private_registry")
def test_a_users_op_is_tested_and_the_steps_beside_it_are_proved():
    own = own_dialect.define()
    module = function(
        "(%x: i32) -> i32",
        """%zero = arith.constant 0 : i32
        %y = arith.addi %x, %zero : i32
        %r = "own.unary"(%y) : (i32) -> i32
        return %r : i32""",
    )

    @mlirnb.pattern(on=["own.unary"])
    def drop(op, rewriter):
        mlirnb.Builder(rewriter).replace_op(op, op.operands[0])

    trace = module.trace(["canonicalize", drop])
    assert statuses(trace.prove(**PATIENT)) == ["proved", "proved", "unknown"]
    mlirnb.semantics(own.Unary)(lambda op, x: x)
    verdict = trace.prove(**PATIENT)
    assert (verdict.status, statuses(verdict)) == ("tested", ["proved", "proved", "tested"])
    assert verdict.proofs[-1].reason == "own.unary has no encoding"


def test_a_function_that_is_never_defined_is_named_as_such():
    never = function(
        "(%x: i8) -> i8", "%zero = arith.constant 0 : i8\n%r = arith.divui %x, %zero : i8\nreturn %r : i8"
    )
    verdict = mlirnb.prove(never, function("(%x: i8) -> i8", "return %x : i8"), **PATIENT)
    assert verdict.status == "proved" and "undefined behaviour on every input" in repr(verdict)


def test_a_pipeline_that_fails_is_not_proved():
    @mlirnb.pattern
    def crashes(op: arith.MuliOp, rewriter):
        raise KeyError("planted")

    verdict = HASHED.trace(["canonicalize", crashes]).prove(**PATIENT)
    assert (verdict.status, set(statuses(verdict))) == ("inconclusive", {"proved"})


def test_neither_native_code_nor_an_empty_module_is_proved():
    assert mlirnb.prove(HASHED, HASHED.compile()).status == "tested"
    empty = mlirnb.parse("module {}")
    assert {mlirnb.prove(empty, after).status for after in (empty, HASHED)} == {"inconclusive"}


def test_a_supplied_function_is_not_taken_for_libms():
    module = function("(%x: f32) -> f32", "%r = math.exp %x : f32\nreturn %r : f32")
    trace = module.trace("convert-math-to-libm")
    assert trace.prove(**PATIENT).status == "proved"
    assert trace.prove(library={"expf": np.exp}, **PATIENT).status == "tested"


def test_no_time_is_no_proof():
    verdict = HASHED.trace("canonicalize").prove(seconds=1e-9)
    assert (verdict.status, verdict.proved) == ("tested", []) and "seconds=" in repr(verdict)


def test_a_test_overrules_a_wrong_encoding(monkeypatch):
    monkeypatch.setattr(attempts.Attempt, "on_step", lambda *_: attempts.Finding())
    module = function("(%x: i8, %y: i8) -> i8", "%r = arith.addi %x, %y : i8\nreturn %r : i8")
    verdict = module.trace(swapping("arith.addi", "arith.andi")).prove()
    assert (verdict.status, verdict.proved) == ("wrong", [])


def test_mistakes_are_named():
    with pytest.raises(TypeError, match="prove takes two modules, not a str"):
        mlirnb.prove("text", HASHED)
    with pytest.raises(TypeError, match=r"prove has no option second.*seconds"):
        HASHED.trace("").prove(second=1)
    with pytest.raises(mlirnb.RunError, match="nowhere"):
        HASHED.trace("canonicalize").prove(entry="nowhere")
