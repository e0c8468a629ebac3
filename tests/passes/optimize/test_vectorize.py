"""Vector loops keep the values at the edges: odd layouts, no iterations, and negative zeros."""

import numpy as np
import pytest

from helpers.common import assert_agree, function, op_counts, type_of


@pytest.mark.parametrize(
    "layout, shape, takes_pairs",
    [
        ("inner_dims_pos = [0] inner_tiles = [2]", (4, 32, 2), True),
        ("outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 8]", (4, 4, 2, 8), False),
        ("outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [8, 3]", (4, 3, 8, 3), False),
        ("inner_dims_pos = [1] inner_tiles = [12]", (8, 3, 12), False),
        ("outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [8, 2]", (4, 4, 8, 2), True),
    ],
)
def test_only_the_packed_layout_is_read_in_pairs(rng, layout, shape, takes_pairs):
    a, b, c = rng.integers(-9, 9, (4, 8), "h"), rng.integers(-9, 9, shape, "h"), np.zeros((4, 32), "i")
    module = function(
        f"(%a: tensor<4x8xi16>, %b: {type_of(b)}, %c: tensor<4x32xi32>) -> tensor<4x32xi32>",
        f"""%room = tensor.empty() : tensor<8x32xi16>
        %plain = linalg.unpack %b {layout} into %room : {type_of(b)} -> tensor<8x32xi16>
        %r = linalg.matmul ins(%a, %plain : tensor<4x8xi16>, tensor<8x32xi16>) outs(%c : tensor<4x32xi32>) -> tensor<4x32xi32>
        return %r : tensor<4x32xi32>""",
    )
    optimized = module.apply("linalg-vectorize")
    assert_agree(module.run, optimized.compile(), a, b, c)
    assert ("vector.contract" in op_counts(optimized)) == takes_pairs


@pytest.mark.parametrize(
    "subscripts, shape", [("k floordiv 2, k mod 2, j", (4, 2, 32)), ("j floordiv 8, k, j mod 8", (4, 8, 8))]
)
def test_subscripts_that_divide_keep_their_values(rng, subscripts, shape):
    a, b, c = rng.integers(-9, 9, (4, 8), "i"), rng.integers(-9, 9, shape, "i"), np.zeros((4, 32), "i")
    module = function(
        f"(%a: tensor<4x8xi32>, %b: {type_of(b)}, %c: tensor<4x32xi32>) -> tensor<4x32xi32>",
        f"""%r = linalg.generic {{indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> ({subscripts})>,
            affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}}
            ins(%a, %b : tensor<4x8xi32>, {type_of(b)}) outs(%c : tensor<4x32xi32>) {{
        ^bb0(%x: i32, %y: i32, %total: i32):
          %m = arith.muli %x, %y : i32
          %s = arith.addi %total, %m : i32
          linalg.yield %s : i32
        }} -> tensor<4x32xi32>
        return %r : tensor<4x32xi32>""",
    )
    assert_agree(module.run, module.apply("optimize").compile(), a, b, c)


@pytest.mark.parametrize("depth", [0, 3])
def test_an_empty_reduction_leaves_its_init(depth):
    module = function(
        "(%t: tensor<8x?xf32>, %o: tensor<8xf32>) -> tensor<8xf32>",
        """%r = linalg.reduce ins(%t : tensor<8x?xf32>) outs(%o : tensor<8xf32>) dimensions = [1]
          (%x: f32, %y: f32) { linalg.yield %x : f32 }
        return %r : tensor<8xf32>""",
    )
    result = module.apply("optimize").compile()(np.full((8, depth), 2, "f"), np.full(8, 7, "f"))
    assert (result == (2 if depth else 7)).all()


def test_an_op_without_iterations_reads_nothing():
    t, empty = "tensor<?xi32>", np.zeros(0, "i")
    module = function(
        f"(%a: {t}, %o: {t}) -> {t}",
        f"""%r = linalg.generic {{indexing_maps = [affine_map<(i) -> (0)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}}
            ins(%a : {t}) outs(%o : {t}) {{ ^bb0(%x: i32, %y: i32): linalg.yield %x : i32 }} -> {t}
        return %r : {t}""",
    )
    kernel = module.apply("optimize").compile()
    assert (kernel(empty, empty).tolist(), kernel(np.int32([7]), np.zeros(2, "i")).tolist()) == ([], [7, 7])


def test_a_sum_of_negative_zeros_is_negative():
    module = function(
        "(%a: tensor<32xf32>, %b: tensor<f32>) -> tensor<f32>",
        """%r = linalg.reduce {arith.addf} ins(%a : tensor<32xf32>) outs(%b : tensor<f32>) dimensions = [0]
        return %r : tensor<f32>""",
    )
    assert np.signbit(module.apply("optimize").compile()(np.full(32, -0.0, "f"), np.array(-0.0, "f")))
