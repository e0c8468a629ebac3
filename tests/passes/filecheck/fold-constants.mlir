// Transposed weights are a constant, and the old ones go.
// RUN: linalg-generalize-named-ops,fold-constants
func.func @main() -> tensor<3x2xi32> {
  %weights = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %room = tensor.empty() : tensor<3x2xi32>
  %r = linalg.transpose ins(%weights : tensor<2x3xi32>) outs(%room : tensor<3x2xi32>) permutation = [1, 0]
  return %r : tensor<3x2xi32>
}
// CHECK:      func.func @main
// CHECK-NEXT:   %r = arith.constant dense<[[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
// CHECK-NEXT:   return %r

// -----
// A body is computed for all elements at once, with its indices and the constants that it captures.
// RUN: fold-constants
#same = affine_map<(i) -> (i)>
!t = tensor<3xindex>
func.func @main() -> !t {
  %x = arith.constant dense<[5, 6, 7]> : !t
  %ten = arith.constant 10 : index
  %room = tensor.empty() : !t
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]} ins(%x : !t) outs(%room : !t) {
  ^bb0(%a: index, %old: index):
    %i = linalg.index 0 : index
    %tens = arith.muli %a, %ten : index
    %sum = arith.addi %tens, %i : index
    linalg.yield %sum : index
  } -> !t
  return %r : !t
}
// CHECK:      func.func @main
// CHECK-NEXT:   %r = arith.constant dense<[50, 61, 72]>

// -----
// A pad and a reshape of a constant are constants, and so is scalar arithmetic.
// RUN: fold-constants
func.func @main() -> (tensor<2x3xi32>, i32) {
  %x = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %nine = arith.constant 9 : i32
  %wider = tensor.pad %x low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : tensor<3xi32> to tensor<6xi32>
  %r = tensor.expand_shape %wider [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %square = arith.muli %nine, %nine : i32
  return %r, %square : tensor<2x3xi32>, i32
}
// CHECK:      func.func @main
// CHECK-NEXT:   %r = arith.constant dense<[[9, 1, 2], [3, 9, 9]]>
// CHECK-NEXT:   arith.constant 81 : i32
// CHECK-NEXT:   return

// -----
// An input that is the same everywhere becomes a number in the body.
// RUN: linalg-generalize-named-ops,fold-constants
!t = tensor<4xf32>
func.func @main(%x: !t) -> !t {
  %halves = arith.constant dense<0.5> : !t
  // expected-remark @below {{fold_generic: %x is not a constant}}
  %r = linalg.mul ins(%x, %halves : !t, !t) outs(%x : !t) -> !t
  return %r : !t
}
// CHECK-NOT:  dense<
// CHECK:      %[[HALF:.+]] = arith.constant 5.000000e-01 : f32
// CHECK:      ins(%x : tensor<4xf32>)
// CHECK:        arith.mulf %{{.+}}, %[[HALF]]

// -----
// Zeros of both signs are not the same everywhere.
// RUN: linalg-generalize-named-ops,fold-constants
!t = tensor<2xf32>
func.func @main(%x: !t) -> !t {
  %zeros = arith.constant dense<[0.0, -0.0]> : !t
  // expected-remark @below {{inline_uniform_inputs: no input is the same everywhere}}
  %r = linalg.div ins(%x, %zeros : !t, !t) outs(%x : !t) -> !t
  return %r : !t
}
// CHECK: ins(%x, %zeros :

// -----
// A fold must not make the module larger, hide undefined behaviour, or lose the size of a loop.
// RUN: fold-constants
#same = affine_map<(i) -> (i)>
!t = tensor<2xi32>
func.func @main(%room: !t, %square: tensor<2x2xi32>, %start: tensor<i32>)
    -> (tensor<2x2xi32>, !t, !t, tensor<i32>, tensor<20xi32>, tensor<3xindex>) {
  %x = arith.constant dense<[0, 2]> : !t
  // expected-remark @below {{fold_generic: its result would be larger than its inputs}}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : !t) outs(%square : tensor<2x2xi32>) {
  ^bb0(%a: i32, %old: i32):
    linalg.yield %a : i32
  } -> tensor<2x2xi32>
  // expected-remark @below {{fold_generic: the division is undefined, which is for the running program to report}}
  %1 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]} ins(%x : !t) outs(%room : !t) {
  ^bb0(%a: i32, %old: i32):
    %quotient = arith.divsi %a, %a : i32
    linalg.yield %quotient : i32
  } -> !t
  // expected-remark @below {{fold_generic: math.ctpop is not folded}}
  %2 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]} ins(%x : !t) outs(%room : !t) {
  ^bb0(%a: i32, %old: i32):
    %bits = math.ctpop %a : i32
    linalg.yield %bits : i32
  } -> !t
  %ones = arith.constant dense<1> : !t
  // expected-remark @below {{fold_generic: %3 is not computed element by element}}
  // expected-remark @below {{inline_uniform_inputs: its uniform inputs give the sizes of loops}}
  %3 = linalg.generic {indexing_maps = [#same, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%ones : !t) outs(%start : tensor<i32>) {
  ^bb0(%a: i32, %total: i32):
    %sum = arith.addi %total, %a : i32
    linalg.yield %sum : i32
  } -> tensor<i32>
  %zero = arith.constant 0 : i32
  // expected-remark @below {{fold_rearrangement: would be much larger than its source}}
  %4 = tensor.pad %x low[9] high[9] {
  ^bb0(%i: index):
    tensor.yield %zero : i32
  } : !t to tensor<20xi32>
  %indices = arith.constant dense<[7, 8]> : tensor<2xindex>
  // expected-remark @below {{fold_rearrangement: it does not add a border of one constant}}
  %5 = tensor.pad %indices low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<3xindex>
  return %0, %1, %2, %3, %4, %5 : tensor<2x2xi32>, !t, !t, tensor<i32>, tensor<20xi32>, tensor<3xindex>
}

// -----
// A constant is packed now, with its padding.
// RUN: fold-constants
func.func @main() -> tensor<2x2x2xi32> {
  %weights = arith.constant dense<[[1, 2, 3], [11, 12, 13]]> : tensor<2x3xi32>
  %nine = arith.constant 9 : i32
  %room = tensor.empty() : tensor<2x2x2xi32>
  %r = linalg.pack %weights padding_value(%nine : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %room : tensor<2x3xi32> -> tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}
// CHECK: %r = arith.constant dense<[[[1, 2], [11, 12]], [[3, 9], [13, 9]]]>

// -----
// Slices and concatenations of constants are constants.
// RUN: fold-constants
func.func @main() -> tensor<5xi32> {
  %all = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : tensor<2x4xi32>
  %more = arith.constant dense<[9, 10, 11]> : tensor<3xi32>
  %some = tensor.extract_slice %all[1, 1] [1, 2] [1, 2] : tensor<2x4xi32> to tensor<2xi32>
  %r = tensor.concat dim(0) %some, %more : (tensor<2xi32>, tensor<3xi32>) -> tensor<5xi32>
  return %r : tensor<5xi32>
}
// CHECK: %r = arith.constant dense<[6, 8, 9, 10, 11]>

// -----
// So is a look-up of constant positions, whose assertions hold. If one fails, the program is left to say so.
// RUN: fold-constants
// NO-VALUES: the second op fails
#each = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
func.func @main() -> (tensor<2xi32>, tensor<4xi32>) {
  %table = arith.constant dense<[7, 8, 9]> : tensor<3xi32>
  %c3 = arith.constant 3 : index
  %short = tensor.empty() : tensor<2xi32>
  %long = tensor.empty() : tensor<4xi32>
  %good = linalg.generic #each outs(%short : tensor<2xi32>) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %fits = arith.cmpi slt, %i, %c3 : index
    cf.assert %fits, "past the end"
    %x = tensor.extract %table[%i] : tensor<3xi32>
    linalg.yield %x : i32
  } -> tensor<2xi32>
  // expected-remark @below {{fold_generic: an assertion in it fails}}
  %bad = linalg.generic #each outs(%long : tensor<4xi32>) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %fits = arith.cmpi slt, %i, %c3 : index
    cf.assert %fits, "past the end"
    %x = tensor.extract %table[%i] : tensor<3xi32>
    linalg.yield %x : i32
  } -> tensor<4xi32>
  return %good, %bad : tensor<2xi32>, tensor<4xi32>
}
// CHECK: %good = arith.constant dense<[7, 8]>
// CHECK: cf.assert

// -----
// Weights that are transposed twice are kept once.
// RUN: linalg-generalize-named-ops,fold-constants
!t = tensor<16x16xi8>
func.func @main() -> (!t, !t) {
  %weights = arith.constant dense<"0x000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9fa0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebfc0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedfe0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff"> : !t
  %room = tensor.empty() : !t
  %first = linalg.transpose ins(%weights : !t) outs(%room : !t) permutation = [1, 0]
  %second = linalg.transpose ins(%weights : !t) outs(%room : !t) permutation = [1, 0]
  return %first, %second : !t, !t
}
// CHECK: return %first, %first
