// A matmul becomes three reads, a contraction and a write.
// RUN: transform-interpreter
!a = tensor<2x3xf32>
!b = tensor<3x4xf32>
!c = tensor<2x4xf32>
!op = !transform.any_op
func.func @main(%a: !a, %b: !b, %c: !c) -> !c {
  %r = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return %r : !c
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
    transform.structured.vectorize %matmul : !op
    transform.yield
  }
}
// CHECK:      %[[C:.+]] = vector.transfer_read %c{{.+}} vector<2x4xf32>
// CHECK-NEXT: %[[A:.+]] = vector.transfer_read %a{{.+}} vector<2x3xf32>
// CHECK-NEXT: %[[B:.+]] = vector.transfer_read %b{{.+}} vector<3x4xf32>
// CHECK-NEXT: %[[SUM:.+]] = vector.contract {{.+}} %[[A]], %[[B]], %[[C]]
// CHECK-NEXT: %r = vector.transfer_write %[[SUM]], %c

// -----
// The accumulator leaves the loop. The contraction becomes an outer product, and that a multiply-add for each row.
// RUN: transform-interpreter
!a = tensor<2x3xf32>
!b = tensor<3x4xf32>
!c = tensor<2x4xf32>
!op = !transform.any_op
func.func @main(%a: !a, %b: !b, %c: !c) -> !c {
  %r = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  return %r : !c
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %f : (!op) -> !op
    %term, %loop = transform.structured.tile_using_for %matmul tile_sizes [0, 0, 1] : (!op) -> (!op, !op)
    transform.structured.vectorize %term : !op
    transform.loop.hoist_loop_invariant_subsets %loop : !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_contraction
      transform.apply_patterns.vector.lower_outerproduct
      transform.apply_patterns.vector.transfer_to_scf full_unroll = true
    } : !op
    transform.yield
  }
}
// CHECK-COUNT-2: vector.transfer_read %c{{.+}} vector<4xf32>
// CHECK-NEXT:    scf.for {{.+}} -> (vector<4xf32>, vector<4xf32>)
// CHECK-COUNT-2:   tensor.extract %
// CHECK:           %[[B:.+]] = vector.transfer_read {{.+}} vector<4xf32>
// CHECK-COUNT-2:   vector.fma %{{.+}}, %[[B]],
// CHECK-NEXT:      scf.yield
// CHECK-COUNT-2: vector.transfer_write

// -----
// Masked lanes of a reduction hold a number that changes nothing. A loop that may be too long is checked.
// RUN: transform-interpreter
// ARGS: %x = 5x
// ARGS: %x = 0x
!op = !transform.any_op
func.func @main(%x: tensor<?xi32>, %start: tensor<i32>) -> tensor<i32> {
  %r = linalg.reduce {arith.muli} ins(%x : tensor<?xi32>) outs(%start : tensor<i32>) dimensions = [0]
  return %r : tensor<i32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %reduce = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    transform.structured.vectorize %reduce vector_sizes [8] : !op
    transform.yield
  }
}
// CHECK:      cf.assert %{{.+}}, "loop d0 is longer than its 8 lanes"
// CHECK:      %[[MASK:.+]] = vector.create_mask
// CHECK:      %[[ONES:.+]] = arith.constant dense<1> : vector<8xi32>
// CHECK-NEXT: %[[TERMS:.+]] = arith.select %[[MASK]], %{{.+}}, %[[ONES]]
// CHECK-NEXT: vector.multi_reduction <mul>, %[[TERMS]]

// -----
// A window is written out step by step. A pad is one masked read.
// RUN: transform-interpreter
!op = !transform.any_op
func.func @main(%x: tensor<5xi32>, %taps: tensor<3xi32>, %out: tensor<4xi32>) -> tensor<4xi32> {
  %seven = arith.constant 7 : i32
  %padded = tensor.pad %x low[0] high[1] {
  ^bb0(%i: index):
    tensor.yield %seven : i32
  } : tensor<5xi32> to tensor<6xi32>
  %r = linalg.conv_1d ins(%padded, %taps : tensor<6xi32>, tensor<3xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %both = transform.structured.match ops{["tensor.pad", "linalg.conv_1d"]} in %root : (!op) -> !op
    transform.structured.vectorize %both : !op
    transform.yield
  }
}
// CHECK:         %[[MASK:.+]] = vector.constant_mask [5] : vector<6xi1>
// CHECK:         vector.transfer_read %x[%c0], %seven, %[[MASK]]
// CHECK-COUNT-3: arith.muli {{.+}} : vector<4xi32>
// CHECK-NOT:     linalg.conv_1d ins

// -----
// An accumulator stays in a loop that also reads other elements of it, or that may not run where it is out of bounds.
// RUN: transform-interpreter
// ARGS: %at = 1; %n = 3
!t = tensor<8xf32>
!op = !transform.any_op
func.func @main(%t: !t, %at: index, %n: index) -> (!t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  // expected-remark @below {{hoist_accumulator: no part of a tensor that it carries is just read and written back}}
  %first = scf.for %i = %c0 to %c4 step %c1 iter_args(%all = %t) -> !t {
    %total = tensor.extract %all[%c1] : !t
    %term = tensor.extract %all[%i] : !t
    %sum = arith.addf %total, %term : f32
    %next = tensor.insert %sum into %all[%c1] : !t
    scf.yield %next : !t
  }
  // expected-remark @below {{hoist_accumulator: the loop may not run at all, and %old may then be out of bounds}}
  %second = scf.for %i = %c0 to %n step %c1 iter_args(%all = %t) -> !t {
    %old = tensor.extract %all[%at] : !t
    %twice = arith.addf %old, %old : f32
    %next = tensor.insert %twice into %all[%at] : !t
    scf.yield %next : !t
  }
  return %first, %second : !t, !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %loops : !op
    transform.yield
  }
}

// -----
// Parts that do not overlap are hoisted one after the other, though the second is read after the first is written.
// RUN: transform-interpreter
!t = tensor<8xf32>
!op = !transform.any_op
func.func @main(%t: !t) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%all = %t) -> !t {
    %x = tensor.extract %all[%c0] : !t
    %twice = arith.addf %x, %x : f32
    %half_done = tensor.insert %twice into %all[%c0] : !t
    %y = tensor.extract %half_done[%c1] : !t
    %sum = arith.addf %y, %twice : f32
    %done = tensor.insert %sum into %half_done[%c1] : !t
    scf.yield %done : !t
  }
  return %r : !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %loop : !op
    transform.yield
  }
}
// CHECK-COUNT-2: tensor.extract %t
// CHECK-NEXT:    scf.for {{.+}} -> (f32, f32)
// CHECK-COUNT-2: tensor.insert

// -----
// A dynamic size needs vector sizes.
// RUN: transform-interpreter
// expected-error {{vectorize declined: the size of d0 is dynamic, so it needs vector sizes to mask}}
!op = !transform.any_op
func.func @main(%x: f32, %m: memref<?xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<?xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    transform.structured.vectorize %fill : !op
    transform.yield
  }
}

// -----
// The vectors must hold every iteration.
// RUN: transform-interpreter
// expected-error {{vectorize declined: d0 has more iterations than its 4 lanes, so tile it first}}
!op = !transform.any_op
func.func @main(%x: f32, %m: memref<6xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<6xf32>)
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %fill = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    transform.structured.vectorize %fill vector_sizes [4] : !op
    transform.yield
  }
}

// -----
// A matmul as MLIR vectorizes it, with each factor spread over all three loops, becomes a contraction of two matrices.
// RUN: transform-interpreter
!op = !transform.any_op
!all = vector<2x4x3xf32>
func.func @main(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: vector<2x4xf32>) -> vector<2x4xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %x = vector.transfer_read %a[%c0, %c0], %zero
      {in_bounds = [true, true, true], permutation_map = affine_map<(i, k) -> (i, 0, k)>} : tensor<2x3xf32>, !all
  %y = vector.transfer_read %b[%c0, %c0], %zero
      {in_bounds = [true, true, true], permutation_map = affine_map<(k, j) -> (0, j, k)>} : tensor<3x4xf32>, !all
  %products = arith.mulf %x, %y : !all
  %r = vector.multi_reduction <add>, %products, %c [2] : !all to vector<2x4xf32>
  return %r : vector<2x4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.transfer_permutation_patterns
      transform.apply_patterns.vector.reduction_to_contract
    } : !op
    transform.yield
  }
}
// CHECK:      %[[A:.+]] = vector.transfer_read %a{{.+}} vector<2x3xf32>
// CHECK-NEXT: %[[B:.+]] = vector.transfer_read %b{{.+}} vector<3x4xf32>
// CHECK-NEXT: vector.contract {{.+}} %[[A]], %[[B]], %c : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
// CHECK-NEXT: return

// -----
// A factor must keep each loop that is summed over, and a maximum is no contraction.
// RUN: transform-interpreter
!op = !transform.any_op
!m = vector<2x4xi32>
func.func @main(%m: !m, %row: vector<4xi32>) -> (vector<4xi32>, vector<4xi32>) {
  %rows = vector.broadcast %row : vector<4xi32> to !m
  %products = arith.muli %m, %rows : !m
  %sum = vector.multi_reduction <add>, %products, %row [0] : !m to vector<4xi32>
  // expected-remark @below {{sum_of_products_to_contract: it is masked, or is no sum}}
  %greatest = vector.multi_reduction <maxsi>, %products, %row [0] : !m to vector<4xi32>
  return %sum, %greatest : vector<4xi32>, vector<4xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.vector.reduction_to_contract } : !op
    transform.yield
  }
}
// CHECK: vector.contract {{.+}} %m, %rows, %row
// CHECK: vector.multi_reduction <maxsi>

// -----
// A masked write that transposes keeps its mask, which is in memory's order.
// RUN: transform-interpreter
!op = !transform.any_op
!t = tensor<4x2xf32>
func.func @main(%v: vector<2x4xf32>, %t: !t) -> !t {
  %c0 = arith.constant 0 : index
  %mask = vector.constant_mask [3, 1] : vector<4x2xi1>
  %r = vector.mask %mask {
    vector.transfer_write %v, %t[%c0, %c0] {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (j, i)>}
        : vector<2x4xf32>, !t
  } : vector<4x2xi1> -> !t
  return %r : !t
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_masked_transfers
      transform.apply_patterns.vector.transfer_permutation_patterns
    } : !op
    transform.yield
  }
}
// CHECK:      %[[TURNED:.+]] = vector.transpose %v, [1, 0]
// CHECK-NEXT: vector.transfer_write %[[TURNED]], %t[%c0, %c0], %mask {in_bounds = [false, true]} : vector<4x2xf32>

// -----
// A vector without dimensions is not its own element.
// RUN: transform-interpreter
!op = !transform.any_op
func.func @main(%t: tensor<f32>, %x: f32) -> f32 {
  %v = vector.transfer_read %t[], %x : tensor<f32>, vector<f32>
  // expected-remark @below {{use_part_at_hand: the op that makes %v does not have this part}}
  %element = vector.extract %v[] : f32 from vector<f32>
  return %element : f32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.vector.lower_broadcast } : !op
    transform.yield
  }
}
