// A later op reads the middle of the padded tensor.
// RUN: share-residuals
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
