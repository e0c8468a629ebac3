"""The programs that speed.py times, all in TOSA."""

from collections.abc import Callable
from math import prod

import numpy as np

import mlirnb

Value = tuple[str, tuple[int, ...], str]
"""A name, a shape and an element type."""


def spelt(value: Value) -> str:
    return f"tensor<{''.join(f'{size}x' for size in value[1])}{value[2]}>"


class Network:
    def __init__(self) -> None:
        self.arguments: list[Value] = []
        self.lines: list[str] = []
        self.rng = np.random.default_rng(0)

    def argument(self, *shape: int, element: str = "f32") -> Value:
        self.arguments.append((f"%arg{len(self.arguments)}", shape, element))
        return self.arguments[-1]

    def op(
        self, name: str, operands: list[Value], shape: tuple[int, ...], traits: str = "", element: str = "f32"
    ) -> Value:
        result, names, types = (
            (f"%{len(self.lines)}", shape, element),
            (x[0] for x in operands),
            map(spelt, operands),
        )
        self.lines.append(
            f'{result[0]} = "tosa.{name}"({", ".join(names)}) <{{{traits}}}> : ({", ".join(types)}) -> {spelt(result)}'
        )
        return result

    def constant(self, literal: object, *shape: int, element: str = "f32") -> Value:
        return self.op(
            "const", [], shape, f"values = dense<{literal}> : {spelt(('', shape, element))}", element
        )

    def weights(self, *shape: int) -> Value:
        numbers = self.rng.standard_normal(shape, np.float32) / np.float32(prod(shape[1:]) ** 0.5)
        return self.constant(f'"0x{numbers.tobytes().hex()}"', *shape)

    def convolve(
        self, x: Value, channels: int, size: int, stride: int = 1, *, depthwise: bool = False
    ) -> Value:
        _, side, _, given = x[1]
        weights = (
            self.weights(size, size, given, 1) if depthwise else self.weights(channels, size, size, given)
        )
        before, after, zero = (size - 1) // 2, size - stride - (size - 1) // 2, self.constant(0.0, 1)
        traits = (
            f"acc_type = f32, dilation = array<i64: 1, 1>, stride = array<i64: {stride}, {stride}>, "
            f"pad = array<i64: {before}, {after}, {before}, {after}>"
        )
        operands, shape = (
            [x, weights, self.weights(channels), zero, zero],
            (1, side // stride, side // stride, channels),
        )
        return self.op("depthwise_conv2d" if depthwise else "conv2d", operands, shape, traits)

    def relu(self, x: Value) -> Value:
        return self.op("maximum", [x, self.constant(0.0, 1, 1, 1, 1)], x[1])

    def module(self, result: Value) -> mlirnb.Module:
        signature = f"({', '.join(f'{x[0]}: {spelt(x)}' for x in self.arguments)}) -> {spelt(result)}"
        return mlirnb.parse(
            "\n".join(
                [f"func.func @main{signature} {{", *self.lines, f"return {result[0]} : {spelt(result)} }}"]
            )
        )


def built(build: Callable[[Network], Value]) -> mlirnb.Module:
    return (network := Network()).module(build(network))


def matmul(batch: int, rows: int, depth: int, columns: int, element: str = "f32") -> mlirnb.Module:
    n, is_float = Network(), element == "f32"
    factors = [n.argument(batch, *shape, element=element) for shape in ((rows, depth), (depth, columns))]
    zero = n.constant(0.0 if is_float else 0, 1, element=element)
    return n.module(
        n.op("matmul", [*factors, zero, zero], (batch, rows, columns), element="f32" if is_float else "i32")
    )


def resnet18(n: Network) -> Value:
    """Its convolutions and pooling, with the batch norms folded in. The strided shortcuts are 2×2."""
    x = n.relu(n.convolve(n.argument(1, 224, 224, 3), 64, 7, 2))
    x = n.op(
        "max_pool2d",
        [x],
        (1, 56, 56, 64),
        "kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1, 0, 1, 0>",
    )
    for channels in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = channels // x[1][-1]
        y = n.convolve(n.relu(n.convolve(x, channels, 3, stride)), channels, 3)
        x = n.relu(n.op("add", [y, n.convolve(x, channels, 2, 2) if stride > 1 else x], y[1]))
    return x


KERNELS: dict[str, Callable[[], mlirnb.Module]] = {
    "matmul 512": lambda: matmul(1, 512, 512, 512),
    "matmul 1024": lambda: matmul(1, 1024, 1024, 1024),
    "matmul 383×517×259": lambda: matmul(1, 383, 517, 259),
    "12 small matmuls": lambda: matmul(12, 128, 64, 128),
    "one row": lambda: matmul(1, 1, 2048, 1000),
    "int8 matmul": lambda: matmul(1, 256, 512, 256, "i8"),
    "convolution": lambda: built(lambda n: n.convolve(n.argument(1, 56, 56, 64), 64, 3)),
    "depthwise": lambda: built(lambda n: n.convolve(n.argument(1, 56, 56, 128), 128, 3, depthwise=True)),
    "GELU": lambda: mlirnb.examples.gelu(2**20),
    "softmax": lambda: mlirnb.examples.softmax(1024, 1024),
    "transpose": lambda: built(
        lambda n: n.op("transpose", [n.argument(1024, 1024)], (1024, 1024), "perms = array<i32: 1, 0>")
    ),
}
MODELS: dict[str, Callable[[], mlirnb.Module]] = {
    "MLP": mlirnb.examples.mlp,
    "small ResNet": mlirnb.examples.resnet,
    "ResNet-18": lambda: built(resnet18),
}
