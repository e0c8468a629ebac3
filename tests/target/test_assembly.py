"""The inner loops that each kind of processor gets, read from the assembly, on any machine."""

import re

import numpy as np
import pytest

import mlirnb
from mlirnb.ir.symbols import Symbols
from mlirnb.native import machine, numba_internals
from mlirnb.native.driver_writer import DriverWriter
from mlirnb.native.nests import Nests
from mlirnb.native.options import KernelOptions

from helpers.networks import Network

MULTIPLY_ADD = r"\b(vfmadd\w+ps|fmla)\b"
LANE_MOVES = r"\b(v?insertps|v?extractps|v?pinsr\w|vinsert[fi]\w+|vextract[fi]\w+|vperm\w+|vshuf\w+|vunpck\w+|vgather\w+|ins|mov(\.s)?\s+v\d+(\.s)?\[|ext|zip[12]|uzp[12])"
STACK = r"%rsp|%rbp\)|\[sp\b|\[x29\b"
REGISTERS = {"avx512": "zmm", "avx2": "ymm", "apple": r"\.4s"}


@pytest.fixture(autouse=True, scope="module")
def numba_has_seen_this_machine():
    numba_internals._context()


def innermost_loops(module):
    """The text of each block that branches to itself, in every kernel. Nothing is loaded, so nothing has to run here."""
    (function,) = (op for op in module.apply("optimize").op.walk() if op.name == "func.func")
    writer = DriverWriter(function, Nests(KernelOptions(frozenset(), Symbols())), is_watchful=False)
    text = "".join(
        machine.target_machine().emit_assembly(x.llvm_module()) for _, x in writer.kernels.values()
    )
    return [
        match[0] for match in re.finditer(r"^(\.?LBB\d+_\d+):\n(?:\t.*\n)*?\t\S+\s.*\1\n", text, re.MULTILINE)
    ]


def matmul(size):
    return mlirnb.from_einsum("ik,kj->ij", *np.zeros((2, size, size), "f"))


def clamped_convolution(filters):
    """The constants of the op after it compete with the sums for registers."""
    n = Network()
    x = n.windowed("conv", n.argument(1, 15, 15, 32), 3, filters, stride=2, padding=0)
    return n.module(
        n.each(
            "%y = arith.maximumf %e0, %zero : f32\n%six = arith.constant 6.0 : f32\n%r = arith.minimumf %y, %six : f32",
            x,
        )
    )


@pytest.mark.parametrize(
    "make, size", [(matmul, 24), (matmul, 56), (matmul, 80), (matmul, 103), (clamped_convolution, 96)]
)
@pytest.mark.parametrize("processor", REGISTERS)
def test_sums_stay_in_whole_registers(pretend, processor, make, size):
    pretend(processor)
    loops = [loop for loop in innermost_loops(make(size)) if re.search(MULTIPLY_ADD, loop)]
    assert any(re.search(f"{MULTIPLY_ADD}.*{REGISTERS[processor]}", loop) for loop in loops)
    assert max(len(re.findall(MULTIPLY_ADD, loop)) for loop in loops) >= 8
    assert [line for loop in loops for line in loop.splitlines() if re.search(LANE_MOVES, line)] == []
    assert [
        line
        for loop in loops
        for line in loop.splitlines()
        if re.search(STACK, line) and re.search(r"mm|\bq\d", line)
    ] == []


@pytest.mark.parametrize(
    "processor, instruction",
    [("vnni", "vpdpwssd.*zmm"), ("avx512", "vpmaddwd.*zmm"), ("avx2", "vpmaddwd.*ymm")],
)
def test_a_ragged_product_of_bytes_takes_dot_products(pretend, processor, instruction):
    pretend(processor)
    a, b, c = "tensor<37x45xi8>", "tensor<45x53xi8>", "tensor<37x53xi32>"
    module = mlirnb.parse(f"""func.func @main(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %r = linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
      return %r : {c} }}""")
    assert max(len(re.findall(instruction, loop)) for loop in innermost_loops(module)) >= 8
