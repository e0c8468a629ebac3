"""`linalg-fuse-elementwise-ops`: fusion by MLIR's rules, which unlike `linalg-fuse` never ask whether it pays."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects import tensor
from xdsl.dialects.builtin import NoneAttr
from xdsl.ir import Operation
from xdsl.ir.affine import AffineMap

from mlirnb.analysis.indexing_maps import is_permutation, loops_in
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import is_static, rank_of, shape_of
from mlirnb.passes.building import Builder
from mlirnb.passes.canonicalize import fold_static_size
from mlirnb.passes.cleanup import tidy_up
from mlirnb.passes.optimize.constants import inline_uniform_inputs
from mlirnb.passes.optimize.fusion import drop_unused_results, fuse_first, require_short_body
from mlirnb.passes.optimize.reshapes import first_group
from mlirnb.passes.optimize.unit_dims import merge_reshapes, size_from_source
from mlirnb.passes.structured.generics import elementwise, empty_like, on_tensors, only_user
from mlirnb.passes.structured.operands import erase_unnecessary_inputs
from mlirnb.passes.structured.regrouping import require_regroupable, split_loop
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register


def _require_fusable(consumer: Structured, producer: Structured, maps: Sequence[AffineMap]) -> None:
    result = producer.op.results[0]
    if producer.op.name == "linalg.fill":
        return
    if not isinstance(producer.op, linalg.GenericOp):
        raise NoMatch(f"{name_of(result)} comes from a named op: run linalg-generalize-named-ops first")
    if only_user(result) is not consumer.op or result in consumer.outputs or len(set(maps)) > 1:
        raise NoMatch(f"{name_of(result)} is needed elsewhere too")
    require_short_body(consumer, producer)


@pattern
def fuse_elementwise(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """An input is a fill, or is computed element by element for this op alone. Compute it where it is read."""
    fuse_first(op, rewriter, _require_fusable)


@pattern
def write_into_empty(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """It overwrites all of an output without reading it. An empty tensor will do, which leaves the old one free."""
    structured, b = on_tensors(op), Builder(rewriter)
    for position, output in enumerate(structured.outputs):
        has_plain_type = isinstance(getattr(output.type, "encoding", None), NoneAttr)
        if (
            structured.overwrites(position)
            and has_plain_type
            and not isinstance(output.owner, tensor.EmptyOp)
        ):
            empty = empty_like(b, output, range(rank_of(output)))
            return rewriter.set_operand(op, len(structured.inputs) + position, empty)
    raise NoMatch("each output is empty already, or what it holds matters")


def _split(op: Operation, map_: AffineMap, reshape: Any, rewriter: Rewriter) -> None:
    """Gives `op` a loop for each part of a dimension that `reshape` splits or merges, and that `map_` indexes."""
    structured, (dimension, group) = elementwise(op), first_group(reshape)
    if not all(map(is_static, (*op.operands, reshape.src, reshape.result))):
        raise NoMatch("it has dynamic sizes")
    if not group or not is_permutation(map_):
        raise NoMatch(f"{name_of(reshape.result)} does not regroup one of the op's loops")
    require_regroupable(structured, [loop := loops_in(map_)[dimension]])
    shape = max(shape_of(reshape.src), shape_of(reshape.result), key=len)
    rewriter.replace_with(op, split_loop(Builder(rewriter), structured, loop, [shape[d] for d in group]))


@pattern
def compute_before_collapse(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """A `collapse_shape` lies between it and an op that it could fuse. Split its loop, and collapse afterwards."""
    for value, map_ in zip(op.inputs, Structured.of(op).maps):
        collapse = value.owner
        if not isinstance(collapse, tensor.CollapseShapeOp) or only_user(value) is not op:
            continue
        if collapse.src.has_one_use() and isinstance(collapse.src.owner, linalg.GenericOp):
            elementwise(collapse.src.owner)
            return _split(op, map_, collapse, rewriter)
    raise NoMatch("no input is a collapse_shape of a linalg.generic, made for this op alone")


@pattern
def compute_after_expansion(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """An `expand_shape` lies between it and an op that could fuse it. Split its loop, and expand its inputs instead."""
    expand = only_user(op.results[0]) if op.results else None
    if not isinstance(expand, tensor.ExpandShapeOp) or not isinstance(
        only_user(expand.result), linalg.GenericOp
    ):
        raise NoMatch("its result is not just expanded for a linalg.generic")
    _split(op, Structured.of(op).maps[-1], expand, rewriter)


@register
class FuseElementwiseOps(GreedyPass):
    """Fuses each elementwise `linalg.generic` on tensors into the one that uses it, also across static reshapes, and
    even if a broadcast then computes an element several times. As in MLIR, named ops stay as they are."""

    name = "linalg-fuse-elementwise-ops"

    def patterns(self) -> Sequence[Pattern]:
        return [
            tidy_up,
            fold_static_size.with_benefit(2),
            size_from_source,
            merge_reshapes,
            write_into_empty,
            fuse_elementwise,
            inline_uniform_inputs,
            erase_unnecessary_inputs,
            drop_unused_results,
            compute_before_collapse,
            compute_after_expansion,
        ]
