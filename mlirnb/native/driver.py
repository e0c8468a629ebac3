"""A compiled program: its kernels, and the Python function or the plans by which a call reaches them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Operation, SSAValue

from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.dialects.common.functions import arguments_of
from mlirnb.ir.names import op_name
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import is_integer, is_scalar, is_tensor
from mlirnb.native.arena import Memory
from mlirnb.native.compiling import compile_all
from mlirnb.native.driver_writer import DriverWriter
from mlirnb.native.interpreted import running
from mlirnb.native.nest import Nest
from mlirnb.native.nests import Nests
from mlirnb.native.options import KernelOptions
from mlirnb.native.plans import Plan
from mlirnb.reference.allocation import contiguous
from mlirnb.reference.interpreter import Interpreter, complete
from mlirnb.reference.ownership import sees_allocations
from mlirnb.support.collecting import collecting_rarely

MOST_PLANS = 64
"""Past these, the oldest is forgotten."""


class Statement(NamedTuple):
    """One run of a kernel, or of an op in the interpreter."""

    ops: Sequence[Operation]
    nest: Nest | None
    values: Mapping[SSAValue, Any]
    """What the nest was given. Of an array, only `shape` and `nbytes` can be asked."""
    caller: Operation | None
    """The call that led here."""
    reason: str | None = None
    """Why it is interpreted."""


Stopwatch = Callable[[Statement, float], None]
"""Is told the seconds that each statement took."""


class Driver:
    @collecting_rarely()
    def __init__(self, function: Any, library: Any, threads: int) -> None:
        self._library, self._is_watchful = library, sees_allocations(function.get_toplevel_object())
        self.nests = Nests(KernelOptions(frozenset(library.supplied), Symbols(), threads))
        self.writer = w = DriverWriter(function, self.nests, is_watchful=self._is_watchful)
        compile_all([variant for _, variant in w.kernels.values()])
        w.namespace |= {name: self._caller(nest) for name, nest in w.nests.items()}
        exec(compile("\n".join(w.code.lines), "<driver>", "exec"), w.namespace)
        self._function = w.namespace[w.function_name]
        self._is_fixed = [is_scalar(x) and is_integer(x) for x in arguments_of(function)]
        self.plans: dict[tuple[Any, ...], Plan] = {}
        self.shortcuts: dict[Hashable, Callable[[Sequence[Any]], Any]] = {}
        """For arguments like some that have passed every check: a whole call, which gives what the user gets."""
        self._may_have_shortcuts = w.is_planned and all(
            map(is_tensor, (*function.args, *function.function_type.outputs))
        )
        self.memory = Memory()
        self._stopwatch: Stopwatch | None = None
        self._entry, self._shortcut = function, self.nests.shortcut
        self._report: Callable[[float], None] | None = None
        """Is told the seconds of each call that the interpreter makes."""

    def _caller(self, nest: Nest) -> Callable[..., Any]:
        if self._is_watchful:
            return lambda *values: nest.call_in(running.get(), *values)
        return nest if self.writer.is_planned else nest.quickest()

    def __call__(self, arguments: Sequence[Any]) -> Sequence[Any]:
        if self.writer.is_planned:
            arguments = list(map(contiguous, arguments))
            plan = self.plan_for(arguments)
            return plan(arguments, self._stopwatch and self._timed_runs(plan, self._stopwatch))
        arena = self.writer.arena.take()
        try:
            return (self._with_interpreter if self.writer.interprets else self._function)(*arguments, arena)
        finally:
            self.writer.arena.give_back(arena)

    def add_shortcut(self, signature: Hashable, arguments: Sequence[Any]) -> None:
        if self._may_have_shortcuts and not self._stopwatch and (plan := self.plan_for(arguments)).is_simple:
            self.shortcuts[signature] = plan.shortcut

    def plan_for(self, arguments: Sequence[Any]) -> Plan:
        key = tuple(x.item() if is_fixed else x.shape for x, is_fixed in zip(arguments, self._is_fixed))
        if (plan := self.plans.get(key)) is None:
            plan = self.plans[key] = Plan(self._with_interpreter, arguments, self._is_fixed, self.memory)
            for oldest in list(self.plans)[:-MOST_PLANS]:
                self.plans.pop(oldest, None)
                self.shortcuts.clear()
        return plan

    def call_through(self, facade: func.FuncOp, arguments: Sequence[Any]) -> Sequence[Any]:
        """For an llvm.func, with the builtin values that its facade takes and gives."""
        return self._interpreting(lambda: complete(running.get().call(facade, arguments)))

    def _with_interpreter(self, *arguments: Any) -> Sequence[Any]:
        return self._interpreting(partial(self._function, *arguments))

    def _interpreting(self, run: Callable[[], Sequence[Any]]) -> Sequence[Any]:
        symbols, loops = self.nests.options.symbols, self.writer.block_loops
        token = running.set(Interpreter(self._shortcut, self._library, symbols=symbols, block_loops=loops))
        try:
            with np.errstate(all="ignore"):
                return _timed(run, self._report) if self._report else run()
        finally:
            running.reset(token)

    def time_statements(self, stopwatch: Stopwatch) -> None:
        """From now on, each kernel and each interpreted op runs by itself, and reports its time."""
        if self.writer.is_planned:
            self._stopwatch = stopwatch
            self.shortcuts.clear()
            return
        if not self.writer.statements:
            self._time_loops(stopwatch)
            return
        w, callers = self.writer, list[Operation]()

        def timed(function: Callable[..., Any], name: str, *values: Any) -> Any:
            ops, nest = w.statements[name], w.nests.get(name)
            if name in w.calls:
                callers.append(ops[0])
                results = function(*values)
                callers.pop()
                return results
            given = dict(zip(nest.inputs, values)) if nest else {}
            statement = Statement(
                ops, nest, given, next(iter(callers), None), None if nest else self._why_interpreted(ops[0])
            )
            return _timed(function, partial(stopwatch, statement), *values)

        w.namespace |= {name: partial(timed, w.namespace[name], name) for name in w.statements}

    def _time_loops(self, stopwatch: Stopwatch) -> None:
        """A function that is interpreted whole has no statements. Each kernel counts as one, as does the rest."""
        in_kernels = list[float]()
        rest = Statement([self._entry], None, {}, None, "the ops between loops of branches are interpreted")

        def shortcut(op: Operation) -> Any:
            if not is_loop(op) or isinstance(nest := self.nests.find(op), str):
                return None

            def report(seconds: float) -> None:
                in_kernels.append(seconds)
                stopwatch(Statement([op], nest, {}, None), seconds)

            return partial(_timed, self.nests.shortcut(op), report)  # pyright: ignore

        def report_rest(seconds: float) -> None:
            stopwatch(rest, seconds - sum(in_kernels))
            in_kernels.clear()

        self._shortcut, self._report = shortcut, report_rest

    def _why_interpreted(self, op: Operation) -> str:
        return (
            str(self.nests.find(op)) if is_loop(op) else f"{op_name(op)} is run by itself, outside any kernel"
        )

    def _timed_runs(self, plan: Plan, stopwatch: Stopwatch) -> list[Callable[..., Any]]:
        statements = (
            Statement(step.nest.ops, step.nest, dict(zip(step.nest.inputs, step.values)), step.caller)
            if step.nest
            else Statement([], None, {}, step.caller, "NumPy copies a slice that has gaps")
            for step in plan.steps
        )
        return [partial(_timed, run, partial(stopwatch, x)) for x, run in zip(statements, plan.single_runs)]


def _timed(function: Callable[..., Any], report: Callable[[float], None], *arguments: Any) -> Any:
    start = perf_counter()
    result = function(*arguments)
    report(perf_counter() - start)
    return result
