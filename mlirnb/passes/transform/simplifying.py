"""The ops of a script that write tensor, linalg and scf ops in simpler forms, and the sets of patterns that do."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import Operation

from mlirnb.passes.bufferize.decompose import concat_to_inserts, generate_to_generic, pad_to_fill_and_insert
from mlirnb.passes.canonical import sizes, slices
from mlirnb.passes.canonicalize import CANONICALIZATIONS, fold_static_size
from mlirnb.passes.loops.peeling import choose_by_loop_bounds
from mlirnb.passes.optimize import unit_dims
from mlirnb.passes.structured.operands import erase_unnecessary_inputs, skip_packing_of_empty
from mlirnb.passes.structured.windows import drop_unit_window
from mlirnb.passes.transform.calls import Call, option
from mlirnb.passes.transform.registry import Results, pattern_set, register_patterns, transform_each
from mlirnb.passes.transform.vectors import THROUGH_SLICES
from mlirnb.rewrite import NoMatch, Pattern

DROP_UNIT_DIMS = unit_dims.DropUnitDims().patterns()
SETS: dict[str, Sequence[Pattern]] = {
    "linalg.decompose_pad": [pad_to_fill_and_insert],
    "linalg.erase_unnecessary_inputs": [erase_unnecessary_inputs],
    "linalg.fold_unit_extent_dims_via_reshapes": DROP_UNIT_DIMS,
    "linalg.fold_unit_extent_dims_via_slices": DROP_UNIT_DIMS,
    "linalg.tiling_canonicalization": [
        pattern
        for name in ("affine", "arith", "linalg", "memref", "scf", "tensor")
        for pattern in CANONICALIZATIONS[name]
    ],
    "scf.for_loop_canonicalization": [choose_by_loop_bounds, fold_static_size, sizes.ask_size_of_source],
    "tensor.decompose_concat": [concat_to_inserts],
    "tensor.fold_tensor_subset_ops": [*THROUGH_SLICES, slices.merge_insertions],
    "tensor.merge_consecutive_insert_extract_slice": [slices.merge_extractions, slices.merge_insertions],
}
for _name, _patterns in SETS.items():
    register_patterns(_name, *_patterns)


@pattern_set("tensor.fold_tensor_empty")
def fold_empty(op: Operation) -> Sequence[Pattern]:
    return [slices.shrink_empty.using(only_user=bool(option(op, "fold_single_use_only")))]


@pattern_set("linalg.fold_pack_unpack_into_empty")
def fold_packed_empty(op: Operation) -> Sequence[Pattern]:
    return [skip_packing_of_empty.using(only_user=bool(option(op, "fold_single_use_only")))]


@transform_each("structured.decompose")
def decompose(call: Call, target: Operation) -> Results:
    """Turns a 2-D convolution or pool into a 1-D one, if its window and its output have size 1 along an axis."""
    return [call.apply(drop_unit_window, target)]


@transform_each("structured.rewrite_in_destination_passing_style")
def give_destination(call: Call, target: Operation) -> Results:
    """Writes a `tensor.pad` or a `tensor.generate` as ops that update an empty tensor. Gives the last of them."""
    rewrites = {"tensor.pad": pad_to_fill_and_insert, "tensor.generate": generate_to_generic}
    if target.name not in rewrites:
        raise NoMatch(f"only {' and '.join(rewrites)} can be given a destination")
    following: Any = target.next_op
    call.apply(rewrites[target.name], target)
    last = following.prev_op
    return [last.operands[0].owner if last.name == "tensor.cast" else last]
