"""Each TOSA op gives NumPy's values: as it stands, once it is lowered, and as native code."""

import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy import float32 as f32
from numpy import int8 as i8
from numpy import int16 as i16
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal, special

import mlirnb

from helpers.common import assert_same, each_executor, function, op_counts
from helpers.tosa_programs import one_op

RNG = np.random.default_rng(1)
X, ROW, IMAGE = (RNG.standard_normal(shape, f32) for shape in ((2, 3, 4), (1, 1, 4), (1, 4, 5, 2)))
N, BYTES = RNG.integers(-99, 99, X.shape, i32), RNG.integers(-128, 128, X.shape, i8)
U, HALF, BRAIN = BYTES.view(u8), X.astype("e"), X.astype(bfloat16)
FILTERS, BIAS = RNG.standard_normal((3, 2, 2, 2), f32), f32([1, 2, 3])
TABLE = RNG.integers(-128, 128, 256, i8)
HOLES = f32([[np.nan, -np.inf, -np.inf], [1, np.nan, 2]])
WINDOWS = sliding_window_view(IMAGE, (2, 2), (1, 2))
PLAIN = "pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>"
CONV = f"{PLAIN}, dilation = array<i64: 1, 1>, acc_type = f32"
POOL = f"{PLAIN}, kernel = array<i64: 2, 2>"
RESCALE = "scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = {0}, output_unsigned = {0}"
ZERO, AXIS_1, INDICES = f32(0), "axis = 1 : i32", i32([[2, 0], [1, 2]])
SCATTERED = X.copy()
SCATTERED[[[0], [1]], INDICES] = X[:, :2] * 2
TRANSPOSED = np.stack(
    [sum(signal.convolve(IMAGE[0, ..., c], w[..., c]) for c in (0, 1)) for w in FILTERS], -1
)

# By pattern: each case's op, operands, NumPy's result, and attributes.
CASES = {
    "elementwise_to_generic": [
        ("add", [X, ROW], X + ROW),
        ("sub", [np.array(2.0), np.array(0.5)], np.array(1.5)),
        ("add", [HALF, HALF[:1]], HALF + HALF[:1]),
        ("mul", [BRAIN, BRAIN, i8(0)], BRAIN * BRAIN),
        ("mul", [N, N, i8(3)], (N * N + 4) >> 3),
        ("mul", [BYTES, BYTES, i8(0)], BYTES.astype(i32) ** 2),
        ("negate", [BYTES, i8(3), i8(-9)], np.clip(-6 - BYTES.astype(int), -128, 127).astype(i8)),
        ("arithmetic_right_shift", [N, np.full_like(N, 2)], (N + 2) >> 2, "round = true"),
        ("intdiv", [N, np.full_like(N, -7)], np.trunc(N / -7).astype(i32)),
        ("maximum", [HOLES, HOLES[::-1]], np.fmax(HOLES, HOLES[::-1]), "nan_mode = IGNORE"),
        ("minimum", [HOLES, HOLES[::-1]], np.minimum(HOLES, HOLES[::-1])),
        ("maximum", [U, U[::-1]], np.maximum(U, U[::-1])),
        ("greater", [U, U[:1]], np.greater(U, U[:1])),
        ("select", [X > 0, X, ROW], np.where(X > 0, X, ROW)),
        ("clamp", [N], N.clip(-5, 50), "min_val = -5 : i32, max_val = 50 : i32"),
        ("cast", [f32([0.5, 1.5, -2.5, 1e20, -1e20])], i32([0, 2, -2, 2**31 - 1, -(2**31)])),
        ("cast", [U], U.astype(f32)),
        ("cast", [np.uint64([2**64 - 1])], np.float64([2.0**64])),
        ("cast", [X * 200], np.rint(X * 200).clip(0, 255).astype(u8)),
        ("cast", [N % 2], N % 2 == 1),
        ("sigmoid", [X], special.expit(X)),
        ("clz", [i32([0, 1, -1, 256])], i32([32, 31, 0, 23])),
    ],
    "reduce_to_linalg": [
        ("reduce_sum", [X], X.sum(1, keepdims=True), AXIS_1),
        ("reduce_product", [X], X.prod(1, keepdims=True), AXIS_1),
        ("reduce_max", [HOLES], f32([[-np.inf], [2]]), f"{AXIS_1}, nan_mode = IGNORE"),
        ("reduce_min", [U], U.min(1, keepdims=True), AXIS_1),
        ("reduce_all", [N > -60], (N > -60).all(1, keepdims=True), AXIS_1),
        ("reduce_any", [N[0, 0] > 0], (N[0, 0] > 0).any(keepdims=True), "axis = 0 : i32"),
    ],
    "argmax_to_generic": [
        ("argmax", [X], X.argmax(1).astype(i32), AXIS_1),
        ("argmax", [HOLES], i32([1, 2]), f"{AXIS_1}, nan_mode = IGNORE"),
    ],
    "rescale_to_generic": [
        ("rescale", [N, i32(2**30), i8(32), i32(0), i8(5)], (((N + 2) >> 2) + 5).astype(i8), RESCALE.format("false")),
        ("rescale", [U, i32(2**30), i8(30), u8(200), u8(3)], (U.astype(int) - 197).clip(0).astype(u8), RESCALE.format("true")),
    ],
    "resize_one_pixel": [
        ("resize", [i8([[[[3, -4]]]]), [2, 1, 3, 1], [0, 0], [0, 0]], i32([[[[18, -24]]]]), "mode = BILINEAR"),
    ],
    "resize_then_broadcast": [
        ("resize", [IMAGE[:, :1], [3, 1, 1, 1], [0, 0], [2, 0]], IMAGE[:, [0, 0, 0]], "mode = NEAREST_NEIGHBOR"),
    ],
    "resize_to_generic": [
        ("resize", [IMAGE, [1, 1, 1, 2], [0, 0], [0, 0]], IMAGE[:, :, ::2], "mode = NEAREST_NEIGHBOR"),
        ("resize", [IMAGE, [2, 2, 1, 1], [1, 0], [-1, 0]], (IMAGE[:, 1:] + IMAGE[:, :-1])[:, :3] / 2, "mode = BILINEAR"),
    ],
    "remove_identity": [("identity", [X], X)],
    "reverse_to_generic": [("reverse", [U], U[:, ::-1], AXIS_1)],
    "tile_to_broadcast": [("tile", [X, [2, 1, 3]], np.tile(X, (2, 1, 3)))],
    "gather_to_generic": [("gather", [X, INDICES], X[[[0], [1]], INDICES])],
    "table_to_generic": [
        ("table", [BYTES, TABLE], TABLE[BYTES.astype(int) + 128]),
        ("table", [i16([-32768, 5, 32767]), np.arange(-256, 257, dtype=i16)], i32([-32768, 5, 32767])),
    ],
    "matmul_to_linalg": [
        ("matmul", [X, X.mT, ZERO, ZERO], X @ X.mT),
        ("matmul", [BYTES, BYTES.mT, i8(3), i8(-2)], (BYTES.astype(i32) - 3) @ (BYTES.mT.astype(i32) + 2)),
    ],
    "conv_to_linalg": [
        ("conv2d", [IMAGE, FILTERS, BIAS, ZERO, ZERO], np.einsum("nyxchw,fhwc->nyxf", WINDOWS, FILTERS) + BIAS, CONV),
    ],
    "depthwise_conv_to_linalg": [
        ("depthwise_conv2d", [IMAGE, FILTERS[0, ..., None], BIAS[:2], ZERO, ZERO], np.einsum("nyxchw,hwc->nyxc", WINDOWS, FILTERS[0]) + BIAS[:2], CONV),
    ],
    "transpose_conv_to_linalg": [
        ("transpose_conv2d", [IMAGE, FILTERS, BIAS, ZERO, ZERO], TRANSPOSED[None] + BIAS, f"out_{PLAIN}, acc_type = f32"),
    ],
    "max_pool_to_linalg": [("max_pool2d", [IMAGE], WINDOWS.max((4, 5)), POOL)],
    "avg_pool_to_linalg": [
        ("avg_pool2d", [IMAGE, ZERO, ZERO], WINDOWS.mean((4, 5)), f"{POOL}, acc_type = f32"),
    ],
    "transpose_to_linalg": [("transpose", [X], X.transpose(2, 0, 1), "perms = array<i32: 2, 0, 1>")],
    "reshape_to_tensor": [("reshape", [X, [-1, 2]], X.reshape(-1, 2))],
    "slice_to_tensor": [("slice", [U, [1, 0, 1], [1, 2, 3]], U[1:, :2, 1:])],
    "pad_to_tensor": [("pad", [N, [0, 1, 2, 0, 0, 0], i32(7)], np.pad(N, [(0, 1), (2, 0), (0, 0)], constant_values=7))],
    "concat_to_tensor": [("concat", [X, X[:, :1]], np.hstack([X, X[:, :1]]), AXIS_1)],
    "scatter_to_loops": [("scatter", [X, INDICES, X[:, :2] * 2], SCATTERED)],
}  # fmt: skip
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
