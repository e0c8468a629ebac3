"""The one record of each of our ops, and the functions that fill it in."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from xdsl.dialects.builtin import i32
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import IRDLOperation, OpDef
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import IsTerminator, OpTrait

from mlirnb.ir.declaring.classes import class_for, definition_for
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, Property
from mlirnb.ir.declaring.signature import RegionSlot, Slot
from mlirnb.ir.integer_arrays import integer_array

if TYPE_CHECKING:
    from mlirnb.ir.declaring.assembly_format import Piece

SEGMENTS = "operandSegmentSizes"
PROPERTY = re.compile(r"(?<!\S)#(\w+)(\??):(\w+)(?:=(\S+))?")
DECLARATIONS: dict[str, Declaration] = {}
"""By op name."""

Function = TypeVar("Function", bound=Callable[..., None])


@dataclass(frozen=True)
class Syntax:
    """A hand-written assembly format: all that follows the op's name. Without `read` or `write`, xDSL's is used."""

    read: Callable[[Any, Parser], Operation] | None = None
    """Takes the op's class."""
    write: Callable[[Any, Printer], None] | None = None


@dataclass(frozen=True)
class Reference:
    """An op's use of a symbol."""

    property: str
    targets: Sequence[str]
    rule: Callable[[Any, Any], None]
    """Takes the op, and the one that defines the symbol."""


@dataclass
class Declaration:
    name: str
    operands: list[Slot]
    results: list[Slot]
    properties: dict[str, Property]
    assembly_format: str | Syntax
    traits: Sequence[OpTrait]
    """They take the place of those of xDSL's class. An op that names no effect may have any."""
    regions: Sequence[RegionSlot] = ()
    inside: str | None = None
    """For a terminator, the ops whose blocks it may end."""
    same_variadic_sizes: bool = False
    """Whether its groups of operands are equally long, so that it needs no property to tell them apart."""

    pieces: Mapping[str, Piece] = field(default_factory=dict)
    """The hand-written parts of its assembly format."""
    implied: Callable[[Callable[[str], Any]], dict[str, Attribute]] = lambda _: {}
    """Properties that go without saying, given the op's types."""
    fits_format: Callable[[Operation], bool] = lambda _: True
    """Whether its custom syntax can say all that there is to an op. If not, it is printed in generic form."""
    shorthand: Callable[[Operation], object] | None = None
    """What its custom syntax says in place of its body, if anything. A change to that changes the op's own text."""

    base: type[IRDLOperation] = IRDLOperation
    """Of its class, if one is made for it."""
    class_name: str = ""
    """If it is not the op's name in camel case."""
    shares_class: bool = True
    """Whether it takes xDSL's class of the same name, if there is one."""

    precondition: Callable[[Any], None] | None = None
    """Runs before any other check, to explain a mistake better."""
    checked_by: Literal["signature", "irdl", "verifiers"] = "signature"
    """What checks its operands, results, properties and regions: this row, `definition`, or its verifiers alone."""
    verifiers: Sequence[Callable[[Any], None]] = ()
    """They run last, and take the place of xDSL's hand-written one."""
    reference: Reference | None = None

    @cached_property
    def slots(self) -> dict[str, Slot]:
        inner = (slot for body in self.regions for slot in body.slots)
        return {slot.name: slot for slot in (*self.operands, *self.results, *inner)}

    @cached_property
    def has_segments(self) -> bool:
        return not self.same_variadic_sizes and len([slot for slot in self.operands if slot.count]) > 1

    @cached_property
    def defaults(self) -> dict[str, Attribute]:
        return {name: p.default for name, p in self.properties.items() if p.default is not None}

    @cached_property
    def stored_defaults(self) -> dict[str, Attribute]:
        """Those that a new op is given. xDSL's verifier would refuse one that the op's class does not know."""
        known = self.op_type.get_irdl_definition().properties
        return {
            name: value
            for name, value in self.defaults.items()
            if name in known and self.properties[name].type.stores_default
        }

    @cached_property
    def modernizers(self) -> dict[str, Callable[[Any], Attribute]]:
        return {name: p.type.modernized for name, p in self.properties.items() if p.type.modernized}

    def modernized(self, properties: dict[str, Attribute]) -> dict[str, Attribute]:
        known = self.modernizers
        return (
            {name: known[name](x) if name in known else x for name, x in properties.items()}
            if known
            else properties
        )

    @cached_property
    def op_type(self) -> Any:
        return class_for(self)

    @cached_property
    def definition(self) -> OpDef:
        return definition_for(self)

    def create(
        self,
        operands: Sequence[Sequence[SSAValue]],
        result_types: Sequence[Attribute],
        properties: Mapping[str, Attribute],
        **more: Any,
    ) -> Any:
        """`operands` has a group for each slot."""
        all_properties = {**self.stored_defaults, **properties}
        if self.has_segments:
            all_properties[SEGMENTS] = integer_array([len(group) for group in operands], i32)
        flat = [operand for group in operands for operand in group]
        return self.op_type.create(
            operands=flat, result_types=result_types, properties=all_properties, **more
        )


def declare(
    names: str,
    signature: str,
    assembly_format: str | Syntax,
    traits: Sequence[type[OpTrait] | OpTrait] = (),
    **options: Any,
) -> None:
    """`names` is one op's full name, and then any number of others of its dialect that are declared alike.

    `options` are the other fields of `Declaration`.
    """
    first, *others = names.split()
    dialect = first.partition(".")[0]
    properties = {
        name: Property(PROPERTY_TYPES[type_].with_default(default), bool(optional))
        for name, optional, type_, default in PROPERTY.findall(signature)
    }
    before, _, after = PROPERTY.sub("", signature).partition("->")
    operands, results = Slot.list_of(before), Slot.list_of(after)
    instances = [trait() if isinstance(trait, type) else trait for trait in traits]
    if "inside" in options:
        instances.append(IsTerminator())
    for name in (first, *(f"{dialect}.{other}" for other in others)):
        assert name not in DECLARATIONS, f"{name} is declared twice"
        DECLARATIONS[name] = Declaration(
            name, operands, results, properties, assembly_format, instances, **options
        )


def verifies(*names: str) -> Callable[[Function], Function]:
    """Adds a verifier to the rows of these ops."""

    def add(verifier: Function) -> Function:
        for name in names:
            DECLARATIONS[name].verifiers = (*DECLARATIONS[name].verifiers, verifier)
        return verifier

    return add


def refers(name: str, *, by: str, to: str) -> Callable[[Function], Function]:
    """The property `by` of the op `name` names a symbol, which one of the ops `to` must define."""

    def add(rule: Function) -> Function:
        DECLARATIONS[name].reference = Reference(by, to.split(), rule)
        return rule

    return add
