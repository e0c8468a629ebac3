"""bf16 and int8 copies of TOSA models, for the tests of `errors`."""

import re

import ml_dtypes
import numpy as np

import mlirnb

from helpers.common import type_of

CONSTANT = re.compile(r'(%\w+) = "tosa.const"\(\) <\{values = dense\w*<[^>]*> : (tensor<[\dx]*f32>)\}>')


def literal(array):
    return f'dense<"0x{np.ascontiguousarray(array).tobytes().hex()}">'


def in_bf16(module):
    """The same text, with the same names."""

    def narrowed(match):
        array = module.constant(match[1]).astype(ml_dtypes.bfloat16)
        return f'{match[1]} = "tosa.const"() <{{values = {literal(array)} : {match[2]}}}>'

    text = CONSTANT.sub(narrowed, str(module).partition("{-#")[0])
    text = re.sub(r"(_val = \S+) : f32", r"\1 : bf16", text.replace("xf32>", "xbf16>"))
    return mlirnb.parse(
        text.replace("3.40282347E+38", "3.38e+38").replace("3.40282347e+38", "3.38e+38"), "bf16"
    )


def renamed(module):
    return mlirnb.parse(re.sub(r"%(\d+)", r"%v\1", str(module)), "renamed")


def with_int8_activations(module):
    """Each clamp's result goes to i8 and back. `%7` is called `%v7`, and what replaces it `%r7`."""
    values, lines, replaced = module.values(), [], set()
    for line in str(module).splitlines():
        lines.append(line := re.sub(r"%(\d+)", lambda m: f"%{'r' if m[1] in replaced else 'v'}{m[1]}", line))
        if match := re.match(r"\s*%v(\d+) = tosa.clamp.* -> (\S+)", line):
            n, wide, narrow, one = match[1], match[2], match[2].replace("f32", "i8"), "tensor<1x1x1x1xf32>"
            scale, product = values[n].max() / 127, f"%z{n} : ({wide}, {one}, tensor<1xi8>) -> {wide}"
            lines += [
                f'%z{n} = "tosa.const"() <{{values = dense<0> : tensor<1xi8>}}> : () -> tensor<1xi8>',
                f'%up{n} = "tosa.const"() <{{values = dense<{1 / scale:e}> : {one}}}> : () -> {one}',
                f'%down{n} = "tosa.const"() <{{values = dense<{scale:e}> : {one}}}> : () -> {one}',
                f"%s{n} = tosa.mul %v{n}, %up{n}, {product}",
                f"%q{n} = tosa.cast %s{n} : ({wide}) -> {narrow}",
                f"%f{n} = tosa.cast %q{n} : ({narrow}) -> {wide}",
                f"%r{n} = tosa.mul %f{n}, %down{n}, {product}",
            ]
            replaced.add(n)
    return mlirnb.parse("\n".join(lines), "int8")


class Int8Mlp:
    """The example MLP up to its logits in integers, as a converter would write it: GELU becomes a table."""

    def __init__(self, mlp, x):
        self.lines, self.values, self.scales = [], mlp.values(x), {}
        self.input_scale = scale = np.abs(x).max() / 127
        name = self.reshape("%x", "4x64xi8", "1x4x64xi8")
        for weights, bias, total, out in [("%7", "%8", "%19", "%24"), ("%12", "%13", "%28", "%33")]:
            name, scale = self.dense(name, scale, weights, bias, total)
            name, scale = self.gelu(name, scale, out)
        name, scale = self.dense(name, scale, "%14", "%15", "%37")
        name = self.op("tosa.cast", [self.reshape(name, "1x4x10xi8", "4x10xi8")], "4x10xf32")
        shift = self.constant(np.int8([0]))
        name = self.op("tosa.mul", [name, self.constant(np.float32([[scale]])), shift], "4x10xf32")
        peak = self.op("tosa.reduce_max", [name], "4x1xf32", "axis = 1 : i32")
        powers = self.op("tosa.exp", [self.op("tosa.sub", [name, peak], "4x10xf32")], "4x10xf32")
        share = self.op(
            "tosa.reciprocal", [self.op("tosa.reduce_sum", [powers], "4x1xf32", "axis = 1 : i32")], "4x1xf32"
        )
        name, _ = self.op("tosa.mul", [powers, share, shift], "4x10xf32")
        body = "\n".join(self.lines)
        self.module = mlirnb.parse(
            f"func.func @main(%x: tensor<4x64xi8>) -> tensor<4x10xf32> {{\n{body}\nreturn {name} : tensor<4x10xf32>\n}}"
        )

    def define(self, text, type_):
        self.lines.append(f"%{len(self.lines)} = {text} -> {type_}")
        return f"%{len(self.lines) - 1}", type_

    def constant(self, array):
        return self.define(
            f'"tosa.const"() <{{values = {literal(array)} : {type_of(array)}}}> : ()', type_of(array)
        )

    def op(self, name, operands, result, attributes=""):
        names, types = (", ".join(column) for column in zip(*operands))
        return self.define(f"{name} {names} {{{attributes}}} : ({types})", f"tensor<{result}>")

    def reshape(self, value, old, new):
        sizes = [int(size) for size in new.split("x")[:-1]]
        text = f"tosa.const_shape {{values = dense<{sizes}> : tensor<{len(sizes)}xindex>}} : ()"
        value = (value, f"tensor<{old}>") if isinstance(value, str) else value
        return self.op("tosa.reshape", [value, self.define(text, f"!tosa.shape<{len(sizes)}>")], new)

    def scale_of(self, name):
        self.scales[name] = np.abs(self.values[name]).max() / 127
        return self.scales[name]

    def dense(self, value, scale, weights, bias, total):
        matrix = np.rint(self.values[weights] / self.scale_of(weights)).astype(np.int8)
        scale, shape, zero = (
            scale * self.scales[weights],
            f"1x4x{matrix.shape[2]}",
            self.constant(np.int8([0])),
        )
        value = self.op("tosa.matmul", [value, self.constant(matrix), zero, zero], f"{shape}xi32")
        offsets = np.rint(self.values[bias][None] / scale).astype(np.int32)
        value = self.op("tosa.add", [value, self.constant(offsets)], f"{shape}xi32")
        multiplier = np.int32([scale / self.scale_of(total) * 2**36])
        operands = [value, *map(self.constant, (multiplier, np.int8([36]), np.int32([0]))), zero]
        flags = "input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true"
        return self.op("tosa.rescale", operands, f"{shape}xi8", flags), self.scales[total]

    def gelu(self, value, scale, out):
        from scipy.special import erf

        x = np.arange(-128, 128) * scale
        table = np.clip(np.rint(x / 2 * (1 + erf(x / 2**0.5)) / self.scale_of(out)), -128, 127).astype(
            np.int8
        )
        return self.op("tosa.table", [value, self.constant(table)], value[1][7:-1]), self.scales[out]
