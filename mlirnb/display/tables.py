"""A table as HTML."""

from collections.abc import Sequence
from html import escape
from typing import Any

from mlirnb.display import styled
from mlirnb.support.tables import Table


def _cells(table: Table[Any], tag: str, texts: Sequence[str]) -> list[str]:
    sides = (' class="m-left"' if is_text else "" for is_text in table.is_text)
    return [f"<{tag}{side}>{escape(text)}</{tag}>" for side, text in zip(sides, texts)]


def table_html(table: Table[Any]) -> str:
    headings, *written = table.cells()
    head = _cells(table, "th", headings)
    body = [_cells(table, "td", texts) for texts in written]
    if table.meter:
        head.insert(1, "<th></th>")
        largest = max((row[table.meter] for row in table), default=1)
        for cells, row in zip(body, table):
            meter = f'<div class="m-meter" style="width:{row[table.meter] / largest:.1%}"></div>'
            cells.insert(1, f'<td style="width:30%">{meter}</td>')
    rows = "".join(f"<tr>{''.join(cells)}</tr>" for cells in body)
    note = f'<div class="m-notes m-faint">{escape(table.note)}</div>' if table.note else ""
    return f"<table><thead><tr>{''.join(head)}</tr></thead><tbody>{rows}</tbody></table>{note}"


def static_table(table: Table[Any]) -> str:
    return styled(f'<div class="m-card m-scroll">{table_html(table)}</div>')
