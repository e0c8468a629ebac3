// From a convolution on, the channels are last: through a pad, a depthwise convolution, and all between them.
// RUN: linalg-generalize-named-ops,choose-layouts
!image = tensor<2x8x4x4xf32>
!padded = tensor<2x8x6x6xf32>
func.func @main(%x: tensor<2x3x5x5xf32>, %w: tensor<8x3x2x2xf32>, %c: !image) -> !image {
  %zero = arith.constant 0.0 : f32
  %room = tensor.empty() : !image
  %first = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<2x3x5x5xf32>, tensor<8x3x2x2xf32>) outs(%c : !image) -> !image
  %size = linalg.abs ins(%first : !image) outs(%room : !image) -> !image
  %padded = tensor.pad %size low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %f: index, %i: index, %j: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %filters = arith.constant dense<2.0> : tensor<8x3x3xf32>
  %start = linalg.fill ins(%zero : f32) outs(%room : !image) -> !image
  %r = linalg.depthwise_conv_2d_nchw_chw ins(%padded, %filters : !padded, tensor<8x3x3xf32>) outs(%start : !image) -> !image
  return %r : !image
}
// CHECK:     ins(%x, %w :
// CHECK-NEXT: outs(%{{.+}} : tensor<2x4x4x8xf32>)
// CHECK:     math.absf
// CHECK:     tensor<2x4x4x8xf32> to tensor<2x6x6x8xf32>
// CHECK:     tensor<2x6x6x8xf32>, tensor<3x3x8xf32>
// CHECK-NEXT: outs(%{{.+}} : tensor<2x4x4x8xf32>)
// CHECK:     %r = linalg.generic
// CHECK-NOT: linalg.generic

// -----
// With one filter, whole rows of pixels make better vectors.
// RUN: linalg-generalize-named-ops,choose-layouts
!out = tensor<1x1x2x16xf32>
func.func @main(%x: tensor<1x3x3x17xf32>, %w: tensor<1x3x2x2xf32>, %c: !out) -> !out {
  // expected-remark @below {{put_channels_last: its rows would have fewer than 4 elements}}
  %r = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x3x3x17xf32>, tensor<1x3x2x2xf32>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK: outs(%c :
