"""Loops and conditions in kernels. Those that could run long poll for an interrupt."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from math import ceil

from xdsl.dialects import affine, scf
from xdsl.ir import Operation, OpResult, Region, SSAValue

from mlirnb.analysis.cost_model import USUAL_TRIPS, cost_of
from mlirnb.dialects.affine.ops import applied_maps
from mlirnb.dialects.affine.syntax import grouped, parallel_bounds
from mlirnb.dialects.common.combining import combining_op, start_of
from mlirnb.dialects.scf import FORALL_RANGES
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.declaring.properties import REDUCTIONS
from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, is_float
from mlirnb.native.bounds import Linear
from mlirnb.native.bounds.arithmetic import induction_variable
from mlirnb.native.bounds.linear import INDEX_RANGE
from mlirnb.native.emitters.affine import apply_map, evaluate, extreme
from mlirnb.native.indices import Index, add, multiply, operation, subtract
from mlirnb.native.intrinsics.checks import POLL_INTERVAL
from mlirnb.native.limits import NotNative
from mlirnb.native.options import KernelOptions
from mlirnb.native.writer import Writer, emits

SAFE_BOUNDS = (1 - 2**62, 2**62 - 1)
"""Within this, `range` can subtract one bound from the other, and add a step to either."""
FEW_TRIPS = 1024
PARALLEL_LOOPS = ("scf.parallel", "scf.forall", "affine.parallel")
TURNS_PER_THREAD, LEAST_TURN = 32, 20_000
"""Enough turns to even out the threads' loads, each of enough ops to outweigh taking it."""
MOST_CASES = 256


def counted_loop(
    w: Writer, hint: str, start: Index, stop: Index, step: Index, body: Callable[[Index], None]
) -> None:
    """`step` is known, or has been checked, to be positive."""
    most_trips = _most_trips(start, stop, step)
    variable = Index(w.code.name(hint), induction_variable(start.form, stop.form, step.form))
    outer_cost, w.cost = w.cost, 1
    with (
        w.loop(f"for {variable.text} in {_range(start, stop, step)}"),
        w.facts.loop(start.form, stop.form),
    ):
        body(variable)
        is_short = most_trips is not None and most_trips * w.cost <= POLL_INTERVAL
        # A poll would stop LLVM from vectorizing, and one pass over a buffer is over soon enough.
        is_one_pass = w.loops == w.current_loop and w.facts.is_subscript(variable.form)
        if not is_short and not is_one_pass:
            w.poll(min(w.cost, 2 * POLL_INTERVAL))
    if most_trips is None and is_one_pass and w.code.depth > 1:
        cost_per_step = Index.of(ceil(w.cost / max(step.form.range[0], 1)))
        w.poll(multiply(subtract(stop, start), cost_per_step).text)
    if most_trips is not None and (is_short or is_one_pass):
        outer_cost += most_trips * w.cost
    w.cost = outer_cost


def _most_trips(start: Index, stop: Index, step: Index) -> int | None:
    """`None` if they are unknown, and may be many."""
    span = stop.form - start.form
    trips = max(0, ceil(Fraction(span.range[1], max(step.form.range[0], 1))))
    return trips if trips <= FEW_TRIPS or (span.known is not None and step.known) else None


def _range(start: Index, stop: Index, step: Index) -> str:
    if step.known != 1:
        return f"range({start.text}, {stop.text}, {step.text})"
    return f"range({stop.text})" if start.known == 0 else f"range({start.text}, {stop.text})"


def carry(w: Writer, op: Operation, arguments: Sequence[SSAValue], initial: Sequence[SSAValue]) -> list[str]:
    """The variables that a loop carries, set to their first values."""
    names = [
        w.text(value) if _is_spare(w, op, value) else w.new_name(argument)
        for argument, value in zip(arguments, initial)
    ]
    w.assign(names, initial)
    return names


def _is_spare(w: Writer, op: Operation, value: SSAValue) -> bool:
    """A loop goes on in the variable of its first value, if nothing else needs that.

    The variable must be set anew before each run of the loop: in the same block, or by the loop around it.
    """
    outer = op.parent_op()
    is_carried = isinstance(outer, scf.ForOp | affine.ForOp) and value in outer.body.block.args[1:]
    is_fresh = w.has_variable(value) and isinstance(value, OpResult) and value.op.parent is op.parent
    return value.has_one_use() and (is_fresh or (is_carried and op not in w.ops))


def _bind_all(w: Writer, values: Sequence[SSAValue], names: Sequence[str]) -> None:
    """Nothing is known of a variable that a loop assigns."""
    for value, name in zip(values, names):
        w.bind(value, name)


Range = tuple[str, Index, Index, Index]
"""A name for the induction variable, its start, its stop and its step."""


def loop_nest(w: Writer, op: Operation, ranges: Sequence[Range], body: Callable[..., None]) -> None:
    """`body` takes each loop's induction variable, and has a scope of its own."""
    if not ranges:
        with w.scope():
            return body()
    (hint, start, stop, step), *inner = ranges
    if step.form.range[0] <= 0:
        w.check_index(
            op,
            Index(f"subi({step.text}, 1)", Linear.anything()),
            Index.of(INDEX_RANGE[1]),
            lambda less, _: (
                f"the step must be positive, but is {less + 1 if less < INDEX_RANGE[1] else INDEX_RANGE[0]}"
            ),
        )

    def deeper(variable: Index) -> None:
        loop_nest(w, op, inner, partial(body, variable))

    if all(bound.form.fits(SAFE_BOUNDS) for bound in (start, stop, step)):
        return counted_loop(w, hint, start, stop, step, deeper)

    def trip(number: Index) -> None:
        form = induction_variable(start.form, stop.form, step.form)
        deeper(Index(w.temporary(hint, _after_trips(number, start, step)), form))

    return counted_loop(w, "trip", Index.of(0), _trips(w, "cmpi_slt", start, stop, step), Index.of(1), trip)


def _trips(w: Writer, less: str, start: Index, stop: Index, step: Index) -> Index:
    """Of a loop whose bounds may be too far apart for `range`. One with 2**62 of them never ends anyway."""
    count = f"minui(ceildivui(subi({stop.text}, {start.text}), {step.text}), {SAFE_BOUNDS[1]})"
    text = w.temporary("trips", f"select({less}({start.text}, {stop.text}), {count}, 0)")
    return Index(text, Linear.anything((0, SAFE_BOUNDS[1])))


def _after_trips(number: Index, start: Index, step: Index) -> str:
    return f"addi({start.text}, muli({number.text}, {step.text}))"


def is_for_threads(op: Operation, options: KernelOptions) -> bool:
    """If it is a nest by itself. Reductions stay in order, so that results never depend on the threads."""
    is_parallel = op.name in PARALLEL_LOOPS and bool(op.regions[0].block.args) and not op.results
    return options.threads > 1 and is_parallel and not any(map(_may_be_atomic, op.walk()))


def _may_be_atomic(op: Operation) -> bool:
    return op.name in ("memref.atomic_rmw", "func.call", "llvm.call")


def _shared_loop_nest(w: Writer, op: Operation, ranges: Sequence[Range], body: Callable[..., None]) -> None:
    """One loop is cut into blocks, and each block is a turn: the outermost loop that gives enough of them."""
    team = w.form_team(op.regions[0].block.args[0])
    turns, depth = 1, 0
    while True:
        hint, start, stop, step = ranges[depth]
        span = subtract(stop, start).known
        turns *= max(span // step.known, 1) if span is not None and step.known else USUAL_TRIPS
        if turns >= TURNS_PER_THREAD * w.options.threads or depth + 1 == len(ranges):
            break
        depth += 1
    if not (step.form.fits((1, 2**32)) and start.form.fits(SAFE_BOUNDS) and stop.form.fits(SAFE_BOUNDS)):
        turns = 0  # Blocks of one iteration need no arithmetic that could overflow.
    length = max(min(int(LEAST_TURN * turns / cost_of(op, USUAL_TRIPS)), turns // TURNS_PER_THREAD), 1)
    stride = multiply(step, Index.of(length))

    def block(*variables: Index) -> None:
        *outer, first = variables
        with w.code.block(f"if takes_turn({team})"):
            if length == 1:
                return loop_nest(w, op, ranges[depth + 1 :], partial(body, *variables))
            rest = (hint, first, operation("minsi", add(first, stride), stop), step)
            return loop_nest(w, op, [rest, *ranges[depth + 1 :]], partial(body, *outer))

    loop_nest(w, op, [*ranges[:depth], (hint, start, stop, stride)], block)


def bind_induction_variable(w: Writer, argument: SSAValue, variable: Index) -> None:
    if bit_width(argument) == 64:
        w.bind(argument, variable.text, variable.form)
    else:
        w.define(argument, f"trunci({variable.text}, {w.type_name(argument)})", variable.form)


def _loops_of(
    w: Writer,
    op: Operation,
    bounds: Sequence[Sequence[Index]],
    passing: Callable[..., None],
    carried: Sequence[str] = (),
) -> None:
    """Runs the op's body in loops, and hands what it yields to `passing`. `bounds` has starts, stops and steps."""
    block = op.regions[0].block

    def body(*variables: Index) -> None:
        for argument, variable in zip(block.args, variables):
            bind_induction_variable(w, argument, variable)
        _bind_all(w, block.args[len(variables) :], carried)
        passing(w.write_block(block))

    write_loops = _shared_loop_nest if list(w.ops) == [op] and is_for_threads(op, w.options) else loop_nest
    write_loops(w, op, list(zip(map(name_of, block.args), *bounds)), body)


def _for_loop(w: Writer, op: Operation, bounds: Sequence[Index], initial: Sequence[SSAValue]) -> None:
    carried = carry(w, op, op.regions[0].block.args[1:], initial)
    _loops_of(w, op, [[bound] for bound in bounds], partial(w.assign, carried), carried)
    _bind_all(w, op.results, carried)


def _unsigned_for(w: Writer, op: scf.ForOp) -> None:
    """Its bounds may have the sign bit set, so it counts its trips."""
    start, stop, step = (Index(f"extui({w.text(x)}, i64)", Linear.anything()) for x in op.operands[:3])
    w.check(op, f"cmpi_ne({step.text}, 0)", "the step must be positive, but is 0")
    block = op.body.block
    variable, *arguments = block.args
    carried = carry(w, op, arguments, op.iter_args)

    def body(number: Index) -> None:
        w.define(variable, f"trunci({_after_trips(number, start, step)}, {w.type_name(variable)})")
        _bind_all(w, arguments, carried)
        w.assign(carried, w.write_block(block))

    loop_nest(w, op, [("trip", Index.of(0), _trips(w, "cmpi_ult", start, stop, step), Index.of(1))], body)
    _bind_all(w, op.results, carried)


@emits("scf.for")
def scf_for(w: Writer, op: scf.ForOp) -> None:
    if "unsignedCmp" in op.properties:
        return _unsigned_for(w, op)
    return _for_loop(w, op, list(map(w.index, op.operands[:3])), op.iter_args)


@emits("affine.for")
def affine_for(w: Writer, op: affine.ForOp) -> None:
    start, stop = (
        extreme(w, name, apply_map(w, op, *applied))
        for name, applied in zip(("max", "min"), applied_maps(op))
    )
    _for_loop(w, op, [start, stop, Index.of(op.step.value.data)], op.inits)


@emits("scf.parallel")
def scf_parallel(w: Writer, op: scf.ParallelOp) -> None:
    totals = carry(w, op, op.results, op.initVals)

    def reduce_into_totals(terms: Sequence[SSAValue]) -> None:
        for total, term, region in zip(totals, terms, op.body.block.last_op.regions):  # pyright: ignore
            for argument, text in zip(region.block.args, (total, w.text(term))):
                w.define(argument, text)
            w.assign([total], w.write_block(region.block))

    bounds = [list(map(w.index, values)) for values in (op.lowerBound, op.upperBound, op.step)]
    _loops_of(w, op, bounds, reduce_into_totals)
    _bind_all(w, op.results, totals)


@emits("affine.parallel")
def affine_parallel(w: Writer, op: affine.ParallelOp) -> None:
    def bounds(side: str, name: str) -> list[Index]:
        map_, values, sizes = parallel_bounds(op, side, tuple(op.operands))
        return [extreme(w, name, group) for group in grouped(apply_map(w, op, map_, values), sizes)]

    def reduce_into_results(terms: Sequence[SSAValue]) -> None:
        for kind, total, term in zip(kinds, map(w.text, op.results), terms):
            combined = f"{combining_op(kind, term)}({total}, {w.text(term)})"
            w.code.add(f"{total} = {w.text(term) if kind == 'assign' else combined}")

    kinds = [REDUCTIONS[number] for number in integers(op, "reductions")]
    for kind, result in zip(kinds, op.results):
        start = start_of(kind, result)
        w.define(result, f"constant({float(start) if is_float(result) else start}, {w.type_name(result)})")
    steps = list(map(Index.of, integers(op, "steps")))
    _loops_of(w, op, [bounds("lower", "max"), bounds("upper", "min"), steps], reduce_into_results)


@emits("scf.forall")
def scf_forall(w: Writer, op: Operation) -> None:
    if op.results:
        raise NotNative("scf.forall has a native form only on buffers")
    adaptor = adaptor_of(op)
    bounds = [list(map(w.index, mixed(op, name, adaptor[slot]))) for slot, name in FORALL_RANGES.items()]
    _loops_of(w, op, bounds, lambda _: None)


def chained(conditions: Sequence[str]) -> list[str]:
    """A header for each condition, and one for when none holds."""
    if len(conditions) > MOST_CASES:
        raise NotNative(f"Python cannot chain more than {MOST_CASES} cases")
    if not conditions:
        return ["if True"]
    return [f"if {conditions[0]}", *(f"elif {condition}" for condition in conditions[1:]), "else"]


def _branches(w: Writer, op: Operation, conditions: Sequence[str], regions: Sequence[Region]) -> None:
    """The last region is for when no condition holds."""
    results = [w.variable(result) for result in op.results]
    for header, region in zip(chained(conditions), regions):
        if region.blocks:
            with w.code.block(header), w.scope():
                w.assign(results, w.write_block(region.block))


@emits("scf.if")
def scf_if(w: Writer, op: scf.IfOp) -> None:
    _branches(w, op, [w.text(op.cond)], op.regions)


@emits("affine.if")
def affine_if(w: Writer, op: affine.IfOp) -> None:
    set_, values = op.condition.data, list(map(w.index, op.operands))
    tests = (
        f" {c.kind.value} ".join(evaluate(w, op, side, values, set_.num_dims).text for side in (c.lhs, c.rhs))
        for c in set_.constraints
    )
    _branches(w, op, [" and ".join(tests) or "True"], op.regions)


@emits("scf.index_switch")
def index_switch(w: Writer, op: Operation) -> None:
    tests = [f"{w.text(op.operands[0])} == {value}" for value in integers(op, "cases")]
    _branches(w, op, tests, [*op.regions[1:], op.regions[0]])


@contextmanager
def endless_loop(w: Writer) -> Iterator[None]:
    outer_cost, w.cost = w.cost, 1
    with w.loop("while True"):
        yield
        w.poll(min(w.cost, 2 * POLL_INTERVAL))
    w.cost = outer_cost


@emits("scf.while")
def scf_while(w: Writer, op: scf.WhileOp) -> None:
    before, after = op.before_region.block, op.after_region.block
    carried, results = carry(w, op, before.args, op.arguments), list(map(w.new_name, op.results))
    with endless_loop(w), w.scope():
        _bind_all(w, before.args, carried)
        condition, *passed = w.write_block(before)
        w.assign(results, passed)
        with w.code.block(f"if not {w.text(condition)}"):
            w.code.add("break")
        _bind_all(w, after.args, results)
        w.assign(carried, w.write_block(after))
    _bind_all(w, op.results, results)
