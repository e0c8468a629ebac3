// A buffer goes after the last op that uses it, its views, or a function that it is lent to.
// RUN: free-temporary-buffers
func.func private @fill(%row: memref<2xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%row : memref<2xf32>)
  return
}
func.func @main(%x: f32) -> memref<?xf32> {
  %temporary = memref.alloc() : memref<2xf32>
  // expected-remark @below {{free_after_last_use: func.return}}
  %result = memref.alloc() : memref<2xf32>
  call @fill(%temporary, %x) : (memref<2xf32>, f32) -> ()
  %view = memref.cast %temporary : memref<2xf32> to memref<?xf32>
  %loose = memref.cast %result : memref<2xf32> to memref<?xf32>
  affine.for %i = 0 to 2 {
    memref.copy %view, %loose : memref<?xf32> to memref<?xf32>
  }
  return %loose : memref<?xf32>
}
// CHECK: affine.for
// CHECK: }
// CHECK-NEXT: memref.dealloc %temporary
// CHECK-NEXT: return

// -----

// A buffer stays if another op may keep it or free it.
// RUN: free-temporary-buffers
func.func private @elsewhere(memref<2xf32>)
func.func private @consume(%row: memref<2xf32>) {
  memref.dealloc %row : memref<2xf32>
  return
}
func.func @main(%slot: memref<memref<2xf32>>) {
  // expected-remark @below {{free_after_last_use: func.call}}
  %lent = memref.alloc() : memref<2xf32>
  call @elsewhere(%lent) : (memref<2xf32>) -> ()
  // expected-remark @below {{free_after_last_use: memref.dealloc}}
  %given = memref.alloc() : memref<2xf32>
  call @consume(%given) : (memref<2xf32>) -> ()
  // expected-remark @below {{free_after_last_use: memref.store}}
  %stored = memref.alloc() : memref<2xf32>
  memref.store %stored, %slot[] : memref<memref<2xf32>>
  // expected-remark @below {{free_after_last_use: in another block}}
  %later = memref.alloc() : memref<2xf32>
  cf.br ^next
^next:
  memref.copy %later, %later : memref<2xf32> to memref<2xf32>
  return
}
