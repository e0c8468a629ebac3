"""Lowering through torch-mlir, which both PyTorch's and ONNX's models take.

Its passes crash on some inputs, so they run in a process of their own: worker.py.
"""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from signal import strsignal
from time import sleep
from typing import Any

import psutil
from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, IntegerType, ModuleOp, Signedness, TensorType
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from mlirnb.dialects import op_type
from mlirnb.execution.boundary import find_entry
from mlirnb.ir.reading import read
from mlirnb.ir.source import Source
from mlirnb.ir.types import bit_width, is_unsigned, shape_of
from mlirnb.support.errors import ExportError
from mlirnb.support.text import shortened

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
    command = [sys.executable, "-P", str(Path(__file__).with_name("worker.py")), str(folder)]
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
    for op in [op for op in module.walk() if op.name == "bufferization.to_tensor"]:
        _read_when_written(op)
    _restore_unsigned(find_entry(module, None), report["unsigned arguments"], report["unsigned results"])
    return module


def _read_when_written(to_tensor: Operation) -> None:
    """torch-mlir makes a buffer's tensor before the loops that fill it. We take `to_tensor` for a snapshot."""
    block: Any = to_tensor.parent
    users = {block.find_ancestor_op_in_block(use.operation) for use in to_tensor.results[0].uses}
    first: Any = to_tensor
    while users and first not in users:
        first = first.next_op
    if first is not to_tensor:
        to_tensor.detach()
        block.insert_op_before(to_tensor, first)


def _unsigned(value: SSAValue) -> TensorType[Any]:
    return TensorType(IntegerType(bit_width(value), Signedness.UNSIGNED), shape_of(value))


def _bitcast(value: SSAValue, type_: Any, before: Operation) -> SSAValue:
    cast = op_type("tensor.bitcast").create(operands=[value], result_types=[type_])
    cast.location = before.location
    Rewriter.insert_op(cast, InsertPoint.before(before))
    return cast.results[0]


def _restore_unsigned(function: func.FuncOp, arguments: Sequence[int], results: Sequence[int]) -> None:
    """torch-mlir makes every integer signless, so that a picture's bytes would have to be passed as `int8`."""
    block: Any = function.body.block
    for position in (position for position in arguments if not is_unsigned(block.args[position])):
        old = block.args[position]
        new = block.insert_arg(_unsigned(old), position)
        old.replace_all_uses_with(_bitcast(new, old.type, block.first_op))
        block.erase_arg(old)
    returned = block.last_op.operands
    for position in (position for position in results if not is_unsigned(returned[position])):
        returned[position] = _bitcast(returned[position], _unsigned(returned[position]), block.last_op)
    function.function_type = FunctionType.from_lists(block.arg_types, block.last_op.operand_types)
