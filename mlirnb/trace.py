"""`Trace`: the front of a recorded pipeline. It adds a method for each tool to what `BaseTrace` can do."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mlirnb.core.module import ModuleT
from mlirnb.core.trace import BaseTrace, Step
from mlirnb.debug.alternatives import Divergence, divergence
from mlirnb.debug.check.options import Options
from mlirnb.debug.debugger import Debugger
from mlirnb.debug.provenance import OpProvenance
from mlirnb.debug.statistics import PatternCounts, pattern_table
from mlirnb.debug.verdict import Verdict
from mlirnb.execution.library import Functions
from mlirnb.ir.records import OpRecord
from mlirnb.support.tables import Table
from mlirnb.timing.report import Report
from mlirnb.timing.studies import along

if TYPE_CHECKING:
    from mlirnb_widgets.stepper import Stepper


class Trace(BaseTrace[ModuleT]):
    """The steps of a pipeline. It displays as the stepper."""

    @cached_property
    def debugger(self) -> Debugger:
        return Debugger(self)

    def check(
        self,
        *args: Any,
        every_step: bool = False,
        tolerance: float | None = None,
        expected: Any = None,
        entry: str | None = None,
        library: Functions | None = None,
        seed: int = 0,
        seconds: float | None = None,
        compiled: bool = False,
    ) -> Verdict:
        """Finds the first step that changes what the program does on `args`, or searches for arguments that show one.

        The search ends within about 5 s on a small program and 30 s on a model, or goes on for `seconds`. `expected`
        is the result or results that the program must give, or a dictionary of arrays by value name. With
        `compiled`, the native code of the last state is compared too.
        """
        options = Options(args, every_step, tolerance, expected, entry, library, seed, seconds, compiled)
        return self._marked(self.debugger.check(options))

    def prove(self, *args: Any, **options: Any) -> Verdict:
        """Asks a solver whether each step is right for every input. Where it finds no proof, `check` decides.

        The solver works for at most `seconds`: by default 30, and a tenth more for each step. `args` and the other
        options are for `check`.
        """
        return self._marked(self.debugger.prove(Options.given("prove", args, options)))

    def _marked(self, verdict: Verdict) -> Verdict:
        if "stepper" in vars(self):
            self.stepper.mark()
        return verdict

    def find(self, wanted: str | Callable[[Step[ModuleT]], object]) -> list[Step[ModuleT]]:
        """The steps that hold every word of `wanted`, or for which it is true.

        A step holds its pass, pattern and op, and the name, layer and lines of each source op that it works on.
        """
        return list(self.debugger.find(wanted))

    def explain(self, op: str | OpRecord, step: int | None = None) -> OpProvenance:
        """Where an op came from, what was tried on it, and what it became.

        `op` is a value such as `"%7"`, an op's name, or an op of a step. A name means the op that has it
        just before `step`, or else the last op that had it.
        """
        return self.debugger.provenance.story(op, step)

    def statistics(self) -> Table[PatternCounts]:
        """For each pattern: how often it applied and declined, and the time that it took."""
        return pattern_table(self.recording)

    def compare(self, other: Trace) -> Divergence | None:
        """The first step at which the two traces do different things, if there is one."""
        return divergence(self, other)

    def benchmark(self, *args: Any, seconds: float = 1.0, flops: float | None = None) -> Report:
        """Times the first state, and the state after each pass or each line of a transform script."""
        return along(self, args, seconds, flops)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one HTML file that steps with no kernel and no network."""
        from mlirnb_widgets.page import save

        save(self.debugger, Path(path))

    @cached_property
    def stepper(self) -> Stepper:
        """The widget that this trace displays as. Read or set its `index` to follow or move it."""
        from mlirnb_widgets.stepper import Stepper

        return Stepper(self.debugger)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = self.stepper._repr_mimebundle_(**options)
        return data | {"text/plain": repr(self)}, metadata
