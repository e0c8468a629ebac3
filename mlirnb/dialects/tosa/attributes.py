"""TOSA's shape type and enumerations, and the names under which its rows use them."""

from dataclasses import replace

from xdsl.dialects.builtin import (
    BoolAttr,
    DenseIntOrFPElementsAttr,
    DenseResourceAttr,
    FloatAttr,
    IntAttr,
    IntegerAttr,
)
from xdsl.ir import Attribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from mlirnb.ir.choices import Choice, choice
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, instance
from mlirnb.ir.declaring.signature import TYPE_CONSTRAINTS, TypeConstraint
from mlirnb.ir.types import is_tensor, is_unranked, rank_of, shape_of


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

ATTRIBUTES: list[type[Attribute]] = [ShapeType, *CHOICES.values()]

PROPERTY_TYPES |= {
    "nan_mode": instance(
        "PROPAGATE or IGNORE",
        CHOICES["nan_mode"],
        default=CHOICES["nan_mode"]("PROPAGATE"),
        stores_default=False,
    ),
    "resize_mode": instance("NEAREST_NEIGHBOR or BILINEAR", CHOICES["mode"]),
    "rounding_mode": instance("SINGLE_ROUND, INEXACT_ROUND or DOUBLE_ROUND", CHOICES["rounding_mode"]),
    "block_size": instance("BLOCK_SIZE_32", CHOICES["block_size"]),
    "bool_or_false": replace(PROPERTY_TYPES["bool"], default=BoolAttr.from_bool(False), stores_default=False),
    "number": instance("an integer or a float", IntegerAttr, FloatAttr),
    "data": instance("a dense constant", DenseIntOrFPElementsAttr, DenseResourceAttr),
}


def _of_rank(rank: int) -> TypeConstraint:
    return TypeConstraint(
        f"a tensor of rank {rank}",
        lambda type_: is_tensor(type_) and (is_unranked(type_) or rank_of(type_) == rank),
    )


SHAPE = TypeConstraint("a !tosa.shape", lambda type_: isinstance(type_, ShapeType))
SINGLE = TypeConstraint(
    "a tensor of shape 1", lambda type_: is_tensor(type_) and (is_unranked(type_) or shape_of(type_) == (1,))
)
"""Of a zero point, a shift or the like."""
RANKS = {_of_rank(rank): rank for rank in range(1, 6)}
TYPE_CONSTRAINTS |= {"shape": SHAPE, "single": SINGLE}
TYPE_CONSTRAINTS |= {f"rank{rank}": constraint for constraint, rank in RANKS.items()}
