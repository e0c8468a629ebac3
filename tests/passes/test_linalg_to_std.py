"""The calls that `convert-linalg-to-std` makes are upstream's, and run."""

import numba
import numpy as np
import pytest

import mlirnb

from helpers.common import assert_agree, assert_same, each_executor, function, op_counts, type_of


def named(op, *arrays, dynamic=False):
    types = [type_of(array, "memref", dynamic) for array in arrays]
    *inputs, out = names = [f"%a{i}" for i in range(len(arrays))]
    return function(
        f"({', '.join(map(': '.join, zip(names, types)))})",
        f"linalg.{op} ins({', '.join(inputs)} : {', '.join(types[:-1])}) outs({out} : {types[-1]})\nreturn",
    )


A, B, C = (np.arange(m * n, dtype="f").reshape(m, n) % 7 for m, n in ((2, 3), (3, 5), (2, 5)))
MATMUL = named("matmul", A, B, C)
SCALE = """func.func @main(%a: memref<4xf32>, %k: f32) {
  linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"], library_call = "scale"}
      ins(%k : f32) outs(%a : memref<4xf32>) {
  ^bb0(%factor: f32, %x: f32):
    %y = arith.mulf %x, %factor : f32
    linalg.yield %y : f32
  }
  return
}"""


@each_executor
@pytest.mark.parametrize("dtype", ["f", "d", "i"])
@pytest.mark.parametrize(
    "op, shapes",
    [
        ("matmul", [(4, 6), (6, 8), (4, 8)]),
        ("batch_matmul", [(2, 4, 6), (2, 6, 8), (2, 4, 8)]),
        ("matvec", [(4, 6), (6,), (4,)]),
        ("vecmat", [(6,), (6, 8), (8,)]),
        ("dot", [(6,), (6,), ()]),
        ("conv_1d", [(6,), (3,), (4,)]),
    ],
)
def test_library_calls_run(execute, dtype, op, shapes, rng):
    arrays = [np.asarray(rng.integers(-9, 9, shape), dtype) for shape in shapes]
    module = named(op, *arrays, dynamic=True)
    calling = module.apply("convert-linalg-to-std")
    assert op_counts(calling)["func.call"] == 1
    assert_agree(module.run, execute(calling), *arrays)


def test_the_call_is_upstreams(upstream):
    ours, theirs = MATMUL.apply("convert-linalg-to-std"), upstream.opt(MATMUL, "convert-linalg-to-std")
    assert sorted(upstream.opt(ours).splitlines()) == sorted(theirs.splitlines())


def test_blas_takes_any_strides(rng):
    t = "memref<?x?xf32, strided<[?, ?], offset: ?>>"
    module = function(
        f"(%a: {t}, %b: {t}, %c: {t})", f"linalg.matmul ins(%a, %b : {t}, {t}) outs(%c : {t})\nreturn"
    )
    a, b, whole = rng.standard_normal((3, 8, 8), "f")
    wanted = whole.copy()
    wanted[::2, ::-1] += a.T[:4] @ b[::-1]
    module.apply("convert-linalg-to-std").compile()(a.T[:4], b[::-1], whole[::2, ::-1])
    assert_same(whole, wanted)


@pytest.mark.parametrize("wrap", [lambda f: f, numba.njit], ids=["python", "numba"])
def test_a_user_supplies_a_library_call(wrap):
    @wrap
    def scale(factor, buffer):
        buffer *= factor

    module, a = mlirnb.parse(SCALE).apply("convert-linalg-to-std"), np.ones(4, "f")
    module.run(a, 2, library={"scale": scale})
    module.compile(library={"scale": scale})(a, 3)
    assert a.tolist() == [6] * 4
    with pytest.raises(mlirnb.RunError, match=r"func\.call at <text>:2.*library=\{'scale'"):
        module.run(a, 2)
