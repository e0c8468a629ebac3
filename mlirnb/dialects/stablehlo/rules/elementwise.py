"""The rules of ops that work on each element alone, and of those that make elements."""

from typing import Any

from xdsl.dialects.builtin import ComplexType, IntegerType, Signedness

from mlirnb.dialects.stablehlo.rules.checker import Checker, is_quantized, real_part, rules_of, scalar
from mlirnb.ir.types import bit_width, compatible, element_of, is_float, is_static, rank_of, shape_of


@rules_of(
    "add and atan2 cbrt ceil cosine count_leading_zeros divide exponential exponential_minus_one floor log "
    "log_plus_one logistic maximum minimum multiply negate not or popcnt power reduce_precision remainder "
    "round_nearest_afz round_nearest_even rsqrt shift_left shift_right_arithmetic shift_right_logical sign sine "
    "sqrt subtract tan tanh xor"
)
def _has_one_type(op: Any, check: Checker) -> None:
    check.same_type("C1", *op.operands, op.result)


@rules_of("abs real imag convert is_finite uniform_quantize uniform_dequantize")
def _keeps_its_shape(op: Any, check: Checker) -> None:
    check.same_shape("C1", op.operands[0], op.result)


@rules_of("abs real imag")
def _gives_real_numbers(op: Any, check: Checker) -> None:
    check.elements("C2", op.result, real_part(op.operand))


@rules_of("reduce_precision")
def _reduce_precision(op: Any, check: Checker) -> None:
    check.at_least("C2", "exponent_bits", 1, op.setting("exponent_bits"))
    check.at_least("C3", "mantissa_bits", 0, op.setting("mantissa_bits"))


@rules_of("compare")
def _compare(op: Any, check: Checker) -> None:
    check.same_elements("C1", op.lhs, op.rhs)
    check.same_shape("C2", op.lhs, op.rhs, op.result)


@rules_of("select")
def _select(op: Any, check: Checker) -> None:
    check.same_type("C2", op.on_true, op.on_false, op.result)
    if rank_of(op.pred):
        check.same_shape("C1", op.pred, op.on_true, op.on_false, op.result)


@rules_of("clamp")
def _clamp(op: Any, check: Checker) -> None:
    for label, bound in (("C1", op.min), ("C2", op.max)):
        if rank_of(bound):
            check.same_shape(label, bound, op.operand)
    check.same_elements("C3", op.operand, op.min, op.max)
    check.same_type("C4", op.operand, op.result)


@rules_of("complex")
def _complex(op: Any, check: Checker) -> None:
    check.same_type("C1", op.lhs, op.rhs)
    check.same_shape("C2", op.lhs, op.result)
    check("I1", is_float(op.lhs), "the parts of a complex number must be floats, unlike {}", op.lhs)
    check.elements("C3", op.result, ComplexType(op.lhs.type.element_type))


@rules_of("bitcast_convert")
def _bitcast_convert(op: Any, check: Checker) -> None:
    ends = op.operand, op.result
    if any(map(is_quantized, ends)):
        return
    are_complex = [type(element_of(end)) is ComplexType for end in ends]
    check("C2", len(set(are_complex)) == 1, "both or neither of {} and {} must be complex", *ends)
    narrow, wide = sorted(ends, key=lambda end: bit_width(real_part(end)))
    pieces, spare = divmod(bit_width(real_part(wide)), bit_width(real_part(narrow)))
    check("C1", not spare, "an element of {} must split evenly into those of {}", wide, narrow)
    wanted = shape_of(wide) + ((pieces,) if pieces > 1 else ())
    fits = compatible(shape_of(narrow), wanted)
    check("C1", fits, "to hold the bits of {}, {} would need the shape {}", wide, narrow, wanted)


@rules_of("map")
def _map(op: Any, check: Checker) -> None:
    check("C2", op.inputs, "it needs at least one input")
    check.same_shape("C1", *op.inputs, op.result)
    dims, every = op.setting("dimensions"), tuple(range(rank_of(op.result)))
    check("C3", dims == every, "its dimensions must be {}, not {}", every, dims)
    check.function("C4", "computation", [scalar(x) for x in op.inputs], [scalar(op.result)])


@rules_of("constant")
def _constant(op: Any, check: Checker) -> None:
    held = op.value.type
    is_stored = is_quantized(op.result) and shape_of(held) == shape_of(op.result)
    check(
        "C1",
        is_stored or held == op.result.type,
        "its result must be {}, as its value is, not {}",
        held,
        op.result,
    )


@rules_of("iota")
def _iota(op: Any, check: Checker) -> None:
    check("", is_static(op.result), "{} has a dynamic size, which takes stablehlo.dynamic_iota", op.result)
    check.dimensions("C1", "iota_dimension", op.setting("iota_dimension"), op.result)


@rules_of("replica_id partition_id")
def _gives_an_id(op: Any, check: Checker) -> None:
    check.shape("", op.result, ())
    check.elements("", op.result, IntegerType(32, Signedness.UNSIGNED))


@rules_of("rng")
def _rng(op: Any, check: Checker) -> None:
    check.same_elements("C1", op.a, op.b, op.result)
    is_uniform = op.setting("rng_distribution") == "UNIFORM"
    check("C2", is_uniform or is_float(op.a), "a normal distribution needs floats, unlike {}", op.a)
    check.shape("C3", op.shape, [rank_of(op.result)], "shape")


@rules_of("rng_bit_generator")
def _rng_bit_generator(op: Any, check: Checker) -> None:
    check.same_type("C1", op.initial_state, op.output_state)
    check("", is_static(op.output), "its output must have a static shape, unlike {}", op.output)
