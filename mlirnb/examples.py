"""Small programs to start from. Each function gives a `Module`, and `inputs(module)` gives arguments for it."""

from pathlib import Path

import numpy as np

from mlirnb.course import course_folder
from mlirnb.frontends.einsum import from_einsum
from mlirnb.ir.elements import Array
from mlirnb.module import Module, load, parse

__all__ = ["add", "convolution", "gelu", "inputs", "loops", "matmul", "mlp", "resnet", "softmax"]


def _model(name: str) -> Path:
    return course_folder() / "models" / f"{name}.mlir"


def inputs(module: Module, seed: int = 0) -> list[Array]:
    """Seeded arguments that the module runs on."""
    from mlirnb.debug.check.checking import ordinary_arguments

    return ordinary_arguments(module, seed)


def mlp() -> Module:
    """A perceptron of three layers, exported from PyTorch as TOSA."""
    return load(_model("mlp"))


def resnet() -> Module:
    """A small residual network, exported from PyTorch as TOSA."""
    return load(_model("resnet"))


def matmul(size: int = 256) -> Module:
    """A product of two square f32 matrices, as a `linalg.generic` with the loops i, j and k."""
    matrix = np.broadcast_to(np.float32(0), (size, size))
    return from_einsum("ik,kj->ij", matrix, matrix)


def add(left: str = "2x3", right: str = "1x3", result: str = "2x3") -> Module:
    """A `tosa.add` of these shapes, in which `?` is a dynamic size."""
    a, b, c = (f"tensor<{shape}xf32>" for shape in (left, right, result))
    return parse(
        f"""func.func @main(%a: {a}, %b: {b}) -> {c} {{
  %sum = tosa.add %a, %b : ({a}, {b}) -> {c}
  return %sum : {c}
}}""",
        "add",
    )


def softmax(rows: int = 256, columns: int = 256) -> Module:
    """Along each row, in TOSA."""
    x, column = f"tensor<{rows}x{columns}xf32>", f"tensor<{rows}x1xf32>"
    return parse(
        f"""func.func @main(%x: {x}) -> {x} {{
  %shift = "tosa.const"() <{{values = dense<0> : tensor<1xi8>}}> : () -> tensor<1xi8>
  %peak = tosa.reduce_max %x {{axis = 1 : i32}} : ({x}) -> {column}
  %lowered = tosa.sub %x, %peak : ({x}, {column}) -> {x}
  %powers = tosa.exp %lowered : ({x}) -> {x}
  %total = tosa.reduce_sum %powers {{axis = 1 : i32}} : ({x}) -> {column}
  %share = tosa.reciprocal %total : ({column}) -> {column}
  %result = tosa.mul %powers, %share, %shift : ({x}, {column}, tensor<1xi8>) -> {x}
  return %result : {x}
}}""",
        "softmax",
    )


def gelu(size: int = 2**16) -> Module:
    """x/2 (1 + erf(x/√2)), in arith and math ops on a whole tensor."""
    t = f"tensor<{size}xf32>"
    return parse(
        f"""func.func @main(%x: {t}) -> {t} {{
  %half = arith.constant dense<0.5> : {t}
  %root = arith.constant dense<0.70710678> : {t}
  %scaled = arith.mulf %x, %root : {t}
  %erf = math.erf %scaled : {t}
  %halved = arith.mulf %erf, %half : {t}
  %gate = arith.addf %halved, %half : {t}
  %result = arith.mulf %x, %gate : {t}
  return %result : {t}
}}""",
        "gelu",
    )


def convolution(size: int = 28, channels: int = 32) -> Module:
    """A 3×3 `tosa.conv2d` that keeps the image's size. It takes the image, the weights and the bias."""
    image, zero = f"tensor<1x{size}x{size}x{channels}xf32>", "tensor<1xf32>"
    weights, bias = f"tensor<{channels}x3x3x{channels}xf32>", f"tensor<{channels}xf32>"
    return parse(
        f"""func.func @main(%image: {image}, %weights: {weights}, %bias: {bias}) -> {image} {{
  %zero = "tosa.const"() <{{values = dense<0.0> : {zero}}}> : () -> {zero}
  %result = tosa.conv2d %image, %weights, %bias, %zero, %zero
      {{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}}
      : ({image}, {weights}, {bias}, {zero}, {zero}) -> {image}
  return %result : {image}
}}""",
        "convolution",
    )


def loops() -> Module:
    """`scf.for` loops that count the visits to each point of a band below a diagonal."""
    return parse(
        """func.func @main(%visits: memref<12x12xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  scf.for %i = %c0 to %c12 step %c1 {
    %back = arith.subi %i, %c4 : index
    %first = arith.maxsi %back, %c0 : index
    %stop = arith.addi %i, %c1 : index
    scf.for %j = %first to %stop step %c1 {
      %old = memref.load %visits[%i, %j] : memref<12x12xindex>
      %new = arith.addi %old, %c1 : index
      memref.store %new, %visits[%i, %j] : memref<12x12xindex>
    }
  }
  return
}""",
        "loops",
    )
