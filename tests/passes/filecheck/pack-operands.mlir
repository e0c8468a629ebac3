// The right operand is copied into panels of 4 columns, and read by quotient and remainder.
// RUN: pack-operands{width=4}
!out = tensor<12x8xf32>
func.func @main(%a: tensor<12x3xf32>, %b: tensor<8x3xf32>, %c: !out) -> !out {
  %r = linalg.matmul
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %b : tensor<12x3xf32>, tensor<8x3xf32>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK:      tensor.empty() : tensor<2x3x4xf32>
// CHECK-NEXT: %[[PANELS:.+]] = linalg.generic
// CHECK-NEXT:   [affine_map<(d0, d1, d2) -> (d0 * 4 + d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>]
// CHECK:        ins(%b :
// CHECK:      %r = linalg.generic
// CHECK-NEXT:   affine_map<(d0, d1, d2) -> (d1 floordiv 4, d2, d1 mod 4)>
// CHECK:        ins(%a, %[[PANELS]] :

// -----
// The last panel is padded with zeros. For weights, padding and copy both fold away.
// RUN: pack-operands{width=4},fold-constants
!out = tensor<1x6xi32>
func.func @main(%a: tensor<1x2xi32>, %c: !out) -> !out {
  %b = arith.constant dense<[[1, 2, 3, 4, 5, 6], [11, 12, 13, 14, 15, 16]]> : tensor<2x6xi32>
  %r = linalg.matmul ins(%a, %b : tensor<1x2xi32>, tensor<2x6xi32>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK:      func.func @main
// CHECK-NEXT:   %[[PANELS:.+]] = arith.constant dense<[[[1, 2, 3, 4], [11, 12, 13, 14]], [[5, 6, 0, 0], [15, 16, 0, 0]]]>
// CHECK-NEXT:   %r = linalg.generic
// CHECK:          ins(%a, %[[PANELS]] :

// -----
// Factors of 16 bits are packed in pairs along the sum.
// RUN: pack-operands{width=4}
!out = tensor<12x4xi32>
func.func @main(%a: tensor<12x6xi16>, %b: tensor<6x4xi16>, %c: !out) -> !out {
  %r = linalg.matmul ins(%a, %b : tensor<12x6xi16>, tensor<6x4xi16>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK:      tensor.empty() : tensor<1x3x4x2xi16>
// CHECK:      %r = linalg.generic
// CHECK-NEXT:   affine_map<(d0, d1, d2) -> (d1 floordiv 4, d2 floordiv 2, d1 mod 4, d2 mod 2)>

// -----
// By default a panel is two of AVX2's registers wide. A dynamic number of columns is checked, as panels cannot give it.
// RUN: pack-operands
// ARGS: %a = 2x3; %b = 3x19; %c = 2x19
!t = tensor<?x?xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
// CHECK: tensor.insert_slice %b
// CHECK: tensor.empty(%{{.+}}) : tensor<?x?x16xf32>
// CHECK: cf.assert %{{.+}}, "the operands differ in the size of loop d1"
// CHECK: %r = linalg.generic

// -----
// With AVX-512 it is four registers wide, each twice as long.
// RUN: pack-operands
// TARGET: avx512f
!t = tensor<?x?xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
// CHECK: tensor.empty(%{{.+}}) : tensor<?x?x64xf32>

// -----
// A copy must pay for itself.
// RUN: pack-operands{width=4}
!t = tensor<12x12xf32>
!narrow = tensor<12x4xf32>
!few = tensor<2x12xf32>
func.func @main(%t: !t, %narrow: !narrow, %few: !few, %thin: tensor<12x2xf32>, %column: tensor<12xf32>) {
  // expected-remark @below {{pack_into_panels: %t lies in rows, and is small enough for the cache as it is}}
  %0 = linalg.matmul ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  // expected-remark @below {{pack_into_panels: %narrow is a single panel already}}
  %1 = linalg.matmul ins(%t, %narrow : !t, !narrow) outs(%narrow : !narrow) -> !narrow
  // expected-remark @below {{pack_into_panels: %t is read too few times for a copy to pay}}
  %2 = linalg.matmul ins(%few, %t : !few, !t) outs(%few : !few) -> !few
  // expected-remark @below {{pack_into_panels: it has too few columns to fill a vector}}
  %3 = linalg.matmul ins(%t, %thin : !t, tensor<12x2xf32>) outs(%thin : tensor<12x2xf32>) -> tensor<12x2xf32>
  // expected-remark @below {{pack_into_panels: it is no contraction: it does not sum products into rows of one output}}
  %4 = linalg.reduce {arith.addf} ins(%t : !t) outs(%column : tensor<12xf32>) dimensions = [0]
  // expected-remark @below {{pack_into_panels: of two inputs, exactly one must vary along the output's rows, d0}}
  %5 = linalg.contract indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>]
      ins(%t, %t : !t, !t) outs(%column : tensor<12xf32>) -> tensor<12xf32>
  return
}

// -----
// A negative width is an error.
// RUN: pack-operands{width=-1}
// expected-error {{the option width of pack-operands must be at least 0, not -1}}
module {}

// -----
// An operand is packed only once.
// RUN: pack-operands{width=4},pack-operands{width=4}
!out = tensor<1x8xi32>
func.func @main(%a: tensor<1x2xi32>, %c: !out) -> !out {
  %b = arith.constant dense<3> : tensor<2x8xi32>
  // expected-remark @below {{pack_into_panels: is not read by plain}}
  %r = linalg.matmul ins(%a, %b : tensor<1x2xi32>, tensor<2x8xi32>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK-COUNT-2: linalg.generic
// CHECK-NOT:     linalg.generic
