"""Emits offsets and sizes. They are worked out as affine expressions, and become ops only where a value is needed."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from operator import mul
from typing import Any

from xdsl.dialects import affine, arith, memref, tensor
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.destinations import destination_of
from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.common.subviews import kept_dimensions, mixed_lists
from mlirnb.ir.affine_expressions import Constant, is_semi_affine, simplify, substitute
from mlirnb.ir.elements import constant_int, integers, mixed
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import DYNAMIC, index, is_unranked, rank_of, shape_of
from mlirnb.passes.building.builder import Builder
from mlirnb.passes.building.scalars import Size, is_known, ssa
from mlirnb.rewrite import Rewriter

LOOPS_AND_BRANCHES = ("scf.for", "scf.forall", "scf.parallel", "scf.if", "affine.for")


class IndexBuilder(Builder):
    """The dimensions of its expressions stand for values of the IR. Equal expressions are equal numbers."""

    def __init__(self, rewriter: Rewriter) -> None:
        super().__init__(rewriter)
        self._values: list[SSAValue | tuple[SSAValue, int]] = []
        """For each dimension: an index, or a tensor or buffer and which of its sizes."""
        self._made: dict[Hashable, SSAValue] = {}
        self._seen: dict[AffineExpr, SSAValue] = {}
        """Values of the IR, by what they were seen to be."""
        self._shaped_like: dict[SSAValue, SSAValue] = {}
        self._anchor = rewriter.root
        """The op before which it emits."""

    def expression(self, size: Size | AffineExpr) -> AffineExpr:
        """It sees through constants and `affine.apply`."""
        if isinstance(size, AffineExpr):
            return simplify(size)
        number = size if is_known(size) else constant_int(ssa(size))
        if number is not None:
            return Constant(int(number))
        value = ssa(size)
        if (expression := self._definition(value.owner)) is None:
            return self._dimension_for(value)
        self._seen.setdefault(expression, value)
        return expression

    def _definition(self, maker: object) -> AffineExpr | None:
        if isinstance(maker, affine.ApplyOp) and (applied := self.results_of(maker)):
            return applied[0]
        if isinstance(maker, tensor.DimOp | memref.DimOp) and not is_unranked(maker.source):
            dimension = constant_int(maker.index)
            if dimension is not None and dimension in range(rank_of(maker.source)):
                return self.extent(maker.source, dimension)
        return None

    def results_of(self, op: Any) -> list[AffineExpr] | None:
        """Those of an op's affine map, for its operands. `None` if it multiplies or divides by one of them."""
        map_, operands = op.map.data, list(map(self.expression, op.operands))
        dimensions, symbols = operands[: map_.num_dims], operands[map_.num_dims :]
        results = [substitute(result, dimensions, symbols) for result in map_.results]
        return list(map(simplify, results)) if all(map(is_semi_affine, results)) else None

    def extent(self, shaped: SSAValue, dimension: int) -> AffineExpr:
        """One of its sizes, asked of what made it where that can tell, so that the size does not keep it alive."""
        while shape_of(shaped)[dimension] == DYNAMIC:
            maker = shaped.owner
            if isinstance(maker, tensor.EmptyOp | memref.AllocOp):
                return self.expression(maker.operands[shape_of(shaped)[:dimension].count(DYNAMIC)])
            if isinstance(maker, tensor.ExtractSliceOp | memref.SubviewOp):
                kept = kept_dimensions(integers(maker, "static_sizes"), shape_of(shaped)) or []
                return self.expression(mixed_lists(maker)[1][kept[dimension]])
            if isinstance(maker, tensor.ExpandShapeOp):
                return self.expression(mixed(maker, "static_output_shape", maker.operands[1:])[dimension])
            if isinstance(maker, tensor.CollapseShapeOp):
                parts = [self.extent(maker.src, d) for d in reassociation(maker)[dimension]]
                if sum(not isinstance(part, Constant) for part in parts) <= 1:
                    return simplify(reduce(mul, parts))
            source = maker.operands[0] if isinstance(maker, tensor.CastOp) else destination_of(shaped)
            source = self._shaped_like.get(shaped, source)
            if source is None or is_unranked(source):
                return self._dimension_for((shaped, dimension))
            shaped = source
        return Constant(shape_of(shaped)[dimension])

    def extents(self, shaped: SSAValue) -> list[AffineExpr]:
        return [self.extent(shaped, dimension) for dimension in range(rank_of(shaped))]

    def note_shapes(self, carried: Sequence[SSAValue], initial: Sequence[SSAValue]) -> None:
        """What a loop under construction carries keeps the shape that it starts with."""
        self._shaped_like.update((new, old) for new, old in zip(carried, initial) if new is not old)

    def _dimension_for(self, value: SSAValue | tuple[SSAValue, int]) -> AffineExpr:
        if value not in self._values:
            self._values.append(value)
        return AffineDimExpr(self._values.index(value))

    def value_behind(self, expression: AffineExpr) -> SSAValue | None:
        """If the expression is no more than one value of the IR."""
        value = self._values[expression.position] if isinstance(expression, AffineDimExpr) else None
        return value if isinstance(value, SSAValue) else None

    def evaluate(self, *candidates: AffineExpr, choose: str = "affine.min") -> Size:
        """An expression's value, or the least of several: a Python integer if it is known, and otherwise a term."""
        expressions = tuple(dict.fromkeys(map(simplify, candidates)))
        numbers = [e.value for e in expressions if isinstance(e, Constant)]
        if len(numbers) == len(expressions):
            return min(numbers) if choose == "affine.min" else max(numbers)
        if (expressions, choose) not in self._made:
            self._made[expressions, choose] = self._compute(expressions, choose)
        return self.term(self._made[expressions, choose])

    def _compute(self, expressions: Sequence[AffineExpr], choose: str) -> SSAValue:
        match expressions:
            case (only,) if only in self._seen and self.rewriter.is_visible(self._seen[only], self._anchor):
                return self._seen[only]
            case (AffineDimExpr(position=position),):
                value = self._values[position]
                return value if isinstance(value, SSAValue) else self.size(*value).value
        used = sorted({d for e in expressions for d in e.used_dims()})
        renamed = [AffineDimExpr(used.index(d)) if d in used else Constant(0) for d in range(used[-1] + 1)]
        map_ = AffineMap(len(used), 0, tuple(substitute(e, renamed) for e in expressions))
        operands = [self.evaluate(AffineDimExpr(d)) for d in used]
        kind = op_type(choose) if len(expressions) > 1 else affine.ApplyOp
        return self.emit(kind, *operands, result=index, map=AffineMapAttr(map_)).value

    def least(self, *candidates: AffineExpr) -> AffineExpr:
        return self.expression(self.evaluate(*candidates))

    def greatest(self, *candidates: AffineExpr) -> AffineExpr:
        return self.expression(self.evaluate(*candidates, choose="affine.max"))

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer = dict(self._made)
        with super().inside(block):
            yield
        self._made = outer

    @contextmanager
    def before(self, op: Operation) -> Iterator[None]:
        """Emits before another op for a while. What was made so far may not be in scope there."""
        outer = self.rewriter.insertion_point, self._anchor, self._block, self._made, self._constants
        self.rewriter.insertion_point, self._anchor, self._block = InsertPoint.before(op), op, None
        self._made, self._constants = {}, {}
        yield
        self.rewriter.insertion_point, self._anchor, self._block, self._made, self._constants = outer

    def insert_outside_loops(self, op: Operation, name: str) -> SSAValue:
        """For an op with one result and no operands."""
        outermost = self._anchor
        while (holder := outermost.parent_op()) is not None and holder.name in LOOPS_AND_BRANCHES:
            outermost = holder
        op.results[0].name_hint = name
        return self.rewriter.insert(op, InsertPoint.before(outermost)).results[0]

    def _place_constant(self, attribute: Any, name: str) -> SSAValue:
        found = self.rewriter.find_constant(attribute, self._anchor)
        return found or self.insert_outside_loops(arith.ConstantOp(attribute), name)
