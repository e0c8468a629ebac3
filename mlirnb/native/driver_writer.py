"""Writing the Python function that stands for a program: it allocates buffers and calls the kernels in turn."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np
from xdsl.dialects import memref
from xdsl.ir import Operation, OpResult, SSAValue

from mlirnb.analysis.block_loops import BlockLoops, ops_inside
from mlirnb.dialects import CONSTANT_OPS
from mlirnb.dialects.common.control_flow import is_loop
from mlirnb.dialects.common.functions import arguments_of, callee_of, name_of_symbol
from mlirnb.dialects.common.subviews import lies_within
from mlirnb.ir.elements import constant_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.locations import describe
from mlirnb.ir.names import op_name
from mlirnb.ir.types import index, is_memref, shape_of
from mlirnb.native.arena import Arena, allocate
from mlirnb.native.functions import Pieces, is_written_out
from mlirnb.native.interpreted import captured, interpreting, require_live, run_alone, running
from mlirnb.native.intrinsics import KERNEL_GLOBALS
from mlirnb.native.nest import Nest, Variant, fetch
from mlirnb.native.nests import Nests
from mlirnb.native.numpy_ops import (
    Names,
    Plain,
    has_room,
    is_plain,
    is_small,
    plain_form,
    planned_form,
    wrapped,
)
from mlirnb.native.source import Code
from mlirnb.native.writer import INVARIANT_OPS, is_remade
from mlirnb.reference.allocation import aligned, contiguous, read_only
from mlirnb.reference.failures import called_at
from mlirnb.reference.interpreter import Frame, Interpreter, complete
from mlirnb.support.errors import RunError
from mlirnb.support.text import one_line

HELPERS = {
    "np": np,
    "ml_dtypes": ml_dtypes,
    "aligned": aligned,
    "contiguous": contiguous,
    "read_only": read_only,
    **{helper.__name__: helper for helper in (has_room, is_small, lies_within, wrapped, int, min, max)},
}


def _tuple(texts: Iterable[str]) -> str:
    listed = list(texts)
    return f"({listed[0]},)" if len(listed) == 1 else f"({', '.join(listed)})"


class DriverWriter:
    def __init__(self, function: Any, nests: Nests, *, is_watchful: bool) -> None:
        """`is_watchful` is for a program that frees memory, and whose every access must know of that."""
        self._nests, self._symbols, self._is_watchful = nests, nests.options.symbols, is_watchful
        self._pieces = Pieces(function, nests.options, is_watchful=is_watchful)
        self.is_planned = self._pieces.depend_on_sizes_alone
        self.code = Code([*KERNEL_GLOBALS, *HELPERS, "arena", "plan"])
        self.namespace: dict[str, Any] = dict(HELPERS)
        self.nests: dict[str, Nest] = {}
        self.statements: dict[str, Sequence[Operation]] = {}
        """The ops behind each name that runs a kernel, a function or the interpreter."""
        self.calls: set[str] = set()
        """Those of them that run a function."""
        self.kernels: dict[str, tuple[str, Variant]] = {}
        """By structure, with the name of the first nest that has it."""
        self.interprets = is_watchful or not is_written_out(function)
        self.arena = Arena(None if self.interprets or self.is_planned else function.body.block)
        self._constants = Frame(Interpreter(symbols=self._symbols))
        self.block_loops = BlockLoops()
        self._aligned: dict[Operation, Any] = {}
        self._names: dict[SSAValue, str] = {}
        self._integers: set[SSAValue] = set()
        """The values that are Python's integers, and not NumPy's."""
        self._notes: list[str] = []
        self._uses: list[tuple[int, SSAValue]] = []
        self._kernel_sources: list[str] = []
        self._reached: set[Operation] = set()
        self._functions: dict[Operation, str] = {}
        for callee in self._pieces.callees:
            self._write(callee, ["plan"] if self.is_planned else [])
        self._write(function, ["plan" if self.is_planned else "arena"])
        self.function_name = self._functions[function]
        if self.is_planned:
            self._notes.append(
                "This runs once for each set of sizes, to make a plan. Each call then replays that natively."
            )
        else:
            self._free_after_last_use()

    @property
    def source(self) -> str:
        types = {line: None for _, x in self.kernels.values() for line in x.writer.types.definitions.values()}
        header = "from mlirnb.native.intrinsics import *"
        if types:
            header += "\n\n" + "\n".join(types)
        driver = "\n".join(
            [*(f"# {one_line(note)}" for note in dict.fromkeys(self._notes)), *self.code.lines]
        )
        return "\n\n\n".join([header, *self._kernel_sources, driver]) + "\n"

    def _name_kernels_in(self, first: Operation) -> None:
        """Finds every nest that the interpreter may reach from `first`."""
        pending = [first]
        while pending:
            op = pending.pop()
            inside = ops_inside(op, self.block_loops.nodes_of)
            if inside and isinstance(nest := self._nests.find(op), Nest):
                self._name_kernel(nest)
                continue
            if is_loop(op) and op is not first:
                self._notes.append(f"{describe(op)} is not native: {self._nests.find(op)}")
            pending += reversed(inside)
            callee = callee_of(op, self._symbols)
            if callee and callee not in self._reached:
                self._reached.add(callee)
                pending.append(callee)

    def _name_kernel(self, nest: Nest) -> str:
        """A name for this nest. Its source is shown once, for the first nest of its structure."""
        name = self.code.name(f"loops_{len(self._kernel_sources) + 1}")
        first, _ = self.kernels.setdefault(nest.fast.structure, (name, nest.fast))
        text = nest.fast.source(name) if first == name else f"{name} = {first}"
        self._kernel_sources.append(
            f"# {one_line(describe(next((op for op in nest.ops if op.regions), nest.ops[0])))}\n{text}"
        )
        return name

    def _write(self, function: Any, extra: Sequence[str]) -> None:
        code = self.code
        own_name = self._functions[function] = code.name(name_of_symbol(function))
        parameters = list(map(self._define, arguments_of(function)))
        with code.block(f"def {own_name}({', '.join([*parameters, *extra])})"):
            if not is_written_out(function):
                self._name_kernels_in(function)
                name = self._bind(
                    "interpret_between_loops", lambda *given: complete(running.get().call(function, given))
                )
                return code.add(f"return {name}({', '.join(parameters)})")
            for piece in self._pieces.of[function]:
                if isinstance(piece, Nest):
                    self._write_nest(piece)
                else:
                    self._write_op(piece)
            *_, terminator = function.body.block.ops
            if self._is_watchful and any(map(is_memref, terminator.operands)):
                self._statement(
                    [], self._bind("require_live", partial(require_live, terminator)), terminator.operands
                )
            return code.add(f"return {_tuple(map(self._use, terminator.operands))}")

    def _free_after_last_use(self) -> None:
        lines, dead = self.code.lines, dict[int, list[str]]()
        for value, line in {value: line for line, value in self._uses}.items():
            is_local = self._names[value] not in self.namespace and isinstance(value, OpResult)
            is_kept = lines[line].lstrip().startswith("return ") or value in self.arena.places
            if is_local and not is_kept and shape_of(value):
                dead.setdefault(line, []).append(self._names[value])
        lines[:] = [
            f"{text}\n    del {', '.join(dead[n])}" if n in dead else text for n, text in enumerate(lines)
        ]

    def _define(self, value: SSAValue) -> str:
        self._names[value] = self.code.name(name_of(value))
        return self._names[value]

    def _bind(self, hint: str, thing: Any) -> str:
        name = self.code.name(hint)
        self.namespace[name] = thing
        return name

    def _use(self, value: SSAValue) -> str:
        if value not in self._names:
            assert isinstance(value, OpResult)
            if value.type == index and (number := constant_of(value)) is not None:
                return str(number)
            if self._is_constant(value.op):
                self._names[value] = self._bind(name_of(value), self._constant(value))
                self._notes.append(f"{self._names[value]} holds the constant {name_of(value)} : {value.type}")
            else:
                self._interpret(value.op)
        self._uses.append((len(self.code.lines), value))
        return self._names[value]

    def _constant(self, value: SSAValue) -> Any:
        """A global gets a copy that starts on a cache line. Most of its vectors would else straddle two."""
        found, op = fetch(self._constants, value), value.owner
        if self._is_watchful or not isinstance(op, memref.GetGlobalOp) or not is_plain(value):
            return found
        if (definition := self._symbols.look_up(op, op.name_)) not in self._aligned:
            self._aligned[definition] = allocate(found.shape, found.dtype)
            self._aligned[definition][...] = found
        return read_only(self._aligned[definition])

    def _is_constant(self, op: Operation) -> bool:
        if isinstance(op, memref.GetGlobalOp):
            return "constant" in self._symbols.look_up(op, op.name_).properties
        return op.name in CONSTANT_OPS

    def _statement(
        self, outputs: Sequence[SSAValue], callee: str, inputs: Sequence[SSAValue | str], comment: str = ""
    ) -> None:
        for value in (x for x in inputs if isinstance(x, SSAValue)):
            self._use(value)  # Anything that this writes comes before the call.
        call = f"{callee}({', '.join(x if isinstance(x, str) else self._use(x) for x in inputs)})"
        self.code.add(f"{_tuple(map(self._define, outputs))} = {call}" if outputs else call, comment)

    def _write_nest(self, nest: Nest) -> None:
        name = self._name_kernel(nest)
        self.nests[name], self.statements[name] = nest, nest.ops
        if self.is_planned:
            self._statement(nest.outputs, "plan.call", [name, *nest.inputs])
        else:
            self._statement(nest.outputs, name, nest.inputs)

    def _write_op(self, op: Operation) -> None:
        if op.name in INVARIANT_OPS or is_remade(op):
            return  # fetched when first used
        names, form = Names(self._use, self._number), planned_form if self.is_planned else plain_form
        if callee := self._pieces.callee_of(op):
            self._write_call(op, self._functions[callee])
        elif op.results and op.results[0] in self.arena.places:
            self.code.add(f"{self._define(op.results[0])} = arena[{self.arena.places[op.results[0]]}]")
        elif not self._is_watchful and (plain := form(op, names)):
            self._write_plain(op, plain)
        else:
            self._interpret(op, f"not native: {self._nests.find(op)}" if is_loop(op) else "")

    def _write_call(self, op: Operation, callee: str) -> None:
        """Each call has a name of its own, by which its time is told from that of the others."""

        def call(*values: Any) -> Any:
            try:
                return self.namespace[callee](*values)
            except RunError as error:
                called_at(error, op)
                raise

        def call_in_plan(*values: Any) -> Any:
            with values[-1].inside(op):
                return call(*values)

        name = self._bind(f"call_{callee}", call_in_plan if self.is_planned else call)
        self.statements[name] = [op]
        self.calls.add(name)
        self._statement(op.results, name, [*op.operands, *["plan"] * self.is_planned])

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
                return self.code.add(f"{plain.condition} or {otherwise}")
            text += f" if {plain.condition} else {otherwise}"
        if op.results[0].type == index:
            self._integers.add(op.results[0])
        return self.code.add(f"{self._define(op.results[0])} = {text}")

    def _interpret(self, op: Operation, comment: str = "") -> None:
        self._name_kernels_in(op)
        self.interprets = True
        inputs = captured(op)
        name = self._bind(op_name(op), interpreting(op, inputs))
        self.statements[name] = [op]
        self._statement(op.results, name, inputs, comment)
