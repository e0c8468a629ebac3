"""TOSA's shape type and enumerations."""

from xdsl.dialects.builtin import BoolAttr, IntAttr
from xdsl.ir import Attribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from mlirnb.ir.choices import Choice, choice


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


CHOICES: dict[str, type[Choice]] = {
    "nan_mode": choice("tosa.nan_mode", "PROPAGATE IGNORE"),
    "mode": choice("tosa.resize_mode", "NEAREST_NEIGHBOR BILINEAR"),
    "rounding_mode": choice("tosa.rounding_mode", "SINGLE_ROUND INEXACT_ROUND DOUBLE_ROUND"),
    "block_size": choice("tosa.block_size", "BLOCK_SIZE_32"),
}
"""By the name of the property that holds each."""

ATTRIBUTES: list[type[Attribute]] = [ShapeType]


DEFAULTS: dict[str, Attribute] = {
    "nan_mode": CHOICES["nan_mode"]("PROPAGATE"),
    "local_bound": BoolAttr.from_bool(False),
}
