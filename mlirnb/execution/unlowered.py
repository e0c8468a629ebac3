"""Long loops that hold tensors or linalg ops. Native code knows neither, so a private copy is lowered, and runs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from math import prod
from typing import Any

from xdsl.dialects import affine, func, memref, scf
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Block, Operation, OpResult, Region, SSAValue

from mlirnb.analysis.aliasing import is_foreign
from mlirnb.analysis.cost_model import cost_of
from mlirnb.analysis.effects import effect_of
from mlirnb.dialects import linalg
from mlirnb.dialects.affine.ops import applied_maps
from mlirnb.dialects.common.control_flow import LOOPS
from mlirnb.dialects.libm import declared_function
from mlirnb.dialects.scf import forall_ranges
from mlirnb.ir.elements import constant_int
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import is_memref, is_static, is_tensor, shape_of
from mlirnb.passes.cleanup import erase_unused
from mlirnb.reference.budget import off_the_clock
from mlirnb.reference.interpreter import Frame, complete
from mlirnb.reference.semantics import SEMANTICS
from mlirnb.rewrite import drivers
from mlirnb.rewrite.pipeline import resolve, run_passes
from mlirnb.rewrite.session import Session
from mlirnb.support.errors import PassError, RunError

USUAL_TRIPS = 8
"""Of a loop whose bounds are not yet known."""
OPS_PER_LINALG_OP = 10
NAIVE_OPS_PER_OP = 25_000
"""NumPy does a large linalg op faster than its plain loops would. For each this many of their ops, it saves one."""
COPY_THEIR_DESTINATION = ("tensor.insert", "tensor.insert_slice", "vector.transfer_write")
ELEMENTS_COPIED_PER_OP = 50_000
CANNOT_BE_UNDONE = ("memref.dealloc", "memref.realloc", "bufferization.dealloc", "func.call_indirect")


def is_unlowered_loop(op: Operation) -> bool:
    return op.name in LOOPS and any(
        isinstance(inner, linalg.StructuredOp) or any(map(is_tensor, inner.operands)) for inner in op.walk()
    )


def _trips(op: Operation, frame: Frame) -> int:
    ranges: Any = [[None]] if op.name in LOOPS else []
    if isinstance(op, scf.ForOp):
        ranges = [op.operands[:3]]
    elif op.name == "scf.forall":
        ranges = forall_ranges(op)
    elif isinstance(op, affine.ForOp):
        ends = (getattr(map_.results[0], "value", None) for map_, _ in applied_maps(op))
        ranges = [[*ends, op.step.value.data]]

    def count(bounds: Sequence[Any]) -> int:
        numbers: Any = [frame.get(x, constant_int(x)) if isinstance(x, SSAValue) else x for x in bounds]
        if any(number is None for number in numbers):
            return USUAL_TRIPS
        start, stop, step = map(int, numbers)
        return max(-((start - stop) // max(step, 1)), 0)

    return prod(map(count, ranges))


def _gain(op: Operation, frame: Frame, largest: int) -> int:
    """The time that lowering would save, in interpreted ops. A tensor of dynamic size has `largest` elements."""
    if isinstance(op, linalg.StructuredOp):
        return OPS_PER_LINALG_OP - int(cost_of(op, USUAL_TRIPS)) // NAIVE_OPS_PER_OP
    if op.name in COPY_THEIR_DESTINATION and op.results:
        whole = op.results[0]
        return 1 + (prod(shape_of(whole)) if is_static(whole) else largest) // ELEMENTS_COPIED_PER_OP
    inside = [inner for region in op.regions for block in region.blocks for inner in block.ops]
    return 1 + _trips(op, frame) * sum(_gain(inner, frame, largest) for inner in inside)


class UnloweredLoop:
    """Runs one such loop: op by op, until its runs add up to more than `patience` ops."""

    def __init__(self, op: Operation, symbols: Symbols, patience: int) -> None:
        self._op, self._symbols, self._patience = op, symbols, patience

    def __call__(self, frame: Frame) -> Sequence[Any]:
        if self._patience >= 0:
            largest = max((frame[x].size for x in self._op.operands if is_tensor(x)), default=0)
            self._patience -= max(_gain(self._op, frame, largest), 0)
        if self._patience < 0 and self._lowered:
            # After a fault, the loop starts again op by op, so that the error names an op that the user can see.
            # The loops inside it are lowered in their turn, so only the iterations around the fault are slow.
            with suppress(RunError):
                return self._run_lowered(frame, self._lowered)
        meaning: Callable[..., Any] = SEMANTICS[type(self._op)].function
        return complete(meaning(frame, self._op, *(frame[x] for x in self._op.operands)))

    def lose_patience(self) -> None:
        self._patience = -1

    def _run_lowered(self, frame: Frame, function: func.FuncOp) -> Sequence[Any]:
        for value in self._inputs:
            if value not in frame and isinstance(value, OpResult):
                frame.execute(value.op)
        buffers = [frame[x] for x in self._inputs if is_memref(x) and frame[x].flags.writeable]
        saved = list(map(frame.duplicate, buffers))
        try:
            return complete(
                frame.interpreter.new_frame().run(function.body, [frame[x] for x in self._inputs])
            )
        except RunError:
            for buffer, contents in zip(buffers, saved):
                frame.put(buffer, ..., contents)
            raise

    @cached_property
    def _captured(self) -> list[SSAValue]:
        """What it uses from outside. That includes each global, which is the running program's and not the copy's."""
        used = dict.fromkeys(x for inner in self._op.walk() for x in inner.operands)
        makers = (x.owner for x in used)
        return [
            x
            for x, maker in zip(used, makers)
            if not self._op.is_ancestor(maker) or isinstance(maker, memref.GetGlobalOp)
        ]

    @cached_property
    def _inputs(self) -> list[SSAValue]:
        """Constants are copied along instead, since native code is better for knowing them."""
        return [x for x in self._captured if is_tensor(x) or getattr(x.owner, "name", "") != "arith.constant"]

    def _can_start_again(self, op: Operation) -> bool:
        """Whether it does nothing but compute, and write buffers."""
        if isinstance(op, func.CallOp):
            return bool(declared_function(self._symbols.look_up(op, op.callee)))
        is_silent = effect_of(op) != "writes" or op.name in ("cf.assert", "tensor.parallel_insert_slice")
        has_effect_on_buffers = any(map(is_memref, op.operands)) and op.name not in CANNOT_BE_UNDONE
        return not is_foreign(op) and op.name != "func.constant" and (is_silent or has_effect_on_buffers)

    def _outlined(self) -> ModuleOp:
        """A module whose first function holds a copy of the loop."""
        body = Block(arg_types=[x.type for x in self._inputs])
        arguments = dict(zip(self._inputs, body.args))
        copies: dict[SSAValue, SSAValue] = dict(arguments)
        constants = (x.owner for x in self._captured if x not in arguments)
        body.add_ops([op.clone(copies) for op in (*constants, self._op) if isinstance(op, Operation)])
        loop: Any = body.last_op
        body.add_op(func.ReturnOp(*loop.results))
        for original, copy in list(zip(self._op.walk(), loop.walk())):
            if isinstance(copy, memref.GetGlobalOp):
                if original.results[0] in arguments:
                    copy.memref.replace_all_uses_with(arguments[original.results[0]])
                copy.detach()
        calls = (op for op in self._op.walk() if isinstance(op, func.CallOp))
        callees = dict.fromkeys(self._symbols.look_up(call, call.callee) for call in calls)
        function = func.FuncOp("loop", (body.arg_types, loop.result_types), Region(body))
        return ModuleOp([function, *(callee.clone() for callee in callees)])

    @cached_property
    def _lowered(self) -> func.FuncOp | None:
        """`None` if the loop cannot be lowered all the way."""
        if not all(map(self._can_start_again, self._op.walk())):
            return None
        with off_the_clock():
            session = Session(self._outlined(), record=False)
            try:
                run_passes(session, resolve("lower-to-loops"))
            except PassError:
                return None
            # Other dead ops stay, as they may be undefined behaviour.
            drivers.greedily(session, [erase_unused], lambda op: op.name.startswith("bufferization."))
        if any(map(is_unlowered_loop, session.module.walk())):
            return None
        return next(op for op in session.module.ops if isinstance(op, func.FuncOp))


class UnloweredLoops:
    """Those of one module."""

    def __init__(self, symbols: Symbols, patience: int) -> None:
        self._symbols, self._patience = symbols, patience
        self._known: dict[Operation, UnloweredLoop | None] = {}

    def shortcut(self, op: Operation) -> UnloweredLoop | None:
        if op not in self._known:
            self._known[op] = (
                UnloweredLoop(op, self._symbols, self._patience) if is_unlowered_loop(op) else None
            )
        return self._known[op]
