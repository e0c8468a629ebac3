"""Attributes that are one of a few keywords."""

from typing import Any, ClassVar

from xdsl.ir import Data, SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from mlirnb.support.errors import suggestion


def read_word(parser: AttrParser, words: tuple[str, ...]) -> str:
    position = parser.pos
    word = parser.parse_optional_identifier_or_str_literal() or ""
    if word not in words:
        parser.raise_error(f"expected one of {', '.join(words)}{suggestion(word, words)}", position)
    return word


class Choice(Data[str]):
    """`#dialect.name<word>`"""

    cases: ClassVar[tuple[str, ...]]

    @classmethod
    def parse_keyword(cls, parser: AttrParser) -> str:
        return read_word(parser, cls.cases)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        with parser.in_angle_brackets():
            return cls.parse_keyword(parser)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


class SpacedChoice(Choice, SpacedOpaqueSyntaxAttribute):
    """`#dialect<name word>`"""

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        return cls.parse_keyword(parser)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(self.data)


def choice(name: str, cases: str, spelling: type[Choice] = Choice) -> Any:
    """Defines the attribute `name`."""
    fields = {"name": name, "cases": tuple(cases.split())}
    return irdl_attr_definition(type(name, (spelling,), fields))
