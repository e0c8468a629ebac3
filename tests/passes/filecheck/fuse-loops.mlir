// Two loops over the same rows become one, in which the first body comes first.
// RUN: fuse-loops
!m = memref<4xf32>
func.func @main(%m: !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %powers = memref.alloc() : !m
  // expected-remark @below {{fuse_with_loop_before: no loop of independent iterations comes just before it}}
  scf.for %i = %c0 to %c4 step %c1 {
    %x = memref.load %m[%i] : !m
    %power = math.exp %x : f32
    memref.store %power, %powers[%i] : !m
  } {independent}
  %four = arith.constant 4 : index
  scf.for %j = %c0 to %four step %c1 {
    %y = memref.load %powers[%j] : !m
    memref.store %y, %m[%j] : !m
  } {independent}
  return
}
// CHECK:      scf.for %[[ROW:.+]] = %c0
// CHECK-NEXT:   %x = memref.load %m[%[[ROW]]]
// CHECK-NEXT:   math.exp
// CHECK-NEXT:   memref.store %power, %powers[%[[ROW]]]
// CHECK-NEXT:   %y = memref.load %powers[%[[ROW]]]
// CHECK-NEXT:   memref.store %y, %m[%[[ROW]]]
// CHECK-NEXT: } {independent}
// CHECK-NOT:  scf.for

// -----
// Each of these loops is at odds with the one before it.
// RUN: fuse-loops
!m = memref<4xf32>
func.func @main(%x: f32, %a: !m, %b: !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %own = memref.alloc() : !m
  scf.for %i = %c0 to %c3 step %c1 {
    memref.store %x, %own[%i] : !m
  } {independent}
  // expected-remark @below {{fuse_with_loop_before: the loop before it has other bounds}}
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %own[%i] : !m
  } {independent}
  // expected-remark @below {{fuse_with_loop_before: an iteration needs other rows of %own than its own}}
  scf.for %i = %c0 to %c4 step %c1 {
    %last = memref.load %own[%c3] : !m
    memref.store %last, %a[%i] : !m
  } {independent}
  // expected-remark @below {{fuse_with_loop_before: %a may overlap another argument}}
  scf.for %i = %c0 to %c4 step %c1 {
    %y = memref.load %a[%i] : !m
    memref.store %y, %b[%i] : !m
  } {independent}
  // expected-remark @below {{fuse_with_loop_before: it shares no buffer with the loop before it}}
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %own[%i] : !m
  } {independent}
  // expected-remark @below {{fuse_with_loop_before: what memref.atomic_rmw touches is not known}}
  scf.for %i = %c0 to %c4 step %c1 {
    %old = memref.atomic_rmw addf %x, %own[%i] : (f32, !m) -> f32
  } {independent}
  // expected-remark @below {{fuse_with_loop_before: its iterations are not known to be independent}}
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %own[%i] : !m
  }
  return
}

// -----
// A loop that carries a value is left alone, whatever it is marked.
// RUN: fuse-loops
func.func @main(%m: memref<4xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %s = scf.for %j = %c0 to %c4 step %c1 iter_args(%acc = %zero) -> f32 {
    %x = memref.load %m[%j] : memref<4xf32>
    %next = arith.addf %acc, %x : f32
    scf.yield %next : f32
  } {independent}
  // expected-remark @below {{fuse_with_loop_before: no loop of independent iterations comes just before it}}
  scf.for %i = %c0 to %c4 step %c1 {
    %y = memref.load %m[%i] : memref<4xf32>
  } {independent}
  return %s : f32
}

// -----
// Loops that were vectorized on tensors get their buffers first.
// RUN: linalg-vectorize{width=8},fuse-loops
!t = tensor<12x8xf32>
func.func @main(%x: !t) -> !t {
  %empty = tensor.empty() : !t
  %size = linalg.abs ins(%x : !t) outs(%empty : !t) -> !t
  %r = linalg.add ins(%size, %x : !t, !t) outs(%empty : !t) -> !t
  return %r : !t
}
// CHECK:     scf.for
// CHECK-NOT: scf.for
// CHECK:       math.absf
// CHECK-NOT: scf.for
// CHECK:       arith.addf
// CHECK-NOT: scf.for
