"""Matmuls beside OpenBLAS and convolutions beside ONNX Runtime, in random shapes: shapes.py [SEED]

It needs `pip install onnx onnxruntime`.
"""

import random
import sys
from collections import defaultdict

from peers import by_onnxruntime, ratio, summarize  # isort: skip

import numpy as np
import onnx

import mlirnb

EACH = 8
LAST = (0, 2, 3, 1)
"""The order of an image with its channels last."""
OPS = {
    (False, False): ("conv_2d_nchw_fchw", lambda w: w),
    (False, True): ("conv_2d_nhwc_hwcf", lambda w: w.transpose(2, 3, 1, 0)),
    (True, False): ("depthwise_conv_2d_nchw_chw", lambda w: w[:, 0]),
    (True, True): ("depthwise_conv_2d_nhwc_hwc", lambda w: w[:, 0].transpose(1, 2, 0)),
}
"""By whether it is depthwise and has its channels last: the op, and its filters from ONNX's."""

seed = int(sys.argv[1]) if sys.argv[1:] else 0
choices, numbers = random.Random(seed), np.random.default_rng(seed)


def spelt(array: np.ndarray) -> str:
    return f"tensor<{'x'.join(map(str, array.shape))}xf32>"


def matmul() -> float:
    rows, depth, columns = (round(48 * 11 ** choices.random()) for _ in range(3))
    a, b = numbers.standard_normal((rows, depth), "f"), numbers.standard_normal((depth, columns), "f")
    kernel = mlirnb.from_einsum("ik,kj->ij", a, b).apply("optimize").compile(threads=1)
    np.testing.assert_allclose(kernel(a, b), a @ b, atol=1e-3)
    return ratio(lambda: kernel(a, b), lambda: a @ b, 0.3)


def convolution(window: int, stride: int, *, is_depthwise: bool, is_last: bool) -> float:
    side, inputs = (choices.randrange(7, 57) - 1) * stride + window, choices.randrange(16, 200, 4)
    outputs, groups = (inputs, inputs) if is_depthwise else (choices.randrange(16, 200, 4), 1)
    image = numbers.standard_normal((1, inputs, side, side), "f")
    filters = numbers.standard_normal((outputs, inputs // groups, window, window), "f")
    model = onnx.parser.parse_model(f"""<ir_version: 9, opset_import: ["" : 19]>
        convolution (float{list(image.shape)} image) => (float[1, F, H, W] result) {{
          result = Conv <strides = [{stride}, {stride}], group = {groups}> (image, filters) }}""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(filters, "filters"))
    peer, (op, arranged) = by_onnxruntime(model.SerializeToString(), [image]), OPS[is_depthwise, is_last]
    x, y = (np.ascontiguousarray(a.transpose(LAST) if is_last else a) for a in (image, peer()))
    w = arranged(filters)
    module = mlirnb.parse(f"""func.func @main(%x: {spelt(x)}) -> {spelt(y)} {{
      %w = arith.constant dense<"0x{w.tobytes().hex()}"> : {spelt(w)}
      %zero = arith.constant 0.0 : f32
      %zeros = tensor.empty() : {spelt(y)}
      %y0 = linalg.fill ins(%zero : f32) outs(%zeros : {spelt(y)}) -> {spelt(y)}
      %y = linalg.{op} {{strides = dense<{stride}> : vector<2xi64>}}
        ins(%x, %w : {spelt(x)}, {spelt(w)}) outs(%y0 : {spelt(y)}) -> {spelt(y)}
      return %y : {spelt(y)} }}""")
    kernel = module.apply("optimize").compile(threads=1)
    np.testing.assert_allclose(kernel(x), y, atol=1e-4 * abs(y).max())
    return ratio(lambda: kernel(x), peer, 0.3)


ratios = defaultdict(list, matmul=[matmul() for _ in range(3 * EACH)])
for name, window, stride in (("1x1", 1, 0), ("3x3", 3, 1), ("3x3, stride 2", 3, 2), ("depthwise", 3, 0)):
    for is_last in [False, True] * EACH:
        step = stride or choices.choice([1, 2])
        label = f"{name}, channels {'last' if is_last else 'first'}"
        ratios[label].append(convolution(window, step, is_depthwise=name == "depthwise", is_last=is_last))
summarize(ratios)
