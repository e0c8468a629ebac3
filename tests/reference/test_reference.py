"""What `run` gives where the meaning is easy to get wrong, and that it stays off Python's stack and out of its loops."""

import subprocess
import sys

import numpy as np
import pytest

import mlirnb
from mlirnb.reference import structured

from helpers.common import assert_same, each_executor, function

ROWS = "memref<2x4xi32, strided<[4, 1], offset: 4>>"
ANY_ROWS = "memref<?x?xi32, strided<[?, 1], offset: ?>>"
ON_A_TABLE = f"""memref.global "private" @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]> {{alignment = 256}}
func.func @main() -> i32 {{
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c256 = arith.constant 256 : index
  %none = vector.create_mask %c0 : vector<2xi1>
  %pair = arith.constant dense<[2, 3]> : vector<2xi32>
  %all = memref.get_global @table : memref<3x4xi32>
  %rows = memref.subview %all[1, 0] [2, 4] [1, 1] : memref<3x4xi32> to {ROWS}
  BODY
  return %r : i32
}}"""
MISALIGNMENT = """%address = memref.extract_aligned_pointer_as_index %m : {} -> index
  %within = arith.remui %address, %c256 : index
  %r = arith.index_cast %within : index to i32"""
AS_THE_RUNNER = {
    "atomic": """%r = memref.generic_atomic_rmw %all[%c0, %c2] : memref<3x4xi32> { ^bb0(%v: i32):
        %twice = arith.addi %v, %v : i32
        memref.atomic_yield %twice : i32 }""",
    **{
        f"empty {kind}": f"%r = vector.mask %none {{ vector.reduction <{kind}>, %pair : vector<2xi32> into i32 }} : vector<2xi1> -> i32"
        for kind in ("add", "mul", "and", "minui", "maxsi", "minsi")
    },
    "base": f"""%base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %rows : {ROWS} -> memref<i32>, index, index, index, index, index
      %r = memref.load %base[] : memref<i32>""",
    "rebuilt": f"""%base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %rows : {ROWS} -> memref<i32>, index, index, index, index, index
      %again = memref.reinterpret_cast %base to offset: [%offset], sizes: [8], strides: [1] : memref<i32> to memref<8xi32, strided<[1], offset: ?>>
      %r = memref.load %again[%c2] : memref<8xi32, strided<[1], offset: ?>>""",
    "runs on": f"""%v = vector.load %rows[%c0, %c2] : {ROWS}, vector<4xi32>
      %r = vector.extract %v[3] : i32 from vector<4xi32>""",
    "runs on with dynamic strides": f"""%any = memref.cast %rows : {ROWS} to {ANY_ROWS}
      vector.store %pair, %any[%c0, %c2] : {ANY_ROWS}, vector<2xi32>
      %v = vector.load %any[%c0, %c2] : {ANY_ROWS}, vector<4xi32>
      %r = vector.reduction <add>, %v : vector<4xi32> into i32""",
    "aligned alloc": "%m = memref.alloc() {alignment = 256} : memref<3xi8>\n"
    + MISALIGNMENT.format("memref<3xi8>"),
    "aligned alloca": "%m = memref.alloca(%c2) {alignment = 256} : memref<?xi8>\n"
    + MISALIGNMENT.format("memref<?xi8>"),
    "aligned global": f"%m = memref.cast %rows : {ROWS} to {ANY_ROWS}\n" + MISALIGNMENT.format(ANY_ROWS),
}


@pytest.mark.parametrize("name", AS_THE_RUNNER)
def test_as_the_runner_gives(upstream, name):
    module = mlirnb.parse(ON_A_TABLE.replace("BODY", AS_THE_RUNNER[name]))
    wanted = upstream.run(module)
    assert (module.run(), module.compile()()) == (wanted, wanted)


@each_executor
def test_a_load_does_not_run_on_past_a_gap(execute):
    module = function(
        f"(%m: {ANY_ROWS}, %i: index) -> vector<4xi32>",
        f"%v = vector.load %m[%i, %i] : {ANY_ROWS}, vector<4xi32>\nreturn %v : vector<4xi32>",
    )
    whole = np.arange(12, dtype="i").reshape(4, 3)
    assert execute(module)(whole[1:], 1).tolist() == [7, 8, 9, 10]
    for array, start in ((whole[:, :2], 0), (whole[2:], 1)):
        with pytest.raises(mlirnb.RunError, match="out of bounds"):
            execute(module)(array, start)


LOOK_UP = """func.func @main(%whole: tensor<5x9xf32>, %places: tensor<3x4xindex>, %out: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %table = tensor.extract_slice %whole[1, 2] [4, 6] [1, 1] : tensor<5x9xf32> to tensor<4x6xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%places : tensor<3x4xindex>) outs(%out : tensor<3x4xf32>) {
  ^bb0(%row: index, %o: f32):
    %j = linalg.index 1 : index
    %x = tensor.extract %table[%row, %j] : tensor<4x6xf32>
    linalg.yield %x : f32
  } -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}"""


@each_executor
@pytest.mark.parametrize("sizes", ["", "vector_sizes [4, 8]"], ids=["exact", "masked"])
def test_upstreams_vectorizer_gathers_by_linear_offsets(upstream, rng, execute, sizes):
    script = f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        %op = transform.structured.match ops{{["linalg.generic"]}} in %root : (!transform.any_op) -> !transform.any_op
        transform.structured.vectorize %op {sizes} {{vectorize_nd_extract}} : !transform.any_op
        transform.yield
      }}
      {LOOK_UP}
    }}"""
    text = upstream.opt(script, "transform-interpreter")
    module = mlirnb.parse(text[text.index("func.func") : text.rindex("}")])
    whole, places = rng.standard_normal((5, 9), "f"), rng.integers(0, 4, (3, 4))
    assert "vector.gather" in str(module)
    assert_same(execute(module)(whole, places, np.zeros((3, 4), "f")), whole[1:, 2:8][places, np.arange(4)])


@each_executor
@pytest.mark.parametrize("inputs", ["%a, %o", "%a, %same"])
def test_an_output_that_is_also_an_input(execute, inputs):
    module = function(
        "(%a: memref<3x4xi32>, %same: memref<3xi32>, %o: memref<3xi32>)",
        f"""linalg.generic {{indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>, affine_map<(i, k) -> (i)>],
            iterator_types = ["parallel", "reduction"]}} ins({inputs} : memref<3x4xi32>, memref<3xi32>) outs(%o : memref<3xi32>) {{
        ^bb0(%x: i32, %y: i32, %total: i32):
          %p = arith.muli %x, %y : i32
          %q = arith.addi %total, %p : i32
          linalg.yield %q : i32
        }}
        return""",
    )
    execute(module)(np.ones((3, 4), "i"), out := np.int32([1, 2, 3]), out)
    assert out.tolist() == [16, 32, 48]


@each_executor
def test_an_output_whose_elements_share_memory(execute):
    t = "memref<8x8xi32, strided<[1, 1]>>"
    module = function(
        f"(%a: memref<8x8xi32>, %o: {t})",
        f"linalg.add ins(%a, %o : memref<8x8xi32>, {t}) outs(%o : {t})\nreturn",
    )
    memory = np.zeros(15, "i")
    execute(module)(np.ones((8, 8), "i"), np.lib.stride_tricks.as_strided(memory, (8, 8), (4, 4)))
    assert memory.tolist() == [*range(1, 9), *range(7, 0, -1)]


@each_executor
@pytest.mark.parametrize("restrict", ["", "restrict", "restrict writable"])
def test_a_tensor_stays_as_it_was_when_its_buffer_is_written(execute, restrict):
    t, m = "tensor<8xf32>", "memref<8xf32>"
    module = function(
        f"(%state: {m}, %other: {m}, %new: {t}) -> ({t}, {t}, {t})",
        f"""%t = bufferization.to_tensor %state {restrict} : {m} to {t}
        %e = tensor.empty() : {t}
        %copy = linalg.copy ins(%t : {t}) outs(%e : {t}) -> {t}
        %twice = arith.addf %t, %t : {t}
        bufferization.materialize_in_destination %new in writable %other : ({t}, {m}) -> ()
        %square = arith.mulf %twice, %twice : {t}
        return %copy, %square, %t : {t}, {t}, {t}""",
    )
    x = np.arange(8, dtype="f")
    assert_same(execute(module)(state := x.copy(), state, -x), (x, 4 * x * x, x))
    assert_same(state, -x)


def test_a_buffer_that_is_not_written_in_time_is_not_copied():
    t, m = "tensor<8xf32>", "memref<8xf32>"
    body = f"""%t = bufferization.to_tensor %a restrict : {m} to {t}
      %twice = arith.addf %t, %t : {t}
      bufferization.materialize_in_destination %twice in writable %b : ({t}, {m}) -> ()
      return"""
    for pipeline in ("lower-to-loops", "optimize"):
        assert "bufferization." not in str(function(f"(%a: {m}, %b: {m})", body).apply(pipeline))


EMBEDDING = """func.func private @halved(%x: f32) -> f32 {
  %half = arith.constant 0.5 : f32
  %y = arith.mulf %x, %half : f32
  return %y : f32
}
func.func @main(%table: tensor<?x3xf32>, %ids: tensor<4xindex>, %out: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %c0 = arith.constant 0 : index
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%ids : tensor<4xindex>) outs(%out : tensor<4x3xf32>) {
  ^bb0(%id: index, %padding: f32):
    %j = linalg.index 1 : index
    %rows = tensor.dim %table, %c0 : tensor<?x3xf32>
    %fits = arith.cmpi slt, %id, %rows : index
    cf.assert %fits, "the id is too large"
    %is_word = arith.cmpi sge, %id, %c0 : index
    %x = scf.if %is_word -> f32 {
      %e = tensor.extract %table[%id, %j] : tensor<?x3xf32>
      %h = func.call @halved(%e) : (f32) -> f32
      scf.yield %h : f32
    } else {
      scf.yield %padding : f32
    }
    linalg.yield %x : f32
  } -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}"""


def test_asserts_branches_and_calls_run_on_whole_arrays(monkeypatch, rng):
    monkeypatch.delattr(structured, "_one_by_one")
    module, table, padding = (
        mlirnb.parse(EMBEDDING),
        rng.standard_normal((5, 3), "f"),
        np.full((4, 3), 9, "f"),
    )
    ids = np.array([4, -7, 0, 4])
    assert_same(module.run(table, ids, padding), np.where(ids[:, None] < 0, padding, table[ids % 5] / 2))
    with pytest.raises(mlirnb.RunError, match=r"cf\.assert at <text>:14.*the id is too large"):
        module.run(table, ids + 1, padding)


RECURSION = """func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %more = arith.cmpi sgt, %n, %c0 : index
  %r = scf.if %more -> index {
    %sum = affine.for %i = 0 to 1 iter_args(%a = %n) -> index {
      %less = arith.subi %n, %c1 : index
      %rest = func.call @main(%less) : (index) -> index
      %b = arith.addi %a, %rest : index
      affine.yield %b : index
    }
    scf.yield %sum : index
  } else {
    scf.yield %c0 : index
  }
  return %r : index
}"""


def test_calls_take_none_of_pythons_stack():
    script = f"""import sys, threading, mlirnb
module = mlirnb.parse({RECURSION!r})
kernel = module.compile()
sys.setrecursionlimit(100)
sys.setrecursionlimit = None
threading.stack_size(2**18)
threading.Thread(target=lambda: print(module.run(1999), kernel(1999))).start()"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == [str(sum(range(2000)))] * 2, done.stderr
    with pytest.raises(mlirnb.RunError, match=r"func\.call.*nested more than 2,000 deep"):
        mlirnb.parse(RECURSION).run(2000)
