"""Every state of every pass is valid MLIR, and runs to the same result."""

from functools import cache

import numpy as np
import pytest

import mlirnb
from mlirnb import examples
from mlirnb.rewrite.passes import PASSES, PIPELINES

from helpers.common import assert_agree, function
from helpers.layers import layer, numbers
from helpers.networks import Network
from helpers.scripts import NESTED

RNG = np.random.default_rng(0)


def example(module):
    return module, *examples.inputs(module)


def on_memrefs(name, *shapes):
    a, b, c = (f"memref<{shape}xf32>" for shape in shapes)
    return example(
        function(
            f"(%a: {a}, %b: {b}, %c: {c})", f"linalg.{name} ins(%a, %b : {a}, {b}) outs(%c : {c})\nreturn"
        )
    )


T, U = "tensor<3x8xf32>", "tensor<8x3xf32>"
BRANCHING = function(
    f"(%go: tensor<i1>, %x: {T}) -> {U}",
    f"""%shape = tosa.const_shape {{values = dense<[8, 3]> : tensor<2xindex>}} : () -> !tosa.shape<2>
    %r = tosa.cond_if %go : tensor<i1> -> {U} {{
      %t = tosa.transpose %x {{perms = array<i32: 1, 0>}} : ({T}) -> {U}
      %e = tosa.erf %t : ({U}) -> {U}
      %twice = arith.addf %e, %e : {U}
      %again = arith.addf %e, %e : {U}
      %unused = arith.negf %e : {U}
      %p = arith.mulf %twice, %again : {U}
      tosa.yield %p : {U}
    }} else {{
      %s = tosa.reshape %x, %shape : ({T}, !tosa.shape<2>) -> {U}
      tosa.yield %s : {U}
    }}
    return %r : {U}""",
)
HALVES = function(
    f"(%x: {T}, %both: tensor<6x8xf32>) -> tensor<6x8xf32>",
    f"""%room = tensor.empty() : {T}
    %half = linalg.abs ins(%x : {T}) outs(%room : {T}) -> {T}
    %r = tensor.insert_slice %half into %both[3, 0] [3, 8] [1, 1] : {T} into tensor<6x8xf32>
    return %r : tensor<6x8xf32>""",
)


CALLS = mlirnb.parse("""
func.func private @unused()
func.func private @scale(%x: i32, %by: i32) -> i32 {
  %y = arith.muli %x, %by : i32
  return %y : i32
}
func.func @main(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %y = call @scale(%x, %three) : (i32, i32) -> i32
  return %y : i32
}""")
GRADIENT_STEPS = mlirnb.parse("""
func.func @main(%w: tensor<3xf32>, %x: tensor<2x3xf32>, %rows: tensor<2x1xui8>) -> tensor<3xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %r:3 = stablehlo.while(%i = %zero, %v = %w, %data = %x) : tensor<i32>, tensor<3xf32>, tensor<2x3xf32>
  cond {
    %two = stablehlo.constant dense<2> : tensor<i32>
    %goes_on = stablehlo.compare LT, %i, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %goes_on : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %new = stablehlo.composite "my.step" %v, %data, %rows {decomposition = @step}
      : (tensor<3xf32>, tensor<2x3xf32>, tensor<2x1xui8>) -> tensor<3xf32>
    stablehlo.return %next, %new, %data : tensor<i32>, tensor<3xf32>, tensor<2x3xf32>
  }
  return %r#1 : tensor<3xf32>
}
func.func private @step(%w: tensor<3xf32>, %x: tensor<2x3xf32>, %rows: tensor<2x1xui8>) -> tensor<3xf32> {
  %last = stablehlo.not %rows : tensor<2x1xui8>
  %batch = "stablehlo.gather"(%x, %last) <{slice_sizes = array<i64: 1, 3>, dimension_numbers = #stablehlo.gather<
    offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}>
    : (tensor<2x3xf32>, tensor<2x1xui8>) -> tensor<2x3xf32>
  %y = stablehlo.dot_general %batch, %w, contracting_dims = [1] x [0] : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2xf32>
  %error = stablehlo.tanh %y : tensor<2xf32>
  %slope = stablehlo.dot_general %error, %x, contracting_dims = [0] x [0] : (tensor<2xf32>, tensor<2x3xf32>) -> tensor<3xf32>
  %new = stablehlo.subtract %w, %slope : tensor<3xf32>
  return %new : tensor<3xf32>
}""")


LANES = function(
    "(%x: tensor<3xf32>) -> tensor<3xf32>",
    """%one = index.constant 1
    %unused = ub.poison : f32
    %turned = tensor.extract_slice %x[0] [2] [2] : tensor<3xf32> to tensor<2xf32>
    %room = bufferization.alloc_tensor() copy(%turned) : tensor<2xf32>
    %row = vector.transfer_read %room[%one], %unused : tensor<2xf32>, vector<2xf32>
    %root = math.exp %row : vector<2xf32>
    %first = vector.extract %root[0] : f32 from vector<2xf32>
    %r = tensor.insert %first into %x[%one] : tensor<3xf32>
    return %r : tensor<3xf32>""",
)


def network(build):
    n = Network()
    return n.module(build(n)), *n.inputs


def residual_blocks(n):
    x = n.relu(n.argument(1, 4, 4, 2))
    for _ in range(2):
        x = n.relu(n.binary("addf", n.windowed("conv", x, 3, 2), x))
    return x


PROGRAMS = {
    "blocks": network(residual_blocks),
    "attention": network(lambda n: n.attention(n.argument(2, 3, 4, is_batched=True), 2)),
    "long attention": network(lambda n: n.attention(n.argument(1, 200, 4), 2)),
    "matmul": on_memrefs("matmul", "5x6", "6x7", "5x7"),
    "invariant": example(
        function(
            "(%x: f32) -> f32",
            """%sum = affine.for %i = 0 to 3 iter_args(%total = %x) -> f32 {
              %square = arith.mulf %x, %x : f32
              %next = arith.addf %total, %square : f32
              affine.yield %next : f32
            }
            return %sum : f32""",
        )
    ),
    "any matmul": (on_memrefs("matmul", *["?x?"] * 3)[0], *numbers(RNG, (3, 5, 5))),
    "vecmat": on_memrefs("vecmat", "40", "40x2000", "2000"),
    "softmax": example(examples.softmax(rows=3, columns=20)),
    "branches": (BRANCHING, np.array(True), numbers(RNG, (3, 8))),
    "calls": (CALLS, np.int32(5)),
    "halves": example(HALVES),
    "lanes": example(LANES),
    "descent": (GRADIENT_STEPS, numbers(RNG, (3,)), numbers(RNG, (2, 3)), np.uint8([[255], [7]])),
    "script": example(mlirnb.parse(NESTED)),
    "bytes": layer(RNG, "conv2d", numbers(RNG, (1, 2, 3, 2), "b"), numbers(RNG, (4, 3, 3, 2), "b")),
}
AFFINE = (
    "affine-loop-interchange{order=1,0},affine-loop-tile{sizes=2},affine-loop-unroll{factor=2},parallelize"
)
CASES = [
    *((name, "optimize") for name in ("matmul", "softmax", "branches", "bytes")),
    ("blocks", "linalg-generalize-named-ops,winograd{tile=2},share-residuals,outline-repeats,bufferize"),
    ("attention", "simplify-tensors,fold-into-weights,merge-loops,merge-matmuls"),
    ("long attention", "simplify-tensors,fuse-attention{target=avx2}"),
    ("vecmat", "optimize{target=avx2}"),
    ("any matmul", "contractions-to-tensors,pack-operands{target=avx2},bufferize"),
    ("matmul", "convert-linalg-to-std"),
    (
        "matmul",
        "keep-plain-copy,linalg-generalize-named-ops,linalg-interchange{order=2,0,1},linalg-tile{sizes=4,4},parallelize",
    ),
    (
        "matmul",
        f"lower-to-loops,raise-scf-to-affine,{AFFINE},lower-affine,canonicalize,convert-scf-to-cf",
    ),
    ("calls", "sccp,symbol-dce,inline"),
    ("softmax", "lower-tosa,linalg-fuse-elementwise-ops"),
    ("matmul", "convert-linalg-to-affine-loops,affine-loop-tile{tile-size=4}"),
    ("script", "transform-interpreter"),
    ("softmax", "lower-dialects"),
    ("descent", "lower-stablehlo"),
    ("halves", "eliminate-empty-tensors,one-shot-bufferize{bufferize-function-boundaries}"),
    ("softmax", "simplify-tensors,lower-to-loops"),
    ("invariant", "licm"),
    ("invariant", "loop-invariant-code-motion"),
    ("branches", "canonicalize,lower-tosa,cse,lower-to-loops,convert-math-to-libm,convert-scf-to-cf"),
    ("branches", "lower-tosa,convert-scf-to-cf,finalize-bufferize"),
    ("lanes", "llvm-request-c-wrappers,lower-to-llvm"),
]


@cache
def traced(name, pipeline):
    return PROGRAMS[name][0].trace(pipeline)


@pytest.mark.parametrize("name, pipeline", CASES)
def test_each_state_runs(name, pipeline):
    (module, *arguments), trace = PROGRAMS[name], traced(name, pipeline)
    assert trace.error is None
    for step in trace:
        assert_agree(module.run, step.after.run, *arguments, tolerance=1e-4)
    for step in trace[:: len(trace) // 3 + 1]:
        assert_agree(module.run, mlirnb.parse(str(step.after)).compile(), *arguments, tolerance=1e-4)


# mlir-opt lacks StableHLO.
@pytest.mark.parametrize("name, pipeline", [case for case in CASES if case[0] != "descent"])
def test_upstream_reads_each_state(upstream, name, pipeline):
    states = [str(step.after) for step in traced(name, pipeline)]
    assert (
        upstream.opt("// -----\n".join(states), "", "--split-input-file").count("// -----") == len(states) - 1
    )


def test_the_cases_cover_every_pass_and_pipeline():
    stepping = {step.pass_name for case in CASES for step in traced(*case)}
    # None has patterns of its own.
    assert PASSES.keys() - stepping == {
        "require-no-tosa",
        "lower-dialects",
        "report-leftovers",
        "require-llvm",
    }
    assert all(any(name in pipeline for _, pipeline in CASES) for name in PIPELINES)
