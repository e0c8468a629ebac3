"""`expand-vector-ops`: the vector ops that LLVM has nothing like, in terms of those that it has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from xdsl.dialects import vector
from xdsl.dialects.builtin import ArrayAttr, BoolAttr, IntegerAttr, i1, i64
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr

from mlirnb.analysis.indexing_maps import loops_in
from mlirnb.dialects.vector.rules import combining_kind
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import element_of, is_float, is_vector, rank_of, shape_of, vector_of
from mlirnb.passes.building import Term
from mlirnb.passes.building.matching import match_producer
from mlirnb.passes.llvm.unmasking import TRANSFERS, Expansion, drop_idle_mask, unmask_access, unmask_reduction
from mlirnb.passes.structured.slices import erase_if_unused
from mlirnb.passes.vectors import contractions, plain_transfers, reductions
from mlirnb.passes.vectors.building import VectorBuilder, is_masked, shaped_like
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register


def _require_transfer_of_numbers(op: Operation) -> None:
    if is_masked(op) or is_vector(element_of(adaptor_of(op)["base"][0])):
        raise NoMatch("it stands in a vector.mask, or moves elements that are vectors")


@pattern(on=TRANSFERS)
def transfer_one_element(op: Any, rewriter: Rewriter) -> None:
    """Its vector runs along no dimension of the buffer, so a plain load or store does."""
    _require_transfer_of_numbers(op)
    if any(isinstance(subscript, AffineDimExpr) for subscript in op.permutation_map.data.results):
        raise NoMatch("its vector runs along the buffer")
    b, adaptor = Expansion(op, rewriter), adaptor_of(op)
    (base,), (value,), start = adaptor["base"], adaptor["value"], list(map(b.expression, adaptor["indices"]))

    def only_lane(of: SSAValue) -> Term:
        at = integer_array([0] * rank_of(of))
        return b.emit(vector.ExtractOp, of, result=element_of(of), static_position=at)

    is_active = only_lane(adaptor["mask"][0]) if adaptor["mask"] else True
    if not op.results or value is not op.results[0]:
        if op.results:
            raise NoMatch("it writes to a tensor: run bufferize first")
        b.when(is_active, lambda: b.write(only_lane(value).value, base, start))  # pyright: ignore
        return b.finish()
    if isinstance(is_active, Term):
        element = b.choose(is_active, lambda: b.read(base, start), lambda: adaptor["padding"][0])
    else:
        element = b.read(base, start)
    return b.finish(b.emit(vector.BroadcastOp, element, result=value.type).value)


@pattern(on=TRANSFERS)
def mask_past_the_end(op: Any, rewriter: Rewriter) -> None:
    """The vector may reach past the end of the buffer. A mask of what is left of each dimension keeps it inside."""
    _require_transfer_of_numbers(op)
    is_inside, subscripts = [flag.value.data for flag in op.in_bounds], op.permutation_map.data.results
    along = [subscript.position for subscript in subscripts if isinstance(subscript, AffineDimExpr)]
    if all(is_inside):
        raise NoMatch("it says that it is in bounds")
    if along != sorted(along) or len(along) < len(subscripts):
        raise NoMatch("it transposes or broadcasts, which has to go first")
    b, adaptor = Expansion(op, rewriter), adaptor_of(op)
    (base,), shape = adaptor["base"], shape_of(adaptor["value"][0])
    left = [
        lanes if inside else b.term(b.size(base, d)) - adaptor["indices"][d]
        for d, lanes, inside in zip(along, shape, is_inside)
    ]
    mask = b.emit(op_type("vector.create_mask"), *b.indices(left), result=vector_of(i1, shape))
    for own in adaptor["mask"]:
        mask &= own
    in_bounds = ArrayAttr([BoolAttr.from_bool(True)] * len(shape))
    rewriter.replace(op, plain_transfers.like(op, op.result_types, {"in_bounds": in_bounds}, mask=mask.value))


@pattern(on=["memref.load", "memref.store"])
def access_before_type_cast(op: Operation, rewriter: Rewriter) -> None:
    """The buffer's one element is a whole buffer of numbers. Access those, since LLVM may pad a vector's rows."""
    adaptor = adaptor_of(op)
    (whole,), (numbers,) = adaptor["base"], match_producer(adaptor["base"][0], "vector.type_cast").operands
    if rank_of(whole) or is_vector(element_of(numbers)):
        raise NoMatch("it does not see a whole buffer of numbers as one vector")
    corner = VectorBuilder(rewriter).indices([0] * rank_of(numbers))
    kind, operands = (
        op_type(op.name.replace("memref", "vector")),
        [*adaptor.get("value", ()), numbers, *corner],
    )
    rewriter.replace(op, kind.create(operands=operands, result_types=op.result_types))
    erase_if_unused(rewriter, whole)


def _is_through_type_cast(op: Operation) -> bool:
    return any(getattr(x.owner, "name", None) == "vector.type_cast" for x in op.operands)


@pattern(on=["vector.contract"])
def contract_to_reduction(op: Any, rewriter: Rewriter) -> None:
    """Spread both factors over all the loops, multiply lane by lane, and reduce the loops that the result lacks."""
    b = Expansion(op, rewriter)
    left, right, kept = (loops_in(entry.data) for entry in op.indexing_maps)
    sizes = dict(zip(left + right, shape_of(op.lhs) + shape_of(op.rhs)))
    order = [*(loop for loop in sorted(sizes) if loop not in kept), *kept]

    def spread(factor: SSAValue, loops: list[int]) -> Term:
        factor = b.term(factor).to(vector_of(element_of(op.acc), shape_of(factor))).value
        factor = b.transposed(factor, [loops.index(loop) for loop in order if loop in loops])
        factor = b.shape_cast(factor, [sizes[loop] if loop in loops else 1 for loop in order])
        return b.term(b.broadcast(factor, [sizes[loop] for loop in order]))

    b.active = b.active and b.transposed(b.active, order)
    products = b.without_effect_where_inactive((spread(op.lhs, left) * spread(op.rhs, right)).value)
    total = b.emit(
        op_type("vector.multi_reduction"),
        products,
        op.acc,
        result=op.acc.type,
        kind=vector.CombiningKindAttr(vector.CombiningKindFlag(combining_kind(op))),
        reduction_dims=integer_array(range(len(order) - len(kept))),
    )
    b.finish(total.value)


@pattern(on=["vector.outerproduct"])
def outer_product_to_broadcasts(op: Operation, rewriter: Rewriter) -> None:
    """Repeat the left vector along the rows, and the right one down the columns. Then multiply lane by lane."""
    b, (left, right, *start), shape = Expansion(op, rewriter), op.operands, shape_of(op.results[0])
    column = b.shape_cast(left, [shape[0], 1]) if is_vector(right) else left
    x, y = b.broadcast(column, shape), b.broadcast(right, shape)
    if not start:
        return b.finish((b.term(x) * y).value)
    if is_float(x) and combining_kind(op) == "add":
        total = b.insert(vector.FMAOp(x, y, start[0])).res
    else:
        total = b.combine(start[0], (b.term(x) * y).value)
    return b.finish(b.where_active(total, start[0]))


def _numbers(entries: Sequence[int]) -> ArrayAttr[Any]:
    return ArrayAttr(IntegerAttr(entry, i64) for entry in entries)


@pattern(on=["vector.scan"])
def scan_slice_by_slice(op: Any, rewriter: Rewriter) -> None:
    """Take one slice after another along the dimension. Each goes into the running total, and that into the result."""
    b, (source, initial), axis = Expansion(op, rewriter), op.operands, op.reduction_dim.value.data
    shape, steps = shape_of(source), _numbers([1] * rank_of(source))
    thin = [1 if d == axis else size for d, size in enumerate(shape)]

    def place(at: int) -> dict[str, Any]:
        return {"offsets": _numbers([at if d == axis else 0 for d in range(len(shape))]), "strides": steps}

    def slice_at(at: int) -> SSAValue:
        kind, type_ = op_type("vector.extract_strided_slice"), shaped_like(source, thin)
        return b.emit(kind, source, result=type_, sizes=_numbers(thin), **place(at)).value

    lag = 0 if op.inclusive.value.data else 1
    total, result = b.shape_cast(initial, thin) if lag else slice_at(0), source
    for at in range(shape[axis]):
        total = b.combine(total, slice_at(at - lag)) if at else total
        kind = op_type("vector.insert_strided_slice")
        result = b.emit(kind, total, result, result=source.type, **place(at)).value
    b.finish(result, b.shape_cast(total, shape_of(initial)))


@register
class ExpandVectorOps(GreedyPass):
    """Leaves only the vector ops that `convert-vector-to-llvm` takes.

    Masks become operands or selects, transfers stay in bounds and in order, and products and reductions work on rows.
    """

    name = "expand-vector-ops"

    def patterns(self) -> Sequence[Pattern]:
        return [
            replace(unmask_reduction, is_worth_trying=is_masked),
            replace(unmask_access, is_worth_trying=is_masked),
            drop_idle_mask,
            plain_transfers.read_in_order,
            plain_transfers.write_in_order,
            transfer_one_element,
            mask_past_the_end,
            replace(access_before_type_cast, is_worth_trying=_is_through_type_cast),
            contractions.contract_to_fmas.using(fused=False),
            contract_to_reduction,
            outer_product_to_broadcasts,
            reductions.reduce_row_by_row,
            scan_slice_by_slice,
        ]
