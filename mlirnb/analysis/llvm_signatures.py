"""The builtin type that an llvm.func was lowered from, as far as its code shows it. Static sizes are not among that."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from xdsl.dialects.builtin import FunctionType, MemRefType, UnrankedMemRefType, i64
from xdsl.ir import Attribute, SSAValue

from mlirnb.analysis.pointees import Pointees
from mlirnb.dialects.common.functions import type_of_function
from mlirnb.dialects.llvm.layout import innermost_element, members_of
from mlirnb.dialects.llvm.lowered_types import is_unranked_descriptor, rank_of_descriptor, shape_of_arrays
from mlirnb.dialects.llvm.types import is_array, is_pointer, is_signless, is_struct
from mlirnb.ir.types import DYNAMIC, is_float, is_integer, vector_of

PASS_ON = ("llvm.insertvalue", "llvm.call", "llvm.br", "llvm.cond_br", "llvm.select")


class Given(NamedTuple):
    """What a caller passes for one argument."""

    rank: int
    element: Attribute | None


def _rank_from_code(parameters: Sequence[SSAValue]) -> int | None:
    """Of the descriptor whose members `parameters` start with, if they do."""
    if len(parameters) < 3 or not all(map(is_pointer, parameters[:2])) or not is_signless(parameters[2].type):
        return None
    users = [use.operation for use in parameters[0].uses]
    if any(op.name not in PASS_ON for op in users):
        return None  # Nothing is ever read through the pointer that is to be freed.
    gathered = (rank_of_descriptor(op.results[0].type) for op in users if op.name == "llvm.insertvalue")
    integers = next((at for at, x in enumerate(parameters[3:]) if x.type != parameters[2].type), None)
    longest = len(parameters[3:][:integers]) // 2
    return next((rank for rank in gathered if rank is not None), longest)


def _as_vector(type_: Attribute) -> Attribute:
    element = innermost_element(type_)
    is_vector = is_array(type_) and (is_float(element) or is_integer(element)) and "vector" in str(type_)
    return vector_of(element, shape_of_arrays(type_)) if is_vector else type_


def _inputs(
    parameters: Sequence[SSAValue], given: Sequence[Given] | None, pointees: Pointees
) -> Iterator[Attribute]:
    are_bare, supply = given is not None and len(given) == len(parameters), iter(given or ())
    while parameters:
        argument, rank, count = next(supply, None), None if are_bare else _rank_from_code(parameters), 1
        element = (argument and argument.element) or i64
        if rank is not None:
            # Integers after the strides may be arguments of their own, which only the caller knows.
            is_shorter = argument and argument.rank < rank and not list(parameters[0].uses)
            rank = argument.rank if argument and is_shorter else rank
            yield MemRefType(pointees.assume(parameters[1], element), [DYNAMIC] * rank)
            count = 3 + 2 * rank
        elif is_pointer(parameters[0]):
            yield MemRefType(
                pointees.assume(parameters[0], element), [DYNAMIC] * (argument.rank if argument else 1)
            )
        elif (
            argument
            and argument.rank
            and is_signless(parameters[0].type)
            and any(map(is_pointer, parameters[1:2]))
        ):
            yield UnrankedMemRefType.from_type(element)
            count = 2
        else:
            yield _as_vector(parameters[0].type)
        parameters = parameters[count:]


def _output(type_: Attribute, element: Attribute | None) -> Attribute:
    if element is None:
        return _as_vector(type_)
    return MemRefType(element, [DYNAMIC] * (1 if is_pointer(type_) else rank_of_descriptor(type_) or 0))


def recovered_type(function: Any, given: Sequence[Given] | None = None) -> FunctionType:
    """A type of llvm's stays in it where no builtin one was found."""
    pointees = Pointees(function.get_toplevel_object())
    inputs, outputs = list(_inputs(function.regions[0].first_block.args, given, pointees)), []
    for type_ in type_of_function(function).outputs:
        is_packed = (
            is_struct(type_) and rank_of_descriptor(type_) is None and not is_unranked_descriptor(type_)
        )
        members = (
            [((at,), x) for at, x in enumerate(members_of(type_))]
            if is_packed and len(members_of(type_)) > 1
            else [((), type_)]
        )
        outputs += (_output(member, pointees.of_result(function, path)) for path, member in members)
    return FunctionType.from_lists(inputs, outputs)
