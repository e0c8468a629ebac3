// A vector times a matrix too large for the cache is summed 16 rows at a time, and then over the rows that are left.
// RUN: tile-streams
func.func @main(%x: memref<40xi32>, %matrix: memref<40x2000xi32>, %out: memref<2000xi32>) {
  linalg.vecmat ins(%x, %matrix : memref<40xi32>, memref<40x2000xi32>) outs(%out : memref<2000xi32>)
  return
}
// CHECK:      scf.for %[[ROW:.+]] = %c0 to %c32 step %c16 {
// CHECK-NEXT:   %[[X:.+]] = memref.subview %{{.+}}[%[[ROW]]] [16] [1]
// CHECK-NEXT:   %[[ROWS:.+]] = memref.subview %{{.+}}[%[[ROW]], 0] [16, 2000] [1, 1]
// CHECK-NEXT:   linalg.vecmat ins(%[[X]], %[[ROWS]] : {{.+}}) outs(%out :
// CHECK-NOT:  independent
// CHECK:      memref.subview %matrix[32, 0] [8, 2000] [1, 1]
// CHECK-NEXT: linalg.vecmat

// -----
// Any other product gains nothing by it.
// RUN: tile-streams
!long = tensor<2000xf32>
!large = tensor<2000x2000xf32>
!short = tensor<8xf32>
func.func @main(%long: !long, %large: !large, %short: !short, %small: tensor<8x8xf32>, %flat: tensor<8x20000xf32>,
    %longer: tensor<20000xf32>) {
  // expected-remark @below {{tile_single_row: %small fits in the cache, or is used for many rows}}
  %0 = linalg.vecmat ins(%short, %small : !short, tensor<8x8xf32>) outs(%short : !short) -> !short
  // expected-remark @below {{tile_single_row: %large fits in the cache, or is used for many rows}}
  %1 = linalg.matmul ins(%large, %large : !large, !large) outs(%large : !large) -> !large
  // expected-remark @below {{tile_single_row: %large is packed, or does not lie in rows}}
  %2 = linalg.matvec ins(%large, %long : !large, !long) outs(%long : !long) -> !long
  // expected-remark @below {{tile_single_row: %flat is read in order already}}
  %3 = linalg.vecmat ins(%short, %flat : !short, tensor<8x20000xf32>) outs(%longer : tensor<20000xf32>) -> tensor<20000xf32>
  return
}
