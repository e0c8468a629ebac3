"""Decides which ops of a function go into which kernel, and which the driver runs itself."""

from collections.abc import Iterator, Sequence

from xdsl.dialects.builtin import i1
from xdsl.ir import Operation

from mlirnb.dialects.types import index, is_memref, is_tensor
from mlirnb.native.nest import Nest
from mlirnb.native.writer import EMITTERS, NotNative


def _could_be_native(op: Operation) -> bool:
    whole_arrays = any(map(is_memref, op.results)) or any(map(is_tensor, (*op.operands, *op.results)))
    return op.name in EMITTERS and not whole_arrays


def _is_bookkeeping(op: Operation) -> bool:
    """Constants and arithmetic on sizes, which are not worth a kernel of their own."""
    on_sizes = not op.regions and all(value.type in (index, i1) for value in (*op.operands, *op.results))
    return on_sizes or op.name in ("arith.constant", "memref.dim")


def partition(ops: Sequence[Operation]) -> Iterator[Operation | Nest]:
    """A kernel takes one op and those right after it that use its values, so that these stay in registers."""
    positions = {inner: position for position, op in enumerate(ops) for inner in op.walk()}

    def users(op: Operation) -> list[int]:
        return [positions.get(use.operation, len(ops)) for result in op.results for use in result.uses]

    start = 0
    while start < len(ops):
        stop = reach = start
        while (
            stop <= reach
            and stop < len(ops)
            and _could_be_native(ops[stop])
            and not _is_bookkeeping(ops[start])
        ):
            reach = max([reach, *(users(ops[stop]) if ops[stop].name != "arith.constant" else ())])
            stop += 1
        group = ops[start : max(stop, start + 1)]
        outputs = [
            result
            for op in group
            for result in op.results
            if op.name != "arith.constant"
            and any(positions.get(use.operation, stop) >= stop for use in result.uses)
        ]
        try:
            yield Nest(group, outputs) if stop > start else group[0]
        except NotNative:
            yield from group
        start += len(group)
