"""Ops on whole buffers that cannot fail, as plain NumPy for the driver."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import bufferization, memref
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.aliasing import is_bridge
from mlirnb.dialects.common.subviews import mixed_lists
from mlirnb.ir.elements import constant_int
from mlirnb.ir.types import (
    DYNAMIC,
    dtype_of,
    element_of,
    has_identity_layout,
    is_static,
    is_unranked,
    is_vector,
    shape_of,
    strides_of,
)
from mlirnb.reference.allocation import UNCHECKED_BYTES

ALIGNMENT = 64
LARGEST_UNALIGNED = 2**14
"""In elements. Up to here, a buffer is aligned only if its op asks for that."""


def _dtype_text(value: SSAValue) -> str:
    dtype: Any = dtype_of(value)
    return f"{'np' if dtype.kind in 'biuf' and hasattr(np, dtype.name) else 'ml_dtypes'}.{dtype.name}"


def is_plain(*values: SSAValue) -> bool:
    return all(
        is_static(value)
        and has_identity_layout(value)
        and dtype_of(value) is not None
        and not is_vector(element_of(value))
        for value in values
    )


def _slice_text(start: int, size: int, step: int) -> str:
    stop = start + size * step
    return f"{start}:{stop}" if step == 1 else f"{start}:{stop}:{step}"


def _static_slices(op: memref.SubviewOp) -> str | None:
    """NumPy's slices for a subview that the verifier has found to be in bounds."""
    offsets, sizes, steps = mixed_lists(op)
    if len(op.operands) > 1 or not is_static(op.source) or min(steps, default=0) < 1:
        return None
    if len(shape_of(op.result)) != len(sizes) or is_vector(element_of(op.source)):
        return None
    return ", ".join(map(_slice_text, offsets, sizes, steps))


def _only_forgets(op: memref.CastOp) -> bool:
    """Whether the result's type states nothing that the source's does not."""
    source_strides, result_strides = strides_of(op.source), strides_of(op.dest)
    if not source_strides or result_strides is None or has_identity_layout(op.dest):
        return False
    before, after = [*shape_of(op.source), *source_strides], [*shape_of(op.dest), *result_strides]
    return all(new in (old, None, DYNAMIC) for old, new in zip(before, after))


def _alignment(op: memref.AllocOp) -> int | None:
    if op.alignment:
        return op.alignment.value.data
    return ALIGNMENT if prod(shape_of(op.memref)) > LARGEST_UNALIGNED else None


def numpy_expression(op: Operation, use: Callable[[SSAValue], str]) -> str | None:
    """`use` gives the name of a value in the driver."""
    result = op.results[0] if op.results else None
    if (
        isinstance(op, memref.AllocOp)
        and is_plain(op.memref)
        and 8 * prod(shape_of(op.memref)) < UNCHECKED_BYTES
    ):
        arguments = f"{shape_of(op.memref)}, {_dtype_text(op.memref)}"
        alignment = _alignment(op)
        return f"aligned({arguments}, {alignment})" if alignment else f"np.empty({arguments})"
    if isinstance(op, (memref.CollapseShapeOp, memref.ExpandShapeOp)) and is_plain(op.src, op.result):
        return f"{use(op.src)}.reshape({shape_of(op.result)})"
    if isinstance(op, memref.CastOp) and _only_forgets(op):
        return use(op.source)
    if isinstance(op, memref.SubviewOp) and (slices := _static_slices(op)):
        return f"{use(op.source)}[{slices}]"
    if isinstance(op, memref.DimOp) and constant_int(op.index) in range(len(shape_of(op.source))):
        return f"{use(op.source)}.shape[{use(op.index)}]"
    if (
        isinstance(op, bufferization.ToTensorOp)
        and is_bridge(op)
        and not is_unranked(op.memref)
        and result
        and shape_of(op.memref) == shape_of(result)
    ):
        return use(op.memref)
    if (
        isinstance(op, bufferization.ToBufferOp)
        and op.read_only
        and is_plain(op.memref)
        and is_static(op.tensor)
    ):
        return f"read_only(contiguous({use(op.tensor)}))"
    return None
