"""A constructor for each TOSA op, made from its row: `tosa.ReduceSumOp(x, axis=1)`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter, Signature
from typing import Any

from xdsl.dialects.builtin import BoolAttr
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue, TypeAttribute
from xdsl.irdl import IRDLOperation
from xdsl.rewriter import Rewriter
from xdsl.traits import ConstantLike
from xdsl.utils.exceptions import VerifyException

from mlirnb.dialects.tosa import ops
from mlirnb.dialects.tosa.attributes import SHAPE
from mlirnb.dialects.tosa.conversions import attribute_for
from mlirnb.dialects.tosa.inference import inferred_type
from mlirnb.dialects.tosa.verify import verify_operands
from mlirnb.ir.choices import Choice
from mlirnb.ir.declaring import Declaration
from mlirnb.ir.declaring.properties import Property
from mlirnb.ir.declaring.signature import Slot
from mlirnb.ir.declaring.verification import verify_declared
from mlirnb.ir.types import element_of, index, is_float, is_integer, is_scalar
from mlirnb.support.errors import Error, counted, suggestion

INHERITED = inspect.signature(IRDLOperation.__init__).parameters.keys() - {"self"}
"""xDSL's own keywords, with which an op is made as it is told."""

DOC = """Makes a `{name}`, and verifies it.

Operands are values, or ops with one result. Properties are plain Python values, or attributes. `result_type` is a
type, the type of its elements alone, or a list with a type for each result.
"""


def _needs_result_type(declaration: Declaration) -> bool:
    return declaration.name in ("tosa.cast", "tosa.rescale") or declaration.base is ops.OpaqueOp


def _default(declared: Property) -> Any:
    if declared.is_required:
        return Parameter.empty
    if isinstance(declared.default, Choice):
        return declared.default.data
    return None if declared.default is None else declared.default == BoolAttr.from_bool(True)


def _signature(declaration: Declaration) -> Signature:
    parameters = [
        Parameter(slot.name, Parameter.POSITIONAL_OR_KEYWORD, default=() if slot.count else Parameter.empty)
        for slot in declaration.operands
    ]
    is_constant = ConstantLike() in declaration.traits
    kind = Parameter.POSITIONAL_OR_KEYWORD if is_constant else Parameter.KEYWORD_ONLY
    parameters += [Parameter(name, kind, default=_default(p)) for name, p in declaration.properties.items()]
    parameters += [Parameter(region.name, Parameter.KEYWORD_ONLY) for region in declaration.regions]
    if declaration.results:
        default = Parameter.empty if _needs_result_type(declaration) else None
        parameters.append(Parameter("result_type", Parameter.KEYWORD_ONLY, default=default))
    return Signature(parameters)


def _value(slot: Slot, given: Any) -> SSAValue:
    if isinstance(given, SSAValue):
        return given
    if isinstance(given, Operation):
        if len(given.results) != 1:
            raise TypeError(
                f"{slot.name} is a {given.name} with {counted(len(given.results), 'result')}, not one"
            )
        return given.results[0]
    maker = "ConstShapeOp" if slot.constraint is SHAPE else "ConstOp"
    raise TypeError(
        f"{slot.name} must be a value of the IR, not {type(given).__name__}. tosa.{maker} makes a constant"
    )


def _operands(declaration: Declaration, arguments: Mapping[str, Any]) -> list[SSAValue]:
    operands = []
    for slot in declaration.operands:
        given = arguments.get(slot.name, ()) if slot.count else [arguments[slot.name]]
        if not isinstance(given, Sequence):
            raise TypeError(f"{slot.name} must be a list of values")
        operands += [_value(slot, entry) for entry in given]
    return operands


def _properties(
    declaration: Declaration, arguments: Mapping[str, Any], element: Attribute | None
) -> dict[str, Attribute]:
    properties = {}
    for name, declared in declaration.properties.items():
        if arguments.get(name) is None and not declared.is_required:
            continue
        try:
            properties[name] = attribute_for(declared.type, arguments[name], element)
        except ValueError as error:
            raise TypeError(f"{name} {error}") from None
    return properties


def _region(name: str, given: Any) -> Region:
    if not isinstance(given, Region | Block) or given.parent is not None:
        raise TypeError(f"{name} must be a Region or a Block that no other op holds")
    return given if isinstance(given, Region) else Region(given)


def _given_types(declaration: Declaration, given: Any) -> list[Attribute] | None:
    """One for each result."""
    if given is None:
        return None
    types = list(given) if isinstance(given, list | tuple) else [given] * len(declaration.results)
    if not all(isinstance(type_, TypeAttribute) for type_ in types):
        raise TypeError(
            f"result_type must be a type of xDSL's, such as f32 or TensorType(f32, [2, 3]), not {given!r}"
        )
    if not declaration.results[0].count and len(types) != len(declaration.results):
        raise TypeError(
            f"result_type must list {counted(len(declaration.results), 'type')}, not {len(types)}"
        )
    return types


def _number_type(
    name: str, operands: Sequence[SSAValue], types: Sequence[Attribute] | None
) -> Attribute | None:
    """Of the numbers among an op's properties."""
    if name == "tosa.const_shape":
        return index
    like = operands or types
    return element_of(like[0]) if like else None


def _provisional_types(
    declaration: Declaration, operands: Sequence[SSAValue], regions: Sequence[Region]
) -> Sequence[Attribute]:
    """Control flow gives what it passes on. Any other op is given `index` until its type is inferred."""
    if declaration.name == "tosa.while_loop":
        return [operand.type for operand in operands]
    if declaration.name == "tosa.cond_if":
        block = regions[0].last_block
        return block.last_op.operand_types if block and block.last_op else []
    if declaration.results and _needs_result_type(declaration):
        raise TypeError("result_type is needed, since nothing else says what it gives")
    return [index] * len(declaration.results)


def _infer(op: ops.TosaOp, types: Sequence[Attribute] | None) -> None:
    """Gives a type to each result that has none, or only that of its elements."""
    if op.regions or isinstance(op, ops.OpaqueOp):
        return
    verify_operands(op)
    for position, result in enumerate(op.results):
        given = types[position] if types else None
        is_element = given is not None and is_scalar(given) and (is_float(given) or is_integer(given))
        if given is None or is_element:
            Rewriter.replace_value_with_new_type(result, inferred_type(op, given))


def _construct(op: ops.TosaOp, arguments: Mapping[str, Any]) -> None:
    declaration = op.declaration
    operands = _operands(declaration, arguments)
    types = _given_types(declaration, arguments.get("result_type"))
    properties = _properties(declaration, arguments, _number_type(op.name, operands, types))
    regions = [_region(slot.name, arguments[slot.name]) for slot in declaration.regions]
    result_types = _provisional_types(declaration, operands, regions) if types is None else types
    Operation.__init__(
        op, operands=operands, result_types=result_types, properties=properties, regions=regions
    )
    try:
        _infer(op, types)
        verify_declared(declaration, op)
    except VerifyException as error:
        # An op that was never made must not count as a user of its operands.
        op.operands = ()
        if op.parent:
            op.detach()
        raise Error(f"{op.name} is invalid: {error}") from None


def constructor_for(declaration: Declaration) -> Callable[..., None]:
    signature, title = _signature(declaration), declaration.op_type.__name__

    def __init__(self: ops.TosaOp, /, *args: Any, **keywords: Any) -> None:
        if keywords and not args and keywords.keys() <= INHERITED:
            IRDLOperation.__init__(self, **keywords)
            return
        try:
            for name in keywords:
                if name not in signature.parameters:
                    raise TypeError(f"it has no argument {name}{suggestion(name, signature.parameters)}")
            arguments = signature.bind(*args, **keywords).arguments
            _construct(self, arguments)
        except TypeError as error:
            raise TypeError(f"{title}{signature}: {error}") from None

    self_parameter = Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)
    __init__.__signature__ = Signature([self_parameter, *signature.parameters.values()])  # pyright: ignore
    __init__.__qualname__ = f"{title}.__init__"
    __init__.__doc__ = DOC.format(name=declaration.name)
    return __init__
