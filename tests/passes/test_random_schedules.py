"""Scripts that pad, pack, split, peel and unroll, against the op that they start from and against mlir-opt."""

import numpy as np
import pytest

import mlirnb

from helpers.generated.schedules import RECIPES, schedule
from helpers.generated.scripts import skeleton

SEEDS = range(1000, 1000 + len(RECIPES))
UPSTREAM_IS_WRONG = ("not updated by one op that commutes", "no padding of its inputs", "cannot run at once")


@pytest.mark.parametrize("seed", SEEDS)
def test_the_values_stay_and_the_shapes_are_upstreams(upstream, seed):
    case = schedule(seed)
    module = mlirnb.parse(case.text)
    trace, expected = module.trace("transform-interpreter"), module.run(*case.arguments)
    states = [module, *(step.after for step in trace)]
    upstream.opt("\n// -----\n".join(map(str, states)), "", "--split-input-file")
    for state in [*states[1:4], states[-1]]:
        np.testing.assert_array_equal(state.run(*case.arguments), expected)
    try:
        theirs = upstream.opt(case.text, "transform-interpreter")
    except upstream.Refused:
        return
    if trace.error:
        assert any(reason in str(trace.error) for reason in UPSTREAM_IS_WRONG)
    elif not (
        "peel_front" in case.text and "?" in theirs
    ):  # Upstream would peel an iteration that may not exist.
        assert skeleton(upstream, str(trace.result)) == skeleton(upstream, theirs)
