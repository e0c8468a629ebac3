"""What kind of value each operand and result may be. The specification numbers operands as I1, I2, …"""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from xdsl.dialects.builtin import (
    ComplexType,
    IndexType,
    IntegerType,
    MemRefType,
    Signedness,
    TensorType,
    TupleType,
    UnrankedTensorType,
    tf32,
)
from xdsl.ir import Attribute

from mlirnb.dialects.stablehlo.attributes import BoundsAttr, TokenType
from mlirnb.dialects.stablehlo.rules.checker import Checker, is_quantized, real_part
from mlirnb.ir.declaring import DECLARATIONS, Adaptor, verifies
from mlirnb.ir.types import DYNAMIC, bit_width, element_of, is_float, is_static, rank_of, shape_of
from mlirnb.ir.verbatim import VerbatimType

INTEGER_WIDTHS = (2, 4, 8, 16, 32, 64)


def family_of(element: Any) -> str:
    """Empty for an element type that StableHLO lacks, such as i7 or si32."""
    if type(element) is IntegerType:
        signedness, width = element.signedness.data, element.width.data
        if signedness == Signedness.SIGNLESS:
            return "boolean" if width == 1 else "signed" if width in INTEGER_WIDTHS else ""
        return "unsigned" if signedness == Signedness.UNSIGNED and width in INTEGER_WIDTHS else ""
    if is_float(element):
        return "float" if bit_width(element) <= 64 and element != tf32 else ""
    if type(element) is ComplexType:
        return "complex" if is_float(real_part(element)) else ""
    return "index" if type(element) is IndexType else "quantized" if is_quantized(element) else ""


@dataclass(frozen=True)
class Kind:
    noun: str
    families: str
    rank: int | None = None
    static: bool = False

    def accepts(self, type_: Attribute) -> bool:
        if type(type_) is not TensorType or (self.rank is not None and self.rank != rank_of(type_)):
            return False
        if self.static and not is_static(type_):
            return False
        return family_of(element_of(type_)) in self.families.split()

    def __str__(self) -> str:
        rank = "ranked" if self.rank is None else f"{self.rank}-D"
        return f"a {'static ' * self.static}{rank} tensor of {self.noun}"


class Token:
    def accepts(self, type_: Attribute) -> bool:
        return type(type_) is TokenType

    def __str__(self) -> str:
        return "a !stablehlo.token"


class Value:
    def accepts(self, type_: Attribute) -> bool:
        """Buffers and futures are for custom calls and for transfers."""
        others = TokenType | TupleType | MemRefType | UnrankedTensorType | VerbatimType
        return ANY.accepts(type_) or isinstance(type_, others)

    def __str__(self) -> str:
        return "a tensor of StableHLO's element types, a token or a tuple"


ANY = Kind("StableHLO's element types", "boolean signed unsigned float complex quantized")
NUMBER = Kind("numbers", "signed unsigned float complex quantized")
SIGNED = Kind("signed numbers", "signed float complex quantized")
INEXACT = Kind("floats or complex numbers", "float complex quantized")
FLOAT = Kind("floats", "float quantized")
BITS = Kind("integers or booleans", "boolean signed unsigned")
INTEGER = Kind("integers", "signed unsigned")
BOOLEAN = Kind("booleans", "boolean")
QUANTIZED = Kind("quantized numbers", "quantized")
INDICES = Kind("integers", "signed unsigned index")
REAL = Kind("booleans, integers or floats", "boolean signed unsigned float")
SCALAR, SIZES, FEATURES = replace(ANY, rank=0), replace(INDICES, rank=1, static=True), replace(FLOAT, rank=1)
POSITION, TOKEN, VALUE = replace(INTEGER, rank=0), Token(), Value()

KINDS: dict[str, tuple[list[Any], Any]] = {
    "abs sign": ([SIGNED], SIGNED),
    "negate subtract divide remainder power": ([NUMBER], NUMBER),
    "cbrt cosine exponential exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan tanh atan2 "
    "real imag cholesky triangular_solve fft": ([INEXACT], INEXACT),
    "ceil floor round_nearest_afz round_nearest_even reduce_precision": ([FLOAT], FLOAT),
    "and or xor not": ([BITS], BITS),
    "count_leading_zeros popcnt shift_left shift_right_arithmetic shift_right_logical": ([INTEGER], INTEGER),
    "is_finite": ([FLOAT], BOOLEAN),
    "compare": ([ANY], BOOLEAN),
    "select": ([BOOLEAN, ANY], ANY),
    "complex": ([FLOAT], INEXACT),
    "uniform_quantize": ([FLOAT], QUANTIZED),
    "uniform_dequantize": ([QUANTIZED], FLOAT),
    "iota": ([], NUMBER),
    "dynamic_iota": ([SIZES], ANY),
    "pad reduce reduce_window": ([ANY, SCALAR], ANY),
    "dynamic_pad": ([ANY, SCALAR, SIZES], ANY),
    "dynamic_reshape dynamic_broadcast_in_dim real_dynamic_slice": ([ANY, SIZES], ANY),
    "dynamic_slice set_dimension_size": ([ANY, POSITION], ANY),
    "dynamic_update_slice": ([ANY, ANY, POSITION], ANY),
    "gather torch_index_select": ([ANY, INDICES], ANY),
    "dynamic_gather": ([ANY, INDICES, SIZES], ANY),
    "scatter": ([ANY, INDICES, ANY], ANY),
    "select_and_scatter": ([ANY, ANY, SCALAR], ANY),
    "dynamic_conv": ([ANY, ANY, replace(INDICES, rank=2, static=True)], ANY),
    "batch_norm_inference batch_norm_training": ([FLOAT, FEATURES], FLOAT),
    "batch_norm_grad": ([FLOAT, FEATURES, FEATURES, FEATURES, FLOAT], FLOAT),
    "rng": ([replace(REAL, rank=0), replace(REAL, rank=0), SIZES], REAL),
    "rng_bit_generator": ([NUMBER], NUMBER),
    "if": ([replace(BOOLEAN, rank=0)], VALUE),
    "case": ([POSITION], VALUE),
    "while optimization_barrier composite custom_call tuple get_tuple_element": ([VALUE], VALUE),
    "async_start async_done": ([VALUE], VALUE),
    "create_token after_all": ([TOKEN], TOKEN),
    "infeed recv": ([TOKEN], VALUE),
    "outfeed send": ([ANY, TOKEN], TOKEN),
}
"""For each slot of operands, with the last repeated, and then for the results. Other ops take and give `ANY`."""

UNNUMBERED = "broadcast dot einsum unary_einsum torch_index_select real_dynamic_slice set_dimension_size not"
UNNUMBERED += " cross-replica-sum rng_bit_generator optimization_barrier"
"""The specification lacks these ops, or does not number their inputs by position."""


def has_kinds(operands: list[Any], results: Any, op: Any, *, numbered: bool = True) -> None:
    check, declaration = Checker(op), DECLARATIONS[op.name]
    # Most ops have one kind of operand, which saves sorting them into their slots.
    if len(operands) > 1 or not all(operands[0].accepts(value.type) for value in op.operands):
        groups = Adaptor(declaration, op)
        for position, slot in enumerate(declaration.operands):
            kind, label = operands[min(position, len(operands) - 1)], f"I{position + 1}" if numbered else ""
            for value in groups[slot.name]:
                check(label, kind.accepts(value.type), "its {} must be {}, not {}", slot.name, kind, value)
    for value in op.results:
        check("", results.accepts(value.type), "its result must be {}, not {}", results, value)
        if type(bounds := getattr(value.type, "encoding", None)) is BoundsAttr:
            shape = shape_of(value)
            fits = len(bounds.data) == len(shape) and all(DYNAMIC in pair for pair in zip(bounds.data, shape))
            check("", fits, "{} needs a bound for each dimension, which is ? where the size is static", value)


_BY_OP = {name: kinds for names, kinds in KINDS.items() for name in names.split()}
for _dialect, _, _name in (name.partition(".") for name in DECLARATIONS):
    # The op around a terminator says what it returns.
    if _dialect == "stablehlo" and _name != "return":
        _kinds = _BY_OP.get(_name, ([ANY], ANY))
        verifies(f"stablehlo.{_name}")(partial(has_kinds, *_kinds, numbered=_name not in UNNUMBERED.split()))
