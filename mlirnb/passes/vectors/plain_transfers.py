"""A transfer can also transpose, broadcast or stand in a `vector.mask`. These patterns leave one that does not."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from mlirnb.dialects.linalg.structured import projection
from mlirnb.ir.declaring import DECLARATIONS, adaptor_of
from mlirnb.ir.types import shape_of
from mlirnb.passes.vectors.building import VectorBuilder, is_masked, shaped_like
from mlirnb.rewrite import NoMatch, Rewriter, pattern

OPERANDS = {
    "vector.transfer_read": ("base", "indices", "padding", "mask"),
    "vector.transfer_write": ("value", "base", "indices", "mask"),
}


def like(
    op: Operation, types: Sequence[Attribute], properties: dict[str, Attribute], **new: SSAValue
) -> Operation:
    """The same transfer, but for these properties and operands."""
    operands = [[new[name]] if name in new else adaptor_of(op)[name] for name in OPERANDS[op.name]]
    kept = {name: op.properties[name] for name in ("permutation_map", "in_bounds")}
    return DECLARATIONS[op.name].create(operands, list(types), kept | properties)


@pattern(on=["vector.mask"])
def mask_to_operand(op: Operation, rewriter: Rewriter) -> None:
    """A transfer can take its mask as an operand."""
    transfer, (mask, *otherwise) = op.regions[0].block.ops.first, op.operands
    if transfer is None or transfer.name not in OPERANDS or otherwise or adaptor_of(transfer)["mask"]:
        raise NoMatch("it masks no transfer, or says what the other lanes get")
    rewriter.absorb(transfer)
    rewriter.replace(op, like(transfer, transfer.result_types, {}, mask=mask))


def _in_order(op: Any) -> tuple[list[int], dict[str, Attribute]]:
    """The vector's dimensions that run along memory, in memory's order, and the properties of a transfer of those.

    A mask is in that order already.
    """
    map_, in_bounds = op.permutation_map.data, op.in_bounds.data
    along = {d: e.position for d, e in enumerate(map_.results) if isinstance(e, AffineDimExpr)}
    order = sorted(along, key=along.__getitem__)
    if is_masked(op) or not order or order == list(range(len(map_.results))):
        raise NoMatch("it stands in a vector.mask, is in order already, or moves a single element")
    if len(map_.results) != len(shape_of(adaptor_of(op)["value"][0])):
        raise NoMatch("it moves elements that are vectors")
    return order, {
        "permutation_map": AffineMapAttr(projection(map_.num_dims, sorted(along.values()))),
        "in_bounds": ArrayAttr(in_bounds[d] for d in order),
    }


@pattern(on=["vector.transfer_read"])
def read_in_order(op: Operation, rewriter: Rewriter) -> None:
    """Read each element once, as they lie in memory. Then broadcast and transpose in registers."""
    b, (order, properties), shape = VectorBuilder(rewriter), _in_order(op), shape_of(op.results[0])
    read = b.insert(like(op, [shaped_like(op.results[0], [shape[d] for d in order])], properties))
    spread = [
        *(d for d in range(len(shape)) if d not in order),
        *order,
    ]  # A broadcast adds dimensions in front.
    value = b.broadcast(read.results[0], [shape[d] for d in spread])
    rewriter.replace_with(op, b.transposed(value, [spread.index(d) for d in range(len(shape))]))


@pattern(on=["vector.transfer_write"])
def write_in_order(op: Operation, rewriter: Rewriter) -> None:
    """Transpose in registers, and then write the elements as they lie in memory."""
    order, properties = _in_order(op)
    value = VectorBuilder(rewriter).transposed(op.operands[0], order)
    rewriter.replace(op, like(op, op.result_types, properties, value=value))
