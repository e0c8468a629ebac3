"""Every intermediate value of one run, by its printed name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Operation, OpResult, SSAValue

from mlirnb.debug.values.measures import Summary
from mlirnb.display import values as views
from mlirnb.display.graph import CONSTANTS
from mlirnb.display.tables import Table
from mlirnb.ir.elements import Array
from mlirnb.ir.locations import given_places, show_place, show_position
from mlirnb.ir.names import op_name
from mlirnb.support.errors import Error, RunError, suggestion

UNWRITTEN = ("tensor.empty", "ub.poison")


@dataclass(frozen=True, eq=False, repr=False)
class Value:
    """It displays with a histogram and a heat map."""

    name: str
    array: Array
    _ssa: SSAValue
    _op: Operation
    """The op that defines it, or that has just written it."""
    when: str = ""
    """When it was taken, unless it has only one value in the whole run."""
    is_stacked: bool = False
    """Whether the array has a first axis more than the type, for each time that the value was computed."""

    @property
    def is_argument(self) -> bool:
        return not isinstance(self._ssa, OpResult) and self._op is self._ssa.owner.parent_op()

    @property
    def is_constant(self) -> bool:
        is_global = self._op.name == "memref.get_global" and not self.when
        return is_global or self._op.name in CONSTANTS

    @property
    def op(self) -> str:
        if self.is_argument:
            if isinstance(self._op, func.FuncOp):
                return "argument" if self._ssa in self._op.args else "block argument"
            return f"argument of {op_name(self._op)}"
        return op_name(self._op)

    @property
    def type(self) -> str:
        return str(self._ssa.type)

    @property
    def place(self) -> str:
        """In the MLIR text, then the innermost of what `loc(…)` says there, such as a layer's name."""
        given = map(show_place, given_places(self._op.location)[:1])
        return ", ".join(filter(None, [show_position(self._op.location), *given]))

    @cached_property
    def summary(self) -> Summary:
        return Summary.of(self.array)

    def __repr__(self) -> str:
        when = f" ({self.when})" * bool(self.when)
        return f"{self.name} = {self.op} : {self.type}{when}\n{views.elements(self.array)}"

    def _repr_html_(self) -> str:
        return views.static_value(self)


class ValueRow(NamedTuple):
    name: str
    op: str
    type: str
    low: Any
    high: Any
    mean: float | None
    nans: int
    infinities: int
    when: str | None


@dataclass(frozen=True, eq=False, repr=False)
class Values(Mapping[str, Array]):
    """Read-only arrays, in the order in which they were computed. It displays as a table."""

    _values: dict[str, Value]
    arguments: Sequence[Any]
    error: RunError | None
    """Why the run stopped early, or `None`."""
    printed: str
    notes: list[str]
    _function: func.FuncOp
    _returned: list[Value] = field(default_factory=list)
    _writes: list[Value] = field(default_factory=list)
    """Buffers, each just after an op that wrote it."""
    _absent: dict[str, str] = field(default_factory=dict)
    """Why a value of the program is not here."""

    def _key(self, name: str) -> str:
        key = name if name in self._values or str(name).startswith(("%", "@")) else f"%{name}"
        if key not in self._values:
            hint = f": {self._absent[key]}" if key in self._absent else suggestion(key, self._values)
            raise NoSuchValue(f"this run has no value {key}{hint}")
        return key

    def __getitem__(self, name: str) -> Array:
        return self._values[self._key(name)].array

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return self is other  # A mapping's own would ask arrays whether they are true.

    def show(self, name: str, *index: Any) -> Value:
        """One value, or the part of it at `index`, with a histogram and a heat map."""
        value = self._values[self._key(name)]
        if not index:
            return value
        parts = (f"{i.start or ''}:{i.stop or ''}" if isinstance(i, slice) else str(i) for i in index)
        array = np.asarray(value.array[index], value.array.dtype)
        return replace(value, name=f"{value.name}[{', '.join(parts)}]", array=array)

    def find(self, words: str) -> Values:
        """Those whose name, op, type and place hold every word."""

        def is_wanted(value: Value) -> bool:
            text = f"{value.name} {value.op} {value.type} {value.place}".lower()
            return all(word in text for word in words.lower().split())

        kept = {name: value for name, value in self._values.items() if is_wanted(value)}
        left_out = dict.fromkeys(self._values.keys() - kept, f"find({words!r}) left it out")
        return replace(self, _values=kept, _absent=self._absent | left_out)

    @property
    def first_nan(self) -> str | None:
        """The name of the first value that holds a NaN."""
        return next((name for name, value in self._values.items() if value.summary.nans), None)

    def table(self) -> Table[ValueRow]:
        """A row for every value, however many there are."""
        return _table(list(self._values.values()), " ".join(self.notes))

    def __repr__(self) -> str:
        shown = list(self._values.values())[: views.MOST_ROWS]
        rest = [f"… and {len(self) - len(shown):,} more, which .table() has."] * (len(shown) < len(self))
        stopped = [f"The run stopped: {self.error}"] * bool(self.error)
        return repr(_table(shown, "\n".join([*rest, *stopped, *self.notes])))

    def _repr_html_(self) -> str:
        return views.static_values(self)


class NoSuchValue(Error, KeyError):
    __str__ = Exception.__str__  # A KeyError would put its message in quotes.


def _table(values: Sequence[Value], note: str) -> Table[ValueRow]:
    rows = (
        ValueRow(v.name, v.op, v.type, s.low, s.high, s.mean, s.nans, s.infinities, v.when or None)
        for v, s in ((value, value.summary) for value in values)
    )
    numbers = dict.fromkeys(("least", "greatest", "mean", "NaN", "inf"), views.number)
    return Table(rows, {"value": str, "op": str, "type": str, **numbers, "taken": str}, note)
