"""Arguments as Python that gives them again, bit for bit."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from mlirnb.debug.check.options import Options
from mlirnb.ir.elements import Array

MOST_LISTED, MOST_EXCEPTIONS = 64, 4


def _number(number: Any) -> str:
    if np.asarray(number).dtype.kind in "biu":
        return str(number)
    if np.isnan(number):
        return "np.nan"
    if np.isinf(number):
        return "np.inf" if number > 0 else "-np.inf"
    shortest = (float(f"{float(number):.{digits}g}") for digits in range(1, 18))
    return repr(next(x for x in shortest if np.array(x).astype(number.dtype) == number))


def _listed(array: Array) -> str:
    return f"[{', '.join(map(_listed, array))}]" if array.ndim else _number(array[()])


def _array(array: Array) -> str | None:
    name = array.dtype.name
    if not array.size:
        return f'np.zeros({array.shape}, "{name}")'
    if array.size > 1 and array.tobytes() == array.flat[0].tobytes() * array.size:
        return f'np.full({array.shape}, {_number(array.flat[0])}, "{name}")'
    if array.size <= MOST_LISTED:
        return f'np.array({_listed(array)}, "{name}")'
    places = np.flatnonzero(np.ascontiguousarray(array).view(f"u{array.itemsize}"))
    if len(places) > MOST_EXCEPTIONS:
        return None
    entries = ", ".join(f"{place}: {_number(array.flat[place])}" for place in places)
    return (
        f'np.array([{{{entries}}}.get(i, 0) for i in range({array.size})], "{name}").reshape({array.shape})'
    )


def as_python(arguments: Sequence[Any]) -> list[str] | None:
    """`None` if they are too many numbers to read, or overlap in part."""
    arrays = [x for x in arguments if isinstance(x, np.ndarray)]
    if any(a is not b and np.may_share_memory(a, b) for a, b in combinations(arrays, 2)):
        return None
    texts: list[str] = []
    for position, argument in enumerate(arguments):
        if not isinstance(argument, np.ndarray) or argument.dtype.kind in "OUSc":
            texts.append(repr(argument))
        elif (first := next(i for i, x in enumerate(arguments) if x is argument)) < position:
            texts[first] = texts[first] if texts[first].startswith("x") else f"(x{first} := {texts[first]})"
            texts.append(f"x{first}")
        elif (text := _array(argument)) is None:
            return None
        else:
            texts.append(text if argument.flags.c_contiguous else f"np.repeat({text}, 2, -1)[..., ::2]")
    return texts


def call_text(caller: str, arguments: Sequence[Any], options: Options) -> str:
    """`caller` is how the call begins, up to its arguments."""
    texts = as_python(arguments)
    parts = ["*verdict.arguments"] if texts is None else texts
    for name in ("entry", "every_step", "tolerance", "compiled"):
        if (value := getattr(options, name)) is not getattr(Options, name):
            parts.append(f"{name}={value!r}")
    if options.library:
        parts.append("library=library")
    return f"{caller}{', '.join(parts)}".removesuffix(", ") + ")"
