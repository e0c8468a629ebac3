"""`optimize` beside IREE and NumPy, on two threads, and from a warm cache: speed.py [NAME...]

It needs `pip install iree-base-compiler iree-base-runtime`.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"
folder = tempfile.TemporaryDirectory()
os.environ["MLIRNB_CACHE_DIR"] = folder.name

import numpy as np
from iree import compiler, runtime
from workloads import IREE_FLAGS, KERNELS, MODELS

import mlirnb
from mlirnb.ir.printer import generic_text

COMPILING = """import sys, time, mlirnb
module, start = mlirnb.load(sys.argv[1]), time.perf_counter()
module.compile(threads=1)
print(time.perf_counter() - start)"""


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = perf_counter()
    return work(), perf_counter() - start


def by_iree(text: str, arguments: list[Any], *flags: str) -> Callable[..., Any]:
    """Its arguments are on the device already."""
    binary = compiler.compile_str(text, extra_args=[f"--iree-{flag}" for flag in (*IREE_FLAGS, *flags)])
    device = runtime.get_driver("local-sync").create_default_device(allocators=["caching"])
    context = runtime.SystemContext(config=runtime.Config(device=device))
    context.add_vm_module(runtime.VmModule.copy_buffer(context.instance, binary))
    main, placed = context.modules.module["main"], [runtime.asdevicearray(device, x) for x in arguments]
    return lambda *_: main(*placed)


def warm_over_cold(module: mlirnb.Module) -> float:
    """Of `compile`, in two new processes."""
    with tempfile.TemporaryDirectory() as cache:
        path = Path(cache, "module.mlir")
        path.write_text(str(module))
        command = [sys.executable, "-c", COMPILING, path]
        environment = os.environ | {"MLIRNB_CACHE_DIR": cache}
        cold, warm = (float(subprocess.check_output(command, env=environment)) for _ in range(2))
    return warm / cold


def measure(name: str, module: mlirnb.Module) -> None:
    arguments = mlirnb.examples.inputs(module)
    optimized, optimizing = timed(lambda: module.apply("optimize"))
    ours, compiling = timed(lambda: optimized.compile(threads=1))
    text = generic_text(module.op)[0]
    plain, their_compiling = timed(lambda: by_iree(text, arguments))
    contenders = {"ours": ours, "plain": plain, "tiled": by_iree(text, arguments, "opt-data-tiling")}
    if name.startswith("matmul"):
        contenders["numpy"] = np.matmul
    contenders["two"] = optimized.compile(threads=2)
    least = {
        label: min(times)
        for label, times in mlirnb.benchmark(contenders, *arguments, seconds=2).samples.items()
    }
    figures = {
        "/ IREE": least["ours"] / min(least["plain"], least["tiled"]),
        "/ NumPy": least["ours"] / least["numpy"] if "numpy" in least else None,
        "/ two threads": least["ours"] / least["two"],
        "compile / IREE's": (optimizing + compiling) / their_compiling if name in MODELS else None,
        "warm / cold": warm_over_cold(optimized) if name in MODELS else None,
    }
    print(
        f"{name:20}{least['ours'] * 1e3:8.3f} ms",
        *(f"  {what} {x:.2f}" for what, x in figures.items() if x),
        flush=True,
    )


for chosen, make in (KERNELS | MODELS).items():
    if chosen in sys.argv[1:] or not sys.argv[1:]:
        measure(chosen, make())
