"""The text of `dense<…>` and `sparse<…>` constants.

In hexadecimal, an i48 takes six bytes. An i1 takes a bit in MLIR 22 and a byte in MLIR 24, and neither reads the
other's. So we read both, and print i1 as a list however long it is.
"""

import zlib
from math import isnan, prod
from typing import Any

import numpy as np
from xdsl.dialects.builtin import DenseIntOrFPElementsAttr, DenseResourceAttr, IntegerType, StringAttr
from xdsl.printer import Printer

from mlirnb.ir.amendments import print_dense_element
from mlirnb.ir.elements import Sparse, dense_from_bytes
from mlirnb.ir.floats import bits_text
from mlirnb.ir.types import shape_of

LONGEST_LIST = 100
"""More elements than this print in hexadecimal, as in MLIR."""

LONGEST_DISPLAYED = 16
LARGEST_SPARSE = 2**26


def _sizes(element: Any) -> tuple[int, int]:
    """The bytes of one element in xDSL's storage, and in MLIR's hexadecimal."""
    stored = element.compile_time_size
    return stored, (element.bitwidth + 7) // 8 if isinstance(element, IntegerType) else stored


def _is_boolean(element: Any) -> bool:
    return isinstance(element, IntegerType) and element.bitwidth == 1


def _spare_bits(element: Any) -> int:
    """Above an integer of an odd width. xDSL fills them with its sign, and MLIR with zeros."""
    return 8 * element.compile_time_size - element.bitwidth if isinstance(element, IntegerType) else 0


def _truths(data: bytes, count: int) -> Any:
    stored = np.frombuffer(data, np.uint8)
    if len(data) == (count + 7) // 8 and data not in (b"\0", b"\xff"):
        return np.unpackbits(stored, bitorder="little")[:count]
    return stored != 0


def from_hex(type_: Any, text: str) -> DenseIntOrFPElementsAttr:
    """Raises `ValueError` unless `text` holds one element or all of them."""
    if not text.startswith("0x"):
        raise ValueError("a string in a constant must start with 0x")
    data, element, count = bytes.fromhex(text[2:]), type_.element_type, prod(shape_of(type_))
    stored, written = _sizes(element)
    if _is_boolean(element):
        data = _truths(data, count).tobytes()
    if len(data) not in (written, written * count):
        raise ValueError(f"{type_} takes {written * count} bytes, but the constant has {len(data)}")
    if spare := _spare_bits(element):
        padded = np.pad(np.frombuffer(data, np.uint8).reshape(-1, written), [(0, 0), (0, stored - written)])
        data = (padded.view(element.format) << spare >> spare).tobytes()
    return dense_from_bytes(type_, data)


def from_sparse(
    type_: Any, places: list[list[int]], values: DenseIntOrFPElementsAttr, text: str
) -> DenseResourceAttr:
    """`places` holds the indices of each value. Raises `ValueError` if they do not fit."""
    shape, offsets = shape_of(type_), list[int]()
    if prod(shape) > LARGEST_SPARSE:
        raise ValueError(f"a sparse constant may have at most {LARGEST_SPARSE:,} elements")
    strides = [prod(shape[d + 1 :]) for d in range(len(shape))]
    for place in places:
        if not all(0 <= index < size for index, size in zip(place, shape)):
            raise ValueError(f"the index {place} lies outside {type_}")
        offsets.append(sum(index * stride for index, stride in zip(place, strides)))
    sparse = Sparse(text)
    sparse.offsets, sparse.values = np.array(offsets, np.int64), values.data.data
    return DenseResourceAttr(StringAttr(sparse), type_)


def print_sparse(sparse: Sparse, printer: Printer, *, elide: bool) -> None:
    count = len(sparse.offsets)
    if elide and count > LONGEST_DISPLAYED:
        return printer.print_string(f"sparse<…{count} values #{zlib.crc32(sparse.encode()):08x}…>")
    return printer.print_string(f"sparse<{sparse}>")


def _to_hex(attribute: Any) -> str:
    data, (stored, written) = attribute.data.data, _sizes(attribute.type.element_type)
    if spare := _spare_bits(attribute.type.element_type):
        numbers = np.frombuffer(data, f"<u{stored}") << spare >> spare
        data = numbers.view(np.uint8).reshape(-1, stored)[:, :written].tobytes()
    return f'"0x{data.hex().upper()}"'


def _print_lists(attribute: Any, shape: tuple[int, ...], start: int, printer: Printer) -> None:
    """The elements from number `start` on, nested as `shape` says."""
    if shape:
        with printer.in_square_brackets():
            starts = (start + row * prod(shape[1:]) for row in range(shape[0]))
            return printer.print_list(
                starts, lambda first: _print_lists(attribute, shape[1:], first, printer)
            )
    element = attribute.type.element_type
    data = attribute.data.data[start * element.compile_time_size : (start + 1) * element.compile_time_size]
    (value,) = element.unpack(data, 1)
    if isinstance(value, float) and isnan(value):
        return printer.print_string(bits_text(data))
    return print_dense_element(attribute, value, printer)


def print_dense(attribute: Any, printer: Printer, *, elide: bool) -> None:
    data, size, count = attribute.data.data, attribute.type.element_type.compile_time_size, len(attribute)
    if count > 1 and data[:size] == data[size : 2 * size] and data == data[:size] * count:
        count = 1
    printer.print_string("dense<")
    if count == 1 and _is_boolean(attribute.type.element_type):
        printer.print_string("true" if data[0] else "false")
    elif count == 1:
        _print_lists(attribute, (), 0, printer)
    elif elide and count > LONGEST_DISPLAYED:
        # The checksum makes a change of values show in a diff.
        printer.print_string(f"…{count} values #{zlib.crc32(data):08x}…")
    elif count and _is_boolean(attribute.type.element_type):
        truths = np.frombuffer(data, np.uint8).reshape(shape_of(attribute.type)) != 0
        printer.print_string(str(truths.tolist()).lower())
    elif count > LONGEST_LIST:
        printer.print_string(_to_hex(attribute))
    elif count:
        _print_lists(attribute, shape_of(attribute.type), 0, printer)
    printer.print_string(">")
