"""`move-reshapes` and `merge-loops`: a reshape is free, but ops on either side of one cannot be fused."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from xdsl.dialects import tensor
from xdsl.ir import BlockArgument, SSAValue
from xdsl.ir.affine import AffineMap

from mlirnb.analysis.indexing_maps import is_permutation, loops_in
from mlirnb.analysis.sizes import is_sure_to_fit, sizes_of
from mlirnb.dialects import linalg
from mlirnb.dialects.common.shapes import reassociation
from mlirnb.dialects.linalg import Structured
from mlirnb.dialects.linalg.structured import projection
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, shape_of
from mlirnb.passes.building import Builder, Size
from mlirnb.passes.cleanup import tidy_up
from mlirnb.passes.optimize.contraction import Contraction
from mlirnb.passes.optimize.scheduling import require_likely
from mlirnb.passes.optimize.sizes import value_of
from mlirnb.passes.optimize.transposes import transposed_from
from mlirnb.passes.optimize.unit_dims import RESHAPES, merge_reshapes
from mlirnb.passes.structured.generics import elementwise, on_tensors, only_moves, only_user, rebuilt
from mlirnb.passes.structured.regrouping import merge_loops, require_regroupable, split_loop
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register


def _is_fresh_sum(value: SSAValue) -> bool:
    """Whether it comes from a reduction into rows, and has one use."""
    op = value.owner
    return (
        isinstance(op, linalg.StructuredOp)
        and value.has_one_use()
        and Contraction.find(Structured.of(op)) is not None
    )


def first_group(reshape: Any) -> tuple[int, list[int]]:
    """The first dimension that it splits or that it makes by merging, and the parts of that."""
    return next(((d, group) for d, group in enumerate(reassociation(reshape)) if len(group) > 1), (0, []))


def _parts(b: Builder, expanded: SSAValue, group: Sequence[int]) -> list[Size]:
    sizes, shape = sizes_of(expanded), shape_of(expanded)
    if not all(x.source is None or _is_defined(b, x.source) for x in sizes):
        raise NoMatch(f"the sizes of {name_of(expanded)} are not yet known here")
    return [b.term(value_of(b, sizes[d])) if shape[d] == DYNAMIC else shape[d] for d in group]


def _is_defined(b: Builder, value: SSAValue) -> bool:
    return isinstance(value, BlockArgument) or b.rewriter.is_visible(value, b.rewriter.root)


@pattern
def compute_before_reshape(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """It reads a contraction's result through a reshape. Compute in the contraction's shape, and reshape afterwards.

    It can then be done on each of the contraction's tiles, while that is still in registers.
    """
    structured, b = elementwise(op), Builder(rewriter)
    if any(map(_is_fresh_sum, structured.inputs)):
        raise NoMatch("it reads a contraction's result as that is")
    for value, map_ in zip(structured.inputs, structured.maps):
        reshape = value.owner
        if (
            isinstance(reshape, RESHAPES)
            and only_user(value) is op
            and _is_fresh_sum(reshape.src)
            and is_permutation(map_)
        ):
            dimension, group = first_group(reshape)
            if isinstance(reshape, tensor.ExpandShapeOp) and group:
                require_regroupable(structured, loops := [loops_in(map_)[d] for d in group])
                return rewriter.replace_with(op, merge_loops(b, structured, loops))
            if group:
                require_regroupable(structured, [loop := loops_in(map_)[dimension]])
                return rewriter.replace_with(
                    op, split_loop(b, structured, loop, _parts(b, reshape.src, group))
                )
    raise NoMatch("it does not read a contraction's result through a reshape")


@pattern
def split_batch_loop(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """Its operands were collapsed to give it one batch loop, and its result is expanded again. Give it several."""
    structured, b = on_tensors(op), Builder(rewriter)
    Contraction.of(structured)
    expand = only_user(op.results[0])
    if not isinstance(expand, tensor.ExpandShapeOp):
        raise NoMatch("its result is not just expanded")
    dimension, group = first_group(expand)
    loop = loops_in(structured.maps[-1])[dimension]
    if not group or not all(loop in loops_in(map_) for map_ in structured.maps) or not is_sure_to_fit(expand):
        raise NoMatch("its result is not known to be expanded along a batch loop")
    require_regroupable(structured, [loop])
    rewriter.replace_with(op, split_loop(b, structured, loop, _parts(b, expand.result, group)))


@pattern
def merge_rows_or_columns(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """Two of its loops follow each other in every operand that has them, as a 1x1 convolution's do. As one loop, they
    leave only one rest when they are cut into tiles."""
    structured = on_tensors(op)
    require_likely(op)
    c, kept = Contraction.of(structured), loops_in(structured.maps[-1])
    user = only_user(op.results[0])
    last = user.results[0] if isinstance(user, linalg.GenericOp) and len(user.results) == 1 else op.results[0]
    if isinstance(only_user(last), tensor.PadOp):
        raise NoMatch("its rows are to be written between the borders of a padding")
    for loops in (kept[-2:], c.rows[-2:]):
        if len(loops) == 2 and (loops == c.rows[-2:] or not set(loops) & structured.maps[c.left].used_dims()):
            with suppress(NoMatch):
                require_regroupable(structured, loops)
                if isinstance(user, linalg.GenericOp):
                    finish = Structured.of(user)
                    own = loops_in(finish.maps[list(user.operands).index(op.results[0])])
                    if len(own) == len(kept) == len(finish.iterators):
                        require_regroupable(finish, [own[kept.index(loop)] for loop in loops])
                return rewriter.replace_with(op, merge_loops(Builder(rewriter), structured, loops))
    raise NoMatch("no two loops over its rows, or over its columns, follow each other in every operand")


@pattern
def write_transposed(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """It reorders the rows of a contraction's result. The contraction can put each row in its place at once."""
    on_tensors(op)
    (source, order), b = transposed_from(op.results[0]), Builder(rewriter)
    if not _is_fresh_sum(source) or order[-1] != len(order) - 1:
        raise NoMatch(f"{name_of(source)} is no contraction's result, or its rows do not stay rows")
    structured = Structured.of(source.owner)  # pyright: ignore
    kept, fill = loops_in(structured.maps[-1]), structured.outputs[0].owner
    if not isinstance(fill, linalg.GenericOp) or not only_moves(elementwise(fill)) or len(fill.operands) > 1:
        raise NoMatch("the contraction does not start from a fill")
    (start,) = rebuilt(b, Structured.of(fill), op.operands[-1:], [AffineMap.identity(len(order))])
    rows = projection(len(structured.iterators), [kept[order.index(d)] for d in range(len(order))])
    (result,) = rebuilt(b, structured, [*structured.inputs, start], [*structured.maps[:-1], rows])
    rewriter.derive(result.owner, structured.op, op)  # pyright: ignore
    rewriter.replace_with(op, result)


@register
class MoveReshapes(GreedyPass):
    """Moves reshapes from between a contraction and the ops that could be fused with it."""

    name = "move-reshapes"

    def patterns(self) -> Sequence[Pattern]:
        return [tidy_up, merge_reshapes, compute_before_reshape, split_batch_loop]


@register
class MergeLoops(GreedyPass):
    """Gives a contraction one loop over its rows and one over its columns, where its operands allow that."""

    name = "merge-loops"

    def patterns(self) -> Sequence[Pattern]:
        return [tidy_up, merge_reshapes, compute_before_reshape, merge_rows_or_columns, write_transposed]
