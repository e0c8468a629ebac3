"""On buffers, a formula for each element holds only if no iteration reads what another writes."""

from mlirnb.analysis.structure import captured_by
from mlirnb.smt.terms import TRUE
from mlirnb.symbolic.frame import Frame
from mlirnb.symbolic.memory import Buffer
from mlirnb.symbolic.ops.linalg.nest import Nest
from mlirnb.symbolic.values import NoEncoding, Position, any_position_in, is_empty, same


def _require_apart(nest: Nest, output: Buffer, other: Buffer) -> None:
    if output.root.name == other.root.name:
        raise NoEncoding(f"a {nest.op.name} whose buffers may overlap has no encoding")
    nest.frame.require(nest.frame.lie_apart(output.root, other.root) | is_empty(nest.sizes))


def _require_apart_or_in_place(nest: Nest, output: int, input_: int) -> None:
    """In place, each iteration reads the very element that it writes."""
    written, read = nest.operands[output], nest.operands[input_]

    def places(point: Position) -> tuple[Position, Position]:
        own = nest.places(point)
        return written.view.to_whole(own[output]), read.view.to_whole(own[input_])

    def require_at(frame: Frame, point: Position) -> None:
        a, b = places(point)
        frame.require(are_apart | written.root.address(a).equals(read.root.address(b)))

    if written.root.name != read.root.name:
        are_apart = nest.frame.lie_apart(written.root, read.root)
        nest.frame.everywhere(nest.sizes, require_at)
    elif same(*places(any_position_in(nest.sizes))) is not TRUE:
        _require_apart(nest, written, read)


def require_independence(nest: Nest, *, writes_once: bool) -> None:
    used = [*nest.operands, *(nest.frame[x] for x in captured_by(nest.op))]
    for own, output in enumerate(nest.outputs, len(nest.inputs)):
        for position, other in enumerate(used):
            if position == own or not isinstance(other, Buffer):
                continue
            if other.root.name != output.root.name and not other.root.may_overlap(output.root):
                continue
            if writes_once and position < len(nest.inputs):
                _require_apart_or_in_place(nest, own, position)
            else:
                _require_apart(nest, output, other)
