"""`vector.mask` has no form in LLVM. These patterns hand its mask to the op inside, or to a select."""

from collections.abc import Sequence

from xdsl.dialects import vector
from xdsl.dialects.builtin import i1
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.common.combining import combining_op, identity_of
from mlirnb.dialects.vector.rules import combining_kind
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import element_of, is_float, is_vector, vector_of
from mlirnb.passes.vectors import plain_transfers
from mlirnb.passes.vectors.building import VectorBuilder, is_masked
from mlirnb.rewrite import NoMatch, Rewriter, pattern

TRANSFERS = ["vector.transfer_read", "vector.transfer_write"]
TAKE_A_MASK = [
    *TRANSFERS,
    *(f"vector.{name}" for name in "reduction multi_reduction contract outerproduct gather scatter".split()),
]


class Expansion(VectorBuilder):
    """Builds the replacement for one op, and for the `vector.mask` around it if there is one."""

    def __init__(self, op: Operation, rewriter: Rewriter) -> None:
        super().__init__(rewriter)
        if any(x.type.get_num_scalable_dims() for x in (*op.operands, *op.results) if is_vector(x)):  # pyright: ignore
            raise NoMatch("the length of a scalable vector is not known")
        self.op, self._anchor = op, (is_masked(op) and op.parent_op()) or op
        self.active, *self._otherwise = self._anchor.operands if is_masked(op) else [None]
        rewriter.insertion_point = InsertPoint.before(self._anchor)

    def combine(self, total: SSAValue, term: SSAValue) -> SSAValue:
        """As the op's kind says."""
        kind = op_type(f"arith.{combining_op(combining_kind(self.op), total)}")
        return self.emit(kind, total, term, result=total.type).value

    def where_active(self, value: SSAValue, otherwise: SSAValue | float) -> SSAValue:
        if self.active is None:
            return value
        chosen = self.term(value)
        return self.term(self.active).select(chosen, chosen.like(otherwise)).value

    def without_effect_where_inactive(self, terms: SSAValue) -> SSAValue:
        return self.where_active(terms, identity_of(combining_op(combining_kind(self.op), terms), terms))

    def shape_cast(self, value: SSAValue, shape: Sequence[int]) -> SSAValue:
        type_ = vector_of(element_of(value), tuple(shape))
        return (
            value
            if value.type == type_
            else self.emit(op_type("vector.shape_cast"), value, result=type_).value
        )

    def again(self, *operands: SSAValue) -> Sequence[SSAValue]:
        """The same op on other operands, and outside any mask."""
        op = self.op
        new = op.create(operands=operands, result_types=op.result_types, properties=op.properties)
        return self.insert(new).results

    def finish(self, *values: SSAValue) -> None:
        if self._otherwise:
            values = (self.where_active(values[0], self._otherwise[0]),)  # pyright: ignore
        self.rewriter.replace_with(self._anchor, *values)


def _require_masked(op: Operation) -> None:
    if not is_masked(op):
        raise NoMatch("it stands in no vector.mask")


@pattern(on=["vector.reduction", "vector.multi_reduction"])
def unmask_reduction(op: Operation, rewriter: Rewriter) -> None:
    """The lanes that are masked off get a number that changes no total, such as 1 in a product."""
    _require_masked(op)
    b, (source, *start) = Expansion(op, rewriter), op.operands
    (total,) = b.again(b.without_effect_where_inactive(source), *start)
    if not start and is_float(total) and combining_kind(op) == "add":
        # A sum of nothing is +0.0, though the number that changes no sum is -0.0.
        kind = vector.CombiningKindAttr(vector.CombiningKindFlag.OR)
        has_terms = b.emit(vector.ReductionOp, b.active, result=i1, **op.properties | {"kind": kind})  # pyright: ignore
        total = has_terms.select(b.term(total), 0.0).value
    b.finish(total)


@pattern(on=["vector.gather", "vector.scatter", *TRANSFERS])
def unmask_access(op: Operation, rewriter: Rewriter) -> None:
    """The op can take a mask as an operand. If it has one already, a lane takes part where both masks say so."""
    _require_masked(op)
    b, own = Expansion(op, rewriter), adaptor_of(op)["mask"]
    assert b.active is not None
    mask = (b.term(b.active) & own[0]).value if own else b.active
    if op.name in TRANSFERS:
        b.finish(*b.insert(plain_transfers.like(op, op.result_types, {}, mask=mask)).results)
    else:
        b.finish(*b.again(*op.operands[:-2], mask, op.operands[-1]))


@pattern(on=["vector.mask"])
def drop_idle_mask(op: Operation, rewriter: Rewriter) -> None:
    """Nothing in it heeds a mask. All that is left of that is the choice of lanes, if it has values for the others."""
    *inner, _ = (block := op.regions[0].block).ops
    if any(masked.name in TAKE_A_MASK for masked in inner):
        raise NoMatch(f"the {inner[0].name} in it heeds the mask")
    b, (mask, *otherwise) = VectorBuilder(rewriter), op.operands
    results = b.copy_body(block, [])
    if otherwise:
        results = [b.term(mask).select(b.term(results[0]), b.term(otherwise[0])).value]
    rewriter.replace_with(op, *results)
