"""From Python's arguments to a function's, and from its results back."""

from collections.abc import Callable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.ir import SSAValue

from mlirnb.analysis.aliasing import NO_ALIAS, fallback_of, is_noalias
from mlirnb.execution.arrays import as_numpy
from mlirnb.execution.signature import Signature
from mlirnb.ir.elements import Array
from mlirnb.ir.labels import label_of, name_of
from mlirnb.ir.layouts import layout_of
from mlirnb.ir.types import (
    array_shape,
    bit_width,
    compatible,
    dtype_of,
    element_of,
    integer_range,
    is_float,
    is_integer,
    is_memref,
    is_scalar,
    is_unranked,
    is_unsigned,
)
from mlirnb.reference.allocation import copied, has_layout, laid_out, read_only
from mlirnb.reference.failures import OutOfMemory
from mlirnb.reference.numbers import rounded, wrapped
from mlirnb.reference.objects import Opaque, is_opaque
from mlirnb.reference.ownership import fenced, sees_allocations
from mlirnb.reference.semantics import Undefined
from mlirnb.support.errors import RunError, counted


def flat_arguments(function: func.FuncOp, arguments: Sequence[Any]) -> Sequence[Any]:
    """For a tool that works on the arguments themselves: a NumPy array for each, however they were nested."""
    flat = Signature(function).flat(arguments, {})
    opaque = {value.index for value in function.args if is_opaque(value)}
    return tuple(x if position in opaque else as_numpy(x) for position, x in enumerate(flat))


class FunctionParameter:
    def __init__(self, role: str, value: SSAValue) -> None:
        self.value, self.dtype, self.shape = value, dtype_of(value), array_shape(value)
        self.is_memref, self.is_scalar = is_memref(value), is_scalar(value)
        self.is_opaque = is_opaque(value)
        self.title = (
            f"{role}, {name_of(value)}: {value.type}," if label_of(value) else f"{role}, {value.type},"
        )

    def accept(self, given: Any) -> Any:
        if self.is_opaque:
            return Opaque(given)
        if type(given) is np.ndarray and given.dtype is self.dtype and given.shape == self.shape:
            return given if self.is_memref else read_only(given)
        given = as_numpy(given)
        if self.dtype is None and not (self.is_scalar and is_integer(self.value)):
            raise RunError(
                f"{self.title} cannot be passed from Python: NumPy has no {element_of(self.value)}"
            )
        if self.is_scalar and not isinstance(given, (np.ndarray, np.generic)):
            return self._from_number(given)
        if not isinstance(given, (np.ndarray, np.generic)) or (
            self.is_memref and isinstance(given, np.generic)
        ):
            raise RunError(
                f"{self.title} must be a NumPy array of {self.dtype}, not a {type(given).__name__}"
            )
        array = np.asarray(given)
        if array.dtype != self.dtype:
            raise RunError(
                f"{self.title} must hold {self.dtype}, not {array.dtype}; use .astype(np.{self.dtype})"
            )
        if (
            array.shape != self.shape
            and not is_unranked(self.value)
            and not compatible(array.shape, self.shape)
        ):
            raise RunError(f"{self.title} cannot take an array of shape {array.shape}")
        return array if self.is_memref else read_only(array)

    def accept_result(self, given: Any) -> Any:
        """From a function that the user supplied. Its arithmetic may have widened a number."""
        if self.is_opaque:
            return Opaque(given)
        array = self.accept(given.item() if self.is_scalar and isinstance(given, np.generic) else given)
        if not self.is_memref:
            return read_only(copied(array))
        if not (array.flags.aligned and has_layout(array, self.value)):
            raise RunError(f"{self.title} must have the declared layout")
        return fenced(array)

    def _from_number(self, number: Any) -> Array:
        kind: Any = Real if is_float(self.value) else Integral
        if not isinstance(number, kind):
            raise RunError(
                f"{self.title} must be {'a number' if is_float(self.value) else 'an integer'}, not {number!r}"
            )
        if is_float(self.value):
            with np.errstate(all="ignore"):
                return rounded(float(number), self.value)
        # A signless integer can be written either way.
        width = bit_width(self.value)
        if not integer_range(width, unsigned=is_unsigned(self.value))[0] <= int(number) < 2**width:
            raise RunError(f"{self.title} cannot hold {number}")
        return wrapped(np.array(int(number), object), self.value)


class Boundary:
    """Wraps whatever runs a function's body, so that it takes and gives what users expect."""

    def __init__(self, function: func.FuncOp) -> None:
        self.name, self.signature = function.sym_name.data, Signature(function)
        self.parameters = [
            FunctionParameter(f"argument {position} of @{self.name}", value)
            for position, value in enumerate(function.args)
        ]
        self._memrefs = [
            position for position, parameter in enumerate(self.parameters) if parameter.is_memref
        ]
        self._fenced = (
            self._memrefs if self._memrefs and sees_allocations(function.get_toplevel_object()) else []
        )
        self._noalias = [position for position in self._memrefs if is_noalias(function.args[position])]
        self.fallback = fallback_of(function) if self._noalias else None
        """The function to run instead when arguments overlap that this one marks as noalias."""
        self._result_types = [
            (is_scalar(t), is_memref(t), dtype_of(t)) for t in function.function_type.outputs
        ]

    def breaks_noalias(self, given: Sequence[Any]) -> str | None:
        """How the arguments do not keep to `llvm.noalias`, if they do not."""
        arrays = {m: given[m] for m in self._memrefs if m < len(given) and isinstance(given[m], np.ndarray)}
        for position in (position for position in self._noalias if position in arrays):
            for other, array in arrays.items():
                if other != position and np.may_share_memory(array, given[position]):
                    return f"{self.parameters[position].title} is marked {NO_ALIAS}, but overlaps argument {other}"
        return None

    def call(self, body: Callable[[list[Any]], Sequence[Any]], given: Sequence[Any]) -> Any:
        if len(given) != len(self.parameters):
            types = ", ".join(str(parameter.value.type) for parameter in self.parameters)
            raise RunError(
                f"@{self.name} takes {counted(len(self.parameters), 'argument')} ({types}), not {len(given)}"
            )
        if self._noalias and (complaint := self.breaks_noalias(given)):
            raise RunError(complaint)
        try:
            arguments = [parameter.accept(value) for parameter, value in zip(self.parameters, given)]
            stand_ins = self._separate(arguments) if self._memrefs else []
            for position in self._fenced:
                layout = layout_of(self.parameters[position].value)
                arguments[position] = fenced(arguments[position], (layout and layout.offset) or 0)
            try:
                results = self._owned(body(arguments), [arguments[position] for position in self._memrefs])
            finally:
                for original, stand_in in stand_ins:
                    np.copyto(original, stand_in)
        except (Undefined, MemoryError) as complaint:
            kind = OutOfMemory if isinstance(complaint, MemoryError) else RunError
            raise kind(f"@{self.name}: {complaint}") from None
        return results[0] if len(results) == 1 else tuple(results) or None

    def _separate(self, arguments: list[Array]) -> list[tuple[Array, Array]]:
        """Copies each tensor that a memref could change, and each memref whose layout is not the declared one."""
        given = list(arguments)
        stand_ins: dict[int, Array] = {}
        for position, (array, parameter) in enumerate(zip(given, self.parameters)):
            if parameter.is_opaque:
                continue
            others = [m for m in self._memrefs if m != position and np.may_share_memory(array, given[m])]
            if not parameter.is_memref:
                arguments[position] = read_only(copied(array)) if others else array
            elif not (array.flags.aligned and has_layout(array, parameter.value)):
                arguments[position] = stand_ins[position] = self._stand_in(position, others, given, stand_ins)
        return [(given[position], copy) for position, copy in stand_ins.items() if copy.flags.writeable]

    def _stand_in(
        self, position: int, others: list[int], given: list[Array], made: dict[int, Array]
    ) -> Array:
        array, parameter = given[position], self.parameters[position]
        for other in others:
            same_type = self.parameters[other].value.type == parameter.value.type
            is_same_view = same_type and given[other].__array_interface__ == array.__array_interface__
            if is_same_view and other in made:
                return made[other]
            if not is_same_view and np.shares_memory(array, given[other]):
                raise RunError(
                    f"{parameter.title} overlaps argument {other}, so it must have the declared layout"
                )
        copy = laid_out(list(array.shape), parameter.value)
        copy[...] = array
        return copy if array.flags.writeable else read_only(copy)

    def _owned(self, results: Sequence[Any], buffers: list[Array]) -> list[Any]:
        """A tensor is handed over in memory of its own. Arguments and constants are read-only, so they get copied."""
        handed: list[Any] = []
        taken = list(buffers)
        for result, (is_number, is_buffer, dtype) in zip(results, self._result_types):
            if type(result) is Opaque:
                handed.append(result.value)
                continue
            array = np.asarray(result, dtype)
            if is_number:
                handed.append(array[()])
                continue
            is_shared = not array.flags.writeable or any(np.may_share_memory(array, other) for other in taken)
            handed.append(copied(array) if is_shared and not is_buffer else array)
            taken.append(handed[-1])
        return handed
