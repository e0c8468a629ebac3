// Each copy of the body gets its own index, and the value that the one before it gave. No iteration is left over.
// RUN: affine-loop-unroll{factor=2}
func.func @main(%start: index) -> index {
  %r = affine.for %i = 0 to 12 step 3 iter_args(%total = %start) -> index {
    %next = arith.subi %i, %total : index
    affine.yield %next : index
  }
  return %r : index
}
// CHECK:      %r = affine.for %i = 0 to 12 step 6 iter_args(%[[TOTAL:.+]] = %start)
// CHECK-NEXT:   %[[FIRST:.+]] = arith.subi %i, %[[TOTAL]]
// CHECK-NEXT:   %[[I:.+]] = affine.apply affine_map<(d0) -> (d0 + 3)>(%i)
// CHECK-NEXT:   %[[SECOND:.+]] = arith.subi %[[I]], %[[FIRST]]
// CHECK-NEXT:   affine.yield %[[SECOND]]
// CHECK-NOT:  affine.for

// -----
// The factor is 4 by default. A second loop does what is left, and never starts before the first would.
// RUN: affine-loop-unroll
// ARGS: %n = 7
// ARGS: %n = -3
func.func @main(%n: index, %m: memref<8xindex>) {
  affine.for %i = 0 to %n {
    affine.store %i, %m[%i] : memref<8xindex>
  }
  return
}
// CHECK:         affine.for %i = 0 to {{.+}} step 4 {
// CHECK-COUNT-4:   affine.store
// CHECK-NEXT:    }
// CHECK-NEXT:    affine.for %i = max affine_map<()[s0] -> ({{.+}}, 0)>()[%n] to %n {
// CHECK-NEXT:      affine.store
// CHECK-NEXT:    }

// -----
// It takes innermost loops with one bound at each end.
// RUN: affine-loop-unroll
func.func @main(%n: index) {
  // expected-remark @below {{unroll_loop: only innermost loops are unrolled}}
  affine.for %i = 0 to 4 {
    // expected-remark @below {{unroll_loop: a bound is a minimum or a maximum, so its trips cannot be divided}}
    affine.for %j = 0 to min affine_map<()[s] -> (s, 8)>()[%n] {}
  }
  return
}

// -----
// A body has a limit.
// RUN: affine-loop-unroll{factor=5000}
func.func @main() {
  // expected-remark @below {{unroll_loop: grow past 4,096 ops}}
  affine.for %i = 0 to 10000 {}
  return
}

// -----
// So has the factor.
// RUN: affine-loop-unroll{factor=0}
// expected-error {{the option factor of affine-loop-unroll must be at least 1, not 0}}
module {}
