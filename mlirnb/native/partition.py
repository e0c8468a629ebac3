"""Decides which ops of a function go into which kernel, and which the driver runs itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import prod

from xdsl.dialects.builtin import i1, i64
from xdsl.ir import Block, Operation, SSAValue

from mlirnb.analysis.aliasing import VIEWS
from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.ir.types import index, is_memref, is_static, is_tensor, shape_of
from mlirnb.native.emitters.calls import libm_function
from mlirnb.native.emitters.control import is_for_threads
from mlirnb.native.emitters.memory import LARGEST_ON_STACK
from mlirnb.native.limits import NotNative
from mlirnb.native.nest import Nest
from mlirnb.native.options import KernelOptions
from mlirnb.native.writer import EMITTERS, INVARIANT_OPS, is_remade, users_of

LEFT_TO_THE_DRIVER = ("memref.copy", "memref.dealloc", "func.call")
FOR_THE_DRIVER_FIRST = {
    *VIEWS - {"memref.reshape"},
    *("memref.alloc", "memref.get_global", "memref.dim", "affine.apply", "affine.min", "affine.max"),
}
"""These read no element, so they can run before a kernel whose ops stand around them."""
LONGEST_RUN = 250
"""In ops. A kernel costs a fixed time to compile, and Numba takes ever longer for each op of a long one."""


def _could_be_native(op: Operation, options: KernelOptions) -> bool:
    if op.name.startswith(("llvm.", "builtin.")) and op.name not in INVARIANT_OPS:
        return False  # Outside loops, these are mostly work on descriptors.
    if op.name in LEFT_TO_THE_DRIVER:
        return bool(libm_function(op, options))
    if op.name == "memref.alloca":
        return prod(shape_of(op.results[0])) <= LARGEST_ON_STACK and is_static(op.results[0])
    whole_arrays = any(map(is_memref, op.results)) or any(map(is_tensor, (*op.operands, *op.results)))
    return op.name in EMITTERS and not whole_arrays


def _is_made_on_demand(op: Operation | Block) -> bool:
    """Whoever uses its result makes or fetches it, so no kernel needs to give it."""
    return isinstance(op, Operation) and (op.name in INVARIANT_OPS or is_remade(op))


def _is_bookkeeping(op: Operation) -> bool:
    """Constants and arithmetic on sizes, which are not worth a kernel of their own."""
    on_sizes = not op.regions and all(value.type in (index, i1) for value in (*op.operands, *op.results))
    return on_sizes or _is_made_on_demand(op) or op.name in ("memref.dim", "memref.prefetch")


def _on_sizes(ops: Sequence[Operation]) -> set[Operation]:
    """The integer arithmetic that starts from the sizes of buffers. A plan does it once for all calls."""
    found: set[Operation] = set()
    for op in ops:
        is_arithmetic = op.name.startswith(("arith.", "affine.")) and not op.regions and bool(op.results)
        if is_arithmetic and all(x.type in (index, i1, i64) for x in (*op.operands, *op.results)):
            makers = [x.owner for x in op.operands if not _is_made_on_demand(x.owner)]
            found.update([op] if makers and found.issuperset(makers) else [])
        elif op.name in ("memref.dim", "tensor.dim"):
            found.add(op)
    return found


def partition(ops: Sequence[Operation], options: KernelOptions) -> Iterator[Operation | Nest]:
    """A kernel takes one op and those right after it that use its values, so that these stay in registers.

    Ops that hold no loop also join their neighbours. A view among them does not part them, but goes first.
    """
    positions = {inner: position for position, op in enumerate(ops) for inner in op.walk()}
    loops = {position for inner, position in positions.items() if is_loop(inner)}
    lengths = Counter(positions.values())

    def last_use(*results: SSAValue) -> int:
        users = (user for x in results if not _is_made_on_demand(x.owner) for user in users_of(x))
        return max((positions.get(user, len(ops)) for user in users), default=0)

    sizes = _on_sizes(ops)

    def group_at(start: int) -> tuple[list[Operation], list[Operation]]:
        """The ops that go before a kernel, and those in it."""
        ahead: list[Operation] = []
        group: dict[Operation, None] = {}
        length, has_loop, is_guarded = 0, False, False
        needed_until = buffers_until = start
        for position in range(start, len(ops)):
            op = ops[position]
            has_loop |= position in loops
            is_wanted = length < LONGEST_RUN and (position <= needed_until or not has_loop)
            is_wanted &= not (group and is_for_threads(op, options))
            # A buffer on the stack cannot leave its kernel.
            if not is_wanted and position > buffers_until:
                break
            is_independent = not is_guarded and not any(x.owner in group for x in op.operands)
            if group and is_independent and (op.name in FOR_THE_DRIVER_FIRST or op in sizes):
                ahead.append(op)
                continue
            if not _could_be_native(op, options):
                break
            group[op] = None
            length += lengths[position]
            is_guarded |= op.name == "cf.assert"
            needed_until = max(needed_until, last_use(*op.results))
            if op.name == "memref.alloca":
                buffers_until = max(buffers_until, last_use(*op.results))
        return ahead, list(group)

    start = 0
    while start < len(ops):
        ahead, group = ([], []) if _is_bookkeeping(ops[start]) or ops[start] in sizes else group_at(start)
        stop = start + max(len(ahead) + len(group), 1)
        outputs = [result for op in group for result in op.results if last_use(result) >= stop]
        try:
            pieces = [*ahead, Nest(group, outputs, options)] if group else ops[start:stop]
        except NotNative:
            pieces = ops[start:stop]
        yield from pieces
        start = stop
