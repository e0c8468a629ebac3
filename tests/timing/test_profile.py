"""What a profile says of each op. No test here depends on how long anything takes."""

import numpy as np
import pytest

import mlirnb

from helpers.common import function
from helpers.networks import Network


def test_a_profile_names_the_models_own_ops(mlp, mlp_data):
    profile = mlp.profile(mlp_data[0], seconds=0)
    assert sum(row.op.startswith("tosa.matmul at mlp.mlir:") for row in profile) == 3
    assert sum(row.share for row in profile) == pytest.approx(1)


def test_a_profile_names_the_matmul_and_not_the_op_that_it_is_fused_into(rng):
    t = "tensor<64x64xf32>"
    module = mlirnb.parse(f"""func.func @main(%a: {t}) -> {t} {{
      %product = linalg.matmul ins(%a, %a : {t}, {t}) outs(%a : {t}) -> {t}
      %r = linalg.abs ins(%product : {t}) outs(%a : {t}) -> {t}
      return %r : {t} }}""")
    assert [row.op for row in module.profile(rng.random((64, 64), "f"), seconds=0)] == [
        "linalg.matmul at <text>:2:7"
    ]


def work(row):
    return row.gflops * row.seconds * 1e9, row.gigabytes_per_second * row.seconds * 1e9


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(
    "pipeline, ran_as", [("optimize{target=avx2}", "vectorized"), ("dce", "scalar loops")]
)
def test_the_rates_come_from_the_work_that_was_done(rng, pipeline, ran_as, dynamic):
    a, b = rng.random((50, 40), "f"), rng.random((40, 48), "f")
    (row, *_) = mlirnb.from_einsum("ik,kj->ij", a, b, dynamic=dynamic).profile(
        a, b, pipeline=pipeline, seconds=0, threads=1
    )
    flops, moved = work(row)
    assert flops == pytest.approx(2 * 50 * 40 * 48)
    extra = round(moved) - (a.nbytes + b.nbytes + 50 * 48 * 4)
    assert extra > b.nbytes if dynamic and ran_as == "vectorized" else extra == 0  # There, `b` is packed.
    assert (row.ran_as, row.shapes) == (ran_as, "?x?, ?x? → ?x?" if dynamic else "50x40, 40x48 → 50x48")


def test_each_call_of_a_repeated_layer_has_its_own_row():
    n = Network()
    module = n.module(n.relu(n.linear(n.relu(n.linear(n.argument(8, 32), 32)), 32)))
    assert "call @layer" in str(module.apply("optimize"))
    rows = module.profile(*n.inputs, seconds=0)
    assert [row.op.split()[0] for row in rows] == ["linalg.matmul"] * 2 and rows[0].op != rows[1].op
    assert work(rows[0]) == pytest.approx(work(rows[1]))


def test_a_slow_op_comes_with_the_reason():
    module = function(
        "(%x: tensor<64xf32>, %at: tensor<64xindex>, %m: memref<1xi64>) -> tensor<64xf32>",
        """%r = linalg.map ins(%at : tensor<64xindex>) outs(%x : tensor<64xf32>) (%i: index, %old: f32) {
          %e = tensor.extract %x[%i] : tensor<64xf32>
          linalg.yield %e : f32
        }
        affine.for %i = 0 to 1 {
          %n = affine.load %m[%i] : memref<1xi64>
          %wide = arith.extsi %n : i64 to i128
          %back = arith.trunci %wide : i128 to i64
          affine.store %back, %m[%i] : memref<1xi64>
        }
        return %r : tensor<64xf32>""",
    )
    profile = module.profile(np.ones(64, "f"), np.arange(64), np.ones(1, int), seconds=0)
    assert {row.op.split()[0]: (row.ran_as, row.reason) for row in profile} == {
        "linalg.map": (
            "scalar loops",
            "tile_into_vectors: its body holds a tensor.extract, which has no vector form",
        ),
        "affine.for": ("interpreted", "i128 has no native form"),
    }
    assert "i128 has no native form" in profile._repr_html_() and "&lt;text&gt;" in profile._repr_html_()
    graph = profile.graph().svg
    assert "interpreted" in graph and "scalar loops" in graph


def test_the_roofline_has_a_point_for_each_op_with_arithmetic(mlp, mlp_data):
    profile = mlp.profile(mlp_data[0], seconds=0, threads=1)
    axes, counted = profile.roofline(), [row for row in profile if row.gflops]
    points = np.concatenate([scatter.get_offsets() for scatter in axes.collections])
    assert sorted(points[:, 1]) == sorted(row.gflops for row in counted) and len(counted) >= 3
    assert [line.get_ydata()[-1] for line in axes.lines] == [profile.peaks.gflops] * 2
    assert "On 1 thread," in repr(profile)


def test_threads_are_checked(mlp, mlp_data):
    with pytest.raises(ValueError, match="threads must be a positive integer"):
        mlp.profile(mlp_data[0], threads=0)


def test_a_profile_of_optimized_code_names_a_loop_and_not_a_constant(rng):
    a, b = rng.random((2, 64, 64), "f")
    optimized = mlirnb.from_einsum("ik,kj->ij", a, b).apply("optimize")
    assert {row.op.split()[0] for row in optimized.profile(a, b, seconds=0)} <= {"scf.for", "scf.parallel"}


@pytest.mark.parametrize("pipeline", ["lower-tosa,lower-to-loops,convert-scf-to-cf", "lower-to-llvm"])
def test_loops_of_branches_have_rows(pipeline):
    module = mlirnb.examples.softmax(rows=4, columns=8)
    rows = module.apply(pipeline).profile(*mlirnb.examples.inputs(module), seconds=0.01)
    assert {row.ran_as for row in rows} == {"interpreted", "scalar loops"}
    assert len(rows) > 2
    assert sum(row.share for row in rows) == pytest.approx(1)
