"""Values as the bytes that hold them in memory."""

from typing import Any

import numpy as np
from xdsl.ir import Attribute

from mlirnb.dialects.llvm.layout import holds_pointers, members_of, offsets_of, size_of, stored_size_of
from mlirnb.dialects.llvm.types import is_aggregate
from mlirnb.ir.elements import Array
from mlirnb.ir.types import bit_width, element_of, is_vector, shape_of
from mlirnb.reference.allocation import zeros
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.pointers import POISON, Allocation, Pointer
from mlirnb.reference.llvm.values import as_scalar, require_room_as_value
from mlirnb.reference.numbers import unsigned, wrapped
from mlirnb.reference.semantics import storage

POINTER_BYTES = 8


def _fills_its_storage(type_: Attribute) -> bool:
    return bit_width(type_) == 8 * storage(type_).itemsize and not storage(type_).hasobject


def to_bytes(frame: Frame, value: Any, type_: Attribute) -> Array:
    """Of a number or a vector. The first lane takes the lowest bits. A byte with any poison in it is poison."""
    lanes, width, undefined = (
        np.asarray(value, storage(type_)).ravel(),
        bit_width(type_),
        frame.undefined(value),
    )
    if _fills_its_storage(type_):
        data = lanes.view(np.uint8)
    else:
        bits = sum(int(lane) << position * width for position, lane in enumerate(unsigned(lanes, type_)))
        data = np.frombuffer(bits.to_bytes(stored_size_of(type_), "little"), np.uint8)
    if undefined is None:
        return data
    return frame.marked(data, np.packbits(np.repeat(undefined, width), bitorder="little") != 0)


def from_bytes(frame: Frame, data: Array, type_: Attribute) -> Any:
    shape, width, undefined = shape_of(type_), bit_width(type_), frame.undefined(data)
    count = shape[0] if shape else 1
    if _fills_its_storage(type_):
        lanes = data.view(storage(type_)).copy()
    else:
        bits = int.from_bytes(data.tobytes(), "little")
        lanes = wrapped(np.array([bits >> position * width for position in range(count)], object), type_)
    if undefined is not None:
        undefined = np.repeat(undefined, 8)[: count * width].reshape(*shape, width).any(-1)
    return frame.marked(as_scalar(lanes.reshape(shape)), undefined)


def _parts(type_: Attribute) -> list[tuple[int, Attribute]]:
    """The offset and type of each member of an aggregate, or of each lane of a vector of pointers."""
    if is_aggregate(type_):
        require_room_as_value(type_)
        return list(zip(offsets_of(type_), members_of(type_)))
    return [(lane * POINTER_BYTES, element_of(type_)) for lane in range(shape_of(type_)[0])]


def _has_parts(type_: Attribute) -> bool:
    return is_aggregate(type_) or (holds_pointers(type_) and is_vector(type_))


def room_for(frame: Frame, type_: Attribute) -> Pointer:
    """Memory of the caller's, in which nothing has been written."""
    frame.leave_unwritten(memory := zeros([size_of(type_)], np.dtype(np.uint8)))
    return Pointer(frame.interpreter.addresses.holding(memory, None, type_), 0)


def read(frame: Frame, pointer: Pointer, type_: Attribute, alignment: int = 1) -> Any:
    data = pointer.reach(stored_size_of(type_), alignment=alignment)
    if _has_parts(type_):
        parts = [read(frame, pointer + offset, part) for offset, part in _parts(type_)]
        return tuple(parts) if is_aggregate(type_) else np.array(parts, object)
    if not holds_pointers(type_):
        return from_bytes(frame, data, type_)
    if frame.undefined(data) is not None:
        return POISON
    address, stored = int.from_bytes(data.tobytes(), "little"), _table(pointer).pointers.get(pointer.offset)
    return stored if stored and stored.address == address else frame.interpreter.addresses.pointer_at(address)


def write(frame: Frame, pointer: Pointer, value: Any, type_: Attribute, alignment: int = 1) -> None:
    place = pointer.reach(stored_size_of(type_), writes=True, alignment=alignment)
    if _has_parts(type_):
        for (offset, part), member in zip(_parts(type_), value):
            write(frame, pointer + offset, member, part)
    elif holds_pointers(type_):
        address = frame.interpreter.addresses.address_of(value)
        data = np.frombuffer(address.to_bytes(POINTER_BYTES, "little"), np.uint8)
        frame.put(place, ..., frame.marked(data, value.is_poison))
        _table(pointer).pointers[pointer.offset] = value
    elif _fills_its_storage(type_) or is_vector(type_) or _table(pointer).element != type_:
        frame.put(place, ..., to_bytes(frame, value, type_))
    else:
        _write_as_memref_does(frame, pointer, value, type_)


def _write_as_memref_does(frame: Frame, pointer: Pointer, value: Any, type_: Attribute) -> None:
    """An i48 in a buffer of them extends its sign into the padding, since NumPy reads all 64 bits."""
    is_wide = storage(type_).hasobject
    data = (
        to_bytes(frame, value, type_) if is_wide else np.asarray(value, storage(type_)).ravel().view(np.uint8)
    )
    frame.put(pointer.reach(data.size, writes=True), ..., frame.marked(data, frame.undefined(value)))


def _table(pointer: Pointer) -> Allocation:
    assert pointer.allocation, "it has been reached already"
    return pointer.allocation


def copy(frame: Frame, target: Pointer, source: Pointer, size: int) -> None:
    """The pointers among the bytes keep their allocations."""
    if not size:
        return
    frame.put(target.reach(size, writes=True), ..., source.reach(size))
    if stored := _table(source).pointers:
        offsets = range(source.offset, source.offset + size) if size < len(stored) else list(stored)
        moved = {at: stored[at] for at in offsets if at in stored and 0 <= at - source.offset < size}
        _table(target).pointers |= {at - source.offset + target.offset: x for at, x in moved.items()}
