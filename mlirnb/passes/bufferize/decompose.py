"""Tensor ops that are first rewritten as simpler ones, which have buffer forms."""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add
from typing import Any

from xdsl.dialects import arith, tensor
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.dialects import linalg
from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.types import DYNAMIC, element_of, index, is_tensor, is_unranked, rank_of, shape_of
from mlirnb.passes.building import Builder, Size, Term, copy_body
from mlirnb.rewrite import NoMatch, Rewriter, pattern


def _sizes_of_type(b: Builder, value: SSAValue, dynamic: list[SSAValue]) -> list[Size]:
    supply = iter(dynamic)
    return [Term(b, next(supply)) if size == DYNAMIC else size for size in shape_of(value)]


def _generated(b: Builder, sizes: list[Size], block: Block) -> SSAValue:
    def element() -> Term:
        return Term(b, copy_body(b, block, [b.position(d).value for d in range(len(sizes))])[0])

    return b.map([], sizes, list(block.ops)[-1].operands[0].type, element)


@pattern(on=["tensor.generate"])
def generate_to_generic(op: Operation, rewriter: Rewriter) -> None:
    """A `linalg.generic` with no inputs, whose body asks where it is."""
    b = Builder(rewriter)
    rewriter.replace_with(
        op, _generated(b, _sizes_of_type(b, op.results[0], list(op.operands)), op.regions[0].block)
    )


def _coordinates(b: Builder, op: Any, whole: SSAValue, part: SSAValue, at: list[Term]) -> list[Term]:
    """Of a gather or a scatter: where in `whole` the element of `part` that is `at` lies."""
    dimensions, leading = integers(op, f"{op.name.removeprefix('tensor.')}_dims"), rank_of(op.indices) - 1
    is_reduced = rank_of(part) < leading + rank_of(whole)
    given = dict(
        zip((d for d in range(rank_of(whole)) if not is_reduced or d not in dimensions), at[leading:])
    )
    given |= {
        d: b.extract(op.indices, *at[:leading], position).to(index) for position, d in enumerate(dimensions)
    }
    return [given[d] for d in range(rank_of(whole))]


@pattern(on=["tensor.gather"])
def gather_to_generic(op: Any, rewriter: Rewriter) -> None:
    """Each element looks up its coordinates, and then the source."""
    b, dimensions, rank = Builder(rewriter), integers(op, "gather_dims"), rank_of(op.result)
    leading, sizes = (
        b.sizes(op.indices)[:-1],
        [1 if d in dimensions else n for d, n in enumerate(b.sizes(op.source))],
    )
    sizes = sizes if len(leading + sizes) == rank else [n for d, n in enumerate(sizes) if d not in dimensions]

    def element() -> Term:
        return b.extract(
            op.source, *_coordinates(b, op, op.source, op.result, list(map(b.position, range(rank))))
        )

    rewriter.replace_with(op, b.map([], leading + sizes, element_of(op.result), element))


@pattern(on=["tensor.scatter"])
def scatter_to_loops(op: Any, rewriter: Rewriter) -> None:
    """Each element of the source is inserted at its coordinates."""
    b = Builder(rewriter)
    sizes = b.sizes(op.source)

    def nest(at: list[Term], whole: SSAValue) -> SSAValue:
        if len(at) < len(sizes):
            return b.loop(0, sizes[len(at)], 1, lambda i, carried: [nest([*at, i], carried)], [whole])[0]
        place = _coordinates(b, op, whole, op.source, at)
        return b.emit(tensor.InsertOp, b.extract(op.source, *at), whole, *place, result=whole.type).value

    rewriter.replace_with(op, nest([], op.dest))


@pattern
def pad_to_fill_and_insert(op: tensor.PadOp, rewriter: Rewriter) -> None:
    """Fill a larger tensor with the padding, and insert the source in its middle."""
    b, block = Builder(rewriter), op.region.block
    low, high = (mixed(op, f"static_{side}", map(b.term, getattr(op, side))) for side in ("low", "high"))
    sizes = [size + before + after for size, before, after in zip(b.sizes(op.source), low, high)]
    (value,) = list(block.ops)[-1].operands
    is_uniform = block.first_op is block.last_op and value not in block.args
    whole = b.filled(sizes, Term(b, value)) if is_uniform else _generated(b, sizes, block)
    rewriter.replace_with(op, b.cast(b.insert_slice(op.source, whole, low), op.result.type))


@pattern
def concat_to_inserts(op: tensor.ConcatOp, rewriter: Rewriter) -> None:
    """Insert each part into an empty tensor, after the one before it."""
    b, axis = Builder(rewriter), op.dim.value.data
    shapes = [b.sizes(part) for part in op.inputs]
    sizes = [
        reduce(
            add if d == axis else partial(b.require_equal, message=f"the parts differ in dimension {d}"), own
        )
        for d, own in enumerate(zip(*shapes))
    ]
    whole, corner = b.empty(sizes, element_of(op.result)), [0] * len(sizes)
    for part, shape in zip(op.inputs, shapes):
        whole = b.insert_slice(part, whole, corner)
        if shape is not shapes[-1]:
            corner[axis] += shape[axis]
    rewriter.replace_with(op, b.cast(whole, op.result.type))


@pattern
def splat_to_fill(op: tensor.SplatOp, rewriter: Rewriter) -> None:
    """One value everywhere is a fill."""
    b = Builder(rewriter)
    rewriter.replace_with(
        op, b.filled(_sizes_of_type(b, op.result, list(op.dynamicSizes)), Term(b, op.input))
    )


@pattern
def arithmetic_to_generic(op: Operation, rewriter: Rewriter) -> None:
    """An arith or math op on tensors is the same op on each element."""
    if not op.name.startswith(("arith.", "math.", "tensor.bitcast")) or isinstance(op, arith.ConstantOp):
        raise NoMatch("it is not an elementwise arith or math op")
    if is_unranked(op.results[0]):
        raise NoMatch("its tensors are unranked, so the number of loops is unknown")
    b, tensors = Builder(rewriter), list(filter(is_tensor, op.operands))
    sizes, kind = b.sizes(tensors[0]), arith.BitcastOp if op.name == "tensor.bitcast" else type(op)

    def formula(*elements: Term) -> Sequence[SSAValue]:
        supply = iter(elements)
        operands = [next(supply).value if is_tensor(operand) else operand for operand in op.operands]
        types = list(map(element_of, op.results))
        return b.insert(kind.create(operands=operands, result_types=types, properties=op.properties)).results

    outputs = [b.empty(sizes, element_of(result)) for result in op.results]
    maps = [AffineMap.identity(len(sizes))] * len(tensors + outputs)
    results = b.generic(tensors, outputs, maps, [linalg.PARALLEL] * len(sizes), formula)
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
