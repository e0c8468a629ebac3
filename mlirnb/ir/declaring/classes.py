"""The class of a declared op: xDSL's own if it has one, so that its passes and users' patterns match, or a new one."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from xdsl import irdl, traits
from xdsl.dialects import get_all_dialects
from xdsl.ir import Attribute

if TYPE_CHECKING:
    from mlirnb.ir.declaring.declaration import Declaration
    from mlirnb.ir.declaring.properties import Property

OPERAND_FIELDS = {"": irdl.operand_def, "?": irdl.opt_operand_def, "*": irdl.var_operand_def}
RESULT_FIELDS = {"": irdl.result_def, "?": irdl.opt_result_def, "*": irdl.var_result_def}


@cache
def _xdsl_ops(dialect: str) -> dict[str, Any]:
    load = get_all_dialects().get(dialect)
    return {op.name: op for op in load().operations} if load else {}


def class_for(declaration: Declaration) -> Any:
    """xDSL's class is used as it is, even if it lacks something: the declaration reads, prints and verifies the op."""
    dialect = declaration.name.partition(".")[0]
    if declaration.shares_class and declaration.name in _xdsl_ops(dialect):
        return _xdsl_ops(dialect)[declaration.name]
    fields = {
        "__module__": f"mlirnb.dialects.{dialect}",
        "name": declaration.name,
        "traits": irdl.traits_def(*_class_traits(declaration)),
        **{
            name: value for name, value in _fields(declaration).items() if not hasattr(declaration.base, name)
        },
    }
    return irdl.irdl_op_definition(type(_class_name(declaration), (declaration.base,), fields))


def definition_for(declaration: Declaration) -> irdl.OpDef:
    """A copy of its class's IRDL definition, with the properties that MLIR has and xDSL lacks or insists on."""
    definition = declaration.op_type.get_irdl_definition()
    properties = dict(definition.properties)
    for name, declared in declaration.properties.items():
        if name not in properties or declared.type.constraint is not Attribute:
            kind = irdl.PropertyDef if declared.is_required else irdl.OptPropertyDef
            properties[name] = kind(irdl.irdl_to_attr_constraint(declared.type.constraint))
    return replace(definition, properties=properties)


def _class_name(declaration: Declaration) -> str:
    """`memref.atomic_yield` gives `AtomicYieldOp`."""
    words = declaration.name.partition(".")[2].title()
    return declaration.class_name or words.replace("_", "").replace(".", "") + "Op"


def _fields(declaration: Declaration) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if declaration.has_segments:
        fields["irdl_options"] = (irdl.AttrSizedOperandSegments(as_property=True),)
    elif declaration.same_variadic_sizes:
        fields["irdl_options"] = (irdl.SameVariadicOperandSize(),)
    for slot in declaration.operands:
        fields[slot.name] = OPERAND_FIELDS[slot.count]()
    for slot in declaration.results:
        fields[slot.name] = RESULT_FIELDS[slot.count]()
    for name, declared in declaration.properties.items():
        fields["name_" if name == "name" else name] = _property_field(name, declared)
    for body in declaration.regions:
        if body.count == "*":
            fields[body.name] = irdl.var_region_def()
        else:
            fields[body.name] = irdl.region_def() if body.count else irdl.region_def("single_block")
    return fields


def _property_field(name: str, declared: Property) -> Any:
    define = irdl.prop_def if declared.is_required else irdl.opt_prop_def
    return define(declared.type.constraint, prop_name=name)


def _class_traits(declaration: Declaration) -> list[traits.OpTrait]:
    """What xDSL's passes are told: the row's traits, but of its effects only that it has none.

    They would merge a masked read with a plain one, and erase every `tensor.parallel_insert_slice` as unused.
    """
    effects = [trait for trait in declaration.traits if isinstance(trait, traits.MemoryEffect)]
    told = [trait for trait in declaration.traits if trait not in effects]
    gives_values = bool(declaration.results) or traits.IsTerminator() in told
    if gives_values and all(isinstance(trait, traits.NoMemoryEffect) for trait in effects):
        told += effects
    if any(not body.ends_in for body in declaration.regions):
        told.append(traits.NoTerminator())
    return told
