"""Questions that a pattern asks of a value. Each gives its answer, or declines for the pattern with the reason."""

from typing import Any

import numpy as np
from xdsl.ir import Operation, SSAValue

from mlirnb.ir.elements import Array, constant_of, holds_integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import op_name
from mlirnb.ir.registry import op_type
from mlirnb.rewrite import NoMatch


def match_constant(value: SSAValue, equal_to: float | None = None) -> Array:
    """The numbers in a constant, as a read-only array. With `equal_to`, each must be that, and a zero has its sign."""
    numbers = constant_of(value)
    if numbers is None:
        raise NoMatch(f"{name_of(value)} is not a constant")
    if equal_to is not None and not _all_equal(numbers, equal_to):
        raise NoMatch(f"{name_of(value)} is a constant, but not {equal_to}")
    return numbers


def _all_equal(numbers: Array, wanted: float) -> bool:
    if holds_integers(numbers):
        return bool(np.all(numbers == wanted))
    # x + 0.0 is not x when x is -0.0, so the two zeros are told apart.
    return bool(np.all((numbers == wanted) & (np.signbit(numbers) == np.signbit(wanted))))


def uniform_number(value: SSAValue) -> Any:
    """The number that a constant has everywhere, if it is one."""
    array = constant_of(value)
    if array is None or not array.size or array.dtype == object:
        return None
    bits = array.view(f"u{array.itemsize}")
    is_splat = not any(array.strides)
    # Comparing the ends first saves a pass over most arrays.
    if is_splat or (bits.flat[-1] == bits.flat[0] and (bits == bits.flat[0]).all()):
        return array.flat[0].item()
    return None


def match_producer(value: SSAValue, *kinds: type[Operation] | str, single_use: bool = False) -> Any:
    """The op that defines `value`, which must be of one of `kinds`. With `single_use`, nothing else may use it."""
    if not kinds:
        raise TypeError("match_producer needs the class or the name of an op, after the value")
    names = [op_type(kind).name if isinstance(kind, str) else kind.name for kind in kinds]
    wanted, owner = " or ".join(names), value.owner
    if not isinstance(owner, Operation):
        raise NoMatch(f"{name_of(value)} is a block argument, and does not come from {wanted}")
    if op_name(owner) not in names:
        raise NoMatch(f"{name_of(value)} comes from {op_name(owner)}, not from {wanted}")
    if single_use and not value.has_one_use():
        raise NoMatch(f"{name_of(value)} has other uses too")
    return owner
