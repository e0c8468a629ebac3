// A loop for each size that is not 0, around the same op on views. Only a parallel one is marked independent.
// RUN: linalg-tile{sizes=2,0,3}
func.func @main(%a: memref<4x6xi32>, %b: memref<6x5xi32>, %c: memref<4x5xi32>) {
  linalg.matmul ins(%a, %b : memref<4x6xi32>, memref<6x5xi32>) outs(%c : memref<4x5xi32>)
  return
}
// CHECK:      %c: memref<4x5xi32> {llvm.noalias})
// CHECK:      scf.for %[[I:.+]] = %c0 to %c4 step %c2 {
// CHECK-NEXT:   scf.for %[[K:.+]] = %c0 to %c6 step %c3 {
// CHECK-NEXT:     %[[C:.+]] = memref.subview %c[%[[I]], 0] [2, 5] [1, 1]
// CHECK-NEXT:     %[[A:.+]] = memref.subview %a[%[[I]], %[[K]]] [2, 3] [1, 1]
// CHECK-NEXT:     %[[B:.+]] = memref.subview %b[%[[K]], 0] [3, 5] [1, 1]
// CHECK-NEXT:     linalg.matmul ins(%[[A]], %[[B]] : {{.+}}) outs(%[[C]] :
// CHECK-NEXT:   }{{$}}
// CHECK-NEXT: } {independent}

// -----
// What a static size has left gets a smaller op after the loop. An op on tensors stays on tensors.
// RUN: linalg-tile{sizes=3}
!t = tensor<7xf32>
func.func @main(%x: !t, %room: !t) -> !t {
  %r = linalg.exp ins(%x : !t) outs(%room : !t) -> !t
  return %r : !t
}
// CHECK:      scf.for %[[I:.+]] = %c0 to %c6 step %c3 iter_args(%[[WHOLE:.+]] = %{{.+}}) -> (tensor<6xf32>)
// CHECK-NEXT:   %[[PART:.+]] = tensor.extract_slice %[[WHOLE]][%[[I]]] [3] [1]
// CHECK:        %[[TILE:.+]] = linalg.exp {{.+}} outs(%[[PART]] :
// CHECK-NEXT:   tensor.insert_slice %[[TILE]] into %[[WHOLE]][%[[I]]] [3] [1]
// CHECK:      tensor.extract_slice %x[6] [1] [1]
// CHECK-NEXT: linalg.exp
// CHECK-NEXT: %r = tensor.insert_slice
// CHECK-NOT:  memref

// -----
// With a dynamic size, the last tile is cut short.
// RUN: linalg-tile{sizes=4}
func.func @main(%x: f32, %m: memref<?xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
  return
}
// CHECK:      %[[N:.+]] = memref.dim %m
// CHECK:      scf.for %[[I:.+]] = %c0 to %[[N]] step %c4 {
// CHECK-NEXT:   %[[SIZE:.+]] = affine.min affine_map<(d0, d1) -> (4, d0 - d1)>(%[[N]], %[[I]])
// CHECK-NEXT:   memref.subview %m[%[[I]]] [%[[SIZE]]] [1]

// -----
// A tile of a convolution reads as much more as its window reaches.
// RUN: linalg-tile{sizes=2}
func.func @main(%x: memref<8xi32>, %taps: memref<3xi32>, %out: memref<6xi32>) {
  linalg.conv_1d ins(%x, %taps : memref<8xi32>, memref<3xi32>) outs(%out : memref<6xi32>)
  return
}
// CHECK: memref.subview %out[%{{.+}}] [2] [1]
// CHECK: %[[X:.+]] = memref.subview %x[%{{.+}}] [4] [1]
// CHECK: linalg.conv_1d ins(%[[X]], %taps :

// -----
// A linalg.index counts within the tile, so the tile's start is added.
// RUN: linalg-tile{sizes=2}
func.func @main(%m: memref<4xindex>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%m : memref<4xindex>) {
  ^bb0(%old: index):
    %at = linalg.index 0 : index
    linalg.yield %at : index
  }
  return
}
// CHECK:      scf.for %[[START:.+]] = %c0
// CHECK:        %[[WITHIN:.+]] = linalg.index 0
// CHECK-NEXT:   %[[AT:.+]] = arith.addi %[[WITHIN]], %[[START]]
// CHECK-NEXT:   linalg.yield %[[AT]]

// -----
// What cannot be cut into these tiles.
// RUN: linalg-tile{sizes=2,2}
#same = affine_map<(i, j) -> (i, j)>
!m = memref<4x4xf32>
!wrapped = memref<4x4xf32, affine_map<(i, j) -> (i mod 2, j)>>
func.func @main(%x: f32, %line: memref<4xf32>, %small: memref<2x2xf32>, %none: memref<4x0xf32>, %wrapped: !wrapped,
    %m: !m, %last: memref<f32>) {
  // expected-remark @below {{tile_loops: it has 1 loop, but 2 sizes are given}}
  linalg.fill ins(%x : f32) outs(%line : memref<4xf32>)
  // expected-remark @below {{tile_loops: it is no larger than one tile}}
  linalg.fill ins(%x : f32) outs(%small : memref<2x2xf32>)
  // expected-remark @below {{tile_loops: it has no iterations}}
  linalg.fill ins(%x : f32) outs(%none : memref<4x0xf32>)
  // expected-remark @below {{tile_loops: the layout of %wrapped has no strides}}
  linalg.fill ins(%x : f32) outs(%wrapped : !wrapped)
  // expected-remark @below {{tile_loops: %m may share memory with %m, so the order of the loops matters}}
  linalg.transpose ins(%m : !m) outs(%m : !m) permutation = [1, 0]
  // expected-remark @below {{tile_loops: the subscript d0 floordiv 2 does not select one range for a tile}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i floordiv 2)>, #same], iterator_types = ["parallel", "parallel"]}
      ins(%line : memref<4xf32>) outs(%m : !m) {
  ^bb0(%a: f32, %old: f32):
    linalg.yield %a : f32
  }
  // expected-remark @below {{tile_loops: update the same element of %last in a way that does not commute}}
  linalg.generic {indexing_maps = [#same, affine_map<(i, j) -> ()>], iterator_types = ["reduction", "reduction"]}
      ins(%m : !m) outs(%last : memref<f32>) {
  ^bb0(%a: f32, %total: f32):
    %next = arith.subf %a, %total : f32
    linalg.yield %next : f32
  }
  return
}

// -----
// A negative size is an error.
// RUN: linalg-tile{sizes=2,-1}
// expected-error {{the option sizes of linalg-tile must be at least 0, not -1}}
module {}
