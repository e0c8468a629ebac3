"""What a handler gets: one op of the script, what its operands hold, and the means to make steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from xdsl.dialects.builtin import ArrayAttr, DenseArrayBase, IntegerAttr, StringAttr, UnitAttr, i1
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.records import OpRecord
from mlirnb.ir.types import DYNAMIC
from mlirnb.passes.transform.failures import cannot_run, located
from mlirnb.passes.transform.handles import Item
from mlirnb.passes.transform.registry import Results
from mlirnb.rewrite import NoMatch, Pattern, drivers
from mlirnb.rewrite.scripts import ScriptPlace
from mlirnb.rewrite.session import Session
from mlirnb.rewrite.steps import Steps
from mlirnb.support.errors import PassError, counted

if TYPE_CHECKING:
    from mlirnb.passes.transform.interpreter import Interpreter


def plain(attribute: Any) -> Any:
    """Numbers, text, and lists of them, as Python's. Any other attribute stays as it is."""
    if isinstance(attribute, IntegerAttr):
        return bool(attribute.value.data) if attribute.type == i1 else attribute.value.data
    if isinstance(attribute, DenseArrayBase):
        return list(attribute.get_values())
    if isinstance(attribute, ArrayAttr):
        return [plain(entry) for entry in attribute.data]
    if isinstance(attribute, StringAttr):
        return attribute.data
    return True if isinstance(attribute, UnitAttr) else attribute


def option(op: Operation, name: str, default: Any = None) -> Any:
    """A property or an attribute of an op of the script, made `plain`."""
    attribute = op.properties.get(name, op.attributes.get(name))
    return default if attribute is None else plain(attribute)


def as_list(result: Any) -> list[Any]:
    if isinstance(result, Operation | SSAValue | Attribute):
        return [result]
    return [] if result is None else list(result)


@dataclass
class Call:
    op: Operation
    place: ScriptPlace
    interpreter: Interpreter
    subject: OpRecord | None = None
    """The op of the payload that is being worked on, which a failure names."""
    _index: int = 0

    @property
    def session(self) -> Session:
        return self.interpreter.session

    @property
    def steps(self) -> Steps:
        return Steps(self.session)

    def option(self, name: str, default: Any = None) -> Any:
        return option(self.op, name, default)

    def refuse_options(self, *names: str) -> None:
        """For options that mlirnb lacks. To ignore one would give another result than the script asks for."""
        for name in names:
            value = self.option(name)
            if any(value) if isinstance(value, list) else value:
                raise cannot_run(f"{self.op.name} with {name}")

    def payload(self, handle: SSAValue | int = 0) -> list[Any]:
        """The ops, values or parameters in an operand, which may be given by its position."""
        handles = self.interpreter.handles
        return handles.entities(
            handles[self.op.operands[handle] if isinstance(handle, int) else handle].items
        )

    def single(self, handle: SSAValue | int = 0) -> Any:
        if len(payload := self.payload(handle)) != 1:
            name = name_of(self.op.operands[handle] if isinstance(handle, int) else handle)
            raise NoMatch(f"{name} must hold exactly one op, but holds {len(payload)}")
        return payload[0]

    def numbers(self, handle: SSAValue) -> list[int]:
        """Those in a parameter, or in a handle to constants."""
        numbers = []
        for entity in self.payload(handle):
            value = entity.results[0] if isinstance(entity, Operation) and entity.results else entity
            number = constant_int(value) if isinstance(value, SSAValue) else plain(value)
            if isinstance(value, SSAValue) and number is None:
                raise cannot_run(f"{self.op.name} with a size that the payload computes ({name_of(handle)})")
            if not isinstance(number, int):
                raise NoMatch(f"{name_of(handle)} must hold integers")
            numbers.append(number)
        return numbers

    def sizes(self, name: str, dynamic: Sequence[SSAValue] = ()) -> list[int]:
        """A list such as `[4, %size]`. A handle in it has one number for all targets, or one for each."""
        sizes, handles = list(self.option(name, ())), iter(dynamic)
        for position, size in enumerate(sizes):
            if size == DYNAMIC and (handle := next(handles, None)):
                sizes[position] = self.number(handle)
        return sizes

    def number(self, handle: SSAValue) -> int:
        """The one that is meant for the current target."""
        numbers = self.numbers(handle)
        targets = len(self.interpreter.handles[self.op.operands[0]].items)
        if len(numbers) not in (1, targets) or not numbers:
            held = counted(len(numbers), "number")
            raise NoMatch(f"{name_of(handle)} holds {held}, for {counted(targets, 'target')}")
        return numbers[self._index if len(numbers) > 1 else 0]

    def turn_to(self, op: Operation) -> None:
        self.subject = self.session.tracker.nodes[op].record

    def apply(self, pattern: Pattern, op: Operation, **options: object) -> Any:
        """As `Steps.apply`, but a refusal also names the pattern."""
        record = self.session.tracker.nodes[op].record
        try:
            return self.steps.apply(pattern, op, **options)
        except NoMatch as refusal:
            if not isinstance(op, pattern.op_types):
                raise
            other = "" if record is self.subject else f" {located(record)}"
            raise NoMatch(f"{pattern.name} declined{other}: {refusal.reason}") from None

    def greedily(self, patterns: Sequence[Pattern], within: Operation) -> None:
        drivers.greedily(self.session, patterns, within=within)

    def for_each(self, handler: Callable[[Call, Any], Results], count: int | None = None) -> list[list[Item]]:
        """Runs `handler` on each target, and joins the results. It gives `count` of them, or as many as the op."""
        handles = self.interpreter.handles
        joined: list[list[Item]] = [[] for _ in range(count or len(self.op.results))]
        items = handles[self.op.operands[0]].items
        for index, item in [(index, item) for index, item in enumerate(items) if handles.entities([item])]:
            self._index, self.subject = index, None
            for target in handles.entities([item]):  # The work on an earlier one may have erased it.
                if isinstance(target, Operation):
                    self.turn_to(target)
                results = handler(self, target) or ()
                if len(results) != len(joined):
                    raise PassError(
                        f"it gives {counted(len(results), 'handle')}, but the script takes {len(joined)}"
                    )
                for so_far, result in zip(joined, results):
                    so_far += map(handles.track, as_list(result))
        self.subject = None
        return joined
