"""A rewrite that rounds more than a reordering does says so on its function, and `check` allows that much."""

from xdsl.dialects import func
from xdsl.dialects.builtin import FloatAttr
from xdsl.ir import Operation

STATED_ERROR = "mlirnb.stated_error"
"""On a function: by what share of a result's largest element any float in that result may have moved."""


def stated_error(module: Operation) -> float:
    errors = (op.attributes.get(STATED_ERROR) for op in module.walk() if isinstance(op, func.FuncOp))
    return max((error.value.data for error in errors if isinstance(error, FloatAttr)), default=0)
