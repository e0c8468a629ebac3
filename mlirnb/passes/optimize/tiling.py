"""Splitting a structured op on buffers into loops over smaller copies of itself."""

from collections.abc import Mapping, Sequence

from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.dialects.types import is_memref, shape_of
from mlirnb.passes.building import Builder, Size


def with_operands(b: Builder, view: linalg.Structured, operands: Sequence[SSAValue]) -> None:
    """Emits a copy of the op that works on `operands`."""
    copy = view.op.clone()
    copy.operands = operands
    b.insert(copy)


def tile(b: Builder, view: linalg.Structured, tiles: Mapping[int, int], names: Mapping[int, str]) -> None:
    """Emits loops over tiles, outermost first, for an op with static sizes whose subscripts are plain counters.

    Where a size does not divide, the rest gets a smaller op after the loop, so that every tile stays static.
    """
    sizes = view.loop_sizes()

    def emit(pending: Sequence[int], chosen: Mapping[int, tuple[Size, int]]) -> None:
        if not pending:
            return with_operands(b, view, [_part(b, *pair, chosen) for pair in zip(view.operands, view.maps)])
        loop, *inner = pending
        step = tiles[loop]
        whole, rest = divmod(sizes[loop], step)
        if whole == 1:
            emit(inner, {**chosen, loop: (0, step)})
        else:
            b.loop(
                0, whole * step, step, lambda at: emit(inner, {**chosen, loop: (at, step)}), name=names[loop]
            )
        return emit(inner, {**chosen, loop: (whole * step, rest)}) if rest else None

    emit([loop for loop, size in tiles.items() if size < sizes[loop]], {})


def _part(b: Builder, operand: SSAValue, map_: AffineMap, chosen: Mapping[int, tuple[Size, int]]) -> SSAValue:
    loops = [subscript.position if isinstance(subscript, AffineDimExpr) else -1 for subscript in map_.results]
    if not is_memref(operand) or not any(loop in chosen for loop in loops):
        return operand
    ranges = [chosen.get(loop, (0, size)) for loop, size in zip(loops, shape_of(operand))]
    return b.slice(operand, [start for start, _ in ranges], [size for _, size in ranges])
