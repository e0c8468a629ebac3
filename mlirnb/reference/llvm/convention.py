"""The two calling conventions of lowered functions: MLIR's own, and that of the wrappers for C."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from xdsl.dialects.builtin import FunctionType, MemRefType, TensorType, UnrankedMemRefType, i64
from xdsl.ir import Attribute

from mlirnb.dialects.llvm.layout import holds_pointers, members_of
from mlirnb.dialects.llvm.lowered_types import becomes, descriptor_type, unranked_descriptor_type
from mlirnb.dialects.llvm.types import POINTER, is_aggregate, struct_of
from mlirnb.ir.types import element_of, is_memref, is_tensor, is_unranked, rank_of
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.descriptors import from_llvm, to_llvm
from mlirnb.reference.llvm.encoding import read, room_for, write


def on_buffers(type_: FunctionType) -> FunctionType:
    """A tensor is a memref by the time that it reaches the llvm dialect."""

    def buffer(own: Attribute) -> Attribute:
        if isinstance(own, TensorType):
            return MemRefType(element_of(own), own.get_shape())
        return UnrankedMemRefType.from_type(element_of(own)) if is_tensor(own) else own

    return FunctionType.from_lists(*(list(map(buffer, types)) for types in (type_.inputs, type_.outputs)))


def _as_one_value(builtin: Attribute, index: Attribute) -> Attribute:
    if not is_memref(builtin):
        return builtin
    return (
        unranked_descriptor_type(index) if is_unranked(builtin) else descriptor_type(rank_of(builtin), index)
    )


def _leaves(value: Any) -> Iterator[Any]:
    if type(value) is tuple:
        for member in value:
            yield from _leaves(member)
    else:
        yield value


def _gathered(parts: tuple[Any, ...]) -> Any:
    """The one value that these parameters are the members of."""
    if (rank := (len(parts) - 3) // 2) > 0:
        return *parts[:3], parts[3 : 3 + rank], parts[3 + rank :]
    return parts[0] if len(parts) == 1 else parts


def _gathered_type(builtin: Attribute, parts: Sequence[Attribute]) -> Attribute | None:
    if len(parts) == 1:
        return parts[0]
    pointers, indices = (parts[1:], parts[:1]) if is_unranked(builtin) else (parts[:2], parts[2:])
    fits = all(map(holds_pointers, pointers)) and len(set(indices)) == 1
    return _as_one_value(builtin, indices[0]) if fits else None


class Convention:
    """How a function of the type `builtin` is called once it has the type `llvm`.

    A memref's descriptor is passed member by member, and several results come back in one struct.
    """

    def __init__(self, builtin: FunctionType, llvm: FunctionType) -> None:
        self.builtin, inputs, outputs = builtin, builtin.inputs.data, builtin.outputs.data
        exploded = [1 if not is_memref(x) else 2 if is_unranked(x) else 3 + 2 * rank_of(x) for x in inputs]
        # With bare pointers, a memref is only the address of its first element.
        self._counts = [1] * len(inputs) if len(inputs) == len(llvm.inputs) else exploded
        is_counted, groups = sum(self._counts) == len(llvm.inputs), self.grouped(llvm.inputs.data)
        self.parameters: list[Any] = list(map(_gathered_type, inputs, groups)) if is_counted else []
        """The type of each argument, as one value."""
        self._is_packed = len(outputs) > 1 and any(map(is_aggregate, llvm.outputs))
        self._outputs = members_of(llvm.outputs.data[0]) if self._is_packed else llvm.outputs.data
        pairs = zip([*inputs, *outputs], [*self.parameters, *self._outputs])
        self.fits = (
            is_counted
            and len(outputs) == len(self._outputs)
            and all(lowered is not None and becomes(own, lowered) for own, lowered in pairs)
        )

    def grouped(self, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
        """Those that each builtin argument became."""
        supply = iter(parameters)
        return [tuple(islice(supply, count)) for count in self._counts]

    def lowered_arguments(self, frame: Frame, arguments: Sequence[Any]) -> list[Any]:
        lowered = []
        for value, own, llvm, count in zip(arguments, self.builtin.inputs, self.parameters, self._counts):
            converted = to_llvm(frame, value, own, llvm)
            lowered += _leaves(converted) if count > 1 else [converted]
        return lowered

    def raised_arguments(self, frame: Frame, arguments: Sequence[Any]) -> list[Any]:
        values = map(_gathered, self.grouped(arguments))
        return [from_llvm(frame, *each) for each in zip(values, self.builtin.inputs, self.parameters)]

    def lowered_results(self, frame: Frame, results: Sequence[Any], arguments: Sequence[Any]) -> list[Any]:
        """`arguments` are the lowered ones, here and below."""
        lowered = [to_llvm(frame, *each) for each in zip(results, self.builtin.outputs, self._outputs)]
        return [tuple(lowered)] if self._is_packed else lowered

    def raised_results(self, frame: Frame, results: Sequence[Any], arguments: Sequence[Any]) -> list[Any]:
        values = results[0] if self._is_packed else results
        return [from_llvm(frame, *each) for each in zip(values, self.builtin.outputs, self._outputs)]


class CInterface(Convention):
    """A memref is a pointer to its descriptor. Results that make a struct go to where a first argument points."""

    def __init__(self, builtin: FunctionType, llvm: FunctionType, inner: FunctionType | None) -> None:
        """`inner` is the type that the function has in the other convention, if it is known."""
        plain = Convention(builtin, inner) if inner else None
        self._gives_struct = llvm.inputs.data[:1] == (POINTER,) and len(llvm.inputs) > len(builtin.inputs)
        if plain and plain.fits and inner:
            whole, returned = plain.parameters, inner.outputs.data
        else:
            whole, returned = (
                [_as_one_value(x, i64) for x in side] for side in (builtin.inputs, builtin.outputs)
            )
            returned = [struct_of(returned)] if len(returned) > 1 else returned
        declared = llvm.inputs.data[self._gives_struct :]
        self._indirect = [is_memref(own) and holds_pointers(x) for own, x in zip(builtin.inputs, declared)]
        inputs = [x if is_indirect else own for x, own, is_indirect in zip(whole, declared, self._indirect)]
        self._returned = returned if self._gives_struct else llvm.outputs.data
        super().__init__(builtin, FunctionType.from_lists(inputs, self._returned))
        self.fits &= len(declared) == len(builtin.inputs) and (bool(returned) or not self._gives_struct)

    def grouped(self, parameters: Sequence[Any]) -> list[tuple[Any, ...]]:
        return super().grouped(parameters[len(parameters) - len(self._indirect) :])

    def lowered_arguments(self, frame: Frame, arguments: Sequence[Any]) -> list[Any]:
        lowered = super().lowered_arguments(frame, arguments)
        for position in (position for position, is_indirect in enumerate(self._indirect) if is_indirect):
            write(
                frame,
                place := room_for(frame, self.parameters[position]),
                lowered[position],
                self.parameters[position],
            )
            lowered[position] = place
        return [room_for(frame, self._returned[0]), *lowered] if self._gives_struct else lowered

    def raised_arguments(self, frame: Frame, arguments: Sequence[Any]) -> list[Any]:
        given = zip(arguments[self._gives_struct :], self.parameters, self._indirect)
        values = [read(frame, x, type_) if is_indirect else x for x, type_, is_indirect in given]
        return super().raised_arguments(frame, values)

    def lowered_results(self, frame: Frame, results: Sequence[Any], arguments: Sequence[Any]) -> list[Any]:
        lowered = super().lowered_results(frame, results, arguments)
        if self._gives_struct:
            write(frame, arguments[0], lowered.pop(), self._returned[0])
        return lowered

    def raised_results(self, frame: Frame, results: Sequence[Any], arguments: Sequence[Any]) -> list[Any]:
        returned = [read(frame, arguments[0], self._returned[0])] if self._gives_struct else results
        return super().raised_results(frame, returned, arguments)
