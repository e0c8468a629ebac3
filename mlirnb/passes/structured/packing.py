"""Tiling the data: each tile of an operand is made contiguous, and the op gets loops within the tiles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap

from mlirnb.analysis.indexing_maps import loops_in
from mlirnb.analysis.reductions import reordering_risk
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_syntax import show_map
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import element_of
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.structured.extra_iterations import neutral_padding
from mlirnb.passes.structured.generics import makers, on_tensors, rebuilt
from mlirnb.passes.structured.ordering import drop_overflow_flags
from mlirnb.passes.structured.packs import Tiling, make_pack, make_unpack
from mlirnb.passes.structured.slices import erase_if_unused
from mlirnb.passes.structured.tiles import iteration_space, loop_extents
from mlirnb.passes.structured.tiling import is_multiple, tiled_loops
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.support.errors import counted


@dataclass
class Packed:
    op: Operation
    packs: list[Operation]
    unpacks: list[Operation]


def _loops_to_pack(structured: Structured, sizes: Sequence[int]) -> dict[int, int]:
    if len(sizes) != len(structured.iterators):
        raise NoMatch(
            f"it has {counted(len(structured.iterators), 'loop')}, but {len(sizes)} sizes are given"
        )
    tiles = tiled_loops(structured, sizes)
    for map_ in structured.maps:
        for loop in tiles:
            subscripts = [subscript for subscript in map_.results if loop in subscript.used_dims()]
            if subscripts not in ([], [AffineDimExpr(loop)]):
                raise NoMatch(f"d{loop} is not one dimension by itself in {show_map(map_)}")
    return tiles


def _tiles_of(map_: AffineMap, tiles: Mapping[int, int]) -> tuple[list[int], list[int]]:
    """An operand's `inner_dims_pos` and `inner_tiles`."""
    loops = [loop for loop in tiles if loop in loops_in(map_)]
    return [map_.results.index(AffineDimExpr(loop)) for loop in loops], [tiles[loop] for loop in loops]


def _on_tiles(
    b: IndexBuilder, structured: Structured, operands: Sequence[SSAValue], tiles: Mapping[int, int]
) -> Sequence[SSAValue]:
    """Each packed loop now counts tiles, and a new one at the end goes through a tile."""
    count = len(structured.iterators)
    inner = {loop: AffineDimExpr(count + position) for position, loop in enumerate(tiles)}
    maps = [
        AffineMap(
            count + len(tiles), 0, (*m.results, *(inner[loop] for loop in tiles if loop in loops_in(m)))
        )
        for m in structured.maps
    ]
    iterators = [*structured.iterators, *(structured.iterators[loop] for loop in tiles)]
    loops = [AffineDimExpr(d) * tiles[d] + inner[d] if d in tiles else AffineDimExpr(d) for d in range(count)]
    return rebuilt(b, structured, operands, maps, iterators, loops)


@pattern
def pack(op: linalg.StructuredOp, rewriter: Rewriter, *, sizes: Sequence[int]) -> Packed:
    """Copy each operand so that a tile's elements lie together, compute on that, and unpack the result.

    The last tiles are filled with a value that changes no result. A size of 0 leaves a loop as it is.
    """
    structured, b = on_tensors(op), IndexBuilder(rewriter)
    tiles, extents = _loops_to_pack(structured, sizes), loop_extents(b, structured)
    ragged = [loop for loop, size in tiles.items() if not is_multiple(b, extents[loop], size)]
    order = [*range(len(sizes)), *(loop for loop, size in tiles.items() if size != 1)]
    if risk := reordering_risk(structured, order):
        raise NoMatch(risk)
    numbers = neutral_padding(structured, ragged, rewriter)
    drop_overflow_flags(structured, rewriter, order)
    iteration_space(b, structured)
    operands, layouts = list(op.operands), [_tiles_of(map_, tiles) for map_ in structured.maps]
    for position, (x, map_) in enumerate(zip(op.operands, structured.maps)):
        if map_.used_dims() & set(tiles):
            value = (
                b.constant(numbers[position], element_of(x)).value if map_.used_dims() & set(ragged) else None
            )
            operands[position] = make_pack(b, x, *layouts[position], padding=value)
    packed = _on_tiles(b, structured, operands, tiles)
    outputs = zip(packed, structured.outputs, layouts[len(structured.inputs) :])
    results = [make_unpack(b, x, output, *layout) if layout[0] else x for x, output, layout in outputs]
    made = Packed(makers(packed)[0], makers(operands, op.operands), makers(results, packed))
    rewriter.replace_with(op, *results)
    return made


def _permutation(given: Sequence[int], count: int, name: str) -> list[int]:
    if given and sorted(given) != list(range(count)):
        raise NoMatch(f"{list(given)} is no permutation of its {counted(count, f'{name} dimension')}")
    return list(given or range(count))


def _unpack_of(result: SSAValue) -> Any:
    user = result.get_user_of_unique_use()
    if user is None or user.name != "linalg.unpack" or user.operands[0] is not result:
        raise NoMatch(f"{name_of(result)} has other users than one linalg.unpack, which expect its layout")
    return user


def _layout(tiling: Tiling, order: Sequence[int]) -> tuple[list[int], list[Any], list[int]]:
    """The lists of a pack or an unpack whose packed dimensions are those of `tiling`, in `order`."""
    rank = len(tiling.order)
    tiled = [list(tiling.tiles)[d - rank] for d in order[rank:]]
    return tiled, [tiling.tiles[d] for d in tiled], [tiling.order[d] for d in order[:rank]]


@pattern(on=["linalg.pack"])
def transpose_pack(
    op: Any, rewriter: Rewriter, *, outer: Sequence[int] = (), inner: Sequence[int] = ()
) -> Packed:
    """Lay out the tiles, or the elements of a tile, in another order. The op that uses them follows with its map."""
    b, use = IndexBuilder(rewriter), op.result.get_unique_use()
    if use is None or not isinstance(use.operation, linalg.StructuredOp):
        raise NoMatch(f"{name_of(op.result)} is not used by one structured op alone")
    user, tiling = Structured.of(use.operation), Tiling.of(b, op)
    order = _permutation(outer, len(tiling.order), "outer")
    order += [len(order) + d for d in _permutation(inner, len(tiling.tiles), "inner")]
    output = use.index - len(user.inputs)
    unpack = _unpack_of(user.op.results[output]) if output >= 0 else None
    if unpack and len(Tiling.of(b, unpack).order) != len(tiling.order):
        raise NoMatch(f"{name_of(unpack.source)} is not unpacked in the way that it was packed")
    operands, maps = list(user.operands), list(user.maps)
    operands[use.index] = packed = make_pack(b, op.source, *_layout(tiling, order), op.padding)
    maps[use.index] = AffineMap(len(user.iterators), 0, tuple(maps[use.index].results[d] for d in order))
    with b.before(user.op):
        results = list(rebuilt(b, user, operands, maps))
    made = Packed(rewriter.derive(makers(results)[0], user.op), makers([packed]), [])
    if unpack:
        with b.before(unpack):
            plain = make_unpack(b, results[output], unpack.dest, *_layout(Tiling.of(b, unpack), order))
        made.unpacks.append(rewriter.derive(makers([plain])[0], unpack))
        rewriter.replace_with(unpack, plain)
    rewriter.replace_with(user.op, *results)
    erase_if_unused(rewriter, op.result)
    return made
