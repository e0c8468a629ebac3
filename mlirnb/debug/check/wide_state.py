"""Running the first state in f64, with random rounding errors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute

from mlirnb.debug.check.behaviour import Behaviour, Seen, Trial
from mlirnb.debug.check.running import Setting, State
from mlirnb.debug.check.user_noise import NoisyInterpreter
from mlirnb.debug.check.user_values import see_value
from mlirnb.debug.check.widening import Widened, odd_number
from mlirnb.execution.library import Library
from mlirnb.ir.types import dtype_of, is_memref
from mlirnb.reference.interpreter import External
from mlirnb.reference.limited import LimitedInterpreter
from mlirnb.reference.objects import Opaque, is_opaque


def _as_type(value: Any, type_: Attribute) -> Any:
    return value if type(value) is Opaque else np.asarray(value, dtype_of(type_))


class _WideLibrary(Library):
    """A library knows only the narrow types, so numbers are rounded on their way to it."""

    def __init__(self, narrow: Library, widened: Widened) -> None:
        super().__init__(narrow.supplied)
        self._library, self._narrow = narrow, widened.narrow

    def __call__(self, declaration: func.FuncOp) -> External:
        if (original := self._narrow.get(declaration)) is None:
            return self._library(declaration)
        inputs, outputs = original.function_type.inputs, declaration.function_type.outputs

        def call(*arguments: Any) -> Sequence[Any]:
            given = list(map(_as_type, arguments, inputs))
            results = self._library(original)(*given)
            for argument, copy, type_ in zip(arguments, given, inputs):
                if is_memref(type_) and argument.flags.writeable:
                    argument[...] = copy
            return list(map(_as_type, results, outputs))

        return call


class WideState(State):
    def __init__(self, module: ModuleOp, setting: Setting) -> None:
        self._widened, self._seed = Widened(module), 0
        super().__init__(self._widened.module, setting)
        self._library = _WideLibrary(setting.library, self._widened)
        self.has_noise = bool(self._widened.jitters or self._widened.user_spreads)
        self.rounds = self._widened.rounds

    def sample(self, trial: Trial, number: int) -> Behaviour:
        """Number 0 has no errors."""
        self._seed = number and (-1) ** number * odd_number(number)
        types = zip(self.setting.function(trial.function).args, self.function(trial.function).args)
        # By identity, so that a buffer that is passed twice stays one.
        widened = {
            id(x): np.asarray(x, dtype_of(narrow)).astype(np.float64)
            for x, (narrow, wide) in zip(trial.arguments, types)
            if dtype_of(wide) == np.float64 and not is_opaque(narrow) and dtype_of(narrow) != np.float64
        }
        trial = self._converted(trial)
        return self._run(replace(trial, arguments=[widened.get(id(x), x) for x in trial.arguments]))

    def _interpreter(self) -> LimitedInterpreter:
        seeds = dict.fromkeys(self._widened.seeds, np.array(self._seed, np.int64))
        return NoisyInterpreter(
            library=self._library, globals=seeds, spreads=self._widened.user_spreads, seed=self._seed
        )

    def _note_findings(self, interpreter: Any, behaviour: Behaviour) -> None:
        behaviour.met_extremes = interpreter.met_extremes

    def _see(self, interpreter: Any, value: Any) -> Seen:
        return see_value(value)
