"""The Python function that stands for a compiled program: it allocates buffers and calls the kernels in turn."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from time import perf_counter
from typing import Any

import ml_dtypes
import numpy as np
from xdsl.dialects import func, memref
from xdsl.ir import Operation, OpResult, SSAValue

from mlirnb.analysis.cost_model import busiest
from mlirnb.dialects import CONSTANT_OPS
from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.dialects.common.subviews import lies_within
from mlirnb.ir.elements import constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe, show_position
from mlirnb.ir.names import op_name
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import (
    index,
    is_memref,
    shape_of,
)
from mlirnb.native.arena import Arena, tenants_of
from mlirnb.native.compiling import compile_all
from mlirnb.native.emitters.control import USUAL_TRIPS
from mlirnb.native.interpreted import captured, interpreting, require_live, run_alone, running
from mlirnb.native.intrinsics import KERNEL_GLOBALS
from mlirnb.native.nest import Nest, Variant
from mlirnb.native.nests import Nests, fetch
from mlirnb.native.numpy_ops import Names, Plain, is_small, plain_form, wrapped
from mlirnb.native.options import KernelOptions
from mlirnb.native.partition import partition
from mlirnb.native.source import Code
from mlirnb.native.writer import INVARIANT_OPS, is_remade
from mlirnb.reference.allocation import aligned, contiguous, read_only
from mlirnb.reference.interpreter import Frame, Interpreter, complete
from mlirnb.reference.ownership import sees_allocations
from mlirnb.support.collecting import collecting_rarely
from mlirnb.support.text import one_line

HELPERS = {
    "np": np,
    "ml_dtypes": ml_dtypes,
    "aligned": aligned,
    "contiguous": contiguous,
    "read_only": read_only,
    **{helper.__name__: helper for helper in (is_small, lies_within, wrapped, int, min, max)},
}


def _tuple(texts: Iterable[str]) -> str:
    listed = list(texts)
    return f"({listed[0]},)" if len(listed) == 1 else f"({', '.join(listed)})"


class Driver:
    @collecting_rarely()
    def __init__(self, function: func.FuncOp, library: Any, threads: int) -> None:
        self._symbols, self._code = Symbols(), Code([*KERNEL_GLOBALS, *HELPERS, "arena"])
        self.nests = Nests(KernelOptions(frozenset(library.supplied), self._symbols, threads))
        self._library, self._is_watchful = library, sees_allocations(function.get_toplevel_object())
        self._namespace: dict[str, Any] = dict(HELPERS)
        self._names: dict[SSAValue, str] = {}
        self._integers: set[SSAValue] = set()
        """The values that are Python's integers, and not NumPy's."""
        self._notes: list[str] = []
        self._nests: dict[str, Nest] = {}
        self._statements: dict[str, Sequence[Operation]] = {}
        self._uses: list[tuple[int, SSAValue]] = []
        self.kernels: dict[str, tuple[str, Variant]] = {}
        """By structure, with the name of the first nest that has it."""
        self._kernel_sources: list[str] = []
        self._reached: set[Operation] = set()
        self._interprets = self._is_watchful or len(function.body.blocks) > 1
        self._write(function)
        compile_all([variant for _, variant in self.kernels.values()])
        self._namespace |= {name: self._caller(nest) for name, nest in self._nests.items()}
        exec(compile("\n".join(self._code.lines), "<driver>", "exec"), self._namespace)
        self._function = self._namespace[self._function_name]

    def __call__(self, arguments: Sequence[Any]) -> Sequence[Any]:
        arena = self.arena.take()
        try:
            return (
                self._with_interpreter(*arguments, arena)
                if self._interprets
                else self._function(*arguments, arena)
            )
        finally:
            self.arena.give_back(arena)

    def _with_interpreter(self, *arguments: Any) -> Sequence[Any]:
        token = running.set(Interpreter(self.nests.shortcut, self._library, symbols=self._symbols))
        try:
            with np.errstate(all="ignore"):
                return self._function(*arguments)
        finally:
            running.reset(token)

    @property
    def source(self) -> str:
        types = {
            line: None
            for _, variant in self.kernels.values()
            for line in variant.writer.types.definitions.values()
        }
        header = "from mlirnb.native.intrinsics import *"
        if types:
            header += "\n\n" + "\n".join(types)
        driver = "\n".join([*(f"# {one_line(note)}" for note in self._notes), *self._code.lines])
        return "\n\n\n".join([header, *self._kernel_sources, driver]) + "\n"

    def time_statements(self, spent: defaultdict[str | None, float]) -> None:
        """From now on, each kernel and each interpreted op adds its time to the entry for its source position."""

        def timed(function: Callable[..., Any], position: str | None, *arguments: Any) -> Any:
            start = perf_counter()
            result = function(*arguments)
            spent[position] += perf_counter() - start
            return result

        for name, ops in self._statements.items():
            position = show_position(busiest(ops, USUAL_TRIPS).location)
            self._namespace[name] = partial(timed, self._namespace[name], position)

    def _name_kernels_in(self, op: Operation) -> None:
        """Finds every nest that the interpreter may reach from `op`."""
        pending = [op]
        while pending:
            op = pending.pop()
            if op.regions and isinstance(nest := self.nests.find(op), Nest):
                self._name_kernel(nest)
                continue
            pending += reversed(
                [inner for region in op.regions for block in region.blocks for inner in block.ops]
            )
            callee = self._symbols.look_up(op, op.callee) if isinstance(op, func.CallOp) else None
            if callee and callee not in self._reached:
                self._reached.add(callee)
                pending.append(callee)

    def _name_kernel(self, nest: Nest) -> str:
        """A name for this nest. Its source is shown once, for the first nest of its structure."""
        name = self._code.name(f"loops_{len(self._kernel_sources) + 1}")
        first, _ = self.kernels.setdefault(nest.fast.structure, (name, nest.fast))
        text = nest.fast.source(name) if first == name else f"{name} = {first}"
        self._kernel_sources.append(
            f"# {one_line(describe(next((op for op in nest.ops if op.regions), nest.ops[0])))}\n{text}"
        )
        return name

    def _write(self, function: func.FuncOp) -> None:
        code = self._code
        self._function_name = code.name(function.sym_name.data)
        parameters = list(map(self._define, function.args))
        tenants = (
            [] if self._is_watchful or len(function.body.blocks) > 1 else tenants_of(function.body.block)
        )
        self.arena = Arena(tenants)
        self._places = {tenant.buffer: i for i, tenant in enumerate(tenants)}
        with code.block(f"def {self._function_name}({', '.join([*parameters, 'arena'])})"):
            if len(function.body.blocks) > 1:
                self._name_kernels_in(function)
                name = self._bind(
                    "interpret_branches",
                    lambda *arguments: complete(running.get().call(function, arguments)),
                )
                return code.add(f"return {name}({', '.join(parameters)})")
            *ops, terminator = function.body.block.ops
            for piece in partition(ops, self.nests.options):
                if isinstance(piece, Nest):
                    self._write_nest(piece)
                else:
                    self._write_op(piece)
            if self._is_watchful and any(map(is_memref, terminator.operands)):
                self._statement(
                    [], self._bind("require_live", partial(require_live, terminator)), terminator.operands
                )
            returned = _tuple(map(self._use, terminator.operands))
            self._free_after_last_use(set(terminator.operands))
            return code.add(f"return {returned}")

    def _free_after_last_use(self, kept: set[SSAValue]) -> None:
        last_lines = {value: line for line, value in self._uses}
        dead: dict[int, list[str]] = {}
        for value, line in last_lines.items():
            is_local = self._names[value] not in self._namespace and isinstance(value, OpResult)
            if is_local and value not in kept and value not in self._places and shape_of(value):
                dead.setdefault(line, []).append(self._names[value])
        lines = self._code.lines
        lines[:] = [
            f"{text}\n    del {', '.join(dead[n])}" if n in dead else text for n, text in enumerate(lines)
        ]

    def _define(self, value: SSAValue) -> str:
        self._names[value] = self._code.name(name_of(value))
        return self._names[value]

    def _bind(self, hint: str, thing: Any) -> str:
        name = self._code.name(hint)
        self._namespace[name] = thing
        return name

    def _use(self, value: SSAValue) -> str:
        if value not in self._names:
            assert isinstance(value, OpResult)
            if value.type == index and (number := constant_of(value)) is not None:
                return str(number)
            if self._is_constant(value.op):
                self._names[value] = self._bind(
                    name_of(value), fetch(Frame(Interpreter(symbols=self._symbols)), value)
                )
                self._notes.append(f"{self._names[value]} holds the constant {name_of(value)} : {value.type}")
            else:
                self._interpret(value.op)
        self._uses.append((len(self._code.lines), value))
        return self._names[value]

    def _is_constant(self, op: Operation) -> bool:
        if isinstance(op, memref.GetGlobalOp):
            return "constant" in self._symbols.look_up(op, op.name_).properties
        return op.name in CONSTANT_OPS

    def _statement(
        self, outputs: Sequence[SSAValue], callee: str, inputs: Sequence[SSAValue], comment: str = ""
    ) -> None:
        for value in inputs:
            self._use(value)  # Anything that this writes comes before the call.
        call = f"{callee}({', '.join(map(self._use, inputs))})"
        self._code.add(f"{_tuple(map(self._define, outputs))} = {call}" if outputs else call, comment)

    def _write_nest(self, nest: Nest) -> None:
        name = self._name_kernel(nest)
        self._nests[name] = nest
        self._statements[name] = nest.ops
        self._statement(nest.outputs, name, nest.inputs)

    def _caller(self, nest: Nest) -> Callable[..., Any]:
        return (
            (lambda *values: nest.call_in(running.get(), *values)) if self._is_watchful else nest.quickest()
        )

    def _write_op(self, op: Operation) -> None:
        if op.name in INVARIANT_OPS or is_remade(op):
            return  # fetched when first used
        if op.results and op.results[0] in self._places:
            self._code.add(f"{self._define(op.results[0])} = arena[{self._places[op.results[0]]}]")
        elif not self._is_watchful and (plain := plain_form(op, Names(self._use, self._number))):
            self._write_plain(op, plain)
        else:
            self._interpret(op, f"not native: {self.nests.find(op)}" if is_loop(op) else "")

    def _number(self, value: SSAValue | int) -> str:
        if isinstance(value, int):
            return str(value)
        text = self._use(value)
        return text if value in self._integers or not text.isidentifier() else f"int({text})"

    def _write_plain(self, op: Operation, plain: Plain) -> None:
        text = plain.expression
        if plain.condition:
            inputs = captured(op)
            name = self._bind(op_name(op), partial(run_alone, op, inputs))
            otherwise = f"{name}({', '.join(map(self._use, inputs))})"
            if not op.results:
                return self._code.add(f"{plain.condition} or {otherwise}")
            text += f" if {plain.condition} else {otherwise}"
        if op.results[0].type == index:
            self._integers.add(op.results[0])
        return self._code.add(f"{self._define(op.results[0])} = {text}")

    def _interpret(self, op: Operation, comment: str = "") -> None:
        self._name_kernels_in(op)
        self._interprets = True
        inputs = captured(op)
        name = self._bind(op_name(op), interpreting(op, inputs))
        self._statements[name] = [op]
        self._statement(op.results, name, inputs, comment)
