// The op after a product takes its shape, and two reshapes in a row become one.
// RUN: linalg-generalize-named-ops,move-reshapes
func.func @main(%a: tensor<6x4xf32>, %b: tensor<4x5xf32>, %c: tensor<6x5xf32>) -> tensor<30xf32> {
  %product = linalg.matmul ins(%a, %b : tensor<6x4xf32>, tensor<4x5xf32>) outs(%c : tensor<6x5xf32>) -> tensor<6x5xf32>
  %split = tensor.expand_shape %product [[0, 1], [2]] output_shape [2, 3, 5] : tensor<6x5xf32> into tensor<2x3x5xf32>
  %room = tensor.empty() : tensor<2x3x5xf32>
  %size = linalg.abs ins(%split : tensor<2x3x5xf32>) outs(%room : tensor<2x3x5xf32>) -> tensor<2x3x5xf32>
  %r = tensor.collapse_shape %size [[0, 1, 2]] : tensor<2x3x5xf32> into tensor<30xf32>
  return %r : tensor<30xf32>
}
// CHECK:     ins(%product : tensor<6x5xf32>)
// CHECK-NOT: tensor.expand_shape
// CHECK:     tensor<6x5xf32> into tensor<30xf32>

// -----
// A batch of heads gets a loop for each.
// RUN: linalg-generalize-named-ops,move-reshapes
!flat = tensor<6x4x4xf32>
!split = tensor<2x3x4x4xf32>
func.func @main(%q: !split, %c: !flat) -> !split {
  %flat = tensor.collapse_shape %q [[0, 1], [2], [3]] : !split into !flat
  %product = linalg.batch_matmul ins(%flat, %flat : !flat, !flat) outs(%c : !flat) -> !flat
  %r = tensor.expand_shape %product [[0, 1], [2], [3]] output_shape [2, 3, 4, 4] : !flat into !split
  return %r : !split
}
// CHECK-NOT: tensor.collapse_shape
// CHECK:     ins(%q, %q :
