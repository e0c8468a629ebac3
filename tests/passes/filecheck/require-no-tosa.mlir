// At the end of lower-tosa nothing of TOSA is left, not even a shape.
// RUN: lower-tosa
func.func @main(%x: tensor<2x2xf32>) -> tensor<4xf32> {
  %shape = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %r = tosa.reshape %x, %shape : (tensor<2x2xf32>, !tosa.shape<1>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
// CHECK-NOT: tosa.

// -----
// It lowers nothing itself, and names each TOSA op.
// RUN: require-no-tosa
!t = tensor<2xf32>
func.func @main(%x: !t) {
  // expected-error @below {{no pattern handles this op}}
  %0 = tosa.exp %x : (!t) -> !t
  %1 = math.exp %x : !t
  // expected-error @below {{no pattern handles this op}}
  %2 = tosa.custom %x {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (!t) -> !t
  return
}
