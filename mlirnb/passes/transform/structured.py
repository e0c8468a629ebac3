"""The ops of a script that tile, split and reorder structured ops."""

from xdsl.ir import Operation

from mlirnb.dialects import linalg
from mlirnb.passes.interchange import interchange
from mlirnb.passes.linalg_to_loops import generalize
from mlirnb.passes.structured.tiling import tile_using_for, tile_using_forall
from mlirnb.passes.transform.calls import Call
from mlirnb.passes.transform.registry import Results, transform_each
from mlirnb.rewrite import NoMatch
from mlirnb.support.errors import counted


def require_loops(call: Call, sizes: list[int]) -> None:
    """Before anything is changed: the script must take a handle for each loop that it asks for."""
    loops, handles = sum(map(bool, sizes)), len(call.op.results) - 1
    if loops != handles:
        raise NoMatch(f"the sizes {sizes} make {counted(loops, 'loop')}, but the script takes {handles}")


@transform_each("structured.tile_using_for", consumes=[0])
def tile_for(call: Call, target: Operation) -> Results:
    """Tiles into a nest of `scf.for`. Gives the op on a tile, and each loop."""
    call.refuse_options("scalable_sizes")
    sizes = call.sizes("static_sizes", call.op.operands[1:])
    require_loops(call, sizes)
    tiled = call.apply(tile_using_for, target, sizes=sizes, order=call.option("interchange", ()))
    return [tiled.op, *tiled.loops]


@transform_each("structured.tile_using_forall", consumes=[0])
def tile_forall(call: Call, target: Operation) -> Results:
    """Tiles into one `scf.forall`, by `tile_sizes` or `num_threads`. Gives the op on a tile, and the loop."""
    _, threads, sizes, all_threads, all_sizes = call.operand_groups()
    tiled = call.apply(
        tile_using_forall,
        target,
        threads=call.numbers(*all_threads) if all_threads else call.sizes("static_num_threads", threads),
        sizes=call.numbers(*all_sizes) if all_sizes else call.sizes("static_tile_sizes", sizes),
        mapping=call.op.properties.get("mapping"),
    )
    return [tiled.op, tiled.loops]


@transform_each("structured.generalize", consumes=[0])
def generalize_named(call: Call, target: Operation) -> Results:
    """Turns a named op into a `linalg.generic`."""
    return [target if isinstance(target, linalg.GenericOp) else call.apply(generalize, target)]


@transform_each("structured.interchange", consumes=[0])
def interchange_loops(call: Call, target: Operation) -> Results:
    """Permutes the loops of a `linalg.generic`."""
    order = call.option("iterator_interchange", [])
    if not isinstance(target, linalg.GenericOp):
        raise NoMatch(
            "only a linalg.generic can have its loops in any order: use structured.generalize first"
        )
    if order and order != list(range(len(target.iterator_types))):
        call.apply(interchange, target, order=order)
    return [target]
