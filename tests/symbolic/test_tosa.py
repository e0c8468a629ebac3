"""Each TOSA op means to the solver what it means to the reference."""

from pathlib import Path

import numpy as np
import pytest

from mlirnb.symbolic.frame import ENCODINGS
from mlirnb.symbolic.runs import Strategy

from helpers.common import sampled
from helpers.encodings import assert_encoded_alike
from helpers.tosa_cases import BYTES, CASES, elementwise_cases
from helpers.tosa_programs import one_op

ROUNDED_ONCE = 2e-3
"""By the reference, which computes a formula or a sum in f64."""
TRANSCENDENTAL = "cos erf exp log pow rsqrt sigmoid sin tanh".split()
PADDED = "pad = array<i64: 1, 0, 1, 1>, stride = array<i64: 2, 1>"
PIXELS, TAPS = BYTES.reshape(1, 4, 3, 2), BYTES.reshape(3, 2, 2, 2)
POINTS, BIAS = [np.int8(3), np.int8(-2)], np.int32([5, -6, 7])
QUANTIZED = [
    ("avg_pool2d", [PIXELS, *POINTS], np.zeros((1, 2, 4, 2), "b"), f"{PADDED}, kernel = array<i64: 3, 2>, acc_type = i32"),
    ("max_pool2d", [PIXELS], np.zeros((1, 2, 4, 2), "b"), f"{PADDED}, kernel = array<i64: 3, 2>"),
    ("conv2d", [PIXELS, TAPS, BIAS, *POINTS], np.zeros((1, 2, 4, 3), "i"), f"{PADDED}, dilation = array<i64: 2, 1>, acc_type = i32"),
    ("depthwise_conv2d", [PIXELS, TAPS, BIAS[:1], *POINTS], np.zeros((1, 2, 4, 4), "i"), f"{PADDED}, dilation = array<i64: 1, 1>, acc_type = i32"),
    ("transpose_conv2d", [PIXELS, TAPS, BIAS, *POINTS], np.zeros((1, 9, 6, 3), "i"), f"out_{PADDED}, acc_type = i32"),
    (
        "conv3d",
        [PIXELS[None], TAPS[:, None], BIAS, *POINTS],
        np.zeros((1, 1, 3, 2, 3), "i"),
        "pad = array<i64: 0, 0, 0, 0, 0, 0>, stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>, acc_type = i32",
    ),
    ("resize", [PIXELS, [4, 2, 3, 1], [-1, 0], [1, 0]], np.zeros((1, 8, 7, 2), "i"), "mode = BILINEAR"),
]  # fmt: skip


def mixes_floats(name, operands, result, attributes=""):
    return name == "resize" and "BILINEAR" in attributes and result.dtype.kind == "f"


ON_TENSORS = [*QUANTIZED, *(case for cases in CASES.values() for case in cases if not mixes_floats(*case))]


@pytest.mark.long
@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("case", ON_TENSORS, ids=lambda case: case[0])
def test_an_op(solver, case, dynamic):
    module, inputs = one_op(*case, dynamic=dynamic)
    is_sum = any(word in case[0] for word in ("conv", "matmul", "pool", "reduce"))
    assert_encoded_alike(
        solver,
        module,
        [inputs],
        Strategy(unrolls=True, bound=2 if case[0] == "conv3d" else 4),
        ROUNDED_ONCE,
        at_unknowns=not is_sum,
    )


@pytest.mark.parametrize("case", sampled(elementwise_cases(), 12), ids=lambda case: case[0])
def test_an_elementwise_op_on_edges(solver, case):
    name, operands, result, attributes = case
    module, _ = one_op(name, [x[:1] if np.ndim(x) else x for x in operands], result[:1], attributes)
    inputs = [x for x in operands if np.ndim(x)]
    trials = [[x[i : i + 1] for x in inputs] for i in range(len(result))]
    assert_encoded_alike(solver, module, trials, tolerance=8 * ROUNDED_ONCE * (name in TRANSCENDENTAL))


def test_each_encoding_has_a_case():
    programs = Path(__file__).with_name("programs.mlir").read_text()
    cases = {f"tosa.{case[0]}" for case in (*ON_TENSORS, *elementwise_cases())}
    assert {name for name in ENCODINGS if name.startswith("tosa.") and name not in programs} <= cases
