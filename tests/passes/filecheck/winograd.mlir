// Five rows take two tiles of four, so the image is padded and the result cut.
// RUN: linalg-generalize-named-ops,winograd{tile=4}
!out = tensor<1x5x4x2xf32>
func.func @main(%x: tensor<1x7x6x3xf32>) -> !out {
  %w = arith.constant dense<0.5> : tensor<3x3x3x2xf32>
  %bias = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %room = tensor.empty() : !out
  %start = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%room : !out) dimensions = [0, 1, 2]
  %r = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x7x6x3xf32>, tensor<3x3x3x2xf32>) outs(%start : !out) -> !out
  return %r : !out
}
// CHECK: attributes {mlirnb.stated_error =
// CHECK: tensor<1x7x6x3xf32> to tensor<1x10x6x3xf32>
// CHECK: tensor<36x6x6xf32>, tensor<1x10x6x3xf32>
// CHECK-NEXT: outs(%{{.+}} : tensor<1x2x1x36x3xf32>)
// CHECK: tensor<2x36x3xf32>, tensor<36x3x2xf32>
// CHECK-NEXT: outs(%{{.+}} : tensor<2x36x2xf32>)
// CHECK: tensor<4x4x36xf32>, tensor<1x2x1x36x2xf32>
// CHECK-NEXT: outs(%{{.+}} : tensor<1x2x4x1x4x2xf32>)
// CHECK: scf.if
// CHECK: %r = tensor.extract_slice

// -----
// What stays, and why.
// RUN: linalg-generalize-named-ops,winograd
!image = tensor<1x5x5x2xf32>
!filters = tensor<3x3x2x2xf32>
!out = tensor<1x3x3x2xf32>
!less = tensor<1x2x2x2xf32>
func.func @main(%x: !image, %learning: !filters) -> (!out, !out, !less) {
  %w = arith.constant dense<0.5> : !filters
  %zero = arith.constant dense<0.0> : tensor<f32>
  %room = tensor.empty() : !out
  %small = tensor.empty() : !less
  %start = linalg.broadcast ins(%zero : tensor<f32>) outs(%room : !out) dimensions = [0, 1, 2, 3]
  %other = linalg.broadcast ins(%zero : tensor<f32>) outs(%small : !less) dimensions = [0, 1, 2, 3]
  // expected-remark @below {{convolution_to_winograd: with so few channels or pixels}}
  %0 = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !image, !filters) outs(%start : !out) -> !out
  // expected-remark @below {{convolution_to_winograd: neither factor of its sum is a constant}}
  %1 = linalg.conv_2d_nhwc_hwcf ins(%x, %learning : !image, !filters) outs(%start : !out) -> !out
  // expected-remark @below {{convolution_to_winograd: it does not slide a window of 3x3 one step at a time}}
  %2 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : vector<2xi64>} ins(%x, %w : !image, !filters) outs(%other : !less) -> !less
  return %0, %1, %2 : !out, !out, !less
}
// CHECK-NOT: scf.if

// -----
// There are transforms for two sizes.
// RUN: winograd{tile=3}
// expected-error {{winograd takes a tile of 2 or 4, not 3}}
func.func @main() {
  return
}
