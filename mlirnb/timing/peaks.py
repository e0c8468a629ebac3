"""How fast this machine can compute and read, measured by two loops that do nothing else."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from mlirnb.core.module import BaseModule
from mlirnb.ir.parser import parse_module
from mlirnb.ir.source import Source
from mlirnb.reference.allocation import aligned
from mlirnb.target.targets import Target

TOTALS = 12
"""In registers. That many keep every unit of a core busy."""
ROUNDS, TRIES = 2_000_000, 5
BEYOND_THE_CACHES = 2**27
"""In bytes."""

ARITHMETIC = """
func.func @main(%memory: memref<?xf32>, %rounds: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = vector.load %memory[%c0] : memref<?xf32>, {vector}
  %half = arith.constant dense<0.5> : {vector}
  %end = scf.for %i = %c0 to %rounds step %c1 iter_args(%x = %start) -> {vector} {{
    {step}
    scf.yield %next : {vector}
  }}
  vector.store %end, %memory[%c0] : memref<?xf32>, {vector}
  return
}}"""
FUSED = "%next = vector.fma %x, %half, %half : {vector}"
UNFUSED = "%product = arith.mulf %x, %half : {vector}\n    %next = arith.addf %product, %half : {vector}"
READING = """
func.func @main(%memory: memref<?x{lanes}xf32>, %rounds: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %memory, %c0 : memref<?x{lanes}xf32>
  %zero = arith.constant dense<0.0> : {vector}
  scf.for %round = %c0 to %rounds step %c1 {{
    %end = scf.for %i = %c0 to %rows step %c1 iter_args(%x = %zero) -> {vector} {{
      %row = vector.load %memory[%i, %c0] : memref<?x{lanes}xf32>, {vector}
      %next = arith.addf %x, %row : {vector}
      scf.yield %next : {vector}
    }}
    vector.store %end, %memory[%c0, %c0] : memref<?x{lanes}xf32>, {vector}
  }}
  return
}}"""


class Peaks(NamedTuple):
    gflops: float
    """In f32."""
    cache: float
    memory: float
    """In GB/s: from a core's second cache, and from memory."""


def _seconds(text: str, shape: tuple[int, ...], rounds: int, threads: int) -> float:
    """The least time in which each thread makes one call, on zeros of its own."""
    op = parse_module(Source(text, "<peaks>"))
    kernel: Any = BaseModule.unchecked(lambda: op).compile(threads=1)
    arrays, times = [aligned(shape, np.float32, 64) for _ in range(threads)], []
    for array in arrays:
        array.fill(0)
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(TRIES):
            start = perf_counter()
            list(pool.map(kernel, arrays, [rounds] * threads))
            times.append(perf_counter() - start)
    return min(times)


@cache
def measure_peaks(threads: int) -> Peaks:
    target = Target.named()
    lanes = TOTALS * target.lanes(32)
    vector = f"vector<{lanes}xf32>"
    step = (FUSED if target.has_fma else UNFUSED).format(vector=vector)
    seconds = _seconds(ARITHMETIC.format(vector=vector, step=step), (lanes,), ROUNDS, threads)

    def bandwidth(size: int) -> float:
        rows, rounds = size // (4 * lanes), max(BEYOND_THE_CACHES // size, 1)
        time = _seconds(READING.format(vector=vector, lanes=lanes), (rows, lanes), rounds, threads)
        return threads * rounds * rows * lanes * 4 / time / 1e9

    gflops = threads * ROUNDS * lanes * 2 / seconds / 1e9
    return Peaks(gflops, bandwidth(target.second_cache // 2), bandwidth(BEYOND_THE_CACHES // threads))
