"""`vector.print`, and the functions of MLIR's runner libraries. They print as they do there."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mlirnb.ir.elements import Array, holds_integers
from mlirnb.ir.types import bit_width, element_of, index, is_vector
from mlirnb.reference.numbers import unsigned
from mlirnb.reference.ownership import offset_of
from mlirnb.reference.semantics import semantics, storage

PUNCTUATION = {"newline": "\n", "comma": ", ", "open": "( ", "close": " )", "no_punctuation": ""}
ELEMENTS = {"Ind": "index", **{name.upper(): name for name in "f16 bf16 f32 f64 i8 i16 i32 i64".split()}}


def _write(text: str) -> None:
    sys.stdout.write(text)


def _number(number: Any) -> str:
    if holds_integers(np.asarray(number)):
        return str(int(number))
    return "-nan" if number != number and np.signbit(number) else f"{float(number):g}"


def _vector(array: Array) -> str:
    return f"( {', '.join(map(_vector, array))} )" if np.ndim(array) else _number(array)


@semantics("vector.print")
def vector_print(op: Any, *operands: Any) -> None:
    if "stringLiteral" in op.properties:
        return _write(op.properties["stringLiteral"].data)
    for value, numbers in zip(op.operands, operands):
        numbers = np.asarray(numbers, storage(value))
        numbers = unsigned(numbers, value) if element_of(value) == index or bit_width(value) == 1 else numbers
        _write(_vector(np.atleast_1d(numbers) if is_vector(value) else numbers))
    return _write(
        PUNCTUATION[op.properties["punctuation"].data if "punctuation" in op.properties else "newline"]
    )


def _rows(array: Array, depth: int) -> str:
    if not array.ndim:
        # C++ prints a byte as a character.
        return chr(int(array) % 256) if array.dtype == np.int8 else _number(array)
    separator = (", \n" if array.ndim > 1 else ", ") + " " * (depth + 1)
    return f"[{separator.join(_rows(array[row, ...], depth + 1) for row in range(len(array)))}]"


def _print_memref(title: str, array: Array, *, with_data: bool = True) -> None:
    offset, strides = offset_of(array), [stride // array.itemsize for stride in array.strides]
    base = array.ctypes.data - offset * array.itemsize
    _write(f"{title} base@ = {base:#x} rank = {array.ndim} offset = {offset}")
    _write(f" sizes = {list(array.shape)} strides = {strides}")
    _write(f" data = \n{_rows(np.atleast_1d(array), 0)}\n" if with_data else "\n")


def _count_differences(actual: Array, expected: Array) -> int:
    if actual.shape != expected.shape:
        return -1
    if actual.dtype.kind in "iu":
        return int((actual != expected).sum())
    return int(
        (
            ~(np.abs(actual.astype(float) - expected.astype(float)) <= 1e-6 * np.abs(expected.astype(float)))
        ).sum()
    )


def _put_character(code: Any) -> Any:
    _write(chr(int(code) % 256))
    return code


Signature = tuple[str, str]
"""The elements of the arguments, with `*` after that of an array; and the result."""

RUNNER: dict[str, tuple[Signature, Callable[..., Any]]] = {
    "rtclock": (("", "f64"), time.time),
    "nanoTime": (("", "i64"), time.time_ns),
    "putchar": (("i32", "i32"), _put_character),
    "printFlops": (("f64", ""), lambda flops: print(f"{flops / 1e9:f} GFLOPS", file=sys.stderr)),
    "printU64": (("i64", ""), lambda number: _write(str(int(number) % 2**64))),
    **{
        f"print{name}": ((name.lower(), ""), lambda x: _write(_number(x)))
        for name in "F16 BF16 F32 F64 I64".split()
    },
    **{
        f"print{name.title()}": (("", ""), partial(_write, text))
        for name, text in PUNCTUATION.items()
        if text
    },
}
for _name, _element in ELEMENTS.items():
    RUNNER |= {
        f"printMemref{_name}": ((f"{_element}*", ""), partial(_print_memref, "Unranked Memref")),
        f"printMemrefShape{_name}": (
            (f"{_element}*", ""),
            partial(_print_memref, "Unranked Memref", with_data=False),
        ),
        f"verifyMemRef{_name}": ((f"{_element}* {_element}*", "i64"), _count_differences),
        **{
            f"printMemref{n}d{_name}": ((f"{_element}*", ""), partial(_print_memref, "Memref"))
            for n in range(5)
        },
    }
