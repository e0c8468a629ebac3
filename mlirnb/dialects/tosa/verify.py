"""What makes a TOSA op valid. Profiles are not enforced, since exporters go outside them."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import StringAttr, i1, i8, i16, i32
from xdsl.ir import Attribute, Operation, SSAValue

from mlirnb.dialects.tosa import ops
from mlirnb.dialects.tosa.attributes import CHOICES, RANKS, SHAPE, ShapeType
from mlirnb.dialects.tosa.inference import inferred_shape
from mlirnb.dialects.tosa.shapes import PER_SIZE, constant_shape
from mlirnb.dialects.tosa.traits import SameElementType, WorksOn
from mlirnb.ir.declaring import DECLARATIONS, verifies
from mlirnb.ir.elements import constant_int, constant_of, to_array
from mlirnb.ir.retired import OLDER_TOSA
from mlirnb.ir.rules import require
from mlirnb.ir.traits import traits_of
from mlirnb.ir.types import (
    bit_width,
    compatible,
    element_of,
    is_float,
    is_integer,
    is_tensor,
    is_unranked,
    is_unsigned,
    rank_of,
    shape_of,
    show_shape,
)

RETIRED_ATTRIBUTES = {
    *"new_shape start size multiples value quantization_info input_zp output_zp shift multiplier".split(),
    *"scale offset border double_round min_fp max_fp min_int max_int out_shape".split(),
}
ACCUMULATING = (ops.ConvolutionOp, ops.MatmulOp, ops.AvgPool2DOp)


def _refuse_older_tosa(op: Any) -> None:
    retired = RETIRED_ATTRIBUTES & (
        op.attributes.keys() | (op.properties.keys() - op.declaration.properties.keys())
    )
    gained = isinstance(op, ACCUMULATING) or op.name in ("tosa.mul", "tosa.negate", "tosa.pad")
    spelt_as_string = any(isinstance(op.properties.get(name), StringAttr) for name in CHOICES)
    slots = op.declaration.operands
    missing = [slot.name for slot in slots[len(op.operands) :]]
    if missing and (gained or retired) and not any(slot.count for slot in slots):
        require(False, f"it lacks the operands {', '.join(missing)}. {OLDER_TOSA}")
    outdated = retired and any(name not in op.properties for name in op.declaration.properties)
    require(not outdated, f"it has the attribute {min(retired, default='')}. {OLDER_TOSA}")
    require(not spelt_as_string, f"it spells an enumeration as a string. {OLDER_TOSA}")
    require(op.name != "tosa.transpose" or len(op.operands) <= 1, f"perms is an operand. {OLDER_TOSA}")


for _name in ops.OPS:
    DECLARATIONS[_name].precondition = _refuse_older_tosa


def verify_operands(op: ops.TosaOp) -> None:
    slots = op.declaration.operands
    for position, operand in enumerate(op.operands):
        slot = slots[min(position, len(slots) - 1)]  # Only the last may hold several.
        if slot.constraint.accepts(operand.type):
            continue
        require(
            slot.constraint is SHAPE or is_tensor(operand),
            f"{slot.name} must be a tensor, not {operand.type}",
        )
        if slot.constraint in RANKS:
            require(False, f"{slot.name} must have rank {RANKS[slot.constraint]}, not {rank_of(operand)}")
        require(False, f"{slot.name} must be {slot.constraint.description}, not {operand.type}")


def _alike(op: ops.TosaOp) -> list[list[SSAValue]]:
    """The groups of its tensors that must share one type of element."""
    traits = traits_of(op, SameElementType)
    if not traits:
        return [[value for value in (*op.operands, *op.results) if is_tensor(value)]]
    return [[getattr(op, name) for name in group.split()] for trait in traits for group in trait.groups]


def _verify_elements(op: ops.TosaOp) -> None:
    for group in _alike(op):
        elements = dict.fromkeys(str(element_of(value)) for value in group)
        require(len(elements) <= 1, f"its element types must be the same, not {' and '.join(elements)}")
    for trait in traits_of(op, WorksOn):
        element = element_of(op.operands[0])
        require(trait.accepts(element), f"it works on {trait.description}, not on {element}")


@verifies(*ops.OPS)
def _verify(op: ops.TosaOp) -> None:
    verify_operands(op)
    if isinstance(op, ops.ShapeOp):
        return _verify_shape_op(op)
    if op.regions:
        return _verify_control_flow(op)
    if isinstance(op, ops.OpaqueOp) or op.name == "tosa.yield":
        return None
    require(op.name == "tosa.apply_scale" or all(map(is_tensor, op.results)), "its results must be tensors")
    if all(is_float(x) or is_integer(x) for x in (*op.operands, *op.results) if is_tensor(x)):
        _verify_elements(op)
        PARTICULAR.get(op.name, lambda _: None)(op)
    if not any(map(is_unranked, op.operands)) and (shape := inferred_shape(op)) is not None:
        for result in op.results:
            fits = is_unranked(result) or compatible(shape, shape_of(result))
            require(
                fits,
                f"its result must have the shape {show_shape(shape)}, not {show_shape(shape_of(result))}",
            )
    return None


def _verify_shape_op(op: ops.ShapeOp) -> None:
    type_ = op.result.type
    require(isinstance(type_, ShapeType), f"its result must be a !tosa.shape, not {type_}")
    assert isinstance(type_, ShapeType)
    if op.name == "tosa.const_shape":
        values: Any = op.properties["values"]
        require(rank_of(values.type) == 1 and is_integer(values.type), "values must be a list of indices")
    if op.name == "tosa.dim" and not is_unranked(op.operands[0]):
        require(0 <= op.axis_number < rank_of(op.operands[0]), f"axis {op.axis_number} is out of range")
    require(
        op.name not in PER_SIZE or set(op.operand_types) == {type_}, "its shapes must have the same length"
    )
    if (sizes := constant_shape(op.result)) is not None:
        require(len(sizes) == type_.rank.data, f"it gives {len(sizes)} sizes, but its type is {type_}")


def _verify_control_flow(op: Operation) -> None:
    def match(what: str, found: Sequence[Attribute], wanted: Sequence[Attribute]) -> None:
        shown = [f"({', '.join(map(str, types))})" for types in (wanted, found)]
        require(list(found) == list(wanted), f"{what} must be {shown[0]}, not {shown[1]}")

    is_loop = isinstance(op, ops.WhileLoopOp)
    passed = op.operand_types if is_loop else op.operand_types[1:]
    yielded = []
    for region in op.regions:
        match("the arguments of each region", region.block.arg_types, passed)
        last = region.block.last_op
        require(isinstance(last, ops.YieldOp), "each region must end in tosa.yield")
        yielded.append(last.operand_types if last else ())
    giving_results = yielded[1:] if is_loop else yielded
    for types in giving_results:
        match("what each region yields", types, op.result_types)
    if is_loop:
        match("its results", op.result_types, passed)
    condition = yielded[0] if is_loop else op.operand_types[:1]
    single = len(condition) == 1 and element_of(condition[0]) == i1 and set(shape_of(condition[0])) <= {1}
    require(single, "the condition must be a tensor of one i1")


def _is(what: str, value: SSAValue, *allowed: Attribute) -> None:
    require(
        element_of(value) in allowed,
        f"{what} must hold {' or '.join(map(str, allowed))}, not {element_of(value)}",
    )


def _zero_points(op: ops.TosaOp) -> None:
    for slot, operand in zip(op.declaration.operands, op.operands):
        if slot.name.endswith("_zp") and bit_width(operand) != 8:
            value = constant_of(operand)
            require(
                value is None or not value.any(),
                f"{slot.name} must be 0 unless the elements are 8-bit integers",
            )


def _accumulation(op: ops.TosaOp) -> None:
    _zero_points(op)
    types = [*op.operands, *op.results, op.properties.get("acc_type", op.result)]
    require(len(set(map(is_float, types))) == 1, "it must not mix floats and integers")
    if isinstance(op, ops.ConvolutionOp) and is_float(op.result):
        _is("the bias", op.operands[2], element_of(op.result))


def _mul(op: ops.TosaOp) -> None:
    left, _, shift = op.operands
    _is("shift", shift, i8)
    widens = is_integer(left) and is_integer(op.result) and bit_width(op.result) >= bit_width(left)
    require(
        widens or element_of(left) == element_of(op.result), f"it cannot make {op.result.type} of {left.type}"
    )
    amount = constant_int(shift) or 0
    require(0 <= amount <= 63, f"shift must be from 0 to 63, not {amount}")
    require(amount == 0 or element_of(left) == i32, "shift must be 0 unless the elements are i32")


def _clamp(op: ops.TosaOp) -> None:
    bounds: list[Any] = [op.properties["min_val"], op.properties["max_val"]]
    alike = all(
        is_float(b.type) == is_float(op.result) and bit_width(b.type) == bit_width(op.result) for b in bounds
    )
    require(alike, f"min_val and max_val must have the type of the elements, {element_of(op.result)}")
    low, high = (to_array(bound) for bound in bounds)
    if low is not None and high is not None:
        if is_unsigned(op.result):
            low, high = (int(bound) % 2 ** bit_width(op.result) for bound in (low, high))
        require(low <= high, f"min_val {low} must not exceed max_val {high}, and neither may be NaN")


def _table(op: ops.TosaOp) -> None:
    values, table = op.operands
    _is("the input", values, i8, i16)
    _is("the table", table, element_of(values))
    length, result = (256, i8) if element_of(values) == i8 else (513, i32)
    _is("the result", op.result, result)
    require(
        is_unranked(table) or compatible(shape_of(table), [length]), f"the table must have {length} entries"
    )


def _rescale(op: ops.TosaOp) -> None:
    values, multiplier, shift, input_zp, output_zp = op.operands
    require(is_integer(op.result), "its result must hold integers")
    _is(
        f"with scale32 = {op.flag('scale32')}, multiplier".lower(),
        multiplier,
        i32 if op.flag("scale32") else i16,
    )
    _is("shift", shift, i8)
    require(op.flag("scale32") or op.choice("rounding_mode") != "DOUBLE_ROUND", "DOUBLE_ROUND needs scale32")
    for side, tensor, zero_point in (("input", values, input_zp), ("output", op.result, output_zp)):
        require(
            bit_width(tensor) == bit_width(zero_point),
            f"{side}_zp must have the type of the {side}'s elements",
        )
        allowed = (0, 32768, -32768) if bit_width(tensor) == 16 and op.flag(f"{side}_unsigned") else (0,)
        fits = bit_width(tensor) == 8 or (constant_int(zero_point) or 0) in allowed
        require(fits, f"{side}_zp must be 0, unless the {side} has 8 bits, or 32768 for 16 unsigned bits")


def _const(op: ops.TosaOp) -> None:
    values: Any = op.properties["values"]
    require(values.type == op.result.type, "its values have the type {}, not {}", values.type, op.result.type)


def _resize(op: ops.TosaOp) -> None:
    source = op.operands[0]
    if is_float(source) or op.choice("mode") == "NEAREST_NEIGHBOR":
        _is("the result", op.result, element_of(source))
    else:
        widens = is_integer(op.result) and bit_width(op.result) > bit_width(source)
        require(widens, "bilinear interpolation of integers needs a wider integer result")


PARTICULAR: dict[str, Callable[[Any], None]] = {
    **{
        f"tosa.{name}": lambda op: _is("the result", op.result, i1)
        for name in ("equal", "greater", "greater_equal")
    },
    **{name: _accumulation for name, op_type in ops.OPS.items() if issubclass(op_type, ACCUMULATING)},
    **dict.fromkeys(
        ("tosa.gather", "tosa.scatter"),
        lambda op: require(is_integer(op.operands[1]), "indices must be integers"),
    ),
    "tosa.select": lambda op: _is("the condition", op.operands[0], i1),
    "tosa.argmax": lambda op: require(is_integer(op.result), "its result must hold integers"),
    "tosa.negate": _zero_points,
    "tosa.mul": _mul,
    "tosa.clamp": _clamp,
    "tosa.table": _table,
    "tosa.rescale": _rescale,
    "tosa.const": _const,
    "tosa.resize": _resize,
}
