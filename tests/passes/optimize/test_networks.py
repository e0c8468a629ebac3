"""`optimize` on whole networks: layouts, folded batch norms, Winograd, attention and repeated layers."""

from math import prod

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import mlirnb
from mlirnb.ir.elements import constant_of

from helpers.common import assert_same, op_counts
from helpers.networks import Network, generated

TARGETS = ["avx2", "avx512", "neon"]


def constants_of(module):
    found = (constant_of(op.results[0]) for op in module.op.walk() if op.name == "arith.constant")
    return [numbers for numbers in found if numbers.ndim]


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.long] * (seed >= 12)) for seed in range(90)]
)
def test_a_generated_network_keeps_its_values_and_is_one_native_call(seed):
    module, arguments = generated(seed)
    kernel = module.apply(f"optimize{{target={TARGETS[seed // 2 % 3]}}}").compile(threads=1 + (seed % 5 == 4))
    assert_same(kernel(*arguments), module.run(*arguments), 2e-3)
    assert kernel.driver.writer.is_planned


def test_a_network_with_its_channels_first_is_transposed_once():
    n = Network()
    x = n.relu(n.batch_norm(n.windowed("conv", n.argument(1, 3, 12, 12), 1, 16, stride=2), 1))
    for kind, window in (("pool", 3), ("depthwise", 3), ("conv", 1)):
        x = n.relu(n.batch_norm(n.windowed(kind, x, 1, 16, window, padding=window // 2), 1))
    module = n.module(x)
    chosen = module.apply("simplify-tensors,fold-into-weights,choose-layouts{target=avx2},linalg-fuse")
    ops = [op for op in chosen.op.walk() if op.name in ("linalg.generic", "tensor.pad")]
    assert [op.results[0].type.get_shape()[-1] for op in ops[1:]] == [16] * (len(ops) - 2) + [6]
    assert op_counts(chosen)["arith.subf"] == 1  # Only the pool has no weights to take its batch norm.
    assert_same(chosen.run(*n.inputs), module.run(*n.inputs), 1e-4)


def test_a_recurrent_layer_has_one_copy_of_its_weights_and_of_its_code():
    def optimized(steps):
        n = Network()
        return n.module(n.recurrent(n.argument(1, steps, 8), 32)).apply("optimize{target=avx2}")

    short, long = optimized(4), optimized(12)
    assert op_counts(long)["math.fma"] == op_counts(short)["math.fma"] > 0
    sizes = [prod(op.type.get_shape()) for op in long.op.walk() if op.name == "memref.global"]
    assert sum(size >= 64 * 32 for size in sizes) == 1


def test_attention_never_holds_all_its_scores():
    n = Network()
    module = n.module(n.attention(n.argument(1, 1000, 16), 2))
    kernel = module.apply("optimize{target=avx2}").compile(threads=1)
    assert_same(kernel(*n.inputs), module.run(*n.inputs), 1e-3)
    (plan,) = kernel.driver.plans.values()
    assert plan.arena_size < 1000 * 1000 * 4 / 2


def by_winograd(tile, channels, height=9, width=8):
    n = Network(channels)
    module = n.module(n.windowed("conv", n.argument(2, height, width, channels), 3, 5, padding=0))
    return module, module.trace(f"linalg-generalize-named-ops,winograd{{tile={tile}}}"), n.inputs[0]


@pytest.mark.parametrize("channels", [1, 40])
@pytest.mark.parametrize("tile", [2, 4])
def test_winograd_keeps_to_its_stated_error(rng, tile, channels):
    module, trace, plain = by_winograd(tile, channels, 10, 10)
    (filters,) = (numbers.astype(float) for numbers in constants_of(module))
    kernel = trace.result.apply("optimize").compile()
    for scale in (1, 10 ** rng.uniform(-6, 6, plain.shape), rng.random(plain.shape) < 0.02):
        image = (plain * scale).astype("f")
        exact = np.einsum(
            "nyxcij,ijcf->nyxf", sliding_window_view(image.astype(float), (3, 3), (1, 2)), filters
        )
        largest = sliding_window_view(abs(image), (tile + 2, tile + 2), (1, 2))[:, ::tile, ::tile].max(
            (3, 4, 5)
        )
        bound = 2e-6 * largest.repeat(tile, 1).repeat(tile, 2)[..., None] * abs(filters).sum((0, 1, 2))
        assert (abs(kernel(image) - exact) <= bound).all()


@pytest.mark.parametrize("odd_one", [np.nan, np.inf, -np.inf, 3e38])
def test_winograd_spreads_no_infinity_or_nan(odd_one):
    module, trace, image = by_winograd(4, 3)
    image[1, 4, 3, 2] = odd_one
    got, want = trace.result.apply("optimize").compile()(image), module.run(image)
    np.testing.assert_array_equal(np.isfinite(got), np.isfinite(want))
    np.testing.assert_allclose(got, want, 1e-4, 1e-5)


def test_check_allows_winograd_its_stated_error_and_no_more():
    module, trace, image = by_winograd(4, 3)
    spike = np.zeros_like(image)
    spike[0, 4, 4, 1] = 1
    verdict = trace.check(spike)
    assert verdict.ok and "the stated 2e-05 of the largest element" in str(verdict)
    text = str(trace.result)
    assert (
        mlirnb.check(module, mlirnb.parse(text.replace("mlirnb.stated_error", "unsaid")), spike).status
        == "wrong"
    )
    biased = text.replace("arith.constant 0.000000e+00 : f32", "arith.constant 1.0e-3 : f32")
    assert mlirnb.check(module, mlirnb.parse(biased), image).status == "wrong"


@pytest.mark.parametrize("target", ["avx2", "avx512"])
@pytest.mark.parametrize("channels, side, is_chosen", [(64, 56, True), (3, 56, False), (512, 7, False)])
def test_the_cost_model_chooses_winograd_where_it_pays(target, channels, side, is_chosen):
    n = Network()
    module = n.module(n.windowed("conv", n.argument(1, side, side, channels), 3, max(channels, 64)))
    assert ("scf.if" in op_counts(module.apply(f"simplify-tensors,winograd{{target={target}}}"))) == is_chosen


@pytest.mark.parametrize("side", [5, 17, 40])
def test_a_strided_window_over_rows_reads_within_them(side):
    """Every other element comes from whole vectors, of which the last must end with the row."""
    n = Network()
    module = n.module(n.windowed("depthwise", n.argument(1, 2, 5, 2 * side + 1), 1, stride=2, padding=0))
    kernel = module.apply("optimize").compile()
    assert "load_every" in kernel.source
    assert_same(kernel(*n.inputs), module.run(*n.inputs), 1e-5)


@pytest.mark.parametrize("rows", ["2", "?"])
@pytest.mark.parametrize("reshape", ["collapse_shape", "expand_shape"])
@pytest.mark.parametrize(
    "maker",
    [
        "linalg.transpose ins(%x : !x) outs(%room : !t) permutation = [1, 0]",
        "linalg.matmul ins(%room, %w : !t, !w) outs(%room : !t) -> !t",
    ],
)
def test_a_reshape_may_keep_the_rank(rng, maker, reshape, rows):
    sizes = f"output_shape [{rows.replace('?', '%n')}, 3]" if reshape == "expand_shape" else ""
    module = mlirnb.parse(f"""!x = tensor<3x{rows}xf32>
    !t = tensor<{rows}x3xf32>
    !w = tensor<3x3xf32>
    func.func @main(%x: !x, %w: !w, %room: !t) -> !t {{
      %c0 = arith.constant 0 : index
      %n = tensor.dim %room, %c0 : !t
      %t = {maker}
      %same = tensor.{reshape} %t [[0], [1]] {sizes} : !t into !t
      %r = linalg.abs ins(%same : !t) outs(%room : !t) -> !t
      return %r : !t }}""")
    arguments = [rng.standard_normal(shape, "f") for shape in ((3, 2), (3, 3), (2, 3))]
    assert_same(module.apply("optimize").compile()(*arguments), module.run(*arguments), 1e-5)
