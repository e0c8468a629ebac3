"""Interchange, and library calls."""

import random
import re
from itertools import permutations

import numba
import numpy as np
import pytest

import mlirnb

from helpers.common import assert_agree, assert_same, each_executor, function, op_counts, reasons, type_of


def named(op, *arrays, traits="", dynamic=False):
    types = [type_of(array, "memref", dynamic) for array in arrays]
    *inputs, out = names = [f"%a{i}" for i in range(len(arrays))]
    return function(
        f"({', '.join(map(': '.join, zip(names, types)))})",
        f"linalg.{op} {traits} ins({', '.join(inputs)} : {', '.join(types[:-1])}) outs({out} : {types[-1]})\nreturn",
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


@pytest.mark.parametrize("order", list(permutations(range(3)))[1:], ids=str)
def test_compile_keeps_the_chosen_order(order):
    trace = MATMUL.trace(
        f"linalg-generalize-named-ops,linalg-interchange{{order={','.join(map(str, order))}}}"
    )
    assert [step.pattern for step in trace] == ["generalize", "interchange"]
    kernel = trace.result.compile()
    assert re.findall(r"in range\((\d+)\)", kernel.source) == [str((2, 5, 3)[loop]) for loop in order]
    assert_agree(MATMUL.run, kernel, A, B, C)


@pytest.mark.parametrize("seed", range(25))
def test_random_interchanges_keep_the_values(seed, rng):
    chance = random.Random(seed)
    sizes = [chance.randint(1, 4) for _ in range(chance.randint(2, 4))]
    loops = range(len(sizes))
    read, kept = chance.sample(loops, len(sizes)), chance.sample(loops, chance.randint(0, len(sizes)))
    x, out = (rng.integers(-9, 9, [sizes[d] for d in dims]) for dims in (read, kept))
    maps = ", ".join(
        f"affine_map<({', '.join(f'd{d}' for d in loops)}) -> ({', '.join(f'd{d}' for d in dims)})>"
        for dims in (read, kept)
    )
    iterators = ", ".join('"parallel"' if d in kept else '"reduction"' for d in loops)
    module = function(
        f"(%x: {type_of(x)}, %out: {type_of(out)}) -> {type_of(out)}",
        f"""%r = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} ins(%x : {type_of(x)}) outs(%out : {type_of(out)}) {{
        ^bb0(%a: i64, %sum: i64):
          %i = linalg.index {chance.choice(loops)} : index
          %n = arith.index_cast %i : index to i64
          %term = arith.muli %a, %n : i64
          %more = arith.addi %sum, %term : i64
          linalg.yield %more : i64
        }} -> {type_of(out)}
        return %r : {type_of(out)}""",
    )
    order = chance.choice(list(permutations(loops))[1:])
    (step,) = module.trace(f"linalg-interchange{{order={','.join(map(str, order))}}}")
    assert_agree(module.run, step.after.run, x, out)
    assert_agree(module.run, step.after.apply("lower-to-loops").run, x, out)


def test_interchange_says_why_not():
    assert "linalg-generalize-named-ops first" in reasons(MATMUL.trace("linalg-interchange{order=1,0,2}"))[0]
    generic = MATMUL.apply("linalg-generalize-named-ops")
    assert reasons(generic.trace("linalg-interchange{order=1,0}")) == [
        "it has 3 loops, but the order lists 2"
    ]
    for order in ("", "0,0,1", "1,2,3"):
        with pytest.raises(mlirnb.PassError, match="permutation"):
            generic.apply(f"linalg-interchange{{order={order}}}")


def test_an_option_chooses_the_op():
    t = "tensor<2x2xf32>"
    module = function(
        f"(%x: {t}) -> {t}",
        f"%a = tosa.exp %x : ({t}) -> {t}\n%b = tosa.log %a : ({t}) -> {t}\nreturn %b : {t}",
    ).apply("lower-tosa")
    for choice in ("1", "%b"):
        assert [str(step.op) for step in module.trace(f"linalg-interchange{{order=1,0 op={choice}}}")] == [
            "%b = linalg.generic"
        ]
    with pytest.raises(mlirnb.PassError, match="none of the 2 ops"):
        module.apply("linalg-interchange{order=1,0 op=2}")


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


@pytest.mark.parametrize(
    "module, words",
    [
        (mlirnb.parse(SCALE.replace(', library_call = "scale"', "")), "no library_call"),
        (mlirnb.parse(f"func.func private @scale(i32)\n{SCALE}"), r"@scale exists with the type \(i32\)"),
        (named("matmul", A, B, C, traits="{cast = #linalg.type_fn<cast_unsigned>}"), "unsigned cast"),
        (named("conv_1d_nwc_wcf", *(np.ones(s, "f") for s in [(1, 3, 1), (1, 1, 1), (1, 2, 1)]), traits="{strides = dense<2> : tensor<1xi64>}"), "strides"),
        (function("(%x: tensor<2xf32>)", "%0 = linalg.exp ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) -> tensor<2xf32>\nreturn"), "bufferize first"),
    ],
)  # fmt: skip
def test_a_library_call_says_why_not(module, words):
    with pytest.raises(mlirnb.PassError, match=words):
        module.apply("convert-linalg-to-std")
