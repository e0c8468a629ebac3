"""The ops of a script that split a reduction into partial results."""

from typing import Any

from xdsl.ir import Operation

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.passes.structured.partial_reductions import tile_reduction, tile_reduction_using_forall
from mlirnb.passes.structured.partial_results import SplitReduction
from mlirnb.passes.structured.split_reductions import first_reduction, split_reduction
from mlirnb.passes.transform.calls import Call
from mlirnb.passes.transform.failures import cannot_run
from mlirnb.passes.transform.registry import Results, transform_each
from mlirnb.rewrite import NoMatch
from mlirnb.support.errors import counted


def _sizes(call: Call, target: Operation, name: str) -> list[int]:
    """Before anything is changed: the script must take a handle for each output's fill."""
    sizes, listed = call.option(name, []), call.option("reduction_dims")
    if isinstance(target, linalg.StructuredOp):
        outputs, fills = len(Structured.of(target).outputs), len(call.op.results) - 3
        if outputs != fills:
            raise NoMatch(
                f"it has {counted(outputs, 'output')}, but the script takes {counted(fills, 'fill')}"
            )
    if listed and any(size and loop not in listed for loop, size in enumerate(sizes)):
        raise cannot_run(f"{call.op.name} with a size for a loop that is not among its reduction_dims")
    return sizes


def _handles(split: SplitReduction) -> Results:
    return [*split.fills, split.op, split.merges, split.loops[0]]


@transform_each("structured.tile_reduction_using_for")
def reduce_in_lanes(call: Call, target: Operation) -> Results:
    """Keeps a partial result for each place in a tile. Gives each fill, the op on a tile, the merge and the loop."""
    return _handles(call.apply(tile_reduction, target, sizes=_sizes(call, target, "tile_sizes")))


@transform_each("structured.tile_reduction_using_forall")
def reduce_in_threads(call: Call, target: Operation) -> Results:
    """Keeps a partial result for each iteration of an `scf.forall`. Gives the same handles."""
    sizes, threads = (_sizes(call, target, name) for name in ("tile_sizes", "num_threads"))
    mapping = call.op.properties.get("mapping")
    return _handles(
        call.apply(tile_reduction_using_forall, target, sizes=sizes, threads=threads, mapping=mapping)
    )


@transform_each("structured.split_reduction")
def reduce_twice(call: Call, target: Operation) -> Results:
    """Splits a reduction by a reshape. Gives the empty tensor, its fill, the split op and the merge."""
    call.refuse_options("use_alloc")
    factor, is_scaled = call.option("split_factor", 0), call.option("use_scaling_algorithm")
    if is_scaled and isinstance(target, linalg.StructuredOp):  # The factor then counts the terms of a part.
        factor = first_reduction(Structured.of(target), factor)[1] // factor
    split: Any = call.apply(
        split_reduction,
        target,
        factor=factor,
        position=call.option("insert_split_dimension", 0),
        inner_parallel=bool(call.option("inner_parallel")) and not is_scaled,
    )
    return [[fill.operands[-1].owner for fill in split.fills], split.fills, split.op, split.merges]
