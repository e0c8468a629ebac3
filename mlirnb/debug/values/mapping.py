"""Every intermediate value of one run, by its printed name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from xdsl.ir import BlockArgument, Operation, OpResult, SSAValue

from mlirnb.debug.values.measures import Summary
from mlirnb.debug.values.spelling import elements, number
from mlirnb.dialects.common.functions import arguments_of, is_function
from mlirnb.ir.elements import Array
from mlirnb.ir.locations import argument_name, given_places, show_place, show_position
from mlirnb.ir.names import op_name
from mlirnb.ir.python_lines import PythonLine
from mlirnb.ir.sites import Site, find_layer, site_of
from mlirnb.reference.objects import is_opaque, shown
from mlirnb.support import views
from mlirnb.support.errors import Error, RunError, suggestion
from mlirnb.support.tables import Table
from mlirnb.support.text import shortened

UNWRITTEN = ("tensor.empty", "ub.poison")
CONSTANTS = ("arith.constant", "tosa.const", "tosa.const_shape", "stablehlo.constant")
MOST_ROWS, LONGEST_OBJECT = 200, 200


@dataclass(frozen=True, eq=False, repr=False)
class KeptValue:
    """It displays with a histogram and a heat map."""

    name: str
    array: Array
    ssa: SSAValue
    operation: Operation
    """The op that defines it, or that has just written it."""
    when: str = ""
    """When it was taken, unless it has only one value in the whole run."""
    is_stacked: bool = False
    """Whether the array has a first axis more than the type, for each time that the value was computed."""

    @property
    def is_argument(self) -> bool:
        return not isinstance(self.ssa, OpResult) and self.operation is self.ssa.owner.parent_op()

    @property
    def is_constant(self) -> bool:
        is_global = self.operation.name == "memref.get_global" and not self.when
        return is_global or self.operation.name in CONSTANTS

    @property
    def op(self) -> str:
        if self.is_argument:
            if is_function(self.operation):
                return "argument" if self.ssa in arguments_of(self.operation) else "block argument"
            return f"argument of {op_name(self.operation)}"
        return op_name(self.operation)

    @property
    def type(self) -> str:
        return str(self.ssa.type)

    @property
    def site(self) -> Site:
        return site_of(self.operation.location)

    @property
    def layer(self) -> str | None:
        return self.site.layer

    @property
    def python_line(self) -> PythonLine | None:
        return self.site.line

    @property
    def python_name(self) -> str:
        """Of an argument, if its location gives one."""
        return argument_name(self.name, self.ssa.location) if isinstance(self.ssa, BlockArgument) else ""

    @property
    def place(self) -> str:
        """In the MLIR text, then its layer and its line of Python, or else the first that `loc(…)` says."""
        location = self.operation.location
        given = map(show_place, given_places(location)[: 0 if self.layer else 1])
        parts = [show_position(location), self.python_name, *given, self.layer, self.python_line]
        return ", ".join(dict.fromkeys(map(str, filter(None, parts))))

    @property
    def is_object(self) -> bool:
        """Whether `array` holds Python objects of a user's own type. Then nothing is measured."""
        return is_opaque(self.ssa) and self.array.dtype == object

    @property
    def text(self) -> str:
        return (
            shortened(shown(self.array.tolist()), LONGEST_OBJECT) if self.is_object else elements(self.array)
        )

    @cached_property
    def summary(self) -> Summary:
        return Summary(None, None, None, 0, 0, []) if self.is_object else Summary.of(self.array)

    def __repr__(self) -> str:
        when = f" ({self.when})" if self.when else ""
        return f"{self.name} = {self.op} : {self.type}{when}\n{self.text}"

    def _repr_html_(self) -> str:
        return views.html(self)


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
    layer: str | None
    python_line: PythonLine | None


@dataclass(frozen=True, eq=False, repr=False)
class Values(Mapping[str, Any]):
    """Read-only arrays, in the order in which they were computed. It displays as a table.

    A value of a user's own type is the object itself, or an array of objects if it was computed again and again.
    """

    by_name: dict[str, KeptValue]
    arguments: Sequence[Any]
    error: RunError | None
    """Why the run stopped early, or `None`."""
    printed: str
    notes: list[str]
    function: Any
    """The func.func or llvm.func that ran."""
    returned: list[KeptValue] = field(default_factory=list)
    writes: list[KeptValue] = field(default_factory=list)
    """Buffers, each just after an op that wrote it."""
    absent: dict[str, str] = field(default_factory=dict)
    """Why a value of the program is not here."""

    def full_name(self, name: str) -> str:
        """A layer's name stands for the last value that it computes."""
        key = name if name in self.by_name or str(name).startswith(("%", "@")) else f"%{name}"
        may_be_layer = isinstance(name, str) and key != name and not name.isdigit() and key not in self.absent
        if key not in self.by_name and may_be_layer and any(x.layer for x in self.by_name.values()):
            inside = list(self.in_layer(name).by_name.values())
            return max(reversed(inside), key=self._is_computed_here).name
        if key not in self.by_name:
            hint = f": {self.absent[key]}" if key in self.absent else suggestion(key, self.by_name)
            raise NoSuchValue(f"this run has no value {key}{hint}")
        return key

    def _is_computed_here(self, value: KeptValue) -> bool:
        return not value.is_constant and self.function.is_ancestor(value.operation)

    def __getitem__(self, name: str) -> Any:
        value = self.by_name[self.full_name(name)]
        return value.array[()] if value.is_object else value.array

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_name)

    def __len__(self) -> int:
        return len(self.by_name)

    def __eq__(self, other: object) -> bool:
        return self is other  # A mapping's own would ask arrays whether they are true.

    def show(self, name: str, *index: Any) -> KeptValue:
        """One value, or the part of it at `index`, with a histogram and a heat map."""
        value = self.by_name[self.full_name(name)]
        if not index:
            return value
        parts = (f"{i.start or ''}:{i.stop or ''}" if isinstance(i, slice) else str(i) for i in index)
        # With `...`, one element stays in an array. By itself, a user's object could be taken for one.
        array = value.array[index if any(i is ... for i in index) else (*index, ...)]
        return replace(value, name=f"{value.name}[{', '.join(parts)}]", array=array)

    def find(self, words: str) -> Values:
        """Those whose name, op, type and place hold every word."""

        def is_wanted(value: KeptValue) -> bool:
            text = f"{value.name} {value.op} {value.type} {value.place} {value.site.op}".lower()
            return all(word in text for word in words.lower().split())

        return self._only(is_wanted, f"find({words!r})")

    def in_layer(self, layer: str) -> Values:
        """Those of a layer and of the layers inside it. The end of its path is enough, if only one ends so."""
        try:
            path = find_layer(layer, (value.site.path for value in self.by_name.values()))
        except Error as error:
            raise NoSuchValue(str(error)) from None
        return self._only(lambda value: value.site.path[: len(path)] == path, f"in_layer({layer!r})")

    def _only(self, is_wanted: Callable[[KeptValue], bool], chooser: str) -> Values:
        kept = {name: value for name, value in self.by_name.items() if is_wanted(value)}
        left_out = dict.fromkeys(self.by_name.keys() - kept, f"{chooser} left it out")
        return replace(self, by_name=kept, absent=self.absent | left_out)

    @property
    def first_nan(self) -> str | None:
        """The name of the first value that holds a NaN."""
        return next((name for name, value in self.by_name.items() if value.summary.nans), None)

    def table(self) -> Table[ValueRow]:
        """A row for every value, however many there are."""
        return _table(list(self.by_name.values()), " ".join(self.notes))

    def __repr__(self) -> str:
        listed = list(self.by_name.values())[:MOST_ROWS]
        notes = []
        if len(listed) < len(self):
            notes.append(f"… and {len(self) - len(listed):,} more, which .table() has.")
        if self.error:
            notes.append(f"The run stopped: {self.error}")
        return repr(_table(listed, "\n".join([*notes, *self.notes])))

    def _repr_html_(self) -> str:
        return views.html(self)


class NoSuchValue(Error, KeyError):
    __str__ = Exception.__str__  # A KeyError would put its message in quotes.


def _table(values: Sequence[KeptValue], note: str) -> Table[ValueRow]:
    rows = (
        ValueRow(
            v.name,
            v.op,
            v.type,
            s.low,
            s.high,
            s.mean,
            s.nans,
            s.infinities,
            v.when or None,
            v.layer,
            v.python_line,
        )
        for v, s in ((value, value.summary) for value in values)
    )
    numbers = dict.fromkeys(("least", "greatest", "mean", "NaN", "inf"), number)
    return Table(
        rows, {"value": str, "op": str, "type": str, **numbers, "taken": str, "layer": str, "line": str}, note
    )
