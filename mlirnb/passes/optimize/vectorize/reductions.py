"""Vector loops for a reduction that runs along its inputs' rows."""

from functools import partial

from xdsl.dialects import vector
from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.analysis.indexing_maps import loops_in, reduced_loops
from mlirnb.analysis.reductions import combiner_of
from mlirnb.dialects import linalg
from mlirnb.dialects.arith import COMBINING_OPS
from mlirnb.dialects.common.combining import identity_of, vector_kind
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.types import bit_width, is_float
from mlirnb.passes.building import Builder
from mlirnb.passes.optimize.contraction import count_of, power_of_two_up_to
from mlirnb.passes.optimize.vectorize.group import FusionGroup
from mlirnb.passes.optimize.vectorize.lanes import Lanes, panel_width
from mlirnb.passes.optimize.vectorize.legality import require_vectorizable, strided_operand
from mlirnb.passes.optimize.vectorize.nests import At
from mlirnb.passes.structured.ordering import drop_overflow_flags
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.target.host import registers

ASSOCIATIVE = [name.removeprefix("arith.") for name in COMBINING_OPS]
KINDS = {name: vector_kind(name) for name in ASSOCIATIVE}
"""The associative ops, with what `vector.reduction` calls each."""
CHAINS = 4
"""Each sum waits for the one before, so several are kept going."""


def _loop_along_rows(structured: Structured) -> int:
    """The innermost reduced loop that vectors can take."""
    for loop in reversed(reduced_loops(structured)):
        is_packed = any(panel_width(map_, loop) for map_ in structured.maps)
        if not is_packed and not strided_operand(structured, loop) and count_of(structured, [loop]) >= 8:
            return loop
    raise NoMatch("no reduced loop of 8 iterations or more runs along the rows of all its inputs")


def _start_of_a_lane(b: Builder, combiner: Operation, first: SSAValue) -> SSAValue:
    """A maximum may see the `first` value in every lane, but a sum must count it only once."""
    name = combiner.name.removeprefix("arith.")
    if KINDS[name] in ("add", "mul", "xor"):
        return b.constant(identity_of(name, first), first.type).value
    return first


def _combine_lanes(b: Builder, combiner: Operation, partials: SSAValue, total: SSAValue) -> SSAValue:
    kind = vector.CombiningKindFlag(KINDS[combiner.name.removeprefix("arith.")])
    properties = {
        "kind": vector.CombiningKindAttr(kind),
        "fastmath": FastMathFlagsAttr([FastMathFlag.REASSOC] if is_float(total) else "none"),
    }
    reduction = vector.ReductionOp.create(
        operands=[partials, total], result_types=[total.type], properties=properties
    )
    return b.insert(b.rewriter.derive(reduction, combiner)).results[0]


@pattern
def vectorize_reduction(op: linalg.StructuredOp, rewriter: Rewriter, *, width: int = 0) -> None:
    """Keep a partial result in each lane, and combine the lanes at the end.

    A float sum then rounds in another order.
    """
    structured = Structured.of(op)
    if not reduced_loops(structured):
        raise NoMatch("it does not reduce")
    require_vectorizable(structured)
    combiner = combiner_of(structured)
    if combiner is None or combiner.name.removeprefix("arith.") not in KINDS:
        raise NoMatch("its body does not end by combining a term with the output in an associative op")
    lane, output = _loop_along_rows(structured), structured.body.args[-1]
    width = width or min(
        CHAINS * registers().bits // bit_width(output), power_of_two_up_to(count_of(structured, [lane]))
    )
    group = FusionGroup.of(structured)
    emitter = group.bufferize(rewriter)
    drop_overflow_flags(structured, rewriter)
    lanes, single = Lanes(emitter, lane, width), Lanes(emitter, lane, 0)
    vectors = emitter.size(emitter.expression(group.sizes[lane]) // width)
    rest = emitter.size(emitter.expression(vectors) * width)

    def add(using: Lanes, at: At, iv: AffineExpr, total: SSAValue) -> list[SSAValue]:
        first = iv * width if using is lanes else iv
        return [using.compute(group.main, {**at, lane: first}, {output: total})]

    def row(at: At, partials: SSAValue, total: SSAValue) -> list[SSAValue]:
        (partials,) = emitter.loop(0, vectors, f"d{lane}", partial(add, lanes, at), [partials])
        (total,) = emitter.loop(rest, group.sizes[lane], f"d{lane}", partial(add, single, at), [total])
        return [partials, total]

    def element(at: At) -> None:
        first = group.initial(single, at)
        start = lanes.broadcast(_start_of_a_lane(emitter.b, combiner, first))
        others = {loop: group.sizes[loop] for loop in reduced_loops(structured) if loop != lane}
        partials, total = emitter.nest(others, at, row, [start, first])
        group.store(single, at, _combine_lanes(emitter.b, combiner, partials, total))

    emitter.nest(
        {loop: group.sizes[loop] for loop in loops_in(structured.maps[-1])}, {}, element, independent=True
    )
    group.replace()
