"""Checks an op against its row."""

from collections.abc import Mapping, Sequence

from xdsl.ir import Attribute, Operation, Region, SSAValue

from mlirnb.ir.declaring.adaptor import Adaptor
from mlirnb.ir.declaring.declaration import DECLARATIONS, SEGMENTS, Declaration
from mlirnb.ir.declaring.signature import RegionSlot
from mlirnb.ir.rules import require
from mlirnb.support.errors import counted, suggestion


def verify_declared(declaration: Declaration, op: Operation) -> None:
    """Raises `VerifyException`."""
    if declaration.precondition:
        declaration.precondition(op)
    if declaration.checked_by == "signature":
        _verify_signature(declaration, op)
    elif declaration.checked_by == "irdl":
        declaration.definition.verify(op)
    for verifier in declaration.verifiers:
        verifier(op)


def _verify_signature(declaration: Declaration, op: Operation) -> None:
    _verify_properties(declaration, op)
    adaptor = Adaptor(declaration, op)
    _verify_types(adaptor, adaptor)
    if declaration.inside is not None:
        parent, holders = op.parent_op(), declaration.inside.split()
        allowed = parent and (parent.name in holders or parent.name == "builtin.unregistered")
        require(allowed, f"it must be directly inside {' or '.join(holders)}")
    fixed = len([body for body in declaration.regions if body.count != "*"])
    takes_more = len(declaration.regions) > fixed
    fits = len(op.regions) >= fixed if takes_more else len(op.regions) == fixed
    require(fits, f"it needs {counted(fixed, 'region')}")
    for body in declaration.regions:
        for region in adaptor.regions(body):
            _verify_region(adaptor, body, region)


def _verify_properties(declaration: Declaration, op: Operation) -> None:
    for name, value in op.properties.items():
        if (known := declaration.properties.get(name)) is None:
            if name != SEGMENTS or not declaration.has_segments:
                require(False, f"it has no property {name}{suggestion(name, declaration.properties)}")
        elif not known.type.accepts(value):
            require(False, f"its {name} must be {known.type.description}")
    for name, known in declaration.properties.items():
        if name not in op.properties and known.is_required:
            require(False, f"it needs {name}, {known.type.description}")


def _listed(types: Sequence[Attribute]) -> str:
    return str(types[0]) if len(types) == 1 else f"({', '.join(map(str, types))})"


def _verify_types(adaptor: Adaptor, groups: Mapping[str, Sequence[SSAValue]]) -> None:
    declaration = adaptor.declaration

    def title(name: str) -> str:
        is_result = declaration.slots[name] in declaration.results
        return "its result" if is_result else f"its {name.replace('_', ' ')}"

    for name, values in groups.items():
        constraint = declaration.slots[name].constraint
        for value in values:
            if not constraint.accepts(value.type):
                require(False, f"{title(name)} must be {constraint.description}, not {value.type}")
    for name, values in groups.items():
        slot = declaration.slots[name]
        if not values and slot.count == "?" and slot in declaration.operands:
            continue
        wanted, found = slot.derived(adaptor.look_up, len(values)), [value.type for value in values]
        if wanted is not None and wanted != found:
            require(False, f"{title(name)} must be {_listed(wanted)}, not {_listed(found)}")


def _may_end(terminator: Operation, holder: Operation) -> bool:
    """A branch may end any region of several blocks, and so may a terminator whose row does not say otherwise."""
    declaration = DECLARATIONS.get(terminator.name)
    if declaration is None or declaration.checked_by != "signature" or declaration.inside is None:
        return True
    return holder.name in declaration.inside.split()


def _verify_region(adaptor: Adaptor, body: RegionSlot, region: Region) -> None:
    first = region.first_block
    if first is None:
        require("?" in body.count, f"its {body.name} must not be empty")
        return
    require("+" in body.count or first.next_block is None, f"its {body.name} must be a single block")
    _verify_types(adaptor, adaptor.arguments(body, first))
    if not body.ends_in:
        return
    for block in region.blocks:
        last = block.last_op
        if last is None or last.name != body.ends_in:
            may_leave = last and "+" in body.count and _may_end(last, adaptor.op)
            require(may_leave, f"its {body.name} must end in {body.ends_in}")
            continue
        wanted, found = body.yielded.derived(adaptor.look_up, 1), list(last.operand_types)
        if wanted is not None and wanted != found:
            require(False, f"its {body.name} must yield {_listed(wanted)}, not {_listed(found)}")
