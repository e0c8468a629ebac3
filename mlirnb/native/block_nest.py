"""A loop of branches as a nest by itself. The interpreter hands it over at its header, and goes on at an exit."""

from collections.abc import Iterator, Sequence
from typing import Any

from xdsl.dialects.builtin import i64
from xdsl.ir import Block, BlockArgument, Operation, SSAValue

from mlirnb.analysis.block_loops import BlockLoop
from mlirnb.analysis.counted_loops import constant_start
from mlirnb.ir.labels import stand_in
from mlirnb.ir.types import is_memref
from mlirnb.native.emitters.branches import BlockWriter
from mlirnb.native.held import Held, Number, held, hold
from mlirnb.native.limits import NotNative
from mlirnb.native.nest import Nest, fetch
from mlirnb.native.options import KernelOptions
from mlirnb.native.parameters import KernelParameter
from mlirnb.native.writer import INVARIANT_OPS, Writer, emits, users_of
from mlirnb.reference.interpreter import Frame, Jump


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
    if not is_memref(value):
        yield stand_in(value.type, value)


def _numbers_in(w: Writer, thing: Held) -> Iterator[Number]:
    """One for each of those outputs. The memory that it refers to is noted in `w.passed_through`."""
    if isinstance(thing, Number):
        yield thing
    elif isinstance(thing.origin, KernelParameter) and thing == w.buffer(thing.origin.value):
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

    def results(self, frame: Frame, outputs: Sequence[Any]) -> Sequence[Any]:
        """The branch by which the loop was left. What is used after it goes into the frame."""
        numbers, memories = iter(outputs), iter(self.fast.writer.passed_through)
        found = {x: fetch(frame, next(memories)) if is_memref(x) else next(numbers) for x in self._given_back}
        frame.branches_on(taken := next(numbers, 0))
        block = self._exits[int(taken)]
        for value in self._fetched:
            fetch(frame, value)
        for value, thing in found.items():
            if value.owner not in self._exits:
                frame[value] = thing
        return [Jump(block, [found[argument] for argument in block.args])]
