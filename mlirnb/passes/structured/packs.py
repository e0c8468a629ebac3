"""`linalg.pack` and `linalg.unpack`: making them, and writing them as a pad, a reshape and a transpose."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from xdsl.dialects.builtin import TensorType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg.unstructured import outer_order
from mlirnb.ir.affine_expressions import ONE
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import integers, mixed
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.types import DYNAMIC, element_of, is_static, rank_of, shape_of
from mlirnb.passes.building import Size
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.scalars import dynamic_sizes, is_known, static_shape
from mlirnb.passes.structured.padding import pad_to
from mlirnb.passes.structured.slices import ZERO, Range, put_back, take, whole
from mlirnb.rewrite import Rewriter, pattern


@dataclass(frozen=True)
class Tiling:
    """A packed tensor has a dimension that counts tiles for each plain one, and then the dimensions of a tile."""

    tiles: Mapping[int, Size]
    """By plain dimension, in the order of the inner ones."""
    order: Sequence[int]
    """The plain dimension of each outer one."""

    @staticmethod
    def of(b: IndexBuilder, op: Any) -> Tiling:
        tiled, sizes = integers(op, "inner_dims_pos"), mixed(op, "static_inner_tiles", map(b.term, op.tiles))
        plain = op.source if op.name == "linalg.pack" else op.dest
        return Tiling(dict(zip(tiled, sizes)), outer_order(op, rank_of(plain)))

    def properties(self) -> dict[str, Attribute]:
        lists = {
            "inner_dims_pos": list(self.tiles),
            "static_inner_tiles": static_shape([*self.tiles.values()]),
        }
        if list(self.order) != sorted(self.order):
            lists["outer_dims_perm"] = list(self.order)
        return {name: integer_array(entries) for name, entries in lists.items()}

    def packed_sizes(self, b: IndexBuilder, plain: SSAValue) -> list[Size]:
        def count(extent: AffineExpr, tile: Size) -> Size:
            if is_known(tile):
                return b.evaluate(extent.ceil_div(tile))
            return (tile + b.evaluate(extent - 1)) // tile

        return [*(count(b.extent(plain, d), self.tiles.get(d, 1)) for d in self.order), *self.tiles.values()]

    def parts(self) -> list[list[int]]:
        """For each plain dimension, the one or two packed ones that it becomes."""
        inner = {d: [len(self.order) + position] for position, d in enumerate(self.tiles)}
        return [[self.order.index(d), *inner.get(d, [])] for d in range(len(self.order))]

    def in_plain_order(self) -> list[int]:
        """The packed dimensions, with that of each tile right after the one that counts those tiles."""
        return [d for part in self.parts() for d in part]

    def groups(self) -> list[list[int]]:
        """The reassociation between the plain shape and that order."""
        return [[self.in_plain_order().index(d) for d in part] for part in self.parts()]

    def is_one_tile(self, packed: SSAValue) -> bool:
        """Then packing moves no element."""
        outer = shape_of(packed)[: len(self.order)]
        return list(self.tiles) == list(range(len(self.tiles))) and set(outer) <= {1}


def make_pack(
    b: IndexBuilder,
    source: SSAValue,
    inner_dims_pos: Sequence[int],
    inner_tiles: Sequence[Size],
    outer_dims_perm: Sequence[int] = (),
    padding: SSAValue | None = None,
) -> SSAValue:
    """`padding` fills what the source leaves of the last tiles. It is left out if the tiles are known to divide."""
    tiling = Tiling(dict(zip(inner_dims_pos, inner_tiles)), outer_dims_perm or range(rank_of(source)))
    shape = shape_of(source)
    divides = all(is_known(n) and shape[d] != DYNAMIC and shape[d] % n == 0 for d, n in tiling.tiles.items())
    packed = b.empty(tiling.packed_sizes(b, source), element_of(source))
    operands = [
        [source],
        [packed],
        [] if divides or padding is None else [padding],
        dynamic_sizes(inner_tiles),
    ]
    op = DECLARATIONS["linalg.pack"].create(operands, [packed.type], tiling.properties())
    return b.insert(op, "packed").results[0]


def make_unpack(
    b: IndexBuilder,
    packed: SSAValue,
    destination: SSAValue,
    inner_dims_pos: Sequence[int],
    inner_tiles: Sequence[Size],
    outer_dims_perm: Sequence[int] = (),
) -> SSAValue:
    tiling = Tiling(dict(zip(inner_dims_pos, inner_tiles)), outer_dims_perm or range(rank_of(destination)))
    operands = [[packed], [destination], dynamic_sizes(inner_tiles)]
    op = DECLARATIONS["linalg.unpack"].create(operands, [destination.type], tiling.properties())
    return b.insert(op, "unpacked").results[0]


def _transpose(b: IndexBuilder, source: SSAValue, order: Sequence[int], output: SSAValue) -> Operation:
    """A `linalg.transpose` wants its two types to be dynamic in the same places."""
    element, shape = element_of(source), [shape_of(output)[order.index(d)] for d in range(len(order))]
    op = linalg.TransposeOp.create(
        operands=[b.cast(source, TensorType(element, shape)), output],
        result_types=[output.type],
        properties={"permutation": integer_array(list(order))},
        regions=[b.region([element, element], ["in", "out"], lambda x, _: x)],
    )
    return b.insert(op, "transposed")


def _reshaped(b: IndexBuilder, source: SSAValue, tiling: Tiling, sizes: Sequence[Size]) -> SSAValue:
    """The tiled dimensions, each split in two. A reshape wants a dynamic size to have a dynamic part."""
    if not tiling.tiles:
        return source
    parts = [static_shape([sizes[d] for d in group]) for group in tiling.groups()]
    type_ = TensorType(element_of(source), [DYNAMIC if DYNAMIC in part else prod(part) for part in parts])
    return b.regroup(b.cast(source, type_), tiling.groups(), sizes)


def _made(value: SSAValue, name: str, given: SSAValue) -> Operation | None:
    """The op of this name that made `value` of `given`, if one was needed."""
    maker = value.owner
    return maker if value is not given and isinstance(maker, Operation) and maker.name == name else None


@dataclass
class LoweredPack:
    pad: Operation | None
    expand_shape: Operation | None = None
    transpose: Operation | None = None


@pattern(on=["linalg.pack"])
def lower_pack(op: Any, rewriter: Rewriter, *, one_tile_as_slice: bool = False) -> LoweredPack:
    """Pad to whole tiles, split each tiled dimension in two, and transpose the tiles' own dimensions to the end."""
    b = IndexBuilder(rewriter)
    tiling, padded = Tiling.of(b, op), op.source
    sizes, order = tiling.packed_sizes(b, op.source), tiling.in_plain_order()
    if op.padding is not None:
        rounded = [_product(b, [sizes[d] for d in part]) for part in tiling.parts()]
        padded = pad_to(b, op.source, rounded, op.padding)
    lowered = LoweredPack(_made(padded, "tensor.pad", op.source))
    if one_tile_as_slice and tiling.is_one_tile(op.dest) and is_static(op.dest) and is_static(padded):
        rewriter.replace_with(op, put_back(b, padded, op.dest, whole(b, op.dest)))
        return lowered
    expanded = _reshaped(b, padded, tiling, [sizes[d] for d in order])
    lowered.expand_shape = _made(expanded, "tensor.expand_shape", padded)
    lowered.transpose = _transpose(b, expanded, [order.index(d) for d in range(len(order))], op.dest)
    rewriter.replace_with(op, *lowered.transpose.results)
    return lowered


def _product(b: IndexBuilder, sizes: Sequence[Size]) -> AffineExpr:
    count, tile = [*sizes, 1][:2]
    return b.expression(b.expression(count) * tile if is_known(tile) else tile * count)


@dataclass
class LoweredUnpack:
    empty: Operation | None = None
    transpose: Operation | None = None
    collapse_shape: Operation | None = None
    extract_slice: Operation | None = None


@pattern(on=["linalg.unpack"])
def lower_unpack(
    op: Any, rewriter: Rewriter, *, one_tile_as_slice: bool = False, copy: bool = True
) -> LoweredUnpack:
    """Transpose each tile's dimension next to the one that counts the tiles, merge the two, and cut the padding off.

    A `linalg.copy` then puts that in the destination, where the unpack would have put it.
    """
    b = IndexBuilder(rewriter)
    tiling, box = Tiling.of(b, op), whole(b, op.dest)
    order, leading = tiling.in_plain_order(), [Range(ZERO, ONE)] * len(tiling.tiles)
    if (
        one_tile_as_slice
        and tiling.is_one_tile(op.source)
        and len(leading) == len(box)
        and is_static(op.dest)
    ):
        part = take(b, op.source, [*leading, *box], range(len(box), 2 * len(box)))
        rewriter.replace_with(op, part)
        return LoweredUnpack(extract_slice=_made(part, "tensor.extract_slice", op.source))
    sizes = tiling.packed_sizes(b, op.dest)
    empty = b.empty([sizes[d] for d in order], element_of(op.dest))
    transpose = _transpose(b, op.source, order, empty)
    merged = transposed = transpose.results[0]
    if tiling.tiles:
        parts = [[sizes[d] for d in part] for part in tiling.parts()]
        merged = b.regroup(
            transposed, tiling.groups(), [prod(x) if all(map(is_known, x)) else None for x in parts]
        )
    part = take(b, merged, box)
    rewriter.replace_with(op, b.named("copy", [part], op.dest) if copy else b.cast(part, op.dest.type))
    collapse, cut = (
        _made(merged, "tensor.collapse_shape", transposed),
        _made(part, "tensor.extract_slice", merged),
    )
    return LoweredUnpack(_made(empty, "tensor.empty", op.dest), transpose, collapse, cut)
