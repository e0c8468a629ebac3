// Constant bounds and a constant step become numbers.
// RUN: raise-scf-to-affine
func.func @main(%m: memref<9xindex>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  scf.for %i = %c1 to %c9 step %c3 {
    memref.store %i, %m[%i] : memref<9xindex>
  }
  return
}
// CHECK:      affine.for %i = 1 to 9 step 3 {
// CHECK-NEXT:   memref.store %i, %m[%i]
// CHECK-NOT:  scf.

// -----
// An argument is a symbol. Carried values and attributes come along.
// RUN: raise-scf-to-affine
func.func @main(%n: index, %x: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%total = %x) -> index {
    %next = arith.addi %total, %i : index
    scf.yield %next : index
  } {note = "kept"}
  return %r : index
}
// CHECK:      %r = affine.for %i = 0 to %n iter_args(%total = %x) -> (index) {
// CHECK-NEXT:   %next = arith.addi %total, %i
// CHECK-NEXT:   affine.yield %next
// CHECK-NEXT: } {note = "kept"}

// -----
// A bound is composed through sums, differences, products with constants and affine.apply, and then simplified.
// RUN: raise-scf-to-affine
func.func @main(%n: index, %m: memref<4x20xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %thrice = arith.muli %c3, %i : index
    %twice = arith.subi %thrice, %i : index
    %half = affine.apply affine_map<(d) -> (d floordiv 2)>(%n)
    %stop = arith.addi %thrice, %half : index
    scf.for %j = %twice to %stop step %c1 {
      memref.store %j, %m[%i, %j] : memref<4x20xindex>
    }
  }
  return
}
// CHECK: affine.for %i = 0 to 3 {
// CHECK:   affine.for %j = affine_map<(d0) -> (d0 * 2)>(%i)
// CHECK-SAME: to affine_map<(d0)[s0] -> (d0 * 3 + s0 floordiv 2)>(%i)[%n] {

// -----
// A maximum below and a minimum above become maps of several results, without those that cannot decide.
// RUN: raise-scf-to-affine
func.func @main(%n: index, %m: memref<6x9xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  scf.for %i = %c0 to %c6 step %c1 {
    %start = arith.maxsi %i, %c1 : index
    %near = arith.addi %i, %c2 : index
    %far = arith.addi %i, %c6 : index
    %either = arith.minsi %far, %n : index
    %stop = arith.minsi %either, %near : index
    scf.for %j = %start to %stop step %c1 {
      memref.store %j, %m[%i, %j] : memref<6x9xindex>
    }
  }
  return
}
// CHECK:      affine.for %j = max affine_map<(d0) -> (d0, 1)>(%i)
// CHECK-SAME:   to min affine_map<(d0)[s0] -> (d0 + 2, s0)>(%i)[%n] {

// -----
// A select of the lesser is a minimum too, and so is a maximum that is subtracted.
// RUN: raise-scf-to-affine
func.func @main(%m: memref<2x9xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c9 = arith.constant 9 : index
  affine.for %i = 0 to 9 {
    %is_less = arith.cmpi slt, %i, %c4 : index
    %lesser = arith.select %is_less, %i, %c4 : index
    // CHECK: affine.for %j = 0 to min affine_map<(d0) -> (d0, 4)>(%i)
    scf.for %j = %c0 to %lesser step %c1 {
      memref.store %i, %m[%c0, %j] : memref<2x9xindex>
    }
    %greater = arith.maxsi %i, %c4 : index
    %rest = arith.subi %c9, %greater : index
    // CHECK: affine.for %k = 0 to min affine_map<(d0) -> (-d0 + 9, 5)>(%i)
    scf.for %k = %c0 to %rest step %c1 {
      memref.store %i, %m[%c1, %k] : memref<2x9xindex>
    }
  }
  return
}

// -----
// Whatever is computed at the top of a function is a symbol, affine or not.
// RUN: raise-scf-to-affine
// ARGS: %n = 3
func.func @main(%n: index, %m: memref<9xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %square = arith.muli %n, %n : index
  scf.for %i = %c0 to %square step %c1 {
    memref.store %i, %m[%i] : memref<9xindex>
  }
  return
}
// CHECK: affine.for %i = 0 to %square {

// -----
// An affine.apply that took the induction variable as a symbol now takes it as a dimension.
// RUN: raise-scf-to-affine
func.func @main(%n: index, %m: memref<10xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %at = affine.apply affine_map<()[s, t] -> (s + t)>()[%i, %n]
    memref.store %i, %m[%at] : memref<10xindex>
  }
  return
}
// CHECK:      affine.for %i
// CHECK-NEXT:   %at = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%n]

// -----
// Inside a loop that stays, one that needs its induction variable stays too. One that does not is raised.
// RUN: raise-scf-to-affine
// ARGS: %step = 2
func.func @main(%n: index, %step: index, %m: memref<5xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // CHECK: scf.for %i
  // expected-remark @below {{raise_loop: the step %step is not a constant}}
  scf.for %i = %c0 to %n step %step {
    // CHECK: affine.for %j = 0 to %n
    scf.for %j = %c0 to %n step %c1 {
      memref.store %j, %m[%j] : memref<5xindex>
    }
    // CHECK: scf.for %k
    // expected-remark @below {{raise_loop: of an scf.for, which is not an affine loop}}
    scf.for %k = %c0 to %i step %c1 {
      memref.store %i, %m[%k] : memref<5xindex>
    }
  }
  return
}

// -----
// Affine loops count upwards, in signed indices.
// RUN: raise-scf-to-affine
func.func @main(%n: index, %narrow: i32) {
  %c1 = arith.constant 1 : index
  %back = arith.constant -1 : index
  %one = arith.constant 1 : i32
  // expected-remark @below {{raise_loop: it counts in i32, and affine loops count in index}}
  scf.for %i = %one to %narrow step %one : i32 {}
  // expected-remark @below {{raise_loop: it compares its bounds as unsigned, and affine loops are signed}}
  scf.for unsigned %i = %c1 to %n step %c1 {}
  // expected-remark @below {{raise_loop: the step %back is not positive}}
  scf.for %i = %n to %c1 step %back {}
  // expected-remark @below {{raise_loop: %square multiplies or divides by a value that would become a dimension}}
  scf.for %i = %c1 to %n step %c1 {
    %square = affine.apply affine_map<()[s] -> (s * s)>()[%i]
  }
  return
}

// -----
// A bound that is not affine is traced to the value at fault.
// RUN: raise-scf-to-affine
func.func @main(%n: index, %m: memref<index>) {
  %c1 = arith.constant 1 : index
  %r = affine.for %i = 0 to %n iter_args(%carried = %n) -> index {
    %loaded = memref.load %m[] : memref<index>
    %more = arith.addi %loaded, %c1 : index
    // expected-remark @below {{raise_loop: the upper bound %more is not affine: %loaded comes from memref.load}}
    scf.for %j = %c1 to %more step %c1 {}
    %square = arith.muli %i, %i : index
    // expected-remark @below {{raise_loop: %square is a product in which neither factor is a constant}}
    scf.for %j = %c1 to %square step %c1 {}
    %least = arith.minsi %i, %n : index
    // expected-remark @below {{raise_loop: the lower bound %least is not affine: %least is a minimum, which is affine only as an upper bound}}
    scf.for %j = %least to %n step %c1 {}
    %most = arith.maxsi %i, %n : index
    // expected-remark @below {{raise_loop: %most is a maximum, which is affine only as a lower bound}}
    scf.for %j = %c1 to %most step %c1 {}
    // expected-remark @below {{raise_loop: %carried is carried from one iteration to the next}}
    scf.for %j = %c1 to %carried step %c1 {}
    affine.yield %more : index
  }
  return
}

// -----
// A constant in a bound must fit in 64 bits.
// RUN: raise-scf-to-affine
func.func @main() {
  %c1 = arith.constant 1 : index
  %huge = arith.constant 4611686018427387904 : index
  affine.for %i = 0 to 4 {
    %once = arith.muli %i, %huge : index
    %twice = arith.muli %once, %huge : index
    // expected-remark @below {{raise_loop: the expression for %twice is too large}}
    scf.for %j = %c1 to %twice step %c1 {}
  }
  return
}

// -----
// With the option, a loop with a symbolic step counts its trips, rounding up. So the loop inside can be raised too.
// RUN: raise-scf-to-affine{symbolic-steps}
// ARGS: %n = 7; %s = 3
// ARGS: %n = 6; %s = 3
// ARGS: %n = 0; %s = 1
// ARGS: %n = -5; %s = 2
func.func @main(%n: index, %s: index) -> index {
  %c0 = arith.constant 0 : index
  %r = scf.for %i = %c0 to %n step %s iter_args(%total = %c0) -> (index) {
    %inner = scf.for %j = %i to %n step %s iter_args(%sum = %total) -> (index) {
      %next = arith.addi %sum, %j : index
      scf.yield %next : index
    }
    scf.yield %inner : index
  }
  return %r : index
}
// CHECK:      affine.for %[[T:.+]] = 0 to affine_map<()[s0, s1] -> (s0 ceildiv s1)>()[%n, %s] iter_args(%total = %c0)
// CHECK-NEXT:   %i = affine.apply affine_map<(d0)[s0] -> (d0 * s0)>(%[[T]])[%s]
// CHECK-NEXT:   affine.for
// CHECK-NOT:  scf.for

// -----
// Bounds may lie further apart than an index can say. A step that varies is no symbol.
// RUN: raise-scf-to-affine{symbolic-steps=true}
// ARGS: %from = 2; %to = 9; %s = 4
// ARGS: %from = -9000000000000000000; %to = 4000000000000000000; %s = 5000000000000000000
// ARGS: %from = 9000000000000000000; %to = -9000000000000000000; %s = 5000000000000000000
func.func @main(%from: index, %to: index, %s: index) -> index {
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %from to %to step %s iter_args(%count = %c1) -> (index) {
    // expected-remark @below {{raise_by_counting_trips: the step %count is no symbol}}
    scf.for %j = %c1 to %c1 step %count {
    }
    %next = arith.addi %count, %c1 : index
    scf.yield %next : index
  }
  return %r : index
}
// CHECK:      %[[TRIPS:.+]] = arith.ceildivui %{{.+}}, %s
// CHECK-NEXT: affine.for %trip = 0 to %[[TRIPS]]

// -----
// Without the option, the refusal names it.
// RUN: raise-scf-to-affine
func.func @main(%n: index, %s: index) {
  // expected-remark @below {{raise_loop: the step %s is not a constant. With the option symbolic-steps}}
  scf.for %i = %n to %n step %s {
  }
  return
}
