"""An op's operands and results: `lhs=result rhs=result -> result:floats`.

After a name, `*` means any number and `?` at most one. `:constraint` limits the type. `=other` says that it is the type
of `other`, and `=rule(a,#b)` that it follows from the type of `a` and the property `b`.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, TypeVar

from xdsl.dialects.builtin import (
    FunctionType,
    IndexType,
    IntegerType,
    MemRefType,
    Signedness,
    TensorType,
    VectorType,
    i1,
)
from xdsl.ir import Attribute

from mlirnb.ir.types import (
    element_of,
    index,
    is_float,
    is_memref,
    is_scalar,
    is_tensor,
    is_vector,
    shape_of,
    with_element,
)

Function = TypeVar("Function", bound=Callable[..., Any])
ENTRY = re.compile(r"(\w+)([*?]?)(?::(\w+))?(?:=(\w+)(?:\(([\w,#]+)\))?)?")


@dataclass(frozen=True)
class TypeConstraint:
    description: str
    accepts: Callable[[Attribute], bool]
    usual: Attribute | None = None
    """The type that goes without saying."""


def _is_signless(type_: Attribute) -> bool:
    element = element_of(type_)
    return isinstance(element, IntegerType) and element.signedness.data == Signedness.SIGNLESS


def _is_integer(type_: Attribute) -> bool:
    return _is_signless(type_) or isinstance(element_of(type_), IndexType)


def _of_values(description: str, accepts: Callable[[Attribute], bool]) -> TypeConstraint:
    return TypeConstraint(
        f"{description}, or a vector or tensor of them", lambda t: accepts(t) and not is_memref(t)
    )


TYPE_CONSTRAINTS = {
    "": TypeConstraint("of any type", lambda _: True),
    "index": TypeConstraint("an index", lambda t: isinstance(t, IndexType), index),
    "i1": TypeConstraint("an i1", lambda t: t == i1, i1),
    "integer": TypeConstraint(
        "a signless integer or an index", lambda t: _is_integer(t) and is_scalar(t), index
    ),
    "floats": _of_values("a float", is_float),
    "integers": _of_values("a signless integer or an index", _is_integer),
    "sized_integers": _of_values("a signless integer", _is_signless),
    "bools": _of_values("an i1", lambda t: element_of(t) == i1),
    "memref": TypeConstraint("a ranked memref", lambda t: isinstance(t, MemRefType)),
    "tensor": TypeConstraint("a ranked tensor", lambda t: isinstance(t, TensorType)),
    "any_memref": TypeConstraint("a memref", is_memref),
    "any_tensor": TypeConstraint("a tensor", is_tensor),
    "array": TypeConstraint("a ranked memref or tensor", lambda t: isinstance(t, (MemRefType, TensorType))),
    "vector": TypeConstraint("a vector", is_vector),
    "mask": TypeConstraint("a vector of i1", lambda t: is_vector(t) and element_of(t) == i1),
    "function": TypeConstraint("a function", lambda t: isinstance(t, FunctionType)),
}

DERIVATIONS: dict[str, Callable[..., Attribute | Sequence[Attribute]]] = {
    "element": element_of,
    "bools": lambda like: with_element(like, i1),
    "each_element": lambda shaped: [element_of(shaped)] * min(prod(shape_of(shaped)), 2**20),
    "each_dimension": lambda shaped: [index] * len(shape_of(shaped)),
    "if_tensor": lambda shaped: [shaped] if is_tensor(shaped) else [],
    "flag_for_each": lambda types: [i1] * len(types),
    "type_of": lambda attribute: attribute.type,
    "inputs": lambda function: function.inputs.data,
    "outputs": lambda function: function.outputs.data,
    "vector_in_memory": lambda memref: MemRefType(VectorType(element_of(memref), shape_of(memref)), []),
}
"""Each gives one type for every value of the slot, or a list with the type of each."""


def derivation(function: Function) -> Function:
    """Lets signatures use a function by its name."""
    DERIVATIONS[function.__name__] = function
    return function


def _same(types: Any) -> Any:
    return types


@dataclass(frozen=True)
class Slot:
    """A named group of operands, results or block arguments."""

    name: str
    count: str
    constraint: TypeConstraint
    rule: Callable[..., Any] | None
    sources: tuple[str, ...]

    @staticmethod
    def list_of(text: str) -> "list[Slot]":
        slots = []
        for entry in text.split():
            match = ENTRY.fullmatch(entry)
            assert match, entry
            name, count, constraint, rule, arguments = match.groups(default="")
            if arguments:
                function, sources = DERIVATIONS[rule], tuple(arguments.split(","))
            elif rule:
                function, sources = _same, (rule,)
            else:
                function, sources = None, ()
            slots.append(Slot(name, count, TYPE_CONSTRAINTS[constraint], function, sources))
        return slots

    def derived(self, look_up: Callable[[str], Any], count: int) -> list[Attribute] | None:
        """The types that its rule gives it, if it has `count` values."""
        if self.rule is None:
            return None
        found = self.rule(*map(look_up, self.sources))
        return [found] * count if isinstance(found, Attribute) else list(found)


@dataclass(frozen=True)
class RegionSlot:
    """A named region."""

    name: str
    arguments: str = ""
    """Written as a signature is."""
    ends_in: str = ""
    yields: str = "=res"
    """The types of the terminator's operands, as a slot's rule."""
    implicit: bool = False
    """Whether a terminator with no operands goes without saying."""
    shown: bool = False
    """Whether that terminator is printed all the same."""
    forwards: bool = False
    """Whether that terminator takes the results of the op before it."""
    count: str = ""
    """`?` if it may have no block, `+` if it may have several, and `*` for any number of regions."""

    @cached_property
    def slots(self) -> list[Slot]:
        return Slot.list_of(self.arguments)

    @cached_property
    def yielded(self) -> Slot:
        return Slot.list_of(f"yielded*{self.yields}")[0]
