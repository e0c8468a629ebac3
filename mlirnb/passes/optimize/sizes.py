"""`simplify-sizes`: exporters compute each dynamic size anew, and test it. Most are one size, and most tests hold."""

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import Any

from xdsl.dialects import affine, arith, tensor
from xdsl.dialects.builtin import AffineMapAttr, i1
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.sizes import Product, as_product, grouping_of, sizes_of
from mlirnb.dialects import linalg
from mlirnb.dialects.arith import predicate_of
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, index, is_scalar, is_unranked, shape_of
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.building.matching import match_producer
from mlirnb.passes.canonical.branches import erase_true_assertion
from mlirnb.passes.cleanup import tidy_up
from mlirnb.passes.folding import COMPARISONS, fold_on_constants
from mlirnb.passes.structured.generics import on_tensors, part_of_body
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register


def _first_question(rewriter: Rewriter, source: SSAValue, dimension: int) -> SSAValue | None:
    """The earliest `tensor.dim` for this size that the op being rewritten can use."""
    found = None
    for use in source.uses:
        op = use.operation
        is_same = isinstance(op, tensor.DimOp) and constant_int(op.index) == dimension
        if is_same and rewriter.is_visible(op.results[0], found or rewriter.root):
            found = op
    return found and found.results[0]


def value_of(b: Builder, size: Product) -> Size:
    source: Any = size.source
    terms = [
        b.term(_first_question(b.rewriter, source, d) or b.size(source, d)) for d in sorted(size.dimensions)
    ]
    if not terms or size.factor == 1:
        return reduce(mul, terms) if terms else size.factor
    multiple = AffineMapAttr(AffineMap(1, 0, (AffineDimExpr(0) * size.factor,)))
    return b.emit(affine.ApplyOp, reduce(mul, terms), result=index, map=multiple)


def reshaped(b: Builder, source: SSAValue, result: SSAValue, sizes: Sequence[Product]) -> SSAValue:
    """`source` with the type of `result` and these `sizes`, by at most one reshape that is sure to fit."""
    own, shape = sizes_of(source), shape_of(result)
    high, low = (sizes, own) if len(sizes) > len(own) else (own, sizes)
    groups = grouping_of(high, low)
    shapes = (shape, shape_of(source)) if high is sizes else (shape_of(source), shape)
    if not groups or any(
        (DYNAMIC in [shapes[0][d] for d in g]) != (n == DYNAMIC) for g, n in zip(groups, shapes[1])
    ):
        raise NoMatch(f"its sizes are not known to merge or split those of {name_of(source)}")
    if len(sizes) == len(own):
        return source
    if len(sizes) < len(own):
        return b.regroup(source, groups, shape)
    return b.regroup(
        source, groups, [b.term(value_of(b, x)) if n == DYNAMIC else n for x, n in zip(sizes, shape)]
    )


def _is_plain(op: Operation, size: Product, rewriter: Rewriter) -> bool:
    """Whether it is the first `tensor.dim` for a size, or an `affine.apply` of that one."""
    source: Any = size.source
    first = _first_question(rewriter, source, *size.dimensions)
    if isinstance(op, tensor.DimOp):
        return op.source is source and first is None
    return isinstance(op, affine.ApplyOp) and size.factor != 1 and list(op.operands) == [first]


@pattern(on=["tensor.dim", "arith.index_cast", "arith.muli", "arith.divsi", "affine.apply"])
def reuse_size(op: Operation, rewriter: Rewriter) -> None:
    """Traced back through the ops that made it, this is a multiple of a size of an argument. Say so directly."""
    result = op.results[0]
    size = as_product(result) if result.type == index else None
    if size is None or len(size.dimensions) > 1:
        raise NoMatch(f"{name_of(result)} is not known to be a multiple of one size of a tensor")
    if size.source and _is_plain(op, size, rewriter):
        raise NoMatch("it says where it comes from already")
    b = Builder(rewriter)
    rewriter.replace_with(op, b.term(value_of(b, size)).value)


@pattern
def decide_comparison(op: arith.CmpiOp, rewriter: Rewriter) -> None:
    """Both sides are the same size. Or else a size, which is never negative, meets a number that settles the matter."""
    left, right, limit = as_product(op.lhs), as_product(op.rhs), constant_int(op.rhs)
    if left is None or not is_scalar(op.result) or predicate_of(op).startswith("u"):
        raise NoMatch("it is no signed comparison of a size")
    compare = COMPARISONS[predicate_of(op)]
    if left == right:
        outcome = compare(0, 0)
    elif limit is not None and limit <= 0 and compare(0, limit) == compare(1, limit):
        outcome = compare(0, limit)
    else:
        raise NoMatch("its outcome depends on the sizes")
    rewriter.replace_with(op, Builder(rewriter).constant(int(outcome), i1).value)


@pattern
def take_known_choice(op: arith.SelectOp, rewriter: Rewriter) -> None:
    """Its condition is a constant."""
    if not is_scalar(op.cond) or (condition := constant_int(op.cond)) is None:
        raise NoMatch(f"{name_of(op.cond)} is not a constant")
    rewriter.replace_with(op, op.lhs if condition else op.rhs)


def _loop_sizes(structured: Structured) -> list[Product]:
    places = (max(structured.size_sources(loop)) for loop in range(len(structured.iterators)))
    return [sizes_of(structured.operands[operand])[dimension] for operand, dimension in places]


@pattern
def drop_test_for_broadcast(op: arith.SelectOp, rewriter: Rewriter) -> None:
    """`0 if n == 1 else i` repeats a dimension of size 1. Here `i` is less than `n`, so that is just `i`."""
    test, position = match_producer(op.cond, arith.CmpiOp), match_producer(op.rhs, linalg.IndexOp)
    if predicate_of(test) != "eq" or constant_int(test.rhs) != 1 or constant_int(op.lhs) != 0:
        raise NoMatch("it does not choose 0 for a size of 1")
    holder = position.parent_op()
    sizes = _loop_sizes(Structured.of(holder)) if isinstance(holder, linalg.StructuredOp) else None
    if sizes is None or as_product(test.lhs) != sizes[position.dim.value.data]:
        raise NoMatch(f"{name_of(test.lhs)} is not known to be the size of its loop")
    rewriter.replace_with(op, op.rhs)


def _subscript(structured: Structured, value: SSAValue, size: Product) -> AffineExpr:
    op = value.owner
    if constant_int(value) == 0 and size == Product(1):
        return Constant(0)
    is_own = isinstance(op, linalg.IndexOp) and op.parent is structured.body
    if not is_own or _loop_sizes(structured)[loop := op.dim.value.data] != size:  # pyright: ignore
        raise NoMatch(f"{name_of(value)} is not a loop that runs over all of its dimension")
    return AffineDimExpr(loop)


@pattern
def extract_to_input(op: tensor.ExtractOp, rewriter: Rewriter) -> None:
    """The indices are the loops of the op around it. As an input with an indexing map, the tensor is in plain view."""
    holder = op.parent_op()
    if not isinstance(holder, linalg.GenericOp) or holder.is_ancestor(op.tensor.owner):
        raise NoMatch("it is not right inside a linalg.generic, reading a tensor from outside")
    structured, b = on_tensors(holder), Builder(rewriter)
    subscripts = tuple(_subscript(structured, *pair) for pair in zip(op.indices, sizes_of(op.tensor)))

    def body(element: Term, *others: Term) -> list[SSAValue]:
        known = {op.result: element.value} | {x: y.value for x, y in zip(structured.body.args, others)}
        return part_of_body(b, structured, known, lambda inner: inner is not op)

    rewriter.insertion_point = InsertPoint.before(holder)
    maps = [AffineMap(len(structured.iterators), 0, subscripts), *structured.maps]
    results = b.generic_with_maps(
        [op.tensor, *structured.inputs], structured.outputs, maps, structured.iterators, body
    )
    rewriter.derive(results[0].owner, holder)  # pyright: ignore
    rewriter.replace_with(holder, *results)


@pattern
def reshape_to_regrouping(op: tensor.ReshapeOp, rewriter: Rewriter) -> None:
    """The new sizes are listed one by one, and are seen to merge or split the old ones. Say that in the op."""
    listed = match_producer(op.shape, tensor.FromElementsOp).operands
    if is_unranked(op.source) or is_unranked(op.result):
        raise NoMatch("it is unranked")
    sizes: Any = list(map(as_product, listed))
    if None in sizes or any(n != DYNAMIC and Product(n) != x for n, x in zip(shape_of(op.result), sizes)):
        raise NoMatch("its sizes are not all known to be products of other sizes")
    rewriter.replace_with(op, reshaped(Builder(rewriter), op.source, op.result, sizes))


@register
class SimplifySizes(GreedyPass):
    """Traces dynamic sizes back to those of the arguments, and removes tests and broadcasts that do nothing."""

    name = "simplify-sizes"

    def patterns(self) -> Sequence[Pattern]:
        on_constants = [fold_on_constants, take_known_choice, erase_true_assertion]
        on_sizes = [
            reuse_size,
            decide_comparison,
            drop_test_for_broadcast,
            extract_to_input,
            reshape_to_regrouping,
        ]
        return [tidy_up, *on_constants, *on_sizes]
