"""Vector loops for a reduction into rows: matmuls, convolutions and pools.

A tile of the output, a few rows by a few vectors, stays in registers while the whole sum runs.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from math import ceil, prod

from xdsl.dialects import arith, memref, vector
from xdsl.dialects.builtin import (
    AffineMapAttr,
    ArrayAttr,
    DenseArrayBase,
    VectorType,
    i16,
    i32,
    i64,
)
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineExpr, AffineMap

from mlirnb.analysis.indexing_maps import loops_in
from mlirnb.analysis.reductions import combiner_of, product_of
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.vector.ops import IteratorKind
from mlirnb.ir.affine_expressions import BinaryKind, Constant, binary
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import (
    DYNAMIC,
    element_of,
    index,
    with_element,
)
from mlirnb.passes.building import Size
from mlirnb.passes.optimize.contraction import count_of
from mlirnb.passes.optimize.vectorize.group import FusionGroup
from mlirnb.passes.optimize.vectorize.lanes import Lanes, across, is_contiguous
from mlirnb.passes.optimize.vectorize.legality import FEWEST_LANES, require_vectorizable, strided_operand
from mlirnb.passes.optimize.vectorize.nests import At
from mlirnb.passes.optimize.vectorize.tile_plans import TilePlan
from mlirnb.rewrite import NoMatch, Rewriter, pattern


class _TileLoops:
    def __init__(self, plan: TilePlan, group: FusionGroup, rewriter: Rewriter) -> None:
        self.plan, self.group = plan, group
        self.emitter = group.bufferize(rewriter)
        self.sizes = [group.sizes[loop] for loop in plan.rows]
        # `prod` would emit a multiplication by 1 for a single dynamic size.
        self.count = self.emitter.expression(self.sizes[0] if len(self.sizes) == 1 else prod(self.sizes))
        """Of rows."""
        self.divides = not self.sizes or (
            isinstance(self.sizes[-1], int) and self.sizes[-1] % plan.height == 0
        )
        """Whether each tile lies within the innermost loop over rows."""

    def emit(self) -> None:
        emitter, plan = self.emitter, self.plan
        tiles = emitter.size(binary(BinaryKind.CeilDiv, self.count, Constant(plan.height)))
        # Blocks of like size keep threads evenly busy.
        block = ceil(tiles / ceil(tiles / plan.block)) if isinstance(tiles, int) else plan.block
        blocks = emitter.size(binary(BinaryKind.CeilDiv, emitter.expression(tiles), Constant(block)))
        inner = (plan.column, *plan.rows, *plan.summed)
        outer = {loop: size for loop, size in enumerate(self.group.sizes) if loop not in inner}

        def panel(lanes: Lanes, at: At, number: AffineExpr, iv: AffineExpr) -> None:
            at = {**at, plan.column: iv * plan.width}
            first = number * block
            if block == 1:
                self._tile(lanes, at, first)
            else:
                stop = emitter.size(first + block, emitter.expression(tiles))
                emitter.loop(
                    emitter.size(first), stop, "tile", partial(self._tile, lanes, at), independent=True
                )

        def rows(lanes: Lanes, start: Size, stop: Size, at: At) -> None:
            def panels(number: AffineExpr) -> None:
                emitter.loop(start, stop, "panel", partial(panel, lanes, at, number), independent=True)

            emitter.loop(0, blocks, "block", panels, independent=True)

        for lanes, start, stop in list(
            across(emitter, plan.column, self.group.sizes[plan.column], plan.width)
        ):
            is_empty = isinstance(start, int) and isinstance(stop, int) and start == stop
            if not is_empty:
                emitter.nest(outer, {}, partial(rows, lanes, start, stop), independent=True)

    def _delinearized(self, position: AffineExpr, sizes: Sequence[Size]) -> list[AffineExpr]:
        if not sizes:
            return []
        if len(sizes) == 1:
            return [position]
        emitter = self.emitter

        def make() -> Operation:
            basis = {"static_basis": DenseArrayBase.from_list(i64, list(sizes))}
            operands, types = [[emitter.index(position)], []], [index] * len(sizes)
            return emitter.b.insert(DECLARATIONS["affine.delinearize_index"].create(operands, types, basis))

        return [emitter.expression(result) for result in emitter.once((position, *sizes), make).results]

    def _row(self, at: At, tile: AffineExpr, row: AffineExpr) -> At:
        """Where the loops stand for one row of a tile. Past the end, that is the last row once more."""
        emitter, height = self.emitter, self.plan.height
        if not self.sizes:
            return at
        if self.divides:
            *outer, innermost = self.sizes
            place = self._delinearized(tile, [*outer, innermost // height])
            place[-1] = place[-1] * height + row
        else:
            number = emitter.size(tile * height + row, self.count - 1)
            place = self._delinearized(emitter.expression(number), self.sizes)
        return {**at, **dict(zip(self.plan.rows, place))}

    def _tile(self, lanes: Lanes, at: At, tile: AffineExpr) -> None:
        emitter, plan, group = self.emitter, self.plan, self.group
        rows = [self._row(at, tile, Constant(row)) for row in range(plan.height)]
        sums = {
            loop: group.sizes[loop] // 2 if plan.pairs and loop == plan.summed[-1] else group.sizes[loop]
            for loop in plan.summed
        }

        def accumulate(inner: At, *totals: SSAValue) -> list[SSAValue]:
            add = self._add_pairs if plan.pairs else self._add
            return [add(lanes, {**row, **inner}, total) for row, total in zip(rows, totals)]

        totals = emitter.nest(sums, {}, accumulate, [group.initial(lanes, row) for row in rows])
        if group.finish and plan.height > 1:
            self._finish(lanes, at, tile, totals)
        else:
            for row, total in zip(rows, totals):
                group.store(lanes, row, total)

    def _add(self, lanes: Lanes, at: At, total: SSAValue) -> SSAValue:
        main = self.group.main
        return lanes.broadcast(lanes.compute(main, at, {main.structured.body.args[-1]: total}))

    def _add_pairs(self, lanes: Lanes, at: At, total: SSAValue) -> SSAValue:
        """A panel holds two terms for each column side by side. Its padding makes it safe to read in full."""
        emitter, main, c = self.emitter, self.group.main, self.plan.pairs
        assert c is not None
        at = {**at, c.summed[-1]: at[c.summed[-1]] * 2}
        place, type_ = emitter.place(main.maps[c.right], at), VectorType(i16, [lanes.width, 2])

        def widened(value: SSAValue) -> SSAValue:
            return emitter.b.emit(arith.ExtSIOp, value, result=with_element(value, i32)).value

        def load_panel_row() -> SSAValue:
            load = vector.LoadOp(main.operands[c.right], place, VectorType(i16, [2 * lanes.width]))
            flat = emitter.b.insert(load).result
            return widened(emitter.b.emit(op_type("vector.shape_cast"), flat, result=type_).value)

        right = emitter.once((type_, *place), load_panel_row)
        left = widened(Lanes(emitter, c.summed[-1], 2).load(main.operands[c.left], main.maps[c.left], at))
        maps = ArrayAttr(AffineMapAttr(projection(2, loops)) for loops in ([0, 1], [1], [0]))
        properties = {
            "indexing_maps": maps,
            "iterator_types": ArrayAttr(map(IteratorKind, ("parallel", "reduction"))),
        }
        contract = DECLARATIONS["vector.contract"].create(
            [[right], [left], [total]], [total.type], properties
        )
        sources = filter(None, (combiner_of(main.structured), product_of(main.structured)))
        return emitter.b.insert(emitter.b.rewriter.derive(contract, *sources)).results[0]

    def _finish(self, lanes: Lanes, at: At, tile: AffineExpr, totals: Sequence[SSAValue]) -> None:
        """The tile goes through the stack, so that one loop can finish its rows, and the code stays short."""
        emitter, height, identity = self.emitter, self.plan.height, AffineMap.identity(2)
        alloca = memref.AllocaOp.get(element_of(totals[0]), shape=[height, lanes.width])
        stack, on_stack = emitter.b.insert(alloca, "tile").memref, Lanes(emitter, 1, lanes.width)
        for row, total in enumerate(totals):
            on_stack.store(total, stack, identity, {0: Constant(row)})
        assert self.group.finish
        lanes.load_invariants(self.group.finish, at)

        def finish_row(row: AffineExpr) -> None:
            self.group.store(lanes, self._row(at, tile, row), on_stack.load(stack, identity, {0: row}))

        count = height if self.divides else emitter.size(Constant(height), self.count - tile * height)
        emitter.loop(0, count, "row", finish_row)


@pattern
def vectorize_in_register_tiles(
    op: linalg.StructuredOp, rewriter: Rewriter, *, width: int = 0, rows: int = 0, gathers: bool = False
) -> None:
    """Keep a tile of the output in vector registers for the whole sum. Each load then serves a row or a column of it.

    A multiply-add becomes one `vector.fma`, which rounds once. On tensors, the fill or bias before the op and the
    elementwise op after it join its loops, so that their results never go to memory.
    """
    structured = Structured.of(op)
    kept = loops_in(structured.maps[-1])
    if not 0 < len(kept) < len(structured.iterators):
        raise NoMatch("it does not reduce into rows")
    require_vectorizable(structured)
    column = kept[-1]
    if not is_contiguous(structured.outputs[0], structured.maps[-1], column):
        raise NoMatch(f"{name_of(structured.outputs[0])} has no contiguous rows")
    plan, strided = TilePlan.of(structured, width, rows), strided_operand(structured, column)
    may_gather = gathers and structured.loop_sizes()[column] != DYNAMIC
    if strided and not plan.pairs and not may_gather:
        raise NoMatch(f"{strided} is not contiguous along the output's rows")
    if count_of(structured, [column]) < FEWEST_LANES and not gathers:
        raise NoMatch(f"its rows have fewer than {FEWEST_LANES} elements")
    group = FusionGroup.of(structured, column)
    _TileLoops(plan, group, rewriter).emit()
    group.replace()
