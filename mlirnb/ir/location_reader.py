"""Reads locations, with what xDSL lacks: ranges, metadata, deep call stacks, and aliases that come later."""

import re
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import (
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    IntAttr,
    LocationAttr,
    NameLoc,
    NoneAttr,
    StringAttr,
    UnknownLoc,
)
from xdsl.utils.exceptions import ParseError
from xdsl.utils.mlir_lexer import MLIRTokenKind

from mlirnb.ir.amendments import AmendedParser, consume, peek, resume_from
from mlirnb.ir.failure import Failure
from mlirnb.ir.location_parts import RangeStart

JUST_AN_ALIAS = re.compile(r"loc\((#\w+)\)")
"""Nearly every op of an exported model ends so, and this is quicker than four tokens."""
SAID_UNKNOWN = UnknownLoc()
"""Tells `loc(unknown)` from no location at all, so that it prints as it was written."""


class LocationReader(AmendedParser):
    def __init__(self, context: Context, text: str, name: str) -> None:
        super().__init__(context, text, name)
        self._postponed: dict[int, tuple[LocationAttr, int]] = {}
        """By the identity of the placeholder for each location that uses a later alias: where it starts."""
        self._lacks_alias = self._is_at_end = False

    def parse_optional_location(self) -> LocationAttr | None:
        if peek(self).text != "loc":
            return None
        start, self._lacks_alias = self.pos, False
        short = JUST_AN_ALIAS.match(self.lexer.input.content, start)
        location: Any = short and self.attribute_aliases.get(short[1])
        if short and (isinstance(location, LocationAttr) or (location is None and not self._is_at_end)):
            self._lacks_alias = location is None
            resume_from(self, short.end())
        else:
            try:
                location = super().parse_optional_location()
            except ParseError as error:
                # No guess at a mistake in the op before it could be right.
                raise Failure(error.span.start, error.msg, self.pos, is_certain=True) from None
        if self._lacks_alias:
            location = UnknownLoc()
            self._postponed[id(location)] = location, start
        return location

    def postponed_locations(self) -> dict[int, Any]:
        """Once the whole text is read: what each placeholder stands for, by its identity."""
        self._is_at_end, found = True, {}
        for key, (_, start) in list(self._postponed.items()):
            short = JUST_AN_ALIAS.match(self.lexer.input.content, start)
            found[key] = short and self.attribute_aliases.get(short[1])
            if not isinstance(found[key], LocationAttr):
                resume_from(self, start)
                found[key] = self.parse_optional_location()
        return found

    def parse_inner_location(self) -> Any:
        callees = []
        while self.parse_optional_keyword("callsite"):
            self.parse_punctuation("(")
            callees.append(self.parse_inner_location())
            self.parse_keyword("at")
        location = self._parse_single_location()
        for callee in reversed(callees):
            self.parse_punctuation(")")
            location = CallSiteLoc(callee, location)
        return location

    def _parse_single_location(self) -> Any:
        if peek(self).kind == MLIRTokenKind.HASH_IDENT:
            return self._parse_location_alias()
        if self.parse_optional_keyword("unknown"):
            return SAID_UNKNOWN
        if self.parse_optional_keyword("fused"):
            metadata = NoneAttr()
            if self.parse_optional_punctuation("<"):
                metadata = self.parse_attribute()
                self.parse_punctuation(">")
            parts = self.parse_comma_separated_list(self.Delimiter.SQUARE, self.parse_inner_location)
            return FusedLoc(tuple(parts), metadata)
        if (name := self.parse_optional_str_literal()) is None:
            return super().parse_inner_location()
        if self.parse_optional_punctuation(":"):
            return self._parse_place(name)
        inner = self.parse_optional_comma_separated_list(self.Delimiter.PAREN, self.parse_inner_location)
        return NameLoc(StringAttr(name), inner[0] if inner else NoneAttr())

    def _parse_location_alias(self) -> Any:
        alias = consume(self)
        location = self.attribute_aliases.get(alias.text)
        if location is None and not self._is_at_end:
            self._lacks_alias = True
            return UnknownLoc()
        if location is None:
            self.raise_error(f"the location {alias.text} is not defined", alias.span)
        if not isinstance(location, LocationAttr):
            self.raise_error(f"{alias.text} is not a location", alias.span)
        return location

    def _parse_place(self, file: str) -> FileLineColLoc:
        """`3`, `3:4`, `3:4 to :17` or `3:4 to 5:6`."""
        line = self.parse_integer()
        column = self.parse_integer() if self.parse_optional_punctuation(":") else 0
        if self.parse_optional_keyword("to"):
            last_line = self.parse_optional_integer()
            self.parse_punctuation(":")
            column = RangeStart(column)
            column.end = line if last_line is None else last_line, self.parse_integer()
        return FileLineColLoc(StringAttr(file), IntAttr(line), IntAttr(column))
