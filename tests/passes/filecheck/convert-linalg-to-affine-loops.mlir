// One loop for each dimension, with affine loads and stores.
// RUN: convert-linalg-to-affine-loops
// ARGS: %v = 3x
// ARGS: %v = 0x
func.func @main(%a: memref<2x3xf32>, %b: memref<3x4xf32>, %c: memref<2x4xf32>, %v: memref<?xf32>, %x: f32) {
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<3x4xf32>) outs(%c : memref<2x4xf32>)
  linalg.fill ins(%x : f32) outs(%v : memref<?xf32>)
  return
}
// CHECK:      affine.for %i = 0 to 2 {
// CHECK-NEXT:   affine.for %j = 0 to 4 {
// CHECK-NEXT:     affine.for %k = 0 to 3 {
// CHECK-NEXT:       affine.load %a[%i, %k]
// CHECK:            affine.store %{{.+}}, %c[%i, %j]
// CHECK:      %[[N:.+]] = memref.dim %v
// CHECK-NEXT: affine.for %i = 0 to %[[N]] {
// CHECK-NEXT:   affine.store %x, %v[%i]

// -----
// A window's subscript is an `affine.apply`, and an op without loops is just its body.
// RUN: convert-linalg-to-affine-loops
func.func @main(%x: memref<6xf32>, %w: memref<3xf32>, %y: memref<4xf32>, %one: memref<f32>, %s: f32) {
  linalg.conv_1d ins(%x, %w : memref<6xf32>, memref<3xf32>) outs(%y : memref<4xf32>)
  linalg.fill ins(%s : f32) outs(%one : memref<f32>)
  return
}
// CHECK:      %[[AT:.+]] = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %j)
// CHECK-NEXT: affine.load %x[%[[AT]]]
// CHECK:      affine.store %s, %one[]

// -----
// A position becomes an induction variable, and so a dimension.
// RUN: convert-linalg-to-affine-loops
func.func @main(%at: memref<4xindex>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%at : memref<4xindex>) {
  ^bb0(%out: index):
    %position = linalg.index 0 : index
    %double = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%position]
    linalg.yield %double : index
  }
  return
}
// CHECK: affine.apply affine_map<(d0) -> (d0 * 2)>(%i)

// -----
// Tensors stay. Unlike in MLIR, so does an op whose size is no valid symbol.
// RUN: convert-linalg-to-affine-loops
func.func @main(%t: tensor<2xf32>, %m: memref<?xf32>, %x: f32, %n: index) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %n step %c1 {
    linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
    %part = memref.subview %m[0] [%k] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
    // expected-remark @below {{linalg_to_affine_loops: size 0 of %part may vary within the function}}
    linalg.abs ins(%part : memref<?xf32, strided<[1]>>) outs(%part : memref<?xf32, strided<[1]>>)
  }
  // expected-remark @below {{linalg_to_affine_loops: %t is a tensor, and loops need buffers: run bufferize first}}
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
// CHECK: scf.for
// CHECK: affine.for
// CHECK: linalg.abs
// CHECK: linalg.fill
