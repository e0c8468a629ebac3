"""`lower-to-llvm`: from any level to the llvm dialect, which `mlir-translate` turns into LLVM IR.

Each pass converts one dialect, and bridges to the others with casts, so that every state runs.
"""

from xdsl.ir import Operation
from xdsl.traits import IsTerminator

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

TO_BUFFERS = (
    "lower-dialects",
    "dce",
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}",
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
    return is_cast(op) or op.has_trait(IsTerminator) or op.name in ("func.call", "memref.get_global")


@register
class RequireLLVM(ConversionPass):
    """Fails if any op is left that is not of the llvm dialect. Each is first offered to the patterns of the passes
    before it once more, so that the message can say why they decline."""

    name = "require-llvm"

    def legality(self, op: Operation) -> bool:
        return _is_llvm(op)

    def run(self, session: Session) -> None:
        lowerings = dict.fromkeys(pattern for pass_ in resolve(TO_LLVM) for pattern in pass_.patterns())
        specific = [pattern for pattern in lowerings if pattern.op_types != (Operation,)]
        # A cast or a terminator is seldom the cause, so it is named only if nothing else is left.
        drivers.convert(session, specific, lambda op: _is_llvm(op) or _goes_with_another(op), full=True)
        drivers.convert(session, specific, _is_llvm, full=True)


register_pipeline(
    "lower-to-llvm",
    "From any level to the llvm dialect, with MLIR's calling convention.",
    *TO_BUFFERS,
    *TO_LLVM,
    "require-llvm",
)
