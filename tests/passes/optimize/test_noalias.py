"""Loops on buffers that may overlap run as written, or the call is refused."""

import numpy as np
import pytest

import mlirnb

from helpers.common import assert_agree, each_executor, function, op_counts, reasons
from helpers.layers import numbers

REORDERINGS = ["linalg-interchange{order=1,0}", "linalg-tile{sizes=0,2}", "linalg-tile{sizes=2,2}"]
SQUARE = "memref<4x4xi32>"
TRANSPOSE = f"""func.func @transpose(%a: {SQUARE}, %b: {SQUARE}) {{
  linalg.generic {{indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}}
      ins(%a : {SQUARE}) outs(%b : {SQUARE}) {{
  ^bb0(%x: i32, %o: i32):
    %is_itself = arith.cmpi eq, %x, %x : i32
    cf.assert %is_itself, "asserts may be made in any order"
    linalg.yield %x : i32
  }}
  return
}}"""
MATMUL = function(
    "(%a: memref<16x16xf32>, %b: memref<16x16xf32>, %c: memref<16x16xf32>)",
    "linalg.matmul ins(%a, %b : memref<16x16xf32>, memref<16x16xf32>) outs(%c : memref<16x16xf32>)\nreturn",
)


@pytest.mark.parametrize("schedule", REORDERINGS)
def test_overlapping_arguments_run_as_written_or_are_refused(schedule):
    module, x = mlirnb.parse(TRANSPOSE), np.arange(16, dtype="i").reshape(4, 4)
    assert_agree(module.run, module.apply(f"keep-plain-copy,{schedule}").compile(), x, x)
    with pytest.raises(mlirnb.RunError, match=r"llvm\.noalias"):
        module.apply(schedule).run(x, x)


@pytest.mark.parametrize("schedule", REORDERINGS)
@pytest.mark.parametrize(
    "target, refusals", [("%first", ["a caller may pass overlapping buffers as %b and %a"]), ("%second", [])]
)
def test_a_callee_is_reordered_if_its_callers_pass_separate_buffers(schedule, target, refusals):
    module = mlirnb.parse(f"""{TRANSPOSE}
    func.func @main(%x: {SQUARE}) -> {SQUARE} {{
      %first = memref.alloc() : {SQUARE}
      %second = memref.alloc() : {SQUARE}
      memref.copy %x, %first : {SQUARE} to {SQUARE}
      call @transpose(%first, {target}) : ({SQUARE}, {SQUARE}) -> ()
      return {target} : {SQUARE}
    }}""")
    trace = module.trace(schedule)
    assert_agree(module.run, trace.result.run, np.arange(16, dtype="i").reshape(4, 4))
    assert reasons(trace) == refusals


@each_executor
def test_overlapping_arguments_give_what_the_plain_loops_do(execute, rng):
    a, b = numbers(rng, (2, 16, 16)) / 8
    for arguments in ((a, b, a), (a, a, b)):
        assert_agree(MATMUL.run, execute(MATMUL.apply("optimize")), *arguments)


def test_long_affine_loops_may_have_overlapping_arguments():
    t = "memref<?xi32>"
    module = function(
        f"(%a: {t}, %b: {t})",
        f"affine.for %i = 0 to 3000000 {{ %x = affine.load %a[%i] : {t}  affine.store %x, %b[%i + 1] : {t} }}\nreturn",
    )
    optimized, memory = module.apply("optimize"), np.arange(7, 3_000_008, dtype="i")
    optimized.compile(threads=2)(memory, memory)
    assert op_counts(optimized)["affine.parallel"] == 1
    assert (memory == 7).all()


def test_a_schedule_states_what_it_assumes_of_buffers(rng):
    tiled, a = MATMUL.apply("linalg-tile{sizes=4,4}"), numbers(rng, (16, 16))
    with pytest.raises(mlirnb.RunError, match=r"%c.*llvm\.noalias, but overlaps argument 0"):
        tiled.run(a, a.copy(), a)
