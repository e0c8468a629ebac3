// Tile, peel and canonicalize: the main loop has static shapes, and is vectorized without masks.
// RUN: transform-interpreter
// ARGS: %b = 6x11; %c = 4x11
// ARGS: %b = 6x8; %c = 4x8
// ARGS: %b = 6x0; %c = 4x0
// CHECK-NOT: affine.min
// CHECK: vector<4x4xf32>
// CHECK-NOT: vector.mask
// CHECK: linalg.matmul {{.*}} -> tensor<4x?xf32>
func.func @main(%a: tensor<4x6xf32>, %b: tensor<6x?xf32>, %c: tensor<4x?xf32>) -> tensor<4x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x6xf32>, tensor<6x?xf32>) outs(%c : tensor<4x?xf32>) -> tensor<4x?xf32>
  return %r : tensor<4x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t:2 = transform.structured.tile_using_for %op tile_sizes [0, 4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %for = transform.cast %t#1 : !transform.any_op to !transform.op<"scf.for">
    %p:2 = transform.loop.peel %for : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    %main = transform.structured.match ops{["linalg.matmul"]} in %p#0 : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %main : !transform.any_op
    transform.yield
  }
}
// -----
// A dynamic range, which may be empty.
// RUN: transform-interpreter
// ARGS: %lb = 1; %ub = 12; %step = 3
// ARGS: %lb = 4; %ub = 2; %step = 3
// ARGS: %lb = -3; %ub = 3; %step = 2
// CHECK: scf.for
// CHECK: scf.for
func.func @main(%lb: i32, %ub: i32, %step: i32) -> i32 {
  %three = arith.constant 3 : i32
  %r = scf.for %i = %lb to %ub step %step iter_args(%acc = %three) -> i32 : i32 {
    %scaled = arith.muli %acc, %three : i32
    %next = arith.addi %scaled, %i : i32
    scf.yield %next : i32
  }
  return %r : i32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %for = transform.cast %op : !transform.any_op to !transform.op<"scf.for">
    %p:2 = transform.loop.peel %for : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// The first iteration is peeled only if there is one.
// RUN: transform-interpreter
// ARGS: %lb = 1; %ub = 12; %step = 3
// ARGS: %lb = 4; %ub = 2; %step = 3
// ARGS: %lb = -3; %ub = 3; %step = 2
// CHECK: %[[END:.*]] = arith.minsi
// CHECK: scf.for %i = %lb to %[[END]]
// CHECK: scf.for %i = %[[END]] to %ub
func.func @main(%lb: index, %ub: index, %step: index) -> index {
  %three = arith.constant 3 : index
  %r = scf.for %i = %lb to %ub step %step iter_args(%acc = %three) -> index {
    %scaled = arith.muli %acc, %three : index
    %next = arith.addi %scaled, %i : index
    scf.yield %next : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %for = transform.cast %op : !transform.any_op to !transform.op<"scf.for">
    %p:2 = transform.loop.peel %for {peel_front = true} : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// No iteration is partial.
// RUN: transform-interpreter
// expected-error {{its step of 4 divides its range}}
func.func @main() -> index {
  %lb = arith.constant 2 : index
  %ub = arith.constant 14 : index
  %step = arith.constant 4 : index
  %three = arith.constant 3 : index
  %r = scf.for %i = %lb to %ub step %step iter_args(%acc = %three) -> index {
    %scaled = arith.muli %acc, %three : index
    %next = arith.addi %scaled, %i : index
    scf.yield %next : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %for = transform.cast %op : !transform.any_op to !transform.op<"scf.for">
    %p:2 = transform.loop.peel %for : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
// -----
// One iteration is left over, and needs no loop.
// RUN: transform-interpreter
// CHECK: scf.for %i = %lb to %c13_i8 step %c6_i8
// CHECK-COUNT-3: arith.muli
// CHECK: scf.yield
// CHECK-NOT: scf.for
// CHECK: arith.muli
func.func @main() -> i8 {
  %lb = arith.constant 1 : i8
  %ub = arith.constant 14 : i8
  %step = arith.constant 2 : i8
  %three = arith.constant 3 : i8
  %r = scf.for %i = %lb to %ub step %step iter_args(%acc = %three) -> i8 : i8 {
    %scaled = arith.muli %acc, %three : i8
    %next = arith.addi %scaled, %i : i8
    scf.yield %next : i8
  }
  return %r : i8
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %op {factor = 3} : !transform.any_op
    transform.yield
  }
}
// -----
// A factor of all the iterations leaves no loop.
// RUN: transform-interpreter
// CHECK-NOT: scf.for
// CHECK-COUNT-4: arith.muli
func.func @main() -> index {
  %lb = arith.constant 0 : index
  %ub = arith.constant 7 : index
  %step = arith.constant 2 : index
  %three = arith.constant 3 : index
  %r = scf.for %i = %lb to %ub step %step iter_args(%acc = %three) -> index {
    %scaled = arith.muli %acc, %three : index
    %next = arith.addi %scaled, %i : index
    scf.yield %next : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %op {factor = 4} : !transform.any_op
    transform.yield
  }
}
// -----
// A dynamic step.
// RUN: transform-interpreter
// ARGS: %lb = 1; %ub = 12; %step = 3
// ARGS: %lb = 4; %ub = 2; %step = 3
// ARGS: %lb = -3; %ub = 3; %step = 2
// CHECK: scf.for
// CHECK-COUNT-3: arith.muli
// CHECK: scf.for
func.func @main(%lb: index, %ub: index, %step: index) -> index {
  %three = arith.constant 3 : index
  %r = scf.for %i = %lb to %ub step %step iter_args(%acc = %three) -> index {
    %scaled = arith.muli %acc, %three : index
    %next = arith.addi %scaled, %i : index
    scf.yield %next : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %op {factor = 3} : !transform.any_op
    transform.yield
  }
}
// -----
// Too many copies.
// RUN: transform-interpreter
// expected-error {{1,000,000,000 copies of its body would be more than 4,096 ops}}
func.func @main() -> index {
  %lb = arith.constant 0 : index
  %ub = arith.constant 1000000000000 : index
  %step = arith.constant 1 : index
  %three = arith.constant 3 : index
  %r = scf.for %i = %lb to %ub step %step iter_args(%acc = %three) -> index {
    %scaled = arith.muli %acc, %three : index
    %next = arith.addi %scaled, %i : index
    scf.yield %next : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %op {factor = 1000000000} : !transform.any_op
    transform.yield
  }
}
// -----
// A step that its type cannot hold.
// RUN: transform-interpreter
// expected-error {{may take it past the range of i8}}
func.func @main() -> i8 {
  %lb = arith.constant -100 : i8
  %ub = arith.constant 100 : i8
  %step = arith.constant 20 : i8
  %three = arith.constant 3 : i8
  %r = scf.for %i = %lb to %ub step %step iter_args(%acc = %three) -> i8 : i8 {
    %scaled = arith.muli %acc, %three : i8
    %next = arith.addi %scaled, %i : i8
    scf.yield %next : i8
  }
  return %r : i8
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %op {factor = 8} : !transform.any_op
    transform.yield
  }
}
// -----
// An affine loop.
// RUN: transform-interpreter
// CHECK: affine.for %i = 0 to 6 step 2
// CHECK: affine.for %i = 6 to 7
func.func @main(%a: memref<7xindex>) {
  affine.for %i = 0 to 7 {
    affine.store %i, %a[%i] : memref<7xindex>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["affine.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.unroll %op {factor = 2} : !transform.any_op
    transform.yield
  }
}
// -----
// A loop of one iteration.
// RUN: transform-interpreter
// CHECK-NOT: scf.for
// CHECK: arith.addi %scaled, %lb
func.func @main() -> index {
  %lb = arith.constant 2 : index
  %ub = arith.constant 4 : index
  %step = arith.constant 2 : index
  %three = arith.constant 3 : index
  %r = scf.for %i = %lb to %ub step %step iter_args(%acc = %three) -> index {
    %scaled = arith.muli %acc, %three : index
    %next = arith.addi %scaled, %i : index
    scf.yield %next : index
  }
  return %r : index
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.loop.promote_if_one_iteration %op : !transform.any_op
    transform.yield
  }
}
// -----
// A forall on tensors becomes loops, and those become one.
// RUN: transform-interpreter
// ARGS: %b = 2x7; %c = 5x7
// ARGS: %b = 2x0; %c = 5x0
// CHECK: scf.for {{.*}} iter_args
// CHECK-NOT: scf.for
// CHECK: tensor.insert_slice
// CHECK: } {independent}
func.func @main(%a: tensor<5x2xf32>, %b: tensor<2x?xf32>, %c: tensor<5x?xf32>) -> tensor<5x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x2xf32>, tensor<2x?xf32>) outs(%c : tensor<5x?xf32>) -> tensor<5x?xf32>
  return %r : tensor<5x?xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t:2 = transform.structured.tile_using_forall %op tile_sizes [2, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %loops:2 = transform.loop.forall_to_for %t#1 : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %one = transform.loop.coalesce %loops#0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// A forall on buffers is a parallel loop.
// RUN: transform-interpreter
// CHECK: scf.parallel
func.func @main(%a: memref<5x2xf32>, %b: memref<2x4xf32>, %c: memref<5x4xf32>) {
  linalg.matmul ins(%a, %b : memref<5x2xf32>, memref<2x4xf32>) outs(%c : memref<5x4xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t:2 = transform.structured.tile_using_forall %op tile_sizes [2, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %p = transform.loop.forall_to_parallel %t#1 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// One on tensors is not.
// RUN: transform-interpreter
// expected-error {{it must be bufferized first}}
func.func @main(%a: tensor<5x2xf32>, %b: tensor<2x4xf32>, %c: tensor<5x4xf32>) -> tensor<5x4xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x2xf32>, tensor<2x4xf32>) outs(%c : tensor<5x4xf32>) -> tensor<5x4xf32>
  return %r : tensor<5x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %t:2 = transform.structured.tile_using_forall %op tile_sizes [2, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %p = transform.loop.forall_to_parallel %t#1 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// Two loops over one range.
// RUN: transform-interpreter
// CHECK: scf.for
// CHECK: linalg.exp
// CHECK-NOT: scf.for
// CHECK: linalg.abs
func.func @main(%a: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %r = linalg.exp ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  %s = linalg.abs ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  return %r, %s : tensor<8xf32>, tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %abs = transform.structured.match ops{["linalg.abs"]} in %root : (!transform.any_op) -> !transform.any_op
    %first:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %second:2 = transform.structured.tile_using_for %abs tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %both = transform.loop.fuse_sibling %first#1 into %second#1 : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// Two foralls.
// RUN: transform-interpreter
// CHECK: scf.forall
// CHECK-COUNT-2: tensor.parallel_insert_slice
func.func @main(%a: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %r = linalg.exp ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  %s = linalg.abs ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  return %r, %s : tensor<8xf32>, tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %abs = transform.structured.match ops{["linalg.abs"]} in %root : (!transform.any_op) -> !transform.any_op
    %first:2 = transform.structured.tile_using_forall %op tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %second:2 = transform.structured.tile_using_forall %abs tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %both = transform.loop.fuse_sibling %first#1 into %second#1 : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// One loop needs the other.
// RUN: transform-interpreter
// expected-error {{the later loop needs a result of the earlier one}}
func.func @main(%a: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %r = linalg.exp ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  %s = linalg.abs ins(%r : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  return %r, %s : tensor<8xf32>, tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %abs = transform.structured.match ops{["linalg.abs"]} in %root : (!transform.any_op) -> !transform.any_op
    %first:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %second:2 = transform.structured.tile_using_for %abs tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %both = transform.loop.fuse_sibling %first#1 into %second#1 : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
// Their steps differ.
// RUN: transform-interpreter
// expected-error {{not known to have the same range}}
func.func @main(%a: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %r = linalg.exp ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  %s = linalg.abs ins(%a : tensor<8xf32>) outs(%a : tensor<8xf32>) -> tensor<8xf32>
  return %r, %s : tensor<8xf32>, tensor<8xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %abs = transform.structured.match ops{["linalg.abs"]} in %root : (!transform.any_op) -> !transform.any_op
    %first:2 = transform.structured.tile_using_for %op tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %second:2 = transform.structured.tile_using_for %abs tile_sizes [2] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %both = transform.loop.fuse_sibling %first#1 into %second#1 : (!transform.any_op, !transform.any_op) -> !transform.any_op
    transform.yield
  }
}
