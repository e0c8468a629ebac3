// New loop i is old loop order[i]: (i, j, k) becomes (j, k, i). The maps and the iterator types follow.
// RUN: linalg-interchange{order=1,2,0}
func.func @main(%a: tensor<2x4xf32>, %b: tensor<4x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<2x4xf32>, tensor<4x3xf32>) outs(%c : tensor<2x3xf32>) {
  ^bb0(%x: f32, %y: f32, %total: f32):
    %product = arith.mulf %x, %y : f32
    %sum = arith.addf %total, %product : f32
    linalg.yield %sum : f32
  } -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
// CHECK:      %r = linalg.generic
// CHECK-NEXT:   affine_map<(d0, d1, d2) -> (d2, d1)>
// CHECK-SAME:   affine_map<(d0, d1, d2) -> (d1, d0)>
// CHECK-SAME:   affine_map<(d0, d1, d2) -> (d2, d0)>
// CHECK-NEXT:   iterator_types = ["parallel", "reduction", "parallel"]
// CHECK-NEXT:   ins(%a, %b :

// -----
// Each linalg.index follows its loop, by the inverse of the order.
// RUN: linalg-interchange{order=1,2,0}
!t = tensor<2x3x4xindex>
func.func @main(%out: !t) -> !t {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
      outs(%out : !t) {
  ^bb0(%old: index):
    // CHECK:      %i = linalg.index 2
    // CHECK-NEXT: %j = linalg.index 0
    // CHECK-NEXT: %k = linalg.index 1
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %k = linalg.index 2 : index
    %shifted = arith.shli %i, %j : index
    %value = arith.subi %shifted, %k : index
    linalg.yield %value : index
  } -> !t
  return %r : !t
}

// -----
// A subscript of several loops is rewritten term by term.
// RUN: linalg-interchange{order=1,0}
func.func @main(%x: tensor<1x7x1xf32>, %taps: tensor<3x1xf32>, %out: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (0, 2 * i + k, 0)>, affine_map<(i, k) -> (k, 0)>, affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %taps : tensor<1x7x1xf32>, tensor<3x1xf32>) outs(%out : tensor<3xf32>) {
  ^bb0(%a: f32, %b: f32, %total: f32):
    %sum = math.fma %a, %b, %total : f32
    linalg.yield %sum : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}
// CHECK: [affine_map<(d0, d1) -> (0, d0 + d1 * 2, 0)>, affine_map<(d0, d1) -> (d0, 0)>, affine_map<(d0, d1) -> (d1)>]

// -----
// On buffers, the new order is right only if the output overlaps no input, and the signature then says so.
// RUN: linalg-generalize-named-ops,linalg-interchange{order=1,0}
!m = memref<3x3xf32>
func.func @main(%x: !m, %out: !m) {
  linalg.copy ins(%x : !m) outs(%out : !m)
  return
}
// CHECK: func.func @main(%x: memref<3x3xf32>, %out: memref<3x3xf32> {llvm.noalias})
// CHECK-COUNT-2: affine_map<(d0, d1) -> (d1, d0)>

// -----
// A total that is summed in another order may overflow on the way, so it loses its flag. A term keeps its own.
// RUN: linalg-interchange{order=1,0}
func.func @main(%x: tensor<2x3xi32>, %start: tensor<i32>) -> tensor<i32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<2x3xi32>) outs(%start : tensor<i32>) {
  ^bb0(%a: i32, %total: i32):
    // CHECK:      %square = arith.muli %a, %a overflow<nsw> : i32
    // CHECK-NEXT: %sum = arith.addi %total, %square : i32
    %square = arith.muli %a, %a overflow<nsw> : i32
    %sum = arith.addi %total, %square overflow<nsw> : i32
    linalg.yield %sum : i32
  } -> tensor<i32>
  return %r : tensor<i32>
}

// -----
// The option op chooses by number.
// RUN: linalg-generalize-named-ops,linalg-interchange{order=1,0 op=1}
!t = tensor<2x3xf32>
func.func @main(%x: !t) -> !t {
  // CHECK:      %first = linalg.generic
  // CHECK-NEXT:   [affine_map<(d0, d1) -> (d0, d1)>,
  // expected-remark @below {{interchange: op=1 chooses another op}}
  %first = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  // CHECK:      %second = linalg.generic
  // CHECK-NEXT:   [affine_map<(d0, d1) -> (d1, d0)>,
  %second = linalg.negf ins(%first : !t) outs(%x : !t) -> !t
  return %second : !t
}

// -----
// It chooses by a value too.
// RUN: linalg-generalize-named-ops,linalg-interchange{order=1,0 op=%first}
!t = tensor<2x3xf32>
func.func @main(%x: !t) -> !t {
  // CHECK:      %first = linalg.generic
  // CHECK-NEXT:   [affine_map<(d0, d1) -> (d1, d0)>,
  %first = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  // CHECK:      %second = linalg.generic
  // CHECK-NEXT:   [affine_map<(d0, d1) -> (d0, d1)>,
  // expected-remark @below {{interchange: op=%first chooses another op}}
  %second = linalg.negf ins(%first : !t) outs(%x : !t) -> !t
  return %second : !t
}

// -----
// A named op has no loops to permute.
// RUN: linalg-interchange{order=1,0,2}
!m = memref<2x2xf32>
func.func @main(%a: !m, %b: !m, %c: !m) {
  // expected-remark @below {{interchange: the name linalg.matmul fixes the order of its loops: run linalg-generalize-named-ops first}}
  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
  return
}

// -----
// An op with another number of loops is declined, with both numbers.
// RUN: linalg-interchange{order=1,0}
func.func @main(%m: memref<4xf32>, %x: f32) {
  // expected-remark @below {{interchange: it has 1 loop, but the order lists 2}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%m : memref<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  }
  return
}

// -----
// The identity makes no step.
// RUN: linalg-interchange{order=0}
func.func @main(%m: memref<4xf32>, %x: f32) {
  // expected-remark @below {{interchange: this order leaves every loop where it is}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%m : memref<4xf32>) {
  ^bb0(%old: f32):
    linalg.yield %x : f32
  }
  return
}

// -----
// Loops whose order matters keep it.
// RUN: linalg-interchange{order=1,0}
#same = affine_map<(i, j) -> (i, j)>
!m = memref<3x3xi32>
func.func @main(%m: !m, %start: memref<i32>, %repeating: memref<3x3xi32, strided<[1, 1]>>) {
  // expected-remark @below {{interchange: the iterations of d0 and d1 update the same element of %start in a way that does not commute}}
  linalg.generic {indexing_maps = [#same, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%m : !m) outs(%start : memref<i32>) {
  ^bb0(%x: i32, %total: i32):
    %next = arith.subi %x, %total : i32
    linalg.yield %next : i32
  }
  // expected-remark @below {{interchange: %m may share memory with %m, so the order of the loops matters}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, #same], iterator_types = ["parallel", "parallel"]}
      ins(%m : !m) outs(%m : !m) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  // expected-remark @below {{interchange: its body holds a vector.print, whose effects must stay in order}}
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]} outs(%m : !m) {
  ^bb0(%x: i32):
    vector.print %x : i32
    linalg.yield %x : i32
  }
  // expected-remark @below {{interchange: the strides of %repeating let its own elements share memory}}
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%m : !m) outs(%repeating : memref<3x3xi32, strided<[1, 1]>>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  return
}

// -----
// An order that repeats a loop is an error.
// RUN: linalg-interchange{order=0,0,1}
// expected-error {{the order of linalg-interchange must be a permutation of the loops, such as 1,2,0, not 0,0,1}}
module {}

// -----
// So is one that leaves a loop out.
// RUN: linalg-interchange{order=1,2,3}
// expected-error {{must be a permutation of the loops, such as 1,2,0, not 1,2,3}}
module {}

// -----
// So is an empty one.
// RUN: linalg-interchange{order=}
// expected-error {{must be a permutation of the loops, such as 1,2,0, not an empty one}}
module {}

// -----
// So is a choice of an op that is not there.
// RUN: linalg-generalize-named-ops,linalg-interchange{order=1,0 op=2}
// expected-error {{op=2 is none of the 2 ops that linalg-interchange is for}}
func.func @main(%m: memref<2x2xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%m : memref<2x2xf32>)
  linalg.exp ins(%m : memref<2x2xf32>) outs(%m : memref<2x2xf32>)
  return
}
