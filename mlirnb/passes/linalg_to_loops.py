"""`convert-linalg-to-loops` and `linalg-generalize-named-ops`."""

from collections.abc import Callable, Sequence

from xdsl.dialects import memref
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import copy_names
from mlirnb.ir.types import is_memref, is_tensor
from mlirnb.passes.bufferize.on_demand import bufferize_tiles
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.building.induction_variables import induction_variable_name, subscript
from mlirnb.rewrite import ConversionPass, GreedyPass, NoMatch, Pattern, Rewriter, pattern, register
from mlirnb.rewrite.session import Session


def checked_loop_sizes(b: Builder, structured: Structured, operands: Sequence[SSAValue]) -> list[Size]:
    """Each loop's trip count. Where several operands give it, they are checked to agree."""
    sizes = []
    for loop in range(len(structured.iterators)):
        places = dict.fromkeys((operands[operand], d) for operand, d in structured.size_sources(loop))
        size, *others = (b.size(*place) for place in places)
        for other in others:
            b.require_equal(
                size, other, f"the operands of {structured.op.name} differ in the size of loop d{loop}"
            )
        sizes.append(size)
    return sizes


def on_buffers(op: Operation) -> Structured:
    if tensors := list(filter(is_tensor, op.operands)):
        raise NoMatch(f"{name_of(tensors[0])} is a tensor, and loops need buffers: run bufferize first")
    return Structured.of(op)


def one_iteration(
    b: Builder,
    structured: Structured,
    ivs: Sequence[Term],
    load: Callable[..., Operation] = memref.LoadOp.get,
    store: Callable[..., Operation] = memref.StoreOp.get,
) -> None:
    indices: dict[AffineExpr, SSAValue] = {}

    def place(position: int) -> list[SSAValue]:
        subscripts = structured.maps[position].results
        indices.update({e: subscript(b, e, dict(enumerate(ivs))) for e in subscripts if e not in indices})
        return [indices[expression] for expression in subscripts]

    copies: dict[SSAValue, SSAValue] = {}
    for argument, operand in zip(structured.body.args, structured.operands):
        if not is_memref(operand):
            copies[argument] = operand
        elif argument.first_use:
            copies[argument] = b.insert(load(operand, place(argument.index))).results[0]
    for inner in list(structured.body.ops)[:-1]:
        if isinstance(inner, linalg.IndexOp):
            copies[inner.result] = ivs[inner.dim.value.data].value
        else:
            copy_names(inner, b.insert(inner.clone(copies)))
    for position, value in enumerate(structured.yielded, len(structured.inputs)):
        b.insert(store(copies.get(value, value), structured.operands[position], place(position)))


@pattern
def linalg_to_loops(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """One loop for each dimension, in the order written. Inside: load the operands, compute the body, store."""
    b, structured = Builder(rewriter), on_buffers(op)
    sizes = checked_loop_sizes(b, structured, structured.operands)

    def nest(*ivs: Term) -> None:
        depth = len(ivs)
        if depth == len(sizes):
            one_iteration(b, structured, ivs)
        else:
            b.for_loop(0, sizes[depth], 1, lambda iv: nest(*ivs, iv), name=induction_variable_name(depth))

    nest()
    rewriter.erase(op)


@pattern
def generalize(op: linalg.StructuredOp, rewriter: Rewriter) -> Operation:
    """A named op is a `linalg.generic` whose indexing maps and body go without saying. This says them."""
    if isinstance(op, linalg.GenericOp):
        raise NoMatch("it is generic already")
    structured = Structured.of(op)
    body = rewriter.move_region_contents_to_new_regions(op.regions[0])
    generic = linalg.generic_op(
        structured.inputs, structured.outputs, structured.maps, structured.iterators, body
    )
    rewriter.replace(op, generic)
    return generic


@register
class ConvertLinalgToLoops(ConversionPass):
    """Turns each linalg op on buffers into a nest of `scf.for` loops.

    A function that was tiled on tensors is bufferized first.
    """

    name = "convert-linalg-to-loops"

    def patterns(self) -> Sequence[Pattern]:
        return [linalg_to_loops]

    def legality(self, op: Operation) -> bool:
        return not isinstance(op, linalg.StructuredOp)

    def run(self, session: Session) -> None:
        bufferize_tiles(session)
        super().run(session)


@register
class GeneralizeNamedOps(GreedyPass):
    """Turns each named linalg op into a `linalg.generic`."""

    name = "linalg-generalize-named-ops"

    def patterns(self) -> Sequence[Pattern]:
        return [generalize]
