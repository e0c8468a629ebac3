"""The linalg ops that are no loop nest over indexing maps: softmax, packing, and Winograd transforms."""

from typing import Any

from xdsl.dialects.builtin import i32
from xdsl.ir import Operation
from xdsl.traits import MemoryWriteEffect, NoMemoryEffect

from mlirnb.dialects.common.shapes import same_elements, same_shape
from mlirnb.ir.declaring import declare, verifies
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, numbered
from mlirnb.ir.elements import integers
from mlirnb.ir.rules import require
from mlirnb.ir.traits import NoEffectOnTensors
from mlirnb.ir.types import DYNAMIC, compatible, rank_of, shape_of, show_shape

PROPERTY_TYPES["winograd"] = numbered(["F_2_3", "F_4_3", "F_2_5"], i32)
IN_AND_OUT = "ins(%input : !input) outs(%output : !output)"
TILES = "tiles*:index #outer_dims_perm?:i64s #inner_dims_pos:i64s #static_inner_tiles:i64s -> result=dest"
TILES_TEXT = (
    "|outer_dims_perm = #outer_dims_perm| inner_dims_pos = #inner_dims_pos "
    "inner_tiles = [%tiles/static_inner_tiles] into %dest {} : !source -> !dest"
)

# fmt: off
declare("linalg.softmax", "input:array output:array #dimension:i64 -> result*=if_tensor(output)",
        f"{{}} dimension(#dimension) {IN_AND_OUT} |-> !result|", [MemoryWriteEffect, NoEffectOnTensors])
declare("linalg.pack", f"source:tensor dest:tensor padding?=element(source) {TILES}",
        f"%source |padding_value(%padding : !padding)| {TILES_TEXT}", [NoMemoryEffect])
declare("linalg.unpack", f"source:tensor dest:tensor {TILES}", f"%source {TILES_TEXT}", [NoMemoryEffect])
declare("linalg.winograd_filter_transform winograd_input_transform winograd_output_transform",
        "input:tensor output:tensor #fmr:winograd -> result=output", f"{{}} fmr(#fmr) {IN_AND_OUT} -> !result",
        [NoMemoryEffect])
# fmt: on


def outer_order(op: Operation, rank: int) -> tuple[int, ...]:
    """Of a pack or an unpack."""
    return ("outer_dims_perm" in op.properties and integers(op, "outer_dims_perm")) or tuple(range(rank))


@verifies("linalg.softmax")
def _softmax(op: Any) -> None:
    same_elements(op.input, op.output)
    same_shape(op.input, op.output)
    require(0 <= op.dimension.value.data < rank_of(op.input), f"{op.input.type} has no such dimension")


@verifies("linalg.pack", "linalg.unpack")
def _tiles(op: Any) -> None:
    plain, packed = (op.source, op.dest) if op.name == "linalg.pack" else (op.dest, op.source)
    same_elements(plain, packed)
    shape = list(shape_of(plain))
    tiled, tiles = integers(op, "inner_dims_pos"), integers(op, "static_inner_tiles")
    order, dimensions = outer_order(op, len(shape)), set(range(len(shape)))
    require(sorted(order) == sorted(dimensions), "its outer_dims_perm must be a permutation")
    require(
        len(set(tiled) & dimensions) == len(tiled) == len(tiles),
        "it needs one tile for each of its inner_dims_pos",
    )
    require(
        all(t > 0 or t == DYNAMIC for t in tiles) and tiles.count(DYNAMIC) == len(op.tiles),
        "its tiles must be positive",
    )
    for d, tile in zip(tiled, tiles):
        shape[d] = DYNAMIC if DYNAMIC in (shape[d], tile) else -(-shape[d] // tile)
    wanted = [*(shape[d] for d in order), *tiles]
    require(
        compatible(wanted, shape_of(packed)), f"the packed shape is {show_shape(wanted)}, not {packed.type}"
    )
