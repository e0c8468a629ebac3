"""Running one state on a trial: tracked, in wide floats, or compiled."""

import io
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation

from mlirnb.comparison import fresh_copies
from mlirnb.debug.check.behaviour import Behaviour, CannotRun, Seen, Trial
from mlirnb.debug.check.loops import Loops
from mlirnb.debug.check.made_up import CALLS, MadeUp, World
from mlirnb.debug.check.symbols import is_defined, symbols_of
from mlirnb.debug.check.widening import Widened
from mlirnb.dialects.labels import name_of
from mlirnb.dialects.types import dtype_of, is_memref
from mlirnb.errors import PassError, RunError
from mlirnb.execution.boundary import Boundary, find_entry
from mlirnb.execution.library import Library
from mlirnb.ir.symbols import Symbols
from mlirnb.module import Module
from mlirnb.reference.budget import OutOfTime, off_the_clock
from mlirnb.reference.interpreter import Frame, UnsupportedOp, complete
from mlirnb.reference.limited import LimitedInterpreter, TooManyOps
from mlirnb.reference.memory import initial_contents
from mlirnb.reference.ownership import owner_of
from mlirnb.reference.tracking import TrackingInterpreter


class BrokenPromise(RunError):
    """The arguments overlap, and the state says that they must not."""


@dataclass(frozen=True)
class Setting:
    """What all states of one check share."""

    library: Library
    made_up: MadeUp
    first: dict[str, Operation]
    """The symbols of the first state."""
    default: str | None
    """The function that runs if none is named. Its name may differ from state to state."""


class State:
    def __init__(self, module: ModuleOp, setting: Setting) -> None:
        self.module, self.setting, self.symbols = module, setting, symbols_of(module)
        self._names = {op: name for name, op in self.symbols.items()}
        self._lookup, self._rules = Symbols(), {}
        self._loops = Loops(module, frozenset(setting.library.supplied), self._lookup)
        self._boundary = cache(Boundary)
        self.ops_run = 0
        """In the last run, even if that failed."""

    def function(self, name: str) -> Any:
        function: Any = self.symbols.get(name)
        if not is_defined(function) and name == self.setting.default:
            try:
                function = find_entry(self.module, None)
            except RunError as error:
                raise CannotRun(str(error)) from None
        if not is_defined(function):
            raise CannotRun(f"it has no func.func @{name} with a body")
        return function

    def _require_same_arguments(self, name: str) -> None:
        first: Any = self.setting.first[name]
        if list(map(dtype_of, self.function(name).args)) != list(map(dtype_of, first.args)):
            raise CannotRun(f"@{name} takes other arguments")

    def behaviour(self, trial: Trial, *, patient: bool = True) -> Behaviour:
        """Raises `CannotRun`, `OutOfTime`, or `RunError` for undefined behaviour.

        Unless `patient`, it gives up where it would have to compile a loop only because the arguments make it long.
        """
        self._require_same_arguments(trial.function)
        return self._in_two_attempts(trial, patient)

    def _in_two_attempts(self, trial: Trial, patient: bool, frames: list[Frame] | None = None) -> Behaviour:
        try:
            return self._run(trial, frames, compiles=False)
        except TooManyOps:
            if not patient:
                raise OutOfTime from None
            return self._run(trial, frames, compiles=True)

    def values(self, trial: Trial) -> dict[str, Seen]:
        """Each value that the function's own ops define, in order. A buffer is as the call leaves it."""
        self._in_two_attempts(trial, True, frames := list[Frame]())
        frame, ops = (
            frames[-1],
            (op for block in self.function(trial.function).body.blocks for op in block.ops),
        )
        own = (x for op in ops for x in op.results if x in frame and not isinstance(frame[x], func.FuncOp))
        return {name_of(x): self._see(frame.interpreter, frame[x]) for x in own}

    def _interpreter(self) -> LimitedInterpreter:
        return TrackingInterpreter(rules=self._rules)

    def _see(self, interpreter: Any, value: Any) -> Seen:
        array = np.asarray(value)
        if interpreter.freed and id(owner_of(array)) in interpreter.freed:
            return Seen(array, np.ones(array.shape, bool))
        return Seen(array, interpreter.shadows.undefined(value))

    def _declared(self, function: func.FuncOp) -> Callable[..., Sequence[Any]]:
        return self.setting.library(function)

    def _run(self, trial: Trial, frames: list[Frame] | None, *, compiles: bool) -> Behaviour:
        function, arguments = self._entry(trial), fresh_copies(trial.arguments)
        behaviour, interpreter = Behaviour(), self._interpreter()
        world = World(self.setting.made_up, trial.world, behaviour, see := partial(self._see, interpreter))
        write, made_up = interpreter.new_frame().put, self.setting.made_up
        interpreter.symbols, interpreter.frames = self._lookup, frames
        interpreter.library = _Library(self.setting.library.supplied, self._declared)
        interpreter.stand_ins = {name: partial(world.call, write=write) for name in made_up.functions}
        interpreter.shortcut = partial(self._shortcut, behaviour, compiles)
        interpreter.ops_left = ops_allowed = 2**62 if compiles else self._loops.ops_to_interpret
        for name in made_up.globals.keys() & self.symbols.keys():
            interpreter.globals[self.symbols[name]] = world.contents(
                name, self.symbols[name].properties["type"]
            )

        def body(values: list[Any]) -> Sequence[Any]:
            results = complete(interpreter.call(function, values))
            behaviour.outline["the number of results"] = str(len(results))
            behaviour.arrays |= {f"result {i}": see(x) for i, x in enumerate(results)}
            behaviour.arrays |= {f"argument {i}": see(values[i]) for i in self._buffers(trial)}
            return ()

        try:
            with redirect_stdout(printed := io.StringIO()), redirect_stderr(io.StringIO()):
                self._boundary(function).call(body, arguments)
        except UnsupportedOp as error:
            raise CannotRun(str(error)) from None
        finally:
            self.ops_run = ops_allowed - interpreter.ops_left
        behaviour.note_printed(printed.getvalue())
        behaviour.outline[CALLS] = ", ".join(world.order) or "empty"
        behaviour.printed_undefined = getattr(interpreter, "printed_undefined", False)
        for name, op in self._variables.items():
            contents = interpreter.globals[op] if op in interpreter.globals else initial_contents(op)
            behaviour.arrays[f"the global @{name}"] = see(contents)
        return behaviour

    def _entry(self, trial: Trial) -> func.FuncOp:
        function = self.function(trial.function)
        if complaint := (boundary := self._boundary(function)).breaks_promise(trial.arguments):
            if not boundary.fallback:
                raise BrokenPromise(complaint)
            return find_entry(self.module, boundary.fallback)
        return function

    def _buffers(self, trial: Trial) -> list[int]:
        """A tensor that bufferization has made a memref may be overwritten, so only the first state's count."""
        first: Any = self.setting.first[trial.function]
        return [position for position, argument in enumerate(first.args) if is_memref(argument)]

    @cached_property
    def _variables(self) -> dict[str, Any]:
        """The globals that a call may change."""
        globals_ = {name: op for name, op in self.symbols.items() if op.name == "memref.global"}
        return {
            name: op
            for name, op in globals_.items()
            if "constant" not in op.properties and name in self.setting.first
        }

    def _shortcut(self, behaviour: Behaviour, compiles: bool, op: Operation) -> Any:
        if op in self._names:
            behaviour.functions_run.add(self._names[op])
        if compiled := self._loops.compiled(op, eagerly=compiles):
            behaviour.untracked |= compiled.promises
            behaviour.functions_run |= {
                self._names[callee] for callee in compiled.callees if callee in self._names
            }
        return compiled


@dataclass(frozen=True)
class _Library:
    supplied: Any
    find: Callable[[func.FuncOp], Any]

    def __call__(self, declaration: func.FuncOp) -> Any:
        return self.find(declaration)


class WideState(State):
    """The first state in f64, with random rounding errors."""

    def __init__(self, module: ModuleOp, setting: Setting) -> None:
        self._widened, self._seed = Widened(module), 0
        super().__init__(self._widened.module, setting)
        self.has_noise = bool(self._widened.jitters)

    def sample(self, trial: Trial, number: int) -> Behaviour:
        """The first has no errors."""
        self._seed = number and int(np.random.default_rng(number).integers(-(2**62), 2**62)) * 2 + 1
        first: Any = self.setting.first[trial.function]
        types = {id(x): dtype_of(parameter) for x, parameter in zip(trial.arguments, first.args)}
        floats = [x for x, parameter in zip(trial.arguments, first.args) if _has_floats(parameter)]
        wide = {id(x): np.asarray(x, types[id(x)]).astype(np.float64) for x in floats}
        return self._in_two_attempts(
            Trial(trial.function, [wide.get(id(x), x) for x in trial.arguments], trial.world), True
        )

    def _interpreter(self) -> LimitedInterpreter:
        return LimitedInterpreter(globals={self._widened.seed: np.array(self._seed, np.int64)})

    def _see(self, interpreter: Any, value: Any) -> Seen:
        return Seen(np.asarray(value))

    def _declared(self, function: func.FuncOp) -> Callable[..., Sequence[Any]]:
        """A library knows only the narrow types."""
        if (narrow := self._widened.declarations.get(function)) is None:
            return self.setting.library(function)

        def call(*arguments: Any) -> Sequence[Any]:
            types = narrow.function_type.inputs.data
            given = [np.asarray(x).astype(dtype_of(type_), copy=False) for x, type_ in zip(arguments, types)]
            results = self.setting.library(narrow)(*given)
            for argument, copy, type_ in zip(arguments, given, types):
                if is_memref(type_) and argument.flags.writeable:
                    argument[...] = copy
            return [
                np.asarray(x, dtype_of(type_)) for x, type_ in zip(results, function.function_type.outputs)
            ]

        return call


def _has_floats(value: Any) -> bool:
    return (dtype := dtype_of(value)) is not None and dtype.kind not in "biu"


class CompiledState(State):
    """What `compile` makes of a state. Memory that was never written holds whatever it happens to."""

    def __init__(self, module: Module, setting: Setting) -> None:
        super().__init__(module._op, setting)
        self._world: World | None = None
        made_up = {name: partial(self._call, op) for name, op in setting.made_up.functions.items()}
        self._kernel = cache(partial(module.compile, library=made_up | setting.library.supplied))

    def _call(self, declaration: func.FuncOp, *arguments: Any) -> Any:
        assert self._world is not None
        results = self._world.call(declaration, arguments, np.ndarray.__setitem__)
        return results[0] if len(results) == 1 else results

    def _in_two_attempts(self, trial: Trial, patient: bool, frames: list[Frame] | None = None) -> Behaviour:
        behaviour, arguments = Behaviour(), fresh_copies(trial.arguments)
        self._entry(trial)
        self._world = World(self.setting.made_up, trial.world, behaviour, lambda x: Seen(np.asarray(x)))
        try:
            with off_the_clock():
                kernel = self._kernel(self.function(trial.function).sym_name.data)
            with redirect_stdout(printed := io.StringIO()), redirect_stderr(io.StringIO()):
                returned = kernel(*arguments)
        except (UnsupportedOp, PassError) as error:
            raise CannotRun(str(error)) from None
        results = () if returned is None else returned if isinstance(returned, tuple) else (returned,)
        behaviour.outline |= {
            "the number of results": str(len(results)),
            CALLS: ", ".join(self._world.order) or "empty",
        }
        behaviour.arrays |= {f"result {i}": Seen(np.asarray(x)) for i, x in enumerate(results)}
        behaviour.arrays |= {f"argument {i}": Seen(arguments[i]) for i in self._buffers(trial)}
        behaviour.note_printed(printed.getvalue())
        return behaviour
