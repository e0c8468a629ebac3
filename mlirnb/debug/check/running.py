"""Running one state on a trial, with poison and unwritten memory tracked."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from math import prod
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation, OpResult, SSAValue

from mlirnb.debug.check.behaviour import Behaviour, CannotRun, Seen, Trial
from mlirnb.debug.check.loops import Loops
from mlirnb.debug.check.made_up import MadeUp, World
from mlirnb.debug.check.symbols import symbols_of
from mlirnb.debug.check.user_effects import ObservingInterpreter
from mlirnb.debug.check.user_values import converted, is_object, see_object, take_alike
from mlirnb.dialects.common.functions import is_definition
from mlirnb.dialects.llvm.layout import holds_pointers
from mlirnb.dialects.llvm.lowered_types import C_INTERFACE, stated_type_of
from mlirnb.execution.boundary import Boundary
from mlirnb.execution.comparison import fresh_copies
from mlirnb.execution.entries import as_function_of, find_function, outline_of, with_builtin_type
from mlirnb.execution.library import Library
from mlirnb.ir.elements import Array
from mlirnb.ir.labels import name_of
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import array_shape, is_memref
from mlirnb.reference.budget import OutOfTime
from mlirnb.reference.failures import UnsupportedOp
from mlirnb.reference.interpreter import Frame, complete
from mlirnb.reference.limited import LimitedInterpreter, TooManyOps
from mlirnb.reference.llvm.facade import function_behind
from mlirnb.reference.llvm.symbols import numbers_of_global
from mlirnb.reference.memory import initial_contents
from mlirnb.reference.objects import Opaque
from mlirnb.reference.ownership import owner_of
from mlirnb.reference.semantics import Unsupported, has_user_semantics
from mlirnb.support.errors import RunError

GLOBALS = ("memref.global", "llvm.mlir.global")


class BrokenNoalias(RunError):
    """The arguments overlap, and the state says that they must not."""


@dataclass(frozen=True)
class Setting:
    """What all states of one check share."""

    library: Library
    made_up: MadeUp
    first: dict[str, Any]
    """The symbols of the first state."""
    default: str | None
    """The function that runs if none is named. Its name may differ from state to state."""
    examples: dict[Attribute, Any] = field(default_factory=dict)
    """How a user's semantics hold the values of each of their types. The first state's runs fill this."""

    _functions: dict[str, func.FuncOp] = field(default_factory=dict)

    def function(self, name: str, arguments: Sequence[Any] | None = None) -> func.FuncOp:
        """Of the first state. The builtin type of an llvm.func may depend on the first arguments that it is given."""
        if name not in self._functions:
            try:
                self._functions[name] = with_builtin_type(
                    self.first[name], outline_of(self.first[name], arguments)
                )
            except UnsupportedOp as error:
                raise CannotRun(str(error)) from None
        return self._functions[name]

    @cached_property
    def declarations(self) -> dict[str, func.FuncOp]:
        functions = (op for op in self.first.values() if isinstance(op, func.FuncOp) and op.is_declaration)
        return {op.sym_name.data: op for op in functions}

    def buffers(self, trial: Trial) -> list[int]:
        """A tensor that bufferization has made a memref may be overwritten, so only the first state's count."""
        return [x.index for x in self.function(trial.function).args if is_memref(x)]


@contextmanager
def observing(behaviour: Behaviour) -> Iterator[None]:
    """Around a run, to keep what it prints."""
    try:
        with redirect_stdout(printed := io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    except UnsupportedOp as error:
        raise CannotRun(str(error)) from None
    behaviour.note_printed(printed.getvalue())


def _from_addresses(frame: Frame, values: Sequence[OpResult]) -> set[SSAValue]:
    """The pointers, and the numbers that are computed from their addresses, which differ from run to run."""
    found = set[SSAValue]()
    for value in values:
        op = value.op
        is_address = op.name == "llvm.ptrtoint" and getattr(frame[op.operands[0]], "allocation", True)
        is_derived = any(x in found and not holds_pointers(x) for x in op.operands)
        if holds_pointers(value) or is_address or is_derived or op.name.endswith("pointer_as_index"):
            found.add(value)
    return found


class State:
    def __init__(self, module: ModuleOp, setting: Setting, *, may_lower: bool = False) -> None:
        """The state that others are held to may not lower its loops, or a fault in a lowering would cancel out."""
        self._may_lower = may_lower
        self.module, self.setting, self.symbols = module, setting, symbols_of(module)
        self._names = {op: name for name, op in self.symbols.items()}
        self._variables: dict[str, Any] = {
            name: op
            for name, op in self.symbols.items()
            if op.name in GLOBALS and "constant" not in op.properties and name in setting.first
        }
        self._facade = cache(self._make_facade)
        self._lookup, self._rules, self._boundary = Symbols(), {}, cache(Boundary)
        self._loops = Loops(module, frozenset(setting.library.supplied), self._lookup)
        self.ops_run = 0
        """In the last run, even if that failed."""
        self.user_ops = list(filter(has_user_semantics, module.walk()))
        self.seen_to_act: set[str] = set()

    def function(self, name: str) -> func.FuncOp:
        """An llvm.func gets a facade with the type of the first state's function."""
        function: Any = self.symbols.get(name)
        if not is_definition(function) and name == self.setting.default:
            try:
                function = find_function(self.module, None)
            except RunError:
                function = None
        if not is_definition(function):
            raise CannotRun("it is no function with a body there")
        return self._facade(function, name)

    def _make_facade(self, function: Operation, name: str) -> func.FuncOp:
        if isinstance(function, func.FuncOp):
            return function
        types = self.setting.function(name).function_type, stated_type_of(function)
        facades = (as_function_of(type_, function) for type_ in types if type_)
        if (facade := next(filter(None, facades), None)) is None:
            raise CannotRun(f"its type is no lowering of {types[0]}")
        return facade

    def behaviour(self, trial: Trial, *, patient: bool = True) -> Behaviour:
        """Raises `CannotRun`, `OutOfTime`, or `RunError` for undefined behaviour.

        Unless `patient`, it gives up where only the arguments make a loop so long that it would have to be compiled.
        """
        if not take_alike(self.setting.function(trial.function).args, self.function(trial.function).args):
            raise CannotRun("it takes other arguments")
        return self._run(self._converted(trial), patient=patient)

    def _converted(self, trial: Trial) -> Trial:
        """A conversion may have given a parameter of a user's type a builtin one."""
        first, ours = self.setting.function(trial.function), self.function(trial.function)
        if first.function_type.inputs == ours.function_type.inputs:
            return trial
        return replace(trial, arguments=converted(trial.arguments, first.args, ours.args))

    def values(self, trial: Trial) -> dict[str, Seen]:
        """Each value that the function's own ops define, in order. A buffer is as the call leaves it."""
        frames: list[Frame] = []
        self._run(self._converted(trial), frames=frames)
        frame, blocks = frames[-1], function_behind(self.function(trial.function)).regions[0].blocks
        own = [x for block in blocks for op in block.ops for x in op.results if x in frame]
        addresses = _from_addresses(frame, own)
        kept = (x for x in own if not isinstance(frame[x], Operation | tuple) and x not in addresses)
        seen = {name_of(x): self._see(frame.interpreter, frame[x]) for x in kept}
        return {name: value for name, value in seen.items() if not is_object(value.values)}

    def _interpreter(self) -> LimitedInterpreter:
        return ObservingInterpreter(
            library=self.setting.library,
            rules=self._rules,
            seen_to_act=self.seen_to_act,
            examples=self.setting.examples,
        )

    def _note_findings(self, interpreter: Any, behaviour: Behaviour) -> None:
        behaviour.printed_undefined = interpreter.printed_undefined
        behaviour.may_miss_poison = interpreter.may_miss_poison
        behaviour.silent_calls = interpreter.silent_calls

    def _see(self, interpreter: Any, value: Any) -> Seen:
        if type(value) is Opaque:
            return see_object(value)
        array = np.asarray(value)
        if interpreter.freed and id(owner_of(array)) in interpreter.freed:
            return Seen(array, np.ones(array.shape, bool))
        return Seen(array, interpreter.shadows.undefined(value))

    def _entry(self, trial: Trial) -> func.FuncOp:
        function = self.function(trial.function)
        boundary = self._boundary(function)
        if not (complaint := boundary.breaks_noalias(trial.arguments)):
            return function
        if not boundary.fallback:
            raise BrokenNoalias(complaint)
        return self._facade(find_function(self.module, boundary.fallback), trial.function)

    def _from_outside(self, function: func.FuncOp, name: str) -> func.FuncOp:
        """Through its wrapper for C, if a step has given it one, so that this is checked too."""
        scope, _, _ = name.rpartition("::")
        wrapper = f"{scope}{'::' if scope else ''}{C_INTERFACE}{function.sym_name.data}"
        is_new = is_definition(self.symbols.get(wrapper)) and wrapper not in self.setting.first
        return (
            self._facade(self.symbols[wrapper], name)
            if is_new and function_behind(function) is not function
            else function
        )

    def _run(self, trial: Trial, *, patient: bool = True, frames: list[Frame] | None = None) -> Behaviour:
        if not (self._loops.are_all_compiled and patient) or trial.has_huge_index:
            try:
                behaviour = self._run_once(trial, frames, compiles=False)
            except TooManyOps:
                if not patient:
                    raise OutOfTime from None
                self._loops.are_all_compiled |= not trial.is_unusual
            else:
                self._loops.note_run(self.ops_run)
                return behaviour
        return self._run_once(trial, frames, compiles=True)

    def _run_once(self, trial: Trial, frames: list[Frame] | None, *, compiles: bool) -> Behaviour:
        function, behaviour, interpreter = self._entry(trial), Behaviour(), self._interpreter()
        made_up, see = self.setting.made_up, partial(self._see, interpreter)
        world = World(made_up, trial.world, behaviour, see, interpreter.new_frame().put)
        interpreter.symbols, interpreter.frames = self._lookup, frames
        interpreter.block_loops = self._loops.of_blocks
        interpreter.declarations = self.setting.declarations
        interpreter.stand_ins = dict.fromkeys(made_up.functions, world.call)
        interpreter.shortcut = partial(self._shortcut, behaviour, compiles, not trial.has_huge_index)
        interpreter.ops_left = ops_allowed = 2**62 if compiles else self._loops.ops_to_interpret
        for name in made_up.globals.keys() & self.symbols.keys():
            interpreter.globals[self.symbols[name]] = world.contents(name, self.symbols[name])

        called = self._from_outside(function, trial.function) if frames is None else function

        def body(values: list[Any]) -> Sequence[Any]:
            results = complete(interpreter.call(called, values))
            behaviour.note_call(
                list(map(see, results)), {i: see(values[i]) for i in self.setting.buffers(trial)}
            )
            return ()

        try:
            with observing(behaviour):
                self._boundary(function).call(body, fresh_copies(trial.arguments))
        finally:
            self.ops_run = int(ops_allowed - interpreter.ops_left)
        self._note_findings(interpreter, behaviour)
        for name, op in self._variables.items():
            if (contents := self._contents(interpreter, name, op)) is not None:
                behaviour.arrays[f"the global @{name}"] = see(contents)
        return behaviour

    def _contents(self, interpreter: LimitedInterpreter, name: str, op: Any) -> Array | None:
        if op in interpreter.globals or op.name == "memref.global":
            return interpreter.globals[op] if op in interpreter.globals else initial_contents(op)
        try:
            numbers = numbers_of_global(interpreter.new_frame(), op)
        except Unsupported:
            return None  # It is only declared, and was never used.
        shape = array_shape(self.setting.first[name].properties.get("type", op.properties["global_type"]))
        return numbers.reshape(shape) if numbers is not None and numbers.size == prod(shape) else numbers

    def _shortcut(
        self, behaviour: Behaviour, compiles: bool, reuses: bool, op: Operation
    ) -> Callable[[Frame], Sequence[Any]] | None:
        """The interpreter asks this of each function and loop as it comes to it."""
        if self._may_lower and (loop := self._loops.unlowered.shortcut(op)):
            if compiles:
                loop.lose_patience()
            return loop
        compiled = self._loops.compiled(op, eagerly=compiles, reuses=reuses)
        entered = [op, *(compiled.callees if compiled else ())]
        behaviour.functions_run.update(self._names[inner] for inner in entered if inner in self._names)
        behaviour.untracked.update(compiled.unseen if compiled else ())
        return compiled
