"""Calls, branches and loops: func, cf and scf."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Operation, Region, SSAValue

from mlirnb.analysis.aliasing import is_noalias
from mlirnb.dialects.libm import C_NAMES
from mlirnb.dialects.scf import FORALL_RANGES
from mlirnb.ir.elements import integers, mixed, to_array
from mlirnb.ir.types import bit_width, index
from mlirnb.reference.semantics import grouped
from mlirnb.smt.bits import Bits, bit, low_bits
from mlirnb.smt.integers import Int
from mlirnb.smt.terms import TRUE, Bool, any_of
from mlirnb.symbolic.frame import Frame, Jump, Value, encoding
from mlirnb.symbolic.loops import MOST_TRIPS, count_trip, nest, repeated, summarized
from mlirnb.symbolic.numbers import strictly, unsigned
from mlirnb.symbolic.ops import scalars, tensors
from mlirnb.symbolic.values import NoEncoding, Position, Scalar, chosen

MOST_CALLS = 16
"""Within one another."""
OPS_OF_LIBM = {name + suffix: op for op, name in C_NAMES.items() for suffix in ("", "f")}


@encoding("func.call")
def call(frame: Frame, op: Any, *arguments: Value) -> list[Value]:
    if twin := OPS_OF_LIBM.get(frame.c_function(op) or ""):
        return [strictly(scalars.PLAIN[twin], *arguments)]
    callee = frame.side.find_symbol(op, op.callee)
    if callee.is_declaration:
        raise NoEncoding(f"@{callee.sym_name.data} has no body")
    if frame.calls >= MOST_CALLS:
        raise NoEncoding("recursion has no encoding, unless it is short")
    if not frame.side.is_first and any(map(is_noalias, callee.args)):
        raise NoEncoding("a call of a function with llvm.noalias has no encoding")
    return frame.nested(calls=frame.calls + 1, point=None).enter(callee.body, arguments)


def holds(frame: Frame, condition: Scalar) -> Bool:
    return frame.defined(condition).is_true()


encoding("cf.assert")(lambda frame, op, condition: frame.require(holds(frame, condition)))
encoding("cf.br")(lambda frame, op, *arguments: [Jump(TRUE, op.successors[0], arguments)])
encoding("scf.execute_region", "memref.alloca_scope")(lambda frame, op: frame.enter(op.regions[0]))


@encoding("cf.cond_br")
def conditional_branch(frame: Frame, op: Any, condition: Scalar, *arguments: Value) -> list[Jump]:
    is_true, split = holds(frame, condition), len(op.then_arguments)
    return [Jump(is_true, op.then_block, arguments[:split]), Jump(~is_true, op.else_block, arguments[split:])]


def _cases(value: Int | Bits, numbers: Sequence[int]) -> list[Bool]:
    """The default comes first. Of two cases for one number, the first counts."""
    hits = [value.equals(int(number)) for number in numbers]
    return [~any_of(hits), *(hit & ~any_of(hits[:position]) for position, hit in enumerate(hits))]


@encoding("cf.switch")
def switch(frame: Frame, op: Any, flag: Scalar, *_: Value) -> list[Jump]:
    numbers: Any = to_array(op.case_values) if op.case_blocks else ()
    targets = zip([op.default_block, *op.case_blocks], [op.default_operands, *op.case_operand])
    return [
        Jump(condition, block, [frame[x] for x in operands])
        for condition, (block, operands) in zip(_cases(frame.defined(flag), numbers), targets)
    ]


def enter_one(
    frame: Frame, conditions: Sequence[Bool], regions: Sequence[Region], *arguments: Value
) -> list[Value]:
    return frame.branch(
        [
            (condition, lambda inner, region=region: inner.enter(region, arguments))
            for condition, region in zip(conditions, regions)
        ]
    )


@encoding("scf.if")
def if_(frame: Frame, op: Operation, condition: Scalar) -> list[Value]:
    is_true = holds(frame, condition)
    return enter_one(frame, [is_true, ~is_true], op.regions)


@encoding("scf.index_switch")
def index_switch(frame: Frame, op: Operation, value: Scalar) -> list[Value]:
    return enter_one(frame, _cases(frame.defined(value), integers(op, "cases")), op.regions)


def trips(frame: Frame, start: Int, stop: Int, step: Int) -> Int:
    frame.require(step > 0)
    return (stop - start).ceildiv(step).maximum(0)


def _as_type_of(typed: SSAValue, number: Int, *, signed: bool) -> Scalar:
    if typed.type != index:
        return Scalar(low_bits(number, bit_width(typed)))
    return Scalar(number if signed else number.wrapped())


@encoding("scf.for")
def for_(frame: Frame, op: Any, *operands: Value) -> list[Value]:
    signed = "unsignedCmp" not in op.properties

    def read(bound: Scalar) -> Int:
        number = frame.defined(bound)
        if isinstance(number, Bits):
            return number.as_int(signed=signed)
        return number if signed else unsigned(number)

    start, stop, step = map(read, operands[:3])

    def body(inner: Frame, trip: Int, values: list[Value]) -> list[Value]:
        return inner.enter(op.body, [_as_type_of(op.lb, start + trip * step, signed=signed), *values])

    return repeated(frame, trips(frame, start, stop, step), operands[3:], body)


def grid(
    frame: Frame,
    ranges: Sequence[Sequence[Int]],
    initial: Sequence[Value],
    body: Callable[[Frame, list[Scalar], list[Value]], list[Value]],
) -> list[Value]:
    """`ranges` are the starts, the stops and the steps."""
    starts, _, steps = ranges

    def at(inner: Frame, point: Position, values: list[Value]) -> list[Value]:
        return body(inner, [Scalar(start + i * step) for start, i, step in zip(starts, point, steps)], values)

    return nest(frame, tuple(trips(frame, *range_) for range_ in zip(*ranges)), initial, at, is_parallel=True)


@encoding("scf.parallel")
def parallel(frame: Frame, op: Any, *operands: Value) -> list[Value]:
    *bounds, initial = grouped(op, operands)

    def body(inner: Frame, point: list[Scalar], totals: list[Value]) -> list[Value]:
        steps = zip(op.body.block.last_op.regions, totals, inner.enter(op.body, point))
        return [inner.enter(region, pair)[0] for region, *pair in steps]

    return grid(frame, list(map(frame.indices, bounds)), initial, body)


@encoding("scf.forall")
def forall(frame: Frame, op: Any, *operands: Value) -> list[Value]:
    *dynamic, initial = grouped(op, operands)
    ranges = [frame.indices(mixed(op, name, values)) for name, values in zip(FORALL_RANGES.values(), dynamic)]
    block = op.regions[0].block

    def body(outer: Frame, point: list[Scalar], outputs: list[Value]) -> list[Value]:
        written, inner = dict(zip(block.args[len(point) :], outputs)), outer.nested()
        inner.follow(block, [*point, *initial], ())
        for insertion in block.last_op.regions[0].ops:
            part, _, *place = (inner[x] for x in insertion.operands)
            whole = insertion.operands[1]
            written[whole] = tensors.insert_slice(inner, insertion, part, written[whole], *place)
        return list(written.values())

    return grid(frame, ranges, initial, body)


def while_loop(
    frame: Frame,
    initial: Sequence[Value],
    before: Callable[[Frame, list[Value]], tuple[Bool, list[Value]]],
    after: Region,
) -> list[Value]:
    """`before` gives whether to go on, and the values to go on or to end with."""

    def trip(inner: Frame, _: Int, values: list[Value]) -> list[Value]:
        goes_on, forwarded = before(inner, values)
        following = inner.nested(goes_on).enter(after, forwarded)
        return [
            *(chosen(goes_on, *pair) for pair in zip(following, values)),
            Scalar(bit(goes_on)),
            *forwarded,
        ]

    def unrolled(inner: Frame, values: list[Value], done: int) -> list[Value]:
        count_trip(inner)
        goes_on, forwarded = before(inner, values)
        bound = frame.run.strategy.bound
        if goes_on.known is None and bound is not None and done >= bound:
            frame.run.assumptions.append(inner.guard.implies(~goes_on))
            return forwarded
        if done > MOST_TRIPS or (goes_on.known is None and bound is None):
            raise NoEncoding("a while loop has no constant count of trips")
        return inner.branch(
            [
                (goes_on, lambda again: unrolled(again, again.enter(after, forwarded), done + 1)),
                (~goes_on, lambda _: forwarded),
            ]
        )

    if frame.run.strategy.unrolls:
        return unrolled(frame, list(initial), 0)
    return summarized(frame, None, list(initial), trip)[len(initial) + 1 :]


@encoding("scf.while")
def while_(frame: Frame, op: Any, *initial: Value) -> list[Value]:
    def before(inner: Frame, values: list[Value]) -> tuple[Bool, list[Value]]:
        condition, *forwarded = inner.enter(op.before_region, values)
        return holds(inner, condition), forwarded

    return while_loop(frame, initial, before, op.after_region)
