"""How long a log of iree-compile takes to open, and its slowest step to show: logs.py [--every N] [LOG]

Without LOG it compiles the course's MLP, which gives about 80 MB. It needs iree-base-compiler.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import mlirnb
from mlirnb.ir.printer import generic_text

FLAGS = """--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu
--iree-llvmcpu-target-cpu=generic --mlir-print-ir-after-all --mlir-disable-threading"""
LARGEST = 10


def tool(name: str) -> str:
    return shutil.which(name, path=Path(sys.executable).parent) or sys.exit(f"{name} is not installed")


def write_log(path: Path) -> Path:
    command = [tool("iree-compile"), "-", "-o", os.devnull, *FLAGS.split()]
    with path.open("w") as log:
        subprocess.run(
            command, input=generic_text(mlirnb.examples.mlp().op)[0], stderr=log, text=True, check=True
        )
    return path


def timed(work: Callable[[], Any]) -> tuple[float, float, Any]:
    """Seconds on the clock and of the processor, those of iree-opt included, and the result."""
    clock, processor = perf_counter(), sum(os.times()[:4])
    result = work()
    return perf_counter() - clock, sum(os.times()[:4]) - processor, result


def show(trace: mlirnb.Trace, index: int) -> None:
    """In all three ways, one after the other."""
    assert trace[index].diff and trace[index]._repr_html_()
    trace.stepper.index = index


def measure(path: Path, every: int) -> None:
    reading, *_ = timed(path.read_text)
    clock, processor, trace = timed(partial(mlirnb.load_dumps, path, tool=tool("iree-opt")))
    print(f"{path.stat().st_size / 1e6:.0f} MB with {len(trace)} steps, read in {reading:.3f} s")
    print(f"opening: {clock:.2f} s, {processor:.2f} s of the processor, {clock / reading:.0f} times reading")
    clock, processor, _ = timed(lambda: trace.stepper)
    print(f"the stepper on step 0: {clock:.2f} s, {processor:.2f} s of the processor")
    sizes = [trace.recording.replay.change(index).dump.piece.line_count for index in range(len(trace))]
    chosen = {*range(0, len(trace), every), *sorted(range(len(trace)), key=sizes.__getitem__)[-LARGEST:]}
    times = {index: timed(partial(show, trace, index))[:2] for index in sorted(chosen)}
    print(f"median of {len(times)} steps: {median(clock for clock, _ in times.values()):.2f} s")
    for index in sorted(times, key=times.__getitem__, reverse=True)[:3]:
        clock, processor = times[index]
        print(
            f"{trace[index]}: {clock:.2f} s, {processor:.2f} s of the processor, {clock / reading:.0f} times reading"
        )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("log", nargs="?", type=Path)
parser.add_argument(
    "--every", type=int, default=1, help=f"show each Nth step, and the {LARGEST} largest dumps"
)
options = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    measure(options.log or write_log(Path(folder, "log")), options.every)
