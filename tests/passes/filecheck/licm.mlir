// Each op goes as far out as its operands allow.
// RUN: licm
func.func @main(%n: index, %m: memref<2x3xindex>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %square = arith.muli %n, %n : index
      // expected-remark @below {{hoist_invariant: %i is defined inside the loop}}
      %row = arith.muli %i, %square : index
      // expected-remark @below {{hoist_invariant: %j is defined inside the loop}}
      %value = arith.addi %row, %j : index
      affine.store %value, %m[%i, %j] : memref<2x3xindex>
    }
  }
  return
}
// CHECK:      %square = arith.muli
// CHECK-NEXT: affine.for %i
// CHECK-NEXT:   %row = arith.muli
// CHECK-NEXT:   affine.for %j
// CHECK-NEXT:     %value = arith.addi

// -----
// The loop may not run at all, so only what cannot fail moves: a division by 7, but not one by a variable.
// RUN: loop-invariant-code-motion
// ARGS: %n = 0; %divisor = 0
// ARGS: %n = 2; %divisor = 3
func.func @main(%n: index, %divisor: i32, %m: memref<i32>) {
  %seven = arith.constant 7 : i32
  affine.for %i = 0 to %n {
    %safe = arith.divsi %divisor, %seven : i32
    // expected-remark @below {{hoist_invariant: arith.divsi is not safe to run before the loop: its divisor %divisor may be zero}}
    %risky = arith.divsi %seven, %divisor : i32
    // expected-remark @below {{hoist_invariant: may touch memory}}
    %old = memref.load %m[] : memref<i32>
    %new = arith.addi %old, %risky : i32
    memref.store %new, %m[] : memref<i32>
  }
  return
}
// CHECK:      %safe = arith.divsi
// CHECK-NEXT: affine.for
// CHECK-NEXT:   %risky = arith.divsi
// CHECK-NEXT:   %old = memref.load
