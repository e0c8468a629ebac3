"""The memref and bufferization dialects."""

from typing import Any

from xdsl.ir import Operation

from mlirnb.analysis.aliasing import is_bridge
from mlirnb.dialects.common.combining import combining_op
from mlirnb.ir.declaring.properties import REDUCTIONS
from mlirnb.ir.elements import to_array
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import DYNAMIC, has_identity_layout, is_static, shape_of
from mlirnb.reference.semantics import grouped
from mlirnb.smt.terms import FALSE
from mlirnb.symbolic.frame import Frame, Value, encoding
from mlirnb.symbolic.inputs import any_value
from mlirnb.symbolic.memory import Buffer, Root
from mlirnb.symbolic.numbers import combined
from mlirnb.symbolic.ops import tensors
from mlirnb.symbolic.values import NoEncoding, Scalar, Tensor, same
from mlirnb.symbolic.views import transpose_view


@encoding("memref.alloc", "memref.alloca")
def allocate(frame: Frame, op: Operation, *sizes: Scalar) -> Buffer:
    if len(sizes) > shape_of(op.results[0]).count(DYNAMIC):
        raise NoEncoding(f"a {op.name} whose layout has symbols has no encoding")
    return frame.memory.allocate(op.name, op.results[0].type, tensors.empty(frame, op, *sizes))


@encoding("memref.dealloc")
def deallocate(frame: Frame, op: Operation, buffer: Buffer) -> None:
    if not frame.side.is_first and (
        buffer.root.origin == "global" or buffer.root.name.startswith("memref.alloca")
    ):
        raise NoEncoding("freeing what is not on the heap has no encoding")
    frame.require(buffer.root.writable)
    frame.memory.free(frame.guard, buffer.root)


@encoding("memref.store")
def store(frame: Frame, op: Operation, element: Scalar, buffer: Buffer, *indices: Scalar) -> None:
    frame.store(element, buffer, frame.indices(indices))


@encoding("memref.atomic_rmw")
def atomic_update(frame: Frame, op: Any, value: Scalar, buffer: Buffer, *indices: Scalar) -> Scalar:
    position, kind = frame.indices(indices), REDUCTIONS[op.kind.value.data]
    old = frame.load(buffer, position)
    frame.store(
        value if kind == "assign" else combined(combining_op(kind, op.result), old, value), buffer, position
    )
    return old


@encoding("memref.copy", "bufferization.materialize_in_destination")
def copy(frame: Frame, op: Operation, source: Value, target: Value) -> Value:
    frame.require(same(source.sizes, target.sizes))
    if isinstance(target, Buffer):
        frame.fill(target, frame.contents(source))
    return source


@encoding("memref.cast")
def cast(frame: Frame, op: Operation, buffer: Buffer) -> Buffer:
    source, result = op.operands[0], op.results[0]
    had, claimed = layout_of(source), layout_of(result)
    if has_identity_layout(result):
        is_true = has_identity_layout(source) or (
            is_static(source) and had == layout_of(_as_static(result, source))
        )
    else:
        pairs = (
            zip([had.offset, *had.strides], [claimed.offset, *claimed.strides])
            if had and claimed
            else [(0, 1)]
        )
        is_true = all(new in (None, old) for old, new in pairs)
    if not is_true and not frame.side.is_first:
        raise NoEncoding("a memref.cast that claims more of a layout has no encoding")
    return buffer


def _as_static(typed: Any, like: Any) -> Any:
    return type(typed.type)(typed.type.element_type, shape_of(like))


def _require_contiguous(frame: Frame, op: Operation) -> None:
    """Other strides may not allow the view. Of the first program, that could only make it less defined."""
    if not frame.side.is_first and not has_identity_layout(op.operands[0]):
        raise NoEncoding(f"a {op.name} of a buffer with strides has no encoding")


@encoding("memref.collapse_shape")
def collapse_shape(frame: Frame, op: Operation, buffer: Buffer) -> Buffer:
    _require_contiguous(frame, op)
    return tensors.collapse_shape(frame, op, buffer)


@encoding("memref.reshape")
def reshape(frame: Frame, op: Operation, buffer: Buffer, shape: Buffer) -> Buffer:
    _require_contiguous(frame, op)
    return tensors.reshaped(frame, buffer, frame.indices(frame.contents(shape).elements()))


@encoding("memref.transpose")
def transpose(frame: Frame, op: Any, buffer: Buffer) -> Value:
    return tensors.viewed(
        buffer, transpose_view(buffer.sizes, [e.position for e in op.permutation.data.results])
    )


@encoding("memref.get_global")
def get_global(frame: Frame, op: Any) -> Buffer:
    """A variable may hold anything, since earlier calls may have written to it."""
    definition, type_ = frame.side.find_symbol(op, op.name_), op.results[0].type
    name, value = f"@{definition.sym_name.data}", definition.properties.get("initial_value")
    if definition.constant and (array := to_array(value)) is not None:
        return Buffer.all_of(Root(f"constant {name}", type_, "own", frame.constant(array, type_), FALSE))
    if definition.constant:
        raise NoEncoding(f"the data of {name} is not in the file")
    if name not in frame.run.globals:
        contents = any_value(type_, may_be_poison=True).root.initial
        frame.run.globals[name] = Root(name, type_, "global", contents)
    return Buffer.all_of(frame.run.globals[name])


@encoding("bufferization.alloc_tensor")
def allocate_tensor(frame: Frame, op: Operation, *operands: Value) -> Tensor:
    sizes, original, _ = grouped(op, operands)
    return original[0] if original else tensors.empty(frame, op, *sizes)


@encoding("bufferization.clone")
def clone(frame: Frame, op: Operation, buffer: Buffer) -> Buffer:
    return frame.memory.allocate("memref.alloc", op.results[0].type, frame.contents(buffer))


@encoding("bufferization.to_tensor")
def to_tensor(frame: Frame, op: Operation, buffer: Buffer) -> Tensor:
    if is_bridge(op):
        frame.memory.lent.append(buffer.root)
    return frame.contents(buffer)


@encoding("bufferization.to_buffer")
def to_buffer(frame: Frame, op: Any, tensor: Tensor) -> Buffer:
    kind = "read-only" if op.read_only else "memref.alloc"
    return frame.memory.allocate(kind, op.results[0].type, tensor, writable=not op.read_only)
