"""The functions of C's library, and of MLIR's runner, that work on pointers."""

import re
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from xdsl.ir import Operation

from mlirnb.analysis.pointees import measured_type
from mlirnb.dialects.llvm.lowered_types import unranked_descriptor_type
from mlirnb.ir.elements import Array
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.descriptors import descriptor_at, numbers_in_descriptor, view_of
from mlirnb.reference.llvm.encoding import copy, read
from mlirnb.reference.llvm.memory import copy_apart, fill
from mlirnb.reference.llvm.pointers import Pointer
from mlirnb.reference.semantics import Undefined, Unsupported, expect

MALLOC_ALIGNMENT = 16
FORMAT = re.compile(r"%([-+ #0]*\d{0,4}(?:\.\d{0,4})?)(hh|h|ll|l|z|j|t)?(.?)", re.DOTALL)
LENGTHS = {"hh": 8, "h": 16, None: 32}
"""In bits. All others have 64."""


def _aligned_alloc(frame: Frame, op: Operation, alignment: Any, size: Any) -> Any:
    expect(int(alignment).bit_count() == 1 and alignment > 0, f"the alignment {alignment} is no power of two")
    space, element = frame.interpreter.addresses, measured_type(op.operands[-1])
    pointer: Any = space.allocate(int(size) % 2**64, max(int(alignment), MALLOC_ALIGNMENT), op, element)
    frame.leave_unwritten(pointer.allocation.bytes)
    return pointer


def _malloc(frame: Frame, op: Operation, size: Any) -> Pointer:
    return _aligned_alloc(frame, op, MALLOC_ALIGNMENT, size)


def _calloc(frame: Frame, op: Operation, count: Any, size: Any) -> Pointer:
    return frame.interpreter.addresses.allocate(int(count) * int(size) % 2**64, MALLOC_ALIGNMENT, op, None)


def _free(frame: Frame, op: Operation, pointer: Pointer) -> None:
    if (allocation := pointer.allocation) is None and not pointer.offset:
        return
    on_heap = allocation and (allocation.made_by is None or allocation.made_by.name == "llvm.call")
    if not allocation or not on_heap or pointer.offset or not allocation.bytes.flags.writeable:
        raise Undefined(f"it frees {pointer}, which is not what malloc gave")
    expect(allocation.is_live, f"it frees {allocation} a second time")
    frame.interpreter.free(allocation.bytes, op)


def _realloc(frame: Frame, op: Operation, old: Pointer, size: Any) -> Pointer:
    new = _malloc(frame, op, size)
    copy(frame, new, old, min(int(size), old.allocation.bytes.size - old.offset) if old.allocation else 0)
    _free(frame, op, old)
    return new


def _giving_target(function: Callable[..., None]) -> Callable[..., Pointer]:
    def call(frame: Frame, op: Operation, target: Pointer, source: Any, size: Any) -> Pointer:
        function(frame, target, source, int(size) % 2**64)
        return target

    return call


def _elements(frame: Frame, unranked: Pointer, size: int, *, writes: bool) -> Array:
    """Of the memref that an unranked descriptor stands for, with the bytes of each in a last dimension."""
    descriptor = descriptor_at(frame, *read(frame, unranked, unranked_descriptor_type()))
    aligned, offset, sizes, strides = numbers_in_descriptor(frame, descriptor)
    first = aligned + offset * size
    if 0 not in sizes:
        first.reach(size, writes=writes)
    return view_of(first, [*sizes, size], [*(stride * size for stride in strides), 1], np.dtype(np.uint8))


def _copy_memref(frame: Frame, op: Operation, size: Any, source: Pointer, target: Pointer) -> None:
    given, place = (
        _elements(frame, source, int(size), writes=False),
        _elements(frame, target, int(size), writes=True),
    )
    expect(given.shape == place.shape, f"the shapes {given.shape[:-1]} and {place.shape[:-1]} differ")
    frame.put(place, ..., given)


def _string(pointer: Pointer) -> bytes:
    pointer.reach(1)
    text, end, _ = pointer.allocation.bytes[pointer.offset :].tobytes().partition(b"\0")  # pyright: ignore
    expect(bool(end), f"the string at {pointer} does not end")
    return text


def _print(text: str) -> int:
    sys.stdout.write(text)
    return len(text.encode())


def _text(pointer: Pointer) -> str:
    return _string(pointer).decode(errors="replace")


def _printf(frame: Frame, op: Operation, template: Pointer, *arguments: Any) -> int:
    supply = iter(arguments)

    def formatted(match: re.Match[str]) -> str:
        options, length, kind = match.groups()
        if kind == "%":
            return "%"
        if not kind or kind not in "diuxXocsfFeEgG":
            raise Unsupported(f"mlirnb's printf does not know {match[0]}")
        value: Any = next(supply, None)
        expect(value is not None, f"printf has no argument for {match[0]}")
        is_number = type(value) not in (Pointer, tuple) and not np.ndim(value)
        is_float = is_number and np.asarray(value).dtype == np.float64
        is_integer = is_number and np.asarray(value).dtype.kind in "biu"
        fits = type(value) is Pointer if kind == "s" else is_float if kind in "fFeEgG" else is_integer
        expect(fits, f"the argument for {match[0]} has another type")
        return f"%{options}{kind}" % _for_python(value, kind, LENGTHS.get(length, 64))

    return _print(FORMAT.sub(formatted, _text(template)))


def _for_python(value: Any, kind: str, width: int) -> Any:
    if kind == "s":
        return _text(value)
    if kind in "fFeEgG":
        return float(value)
    bias = 2 ** (width - 1) if kind in "di" else 0
    return (int(value) + bias) % (256 if kind == "c" else 2**width) - bias


def _abort(frame: Frame, op: Operation) -> None:
    raise Undefined("the program aborts")


FUNCTIONS: dict[str, tuple[str, Callable[..., Any]]] = {
    "malloc": ("i -> p", _malloc),
    "calloc": ("i i -> p", _calloc),
    "aligned_alloc": ("i i -> p", _aligned_alloc),
    "realloc": ("p i -> p", _realloc),
    "free": ("p -> ", _free),
    "memcpy": ("p p i -> p", _giving_target(copy_apart)),
    "memmove": ("p p i -> p", _giving_target(copy)),
    "memset": ("p i i -> p", _giving_target(fill)),
    "memrefCopy": ("i p p -> ", _copy_memref),
    "strlen": ("p -> i", lambda frame, op, pointer: len(_string(pointer))),
    "puts": ("p -> i", lambda frame, op, pointer: _print(f"{_text(pointer)}\n")),
    "printString": ("p -> ", lambda frame, op, pointer: _print(_text(pointer))),
    "printf": ("p -> i", _printf),
    "abort": (" -> ", _abort),
}
"""Each with its type, in integers and pointers. A declaration may leave out the result."""
PRINTERS = {"puts", "printString", "printf"}
FUNCTIONS |= {
    f"_mlir_memref_to_llvm_{own}": FUNCTIONS[name]
    for own, name in (("alloc", "malloc"), ("aligned_alloc", "aligned_alloc"), ("free", "free"))
}
