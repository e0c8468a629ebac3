"""A row for each TOSA op. verify.py holds the rules that they obey."""

from functools import partial
from typing import Any

from xdsl.dialects.builtin import BoolAttr, IntegerAttr
from xdsl.ir import SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.traits import Commutative, ConstantLike, IsTerminator, NoMemoryEffect, Pure, RecursiveMemoryEffect

from mlirnb.dialects.tosa import syntax
from mlirnb.dialects.tosa.attributes import SINGLE
from mlirnb.dialects.tosa.traits import BOOLS, FLOATS, INTEGERS, NUMBERS, same
from mlirnb.ir.choices import Choice
from mlirnb.ir.declaring import DECLARATIONS, Declaration, RegionSlot, class_finder, declare
from mlirnb.ir.elements import integers


class TosaOp(IRDLOperation):
    @property
    def declaration(self) -> Declaration:
        return DECLARATIONS[self.name]

    @property
    def result(self) -> SSAValue:
        return self.results[0]

    @property
    def axis_number(self) -> int:
        axis = self.properties["axis"]
        assert isinstance(axis, IntegerAttr)
        return axis.value.data

    @property
    def ignores_nan(self) -> bool:
        return self.choice("nan_mode") == "IGNORE"

    def integers(self, name: str) -> tuple[int, ...]:
        return integers(self, name)

    def flag(self, name: str) -> bool:
        return self.properties.get(name) == BoolAttr.from_bool(True)

    def choice(self, name: str) -> str | None:
        chosen = self.properties.get(name)
        return chosen.data if isinstance(chosen, Choice) else None


class ElementwiseOp(TosaOp):
    """Computes each element of the result from the same position of its broadcast operands."""

    @property
    def tensors(self) -> list[SSAValue]:
        """The operands that are broadcast, which leaves out zero points and shifts."""
        return [
            x for x, slot in zip(self.operands, self.declaration.operands) if slot.constraint is not SINGLE
        ]


class ReduceOp(TosaOp):
    """Combines the elements along one axis, which stays with size 1."""


class ShapeOp(TosaOp):
    """Computes a `!tosa.shape`."""


class OpaqueOp(TosaOp):
    """Reads and prints, but has no meaning here."""


class ConvolutionOp(TosaOp):
    """Slides weights over an image whose channels come last, and adds a bias."""


# xDSL's classes are for an older TOSA.
tosa_op = partial(declare, base=TosaOp, shares_class=False, checked_by="irdl")


def computes(names: str, signature: str, *traits: Any, **options: Any) -> None:
    """Declares ops that have the usual syntax and no effect. Unless `signature` says otherwise, they give `output`."""
    whole = signature if "->" in signature else f"{signature} -> output"
    tosa_op(names, whole, syntax.USUAL, [NoMemoryEffect, *traits], **options)


def graphs(*names: str) -> list[RegionSlot]:
    return [RegionSlot(name, ends_in="tosa.yield") for name in names]


elementwise = partial(computes, base=ElementwiseOp)
reduction = partial(computes, base=ReduceOp)
shape_op = partial(computes, base=ShapeOp)
convolution = partial(computes, base=ConvolutionOp)
opaque = partial(tosa_op, base=OpaqueOp)

INPUT, UNARY, BINARY = "input:any_tensor", "input1:any_tensor", "input1:any_tensor input2:any_tensor"
AXIS, NAN_MODE, LOCAL_BOUND = "#axis:i32", "#nan_mode:nan_mode", "#local_bound:bool_or_false"
ZERO_POINTS = "input_zp:single output_zp:single"
BIAS = "bias:rank1 input_zp:single weight_zp:single"
WINDOW = f"#pad:i64s #stride:i64s #dilation:i64s #acc_type:type {LOCAL_BOUND}"
POOL = "#kernel:i64s #stride:i64s #pad:i64s"
FILTERS = (NUMBERS, same("input input_zp", "weight weight_zp"))
INDEPENDENT = same()
"""Each of its tensors may have elements of another type."""

# fmt: off
elementwise("tosa.abs", UNARY)
elementwise("tosa.bitwise_not clz", UNARY, INTEGERS)
elementwise("tosa.ceil cos exp floor log reciprocal rsqrt sin", UNARY, FLOATS)
elementwise("tosa.erf sigmoid tanh", INPUT, FLOATS)
elementwise("tosa.logical_not", UNARY, BOOLS)
elementwise("tosa.cast", INPUT, INDEPENDENT)
elementwise("tosa.negate", f"{UNARY} input1_zp:single output_zp:single")
elementwise("tosa.clamp", f"{INPUT} #min_val:number #max_val:number {NAN_MODE}")
elementwise("tosa.add", BINARY, Commutative)
elementwise("tosa.sub", BINARY)
elementwise("tosa.mul", f"{BINARY} shift:single", same("input1 input2"))
elementwise("tosa.pow", BINARY, FLOATS)
elementwise("tosa.maximum minimum", f"{BINARY} {NAN_MODE}", Commutative)
elementwise("tosa.intdiv logical_left_shift logical_right_shift", BINARY, INTEGERS)
elementwise("tosa.arithmetic_right_shift", f"{BINARY} #round:bool", INTEGERS)
elementwise("tosa.bitwise_and bitwise_or bitwise_xor", BINARY, INTEGERS, Commutative)
elementwise("tosa.logical_and logical_or logical_xor", BINARY, BOOLS, Commutative)
elementwise("tosa.equal", BINARY, same("input1 input2"), Commutative)
elementwise("tosa.greater greater_equal", BINARY, same("input1 input2"))
elementwise("tosa.select", f"{BINARY} input3:any_tensor", same("input2 input3 output"))

reduction("tosa.reduce_all reduce_any", f"{INPUT} {AXIS}", BOOLS)
reduction("tosa.reduce_product reduce_sum", f"{INPUT} {AXIS}")
reduction("tosa.reduce_max reduce_min", f"{INPUT} {AXIS} {NAN_MODE}")
computes("tosa.argmax", f"{INPUT} {AXIS} {NAN_MODE}", INDEPENDENT)

convolution("tosa.conv2d depthwise_conv2d", f"input:rank4 weight:rank4 {BIAS} {WINDOW}", *FILTERS)
convolution("tosa.conv3d", f"input:rank5 weight:rank5 {BIAS} {WINDOW}", *FILTERS)
convolution("tosa.transpose_conv2d",
            f"input:rank4 weight:rank4 {BIAS} #out_pad:i64s #stride:i64s #acc_type:type {LOCAL_BOUND}", *FILTERS)
computes("tosa.matmul", "a:rank3 b:rank3 a_zp:single b_zp:single", NUMBERS, same("a a_zp", "b b_zp"))
computes("tosa.avg_pool2d", f"input:rank4 {ZERO_POINTS} {POOL} #acc_type:type", NUMBERS)
computes("tosa.max_pool2d", f"input:rank4 {POOL} {NAN_MODE}", NUMBERS)
computes("tosa.fft2d", f"input_real:rank3 input_imag:rank3 #inverse:bool {LOCAL_BOUND} -> output_real output_imag",
         FLOATS, class_name="FFT2DOp")
computes("tosa.rfft2d", f"input_real:rank3 {LOCAL_BOUND} -> output_real output_imag", FLOATS, class_name="RFFT2DOp")

computes("tosa.identity", UNARY)
computes("tosa.concat", f"input1*:any_tensor {AXIS}")
computes("tosa.pad", f"{UNARY} padding:shape pad_const:single")
computes("tosa.reshape", f"{UNARY} shape:shape")
computes("tosa.reverse", f"{UNARY} {AXIS}")
computes("tosa.slice", f"{UNARY} start:shape size:shape")
computes("tosa.tile", f"{UNARY} multiples:shape")
computes("tosa.transpose", f"{UNARY} #perms:i32s")
computes("tosa.gather", "values:rank3 indices:rank2", same("values output"))
computes("tosa.scatter", "values_in:rank3 indices:rank2 input:rank3", same("values_in input output"))
computes("tosa.resize", "input:rank4 scale:shape offset:shape border:shape #mode:resize_mode", NUMBERS, INDEPENDENT)

computes("tosa.table", f"{UNARY} table:rank1", INTEGERS, INDEPENDENT)
computes("tosa.rescale",
         f"{INPUT} multiplier:rank1 shift:rank1 {ZERO_POINTS} #scale32:bool #rounding_mode:rounding_mode "
         "#per_channel:bool #input_unsigned:bool #output_unsigned:bool", INTEGERS, INDEPENDENT)
computes("tosa.apply_scale", "value multiplier shift #rounding_mode:rounding_mode", INTEGERS, INDEPENDENT)

tosa_op("tosa.const", "#values:data -> output", syntax.CONST, [Pure, ConstantLike])
tosa_op("tosa.const_shape", "#values:data -> output", syntax.USUAL, [Pure, ConstantLike], base=ShapeOp)
shape_op("tosa.dim", f"{UNARY} {AXIS}")
shape_op("tosa.exp2_shape log2_ceil_shape log2_floor_shape", "input:shape")
shape_op("tosa.add_shape sub_shape mul_shape max_shape min_shape div_ceil_shape div_floor_shape mod_shape",
         "input1:shape input2:shape")
shape_op("tosa.concat_shape", "input*:shape")
shape_op("tosa.slice_shape", "input:shape start:single size:single")

tosa_op("tosa.cond_if", "condition:any_tensor input_list*:any_tensor -> output_list*", syntax.COND_IF,
        [RecursiveMemoryEffect], regions=graphs("then_graph", "else_graph"))
# It may never end, so it does not count as free of effects.
tosa_op("tosa.while_loop", "input_list*:any_tensor -> output_list*", syntax.WHILE_LOOP,
        regions=graphs("cond_graph", "body_graph"))
tosa_op("tosa.yield", "inputs*:any_tensor", syntax.YIELD, [IsTerminator])

computes("tosa.matmul_t_block_scaled", "a_data:rank3 a_scale:rank3 b_data:rank3 b_scale:rank3 #block_size:block_size",
         base=OpaqueOp)
computes("tosa.cast_from_block_scaled", "input_data:any_tensor input_scale:any_tensor #block_size:block_size",
         base=OpaqueOp)
computes("tosa.cast_to_block_scaled", "input_data:any_tensor #block_size:block_size -> output_data output_scale",
         base=OpaqueOp)
opaque("tosa.variable", "#sym_name:string #var_shape:elements #type:type #initial_value?:any", syntax.VARIABLE)
opaque("tosa.variable_read", "#name:string -> output", syntax.VARIABLE_ACCESS)
opaque("tosa.variable_write", f"{UNARY} #name:string", syntax.VARIABLE_ACCESS)
opaque("tosa.custom",
       "input_list*:any_tensor #operator_name:string #domain_name:string #implementation_attrs:string -> output_list*",
       syntax.USUAL)
# fmt: on

OPS: dict[str, Any] = {name: row.op_type for name, row in DECLARATIONS.items() if name.startswith("tosa.")}
__getattr__ = class_finder("TOSA", OPS.values())
