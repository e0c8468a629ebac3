"""The schedule of a fast matmul, in four passes.

Plain loops spend their time waiting for memory. Here a panel of the right operand is copied to where it
stays in cache, and a tile of the output stays in vector registers while the whole panel streams past it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xdsl.dialects import memref, scf, vector
from xdsl.dialects.builtin import IntegerAttr, MemRefType, VectorType, i64
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.rewriter import InsertPoint

from mlirnb.dialects import linalg
from mlirnb.dialects.labels import name_of
from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.types import element_of, is_float
from mlirnb.errors import PassError
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.optimize.contraction import Contraction
from mlirnb.passes.optimize.host import host_registers
from mlirnb.passes.optimize.tiling import tile, with_operands
from mlirnb.rewrite import NoMatch, Pattern, Rewriter, SweepPass, pattern, register

CACHE_LINE = 64
ROWS = 6
LARGEST_TILE_BITS = 2**16
"""Four times what the largest register files hold. Beyond it, vectorizing only makes a huge kernel."""


@pattern
def tile_into_panels(op: linalg.StructuredOp, rewriter: Rewriter, *, columns: int, depth: int) -> None:
    """Work on one panel of the right operand at a time: a few vectors wide, and short enough to stay in cache."""
    c, registers = Contraction.of(op), host_registers()
    # Six rows of this many vectors leave a few registers for the operands.
    columns = columns or registers.count // 8 * registers.bits // c.element_bits
    tiles = {**dict.fromkeys(c.outer_loops, 1), c.k: depth, c.n: columns}
    if all(c.sizes[loop] <= size for loop, size in tiles.items()):
        raise NoMatch(f"its right operand, {c.sizes[c.k]}x{c.sizes[c.n]}, is a single panel already")
    tile(Builder(rewriter), c.view, tiles, {**dict.fromkeys(c.outer_loops, "batch"), c.k: "k0", c.n: "j"})
    rewriter.erase(op)


def _outside_loops(op: Operation) -> InsertPoint:
    while isinstance(holder := op.parent_op(), scf.ForOp):
        op = holder
    return InsertPoint.before(op)


@pattern
def pack_right_operand(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """Copy the panel into a buffer of its own, in the order that it is read.

    In the whole matrix its rows lie far apart, and evict each other from the cache.
    """
    c = Contraction.of(op)
    right = c.view.operands[c.right]
    if c.right_stride(c.n) == 1 and c.right_stride(c.k) == c.sizes[c.n]:
        raise NoMatch(f"{name_of(right)} is contiguous already")
    if c.right_stride(c.n) == 1 and c.rows <= ROWS:
        raise NoMatch(f"{name_of(right)} is read only once, so copying it would not pay")
    b, maps = Builder(rewriter), list(c.view.maps)
    read_order = [
        subscript.position for subscript in maps[c.right].results if isinstance(subscript, AffineDimExpr)
    ]
    order = [*(loop for loop in read_order if loop not in (c.k, c.n)), c.k, c.n]
    type_ = MemRefType(element_of(right), [c.sizes[loop] for loop in order])
    packed = rewriter.insert(
        memref.AllocOp([], [], type_, IntegerAttr(CACHE_LINE, i64)), _outside_loops(op)
    ).memref
    packed.name_hint = "packed"
    copy_maps = [
        projection(len(order), [order.index(loop) for loop in read_order]),
        AffineMap.identity(len(order)),
    ]
    b.generic([right], [packed], copy_maps, [linalg.PARALLEL] * len(order), lambda element, _: element)
    operands = [
        packed if position == c.right else operand for position, operand in enumerate(c.view.operands)
    ]
    if order == read_order:
        with_operands(b, c.view, operands)
    else:
        maps[c.right] = projection(len(c.sizes), order)
        b.insert(linalg.generic_op(operands[:2], operands[2:], maps, c.view.iterators, op.regions[0].clone()))
    rewriter.erase(op)


@pattern
def tile_for_registers(op: linalg.StructuredOp, rewriter: Rewriter, *, rows: int) -> None:
    """Take a few rows of the output at a time: as many as the vector registers can hold."""
    c = Contraction.of(op)
    if c.m is None or c.rows <= rows:
        raise NoMatch(f"its {c.rows} rows fit in registers already")
    tile(Builder(rewriter), c.view, {c.m: rows}, {c.m: "i"})
    rewriter.erase(op)


@pattern
def vectorize_tile(op: linalg.StructuredOp, rewriter: Rewriter) -> None:
    """Hold each row of the tile in a vector. For each `k`, add one row of the panel times one element of the left.

    The panel's row is loaded once for all the rows, and a fused multiply-add rounds once instead of twice.
    """
    c = Contraction.of(op)
    if c.rows * c.sizes[c.n] * c.element_bits > LARGEST_TILE_BITS or any(
        c.sizes[loop] > 1 for loop in c.outer_loops
    ):
        raise NoMatch(f"{c.out.type} is too large for registers: tile it first")
    if c.right_stride(c.n) != 1 or c.view.maps[c.right].results[-1] != AffineDimExpr(c.n):
        raise NoMatch(f"the rows of {name_of(c.view.operands[c.right])} are not contiguous: pack it first")
    b, row_type = Builder(rewriter), VectorType(element_of(c.out), [c.sizes[c.n]])

    def place(operand: int, row: int = 0, k: Size = 0) -> tuple[SSAValue, list[SSAValue]]:
        at = {AffineDimExpr(c.k): k} | ({} if c.m is None else {AffineDimExpr(c.m): row})
        return c.view.operands[operand], b.indices([at.get(e, 0) for e in c.view.maps[operand].results])  # pyright: ignore

    def add_products(k: Term, *totals: SSAValue) -> list[Term]:
        panel_row = Term(b, b.insert(vector.LoadOp(*place(c.right, k=k), row_type), "panel_row").result)
        updated = []
        for row, total in enumerate(totals):
            element = b.insert(memref.LoadOp.get(*place(c.left, row, k)))
            spread = Term(b, b.insert(vector.BroadcastOp(element, row_type)).vector)
            fused = is_float(c.out) and host_registers().has_fma
            updated.append(
                spread.apply(vector.FMAOp, spread, panel_row, Term(b, total))
                if fused
                else Term(b, total) + spread * panel_row
            )
        return updated

    start = [b.insert(vector.LoadOp(*place(2, row), row_type)).result for row in range(c.rows)]
    for row, total in enumerate(b.loop(0, c.sizes[c.k], 1, add_products, start, "k")):
        b.insert(vector.StoreOp(total, *place(2, row)))
    rewriter.erase(op)


def _require_positive(name: str, **options: int) -> None:
    for option, value in options.items():
        if value < 1:
            raise PassError(f"the option {option} of {name} must be positive, not {value}")


@register
@dataclass(frozen=True)
class TilePanels(SweepPass):
    """Splits each matmul so that it reads one panel of its right operand at a time."""

    name = "tile-panels"
    columns: int = field(
        default=0, metadata={"doc": "The panel's width. 0 takes it from the processor's registers."}
    )
    depth: int = field(default=512, metadata={"doc": "The panel's length along the summed dimension."})

    def patterns(self) -> Sequence[Pattern]:
        _require_positive(self.name, columns=self.columns or 1, depth=self.depth)
        return [tile_into_panels.using(columns=self.columns, depth=self.depth)]


@register
class PackPanels(SweepPass):
    """Copies the right operand of each matmul into a contiguous buffer."""

    name = "pack-panels"

    def patterns(self) -> Sequence[Pattern]:
        return [pack_right_operand]


@register
@dataclass(frozen=True)
class TileRegisters(SweepPass):
    """Splits each matmul into tiles of a few rows."""

    name = "tile-registers"
    rows: int = field(default=ROWS, metadata={"doc": "How many rows of the output a tile has."})

    def patterns(self) -> Sequence[Pattern]:
        _require_positive(self.name, rows=self.rows)
        return [tile_for_registers.using(rows=self.rows)]


@register
class VectorizeTiles(SweepPass):
    """Turns each small matmul into a loop over vector multiply-adds."""

    name = "vectorize-tiles"

    def patterns(self) -> Sequence[Pattern]:
        return [vectorize_tile]
