"""`licm` hoists what is invariant and cannot fail, and nothing else."""

import numpy as np
import pytest

import mlirnb
from mlirnb.dialects.common.control_flow import LOOPS
from mlirnb.ir.labels import name_of

from helpers.common import assert_agree, function, reasons

NUMBERS = "\n".join(f"%c{n} = arith.constant {n} : index" for n in range(4))


def depth(module, name):
    """How many loops are around the value `%name`."""
    ops = list(module.op.walk())
    (op,) = (op for op in ops for x in op.results if name_of(x) == name)
    return len([loop for loop in ops if loop.name in LOOPS and loop.is_ancestor(op)])


EACH_LOOP = {
    "scf.for": "scf.for %i = %c0 to %n step %c1 { BODY }",
    "scf.parallel": "scf.parallel (%i) = (%c0) to (%n) step (%c1) { BODY }",
    "scf.forall": "scf.forall (%i) in (%n) { BODY }",
    "affine.for": "affine.for %i = 0 to %n { BODY }",
    "affine.parallel": "affine.parallel (%i) = (0) to (%n) { BODY }",
    "scf.while": """%end = scf.while (%j = %c0) : (index) -> index {
        %go = arith.cmpi slt, %j, %n : index
        scf.condition(%go) %j : index
      } do {
      ^bb0(%i: index):
        BODY
        %next = arith.addi %i, %c1 : index
        scf.yield %next : index
      }""",
}


@pytest.mark.parametrize("loop", LOOPS)
def test_each_op_goes_as_far_out_as_its_operands_allow(upstream, loop):
    body = """scf.for %k = %c0 to %c3 step %c1 {
        %five = arith.constant 5 : index
        %scale = arith.muli %n, %five : index
        %row = arith.muli %i, %scale : index
        %value = arith.addi %row, %k : index
        memref.store %value, %m[%i, %k] : memref<4x3xindex>
      }"""
    text = f"{NUMBERS}\n{EACH_LOOP[loop].replace('BODY', body)}\nreturn"
    module = function("(%n: index, %m: memref<4x3xindex>)", text)
    trace, arguments = module.trace("licm"), (4, np.zeros((4, 3), np.int64))
    assert [depth(trace.result, name) for name in ("%five", "%scale", "%row", "%value")] == [0, 0, 1, 2]
    assert "%k is defined inside the loop" in reasons(trace)
    for step in trace:
        assert_agree(module.run, step.after.run, *arguments)
    upstream.opt("\n// -----\n".join(str(step.after) for step in trace), "", "--split-input-file")
    assert_agree(module.run, trace.result.compile(), *arguments)
    assert_agree(module.run, lambda *xs: upstream.run(trace.result, *xs), *arguments)


def never_running(line):
    """`line` is in a loop with no iterations, and `ARGUMENTS` make it fail if anything can."""
    return function(
        "(%zero: index, %least: i32, %t: tensor<?xf32>, %u: tensor<?xf32>, %m: memref<?xf32>)",
        f"""{NUMBERS}
        %minus = arith.constant -1 : i32
        %none = arith.constant 0 : i32
        %seven = arith.constant 7 : i32
        %true = arith.constant true
        %full = arith.constant dense<[2, 3]> : vector<2xi32>
        %holed = arith.constant dense<[2, 0]> : vector<2xi32>
        %far = arith.subi %zero, %c3 : index
        scf.for %i = %c0 to %zero step %c1 {{
          %r = {line}
        }}
        return""",
    )


ARGUMENTS = (0, -(2**31), *(np.zeros(size, np.float32) for size in (2, 3, 2)))
DIVISIONS = "divsi divui remsi remui ceildivsi ceildivui floordivsi".split()
UNSAFE = {
    **{f"arith.{name} %c1, %zero : index": "its divisor %zero may be zero" for name in DIVISIONS},
    "index.remu %c1, %zero": "may be zero",
    "arith.divui %seven, %none : i32": "may be zero",
    "arith.divui %full, %holed : vector<2xi32>": "may be zero",
    "arith.divsi %least, %minus : i32": "overflows",
    "arith.divsi %true, %true : i1": "overflows",
    "math.ipowi %none, %minus : i32": "may fail",
    "affine.apply affine_map<(d)[s] -> (d + d mod s)>(%c1)[%zero]": "may not be positive",
    "affine.min affine_map<(d)[s] -> (d, d floordiv s)>(%c1)[%zero]": "may not be positive",
    "tensor.extract %t[%c3] : tensor<?xf32>": "may fail",
    "tensor.dim %t, %far : tensor<?xf32>": "out of range",
    "memref.dim %m, %far : memref<?xf32>": "%far may be out of range",
    "vector.extract %full[%far] : i32 from vector<2xi32>": "out of range",
    "arith.addf %t, %u : tensor<?xf32>": "known shape",
    "tensor.cast %t : tensor<?xf32> to tensor<5xf32>": "may fail",
    "tensor.empty(%far) : tensor<?xf32>": "may fail",
    "memref.alloc(%far) : memref<?xf32>": "may touch memory",
    "memref.load %m[%c3] : memref<?xf32>": "may touch memory",
    """scf.if %true -> index {
      %q = arith.divui %c1, %zero : index
      scf.yield %q : index
    } else { scf.yield %c1 : index }""": "arith.divui is not safe",
}
SAFE = [
    *(f"arith.{name} %least, %seven : i32" for name in DIVISIONS),
    "arith.divui %least, %minus : i32",
    "arith.remsi %holed, %full : vector<2xi32>",
    "arith.shli %seven, %least overflow<nsw> : i32",
    "index.mul %far, %far",
    "affine.apply affine_map<(d)[s] -> (d mod 4 + s)>(%far)[%zero]",
    "tensor.dim %t, %c0 : tensor<?xf32>",
    "vector.extract %full[1] : i32 from vector<2xi32>",
    "vector.broadcast %least : i32 to vector<4xi32>",
    "scf.if %true -> index { %q = arith.addi %c1, %far : index  scf.yield %q : index } else { scf.yield %c1 : index }",
]


@pytest.mark.parametrize("line", UNSAFE)
def test_what_may_fail_stays(line):
    module = never_running(line)
    trace = module.trace("licm")
    assert len(trace) == 0
    assert UNSAFE[line] in reasons(trace)[0]
    with pytest.raises(mlirnb.RunError):
        mlirnb.parse(str(module).replace("to %zero step", "to %c1 step")).run(*ARGUMENTS)


@pytest.mark.parametrize("line", SAFE)
def test_what_cannot_fail_moves(line):
    hoisted = never_running(line).apply("loop-invariant-code-motion")
    assert depth(hoisted, "%r") == 0
    hoisted.run(*ARGUMENTS)


def test_linalg_index_stays_in_its_body():
    trace = function(
        "(%m: memref<4xindex>)",
        """affine.for %i = 0 to 2 {
          linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
              outs(%m : memref<4xindex>) {
          ^bb0(%x: index):
            %at = linalg.index 0 : index
            linalg.yield %at : index
          }
        }
        return""",
    ).trace("licm")
    assert len(trace) == 0
    assert reasons(trace)[0].startswith("linalg.generic is not safe to run before the loop")


def test_a_remainder_in_an_unsigned_loop():
    module = function(
        "(%n: i8, %d: i32) -> i32",
        """%from = arith.constant 0 : i8
        %step = arith.constant 1 : i8
        %seven = arith.constant 7 : i32
        %r = scf.for unsigned %i = %from to %n step %step iter_args(%sum = %seven) -> i32 : i8 {
          %part = arith.remsi %seven, %d : i32
          %next = arith.addi %sum, %part : i32
          scf.yield %next : i32
        }
        return %r : i32""",
    ).apply("licm,convert-scf-to-cf")
    for run in (module.run, module.compile()):
        assert (run(200 - 256, 3), run(0, 0)) == (207, 7)
