"""Structured linalg ops. The body runs on whole arrays along the loops whose iterations are independent."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np
from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.ir.affine_expressions import Binary, BinaryKind
from mlirnb.ir.elements import Array
from mlirnb.ir.layouts import overlaps_itself
from mlirnb.ir.types import is_memref, is_tensor
from mlirnb.reference.affine import evaluate_expression, evaluate_map
from mlirnb.reference.allocation import require_room, strided
from mlirnb.reference.batches import works_per_element
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.memory import writable
from mlirnb.reference.semantics import Running, expect, semantics
from mlirnb.reference.tensors import checked_indices

RUNNING = {"arith.addf": np.add, "arith.mulf": np.multiply, "arith.addi": np.add}
"""Ops whose `accumulate` gives what a loop over the op would, rounding included."""

SMALLEST_BATCH, LARGEST_BATCH = 1024, 2**20
"""With fewer independent iterations than the first, a sum's terms are computed together too, up to the second."""


def loop_sizes(structured: linalg.Structured, arrays: Sequence[Any]) -> list[int]:
    sizes = []
    for loop in range(len(structured.iterators)):
        found = sorted({arrays[operand].shape[d] for operand, d in structured.size_sources(loop)})
        expect(
            len(found) == 1,
            f"its operands differ in the size of loop d{loop}: {' and '.join(map(str, found))}",
        )
        sizes.append(found[0])
    return sizes


def _is_linear(map_: AffineMap) -> bool:
    return all(
        part.kind in (BinaryKind.Add, BinaryKind.Mul)
        for e in map_.results
        for part in e.dfs()
        if isinstance(part, Binary)
    )


def _broadcast(frame: Frame, array: Array, map_: AffineMap, sizes: Sequence[int]) -> Array:
    """The element that each iteration sees, as an array with one dimension per loop. A view, if `map_` is linear."""
    if not _is_linear(map_):
        grid = np.indices(sizes, sparse=True)
        indices = checked_indices(array, [evaluate_expression(e, grid) for e in map_.results])
        return np.broadcast_to(frame.take(array, indices), sizes)
    origin = np.array(map_.eval([0] * len(sizes), []), int)
    steps = np.array([map_.eval(unit.tolist(), []) for unit in np.eye(len(sizes), dtype=int)], int)
    steps = steps.reshape(len(sizes), array.ndim) - origin
    reach = steps * (np.array(sizes, int) - 1)[:, None]
    for extreme in (np.minimum, np.maximum):
        checked_indices(array, list(origin + extreme(reach, 0).sum(0)))
    corner = array[(*(slice(start, None) for start in origin), ...)]
    return strided(corner, sizes, steps @ np.array(array.strides, int))


def _works_on_arrays(structured: linalg.Structured, frame: Frame, arrays: list[Array]) -> bool:
    """Whether the body can take many iterations at once: it is elementwise, and reads nothing that others write."""
    inputs, used = len(structured.inputs), (x for op in structured.body.walk() for x in op.operands)
    read = [(frame[x], None) for x in used if is_memref(x) and x in frame]
    read += [
        (array, map_) for array, map_, x in zip(arrays, structured.maps, structured.operands) if is_memref(x)
    ]
    overlaps = any(
        np.may_share_memory(other, output) and (other is not output or other_map != map_)
        for output, map_ in zip(arrays[inputs:], structured.maps[inputs:])
        for other, other_map in read
    )
    overlaps |= any(overlaps_itself(output.shape, output.strides) for output in arrays[inputs:])
    elementwise = works_per_element(frame.interpreter, structured.op.regions[0])
    return elementwise and not overlaps and all(map(_is_linear, structured.maps[inputs:]))


def _running_op(frame: Frame, structured: linalg.Structured, arrays: list[Array]) -> Operation | None:
    """The op in a body of the form `yield out + term`, where the term does not depend on `out`."""
    if len(structured.outputs) != 1 or str((out := structured.body.args[-1]).type) not in (
        "f32",
        "f64",
        "i32",
        "i64",
    ):
        return None
    if any(np.may_share_memory(array, arrays[-1]) for array in arrays[:-1]):
        return None  # The term reads the output under another name.
    op = out.get_user_of_unique_use()
    if op is None or op.name not in RUNNING or frame.watches(op):
        return None
    return op if op.results[0].get_user_of_unique_use() is structured.body.last_op else None


@semantics(*linalg.STRUCTURED, in_context=True)
def run_structured(frame: Frame, op: Operation, *operands: Any) -> Running[list[Array]]:
    structured, arrays = linalg.Structured.of(op), [np.asarray(operand) for operand in operands]
    for position in range(len(structured.inputs), len(arrays)):
        arrays[position] = (frame.duplicate if is_tensor(op.operands[position]) else writable)(
            arrays[position]
        )
    sizes = loop_sizes(structured, arrays)
    if 0 not in sizes:
        iterate = _in_batches if _works_on_arrays(structured, frame, arrays) else _one_by_one
        outer = frame.induction_variables  # of the linalg op around this one, if any
        yield from iterate(frame, structured, arrays, sizes)
        frame.induction_variables = outer
    return arrays[len(structured.inputs) :] if op.results else []


def _one_by_one(
    frame: Frame, structured: linalg.Structured, arrays: list[Array], sizes: list[int]
) -> Running[None]:
    for point in np.ndindex(*sizes):
        frame.induction_variables = list(np.array(point, np.int64))
        places = [
            checked_indices(array, evaluate_map(map_, frame.induction_variables))
            for array, map_ in zip(arrays, structured.maps)
        ]
        yielded = yield from frame.run(structured.op.regions[0], list(map(frame.take, arrays, places)))
        for position, value in enumerate(yielded, len(structured.inputs)):
            frame.put(arrays[position], places[position], value)


def _in_batches(
    frame: Frame, structured: linalg.Structured, arrays: list[Array], sizes: list[int]
) -> Running[None]:
    """Steps only through the loops along which iterations write the same element."""
    inputs, loops = len(structured.inputs), range(len(sizes))
    stepped = [
        d for d in loops if any(AffineDimExpr(d) not in map_.results for map_ in structured.maps[inputs:])
    ]
    batch = prod(sizes[d] for d in loops if d not in stepped)
    require_room([batch], 8)
    running = None
    if stepped and batch < SMALLEST_BATCH and stepped[-1] not in structured.maps[-1].used_dims():
        running = _running_op(frame, structured, arrays)
    broadcast = [_broadcast(frame, array, map_, sizes) for array, map_ in zip(arrays, structured.maps)]
    grid, at = np.indices(sizes, sparse=True), [slice(None)] * len(sizes)
    strides = [LARGEST_BATCH // batch if running and d == stepped[-1] else 1 for d in stepped]
    for point in product(*(range(0, sizes[d], stride) for d, stride in zip(stepped, strides))):
        for d, start, stride in zip(stepped, point, strides):
            at[d] = slice(start, start + stride)
        frame.induction_variables = [grid[d][(slice(None),) * d + (at[d],)] for d in loops]
        elements = [array[(*at, ...)] for array in broadcast]
        yielded = yield from frame.run(structured.op.regions[0], elements)
        if running:
            term = next(frame[x] for x in running.operands if x is not structured.body.args[-1])
            _accumulate(RUNNING[running.name], elements[-1], term, stepped[-1])
            frame.depends_on(elements[-1], term)
            continue
        # With several outputs, the new value of one may be a view of another.
        values = list(map(frame.duplicate, yielded)) if yielded[1:] else yielded
        for output, value in zip(elements[inputs:], values):
            frame.put(output, ..., value)


def _accumulate(combine: np.ufunc, output: Array, terms: Any, axis: int) -> None:
    total = output[(slice(None),) * axis + (slice(1),)]
    sequence = np.concatenate([total, np.broadcast_to(terms, output.shape)], axis)
    total[...] = combine.accumulate(sequence, axis, dtype=sequence.dtype).take([-1], axis)


@semantics("linalg.index", in_context=True, per_element=True)
def index(frame: Frame, op: linalg.IndexOp) -> Any:
    return frame.induction_variables[op.dim.value.data]
