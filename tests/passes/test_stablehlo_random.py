"""Random numbers: the reference and the lowering give the same, and those are distributed as they should be."""

import ml_dtypes
import numpy as np
import pytest
from scipy import stats

import mlirnb
from mlirnb.passes.stablehlo.random import philox_to_generic

from helpers.common import EXECUTORS, assert_same, function, reasons, type_of

STATE = np.array([0xFEDCBA9876543210, 2**64 - 2, 7], np.uint64)
"""Its counter is about to carry."""
# The counter afterwards and the output, as XLA's CPU back end in jaxlib 0.10.2 gives them for that state.
FROM_XLA = [
    ("THREE_FRY", [4], np.array([[19, 45, 223], [192, 56, 250], [209, 10, 83]], np.uint8)),
    ("THREE_FRY", [0], np.array([[44819, 62509], [47808, 12856]], np.uint16)),
    ("THREE_FRY", [0], np.array([5637867646004604691, 2479568287367689261], np.uint64)),
    ("THREE_FRY", [18446744073709551615], np.array(3670388499, np.uint32)),
    ("PHILOX", [1], np.array([[95, 174, 60], [5, 176, 139], [46, 45, 97]], np.uint8)),
    ("PHILOX", [1, 8], np.array([91, 90, 89, 80, 106, 190, 57, 19, 163], np.uint8)),
    ("DEFAULT", [0], np.array([10304493982100212063, 12094425617688323644, 1574335222975513776], np.uint64)),
]
each_executor = pytest.mark.parametrize(
    "executor", ["run", *(pytest.param(x, marks=pytest.mark.long) for x in ("compile", "optimize"))]
)


def generator(algorithm, state, output):
    state = type_of(state)
    return function(
        f"(%state: {state}) -> ({state}, {output})",
        f"%next, %bits = stablehlo.rng_bit_generator %state, algorithm = {algorithm} : ({state}) -> ({state}, {output})\n"
        f"return %next, %bits : {state}, {output}",
    )


def two_draws(distribution, dtype):
    """The shape is an argument."""
    scalar = type_of(np.zeros((), dtype))
    result = type_of(np.zeros((1, 1), dtype), dynamic=True)
    draw = f"stablehlo.rng %a, %b, %shape, distribution = {distribution} : ({scalar}, {scalar}, tensor<2xi64>) -> {result}"
    return function(
        f"(%a: {scalar}, %b: {scalar}, %shape: tensor<2xi64>) -> ({result}, {result})",
        f"%x = {draw}\n%y = {draw}\nreturn %x, %y : {result}, {result}",
    )


def arguments(a, b, dtype, shape=(50, 100)):
    return np.array(a, dtype), np.array(b, dtype), np.array(shape)


@each_executor
@pytest.mark.parametrize(("algorithm", "counter", "output"), FROM_XLA)
def test_the_bits_are_those_of_xla(algorithm, counter, output, executor):
    state = STATE[: 1 + len(counter)]
    module = generator(algorithm, state, type_of(output))
    want = [np.array([state[0], *counter], np.uint64), output]
    assert_same(module.run(state), want)
    assert_same(EXECUTORS[executor](module.apply("lower-stablehlo"))(state), want)


@pytest.mark.parametrize("algorithm", ["THREE_FRY", "PHILOX"])
@pytest.mark.parametrize("output", ["3x0xui32", "3x5x5xf32", "3x4x2xbf16", "f64", "5x3xi4", "1x1xi16"])
def test_any_output(algorithm, output):
    module = generator(algorithm, STATE[:2], f"tensor<{output}>")
    before, after = (
        [x.tobytes() for x in m.run(STATE[:2])] for m in (module, module.apply("lower-stablehlo"))
    )
    assert before == after


@pytest.mark.parametrize(
    ("state", "output", "words"),
    [
        (np.zeros(4, np.uint64), "tensor<2xui32>", "2 or 3 integers of 64 bits"),
        (np.zeros(2, np.uint32), "tensor<2xui32>", "2 or 3 integers of 64 bits"),
    ],
)
def test_the_reference_says_what_it_cannot_run(state, output, words):
    with pytest.raises(mlirnb.RunError, match=words):
        generator("DEFAULT", state, output).run(state)


@each_executor
@pytest.mark.parametrize(
    ("distribution", "a", "b", "dtype"),
    [
        ("UNIFORM", -100, 100, np.int8),
        ("UNIFORM", 100, 250, np.uint8),
        ("UNIFORM", -(2**63), 2**63 - 1, np.int64),
        ("UNIFORM", False, True, bool),
        ("UNIFORM", 1, 2, ml_dtypes.bfloat16),
        ("UNIFORM", -1e308, 1e308, np.float64),
        ("NORMAL", 3, 2, np.float32),
    ],
)
def test_lowering_keeps_the_draws(distribution, a, b, dtype, executor):
    module, given = two_draws(distribution, dtype), arguments(a, b, dtype)
    want = module.run(*given)
    got = EXECUTORS[executor](module.apply("lower-stablehlo"))(*given)
    np.testing.assert_allclose(np.array(got, float), np.array(want, float), 1e-6)
    if distribution == "UNIFORM":
        assert all(((a <= x) & (x < b)).all() for x in want)


@pytest.mark.parametrize(
    ("distribution", "law"), [("UNIFORM", stats.uniform(1, 2)), ("NORMAL", stats.norm(1, 3))]
)
def test_draws_follow_their_law_and_not_each_other(distribution, law):
    x, y = (x.ravel() for x in two_draws(distribution, np.float64).run(*arguments(1, 3, np.float64)))
    assert stats.kstest(np.r_[x, y], law.cdf).pvalue > 0.01
    assert stats.pearsonr(x, y).pvalue > 0.01
    assert stats.pearsonr(x[1:], x[:-1]).pvalue > 0.01


def test_draws_that_are_lowered_and_those_that_are_not_count_together():
    module, given = two_draws("UNIFORM", np.int32), arguments(0, 1000, np.int32, (2, 3))
    trace = module.trace("lower-stablehlo")
    assert any(str(step.after).count("stablehlo.rng ") == 1 for step in trace)
    for step in trace:
        assert_same(step.after.run(*given), module.run(*given))


@pytest.mark.parametrize(
    ("distribution", "a", "b", "shape", "words"),
    [
        ("UNIFORM", 1, 1, (1, 1), "no number from 1.0 up to 1.0"),
        ("NORMAL", 0, -1, (1, 1), "standard deviation is -1"),
        ("NORMAL", 0, 1, (1, -1), "negative size"),
    ],
)
def test_undefined_draws(distribution, a, b, shape, words):
    with pytest.raises(mlirnb.RunError, match=words):
        two_draws(distribution, np.float32).run(*arguments(a, b, np.float32, shape))


def test_philox_leaves_threefry_alone():
    module = generator("THREE_FRY", STATE[:2], "tensor<2xui32>")
    assert reasons(module.trace(philox_to_generic)) == ["the algorithm is Threefry"]
