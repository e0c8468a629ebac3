"""What an op is, apart from names and locations."""

from collections.abc import Hashable, Sequence
from typing import Any

from xdsl.ir import Operation, SSAValue

from mlirnb.ir.names import defined_values, op_name


def captured_by(op: Operation) -> list[SSAValue]:
    """The values from outside that its regions use."""
    used = (x for region in op.regions for inner in region.walk() for x in inner.operands)
    return [x for x in dict.fromkeys(used) if not op.is_ancestor(x.owner)]


def structure_of(root: Operation, inputs: Sequence[SSAValue] = ()) -> tuple[Hashable, ...]:
    """Equal for ops that are alike. Values from outside count by their place among `inputs`."""
    ops = list(root.walk())
    parts = (x for op in ops for x in (*defined_values(op), *(b for r in op.regions for b in r.blocks)))
    numbers: dict[Any, int] = {part: number for number, part in enumerate([*inputs, *parts])}
    return tuple(
        (
            op_name(op),
            *(tuple(sorted(entries.items())) for entries in (op.properties, op.attributes)),
            numbers.get(op.parent) if op is not root else None,
            tuple(numbers.get(part) for part in (*op.operands, *op.successors)),
            tuple(value.type for value in (*op.operands, *defined_values(op))),
        )
        for op in ops
    )
