"""Which ops may be run on a path that would not have reached them.

Having no effect is not enough: `arith.remsi` has none, yet it fails on a divisor of zero. So an op is unsafe unless a
trait says otherwise. Poison is safe, as long as it goes unused.
"""

from xdsl.ir import Operation
from xdsl.traits import ConditionallySpeculatable, ConstantLike, RecursivelySpeculatable

from mlirnb.analysis.effects import effect_of
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import constant_of
from mlirnb.ir.traits import Elementwise, SpeculatableUnless, has_trait, traits_of
from mlirnb.ir.types import dtype_of, is_memref, is_static


def speculation_risk(op: Operation) -> str | None:
    """Why `op` must run only where it stands, apart from the ops in its regions. `None` if it may run anywhere."""
    if effect_of(op) != "none":
        return "it may touch memory, or have another effect"
    traits = traits_of(op, ConditionallySpeculatable)
    if not traits:
        return "it may fail for some operands, or depend on where it stands"
    if op.name in DECLARATIONS and (risk := _risk_in_types(op)):
        return risk
    for trait in traits:
        if isinstance(trait, SpeculatableUnless):
            if risk := trait.risk(op):
                return risk
        elif not isinstance(trait, RecursivelySpeculatable) and not trait.is_speculatable(op):
            return "its is_speculatable says that it may fail"
    return None


def _risk_in_types(op: Operation) -> str | None:
    """Running one of our own ops fails on numbers that NumPy cannot hold, and on sizes that disagree."""
    for result in op.results:
        if is_memref(result) or not is_static(result) or dtype_of(result) is None:
            return f"its result is a {result.type}, not numbers of a known shape and format"
    if has_trait(op, Elementwise) and not all(map(is_static, op.operands)):
        return "the shapes of its operands may differ"
    if has_trait(op, ConstantLike) and constant_of(op.results[0]) is None:
        return "its data cannot be read"
    return None
