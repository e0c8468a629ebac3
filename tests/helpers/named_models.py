"""A small model whose ops have layers and lines of Python, as a front end gives them."""

import numpy as np

import mlirnb

PYTHON = """\
def block(x, up, down):
    hidden = x @ up
    hidden = tanh(hidden)
    return x + hidden @ down
def model(x, blocks):
    for weights in blocks:
        x = block(x, *weights)
    return exp(x)
"""
X, HIDDEN = "tensor<1x16x32xf32>", "tensor<1x16x64xf32>"
FRAMEWORK = '"/venv/lib/site-packages/torch/nn/modules/linear.py":134:0'


def named_text(file, blocks=3):
    """`file` is where `PYTHON` is. Each block has the layers `up`, `act` and `down`, and an op of its own."""
    rng, lines, x = np.random.default_rng(0), [], "%arg0"

    def at(name, line):
        return f'loc("{name}"(callsite({FRAMEWORK} at callsite("{file}":{line}:0 at "{file}":7:0))))'

    def linear(result, operand, name, line, before, after):
        weights = (rng.standard_normal((1, before, after), np.float32) / before).tobytes().hex()
        w, a, b = f"tensor<1x{before}x{after}xf32>", f"tensor<1x16x{before}xf32>", f"tensor<1x16x{after}xf32>"
        lines.append(f'{result}.w = "tosa.const"() <{{values = dense<"0x{weights}"> : {w}}}> : () -> {w}')
        types = f"({a}, {w}, tensor<1xf32>, tensor<1xf32>) -> {b}"
        lines.append(f"{result} = tosa.matmul {operand}, {result}.w, %zero, %zero : {types} {at(name, line)}")

    for i in range(blocks):
        block = f"encoder/block.{i}"
        linear(f"%up{i}", x, f"{block}/up/linear", 2, 32, 64)
        lines.append(f"%act{i} = tosa.tanh %up{i} : ({HIDDEN}) -> {HIDDEN} {at(f'{block}/act/tanh', 3)}")
        linear(f"%down{i}", f"%act{i}", f"{block}/down/linear", 4, 64, 32)
        lines.append(f"%x{i} = tosa.add {x}, %down{i} : ({X}, {X}) -> {X} {at(f'{block}/add', 4)}")
        x = f"%x{i}"
    body = "\n".join(lines)
    return f"""func.func @main(%arg0: {X} loc("tokens")) -> {X} {{
%zero = "tosa.const"() <{{values = dense<0.0> : tensor<1xf32>}}> : () -> tensor<1xf32>
{body}
%y = tosa.exp {x} : ({X}) -> {X} loc("head/exp"("{file}":8:11 to :17))
return %y : {X}
}}"""


def named_model(folder, blocks=3):
    (file := folder / "net.py").write_text(PYTHON)
    return mlirnb.parse(named_text(file.as_posix(), blocks), "net.mlir")


def tokens():
    return np.random.default_rng(1).standard_normal((1, 16, 32), np.float32)
