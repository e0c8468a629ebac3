"""An `affine.apply` may take any index as a symbol, but not once that index is a dimension. This keeps it valid."""

from collections.abc import Callable, Iterable, Iterator

from xdsl.dialects import affine
from xdsl.dialects.builtin import AffineMapAttr
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineMap, AffineSymExpr

from mlirnb.dialects.affine.validity import KEEP_DIMENSIONS, is_dimension, is_symbol
from mlirnb.ir.affine_expressions import is_semi_affine, substitute
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import index
from mlirnb.rewrite import NoMatch, Rewriter


def _with_true_symbols(
    op: affine.ApplyOp, is_symbol: Callable[[SSAValue], bool]
) -> tuple[list[SSAValue], AffineMapAttr]:
    map_ = op.map.data
    given = op.operands[map_.num_dims :]
    symbols = [x for x in given if is_symbol(x)]
    dimensions = [*op.operands[: map_.num_dims], *(x for x in given if not is_symbol(x))]
    renamed = [
        AffineSymExpr(symbols.index(x)) if x in symbols else AffineDimExpr(dimensions.index(x)) for x in given
    ]
    result = substitute(map_.results[0], AffineMap.identity(map_.num_dims).results, renamed)
    if not is_semi_affine(result):
        raise NoMatch(f"{name_of(op.result)} multiplies or divides by a value that would become a dimension")
    return dimensions + symbols, AffineMapAttr(AffineMap(len(dimensions), len(symbols), (result,)))


def keep_only_true_symbols(
    rewriter: Rewriter, ops: Iterable[Operation], is_symbol: Callable[[SSAValue], bool] = is_symbol
) -> None:
    """Raises `NoMatch`, or has each `affine.apply` among `ops` take what is no valid symbol as a dimension."""
    applies = {op: _with_true_symbols(op, is_symbol) for op in ops if isinstance(op, affine.ApplyOp)}
    for op, (operands, map_) in applies.items():
        op.operands, op.map = operands, map_
        rewriter.notify_op_modified(op)


def affine_users(value: SSAValue) -> Iterator[Operation]:
    """The ops that would pass it on as a dimension, and those that would pass on their results."""
    pending, seen = [value], set()
    while pending:
        for user in (use.operation for use in pending.pop().uses):
            if user.name in KEEP_DIMENSIONS and user not in seen:
                seen.add(user)
                pending += user.results
                yield user


def mind_symbols(rewriter: Rewriter, olds: Iterable[SSAValue], news: Iterable[SSAValue]) -> None:
    """Before each old value is replaced with a new one. It raises `NoMatch` before any change."""
    users: list[Operation] = []
    for old, new in zip(olds, news):
        if (
            old.type == index
            and (own := list(affine_users(old)))
            and is_dimension(new)
            and not is_symbol(new)
        ):
            users += own
    keep_only_true_symbols(rewriter, users)
