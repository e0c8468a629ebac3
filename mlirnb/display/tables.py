"""Rows that show as a table, in a notebook and in a terminal."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Mapping
from html import escape
from pathlib import Path
from typing import Any, TypeVar

from mlirnb.display import styled

Row = TypeVar("Row", bound=tuple[Any, ...])


class Table(list[Row]):
    """A list of named tuples. `columns` gives each heading, and how to write its values."""

    def __init__(self, rows: Iterable[Row], columns: Mapping[str, Callable[[Any], str]]) -> None:
        super().__init__(rows)
        self._columns = columns

    def _cells(self) -> list[list[str]]:
        written = (
            [("" if x is None else show(x)) for show, x in zip(self._columns.values(), row)] for row in self
        )
        return [list(self._columns), *written]

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        """The values at full precision, also written to `path` if that is given."""
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
            [getattr(self[0], "_fields", ()), *self] if self else []
        )
        if path is not None:
            Path(path).write_text(text.getvalue(), encoding="utf-8")
        return text.getvalue()

    def __repr__(self) -> str:
        cells, sides = (
            self._cells(),
            [str.ljust if show is str else str.rjust for show in self._columns.values()],
        )
        widths = [max(map(len, column)) for column in zip(*cells)]
        return "\n".join(
            "  ".join(side(*pair) for side, *pair in zip(sides, row, widths)).rstrip() for row in cells
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def html(self) -> str:
        sides = [' class="m-left"' * (show is str) for show in self._columns.values()]
        head, *body = (
            f"<tr>{''.join(f'<{tag}{side}>{escape(cell)}</{tag}>' for side, cell in zip(sides, row))}</tr>"
            for tag, row in zip(["th", *["td"] * len(self)], self._cells())
        )
        return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"

    def _repr_html_(self) -> str:
        return styled(f'<div class="m-card m-scroll">{self.html()}</div>')
