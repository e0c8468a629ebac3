"""Loops made of cf's branches run as native code, and do what the interpreter does."""

import random

import numpy as np
import pytest

import mlirnb
from mlirnb.analysis.block_loops import DEEPEST
from mlirnb.analysis.cost_model import cost_of
from mlirnb.reference.limited import LimitedFrame

from helpers.common import assert_interruptible, function
from helpers.generated import program
from helpers.generated.comparing import Outcome
from helpers.generated.tangles import tangle
from helpers.natively import (
    TO_THE_END,
    interpreted,
    loop_by_loop,
    lowered_by_upstream,
    same_natively,
    why_not_native,
)

SMALL = [seed for seed in range(30) if seed not in (6, 11, 13, 16, 20, 26)]
"""Of generated programs. The others take long to interpret as loops, or upstream refuses them."""


def seeds(quick, numbers):
    return [pytest.param(seed, marks=[pytest.mark.long] * (seed >= quick)) for seed in numbers]


def in_branches(module):
    return module.apply("lower-to-loops,convert-scf-to-cf")


def assert_runs_alike(module, generated):
    expected = Outcome.of(interpreted(module), generated)
    for what, execute in {"run": loop_by_loop(module), "compile": module.compile()}.items():
        if expected.error:
            outcome = Outcome.of(execute, generated)
            assert outcome.error, f"{what} misses this: {expected.error}"
            outcome.assert_kept_to_its_arguments(generated, what)
        else:
            Outcome.of(execute, generated).assert_matches(expected, what)


@pytest.mark.parametrize("seed", seeds(3, range(30)))
def test_blocks_that_branch_anywhere(seed):
    generated = tangle(random.Random(20 + seed))
    module = mlirnb.parse(generated.text)
    assert why_not_native(module) == []
    assert_runs_alike(module, generated)


@pytest.mark.parametrize("seed", seeds(2, SMALL[:15]))
def test_a_generated_program_in_branches(seed):
    generated = program(seed)
    assert_runs_alike(in_branches(mlirnb.parse(generated.text)), generated)


@pytest.mark.parametrize("seed", seeds(1, SMALL))
def test_a_generated_program_on_its_way_to_llvm(upstream, seed):
    generated = tangle(random.Random(seed)) if seed % 6 == 5 else program(seed)
    passes = [*TO_THE_END[: len(TO_THE_END) - seed % len(TO_THE_END)], *["canonicalize"] * (seed % 2)]
    assert_runs_alike(lowered_by_upstream(generated.text, passes), generated)


def test_a_loop_that_counts_needs_no_checks():
    source = in_branches(mlirnb.examples.matmul(24)).compile().source
    assert source.count("in range(24)") == 5
    assert "check" not in source


def test_its_trips_are_known_to_the_cost_model():
    loops = mlirnb.examples.matmul(40).apply("lower-to-loops")
    assert 1 < cost_of(loops.apply("convert-scf-to-cf").op, 1) / cost_of(loops.op, 1) < 2


def test_a_check_interprets_hardly_any_of_a_large_product(monkeypatch):
    ops, evaluate = [], LimitedFrame._evaluate
    monkeypatch.setattr(LimitedFrame, "_evaluate", lambda *a, **k: ops.append(1) or evaluate(*a, **k))
    module, (a, b) = mlirnb.examples.matmul(128), np.ones((2, 128, 128), np.float32)
    assert mlirnb.check(module, in_branches(module), a, b).ok
    assert len(ops) < 1000


def counting(type_, body=""):
    """Gives its number of trips, and what its variable ends as."""
    return function(
        f"(%start: {type_}, %stop: {type_}, %step: {type_}) -> (index, {type_})",
        f"""%zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        cf.br ^header(%start, %zero : {type_}, index)
        ^header(%i: {type_}, %trips: index):
        %more = arith.cmpi slt, %i, %stop : {type_}
        cf.cond_br %more, ^body, ^exit
        ^body:
        {body}
        %next = arith.addi %i, %step : {type_}
        %counted = arith.addi %trips, %one : index
        cf.br ^header(%next, %counted : {type_}, index)
        ^exit:
        return %trips, %i : index, {type_}""",
    )


@pytest.mark.parametrize(
    "type_, bounds",
    [
        ("i8", [(0, 127, 1), (0, 127, 7), (0, 5, -3), (9, 2, 1)]),
        ("index", [(3, 20, 4), (5, 5, 1), (0, 2**63 - 2**61, 2**61 + 2**60 + 2**59), (0, 1, -(2**61))]),
    ],
)
def test_a_step_may_wrap_around_or_go_down(type_, bounds):
    module = counting(type_)
    for arguments in bounds:
        assert same_natively(module, *arguments) is None


def test_a_fault_names_its_op():
    error = same_natively(counting("i32", "%q = arith.divsi %stop, %i : i32"), -3, 4, 1)
    assert error.startswith("arith.divsi at <text>:9:") and "division by zero" in error


def test_the_loops_inside_one_that_is_not_native_are():
    module = function(
        "(%n: index, %m: memref<4xi8>, %x: i8)",
        """%zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        scf.for %i = %zero to %n step %one {
          vector.print %i : index
          scf.for %j = %zero to %n step %one { memref.store %x, %m[%j] : memref<4xi8> } }
        return""",
    ).apply("convert-scf-to-cf")
    kernel, buffer = module.compile(), np.zeros(4, np.int8)
    assert "loop of branches at <text>:4:9 is not native: vector.print has no native form" in kernel.source
    assert kernel.source.count("@kernel") == 1
    kernel(3, buffer, 7)
    assert buffer.tolist() == [7, 7, 7, 0]


CARRYING = """func.func @main(%a: memref<2xi8>, %b: memref<2xi8>, %n: index) -> memref<2xi8> {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %r:2 = scf.for %i = %zero to %n step %one iter_args(%p = %a, %q = %b) -> (memref<2xi8>, memref<2xi8>) {{
    %x = arith.index_cast %i : index to i8
    memref.store %x, %p[%one] : memref<2xi8>
    scf.yield {} : memref<2xi8>, memref<2xi8> }}
  return %r#0 : memref<2xi8> }}"""


def test_a_buffer_may_be_carried_if_it_stays_the_same():
    same, swapped = (
        mlirnb.parse(CARRYING.format(x)).apply("convert-scf-to-cf") for x in ("%p, %q", "%q, %p")
    )
    assert same_natively(same, np.zeros(2, np.int8), np.ones(2, np.int8), 5) is None
    assert why_not_native(swapped) == ["a buffer is chosen or carried inside a loop"]
    assert swapped.compile()(np.zeros(2, np.int8), np.ones(2, np.int8), 5).tolist() == [1, 3]


def test_a_mask_made_in_one_loop_serves_the_next():
    module = function(
        "(%n: index, %m: memref<8xi8>)",
        """%one = arith.constant 1 : index
        %all = arith.constant dense<3> : vector<4xi8>
        cf.br ^first(%one : index)
        ^first(%i: index):
        %next = arith.addi %i, %one : index
        %mask = vector.create_mask %next : vector<4xi1>
        %more = arith.cmpi ult, %i, %n : index
        cf.cond_br %more, ^first(%next : index), ^second(%one : index)
        ^second(%j: index):
        vector.maskedstore %m[%j], %mask, %all : memref<8xi8>, vector<4xi1>, vector<4xi8>
        %again = arith.cmpi ult, %j, %n : index
        cf.cond_br %again, ^second(%n : index), ^exit
        ^exit:
        return""",
    )
    assert same_natively(module, 2, np.zeros(8, np.int8)) is None


def test_loops_within_each_other_past_any_limit():
    count = 3 * DEEPEST
    headers = [f"^h{n}:\ncf.br ^h{n + 1}" for n in range(count)]
    latches = [f"^h{count + n}:\ncf.cond_br %c, ^h{count - n - 1}, ^h{count + n + 1}" for n in range(count)]
    module = function(
        "(%c: i1) -> i1", "\n".join(["cf.br ^h0", *headers, *latches, f"^h{2 * count}:\nreturn %c : i1"])
    )
    assert not module.run(False)
    assert not module.compile()(False)


def test_a_check_gives_up_on_an_endless_loop():
    ends, endless = (function("(%x: i8) -> i8", x) for x in ("return %x : i8", "cf.br ^a\n^a:\ncf.br ^a"))
    assert mlirnb.check(ends, endless, 1, seconds=0.3).status == "inconclusive"


@pytest.mark.long
def test_an_endless_loop_can_be_interrupted():
    text = "llvm.func @main() { llvm.br ^a  ^a: llvm.br ^b  ^b: llvm.br ^a }"
    assert_interruptible(f"kernel = mlirnb.parse({text!r}).compile()", "kernel()")


def summing(clear):
    return function(
        "(%x: f32) -> f32",
        f"""%zero = arith.constant 0.0 : f32
        %cell = memref.alloc() : memref<f32>
        {"memref.store %zero, %cell[] : memref<f32>" * clear}
        %r = affine.for %i = 0 to 100000 iter_args(%s = %x) -> f32 {{
          %v = memref.load %cell[] : memref<f32>
          %nothing = arith.mulf %v, %zero : f32
          %n = arith.addf %s, %nothing : f32
          affine.yield %n : f32
        }}
        return %r : f32""",
    )


@pytest.mark.parametrize("pipeline", ["lower-affine,convert-scf-to-cf", "lower-to-llvm"])
def test_a_check_sees_unwritten_memory_go_through_a_kernel(pipeline):
    assert mlirnb.check(summing(True), summing(True).apply(pipeline), 1.0).ok
    verdict = mlirnb.check(summing(True), summing(False).apply(pipeline), 1.0)
    assert verdict.status == "wrong" and "never written" in str(verdict)


def test_a_check_says_that_a_flag_goes_unseen_only_if_it_could_break():
    def notes(operand):
        module = function(
            "(%x: i64) -> i64",
            f"""%c0 = arith.constant 0 : i64
            %c1 = arith.constant 1 : i64
            %many = arith.constant 100000 : i64
            %r = scf.for %i = %c0 to %many step %c1 iter_args(%s = %x) -> i64 : i64 {{
              %n = arith.addi %i, {operand} overflow<nsw> : i64
              scf.yield %n : i64
            }}
            return %r : i64""",
        )
        return str(mlirnb.check(module, module.apply("convert-scf-to-cf"), 1))

    assert "poison from nsw goes unseen" in notes("%s")
    assert "unseen" not in notes("%i")
