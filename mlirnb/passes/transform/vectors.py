"""The ops of a script that vectorize, keep accumulators in registers, and lower vectors."""

from collections.abc import Sequence
from contextlib import suppress

from xdsl.dialects import scf, tensor
from xdsl.ir import Operation

from mlirnb.dialects import linalg
from mlirnb.dialects.common.control_flow import LOOPS
from mlirnb.dialects.linalg import Structured
from mlirnb.dialects.transform.attributes import CHOICES
from mlirnb.ir.types import is_static
from mlirnb.passes.cleanup import tidy_up
from mlirnb.passes.loops.hoisting import hoist_accumulator, hoist_accumulator_in_buffer
from mlirnb.passes.structured.vectorizing import vectorize
from mlirnb.passes.structured.vectorizing_pads import vectorize_pad
from mlirnb.passes.transform.calls import Call, option
from mlirnb.passes.transform.registry import Results, pattern_set, register_patterns, transform_each
from mlirnb.passes.vectors import (
    contractions,
    lowering,
    plain_transfers,
    raising,
    reductions,
    transfers,
    transposes,
)
from mlirnb.rewrite import NoMatch, Pattern

THROUGH_SLICES = (transfers.read_through_slice, transfers.write_through_slice)


@transform_each("structured.vectorize")
def vectorize_one(call: Call, target: Operation) -> None:
    """Turns a structured op or a pad into transfers and arithmetic. With `vector_sizes`, masks cover the rest."""
    call.refuse_options("scalable_sizes")
    sizes = call.sizes("static_vector_sizes", call.op.operands[1:])
    call.apply(vectorize_pad if isinstance(target, tensor.PadOp) else vectorize, target, sizes=sizes)


def _needs_no_sizes(op: Operation) -> bool:
    """As in MLIR, a window slides only in a convolution or a pool of one dimension."""
    if not isinstance(op, linalg.StructuredOp) or not all(map(is_static, op.operands)):
        return False
    subscripts = (subscript for map_ in Structured.of(op).maps for subscript in map_.results)
    windows = [subscript for subscript in subscripts if len(subscript.used_dims()) > 1]
    return not windows or (len(windows) == 1 and not isinstance(op, linalg.GenericOp))


@transform_each("structured.vectorize_children_and_apply_patterns")
def vectorize_children(call: Call, target: Operation) -> Results:
    """Vectorizes each op of static sizes inside the target, and lets vectors pass from writes to reads."""
    for op in list(target.walk())[1:]:
        if _needs_no_sizes(op):
            call.steps.attempt(vectorize, op)
        elif isinstance(op, tensor.PadOp) and call.option("vectorize_padding"):
            call.steps.attempt(vectorize_pad, op)
    call.greedily([tidy_up, *lowering.FORWARDING, *THROUGH_SLICES], target)
    return [target]


def _hoist_all(call: Call, pattern: Pattern, loop: Operation) -> None:
    """Each step makes a new loop. The pattern's last refusal says why no more was hoisted."""
    with suppress(NoMatch):
        while True:
            loop = call.steps.apply(pattern, loop)


@transform_each("loop.hoist_loop_invariant_subsets")
def hoist_subsets(call: Call, target: Operation) -> None:
    """Lets an `scf.for` carry each part of a tensor that its iterations read and write back."""
    if target.name not in LOOPS:
        raise NoMatch("it is not a loop")
    _hoist_all(call, hoist_accumulator, target)


@transform_each("structured.hoist_redundant_vector_transfers")
def hoist_transfers(call: Call, target: Operation) -> Results:
    """Lets each loop inside the target carry the parts of buffers that its iterations read and write back."""
    for loop in [
        op for op in target.walk(region_first=True) if isinstance(op, scf.ForOp) and op is not target
    ]:
        _hoist_all(call, hoist_accumulator_in_buffer, loop)
    return [target]


@pattern_set("vector.lower_contraction")
def lower_contraction(op: Operation) -> Sequence[Pattern]:
    """What is no matmul of two matrices goes straight to multiply-adds, as all does under another strategy."""
    strategy = option(op, "lowering_strategy")
    wants_outer_products = strategy is None or CHOICES["contraction_lowering"][strategy] == "outerproduct"
    first = [contractions.contract_to_outer_products] if wants_outer_products else []
    return [lowering.PAIRS, *first, lowering.PRODUCTS, *lowering.AT_HAND]


register_patterns("vector.lower_outerproduct", contractions.outer_product_to_fmas, *lowering.AT_HAND)
register_patterns("vector.lower_multi_reduction", reductions.reduce_row_by_row, *lowering.AT_HAND)
register_patterns("vector.lower_transpose", transposes.transpose_to_shuffles, *lowering.AT_HAND)
register_patterns(
    "vector.transfer_to_scf", lowering.WRITE, lowering.CARRIED, *lowering.PARTS, *lowering.AT_HAND
)
register_patterns(
    "vector.reduction_to_contract", raising.sum_of_products_to_contract, raising.contract_the_source
)
register_patterns(
    "vector.transfer_permutation_patterns", plain_transfers.read_in_order, plain_transfers.write_in_order
)
register_patterns("vector.lower_masked_transfers", plain_transfers.mask_to_operand)
register_patterns("vector.lower_transfer", transfers.transfer_to_load_or_store)
register_patterns("vector.lower_broadcast", *lowering.AT_HAND)
register_patterns("vector.lower_shape_cast", *lowering.AT_HAND)
register_patterns("tensor.fold_tensor_subset_ops_into_vector_transfers", *THROUGH_SLICES)

NOTHING_TO_DO = (
    # `vectorize` makes no dimension of one lane.
    "cast_away_vector_leading_one_dim",
    "drop_unit_dims_with_shape_cast",
    # The back end takes masks and partial transfers as they are, and proves with them that accesses are in bounds.
    "split_transfer_full_partial",
    "lower_masks",
    "lower_create_mask",
    "materialize_masks",
)
for _name in NOTHING_TO_DO:
    register_patterns(f"vector.{_name}")
