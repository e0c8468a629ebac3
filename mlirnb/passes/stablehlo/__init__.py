"""`lower-stablehlo`: from StableHLO and CHLO to func, scf, linalg, tensor and arith."""

from collections.abc import Sequence
from dataclasses import replace

from xdsl.ir import Operation

from mlirnb.dialects import stablehlo
from mlirnb.ir.names import op_name
from mlirnb.passes import structural_conversion
from mlirnb.passes.stablehlo import (
    calls,
    contractions,
    control_flow,
    convolution,
    elementwise,
    indexing,
    layout,
    linear_algebra,
    normalization,
    random,
    reductions,
    scalars,
    sharding,
    slices,
    sorting,
    windows,
)
from mlirnb.passes.stablehlo.lowering import SIGNLESS
from mlirnb.rewrite import ConversionPass, Pattern, drivers, register, register_pipeline
from mlirnb.rewrite.conversion_rewriter import converting
from mlirnb.rewrite.session import Session
from mlirnb.rewrite.type_converter import is_round_trip

CONTROL_FLOW = (stablehlo.IfOp, stablehlo.CaseOp, stablehlo.WhileOp)


def _is_call(op: Operation) -> bool:
    """Two custom calls are ops that StableHLO lacks a dynamic form of."""
    if isinstance(op, stablehlo.CustomCallOp):
        return not (windows.is_dynamic_window(op) or sorting.is_top_k(op))
    return isinstance(op, stablehlo.CompositeOp)


def _with_signless_types(*patterns: Pattern) -> list[Pattern]:
    return [converting(pattern, SIGNLESS) for pattern in patterns]


@register
class StablehloToFunc(ConversionPass):
    """Turns composites and custom calls into calls of functions, and drops what spreads tensors over devices."""

    name = "stablehlo-to-func"

    def patterns(self) -> Sequence[Pattern]:
        return [*calls.PATTERNS, *sharding.PATTERNS]

    def legality(self, op: Operation) -> bool:
        return not (_is_call(op) or isinstance(op, sharding.OPS) or calls.ends_a_function(op))


@register
class StablehloToScf(ConversionPass):
    """Turns StableHLO's loops and branches into structured control flow."""

    name = "stablehlo-to-scf"

    def patterns(self) -> Sequence[Pattern]:
        return _with_signless_types(*control_flow.PATTERNS)

    def legality(self, op: Operation) -> bool:
        return not isinstance(op, CONTROL_FLOW)


@register
class StablehloToLinalg(ConversionPass):
    """Spells out every other op of StableHLO and CHLO as loops over elements, on signless integers."""

    name = "stablehlo-to-linalg"

    def patterns(self) -> Sequence[Pattern]:
        return _with_signless_types(
            *elementwise.PATTERNS,
            *scalars.PATTERNS,
            *layout.PATTERNS,
            *slices.PATTERNS,
            *contractions.PATTERNS,
            *convolution.PATTERNS,
            *reductions.PATTERNS,
            *windows.PATTERNS,
            *indexing.PATTERNS,
            *sorting.PATTERNS,
            *normalization.PATTERNS,
            *linear_algebra.PATTERNS,
            *random.PATTERNS,
            replace(structural_conversion.reconcile_casts, is_worth_trying=is_round_trip),
        )

    def run(self, session: Session) -> None:
        """A function that is the body of a dynamic window waits for that window, which looks at its ops."""
        if waiting := windows.ops_of_dynamic_windows(session.module):
            drivers.greedily(session, self.patterns(), lambda op: op not in waiting and self.offers(op))
        super().run(session)

    def legality(self, op: Operation) -> bool:
        if not op_name(op).startswith(("stablehlo.", "chlo.")):
            return not is_round_trip(op) and not scalars.reads_a_list(op)
        return isinstance(op, (*CONTROL_FLOW, stablehlo.ReturnOp)) or _is_call(op)


register_pipeline(
    "lower-stablehlo",
    "From StableHLO and CHLO to linalg, tensor, arith and scf.",
    "stablehlo-to-func",
    "inline{default-pipeline= erase-unused=false}",
    "stablehlo-to-scf",
    "stablehlo-to-linalg",
    "dce",
)
