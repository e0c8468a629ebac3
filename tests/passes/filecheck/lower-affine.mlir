// Divisions round as they say, and a remainder is never negative.
// RUN: lower-affine
// ARGS: %n = 7
// ARGS: %n = -7
func.func @main(%n: index) -> (index, index, index) {
  // CHECK:      %down = arith.floordivsi %n, %c3
  %down = affine.apply affine_map<(d) -> (d floordiv 3)>(%n)
  // CHECK-NEXT: %up = arith.ceildivsi %n, %c3
  %up = affine.apply affine_map<()[s] -> (s ceildiv 3)>()[%n]
  // CHECK-NEXT: %[[SIGNED:.+]] = arith.remsi %n, %c3
  // CHECK:      %[[RAISED:.+]] = arith.addi %[[SIGNED]], %c3
  // CHECK-NEXT: %rest = arith.select %{{.+}}, %[[RAISED]], %[[SIGNED]]
  %rest = affine.apply affine_map<(d) -> (d mod 3)>(%n)
  return %down, %up, %rest : index, index, index
}

// -----
// affine.min and affine.max take the extreme of their results.
// RUN: lower-affine
func.func @main(%n: index) -> (index, index) {
  // CHECK: %least = arith.minsi %n, %c3
  %least = affine.min affine_map<(d) -> (d, 3)>(%n)
  // CHECK: %most = arith.maxsi %n, %c3
  %most = affine.max affine_map<(d) -> (d, 3)>(%n)
  return %least, %most : index, index
}

// -----
// A loop runs from its greatest lower bound to its least upper one. Its body goes first, and users before what they use.
// RUN: lower-affine
func.func @main(%n: index, %m: memref<20xf32>) {
  // expected-remark @below {{lower_for: inside it comes first}}
  affine.for %i = max affine_map<()[s] -> (s, 1)>()[%n] to min affine_map<()[s] -> (s * 2, 9)>()[%n] step 3 {
    // expected-remark @below {{lower_map: an affine.load still needs %twice to be a dimension or a symbol}}
    %twice = affine.apply affine_map<(d) -> (d * 2)>(%i)
    %x = affine.load %m[%twice + 1] : memref<20xf32>
    affine.store %x, %m[%i] : memref<20xf32>
  }
  return
}
// CHECK:      %[[START:.+]] = arith.maxsi %n,
// CHECK-NEXT: %[[STOP:.+]] = arith.minsi %{{.+}}, %c9
// CHECK:      scf.for %i = %[[START]] to %[[STOP]] step %c3 {
// CHECK:        %twice = arith.muli %i,
// CHECK:        %[[AT:.+]] = arith.addi %twice,
// CHECK-NEXT:   %x = memref.load %m[%[[AT]]]
// CHECK-NEXT:   memref.store %x, %m[%i]

// -----
// Vector accesses go to the vector dialect.
// RUN: lower-affine
func.func @main(%m: memref<8xf32>) {
  %v = affine.vector_load %m[0] : memref<8xf32>, vector<4xf32>
  affine.vector_store %v, %m[4] : memref<8xf32>, vector<4xf32>
  return
}
// CHECK: %v = vector.load %m[%c0]
// CHECK: vector.store %v, %m[%c4]

// -----
// A condition holds if all of its constraints do.
// RUN: lower-affine
// ARGS: %i = 2; %j = 0
// ARGS: %i = -1; %j = 0
// ARGS: %i = 2; %j = 1
func.func @main(%i: index, %j: index) -> index {
  %r = affine.if affine_set<(d, e) : (d >= 0, e == 0)>(%i, %j) -> index {
    affine.yield %i : index
  } else {
    affine.yield %j : index
  }
  return %r : index
}
// CHECK:      %[[FIRST:.+]] = arith.cmpi sge, %i, %c0
// CHECK-NEXT: %[[SECOND:.+]] = arith.cmpi eq, %j, %c0
// CHECK-NEXT: %[[BOTH:.+]] = arith.andi %[[FIRST]], %[[SECOND]]
// CHECK-NEXT: %r = scf.if %[[BOTH]]
// CHECK-NEXT:   scf.yield %i

// -----
// A named reduction starts from its identity, and gets a region.
// RUN: lower-affine
func.func @main(%m: memref<4xi32>) -> i32 {
  %r = affine.parallel (%i) = (0) to (4) reduce ("muli") -> i32 {
    %x = affine.load %m[%i] : memref<4xi32>
    affine.yield %x : i32
  }
  return %r : i32
}
// CHECK: %r = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%c1_i32)
// CHECK:   scf.reduce(%x : i32)
// CHECK:     arith.muli

// -----
// Indices are the digits of one number.
// RUN: lower-affine
// ARGS: %i = 2; %j = 4
func.func @main(%i: index, %j: index) -> (index, index) {
  // CHECK:      %[[ROWS:.+]] = arith.muli %i, %c5
  // CHECK-NEXT: %linear = arith.addi %[[ROWS]], %j
  %linear = affine.linearize_index [%i, %j] by (3, 5) : index
  // CHECK:      arith.remsi %linear, %c3
  // CHECK:      %low = arith.select
  // CHECK-NEXT: %high = arith.floordivsi %linear, %c3
  %high, %low = affine.delinearize_index %linear into (5, 3) : index, index
  return %high, %low : index, index
}

// -----
// A transfer gets plain indices.
// RUN: lower-affine
// NO-VALUES: transfers have no semantics here
func.func @main(%far: memref<64xf32>, %near: memref<16xf32, 2>, %tag: memref<1xi32>, %i: index, %count: index) {
  affine.dma_start %far[%i * 16], %near[0], %tag[0], %count : memref<64xf32>, memref<16xf32, 2>, memref<1xi32>
  affine.dma_wait %tag[0], %count : memref<1xi32>
  return
}
// CHECK: %[[AT:.+]] = arith.muli %i, %c16
// CHECK: memref.dma_start %far[%[[AT]]], %near[%c0], %count, %tag[%c0]
// CHECK: memref.dma_wait %tag[%c0], %count
