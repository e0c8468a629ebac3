"""The ops that one nest of vector loops takes the place of, and where that nest reads and writes."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any, cast

from xdsl.dialects import memref, tensor
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap
from xdsl.rewriter import InsertPoint

from mlirnb.dialects import linalg
from mlirnb.ir.elements import integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import (
    DYNAMIC,
    bit_width,
    dtype_of,
    element_of,
    has_identity_layout,
    is_memref,
    is_scalar,
    is_static,
    is_tensor,
    is_unsigned,
    rank_of,
    shape_of,
    strides_of,
)
from mlirnb.passes.bufferize.bridges import Bufferizer, buffer_type
from mlirnb.passes.bufferize.ownership import bridge_of, may_overwrite
from mlirnb.passes.building import Size
from mlirnb.passes.optimize.generics import (
    View,
    border_constant,
    elementwise,
    in_terms_of,
    is_permutation,
    is_projection,
    loops_in,
    loops_through,
    only_user,
    padding_value,
    size_of,
)
from mlirnb.passes.optimize.noalias import promise, promises_for
from mlirnb.passes.optimize.vectorize.lanes import At, Emitter, Lanes, Stage, is_contiguous, panel_width
from mlirnb.rewrite import NoMatch, Rewriter

DIVISIONS = ("divsi", "divui", "remsi", "remui", "ipowi")


def require_vectorizable(view: View) -> None:
    if len(view.outputs) != 1 or not is_projection(view.maps[-1]):
        raise NoMatch("it must have one output, indexed by plain loops")
    if 0 in view.loop_sizes():
        raise NoMatch("it has no iterations")
    for argument, operand in zip(view.body.args, view.operands):
        dtype, is_array = dtype_of(operand), is_tensor(operand) or is_memref(operand)
        is_plain = is_scalar(argument) and not is_unsigned(argument)
        if dtype is None or not is_plain or (is_array and bit_width(operand) != 8 * dtype.itemsize):
            raise NoMatch(f"vectors of {argument.type} do not lie in memory as its elements do")
    for op in list(view.body.ops)[:-1]:
        is_arithmetic = op.name.startswith(("arith.", "math.")) and all(
            map(is_scalar, (*op.operands, *op.results))
        )
        if not (is_arithmetic and dtype_of(op.results[0]) is not None) and not isinstance(op, linalg.IndexOp):
            raise NoMatch(f"its body holds a {op.name}, which has no vector form")
        if op.name.endswith(DIVISIONS) and DYNAMIC in view.loop_sizes():
            raise NoMatch(f"the unused lanes of a dynamic size could make {op.name} fail")


def _stage(view: View, loops: Sequence[AffineExpr], count: int) -> Stage:
    return Stage(view, view.operands, [in_terms_of(map_, loops, count) for map_ in view.maps], loops)


@dataclass
class Group:
    """An op, and on tensors its neighbours, whose results then never go to memory.

    `start` gives the first values of a reduction, such as a bias. `finish` is the elementwise op that follows
    it, and `pad` adds a border to the result. Making a group changes nothing: `bufferize` is the first edit.
    """

    main: Stage
    start: Stage | None = None
    finish: Stage | None = None
    pad: Any = None

    @staticmethod
    def of(view: View, lane: int | None = None) -> Group:
        """With `lane`, a loop of the output, a `finish` is sought too."""
        count, group = (
            len(view.iterators),
            Group(_stage(view, AffineMap.identity(len(view.iterators)).results, len(view.iterators))),
        )
        if not view.op.results:
            return group
        reduces, initial, result = not is_permutation(view.maps[-1]), view.outputs[0], view.op.results[0]

        def neighbour(op: Any, shared: SSAValue) -> Stage | None:
            with suppress(NoMatch):
                require_vectorizable(other := elementwise(op))
                maps = {m for x, m in zip((*other.inputs, op.results[0]), other.maps) if x is shared}
                if len(maps) == 1 and is_permutation(own := maps.pop()) and op.parent is view.op.parent:
                    stage = _stage(other, loops_through(own, view.maps[-1]), count)
                    is_plain = lane is None or all(
                        is_contiguous(*x, lane) for x in zip(stage.operands, stage.maps)
                    )
                    return (
                        stage
                        if is_plain and not any(panel_width(m, d) for m in stage.maps for d in range(count))
                        else None
                    )
            return None

        user = only_user(result) if reduces and lane is not None else None
        group.finish = neighbour(user, result) if user and result is not user.operands[-1] else None
        is_also_read = initial in (*view.inputs, *group.last.view.inputs)
        if reduces and not is_also_read and _is_cheap_or_own(initial):
            group.start = neighbour(initial.owner, initial)
        last = group.last.view.op
        user = only_user(last.results[0])
        is_border = (
            user
            and padding_value(user)
            and min(_borders(user), default=-1) >= 0
            and user.parent is last.parent
        )
        group.pad = user if is_border and not is_read_unpadded(user) else None
        return group

    @property
    def last(self) -> Stage:
        return self.finish or self.main

    def bufferize(self, rewriter: Rewriter) -> Emitter:
        """Gives every stage buffers, finds the loops' `sizes`, and chooses the `destination`."""
        promise(promises_for(self.main.view, rewriter), rewriter)
        self._replaced = self.pad or self.last.view.op
        reusable = self._reusable(rewriter)
        rewriter.insertion_point = InsertPoint.before(self._replaced)
        b = self._b = Bufferizer(self._replaced, rewriter)
        self.sizes, self._emitter = self._checked_sizes(), Emitter(b)
        self.start, self.finish = (stage and self._on_buffers(stage) for stage in (self.start, self.finish))
        self.main, out = self._on_buffers(self.main), self.last.view.outputs[0]
        shape = [self.sizes[loop] for loop in loops_in(self.last.maps[-1])]
        if self.pad:
            self._whole = b.allocate(shape_of(self.pad.result), element_of(out), "padded")
            self._fill_border()
            self.destination = b.slice(self._whole, integers(self.pad, "static_low"), shape)
        elif is_memref(out):
            self.destination = out
        else:
            static = [
                size if declared == DYNAMIC else declared for size, declared in zip(shape, shape_of(out))
            ]
            self._whole = self.destination = (
                b.read(reusable) if reusable else b.allocate(static, element_of(out))
            )
        return self._emitter

    def _stages(self) -> list[Stage]:
        return [stage for stage in (self.main, self.start, self.finish) if stage]

    def _is_internal(self, value: SSAValue) -> bool:
        makers = [self.start, self.finish and self.main]
        return any(stage and stage.view.op is value.owner for stage in makers)

    def _reusable(self, rewriter: Rewriter) -> SSAValue | None:
        """A tensor that nothing needs afterwards, whose elements are each read just before they would be replaced."""
        out, map_ = self.last.view.outputs[0], self.last.maps[-1]
        for stage in self._stages():
            reads_once = stage is not self.main or is_permutation(map_)
            for argument, x, own in list(zip(stage.view.body.args, stage.operands, stage.maps))[
                0 if reads_once else -1 :
            ]:
                is_alike = is_tensor(x) and x.type == out.type and own == map_ and argument.first_use
                stays = stage is self.start and not stage.view.op.results[0].has_one_use()
                if is_alike and not stays and may_overwrite(x, stage.view.op, rewriter):
                    return x if has_identity_layout(cast(Any, bridge_of(x)).memref) else None
        return None

    def _checked_sizes(self) -> list[Size]:
        b, sizes = self._b, []
        for loop in range(len(self.main.loops)):
            places = dict.fromkeys(
                (x, d)
                for stage in self._stages()
                for x, map_ in zip(stage.operands, stage.maps)
                for d, subscript in enumerate(map_.results)
                if subscript == AffineDimExpr(loop) and not self._is_internal(x)
            )
            message = f"the operands differ in the size of loop d{loop}"
            sizes.append(
                reduce(
                    lambda a, c, text=message: b.require_equal(a, c, text), (size_of(b, *x) for x in places)
                )
            )
        return sizes

    def _on_buffers(self, stage: Stage) -> Stage:
        is_read = [*(x.first_use for x in stage.view.body.args[:-1]), _needs_old_output(stage.view)]
        needed = (
            read and is_tensor(x) and not self._is_internal(x) for read, x in zip(is_read, stage.operands)
        )
        operands = [self._read(x) if is_needed else x for x, is_needed in zip(stage.operands, needed)]
        return Stage(stage.view, operands, stage.maps, stage.loops)

    def _read(self, value: SSAValue) -> SSAValue:
        """Reads a slice in place, and copies only what has no contiguous rows."""
        b, maker = self._b, cast(Any, value.owner)
        if is_read_unpadded(maker) and (padding := padding_value(maker)):
            buffer = self._read(maker.source)
            self._emitter.paddings[buffer] = border_constant(b, padding).value
            return buffer
        is_slice = (
            isinstance(maker, tensor.ExtractSliceOp) and len(maker.operands) == 1 and is_static(maker.source)
        )
        if (
            is_slice
            and rank_of(maker.source) == rank_of(value)
            and set(integers(maker, "static_strides")) == {1}
        ):
            return b.slice(self._read(maker.source), integers(maker, "static_offsets"), shape_of(value))
        buffer = b.read(value)
        return buffer if not rank_of(buffer) or (strides_of(buffer) or [0])[-1] == 1 else b.copy(buffer)

    def _fill_border(self) -> None:
        b, low, inner = self._b, integers(self.pad, "static_low"), shape_of(self.pad.source)
        shape, value = shape_of(self._whole), cast(Any, padding_value(self.pad))
        border = border_constant(b, value).value
        depth = max((d + 1 for d in range(len(shape)) if shape[d] != inner[d]), default=0)

        def fill(*at: Any) -> None:
            if len(at) == len(shape):
                b.insert(memref.StoreOp.get(border, self._whole, b.indices(at)))
            else:
                b.loop(
                    0,
                    shape[len(at)],
                    1,
                    lambda i: (unless_inside if len(at) + 1 == depth < len(shape) else fill)(*at, i),
                )

        def unless_inside(*at: Any) -> None:
            outside = reduce(
                or_, ((i < start) | (i >= start + size) for i, start, size in zip(at, low, inner))
            )
            b.when(outside, lambda: fill(*at))

        if depth:
            fill()

    def initial(self, lanes: Lanes, at: At) -> SSAValue:
        """What a reduction starts from."""
        if self.start:
            return lanes.spread(lanes.compute(self.start, at))
        if not _needs_old_output(self.main.view):
            return self._b.constant(0, lanes.type_for(self.main.view.outputs[0])).value
        return lanes.spread(lanes.load(self.main.operands[-1], self.main.maps[-1], at))

    def store(self, lanes: Lanes, at: At, value: SSAValue) -> None:
        """Of the main op's result."""
        if self.finish:
            pairs = zip(self.finish.view.body.args, self.finish.operands)
            value = lanes.compute(
                self.finish, at, {argument: value for argument, x in pairs if self._is_internal(x)}
            )
        lanes.store(value, self.destination, self.last.maps[-1], at)

    def replace(self) -> None:
        b, ops = self._b, [stage.view.op for stage in (self.finish, self.main, self.start) if stage]
        makers: dict[Any, None] = dict.fromkeys(x.owner for op in ops for x in op.operands if is_tensor(x))
        b.rewriter.absorb(*ops, *filter(None, [self.pad]))
        b.finish(
            *([b.cast(self._whole, buffer_type(self._replaced.results[0]))] if self._replaced.results else [])
        )
        for op in (*ops, *makers):
            is_ours = (
                op in ops
                or isinstance(op, tensor.EmptyOp | tensor.PadOp)
                or (isinstance(op, Operation) and bridge_of(op.results[0]))
            )
            if is_ours and op.parent and not any(result.first_use for result in op.results):
                b.rewriter.erase(op)


def _needs_old_output(view: View) -> bool:
    """If the body does not read it, a reduction of no iterations still leaves it as it was."""
    reduced = (size for loop, size in enumerate(view.loop_sizes()) if loop not in loops_in(view.maps[-1]))
    return bool(view.body.args[-1].first_use) or DYNAMIC in reduced


def _borders(pad: Operation) -> tuple[int, ...]:
    return *integers(pad, "static_low"), *integers(pad, "static_high")


def is_read_unpadded(pad: Any) -> bool:
    """Whether it only lengthens rows, for a copy that reads them in vectors. Masked loads can do that on the way."""
    user = padding_value(pad) and only_user(pad.result)
    if not isinstance(user, linalg.GenericOp) or any(_borders(pad)[:-1]) or len(user.operands) != 2:
        return False
    view = View.of(user)
    lane = loops_in(view.maps[1])[-1:] if is_permutation(view.maps[1]) and is_static(user.operands[1]) else []
    is_copy = view.yielded[0] is view.body.args[0] and view.inputs[0] is pad.result and lane
    return bool(
        is_copy
        and lane[0] in view.maps[0].results[-1].used_dims()
        and is_contiguous(pad.result, view.maps[0], lane[0])
        and view.loop_sizes()[lane[0]] >= 4
    )


def _is_cheap_or_own(initial: SSAValue) -> bool:
    """One fill may start several reductions."""
    maker = initial.owner
    return initial.has_one_use() or (
        isinstance(maker, linalg.StructuredOp) and len(View.of(maker).body.ops) <= 2
    )


def strided_operand(view: View, loop: int) -> str | None:
    """The name of an operand whose elements along `loop` are not next to each other."""
    reads = zip(view.body.args, view.operands, view.maps)
    used = ((operand, map_) for x, operand, map_ in reads if x.first_use or x is view.body.args[-1])
    return next((name_of(x) for x, map_ in used if not is_contiguous(x, map_, loop)), None)
