"""A function on tensors is planned once for each set of sizes, and then called natively as a whole."""

import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest

import mlirnb
from mlirnb.native import driver

from helpers.common import assert_same, function
from helpers.networks import Network


@pytest.fixture(scope="module")
def encoder():
    n = Network()
    x = n.argument(2, 5, 8, is_batched=True)
    for _ in range(2):
        x = n.binary("addf", x, n.linear(n.relu(n.attention(x, 2)), 8))
    module = n.module(x)
    return module, module.apply("optimize").compile(threads=1)


def test_a_call_with_dynamic_sizes_runs_a_few_lines_of_python(encoder, rng):
    (_, kernel), x, calls = encoder, rng.standard_normal((3, 5, 8), "f"), []
    kernel(x)
    sys.setprofile(lambda frame, event, _: calls.append(event))
    kernel(x)
    sys.setprofile(None)
    assert calls.count("call") <= 6 < len(kernel.driver.plan_for([x]).steps)


def test_each_size_has_its_plan_and_old_ones_are_forgotten(encoder, rng, monkeypatch):
    monkeypatch.setattr(driver, "MOST_PLANS", 3)
    module, kernel = encoder
    for batch in (1, 40, 0, 7, 1, 2, 40, 40):
        x = rng.standard_normal((batch, 5, 8), "f")
        assert_same(kernel(x), module.run(x), 1e-4)
    assert len(kernel.driver.plans) == 3


def test_results_are_new_and_arguments_may_lie_anyhow(encoder, rng):
    (module, kernel), x = encoder, rng.standard_normal((2, 5, 16), "f")
    unaligned = np.frombuffer(b"." + x[..., :8].tobytes(), "f", offset=1).reshape(2, 5, 8)
    arguments = [
        x[..., :8].copy(),
        x[..., 8:].copy(),
        x[::-1, :, ::2],
        np.asfortranarray(x[..., 8:]),
        unaligned,
    ]
    for argument, result in zip(arguments, list(map(kernel, arguments))):
        assert result.flags.writeable
        assert_same(result, module.run(argument), 1e-4)
    with pytest.raises(mlirnb.RunError, match="must hold float32"):
        kernel(arguments[0].astype("i"))


def test_threads_may_call_with_different_sizes_at_once(encoder, rng):
    module, kernel = encoder
    arguments = [rng.standard_normal((batch, 5, 8), "f") for batch in (1, 30, 4, 90)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(kernel, arguments * 25))
    assert_same(results, list(map(module.run, arguments)) * 25, 1e-4)


def test_a_fault_in_a_later_kernel_names_its_op_and_spoils_nothing():
    kernel = function(
        "(%table: tensor<?xf32>, %places: tensor<3xindex>) -> tensor<3xf32>",
        """%sizes = linalg.abs ins(%table : tensor<?xf32>) outs(%table : tensor<?xf32>) -> tensor<?xf32>
        %room = tensor.empty() : tensor<3xf32>
        %r = linalg.map ins(%places : tensor<3xindex>) outs(%room : tensor<3xf32>) (%i: index, %old: f32) {
          %x = tensor.extract %sizes[%i] : tensor<?xf32>
          linalg.yield %x : f32
        }
        return %r : tensor<3xf32>""",
    ).compile()
    table = -np.arange(4, dtype="f")
    for _ in range(2):
        assert list(kernel(table, np.array([3, 0, 1]))) == [3, 0, 1]
        with pytest.raises(mlirnb.RunError, match=r"<text>:5.*4"):
            kernel(table, np.array([3, 4, 1]))
    assert kernel.driver.plans


@pytest.mark.parametrize(
    "element, dtype", [("f32", np.float32), ("f16", np.float16), ("bf16", ml_dtypes.bfloat16)]
)
def test_numbers_are_read_anew_in_each_call(element, dtype):
    """One is an argument, and one is what an earlier kernel gave."""
    t = f"tensor<4x{element}>"
    kernel = function(
        f"(%x: {t}, %scale: {element}, %at: index) -> ({t}, {element}, index)",
        f"""%first = tensor.extract %x[%at] : {t}
        %factor = arith.mulf %first, %scale : {element}
        %same = linalg.abs ins(%x : {t}) outs(%x : {t}) -> {t}
        %r = linalg.map ins(%same : {t}) outs(%x : {t}) (%e: {element}, %old: {element}) {{
          %y = arith.mulf %e, %factor : {element}
          linalg.yield %y : {element}
        }}
        return %r, %factor, %at : {t}, {element}, index""",
    ).compile()
    for start, scale, at in ((1, 2.0, 0), (3, 0.5, 0), (2, 4.0, 3)):
        x = np.arange(start, start + 4).astype(dtype)
        scaled, factor, place = kernel(x, scale, at)
        assert (list(scaled), factor, place) == (
            [n * scale * (start + at) for n in range(start, start + 4)],
            scale * (start + at),
            at,
        )
    assert len(kernel.driver.plans) == 2


def test_results_may_be_arguments_constants_or_parts_of_one_buffer():
    module = function(
        "(%x: tensor<2x4xf32>) -> (tensor<2x4xf32>, tensor<2xf32>, tensor<2x4xf32>, tensor<2x2xf32>)",
        """%fixed = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
        %r = linalg.abs ins(%x : tensor<2x4xf32>) outs(%x : tensor<2x4xf32>) -> tensor<2x4xf32>
        %part = tensor.extract_slice %r[0, 1] [2, 2] [1, 2] : tensor<2x4xf32> to tensor<2x2xf32>
        return %x, %fixed, %r, %part : tensor<2x4xf32>, tensor<2xf32>, tensor<2x4xf32>, tensor<2x2xf32>""",
    )
    kernel = module.compile()
    for start in (-9, 5):
        x = np.arange(start, start + 8, dtype="f").reshape(2, 4)
        results = kernel(x)
        assert_same(results, module.run(x))
        for result in results:
            result[...] = 0
        assert x[0, 0] == start


def test_a_size_too_large_for_memory_is_an_error_that_names_the_op():
    kernel = function(
        "(%n: index) -> tensor<?xf32>",
        """%one = arith.constant 1.0 : f32
        %r = tensor.splat %one[%n] : tensor<?xf32>
        return %r : tensor<?xf32>""",
    ).compile()
    for size, words in ((2**45, "GiB"), (-1, "negative")):
        with pytest.raises(mlirnb.RunError, match=f"<text>:3.*{words}"):
            kernel(size)
    assert list(kernel(2)) == [1, 1]
