// An exponential is clamped, reduced to a small range, and scaled back by powers of 2 that are built from bits.
// RUN: approximate-math
// ARGS: %x = 0.3
// ARGS: %x = -80
// ARGS: %x = inf
// ARGS: %x = nan
func.func @main(%x: f32) -> f32 {
  %r = math.exp %x : f32
  return %r : f32
}
// CHECK-NOT:     math.exp
// CHECK-COUNT-2: arith.select
// CHECK-COUNT-8: math.fma
// CHECK-COUNT-2: arith.shli %{{.+}}, %c23_i32
// CHECK-NOT:     math.

// -----
// Where the processor has no fused multiply-add, none is asked for.
// RUN: approximate-math
// TARGET: baseline
func.func @main(%x: f32) -> f32 {
  %r = math.exp %x : f32
  return %r : f32
}
// CHECK-NOT: math.

// -----
// A logarithm takes its exponent from the bits. Vectors are computed whole.
// RUN: approximate-math
// ARGS: %x = [1e-40, 0.9, 300, 0, -1, inf]
func.func @main(%x: vector<6xf32>) -> vector<6xf32> {
  %r = math.log %x : vector<6xf32>
  return %r : vector<6xf32>
}
// CHECK-NOT: {{math.log|vector.extract}}
// CHECK:     arith.bitcast %{{.+}} : vector<6xf32> to vector<6xi32>
// CHECK:     arith.sitofp
// CHECK:     arith.divf
// CHECK-NOT: {{math.log|vector.extract}}

// -----
// tanh and erf are each a quotient of polynomials, or 1 with the argument's sign.
// RUN: approximate-math
// ARGS: %x = [-20, -0.7, 0, 2.5]
!v = vector<4xf32>
func.func @main(%x: !v) -> (!v, !v) {
  // CHECK:      arith.divf
  // CHECK:      %[[SIGN:.+]] = math.copysign %{{.+}}, %x
  // CHECK-NEXT: %tanh = arith.select %{{.+}}, %[[SIGN]],
  %tanh = math.tanh %x : !v
  // CHECK:      arith.divf
  // CHECK:      %[[SIGN:.+]] = math.copysign %{{.+}}, %x
  // CHECK-NEXT: %erf = arith.select %{{.+}}, %[[SIGN]],
  %erf = math.erf %x : !v
  return %tanh, %erf : !v, !v
}

// -----
// Half precision is computed in f32.
// RUN: approximate-math
func.func @main(%x: bf16) -> bf16 {
  %r = math.tanh %x : bf16
  return %r : bf16
}
// CHECK:     arith.extf %x : bf16 to f32
// CHECK-NOT: math.tanh
// CHECK:     %r = arith.truncf %{{.+}} : f32 to bf16

// -----
// The polynomials are too coarse for f64, and are not for whole tensors.
// RUN: approximate-math
func.func @main(%x: f64, %t: tensor<4xf32>) {
  // expected-remark @below {{math_to_polynomial: the polynomials are for numbers of up to 32 bits, not for f64}}
  %0 = math.exp %x : f64
  // expected-remark @below {{math_to_polynomial: not for tensor<4xf32>}}
  %1 = math.exp %t : tensor<4xf32>
  return
}

// -----
// A small whole power is a few products. Any other stays.
// RUN: approximate-math
func.func @main(%x: f32, %h: f16, %y: f32) -> (f32, f16, f32, f32) {
  %three = arith.constant 3.0 : f32
  %two = arith.constant 2 : i64
  %nine = arith.constant 9.0 : f32
  %cube = math.powf %x, %three : f32
  %square = math.fpowi %h, %two : f16, i64
  // expected-remark @below {{power_to_products: it is no power of a number with a constant exponent from 1 to 8}}
  %large = math.powf %x, %nine : f32
  // expected-remark @below {{power_to_products: it is no power of a number with a constant exponent}}
  %any = math.powf %three, %y : f32
  return %cube, %square, %large, %any : f32, f16, f32, f32
}
// CHECK:      %[[SQUARE:.+]] = arith.mulf %x, %x
// CHECK-NEXT: %cube = arith.mulf %[[SQUARE]], %x
// CHECK-NEXT: %[[WIDE:.+]] = arith.extf %h
// CHECK-NEXT: arith.mulf %[[WIDE]], %[[WIDE]]
// CHECK-NEXT: %square = arith.truncf
