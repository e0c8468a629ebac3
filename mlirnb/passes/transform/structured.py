"""The ops of a script that tile, split and reorder structured ops."""

from xdsl.ir import Operation

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.declaring import adaptor_of
from mlirnb.passes.interchange import interchange
from mlirnb.passes.linalg_to_loops import generalize
from mlirnb.passes.structured.parallel_tiling import tile_using_forall
from mlirnb.passes.structured.splitting import split
from mlirnb.passes.structured.tiling import tile_using_for
from mlirnb.passes.transform.calls import Call
from mlirnb.passes.transform.failures import cannot_run
from mlirnb.passes.transform.matching import is_tileable
from mlirnb.passes.transform.registry import Results, transform, transform_each
from mlirnb.rewrite import NoMatch
from mlirnb.support.errors import counted


def require_structured(call: Call, target: Operation) -> None:
    if not is_tileable(target):
        raise NoMatch("it is not a structured op, such as linalg.matmul or linalg.generic")
    if not isinstance(target, linalg.StructuredOp):
        raise cannot_run(f"{call.op.name} on a {target.name}")


def require_loops(call: Call, sizes: list[int]) -> None:
    """Before anything is changed: the script must take a handle for each loop that it asks for."""
    loops, handles = sum(map(bool, sizes)), len(call.op.results) - 1
    if loops != handles:
        raise NoMatch(f"the sizes {sizes} make {counted(loops, 'loop')}, but the script takes {handles}")


@transform_each("structured.tile_using_for")
def tile_for(call: Call, target: Operation) -> Results:
    """Tiles into a nest of `scf.for`. Gives the op on a tile, and each loop."""
    call.refuse_options("scalable_sizes")
    sizes = call.sizes("static_sizes", call.op.operands[1:])
    require_structured(call, target)
    require_loops(call, sizes)
    tiled = call.apply(
        tile_using_for, target, sizes=sizes, order=call.option("interchange", ()), like_mlir=True
    )
    return [tiled.op, *tiled.loops]


def _listed_or_packed(call: Call, name: str) -> list[int]:
    """`[4, %n]`, or `*(%all)`."""
    adaptor = adaptor_of(call.op)
    packed = adaptor[f"packed_{name}"]
    return call.numbers(*packed) if packed else call.sizes(f"static_{name}", adaptor[name])


@transform_each("structured.tile_using_forall")
def tile_forall(call: Call, target: Operation) -> Results:
    """Tiles into one `scf.forall`, by `tile_sizes` or `num_threads`. Gives the op on a tile, and the loop."""
    require_structured(call, target)
    tiled = call.apply(
        tile_using_forall,
        target,
        threads=_listed_or_packed(call, "num_threads"),
        sizes=_listed_or_packed(call, "tile_sizes"),
        mapping=call.op.properties.get("mapping"),
        like_mlir=True,
    )
    return [tiled.op, tiled.loops]


def _parts(call: Call, target: Operation) -> Results:
    """The first part, and the rest. A size that leaves no rest cuts nothing."""
    require_structured(call, target)
    if call.option("multiway"):
        sizes = (
            call.numbers(call.op.operands[1]) if call.op.operands[1:] else [call.option("static_chunk_sizes")]
        )
    else:
        sizes = [
            call.number(call.op.operands[1]) if call.op.operands[1:] else call.option("static_chunk_sizes")
        ]
    loop, parts = call.option("dimension"), [target]
    for size in sizes:
        extents = Structured.of(parts[-1]).loop_sizes()
        if size < 0:
            raise NoMatch("a part's size cannot be negative")
        if loop not in range(len(extents)) or not 0 <= extents[loop] <= size:
            parts[-1:] = call.apply(split, parts[-1], loop=loop, at=size)
    return [parts[0], parts[1:]]


@transform("structured.split")
def split_loop(call: Call) -> Results:
    """Cuts one loop in two, or with `multiway` in several. Gives one handle: all first parts, and then the rest."""
    first, rest = call.for_each(_parts, count=2)
    return [first + rest]


@transform_each("structured.generalize")
def generalize_named(call: Call, target: Operation) -> Results:
    """Turns a named op into a `linalg.generic`."""
    require_structured(call, target)
    return [target if isinstance(target, linalg.GenericOp) else call.apply(generalize, target)]


@transform_each("structured.interchange")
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
