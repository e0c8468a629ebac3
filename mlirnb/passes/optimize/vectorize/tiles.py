"""Vector loops for a reduction into rows: matmuls, convolutions and pools.

A tile of the output, a few rows by a few vectors, stays in registers while the whole sum runs.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from math import ceil, prod

from xdsl.dialects import arith, memref, tensor, vector
from xdsl.dialects.builtin import (
    AffineMapAttr,
    ArrayAttr,
    DenseArrayBase,
    VectorType,
    i16,
    i32,
    i64,
)
from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.vector.ops import IteratorKind
from mlirnb.ir.affine_expressions import Constant, Kind, binary
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import (
    DYNAMIC,
    bit_width,
    element_of,
    has_identity_layout,
    index,
    is_memref,
    shape_of,
    with_element,
)
from mlirnb.passes.bufferize.ownership import bridge_of
from mlirnb.passes.building import Size
from mlirnb.passes.optimize.contraction import (
    Contraction,
    accumulator_registers,
    combiner_of,
    count_of,
    product_of,
)
from mlirnb.passes.optimize.generics import View, loops_in
from mlirnb.passes.optimize.packing import sums_pairs
from mlirnb.passes.optimize.vectorize.group import Group, require_vectorizable, strided_operand
from mlirnb.passes.optimize.vectorize.lanes import At, Lanes, across, is_contiguous, panel_width
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.target.host import registers

FIRST_CACHE, SECOND_CACHE = 2**14, 2**18
"""In bytes: as much of each level as one operand may count on.

Processors with 512-bit vectors have twice the second.
"""
MOST_ROWS = 8


@dataclass(frozen=True)
class Plan:
    column: int
    width: int
    rows: list[int]
    """Loops whose iterations, taken as one sequence, are the rows of tiles."""
    height: int
    block: int
    """How many tiles take a panel in turn before the next panel does, so that their inputs stay in cache."""
    summed: list[int]
    pairs: Contraction | None

    @staticmethod
    def of(view: View, width: int, height: int) -> Plan:
        *others, column = kept = loops_in(view.maps[-1])
        sizes, c = view.loop_sizes(), None
        with suppress(NoMatch):
            c = Contraction.of(view)
        lanes, rows = max(registers().bits // bit_width(view.outputs[0]), 1), c.rows if c else others
        packed = {found for map_ in view.maps if (found := panel_width(map_, column))}
        if len(packed | ({width} if width else set())) > 1:
            raise NoMatch(f"an operand is packed in panels of {min(packed)}, which the vectors must match")
        width = min(packed, default=width or (c.width if c else min(2 * lanes, count_of(view, [column]))))
        rows = [loop for loop in rows if sizes[loop] != DYNAMIC] or rows[-1:]
        room = (accumulator_registers(view) if c else registers().count // 2) // ceil(width / lanes)
        height = min(
            height or _best_height([sizes[loop] for loop in rows], min(room, MOST_ROWS)), count_of(view, rows)
        )
        summed = [loop for loop in range(len(sizes)) if loop not in kept]
        pairs = c if c and sums_pairs(c) and _lies_in_pairs(c, width) else None
        return Plan(column, width, rows, height, _block(c, height) if c else 1, summed, pairs)


def _lies_in_pairs(c: Contraction, width: int) -> bool:
    """Whether each row of the right operand's panels is one run of memory, with two terms for each column."""
    right, subscripts = c.view.operands[c.right], c.view.maps[c.right].results
    tiles = {AffineDimExpr(c.column): Constant(width), AffineDimExpr(c.summed[-1]): Constant(2)}
    inner, outer = ([binary(kind, *tile) for tile in tiles.items()] for kind in (Kind.Mod, Kind.FloorDiv))
    bridge = bridge_of(right)
    buffer = bridge.memref if bridge else right
    return (
        list(subscripts[-2:]) == inner
        and all(e in outer or not e.used_dims() & {c.column, c.summed[-1]} for e in subscripts[:-2])
        and shape_of(right)[-2:] == (width, 2)
        and (
            has_identity_layout(buffer)
            if is_memref(buffer)
            else not isinstance(right.owner, tensor.ExtractSliceOp)
        )
    )


def _best_height(sizes: Sequence[int], most: int) -> int:
    """A taller tile loads less for each product, but the last tile may repeat rows."""
    if DYNAMIC in sizes:
        return max(most, 1)

    def cost(height: int) -> float:
        return ceil(prod(sizes) / height) * (height + 0.5) * (1.02 if sizes and sizes[-1] % height else 1)

    return min(range(max(most, 1), 0, -1), key=cost)


def _block(c: Contraction, height: int) -> int:
    view, depth = c.view, count_of(c.view, c.summed)
    if depth * count_of(view, [c.column]) * bit_width(view.operands[c.right]) // 8 <= FIRST_CACHE:
        return 1
    # Windows overlap, so only the loops that index the left operand by themselves add to what a row reads.
    own = count_of(view, [loop for loop in c.summed if loop in loops_in(view.maps[c.left])])
    room = SECOND_CACHE * max(registers().bits // 256, 1)
    return max(room * 8 // (own * bit_width(view.operands[c.left]) * height), 8)


class _TileLoops:
    def __init__(self, plan: Plan, group: Group, rewriter: Rewriter) -> None:
        self.plan, self.group, self.e = plan, group, group.bufferize(rewriter)
        self.sizes = [group.sizes[loop] for loop in plan.rows]
        self.count = self.e.expression(prod(self.sizes) if len(self.sizes) != 1 else self.sizes[0])
        self.divides = not self.sizes or (
            isinstance(self.sizes[-1], int) and self.sizes[-1] % plan.height == 0
        )

    def emit(self) -> None:
        e, plan = self.e, self.plan
        tiles = e.size(binary(Kind.CeilDiv, self.count, Constant(plan.height)))
        # Blocks of like size keep threads evenly busy.
        block = ceil(tiles / ceil(tiles / plan.block)) if isinstance(tiles, int) else plan.block
        blocks = e.size(binary(Kind.CeilDiv, e.expression(tiles), Constant(block)))
        inner = (plan.column, *plan.rows, *plan.summed)
        outer = {loop: size for loop, size in enumerate(self.group.sizes) if loop not in inner}

        def panel(lanes: Lanes, at: At, number: AffineExpr, counter: AffineExpr) -> None:
            at, first = {**at, plan.column: counter * plan.width}, number * block
            if block == 1:
                self._tile(lanes, at, first)
            else:
                stop = e.size(first + block, e.expression(tiles))
                e.loop(e.size(first), stop, "tile", partial(self._tile, lanes, at), independent=True)

        def rows(lanes: Lanes, start: Size, stop: Size, at: At) -> None:
            def panels(number: AffineExpr) -> None:
                e.loop(start, stop, "panel", partial(panel, lanes, at, number), independent=True)

            e.loop(0, blocks, "block", panels, independent=True)

        for lanes, start, stop in list(across(e, plan.column, self.group.sizes[plan.column], plan.width)):
            if not (isinstance(stop, int) and start == stop):
                e.nest(outer, {}, partial(rows, lanes, start, stop), independent=True)

    def _delinearized(self, position: AffineExpr, sizes: Sequence[Size]) -> list[AffineExpr]:
        if len(sizes) <= 1:
            return [position][: len(sizes)]
        e, basis = self.e, {"static_basis": DenseArrayBase.from_list(i64, list(sizes))}
        op = e.once(
            (position, *sizes),
            lambda: e.b.insert(
                DECLARATIONS["affine.delinearize_index"].create(
                    [[e.index(position)], []], [index] * len(sizes), basis
                )
            ),
        )
        return list(map(e.expression, op.results))

    def _row(self, at: At, tile: AffineExpr, row: AffineExpr) -> At:
        """Where the loops stand for one row of a tile. Past the end, that is the last row once more."""
        e, plan = self.e, self.plan
        if not self.divides:
            place = self._delinearized(
                e.expression(e.size(tile * plan.height + row, self.count - 1)), self.sizes
            )
        elif place := self._delinearized(
            tile, [*self.sizes[:-1], *(size // plan.height for size in self.sizes[-1:])]
        ):
            place[-1] = place[-1] * plan.height + row
        return {**at, **dict(zip(plan.rows, place))}

    def _tile(self, lanes: Lanes, at: At, tile: AffineExpr) -> None:
        e, plan, group = self.e, self.plan, self.group
        rows = [self._row(at, tile, Constant(row)) for row in range(plan.height)]
        sums = {
            loop: group.sizes[loop] // 2 if plan.pairs and loop == plan.summed[-1] else group.sizes[loop]
            for loop in plan.summed
        }

        def accumulate(inner: At, *totals: SSAValue) -> list[SSAValue]:
            add = self._add_pairs if plan.pairs else self._add
            return [add(lanes, {**row, **inner}, total) for row, total in zip(rows, totals)]

        totals = e.nest(sums, {}, accumulate, [group.initial(lanes, row) for row in rows])
        if group.finish and plan.height > 1:
            return self._finish(lanes, at, tile, totals)
        for row, total in zip(rows, totals):
            group.store(lanes, row, total)
        return None

    def _add(self, lanes: Lanes, at: At, total: SSAValue) -> SSAValue:
        return lanes.spread(lanes.compute(self.group.main, at, {self.group.main.view.body.args[-1]: total}))

    def _add_pairs(self, lanes: Lanes, at: At, total: SSAValue) -> SSAValue:
        """A panel holds two terms for each column side by side. Its padding makes it safe to read in full."""
        e, main, c = self.e, self.group.main, self.plan.pairs
        assert c is not None
        at = {**at, c.summed[-1]: at[c.summed[-1]] * 2}
        place, type_ = e.place(main.maps[c.right], at), VectorType(i16, [lanes.width, 2])

        def widened(value: SSAValue) -> SSAValue:
            return e.b.emit(arith.ExtSIOp, value, result=with_element(value, i32)).value

        def load_panel_row() -> SSAValue:
            flat = e.b.insert(
                vector.LoadOp(main.operands[c.right], place, VectorType(i16, [2 * lanes.width]))
            ).result
            return widened(e.b.emit(op_type("vector.shape_cast"), flat, result=type_).value)

        right = e.once((type_, *place), load_panel_row)
        left = widened(Lanes(e, c.summed[-1], 2).load(main.operands[c.left], main.maps[c.left], at))
        maps = ArrayAttr(AffineMapAttr(projection(2, loops)) for loops in ([0, 1], [1], [0]))
        traits = {
            "indexing_maps": maps,
            "iterator_types": ArrayAttr(map(IteratorKind, ("parallel", "reduction"))),
        }
        contract = DECLARATIONS["vector.contract"].create([[right], [left], [total]], [total.type], traits)
        parts = filter(None, (combiner_of(main.view), product_of(main.view)))
        return e.b.insert(e.b.rewriter.derive(contract, *parts)).results[0]

    def _finish(self, lanes: Lanes, at: At, tile: AffineExpr, totals: Sequence[SSAValue]) -> None:
        """The tile goes through the stack, so that one loop can finish its rows, and the code stays short."""
        e, height, own = self.e, self.plan.height, AffineMap.identity(2)
        stack = e.b.insert(
            memref.AllocaOp.get(element_of(totals[0]), shape=[height, lanes.width]), "tile"
        ).memref
        whole = Lanes(e, 1, lanes.width)
        for row, total in enumerate(totals):
            whole.store(total, stack, own, {0: Constant(row)})
        assert self.group.finish
        lanes.load_invariants(self.group.finish, at)
        count = height if self.divides else e.size(Constant(height), self.count - tile * height)
        e.loop(
            0,
            count,
            "row",
            lambda row: self.group.store(lanes, self._row(at, tile, row), whole.load(stack, own, {0: row})),
        )


@pattern
def vectorize_in_register_tiles(
    op: linalg.StructuredOp, rewriter: Rewriter, *, width: int = 0, rows: int = 0, gathers: bool = False
) -> None:
    """Keep a tile of the output in vector registers for the whole sum. Each load then serves a row or a column of it.

    A multiply-add becomes one `vector.fma`, which rounds once. On tensors, the fill or bias before the op and the
    elementwise op after it join its loops, so that their results never go to memory.
    """
    view = View.of(op)
    if not 0 < len(kept := loops_in(view.maps[-1])) < len(view.iterators):
        raise NoMatch("it does not reduce into rows")
    require_vectorizable(view)
    if not is_contiguous(view.outputs[0], view.maps[-1], kept[-1]):
        raise NoMatch(f"{name_of(view.outputs[0])} has no contiguous rows")
    plan, strided = Plan.of(view, width, rows), strided_operand(view, kept[-1])
    if strided and not plan.pairs and not (gathers and view.loop_sizes()[kept[-1]] != DYNAMIC):
        raise NoMatch(f"{strided} is not contiguous along the output's rows")
    if count_of(view, kept[-1:]) < 4 and not gathers:
        raise NoMatch("its rows have fewer than 4 elements")
    _TileLoops(plan, group := Group.of(view, plan.column), rewriter).emit()
    group.replace()
