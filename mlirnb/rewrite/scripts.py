"""Where in a transform script a step was made, and what the script's handles held, as plain data.

Nothing is copied for a step. A handle is noted once, with the versions of its ops, and a state picks from those.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from xdsl.ir import Attribute

from mlirnb.ir.labels import Label
from mlirnb.ir.locations import source_position
from mlirnb.ir.records import OpRecord

REPEATERS = ("transform.foreach", "transform.foreach_match")


def is_part_of_script(op: OpRecord) -> bool:
    is_library = op.block is not None and "transform.with_named_sequence" in op.attributes
    return is_library or op.name.startswith("transform.")


def line_of(op: OpRecord) -> int | None:
    """In the text that it was read from."""
    position = source_position(op.location)
    return position.line.data if position else None


@dataclass(frozen=True)
class Handle:
    """A value of a script, in one state."""

    name: str
    ops: tuple[OpRecord, ...]
    """The ops of the payload that it holds. None are left once it is consumed."""
    others: tuple[str, ...]
    """The payload's values or the parameters that it holds instead, as text."""
    consumed_by: OpRecord | None
    """The op of the script that consumed it, or another handle to its ops or to an op around them."""


@dataclass(eq=False, slots=True)
class Binding:
    """A value of a script, through all states. A `moment` counts the ops of the script that have been started."""

    label: Label
    moment: int
    state: int
    held: Sequence[list[OpRecord] | Label | Attribute]
    """For an op, each version of it and of what replaced it."""
    consumer: ScriptPlace | None = None

    def seen_from(self, place: ScriptPlace, state: int) -> Handle:
        name = f"%{self.label.name}"
        if self.consumer and self.consumer.moment <= place.moment:
            return Handle(name, (), (), self.consumer.op)
        ops = (op for item in self.held if isinstance(item, list) for op in item if op.exists_in(state))
        others = (item for item in self.held if not isinstance(item, list))
        texts = (f"%{item.name}" if isinstance(item, Label) else str(item) for item in others)
        return Handle(name, tuple(ops), tuple(texts), None)


@dataclass(frozen=True, eq=False, slots=True)
class ScriptPlace:
    """One run of one op of a script."""

    op: OpRecord
    caller: ScriptPlace | None
    """The `include`, `foreach` or the like that runs the block that holds `op`."""
    moment: int
    bindings: list[Binding]
    """Those of that run of the block, also the later ones."""

    @property
    def line(self) -> int | None:
        return line_of(self.op)

    @property
    def name(self) -> str:
        return self.op.name.removeprefix("transform.")

    @property
    def title(self) -> str:
        """Such as "line 12: structured.pad"."""
        return f"line {self.line}: {self.name}" if self.line else self.name

    def stack(self) -> list[ScriptPlace]:
        """From the outermost caller to this."""
        return [*self.caller.stack(), self] if self.caller else [self]

    def repeater(self) -> ScriptPlace:
        """The outermost `foreach` that runs this, or else this itself."""
        return next((place for place in self.stack() if place.op.name in REPEATERS), self)

    def handles(self, state: int) -> dict[Label, Handle]:
        """Those that are defined by now, here and in the callers. The op's own results come with its last step."""
        return {
            binding.label: binding.seen_from(self, state)
            for place in self.stack()
            for binding in place.bindings
            if binding.moment <= self.moment and binding.state <= state
        }
