"""Runs a module op by op.

Whatever runs a region is a generator, which yields each call that it makes. One loop keeps the calls that are under
way in a list, so that a program's recursion takes none of Python's stack.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from types import GeneratorType
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.traits import IsTerminator

from mlirnb.analysis.block_loops import BlockLoops
from mlirnb.ir.elements import Array
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import (
    CONTAINERS,
    array_shape,
    compatible,
    is_memref,
    is_unranked,
    is_vector,
    shape_of,
)
from mlirnb.reference.allocation import copied, has_layout
from mlirnb.reference.failures import blame, failure, without_semantics
from mlirnb.reference.llvm.pointers import AddressSpace
from mlirnb.reference.ownership import owner_of
from mlirnb.reference.semantics import (
    SEMANTICS,
    Running,
    Undefined,
    Unsupported,
    UserSemantics,
    expect,
    storage,
)
from mlirnb.reference.user_ops import run_user_op
from mlirnb.support.errors import RunError
from mlirnb.support.interrupts import dropping

MOST_CALLS_NAMED = 16
MAX_CALL_DEPTH = 2000
MOST_LANES = 2**20

External = Callable[..., Sequence[Any]]
"""Runs in place of a declared function."""

Shortcut = Callable[[Operation], "Callable[[Frame], Sequence[Any]] | None"]
"""Gives a faster way to run an op that has regions, or a `BlockLoop`, which gives the `Jump` that leaves it."""


PASS_BUFFERS_ON = {
    "cf.br",
    "cf.cond_br",
    "arith.select",
    "bufferization.dealloc",
    "memref.dim",
    "builtin.unrealized_conversion_cast",
}
"""These touch no element, so their operands may have been freed."""


def _check_result(array: Any, result: SSAValue) -> None:
    """Native code trusts types, so a value must never differ from its own."""
    if isinstance(result.type, CONTAINERS) and not is_unranked(result):
        if not compatible(array.shape, array_shape(result)):
            raise Undefined(f"its result has the shape {array.shape}, which does not fit {result.type}")
        if is_memref(result) and array.dtype != storage(result):
            raise Undefined(f"its result holds {array.dtype}, which does not fit {result.type}")
        if not has_layout(array, result):
            strides = [stride // array.itemsize for stride in array.strides]
            raise Undefined(f"its result has the strides {strides}, which do not fit {result.type}")


def _undefined(declaration: func.FuncOp) -> External:
    raise Undefined(f"@{declaration.sym_name.data} is declared, but defined nowhere")


def _ends_region(op: Operation) -> bool:
    """Of the last op of a block. A user may have left out the trait that says so."""
    return type(op) not in SEMANTICS or op.has_trait(IsTerminator)


def complete(running: Running[Any]) -> Any:
    """Runs it to its end, with every call that it makes."""
    calls, results = [running], None
    while calls:
        try:
            calls.append(calls[-1].send(results))
            results = None
        except StopIteration as returned:
            calls.pop()
            results = returned.value
        except RunError as error:
            # The innermost calls add their layers to it.
            for caller in calls[-2 : -MOST_CALLS_NAMED - 2 : -1]:
                with suppress(RunError):
                    caller.throw(error)
            raise
    return results


@dataclass
class Interpreter:
    """The state of one run of a program."""

    shortcut: Shortcut = lambda op: None
    library: Callable[[func.FuncOp], External] = _undefined
    globals: dict[Operation, Array] = field(default_factory=dict)
    depth: int = 0
    freed: dict[int, tuple[Any, Operation]] = field(default_factory=dict)
    """By the identity of each allocation that still has views: a weak reference to it, and what freed it."""
    frames: list[Frame] | None = None
    """If it is a list, it gets the frame of the outermost call."""
    symbols: Symbols = field(default_factory=Symbols)
    block_loops: BlockLoops = field(default_factory=BlockLoops)
    """Runs of one module can share these two."""
    per_element: dict[Operation | Region, bool] = field(default_factory=dict)
    """For each function or region that was asked about, whether it can take a batch of arguments at once."""

    declarations: Mapping[str, func.FuncOp] = field(default_factory=dict)
    """What the declared functions were before they became llvm's, where that is known."""

    @cached_property
    def addresses(self) -> AddressSpace:
        return AddressSpace(self.freed)

    def call(self, function: Any, arguments: Sequence[Any]) -> Running[Sequence[Any]]:
        if (body := function.regions[0]).first_block is None:
            return self.call_declared(function, arguments)
        if self.depth >= MAX_CALL_DEPTH:
            raise Undefined(f"calls are nested more than {MAX_CALL_DEPTH:,} deep: is the recursion endless?")
        frame = self.new_frame()
        if self.frames is not None and not self.depth:
            self.frames.append(frame)
        if faster := self.shortcut(function):
            frame.update(zip(body.first_block.args, arguments))
            return faster(frame)
        self.depth += 1
        results = yield frame.run(body, arguments)
        self.depth -= 1
        frame.pop_stack(0, function)
        return results

    def enters(self, function: func.FuncOp) -> None:
        """For a function that runs without a call. A check learns through `shortcut` which ones have run."""
        self.shortcut(function)

    def call_declared(self, function: func.FuncOp, arguments: Sequence[Any]) -> Sequence[Any]:
        return self.library(function)(*arguments)

    def note_printed_undefined(self) -> None:
        """For a check to learn that the program printed poison."""

    def new_frame(self) -> Frame:
        return Frame(self)

    def free(self, buffer: Array, op: Operation) -> None:
        owner = owner_of(buffer)
        self.freed[id(owner)] = dropping(self.freed, id(owner), owner), op

    def require_live(
        self, users: Sequence[Operation], values: Iterable[SSAValue], arrays: Iterable[Any]
    ) -> None:
        if not self.freed:
            return
        for value, array in zip(values, arrays):
            if is_memref(value) and (found := self.freed.get(id(owner_of(array)))):
                culprit = next((op for user in users for op in user.walk() if value in op.operands), users[0])
                raise failure(culprit, f"it uses {name_of(value)} after it was freed by {describe(found[1])}")


@dataclass
class Jump:
    """What a branch gives in place of results."""

    block: Block
    arguments: Sequence[Any]


class Frame(dict[SSAValue, Any]):
    """The values of one call of a function."""

    judges = False
    """Whether other states will be held to this run. Then it must not just pick one of several allowed results."""

    def __init__(self, interpreter: Interpreter) -> None:
        super().__init__()
        self.interpreter = interpreter
        self.induction_variables: Sequence[Any] = ()
        """Of the linalg op whose body is running."""
        self.stack: list[weakref.ref[Array]] = []
        """What `llvm.alloca` gave in this call."""

    def pop_stack(self, height: int, op: Operation) -> None:
        while len(self.stack) > height:
            if (memory := self.stack.pop()()) is not None:
                self.interpreter.free(memory, op)

    def run(self, region: Region, arguments: Sequence[Any] = ()) -> Running[list[Any]]:
        """Gives the operands of the terminator that leaves `region`."""
        block = region.first_block
        while block is not None:
            self.update(zip(block.args, arguments))
            op = block.first_op
            while op is not None and op.next_op is not None:
                outcome = self._evaluate(op)
                if type(outcome) is GeneratorType:
                    outcome = yield from _blaming(op, outcome)
                self._define(op, outcome)
                op = op.next_op
            if op is None or not (op.successors or _ends_region(op)):
                return self._run_last(op)
            if not op.successors and op.name != "llvm.unreachable":
                values = [self[operand] for operand in op.operands]
                self.interpreter.require_live([op], op.operands if op.name == "func.return" else (), values)
                return values
            jump = self._evaluate(op)
            assert isinstance(jump, Jump)
            jump = self._past_fast_loops(block, jump)
            block, arguments = jump.block, jump.arguments
        return []

    def _past_fast_loops(self, source: Block, jump: Jump) -> Jump:
        """If `jump` starts a loop that has a shortcut, this runs it, and gives the branch that leaves it."""
        interpreter = self.interpreter
        while (loop := interpreter.block_loops.started_by(source, jump.block)) and (
            faster := interpreter.shortcut(loop)
        ):
            for initial, argument in zip(loop.initial, jump.arguments):
                self[initial] = argument
            try:
                (jump,) = faster(self)
            except Exception as error:
                blame(loop, error)
            source = loop.header
        return jump

    def _run_last(self, op: Operation | None) -> list[Any]:
        """The region of a user's op may do without a terminator."""
        if op is not None:
            self.execute(op)
        return []

    def execute(self, op: Operation, **options: Any) -> None:
        """One op by itself, and whatever it calls."""
        outcome = self._evaluate(op, **options)
        self._define(op, complete(_blaming(op, outcome)) if type(outcome) is GeneratorType else outcome)

    # An op with regions moves elements and counts its trips through these, so that a check can follow it.

    def take(self, array: Array, place: Any) -> Any:
        return array[place]

    def put(self, array: Array, place: Any, elements: Any) -> None:
        array[place] = elements

    def duplicate(self, array: Any) -> Array:
        return copied(np.asarray(array))

    def undefined(self, value: Any) -> Array | None:
        """Which of its elements are poison or were never written, if any. Only a check knows."""

    def marked(self, value: Any, undefined: Any) -> Any:
        """`value`, with these elements poison."""
        return value

    def leave_unwritten(self, array: Array) -> None:
        """Says that the program may count on nothing that `array` holds."""

    def depends_on(self, array: Array, elements: Any) -> None:
        """Says that `array` was computed from `elements` behind the frame's back."""

    def branches_on(self, condition: Any) -> None:
        """Says that `condition` decides what runs next."""

    def watches(self, op: Operation) -> bool:
        """Whether each single result of `op` must be computed through the frame."""
        return False

    def counting(self, start: Any, stop: Any, step: Any) -> range:
        expect(step > 0, f"the step must be positive, but is {step}")
        return range(int(start), int(stop), int(step))

    def _define(self, op: Operation, outcome: Any) -> None:
        for result, value in zip(op.results, outcome if isinstance(outcome, list) else [outcome]):
            if isinstance(result.type, CONTAINERS):
                value = np.asarray(value)
                try:
                    _check_result(value, result)
                except Undefined as complaint:
                    raise failure(op, complaint) from None
            self[result] = value

    def _evaluate(self, op: Operation, **options: Any) -> Any:
        try:
            if op.regions and (faster := self.interpreter.shortcut(op)):
                return list(faster(self))
            operands = [self[operand] for operand in op.operands]
            if self.interpreter.freed and op.name not in PASS_BUFFERS_ON:
                self.interpreter.require_live([op], op.operands, operands)
            if op.results and is_vector(op.results[0]) and prod(shape_of(op.results[0])) > MOST_LANES:
                raise Unsupported(f"a vector may have at most {MOST_LANES:,} elements")
            entry = SEMANTICS.get(type(op))
            if entry is None:
                raise without_semantics(op)
            if isinstance(entry, UserSemantics):
                return self._run_user_op(entry, op, operands)
            if entry.in_context:
                return entry.function(self, op, *operands)
            return entry.function(op, *operands, **options)
        except Exception as error:
            blame(op, error)

    def _run_user_op(self, entry: UserSemantics, op: Operation, operands: Sequence[Any]) -> list[Any]:
        return run_user_op(entry, op, operands, self._run_user_region)

    def _run_user_region(self, region: Region, arguments: Sequence[Any]) -> list[tuple[Any, SSAValue]]:
        values = complete(self.run(region, arguments))
        exits = (block.last_op for block in region.blocks if block.last_op and not block.last_op.successors)
        # Every way out of a region gives the same types.
        return list(zip(values, next((op.operands for op in exits), ())))


def _blaming(op: Operation, running: Running[Any]) -> Running[Any]:
    try:
        return (yield from running)
    except Exception as error:
        blame(op, error)
