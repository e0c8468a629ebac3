"""Decides which ops of a function go into which kernel, and which the driver runs itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod

from xdsl.dialects.builtin import i1
from xdsl.ir import Operation

from mlirnb.dialects import CONSTANT_OPS
from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.ir.types import index, is_memref, is_static, is_tensor, shape_of
from mlirnb.native.emitters.calls import libm_function
from mlirnb.native.emitters.memory import LARGEST_ON_STACK
from mlirnb.native.limits import NotNative
from mlirnb.native.nest import Nest
from mlirnb.native.options import KernelOptions
from mlirnb.native.writer import EMITTERS

LEFT_TO_THE_DRIVER = ("memref.copy", "memref.dealloc", "func.call")
LONGEST_RUN = 250
"""In ops. A kernel costs a fixed time to compile, and Numba takes ever longer for each op of a long one."""


def _could_be_native(op: Operation, options: KernelOptions) -> bool:
    if op.name in LEFT_TO_THE_DRIVER:
        return bool(libm_function(op, options))
    if op.name == "memref.alloca":
        return prod(shape_of(op.results[0])) <= LARGEST_ON_STACK and is_static(op.results[0])
    whole_arrays = any(map(is_memref, op.results)) or any(map(is_tensor, (*op.operands, *op.results)))
    return op.name in EMITTERS and not whole_arrays


def _is_bookkeeping(op: Operation) -> bool:
    """Constants and arithmetic on sizes, which are not worth a kernel of their own."""
    on_sizes = not op.regions and all(value.type in (index, i1) for value in (*op.operands, *op.results))
    return on_sizes or op.name in ("arith.constant", "memref.dim", "memref.prefetch")


def partition(ops: Sequence[Operation], options: KernelOptions) -> Iterator[Operation | Nest]:
    """A kernel takes one op and those right after it that use its values, so that these stay in registers.

    Ops that hold no loop also join their neighbours.
    """
    positions = {inner: position for position, op in enumerate(ops) for inner in op.walk()}
    loops = {position for inner, position in positions.items() if is_loop(inner)}
    lengths = Counter(positions.values())

    def last_use(op: Operation) -> int:
        uses = (use for result in op.results for use in result.uses if op.name not in CONSTANT_OPS)
        return max((positions.get(use.operation, len(ops)) for use in uses), default=0)

    def end_of_group(start: int) -> int:
        length, has_loop = 0, False
        needed_until = buffers_until = start
        for position in range(start, len(ops)):
            has_loop |= position in loops
            is_wanted = length < LONGEST_RUN and (position <= needed_until or not has_loop)
            op = ops[position]
            # A buffer on the stack cannot leave its kernel.
            if not (_could_be_native(op, options) and (is_wanted or position <= buffers_until)):
                return position
            length += lengths[position]
            needed_until = max(needed_until, last_use(op))
            if op.name == "memref.alloca":
                buffers_until = max(buffers_until, last_use(op))
        return len(ops)

    start = 0
    while start < len(ops):
        stop = start if _is_bookkeeping(ops[start]) else end_of_group(start)
        group = ops[start : max(stop, start + 1)]
        outputs = [
            result
            for op in group
            for result in op.results
            if op.name not in CONSTANT_OPS
            and any(positions.get(use.operation, stop) >= stop for use in result.uses)
        ]
        try:
            pieces = [Nest(group, outputs, options)] if stop > start else group
        except NotNative:
            pieces = group
        yield from pieces
        start += len(group)
