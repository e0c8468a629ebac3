// Each byte is widened and loses its zero point once, beforehand. The contraction then multiplies 16-bit integers.
// RUN: linalg-generalize-named-ops,fold-constants,narrow-factors
!out = tensor<12x4xi32>
func.func @main(%a: tensor<12x2xi8>, %b: tensor<2x4xi8>, %c: !out) -> !out {
  %three = arith.constant 3 : i32
  %minus = arith.constant -2 : i32
  %r = linalg.quantized_matmul ins(%a, %b, %three, %minus : tensor<12x2xi8>, tensor<2x4xi8>, i32, i32) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK:         %[[A:.+]] = linalg.generic
// CHECK:           ins(%a :
// CHECK:           arith.extsi %{{.+}} : i8 to i16
// CHECK-NEXT:      arith.subi %{{.+}}, %c3_i16
// CHECK:         %[[B:.+]] = linalg.generic
// CHECK:           ins(%b :
// CHECK:           arith.subi %{{.+}}, %c-2_i16
// CHECK:         ins(%[[A]], %[[B]] : tensor<12x2xi16>, tensor<2x4xi16>)
// CHECK-COUNT-2:   arith.extsi %{{.+}} : i16 to i32
// CHECK-NEXT:      arith.muli
// CHECK-NEXT:      arith.addi

// -----
// A padded operand is widened first and padded afterwards.
// RUN: narrow-factors
!out = tensor<12x4xi32>
func.func @main(%a: tensor<10x2xi8>, %b: tensor<2x4xi8>, %c: !out) -> !out {
  %seven = arith.constant 7 : i8
  %taller = tensor.pad %a low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %seven : i8
  } : tensor<10x2xi8> to tensor<12x2xi8>
  %r = linalg.matmul ins(%taller, %b : tensor<12x2xi8>, tensor<2x4xi8>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK:      %[[WIDE:.+]] = linalg.generic
// CHECK:        ins(%a :
// CHECK:      %[[TALLER:.+]] = tensor.pad %[[WIDE]] low[1, 0] high[1, 0]
// CHECK:        tensor.yield %c7_i16
// CHECK:      %r = linalg.generic
// CHECK:        ins(%[[TALLER]],

// -----
// It takes a contraction of bytes, with a sum of known length and enough rows.
// RUN: narrow-factors
!out = tensor<12x4xi32>
func.func @main(%ints: !out, %square: tensor<4x4xi32>, %odd: tensor<12x?xi8>, %right: tensor<?x4xi8>,
    %bytes: tensor<4x4xi8>, %m: memref<4x4xi32>) {
  // expected-remark @below {{narrow_to_16_bits: it does not multiply bytes into 32 bits}}
  %0 = linalg.matmul ins(%ints, %square : !out, tensor<4x4xi32>) outs(%ints : !out) -> !out
  // expected-remark @below {{narrow_to_16_bits: its innermost sum has no even length to take in pairs}}
  %1 = linalg.matmul ins(%odd, %right : tensor<12x?xi8>, tensor<?x4xi8>) outs(%ints : !out) -> !out
  // expected-remark @below {{narrow_to_16_bits: %bytes is read too few times for a copy to pay}}
  %2 = linalg.matmul ins(%bytes, %bytes : tensor<4x4xi8>, tensor<4x4xi8>) outs(%square : tensor<4x4xi32>) -> tensor<4x4xi32>
  // expected-remark @below {{narrow_to_16_bits: it is no contraction}}
  %3 = linalg.mul ins(%ints, %ints : !out, !out) outs(%ints : !out) -> !out
  // expected-remark @below {{narrow_to_16_bits: it works on buffers}}
  linalg.matmul ins(%m, %m : memref<4x4xi32>, memref<4x4xi32>) outs(%m : memref<4x4xi32>)
  return
}

// -----
// A sum of odd length gets a term of zeros.
// RUN: narrow-factors
func.func @main(%a: tensor<12x3xi8>, %b: tensor<3x4xi8>, %c: tensor<12x4xi32>) -> tensor<12x4xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<12x3xi8>, tensor<3x4xi8>) outs(%c : tensor<12x4xi32>) -> tensor<12x4xi32>
  return %r : tensor<12x4xi32>
}
// CHECK: tensor<12x3xi16> to tensor<12x4xi16>
// CHECK: tensor<3x4xi16> to tensor<4x4xi16>
