"""`cse` keeps ops apart that look alike and give other values."""

import numpy as np

from helpers.common import function, op_counts


def test_cse_keeps_the_index_of_a_nested_op():
    module = function(
        "(%x: tensor<4xindex>) -> tensor<4xindex>",
        """%r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : tensor<4xindex>) {
        ^bb0(%o: index):
          %i = linalg.index 0 : index
          %t = tensor.from_elements %i : tensor<index>
          %s = linalg.reduce ins(%x : tensor<4xindex>) outs(%t : tensor<index>) dimensions = [0] (%e: index, %a: index) {
            %j = linalg.index 0 : index
            %n = arith.addi %a, %j : index
            linalg.yield %n : index
          }
          %v = tensor.extract %s[] : tensor<index>
          %again = linalg.index 0 : index
          %w = arith.addi %v, %again : index
          linalg.yield %w : index
        } -> tensor<4xindex>
        return %r : tensor<4xindex>""",
    )
    merged = module.apply("cse")
    assert op_counts(merged)["linalg.index"] == 2
    assert merged.run(np.arange(4)).tolist() == merged.compile()(np.arange(4)).tolist() == [6, 8, 10, 12]


def test_cse_keeps_a_masked_op_and_the_sign_of_a_zero():
    module = function(
        "(%v: vector<2xi32>, %mask: vector<2xi1>) -> (i32, i32, f32, f32, vector<2xf32>, vector<2xf32>)",
        """%all = vector.reduction <add>, %v : vector<2xi32> into i32
        %some = vector.mask %mask { vector.reduction <add>, %v : vector<2xi32> into i32 } : vector<2xi1> -> i32
        %plus = arith.constant 0.0 : f32
        %minus = arith.constant -0.0 : f32
        %pluses = arith.constant dense<0.0> : vector<2xf32>
        %minuses = arith.constant dense<-0.0> : vector<2xf32>
        return %all, %some, %plus, %minus, %pluses, %minuses : i32, i32, f32, f32, vector<2xf32>, vector<2xf32>""",
    )
    total, some, *zeros = module.apply("cse").run(np.int32([3, 4]), np.array([True, False]))
    assert (total, some, [np.signbit(zero).all() for zero in zeros]) == (7, 3, [False, True, False, True])
