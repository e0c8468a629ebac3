"""The text of `dense<…>` constants. In hexadecimal, MLIR packs i1 as bits and i48 as six bytes."""

import zlib
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects.builtin import BytesAttr, DenseIntOrFPElementsAttr, IntegerType
from xdsl.printer import Printer

from mlirnb.dialects.elements import dense_from_bytes
from mlirnb.dialects.types import shape_of

LONGEST_LIST = 100
"""More elements than this print in hexadecimal, as in MLIR."""

LONGEST_DISPLAYED = 16
LARGEST_SPARSE = 2**26


def _sizes(element: Any) -> tuple[int, int]:
    """The bytes of one element in xDSL's storage, and in MLIR's hexadecimal."""
    stored = element.compile_time_size
    return stored, (element.bitwidth + 7) // 8 if isinstance(element, IntegerType) else stored


def from_hex(type_: Any, text: str) -> DenseIntOrFPElementsAttr:
    """Raises `ValueError` unless `text` holds one element or all of them."""
    if not text.startswith("0x"):
        raise ValueError("a string in a dense constant must start with 0x")
    data, element, count = bytes.fromhex(text[2:]), type_.element_type, prod(shape_of(type_))
    stored, written = _sizes(element)
    if element == IntegerType(1) and len(data) in (1, (count + 7) // 8):
        bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little")
        data = (bits[: 1 if data in (b"\0", b"\xff") else count] * 255).tobytes()
    if len(data) not in (written, written * count):
        raise ValueError(f"{type_} takes {written * count} bytes, but the constant has {len(data)}")
    if stored != written:
        padded = np.pad(np.frombuffer(data, np.uint8).reshape(-1, written), [(0, 0), (stored - written, 0)])
        data = (padded.view(element.format) >> 8 * (stored - written)).tobytes()
    return dense_from_bytes(type_, data)


class _Sparse(bytes):
    """Every element of a `sparse<…>` constant, along with its text."""

    text: str


def from_sparse(type_: Any, places: list[int], values: bytes, text: str) -> DenseIntOrFPElementsAttr:
    """`places` holds the indices of each value in turn. Raises `ValueError` if they do not fit."""
    shape, size = shape_of(type_), type_.element_type.compile_time_size
    if prod(shape) > LARGEST_SPARSE:
        raise ValueError(f"a sparse constant may have at most {LARGEST_SPARSE:,} elements")
    elements = np.zeros(prod(shape), f"V{size}")
    indices = np.reshape(
        np.array(places * len(shape) if len(places) == 1 else places, int), (-1, len(shape) or 1)
    )
    elements[np.ravel_multi_index(tuple(indices.T), shape or (1,))] = np.frombuffer(values, elements.dtype)
    (data := _Sparse(elements.tobytes())).text = text
    return DenseIntOrFPElementsAttr(type_, BytesAttr(data))


def _to_hex(attribute: Any) -> str:
    data, (stored, written) = attribute.data.data, _sizes(attribute.type.element_type)
    if attribute.type.element_type == IntegerType(1):
        data = np.packbits(np.frombuffer(data, np.uint8) != 0, bitorder="little").tobytes()
    elif stored != written:
        data = np.frombuffer(data, np.uint8).reshape(-1, stored)[:, :written].tobytes()
    return f'"0x{data.hex().upper()}"'


def print_dense(attribute: Any, printer: Printer, *, elide: bool) -> None:
    data, size, count = attribute.data.data, attribute.type.element_type.compile_time_size, len(attribute)
    if isinstance(data, _Sparse):
        return printer.print_string(f"sparse<{data.text}>")
    if count > 1 and data[:size] == data[size : 2 * size] and data == data[:size] * count:
        count = 1
    printer.print_string("dense<")
    if count == 1:
        attribute._print_one_elem(attribute.type.element_type.unpack(data[:size], 1)[0], printer)
    elif elide and count > LONGEST_DISPLAYED:
        # The checksum makes a change of values show in a diff.
        printer.print_string(f"…{count} values #{zlib.crc32(data):08x}…")
    elif count > LONGEST_LIST:
        printer.print_string(_to_hex(attribute))
    elif count:
        attribute._print_dense_list(attribute.get_values(), attribute.get_shape(), printer)
    return printer.print_string(">")
