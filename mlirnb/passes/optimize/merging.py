"""`merge-matmuls`: products that share an operand become one."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cmp_to_key
from itertools import accumulate

import numpy as np
from xdsl.dialects import tensor
from xdsl.ir import SSAValue

from mlirnb.analysis.indexing_maps import loops_in, reduced_loops
from mlirnb.analysis.sizes import sizes_of
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.types import rank_of
from mlirnb.passes.building import Builder
from mlirnb.passes.cleanup import tidy_up
from mlirnb.passes.optimize.layers import Layer
from mlirnb.passes.structured.generics import (
    only_user,
    size_of,
)
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register


def _column_of(layer: Layer) -> int:
    """The dimension of the weights along the result's rows, if that is all that they vary along but for the sum."""
    structured = layer.structured
    column = loops_in(structured.maps[2])[-1:]
    if (
        layer.channels != [rank_of(structured.outputs[0]) - 1]
        or column[0] in structured.maps[1 - layer.position].used_dims()
    ):
        raise NoMatch("its weights do not vary along just the result's rows")
    if not structured.operands[layer.position].has_one_use():
        raise NoMatch("its weights are needed elsewhere too")
    user = only_user(structured.op.results[0])
    if user and (
        user.name in ("tensor.pad", "func.return")
        or (isinstance(user, linalg.GenericOp) and not reduced_loops(Structured.of(user)))
    ):
        raise NoMatch(f"its tiles are better handed straight to the {user.name} after it")
    return loops_in(structured.maps[layer.position]).index(column[0])


def _alike(value: SSAValue) -> list[SSAValue]:
    """An exporter flattens a shared operand anew for each product."""
    if not isinstance(flat := value.owner, tensor.CollapseShapeOp):
        return [value]
    others = (use.operation for use in flat.src.uses)
    return [op.results[0] for op in others if op.name == flat.name and op.properties == flat.properties]


def _siblings(layer: Layer, rewriter: Rewriter) -> list[Layer]:
    """Those after it that differ from it only in their weights, their starts and the number of their columns."""
    op, found = layer.structured.op, []
    for other in {use.operation: None for x in _alike(op.operands[1 - layer.position]) for use in x.uses}:
        if other.parent is op.parent and other is not op and rewriter.precedes(op, other):
            with suppress(NoMatch):
                _column_of(sibling := Layer.of(other))
                is_alike = (sibling.structured.maps, sibling.position) == (
                    layer.structured.maps,
                    layer.position,
                )
                is_alike &= other.operands[1 - layer.position] in _alike(op.operands[1 - layer.position])
                is_as_high = sizes_of(other.results[0])[:-1] == sizes_of(op.results[0])[:-1]
                sums = [
                    [x.structured.loop_sizes()[d] for d in reduced_loops(x.structured)]
                    for x in (layer, sibling)
                ]
                found += [sibling] if is_alike and is_as_high and sums[0] == sums[1] else []
    return sorted(
        found, key=cmp_to_key(lambda x, y: -1 if rewriter.precedes(x.structured.op, y.structured.op) else 1)
    )


@pattern
def merge_with_siblings(op: linalg.GenericOp, rewriter: Rewriter) -> None:
    """Several products share an operand, as those for queries, keys and values do. Put their weights side by side.

    One product then reads that operand once, and each result is a slice of its columns.
    """
    layer, b = Layer.of(op), Builder(rewriter)
    column, layers = _column_of(layer), [layer, *_siblings(layer, rewriter)]
    if len(layers) == 1:
        raise NoMatch("no other product with constant weights has the same operand")
    (output,) = layer.structured.outputs
    rows, widths = (
        [size_of(b, output, d) for d in range(rank_of(output) - 1)],
        [x.weights.shape[column] for x in layers],
    )
    weights = np.concatenate([x.weights for x in layers], column)
    start = np.concatenate([np.broadcast_to(x.start, width) for x, width in zip(layers, widths)])
    merged = layer.remade(b, weights, start, [*rows, sum(widths)])
    parts = [
        b.slice(merged, [*[0] * len(rows), first], [*rows, n])
        for first, n in zip(accumulate([0, *widths]), widths)
    ]
    rewriter.absorb(*(x.structured.op for x in layers[1:]))
    for x, part in zip(layers, parts):
        rewriter.replace_with(x.structured.op, part)


@register
class MergeMatmuls(GreedyPass):
    """Makes one product of those that take the same operand, each with constant weights of its own."""

    name = "merge-matmuls"

    def patterns(self) -> Sequence[Pattern]:
        return [tidy_up, merge_with_siblings]
