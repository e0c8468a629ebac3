"""Structured linalg ops. Each is a formula for one element of each output where it can be, and otherwise its loops."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineConstantExpr, AffineDimExpr

from mlirnb.analysis.structure import captured_by
from mlirnb.dialects import linalg
from mlirnb.dialects.arith import COMBINING_OPS, flags_of
from mlirnb.smt.integers import ZERO, Int
from mlirnb.smt.terms import FALSE, TRUE, all_of
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.loops import nest
from mlirnb.symbolic.memory import Buffer
from mlirnb.symbolic.ops.affine import applied
from mlirnb.symbolic.reductions import reduced
from mlirnb.symbolic.values import (
    NoEncoding,
    Position,
    Scalar,
    Sizes,
    Tensor,
    any_position_in,
    either,
    is_empty,
    same,
)

HARMLESS_FLAGS = {"reassoc", "contract", "arcp", "afn"}


class _Nest:
    """One run of a structured op."""

    def __init__(self, frame: Frame, op: Operation, operands: Sequence[Value]) -> None:
        self.frame, self.operands, self.structured = frame, list(operands), linalg.Structured.of(op)
        self.region, self.maps, self.inputs = op.regions[0], self.structured.maps, len(self.structured.inputs)
        self.outputs = self.operands[self.inputs :]
        self.sizes: Sizes = tuple(map(self._size_of_loop, range(len(self.structured.iterators))))

    def _size_of_loop(self, loop: int) -> Int:
        first, *others = (
            self.operands[operand].sizes[d] for operand, d in self.structured.size_sources(loop)
        )
        self.frame.require(all_of(first.equals(other) for other in others))
        return first

    def _places(self, frame: Frame, point: Position) -> list[Position]:
        return [applied(frame, map_, point) for map_ in self.maps]

    def _loaded(self, frame: Frame, point: Position, operands: Sequence[Value]) -> list[Scalar]:
        pairs = zip(operands, self._places(frame, point))
        return [x if isinstance(x, Scalar) else frame.load(x, place) for x, place in pairs]

    def as_loops(self) -> list[Value]:
        def body(frame: Frame, point: Position, tensors: list[Value]) -> list[Value]:
            outputs = tensors or self.outputs
            elements = self._loaded(frame, point, [*self.operands[: self.inputs], *outputs])
            writes = zip(
                frame.nested(point=point).enter(self.region, elements),
                self._places(frame, point)[self.inputs :],
            )
            return [
                x
                for output, write in zip(outputs, writes)
                if (x := _written(frame, output, *write)) is not None
            ]

        return nest(self.frame, self.sizes, [x for x in self.outputs if isinstance(x, Tensor)], body)

    def may_race(self) -> bool:
        """Whether two iterations of a parallel loop may write one element."""
        loops = enumerate(zip(self.structured.iterators, self.sizes))
        parallel = (
            AffineDimExpr(d) for d, (kind, size) in loops if kind == linalg.PARALLEL and size.high > 1
        )
        return any(loop not in map_.results for loop in parallel for map_ in self.maps[self.inputs :])

    def _kept_loops(self) -> list[int] | None:
        """Those that choose an element of the outputs, if each element is written from one point in them."""
        found = set[frozenset[int]]()
        for map_ in self.maps[self.inputs :]:
            loops = [e.position for e in map_.results if isinstance(e, AffineDimExpr)]
            if len(set(loops)) + sum(isinstance(e, AffineConstantExpr) for e in map_.results) < len(
                map_.results
            ):
                return None
            found.add(frozenset(loops))
        return sorted(found.pop()) if len(found) == 1 else None

    def _combining_op(self, output: int) -> Operation | None:
        """The op in a body of the form `yield out + term`, where the term does not depend on `out`."""
        op = self.structured.body.args[self.inputs + output].get_user_of_unique_use()
        if op is None or op.name not in COMBINING_OPS or flags_of(op) - HARMLESS_FLAGS or op.attributes:
            return None
        is_yielded = self.structured.yielded[output] is op.results[0] and op.results[0].has_one_use()
        return op if is_yielded and "roundingmode" not in op.properties else None

    def _require_independence(self) -> None:
        """That no iteration reads what another writes."""
        others = [(x, map_) for x, map_ in zip(self.operands, self.maps) if isinstance(x, Buffer)]
        captured = [self.frame[x] for x in captured_by(self.structured.op)]
        others += [(x, None) for x in captured if isinstance(x, Buffer)]
        for output, own_map in zip(self.operands[self.inputs :], self.maps[self.inputs :]):
            rest = list(others)
            rest.remove((output, own_map))
            for other, map_ in rest:
                if other.root.name == output.root.name or other.root.may_overlap(output.root):
                    self._require_apart_or_in_place(output, own_map, other, map_)

    def _require_apart_or_in_place(self, output: Buffer, own_map: Any, other: Buffer, map_: Any) -> None:
        may_be_in_place = map_ is not None and len(self._kept_loops() or ()) == len(self.sizes)
        is_input = any(other is x for x in self.operands[: self.inputs])

        def places(frame: Frame, point: Position) -> list[Position]:
            return [x.view.to_whole(applied(frame, m, point)) for x, m in ((output, own_map), (other, map_))]

        def in_place(frame: Frame, point: Position) -> None:
            a, b = places(frame, point)
            frame.require(are_apart | output.root.address(a).equals(other.root.address(b)))

        if other.root.name == output.root.name:
            if (
                not (may_be_in_place and is_input)
                or same(*places(self.frame.nested(FALSE), any_position_in(self.sizes))) is not TRUE
            ):
                raise NoEncoding(f"a {self.structured.op.name} whose buffers may overlap has no encoding")
            return
        are_apart = self.frame.lie_apart(output.root, other.root)
        if may_be_in_place and is_input:
            self.frame.everywhere(self.sizes, in_place)
        else:
            self.frame.require(are_apart | is_empty(self.sizes))

    def as_formulas(self) -> list[Value] | None:
        if (kept := self._kept_loops()) is None or self.frame.has_effects(self.structured.op):
            return None
        if isinstance(self.outputs[0], Buffer):
            self.frame.run.features.add("linalg")
            self._require_independence()
        at_point = self._at_point(kept)
        results = [self._output(number, kept, at_point) for number in range(len(self.outputs))]
        for output, result in zip(self.outputs, results):
            if isinstance(output, Buffer):
                self.frame.fill(output, result)
        return results if self.structured.op.results else []

    def _at_point(self, kept: list[int]) -> Callable[[Position, int], Scalar]:
        """For a point in the kept loops, and the number of an output."""
        inner_loops = [d for d in range(len(self.sizes)) if d not in kept]
        inner_sizes = tuple(self.sizes[d] for d in inner_loops)
        combiners = list(map(self._combining_op, range(len(self.outputs))))

        def joined(outer: Position, inner: Position) -> Position:
            indices = dict(zip([*kept, *inner_loops], [*outer, *inner]))
            return tuple(indices[d] for d in range(len(self.sizes)))

        def iteration(frame: Frame, point: Position) -> Frame:
            frame = frame.nested(point=point)
            frame.follow(self.structured.body, self._loaded(frame, point, self.operands), ())
            return frame

        if not inner_loops or all(combiners):
            at = self.frame.everywhere(self.sizes, iteration)
            if not inner_loops:
                return lambda point, number: at(point)[self.structured.yielded[number]]
            starts = [self.frame.contents(x) for x in self.outputs]

            def total(outer: Position, number: int) -> Scalar:
                op: Any = combiners[number]
                term: SSAValue = next(
                    x for x in op.operands if x is not self.structured.body.args[self.inputs + number]
                )
                frame = self.frame.nested(FALSE)
                start = starts[number][
                    applied(frame, self.maps[self.inputs + number], joined(outer, (ZERO,) * len(inner_loops)))
                ]
                return reduced(
                    self.frame,
                    op.name.removeprefix("arith."),
                    start,
                    inner_sizes,
                    lambda inner: at(joined(outer, inner))[term],
                )

            return total

        def folded(frame: Frame, outer: Position) -> list[Value]:
            def body(inner: Frame, rest: Position, totals: list[Value]) -> list[Value]:
                point = joined(outer, rest)
                elements = self._loaded(inner, point, self.operands)[: self.inputs]
                return inner.nested(point=point).enter(self.region, [*elements, *totals])

            places = self._places(frame.nested(FALSE), joined(outer, (ZERO,) * len(inner_loops)))[
                self.inputs :
            ]
            return nest(
                frame, inner_sizes, [frame.contents(x)[place] for x, place in zip(self.outputs, places)], body
            )

        totals = self.frame.everywhere(tuple(self.sizes[d] for d in kept), folded)
        return lambda point, number: totals(point)[number]

    def _output(self, number: int, kept: list[int], at_point: Callable[[Position, int], Scalar]) -> Tensor:
        old, subscripts = self.frame.contents(self.outputs[number]), self.maps[self.inputs + number].results

        def element(position: Position) -> Scalar:
            indices = {e.position: i for e, i in zip(subscripts, position) if isinstance(e, AffineDimExpr)}
            is_written = all_of(
                i.equals(e.value) for e, i in zip(subscripts, position) if isinstance(e, AffineConstantExpr)
            )
            return either(
                is_written, lambda: at_point(tuple(indices[d] for d in kept), number), lambda: old[position]
            )

        return Tensor(old.sizes, element)


def _written(frame: Frame, output: Value, element: Scalar, place: Position) -> Tensor | None:
    if isinstance(output, Buffer):
        frame.store(element, output, place)
        return None
    return output.with_element(place, element)


@encoding(*linalg.STRUCTURED)
def run_structured(frame: Frame, op: Operation, *operands: Value) -> list[Value]:
    loops = _Nest(frame, op, operands)
    if len(set(map(type, loops.outputs))) != 1 or isinstance(loops.outputs[0], Scalar):
        raise NoEncoding(f"a {op.name} on both tensors and buffers has no encoding")
    if not frame.side.is_first and loops.may_race():
        raise NoEncoding(f"the races that a {op.name} may have are not encoded")
    wants_loops = frame.run.strategy.linalg_as_loops and not op.results
    results = None if wants_loops else loops.as_formulas()
    return loops.as_loops() if results is None else results


@encoding("linalg.index")
def index(frame: Frame, op: Any) -> Scalar:
    if frame.point is None:
        raise NoEncoding("a linalg.index has no encoding without its op")
    return Scalar(frame.point[op.dim.value.data])
