"""A layer of a network, with seeded numbers."""

import numpy as np

from helpers.common import function, type_of

WINDOW = "acc_type = {acc}, dilation = array<i64: {dilation}, 1>, pad = array<i64: 1, 1, 2, 0>, stride = array<i64: {stride}, {stride}>"


def numbers(rng, shape, dtype="f"):
    return (
        rng.integers(-128, 128, shape).astype(dtype)
        if np.dtype(dtype).kind == "i"
        else rng.standard_normal(shape).astype(dtype)
    )


def constant(name, array):
    return f'%{name} = arith.constant dense<"0x{array.tobytes().hex()}"> : {type_of(array)}'


def layer(rng, op, image, weights, dynamic=False, stride=1, dilation=1):
    """A convolution with a bias, a residual sum and a clamp, whose result is padded."""
    is_float, channels = (
        image.dtype.kind == "f",
        weights.shape[0] if op == "conv2d" else weights.shape[2] * weights.shape[3],
    )
    wide = np.dtype("f" if is_float else "i")
    height, width = (
        (image.shape[1] + 1 - (weights.shape[op == "conv2d"] - 1) * dilation) // stride + 1,
        (image.shape[2] - 1) // stride + 1,
    )
    other, bias, zero = (
        numbers(rng, (len(image), height, width, channels), wide),
        numbers(rng, channels, wide),
        np.array([0 if is_float else -7], image.dtype),
    )
    x, out, padded = (
        type_of(a).replace(f"<{len(a)}x", "<?x" if dynamic else f"<{len(a)}x")
        for a in (image, other, np.pad(other, [(0, 0), (1, 0), (0, 2), (0, 0)]))
    )
    window = WINDOW.format(acc="f32" if is_float else "i32", stride=stride, dilation=dilation)
    element, z = "f32" if is_float else "i32", type_of(zero)
    module = function(
        f"(%x: {x}, %other: {out}) -> {padded}",
        f"""{constant("w", weights)}\n{constant("b", bias)}\n{constant("z", zero)}\n{constant("wz", zero * 0)}
        %c = tosa.{op} %x, %w, %b, %z, %wz {{{window}}} : ({x}, {type_of(weights)}, {type_of(bias)}, {z}, {z}) -> {out}
        %s = tosa.add %c, %other : ({out}, {out}) -> {out}
        %a = tosa.abs %s : ({out}) -> {out}
        %border = arith.constant {"3.0" if is_float else 3} : {element}
        %p = tensor.pad %a low[0, 1, 0, 0] high[0, 0, 2, 0] {{
        ^bb0(%i: index, %j: index, %k: index, %l: index):
          tensor.yield %border : {element}
        }} : {out} to {padded}
        return %p : {padded}""",
    )
    return module, image, other
