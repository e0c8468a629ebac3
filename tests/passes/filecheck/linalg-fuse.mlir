// A chain of elementwise ops becomes one generic, and no tensor stands between them.
// RUN: linalg-fuse
!t = tensor<4xf32>
func.func @main(%x: !t, %y: !t, %room: !t) -> !t {
  %powers = linalg.exp ins(%x : !t) outs(%room : !t) -> !t
  %less = linalg.sub ins(%y, %powers : !t, !t) outs(%room : !t) -> !t
  %r = linalg.tanh ins(%less : !t) outs(%room : !t) -> !t
  return %r : !t
}
// CHECK:      func.func @main
// CHECK-NEXT:   %r = linalg.generic
// CHECK:          ins(%y, %x :
// CHECK:        ^bb0(%[[Y:.+]]: f32, %[[X:.+]]: f32, %{{.+}}: f32):
// CHECK-NEXT:     %[[POWER:.+]] = math.exp %[[X]]
// CHECK-NEXT:     %[[LESS:.+]] = arith.subf %[[Y]], %[[POWER]]
// CHECK-NEXT:     math.tanh %[[LESS]]

// -----
// A reduction computes its terms as it goes.
// RUN: linalg-fuse
!t = tensor<2x3xf32>
func.func @main(%x: !t, %start: tensor<2xf32>) -> tensor<2xf32> {
  %powers = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  %r = linalg.reduce {arith.addf} ins(%powers : !t) outs(%start : tensor<2xf32>) dimensions = [1]
  return %r : tensor<2xf32>
}
// CHECK:      func.func @main
// CHECK-NEXT:   %r = linalg.generic
// CHECK:          iterator_types = ["parallel", "reduction"]
// CHECK-NEXT:     ins(%x :
// CHECK:          math.exp
// CHECK-NEXT:     arith.addf

// -----
// A broadcast costs nothing to repeat, so its source is read instead, even if it has another user.
// RUN: linalg-fuse
!t = tensor<2x3xf32>
func.func @main(%x: !t, %row: tensor<3xf32>) -> (!t, !t) {
  %rows = linalg.broadcast ins(%row : tensor<3xf32>) outs(%x : !t) dimensions = [0]
  %r = linalg.add ins(%x, %rows : !t, !t) outs(%x : !t) -> !t
  return %r, %rows : !t, !t
}
// CHECK:      %rows = linalg.broadcast
// CHECK-NEXT: %r = linalg.generic
// CHECK-NEXT:   [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>,
// CHECK:        ins(%x, %row :

// -----
// A producer's linalg.index is renumbered for the consumer's loops.
// RUN: linalg-fuse
!t = tensor<3x3xindex>
func.func @main(%room: !t) -> !t {
  %rows = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%room : !t) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> !t
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%rows : !t) outs(%room : !t) {
  ^bb0(%x: index, %old: index):
    linalg.yield %x : index
  } -> !t
  return %r : !t
}
// CHECK:      func.func @main
// CHECK-NEXT:   %r = linalg.generic
// CHECK:          linalg.index 1

// -----
// The option op chooses the consumer.
// RUN: linalg-fuse{op=%less}
!t = tensor<4xf32>
func.func @main(%x: !t) -> !t {
  %powers = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  %less = linalg.negf ins(%powers : !t) outs(%x : !t) -> !t
  // expected-remark @below {{fuse_producer: op=%less chooses another op}}
  %r = linalg.tanh ins(%less : !t) outs(%x : !t) -> !t
  return %r : !t
}
// CHECK-NOT: linalg.exp
// CHECK:     %less = linalg.generic
// CHECK:     %r = linalg.tanh

// -----
// Fusion must not compute an element twice, or a reduction element by element.
// RUN: linalg-fuse
!t = tensor<3x3xf32>
func.func @main(%x: !t) -> (!t, !t) {
  // expected-remark @below {{fuse_producer: an argument is not a structured linalg op}}
  %shared = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  // expected-remark @below {{fuse_producer: %shared is needed elsewhere too}}
  // expected-remark @below {{read_through_rearrangement: %shared is computed, not just moved}}
  %factor = linalg.negf ins(%shared : !t) outs(%x : !t) -> !t
  // expected-remark @below {{fuse_producer: each element of %factor is read more than once, and would be computed as often}}
  %product = linalg.matmul ins(%factor, %x : !t, !t) outs(%x : !t) -> !t
  // expected-remark @below {{fuse_producer: %product is not computed element by element}}
  %r = linalg.tanh ins(%product : !t) outs(%x : !t) -> !t
  return %r, %shared : !t, !t
}

// -----
// A rearrangement stays if a window slides over it, or if it alone gives a loop its size.
// RUN: linalg-fuse
!t = tensor<3x3xf32>
!small = tensor<2x2xf32>
func.func @main(%x: !t, %small: !small, %row: tensor<3xf32>, %m: memref<3xf32>) {
  %turned = linalg.transpose ins(%x : !t) outs(%x : !t) permutation = [1, 0]
  // expected-remark @below {{read_through_rearrangement: a window slides over %turned, which is faster in that layout}}
  %0 = linalg.conv_2d ins(%turned, %small : !t, !small) outs(%small : !small) -> !small
  %rows = linalg.broadcast ins(%row : tensor<3xf32>) outs(%x : !t) dimensions = [0]
  // expected-remark @below {{read_through_rearrangement: only %rows gives the size of one of its loops}}
  %1 = linalg.reduce {arith.addf} ins(%rows : !t) outs(%row : tensor<3xf32>) dimensions = [0]
  // expected-remark @below {{fuse_producer: it works on buffers, and this rewrite is for tensors}}
  linalg.exp ins(%m : memref<3xf32>) outs(%m : memref<3xf32>)
  return
}

// -----
// Each user widens for itself, and a maximum whose position nothing uses does without it.
// RUN: linalg-fuse
#each = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
#both = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
func.func @main(%x: tensor<9xf32>, %low: tensor<f64>, %first: tensor<index>) -> (tensor<f64>, tensor<9xf64>) {
  %room = tensor.empty() : tensor<9xf64>
  %wide = linalg.generic #each ins(%x : tensor<9xf32>) outs(%room : tensor<9xf64>) {
  ^bb0(%e: f32, %old: f64):
    %w = arith.extf %e : f32 to f64
    linalg.yield %w : f64
  } -> tensor<9xf64>
  %most, %where = linalg.generic #both ins(%wide : tensor<9xf64>) outs(%low, %first : tensor<f64>, tensor<index>) {
  ^bb0(%e: f64, %m: f64, %at: index):
    %i = linalg.index 0 : index
    %is_more = arith.cmpf ogt, %e, %m : f64
    %next = arith.maximumf %e, %m : f64
    %place = arith.select %is_more, %i, %at : index
    linalg.yield %next, %place : f64, index
  } -> (tensor<f64>, tensor<index>)
  return %most, %wide : tensor<f64>, tensor<9xf64>
}
// CHECK:      %most = linalg.generic
// CHECK:        ins(%x : tensor<9xf32>)
// CHECK:        outs(%low : tensor<f64>)
// CHECK:        arith.extf
// CHECK-NEXT:   arith.maximumf
// CHECK-NEXT:   linalg.yield

// -----
// A position that decides the value must stay.
// RUN: linalg-fuse
#both = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
func.func @main(%x: tensor<9xi32>, %start: tensor<i32>) -> tensor<i32> {
  // expected-remark @below {{drop_unused_results: a result that is used depends on one that is not}}
  %last_but_one, %last = linalg.generic #both ins(%x : tensor<9xi32>) outs(%start, %start : tensor<i32>, tensor<i32>) {
  ^bb0(%e: i32, %older: i32, %old: i32):
    linalg.yield %old, %e : i32, i32
  } -> (tensor<i32>, tensor<i32>)
  return %last_but_one : tensor<i32>
}
