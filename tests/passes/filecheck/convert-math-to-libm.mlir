// f32 calls the function whose name ends in f, and f64 the plain one. Each is declared once.
// RUN: convert-math-to-libm
func.func @main(%x: f32, %y: f64) -> (f32, f64) {
  %once = math.tanh %x : f32
  %twice = math.tanh %once : f32
  %wide = math.tanh %y : f64
  return %twice, %wide : f32, f64
}
// CHECK:      func.func private @tanhf(f32) -> f32 attributes {llvm.readnone}
// CHECK-NEXT: func.func private @tanh(f64) -> f64 attributes {llvm.readnone}
// CHECK-NEXT: func.func @main
// CHECK-NEXT:   %once = call @tanhf(%x)
// CHECK-NEXT:   %twice = call @tanhf(%once)
// CHECK-NEXT:   %wide = call @tanh(%y)

// -----
// Functions of several operands keep their order, and C has its own names for some.
// RUN: convert-math-to-libm
// ARGS: %x = 1.5
func.func @main(%x: f32, %y: f32, %z: f32) -> (f32, f32, f32, f32) {
  // CHECK: call @atan2f(%y, %x)
  %0 = math.atan2 %y, %x : f32
  // CHECK: call @powf(%x, %y)
  %1 = math.powf %x, %y : f32
  // CHECK: call @fmaf(%x, %y, %z)
  %2 = math.fma %x, %y, %z : f32
  // CHECK: call @fabsf(%y)
  %3 = math.absf %y : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// -----
// Half precision is extended to f32, and the result truncated.
// RUN: convert-math-to-libm
func.func @main(%x: f16, %y: bf16) -> (f16, bf16) {
  // CHECK:      %[[X:.+]] = arith.extf %x : f16 to f32
  // CHECK-NEXT: %[[SINE:.+]] = call @sinf(%[[X]])
  // CHECK-NEXT: %half = arith.truncf %[[SINE]] : f32 to f16
  // expected-remark @below {{unroll: f16 is not a vector}}
  %half = math.sin %x : f16
  // CHECK-NEXT: arith.extf %y : bf16 to f32
  // CHECK-NEXT: call @sinf
  // CHECK-NEXT: %brain = arith.truncf %{{.+}} : f32 to bf16
  %brain = math.sin %y : bf16
  return %half, %brain : f16, bf16
}

// -----
// A vector is unrolled: each element is extracted, computed, and inserted where it came from.
// RUN: convert-math-to-libm
func.func @main(%v: vector<1x2xf32>) -> vector<1x2xf32> {
  %r = math.exp %v : vector<1x2xf32>
  return %r : vector<1x2xf32>
}
// CHECK:      %[[ZEROS:.+]] = arith.constant dense<0.000000e+00> : vector<1x2xf32>
// CHECK-NEXT: %[[X0:.+]] = vector.extract %v[0, 0]
// CHECK-NEXT: %[[Y0:.+]] = call @expf(%[[X0]])
// CHECK-NEXT: %[[HALF:.+]] = vector.insert %[[Y0]], %[[ZEROS]] [0, 0]
// CHECK-NEXT: %[[X1:.+]] = vector.extract %v[0, 1]
// CHECK-NEXT: %[[Y1:.+]] = call @expf(%[[X1]])
// CHECK-NEXT: %r = vector.insert %[[Y1]], %[[HALF]] [0, 1]

// -----
// A vector of rank 0 has one element.
// RUN: convert-math-to-libm
func.func @main(%v: vector<f64>) -> vector<f64> {
  %r = math.cos %v : vector<f64>
  return %r : vector<f64>
}
// CHECK:      %[[X:.+]] = vector.extract %v[]
// CHECK-NEXT: %[[Y:.+]] = call @cos(%[[X]])
// CHECK-NEXT: %r = vector.insert %[[Y]], %{{.+}} []

// -----
// By default a half-precision vector is unrolled first, and each element promoted.
// RUN: convert-math-to-libm
func.func @main(%v: vector<2xf16>) -> vector<2xf16> {
  %r = math.tanh %v : vector<2xf16>
  return %r : vector<2xf16>
}
// CHECK-NOT:     vector<2xf32>
// CHECK-COUNT-2: arith.extf %{{.+}} : f16 to f32

// -----
// With a higher benefit, it is promoted whole.
// RUN: convert-math-to-libm{promote-benefit=2}
func.func @main(%v: vector<2xf16>) -> vector<2xf16> {
  %r = math.tanh %v : vector<2xf16>
  return %r : vector<2xf16>
}
// CHECK:         arith.extf %v : vector<2xf16> to vector<2xf32>
// CHECK-COUNT-2: call @tanhf
// CHECK:         %r = arith.truncf %{{.+}} : vector<2xf32> to vector<2xf16>

// -----
// Tried first, the call waits for the other two patterns.
// RUN: convert-math-to-libm{call-benefit=2}
func.func @main(%x: f16, %v: vector<1xf32>) -> (f16, vector<1xf32>) {
  // expected-remark @below {{call_libm: libm takes f32 and f64, so f16 must first be promoted}}
  %0 = math.erf %x : f16
  // expected-remark @below {{call_libm: libm takes f32 and f64, so vector<1xf32> must first be unrolled}}
  %1 = math.erf %v : vector<1xf32>
  return %0, %1 : f16, vector<1xf32>
}
// CHECK-COUNT-2: call @erff
// CHECK-NOT:     math.

// -----
// A declaration of the program's own is used, if its type is right.
// RUN: convert-math-to-libm
func.func private @cosf(f32) -> f32
func.func @main(%x: f32) -> f32 {
  %r = math.cos %x : f32
  return %r : f32
}
// CHECK:      func.func private @cosf
// CHECK-NEXT: func.func @main
// CHECK-NEXT:   call @cosf(%x)

// -----
// What libm cannot take stays, and does not fail the pass.
// RUN: convert-math-to-libm
func.func @main(%n: i32, %t: tensor<4xf32>, %long: f80, %scalable: vector<[4]xf32>, %huge: vector<5000xf32>) {
  // expected-remark @below {{call_libm: libm has no function for math.ctpop}}
  %0 = math.ctpop %n : i32
  // expected-remark @below {{unroll: it works on a whole tensor: run lower-to-loops first}}
  %1 = math.exp %t : tensor<4xf32>
  // expected-remark @below {{promote_to_f32: libm has no functions for f80}}
  %2 = math.exp %long : f80
  // expected-remark @below {{unroll: the length of vector<[4]xf32> is not known}}
  // expected-remark @below {{promote_to_f32: f32 is not a half-precision type}}
  %3 = math.exp %scalable : vector<[4]xf32>
  // expected-remark @below {{unroll: or is over 4,096}}
  %4 = math.exp %huge : vector<5000xf32>
  return
}

// -----
// A symbol of the program's own is never taken for libm's function.
// RUN: convert-math-to-libm
func.func private @sinf(%x: f32) -> f32 {
  return %x : f32
}
func.func private @cosf(i32) -> i32
memref.global @tanf : memref<f32>
func.func @main(%x: f32) {
  // expected-remark @below {{call_libm: the program defines its own @sinf, which is not libm's}}
  %0 = math.sin %x : f32
  // expected-remark @below {{call_libm: @cosf exists with the type (i32) -> i32, but the call needs (f32) -> f32}}
  %1 = math.cos %x : f32
  // expected-remark @below {{call_libm: the name @tanf is taken by a memref.global}}
  %2 = math.tan %x : f32
  return
}
