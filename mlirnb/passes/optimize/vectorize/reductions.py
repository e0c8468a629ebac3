"""Vector loops for a reduction that runs along its inputs' rows."""

from functools import partial

from xdsl.dialects import vector
from xdsl.dialects.arith import FastMathFlagsAttr
from xdsl.dialects.utils import FastMathFlag
from xdsl.ir import SSAValue

from mlirnb.dialects import linalg
from mlirnb.dialects.combining import identity_of
from mlirnb.ir.types import bit_width, element_of, is_float
from mlirnb.passes.optimize.contraction import combiner_of, count_of
from mlirnb.passes.optimize.generics import View, loops_in
from mlirnb.passes.optimize.ordering import drop_overflow_flags
from mlirnb.passes.optimize.vectorize.group import Group, require_vectorizable, strided_operand
from mlirnb.passes.optimize.vectorize.lanes import At, Lanes, panel_width
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.target.host import registers

KINDS = {
    **{f"{kind}{type_}": kind for kind in ("add", "mul") for type_ in "if"},
    **{f"{kind}i": kind for kind in ("and", "or", "xor")},
    **{name: name for name in "minsi maxsi minui maxui minimumf maximumf minnumf maxnumf".split()},
}
"""The associative ops, with what `vector.reduction` calls each."""
CHAINS = 4
"""Each sum waits for the one before, so several are kept going."""


@pattern
def vectorize_reduction(op: linalg.StructuredOp, rewriter: Rewriter, *, width: int = 0) -> None:
    """Keep a partial result in each lane, and combine the lanes at the end.

    A float sum then rounds in another order.
    """
    view = View.of(op)
    kept = loops_in(view.maps[-1])
    if not (summed := [loop for loop in range(len(view.iterators)) if loop not in kept]):
        raise NoMatch("it does not reduce")
    require_vectorizable(view)
    name = (combiner := combiner_of(view)) and combiner.name.removeprefix("arith.")
    if not combiner or name not in KINDS:
        raise NoMatch("its body does not end by combining a term with the output in an associative op")
    fitting = [
        d for d in summed if not strided_operand(view, d) and not any(panel_width(m, d) for m in view.maps)
    ]
    if not (fitting := [loop for loop in fitting if count_of(view, [loop]) >= 8]):
        raise NoMatch("no reduced loop of 8 iterations or more runs along the rows of all its inputs")
    lane, out = fitting[-1], view.body.args[-1]
    width = width or min(
        CHAINS * registers().bits // bit_width(out), 2 ** (count_of(view, [lane]).bit_length() - 1)
    )
    e = (group := Group.of(view)).bufferize(rewriter)
    drop_overflow_flags(view, rewriter)
    b, lanes, single = e.b, Lanes(e, lane, width), Lanes(e, lane, 0)
    whole = e.size(e.expression(group.sizes[lane]) // width)
    rest, others = (
        e.size(e.expression(whole) * width),
        {loop: group.sizes[loop] for loop in summed if loop != lane},
    )

    def add(using: Lanes, at: At, counter: object, total: SSAValue) -> list[SSAValue]:
        return [using.compute(group.main, {**at, lane: counter * (using.width or 1)}, {out: total})]  # pyright: ignore

    def row(at: At, partials: SSAValue, total: SSAValue) -> list[SSAValue]:
        (partials,) = e.loop(0, whole, f"d{lane}", partial(add, lanes, at), [partials])
        return [partials, *e.loop(rest, group.sizes[lane], f"d{lane}", partial(add, single, at), [total])]

    def element(at: At) -> None:
        first = group.initial(single, at)
        counts_twice = KINDS[name] in ("add", "mul", "xor")
        start = b.constant(identity_of(name, out), out.type).value if counts_twice else first
        partials, total = e.nest(others, at, row, [lanes.spread(start), first])
        flags = {"fastmath": FastMathFlagsAttr([FastMathFlag.REASSOC] if is_float(out) else "none")}
        kind = vector.CombiningKindAttr(vector.CombiningKindFlag(KINDS[name]))
        reduction = vector.ReductionOp.create(
            operands=[partials, total], result_types=[element_of(out)], properties={"kind": kind, **flags}
        )
        group.store(single, at, b.insert(rewriter.derive(reduction, combiner)).results[0])

    e.nest({loop: group.sizes[loop] for loop in kept}, {}, element, independent=True)
    group.replace()
