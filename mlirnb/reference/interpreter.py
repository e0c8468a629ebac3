"""Runs a module op by op."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.traits import SymbolTable

from mlirnb.dialects.elements import Array
from mlirnb.dialects.labels import name_of
from mlirnb.dialects.libm import declared_function
from mlirnb.dialects.types import (
    CONTAINERS,
    array_shape,
    compatible,
    element_of,
    has_identity_layout,
    is_memref,
    is_scalar,
    is_unranked,
    is_vector,
    shape_of,
    strides_of,
)
from mlirnb.errors import RunError
from mlirnb.ir.locations import describe
from mlirnb.reference.ownership import owner_of
from mlirnb.reference.semantics import IN_CONTEXT, PER_ELEMENT, SEMANTICS, Undefined, Unsupported

MAX_CALL_DEPTH = 2000
PYTHON_FRAMES = 20 * MAX_CALL_DEPTH
MOST_LANES = 2**20

External = Callable[..., Sequence[Any]]
"""Runs in place of a declared function."""

Shortcut = Callable[[Operation], "Callable[[Frame], Sequence[Any]] | None"]
"""Gives a faster way to run an op that has regions, if there is one."""


PASS_BUFFERS_ON = {"cf.br", "cf.cond_br", "arith.select", "bufferization.dealloc", "memref.dim"}
"""These touch no element, so their operands may have been freed."""


class UnsupportedOp(RunError):
    """The program holds an op whose meaning is unknown, which is no fault of the program."""


def failure(op: Operation, complaint: object) -> RunError:
    return (UnsupportedOp if isinstance(complaint, Unsupported) else RunError)(f"{describe(op)}: {complaint}")


def has_layout(array: Array, value: SSAValue) -> bool:
    """Whether `array` has the strides that the type of `value` promises."""
    if has_identity_layout(value) and not is_vector(element_of(value)):
        return array.flags.c_contiguous
    if (strides := strides_of(value)) is None or array.size == 0:
        return True
    actual = zip(array.shape, array.strides, strides)
    return all(
        size == 1 or wanted is None or stride == wanted * array.itemsize for size, stride, wanted in actual
    )


def _check_result(array: Any, result: SSAValue) -> None:
    """Native code trusts types, so a value must never differ from its own."""
    if isinstance(result.type, CONTAINERS) and not is_unranked(result):
        if not compatible(array.shape, array_shape(result)):
            raise Undefined(f"its result has the shape {array.shape}, which does not fit {result.type}")
        if not has_layout(array, result):
            strides = [stride // array.itemsize for stride in array.strides]
            raise Undefined(f"its result has the strides {strides}, which do not fit {result.type}")


def _undefined(declaration: func.FuncOp) -> External:
    raise Undefined(f"@{declaration.sym_name.data} is declared, but defined nowhere")


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, PYTHON_FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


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
    symbols: dict[Operation, Operation | None] = field(default_factory=dict)
    """What each op refers to. Runs of one module can share this."""

    def call(self, function: func.FuncOp, arguments: Sequence[Any]) -> Sequence[Any]:
        if function.is_declaration:
            return self.library(function)(*arguments)
        if self.depth >= MAX_CALL_DEPTH:
            raise Undefined(f"calls are nested more than {MAX_CALL_DEPTH:,} deep: is the recursion endless?")
        frame, self.depth = Frame(self), self.depth + 1
        if self.frames is not None and self.depth == 1:
            self.frames.append(frame)
        try:
            if faster := self.shortcut(function):
                frame.update(zip(function.args, arguments))
                return faster(frame)
            with _room_to_recurse() if self.depth == 2 else nullcontext():
                return frame.run(function.body, arguments)
        finally:
            self.depth -= 1

    def free(self, buffer: Array, op: Operation) -> None:
        freed, key = self.freed, id(owner := owner_of(buffer))
        freed[key] = weakref.ref(owner, lambda _: freed.pop(key, None)), op

    def require_live(
        self, users: Sequence[Operation], values: Iterable[SSAValue], arrays: Iterable[Any]
    ) -> None:
        for value, array in zip(values, arrays) if self.freed else ():
            if is_memref(value) and (found := self.freed.get(id(owner_of(array)))):
                culprit = next((op for user in users for op in user.walk() if value in op.operands), users[0])
                raise failure(culprit, f"it uses {name_of(value)} after it was freed by {describe(found[1])}")

    def works_per_element(self, op: Operation) -> bool:
        """Whether, given arrays in place of its scalar operands, it works on each element."""
        if isinstance(op, func.CallOp):
            callee = self.look_up(op, op.callee)
            return bool(declared_function(callee)) and callee.sym_name.data not in getattr(
                self.library, "supplied", ()
            )
        return op.name in PER_ELEMENT and all(map(is_scalar, op.results))

    def look_up(self, user: Operation, symbol: Any) -> Any:
        if user not in self.symbols:
            self.symbols[user] = SymbolTable.lookup_symbol(user, symbol)
        return self.symbols[user]


@dataclass
class Jump:
    """What a branch gives in place of results."""

    block: Block
    arguments: Sequence[Any]


class Frame(dict[SSAValue, Any]):
    """The values of one call of a function."""

    def __init__(self, interpreter: Interpreter) -> None:
        super().__init__()
        self.interpreter = interpreter
        self.counters: Sequence[Any] = ()
        """Of the linalg op whose body is running."""

    def run(self, region: Region, arguments: Sequence[Any] = ()) -> Sequence[Any]:
        """Gives the operands of the terminator that leaves `region`."""
        block = region.first_block
        while block is not None:
            self.update(zip(block.args, arguments))
            op = block.first_op
            while op is not None and op.next_op is not None:
                self.execute(op)
                op = op.next_op
            assert op is not None
            if not op.successors:
                values = [self[operand] for operand in op.operands]
                self.interpreter.require_live([op], op.operands if op.name == "func.return" else (), values)
                return values
            jump = self.evaluate(op)
            assert isinstance(jump, Jump)
            block, arguments = jump.block, jump.arguments
        return []

    def execute(self, op: Operation, **options: Any) -> None:
        outcome = self.evaluate(op, **options)
        for result, value in zip(op.results, outcome if isinstance(outcome, list) else [outcome]):
            if isinstance(result.type, CONTAINERS):
                try:
                    _check_result(value := np.asarray(value), result)
                except Undefined as complaint:
                    raise failure(op, complaint) from None
            self[result] = value

    def evaluate(self, op: Operation, **options: Any) -> Any:
        try:
            if op.regions and (faster := self.interpreter.shortcut(op)):
                return list(faster(self))
            operands = [self[operand] for operand in op.operands]
            if self.interpreter.freed and op.name not in PASS_BUFFERS_ON:
                self.interpreter.require_live([op], op.operands, operands)
            if op.results and is_vector(op.results[0]) and prod(shape_of(op.results[0])) > MOST_LANES:
                raise Unsupported(f"a vector may have at most {MOST_LANES:,} elements")
            if meaning := SEMANTICS.get(op.name):
                return meaning(op, *operands, **options)
            if meaning := IN_CONTEXT.get(op.name):
                return meaning(self, op, *operands)
        except Undefined as complaint:
            raise failure(op, complaint) from complaint.__cause__
        except RecursionError:
            raise failure(op, "calls and regions are nested too deeply: is the recursion endless?") from None
        except (MemoryError, ValueError, TypeError, IndexError, OverflowError, ZeroDivisionError) as error:
            # NumPy's own checks catch sizes that turn out not to fit.
            raise failure(op, error) from error
        raise UnsupportedOp(f"{describe(op)} cannot run: mlirnb does not know what it means")
