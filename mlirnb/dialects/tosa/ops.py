"""Every TOSA op, declared by its operands and properties. verify.py holds the rules that they obey.

An operand is `name` or `name:kind`, where the kind is a rank, `scalar` (a tensor of one element),
`shape`, `any` or `many`. A property that may be left out ends in `?`.
"""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from xdsl import irdl, traits
from xdsl.dialects import builtin
from xdsl.dialects.builtin import BoolAttr, DenseArrayBase, IntegerAttr, StringAttr, i32, i64
from xdsl.ir import Attribute, SSAValue, TypeAttribute

from mlirnb.dialects.tosa.attributes import CHOICES
from mlirnb.ir.choices import Choice
from mlirnb.ir.elements import integers

FLAGS = "round inverse local_bound scale32 per_channel input_unsigned output_unsigned"
STRINGS = "operator_name domain_name implementation_attrs sym_name name"

PROPERTY_TYPES: dict[str, Any] = {
    **CHOICES,
    **dict.fromkeys(FLAGS.split(), BoolAttr),
    **dict.fromkeys(STRINGS.split(), StringAttr),
    **dict.fromkeys(("kernel", "stride", "pad", "out_pad", "dilation"), DenseArrayBase.constr(i64)),
    **dict.fromkeys(("min_val", "max_val"), IntegerAttr | builtin.FloatAttr),
    **dict.fromkeys(("acc_type", "type"), TypeAttribute),
    "axis": IntegerAttr.constr(i32),
    "perms": DenseArrayBase.constr(i32),
    "values": builtin.DenseIntOrFPElementsAttr | builtin.DenseResourceAttr,
    "var_shape": builtin.DenseIntOrFPElementsAttr,
    "initial_value": Attribute,
}
"""A property's name decides its type, in every op that has it."""


class TosaOp(irdl.IRDLOperation):
    OPERAND_KINDS: ClassVar[dict[str, str]]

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


Op = TypeVar("Op", bound=TosaOp)
OPS: dict[str, type[TosaOp]] = {}


def define(
    name: str,
    operands: str = "",
    properties: str = "",
    results: str = "output",
    regions: str = "",
    trait: type[traits.OpTrait] | None = traits.Pure,
) -> Callable[[type[Op]], type[Op]]:
    def decorate(cls: type[Op]) -> type[Op]:
        kinds = {entry.partition(":")[0]: entry.partition(":")[2] for entry in operands.split()}
        fields: dict[str, Any] = {
            "name": f"tosa.{name}",
            "traits": irdl.traits_def(*([trait()] if trait else [])),
        }
        for operand, kind in kinds.items():
            fields[operand] = irdl.var_operand_def() if kind == "many" else irdl.operand_def()
        for result in results.split():
            fields[result] = irdl.var_result_def() if result == "output_list" else irdl.result_def()
        for entry in properties.split():
            key = entry.removesuffix("?")
            declare = irdl.prop_def if key == entry else irdl.opt_prop_def
            fields["name_" if key == "name" else key] = declare(PROPERTY_TYPES[key], prop_name=key)
        fields |= {region: irdl.region_def("single_block") for region in regions.split()}
        for field, value in fields.items():
            setattr(cls, field, value)
        OPS[cls.name] = irdl.irdl_op_definition(cls)
        cls.OPERAND_KINDS = kinds
        return cls

    return decorate


def _define_all(family: type[TosaOp], names: str, *signature: Any, **more: Any) -> None:
    for name in names.split():
        class_name = "".join(word.title() for word in name.split("_")) + "Op"
        define(name, *signature, **more)(type(class_name, (family,), {}))


class ElementwiseOp(TosaOp):
    """Computes each element of the result from the same position of its broadcast operands."""

    @property
    def tensors(self) -> list[SSAValue]:
        """The operands that are broadcast, which leaves out zero points and shifts."""
        return [x for x, kind in zip(self.operands, self.OPERAND_KINDS.values()) if kind != "scalar"]


class ReduceOp(TosaOp):
    """Combines the elements along one axis, which stays with size 1."""


class ShapeOp(TosaOp):
    """Computes a `!tosa.shape`."""


class OpaqueOp(TosaOp):
    """Reads and prints, but has no meaning here."""


class ConvolutionOp(TosaOp):
    """Slides weights over an image whose channels come last, and adds a bias."""


_define_all(
    ElementwiseOp, "abs bitwise_not ceil clz cos exp floor log logical_not reciprocal rsqrt sin", "input1"
)
_define_all(ElementwiseOp, "cast erf sigmoid tanh", "input")
_define_all(ElementwiseOp, "add sub intdiv pow bitwise_and bitwise_or bitwise_xor", "input1 input2")
_define_all(ElementwiseOp, "logical_and logical_or logical_xor", "input1 input2")
_define_all(ElementwiseOp, "logical_left_shift logical_right_shift", "input1 input2")
_define_all(ElementwiseOp, "equal greater greater_equal", "input1 input2")
_define_all(ElementwiseOp, "maximum minimum", "input1 input2", "nan_mode?")
_define_all(ElementwiseOp, "arithmetic_right_shift", "input1 input2", "round")
_define_all(ElementwiseOp, "mul", "input1 input2 shift:scalar")
_define_all(ElementwiseOp, "negate", "input1 input1_zp:scalar output_zp:scalar")
_define_all(ElementwiseOp, "clamp", "input", "min_val max_val nan_mode?")
_define_all(ElementwiseOp, "select", "input1 input2 input3")

_define_all(ReduceOp, "reduce_all reduce_any reduce_product reduce_sum", "input", "axis")
_define_all(ReduceOp, "reduce_max reduce_min", "input", "axis nan_mode?")

_define_all(ShapeOp, "const_shape", "", "values")
_define_all(ShapeOp, "dim", "input1", "axis")
_define_all(ShapeOp, "exp2_shape log2_ceil_shape log2_floor_shape", "input:shape")
_define_all(ShapeOp, "add_shape sub_shape mul_shape max_shape min_shape", "input1:shape input2:shape")
_define_all(ShapeOp, "div_ceil_shape div_floor_shape mod_shape", "input1:shape input2:shape")
_define_all(ShapeOp, "concat_shape", "input:many")
_define_all(ShapeOp, "slice_shape", "input:shape start:scalar size:scalar")

_define_all(OpaqueOp, "matmul_t_block_scaled", "a_data:3 a_scale:3 b_data:3 b_scale:3", "block_size")
_define_all(OpaqueOp, "cast_from_block_scaled", "input_data input_scale", "block_size")
_define_all(OpaqueOp, "cast_to_block_scaled", "input_data", "block_size", "output_data output_scale")
_define_all(OpaqueOp, "variable", "", "sym_name var_shape type initial_value?", "", trait=None)
_define_all(OpaqueOp, "variable_read", "", "name", trait=None)
_define_all(OpaqueOp, "variable_write", "input1", "name", "", trait=None)
_define_all(
    OpaqueOp,
    "custom",
    "input_list:many",
    "operator_name domain_name implementation_attrs",
    "output_list",
    trait=None,
)

_FILTER = "input:{0} weight:{0} bias:1 input_zp:scalar weight_zp:scalar"
_WINDOW = "pad stride dilation acc_type local_bound?"
_EFFECTS_INSIDE = traits.RecursiveMemoryEffect


@define("conv2d", _FILTER.format(4), _WINDOW)
class Conv2DOp(ConvolutionOp): ...


@define("conv3d", _FILTER.format(5), _WINDOW)
class Conv3DOp(ConvolutionOp): ...


@define("depthwise_conv2d", _FILTER.format(4), _WINDOW)
class DepthwiseConv2DOp(ConvolutionOp): ...


@define("transpose_conv2d", _FILTER.format(4), "out_pad stride acc_type local_bound?")
class TransposeConv2DOp(ConvolutionOp): ...


@define("matmul", "a:3 b:3 a_zp:scalar b_zp:scalar")
class MatmulOp(TosaOp): ...


@define("avg_pool2d", "input:4 input_zp:scalar output_zp:scalar", "kernel stride pad acc_type")
class AvgPool2DOp(TosaOp): ...


@define("max_pool2d", "input:4", "kernel stride pad nan_mode?")
class MaxPool2DOp(TosaOp): ...


@define("argmax", "input", "axis nan_mode?")
class ArgmaxOp(TosaOp): ...


@define("fft2d", "input_real:3 input_imag:3", "inverse local_bound?", "output_real output_imag")
class FFT2DOp(TosaOp): ...


@define("rfft2d", "input_real:3", "local_bound?", "output_real output_imag")
class RFFT2DOp(TosaOp): ...


@define("table", "input1 table:1")
class TableOp(TosaOp): ...


@define("concat", "input1:many", "axis")
class ConcatOp(TosaOp): ...


@define("pad", "input1 padding:shape pad_const:scalar")
class PadOp(TosaOp): ...


@define("reshape", "input1 shape:shape")
class ReshapeOp(TosaOp): ...


@define("reverse", "input1", "axis")
class ReverseOp(TosaOp): ...


@define("slice", "input1 start:shape size:shape")
class SliceOp(TosaOp): ...


@define("tile", "input1 multiples:shape")
class TileOp(TosaOp): ...


@define("transpose", "input1", "perms")
class TransposeOp(TosaOp): ...


@define("gather", "values:3 indices:2")
class GatherOp(TosaOp): ...


@define("scatter", "values_in:3 indices:2 input:3")
class ScatterOp(TosaOp): ...


@define("resize", "input:4 scale:shape offset:shape border:shape", "mode")
class ResizeOp(TosaOp): ...


@define(
    "rescale",
    "input multiplier:1 shift:1 input_zp:scalar output_zp:scalar",
    "scale32 rounding_mode per_channel input_unsigned output_unsigned",
)
class RescaleOp(TosaOp): ...


@define("apply_scale", "value:any multiplier:any shift:any", "rounding_mode")
class ApplyScaleOp(TosaOp): ...


@define("const", "", "values")
class ConstOp(TosaOp): ...


@define("identity", "input1")
class IdentityOp(TosaOp): ...


@define("cond_if", "condition input_list:many", "", "output_list", "then_graph else_graph", _EFFECTS_INSIDE)
class CondIfOp(TosaOp): ...


@define("while_loop", "input_list:many", "", "output_list", "cond_graph body_graph", _EFFECTS_INSIDE)
class WhileLoopOp(TosaOp): ...


@define("yield", "inputs:many", results="", trait=traits.IsTerminator)
class YieldOp(TosaOp): ...
