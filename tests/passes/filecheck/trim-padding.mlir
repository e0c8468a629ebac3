// A later op reads the middle of the padded tensor.
// RUN: trim-padding
!t = tensor<4xf32>
func.func @main(%x: !t) -> (tensor<7xf32>, !t) {
  %zero = arith.constant 0.0 : f32
  %size = linalg.abs ins(%x : !t) outs(%x : !t) -> !t
  %padded = tensor.pad %size low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %zero : f32
  } : !t to tensor<7xf32>
  %r = linalg.add ins(%size, %x : !t, !t) outs(%x : !t) -> !t
  return %padded, %r : tensor<7xf32>, !t
}
// CHECK: %[[MIDDLE:.+]] = tensor.extract_slice %padded[2] [4] [1]
// CHECK: linalg.add ins(%[[MIDDLE]], %x

// -----
// A pool whose one window is larger than the image sums the image. Of its four rows, the window reaches three.
// RUN: linalg-generalize-named-ops,fold-constants,trim-padding
!sums = tensor<1x2x1x1xf32>
func.func @main(%x: tensor<1x2x4x3xf32>) -> !sums {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 0, 2, 0] high[0, 0, 0, 9] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<1x2x4x3xf32> to tensor<1x2x6x12xf32>
  %window = tensor.empty() : tensor<5x10xf32>
  %room = tensor.empty() : !sums
  %start = linalg.fill ins(%zero : f32) outs(%room : !sums) -> !sums
  %r = linalg.pooling_nchw_sum {strides = dense<10> : vector<2xi64>}
    ins(%padded, %window : tensor<1x2x6x12xf32>, tensor<5x10xf32>) outs(%start : !sums) -> !sums
  return %r : !sums
}
// CHECK-NOT: tensor.pad
// CHECK:     tensor.extract_slice %x[0, 0, 0, 0] [1, 2, 3, 3]
