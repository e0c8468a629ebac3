"""What compiled StableHLO must do beyond agreeing with the reference on small programs."""

import numpy as np
import pytest

import mlirnb

from helpers.common import function, op_counts

SCALAR = "tensor<f32>"


def total(type_):
    zero = f"%zero = stablehlo.constant dense<0.0> : {SCALAR}"
    reduce = "stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]"
    return function(
        f"(%x: {type_}) -> {SCALAR}",
        f"{zero}\n%r = {reduce} : ({type_}, {SCALAR}) -> {SCALAR}\nreturn %r : {SCALAR}",
    )


@pytest.mark.parametrize("size", ["1000000", "?"])
def test_a_long_sum_does_not_drift(size):
    x = np.full(1_000_000, 0.1, "f")
    assert total(f"tensor<{size}xf32>").compile()(x) == pytest.approx(x.sum(dtype=float), rel=1e-6)


def test_a_long_product_of_vectors_does_not_drift():
    t, x = "tensor<1000000xf32>", np.full(1_000_000, 0.1, "f")
    dot = function(
        f"(%x: {t}) -> {SCALAR}", f"%r = stablehlo.dot %x, %x : ({t}, {t}) -> {SCALAR}\nreturn %r : {SCALAR}"
    )
    assert dot.compile()(x) == pytest.approx(np.square(x, dtype=float).sum(), rel=1e-6)


RECURRENCE = """
!n = tensor<i32>
!t = tensor<4xf32>
func.func @main(%x: !t, %steps: !n) -> (!t, !t) {
  %zero = stablehlo.constant dense<0> : !n
  %r:3 = stablehlo.while(%i = %zero, %a = %x, %b = %x) : !n, !t, !t
  cond {
    %goes_on = stablehlo.compare COMPARISON, %i, %steps : (!n, !n) -> tensor<i1>
    stablehlo.return %goes_on : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : !n
    %next = stablehlo.add %i, %one : !n
    %odd = stablehlo.and %i, %one : !n
    %new = "stablehlo.case"(%odd) ({
      %sum = stablehlo.add %a, %b : !t
      stablehlo.return %sum : !t
    }, {
      stablehlo.return %x : !t
    }) : (!n) -> !t
    stablehlo.return %next, %new, %a : !n, !t, !t
  }
  return %r#1, %r#2 : !t, !t
}"""


@pytest.mark.parametrize("comparison, loop", [("LT", "scf.for"), ("NE", "scf.while")])
@pytest.mark.parametrize("pipeline", ["lower-stablehlo", "optimize"])
def test_a_loop_that_makes_new_tensors_is_one_kernel(comparison, loop, pipeline):
    lowered = mlirnb.parse(RECURRENCE.replace("COMPARISON", comparison)).apply(pipeline)
    kernel, x = lowered.compile(), np.float32([1, 2, 3, 4])
    assert loop in op_counts(lowered) and "not native" not in kernel.source
    # (1, 1), (2, 1), (1, 2), (3, 1), (1, 3), (4, 1)
    np.testing.assert_array_equal(kernel(x, np.int32(5)), [4 * x, x])


def test_a_library_function_may_be_called_with_several_types():
    module = function(
        "(%x: tensor<2xf32>, %n: tensor<ui8>) -> (tensor<2xf32>, tensor<ui8>)",
        """%y = stablehlo.custom_call @halve(%x) : (tensor<2xf32>) -> tensor<2xf32>
        %m = stablehlo.custom_call @halve(%n) : (tensor<ui8>) -> tensor<ui8>
        return %y, %m : tensor<2xf32>, tensor<ui8>""",
    )
    y, m = module.compile(library={"halve": lambda x: x // 2})(np.float32([4, 6]), np.uint8(200))
    assert (y.tolist(), m) == ([2, 3], 100)
    with pytest.raises(mlirnb.RunError, match=r"supply it with library=\{'halve'"):
        module.compile()(np.float32([4, 6]), np.uint8(200))


def test_a_private_function_that_is_inlined_can_still_be_the_entry():
    module = mlirnb.parse(f"""
    func.func private @negated(%x: {SCALAR}) -> {SCALAR} {{
      %y = stablehlo.negate %x : {SCALAR}
      return %y : {SCALAR}
    }}
    func.func @main(%x: {SCALAR}) -> {SCALAR} {{
      %y = call @negated(%x) : ({SCALAR}) -> {SCALAR}
      %z = stablehlo.add %y, %y : {SCALAR}
      return %z : {SCALAR}
    }}""")
    assert module.compile(entry="negated")(np.float32(3)) == -3


def test_inlining_does_not_double_with_each_link_of_a_chain():
    links = [
        f"func.func private @f{n}(%x: i32) -> i32 {{\n%y = call @f{n + 1}(%x) : (i32) -> i32\n"
        f"%z = call @f{n + 1}(%y) : (i32) -> i32\nreturn %z : i32\n}}"
        for n in range(30)
    ]
    last = "func.func private @f30(%x: i32) -> i32 {\n" + "%y = arith.addi %x, %x : i32\nreturn %y : i32\n}"
    counts = op_counts(mlirnb.parse("\n".join([*links, last]).replace("private ", "", 1)).apply("inline"))
    assert counts["func.call"] > 0 and counts["arith.addi"] < 5000


def test_optimize_fails_on_stablehlo_that_it_cannot_lower():
    t = "tensor<2xcomplex<f32>>"
    with pytest.raises(mlirnb.PassError, match=r"stablehlo.negate at .*\n.*holds complex<f32>"):
        function(f"(%x: {t}) -> {t}", f"%y = stablehlo.negate %x : {t}\nreturn %y : {t}").apply("optimize")


@pytest.mark.parametrize("how", ["apply", "trace"])
def test_optimize_names_the_foreign_ops_that_it_leaves(how):
    body = f'%y = "mhlo.negate"(%x) : ({SCALAR}) -> {SCALAR}\nreturn %y : {SCALAR}'
    with pytest.warns(UserWarning, match=r"1 op could not be lowered, and so not optimized: mhlo\.negate"):
        getattr(function(f"(%x: {SCALAR}) -> {SCALAR}", body), how)("optimize")
