"""A fault by itself: a program, the passes that break it, and one call that shows how."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np
from xdsl.dialects import func

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.core.trace import BaseTrace
from mlirnb.debug.check.blaming import NO_ANSWER
from mlirnb.debug.check.examining import Examination, Found
from mlirnb.debug.check.options import Effort, Options
from mlirnb.debug.check.states import States
from mlirnb.execution.entries import find_function
from mlirnb.external.passes import PRELOAD
from mlirnb.rewrite.passes import Pass
from mlirnb.rewrite.recording import Recording
from mlirnb.rewrite.runs import PassRun
from mlirnb.support.errors import Error
from mlirnb.support.progress import Progress, quietly


@dataclass(frozen=True)
class Suspects:
    faulty: Sequence[Pass] = ()
    """Several, if no state between them can run. None, if the passes cannot be run again."""
    setup: Sequence[Pass] = ()
    """Those that must run before."""

    @property
    def passes(self) -> list[Pass]:
        return [*self.setup, *self.faulty]

    def __str__(self) -> str:
        return ", ".join(pass_.name for pass_ in self.faulty)


@dataclass(frozen=True)
class Fault:
    before: BaseModule
    after: BaseModule
    options: Options
    """With the function and the arguments that show it."""
    found: Found
    suspects: Suspects = field(default_factory=Suspects)

    @property
    def entry(self) -> str:
        return self.found.examination.name.rpartition("::")[2]

    @property
    def states(self) -> States:
        return self.found.examination.states

    @property
    def function(self) -> func.FuncOp:
        """With builtin types, also for an llvm.func."""
        return self.states.first.function(self.found.examination.name)

    @property
    def can_shrink(self) -> bool:
        return bool(self.suspects.faulty) or self.options.compiled

    @property
    def is_undefined(self) -> bool:
        """Whether all that is wrong is new poison or undefined behaviour."""
        differences = self.found.differences
        return all(x.actual is None and (x.expected is not None or x.what == "the run") for x in differences)


def between(before: BaseModule, after: BaseModule, options: Options) -> Fault | None:
    """The fault that one call shows, if it shows any."""
    try:
        with quietly(), np.errstate(all="ignore"):
            recording = Recording.between(shared_op(before), shared_op(after))
            states = States(
                BaseTrace(recording, (before, after).__getitem__), 0, options.entry, options.library
            )
            effort = Effort.on(shared_op(before), options)
            examination = Examination(states, states.name_of(options.entry), options, effort, Progress())
            examination.take_given(options.arguments)
            if examination.first:
                examination.try_first(inf)
    except Found as found:
        return Fault(before, after, options, found)
    except NO_ANSWER:
        pass
    return None


def caused_by(suspects: Suspects, module: BaseModule, options: Options) -> Fault | None:
    with suppress(Error):
        fault = between(module, module.apply(suspects.passes), options)
        if fault and not (suspects.setup and between(module, module.apply(list(suspects.setup)), options)):
            return replace(fault, suspects=suspects)
    return None


def is_callable(module: BaseModule, entry: str | None) -> bool:
    """Once a function has LLVM's calling convention, its arrays are only pointers."""
    with suppress(Error):
        return isinstance(find_function(shared_op(module), entry), func.FuncOp)
    return False


def suspects_among(runs: Sequence[PassRun], start: int, first: int, last: int) -> Suspects:
    """The passes from `first` to `last`, for the state that pass `start` was given."""
    passes = [run.pass_ for run in runs]
    preloads = [pass_ for pass_ in passes[:start] if pass_.name == PRELOAD]
    return Suspects(passes[first : last + 1], [*preloads, *passes[start:first]])


def latest_start(trace: BaseTrace, steps: range, options: Options) -> Fault | None:
    """On the input of the pass that made these steps, or failing that, on the input of an earlier one."""
    runs = trace.recording.runs or []
    first, last = (trace[index].application.pass_number for index in (steps[0], steps[-1]))
    for start in range(first, -1, -1):
        module = trace.state(runs[start].first_state)
        may_start = not start or is_callable(module, options.entry)
        if may_start and (fault := caused_by(suspects_among(runs, start, first, last), module, options)):
            return fault
    return None
