"""The shapes that vector ops must have."""

from collections.abc import Sequence
from math import prod
from typing import Any

from xdsl.dialects.builtin import IntegerType, Signedness
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr

from mlirnb.dialects.common.shapes import one_index_per_dimension, same_elements
from mlirnb.ir.declaring import adaptor_of, verifies
from mlirnb.ir.elements import integers
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.rules import require
from mlirnb.ir.types import (
    DYNAMIC,
    bit_width,
    element_of,
    index,
    is_float,
    is_integer,
    is_memref,
    is_tensor,
    is_vector,
    rank_of,
    shape_of,
    show_shape,
)

POISON = -1
"""As a position or a lane."""
ROWS = [f"vector.{name}" for name in "load store maskedload maskedstore expandload compressstore".split()]
TRANSFERS = ["vector.transfer_read", "vector.transfer_write"]


def combining_kind(op: Any) -> str:
    return str(op.properties["kind"].data.value) if "kind" in op.properties else "add"


def _has_shape(value: SSAValue, shape: Sequence[int], like: SSAValue) -> None:
    same_elements(value, like)
    require(shape_of(value) == tuple(shape), "{} must have the shape {}", value.type, show_shape(shape))


@verifies("vector.broadcast")
def _broadcast(op: Operation) -> None:
    (source,), (result,) = op.operands, op.results
    same_elements(source, result)
    pairs = zip(shape_of(source)[::-1], shape_of(result)[::-1])
    fits = rank_of(source) <= rank_of(result) and all(size in (1, wanted) for size, wanted in pairs)
    require(
        fits and not is_memref(source) and not is_tensor(source),
        "{} does not stretch to {}",
        source.type,
        result.type,
    )


@verifies("vector.shape_cast")
def _shape_cast(op: Any) -> None:
    same_elements(op.source, op.result)
    require(prod(shape_of(op.source)) == prod(shape_of(op.result)), "it must keep the number of elements")


@verifies("vector.bitcast")
def _bitcast(op: Any) -> None:
    before, after = (
        (shape_of(x)[:-1], rank_of(x), prod(shape_of(x)) * bit_width(x)) for x in (op.source, op.result)
    )
    require(before == after, "only its last dimension may change, and must keep its number of bits")


@verifies("vector.transpose")
def _transpose(op: Any) -> None:
    order, shape = integers(op, "permutation"), shape_of(op.source)
    require(sorted(order) == list(range(len(shape))), f"{list(order)} is not a permutation of its dimensions")
    _has_shape(op.result, [shape[d] for d in order], op.source)


@verifies("vector.extract", "vector.insert")
def _position(op: Operation) -> None:
    part, whole = (op.results[0], op.operands[0]) if op.name == "vector.extract" else op.operands[:2]
    position, shape = integers(op, "static_position"), shape_of(whole)
    require(len(position) <= len(shape), "{} has only {} dimensions", whole.type, len(shape))
    require(
        position.count(DYNAMIC) == len(adaptor_of(op)["position"]), "each dynamic position needs an operand"
    )
    for at, size in zip(position, shape):
        require(
            at == DYNAMIC or POISON <= at < size, f"the position {at} is out of bounds for the size {size}"
        )
    require(not is_memref(part) and not is_tensor(part), "{} is no part of a vector", part.type)
    if shape_of(part) != (1,) or shape[len(position) :]:
        _has_shape(part, shape[len(position) :], whole)


@verifies("vector.extract_strided_slice", "vector.insert_strided_slice")
def _strided_slice(op: Any) -> None:
    offsets, is_read = integers(op, "offsets"), "extract" in op.name
    whole, part = (op.source, op.result) if is_read else (op.dest, op.part)
    sizes = integers(op, "sizes") if is_read else (1,) * (rank_of(whole) - rank_of(part)) + shape_of(part)
    require(len(offsets) == len(sizes) and len(sizes) <= rank_of(whole), "it needs an offset for each size")
    require(set(integers(op, "strides")) <= {1}, "its strides must be 1")
    for offset, size, limit in zip(offsets, sizes, shape_of(whole)):
        require(
            offset >= 0 and size > 0 and offset + size <= limit,
            f"{size} elements from {offset} are out of bounds",
        )
    _has_shape(part, (*sizes, *shape_of(whole)[len(sizes) :]) if is_read else shape_of(part), whole)


@verifies("vector.shuffle")
def _shuffle(op: Any) -> None:
    require(len(op.mask) and rank_of(op.v1) == rank_of(op.v2), "it needs a mask, and two vectors of one rank")
    _has_shape(op.v2, shape_of(op.v2)[:1] + shape_of(op.v1)[1:], op.v1)
    rows = sum(prod(shape_of(x)[:1]) for x in op.operands)
    require(
        all(POISON <= lane < rows for lane in integers(op, "mask")),
        f"its mask must choose among {rows} entries",
    )


@verifies("vector.interleave", "vector.deinterleave")
def _interleave(op: Operation) -> None:
    half, whole = (
        (op.results[0], op.operands[0])
        if op.name == "vector.deinterleave"
        else (op.operands[0], op.results[0])
    )
    _has_shape(whole, [*shape_of(half)[:-1], 2 * prod(shape_of(half)[-1:])], half)


@verifies("vector.step")
def _step(op: Any) -> None:
    require(rank_of(op.result) == 1 and element_of(op.result) == index, "it must give a row of indices")


@verifies("vector.create_mask", "vector.constant_mask")
def _one_size_for_each_dimension(op: Operation) -> None:
    sizes = integers(op, "mask_dim_sizes") if op.name == "vector.constant_mask" else op.operands
    shape = shape_of(op.results[0])
    require(len(sizes) == max(len(shape), 1), "it needs one size for each dimension")
    for size, limit in zip(sizes, shape or [1]):
        require(not isinstance(size, int) or 0 <= size <= limit, f"the size {size} is out of bounds")


@verifies(
    *(f"vector.{name}" for name in ("reduction", "multi_reduction", "scan", "outerproduct", "contract"))
)
def _kind_suits_the_elements(op: Operation) -> None:
    kind, result = combining_kind(op), op.results[0]
    fits = is_float(result) if kind.endswith("f") else is_integer(result) or kind in ("add", "mul")
    require(fits, "{} cannot combine {}", kind, element_of(result))


@verifies("vector.reduction")
def _reduction(op: Operation) -> None:
    require(rank_of(op.operands[0]) <= 1, "it reduces one dimension; vector.multi_reduction takes more")


@verifies("vector.multi_reduction", "vector.scan")
def _reduced_shape(op: Any) -> None:
    reduced = (
        integers(op, "reduction_dims")
        if op.name == "vector.multi_reduction"
        else [op.reduction_dim.value.data]
    )
    shape = shape_of(op.source)
    require(
        len(set(reduced) & set(range(len(shape)))) == len(reduced), f"{op.source.type} has no such dimensions"
    )
    _has_shape(op.operands[1], [size for d, size in enumerate(shape) if d not in reduced], op.source)


@verifies("vector.outerproduct")
def _outer_product(op: Any) -> None:
    same_elements(op.lhs, op.rhs)
    wanted = 1 if is_vector(op.rhs) else 0
    require(rank_of(op.lhs) == 1 and rank_of(op.rhs) == wanted, "it takes a row, and a row or a scalar")


@verifies("vector.contract")
def _contract(op: Any) -> None:
    maps, sizes = [entry.data for entry in op.indexing_maps], {}
    require(len(maps) == 3, "it needs three indexing maps")
    for value, map_ in zip(op.operands, maps):
        fits = map_.is_projected_permutation() and map_.num_dims == len(op.iterator_types)
        require(fits and len(map_.results) == rank_of(value), "the map {} does not fit {}", map_, value.type)
        for loop, size in zip(map_.results, shape_of(value)):
            require(sizes.setdefault(loop, size) == size, f"its operands differ in the size of {loop}")
    same_elements(op.lhs, op.rhs)
    element = element_of(op.lhs)
    has_sign = isinstance(element, IntegerType) and element.signedness.data != Signedness.SIGNLESS
    require(not has_sign, "its integers must be signless")
    left, right = (map_.used_dims() for map_ in maps[:2])
    require(
        len(left | right) == len(op.iterator_types),
        "each of its loops must index one of its first two operands",
    )
    contracted = {d for d in left & right if op.iterator_types.data[d].data == "reduction"}
    require(contracted, "it needs a reduction loop that indexes both of its first two operands")
    is_whole = contracted == left | right
    require(is_vector(op.acc) != is_whole, f"its accumulator must be a {'scalar' if is_whole else 'vector'}")


@verifies("vector.mask")
def _masks_one_op(op: Operation) -> None:
    *masked, terminator = op.regions[0].ops
    require(len(masked) <= 1, "it must hold at most one op")
    for inner in masked:
        require(tuple(terminator.operands) == inner.results, "it must yield the results of its op")


@verifies(*ROWS, *TRANSFERS, "vector.gather", "vector.scatter")
def _access(op: Operation) -> None:
    adaptor = adaptor_of(op)
    (base,), (value,) = adaptor["base"], adaptor["value"]
    one_index_per_dimension(op)
    same = element_of(element_of(base)) == element_of(value)
    if not same and op.name not in TRANSFERS:  # Printing the types takes longer than all the checks.
        require(False, f"{value.type} and {base.type} must have the same elements")
    for lanes in adaptor.get("lanes", ()):
        fits = is_integer(lanes) and shape_of(lanes) == shape_of(value) and rank_of(base)
        require(fits, f"it needs an integer for each lane of {value.type}")
    if op.name in ROWS and not is_vector(element_of(base)) and rank_of(value) > max(rank_of(base), 1):
        require(False, f"{value.type} has more dimensions than {base.type}")
    if op.name in ("vector.load", "vector.store") and prod(shape_of(value)) > 1 and rank_of(base):
        layout = layout_of(base)
        if not layout or layout.strides[-1] != 1:
            require(False, f"the last dimension of {base.type} must have a stride of 1")


@verifies(*TRANSFERS)
def _transfer(op: Any) -> None:
    adaptor, map_ = adaptor_of(op), op.permutation_map.data
    (base,), (value,) = adaptor["base"], adaptor["value"]
    moved = [subscript for subscript in map_.results if subscript != AffineConstantExpr(0)]
    fits = (map_.num_dims, len(map_.results)) == (rank_of(base), rank_of(value) - rank_of(element_of(base)))
    require(
        fits, "its permutation_map must lead from the dimensions of {} to those of {}", base.type, value.type
    )
    distinct = len({subscript for subscript in moved if isinstance(subscript, AffineDimExpr)}) == len(moved)
    require(distinct, "its permutation_map may use each dimension once, and 0 to broadcast")
    require(
        "read" in op.name or len(moved) == len(map_.results) or not rank_of(base), "a write cannot broadcast"
    )
    require(len(op.in_bounds) == len(map_.results), f"its in_bounds needs {len(map_.results)} entries")


@verifies("vector.type_cast")
def _type_cast(op: Any) -> None:
    before, after = (
        (*shape_of(x), *shape_of(element_of(x)), element_of(element_of(x))) for x in (op.source, op.result)
    )
    require(
        before == after and DYNAMIC not in before, "both memrefs must hold the same static shape of elements"
    )
