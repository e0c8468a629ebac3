"""Lowering through torch-mlir, which both PyTorch's and ONNX's models take.

Its passes crash on some inputs, so they run in a process of their own: worker.py.
"""

import json
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from signal import strsignal
from time import sleep
from typing import Any

import psutil
from xdsl.dialects.builtin import ModuleOp

from mlirnb.execution.entries import find_entry
from mlirnb.frontends.repairs import repair, restore_unsigned
from mlirnb.ir.reading import read
from mlirnb.ir.source import Source
from mlirnb.support.errors import ExportError
from mlirnb.support.text import shortened

WORKER = Path(__file__).with_name("worker.py")
PIPELINES = {
    # Scans, sorts and scatters become ops of torch-mlir's own tm_tensor, and from those loops.
    "linalg": "torch-backend-to-linalg-on-tensors-backend-pipeline,"
    "func.func(tm-tensor-bufferize,tm-tensor-to-loops,canonicalize,cse),symbol-dce",
    "tosa": "torch-backend-to-tosa-backend-pipeline",
    "stablehlo": "torch-backend-to-stablehlo-backend-pipeline",
}
SPARE_BYTES, MOST_COPIES = 2**31, 12
"""The memory that the worker may take, beyond and for the weights. Some patterns of torch-mlir never end."""


def pipeline_to(dialect: str) -> str:
    if dialect not in PIPELINES:
        raise ValueError(f"dialect must be one of {', '.join(map(repr, PIPELINES))}, not {dialect!r}")
    return PIPELINES[dialect]


def _work(name: str, folder: Path, most_bytes: int) -> None:
    command = [sys.executable, "-P", str(WORKER), str(folder)]
    with (folder / "log").open("wb") as log:
        worker = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    try:
        while worker.poll() is None:
            with suppress(psutil.NoSuchProcess):
                if worker.memory_info().rss > most_bytes:
                    raise ExportError(
                        f"cannot export {name}: torch-mlir was stopped once it took {most_bytes / 2**30:.1f} GiB"
                    )
            sleep(0.02)
    finally:
        with suppress(psutil.NoSuchProcess):
            worker.kill()
        status = worker.wait()
    if status:
        how = f"crashed ({strsignal(-status)})" if status < 0 else "failed"
        last_words = (folder / "log").read_text("utf-8", "replace").strip().splitlines()[-5:]
        lines = [f"cannot export {name}: torch-mlir {how}", *(shortened(line, 300) for line in last_words)]
        raise ExportError("\n".join(lines))


def lower(name: str, folder: Path, job: Mapping[str, Any], size: int) -> ModuleOp:
    """The module that the worker makes of `job`, a model of about `size` bytes."""
    (folder / "job.json").write_text(json.dumps(job), "utf-8")
    _work(name, folder, SPARE_BYTES + MOST_COPIES * size)
    report = json.loads((folder / "report.json").read_text("utf-8"))
    if "error" in report:
        raise ExportError(f"cannot export {name}: {shortened(report['error'], 1000)}")
    module = read(Source((folder / "lowered.mlir").read_text("utf-8"), name))
    repair(module)
    restore_unsigned(find_entry(module, None), report["unsigned arguments"], report["unsigned results"])
    return module
