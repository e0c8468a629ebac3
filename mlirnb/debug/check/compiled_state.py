"""Running what `compile` makes of a state. Memory that was never written holds whatever it happens to."""

from functools import cache, partial
from typing import Any

import numpy as np

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.debug.check.behaviour import Behaviour, CannotRun, Trial
from mlirnb.debug.check.made_up import World
from mlirnb.debug.check.running import Setting, State, observing
from mlirnb.debug.check.user_values import see_value
from mlirnb.execution.comparison import fresh_copies
from mlirnb.reference.budget import off_the_clock
from mlirnb.reference.objects import Opaque, is_opaque
from mlirnb.support.errors import PassError


class CompiledState(State):
    _world: World

    def __init__(self, module: BaseModule, setting: Setting) -> None:
        super().__init__(shared_op(module), setting)
        made_up = {name: partial(self._call, name) for name in setting.made_up.functions}
        self._kernel = cache(partial(module.compile, library=made_up | setting.library.supplied))

    def _call(self, name: str, *arguments: Any) -> Any:
        results = self._world.call(self.setting.made_up.declaration(name, arguments), arguments)
        return results[0] if len(results) == 1 else results

    def _run(self, trial: Trial, **_: Any) -> Behaviour:  # pyright: ignore
        self._entry(trial)
        behaviour, arguments = Behaviour(), fresh_copies(trial.arguments)
        self._world = World(self.setting.made_up, trial.world, behaviour, see_value, np.ndarray.__setitem__)
        with observing(behaviour):
            try:
                with off_the_clock():
                    kernel = self._kernel(self.function(trial.function).sym_name.data)
            except PassError as error:
                raise CannotRun(str(error)) from None
            returned = kernel.call_flat(arguments)
        types = self.function(trial.function).function_type.outputs.data
        values = [returned] if len(types) == 1 else returned or ()
        results = [Opaque(x) if is_opaque(type_) else x for x, type_ in zip(values, types)]
        behaviour.note_call(
            list(map(see_value, results)), {i: see_value(arguments[i]) for i in self.setting.buffers(trial)}
        )
        return behaviour
