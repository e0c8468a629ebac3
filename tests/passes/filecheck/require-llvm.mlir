// From TOSA, nothing else is left.
// RUN: lower-to-llvm
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %r = tosa.erf %x : (tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
// CHECK: llvm.func @erff(f32) -> f32
// CHECK: llvm.func @main
// CHECK: llvm.call @malloc
// CHECK: llvm.call @erff

// -----

// Each op that is left is named with its reason, but not the casts around it.
// RUN: lower-to-llvm
func.func @main(%a: memref<4xf32>, %tag: memref<1xi32>, %i: index, %x: f32) -> f32 {
  // expected-error @below {{no pattern handles this op}}
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  // expected-error @below {{LLVM has no type for f8E5M2}}
  %narrow = arith.truncf %x : f32 to f8E5M2
  // expected-error @below {{LLVM has no type for f8E5M2}}
  %wide = arith.extf %narrow : f8E5M2 to f32
  return %wide : f32
}

// -----

// A tensor of any rank can be returned, if its rank was known before.
// RUN: lower-to-llvm
func.func @main(%x: tensor<2xf32>) -> tensor<*xf32> {
  %any = tensor.cast %x : tensor<2xf32> to tensor<*xf32>
  return %any : tensor<*xf32>
}
// CHECK: -> !llvm.struct<(i64, ptr)>

// -----

// Nobody knows whose buffer a function elsewhere would give.
// RUN: lower-to-llvm
// expected-error @below {{its body is elsewhere}}
func.func private @elsewhere() -> tensor<2xf32>
func.func @main() -> tensor<2xf32> {
  %r = call @elsewhere() : () -> tensor<2xf32>
  return %r : tensor<2xf32>
}
