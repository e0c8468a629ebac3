"""Moving a cast that forgets sizes past its users, until it meets one that states them, and both go."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import scf, tensor
from xdsl.dialects.builtin import TensorType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.destinations import destination_of
from mlirnb.dialects import linalg
from mlirnb.dialects.common.subviews import mixed_lists
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, compatible, element_of, is_memref, is_tensor, is_unranked, shape_of
from mlirnb.passes.building import Builder
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.canonical.shapes import most_static, says_as_much, without_cast
from mlirnb.passes.canonical.sizes import require_within
from mlirnb.passes.structured.generics import on_operands
from mlirnb.rewrite import NoMatch, Rewriter, pattern

SHAPED_OPERAND = {
    "tensor.extract": 0,
    "tensor.insert": 1,
    "vector.transfer_read": 0,
    "vector.transfer_write": 1,
    "bufferization.materialize_in_destination": 1,
}
"""Of ops that take that operand with any sizes. A result that is a tensor has its type."""


@pattern
def merge_casts(op: tensor.CastOp, rewriter: Rewriter) -> None:
    """A cast to the same type does nothing, and of two in a row the first can go, unless it checks a size."""
    source, result = op.source, op.results[0]
    if source.type != result.type:
        if not isinstance(first := source.owner, tensor.CastOp):
            raise NoMatch(f"it changes the type, and {name_of(source)} is no cast")
        if not (says_as_much(first.source, source) or says_as_much(result, source)):
            raise NoMatch(f"{name_of(source)} checks a size that neither of the other types states")
        source = first.source
        if is_unranked(source) and is_unranked(result) and source.type != result.type:
            raise NoMatch("both ends are unranked")
        if not is_unranked(source) and not is_unranked(result):
            most_static(shape_of(source), shape_of(result))
    rewriter.replace_with(op, Builder(rewriter).cast(source, result.type))


def _stated_shapes(structured: Structured) -> list[Sequence[int]]:
    """Of each operand, with what casts say: one that made it, or for an output, one that alone takes the result."""
    shapes: list[Sequence[int]] = [shape_of(without_cast(x)) for x in structured.operands]
    for position, result in enumerate(structured.op.results, len(structured.inputs)):
        user = result.get_user_of_unique_use()
        if (
            isinstance(user, tensor.CastOp)
            and user.parent is structured.op.parent
            and not is_unranked(user.dest)
        ):
            shapes[position] = most_static(shapes[position], shape_of(user.dest))
    return shapes


def _inferred_shapes(structured: Structured) -> list[Sequence[int]]:
    """A size that one operand gives a loop holds for all that the loop indexes."""
    shapes, loops = _stated_shapes(structured), [DYNAMIC] * len(structured.iterators)
    for loop in range(len(loops)):
        for operand, d in structured.size_sources(loop):
            (loops[loop],) = most_static([loops[loop]], [shapes[operand][d]])
    for position, (x, map_) in enumerate(zip(structured.operands, structured.maps)):
        if is_tensor(x):
            sizes = [loops[s.position] if isinstance(s, AffineDimExpr) else DYNAMIC for s in map_.results]
            shapes[position] = most_static(shapes[position], sizes)
        for subscript, size in zip(map_.results, shapes[position]):
            is_static = DYNAMIC not in (size, *(loops[loop] for loop in subscript.used_dims()))
            ends = (subscript.eval(point, []) for point in ([0] * len(loops), [max(n, 1) - 1 for n in loops]))
            if (
                is_static
                and not isinstance(subscript, AffineDimExpr)
                and not all(0 <= end < size for end in ends)
            ):
                raise NoMatch(f"it would read past {name_of(x)}, which is for the running program to report")
    return shapes


@pattern
def infer_static_shapes(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """Take the operands from before their casts, and give each the static sizes that any of them gives a loop."""
    structured, b = Structured.of(op), Builder(rewriter)
    shapes, sources = _inferred_shapes(structured), list(map(without_cast, op.operands))
    if all(tuple(shape) == tuple(shape_of(x)) for shape, x in zip(shapes, op.operands)) or not _fits(
        op, shapes
    ):
        raise NoMatch("its operands' types say all that is known of their sizes")
    operands = [
        b.cast(x, TensorType(element_of(x), shape)) if is_tensor(x) else x
        for x, shape in zip(sources, shapes)
    ]
    results = on_operands(b, structured, operands).results
    rewriter.replace_with(op, *map(b.cast, results, op.result_types))


def _fits(op: Operation, shapes: Sequence[Sequence[int]]) -> bool:
    """Some named ops want their types dynamic in the same places. Buffers get no casts that would see to it."""
    is_strict = isinstance(op, linalg.TransposeOp | linalg.BroadcastOp | linalg.ReduceOp | linalg.MapOp)
    return not (is_strict and is_memref(op.operands[-1])) or all(DYNAMIC not in shape for shape in shapes)


@pattern(on=list(SHAPED_OPERAND))
def look_through_cast(op: Operation, rewriter: Rewriter) -> None:
    """The cast before this op only forgets sizes, so the op can take what was cast."""
    b, position, holder = Builder(rewriter), SHAPED_OPERAND[op.name], op.parent_op()
    operands, given = list(op.operands), op.operands[position]
    operands[position] = source = without_cast(given)
    if source is given or not is_tensor(given):
        raise NoMatch(f"no cast hides a size of {name_of(given)}")
    if holder is not None and holder.name == "vector.mask" and position:
        raise NoMatch("the mask around it gives the type of its result")
    if op.name == "bufferization.materialize_in_destination":
        if is_unranked(operands[0]) or not compatible(shape_of(without_cast(operands[0])), shape_of(source)):
            raise NoMatch(f"{name_of(operands[0])} is not known to fit {name_of(source)}")
        operands[0] = b.cast(operands[0], source.type)
    if not position:
        rewriter.set_operand(op, position, source)
        return
    new = op.create(
        operands=operands, result_types=[source.type], properties=op.properties, attributes=op.attributes
    )
    rewriter.replace_with(op, b.cast(b.insert(new).results[0], given.type))


def _keeps_its_shape(loop: Any, result: SSAValue, position: int, source: SSAValue) -> bool:
    """Whether each iteration passes on a tensor with the sizes of `source`, which the loop starts with."""
    if destination_of(result) is not None:
        return True
    return says_as_much(without_cast(loop.body.block.last_op.operands[position]), source)


def _retype(b: IndexBuilder, value: SSAValue, type_: Attribute, point: InsertPoint) -> SSAValue:
    """Gives a value another type, and its users a cast to the old one. The inserts of an `scf.forall` need none."""
    old, new = value.type, b.rewriter.replace_value_with_new_type(value, type_)
    uses = [use for use in new.uses if (use.operation.name, use.index) != ("tensor.parallel_insert_slice", 1)]
    cast = b.rewriter.insert(tensor.CastOp.create(operands=[new], result_types=[old]), point)
    for use in uses:
        b.rewriter.set_operand(use.operation, use.index, cast.dest)
    return new


@pattern(on=["scf.for", "scf.forall"])
def carry_static_shape(op: Any, rewriter: Rewriter) -> None:
    """The loop starts with a cast that forgets sizes, and keeps that tensor's shape. So it can carry what was cast."""
    b, block, count = IndexBuilder(rewriter), op.regions[0].block, len(op.results)
    for position, result in enumerate(op.results):
        start, argument = op.operands[position - count], block.args[position - count]
        source = without_cast(start)
        if is_tensor(start) and source.type != start.type and _keeps_its_shape(op, result, position, source):
            break
    else:
        raise NoMatch("it starts no tensor of a fixed shape with a cast that forgets sizes")
    for use in argument.uses:
        if (use.operation.name, use.index) == ("tensor.parallel_insert_slice", 1):
            require_within(mixed_lists(use.operation), source)
    rewriter.set_operand(op, len(op.operands) - count + position, source)
    _retype(b, argument, source.type, InsertPoint.at_start(block))
    _retype(b, result, source.type, InsertPoint.after(op))
    if isinstance(op, scf.ForOp):
        terminator: Any = block.last_op
        with b.before(terminator):
            rewriter.set_operand(terminator, position, b.cast(terminator.operands[position], source.type))
