"""Tensor ops that are first rewritten as simpler ones, which have buffer forms."""

from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Any

from xdsl.dialects import arith, tensor
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.analysis.effects import first_effect
from mlirnb.dialects import linalg
from mlirnb.ir.elements import integers, mixed, with_dynamic
from mlirnb.ir.types import DYNAMIC, element_of, index, is_tensor, is_unranked, rank_of, shape_of
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _sizes_of_type(b: Builder, value: SSAValue, dynamic: list[SSAValue]) -> list[Size]:
    return with_dynamic(shape_of(value), (Term(b, size) for size in dynamic))


def _generated(b: Builder, sizes: list[Size], block: Block) -> SSAValue:
    *_, terminator = block.ops

    def element() -> Term:
        (value,) = b.copy_body(block, [b.position(d).value for d in range(len(sizes))])
        return b.term(value)

    return b.map([], sizes, terminator.operands[0].type, element)


@pattern(on=["tensor.generate"])
def generate_to_generic(op: Operation, rewriter: Rewriter) -> None:
    """A `linalg.generic` with no inputs, whose body asks where it is."""
    b = Builder(rewriter)
    sizes = _sizes_of_type(b, op.results[0], list(op.operands))
    rewriter.replace_with(op, _generated(b, sizes, op.regions[0].block))


def _coordinates(b: Builder, op: Any, whole: SSAValue, part: SSAValue, at: list[Term]) -> list[Term]:
    """Of a gather or a scatter: where in `whole` the element of `part` that is `at` lies."""
    looked_up = integers(op, "gather_dims" if op.name == "tensor.gather" else "scatter_dims")
    leading = rank_of(op.indices) - 1
    trailing = list(range(rank_of(whole)))
    if rank_of(part) < leading + rank_of(whole):  # The part leaves out the dimensions that are looked up.
        trailing = [d for d in trailing if d not in looked_up]
    coordinates = dict(zip(trailing, at[leading:]))
    for position, d in enumerate(looked_up):
        coordinates[d] = b.extract(op.indices, *at[:leading], position).to(index)
    return [coordinates[d] for d in range(rank_of(whole))]


@pattern(on=["tensor.gather"])
def gather_to_generic(op: Any, rewriter: Rewriter) -> None:
    """Each element looks up its coordinates, and then the source."""
    b = Builder(rewriter)
    looked_up, rank = integers(op, "gather_dims"), rank_of(op.result)
    leading, source_sizes = b.sizes(op.indices)[:-1], b.sizes(op.source)
    if len(leading) + len(source_sizes) == rank:
        trailing = [1 if d in looked_up else size for d, size in enumerate(source_sizes)]
    else:
        trailing = [size for d, size in enumerate(source_sizes) if d not in looked_up]

    def element() -> Term:
        at = [b.position(d) for d in range(rank)]
        return b.extract(op.source, *_coordinates(b, op, op.source, op.result, at))

    rewriter.replace_with(op, b.map([], leading + trailing, element_of(op.result), element))


@pattern(on=["tensor.scatter"])
def scatter_to_loops(op: Any, rewriter: Rewriter) -> None:
    """Each element of the source is inserted at its coordinates."""
    b = Builder(rewriter)
    sizes = b.sizes(op.source)

    def nest(at: list[Term], whole: SSAValue) -> SSAValue:
        if len(at) < len(sizes):
            return b.for_loop(0, sizes[len(at)], 1, lambda i, carried: [nest([*at, i], carried)], [whole])[0]
        place = _coordinates(b, op, whole, op.source, at)
        return b.emit(tensor.InsertOp, b.extract(op.source, *at), whole, *place, result=whole.type).value

    rewriter.replace_with(op, nest([], op.dest))


def _padding_with_effects(b: Builder, op: tensor.PadOp, low: list[Size], sizes: list[Size]) -> SSAValue:
    """The body runs as often as in the pad: once if it ignores its position, and otherwise only for the border."""
    block = op.region.block
    if not any(argument.first_use for argument in block.args):
        (value,) = b.copy_body(block, [])
        return b.filled(sizes, b.term(value))
    inner = b.sizes(op.source)

    def element() -> Term:
        at = [b.position(d) for d in range(len(sizes))]
        within = [i - start for i, start in zip(at, low)]
        is_inside = reduce(and_, ((i >= 0) & (i < size) for i, size in zip(within, inner)))
        return b.term(
            b.choose(
                is_inside,
                lambda: b.extract(op.source, *within).value,
                lambda: b.copy_body(block, b.indices(at))[0],
            )
        )

    return b.map([], sizes, element_of(op.source), element)


@pattern
def pad_to_fill_and_insert(op: tensor.PadOp, rewriter: Rewriter) -> None:
    """Fill a larger tensor with the padding, and insert the source in its middle."""
    b, block = Builder(rewriter), op.region.block
    low = mixed(op, "static_low", map(b.term, op.low))
    high = mixed(op, "static_high", map(b.term, op.high))
    sizes = [size + before + after for size, before, after in zip(b.sizes(op.source), low, high)]
    for d, declared in enumerate(shape_of(op.result)):
        if declared != DYNAMIC:  # Within a loop, a buffer of static size costs nothing.
            sizes[d] = b.require_equal(sizes[d], declared, f"dimension {d} is not padded to {declared}")
    (value,) = list(block.ops)[-1].operands
    is_uniform = block.first_op is block.last_op and value not in block.args
    if is_uniform:
        whole = b.filled(sizes, Term(b, value))
    elif first_effect(op):
        whole = _padding_with_effects(b, op, low, sizes)
    else:
        whole = _generated(b, sizes, block)
    rewriter.replace_with(op, b.cast(b.insert_slice(op.source, whole, low), op.result.type))


@pattern
def concat_to_inserts(op: tensor.ConcatOp, rewriter: Rewriter) -> None:
    """Insert each part into an empty tensor, after the one before it."""
    b, axis = Builder(rewriter), op.dim.value.data
    shapes = [b.sizes(part) for part in op.inputs]
    sizes = []
    for d, (size, *others) in enumerate(zip(*shapes)):
        for other in others:
            size = (
                size + other
                if d == axis
                else b.require_equal(size, other, f"the parts differ in dimension {d}")
            )
        sizes.append(size)
    whole, corner = b.empty(sizes, element_of(op.result)), [0] * len(sizes)
    for number, part in enumerate(op.inputs):
        if number > 0:
            corner[axis] += shapes[number - 1][axis]
        whole = b.insert_slice(part, whole, corner)
    rewriter.replace_with(op, b.cast(whole, op.result.type))


@pattern
def splat_to_fill(op: tensor.SplatOp, rewriter: Rewriter) -> None:
    """One value everywhere is a fill."""
    b = Builder(rewriter)
    sizes = _sizes_of_type(b, op.result, list(op.dynamicSizes))
    rewriter.replace_with(op, b.filled(sizes, b.term(op.input)))


@pattern
def arithmetic_to_generic(op: Operation, rewriter: Rewriter) -> None:
    """An arith or math op on tensors is the same op on each element."""
    if not op.name.startswith(("arith.", "math.", "tensor.bitcast")) or isinstance(op, arith.ConstantOp):
        raise NoMatch("it is not an elementwise arith or math op")
    if is_unranked(op.results[0]):
        raise NoMatch("its tensors are unranked, so the number of loops is unknown")
    b, tensors = Builder(rewriter), list(filter(is_tensor, op.operands))
    sizes = b.sizes(tensors[0])
    scalar_op = arith.BitcastOp if op.name == "tensor.bitcast" else type(op)

    def formula(*elements: Term) -> Sequence[SSAValue]:
        supply = iter(elements)
        operands = [next(supply).value if is_tensor(operand) else operand for operand in op.operands]
        types = list(map(element_of, op.results))
        return b.insert(
            scalar_op.create(operands=operands, result_types=types, properties=op.properties)
        ).results

    outputs = [b.empty(sizes, element_of(result)) for result in op.results]
    maps = [AffineMap.identity(len(sizes))] * len(tensors + outputs)
    results = b.generic_with_maps(tensors, outputs, maps, [linalg.PARALLEL] * len(sizes), formula)
    rewriter.replace_with(op, *map(b.cast, results, op.result_types))


PATTERNS = [
    generate_to_generic,
    gather_to_generic,
    scatter_to_loops,
    pad_to_fill_and_insert,
    concat_to_inserts,
    splat_to_fill,
    arithmetic_to_generic.with_benefit(0),
]
