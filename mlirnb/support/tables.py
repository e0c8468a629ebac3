"""Rows that show as a table, in a notebook and in a terminal."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Number
from pathlib import Path
from typing import Any, TypeVar

from mlirnb.support import views

Row = TypeVar("Row", bound=tuple[Any, ...])

FORMULA_STARTS = ("=", "+", "-", "@")


def _for_spreadsheets(value: Any) -> Any:
    """A spreadsheet would run text that starts as a formula does, unless a quote comes first."""
    if value is None or isinstance(value, Number):
        return value
    text = str(value).replace("\r", "\n")  # Older Pythons leave it unquoted, where it would start a row.
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


class Table(list[Row]):
    """A list of named tuples. `columns` gives each heading, and how to write its values.

    A column with no values is not shown. The one numbered `meter` is drawn as a bar too.
    """

    def __init__(
        self, rows: Iterable[Row], columns: Mapping[str, Callable[[Any], str]], note: str = "", meter: int = 0
    ) -> None:
        super().__init__(rows)
        self.note, self.meter = note, meter
        used = (
            (i, *column)
            for i, column in enumerate(columns.items())
            if not self or any(row[i] is not None for row in self)
        )
        self._positions, self._headings, self._writers = zip(*used)
        self.is_text = [write is str for write in self._writers]
        """For each column that is shown. Text is aligned to the left, and numbers to the right."""

    def cells(self) -> list[list[str]]:
        """The headings, and then each row as it is written."""
        written = (
            ["" if row[i] is None else write(row[i]) for i, write in zip(self._positions, self._writers)]
            for row in self
        )
        return [list(self._headings), *written]

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        """The values at full precision, also written to `path` if that is given."""
        rows = [getattr(self[0], "_fields", ()), *self] if self else []
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_for_spreadsheets, row) for row in rows)
        if path is not None:
            Path(path).write_text(text.getvalue(), encoding="utf-8")
        return text.getvalue()

    def __repr__(self) -> str:
        cells = self.cells()
        sides = [str.ljust if is_text else str.rjust for is_text in self.is_text]
        widths = [max(map(len, column)) for column in zip(*cells)]
        lines = (
            "  ".join(side(cell, width) for side, cell, width in zip(sides, row, widths)).rstrip()
            for row in cells
        )
        return "\n".join([*lines, self.note]).rstrip()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return views.html(self)
