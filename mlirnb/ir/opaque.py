"""Ops of our own dialects that mean something else, or more, than we know: see declaring/newer.py."""

from collections.abc import Collection
from typing import Any

from xdsl.dialects.builtin import UnregisteredOp
from xdsl.ir import Operation
from xdsl.traits import IsTerminator
from xdsl.utils.exceptions import VerifyException

from mlirnb.ir.declaring import DECLARATIONS, Declaration
from mlirnb.ir.declaring.declaration import SEGMENTS
from mlirnb.ir.declaring.newer import GAINED_OPERANDS, nearest_property, newer_entries
from mlirnb.ir.names import op_name
from mlirnb.ir.syntax import property_names


def _known_names(row: Declaration) -> Collection[str]:
    return {*property_names(row.op_type), SEGMENTS}


def unknown_properties(op: Operation) -> list[str]:
    """Those on whose meaning the op's may depend."""
    row = DECLARATIONS.get(op_name(op))
    if row is None:
        return []
    newer = [name for name, known in newer_entries(row.name, op.attributes).items() if not known.is_hint]
    strange = [name for name in op.properties if name not in row.properties]
    segments: Any = op.properties.get(SEGMENTS, ())
    if row.name in GAINED_OPERANDS and len(segments) > len(row.operands):
        newer.append(SEGMENTS)
    return newer + [name for name in strange if name not in _known_names(row)]


def _ends_in_opaque(op: Operation) -> bool:
    ends = (block.last_op for region in op.regions for block in region.blocks)
    names = (op_name(last) for last in ends if isinstance(last, UnregisteredOp) and not last.successors)
    return any(name in DECLARATIONS and IsTerminator() in DECLARATIONS[name].traits for name in names)


def _is_outdated(row: Declaration, op: Operation) -> bool:
    try:
        if row.precondition:
            row.precondition(op)
    except VerifyException:
        return True
    return False


def must_be_opaque(op: Operation) -> bool:
    """An op with a property that is likely a slip, or of an older MLIR, is left for the verifier to refuse."""
    row, unknown = DECLARATIONS.get(op.name), unknown_properties(op)
    if row is None or not unknown:
        return row is not None and bool(op.regions) and _ends_in_opaque(op)
    is_lacking = any(
        known.is_required and name not in op.properties for name, known in row.properties.items()
    )
    return not (is_lacking or _is_outdated(row, op)) and not any(
        nearest_property(name, _known_names(row)) for name in unknown if name != SEGMENTS
    )


def as_opaque(op: Operation, kind: type[Operation]) -> Operation:
    """`kind` is the class for unregistered ops of its name. `op` is used up."""
    opaque = kind.create(
        operands=op.operands,
        result_types=op.result_types,
        properties=op.properties,
        attributes=op.attributes,
        location=op.location,
        successors=op.successors,
        regions=[op.detach_region(region) for region in op.regions],
    )
    op.drop_all_references()
    return opaque
