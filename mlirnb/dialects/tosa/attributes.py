"""TOSA's shape type and enumerations."""

from typing import Any, ClassVar

from xdsl.dialects.builtin import IntAttr
from xdsl.ir import Attribute, Data, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer


@irdl_attr_definition
class ShapeType(ParametrizedAttribute, TypeAttribute):
    """`!tosa.shape<3>`: a list of sizes, known when the program is compiled."""

    name = "tosa.shape"
    rank: IntAttr

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> list[Attribute]:
        with parser.in_angle_brackets():
            return [IntAttr(parser.parse_integer(allow_boolean=False, allow_negative=False))]

    def print_parameters(self, printer: Printer) -> None:
        printer.print_string(f"<{self.rank.data}>")


class Choice(Data[str]):
    """One of a few keywords."""

    cases: ClassVar[tuple[str, ...]]

    @classmethod
    def parse_keyword(cls, parser: AttrParser) -> str:
        position = parser.pos
        if (word := parser.parse_optional_identifier()) is None or word not in cls.cases:
            parser.raise_error(f"expected one of {', '.join(cls.cases)}", position)
        return word

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> str:
        with parser.in_angle_brackets():
            return cls.parse_keyword(parser)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


def _choice(name: str, *cases: str) -> Any:
    return irdl_attr_definition(type(name, (Choice,), {"name": f"tosa.{name}", "cases": cases}))


CHOICES: dict[str, type[Choice]] = {
    "nan_mode": _choice("nan_mode", "PROPAGATE", "IGNORE"),
    "mode": _choice("resize_mode", "NEAREST_NEIGHBOR", "BILINEAR"),
    "rounding_mode": _choice("rounding_mode", "SINGLE_ROUND", "INEXACT_ROUND", "DOUBLE_ROUND"),
    "block_size": _choice("block_size", "BLOCK_SIZE_32"),
}
"""By the name of the property that holds each."""

ATTRIBUTES: list[type[Attribute]] = [ShapeType, *CHOICES.values()]
