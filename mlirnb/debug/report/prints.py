"""Ops that print a value exactly. `vector.print` gives a float six digits, so its bits follow it."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import DYNAMIC_INDEX, IntegerType, MemRefType, TensorType, f32, i64

from mlirnb.debug.report.writing import Writer, Written
from mlirnb.ir.printer import attribute_text
from mlirnb.ir.types import (
    bit_width,
    element_of,
    index,
    is_float,
    is_memref,
    is_tensor,
    is_unranked,
    shape_of,
    with_element,
)

Places = Sequence[Sequence[int]]


def _put(writer: Writer, value: Written) -> None:
    writer.lines.append(f"vector.print {value.typed} punctuation <no_punctuation>")


def _number(writer: Writer, value: Written) -> None:
    """A scalar or a vector. MLIR's runner has no way to print an f8 or an i128."""
    type_, width = value.type, bit_width(value.type)
    if is_float(type_):
        if width >= 16:
            _put(writer, value if width >= 32 else writer.cast("arith.extf", value, with_element(type_, f32)))
        writer.say(" bits=" if width >= 16 else "bits=")
        bits = writer.cast("arith.bitcast", value, with_element(type_, IntegerType(width)))
        _put(writer, writer.cast("arith.extui", bits, with_element(type_, i64)))
    elif width > 64:
        for shift in reversed(range(64, width, 64)):
            amount = writer.define(type_, f"arith.constant {shift} :")
            _put(
                writer,
                writer.cast("arith.trunci", writer.define(type_, f"arith.shrui {value}, {amount} :"), i64),
            )
            writer.say(":")
        _put(writer, writer.cast("arith.trunci", value, i64))
    elif element_of(type_) == index:
        _put(writer, writer.cast("arith.index_cast", value, with_element(type_, i64)))
    else:
        _put(writer, value)


def _element(writer: Writer, value: Written, indices: Sequence[Written]) -> Written:
    if not (is_tensor(value.type) or is_memref(value.type)):
        return value
    op, element = (
        "tensor.extract" if is_tensor(value.type) else "memref.load",
        writer.fresh(element_of(value.type)),
    )
    writer.lines.append(
        f"{element} = {op} {value}[{', '.join(map(str, indices))}] : {attribute_text(value.type)}"
    )
    return element


def _sizes(writer: Writer, value: Written) -> list[Written]:
    sizes = []
    for dimension, size in enumerate(
        shape_of(value.type) if is_tensor(value.type) or is_memref(value.type) else ()
    ):
        sizes.append(writer.fresh(index) if size == DYNAMIC_INDEX else writer.index(size))
        if size == DYNAMIC_INDEX:
            place = f"{value}, {writer.index(dimension)} : {attribute_text(value.type)}"
            writer.lines.append(f"{sizes[-1]} = {value.type.name}.dim {place}")
    return sizes


def _rows(writer: Writer, value: Written, sizes: Sequence[Written], indices: Sequence[Written] = ()) -> None:
    if not sizes:
        return _number(writer, _element(writer, value, indices))
    if len(sizes) == 1:
        writer.say("\n")
    with writer.loop(sizes[0]) as counter:
        if len(sizes) == 1:
            writer.say("  ")
        return _rows(writer, value, sizes[1:], [*indices, counter])


def _ranked(writer: Writer, value: Written, rank: int) -> Written:
    type_: Any = value.type
    if not is_unranked(type_):
        return value
    kind = TensorType if is_tensor(type_) else MemRefType
    return writer.cast(f"{kind.name}.cast", value, kind(type_.element_type, [DYNAMIC_INDEX] * rank))


def write_print(writer: Writer, title: str, value: Written, rank: int, places: Places | None = None) -> None:
    """Every element, or those at `places`. The title has the sizes, if any is dynamic."""
    value = _ranked(writer, value, rank)
    sizes = _sizes(writer, value)
    title += "" if places is None else ", in part"
    if DYNAMIC_INDEX in shape_of(value.type):
        for dimension, size in enumerate(sizes):
            writer.say("x" if dimension else f"{title}, of size ")
            _put(writer, size)
        writer.say(":")
    else:
        writer.say(f"{title}:" if sizes else f"{title}: ")
    if places is None or not sizes:
        _rows(writer, value, sizes)
    else:
        for place in dict.fromkeys(tuple(place[: len(sizes)]) for place in places):
            writer.say(f"\n  {list(place)} ")
            _number(writer, _element(writer, value, list(map(writer.index, place))))
    writer.say("\n")
