// The pixels of a 1x1 convolution are one loop, also for the op after it.
// RUN: simplify-tensors,merge-loops
!image = tensor<2x3x5x4xf32>
func.func @main(%x: !image, %w: tensor<1x1x4x4xf32>, %c: !image) -> tensor<30x4xf32> {
  %mixed = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !image, tensor<1x1x4x4xf32>) outs(%c : !image) -> !image
  %room = tensor.empty() : !image
  %size = linalg.abs ins(%mixed : !image) outs(%room : !image) -> !image
  %r = tensor.collapse_shape %size [[0, 1, 2], [3]] : !image into tensor<30x4xf32>
  return %r : tensor<30x4xf32>
}
// CHECK: iterator_types = ["parallel", "parallel", "reduction"]
// CHECK: tensor<30x4xf32>, tensor<4x4xf32>)
// CHECK: iterator_types = ["parallel", "parallel"]}

// -----
// Heads go straight to their places.
// RUN: simplify-tensors,merge-loops
!t = tensor<2x3x3xf32>
!u = tensor<3x2x3xf32>
func.func @main(%p: !t, %v: !t) -> !u {
  %zero = arith.constant 0.0 : f32
  %room = tensor.empty() : !t
  %start = linalg.fill ins(%zero : f32) outs(%room : !t) -> !t
  %product = linalg.batch_matmul ins(%p, %v : !t, !t) outs(%start : !t) -> !t
  %other = tensor.empty() : !u
  %r = linalg.transpose ins(%product : !t) outs(%other : !u) permutation = [1, 0, 2]
  return %r : !u
}
// CHECK:     affine_map<(d0, d1, d2, d3) -> (d1, d0, d2)>
// CHECK:     arith.mulf
// CHECK-NOT: linalg.generic
