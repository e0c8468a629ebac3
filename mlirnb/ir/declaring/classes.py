"""The class of a declared op: xDSL's own if it has one, so that its passes and users' patterns match, or a new one."""

from functools import cache
from typing import Any

from xdsl import irdl, traits
from xdsl.dialects import get_all_dialects

from mlirnb.ir.declaring.declaration import Declaration

OPERAND_FIELDS = {"": irdl.operand_def, "?": irdl.opt_operand_def, "*": irdl.var_operand_def}
RESULT_FIELDS = {"": irdl.result_def, "?": irdl.opt_result_def, "*": irdl.var_result_def}


@cache
def _xdsl_ops(dialect: str) -> dict[str, Any]:
    load = get_all_dialects().get(dialect)
    return {op.name: op for op in load().operations} if load else {}


def class_name(op_name: str) -> str:
    """`memref.atomic_yield` gives `AtomicYieldOp`."""
    return op_name.partition(".")[2].title().replace("_", "").replace(".", "") + "Op"


def class_for(declaration: Declaration) -> Any:
    """xDSL's class is used as it is, even if it lacks something: the declaration reads, prints and verifies the op."""
    return _xdsl_ops(declaration.name.partition(".")[0]).get(declaration.name) or _new(declaration)


def _new(declaration: Declaration) -> Any:
    # xDSL erases a pure op that has no used result, which would be the end of every `tensor.parallel_insert_slice`.
    gives_values = bool(declaration.results) or declaration.inside is not None
    has_traits = {
        traits.Pure: declaration.effect == "none" and not declaration.bodies and gives_values,
        traits.IsTerminator: declaration.inside is not None,
        traits.NoTerminator: any(not body.ends_in for body in declaration.bodies),
    }
    fields: dict[str, Any] = {
        "name": declaration.name,
        "traits": irdl.traits_def(*(trait() for trait, has in has_traits.items() if has)),
        "irdl_options": (irdl.AttrSizedOperandSegments(as_property=True),) * declaration.has_segments,
        **{slot.name: OPERAND_FIELDS[slot.count]() for slot in declaration.operands},
        **{slot.name: RESULT_FIELDS[slot.count]() for slot in declaration.results},
        **{name: irdl.opt_prop_def(irdl.AnyAttr()) for name in declaration.properties},
        **{body.name: irdl.region_def() for body in declaration.bodies},
    }
    return irdl.irdl_op_definition(type(class_name(declaration.name), (irdl.IRDLOperation,), fields))
