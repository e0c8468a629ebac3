"""Loops and conditions in kernels. Those that could run long poll for an interrupt."""

from collections.abc import Callable, Sequence

from xdsl.dialects import scf
from xdsl.ir import Block, Operation, SSAValue

from mlirnb.dialects.types import bit_width
from mlirnb.ir.names import name_of
from mlirnb.native.bounds import Linear
from mlirnb.native.intrinsics import POLL_INTERVAL
from mlirnb.native.writer import Index, Writer, emits

SAFE_BOUNDS = (-(2**62), 2**62)
"""Within this, `range` can subtract one bound from the other."""


def counted_loop(
    w: Writer, hint: str, start: Index, stop: Index, step: Index, body: Callable[[Index], None]
) -> None:
    """`step` is known to be positive."""
    bounds = [start.known, stop.known, step.known]
    known = range(*bounds) if None not in bounds else None  # pyright: ignore
    trips = None if known is None else max(0, -((known.start - known.stop) // known.step))
    last = stop.form - 1 if known is None or not trips else Linear(known[-1])
    counter = Index(w.code.name(hint), Linear.between([start.form], [last]))
    w.loops += 1
    outer_work, w.work, own_number = w.work, 1, w.loops
    with w.code.block(f"for {counter.text} in {_range(start, stop, step)}"):
        body(counter)
        is_short = trips is not None and trips * w.work <= POLL_INTERVAL
        # A poll would stop LLVM from vectorizing, and one pass over a buffer is over soon enough.
        is_one_pass = w.loops == own_number and counter.form.terms.keys() <= w.subscripts
        if not is_short and not is_one_pass:
            w.code.add(f"poll({min(w.work, 2 * POLL_INTERVAL)})")
    if trips is None and is_one_pass and w.code.depth > 1:
        w.code.add(f"poll(muli(subi({stop.text}, {start.text}), {w.work}))")
    w.work = outer_work + (trips * w.work if trips is not None and (is_short or is_one_pass) else 0)


def _range(start: Index, stop: Index, step: Index) -> str:
    arguments = [start, stop, step] if step.known != 1 else [start, stop] if start.known != 0 else [stop]
    return f"range({', '.join(argument.text for argument in arguments)})"


def carry(w: Writer, arguments: Sequence[SSAValue], initial: Sequence[SSAValue]) -> list[str]:
    names = [w.variable(argument) for argument in arguments]
    w.assign(names, initial)
    return names


def for_loop(
    w: Writer, op: Operation, start: Index, stop: Index, step: Index, initial: Sequence[SSAValue]
) -> None:
    block: Block = op.regions[0].block
    induction, *arguments = block.args
    if step.form.range[0] <= 0:
        w.check_index(
            op,
            _less_one(step),
            Index.of(SAFE_BOUNDS[1]),
            lambda less, _: f"the step must be positive, but is {less + 1}",
        )
    for bound in (start, stop):
        if not bound.form.fits(SAFE_BOUNDS):
            inside = f"andi({bound.text} >= {SAFE_BOUNDS[0]}, {bound.text} <= {SAFE_BOUNDS[1]})"
            w.check(op, inside, "a bound of the loop lies beyond 2**62")
    carried = carry(w, arguments, initial)

    def body(counter: Index) -> None:
        w.texts[induction], w.forms[induction] = counter.text, counter.form
        if bit_width(induction) != 64:
            w.define(induction, f"trunci({counter.text}, {w.type_name(induction)})")
        w.assign(carried, w.write_block(block))

    counted_loop(w, name_of(induction), start, stop, step, body)
    w.texts.update(zip(op.results, carried))


def _less_one(step: Index) -> Index:
    return Index(f"subi({step.text}, 1)", Linear.between((), ()))


@emits("scf.for")
def scf_for(w: Writer, op: scf.ForOp) -> None:
    for_loop(w, op, w.index(op.lb), w.index(op.ub), w.index(op.step), op.iter_args)


def branches(w: Writer, op: Operation, condition: str) -> None:
    results = [w.variable(result) for result in op.results]
    for header, region in zip((f"if {condition}", "else"), op.regions):
        if region.blocks:
            with w.code.block(header):
                w.assign(results, w.write_block(region.block))


@emits("scf.if")
def scf_if(w: Writer, op: scf.IfOp) -> None:
    branches(w, op, w.text(op.cond))


@emits("scf.while")
def scf_while(w: Writer, op: scf.WhileOp) -> None:
    before, after = op.before_region.block, op.after_region.block
    carried, results = carry(w, before.args, op.arguments), [w.variable(result) for result in op.results]
    w.loops += 1
    outer_work, w.work = w.work, 1
    with w.code.block("while True"):
        condition, *passed = w.write_block(before)
        w.assign(results, passed)
        with w.code.block(f"if not {w.text(condition)}"):
            w.code.add("break")
        w.texts.update(zip(after.args, results))
        w.assign(carried, w.write_block(after))
        w.code.add(f"poll({min(w.work, 2 * POLL_INTERVAL)})")
    w.work = outer_work
