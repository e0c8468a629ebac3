"""StableHLO's types and attributes, and the names under which its rows use them."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

from xdsl.ir import Attribute, Data, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from mlirnb.ir.choices import SpacedChoice, choice, read_word
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, instance

Dims = tuple[int, ...]


@dataclass(frozen=True)
class DotDimensions:
    lhs_batching_dimensions: Dims = ()
    rhs_batching_dimensions: Dims = ()
    lhs_contracting_dimensions: Dims = ()
    rhs_contracting_dimensions: Dims = ()


@dataclass(frozen=True)
class GatherDimensions:
    offset_dims: Dims = ()
    collapsed_slice_dims: Dims = ()
    operand_batching_dims: Dims = ()
    start_indices_batching_dims: Dims = ()
    start_index_map: Dims = ()
    index_vector_dim: int = 0


@dataclass(frozen=True)
class ScatterDimensions:
    update_window_dims: Dims = ()
    inserted_window_dims: Dims = ()
    input_batching_dims: Dims = ()
    scatter_indices_batching_dims: Dims = ()
    scatter_dims_to_operand_dims: Dims = ()
    index_vector_dim: int = 0


@dataclass(frozen=True)
class ConvDimensions:
    input_batch_dimension: int = 0
    input_feature_dimension: int = 0
    input_spatial_dimensions: Dims = ()
    kernel_input_feature_dimension: int = 0
    kernel_output_feature_dimension: int = 0
    kernel_spatial_dimensions: Dims = ()
    output_batch_dimension: int = 0
    output_feature_dimension: int = 0
    output_spatial_dimensions: Dims = ()


class DimensionNumbers(Data[Any]):
    """`#stablehlo.gather<offset_dims = [1], index_vector_dim = 1>`: the fields of a record, less the empty ones."""

    record: ClassVar[Any]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Any:
        defaults = {field.name: field.default for field in fields(cls.record)}

        def entry() -> tuple[str, Any]:
            name = read_word(parser, tuple(defaults))
            parser.parse_punctuation("=")
            if isinstance(defaults[name], int):
                return name, parser.parse_integer()
            return name, tuple(
                parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer)
            )

        return cls.record(**dict(parser.parse_comma_separated_list(parser.Delimiter.ANGLE, entry)))

    def print_parameter(self, printer: Printer) -> None:
        entries = [
            f"{name} = {list(value) if isinstance(value, tuple) else value}"
            for name, value in vars(self.data).items()
            if value
        ]
        printer.print_string(f"<{', '.join(entries)}>")


def _dimension_numbers(name: str, record: type) -> Any:
    return irdl_attr_definition(type(name, (DimensionNumbers,), {"name": name, "record": record}))


DotAttr = _dimension_numbers("stablehlo.dot", DotDimensions)
GatherAttr = _dimension_numbers("stablehlo.gather", GatherDimensions)
ScatterAttr = _dimension_numbers("stablehlo.scatter", ScatterDimensions)
ConvAttr = _dimension_numbers("stablehlo.conv", ConvDimensions)


@irdl_attr_definition
class TokenType(ParametrizedAttribute, TypeAttribute):
    name = "stablehlo.token"


CHOICES = {
    name: choice(f"stablehlo.{name}", cases, SpacedChoice)
    for name, cases in {
        "comparison_direction": "EQ NE GE GT LE LT",
        "comparison_type": "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED",
        "precision": "DEFAULT HIGH HIGHEST",
        "fft_type": "FFT IFFT RFFT IRFFT",
        "transpose": "TRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT",
        "rng_algorithm": "DEFAULT THREE_FRY PHILOX",
        "rng_distribution": "UNIFORM NORMAL",
    }.items()
}

ATTRIBUTES: list[type[Attribute]] = [TokenType, DotAttr, GatherAttr, ScatterAttr, ConvAttr, *CHOICES.values()]

PROPERTY_TYPES |= {name: instance(f"a #stablehlo<{name} …>", kind) for name, kind in CHOICES.items()}
PROPERTY_TYPES |= {
    f"{kind.name.partition('.')[2]}_dimensions": instance(f"a #{kind.name}<…>", kind)
    for kind in (DotAttr, GatherAttr, ScatterAttr, ConvAttr)
}
