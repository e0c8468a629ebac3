// TOSA is registered with the lowering lower-tosa, so that is what runs.
// RUN: lower-dialects
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK-NOT: tosa.
  // CHECK:     %y = linalg.generic
  // CHECK:       math.absf
  // CHECK-NOT: tosa.
  %y = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----
// A dialect that is skipped stays.
// RUN: lower-dialects{skip=tosa}
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  // CHECK: %y = tosa.abs %x
  %y = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----
// The module fails as its dialect's lowering does.
// RUN: lower-dialects
func.func @main(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{%x is unranked}}
  %y = tosa.abs %x : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
