"""Shardy's ops say how tensors are spread over devices, which on one device is nothing."""

from mlirnb.dialects import sdy
from mlirnb.rewrite import Rewriter, pattern

OPS = (sdy.MeshOp, sdy.ShardingConstraintOp)


@pattern
def drop_constraint(op: sdy.ShardingConstraintOp, rewriter: Rewriter) -> None:
    """One device holds the whole tensor, however it was to be split."""
    rewriter.replace_with(op, op.input)


@pattern
def drop_mesh(op: sdy.MeshOp, rewriter: Rewriter) -> None:
    """There is only one device to arrange."""
    rewriter.erase(op)


PATTERNS = [drop_constraint, drop_mesh]
