"""`convert-linalg-to-loops` and `linalg-generalize-named-ops`."""

from collections.abc import Sequence

from xdsl.dialects import affine, memref
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import copy_names
from mlirnb.ir.types import is_memref, is_tensor
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.rewrite import ConversionPass, GreedyPass, NoMatch, Pattern, Rewriter, pattern, register

COUNTER_NAMES = "ijklmnpqrstuvw"


def checked_loop_sizes(b: Builder, view: linalg.Structured, operands: Sequence[SSAValue]) -> list[Size]:
    """Each loop's trip count. Where several operands give it, they are checked to agree."""
    sizes = []
    for loop in range(len(view.iterators)):
        places = dict.fromkeys((operands[operand], d) for operand, d in view.size_sources(loop))
        size, *others = (b.size(*place) for place in places)
        for other in others:
            b.require_equal(size, other, f"the operands of {view.op.name} differ in the size of loop d{loop}")
        sizes.append(size)
    return sizes


def subscript(b: Builder, expression: AffineExpr, counters: Sequence[Term]) -> SSAValue:
    if isinstance(expression, AffineDimExpr):
        return counters[expression.position].value
    if isinstance(expression, AffineConstantExpr):
        return b.constant(expression.value).value
    used = sorted(expression.used_dims())
    map_ = AffineMap(len(counters), 0, (expression,)).drop_dims([d not in used for d in range(len(counters))])
    return b.insert(affine.ApplyOp([counters[d].value for d in used], AffineMapAttr(map_))).result


def _one_iteration(b: Builder, view: linalg.Structured, counters: Sequence[Term]) -> None:
    indices: dict[AffineExpr, SSAValue] = {}

    def place(position: int) -> list[SSAValue]:
        subscripts = view.maps[position].results
        indices.update({e: subscript(b, e, counters) for e in subscripts if e not in indices})
        return [indices[expression] for expression in subscripts]

    copies: dict[SSAValue, SSAValue] = {}
    for argument, operand in zip(view.body.args, view.operands):
        if not is_memref(operand):
            copies[argument] = operand
        elif argument.first_use:
            copies[argument] = b.insert(memref.LoadOp.get(operand, place(argument.index))).res
    for inner in list(view.body.ops)[:-1]:
        if isinstance(inner, linalg.IndexOp):
            copies[inner.result] = counters[inner.dim.value.data].value
        else:
            copy_names(inner, b.insert(inner.clone(copies)))
    for position, value in enumerate(view.yielded, len(view.inputs)):
        b.insert(memref.StoreOp.get(copies.get(value, value), view.operands[position], place(position)))


@pattern
def linalg_to_loops(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """One loop for each dimension, in the order written. Inside: load the operands, compute the body, store."""
    if tensors := list(filter(is_tensor, op.operands)):
        raise NoMatch(f"{name_of(tensors[0])} is a tensor, and loops need buffers: run bufferize first")
    b, view = Builder(rewriter), linalg.Structured.of(op)
    sizes = checked_loop_sizes(b, view, view.operands)

    def nest(*counters: Term) -> None:
        if (depth := len(counters)) == len(sizes):
            _one_iteration(b, view, counters)
        else:
            b.loop(
                0, sizes[depth], 1, lambda counter: nest(*counters, counter), name=COUNTER_NAMES[depth % 14]
            )

    nest()
    rewriter.erase(op)


@pattern
def generalize(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """A named op is a `linalg.generic` whose indexing maps and body go without saying. This says them."""
    if isinstance(op, linalg.GenericOp):
        raise NoMatch("it is generic already")
    view = linalg.Structured.of(op)
    body = rewriter.move_region_contents_to_new_regions(op.regions[0])
    rewriter.replace(op, linalg.generic_op(view.inputs, view.outputs, view.maps, view.iterators, body))


@register
class ConvertLinalgToLoops(ConversionPass):
    """Turns each linalg op on buffers into a nest of `scf.for` loops."""

    name = "convert-linalg-to-loops"

    def patterns(self) -> Sequence[Pattern]:
        return [linalg_to_loops]

    def legality(self, op: Operation) -> bool:
        return not isinstance(op, linalg.StructuredOp)


@register
class GeneralizeNamedOps(GreedyPass):
    """Turns each named linalg op into a `linalg.generic`."""

    name = "linalg-generalize-named-ops"

    def patterns(self) -> Sequence[Pattern]:
        return [generalize]
