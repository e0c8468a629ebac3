"""A reader for long dumps. Most of their lines repeat an earlier one but for the names of its values."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field

from xdsl.dialects.builtin import UnknownLoc
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.external.logs.spelling import Constants
from mlirnb.ir.amendments import peek, resume_from
from mlirnb.ir.parser import Reader
from mlirnb.ir.source import Source

ONE_RESULT = re.compile(r"(?:%([\w$.-]+) = )?([^%\n].*)")
OPERAND = re.compile(r"%([\w$.-]+)")


@dataclass
class Seen:
    """What the readers of two like texts share."""

    types: dict[Attribute, Attribute] = field(default_factory=dict)
    models: dict[object, tuple[Operation, list[int]]] = field(default_factory=dict)
    """Each with the positions of its operands in its line."""


FOREIGN: dict[str, type[Operation]] = {}
"""Each further class of ops slows `isinstance` down, so all dumps share theirs."""


class RepeatingReader(Reader):
    """Copies the op that such a line gave, which is several times faster than reading it."""

    def __init__(
        self,
        source: Source,
        seen: Seen | None = None,
        constants: Constants | None = None,
        opaque: Set[str] = frozenset(),
    ) -> None:
        """`opaque` names ops of ours that are to be read as if they were not."""
        super().__init__(source)
        seen, self._constants, self._opaque = seen or Seen(), constants or Constants(), opaque
        self._types, self._models, self._foreign = seen.types, seen.models, FOREIGN

    def _parse_op_name(self) -> tuple[type[Operation], bool]:
        kind, is_custom = super()._parse_op_name()
        return self._unregistered(kind.name) if kind.name in self._opaque else kind, is_custom

    def parse_optional_str_literal(self) -> str | None:
        """A constant that was set aside need not pass through the lexer."""
        text = super().parse_optional_str_literal()
        return self._constants.restored(f'"{text}"')[1:-1] if text and text.startswith("0x...") else text

    def parse_operation(self) -> Operation:
        text, start, span = self._source.text, self.pos, peek(self).span
        line = ONE_RESULT.match(text, start)
        parts = OPERAND.split(line[2]) if line else []
        named = [self.ssa_values.get(name, ()) for name in parts[1::2]]
        if not line or line[2].endswith("{") or any(len(values) != 1 for values in named):
            return super().parse_operation()
        values = [value for (value,) in named]
        key = bool(line[1]), self.dialect_stack[-1], *parts[::2], *(id(value.type) for value in values)
        if key not in self._models:
            op = super().parse_operation()
            is_whole_line = self.pos >= line.end() and not text[line.end() : self.pos].strip()
            if is_whole_line and self._can_be_copied(op, values):
                self._models[key] = op, [values.index(operand) for operand in op.operands]
            return op
        model, positions = self._models[key]
        op = type(model).create(
            operands=[values[position] for position in positions],
            result_types=model.result_types,
            properties=model.properties,
            attributes=model.attributes,
        )
        resume_from(self, line.end())
        self._locate(op, start)
        if line[1]:
            self.define_values(line[1], op.results, span)
        return op

    def _can_be_copied(self, op: Operation, values: Sequence[SSAValue]) -> bool:
        _, given = self._given_locations[-1]
        is_plain = not (op.regions or op.successors) and type(given) is UnknownLoc
        return is_plain and len(set(values)) == len(values) and set(values) == set(op.operands)
