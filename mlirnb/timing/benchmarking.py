"""Timing several ways to compute the same thing."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

from mlirnb.core.module import BaseModule
from mlirnb.execution.comparison import Outcome, fresh_copies
from mlirnb.support.errors import Error
from mlirnb.support.progress import Progress
from mlirnb.timing.report import Report

FEWEST_ROUNDS = 5
TURN_SECONDS = 0.005
"""A fast contender repeats for this long, so that most of its calls find the caches as it left them."""


Contenders = Mapping[str, BaseModule | Callable[..., Any]]


class Contender:
    def __init__(self, function: BaseModule | Callable[..., Any], arguments: Sequence[Any]) -> None:
        """Makes a first call, untimed, which also lets a just-in-time compiler do its work."""
        self.compile_seconds: float | None = None
        if isinstance(function, BaseModule):
            start = perf_counter()
            function = function.compile()
            self.compile_seconds = perf_counter() - start
        self._function, self._originals = function, arguments
        outcome = Outcome.of(function, arguments)
        # NumPy's `out=` functions return the buffer that they wrote, where a kernel returns nothing.
        given_back = [any(result is argument for argument in outcome.arguments) for result in outcome.results]
        self.outcome, self.only_writes = outcome, all(given_back)
        self._arguments = fresh_copies(arguments)
        self._written = [
            position
            for position, (before, after) in enumerate(zip(arguments, outcome.arguments))
            if isinstance(before, np.ndarray) and before.tobytes() != after.tobytes()
        ]
        self.times: list[float] = []

    def take_turn(self) -> None:
        deadline = perf_counter() + TURN_SECONDS
        while True:
            for position in self._written:
                np.copyto(self._arguments[position], self._originals[position])
            start = perf_counter()
            self._function(*self._arguments)
            stop = perf_counter()
            self.times.append(stop - start)
            if stop >= deadline:
                return


def require_agreement(contenders: dict[str, Contender], tolerance: float | None) -> None:
    outcomes = {label: contender.outcome for label, contender in contenders.items()}
    if all(contender.only_writes for contender in contenders.values()):
        outcomes = {label: replace(outcome, results=[]) for label, outcome in outcomes.items()}
    (first, expected), *others = outcomes.items()
    complaints = [
        f"{label!r} disagrees with {first!r}: {differences[0]}"
        for label, outcome in others
        if (differences := expected.differences(outcome, tolerance))
    ]
    if complaints:
        raise Error("\n".join(complaints))


@contextmanager
def _naming(label: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        error.add_note(f"This was the contender {label!r}.")
        raise


def take_turns(
    contenders: dict[str, Contender], seconds: float, flops: float | None, progress: Progress
) -> Report:
    """The second half of the progress bar, after the contenders were prepared."""
    start, rounds, order = perf_counter(), 0, list(contenders)
    while (done := min(rounds / FEWEST_ROUNDS, (perf_counter() - start) / max(seconds, 1e-9))) < 1:
        progress.update("timing", (1 + done) / 2)
        for label in order:
            with _naming(label):
                contenders[label].take_turn()
        rounds, order = rounds + 1, [*order[1:], order[0]]
    compiled = {label: x.compile_seconds for label, x in contenders.items() if x.compile_seconds is not None}
    return Report({label: x.times for label, x in contenders.items()}, compiled, flops)


def benchmark(
    contenders: Contenders,
    *args: Any,
    seconds: float = 1.0,
    tolerance: float | None = None,
    flops: float | None = None,
) -> Report:
    """Times each contender on `args`, for about `seconds` in all, once their results are seen to agree.

    Modules are compiled first. The contenders take turns, so that a busy moment slows them all alike.
    With `flops`, the floating-point operations in one call, the report gives GFLOP/s too.
    """
    if not isinstance(contenders, Mapping) or not contenders:
        raise Error(
            "benchmark needs a dictionary from labels to modules or functions, with at least one entry"
        )
    ready: dict[str, Contender] = {}
    with Progress() as progress:
        for label, contender in ((str(label), contender) for label, contender in contenders.items()):
            progress.update(f"preparing {label}", len(ready) / len(contenders) / 2)
            if not isinstance(contender, BaseModule) and not callable(contender):
                raise Error(f"{label!r} is a {type(contender).__name__}, not a Module or a function")
            with _naming(label):
                ready[label] = Contender(contender, args)
        require_agreement(ready, tolerance)
        return take_turns(ready, seconds, flops, progress)
