"""`convert-linalg-to-std`: each linalg op becomes a call of a library, such as BLAS."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType, MemRefType, StridedLayoutAttr
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg.library import library_name
from mlirnb.dialects.linalg.named import has_its_own_body
from mlirnb.ir.elements import integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import is_tensor
from mlirnb.passes.bufferize.on_demand import bufferize_tiles
from mlirnb.passes.building import Builder
from mlirnb.passes.declarations import declare_once
from mlirnb.rewrite import ConversionPass, NoMatch, Pattern, Rewriter, pattern, register
from mlirnb.rewrite.session import Session

NEVER_IN_THE_NAME = {
    "linalg.transpose": "permutation",
    "linalg.broadcast": "dimensions",
    "linalg.reduce": "dimensions and body",
    "linalg.map": "body",
    "linalg.elementwise": "kind",
    "linalg.contract": "indexing maps",
}


def _lost_in_the_name(op: Operation) -> str | None:
    """What the library could not know from a named op's name and operand types."""
    if op.name in NEVER_IN_THE_NAME:
        return NEVER_IN_THE_NAME[op.name]
    for name in ("strides", "dilations"):
        if name in op.properties and set(integers(op, name)) != {1}:
            return name
    if linalg.NAMED[op.name].maps(op) != linalg.NAMED[op.name].default_maps(op):
        return "indexing maps"
    if "unsigned" in str(op.properties.get("cast")):
        return "unsigned cast"
    return "body" if has_its_own_body(op) else None


def _callee(op: Operation) -> str:
    if isinstance(op, linalg.GenericOp):
        if op.library_call is None or not op.library_call.data:
            raise NoMatch("it has no library_call attribute to name a function")
        return op.library_call.data
    if lost := _lost_in_the_name(op):
        raise NoMatch(f"a library name would not carry its {lost}")
    return library_name(op.name, op.operand_types)


def _with_any_strides(value: SSAValue) -> Attribute:
    type_: Any = value.type
    if not isinstance(type_, MemRefType):
        return type_
    if layout_of(type_) is None:
        raise NoMatch(f"the layout of {name_of(value)} cannot be given as strides")
    layout = StridedLayoutAttr([None] * len(type_.shape), None)
    return MemRefType(type_.element_type, type_.shape, layout, type_.memory_space)


@pattern
def library_call(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """Call a function that does the whole op. Each buffer is cast to dynamic strides, so that it takes any view."""
    if tensors := list(filter(is_tensor, op.operands)):
        raise NoMatch(
            f"{name_of(tensors[0])} is a tensor, and a library works on buffers: run bufferize first"
        )
    name, types = _callee(op), list(map(_with_any_strides, op.operands))
    declare_once(op, rewriter, name, FunctionType.from_lists(types, []), "llvm.emit_c_interface")
    b = Builder(rewriter)
    arguments = [b.cast(operand, type_) for operand, type_ in zip(op.operands, types)]
    rewriter.replace(op, func.CallOp(name, arguments, []))


@register
class ConvertLinalgToStd(ConversionPass):
    """Turns each linalg op on buffers into a `func.call`, and fails if any is left.

    A function that was tiled on tensors is bufferized first.
    """

    name = "convert-linalg-to-std"

    def patterns(self) -> Sequence[Pattern]:
        return [library_call]

    def legality(self, op: Operation) -> bool:
        return not op.name.startswith("linalg.") or isinstance(op, linalg.YieldOp | linalg.IndexOp)

    def run(self, session: Session) -> None:
        bufferize_tiles(session)
        super().run(session)
