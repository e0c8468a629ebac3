// A tile that divides the loop updates all the partial results.
// RUN: transform-interpreter
// CHECK: linalg.fill {{.*}} -> tensor<3x4xf32>
// CHECK: iterator_types = ["parallel", "parallel"]
// CHECK-NOT: tensor.insert_slice
// CHECK: linalg.reduce
func.func @main(%a: tensor<3x12xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x12xf32>) outs(%c : tensor<3xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %y = arith.addf %x, %acc : f32
    linalg.yield %y : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %r:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// Each output has its own identity, and a sum may overflow in another order.
// RUN: transform-interpreter
// CHECK: arith.constant 2147483647
// CHECK: arith.addi %x, %sum : i32
// CHECK: linalg.reduce
// CHECK: arith.addi
// CHECK: linalg.reduce
// CHECK: arith.minsi
func.func @main(%a: tensor<3x10xi32>, %c: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %r:2 = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x10xi32>) outs(%c, %c : tensor<3xi32>, tensor<3xi32>) {
  ^bb0(%x: i32, %sum: i32, %least: i32):
    %more = arith.addi %x, %sum overflow<nsw> : i32
    %is_greater = arith.cmpi sgt, %x, %least : i32
    %less = arith.select %is_greater, %least, %x : i32
    linalg.yield %more, %less : i32, i32
  } -> (tensor<3xi32>, tensor<3xi32>)
  return %r#0, %r#1 : tensor<3xi32>, tensor<3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %r:5 = transform.structured.tile_reduction_using_for %op by tile_sizes = [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// On buffers.
// RUN: transform-interpreter
// CHECK: memref.alloc() : memref<3x4x4xf32>
// CHECK: linalg.reduce
// CHECK: memref.dealloc
func.func @main(%a: memref<3x?xf32>, %b: memref<?x4xf32>, %c: memref<3x4xf32>) {
  linalg.matmul ins(%a, %b : memref<3x?xf32>, memref<?x4xf32>) outs(%c : memref<3x4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %r:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [0, 0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// An update that does not commute.
// RUN: transform-interpreter
// expected-error {{%c is not updated by one op that commutes}}
func.func @main(%a: tensor<3x10xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x10xf32>) outs(%c : tensor<3xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %y = arith.subf %x, %acc : f32
    linalg.yield %y : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %r:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// A loop that is no reduction.
// RUN: transform-interpreter
// expected-error {{d0 indexes an output}}
func.func @main(%a: tensor<3x10xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x10xf32>) outs(%c : tensor<3xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %y = arith.addf %x, %acc : f32
    linalg.yield %y : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %r:4 = transform.structured.tile_reduction_using_for %op by tile_sizes = [2, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// Each thread has a result, even one that gets no terms.
// RUN: transform-interpreter
// ARGS: %a = 3x5
// ARGS: %a = 3x0
// CHECK: scf.forall (%{{.*}}) in (4)
// CHECK: tensor<3x4xf32> to tensor<3xf32>
// CHECK: linalg.reduce
func.func @main(%a: tensor<3x?xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x?xf32>) outs(%c : tensor<3xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %y = arith.maximumf %x, %acc : f32
    linalg.yield %y : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %r:4 = transform.structured.tile_reduction_using_forall %op by num_threads = [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// A reshape splits the loop, and an index is put together again.
// RUN: transform-interpreter
// CHECK: tensor<3x10xi32> into tensor<3x5x2xi32>
// CHECK: iterator_types = ["parallel", "reduction", "parallel"]
// CHECK: iterator_types = ["parallel", "reduction"]
func.func @main(%a: tensor<3x10xi32>, %c: tensor<3xi32>) -> tensor<3xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x10xi32>) outs(%c : tensor<3xi32>) {
  ^bb0(%x: i32, %acc: i32):
    %k = linalg.index 1 : index
    %n = arith.index_cast %k : index to i32
    %p = arith.muli %n, %x : i32
    %y = arith.addi %p, %acc : i32
    linalg.yield %y : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %r:4 = transform.structured.split_reduction %op {split_factor = 2, insert_split_dimension = 1, inner_parallel} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// A factor that does not divide.
// RUN: transform-interpreter
// expected-error {{d1 has 10 iterations, which do not split by 4}}
func.func @main(%a: tensor<3x10xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<3x10xf32>) outs(%c : tensor<3xf32>) {
  ^bb0(%x: f32, %acc: f32):
    %y = arith.addf %x, %acc : f32
    linalg.yield %y : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %r:4 = transform.structured.split_reduction %op {split_factor = 4} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
