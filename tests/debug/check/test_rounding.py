"""A check allows floats the error that the first state's own arithmetic explains, and no more."""

import ml_dtypes
import numpy as np
import pytest

import mlirnb

from helpers.common import function, swapping
from helpers.variants import in_bf16

pytestmark = pytest.mark.usefixtures("brief_checks")


def unary(op, t):
    return function(f"(%x: {t}) -> {t}", f"%r = {op} %x : ({t}) -> {t}\nreturn %r : {t}")


@pytest.mark.parametrize("element", ["bf16", "f16", "f32", "f64"])
def test_tanh_for_erf_is_wrong_in_every_type(element):
    erf = unary("tosa.erf", f"tensor<64x{element}>")
    assert erf.trace(["lower-tosa", swapping("math.erf", "math.tanh")]).check().status == "wrong"
    assert erf.trace("lower-tosa,approximate-math").check().ok


def test_it_is_wrong_deep_in_a_bf16_model_too(mlp):
    trace = in_bf16(mlp).trace(["lower-tosa", swapping("math.erf", "math.tanh")])
    assert trace.check(seconds=120).step.pattern == "swap"


@pytest.mark.parametrize("expected, status", [(1.15, "wrong"), (1.03, "wrong"), (0.9999, "tested")])
def test_an_expected_result_is_held_to_the_type_of_the_program(expected, status):
    trace, x = unary("tosa.erf", "tensor<8xbf16>").trace("lower-tosa"), np.full(8, 4, ml_dtypes.bfloat16)
    assert trace.check(x, expected=np.full(8, expected, "f")).status == status


def test_a_mask_loosens_nothing_else():
    t = "tensor<8xf32>"
    module = function(
        f"(%a: {t}, %b: {t}) -> {t}",
        f"""%m = arith.constant dense<[0.0, -1.0e9, -1.0e9, -1.0e9, -1.0e9, -1.0e9, -1.0e9, -1.0e9]> : {t}
        %c = arith.mulf %a, %b : {t}
        %r = arith.addf %c, %m : {t}
        return %r : {t}""",
    )
    trace, ones = module.trace(swapping("arith.mulf", "arith.divf")), np.ones(8, "f")
    assert trace.check(ones, ones * np.float32(1.0001)).differences[0].wrong.tolist() == [True] + [False] * 7
    with pytest.raises(mlirnb.Error, match="disagrees"):
        mlirnb.benchmark({"right": module.run, "wrong": trace.result.run}, ones, ones * 2)


def row_sums(element, length, op="addf"):
    t, column = f"tensor<3x{length}x{element}>", f"tensor<3x{element}>"
    return function(
        f"(%a: {t}, %c: {column}) -> {column}",
        f"%r = linalg.reduce {{arith.{op}}} ins(%a : {t}) outs(%c : {column}) dimensions = [1]\nreturn %r : {column}",
    )


@pytest.mark.parametrize("first", ["cse", "lower-to-loops"], ids=["in linalg", "in native loops"])
def test_a_more_exact_f16_sum_is_right(first):
    module, arguments = row_sums("f16", 4096), (np.ones((3, 4096), "e"), np.zeros(3, "e"))
    before, after = module.apply(first), module.apply("optimize")
    assert (before.run(*arguments)[0], after.run(*arguments)[0]) == (2048, 4096)
    assert mlirnb.check(before, after, *arguments).ok


@pytest.mark.parametrize("op", ["addf", "mulf"])
@pytest.mark.parametrize("element", ["bf16", "f16", "f32", "f64"])
def test_a_reordered_reduction_is_right_at_the_ends_of_its_type(element, op):
    assert row_sums(element, 37, op).trace("optimize").check().ok


def test_a_sum_that_misses_one_term_of_a_thousand_is_wrong():
    whole = row_sums("f32", 1000)
    cut = "%s = tensor.extract_slice %a[0, 0] [3, 999] [1, 1] : tensor<3x1000xf32> to tensor<3x999xf32>\n%r ="
    short = (
        str(whole).replace("ins(%a : tensor<3x1000xf32>)", "ins(%s : tensor<3x999xf32>)").replace("%r =", cut)
    )
    arguments = np.ones((3, 1000), "f"), np.zeros(3, "f")
    assert mlirnb.check(whole, mlirnb.parse(short), *arguments).status == "wrong"


def scalar(body, result="f32"):
    return function(f"(%x: f32, %y: f32, %z: f32) -> {result}", f"{body}\nreturn %r : {result}")


def test_an_integer_may_differ_by_one_only_where_the_floats_may():
    ending = "\n%r = arith.fptosi %q : f32 to i32"
    divided = scalar(f"%q = arith.divf %x, %y : f32{ending}", "i32")
    multiplied = scalar(f"%i = arith.divf %z, %y : f32\n%q = arith.mulf %x, %i : f32{ending}", "i32")
    assert (divided.run(41, 41, 1), multiplied.run(41, 41, 1)) == (1, 0)
    assert mlirnb.check(divided, multiplied, 41, 41, 1).ok
    assert mlirnb.check(divided, multiplied, 61, 41, 0.5).status == "wrong"


def test_where_rounding_explains_anything_the_verdict_is_inconclusive():
    left = scalar("%s = arith.addf %x, %y : f32\n%r = arith.addf %s, %z : f32")
    right = scalar("%s = arith.addf %y, %z : f32\n%r = arith.addf %x, %s : f32")
    assert mlirnb.check(left, right, 1e10, -1e10, 1).status == "inconclusive"


def test_only_reassoc_lets_a_chain_of_sums_overflow_otherwise():
    left = "%s = arith.addf %x, %y {0} : f32\n%r = arith.addf %s, %z {0} : f32"
    right = scalar("%s = arith.addf %y, %z : f32\n%r = arith.addf %x, %s : f32")
    assert mlirnb.check(scalar(left.format("fastmath<reassoc>")), right).ok
    assert "inf" in str(mlirnb.check(scalar(left.format("")), right, seconds=120).differences[0])


def test_an_f64_product_that_rounds_to_one_is_not_exact():
    split, fused = (
        function("(%x: f64, %y: f64, %z: f64) -> f64", f"{body} : f64\nreturn %r : f64")
        for body in ("%p = arith.mulf %x, %y : f64\n%r = arith.addf %p, %z", "%r = math.fma %x, %y, %z")
    )
    assert (split.run(1e30, 1e-30, -1), fused.run(1e30, 1e-30, -1) != 0) == (0, True)
    assert mlirnb.check(split, fused, 1e30, 1e-30, -1).status != "wrong"


def test_a_product_may_be_fused_or_split():
    fused = scalar("%r = math.fma %x, %y, %z : f32")
    split = scalar("%p = arith.mulf %x, %y : f32\n%r = arith.addf %p, %z : f32")
    arguments = 1.1, 1.3, -1.4299
    assert fused.run(*arguments) != split.run(*arguments)
    assert mlirnb.check(fused, split, *arguments).ok and mlirnb.check(split, fused).ok


def test_what_is_exact_must_stay_so():
    half = "%h = arith.truncf %x : f32 to f16\n%r = arith.extf %h : f16 to f32"
    magic = "%k = arith.constant 12582912.0 : f32\n%s = arith.addf %x, %k : f32\n%r = arith.subf %s, %k : f32"
    same = scalar("%r = math.copysign %x, %x : f32")
    for rounding in (half, magic):
        assert mlirnb.check(scalar(rounding), same, 1.0001, 0, 0).status == "wrong"


def test_polynomials_in_the_first_state_hide_nothing():
    exp = unary("tosa.exp", "tensor<64xf32>")
    other = unary("tosa.exp", "tensor<64xf32>").apply(["lower-tosa", swapping("math.exp", "math.expm1")])
    x = np.full(64, 7.3, "f")
    assert mlirnb.check(exp.apply("optimize"), exp, x).ok
    assert mlirnb.check(exp.apply("optimize"), other, x).status == "wrong"


def test_calls_of_libm_and_printed_floats_may_round_otherwise():
    module = function("(%x: f32)", "%e = math.erf %x : f32\nvector.print %e : f32\nreturn")
    called = module.apply("convert-math-to-libm")
    assert mlirnb.check(called, module.apply("approximate-math")).ok
    assert mlirnb.check(called, module.apply(swapping("math.erf", "math.tanh"))).status == "wrong"


def test_a_libm_may_underflow_sooner_or_later():
    erfc = function("(%x: f64) -> f64", "%r = math.erfc %x : f64\nreturn %r : f64")
    assert erfc.trace("convert-math-to-libm").check(27.0).ok


@pytest.mark.parametrize("op", ["rfft2d", "transpose_conv2d"])
def test_tosa_ops_that_leave_more_open_raise_no_alarm(op):
    x, w, half = "tensor<1x4x4x1xf32>", "tensor<1x2x2x1xf32>", "tensor<1x4x3xf32>"
    bodies = {
        "rfft2d": (
            f"(%x: tensor<1x4x4xf32>) -> {half}",
            f"%re, %r = tosa.rfft2d %x : (tensor<1x4x4xf32>) -> ({half}, {half})\nreturn %r : {half}",
        ),
        "transpose_conv2d": (
            f"(%x: {x}, %w: {w}) -> tensor<1x8x8x1xf32>",
            f"""%z = arith.constant dense<0.0> : tensor<1xf32>
            %r = tosa.transpose_conv2d %x, %w, %z, %z, %z
              {{acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}}
              : ({x}, {w}, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x1xf32>
            return %r : tensor<1x8x8x1xf32>""",
        ),
    }
    assert function(*bodies[op]).trace("lower-tosa").check().ok


def test_a_library_call_keeps_a_sum_of_negative_zeros():
    m = "memref<2x2xf32>"
    module = function(
        f"(%a: {m}, %b: {m}, %c: {m})", f"linalg.matmul ins(%a, %b : {m}, {m}) outs(%c : {m})\nreturn"
    )
    a, b, c = np.array([[-0.0, -0.0], [1, 2]], "f"), np.ones((2, 2), "f"), np.full((2, 2), -0.0, "f")
    module.apply("convert-linalg-to-std").run(a, b, c)
    assert c.tobytes() == np.array([[-0.0, -0.0], [3, 3]], "f").tobytes()
