// One loop for each dimension, in the order written. Inside: load, compute, store.
// RUN: convert-linalg-to-loops
func.func @main(%a: memref<2x4xf32>, %b: memref<4x3xf32>, %c: memref<2x3xf32>) {
  linalg.matmul ins(%a, %b : memref<2x4xf32>, memref<4x3xf32>) outs(%c : memref<2x3xf32>)
  return
}
// CHECK:      scf.for %[[I:.+]] = %c0 to %c2 step %c1 {
// CHECK-NEXT:   scf.for %[[J:.+]] = %c0 to %c3 step %c1 {
// CHECK-NEXT:     scf.for %[[K:.+]] = %c0 to %c4 step %c1 {
// CHECK-NEXT:       %[[A:.+]] = memref.load %a[%[[I]], %[[K]]]
// CHECK-NEXT:       %[[B:.+]] = memref.load %b[%[[K]], %[[J]]]
// CHECK-NEXT:       %[[C:.+]] = memref.load %c[%[[I]], %[[J]]]
// CHECK-NEXT:       %[[PRODUCT:.+]] = arith.mulf %[[A]], %[[B]]
// CHECK-NEXT:       %[[SUM:.+]] = arith.addf %[[C]], %[[PRODUCT]]
// CHECK-NEXT:       memref.store %[[SUM]], %c[%[[I]], %[[J]]]

// -----
// A subscript is an affine.apply, and a linalg.index the induction variable. An unused element is not loaded.
// RUN: convert-linalg-to-loops
func.func @main(%x: memref<6xindex>, %out: memref<3xindex>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (2 * i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : memref<6xindex>) outs(%out : memref<3xindex>) {
  ^bb0(%odd: index, %old: index):
    %at = linalg.index 0 : index
    %sum = arith.addi %odd, %at : index
    linalg.yield %sum : index
  }
  return
}
// CHECK:      scf.for %[[I:.+]] = %c0 to %c3
// CHECK-NEXT:   %[[AT:.+]] = affine.apply affine_map<(d0) -> (d0 * 2 + 1)>(%[[I]])
// CHECK-NEXT:   %[[ODD:.+]] = memref.load %x[%[[AT]]]
// CHECK-NEXT:   %sum = arith.addi %[[ODD]], %[[I]]
// CHECK-NEXT:   memref.store %sum

// -----
// Dynamic sizes that give the same loop are checked to agree.
// RUN: convert-linalg-to-loops
!m = memref<?xf32>
func.func @main(%x: !m, %out: !m) {
  linalg.copy ins(%x : !m) outs(%out : !m)
  return
}
// CHECK:      %[[M:.+]] = memref.dim %x
// CHECK-NEXT: %[[N:.+]] = memref.dim %out
// CHECK-NEXT: %[[AGREE:.+]] = arith.cmpi eq, %[[M]], %[[N]]
// CHECK-NEXT: cf.assert %[[AGREE]], "the operands of linalg.copy differ in the size of loop d0"
// CHECK:      scf.for %{{.+}} = %c0 to %[[M]]

// -----
// Loops need buffers.
// RUN: convert-linalg-to-loops
!t = tensor<4xf32>
func.func @main(%x: !t) {
  // expected-error @below {{linalg_to_loops declined: %x is a tensor, and loops need buffers: run bufferize first}}
  %r = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  return
}

// -----
// Tiles on tensors get their buffers first, and so does the rest of their function.
// RUN: linalg-tile{op=1 sizes=3},convert-linalg-to-loops
!t = tensor<8xf32>
func.func @main(%x: !t) -> !t {
  %empty = tensor.empty() : !t
  %size = linalg.abs ins(%x : !t) outs(%empty : !t) -> !t
  %r = linalg.negf ins(%size : !t) outs(%empty : !t) -> !t
  return %r : !t
}
// CHECK:      scf.for
// CHECK-NEXT:   memref.load
// CHECK-NEXT:   math.absf
// CHECK:      scf.for {{.+}} step %c3
// CHECK:        memref.subview
// CHECK:        scf.for
// CHECK-NEXT:     memref.load
// CHECK-NEXT:     arith.negf
