"""The programs that xDSL's passes would get wrong. They are refused before the pass starts."""

from collections.abc import Callable
from typing import Any

from xdsl.dialects import arith, memref, scf
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.irdl import IRDLOperation
from xdsl.passes import ModulePass
from xdsl.traits import IsTerminator, is_side_effect_free, is_speculatable

from mlirnb.analysis.speculation import speculation_risk
from mlirnb.dialects.arith import ROUNDING_MODES
from mlirnb.dialects.linalg.named import TypeFunctionAttr
from mlirnb.dialects.scf import induction_variable_may_wrap
from mlirnb.ir.affine_expressions import Binary, BinaryKind
from mlirnb.ir.amendments import is_from_xdsl
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.ir.types import bit_width, integer_range
from mlirnb.support.errors import PassError

HINTS = {"alignment", "branch_weights", "no_inline", "arg_attrs", "res_attrs", "sym_visibility"}
FLAGS = {"isExact", "overflowFlags", "fastmath"}
PRINTED_TEXT = {"punctuation", "stringLiteral"}
HARMLESS = HINTS | FLAGS | PRINTED_TEXT
"""Ignoring a hint or one of these flags changes no result, and none of xDSL's passes rewrites a `vector.print`."""


def _is_default(op: Operation, name: str, value: Attribute) -> bool:
    if name == "roundingmode":
        return ROUNDING_MODES[value.value.data] == "to_nearest_even"  # pyright: ignore
    if name == "cast":
        return value == TypeFunctionAttr("cast_signed")
    return op.name in DECLARATIONS and value == DECLARATIONS[op.name].defaults.get(name)


def _unknown_property(op: Operation) -> str | None:
    if not (isinstance(op, IRDLOperation) and is_from_xdsl(type(op))):
        return None
    known = op.get_irdl_definition().properties
    for name, value in op.properties.items():
        if name not in known and name not in HARMLESS and not _is_default(op, name, value):
            return f"xDSL does not know its property {name}, and would take the op to mean something else"
    return None


def _would_be_hoisted(op: Operation) -> bool:
    return is_speculatable(op) and is_side_effect_free(op) and not op.has_trait(IsTerminator)


def _risk_inside(op: Operation) -> str | None:
    for inner in op.walk():
        if inner.name not in ("affine.if", "affine.yield") and (risk := speculation_risk(inner)):
            return f"{describe(inner)} would run even where it was not reached, but {risk}"
    return None


def _hoisting_from_branch(op: Operation) -> str | None:
    return _risk_inside(op) if op.name in ("scf.if", "affine.if") and _would_be_hoisted(op) else None


def _hoisting_from_loop(op: Operation) -> str | None:
    if not isinstance(op, scf.ForOp):
        return None
    varying: set[SSAValue] = set(op.body.block.args)
    for inner in op.body.ops:
        if not _would_be_hoisted(inner) or any(x in varying for part in inner.walk() for x in part.operands):
            varying.update(inner.results)
        elif risk := _risk_inside(inner):
            return risk
    return None


def _lowering_to_branches(op: Operation) -> str | None:
    if isinstance(op, scf.ForOp) and induction_variable_may_wrap(op):
        return "its induction variable may wrap around in the last step"
    return "it would compare only 32 bits of the index" if isinstance(op, scf.IndexSwitchOp) else None


def _lowering_a_modulus(op: Operation) -> str | None:
    maps = [value.data for value in op.properties.values() if isinstance(value, AffineMapAttr)]
    parts = (part for map_ in maps for result in map_.results for part in result.dfs())
    has_modulus = op.name.startswith("affine.") and any(
        isinstance(x, Binary) and x.kind == BinaryKind.Mod for x in parts
    )
    return "its mod would become a remainder, which may be negative" if has_modulus else None


def _folding_a_range(op: Operation) -> str | None:
    """The pass moves the sums and products that the induction variable goes through onto the bounds."""
    if not isinstance(op, scf.ForOp):
        return None
    variable: SSAValue = op.body.block.args[0]
    bounds: list[Any] = [constant_int(bound) for bound in (op.lb, op.ub, op.step)]
    least, greatest = integer_range(bit_width(variable))
    while isinstance(user := variable.get_user_of_unique_use(), (arith.AddiOp, arith.MuliOp)):
        other = user.rhs if user.lhs is variable else user.lhs
        number, adds = constant_int(other), isinstance(user, arith.AddiOp)
        if op.is_ancestor(other.owner) or not (adds or (number or 0) > 0):
            break
        if number is None or None in bounds:
            # Unknown bounds of 64 bits are taken to be far from the ends of their range, as in MLIR's own pass.
            bounds, fits = [None], bit_width(variable) >= 64
        else:
            lower, upper, step = bounds
            bounds = [lower + number, upper + number, step] if adds else [x * number for x in bounds]
            fits = all(least <= bound <= greatest for bound in bounds)
        if not fits:
            return f"its bounds may overflow {variable.type} once {name_of(user.result)} is folded into them"
        variable = user.result
    return None


def _tiling(op: Operation) -> str | None:
    if not isinstance(op, scf.ParallelOp) or any(
        isinstance(inner, scf.ParallelOp) for inner in op.body.walk()
    ):
        return None
    has_unit_steps = all(constant_int(step) == 1 for step in op.step)
    return None if has_unit_steps else "its tiles would skip iterations, since a step is not 1"


def _keeping_in_a_register(op: Operation) -> str | None:
    """The pass carries an element that a loop loads and then stores, and stores it only after the loop."""
    if not isinstance(op, scf.ForOp):
        return None
    loads = [inner for inner in op.body.ops if isinstance(inner, memref.LoadOp)]
    for load in loads:
        users = [use.operation for use in load.memref.uses if op.is_ancestor(use.operation)]
        is_stored = any(isinstance(x, memref.StoreOp) and x.indices == load.indices for x in users)
        is_only_load = sum(other.memref is load.memref for other in loads) == 1
        if is_stored and is_only_load and len(users) > 2 and op.body.block.args[0] not in load.indices:
            return f"other ops in it use {name_of(load.memref)}, and would miss the stores that are moved out"
    return None


HAZARDS: dict[str, Callable[[Operation], str | None]] = {
    "control-flow-hoist": _hoisting_from_branch,
    "loop-hoist-memref": _keeping_in_a_register,
    "scf-for-loop-range-folding": _folding_a_range,
    "scf-parallel-loop-tiling": _tiling,
    # These three names stand for our own passes, but xDSL's can still be given as objects.
    "convert-scf-to-cf": _lowering_to_branches,
    "licm": _hoisting_from_loop,
    "lower-affine": _lowering_a_modulus,
}
"""For each of xDSL's passes, a function that says what it would get wrong about an op, if anything."""


def refuse_hazards(pass_: ModulePass, module: Operation) -> None:
    """Raises `PassError` at the first op that the pass cannot be trusted with."""
    # A user's own pass may have the same name as one of xDSL's.
    hazard = HAZARDS.get(pass_.name) if type(pass_).__module__.startswith("xdsl.") else None
    for op in module.walk():
        if reason := _unknown_property(op) or (hazard and hazard(op)):
            raise PassError(f"the xDSL pass {pass_.name} refuses {describe(op)}: {reason}")
