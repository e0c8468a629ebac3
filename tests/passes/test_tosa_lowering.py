"""Each TOSA op gives NumPy's values: as it stands, once it is lowered, and as native code."""

import numpy as np
import pytest
from numpy import float32 as f32
from numpy import int32 as i32

import mlirnb

from helpers.common import assert_same, each_executor, function, op_counts
from helpers.tosa_cases import BIAS, BYTES, CASES, FILTERS, IMAGE, INDICES, TABLE, U, X
from helpers.tosa_programs import one_op

NEED_STATIC_SIZES = ("resize_one_pixel", "resize_then_broadcast")


def each_case():
    for pattern, cases in CASES.items():
        for number, case in enumerate(cases):
            yield pytest.param(pattern, case, False, id=f"{case[0]}{number}")
            if pattern not in NEED_STATIC_SIZES:
                yield pytest.param(pattern, case, True, id=f"{case[0]}{number}-dynamic")


def assert_lowers(module, inputs, expected):
    trace = module.trace("lower-tosa")
    assert not any(name.startswith("tosa.") for name in op_counts(trace.result))
    for execute in (module.run, trace.result.run, module.compile()):
        assert_same(execute(*inputs), expected)
    return trace


@pytest.mark.parametrize("pattern, case, dynamic", list(each_case()))
def test_a_pattern(pattern, case, dynamic):
    trace = assert_lowers(*one_op(*case, dynamic=dynamic), case[2])
    step = next(step for step in trace if step.op.name == f"tosa.{case[0]}")
    assert step.pattern == pattern


def spectrum(name, inputs, columns, attributes=""):
    given, made = "tensor<2x4x4xf32>", f"tensor<2x4x{columns}xf32>"
    return function(
        f"({', '.join(f'{x}: {given}' for x in inputs)}) -> ({made}, {made})",
        f"""%re, %im = tosa.{name} {", ".join(inputs)} {attributes} : ({", ".join([given] * len(inputs))}) -> ({made}, {made})
        return %re, %im : {made}, {made}""",
    )


def test_fourier_transforms(rng):
    x, y = rng.standard_normal((2, 2, 4, 4), f32)
    for module, inputs, expected in [
        (spectrum("rfft2d", ["%x"], 3), [x], np.fft.rfft2(x)),
        (spectrum("fft2d", ["%x", "%y"], 4, "{inverse = false}"), [x, y], np.fft.fft2(x + 1j * y)),
        (spectrum("fft2d", ["%x", "%y"], 4, "{inverse = true}"), [x, y], np.fft.ifft2(x + 1j * y) * 16),
    ]:
        assert_lowers(module, inputs, (expected.real, expected.imag))


COLLATZ = function(
    "(%n: tensor<i32>, %one: tensor<i32>) -> tensor<i32>",
    """%r:2 = tosa.while_loop (%x = %n, %steps = %one) : (T, T) -> (T, T) {
      %more = tosa.greater %x, %one : (T, T) -> tensor<i1>
      tosa.yield %more : tensor<i1>
    } do {
    ^bb0(%x: T, %steps: T):
      %bit = tosa.bitwise_and %x, %one : (T, T) -> T
      %odd = tosa.cast %bit : (T) -> tensor<i1>
      %next = tosa.cond_if %odd (%v = %x) : tensor<i1> (T) -> T {
      ^bb0(%v: T):
        %twice = tosa.add %v, %v : (T, T) -> T
        %thrice = tosa.add %twice, %v : (T, T) -> T
        %up = tosa.add %thrice, %one : (T, T) -> T
        tosa.yield %up : T
      } else {
      ^bb0(%v: T):
        %down = tosa.logical_right_shift %v, %one : (T, T) -> T
        tosa.yield %down : T
      }
      %count = tosa.add %steps, %one : (T, T) -> T
      tosa.yield %next, %count : T, T
    }
    return %r#1 : T""".replace("T", "tensor<i32>"),
)
SHAPES = function(
    "(%x: tensor<2x3x4xf32>) -> tensor<6x4xf32>",
    """%a = tosa.const_shape {values = dense<[2, 8]> : tensor<2xindex>} : () -> S
    %b = tosa.const_shape {values = dense<[4, -4]> : tensor<2xindex>} : () -> S
    %sum = tosa.add_shape %a, %b : (S, S) -> S
    %r = tosa.reshape %x, %sum : (tensor<2x3x4xf32>, S) -> tensor<6x4xf32>
    return %r : tensor<6x4xf32>""".replace("S", "!tosa.shape<2>"),
)


def test_control_flow():
    assert_lowers(COLLATZ, [np.array(27, i32), np.array(1, i32)], np.array(112, i32))


def test_shapes_are_folded():
    assert "fold_shape" in [step.pattern for step in assert_lowers(SHAPES, [X], X.reshape(6, 4))]


@each_executor
@pytest.mark.parametrize(
    "pattern, inputs",
    [
        ("elementwise_to_generic", [X, X[:, :2]]),
        ("matmul_to_linalg", [X, X]),
        ("matmul_to_linalg", [X, X.mT[:1]]),
        ("conv_to_linalg", [IMAGE[..., :1], FILTERS, BIAS]),
        ("conv_to_linalg", [IMAGE, FILTERS, BIAS[:2]]),
        ("conv_to_linalg", [IMAGE[:, :0], FILTERS, BIAS]),
        ("reshape_to_tensor", [X[:1, :, :3]]),
        ("slice_to_tensor", [U[:1]]),
        ("concat_to_tensor", [X, X[:1]]),
        ("table_to_generic", [BYTES, TABLE[:200]]),
        ("gather_to_generic", [X, INDICES + 1]),
        ("gather_to_generic", [X, -INDICES]),
        ("scatter_to_loops", [X, INDICES + 1, X[:, :2]]),
    ],
)
def test_what_does_not_fit_at_run_time(execute, pattern, inputs):
    with pytest.raises(mlirnb.RunError, match=r"<text>:\d+"):
        execute(one_op(*CASES[pattern][0], dynamic=True)[0])(*inputs)


def test_a_zero_point_of_floats_must_be_zero():
    """The lowering leaves it out."""
    module, inputs = one_op("matmul", [X, X.mT, np.float32([1]), np.float32([0])], X @ X.mT)
    with pytest.raises(mlirnb.RunError, match=r"zero point of floats must be 0, not 1\.0"):
        module.run(*inputs)
