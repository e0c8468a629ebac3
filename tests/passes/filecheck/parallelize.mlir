// Nested loops that are marked independent become one scf.parallel.
// RUN: parallelize
func.func @main(%m: memref<2x3xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %c1 to %c3 step %c1 {
      memref.store %j, %m[%i, %j] : memref<2x3xindex>
    } {independent}
  } {independent}
  return
}
// CHECK:      scf.parallel (%[[I:.+]], %[[J:.+]]) = (%c0, %c1) to (%c2, %c3) step (%c1, %c1) {
// CHECK-NEXT:   memref.store %[[J]], %m[%[[I]], %[[J]]]

// -----
// An affine loop is analysed. Here each row depends on the one before, so only the columns are shared out.
// RUN: parallelize
!m = memref<4x4xi32>
func.func @main(%m: !m) {
  // expected-remark @below {{parallelize_affine_loop: they touch the same element of %m. Over (%i), the direction is (<)}}
  affine.for %i = 1 to 4 {
    affine.for %j = 0 to 4 step 2 {
      %above = affine.load %m[%i - 1, %j] : !m
      affine.store %above, %m[%i, %j] : !m
    }
  }
  return
}
// CHECK:      affine.for %i = 1 to 4 {
// CHECK-NEXT:   affine.parallel (%j) = (0) to (4) step (2) {

// -----
// A linalg op is cut along its outermost parallel loop, into 16 turns.
// RUN: parallelize
func.func @main(%x: memref<3x32xi32>, %out: memref<32xi32>) {
  // expected-remark @below {{split_for_threads: the scf.parallel around it is shared out already}}
  linalg.reduce {arith.addi} ins(%x : memref<3x32xi32>) outs(%out : memref<32xi32>) dimensions = [0]
  return
}
// CHECK:      %out: memref<32xi32> {llvm.noalias})
// CHECK:      scf.parallel (%[[J:.+]]) = (%c0) to (%c32) step (%c2) {
// CHECK-NEXT:   memref.subview %out[%[[J]]] [2] [1]
// CHECK-NEXT:   memref.subview %x[0, %[[J]]] [3, 2] [1, 1]
// CHECK-NEXT:   linalg.reduce

// -----
// Threads share memory, so a function whose tiles are tensors is bufferized first.
// RUN: linalg-tile{sizes=2},parallelize
!t = tensor<8xf32>
func.func @main(%x: !t) -> !t {
  %room = tensor.empty() : !t
  %r = linalg.exp ins(%x : !t) outs(%room : !t) -> !t
  return %r : !t
}
// CHECK:      %[[OUT:.+]] = memref.alloc
// CHECK:      scf.parallel (%[[I:.+]]) = (%c0) to (%c8) step (%c2) {
// CHECK-NEXT:   memref.subview %[[OUT]][%[[I]]] [2] [1]
// CHECK-NOT:    memref.copy

// -----
// With least-work, a short loop is left alone, and so is any inner one.
// RUN: parallelize{least-work=1000}
func.func @main(%x: f32, %short: memref<8xf32>, %long: memref<4096xf32>) {
  // CHECK:      linalg.fill ins(%x : f32) outs(%short :
  // expected-remark @below {{split_for_threads: too few to wake a thread for}}
  linalg.fill ins(%x : f32) outs(%short : memref<8xf32>)
  // CHECK:      scf.parallel
  linalg.fill ins(%x : f32) outs(%long : memref<4096xf32>)
  // CHECK:      affine.for
  // CHECK-NEXT:   linalg.negf
  // expected-remark @below {{parallelize_affine_loop: touches cannot be analysed}}
  affine.for %i = 0 to 3 {
    // expected-remark @below {{split_for_threads: threads share only an outermost loop, and it is inside affine.for}}
    linalg.negf ins(%long : memref<4096xf32>) outs(%long : memref<4096xf32>)
  }
  return
}

// -----
// Iterations that may need each other stay in order.
// RUN: parallelize
func.func @main(%n: index, %x: memref<8xf32>, %total: memref<f32>) {
  %c1 = arith.constant 1 : index
  // expected-remark @below {{parallelize_independent_loops: nothing says that its iterations are independent}}
  scf.for %i = %c1 to %n step %c1 {}
  // expected-remark @below {{parallelize_affine_loop: the loop over %i carries a value from one iteration to the next}}
  %last = affine.for %i = 0 to %n iter_args(%before = %n) -> index {
    affine.yield %i : index
  }
  // expected-remark @below {{split_for_threads: it has no parallel loop of more than one iteration}}
  linalg.reduce {arith.addf} ins(%x : memref<8xf32>) outs(%total : memref<f32>) dimensions = [0]
  return
}

// -----
// Nothing is known of a view that each iteration makes anew.
// RUN: parallelize
!pair = memref<2xindex, strided<[1], offset: ?>>
func.func @main(%m: memref<5xindex>) {
  // expected-remark @below {{parallelize_affine_loop: the view %pair may differ from one iteration to the next}}
  affine.for %i = 0 to 4 {
    %pair = memref.subview %m[%i] [2] [1] : memref<5xindex> to !pair
    affine.store %i, %pair[0] : !pair
    affine.store %i, %pair[1] : !pair
  }
  return
}

// -----
// An inner loop that carries a value does not join the parallel one, whatever it is marked.
// RUN: parallelize{least-work=0}
func.func @main(%m: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  // CHECK:      scf.parallel (%i) =
  // CHECK-NEXT:   scf.for %j
  scf.for %i = %c0 to %c4 step %c1 {
    %s = scf.for %j = %c0 to %c4 step %c1 iter_args(%acc = %zero) -> f32 {
      %x = memref.load %m[%j] : memref<4xf32>
      %next = arith.addf %acc, %x : f32
      scf.yield %next : f32
    } {independent}
  } {independent}
  return
}
