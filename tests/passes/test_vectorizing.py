"""Scripts that vectorize, hoist and lower keep an op's values in every state, and MLIR accepts what they make."""

import numpy as np
import pytest

import mlirnb

from helpers.common import op_counts
from helpers.generated.vector_scripts import in_two_halves, vectorized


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


# MLIR vectorizes no subscript such as `d0 * 2 + d1` in a linalg.generic.
@pytest.mark.parametrize("seed", [seed for seed in range(36) if " * " not in in_two_halves(seed)[0]])
def test_what_mlir_vectorized_is_raised_and_lowered(upstream, seed):
    text, lowering, arguments = in_two_halves(seed)
    theirs = upstream.opt(text, "transform-interpreter,test-transform-dialect-erase-schedule")
    # The script goes inside the module, before its last brace.
    trace = mlirnb.parse(theirs.rstrip().removesuffix("}") + lowering + "}").trace("transform-interpreter")
    expected = outcome(mlirnb.parse(text).run, arguments)
    assert trace.error is None and len(trace)
    for step in (*trace[:10], trace[-1]):
        np.testing.assert_array_equal(outcome(step.after.run, arguments), expected, str(step))
    upstream.opt(trace.result)
