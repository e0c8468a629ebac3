// The right operand is copied into panels of 4 columns. Until the op is tiled, it reads them unpacked.
// RUN: pack-operands{width=4}
!out = tensor<12x8xf32>
func.func @main(%a: tensor<12x3xf32>, %b: tensor<8x3xf32>, %c: !out) -> !out {
  %r = linalg.matmul
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %b : tensor<12x3xf32>, tensor<8x3xf32>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK:      %[[PANELS:.+]] = linalg.pack %b inner_dims_pos = [0] inner_tiles = [4] {{.+}} -> tensor<2x3x4xf32>
// CHECK:      %[[B:.+]] = linalg.unpack %[[PANELS]] inner_dims_pos = [0] inner_tiles = [4]
// CHECK-NEXT: %r = linalg.matmul {{.+}} ins(%a, %[[B]] :

// -----
// An operand that two ops use is packed once.
// RUN: pack-operands{width=4}
!t = tensor<1x8xf32>
func.func @main(%a: !t, %c: !t) -> !t {
  %b = arith.constant dense<3.0> : tensor<8x8xf32>
  %first = linalg.matmul ins(%a, %b : !t, tensor<8x8xf32>) outs(%c : !t) -> !t
  %r = linalg.matmul ins(%first, %b : !t, tensor<8x8xf32>) outs(%c : !t) -> !t
  return %r : !t
}
// CHECK:         %[[PANELS:.+]] = linalg.pack %b
// CHECK-COUNT-2: linalg.unpack %[[PANELS]]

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
// CHECK:        linalg.unpack %[[PANELS]]

// -----
// Factors of 16 bits are packed in pairs along the sum.
// RUN: pack-operands{width=4}
!out = tensor<12x4xi32>
func.func @main(%a: tensor<12x6xi16>, %b: tensor<6x4xi16>, %c: !out) -> !out {
  %r = linalg.matmul ins(%a, %b : tensor<12x6xi16>, tensor<6x4xi16>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK: linalg.pack %b outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 2] {{.+}} -> tensor<1x3x4x2xi16>

// -----
// By default a panel is three of AVX2's registers wide. The last panel of a dynamic size may need padding.
// RUN: pack-operands
// ARGS: %a = 2x3; %b = 3x19; %c = 2x19
!t = tensor<?x?xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
// CHECK: linalg.pack %b padding_value({{.+}} -> tensor<?x?x24xf32>

// -----
// With AVX-512 it is four registers wide, each twice as long.
// RUN: pack-operands{target=avx512}
!t = tensor<?x?xf32>
func.func @main(%a: !t, %b: !t, %c: !t) -> !t {
  %r = linalg.matmul ins(%a, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}
// CHECK: linalg.pack {{.+}} -> tensor<?x?x64xf32>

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
  // expected-remark @below {{pack_into_panels: is packed already}}
  %r = linalg.matmul ins(%a, %b : tensor<1x2xi32>, tensor<2x8xi32>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK:     linalg.pack
// CHECK-NOT: linalg.pack
