"""StableHLO's types and attributes."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

from xdsl.ir import Attribute, Data, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from mlirnb.ir.amendments import peek
from mlirnb.ir.choices import SpacedChoice, choice, read_word
from mlirnb.ir.types import DYNAMIC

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

    @property
    def layouts(self) -> list[Dims]:
        """For the input, the kernel and the output: the two dimensions that have letters, then the spatial ones."""
        values = list(vars(self).values())
        return [(*values[start : start + 2], *values[start + 2]) for start in (0, 3, 6)]


@dataclass(frozen=True)
class DotAlgorithm:
    lhs_precision_type: Attribute
    rhs_precision_type: Attribute
    accumulation_type: Attribute
    lhs_component_count: int
    rhs_component_count: int
    num_primitive_operations: int
    allow_imprecise_accumulation: bool


@dataclass(frozen=True)
class ChannelHandle:
    handle: int
    type: int


@dataclass(frozen=True)
class OutputOperandAlias:
    output_tuple_indices: Dims
    operand_index: int
    operand_tuple_indices: Dims


def read_integer(parser: AttrParser) -> int:
    position, number = parser.pos, parser.parse_integer(allow_boolean=False)
    if not -(2**63) <= number < 2**63:
        parser.raise_error(f"{number} does not fit in i64", position)
    return number


def read_dims(parser: AttrParser) -> Dims:
    return tuple(parser.parse_comma_separated_list(parser.Delimiter.SQUARE, lambda: read_integer(parser)))


FIELD_READERS: dict[Any, Any] = {
    int: read_integer,
    Dims: read_dims,
    bool: lambda parser: parser.parse_boolean(),
    Attribute: lambda parser: parser.parse_type(),
}


class RecordAttr(Data[Any]):
    """`#stablehlo.gather<offset_dims = [1], index_vector_dim = 1>`: the fields of a record, less the defaults."""

    record: ClassVar[Any]

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Any:
        with parser.in_angle_brackets():
            return cls.parse_fields(parser)

    @classmethod
    def parse_fields(cls, parser: AttrParser) -> Any:
        types, found = {field.name: field.type for field in fields(cls.record)}, {}
        while peek(parser).text != ">":
            position, name = parser.pos, read_word(parser, tuple(types))
            if name in found:
                parser.raise_error(f"{name} is given twice", position)
            parser.parse_punctuation("=")
            found[name] = FIELD_READERS[types[name]](parser)
            if not parser.parse_optional_punctuation(","):
                break
        if missing := [name for name in types if name not in found and not hasattr(cls.record, name)]:
            parser.raise_error(f"#{cls.name} also needs {', '.join(missing)}")
        return cls.record(**found)

    def show_fields(self) -> str:
        return ", ".join(
            f"{name} = {_show_field(value)}"
            for name, value in vars(self.data).items()
            if value != getattr(self.record, name, None)
        )

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.show_fields()}>")


def _show_field(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(list(value) if isinstance(value, tuple) else value)


def _record_attr(name: str, record: type) -> Any:
    return irdl_attr_definition(type(name, (RecordAttr,), {"name": name, "record": record}))


DotAttr = _record_attr("stablehlo.dot", DotDimensions)
GatherAttr = _record_attr("stablehlo.gather", GatherDimensions)
ScatterAttr = _record_attr("stablehlo.scatter", ScatterDimensions)
AlgorithmAttr = _record_attr("stablehlo.dot_algorithm", DotAlgorithm)
ChannelAttr = _record_attr("stablehlo.channel_handle", ChannelHandle)
AliasAttr = _record_attr("stablehlo.output_operand_alias", OutputOperandAlias)

LAYOUT_LETTERS = ("bf", "io", "bf")


def _read_layout(parser: AttrParser, letters: str) -> tuple[int, int, Dims]:
    """`[b, 0, 1, f]`, as where each letter stands, and where the numbers do."""

    def entry() -> int | str:
        number = parser.parse_optional_integer(allow_boolean=False)
        return read_word(parser, tuple(letters)) if number is None else number

    position, entries = parser.pos, parser.parse_comma_separated_list(parser.Delimiter.SQUARE, entry)
    wanted = [*letters, *range(len(entries) - 2)]
    if set(entries) != set(wanted):
        rule = f"a layout has {letters[0]}, {letters[1]} and the spatial dimensions from 0 up, each once"
        parser.raise_error(rule, position)
    first, second, *spatial = map(entries.index, wanted)
    return first, second, tuple(spatial)


@irdl_attr_definition
class ConvAttr(RecordAttr):
    """`#stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>`, or `<raw …>` with the record's fields."""

    name = "stablehlo.conv"
    record: ClassVar[Any] = ConvDimensions

    @classmethod
    def parse_fields(cls, parser: AttrParser) -> Any:
        if parser.parse_optional_keyword("raw"):
            return super().parse_fields(parser)
        found: list[Any] = []
        for separator, letters in zip(("", "x", "->"), LAYOUT_LETTERS):
            if separator:
                parser.parse_characters(separator)
            found += _read_layout(parser, letters)
        return ConvDimensions(*found)

    def show_fields(self) -> str:
        shown = []
        for layout, letters in zip(self.data.layouts, LAYOUT_LETTERS):
            if sorted(layout) != list(range(len(layout))):
                return f"raw {super().show_fields()}"
            roles = [*letters, *map(str, range(len(layout) - 2))]
            shown.append(", ".join(role for _, role in sorted(zip(layout, roles))))
        return "[{}]x[{}]->[{}]".format(*shown)


@irdl_attr_definition
class BoundsAttr(Data[Dims]):
    """`tensor<?x3xf32, #stablehlo.bounds<8, ?>>`: how large each dynamic size may be."""

    name = "stablehlo.bounds"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Dims:
        def bound() -> int:
            return DYNAMIC if parser.parse_optional_punctuation("?") else read_integer(parser)

        return tuple(parser.parse_comma_separated_list(parser.Delimiter.ANGLE, bound))

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{', '.join('?' if x == DYNAMIC else str(x) for x in self.data)}>")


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
NUMBERINGS = (DotAttr, GatherAttr, ScatterAttr, ConvAttr)

ATTRIBUTES: list[type[Attribute]] = [
    *(TokenType, BoundsAttr, AlgorithmAttr, ChannelAttr, AliasAttr),
    *NUMBERINGS,
    *CHOICES.values(),
]
