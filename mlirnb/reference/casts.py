"""`builtin.unrealized_conversion_cast`, which bridges two types while a conversion is under way."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.llvm.lowered_types import becomes
from mlirnb.ir.types import bit_width, is_scalar
from mlirnb.reference.interpreter import Frame
from mlirnb.reference.llvm.descriptors import from_llvm, to_llvm
from mlirnb.reference.numbers import wrapped
from mlirnb.reference.objects import Misfit, Opaque, from_python, is_opaque, to_keep
from mlirnb.reference.semantics import Unsupported, semantics, storage


def bridges_llvm(op: Operation, values: Sequence[Any]) -> bool:
    """Whether it goes between a builtin type and what that becomes in the llvm dialect."""
    if len(values) != 1 or len(op.results) != 1 or type(values[0]) is Opaque:
        return False
    source, target = op.operands[0].type, op.results[0].type
    return source != target and (becomes(source, target) or becomes(target, source))


@semantics("builtin.unrealized_conversion_cast", in_context=True)
def cast(frame: Frame, op: Operation, *values: Any) -> Any:
    """A user's object passes as it is. Otherwise it is a step to or from the llvm dialect, or a change of sign."""
    if bridges_llvm(op, values):
        source, target = op.operands[0].type, op.results[0].type
        if becomes(source, target):
            return to_llvm(frame, values[0], source, target)
        return from_llvm(frame, values[0], target, source)
    if len(values) == len(op.results) == 1:
        source, target = op.operands[0], op.results[0]
        if source.type == target.type:
            return values[0]
        if is_opaque(source) or is_opaque(target):
            return _through_python(values[0], source, target)
        alike = source.type.name == target.type.name and bit_width(source) == bit_width(target)
        if alike and {storage(source).kind, storage(target).kind} <= set("iu"):
            is_whole = bit_width(target) == 8 * storage(target).itemsize and not is_scalar(target)
            return values[0].view(storage(target)) if is_whole else wrapped(values[0], target)
    raise Unsupported(f"nothing says how to turn {', '.join(map(str, op.operand_types))} into its result")


def cast_object(given: Any, target: SSAValue) -> Any:
    """Raises `Misfit`. A complex number counts as two, as it does in a comparison."""
    if isinstance(given, complex | np.complexfloating) and not is_scalar(target):
        given = (given.real, given.imag)
    return from_python(given, target)


def _through_python(value: Any, source: SSAValue, target: SSAValue) -> Any:
    try:
        return cast_object(to_keep(value, source), target)
    except Misfit as what:
        raise Unsupported(f"its {source.type} holds {what}, which cannot become {target.type}") from None
