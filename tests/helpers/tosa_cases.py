"""TOSA ops with operands, and the results that NumPy gives."""

from itertools import permutations, product

import numpy as np
from ml_dtypes import bfloat16
from numpy import float32 as f32
from numpy import int8 as i8
from numpy import int16 as i16
from numpy import int32 as i32
from numpy import uint8 as u8
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal, special

from helpers.common import element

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

FLOATS, INTEGERS = [np.float16, bfloat16, f32], [i8, i16, i32]
LANES = 14


def edges(dtype, turn=0):
    """Another `turn` gives them in another order."""
    if dtype == np.bool_:
        return np.arange(LANES) >> turn & 1 == 1
    if np.dtype(dtype).kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        numbers = np.array([low, low, high, 0, 1, -1, 2, 3, 7, 8, -5, 31, high // 3, low + 1], object) % 2**64
        numbers = numbers.astype("u8")
    else:
        numbers = np.array(
            [0, -0.0, np.nan, np.inf, -np.inf, 1, -1.5, 2.5, 0.3, 127.5, -128.5, 300, 3e9, 1e-7]
        )
    with np.errstate(over="ignore"):
        return numbers[np.arange(LANES) * (1, 5, 3)[turn] % LANES].astype(dtype)


def elementwise_cases():
    """Each op, on each kind of type, with edge values in tensors of one dimension."""

    def each(names, dtypes, arity, singles=lambda dtype: [], result=None, attributes=""):
        for name, dtype in product(names.split(), dtypes):
            operands = [edges(dtype, turn) for turn in range(arity)]
            yield (
                name,
                [*operands, *singles(dtype)],
                edges(result or dtype),
                attributes.format(element(np.dtype(dtype))),
            )

    yield from each("abs ceil cos erf exp floor log reciprocal rsqrt sigmoid sin tanh", FLOATS, 1)
    yield from each("abs bitwise_not clz", INTEGERS, 1)
    yield from each("add sub maximum minimum", [*FLOATS, *INTEGERS, u8], 2)
    yield from each("maximum minimum", FLOATS, 2, attributes="nan_mode = IGNORE")
    yield from each("pow", FLOATS, 2)
    yield from each(
        "bitwise_and bitwise_or bitwise_xor intdiv logical_left_shift logical_right_shift", INTEGERS, 2
    )
    for rounds in ("true", "false"):
        yield from each("arithmetic_right_shift", INTEGERS, 2, attributes=f"round = {rounds}")
    yield from each("logical_and logical_or logical_xor", [np.bool_], 2)
    yield from each("logical_not", [np.bool_], 1)
    yield from each("equal greater greater_equal", [*FLOATS, i32, u8], 2, result=np.bool_)
    yield from each("mul", FLOATS, 2, lambda _: [i8(0)])
    yield from each("mul", INTEGERS, 2, lambda _: [i8(0)], result=i32)
    for shift in (1, 31, 63):
        yield from each("mul", [i32], 2, lambda _, shift=shift: [i8(shift)])
    yield from each("negate", [*FLOATS, i16, i32], 1, lambda dtype: [dtype(0)] * 2)
    yield from each("negate", [i8], 1, lambda _: [i8(100), i8(-77)])
    yield from each("clamp", INTEGERS, 1, attributes="min_val = -3 : {0}, max_val = 7 : {0}")
    for mode in ("PROPAGATE", "IGNORE"):
        yield from each(
            "clamp", FLOATS, 1, attributes=f"min_val = 0.0 : {{0}}, max_val = 6.0 : {{0}}, nan_mode = {mode}"
        )
    for source, target in permutations([*FLOATS, *INTEGERS, u8, np.bool_], 2):
        yield from each("cast", [source], 1, result=target)
    yield "select", [edges(np.bool_), edges(f32), edges(f32, 1)], edges(f32), ""
