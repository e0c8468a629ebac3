"""Crossing between tensors and buffers while only some ops are converted."""

from collections.abc import Sequence
from functools import cached_property

from xdsl.dialects import bufferization, memref
from xdsl.dialects.builtin import MemRefType, TensorType, UnitAttr, UnrankedMemRefType, UnrankedTensorType
from xdsl.ir import Attribute, Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.aliasing import BRIDGE, is_bridge, underlying
from mlirnb.analysis.ownership import bridge_of, holds_nothing, is_owned_by, may_overwrite
from mlirnb.analysis.snapshots import change_risk
from mlirnb.ir.elements import with_dynamic
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import element_of, has_identity_layout, is_unranked, shape_of
from mlirnb.passes.building import Builder, Size
from mlirnb.passes.building.scalars import Operand, ssa
from mlirnb.rewrite import NoMatch, Rewriter, pattern

UNIT = UnitAttr()


def buffer_type(tensor: SSAValue | Attribute) -> Attribute:
    if is_unranked(tensor):
        return UnrankedMemRefType.from_type(element_of(tensor))
    return MemRefType(element_of(tensor), shape_of(tensor))


def to_buffer(tensor: SSAValue, *, read_only: bool) -> bufferization.ToBufferOp:
    properties = {"read_only": UnitAttr()} if read_only else {}
    op = bufferization.ToBufferOp.create(
        operands=[tensor], result_types=[buffer_type(tensor)], properties=properties
    )
    op.memref.name_hint = "buffer"
    return op


class Bufferizer(Builder):
    """Builds the buffer form of one op."""

    def __init__(self, op: Operation, rewriter: Rewriter, tensors: Sequence[SSAValue] = ()) -> None:
        """`tensors` are those that the op uses in its regions, and not as operands."""
        super().__init__(rewriter)
        self.op, self._tensors = op, dict.fromkeys(filter(bridge_of, (*op.operands, *tensors)))

    @cached_property
    def _disposable(self) -> set[SSAValue]:
        """Decided for all at once, and before the first copy, while the uses are those of the last state."""
        return {x for x in self._tensors if may_overwrite(x, self.op, self.rewriter.precedes)}

    def may_overwrite(self, tensor: SSAValue) -> bool:
        return tensor in self._disposable

    def read(self, tensor: SSAValue) -> SSAValue:
        """A buffer that holds `tensor`, not to be written."""
        if bridge := bridge_of(tensor):
            return bridge.memref
        # Right after the definition, so that it is outside any loop and serves every reader.
        owner = tensor.owner
        point = InsertPoint.at_start(owner) if isinstance(owner, Block) else InsertPoint.after(owner)
        op = point.insert_before
        while isinstance(op, bufferization.ToBufferOp) and op is not self.op:
            if op.tensor is tensor and op.read_only and op.memref.type == buffer_type(tensor):
                return op.memref
            op = op.next_op
        return self.rewriter.insert(to_buffer(tensor, read_only=True), point).memref

    def contiguous(self, tensor: SSAValue) -> SSAValue:
        buffer = self.read(tensor)
        return buffer if has_identity_layout(buffer) or is_unranked(buffer) else self.copy(buffer)

    def write(self, tensor: SSAValue, *, keep_contents: bool = True) -> SSAValue:
        """A buffer to write the op's result into: the tensor's own if nothing else needs that, or else a new one."""
        return self.read(tensor) if self.may_overwrite(tensor) else self.fresh(tensor, keep_contents)

    def fresh(self, tensor: SSAValue, keep_contents: bool = True) -> SSAValue:
        buffer = self.read(tensor)
        if keep_contents and not holds_nothing(tensor):
            return self.copy(buffer)
        return self.allocate(self.sizes(buffer), element_of(buffer))

    def sizes(self, shaped: Operand) -> list[Size]:
        """Those of an allocation are its operands. To ask the buffer would keep it alive."""
        maker = ssa(shaped).owner
        if not isinstance(maker, memref.AllocOp):
            return super().sizes(shaped)
        return with_dynamic(shape_of(maker.memref), map(self.term, maker.dynamic_sizes))

    def copy_into(self, source: SSAValue, target: SSAValue) -> None:
        """`memref.copy` must not overlap, so a part of the same buffer is set aside first."""
        self.insert(
            memref.CopyOp(self.copy(source) if underlying(source) is underlying(target) else source, target)
        )

    def copy(self, buffer: SSAValue) -> SSAValue:
        fresh = self.allocate(self.sizes(buffer), element_of(buffer))
        self.insert(memref.CopyOp(buffer, fresh))
        return fresh

    def as_tensor(self, buffer: SSAValue, *, writable: bool) -> SSAValue:
        element, flags = element_of(buffer), ["restrict", "writable"] if writable else ["restrict"]
        bridge = bufferization.ToTensorOp.create(
            operands=[buffer],
            result_types=[
                UnrankedTensorType(element) if is_unranked(buffer) else TensorType(element, shape_of(buffer))
            ],
            properties=dict.fromkeys(flags, UNIT),
            attributes={BRIDGE: UNIT},
        )
        return self.insert(bridge).tensor

    def is_writable(self, tensor: SSAValue) -> bool:
        """Whether a view of it may be."""
        return is_owned_by(self.op.parent, tensor)

    def finish(self, *buffers: SSAValue, writable: bool = True) -> None:
        """Replaces the op's tensors with `buffers`."""
        self.replace([self.as_tensor(buffer, writable=writable) for buffer in buffers])

    def replace(self, values: Sequence[SSAValue]) -> None:
        """Replaces the op, and erases the bridges that only it used."""
        self.rewriter.replace_with(self.op, *values)
        self.erase_unused_bridges()

    def erase_unused_bridges(self) -> None:
        for tensor in self._tensors:
            if tensor.first_use is None and (bridge := bridge_of(tensor)):
                self.rewriter.erase(bridge)


@pattern
def fold_round_trip(op: bufferization.ToBufferOp, rewriter: Rewriter) -> None:
    """This tensor came from a buffer, so use that: as it is if it is only read or no longer needed, or else a copy."""
    source = op.tensor.owner
    if not isinstance(source, bufferization.ToTensorOp):
        raise NoMatch(f"{name_of(op.tensor)} does not come from a buffer")
    if is_unranked(op.tensor) and not (op.read_only and source.memref.type == op.memref.type):
        raise NoMatch(f"{name_of(op.tensor)} may need a copy, and it is unranked")
    if not is_bridge(source) and (risk := change_risk(source, op)):
        raise NoMatch(risk)
    b = Bufferizer(op, rewriter)
    if op.read_only:
        buffer = source.memref
    elif is_bridge(source):
        # Memory that a loop has lent to its body is not the body's to give away.
        is_ours = op.parent is not None and op.parent.is_ancestor(underlying(source.memref).owner)
        buffer = b.write(op.tensor) if is_ours else b.fresh(op.tensor)
    else:
        buffer = b.copy(source.memref)
    if buffer.type != op.memref.type and not has_identity_layout(buffer):
        buffer = b.copy(buffer)
    b.replace([b.cast(buffer, op.memref.type)])
    if source.parent and not source.tensor.first_use:
        rewriter.erase(source)
