"""How far a bf16, int8 or optimized variant is from its original, op by op."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from xdsl.ir import SSAValue

from mlirnb.debug.values.mapping import KeptValue, Values
from mlirnb.debug.values.pairing import Pair, paired
from mlirnb.ir.python_lines import PythonLine
from mlirnb.ir.sites import by_layer
from mlirnb.ir.types import element_of
from mlirnb.support import views
from mlirnb.support.errors import counted
from mlirnb.support.tables import Table
from mlirnb.support.text import relative_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_NAMED = 40


class OpError(NamedTuple):
    name: str
    """In the original, as is `op`."""
    op: str
    variant: str
    """The name of the value that stands for it, whose elements are of `type`."""
    type: str
    error: float
    """The norm of the difference, over that of the original."""
    largest: float
    """The largest difference in one element."""
    matched_by: str
    fitted: str | None
    """The scale and zero point that integers were read with."""
    layer: str | None
    python_line: PythonLine | None


class LayerError(NamedTuple):
    layer: str
    name: str
    """Of the last value of the layer that was matched, whose error `error` is."""
    error: float
    worst: float
    """The greatest error of any of its values."""


def _row(pair: Pair) -> OpError:
    (distance, fit), theirs, ours = pair.measure(), pair.original, pair.variant
    evidence = f"{pair.evidence}, transposed" if pair.axes else pair.evidence
    numbers = distance.relative, distance.largest
    return OpError(
        theirs.name,
        theirs.op,
        ours.name,
        str(element_of(ours.ssa)),
        *numbers,
        evidence,
        fit and str(fit),
        theirs.layer,
        theirs.python_line,
    )


class Errors(Table[OpError]):
    """A row for each value of the original that has a counterpart, in the order of its run."""

    def __init__(self, original: Values, variant: Values, notes: Sequence[str]) -> None:
        self.original, self.variant = original, variant
        outcome = paired(original, variant)
        self.unmatched = {value.name: why for value, why in outcome.items() if isinstance(why, str)}
        """The original's other values, each with the reason."""
        self.compared: list[KeptValue] = list(outcome)
        """The values of the original that a counterpart was sought for."""
        rows = [_row(pair) for pair in outcome.values() if isinstance(pair, Pair)]
        self.notes = [*notes, *_caveats(rows, original, variant)]
        columns = {"value": str, "op": str, "variant": str, "type": str, "error": relative_error}
        columns |= {"largest": "{:.2g}".format, "matched by": str, "fitted": str, "layer": str, "line": str}
        names = list(self.unmatched)
        if len(names) > MOST_NAMED:
            names[MOST_NAMED:] = ["…"]
        missing = [f"Not matched: {' '.join(names)}"] if names else []
        super().__init__(rows, columns, "\n".join([*missing, *self.notes]))

    def __getitem__(self, key: Any) -> Any:
        """By position, or by the original's name for the value or for its layer."""
        if not isinstance(key, str):
            return super().__getitem__(key)
        name = self.original.full_name(key)
        if row := next((row for row in self if row.name == name), None):
            return row
        raise KeyError(
            f"{name} was not compared: {self.unmatched.get(name, 'it is a constant, or in a loop')}"
        )

    def by_layer(self, depth: int | None = None) -> Table[LayerError]:
        """A row for each layer. Those more than `depth` levels in count towards the one around them."""
        rows = (
            LayerError(layer, own[-1].name, own[-1].error, max(row.error for row in own))
            for layer, own in by_layer(self, lambda row: row.layer, depth).items()
        )
        return Table(
            rows, {"layer": str, "last value": str, "its error": relative_error, "worst": relative_error}
        )

    def edges(self) -> Iterator[tuple[str, str]]:
        """To each matched value, from the nearest matched ones that it is computed from."""
        sources: dict[SSAValue, set[str]] = {}
        for value in self.compared:
            sources[value.ssa] = {name for x in value.operation.operands for name in sources.get(x, ())}
            if value.name not in self.unmatched:
                yield from ((name, value.name) for name in sorted(sources[value.ssa]))
                sources[value.ssa] = {value.name}

    def plot(self, axes: Axes | None = None) -> Axes:
        """The error along the original's ops, on a logarithmic scale."""
        return views.plot(self, axes)

    def graph(self, depth: int | None = 0, *, fold: int | bool = True, open: str | Iterable[str] = ()) -> Any:
        """The original's graph without its constants, coloured by error."""
        # The bodies of linalg ops have no errors of their own, so by default regions are closed.
        return views.graph(self, depth, fold, open)

    def _repr_html_(self) -> str:
        return views.html(self)


def _caveats(rows: Sequence[OpError], original: Values, variant: Values) -> list[str]:
    looped = sum(value.is_stacked for value in original.by_name.values())
    said = {
        f"This module's run stopped: {variant.error}.": variant.error,
        "Integers were read with a scale and a zero point fitted to the original, so a wrong scale shows only "
        "in later values.": any(row.fitted for row in rows),
        "A match by location or numbers is the value that the numbers come nearest to. One that is far off "
        "stays unmatched.": any(row.matched_by.startswith(("location", "numbers")) for row in rows),
        f"The original has {counted(looped, 'value')} in loops, which were not compared.": looped,
    }
    return [text for text, applies in said.items() if applies]
