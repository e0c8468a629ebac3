"""The intrinsics that load and store."""

from typing import Any

from llvmlite import ir

from mlirnb.native import llvm
from mlirnb.native.intrinsics.defining import IntrinsicCall, intrinsic, named_last, nothing
from mlirnb.native.intrinsics.pieces import shuffle
from mlirnb.native.numba_types import (
    Pointer,
    element_and_lanes,
    in_memory,
    in_registers,
    size_in_memory,
    value_type,
    width_of,
)


@intrinsic("offset", lambda pointer, _: pointer)
def _offset(call: IntrinsicCall) -> Any:
    """`offset(buffer, i)`: the address of element `i`."""
    return call.builder.gep(call.values[0], [call.values[1]])


def _pointer_to_named(_: Any, named: Any) -> Any:
    return Pointer(element_and_lanes(named.instance_type)[0])


@intrinsic("retyped", _pointer_to_named)
def _retyped(call: IntrinsicCall) -> Any:
    """`retyped(bytes, f32)`: the same address, as that of other elements."""
    return call.builder.bitcast(call.values[0], in_memory(call.result_type.element).as_pointer())


@intrinsic("address_of", lambda _: value_type("i64"))
def _address_of(call: IntrinsicCall) -> Any:
    return call.builder.ptrtoint(call.values[0], llvm.i64)


@intrinsic("move_bytes", nothing)
def _move_bytes(call: IntrinsicCall) -> None:
    """`move_bytes(target, source, count)`. The two may overlap."""
    llvm.call(call.builder, "llvm.memmove.p0.p0.i64", ir.VoidType(), [*call.values, llvm.i1(0)])


@intrinsic("fill_bytes", nothing)
def _fill_bytes(call: IntrinsicCall) -> None:
    """`fill_bytes(target, byte, count)`"""
    llvm.call(call.builder, "llvm.memset.p0.i64", ir.VoidType(), [*call.values, llvm.i1(0)])


@intrinsic("stack", _pointer_to_named)
def _stack(call: IntrinsicCall) -> Any:
    """`stack("16", f32)` is a buffer of zeros, made once however often this is reached."""
    element = in_memory(call.result_type.element)
    type_ = ir.ArrayType(element, int(call.types[0].literal_value))
    slot = llvm.stack_slot(call.builder, ir.Constant(type_, None))
    slot.align = 64
    return call.builder.bitcast(slot, element.as_pointer())


def _address(call: IntrinsicCall, type_: Any, *, inbounds: bool = True) -> Any:
    """Of the element that the first two arguments name, as a pointer to `type_`. With a vector, one for each lane."""
    builder, (pointer, position) = call.builder, call.values[:2]
    lanes = llvm.lanes_of(position)
    if not lanes:
        if call.first_lane:
            steps = size_in_memory(element_and_lanes(type_)[0]) // _size(call)  # The pointer may be to bytes.
            position = builder.add(position, llvm.i64(call.first_lane * steps))
        return builder.bitcast(
            builder.gep(pointer, [position], inbounds), in_memory(*element_and_lanes(type_)).as_pointer()
        )
    start = llvm.splat(builder, builder.ptrtoint(pointer, llvm.i64), lanes)
    addresses = builder.add(start, builder.mul(position, llvm.like(position, _size(call))))
    return builder.inttoptr(addresses, ir.VectorType(pointer.type, lanes))


def _size(call: IntrinsicCall) -> int:
    """Of an element of the buffer, in bytes."""
    return size_in_memory(call.types[0].element)


def _as_loaded(call: IntrinsicCall, value: Any) -> Any:
    element, lanes = element_and_lanes(call.result_type)
    if element == "i1":
        return call.builder.icmp_unsigned("!=", value, llvm.like(value, 0))
    return call.builder.trunc(value, in_registers(element, lanes))


def _as_stored(call: IntrinsicCall) -> Any:
    """The last argument."""
    element, lanes = element_and_lanes(call.types[-1])
    extend = call.builder.zext if width_of(element) == 1 else call.builder.sext
    return extend(call.values[-1], in_memory(element, lanes))


@intrinsic("load", lambda pointer, _, *named: named_last(*named) if named else value_type(pointer.element))
def _load(call: IntrinsicCall) -> Any:
    """`load(buffer, i)`, or `load(buffer, i, f32x16)` for a vector."""
    return _as_loaded(call, call.builder.load(_address(call, call.result_type), align=_size(call)))


def _every_other(call: IntrinsicCall, type_: Any, lanes: int) -> Any:
    """From two whole vectors. They overlap by a lane, so that the second ends with the last element that is wanted."""
    builder, (pointer, start, *_) = call.builder, call.values
    places = (builder.add(start, llvm.i64(2 * call.first_lane + shift)) for shift in (0, lanes - 1))
    halves = [
        builder.load(builder.bitcast(builder.gep(pointer, [x], True), type_.as_pointer()), align=_size(call))
        for x in places
    ]
    return shuffle(builder, halves[0], halves[1], [*range(0, lanes, 2), *range(lanes + 1, 2 * lanes, 2)])


@intrinsic("load_every", named_last)
def _load_every(call: IntrinsicCall) -> Any:
    """`load_every(buffer, i, stride, f32x8)` loads lane by lane, so that LLVM can broadcast a lane from memory."""
    builder, (pointer, start, stride, _) = call.builder, call.values
    element, lanes = element_and_lanes(call.result_type)
    if getattr(call.types[2], "literal_value", None) == 2 and lanes > 2:
        return _as_loaded(call, _every_other(call, in_memory(element, lanes), lanes))
    vector = ir.Constant(in_memory(element, lanes), None)
    for lane in range(lanes):
        position = builder.add(start, builder.mul(stride, llvm.i64(call.first_lane + lane)))
        loaded = builder.load(builder.gep(pointer, [position], True), align=_size(call))
        vector = builder.insert_element(vector, loaded, llvm.i32(lane))
    return _as_loaded(call, vector)


@intrinsic("store", nothing)
def _store(call: IntrinsicCall) -> None:
    """`store(buffer, i, value)`"""
    call.builder.store(_as_stored(call), _address(call, call.types[2]), align=_size(call))


@intrinsic("prefetch", nothing)
def _prefetch(call: IntrinsicCall) -> None:
    """`prefetch(buffer, i)` starts to bring an element into the nearest cache."""
    address = call.builder.bitcast(call.builder.gep(call.values[0], [call.values[1]]), llvm.pointer)
    llvm.call(call.builder, "llvm.prefetch.p0", ir.VoidType(), [address, *map(llvm.i32, (0, 3, 1))])


def _masked(call: IntrinsicCall, contiguous: str, scattered: str, value: Any) -> tuple[str, list[Any]]:
    """The name of LLVM's intrinsic, and its address, alignment and mask."""
    lanes = llvm.lanes_of(call.values[1])
    if lanes:
        name = f"llvm.masked.{scattered}.{llvm.suffix(value.type)}.v{lanes}p0"
    else:
        name = f"llvm.masked.{contiguous}.{llvm.suffix(value.type)}.p0"
    return name, [_address(call, call.types[-1], inbounds=False), llvm.i32(_size(call)), call.values[2]]


@intrinsic("load_lanes", lambda *arguments: arguments[-1])
def _load_lanes(call: IntrinsicCall) -> Any:
    """`load_lanes(buffer, i, mask, otherwise)`. `i` is where the row starts, or a vector of places."""
    otherwise = _as_stored(call)
    name, arguments = _masked(call, "load", "gather", otherwise)
    return _as_loaded(call, llvm.call(call.builder, name, otherwise.type, [*arguments, otherwise]))


@intrinsic("store_lanes", nothing)
def _store_lanes(call: IntrinsicCall) -> None:
    """`store_lanes(buffer, i, mask, vector)`"""
    vector = _as_stored(call)
    name, arguments = _masked(call, "store", "scatter", vector)
    llvm.call(call.builder, name, ir.VoidType(), [vector, *arguments])
