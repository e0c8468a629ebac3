"""`bufferize`: from tensors, which are values, to buffers, which are places in memory.

Each step converts one op, and bridges to its unconverted neighbours with `bufferization.to_buffer` and
`to_tensor`, so that every state runs. The bridges go as the neighbours are converted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.dialects import affine, func, scf
from xdsl.ir import Operation
from xdsl.traits import IsTerminator

from mlirnb.ir.types import is_memref, is_tensor
from mlirnb.passes.bufferize import (
    bridges,
    compute,
    control_flow,
    decompose,
    empties,
    forall,
    functions,
    padding,
    tensors,
    unstructured,
    vectors,
    views,
)
from mlirnb.passes.canonicalize import stop_carrying_unchanged
from mlirnb.rewrite import ConversionPass, Pattern, SweepPass, drivers, register
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import PassError

CONVERTED = ("linalg.", "tensor.", "arith.", "math.", "scf.", "affine.", "builtin.unrealized_conversion_cast")
LEFT_IF_NEED_BE = (
    "bufferization.to_buffer",
    "bufferization.alloc_tensor",
    "bufferization.materialize",
    "vector.",
    "linalg.winograd",
)
"""These still run on tensors, if no pattern takes them."""


@register
class Bufferize(ConversionPass):
    """Gives each tensor a buffer. An op writes in place where nothing else needs the old contents."""

    name = "bufferize"

    def patterns(self) -> Sequence[Pattern]:
        return [
            padding.pad_to_border,
            *decompose.PATTERNS,
            *unstructured.PATTERNS,
            *tensors.PATTERNS,
            *views.PATTERNS,
            *vectors.PATTERNS,
            compute.linalg_to_buffers,
            compute.constant_to_global,
            *control_flow.PATTERNS,
            *forall.PATTERNS,
            bridges.fold_round_trip,
            stop_carrying_unchanged,
        ]

    def legality(self, op: Operation) -> bool | None:
        if views.is_opaque_cast(op):
            return True
        if op.name.startswith((*CONVERTED, *LEFT_IF_NEED_BE)) and any(
            map(is_tensor, (*op.operands, *op.results))
        ):
            is_passive = op.has_trait(IsTerminator) or op.name == "tensor.parallel_insert_slice"
            return is_passive or (None if op.name.startswith(LEFT_IF_NEED_BE) else False)
        return None if isinstance(op, scf.ForOp | affine.ForOp) and any(map(is_memref, op.results)) else True


@register
@dataclass(frozen=True)
class OneShotBufferize(Bufferize):
    """`bufferize` under MLIR's name. With `bufferize-function-boundaries`, functions take and give buffers too.

    Unlike in MLIR, they never write those that they take for tensors, and a loop copies what it yields into one buffer.
    """

    name = "one-shot-bufferize"
    bufferize_function_boundaries: bool = field(
        default=False, metadata={"doc": "Convert signatures, calls and returns too."}
    )
    function_boundary_type_conversion: str = field(
        default="infer-layout-map",
        metadata={
            "doc": "With `identity-layout-map`, arguments are contiguous. Otherwise they may have any strides, and "
            "with `fully-dynamic-layout-map` so may results.",
            "choices": tuple(functions.LAYOUTS),
        },
    )
    buffer_alignment: int = field(default=64, metadata={"doc": "Of new buffers, in bytes. 0 asks for none."})
    allow_return_allocs_from_loops: bool = field(
        default=True, metadata={"doc": "No effect: a loop may always yield a new buffer."}
    )
    allow_unknown_ops: bool = field(
        default=True, metadata={"doc": "No effect: an op of another dialect always keeps its tensors."}
    )
    check_parallel_regions: bool = field(
        default=True,
        metadata={"doc": "No effect: a parallel loop never writes a buffer that it does not own."},
    )
    analysis_heuristic: str = field(
        default="top-down",
        metadata={
            "doc": "No effect: each op decides for itself, from the uses that follow it.",
            "choices": ("top-down", "bottom-up", "bottom-up-from-terminators"),
        },
    )
    unknown_type_conversion: str = field(
        default="identity-layout-map",
        metadata={
            "doc": "No effect: no layout is unknown, since a tensor from elsewhere gets a contiguous buffer.",
            "choices": tuple(functions.LAYOUTS),
        },
    )

    def patterns(self) -> Sequence[Pattern]:
        return [
            self._on_functions(),
            *super().patterns(),
            compute.align_buffer.using(to=self.buffer_alignment),
        ]

    def _on_functions(self) -> Pattern:
        return functions.function_to_buffers.using(layout=self.function_boundary_type_conversion)

    def run(self, session: Session) -> None:
        """Boundaries come first, so that a caller knows that the results of a call are its own."""
        if (alignment := self.buffer_alignment) and (
            alignment.bit_count() > 1 or alignment not in range(2**32)
        ):
            raise PassError(f"buffer-alignment must be 0 or a power of two below 2^32, not {alignment}")
        align, given = self.patterns()[-1], set(session.module.walk())
        drivers.greedily(session, [self._on_functions()], self.offers)
        super().run(session)
        for op in list(session.module.walk()) if alignment else ():
            if isinstance(op, align.op_types) and op not in given:
                session.attempt(align, op)

    def legality(self, op: Operation) -> bool | None:
        if isinstance(op, func.FuncOp) and self.bufferize_function_boundaries:
            return (
                None if any(map(is_tensor, (*op.function_type.inputs, *op.function_type.outputs))) else True
            )
        return super().legality(op)


@register
class EliminateEmptyTensors(SweepPass):
    """Computes what is inserted into a tensor in its place there, instead of in an empty tensor."""

    name = "eliminate-empty-tensors"

    def patterns(self) -> Sequence[Pattern]:
        return [empties.eliminate_empty_tensor]


@register
class ElementwiseToLinalg(ConversionPass):
    """Turns each arith and math op on whole tensors into a `linalg.generic`."""

    name = "convert-elementwise-to-linalg"

    def patterns(self) -> Sequence[Pattern]:
        return [decompose.arithmetic_to_generic]

    def legality(self, op: Operation) -> bool:
        return not op.name.startswith(("arith.", "math.")) or not op.operands or not is_tensor(op.results[0])
