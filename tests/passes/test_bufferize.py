"""Bufferization never lets a write be seen by what needs the old contents."""

import random

import numpy as np
import pytest

import mlirnb
from mlirnb.passes.bufferize import Bufferize
from mlirnb.rewrite.steps import Steps

from helpers.common import function
from helpers.generated.tensor_updates import program, type_of


class InAnyOrder(Bufferize):
    """As a user may choose rewrites in the stepper."""

    def run(self, session):
        rng, ops = random.Random(0), list(session.module.walk())
        for op in rng.sample(ops, len(ops)):
            for pattern in self.patterns():
                if Steps(session).exists(op) and self.offers(op):
                    Steps(session).attempt(pattern, op)
        super().run(session)


def outcome(run, arguments):
    *tensors, log = map(np.copy, arguments)
    results = run(*tensors, log)
    assert all(map(np.array_equal, tensors, arguments))
    return [x.tolist() for x in (*(results if isinstance(results, tuple) else [results]), log)]


def compare_states(seed, pipeline, every=1):
    text, arguments = program(seed)
    module = mlirnb.parse(text)
    expected, trace = outcome(module.run, arguments), module.trace(pipeline)
    assert not trace.error
    for number in reversed(range(len(trace) - 1, -1, -every)):
        assert outcome(trace[number].after.run, arguments) == expected, trace[number]
    return trace


PIPELINES = [
    "bufferize",
    InAnyOrder(),
    "eliminate-empty-tensors,one-shot-bufferize{bufferize-function-boundaries}",
]


@pytest.mark.parametrize("seed", range(24))
def test_random_updates_keep_their_values_in_every_state(seed):
    compare_states(seed, PIPELINES[seed // 8], every=12)


@pytest.mark.parametrize(
    "shape, low, high",
    [
        ((2, 3, 2), (1, 0, 0), (0, 2, 0)),
        ((2, 3, 2), (1, 0, 2), (1, 0, 0)),
        ((2, 3, 2), (0, 0, 1), (0, 0, 1)),
        ((2, 0), (1, 1), (1, 1)),
        ((3,), (0,), (0,)),
    ],
)
@pytest.mark.parametrize("is_dynamic", [False, True])
def test_a_padded_empty_tensor_gets_its_whole_border_and_nothing_else(shape, low, high, is_dynamic):
    inner = type_of(("?", *shape[1:]) if is_dynamic else shape)
    padded = [size + before + after for size, before, after in zip(shape, low, high)]
    outer = type_of(("?", *padded[1:]) if is_dynamic else padded)
    module = function(
        f"(%n: index) -> {outer}",
        f"""%room = tensor.empty({"%n" * is_dynamic}) : {inner}
        %r = tensor.pad %room low{list(low)} high{list(high)} {{
        ^bb0({", ".join(f"%i{d}: index" for d in range(len(shape)))}):
          %seven = arith.constant 7 : i32
          tensor.yield %seven : i32
        }} : {inner} to {outer}
        return %r : {outer}""",
    )
    expected = np.pad(np.zeros(shape, bool), list(zip(low, high)), constant_values=True)
    assert np.array_equal(module.apply("bufferize").run(shape[0]) == 7, expected)
