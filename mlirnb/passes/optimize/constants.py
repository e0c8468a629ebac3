"""`fold-constants`: what depends on constants alone is computed now, and not in every run."""

from collections.abc import Hashable, Iterable, Sequence
from math import prod
from typing import Any
from weakref import ref

import numpy as np
from xdsl.dialects import arith, cf, tensor
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.analysis.indexing_maps import gives_every_size, is_projection, loops_in
from mlirnb.dialects import linalg
from mlirnb.dialects.common.subviews import mixed_lists
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.elements import Array, constant_of, dense, dense_from_bytes, integers, stored_bytes
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import dtype_of, element_of, is_scalar, is_static, is_tensor, shape_of
from mlirnb.passes.building import Builder, Term
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.matching import uniform_number
from mlirnb.passes.building.scalars import is_known
from mlirnb.passes.cleanup import tidy_up
from mlirnb.passes.folding import fold_on_constants, folded
from mlirnb.passes.optimize.contraction import Contraction
from mlirnb.passes.optimize.layers import spread
from mlirnb.passes.structured.generics import copy_of_body, on_tensors, only_moves, padding_value
from mlirnb.passes.structured.packs import Tiling
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register

LARGEST = 2**27
"""In elements. A splat takes no room, whatever its size, but a fold of it would."""
LARGEST_TABLE = 2**16
"""A result that takes arithmetic, such as a mask or the angles of positions, may outgrow its inputs up to this size."""
SAMPLE = 256
"""In bytes, by which constants that may be equal are found."""
OUT_OF_BOUNDS = "it reads out of bounds, which is for the running program to report"


def _numbers(value: SSAValue) -> Array:
    array = constant_of(value)
    if array is None or array.dtype == object:
        raise NoMatch(f"{name_of(value)} is not a constant")
    if array.size > LARGEST:
        raise NoMatch(f"{name_of(value)} has more than {LARGEST:,} elements")
    return array


def _whole_bytes(numbers: Any) -> bytes | None:
    """Those of the constant that `numbers` is just a reshape of. The two can share them."""
    owner = numbers
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return (
        owner
        if isinstance(owner, bytes) and numbers.flags.c_contiguous and numbers.nbytes == len(owner)
        else None
    )


def _replace(op: Operation, rewriter: Rewriter, numbers: Array) -> None:
    rewriter.absorb(*(x.owner for x in op.operands if isinstance(x.owner, arith.ConstantOp)))
    type_, data = op.results[0].type, _whole_bytes(numbers)
    is_kept = data is not None and numbers.dtype == dtype_of(type_)
    rewriter.replace(
        op, arith.ConstantOp(dense_from_bytes(type_, data) if data and is_kept else dense(type_, numbers))
    )


def _seen_through(array: Array, map_: AffineMap, grid: Any) -> Array:
    if is_projection(map_):  # A view is much faster than a look-up.
        return spread(array, loops_in(map_), range(map_.num_dims))
    return array[tuple(subscript.eval(grid, []) for subscript in map_.results)]


def _looked_up(table: Array, indices: Sequence[Array]) -> Array:
    if any(((index < 0) | (index >= size)).any() for index, size in zip(indices, table.shape)):
        raise NoMatch(OUT_OF_BOUNDS)
    return table[tuple(indices)]


@pattern
def fold_generic(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """Every input is a constant, so run the body now, on all the elements at once."""
    structured = on_tensors(op)
    if len(op.results) != 1 or not structured.overwrites(0):
        raise NoMatch(f"{name_of(op.results[0])} is not computed element by element")
    inputs, sizes = list(map(_numbers, structured.inputs)), structured.loop_sizes()
    if not is_static(op.results[0]) or dtype_of(op.results[0]) is None:
        raise NoMatch(f"no constant can have the type {op.results[0].type}")
    largest = max((array.size for array in inputs), default=1)
    if not 0 < prod(sizes) <= max(largest, 0 if only_moves(structured) else LARGEST_TABLE):
        raise NoMatch("its result would be larger than its inputs")
    grid = np.indices(sizes, sparse=True)
    try:
        known: dict[SSAValue, Array] = {
            x: _seen_through(array, map_, grid)
            for x, array, map_ in zip(structured.body.args, inputs, structured.maps)
        }
    except IndexError:
        raise NoMatch(OUT_OF_BOUNDS) from None

    def value(x: SSAValue) -> Array:
        return known[x] if x in known else _numbers(x)

    for inner in list(structured.body.ops)[:-1]:
        if isinstance(inner, linalg.IndexOp):
            known[inner.result] = grid[inner.dim.value.data]
        elif isinstance(inner, tensor.ExtractOp):
            known[inner.result] = _looked_up(_numbers(inner.tensor), list(map(value, inner.indices)))
        elif isinstance(inner, cf.AssertOp):
            if not value(inner.arg).all():
                raise NoMatch("an assertion in it fails, which is for the running program to report")
        elif not isinstance(inner, arith.ConstantOp):
            numbers = folded(inner, list(map(value, inner.operands)))
            known[inner.results[0]] = numbers
    in_loop_order = np.broadcast_to(value(structured.yielded[0]), sizes)
    _replace(op, rewriter, in_loop_order.transpose(loops_in(structured.maps[-1])))


@pattern
def fold_rearrangement(
    op: tensor.CollapseShapeOp | tensor.ExpandShapeOp | tensor.PadOp, rewriter: Rewriter
) -> None:
    """A constant in another shape, or with a constant border, is a constant."""
    numbers = _numbers(op.operands[0])
    if not is_static(op.result) or prod(shape_of(op.result)) > 4 * numbers.size:
        raise NoMatch("its result is dynamic, or would be much larger than its source")
    if not isinstance(op, tensor.PadOp):
        return _replace(op, rewriter, numbers.reshape(shape_of(op.result)))
    widths = list(zip(integers(op, "static_low"), integers(op, "static_high")))
    value = padding_value(op)
    if not value or not widths or np.min(widths) < 0:
        raise NoMatch("it does not add a border of one constant")
    return _replace(op, rewriter, np.pad(numbers, widths, constant_values=_numbers(value)))


@pattern
def fold_slice(op: tensor.ExtractSliceOp, rewriter: Rewriter) -> None:
    """A part of a constant is a constant."""
    numbers, box = _numbers(op.source), list(zip(*mixed_lists(op)))
    if len(op.operands) > 1 or any(stride < 1 for _, _, stride in box):
        raise NoMatch("it is dynamic, or does not go forwards")
    if (
        any(not isinstance(use.operation, tensor.ExtractSliceOp) for use in op.source.uses)
        and numbers.size > LARGEST_TABLE
    ):
        raise NoMatch(f"{name_of(op.source)} is large, and is needed whole too")
    part = numbers[tuple(slice(offset, offset + size * stride, stride) for offset, size, stride in box)]
    _replace(op, rewriter, part.reshape(shape_of(op.result)))


@pattern
def fold_concat(op: tensor.ConcatOp, rewriter: Rewriter) -> None:
    """Constants side by side are a constant."""
    parts = list(map(_numbers, op.inputs))
    if not is_static(op.result) or prod(shape_of(op.result)) > LARGEST:
        raise NoMatch(f"its result is dynamic, or would have more than {LARGEST:,} elements")
    _replace(op, rewriter, np.concatenate(parts, op.dim.value.data))


@pattern(on=["linalg.pack"])
def fold_pack(op: Any, rewriter: Rewriter) -> None:
    """A constant in tiles is a constant."""
    numbers, tiling = _numbers(op.source), Tiling.of(IndexBuilder(rewriter), op)
    if not is_static(op.result) or not all(map(is_known, tiling.tiles.values())):
        raise NoMatch("its result is dynamic")
    if prod(shape_of(op.result)) > LARGEST:
        raise NoMatch(f"its result would have more than {LARGEST:,} elements")
    if any(rests := [-size % tiling.tiles.get(d, 1) for d, size in enumerate(numbers.shape)]):
        if op.padding is None:
            raise NoMatch("its tiles do not divide its source, which is for the running program to report")
        numbers = np.pad(numbers, [(0, rest) for rest in rests], constant_values=_numbers(op.padding))
    order = tiling.in_plain_order()
    _replace(
        op, rewriter, numbers.reshape([shape_of(op.result)[d] for d in order]).transpose(np.argsort(order))
    )


def _stays_checked(structured: Structured, gone: Iterable[int]) -> bool:
    """An input's sizes are compared with the dynamic sizes of the others when the op runs."""
    return all(map(is_static, structured.operands)) or not any(loops_in(structured.maps[i]) for i in gone)


@pattern
def inline_uniform_inputs(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """An input that is the same everywhere need not be loaded: the body can use the number itself."""
    structured, b = on_tensors(op), Builder(rewriter)
    uniform = {
        i: x
        for i, x in enumerate(structured.inputs)
        if is_scalar(x) or (is_tensor(x) and uniform_number(x) is not None)
    }
    if uniform and all(map(is_tensor, uniform.values())) and Contraction.find(structured):
        raise NoMatch("it is a contraction, and is faster with both its factors as tensors")
    if not uniform:
        raise NoMatch("no input is the same everywhere")
    kept = [i for i in range(len(structured.operands)) if i not in uniform]
    maps, count = [structured.maps[i] for i in kept], len(structured.iterators)
    if not gives_every_size(maps, count) or not _stays_checked(structured, uniform):
        raise NoMatch("its uniform inputs give the sizes of loops")
    numbers = {
        i: x if is_scalar(x) else b.constant(uniform_number(x), element_of(x)).value
        for i, x in uniform.items()
    }

    def body(*elements: Term) -> list[SSAValue]:
        arguments = numbers | {i: element.value for i, element in zip(kept, elements)}
        return copy_of_body(
            b, structured, [arguments[i] for i in sorted(arguments)], AffineMap.identity(count).results
        )

    inputs = [x for i, x in enumerate(structured.inputs) if i not in uniform]
    rewriter.replace_with(
        op, *b.generic_with_maps(inputs, structured.outputs, maps, structured.iterators, body)
    )


@pattern
def share_constant(op: arith.ConstantOp, rewriter: Rewriter, *, seen: dict[Hashable, list[Any]]) -> None:
    """An earlier constant has the same numbers, as when each step of a recurrent layer transposes the same weights."""
    data = stored_bytes(op.value) if isinstance(op.value, DenseIntOrFPElementsAttr) else None
    if data is None or len(data) < SAMPLE:
        raise NoMatch("it is too small to be worth sharing")
    alike = seen.setdefault((op.result.type, data[:: len(data) // SAMPLE | 1]), [])
    for other in (reference() for reference in alike):
        if other and other.parent and rewriter.is_visible(other.result, op) and other.value == op.value:
            return rewriter.replace_with(op, other.result)
    alike.append(ref(op))
    raise NoMatch("no earlier constant has the same numbers")


@register
class FoldConstants(GreedyPass):
    """Computes ops on constant tensors: transposed and packed weights, and the arithmetic of batch norms."""

    name = "fold-constants"

    def patterns(self) -> Sequence[Pattern]:
        folds = [
            fold_generic,
            fold_rearrangement,
            fold_slice,
            fold_concat,
            fold_pack,
            share_constant.using(seen={}),
        ]
        return [tidy_up, *folds, inline_uniform_inputs, fold_on_constants]
