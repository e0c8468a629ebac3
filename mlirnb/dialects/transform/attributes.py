"""The types of handles and parameters, and the kinds of properties that the rows use."""

from typing import Any

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    DictionaryAttr,
    IntegerAttr,
    IntegerType,
    StringAttr,
    SymbolRefAttr,
    i1,
    i32,
)
from xdsl.ir import Attribute, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from mlirnb.ir.declaring.properties import PROPERTY_TYPES, PropertyType, array_of, instance, numbered
from mlirnb.ir.declaring.signature import TYPE_CONSTRAINTS, TypeConstraint
from mlirnb.ir.rules import require
from mlirnb.ir.verbatim import VerbatimType


@irdl_attr_definition
class AnyOpType(ParametrizedAttribute, TypeAttribute):
    name = "transform.any_op"


@irdl_attr_definition
class OperationType(ParametrizedAttribute, TypeAttribute):
    """`!transform.op<"scf.for">`"""

    name = "transform.op"
    operation_name: StringAttr


@irdl_attr_definition
class AnyValueType(ParametrizedAttribute, TypeAttribute):
    name = "transform.any_value"


@irdl_attr_definition
class AnyParamType(ParametrizedAttribute, TypeAttribute):
    name = "transform.any_param"


@irdl_attr_definition
class ParamType(ParametrizedAttribute, TypeAttribute):
    """`!transform.param<i64>`"""

    name = "transform.param"
    type: Attribute

    def verify(self) -> None:
        require(isinstance(self.type, IntegerType), f"a !transform.param holds integers, not {self.type}")


@irdl_attr_definition
class AffineMapParamType(ParametrizedAttribute, TypeAttribute):
    name = "transform.affine_map"


@irdl_attr_definition
class TypeParamType(ParametrizedAttribute, TypeAttribute):
    name = "transform.type"


@irdl_attr_definition
class ParamOperandAttr(ParametrizedAttribute):
    """Among the options of a pass, it stands for the parameter at that position."""

    name = "transform.param_operand"
    index: IntegerAttr

    @classmethod
    def parse_parameters(cls, parser: AttrParser) -> list[Attribute]:
        with parser.in_angle_brackets():
            parser.parse_keyword("index")
            parser.parse_punctuation("=")
            return [parser.parse_attribute()]

    def print_parameters(self, printer: Printer) -> None:
        with printer.in_angle_brackets():
            printer.print_string("index = ")
            printer.print_attribute(self.index)


OPS, VALUES = (AnyOpType, OperationType), (AnyValueType,)
PARAMS = (AnyParamType, ParamType, AffineMapParamType, TypeParamType)
ATTRIBUTES = [*OPS, *VALUES, *PARAMS, ParamOperandAttr]


def _one_of(description: str, kinds: tuple[type, ...]) -> TypeConstraint:
    """Other dialects have handles too, such as `!pdl.operation`."""
    return TypeConstraint(
        description, lambda type_: isinstance(type_, (*kinds, VerbatimType)) or type_.name == "pdl.operation"
    )


def _handle_to(op_name: str) -> TypeConstraint:
    wanted = OperationType(StringAttr(op_name))
    return TypeConstraint(f"a {wanted}, which transform.cast can make", lambda type_: type_ == wanted)


TYPE_CONSTRAINTS.update(
    op=_one_of("a handle to ops, such as !transform.any_op", OPS),
    value=_one_of("a handle to values, !transform.any_value", VALUES),
    param=_one_of("a parameter, such as !transform.param<i64>", PARAMS),
    op_or_value=_one_of("a handle to ops or values", OPS + VALUES),
    op_or_param=_one_of("a handle to ops, or a parameter", OPS + PARAMS),
    handle=_one_of("a handle or a parameter, such as !transform.any_op", OPS + VALUES + PARAMS),
    any_op=TypeConstraint("a !transform.any_op", lambda t: t == AnyOpType(), AnyOpType()),
    any_value=TypeConstraint("a !transform.any_value", lambda t: t == AnyValueType(), AnyValueType()),
)
TYPE_CONSTRAINTS.update(
    (name.replace(".", "_"), _handle_to(name))
    for name in """scf.for memref.alloc memref.alloca tensor.empty bufferization.alloc_tensor linalg.pack
    linalg.unpack linalg.transpose tensor.pad tensor.expand_shape tensor.collapse_shape tensor.extract_slice""".split()
)

FAILURE_MODES = ("propagate", "suppress")
"""They are stored as 1 and 2."""
CHOICES = {
    "comparison": ("eq", "ne", "lt", "le", "gt", "ge"),
    "interface": ("LinalgOp", "TilingInterface", "LoopLikeInterface"),
    "layout_map": ("InferLayoutMap", "IdentityLayoutMap", "FullyDynamicLayoutMap"),
    "side": ("lhs", "rhs"),
    "winograd": ("F_2_3", "F_4_3", "F_2_5"),
    "contraction_lowering": ("dot", "llvmintr", "outerproduct", "parallelarith"),
    "reduction_lowering": ("innerparallel", "innerreduction"),
    "transpose_lowering": ("eltwise", "llvmintr", "shuffle_1d", "shuffle_16x16"),
    "transfer_split": ("none", "vector-transfer", "linalg-copy", "force-in-bounds"),
}
"""Each is stored as its position."""


def _is(kind: type) -> Any:
    return lambda attribute: isinstance(attribute, kind)


PROPERTY_TYPES.update({name: numbered(words, i32) for name, words in CHOICES.items()})
PROPERTY_TYPES.update(
    failures=numbered(FAILURE_MODES, i32, first=1),
    i1s=PropertyType("an array<i1: …>", lambda a: isinstance(a, DenseArrayBase) and a.elt_type == i1),
    list=instance("a list", ArrayAttr),
    strings=array_of("a list of strings", _is(StringAttr)),
    types=array_of("a list of types", _is(TypeAttribute)),
    dictionary=instance("a dictionary", DictionaryAttr),
    path=instance("a symbol such as @f", SymbolRefAttr, starts=lambda token: token.text.startswith("@")),
    paths=array_of("a list of symbols", _is(SymbolRefAttr)),
)
