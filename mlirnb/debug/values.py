"""`Module.values`: every intermediate value of one run, by its printed name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Operation, OpResult, SSAValue

from mlirnb.debug.arguments import made_up
from mlirnb.debug.measures import Summary
from mlirnb.debug.watching import BATCHED, Limits, OverLimit, Watcher
from mlirnb.dialects.aliasing import function_around
from mlirnb.dialects.control import LOOPS, is_loop
from mlirnb.dialects.elements import Array
from mlirnb.dialects.labels import name_of
from mlirnb.dialects.types import is_memref
from mlirnb.dialects.work import work_of
from mlirnb.display import values as views
from mlirnb.display.graph import CONSTANTS
from mlirnb.display.tables import Table
from mlirnb.errors import Error, RunError, counted, suggestion
from mlirnb.execution.library import Functions
from mlirnb.ir.locations import given_places, show_place, show_position
from mlirnb.ir.names import defined_values, op_name
from mlirnb.module import Module
from mlirnb.reference.allocation import read_only

MOST_INTERPRETED = 30_000
"""Ops in loops of unknown length. They take about a second."""
UNWRITTEN = ("tensor.empty", "ub.poison")


def ops_around(op: Operation | None) -> Iterator[Operation]:
    """From `op` itself outwards."""
    while op is not None:
        yield op
        op = op.parent_op()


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


def _op_of(value: SSAValue) -> Operation:
    op = value.op if isinstance(value, OpResult) else value.owner.parent_op()
    assert op is not None
    return op


def _holders(value: SSAValue) -> list[Operation]:
    """The ops whose regions it is in, from the inside out."""
    return list(ops_around(value.owner.parent_op()))


def _names(watcher: Watcher) -> dict[SSAValue, str]:
    """Two regions may use one name. The outermost and first value keeps it, and the others are numbered."""
    names, uses = {}, Counter[str]()
    values = [x for op in watcher.function.get_toplevel_object().walk() for x in defined_values(op)]
    for value in sorted(values, key=lambda value: (value not in watcher.runs, len(_holders(value)))):
        function = function_around(_op_of(value))
        scope = "" if function in (None, watcher.function) else f"@{function.sym_name.data}/"
        uses[name := scope + name_of(value)] += 1
        names[value] = name if uses[name] == 1 else f"{name} ({uses[name]})"
    return names


def _value(watcher: Watcher, ssa: SSAValue, name: str) -> Value:
    runs, count, holders = watcher.runs[ssa], watcher.counts[ssa], _holders(ssa)
    is_stacked = count > 1 or any(op.name in LOOPS for op in holders)
    array, when = np.stack(runs) if is_stacked else runs[0], []
    if is_stacked:
        is_all = len(runs) == count and not watcher.compiled.intersection(holders)
        total = f" of {count:,}" * (len(runs) < count)
        when.append(f"{'' if is_all else 'first '}{len(runs):,}{total} run{'s' * (count > 1)}, stacked")
    if is_memref(ssa) and runs[0].flags.writeable:
        when.append("when the run stopped" if watcher.error else "at the end of the run")
    if _op_of(ssa).name in UNWRITTEN:
        when.append("contents undefined")
    return Value(name, read_only(array), ssa, _op_of(ssa), "; ".join(when), is_stacked)


def _why_absent(watcher: Watcher, ssa: SSAValue) -> str:
    holders = _holders(ssa)
    if body := next((op for op in holders if op.name.startswith(BATCHED)), None):
        return f"it is inside a {op_name(body)}, whose body runs on many elements at once"
    if watcher.compiled.intersection(holders):
        return "it is inside a loop that ran as native code"
    return "the run stopped before it" if watcher.error else "the run never computed numbers for it"


def _returned(watcher: Watcher, values: dict[SSAValue, Value]) -> list[Value]:
    """Where the run does not show which values those were, they are called `result 0` and so on."""
    returns = [op for op in watcher.function.walk() if isinstance(op, func.ReturnOp)]
    found = []
    for position, result in enumerate(watcher.results):
        ssa = returns[0].operands[position]
        if len(returns) == 1 and ssa in values and not values[ssa].is_stacked:
            found.append(values[ssa])
        elif isinstance(result, np.ndarray | np.generic):
            found.append(Value(f"result {position}", read_only(np.asarray(result)), ssa, returns[0]))
    return found


def collected(watcher: Watcher, arguments: Sequence[Any], notes: Sequence[str] = ()) -> Values:
    names = _names(watcher)
    values = {ssa: _value(watcher, ssa, names[ssa]) for ssa, runs in watcher.runs.items() if runs}
    returned = _returned(watcher, values)
    writes = [
        Value(names[ssa], array, ssa, op, f"just after this {op_name(op)}")
        for op, buffers in watcher.writes.items()
        for ssa, array in buffers.items()
    ]
    loops = [op for op in watcher.compiled if is_loop(op) and not op.name.startswith(BATCHED)]
    native = [f"{counted(len(loops), 'loop')} ran as native code, which keeps no inner values."] * bool(loops)
    return Values(
        {value.name: value for value in (*values.values(), *returned)},
        arguments,
        watcher.error,
        watcher.printed,
        [*notes, *native],
        watcher.function,
        returned,
        writes,
        {name: _why_absent(watcher, ssa) for ssa, name in names.items() if ssa not in values},
    )


def values(module: Module, arguments: Sequence[Any], entry: str | None, library: Functions | None) -> Values:
    given, arguments = arguments, arguments or made_up(module, entry)
    notes = ["The arguments were made up, from a seed."] * (bool(arguments) and not given)
    watcher = None
    # `run` compiles every loop of unknown length. Most are short, so try without that first, unless
    # starting again would call the user's own functions twice.
    if not library:
        limits = Limits(lambda loop: work_of(loop, inf) < inf, repeats=MOST_INTERPRETED)
        watcher = Watcher(module._op, library, limits).watch(arguments, entry)
    if watcher is None or isinstance(watcher.error, OverLimit):
        watcher = Watcher(module._op, library, Limits()).watch(arguments, entry)
    return collected(watcher, arguments, notes)
