"""The regions that compute on single elements: a reduction's body, or a sort's comparator.

Such a region takes tensors of rank 0. Most hold only elementwise ops, and so can take many elements at once.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Operation, Region, SSAValue

from mlirnb.analysis.effects import first_effect
from mlirnb.dialects.stablehlo import ElementwiseOp
from mlirnb.ir.elements import Array
from mlirnb.ir.types import is_tensor, rank_of
from mlirnb.reference.allocation import require_room, zeros
from mlirnb.reference.batches import DEEPEST
from mlirnb.reference.budget import keep_to_time
from mlirnb.reference.control import points
from mlirnb.reference.interpreter import Frame, Interpreter
from mlirnb.reference.scalars import WORKING_BYTES
from mlirnb.reference.semantics import SEMANTICS, Running, built_in, storage
from mlirnb.reference.stablehlo.elementwise import computed
from mlirnb.reference.stablehlo.values import converted

KEEP_RANK_0 = {f"stablehlo.{name}" for name in ("broadcast", "broadcast_in_dim", "reshape", "transpose")}
"""From rank 0 to rank 0, these change nothing."""

ASSOCIATIVE: dict[str, np.ufunc] = {
    "stablehlo.add": np.add,
    "stablehlo.multiply": np.multiply,
    "stablehlo.maximum": np.maximum,
    "stablehlo.minimum": np.minimum,
    "stablehlo.and": np.bitwise_and,
    "stablehlo.or": np.bitwise_or,
    "stablehlo.xor": np.bitwise_xor,
}


def associative_op(region: Region) -> Any:
    """The op that combines the region's two arguments, if it does nothing else and NumPy can reduce by it."""
    match list(region.ops) if len(region.blocks) == 1 else None:
        case [op, end] if op.name in ASSOCIATIVE and list(end.operands) == list(op.results):
            return op if set(op.operands) == set(region.block.args) else None
    return None


def _is_elementwise(op: Operation) -> bool:
    if any(map(rank_of, (*op.operands, *op.results))):
        return False
    entry = built_in(op)
    is_known = isinstance(op, ElementwiseOp) or op.name in (*KEEP_RANK_0, "stablehlo.bitcast_convert")
    return is_known or bool(entry and entry.per_element and len(op.results) == 1)


def _takes_batches(interpreter: Interpreter, region: Region, depth: int = 0) -> bool:
    """Whether all that depends on its arguments is elementwise, and the rest can run once for all."""
    known = interpreter.per_element
    if region in known or len(region.blocks) != 1 or depth > DEEPEST:
        return known.get(region, False)
    known[region] = False  # It stays so if a function calls itself.
    varying: set[SSAValue] = set(region.block.args)
    for op in list(region.ops)[:-1]:
        if isinstance(op, func.CallOp):
            body = interpreter.symbols.look_up(op, op.callee).body
            fits = _takes_batches(interpreter, body, depth + 1)
        elif any(varying.intersection(inner.operands) for inner in op.walk()):
            fits = _is_elementwise(op)
        elif first_effect(op) is None:
            continue
        else:
            fits = False
        if not fits:
            return False
        varying.update(op.results)
    known[region] = True
    return True


def _on_batches(frame: Frame, region: Region, arguments: Sequence[Array]) -> list[Array]:
    """The batches stay out of the frame, which holds each value to its type."""
    batches: dict[SSAValue, Any] = dict(zip(region.block.args, arguments))
    *ops, end = region.ops
    for op in ops:
        operands = [batches[x] if x in batches else frame[x] for x in op.operands]
        if isinstance(op, func.CallOp):
            callee = frame.interpreter.symbols.look_up(op, op.callee)
            frame.interpreter.enters(callee)
            batches.update(zip(op.results, _on_batches(frame.interpreter.new_frame(), callee.body, operands)))
        elif batches.keys().isdisjoint(op.operands):
            frame.execute(op)
        elif isinstance(op, ElementwiseOp):
            batches[op.result] = computed(op, *operands)
        elif op.name in KEEP_RANK_0:
            batches[op.results[0]] = operands[0]
        else:
            shape = np.broadcast_shapes(*map(np.shape, operands))
            alike = (np.broadcast_to(x, shape) if is_tensor(v) else x for x, v in zip(operands, op.operands))
            batches[op.results[0]] = np.asarray(SEMANTICS[type(op)].function(op, *alike))
    return [batches[x] if x in batches else frame[x] for x in end.operands]


class Computation:
    """Runs a region at each position of its arguments, which are arrays that broadcast."""

    def __init__(self, frame: Frame, region: Region) -> None:
        self._frame, self.region = frame, region
        self.takes_batches = _takes_batches(frame.interpreter, region)
        self.associative = associative_op(region)

    def promoted(self, arrays: Sequence[Array]) -> list[Array]:
        """A reduction may compute in wider types than its operands have."""
        return [converted(array, argument) for array, argument in zip(arrays, self.region.blocks[0].args)]

    def __call__(self, *arguments: Array) -> Running[list[Array]]:
        keep_to_time()
        require_room(shape := np.broadcast_shapes(*(x.shape for x in arguments)), WORKING_BYTES)
        if self.takes_batches:
            results = _on_batches(self._frame, self.region, arguments)
            return [x if x.shape == shape else np.broadcast_to(x, shape) for x in results]
        ends = (block.last_op for block in self.region.blocks if block.last_op)
        returned = next((end.operands for end in ends if not end.successors), ())
        results, alike = [zeros(shape, storage(x)) for x in returned], np.broadcast_arrays(*arguments)
        for place in points(list(map(range, shape))):
            elements = yield from self._frame.run(self.region, [np.array(x[place]) for x in alike])
            for result, element in zip(results, elements):
                self._frame.put(result, place, element)
        return results
