"""The scripts that the scheduler gives back, in both interpreters."""

import re

import numpy as np
import pytest

import mlirnb
from mlirnb.timing import schedules, scripts

from helpers.common import function


def three_products(a, b, c):
    """The first is unused, so the scheduler does not count it."""
    product = f"linalg.matmul ins(%a, %b : {a}, {b}) outs(%start : {c}) -> {c}"
    starts = {"%unused": "%c", "%once": "%c", "%twice": "%once"}
    lines = [f"{name} = {product.replace('%start', start)}" for name, start in starts.items()]
    return function(f"(%a: {a}, %b: {b}, %c: {c}) -> {c}", "\n".join([*lines, f"return %twice : {c}"]))


def convolution(stride):
    a, b, c = f"tensor<1x{3 * stride + 3}x2xf32>", "tensor<3x2x8xf32>", "tensor<1x4x8xf32>"
    return function(
        f"(%a: {a}, %b: {b}, %c: {c}) -> {c}",
        f"""%r = linalg.conv_1d_nwc_wcf {{strides = dense<{stride}> : tensor<1xi64>}}
            ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
        return %r : {c}""",
    )


RAGGED = three_products("tensor<5x6xf32>", "tensor<6x11xf32>", "tensor<5x11xf32>")
ANY, PRODUCT = "tensor<?x?xf32>", "%r = linalg.matmul ins(%a, %b : T, T) outs(%c : T) -> T\nreturn %r : T"
DYNAMIC = function("(%a: T, %b: T, %c: T) -> T".replace("T", ANY), PRODUCT.replace("T", ANY))
SOFTMAX = mlirnb.examples.softmax(3, 44)
CASES = {
    "order and tiles": (RAGGED, 0, (2, 0, 1), (2, 0, 3), 0, r"step %c3[_ ].*step %c2[_ ]", ""),
    "vectors": (RAGGED, 1, (0, 1, 2), (0, 0, 3), 8, r"vector\.fma[^\n]*vector<8xf32>", "the chosen op alone"),
    "dynamic": (DYNAMIC, 0, (0, 1, 2), (0, 0, 0), 4, r"vector<4xf32>", "shorter last tile"),
    "partial sums": (SOFTMAX, 1, (0, 1), (0, 0), 8, r"vector<(1x)?8xf32>", "lower-dialects"),
    "window": (convolution(1), 0, (0, 1, 2, 3, 4), (0,) * 5, 8, r"arith\.mulf[^\n]*vector<(\dx)?8xf32>", ""),
    "strided window": (convolution(2), 0, (0, 1, 2, 3, 4), (0,) * 5, 8, r"scf\.for", "this script does not"),
}


def scheduled(module, number, order, sizes, width):
    """The payload with its script, and the script."""
    prepared, ops = schedules.prepare(module)
    _, schedule = schedules.carry_out(prepared, schedules.asked_for(ops[number], order, sizes, width))
    assert (schedule.sizes, schedule.width) == (sizes, width)
    script = scripts.script_for(module, prepared, schedule)
    return mlirnb.parse(f"{scripts.payload_for(module, schedule)}{script}"), script


@pytest.mark.parametrize("name", CASES)
def test_both_interpreters_do_what_the_try_did(upstream, name):
    module, *asked, made, comment = CASES[name]
    both, script = scheduled(module, *asked)
    comments = " ".join(re.findall(r"^// (.*)", script, re.M))
    assert comment in comments and bool(comment) == bool(comments)
    arguments = mlirnb.examples.inputs(RAGGED if module is DYNAMIC else module)
    for result in (
        both.apply("transform-interpreter"),
        mlirnb.parse(upstream.opt(both, "transform-interpreter")),
    ):
        assert re.search(made, str(result).partition("transform.")[0], re.S)
        np.testing.assert_allclose(result.run(*arguments), module.run(*arguments), atol=1e-4)


@pytest.mark.parametrize(("number", "left"), [(0, ["%unused", "%twice"]), (1, ["%unused", "%once"])])
def test_the_script_picks_the_same_op_among_its_namesakes(number, left):
    both, _ = scheduled(RAGGED, number, (0, 1, 2), (0, 0, 1), 0)
    assert re.findall(r"(%\w+) = linalg.matmul", str(both.apply("transform-interpreter"))) == left
