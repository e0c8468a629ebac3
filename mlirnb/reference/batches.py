"""Running a region for many iterations at once, with an array in the place of each scalar."""

from typing import Any

import numpy as np
from xdsl.dialects import func, scf
from xdsl.ir import Operation, Region

from mlirnb.dialects.libm import declared_function
from mlirnb.ir.types import is_scalar
from mlirnb.reference.interpreter import Frame, Interpreter
from mlirnb.reference.semantics import Running, built_in, storage

DEEPEST = 32
"""Of the calls and branches that are looked into."""


def works_per_element(interpreter: Interpreter, region: Region, depth: int = 0) -> bool:
    """Whether each op of `region`, given arrays in place of its scalar operands, works on each element."""
    if len(region.blocks) > 1 or depth > DEEPEST:
        return False
    ops = (op for block in region.blocks for op in block.ops if op is not block.last_op)
    return all(all(map(is_scalar, op.results)) and _takes_batches(interpreter, op, depth + 1) for op in ops)


def _takes_batches(interpreter: Interpreter, op: Operation, depth: int) -> bool:
    if isinstance(op, scf.IfOp):
        return all(works_per_element(interpreter, region, depth) for region in op.regions)
    if not isinstance(op, func.CallOp):
        entry = built_in(op)
        return entry is not None and entry.per_element
    callee, known = interpreter.symbols.look_up(op, op.callee), interpreter.per_element
    if callee.is_declaration:
        is_supplied = callee.sym_name.data in getattr(interpreter.library, "supplied", ())
        return bool(declared_function(callee)) and not is_supplied
    if callee not in known:
        known[callee] = False  # It stays so if the function calls itself.
        known[callee] = works_per_element(interpreter, callee.body, depth)
    return known[callee]


def branch_per_element(frame: Frame, op: scf.IfOp, condition: Any) -> Running[list[Any]]:
    """Each branch runs on the elements that take it alone, since it may be undefined for the others."""
    used = (x for inner in op.walk() for x in inner.operands if x in frame and not op.is_ancestor(x.owner))
    captured = {x: frame[x] for x in used}
    batched = [x for x, array in captured.items() if is_scalar(x) and np.ndim(array)]
    shape = np.broadcast_shapes(*(np.shape(captured[x]) for x in batched))
    results = [np.empty(shape, storage(result)) for result in op.results]
    for region, taken in zip(op.regions, (condition, ~condition)):
        if (taken := np.broadcast_to(taken, shape)).any():
            branch = frame.interpreter.new_frame()
            branch.update(
                captured | {x: frame.take(np.broadcast_to(captured[x], shape), taken) for x in batched}
            )
            for result, values in zip(results, (yield from branch.run(region))):
                frame.put(result, taken, values)
    return results
