"""The programs that speed.py and numba_api.py time, all in TOSA."""

from collections.abc import Callable
from math import prod
from typing import NamedTuple

import numpy as np

import mlirnb

IREE_FLAGS = [
    "hal-target-device=local",
    "hal-local-target-device-backends=llvm-cpu",
    "llvmcpu-target-cpu=host",
    "opt-level=O3",
]


class Tensor(NamedTuple):
    name: str
    shape: tuple[int, ...]
    element: str


def spelt(value: Tensor) -> str:
    return f"tensor<{''.join(f'{size}x' for size in value.shape)}{value.element}>"


class Network:
    def __init__(self) -> None:
        self.arguments: list[Tensor] = []
        self.lines: list[str] = []
        self.rng = np.random.default_rng(0)

    def argument(self, *shape: int, element: str = "f32") -> Tensor:
        self.arguments.append(Tensor(f"%arg{len(self.arguments)}", shape, element))
        return self.arguments[-1]

    def op(
        self,
        name: str,
        operands: list[Tensor],
        shape: tuple[int, ...],
        traits: str = "",
        element: str = "f32",
    ) -> Tensor:
        result = Tensor(f"%{len(self.lines)}", shape, element)
        names, types = ", ".join(x.name for x in operands), ", ".join(map(spelt, operands))
        self.lines.append(
            f'{result.name} = "tosa.{name}"({names}) <{{{traits}}}> : ({types}) -> {spelt(result)}'
        )
        return result

    def constant(self, literal: object, *shape: int, element: str = "f32") -> Tensor:
        return self.op(
            "const", [], shape, f"values = dense<{literal}> : {spelt(Tensor('', shape, element))}", element
        )

    def weights(self, *shape: int) -> Tensor:
        numbers = self.rng.standard_normal(shape, np.float32) / np.float32(prod(shape[1:]) ** 0.5)
        return self.constant(f'"0x{numbers.tobytes().hex()}"', *shape)

    def convolve(
        self, x: Tensor, channels: int, size: int, stride: int = 1, *, depthwise: bool = False
    ) -> Tensor:
        _, side, _, given = x.shape
        weights = (
            self.weights(size, size, given, 1) if depthwise else self.weights(channels, size, size, given)
        )
        before, after, zero = (size - 1) // 2, size - stride - (size - 1) // 2, self.constant(0.0, 1)
        traits = (
            f"acc_type = f32, dilation = array<i64: 1, 1>, stride = array<i64: {stride}, {stride}>, "
            f"pad = array<i64: {before}, {after}, {before}, {after}>"
        )
        operands = [x, weights, self.weights(channels), zero, zero]
        shape = (1, side // stride, side // stride, channels)
        return self.op("depthwise_conv2d" if depthwise else "conv2d", operands, shape, traits)

    def relu(self, x: Tensor) -> Tensor:
        return self.op("maximum", [x, self.constant(0.0, 1, 1, 1, 1)], x.shape)

    def module(self, result: Tensor) -> mlirnb.Module:
        signature = f"({', '.join(f'{x.name}: {spelt(x)}' for x in self.arguments)}) -> {spelt(result)}"
        return mlirnb.parse(
            "\n".join(
                [f"func.func @main{signature} {{", *self.lines, f"return {result.name} : {spelt(result)} }}"]
            )
        )


def built(build: Callable[[Network], Tensor]) -> mlirnb.Module:
    network = Network()
    return network.module(build(network))


def matmul(batch: int, rows: int, depth: int, columns: int, element: str = "f32") -> mlirnb.Module:
    n, is_float = Network(), element == "f32"
    factors = [n.argument(batch, *shape, element=element) for shape in ((rows, depth), (depth, columns))]
    zero = n.constant(0.0 if is_float else 0, 1, element=element)
    return n.module(
        n.op("matmul", [*factors, zero, zero], (batch, rows, columns), element="f32" if is_float else "i32")
    )


def resnet18(n: Network) -> Tensor:
    """Its convolutions and pooling, with the batch norms folded in. The strided shortcuts are 2×2."""
    x = n.relu(n.convolve(n.argument(1, 224, 224, 3), 64, 7, 2))
    x = n.op(
        "max_pool2d",
        [x],
        (1, 56, 56, 64),
        "kernel = array<i64: 3, 3>, stride = array<i64: 2, 2>, pad = array<i64: 1, 0, 1, 0>",
    )
    for channels in (64, 64, 128, 128, 256, 256, 512, 512):
        stride = channels // x.shape[-1]
        y = n.convolve(n.relu(n.convolve(x, channels, 3, stride)), channels, 3)
        x = n.relu(n.op("add", [y, n.convolve(x, channels, 2, 2) if stride > 1 else x], y.shape))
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
