"""Arguments for a run that the user wants to look at: made up, or converted to another module's types."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Region

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.debug.check.checking import ordinary_arguments
from mlirnb.debug.values.measures import as_floats
from mlirnb.execution.entries import find_entry
from mlirnb.ir.elements import Array, holds_integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import bit_width, dtype_of, element_of, integer_range, is_float, is_unsigned
from mlirnb.reference.numbers import rounded, saturated
from mlirnb.reference.objects import Opaque
from mlirnb.support.errors import Error, counted

Quantization = Mapping[int, tuple[float, int]]
"""A scale and a zero point, by the position of the argument."""


def of_the_right_types(function: func.FuncOp) -> list[Array]:
    """Seeded, without running the function, which may well refuse them."""
    types = function.function_type.inputs.data
    empty = func.FuncOp("main", (types, ()), Region(Block([func.ReturnOp()], arg_types=types)))
    return ordinary_arguments(BaseModule(ModuleOp([empty])))


def made_up(module: BaseModule, entry: str | None) -> list[Array]:
    """Seeded ones that the program accepts. If it accepts none, any will show how far it gets."""
    function = find_entry(shared_op(module), entry)
    if not function.args:
        return []
    with suppress(Error):
        return ordinary_arguments(module, entry=entry)
    return of_the_right_types(function)


def converted(
    arguments: Sequence[Array], function: func.FuncOp, quantization: Quantization
) -> tuple[list[Array], list[str]]:
    """The same numbers in the types that `function` takes, and a note on each that had to change."""
    if len(arguments) != len(function.args):
        raise Error(
            f"the original takes {counted(len(arguments), 'argument')}, but this module takes {len(function.args)}"
        )
    results, notes, unused = list(arguments), [], dict(quantization)
    for position, (array, parameter) in enumerate(zip(arguments, function.args)):
        name, element = name_of(parameter), element_of(parameter)
        dtype = dtype_of(parameter)
        # A value of a user's type passes as it is, as it does through a cast.
        if dtype is None or isinstance(array, Opaque) or dtype == array.dtype:
            continue
        if is_float(parameter):
            with np.errstate(all="ignore"):
                results[position] = rounded(array, parameter)
            notes.append(f"{name} was rounded to {element}.")
        elif holds_integers(array):
            results[position] = array.astype(dtype)
            if (results[position] != array).any():
                raise Error(f"argument {position} holds integers that do not fit {element}")
        else:
            scale, zero = unused.pop(position, None) or _symmetric(array, parameter)
            if not 0 < scale < np.inf:
                raise Error(f"the scale of argument {position} must be positive, not {scale}")
            steps = np.rint(as_floats(array) / scale) + zero
            results[position] = saturated(steps, parameter, as_unsigned=is_unsigned(parameter))
            note = f"{name} was quantized to {element} with scale {scale:.4g} and zero point {zero}."
            if position not in quantization:
                note += f" That is a guess: give the model's own as quantization={{{position}: (scale, zero_point)}}."
            notes.append(note)
    if unused:
        raise Error(f"quantization names argument {next(iter(unused))!r}, which is no float made an integer")
    return results, notes


def _symmetric(array: Array, parameter: Any) -> tuple[float, int]:
    """The largest magnitude goes to the end of the type's range, and 0 to its middle."""
    low, high = integer_range(bit_width(parameter), unsigned=is_unsigned(parameter))
    numbers, zero = as_floats(array), (low + high + 1) // 2
    return (float(np.abs(numbers[np.isfinite(numbers)]).max(initial=0)) or 1) / max(high - zero, 1), zero
