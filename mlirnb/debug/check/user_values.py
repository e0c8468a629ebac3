"""Values of a user's types: passing them to a state whose signature changed, and comparing what comes back."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from xdsl.ir import SSAValue

from mlirnb.debug.check.behaviour import CannotRun, Seen
from mlirnb.ir.elements import Array
from mlirnb.ir.types import dtype_of
from mlirnb.reference.casts import cast_object
from mlirnb.reference.equality import are_equal, as_numbers
from mlirnb.reference.objects import Misfit, Opaque, holds_floats, is_opaque, shown, to_python
from mlirnb.reference.semantics import Unsupported

NOT_COPIED, NOT_COMPARED = "cannot be copied for each run", "cannot be compared"


class SeenObject(Seen):
    """Its numbers, or else an array of no dimensions that holds the object."""


def see_object(box: Opaque) -> SeenObject:
    numbers = as_numbers(box.value)
    if numbers is None:
        holder = np.empty((), object)
        holder[()] = box.value
        is_undefined = box.twin is not None and are_equal(box.value, box.twin.value) is False
        return SeenObject(holder, np.array(True) if is_undefined else None)
    if box.twin is None:
        return SeenObject(numbers)
    others = as_numbers(box.twin.value)
    if others is None or others.shape != numbers.shape:
        return SeenObject(numbers, np.ones(numbers.shape, bool))
    return SeenObject(numbers, np.asarray(numbers != others))


def see_value(value: Any) -> Seen:
    return see_object(value) if type(value) is Opaque else Seen(np.asarray(value))


def is_object(array: Array) -> bool:
    """Whether it holds something other than numbers."""
    return array.dtype.kind == "O" and not array.ndim and not isinstance(array[()], int)


def require_copyable(arguments: Sequence[Any], parameters: Sequence[SSAValue]) -> None:
    for position, (argument, parameter) in enumerate(zip(arguments, parameters)):
        if is_opaque(parameter):
            try:
                deepcopy(argument)
            except Exception as error:
                raise CannotRun(f"argument {position} {NOT_COPIED}: {error}") from error


def converted(arguments: Sequence[Any], first: Sequence[SSAValue], later: Sequence[SSAValue]) -> list[Any]:
    """Arguments for the parameters `first`, as casts would hand them to the parameters `later`."""
    given = list(arguments)
    for position, (argument, old, new) in enumerate(zip(arguments, first, later)):
        if is_opaque(old) == is_opaque(new):
            continue
        builtin = new if is_opaque(old) else old
        try:
            given[position] = to_python(cast_object(argument, builtin), builtin)
        except (Misfit, Unsupported) as what:
            raise CannotRun(f"argument {position} is {what}, which cannot become {new.type}") from None
    return given


def held_like(example: Any, numbers: Any) -> Any:
    """What a cast gave, in the Python class of `example`. Semantics that expect an `int` may overflow on an `int32`."""
    if isinstance(numbers, np.integer):
        return int(numbers) if type(example) is int else numbers
    # A buffer must stay the very same object.
    if not isinstance(numbers, np.ndarray) or numbers.flags.writeable or not numbers.ndim:
        return numbers
    if type(example) in (list, tuple):
        element = next(iter(example), None)
        elements = [held_like(element, x) for x in numbers]
        return elements if type(example) is list else tuple(elements)
    if isinstance(example, complex | np.complexfloating) and numbers.shape == (2,):
        return type(example)(complex(*numbers))
    return numbers


def take_alike(first: Sequence[SSAValue], later: Sequence[SSAValue]) -> bool:
    return len(first) == len(later) and all(
        is_opaque(old) or is_opaque(new) or dtype_of(old) == dtype_of(new) for old, new in zip(first, later)
    )


def objects_are_equal(name: str, want: Array, got: Array) -> bool:
    if (answer := are_equal(want[()], got[()])) is None:
        raise CannotRun(f"{name} is {shown(got[()])}, which {NOT_COMPARED} with {shown(want[()])}")
    return answer


def aligned(name: str, first: Seen, later: Seen) -> Seen:
    """`later`, but with the numbers of `first` wherever a cast would round or wrap those to the same."""
    want, got = first.values, later.values
    if not isinstance(first, SeenObject) and not isinstance(later, SeenObject):
        return later
    if is_object(want) or is_object(got):
        return later
    if want.shape != got.shape:
        if type(first) is type(later):
            return later
        raise CannotRun(f"{name} has the shape {got.shape}, and {NOT_COMPARED} with {shown(want)}")
    if holds_floats(want) != holds_floats(got):
        return later._replace(values=got.astype(float))
    if got.dtype.kind in "iu":
        cast = np.asarray(want.astype(object) % 2**64, object).astype(np.uint64).astype(got.dtype)
        return later._replace(values=np.where(cast == got, want.astype(object), got.astype(object)))
    if not holds_floats(got):
        return later
    cast = want.astype(got.dtype)
    is_same = (cast == got) & (np.signbit(cast) == np.signbit(got))
    return later._replace(values=np.where(is_same, want.astype(float), got.astype(float)))
