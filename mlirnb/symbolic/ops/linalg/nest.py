"""The loops of a structured op, and what each point in them reads."""

from collections.abc import Sequence

from xdsl.ir import Operation

from mlirnb.dialects import linalg
from mlirnb.smt.integers import Int
from mlirnb.smt.terms import FALSE, all_of
from mlirnb.symbolic.frame import Frame, Value
from mlirnb.symbolic.ops.affine import applied
from mlirnb.symbolic.values import Position, Scalar, Sizes


class Nest:
    def __init__(self, frame: Frame, op: Operation, operands: Sequence[Value]) -> None:
        self.frame, self.op, self.structured = frame, op, linalg.Structured.of(op)
        count = len(self.structured.inputs)
        self.operands, self.inputs, self.outputs = operands, operands[:count], operands[count:]
        self.maps, self.output_maps = self.structured.maps, self.structured.maps[count:]
        self.sizes: Sizes = tuple(map(self._size_of_loop, range(len(self.structured.iterators))))

    def _size_of_loop(self, loop: int) -> Int:
        first, *others = (self.operands[x].sizes[d] for x, d in self.structured.size_sources(loop))
        self.frame.require(all_of(first.equals(other) for other in others))
        return first

    def places(self, point: Position) -> list[Position]:
        """In each operand. It requires nothing of them, which `loaded` does."""
        return [applied(self.frame.nested(FALSE), map_, point) for map_ in self.maps]

    def output_places(self, point: Position) -> list[Position]:
        return self.places(point)[len(self.inputs) :]

    def loaded(self, frame: Frame, point: Position, outputs: Sequence[Value]) -> list[Scalar]:
        """The arguments of the body."""
        pairs = zip([*self.inputs, *outputs], self.maps)
        return [
            x if isinstance(x, Scalar) else frame.load(x, applied(frame, map_, point)) for x, map_ in pairs
        ]

    def yielded(self, frame: Frame, point: Position, arguments: Sequence[Scalar]) -> list[Scalar]:
        return frame.nested(point=point).enter(self.op.regions[0], arguments)
