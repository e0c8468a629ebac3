"""Counters and sizes are tensors in StableHLO. As lists of scalars, they need no memory and stay in plain view."""

from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import tensor
from xdsl.ir import Operation

from mlirnb.dialects import stablehlo
from mlirnb.ir.elements import constant_int
from mlirnb.ir.types import is_integer, rank_of, shape_of
from mlirnb.passes.building.elements import signless
from mlirnb.passes.building.matching import match_producer
from mlirnb.passes.stablehlo.formulas import FORMULAS
from mlirnb.passes.stablehlo.lowering import Lowering, element_count, is_filled, is_listed, is_plain_constant
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor

LONGEST_LIST = 16


@pattern
def size_to_dim(op: stablehlo.GetDimensionSizeOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """`tensor.dim` gives an index, and not a tensor of one i32."""
    b = Lowering(op, rewriter)
    b.finish(b.term(b.size(adaptor.operand, op.setting("dimension"))).to(signless(op.result)))


@pattern
def only_device(
    op: stablehlo.ReplicaIdOp | stablehlo.PartitionIdOp | stablehlo.OpaqueOp, rewriter: Rewriter
) -> None:
    """There is one device, and its number is 0. An op that needs more has no lowering."""
    b = Lowering(op, rewriter)
    if isinstance(op, stablehlo.OpaqueOp):
        raise NoMatch("it needs several devices or a host, or bounded sizes, or it has been retired")
    b.finish(b.constant(0, signless(op.result)))


def _require_short_lists(op: stablehlo.HloOp) -> None:
    count = element_count(op.result) if rank_of(op.result) else None
    if not is_integer(op.result) or not count or count > LONGEST_LIST:
        raise NoMatch(f"it does not give a list of at most {LONGEST_LIST} integers")
    if not all(is_listed(x) or is_filled(x) or is_plain_constant(x) for x in op.operands):
        raise NoMatch("its operands are not all constants or lists of scalars")


@pattern
def list_scalars(op: stablehlo.ReshapeOp | stablehlo.ConcatenateOp, rewriter: Rewriter) -> None:
    """This puts a few known integers in a row, as for a shape. One `tensor.from_elements` lists them all."""
    b = Lowering(op, rewriter)
    _require_short_lists(op)
    if op.setting("dimension", 0) != 0:
        raise NoMatch("it does not put its operands one after another")
    b.finish(b.listed([x for operand in op.operands for x in b.elements(operand)], shape_of(op.result)))


@pattern
def compute_on_lists(op: stablehlo.ElementwiseOp, rewriter: Rewriter) -> None:
    """Arithmetic on shapes is done scalar by scalar, so that each size can still be traced to where it comes from."""
    b = Lowering(op, rewriter)
    _require_short_lists(op)
    count = prod(shape_of(op.result))
    lists = [b.elements(x) if rank_of(x) else b.elements(x) * count for x in op.operands]
    b.finish(b.listed([FORMULAS[op.name](op, *scalars) for scalars in zip(*lists)], shape_of(op.result)))


def _has_a_list(op: Operation) -> bool:
    return any(rank_of(x) > 0 and is_listed(x) for x in op.operands)


def reads_a_list(op: Operation) -> bool:
    if not isinstance(op, tensor.ExtractOp) or not isinstance(op.tensor.owner, tensor.FromElementsOp):
        return False
    return all(constant_int(i) in range(size) for i, size in zip(op.indices, shape_of(op.tensor)))


@pattern
def read_listed_scalar(op: tensor.ExtractOp, rewriter: Rewriter) -> None:
    """The tensor was put together from scalars, so take the scalar itself."""
    if not reads_a_list(op):
        raise NoMatch("it does not read a known place in a list of scalars")
    at: Any = [constant_int(i) for i in op.indices]
    scalars = match_producer(op.tensor, tensor.FromElementsOp).operands
    rewriter.replace_with(op, scalars[int(np.ravel_multi_index(at, shape_of(op.tensor))) if at else 0])


PATTERNS = [
    size_to_dim,
    only_device,
    replace(list_scalars, benefit=2, is_worth_trying=lambda op: is_integer(op.results[0])),
    replace(compute_on_lists, benefit=2, is_worth_trying=_has_a_list),
    read_listed_scalar,
]
