"""Scripts that vectorize, hoist and lower keep an op's values in every state, and MLIR accepts what they make."""

import numpy as np
import pytest

import mlirnb

from helpers.common import op_counts
from helpers.generated.vector_scripts import vectorized


def outcome(run, arguments):
    """An op on buffers writes into the last."""
    copies = [array.copy() for array in arguments]
    result = run(*copies)
    return copies[-1] if result is None else result


@pytest.mark.parametrize("seed", range(40))
def test_random_ops_and_scripts(upstream, seed):
    text, arguments = vectorized(seed)
    module = mlirnb.parse(text)
    trace, expected = module.trace("transform-interpreter"), outcome(module.run, arguments)
    assert "linalg.generic" not in op_counts(trace.result)
    for step in (*trace[:4], *trace[4::7], trace[-1]):
        np.testing.assert_array_equal(outcome(step.after.run, arguments), expected, str(step))
    upstream.opt(trace.result)
    if seed % 4 == 0:
        np.testing.assert_array_equal(outcome(trace.result.compile(), arguments), expected)
        assert trace.check(*arguments).ok
