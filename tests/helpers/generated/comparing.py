"""Executes a generated program in every way, and compares each with the interpreter, bit for bit."""

import random
from dataclasses import dataclass
from itertools import product
from math import inf
from unittest.mock import patch

import numpy as np

import mlirnb

from helpers.generated.widths import vectors_of
from helpers.generated.writing import MARGIN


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


def _assert_right(program, expected, pipeline, function, what):
    outcome = Outcome.of(function, program)
    # Without a plain copy, a schedule may promise that the arguments are apart, and hold the call to that.
    may_refuse = program.overlaps and pipeline and not pipeline.startswith(("optimize", "keep-plain-copy"))
    if expected.error or (may_refuse and "llvm.noalias" in (outcome.error or "")):
        # A pass may remove undefined behaviour, but without one it must be reported.
        assert outcome.error or pipeline, f"{what} misses this: {expected.error}"
        outcome.assert_kept_to_its_arguments(program, what)
    else:
        outcome.assert_matches(expected, what)


def compare(program, widths):
    """Raises `AssertionError` at the first disagreement. Gives whether the program is defined on its arguments.

    At the first of the vector `widths`, `run` is tried too, on the program and on a state of each pipeline.
    """
    module = mlirnb.parse(program.text)
    with patch("mlirnb.execution.program.WORTH_COMPILING", inf):
        expected = Outcome.of(mlirnb.parse(program.text).run, program)
    for bits, pipeline in product(widths, ["", "optimize", program.schedule]):
        with (
            vectors_of(bits),
            patch("mlirnb.native.nest.SHARED_COST", 0),
        ):  # so that small loops use threads too
            title = f"{pipeline or 'as written'}, at {bits} bits"
            trace = module.trace(pipeline) if bits == widths[0] else None
            result = module.apply(pipeline) if trace is None else trace.result
            _assert_right(program, expected, pipeline, result.compile(threads=3), f"{title}, compiled")
            if trace is not None:
                state = random.Random(program.text).choice(trace).after if len(trace) else result
                _assert_right(program, expected, pipeline, state.run, f"{title}, a state on the way")
    return not expected.error
