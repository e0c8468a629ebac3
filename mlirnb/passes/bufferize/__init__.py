"""`bufferize`: from tensors, which are values, to buffers, which are places in memory.

Each step converts one op, and bridges to its unconverted neighbours with `bufferization.to_buffer` and
`to_tensor`, so that every state runs. The bridges go as the neighbours are converted.
"""

from collections.abc import Sequence

from xdsl.dialects import affine, scf
from xdsl.ir import Operation
from xdsl.traits import IsTerminator

from mlirnb.ir.types import is_memref, is_tensor
from mlirnb.passes.bufferize import (
    bridges,
    compute,
    control_flow,
    decompose,
    forall,
    padding,
    tensors,
    unstructured,
    vectors,
    views,
)
from mlirnb.passes.canonicalize import stop_carrying_unchanged
from mlirnb.rewrite import ConversionPass, Pattern, register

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
class ElementwiseToLinalg(ConversionPass):
    """Turns each arith and math op on whole tensors into a `linalg.generic`."""

    name = "convert-elementwise-to-linalg"

    def patterns(self) -> Sequence[Pattern]:
        return [decompose.arithmetic_to_generic]

    def legality(self, op: Operation) -> bool:
        return not op.name.startswith(("arith.", "math.")) or not op.operands or not is_tensor(op.results[0])
