"""Prints locations as `mlir-opt --mlir-print-debuginfo` does: each once, as an alias after the module."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects.builtin import CallSiteLoc, FileLineColLoc, FusedLoc, NameLoc, NoneAttr
from xdsl.ir import Attribute

from mlirnb.ir.location_parts import RangeStart, parts_of
from mlirnb.ir.locations import given


class LocationAliases:
    def __init__(self, attribute_text: Callable[[Attribute], str]) -> None:
        self._attribute_text = attribute_text
        self._by_text: dict[str, str] = {}
        self._by_identity: dict[int, tuple[Attribute, str]] = {}
        """Holding the location keeps its identity from being reused."""

    def reference(self, location: Attribute) -> str:
        """`loc(#loc7)`. As in MLIR, the position in the text counts only if no `loc(…)` was given."""
        parts = given(location) or [location]
        return f"loc({self._alias(parts[0] if len(parts) == 1 else FusedLoc(tuple(parts), NoneAttr()))})"

    def definitions(self) -> list[str]:
        return [f"{alias} = loc({text})" for text, alias in self._by_text.items()]

    def _alias(self, location: Attribute) -> str:
        known, pending = self._by_identity, [location]
        while pending:
            top = pending.pop()
            if missing := [part for part in parts_of(top) if id(part) not in known]:
                pending += (top, *reversed(missing))
            elif id(top) not in known:
                text = self._text(top, [known[id(part)][1] for part in parts_of(top)])
                known[id(top)] = top, self._by_text.setdefault(text, f"#loc{len(self._by_text) or ''}")
        return known[id(location)][1]

    def _text(self, location: Any, parts: list[str]) -> str:
        match location:
            case FileLineColLoc():
                line, column = location.line.data, location.column.data
                text = f"{self._attribute_text(location.filename)}:{line}:{column}"
                if not isinstance(column, RangeStart):
                    return text
                return f"{text} to {'' if column.end[0] == line else column.end[0]}:{column.end[1]}"
            case NameLoc():
                return self._attribute_text(location.desc) + "".join(f"({part})" for part in parts)
            case CallSiteLoc():
                return f"callsite({parts[0]} at {parts[1]})"
            case FusedLoc():
                has_metadata = not isinstance(location.metadata, NoneAttr)
                metadata = f"<{self._attribute_text(location.metadata)}>" if has_metadata else ""
                return f"fused{metadata}[{', '.join(parts)}]"
        return "unknown"
