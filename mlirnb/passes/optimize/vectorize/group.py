"""The ops that one nest of vector loops takes the place of, and where that nest reads and writes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

from xdsl.dialects import tensor
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.aliasing import is_bridge
from mlirnb.analysis.indexing_maps import in_terms_of, is_permutation, loops_in, loops_through, reduced_loops
from mlirnb.analysis.noalias import independence_of_iterations
from mlirnb.analysis.ownership import bridge_of, may_overwrite
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.elements import integers
from mlirnb.ir.types import (
    DYNAMIC,
    element_of,
    has_identity_layout,
    is_memref,
    is_static,
    is_tensor,
    rank_of,
    shape_of,
)
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type
from mlirnb.passes.building import Size
from mlirnb.passes.optimize.vectorize.lanes import (
    Lanes,
    Stage,
    has_contiguous_rows,
    is_contiguous,
    panel_width,
)
from mlirnb.passes.optimize.vectorize.legality import require_vectorizable
from mlirnb.passes.optimize.vectorize.nests import At, NestEmitter
from mlirnb.passes.optimize.vectorize.padding import fill_border, is_read_unpadded, pad_after
from mlirnb.passes.structured.generics import copy_of_constant, elementwise, only_user, padding_value, size_of
from mlirnb.passes.structured.ordering import rely_on
from mlirnb.rewrite import NoMatch, Rewriter


def _stage(structured: Structured, loops: Sequence[AffineExpr], count: int) -> Stage:
    return Stage(
        structured, structured.operands, [in_terms_of(map_, loops, count) for map_ in structured.maps], loops
    )


def _neighbour(main: Structured, op: object, shared: SSAValue, lane: int | None) -> Stage | None:
    """`op` in the loops of `main`, if it can join them. The two have the tensor `shared` in common."""
    try:
        other = elementwise(op)
        require_vectorizable(other)
    except NoMatch:
        return None
    maps = {map_ for x, map_ in zip((*other.inputs, *other.op.results), other.maps) if x is shared}
    if len(maps) != 1 or other.op.parent is not main.op.parent:
        return None
    (shared_map,) = maps
    if not is_permutation(shared_map):
        return None
    count = len(main.iterators)
    stage = _stage(other, loops_through(shared_map, main.maps[-1]), count)
    is_strided = lane is not None and not all(
        is_contiguous(x, map_, lane) for x, map_ in zip(stage.operands, stage.maps)
    )
    is_packed = any(panel_width(map_, loop) for map_ in stage.maps for loop in range(count))
    return None if is_strided or is_packed else stage


@dataclass
class FusionGroup:
    """An op, and on tensors its neighbours, whose results then never go to memory.

    `start` gives the first values of a reduction, such as a bias. `finish` is the elementwise op that follows
    it, and `pad` adds a border to the result. Making a group changes nothing: `bufferize` is the first edit.
    """

    main: Stage
    start: Stage | None = None
    finish: Stage | None = None
    pad: tensor.PadOp | None = None

    @staticmethod
    def of(structured: Structured, lane: int | None = None) -> FusionGroup:
        """With `lane`, a loop of the output, a `finish` is sought too."""
        count = len(structured.iterators)
        group = FusionGroup(_stage(structured, AffineMap.identity(count).results, count))
        if not structured.op.results:
            return group
        if not is_permutation(structured.maps[-1]):  # It reduces.
            initial, result = structured.outputs[0], structured.op.results[0]
            user = only_user(result)
            if lane is not None and user and result is not user.operands[-1]:
                group.finish = _neighbour(structured, user, result, lane)
            is_also_read = initial in (*structured.inputs, *group.last.structured.inputs)
            if not is_also_read and _is_cheap_or_own(initial):
                group.start = _neighbour(structured, initial.owner, initial, lane)
        group.pad = pad_after(group.last.structured.op)
        return group

    @property
    def last(self) -> Stage:
        return self.finish or self.main

    def bufferize(self, rewriter: Rewriter) -> NestEmitter:
        """Gives every stage buffers, finds the loops' `sizes`, and chooses the `destination`."""
        rely_on(independence_of_iterations(self.main.structured, rewriter), rewriter)
        self._replaced = self.pad or self.last.structured.op
        reusable = self._reusable(rewriter)
        rewriter.insertion_point = InsertPoint.before(self._replaced)
        self._b = Bufferizer(self._replaced, rewriter)
        self._emitter = NestEmitter(self._b)
        self.sizes = [self._checked_size(loop) for loop in range(len(self.main.loops))]
        if self.start:
            self.start = self._on_buffers(self.start)
        if self.finish:
            self.finish = self._on_buffers(self.finish)
        self.main = self._on_buffers(self.main)
        self._whole, self.destination = self._result_buffers(reusable)
        return self._emitter

    def _result_buffers(self, reusable: SSAValue | None) -> tuple[SSAValue, SSAValue]:
        """The buffer of the group's result, and the part of it that the loops write."""
        b, output = self._b, self.last.structured.outputs[0]
        sizes = [self.sizes[loop] for loop in loops_in(self.last.maps[-1])]
        if self.pad:
            whole = b.allocate(shape_of(self.pad.result), element_of(output), "padded")
            fill_border(b, self.pad, whole)
            return whole, b.slice(whole, integers(self.pad, "static_low"), sizes)
        if is_memref(output):
            whole = output
        elif reusable:
            whole = b.read(reusable)
        else:
            shape = [
                size if declared == DYNAMIC else declared for size, declared in zip(sizes, shape_of(output))
            ]
            whole = b.allocate(shape, element_of(output))
        return whole, whole

    def _stages(self) -> list[Stage]:
        return [stage for stage in (self.main, self.start, self.finish) if stage]

    def _is_internal(self, value: SSAValue) -> bool:
        """Whether one stage hands it to the next."""
        if self.start and value.owner is self.start.structured.op:
            return True
        return self.finish is not None and value.owner is self.main.structured.op

    def _reusable(self, rewriter: Rewriter) -> SSAValue | None:
        """A tensor that nothing needs afterwards, whose elements are each read just before they would be replaced."""
        output, output_map = self.last.structured.outputs[0], self.last.maps[-1]
        for stage in self._stages():
            op = stage.structured.op
            if stage is self.start and not op.results[0].has_one_use():
                continue  # The op stays, and still needs its operands.
            reads = list(zip(stage.structured.body.args, stage.operands, stage.maps))
            if stage is self.main and not is_permutation(output_map):
                reads = reads[-1:]  # A reduction reads only its output once.
            for argument, x, map_ in reads:
                is_alike = is_tensor(x) and x.type == output.type and map_ == output_map
                if is_alike and argument.first_use and may_overwrite(x, op, rewriter.precedes):
                    bridge = bridge_of(x)
                    return x if bridge and has_identity_layout(bridge.memref) else None
        return None

    def _checked_size(self, loop: int) -> Size:
        """Where several operands give it, they are checked to agree."""
        places = dict.fromkeys(
            (x, d)
            for stage in self._stages()
            for x, map_ in zip(stage.operands, stage.maps)
            for d, subscript in enumerate(map_.results)
            if subscript == AffineDimExpr(loop) and not self._is_internal(x)
        )
        b = self._b
        first, *others = places
        size = size_of(b, *first)
        for x, d in others:
            size = b.require_equal(size, size_of(b, x, d), f"the operands differ in the size of loop d{loop}")
        return size

    def _on_buffers(self, stage: Stage) -> Stage:
        *inputs, _ = stage.structured.body.args
        are_read = [*(x.first_use is not None for x in inputs), _needs_old_output(stage.structured)]
        operands = [
            self._read(x) if is_read and is_tensor(x) and not self._is_internal(x) else x
            for x, is_read in zip(stage.operands, are_read)
        ]
        return Stage(stage.structured, operands, stage.maps, stage.loops)

    def _read(self, value: SSAValue) -> SSAValue:
        """Reads a slice in place, and copies only what has no contiguous rows."""
        b, maker = self._b, cast(Any, value.owner)
        padding = padding_value(maker)
        if padding and is_read_unpadded(maker):
            buffer = self._read(maker.source)
            self._emitter.paddings[buffer] = copy_of_constant(b, padding).value
            return buffer
        if _is_plain_slice(maker):
            return b.slice(self._read(maker.source), integers(maker, "static_offsets"), shape_of(value))
        buffer = b.read(value)
        return buffer if rank_of(buffer) == 0 or has_contiguous_rows(buffer) else b.copy(buffer)

    def initial(self, lanes: Lanes, at: At) -> SSAValue:
        """What a reduction starts from."""
        if self.start:
            return lanes.broadcast(lanes.compute(self.start, at))
        if not _needs_old_output(self.main.structured):
            return self._b.constant(0, lanes.type_for(self.main.structured.outputs[0])).value
        return lanes.broadcast(lanes.load(self.main.operands[-1], self.main.maps[-1], at))

    def store(self, lanes: Lanes, at: At, value: SSAValue) -> None:
        """Of the main op's result."""
        if self.finish:
            pairs = zip(self.finish.structured.body.args, self.finish.operands)
            given: dict[SSAValue, SSAValue] = {
                argument: value for argument, x in pairs if self._is_internal(x)
            }
            value = lanes.compute(self.finish, at, given)
        lanes.store(value, self.destination, self.last.maps[-1], at)

    def replace(self) -> None:
        """Replaces the last op, and erases what only the group used."""
        b = self._b
        ops = [stage.structured.op for stage in (self.finish, self.main, self.start) if stage]
        makers = dict.fromkeys(x.owner for op in ops for x in op.operands if is_tensor(x))
        b.rewriter.absorb(*ops)
        if self.pad:
            b.rewriter.absorb(self.pad)
        b.finish(*(b.cast(self._whole, buffer_type(result)) for result in self._replaced.results))
        for op in (*ops, *makers):
            if not isinstance(op, Operation) or op.parent is None:
                continue
            only_serves = op in ops or isinstance(op, tensor.EmptyOp | tensor.PadOp) or is_bridge(op)
            if only_serves and not any(result.first_use for result in op.results):
                b.rewriter.erase(op)


def _is_plain_slice(op: object) -> bool:
    """Static, with strides of 1, and of the same rank as its source."""
    if not isinstance(op, tensor.ExtractSliceOp) or len(op.operands) > 1 or not is_static(op.source):
        return False
    return rank_of(op.source) == rank_of(op.result) and set(integers(op, "static_strides")) == {1}


def _needs_old_output(structured: Structured) -> bool:
    """If the body does not read it, a reduction of no iterations still leaves it as it was."""
    sizes = structured.loop_sizes()
    may_be_empty = any(sizes[loop] == DYNAMIC for loop in reduced_loops(structured))
    return structured.body.args[-1].first_use is not None or may_be_empty


def _is_cheap_or_own(initial: SSAValue) -> bool:
    """One fill may start several reductions."""
    maker = initial.owner
    return initial.has_one_use() or (
        isinstance(maker, linalg.StructuredOp) and len(Structured.of(maker).body.ops) <= 2
    )
