"""One loop nest as a kernel: written, compiled, and called."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial, reduce
from itertools import compress
from typing import Any, TypeVar

import numpy as np
from xdsl.dialects import memref
from xdsl.ir import Operation, OpResult, SSAValue

from mlirnb.analysis.aliasing import underlying
from mlirnb.analysis.cost_model import cost_of
from mlirnb.native import emitters, machine  # noqa: F401 (the emitters register themselves)
from mlirnb.native.bounds import Facts
from mlirnb.native.cache import cached, is_cached
from mlirnb.native.frontend import llvm_of
from mlirnb.native.intrinsics import KERNEL_GLOBALS
from mlirnb.native.intrinsics.checks import Fault
from mlirnb.native.options import KernelOptions
from mlirnb.native.parameters import INTEGERS
from mlirnb.native.parts import Parts
from mlirnb.native.source import WORD
from mlirnb.native.threads import run_together
from mlirnb.native.writer import Writer
from mlirnb.reference.failures import called_at, failure
from mlirnb.reference.interpreter import Frame, Interpreter
from mlirnb.reference.memory import READ_ONLY

T = TypeVar("T")
IDENTIFIER = re.compile(r'"[^"]*"|\b[A-Za-z_]\w*')

SHARED_COST, SHARED_ELEMENTS = 2_500_000, 2**19
"""Threads pay from this many ops on; or, where only the call shows the sizes, from a buffer this large."""
_compiled: dict[str, Callable[..., None]] = {}
"""By structure, so that nests that differ only in their names are compiled once."""


def fetch(frame: Frame, value: SSAValue) -> Any:
    """A constant or a global inside a nest has not been run yet, when the nest asks for it."""
    if value not in frame:
        assert isinstance(value, OpResult)
        frame.execute(value.op)
    return frame[value]


class Variant:
    """The kernel of a nest, with or without the checks that can be made once before it runs."""

    def __init__(
        self,
        ops: Sequence[Operation],
        outputs: Sequence[SSAValue],
        options: KernelOptions,
        parts: Parts,
        *,
        trusting: bool,
    ) -> None:
        self.writer = w = Writer(ops, outputs, options, Facts(may_assume=trusting), parts)
        w.code.depth = 1
        for op in ops:
            w.write(op)
        for result in outputs:
            w.code.add(f"store({w.through_memory(result, 'result')}, 0, {w.text(result)})")
        w.code.drop_unused(w.prologue)
        used = set(WORD.findall("\n".join([*w.prologue, *w.code.lines])))
        self._is_passed = [p.name in used or p.role not in INTEGERS for p in w.parameters]
        """Many a size serves only to test the assumptions."""
        self._signature = [f"{p.name}: {p.annotation}" for p in compress(w.parameters, self._is_passed)]

    def passed(self, arguments: Iterable[T]) -> Iterator[T]:
        """Of one for each of the writer's parameters, those that the machine code takes."""
        return compress(arguments, self._is_passed)

    def call(self, arguments: Iterable[Any]) -> None:
        self.load()(*self.passed(arguments))

    def failure(self, fault: Fault, known: Mapping[SSAValue, Any] = {}) -> Exception:
        number, *details = fault.args
        check = self.writer.checks[number]
        details = [known[check.about], *details] if check.about else details
        return reduce(called_at, check.calls, failure(check.op, check.complaint(*details)))

    def source(self, name: str) -> str:
        w, parameters = self.writer, self._signature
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
        parameters = ", ".join(self._signature)
        body = [*(f"    {line}" for line in self.writer.prologue), *self.writer.code.lines, "    pass"]
        text = "\n".join([*self.writer.types.definitions.values(), f"def __kernel({parameters}):", *body])
        return IDENTIFIER.sub(lambda match: numbers.get(match[0], match[0]), text)

    def llvm_text(self) -> str:
        namespace = dict(KERNEL_GLOBALS, __name__="mlirnb")
        exec(compile(self.structure, "<kernel>", "exec", dont_inherit=True), namespace)
        return llvm_of(namespace["__kernel"])

    def llvm_module(self, llvm_text: str = "") -> Any:
        """Here and below, `llvm_text` may have been written ahead."""
        return machine.optimized(llvm_text or self.llvm_text(), vectorize=not self.writer.types.has_vectors)

    def load(self, llvm_text: str = "") -> Callable[..., None]:
        if self.structure not in _compiled:
            code = cached(self.structure, lambda: machine.object_code(self.llvm_module(llvm_text)))
            _compiled.setdefault(self.structure, machine.loaded(code))
        return _compiled[self.structure]

    def has_machine_code(self) -> bool:
        return self.structure in _compiled or is_cached(self.structure)


def _is_large(values: Sequence[Any]) -> bool:
    """A product does far more work than its operands have elements, so several middling ones count too."""
    sizes = sorted(map(np.size, values), reverse=True)
    return sizes[0] >= SHARED_ELEMENTS or (len(sizes) > 2 and sizes[2] >= SHARED_ELEMENTS // 8)


class Nest:
    """Consecutive ops, usually one loop. Call it with the values of `inputs` to get those of `outputs`.

    Making one raises `NotNative` if the ops can have no kernel.
    """

    def __init__(self, ops: Sequence[Operation], outputs: Sequence[SSAValue], options: KernelOptions) -> None:
        self.ops, self.outputs, self.parts = ops, outputs, Parts()
        self.fast = Variant(ops, outputs, options, self.parts, trusting=True)
        w, parameters = self.fast.writer, self.fast.writer.parameters
        self.checked = None
        """For when an assumption fails. The access may be guarded, or never reached, so that is not yet an error."""
        if w.facts.assumptions or w.assumed_noalias:
            self.checked = Variant(ops, outputs, options, self.parts, trusting=False)
        writers = [w, self.checked.writer] if self.checked else [w]
        needed = [p.value for each in writers for p in each.parameters if p.is_input]
        needed += (check.about for each in writers for check in each.checks if check.about)
        self.may_wrap = set[Operation]().union(*(each.may_wrap for each in writers))
        self.flat_inputs = list(dict.fromkeys(needed))
        """With parts in place of pointers and structs."""
        self.inputs = list(dict.fromkeys(map(self.parts.whole_of, self.flat_inputs)))
        self.takes_parts = self.inputs != self.flat_inputs
        self._written = [(self.flat_inputs.index(p.value), p.written_by) for p in parameters if p.written_by]
        self._noalias = [
            tuple(map(self.flat_inputs.index, pair)) for pair in dict.fromkeys(w.assumed_noalias)
        ]
        self._takes_only_buffers = not self.checked and all(p.role == "buffer" for p in parameters)
        self._is_dynamic = any(parameter.role in ("size", "bytes", "integer") for parameter in parameters)
        self._last_met: list[int] | None = None
        """The integers of the last call that met the assumptions. Most calls repeat them."""
        self._is_long = bool(self.fast.writer.team) and cost_of(ops[0], 8) >= SHARED_COST

    def __call__(self, *values: Any) -> Sequence[Any]:
        return self.call_flat(*self.flattened(Interpreter(), values) if self.takes_parts else values)

    def flattened(self, interpreter: Interpreter, values: Sequence[Any]) -> Sequence[Any]:
        """The values of `flat_inputs`, from those of `inputs`."""
        if not self.takes_parts:
            return values
        frame = interpreter.new_frame()
        for value, given in zip(self.inputs, values):
            frame[value] = given
        return [self.parts.look_up(frame, value) for value in self.flat_inputs]

    def call_flat(self, *values: Any) -> Sequence[Any]:
        variant, arguments, is_shared = self.prepare(values)
        self.run(variant, arguments, values, shared=is_shared)
        return arguments[len(arguments) - len(self.outputs) :]

    def prepare(self, values: Sequence[Any]) -> tuple[Variant, Sequence[Any], bool]:
        """The variant that these values need, its arguments, and whether threads are to share it."""
        for position, store in self._written:
            if not values[position].flags.writeable and values[position].size:
                raise failure(store, READ_ONLY)
        variant, arguments = self.fast, values
        if not self._takes_only_buffers:
            arguments = self._arguments(variant, values)
            if self.checked and not self._meets_assumptions(values, arguments):
                variant = self.checked
                arguments = self._arguments(variant, values)
        is_long = variant.writer.team and (self._is_long or (self._is_dynamic and _is_large(values)))
        return variant, arguments, bool(is_long)

    def run(
        self, variant: Variant, arguments: Sequence[Any], values: Sequence[Any] = (), *, shared: bool
    ) -> None:
        try:
            if shared:
                self._share(variant, arguments)
            else:
                variant.call(arguments)
        except Fault as fault:
            raise variant.failure(fault, dict(zip(self.flat_inputs, values))) from None

    def _meets_assumptions(self, values: Sequence[Any], arguments: Sequence[Any]) -> bool:
        overlaps = (np.may_share_memory(values[first], values[second]) for first, second in self._noalias)
        numbers = [x for x in arguments if type(x) is int]
        if numbers != self._last_met and not self.fast.writer.facts.hold_for(arguments):
            return False
        self._last_met = numbers
        return not any(overlaps)

    def _share(self, variant: Variant, arguments: Sequence[Any]) -> None:
        """Each thread has scratch memory of its own."""
        pairs = list(zip(variant.writer.parameters, arguments))
        calls = [
            partial(variant.call, [p.argument(x, arguments) if p.role == "scratch" else x for p, x in pairs])
            for _ in range(variant.writer.options.threads)
        ]
        run_together(calls, next(x for p, x in pairs if p.role == "team"))

    def quickest(self) -> Callable[..., Any]:
        """The machine code itself, if a call can need no check before it and no message after."""
        w = self.fast.writer
        written = (underlying(self.flat_inputs[position]).owner for position, _ in self._written)
        is_safe = (
            self._takes_only_buffers
            and not self.takes_parts
            and not w.checks
            and all(isinstance(op, memref.AllocOp) for op in written)
        )
        return self.fast.load() if is_safe else self

    def call_in(self, interpreter: Interpreter, *values: Any) -> Sequence[Any]:
        """For a program that frees memory."""
        interpreter.require_live(self.ops, self.inputs, values)
        return self.call_flat(*self.flattened(interpreter, values))

    def results(self, frame: Frame, outputs: Sequence[Any]) -> Sequence[Any]:
        """What the interpreter wants of its op, given the outputs of a call."""
        return outputs

    def _arguments(self, variant: Variant, values: Sequence[Any]) -> list[Any]:
        known = dict(zip(self.flat_inputs, values))
        arguments: list[Any] = []
        for parameter in variant.writer.parameters:
            arguments.append(parameter.argument(known.get(parameter.value), arguments))
        return arguments
