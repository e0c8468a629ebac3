"""One loop nest as a kernel: written, compiled, and called."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from xdsl.dialects import memref
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.cost_model import cost_of
from mlirnb.ir.types import shape_of
from mlirnb.native import emit_calls, emit_jitter, emit_scalars, emit_vector_memory, machine  # noqa: F401 (they register themselves)
from mlirnb.native.bounds import Facts
from mlirnb.native.cache import cached
from mlirnb.native.frontend import llvm_of
from mlirnb.native.intrinsics import WORDS
from mlirnb.native.threads import new_team, run_together
from mlirnb.native.words import FAULT
from mlirnb.native.writer import Parameter, Target, Writer
from mlirnb.passes.bufferize.ownership import underlying
from mlirnb.reference.allocation import aligned
from mlirnb.reference.interpreter import Interpreter, failure
from mlirnb.reference.memory import READ_ONLY
from mlirnb.reference.semantics import storage

IDENTIFIER = re.compile(r'"[^"]*"|\b[A-Za-z_]\w*')

SHARED_WORK, SHARED_ELEMENTS = 2_500_000, 2**19
"""Threads pay from this many ops on; or, where only the call shows the sizes, from a buffer this large."""
_compiled: dict[str, Callable[..., None]] = {}
"""By structure, so that nests that differ only in their names are compiled once."""


class Variant:
    """The kernel of a nest, with or without the checks that can be made once before it runs."""

    def __init__(
        self, ops: Sequence[Operation], outputs: Sequence[SSAValue], target: Target, *, trusting: bool
    ) -> None:
        self.writer = w = Writer(ops, outputs, target, Facts(may_assume=trusting))
        w.code.depth = 1
        for op in ops:
            w.write(op)
        for result in outputs:
            w.code.add(f"store({w.through_memory(result, 'result')}, 0, {w.text(result)})")

    def source(self, name: str) -> str:
        w = self.writer
        parameters = [f"{parameter.name}: {parameter.annotation}" for parameter in w.parameters]
        header = f"def {name}({', '.join(parameters)}):"
        if len(header) > 100:
            header = "\n".join([f"def {name}(", *(f"    {parameter}," for parameter in parameters), "):"])
        return "\n".join(
            ["@kernel", header, *(f"    {line}" for line in w.prologue), *(w.code.lines or ["    pass"])]
        )

    @cached_property
    def structure(self) -> str:
        """Its source, with numbers for names."""
        # Numba names a temporary by a variable and an offset, which must not run together.
        numbers = {name: f"_{number}_" for number, name in enumerate(self.writer.code.names)}
        parameters = ", ".join(
            f"{parameter.name}: {parameter.annotation}" for parameter in self.writer.parameters
        )
        body = [*(f"    {line}" for line in self.writer.prologue), *self.writer.code.lines, "    pass"]
        text = "\n".join([*self.writer.type_definitions.values(), f"def __kernel({parameters}):", *body])
        return IDENTIFIER.sub(lambda word: numbers.get(word[0], word[0]), text)

    def llvm_module(self) -> Any:
        exec(
            compile(self.structure, "<kernel>", "exec", dont_inherit=True),
            namespace := dict(WORDS, __name__="mlirnb"),
        )
        return machine.optimized(llvm_of(namespace["__kernel"]), vectorize=not self.writer.has_vectors)

    @property
    def entry(self) -> Callable[..., None]:
        if self.structure not in _compiled:
            code = cached(self.structure, lambda: machine.target_machine().emit_object(self.llvm_module()))
            _compiled.setdefault(self.structure, machine.loaded(code))
        return _compiled[self.structure]


def _argument(parameter: Parameter, value: Any) -> Any:
    match parameter.kind:
        case "integer":
            return int(np.asarray(value).astype(np.int64))
        case "size":
            return value.shape[parameter.dimension]
        case "stride":
            return value.strides[parameter.dimension] // value.itemsize
        case "boxed":
            return np.array(value, storage(parameter.value), order="C")
        case "result" | "scratch":
            shape = shape_of(parameter.value) if value is None else value.shape
            return aligned(shape, storage(parameter.value), 64)
        case "team":
            return new_team()
    return value


def _is_large(values: Sequence[Any]) -> bool:
    """A product does far more work than its operands have elements, so several middling ones count too."""
    sizes = sorted(map(np.size, values), reverse=True)
    return sizes[0] >= SHARED_ELEMENTS or (len(sizes) > 2 and sizes[2] >= SHARED_ELEMENTS // 8)


class Nest:
    """Consecutive ops, usually one loop. Call it with the values of `inputs` to get those of `outputs`.

    Making one raises `NotNative` if the ops can have no kernel.
    """

    def __init__(self, ops: Sequence[Operation], outputs: Sequence[SSAValue], target: Target) -> None:
        self.ops, self.outputs, self.fast = ops, outputs, Variant(ops, outputs, target, trusting=True)
        w, parameters = self.fast.writer, self.fast.writer.parameters
        self.checked = None
        """For when an assumption fails. The access may be guarded, or never reached, so that is not yet an error."""
        if w.facts.assumptions or w.assumed_apart:
            self.checked = Variant(ops, outputs, target, trusting=False)
        needed = [*parameters, *(self.checked.writer.parameters if self.checked else ())]
        self.inputs = list(
            dict.fromkeys(p.value for p in needed if p.kind not in ("result", "scratch", "team"))
        )
        self._written = [(self.inputs.index(p.value), p.written_by) for p in parameters if p.written_by]
        self._apart = [tuple(map(self.inputs.index, pair)) for pair in dict.fromkeys(w.assumed_apart)]
        self._takes_only_buffers = not self.checked and all(p.kind == "buffer" for p in parameters)
        self._is_dynamic = any(parameter.kind in ("size", "integer") for parameter in parameters)
        self._is_long = bool(self.fast.writer.team) and cost_of(ops[0], 8) >= SHARED_WORK

    def __call__(self, *values: Any) -> Sequence[Any]:
        for position, store in self._written:
            if not values[position].flags.writeable and values[position].size:
                raise failure(store, READ_ONLY)
        variant, arguments = self.fast, values
        if not self._takes_only_buffers:
            arguments = self._arguments(variant, values)
            if self.checked and not self._meets_assumptions(values, arguments):
                variant = self.checked
                arguments = self._arguments(variant, values)
        try:
            if variant.writer.team and (self._is_long or (self._is_dynamic and _is_large(values))):
                self._share(variant, arguments)
            else:
                variant.entry(*arguments)
        except FAULT as fault:
            number, *details = fault.args
            check = variant.writer.checks[number]
            raise failure(check.op, check.complaint(*details)) from None
        return arguments[len(arguments) - len(self.outputs) :]

    def _meets_assumptions(self, values: Sequence[Any], arguments: Sequence[Any]) -> bool:
        overlaps = (np.may_share_memory(values[first], values[second]) for first, second in self._apart)
        return self.fast.writer.facts.hold_for(arguments) and not any(overlaps)

    def _share(self, variant: Variant, arguments: Sequence[Any]) -> None:
        """Each thread has scratch memory of its own."""
        pairs = list(zip(variant.writer.parameters, arguments))
        calls = [
            partial(variant.entry, *(_argument(p, x) if p.kind == "scratch" else x for p, x in pairs))
            for _ in range(variant.writer.target.threads)
        ]
        run_together(calls, next(x for p, x in pairs if p.kind == "team"))

    def quickest(self) -> Callable[..., Any]:
        """The machine code itself, if a call can need no check before it and no message after."""
        w = self.fast.writer
        written = (underlying(self.inputs[position]).owner for position, _ in self._written)
        is_safe = (
            self._takes_only_buffers
            and not w.checks
            and all(isinstance(op, memref.AllocOp) for op in written)
        )
        return self.fast.entry if is_safe else self

    def call_in(self, interpreter: Interpreter, *values: Any) -> Sequence[Any]:
        """For a program that frees memory."""
        interpreter.require_live(self.ops, self.inputs, values)
        return self(*values)

    def _arguments(self, variant: Variant, values: Sequence[Any]) -> list[Any]:
        known = dict(zip(self.inputs, values))
        return [_argument(parameter, known.get(parameter.value)) for parameter in variant.writer.parameters]
