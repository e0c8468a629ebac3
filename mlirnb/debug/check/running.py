"""Running one state on a trial, with poison and unwritten memory tracked."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, Operation

from mlirnb.debug.check.behaviour import Behaviour, CannotRun, Seen, Trial
from mlirnb.debug.check.loops import Loops
from mlirnb.debug.check.made_up import MadeUp, World
from mlirnb.debug.check.symbols import is_defined, symbols_of
from mlirnb.debug.check.user_effects import ObservingInterpreter
from mlirnb.debug.check.user_values import converted, is_object, see_object, take_alike
from mlirnb.execution.boundary import Boundary, find_entry
from mlirnb.execution.comparison import fresh_copies
from mlirnb.execution.library import Library
from mlirnb.ir.labels import name_of
from mlirnb.ir.symbols import Symbols
from mlirnb.ir.types import is_memref
from mlirnb.reference.budget import OutOfTime
from mlirnb.reference.failures import UnsupportedOp
from mlirnb.reference.interpreter import Frame, complete
from mlirnb.reference.limited import LimitedInterpreter, TooManyOps
from mlirnb.reference.memory import initial_contents
from mlirnb.reference.objects import Opaque
from mlirnb.reference.ownership import owner_of
from mlirnb.reference.semantics import has_user_semantics
from mlirnb.support.errors import RunError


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

    def buffers(self, trial: Trial) -> list[int]:
        """A tensor that bufferization has made a memref may be overwritten, so only the first state's count."""
        return [x.index for x in self.first[trial.function].args if is_memref(x)]


@contextmanager
def observing(behaviour: Behaviour) -> Iterator[None]:
    """Around a run, to keep what it prints."""
    try:
        with redirect_stdout(printed := io.StringIO()), redirect_stderr(io.StringIO()):
            yield
    except UnsupportedOp as error:
        raise CannotRun(str(error)) from None
    behaviour.note_printed(printed.getvalue())


class State:
    def __init__(self, module: ModuleOp, setting: Setting, *, may_lower: bool = False) -> None:
        """The state that others are held to may not lower its loops, or a fault in a lowering would cancel out."""
        self._may_lower = may_lower
        self.module, self.setting, self.symbols = module, setting, symbols_of(module)
        self._names = {op: name for name, op in self.symbols.items()}
        self._variables: dict[str, Any] = {
            name: op
            for name, op in self.symbols.items()
            if op.name == "memref.global" and "constant" not in op.properties and name in setting.first
        }
        self._lookup, self._rules, self._boundary = Symbols(), {}, cache(Boundary)
        self._loops = Loops(module, frozenset(setting.library.supplied), self._lookup)
        self.ops_run = 0
        """In the last run, even if that failed."""
        self.user_ops = list(filter(has_user_semantics, module.walk()))
        self.seen_to_act: set[str] = set()

    def function(self, name: str) -> func.FuncOp:
        function: Any = self.symbols.get(name)
        if not is_defined(function) and name == self.setting.default:
            try:
                function = find_entry(self.module, None)
            except RunError:
                function = None
        if not is_defined(function):
            raise CannotRun("it is no func.func with a body there")
        return function

    def behaviour(self, trial: Trial, *, patient: bool = True) -> Behaviour:
        """Raises `CannotRun`, `OutOfTime`, or `RunError` for undefined behaviour.

        Unless `patient`, it gives up where only the arguments make a loop so long that it would have to be compiled.
        """
        if not take_alike(self.setting.first[trial.function].args, self.function(trial.function).args):
            raise CannotRun("it takes other arguments")
        return self._run(self._converted(trial), patient=patient)

    def _converted(self, trial: Trial) -> Trial:
        """A conversion may have given a parameter of a user's type a builtin one."""
        first, ours = self.setting.first[trial.function], self.function(trial.function)
        if first.function_type.inputs == ours.function_type.inputs:
            return trial
        return replace(trial, arguments=converted(trial.arguments, first.args, ours.args))

    def values(self, trial: Trial) -> dict[str, Seen]:
        """Each value that the function's own ops define, in order. A buffer is as the call leaves it."""
        frames: list[Frame] = []
        self._run(self._converted(trial), frames=frames)
        frame, blocks = frames[-1], self.function(trial.function).body.blocks
        own = (x for block in blocks for op in block.ops for x in op.results if x in frame)
        kept = (x for x in own if not isinstance(frame[x], func.FuncOp))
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
        return find_entry(self.module, boundary.fallback)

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
        interpreter.stand_ins = dict.fromkeys(made_up.functions, world.call)
        interpreter.shortcut = partial(self._shortcut, behaviour, compiles, not trial.has_huge_index)
        interpreter.ops_left = ops_allowed = 2**62 if compiles else self._loops.ops_to_interpret
        for name in made_up.globals.keys() & self.symbols.keys():
            interpreter.globals[self.symbols[name]] = world.contents(name, self.symbols[name])

        def body(values: list[Any]) -> Sequence[Any]:
            results = complete(interpreter.call(function, values))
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
            contents = interpreter.globals[op] if op in interpreter.globals else initial_contents(op)
            behaviour.arrays[f"the global @{name}"] = see(contents)
        return behaviour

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
