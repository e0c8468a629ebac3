"""Reading, verifying and printing TOSA ops."""

import numpy as np
import pytest
from numpy import float32 as f32
from numpy import int32 as i32

import mlirnb

from helpers.common import function
from helpers.tosa_programs import one_op

X, N = np.ones((2, 3, 4), f32), np.ones((2, 3, 4), i32)
ZERO, AXIS_1 = f32(0), "axis = 1 : i32"


@pytest.mark.parametrize(
    "case, message",
    [
        (("add", [X, X[0]], X), "tosa.reshape"),
        (("add", [X, X[:, :2]], X), "tosa.add is invalid: .*broadcast"),
        (("add", [X, N], X), "element types must be the same, not f32 and i32"),
        (("exp", [N], N), "works on floats, not on i32"),
        (("reduce_sum", [X], X, AXIS_1), "must have the shape 2x1x4, not 2x3x4"),
        (("reverse", [X], X, "axis = 3 : i32"), "axis 3"),
        (("transpose", [X], X, "perms = array<i32: 0, 0, 1>"), "permutation"),
        (("clamp", [N], N, "min_val = 2 : i32, max_val = 1 : i32"), "must not exceed"),
        (("matmul", [X, X.mT, f32(1), ZERO], X @ X.mT), "a_zp must be 0"),
        (("matmul", [X, X.mT], X @ X.mT), "older than 1.0"),
        (("mul", [N, N], N, "shift = 0 : i8"), "older than 1.0"),
        (("fully_connected", [X], X), "older than 1.0"),
    ],
)
def test_invalid_ops(case, message):
    with pytest.raises(mlirnb.ParseError, match=message):
        one_op(*case)


def test_the_newer_spelling_prints_as_mlir_22s():
    t = "tensor<1xf32>"
    newer = function(f"(%x: {t})", f"%r = tosa.reduce_max %x axis(0) nan_mode<IGNORE> : ({t}) -> {t}\nreturn")
    assert "tosa.reduce_max %x {axis = 0 : i32, nan_mode = IGNORE}" in str(newer)


def test_ops_without_semantics_read_and_print(upstream):
    text = """tosa.variable @state = dense<0.0> : tensor<2xf32>
    func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      tosa.variable_write @state, %x : tensor<2xf32>
      %old = tosa.variable_read @state : tensor<2xf32>
      %r = tosa.custom %old {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (tensor<2xf32>) -> tensor<2xf32>
      return %r : tensor<2xf32>
    }"""
    assert upstream.generic(mlirnb.parse(text)) == upstream.generic(text)
    with pytest.raises(mlirnb.RunError, match=r"tosa\.variable_write"):
        mlirnb.parse(text).run(f32([1, 2]))
