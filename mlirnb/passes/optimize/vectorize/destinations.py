"""Choosing the tensor that an op writes to, so that bufferization will need less memory and fewer copies."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import scf, tensor
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.analysis.destinations import destination_of
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.elements import integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, element_of, shape_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.structured.generics import copy_of_body, copy_of_constant, elementwise, padding_value
from mlirnb.passes.structured.slices import Range, erase_if_unused, put_back, take
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _border(op: tensor.PadOp) -> tuple[SSAValue, tuple[int, ...], tuple[int, ...]]:
    value, low, high = padding_value(op), integers(op, "static_low"), integers(op, "static_high")
    if not value or not shape_of(op.source) or bit_width(op.source) % 8 != 0 or min(low + high) < 0:
        raise NoMatch("it does not pad static sizes with a constant")
    if isinstance(op.source.owner, tensor.EmptyOp) or not any(low + high) or 0 in shape_of(op.source):
        raise NoMatch("it has no border, or nothing inside its border")
    return value, low, high


def _first_writer(value: SSAValue, user: Operation) -> Operation:
    """The op that writes all of the tensor that others then update into `value`, such as the fill before a sum."""
    op = value.owner
    if not isinstance(op, linalg.StructuredOp) or op.parent is not user.parent or len(op.results) != 1:
        raise NoMatch(f"{name_of(value)} does not come from a linalg op beside it")
    if not value.has_one_use():
        raise NoMatch(f"{name_of(value)} is needed elsewhere too")
    return op if Structured.of(op).overwrites(0) else _first_writer(op.operands[-1], user)


@pattern
def write_into_padding(op: tensor.PadOp, rewriter: Rewriter) -> Operation:
    """Pad an empty tensor instead, and let the ops that make the source write straight into its middle."""
    b, (value, low, high), writer = IndexBuilder(rewriter), _border(op), _first_writer(op.source, op)
    middle = [Range(Constant(start), Constant(size)) for start, size in zip(low, shape_of(op.source))]
    output = writer.operands[-1]
    with b.before(writer):
        empty = b.empty(shape_of(op.source), element_of(op.source))
        bordered = b.pad(empty, low, high, lambda: copy_of_constant(b, value))
        rewriter.set_operand(writer, len(writer.operands) - 1, take(b, bordered, middle))
    rewriter.replace_with(op, put_back(b, op.source, bordered, middle))
    erase_if_unused(rewriter, output)
    return writer


@pattern
def copy_before_padding(op: tensor.PadOp, rewriter: Rewriter) -> tuple[Any, Any]:
    """A vector loop can write its result straight into the middle of the padding. Here there is none, so add a copy."""
    b, (value, low, high) = IndexBuilder(rewriter), _border(op)
    copy = b.map([op.source], shape_of(op.source), element_of(op.source), lambda x: x)
    padded = b.pad(copy, low, high, lambda: copy_of_constant(b, value))
    rewriter.replace_with(op, padded)
    return copy.owner, padded.owner


def _is_spent(value: SSAValue, op: Operation, rewriter: Rewriter) -> bool:
    """Whether `value` is computed beside `op`, and is last used by it."""
    maker, block = value.owner, op.parent
    if not isinstance(maker, Operation) or maker.parent is not block or block is None:
        return False
    for user in (block.find_ancestor_op_in_block(use.operation) for use in value.uses):
        is_done = isinstance(user, linalg.StructuredOp | scf.ForOp | tensor.DimOp) and rewriter.precedes(
            user, op
        )
        if user is not op and not is_done:
            return False
    if isinstance(maker, tensor.CollapseShapeOp | tensor.ExpandShapeOp):
        return maker.operands[0].has_one_use() and _is_spent(maker.operands[0], maker, rewriter)
    return isinstance(maker, linalg.StructuredOp | scf.ForOp | tensor.InsertSliceOp)


def _can_hold(b: IndexBuilder, structured: Structured, x: SSAValue, map_: AffineMap) -> bool:
    """Whether the input `x` can take the result."""
    output = structured.outputs[0]
    is_alike = x.type == output.type and map_ == structured.maps[-1] and b.extents(x) == b.extents(output)
    return is_alike and list(structured.inputs).count(x) == 1 and _is_spent(x, structured.op, b.rewriter)


@pattern
def write_into_input(
    op: linalg.StructuredOp, rewriter: Rewriter, *, other_than: Sequence[SSAValue] = ()
) -> Operation:
    """Nothing needs this input afterwards, and each of its elements is read just before it would be replaced. So let
    it be the output too, and the result will need no memory of its own."""
    structured, b = elementwise(op), IndexBuilder(rewriter)
    (output,), reads = structured.outputs, list(zip(structured.inputs, structured.maps))
    position = next(
        (i for i, read in enumerate(reads) if read[0] not in other_than and _can_hold(b, structured, *read)),
        None,
    )
    if position is None:
        raise NoMatch("no input of the output's shape is used here for the last time")

    def body(*elements: Term) -> list[SSAValue]:
        *others, own = (element.value for element in elements)
        loops = AffineMap.identity(len(structured.iterators)).results
        return copy_of_body(b, structured, [*others[:position], own, *others[position:], None], loops)

    reused, _ = reads.pop(position)
    inputs, maps = [value for value, _ in reads], [*(map_ for _, map_ in reads), structured.maps[-1]]
    (result,) = b.generic_with_maps(inputs, [reused], maps, structured.iterators, body)
    rewriter.replace_with(op, result)
    erase_if_unused(rewriter, output)
    return result.owner  # pyright: ignore


@pattern
def write_into_empty(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """It overwrites all of a tensor that is needed elsewhere, or is not its own. An empty one needs no copy."""
    structured, b = elementwise(op), IndexBuilder(rewriter)
    (output,) = structured.outputs
    is_part = isinstance(output.owner, tensor.ExtractSliceOp) or destination_of(output) is not None
    if isinstance(output.owner, tensor.EmptyOp) or (is_part and output.has_one_use()):
        raise NoMatch(f"{name_of(output)} is empty, or can be updated in place")
    empty = b.empty([b.evaluate(extent) for extent in b.extents(output)], element_of(output))
    rewriter.set_operand(op, len(op.operands) - 1, b.cast(empty, output.type))
    erase_if_unused(rewriter, output)
