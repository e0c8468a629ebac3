"""What xDSL leaves unsaid when it refuses an op of a user's dialect."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from xdsl.ir import Attribute, Data, Operation, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import IRDLOperation, RangeLengthConstraint, RangeOf, VerificationContext

from mlirnb.ir.registry import registration_of


def accident(error: Exception) -> str:
    """For an exception that is a fault of the verifier, and says nothing about the op."""
    frames = traceback.extract_tb(error.__traceback__)
    frame = next((frame for frame in reversed(frames) if frame.name in ("verify_", "verify")), frames[-1])
    headline = traceback.format_exception_only(error)[0].strip()
    place = f"line {frame.lineno} of {Path(frame.filename).name}"
    return f"its {frame.name} raised {headline}, at {place}. To refuse an op, raise VerifyException"


def _checks(op: IRDLOperation) -> Iterator[tuple[str, Callable[[], None]]]:
    """Those of its definition whose messages do not say where they come from, each with its title."""
    definition, context = op.get_irdl_definition(), VerificationContext()
    for what, given, defined in (
        ("property", op.properties, definition.properties),
        ("attribute", op.attributes, definition.attributes),
    ):
        for name in defined:
            if name in given:
                yield f"{what} '{name}'", partial(defined[name].constr.verify, given[name], context)
    for trait in definition.traits:
        yield f"trait {type(trait).__name__}", partial(trait.verify, op)


def with_its_rule(op: Operation, message: str) -> str:
    """`message`, with the name of the property, the attribute or the trait that it is about."""
    if isinstance(op, IRDLOperation):
        for title, check in _checks(op):
            try:
                check()
            except Exception as error:
                if str(error) == message:
                    return f"{message} (the rule of its {title})"
    return message.replace("does not verify:\n", "does not verify: ")


def _classes_in(attributes: Iterable[object]) -> Iterator[type[Attribute]]:
    for attribute in attributes:
        if isinstance(attribute, Attribute):
            yield type(attribute)
        if isinstance(attribute, ParametrizedAttribute):
            yield from _classes_in(attribute.parameters)
        elif isinstance(attribute, Data) and isinstance(attribute.data, tuple):
            yield from _classes_in(attribute.data)


def _classes_expected_by(op: Operation) -> Iterator[type[Attribute]]:
    if registration := registration_of(type(op)):
        yield from registration.dialect.attributes
    if isinstance(op, IRDLOperation):
        definition = op.get_irdl_definition()
        for _, slot in (*definition.operands, *definition.results):
            group = slot.constr.constraint if isinstance(slot.constr, RangeLengthConstraint) else slot.constr
            if isinstance(group, RangeOf):
                yield from group.constr.get_bases() or ()


def _namesakes(classes: Iterable[type[Attribute]]) -> str:
    by_name: dict[tuple[str, bool], type[Attribute]] = {}
    for kind in classes:
        # A type may share its name with an attribute, and xDSL has two built-in attributes named `array`.
        key = kind.name, issubclass(kind, TypeAttribute)
        if "." in kind.name and by_name.setdefault(key, kind) is not kind:
            return (
                f"\nTwo different classes are named {kind.name}, as happens when the cell that defines it is run "
                "again. Run the cells that use it again too, and parse the module anew."
            )
    return ""


def namesakes_among(*types: Attribute) -> str:
    """The end of a message about types that differ, if two of them only look the same."""
    return _namesakes(_classes_in(types))


def namesakes_around(op: Operation) -> str:
    """The end of a message about `op`, if two of the types that it has or expects only look the same."""
    found = [*op.operand_types, *op.result_types, *op.properties.values()]
    for block in (block for region in op.regions for block in region.blocks):
        found += block.arg_types
        if block.last_op:
            found += block.last_op.operand_types
    return _namesakes([*_classes_in(found), *_classes_expected_by(op)])
