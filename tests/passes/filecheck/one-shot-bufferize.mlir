// Signatures, calls and returns are on buffers. An argument is only read, and a result is the caller's to write.
// RUN: one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}
!t = tensor<4xf32>
func.func @main(%x: !t, %y: f32) -> (!t, !t) {
  %c1 = arith.constant 1 : index
  %once = func.call @set(%x, %y) : (!t, f32) -> !t
  %twice = tensor.insert %y into %once[%c1] : !t
  return %twice, %x : !t, !t
}
func.func private @set(%t: !t, %y: f32) -> !t {
  %c0 = arith.constant 0 : index
  %r = tensor.insert %y into %t[%c0] : !t
  return %r : !t
}
// CHECK:      func.func @main(%x: memref<4xf32>, %y: f32) -> (memref<4xf32>, memref<4xf32>)
// CHECK-NOT:  {{memref.copy|tensor}}
// CHECK:      %[[ONCE:.+]] = {{.*}}call @set(%x, %y)
// CHECK-NEXT: memref.store %y, %[[ONCE]][%c1]
// CHECK-NEXT: %[[SAME:.+]] = memref.alloc
// CHECK-NEXT: memref.copy %x, %[[SAME]]
// CHECK-NEXT: return %[[ONCE]], %[[SAME]]
// CHECK:      func.func private @set(%t: memref<4xf32>
// CHECK:      memref.copy %t,

// -----
// By default, as in MLIR, an argument may have any strides.
// RUN: one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}
!t = tensor<?x2xf32>
func.func @main(%x: !t) -> !t {
  %r = linalg.abs ins(%x : !t) outs(%x : !t) -> !t
  return %r : !t
}
// CHECK:     @main(%x: memref<?x2xf32, strided<[?, ?], offset: ?>>) -> memref<?x2xf32>
// CHECK-NOT: {{memref.copy|tensor}}

// -----
// Without the option, signatures stay as they are.
// RUN: one-shot-bufferize
func.func @main(%x: tensor<f32>) -> f32 {
  %r = tensor.extract %x[] : tensor<f32>
  return %r : f32
}
// CHECK: @main(%x: tensor<f32>)
// CHECK: memref.load

// -----
// An unknown layout is an error.
// RUN: one-shot-bufferize{function-boundary-type-conversion=dense}
// expected-error {{must be one of identity-layout-map, infer-layout-map, fully-dynamic-layout-map, not 'dense'}}
func.func @main() {
  return
}
