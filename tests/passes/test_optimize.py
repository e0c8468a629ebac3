"""`optimize` and the passes that it is made of: what each does, what it declines, and that values stay."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import special

import mlirnb

from helpers.common import assert_agree, assert_same, each_executor, function, op_counts, reasons, type_of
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
        assert op_counts(optimized)["memref.alloc"] == 2  # the padded input and the padded result
        assert ("vector.contract" in op_counts(optimized)) == (dtype == "b" and image[-1] % 2 == 0)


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
def test_other_processors_give_the_same(cpu, features):
    if features and not mlirnb.target.host.has_feature("avx2"):
        pytest.skip("this processor lacks AVX2")
    chosen = "(convolutions and image0) or (any_shape and shapes0) or (polynomials and exp)"
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", __file__, "-k", chosen]
    done = subprocess.run(
        command,
        env=os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_a_schedule_for_wider_registers_gives_the_same(rng, monkeypatch):
    monkeypatch.setattr(mlirnb.target.host, "BY_FEATURE", {})
    monkeypatch.setattr(mlirnb.target.host, "BASELINE", mlirnb.target.host.Registers(512, 32, False))
    module, *arguments = layer(
        rng, "conv2d", numbers(rng, (1, 5, 7, 4), "b"), numbers(rng, (150, 3, 3, 4), "b")
    )
    assert "vector<64xi32>" in str(assert_optimizes(module, *arguments))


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
    assert "is needed elsewhere too" in " ".join(reasons(module.trace("lower-tosa,linalg-fuse")))


@pytest.mark.parametrize(
    "name, exact, ulps",
    [
        ("exp", np.exp, 2),
        ("log", np.log, 2),
        ("tanh", np.tanh, 8),
        ("erf", special.erf, 8),
        ("sigmoid", special.expit, 4),
    ],
)
def test_polynomials_are_within_their_ulps(name, exact, ulps):
    x = np.r_[
        np.arange(0, 2**32, 1021, np.uint32).view("f"),
        np.array([np.inf, -np.inf, 0, -0.0, 1, 88.72, 88.73], "f"),
    ]
    t = type_of(x)
    optimized = function(f"(%x: {t}) -> {t}", f"%y = tosa.{name} %x : ({t}) -> {t}\nreturn %y : {t}").apply(
        "optimize"
    )
    assert not op_counts(optimized).keys() & {"math.exp", "math.log", "math.tanh", "math.erf"}
    with np.errstate(all="ignore"):
        got, wanted = optimized.compile()(x), exact(x.astype(float))
        ordinary = np.isfinite(wanted.astype("f")) & np.isfinite(x) & ((x > -87) | (name != "sigmoid"))
        errors = np.abs(got - wanted)[ordinary] / np.spacing(np.abs(wanted[ordinary]).astype("f"))
        special_cases = ~np.isfinite(x) | ~np.isfinite(wanted.astype("f"))
        np.testing.assert_array_equal(got[special_cases], wanted.astype("f")[special_cases])
    assert errors.max() <= ulps


@pytest.mark.parametrize("dynamic", [False, True], ids=["static", "dynamic"])
@pytest.mark.parametrize(
    "schedule",
    [
        "linalg-tile{sizes=4,0,3}",
        "linalg-interchange{order=2,0,1},linalg-tile{sizes=8,5,16},linalg-vectorize{width=4 rows=2},parallelize",
        "linalg-tile{sizes=8,8},linalg-tile{sizes=3,0,2},parallelize",
        "pack-operands{width=8},linalg-vectorize",
        "parallelize",
    ],
)
def test_schedules_that_users_write(upstream, rng, schedule, dynamic):
    a, b = numbers(rng, (19, 11), "i"), numbers(rng, (11, 22), "i")
    scheduled = assert_optimizes(
        mlirnb.from_einsum("ik,kj->ij", a, b, dynamic=dynamic), a, b, pipeline=schedule
    )
    assert ("scf.parallel" in op_counts(scheduled)) == ("parallelize" in schedule)
    assert_same(upstream.run(scheduled, a, b), a @ b)


def test_tiles_know_where_they_are(rng):
    t = "tensor<7x9xindex>"
    module = function(
        f"(%x: tensor<20xindex>, %out: {t}) -> {t}",
        f"""%r = linalg.generic {{indexing_maps = [affine_map<(i, j) -> (2 * i + j - j + 3)>, affine_map<(i, j) -> (i, j)>],
            iterator_types = ["parallel", "parallel"]}} ins(%x : tensor<20xindex>) outs(%out : {t}) {{
        ^bb0(%a: index, %o: index):
          %i = linalg.index 0 : index
          %j = linalg.index 1 : index
          %p = arith.muli %a, %j : index
          %s = arith.addi %p, %i : index
          linalg.yield %s : index
        }} -> {t}
        return %r : {t}""",
    )
    for schedule in ("linalg-tile{sizes=2,4}", "linalg-tile{sizes=3},linalg-vectorize{width=4}"):
        assert_optimizes(module, numbers(rng, 20, "l"), numbers(rng, (7, 9), "l"), pipeline=schedule)


MATMUL = function(
    "(%a: memref<16x16xf32>, %b: memref<16x16xf32>, %c: memref<16x16xf32>)",
    "linalg.matmul ins(%a, %b : memref<16x16xf32>, memref<16x16xf32>) outs(%c : memref<16x16xf32>)\nreturn",
)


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
    same = mlirnb.parse(str(MATMUL).replace("outs(%c", "outs(%a"))
    assert reasons(same.trace("linalg-tile{sizes=4}")) == [
        "%a may share memory with %a, so the order of the loops matters"
    ]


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
    assert kernel._driver.arena.size <= 3 * 64 * 64 * 4
    assert kernel.source.count("@kernel") <= 2
