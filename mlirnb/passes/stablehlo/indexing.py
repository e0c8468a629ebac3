"""Ops whose subscripts are data: gathers and scatters."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import reduce
from operator import and_

from xdsl.dialects.builtin import i1
from xdsl.ir import SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.ir.types import element_of, rank_of
from mlirnb.passes.building import Size, Term
from mlirnb.passes.stablehlo.contractions import converted_tensor
from mlirnb.passes.stablehlo.formulas import converted
from mlirnb.passes.stablehlo.lowering import Lowering, plus, times, typed_like
from mlirnb.passes.stablehlo.regions import on_scalars, require_plain_body
from mlirnb.passes.stablehlo.slices import clamped
from mlirnb.rewrite import Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor


@dataclass(frozen=True)
class Slices:
    """Where the slices of a gather or a scatter lie in the whole. The two have other names for the same numbers.

    A position among the slices has `window_dims`, which count within one slice. Its others choose a vector of indices.
    """

    window_dims: Sequence[int]
    dropped_dims: Sequence[int]
    """Of the whole. A slice has one element along each."""
    batching_dims: Sequence[int]
    index_batching_dims: Sequence[int]
    indexed_dims: Sequence[int]
    """For each entry of a vector of indices, the dimension of the whole whose start it gives."""
    index_vector_dim: int

    def spanned_dims(self, whole: SSAValue) -> list[int]:
        """The dimensions of the whole that the `window_dims` run along."""
        return [d for d in range(rank_of(whole)) if d not in (*self.dropped_dims, *self.batching_dims)]

    def _in_indices(self, at: Sequence[Term], entry: int) -> list[Size]:
        place: list[Size] = [i for d, i in enumerate(at) if d not in self.window_dims]
        place.insert(self.index_vector_dim, entry)
        return place

    def starts(self, b: Lowering, indices: SSAValue, at: Sequence[Term]) -> dict[int, Term]:
        """By dimension of the whole, for the slice that the position `at` is in."""
        places = (self._in_indices(at, entry)[: rank_of(indices)] for entry in range(len(self.indexed_dims)))
        entries = (typed_like(b.extract(indices, *place), self._original(b)) for place in places)
        return dict(zip(self.indexed_dims, map(b.as_index, entries)))

    def offsets(self, whole: SSAValue, at: Sequence[Term]) -> list[Size]:
        """For each dimension of the whole, what the position `at` adds to the start."""
        within = dict(zip(self.spanned_dims(whole), (at[d] for d in self.window_dims)))
        batch = dict(zip(self.batching_dims, (self._in_indices(at, 0)[d] for d in self.index_batching_dims)))
        return [(within | batch).get(d, 0) for d in range(rank_of(whole))]

    @staticmethod
    def _original(b: Lowering) -> SSAValue:
        return b.op.operands[len(b.op.results)]


@pattern
def gather_to_generic(
    op: stablehlo.GatherOp | stablehlo.DynamicGatherOp, adaptor: OpAdaptor, rewriter: Rewriter
) -> None:
    """No indexing map can depend on data, so the body works out where each element lies, and extracts it.

    A slice that would stick out is moved back in.
    """
    b, whole, indices = Lowering(op, rewriter), adaptor.operand, adaptor.start_indices
    slices = Slices(*astuple(op.setting("dimension_numbers")))
    extents = b.integers(op.operands[2]) if op.operands[2:] else op.setting("slice_sizes")
    sizes = [size for d, size in enumerate(b.sizes(indices)) if d != slices.index_vector_dim]
    for position, d in zip(slices.window_dims, slices.spanned_dims(whole)):
        sizes.insert(position, extents[d])
    limits = b.sizes(whole)

    def element() -> Term:
        at = [b.position(d) for d in range(len(sizes))]
        starts = {
            d: clamped(start, extents[d], limits[d]) for d, start in slices.starts(b, indices, at).items()
        }
        return b.extract(whole, *(plus(starts.get(d, 0), x) for d, x in enumerate(slices.offsets(whole, at))))

    b.finish(b.map([], b.declared_sizes(sizes), element_of(whole), element))


@pattern
def index_select_to_generic(op: stablehlo.TorchIndexSelectOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """A gather along one dimension, which the dimensions of the indices take the place of."""
    b, whole, indices = Lowering(op, rewriter), adaptor.operand, adaptor.index
    d, batch = op.setting("dim") % rank_of(whole), op.setting("batch_dims")
    batch += rank_of(indices) if batch < 0 else 0
    limits = b.sizes(whole)
    sizes, stop = limits[:d] + b.sizes(indices)[batch:] + limits[d + 1 :], d + rank_of(indices) - batch

    def element() -> Term:
        at = [b.position(loop) for loop in range(len(sizes))]
        chosen = b.as_index(typed_like(b.extract(indices, *at[:batch], *at[d:stop]), op.index))
        return b.extract(whole, *at[:d], clamped(chosen, 1, limits[d]), *at[stop:])

    b.finish(b.map([], sizes, element_of(whole), element))


def _all(b: Lowering, conditions: Sequence[Term]) -> Term:
    return reduce(and_, conditions) if conditions else b.constant(1, i1)


def _is_within(position: Term, size: Size) -> Term:
    """As an unsigned number, a negative position is too large."""
    return position.compare("ult", size)


@pattern
def scatter_to_loops(op: stablehlo.ScatterOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """Updates may land on one element, so they go one after another, in loops that pass the tensors on.

    The region combines the old element with the update. An update that falls outside is dropped.
    """
    b, body = Lowering(op, rewriter), op.update_computation.block
    require_plain_body(body)
    slices = Slices(*astuple(op.setting("scatter_dimension_numbers")))
    indices, updates, limits = adaptor.scatter_indices, adaptor.updates, b.sizes(adaptor.inputs[0])

    def update(at: list[Term], *wholes: SSAValue) -> Sequence[SSAValue]:
        starts = slices.starts(b, indices, at)
        place = [plus(starts.get(d, 0), x) for d, x in enumerate(slices.offsets(wholes[0], at))]

        def combined() -> list[SSAValue]:
            old = [typed_like(b.extract(whole, *place), result) for whole, result in zip(wholes, op.results)]
            new = [typed_like(b.extract(x, *at), original) for x, original in zip(updates, op.updates)]
            return [
                b.with_element(whole, x, *place) for whole, x in zip(wholes, on_scalars(b, body, *old, *new))
            ]

        return b.branch(_all(b, [_is_within(place[d], limits[d]) for d in starts]), combined, lambda: wholes)

    kinds = zip(adaptor.inputs, map(element_of, op.inputs), map(element_of, op.results))
    b.finish(*b.loop_nest(b.sizes(updates[0]), update, [converted_tensor(b, *kind) for kind in kinds]))


def _selected(b: Lowering, source: SSAValue, at: Sequence[Term]) -> list[Term]:
    """Whether the window at this position has an element outside the padding, and where the selected one is."""
    op, window, limits = b.op, b.op.window, b.sizes(source)
    corner = [plus(times(i, stride), -low) for i, stride, (low, _) in zip(at, window.strides, window.padding)]

    def consider(offsets: list[Term], *best: SSAValue) -> Sequence[SSAValue]:
        found, value, *place = map(b.term, best)
        here = [start + offset for start, offset in zip(corner, offsets)]

        def better() -> list[Term]:
            x = b.extract(source, *here)
            (keeps,) = on_scalars(
                b, op.select.block, typed_like(value, op.operand), typed_like(x, op.operand)
            )
            stays = found & keeps
            return [found.like(1), *(stays.select(old, new) for old, new in zip([value, *place], [x, *here]))]

        inside = [_is_within(i, size) for i, size, pair in zip(here, limits, window.padding) if any(pair)]
        return b.branch(_all(b, inside), better, lambda: best) if inside else [x.value for x in better()]

    nothing = [b.constant(0, i1), b.constant(0, element_of(source)), *corner]
    found, _, *place = b.loop_nest(op.setting("window_dimensions") or [1] * len(at), consider, nothing)
    return [b.term(x) for x in (found, *place)]


@pattern
def select_and_scatter_to_loops(
    op: stablehlo.SelectAndScatterOp, adaptor: OpAdaptor, rewriter: Rewriter
) -> None:
    """The gradient of a max pool. In each window, one region selects an element, and the other adds to its place."""
    b = Lowering(op, rewriter)
    for region in op.regions:
        require_plain_body(region.block)

    def scatter(at: list[Term], whole: SSAValue) -> list[SSAValue]:
        found, *place = _selected(b, adaptor.operand, at)

        def combined() -> SSAValue:
            old, new = (
                typed_like(b.extract(whole, *place), op.result),
                typed_like(b.extract(source, *at), op.source),
            )
            return b.with_element(whole, on_scalars(b, op.scatter.block, old, new)[0], *place)

        return [b.choose(found, combined, lambda: whole)]

    source, start = adaptor.source, converted(b.scalar(op.init_value), element_of(op.result))
    b.finish(*b.loop_nest(b.sizes(source), scatter, [b.filled(b.sizes(adaptor.operand), start)]))


PATTERNS = [gather_to_generic, index_select_to_generic, scatter_to_loops, select_and_scatter_to_loops]
