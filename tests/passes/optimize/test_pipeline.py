"""`optimize` as a whole makes fast loops that keep the values, for any processor."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mlirnb

from helpers.common import assert_agree, assert_same, function, op_counts
from helpers.layers import constant, layer, numbers


def assert_optimizes(module, *arguments, pipeline="optimize", tolerance=1e-4):
    optimized = module.apply(pipeline)
    assert_agree(module.run, optimized.compile(), *arguments, tolerance=tolerance)
    return optimized


@pytest.mark.parametrize(
    "formula, shapes",
    [
        ("ik,kj->ij", [(37, 50), (50, 83)]),
        ("ik,jk->ij", [(14, 9), (21, 9)]),
        ("ki,kj->ji", [(9, 14), (9, 33)]),
        ("bik,bkj->bij", [(3, 13, 8), (3, 8, 16)]),
        ("k,kj->j", [(300,), (300, 270)]),
        ("ik,k->i", [(5, 77), (77,)]),
        ("k,k->", [(100,), (100,)]),
        ("ikl,klj->ij", [(12, 3, 4), (3, 4, 2)]),
        ("i,j->ij", [(7,), (19,)]),
        ("ijk->kij", [(3, 17, 35)]),
        ("ij->j", [(9, 40)]),
    ],
)
@pytest.mark.parametrize(
    "dtype, dynamic", [("f", False), ("d", True), ("i", False)], ids=["f32", "dynamic", "i32"]
)
def test_contractions_of_any_shape(rng, formula, shapes, dtype, dynamic):
    arrays = [numbers(rng, shape, dtype) for shape in shapes]
    optimized = mlirnb.from_einsum(formula, *arrays, dynamic=dynamic).apply("optimize")
    assert_same(optimized.compile()(*arrays), np.einsum(formula, *arrays), 1e-4)
    assert dynamic or any(name.startswith("vector.") for name in op_counts(optimized))


@pytest.mark.parametrize(
    "op, image, weights, options",
    [
        ("conv2d", (1, 7, 7, 6), (20, 3, 3, 6), {}),
        ("conv2d", (2, 9, 13, 3), (40, 3, 3, 3), {"stride": 2}),
        ("conv2d", (2, 8, 6, 4), (7, 2, 3, 4), {"dilation": 2, "dynamic": True}),
        ("depthwise_conv2d", (1, 6, 11, 21), (3, 3, 21, 1), {}),
        ("depthwise_conv2d", (2, 5, 5, 3), (3, 3, 3, 4), {"stride": 2}),
    ],
)
@pytest.mark.parametrize("dtype", ["f", "b"])
def test_convolutions_take_their_neighbours_along(rng, op, image, weights, options, dtype):
    module, *arguments = layer(rng, op, numbers(rng, image, dtype), numbers(rng, weights, dtype), **options)
    optimized = assert_optimizes(module, *arguments)
    if op == "conv2d" and not options.get("dynamic"):
        whole_tensors = [
            op
            for op in optimized.op.walk()
            if op.name == "memref.alloc" and op.parent_op().name == "func.func"
        ]
        assert len(whole_tensors) == 2  # the padded input and the padded result
        assert ("vector.contract" in op_counts(optimized)) == (dtype == "b")


@pytest.mark.long
def test_every_state_is_valid_and_runs(upstream, rng):
    module, *arguments = layer(
        rng, "conv2d", numbers(rng, (1, 4, 4, 2), "b"), numbers(rng, (5, 3, 3, 2), "b")
    )
    trace = module.trace("optimize")
    assert trace.check(*arguments, every_step=True).ok
    for step in trace[::7]:
        upstream.opt(step.after)
    assert_agree(module.run, lambda *arrays: upstream.run(trace.result, *arrays), *arguments)


@pytest.mark.parametrize(
    "cpu, features", [("generic", ""), ("haswell", "+avx,+avx2,+fma,+sse2")], ids=["baseline", "avx2"]
)
@pytest.mark.long
def test_other_processors_give_the_same(cpu, features):
    if features and not mlirnb.target.host.has_feature("avx2"):
        pytest.skip("this processor lacks AVX2")
    chosen = "(convolutions and image0) or (any_shape and shapes0) or (polynomials and exp)"
    files = [__file__, Path(__file__).with_name("test_polynomials.py")]
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *files, "-k", chosen]
    done = subprocess.run(
        command,
        env=os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_a_schedule_for_wider_registers_gives_the_same(rng):
    module, *arguments = layer(
        rng, "conv2d", numbers(rng, (1, 5, 7, 4), "b"), numbers(rng, (150, 3, 3, 4), "b")
    )
    text = str(assert_optimizes(module, *arguments, pipeline="optimize{target=avx512}"))
    assert max(map(int, re.findall(r"vector<(\d+)xi32>", text))) >= 32


def test_transposes_cancel_and_constants_fold(rng):
    a, b, scale = "tensor<1x6x5x4xf32>", "tensor<1x4x6x5xf32>", "tensor<1x4x1x1xf32>"
    module = function(
        f"(%x: {a}) -> {a}",
        f"""{constant("v", numbers(rng, (1, 4, 1, 1)) ** 2)}
        %r = tosa.rsqrt %v : ({scale}) -> {scale}
        %0 = tosa.transpose %x {{perms = array<i32: 0, 3, 1, 2>}} : ({a}) -> {b}
        %1 = tosa.sub %0, %r : ({b}, {scale}) -> {b}
        %2 = tosa.maximum %1, %0 : ({b}, {b}) -> {b}
        %3 = tosa.transpose %2 {{perms = array<i32: 0, 2, 3, 1>}} : ({b}) -> {a}
        return %3 : {a}""",
    )
    simple = assert_optimizes(module, numbers(rng, (1, 6, 5, 4)), pipeline="simplify-tensors")
    (generic,) = (op for op in simple.op.walk() if op.name == "linalg.generic")
    assert [op.name for op in generic.body.ops] == ["arith.subf", "arith.maximumf", "linalg.yield"]
    assert generic.indexing_maps.data[0] == generic.indexing_maps.data[-1]


def test_a_softmax_is_one_pass_over_its_rows(rng):
    module, x = mlirnb.examples.softmax(rows=5, columns=70), numbers(rng, (5, 70))
    x[0, 3], x[1, 69] = -np.inf, np.nan
    optimized = assert_optimizes(module, x)
    assert optimized.compile().source.count("@kernel") == 1


def test_mismatched_dynamic_sizes_are_still_refused(rng):
    a, b = numbers(rng, (20, 6)), numbers(rng, (6, 40))
    kernel = mlirnb.from_einsum("ik,kj->ij", a, b, dynamic=True).apply("optimize").compile()
    for other in (b[:5], np.r_[b, b]):
        with pytest.raises(mlirnb.RunError, match="size"):
            kernel(a, other)
    assert kernel(a[:0], b).shape == (0, 40)


def test_memory_follows_the_live_tensors(rng):
    t, length = "tensor<1x64x64xf32>", 12
    products = (
        f"%{i + 1} = tosa.matmul %{i}, %0, %z, %z : ({t}, {t}, tensor<1xf32>, tensor<1xf32>) -> {t}"
        for i in range(length)
    )
    module = function(
        f"(%0: {t}) -> {t}",
        "\n".join(["%z = arith.constant dense<0.0> : tensor<1xf32>", *products, f"return %{length} : {t}"]),
    )
    kernel = assert_optimizes(module, numbers(rng, (1, 64, 64)) / 8, tolerance=1e-3).compile()
    kernel(np.zeros((1, 64, 64), "f"))
    (plan,) = kernel.driver.plans.values()
    assert plan.arena_size <= 3 * 64 * 64 * 4 + 64
    assert kernel.source.count("@kernel") <= 2
