"""Every structured op, named or generic, has this one encoding."""

from typing import Any

from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr

from mlirnb.dialects import linalg
from mlirnb.symbolic import loops
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.memory import Buffer
from mlirnb.symbolic.ops.linalg.formulas import Formulas, kept_loops
from mlirnb.symbolic.ops.linalg.nest import Nest
from mlirnb.symbolic.ops.linalg.overlap import require_independence
from mlirnb.symbolic.values import NoEncoding, Position, Scalar, Tensor


def _may_race(nest: Nest) -> bool:
    """Whether two iterations of a parallel loop may write one element."""
    kinds = enumerate(nest.structured.iterators)
    parallel = (AffineDimExpr(d) for d, kind in kinds if kind == linalg.PARALLEL and nest.sizes[d].high > 1)
    return any(loop not in map_.results for loop in parallel for map_ in nest.output_maps)


def _as_loops(nest: Nest) -> list[Value]:
    def body(frame: Frame, point: Position, tensors: list[Value]) -> list[Value]:
        elements = nest.yielded(frame, point, nest.loaded(frame, point, tensors or nest.outputs))
        writes = zip(tensors or nest.outputs, nest.output_places(point), elements)
        if tensors:
            return [tensor.with_element(place, element) for tensor, place, element in writes]
        for buffer, place, element in writes:
            frame.store(element, buffer, place)
        return []

    return loops.nest(nest.frame, nest.sizes, nest.outputs if nest.op.results else [], body)


@encoding(*linalg.STRUCTURED)
def structured(frame: Frame, op: Operation, *operands: Value) -> list[Value]:
    nest = Nest(frame, op, operands)
    if not all(isinstance(output, Tensor if op.results else Buffer) for output in nest.outputs):
        raise NoEncoding(f"a {op.name} on both tensors and buffers has no encoding")
    if not frame.side.is_first and _may_race(nest):
        raise NoEncoding(f"the races that a {op.name} may have are not encoded")
    wants_loops = frame.run.strategy.linalg_as_loops and not op.results
    if not nest.outputs or wants_loops or frame.has_effects(op) or (kept := kept_loops(nest)) is None:
        return _as_loops(nest)
    if op.results:
        return Formulas(nest, kept).outputs()
    frame.run.features.add("linalg")
    require_independence(nest, writes_once=len(kept) == len(nest.sizes))
    for buffer, elements in zip(nest.outputs, Formulas(nest, kept).outputs()):
        frame.fill(buffer, elements)
    return []


@encoding("linalg.index")
def index(frame: Frame, op: Any) -> Scalar:
    if frame.point is None:
        raise NoEncoding("a linalg.index has no encoding without its op")
    return Scalar(frame.point[op.dim.value.data])
