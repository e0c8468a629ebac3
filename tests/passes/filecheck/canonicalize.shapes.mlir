// Constants and other maps go into an affine map.
// RUN: canonicalize
// CHECK: %[[SUM:.*]] = affine.apply affine_map<(d0) -> (d0 * 2 + 7)>(%n)
// CHECK: %[[LEAST:.*]] = affine.min affine_map<(d0) -> (d0, 3)>(%n)
// CHECK: return %[[SUM]], %[[LEAST]], %c3, %n
func.func @main(%n: index) -> (index, index, index, index) {
  %c3 = arith.constant 3 : index
  %twice = affine.apply affine_map<(d0) -> (d0 * 2 + 4)>(%n)
  %sum = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%twice)[%c3]
  %least = affine.min affine_map<(d0, d1) -> (d0, d0 + 1, d1, 8)>(%n, %c3)
  %known = affine.min affine_map<(d0) -> (d0, 8)>(%c3)
  %same = affine.max affine_map<(d0) -> (d0, d0 - 1)>(%n)
  return %sum, %least, %known, %same : index, index, index, index
}
// -----
// A product of two unknowns is only valid for symbols, so it stays.
// RUN: canonicalize
func.func @main(%m: index, %n: index) -> index {
  %next = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%n]
  // expected-remark @below {{compose_affine: multiply its dimensions}}
  %product = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%m, %next]
  return %product : index
}
// -----
// A constant size makes the slices static, and then the op between them.
// RUN: canonicalize
// CHECK-NOT: tensor.cast
// CHECK: tensor.extract_slice %a[%at] [4] [1] : tensor<16xf32> to tensor<4xf32>
// CHECK: tensor.empty() : tensor<4xf32>
// CHECK: linalg.exp {{.*}} -> tensor<4xf32>
// CHECK-NEXT: tensor.insert_slice %{{.*}} into %a[%at] [4] [1] : tensor<4xf32> into tensor<16xf32>
func.func @main(%a: tensor<16xf32>, %at: index) -> tensor<16xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %part = tensor.extract_slice %a[%at] [%c4] [1] : tensor<16xf32> to tensor<?xf32>
  %size = tensor.dim %part, %c0 : tensor<?xf32>
  %empty = tensor.empty(%size) : tensor<?xf32>
  %e = linalg.exp ins(%part : tensor<?xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %r = tensor.insert_slice %e into %a[%at] [%c4] [1] : tensor<?xf32> into tensor<16xf32>
  return %r : tensor<16xf32>
}
// -----
// The same on buffers.
// RUN: canonicalize
// CHECK: %[[PART:.*]] = memref.subview %a[2] [4] [1] : memref<16xf32> to memref<4xf32, strided<[1], offset: 2>>
// CHECK-NEXT: linalg.fill ins(%x : f32) outs(%[[PART]]
func.func @main(%a: memref<16xf32>, %x: f32) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %part = memref.subview %a[%c2] [%c4] [1] : memref<16xf32> to memref<?xf32, strided<[1], offset: ?>>
  linalg.fill ins(%x : f32) outs(%part : memref<?xf32, strided<[1], offset: ?>>)
  return
}
// -----
// What would be out of bounds, or negative, stays dynamic: the types could not say it.
// RUN: canonicalize
func.func @main(%a: tensor<4xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %c9 = arith.constant 9 : index
  %minus = arith.constant -1 : index
  // expected-remark @below {{make_slice_static: it would be out of bounds}}
  %part = tensor.extract_slice %a[0] [%c9] [1] : tensor<4xf32> to tensor<?xf32>
  %empty = tensor.empty(%minus) : tensor<?xf32>
  return %part, %empty : tensor<?xf32>, tensor<?xf32>
}
// -----
// A size is asked of what an update or a slice was given.
// RUN: canonicalize
// ARGS: %n = 3
// CHECK: %[[SIZE:.*]] = tensor.dim %a, %c0
// CHECK-NEXT: return %[[SIZE]], %n
func.func @main(%a: tensor<?xf32>, %x: f32, %n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %filled = linalg.fill ins(%x : f32) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  %part = tensor.extract_slice %a[0] [%n] [1] : tensor<?xf32> to tensor<?xf32>
  %all = tensor.dim %filled, %c0 : tensor<?xf32>
  %some = tensor.dim %part, %c0 : tensor<?xf32>
  return %all, %some : index, index
}
// -----
// A size that one operand has is checked of the others, by a cast.
// RUN: canonicalize
// CHECK: tensor.cast %b : tensor<?x?xf32> to tensor<5x?xf32>
// CHECK: tensor.cast %c : tensor<?x?xf32> to tensor<5x?xf32>
// CHECK: linalg.matmul {{.*}} -> tensor<5x?xf32>
func.func @main(%a: tensor<5x5xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x5xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// -----
// Sizes that disagree, and a cast that checks one, stay for the running program.
// RUN: canonicalize
func.func @main(%a: tensor<4xf32>, %b: tensor<5xf32>, %c: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %x = tensor.cast %a : tensor<4xf32> to tensor<?xf32>
  %y = tensor.cast %b : tensor<5xf32> to tensor<?xf32>
  // expected-remark @below {{infer_static_shapes: its sizes disagree}}
  %r = linalg.exp ins(%x : tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  %checked = tensor.cast %c : tensor<?xf32> to tensor<4xf32>
  // expected-remark @below {{merge_casts: %checked checks a size}}
  %back = tensor.cast %checked : tensor<4xf32> to tensor<?xf32>
  return %r, %back : tensor<?xf32>, tensor<?xf32>
}
// -----
// A pad gets static amounts, and one of nothing goes unless it is marked nofold.
// RUN: canonicalize
// CHECK: %[[PADDED:.*]] = tensor.pad %a low[0] high[2]
// CHECK: tensor<4xf32> to tensor<6xf32>
// CHECK: %[[COPY:.*]] = tensor.pad %a nofold low[0] high[0]
// CHECK: return %[[PADDED]], %a, %[[COPY]]
func.func @main(%a: tensor<4xf32>, %x: f32) -> (tensor<6xf32>, tensor<4xf32>, tensor<4xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %any = tensor.cast %a : tensor<4xf32> to tensor<?xf32>
  %more = tensor.pad %any low[0] high[%c2] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<6xf32>
  %same = tensor.pad %any low[%c0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<4xf32>
  %copy = tensor.pad %a nofold low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %more, %same, %copy : tensor<6xf32>, tensor<4xf32>, tensor<4xf32>
}
// -----
// Slices of the whole, and of what was just inserted.
// RUN: canonicalize
// CHECK-NOT: tensor.extract_slice
// CHECK: %[[SUM:.*]] = arith.addf %b, %b
// CHECK-NEXT: tensor.insert_slice %[[SUM]] into %a[%at]
// CHECK-NEXT: return
func.func @main(%a: tensor<16xf32>, %b: tensor<4xf32>, %at: index) -> tensor<16xf32> {
  %all = tensor.extract_slice %b[0] [4] [1] : tensor<4xf32> to tensor<4xf32>
  %first = tensor.insert_slice %all into %a[%at] [4] [1] : tensor<4xf32> into tensor<16xf32>
  %part = tensor.extract_slice %first[%at] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %sum = arith.addf %part, %b : tensor<4xf32>
  %second = tensor.insert_slice %sum into %first[%at] [4] [1] : tensor<4xf32> into tensor<16xf32>
  %r = tensor.insert_slice %second into %a[0] [16] [1] : tensor<16xf32> into tensor<16xf32>
  return %r : tensor<16xf32>
}
// -----
// Loops carry the static shape that they start with.
// RUN: canonicalize
// CHECK-NOT: tensor.cast
// CHECK: scf.for {{.*}} -> (tensor<8xf32>)
// CHECK: scf.forall (%{{.*}}) in (2) {{.*}} -> (tensor<8xf32>)
// CHECK-NOT: tensor.cast
func.func @main(%a: tensor<8xf32>, %b: tensor<4xf32>, %x: f32, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %any = tensor.cast %a : tensor<8xf32> to tensor<?xf32>
  %filled = scf.for %i = %c0 to %n step %c1 iter_args(%t = %any) -> tensor<?xf32> {
    %next = tensor.insert %x into %t[%i] : tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %tiled = scf.forall (%i, %j) in (%c2, 1) shared_outs(%t = %filled) -> tensor<?xf32> {
    %at = affine.apply affine_map<(d0, d1) -> (d0 * 4 + d1)>(%i, %j)
    %part = tensor.extract_slice %t[%at] [4] [1] : tensor<?xf32> to tensor<4xf32>
    %sum = arith.addf %part, %b : tensor<4xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %t[%at] [4] [1] : tensor<4xf32> into tensor<?xf32>
    }
  }
  %r = tensor.cast %tiled : tensor<?xf32> to tensor<8xf32>
  return %r : tensor<8xf32>
}
// -----
// A loop whose tensor grows keeps its dynamic type.
// RUN: canonicalize
func.func @main(%a: tensor<2xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %any = tensor.cast %a : tensor<2xf32> to tensor<?xf32>
  // expected-remark @below {{carry_static_shape: no tensor of a fixed shape}}
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %any) -> tensor<?xf32> {
    %next = tensor.concat dim(0) %t, %a : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
// -----
// Loops of one iteration, and of none.
// RUN: canonicalize
// CHECK-NOT: scf.for
// CHECK: %[[SUM:.*]] = arith.addi %n, %n
// CHECK: tensor.insert_slice %b into %a[0] [4] [1]
// CHECK-NEXT: return %[[SUM]]
func.func @main(%a: tensor<8xf32>, %b: tensor<4xf32>, %n: index) -> (index, tensor<8xf32>) {
  %c2 = arith.constant 2 : index
  %stop = affine.apply affine_map<(d0) -> (d0 + 2)>(%n)
  %once = scf.for %i = %n to %stop step %c2 iter_args(%sum = %n) -> index {
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  }
  %never = scf.for %i = %n to %n step %c2 iter_args(%sum = %once) -> index {
    %next = arith.addi %sum, %i : index
    scf.yield %next : index
  }
  %r = scf.forall (%i) in (1) shared_outs(%t = %a) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %b into %t[%i] [4] [1] : tensor<4xf32> into tensor<8xf32>
    }
  }
  return %never, %r : index, tensor<8xf32>
}
