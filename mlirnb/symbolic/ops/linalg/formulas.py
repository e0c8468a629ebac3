"""A structured op as a formula for one element of each output.

The kept loops choose that element. Any others are inner loops, which fold many values into it.
"""

from collections.abc import Callable, Sequence

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr, AffineMap

from mlirnb.dialects.arith import COMBINING_OPS, flags_of
from mlirnb.smt.integers import ZERO
from mlirnb.smt.terms import all_of
from mlirnb.symbolic import loops
from mlirnb.symbolic.frame import Frame, Value
from mlirnb.symbolic.ops.linalg.nest import Nest
from mlirnb.symbolic.reductions import reduced
from mlirnb.symbolic.values import Position, Scalar, Tensor, either
from mlirnb.symbolic.views import interleaved

Element = Callable[[Position, int], Scalar]
"""Takes a point in the kept loops, and the number of an output."""

ONLY_ABOUT_ROUNDING = {"reassoc", "contract", "arcp", "afn"}


def _loops_in(map_: AffineMap) -> frozenset[int] | None:
    """If each subscript is a constant, or a loop of its own."""
    own = {e.position for e in map_.results if isinstance(e, AffineDimExpr)}
    constants = sum(isinstance(e, AffineConstantExpr) for e in map_.results)
    return frozenset(own) if len(own) + constants == len(map_.results) else None


def kept_loops(nest: Nest) -> list[int] | None:
    """`None` unless they are the same for all the outputs."""
    first, *others = set(map(_loops_in, nest.output_maps))
    return None if first is None or others else sorted(first)


def _combining_op(out: SSAValue, yielded: SSAValue) -> Operation | None:
    """The op in a body of the form `yield out + term`, where the term does not depend on `out`."""
    op = out.get_user_of_unique_use()
    if (
        op is None
        or op.name not in COMBINING_OPS
        or yielded is not op.results[0]
        or not yielded.has_one_use()
    ):
        return None
    is_plain = (
        flags_of(op) <= ONLY_ABOUT_ROUNDING and not op.attributes and "roundingmode" not in op.properties
    )
    return op if is_plain else None


class Formulas:
    def __init__(self, nest: Nest, kept: Sequence[int]) -> None:
        self._nest, self._kept = nest, kept
        self._inner_sizes = tuple(size for d, size in enumerate(nest.sizes) if d not in kept)
        self._old = list(map(nest.frame.contents, nest.outputs))
        self._outs = nest.structured.body.args[len(nest.inputs) :]

    def outputs(self) -> list[Tensor]:
        combining = list(filter(None, map(_combining_op, self._outs, self._nest.structured.yielded)))
        if not self._inner_sizes:
            element = self._by_body()
        else:
            element = (
                self._by_reductions(combining) if len(combining) == len(self._outs) else self._by_loops()
            )
        return [self._output(number, element) for number in range(len(self._old))]

    def _output(self, number: int, element: Element) -> Tensor:
        def at(position: Position) -> Scalar:
            pairs = list(zip(self._nest.output_maps[number].results, position))
            point = {e.position: i for e, i in pairs if isinstance(e, AffineDimExpr)}
            is_written = all_of(i.equals(e.value) for e, i in pairs if isinstance(e, AffineConstantExpr))
            outer = tuple(point[d] for d in self._kept)
            return either(is_written, lambda: element(outer, number), lambda: self._old[number][position])

        return Tensor(self._old[number].sizes, at)

    def _iterations(self) -> Callable[[Position], Frame]:
        """The values of the body at each point, if it finds the outputs as they were."""
        nest = self._nest

        def iteration(outer: Frame, point: Position) -> Frame:
            frame = outer.nested(point=point)
            frame.follow(nest.structured.body, nest.loaded(frame, point, self._old), ())
            return frame

        return nest.frame.everywhere(nest.sizes, iteration)

    def _start(self, outer: Position, number: int) -> Scalar:
        first = interleaved(self._kept, outer, [ZERO] * len(self._inner_sizes))
        return self._old[number][self._nest.output_places(first)[number]]

    def _by_body(self) -> Element:
        iteration = self._iterations()
        return lambda point, number: iteration(point)[self._nest.structured.yielded[number]]

    def _by_reductions(self, combining: Sequence[Operation]) -> Element:
        iteration = self._iterations()

        def total(outer: Position, number: int) -> Scalar:
            (term,) = (x for x in combining[number].operands if x is not self._outs[number])

            def term_at(inner: Position) -> Scalar:
                return iteration(interleaved(self._kept, outer, inner))[term]

            kind = combining[number].name.removeprefix("arith.")
            return reduced(self._nest.frame, kind, self._start(outer, number), self._inner_sizes, term_at)

        return total

    def _by_loops(self) -> Element:
        nest = self._nest

        def folded(frame: Frame, outer: Position) -> list[Value]:
            def body(inner: Frame, rest: Position, totals: list[Value]) -> list[Value]:
                point = interleaved(self._kept, outer, rest)
                inputs = nest.loaded(inner, point, self._old)[: len(nest.inputs)]
                return nest.yielded(inner, point, [*inputs, *totals])

            starts = [self._start(outer, number) for number in range(len(self._old))]
            return loops.nest(frame, self._inner_sizes, starts, body)

        totals = nest.frame.everywhere(tuple(nest.sizes[d] for d in self._kept), folded)
        return lambda point, number: totals(point)[number]
