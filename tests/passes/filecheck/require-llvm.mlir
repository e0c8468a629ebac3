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
