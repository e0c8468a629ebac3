"""Whether two runs of a program did the same."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlirnb.execution.arrays import as_numpy
from mlirnb.execution.trees import leaves
from mlirnb.ir.elements import Array

TOLERANCES = {"float64": 1e-9, "float32": 1e-3, "float16": 2e-2, "bfloat16": 8e-2}
"""Wide enough for a long sum in another order. Relative to the element, plus as much of a typical element."""


@dataclass(frozen=True)
class Difference:
    what: str
    """`result 0`, `argument 2`, or the like."""
    description: str
    expected: Array | None = None
    actual: Array | None = None
    wrong: Array | None = None
    """Which elements differ, if the shapes are the same."""

    def __str__(self) -> str:
        return f"{self.what} {self.description}"


def _real(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.finfo(dtype).dtype if dtype.kind == "c" else dtype


def tolerance_for(*dtypes: np.dtype[Any]) -> float:
    return max(0 if dtype.kind in "biuO" else TOLERANCES.get(_real(dtype).name, 0.25) for dtype in dtypes)


def typical_size(numbers: Array) -> float:
    """A value that stands in many places, as a mask does, counts once."""
    sizes = np.unique(np.abs(numbers[np.isfinite(numbers) & (numbers != 0)]))
    return float(sizes[(sizes.size - 1) // 2]) if sizes.size else 1.0


def is_close(expected: Array, actual: Array, tolerance: float) -> Array:
    wide = complex if np.iscomplexobj(expected) or np.iscomplexobj(actual) else float
    want, got = expected.astype(wide), actual.astype(wide)
    return np.asarray(np.isclose(got, want, tolerance, tolerance * typical_size(want), equal_nan=True))


def differing(what: str, expected: Array, actual: Array, wrong: Array, instead: str = "") -> Difference:
    """`instead` says what the wrong elements are, if they are no numbers."""
    first = np.unravel_index(wrong.argmax(), wrong.shape)
    example = f"is {instead or actual[first]!s}, not {expected[first]!s}"
    if first:
        example = (
            f"differs in {wrong.sum():,} of {wrong.size:,} elements: {[int(i) for i in first]} {example}"
        )
    return Difference(what, example, expected, None if instead else actual, wrong)


def compare(what: str, expected: Array, actual: Array, tolerance: float | None = None) -> Difference | None:
    """Integers must be equal. Floats must be within `tolerance`, and NaN or infinite in the same places."""
    if expected.shape != actual.shape:
        return Difference(what, f"has the shape {actual.shape}, not {expected.shape}", expected, actual)
    if (default := tolerance_for(expected.dtype, actual.dtype)) == 0:
        wrong = np.asarray(expected != actual)
    else:
        wrong = np.asarray(~is_close(expected, actual, default if tolerance is None else tolerance))
    return differing(what, expected, actual, wrong) if wrong.any() else None


def _is_plain_array(argument: Any) -> bool:
    return type(argument) in (np.ndarray, np.memmap) and not argument.dtype.hasobject


def _deep_copy(thing: Any, copied: dict[int, Any]) -> Any:
    try:
        return deepcopy(thing, copied)
    except TypeError:  # A generator or an open file.
        return thing


def fresh_copies(arguments: Sequence[Any]) -> list[Any]:
    """Arrays and objects are copied, and those that shared memory still do."""
    copied_objects: dict[int, Any] = {}
    copies = [x if _is_plain_array(x) else _deep_copy(x, copied_objects) for x in arguments]
    arrays = [(i, x) for i, x in enumerate(arguments) if _is_plain_array(x) and x.size and x.flags.writeable]
    spans = sorted((*np.lib.array_utils.byte_bounds(x), i) for i, x in arrays)
    groups: list[list[tuple[int, int, int]]] = []
    for span in spans:
        if groups and span[0] < max(high for _, high, _ in groups[-1]):
            groups[-1].append(span)
        else:
            groups.append([span])
    for group in groups:
        low, high = group[0][0], max(high for _, high, _ in group)
        memory = np.zeros(high - low + 64, np.uint8)
        # At the same offset within a cache line, which can matter to a timing.
        start = (low - memory.ctypes.data) % 64 - low
        for *_, position in group:
            array = arguments[position]
            copies[position] = np.ndarray(
                array.shape, array.dtype, memory, start + array.ctypes.data, array.strides
            )
            copies[position][...] = array
    return copies


@dataclass(frozen=True)
class Outcome:
    """What one call returned, and what it left in its arguments."""

    results: list[Array]
    arguments: list[Any]

    @staticmethod
    def of(function: Callable[..., Any], arguments: Sequence[Any]) -> Outcome:
        copies = fresh_copies(arguments)
        returned = function(*copies)
        results = leaves(returned)
        return Outcome([np.asarray(as_numpy(result)) for result in results], copies)

    def differences(self, actual: Outcome, tolerance: float | None = None) -> list[Difference]:
        """How `actual` differs from this."""
        if len(actual.results) != len(self.results):
            return [Difference("the number of results", f"is {len(actual.results)}, not {len(self.results)}")]
        pairs = {
            "result": zip(self.results, actual.results),
            "argument": zip(self.arguments, actual.arguments),
        }
        return [
            difference
            for kind, paired in pairs.items()
            for position, (want, got) in enumerate(paired)
            if isinstance(want, np.ndarray)
            and isinstance(got, np.ndarray)
            and (difference := compare(f"{kind} {position}", want, got, tolerance))
        ]
