"""Executes a generated program in every way, and compares each with the interpreter, bit for bit."""

import random
from dataclasses import dataclass
from math import inf
from unittest.mock import patch

import numpy as np

import mlirnb
from generated.writing import MARGIN


@dataclass
class Outcome:
    error: str | None
    results: list
    memories: list

    @staticmethod
    def of(function, program):
        arguments, memories = program.fresh_arguments()
        try:
            returned = function(*arguments)
        except mlirnb.RunError as error:
            return Outcome(str(error), [], memories)
        results = [] if returned is None else returned if isinstance(returned, tuple) else [returned]
        return Outcome(None, list(map(np.asarray, results)), memories)

    def assert_matches(self, expected, what):
        assert self.error is None, f"{what}: {self.error}"
        for got, want in zip(self.results + self.memories, expected.results + expected.memories, strict=True):
            np.testing.assert_array_equal(got, want, what, strict=True)
            assert got.tobytes() == want.tobytes(), f"{what}: the sign of a zero differs"

    def assert_kept_to_its_arguments(self, program, what):
        inner = MARGIN - 3  # Overlapping arguments are shifted by up to this.
        for after, before in zip(self.memories, program.memories):
            for margin in (slice(inner), slice(-inner, None)):
                assert after[margin].tobytes() == before[margin].tobytes(), f"{what} wrote out of bounds"


def _overlaps(program):
    return len(program.memories) < sum(isinstance(argument, tuple) for argument in program.arguments)


def compare(program):
    """Raises `AssertionError` at the first disagreement. Gives whether the program is defined on its arguments."""
    module = mlirnb.parse(program.text)
    with patch("mlirnb.execution.program.WORTH_COMPILING", inf):
        expected = Outcome.of(module.run, program)
    for what, function in (("run", mlirnb.parse(program.text).run), ("compile", module.compile())):
        outcome = Outcome.of(function, program)
        if expected.error:
            assert outcome.error, f"{what} misses this: {expected.error}"
            outcome.assert_kept_to_its_arguments(program, what)
        else:
            outcome.assert_matches(expected, what)
    for pipeline in ("optimize", program.schedule):
        trace = module.trace(pipeline)
        functions = {pipeline: trace.result.compile()}
        if len(trace):
            step = trace[random.Random(program.text).randrange(len(trace))]
            functions[f"{pipeline}, after step {step.index}"] = step.after.run
        for what, function in functions.items():
            outcome = Outcome.of(function, program)
            # Without a plain copy, a schedule may promise that the arguments are apart, and hold the call to that.
            may_refuse = _overlaps(program) and not pipeline.startswith(("optimize", "keep-plain-copy"))
            if expected.error or (may_refuse and "llvm.noalias" in (outcome.error or "")):
                outcome.assert_kept_to_its_arguments(program, what)
            else:
                outcome.assert_matches(expected, what)
    return not expected.error
