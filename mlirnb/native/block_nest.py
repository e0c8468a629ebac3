"""A loop of branches as a nest by itself. The interpreter hands it over at its header, and goes on at an exit."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

from xdsl.dialects.builtin import i64
from xdsl.ir import Attribute, Block, BlockArgument, Operation, SSAValue

from mlirnb.analysis.block_loops import BlockLoop
from mlirnb.analysis.counted_loops import constant_start
from mlirnb.dialects.llvm.types import is_aggregate, is_pointer
from mlirnb.ir.labels import stand_in
from mlirnb.ir.types import is_memref
from mlirnb.native.buffers import Address, Allocation
from mlirnb.native.emitters.branches import BlockWriter
from mlirnb.native.held import Held, Number, held, hold, member_types
from mlirnb.native.limits import NotNative
from mlirnb.native.nest import Nest, fetch
from mlirnb.native.options import KernelOptions
from mlirnb.native.parameters import KernelParameter
from mlirnb.native.writer import INVARIANT_OPS, Writer, emits, users_of
from mlirnb.reference.interpreter import Frame, Jump
from mlirnb.reference.llvm.pointers import NULL
from mlirnb.reference.llvm.values import poisoned


def _exits(loop: BlockLoop) -> list[Block]:
    return list(dict.fromkeys(edge.target for edge in loop.exits))


def _runs_after(loop: BlockLoop, user: Operation) -> bool:
    block = user.parent
    while block is not None and block.parent is not loop.header.parent:
        block = block.parent_block()
    return block in loop.edges_to and block not in loop.blocks


def _used_after(loop: BlockLoop) -> list[SSAValue]:
    made = (x for block in loop.blocks for x in (*block.args, *(x for op in block.ops for x in op.results)))
    return [x for x in made if any(_runs_after(loop, user) for user in users_of(x))]


def _is_fetched(value: SSAValue) -> bool:
    return isinstance(value.owner, Operation) and value.owner.name in INVARIANT_OPS


def _given_back(loop: BlockLoop) -> list[SSAValue]:
    """The arguments of each exit, and then the values that are used without being passed."""
    passed = [argument for block in _exits(loop) for argument in block.args]
    return [*passed, *(x for x in _used_after(loop) if not _is_fetched(x))]


def _outputs_for(value: SSAValue) -> Iterator[SSAValue]:
    """A kernel gives only numbers."""
    if is_aggregate(value):
        yield from (x for type_ in member_types(value.type) for x in _outputs_for(stand_in(type_, value)))
    elif not is_memref(value):
        yield stand_in(i64 if is_pointer(value) else value.type, value)


def _numbers_in(w: Writer, given: SSAValue | Held) -> Iterator[Number]:
    """One for each of those outputs. The memory that it refers to is noted in `w.passed_through`."""
    if isinstance(thing := held(w, given), Number):
        yield thing
    elif isinstance(thing, tuple):
        yield from (number for member in thing for number in _numbers_in(w, member))
    elif isinstance(thing, Address):
        if isinstance(thing.root, Allocation) or thing.lanes:
            raise NotNative("a loop gives a pointer to memory of its own, or a vector of pointers")
        w.passed_through.append(thing.root)
        yield Number(thing.offset.text)
    elif (
        not thing.base and isinstance(thing.origin, KernelParameter) and thing == w.buffer(thing.origin.value)
    ):
        w.passed_through.append(thing.origin.value)
    else:
        raise NotNative("a loop gives a buffer as its result")


def _first_value(w: Writer, loop: BlockLoop, argument: BlockArgument) -> Held:
    if (number := constant_start(loop, argument)) is not None:
        return Number(*w.constant(argument, number, w.type_name(argument)))
    return held(w, loop.initial[argument.index])


@emits(BlockLoop.name)
def block_loop(w: Writer, loop: BlockLoop) -> None:
    blocks, exits = BlockWriter(w, [loop]), _exits(loop)
    blocks.write([_first_value(w, loop, argument) for argument in loop.header.args])
    taken = "0"
    for position, block in enumerate(exits[1:], 1):
        taken = w.temporary(
            "exit", f"select({blocks.variable} == {blocks.numbers[block]}, {position}, {taken})"
        )
    things = [thing for block in exits for thing in blocks.arguments[block]]
    things += [held(w, value) for value in _given_back(loop)[len(things) :]]
    numbers = [x for thing in things for x in _numbers_in(w, thing)]
    for output, number in zip(w.outputs, [*numbers, Number(taken)]):
        hold(w, output, number)


class BlockNest(Nest):
    def __init__(self, loop: BlockLoop, options: KernelOptions) -> None:
        self._exits, self._given_back = _exits(loop), _given_back(loop)
        self._fetched = list(filter(_is_fetched, _used_after(loop)))
        outputs = (output for value in self._given_back for output in _outputs_for(value))
        super().__init__([loop], [*outputs, *[stand_in(i64, "exit")] * (len(self._exits) > 1)], options)

    def _look_up(self, frame: Frame, value: SSAValue | None) -> Any:
        if value is None:
            return NULL
        whole, parts = self.parts.whole_of(value), frame.interpreter.new_frame()
        parts[whole] = fetch(frame, whole)
        return self.parts.look_up(parts, value)

    def results(self, frame: Frame, outputs: Sequence[Any]) -> Sequence[Any]:
        """The branch by which the loop was left. What is used after it goes into the frame."""
        numbers, memories = iter(outputs), map(self._look_up, repeat(frame), self.fast.writer.passed_through)

        def put_together(type_: Attribute) -> Any:
            if is_aggregate(type_):
                return tuple(map(put_together, member_types(type_)))
            if is_pointer(type_):
                return poisoned(frame, next(memories) + int(offset := next(numbers)), frame.undefined(offset))
            return next(memories if is_memref(type_) else numbers)

        found = {x: put_together(x.type) for x in self._given_back}
        frame.branches_on(taken := next(numbers, 0))
        block = self._exits[int(taken)]
        for value in self._fetched:
            fetch(frame, value)
        for value, thing in found.items():
            if value.owner not in self._exits:
                frame[value] = thing
        return [Jump(block, [found[argument] for argument in block.args])]
