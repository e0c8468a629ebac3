"""`array<i64: …>`, to and from Python's integers. Passes ask for the same few again and again, and xDSL is slow."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from xdsl.dialects.builtin import DenseArrayBase, IntegerType, i64


def integer_array(entries: Iterable[int], element: IntegerType = i64) -> DenseArrayBase[Any]:
    return _packed(tuple(map(int, entries)), element.bitwidth)


def entries_of(array: DenseArrayBase[Any]) -> tuple[int, ...]:
    bits = array.elt_type.bitwidth
    is_usual = type(array.elt_type) is IntegerType and bits in (32, 64)
    return _unpacked(array.data.data, bits) if is_usual else tuple(map(int, array.get_values()))


@lru_cache(4096)
def _packed(entries: tuple[int, ...], bits: int) -> DenseArrayBase[Any]:
    return DenseArrayBase.from_list(IntegerType(bits), entries)


@lru_cache(4096)
def _unpacked(data: bytes, bits: int) -> tuple[int, ...]:
    return tuple(np.frombuffer(data, f"<i{bits // 8}").tolist())
