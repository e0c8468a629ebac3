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
// A declared function that only takes tensors takes buffers. New buffers are aligned, and the user's stay as they are.
// RUN: one-shot-bufferize{bufferize-function-boundaries buffer-alignment=32}
func.func private @printMemrefF32(tensor<*xf32>)
// expected-remark @below {{function_to_buffers: its body is elsewhere, so it is not known whose buffer it would give}}
func.func private @make() -> tensor<2xf32>
func.func @main(%x: f32) {
  %own = memref.alloc() : memref<f32>
  %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %c0 = arith.constant 0 : index
  %t = tensor.insert %x into %c[%c0] : tensor<2xf32>
  %any = tensor.cast %t : tensor<2xf32> to tensor<*xf32>
  func.call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}
// CHECK-DAG: memref.global {{.*}} {alignment = 32 : i64}
// CHECK-DAG: func.func private @printMemrefF32(memref<*xf32>)
// CHECK:     %own = memref.alloc() : memref<f32>
// CHECK:     memref.alloc() {alignment = 32 : i64} : memref<2xf32>
// CHECK-NOT: tensor
// NO-VALUES: it gives nothing, and prints an address

// -----
// An alignment is a power of two.
// RUN: one-shot-bufferize{buffer-alignment=48}
// expected-error {{buffer-alignment must be 0 or a power of two below 2^32, not 48}}
module {}
