"""`lower-to-llvm`: from any level to the llvm dialect, which `mlir-translate` turns into LLVM IR.

Each pass converts one dialect, and bridges to the others with casts, so that every state runs.
"""

from dataclasses import replace

from xdsl.ir import Operation
from xdsl.traits import IsTerminator

from mlirnb.dialects.common.functions import type_of_function
from mlirnb.ir.types import is_tensor
from mlirnb.passes.bufferize.functions import function_to_buffers
from mlirnb.passes.llvm import (  # noqa: F401 (their passes register themselves)
    arithmetic,
    c_interface,
    casts,
    control_flow,
    freeing,
    functions,
    last_tensors,
    math,
    memory,
    preparation,
    vector_expansion,
    vectors,
)
from mlirnb.rewrite import ConversionPass, drivers, register, register_pipeline
from mlirnb.rewrite.pipeline import resolve
from mlirnb.rewrite.session import Session
from mlirnb.rewrite.type_converter import is_cast

FOLLOWERS = ("func.call", "memref.get_global", "bufferization.to_tensor", "bufferization.to_buffer")
LAYOUT = "identity-layout-map"
TO_BUFFERS = (
    "lower-dialects",
    "dce",
    f"one-shot-bufferize{{bufferize-function-boundaries function-boundary-type-conversion={LAYOUT}}}",
    "finalize-bufferize",
    "convert-linalg-to-loops",
    "lower-affine",
)
TO_LLVM = (
    "expand-vector-ops",
    "prepare-for-llvm",
    "dce",
    "free-temporary-buffers",
    "convert-scf-to-cf",
    "convert-cf-to-llvm",
    "convert-math-to-llvm",
    "convert-math-to-libm",
    "convert-ub-to-llvm",
    "convert-index-to-llvm",
    "convert-arith-to-llvm",
    "finalize-memref-to-llvm",
    "convert-vector-to-llvm",
    "convert-func-to-llvm",
    "reconcile-unrealized-casts",
)


def _is_llvm(op: Operation) -> bool:
    return op.name.startswith("llvm.") or op.name == "builtin.module"


def _goes_with_another(op: Operation) -> bool:
    return is_cast(op) or op.has_trait(IsTerminator) or op.name in FOLLOWERS


def _has_tensors(function: Operation) -> bool:
    signature = type_of_function(function)
    return any(map(is_tensor, (*signature.inputs, *signature.outputs)))


@register
class RequireLLVM(ConversionPass):
    """Fails if any op is left that is not of the llvm dialect. Each is first offered to the patterns of the passes
    before it once more, so that the message can say why they decline."""

    name = "require-llvm"

    def legality(self, op: Operation) -> bool:
        return _is_llvm(op)

    def run(self, session: Session) -> None:
        passes = resolve([name for name in TO_LLVM if name not in ("dce", "free-temporary-buffers")])
        patterns = [
            *dict.fromkeys(pattern for pass_ in passes for pattern in pass_.patterns()),
            replace(function_to_buffers.using(layout=LAYOUT), is_worth_trying=_has_tensors),
            last_tensors.unranked_round_trip,
        ]
        # A cast or a terminator is seldom the cause, so it is named only if nothing else is left.
        drivers.convert(session, patterns, lambda op: _is_llvm(op) or _goes_with_another(op), full=True)
        drivers.convert(session, patterns, _is_llvm, full=True)


register_pipeline(
    "lower-to-llvm",
    "From any level to the llvm dialect, with MLIR's calling convention.",
    *TO_BUFFERS,
    *TO_LLVM,
    "require-llvm",
)
