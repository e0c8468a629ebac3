// A loop is a head that tests, a body that steps and branches back, and a block that gets the results.
// RUN: convert-scf-to-cf
// ARGS: %n = 0
// ARGS: %n = 3
func.func @main(%n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %power = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> f32 {
    %square = arith.mulf %y, %y : f32
    scf.yield %square : f32
  }
  return %power : f32
}
// CHECK:        cf.br ^head(%c0, %x : index, f32)
// CHECK-NEXT: ^head(%i: index, %y: f32):
// CHECK-NEXT:   %[[GO_ON:.+]] = arith.cmpi slt, %i, %n
// CHECK-NEXT:   cf.cond_br %[[GO_ON]], ^body, ^done(%y : f32)
// CHECK-NEXT: ^body:
// CHECK-NEXT:   %square = arith.mulf %y, %y
// CHECK-NEXT:   %[[NEXT:.+]] = arith.addi %i, %c1
// CHECK-NEXT:   cf.br ^head(%[[NEXT]], %square : index, f32)
// CHECK-NEXT: ^done(%power: f32):
// CHECK-NEXT:   return %power

// -----
// A step that might wrap around is cut short at the upper bound. An unsigned loop compares as one.
// RUN: convert-scf-to-cf
// ARGS: %start = 0; %stop = -1; %step = 100
func.func @main(%start: i8, %stop: i8, %step: i8) -> i8 {
  %last = scf.for unsigned %i = %start to %stop step %step iter_args(%before = %start) -> i8 : i8 {
    scf.yield %i : i8
  }
  return %last : i8
}
// CHECK:      arith.cmpi ult, %i, %stop
// CHECK:      %[[LEFT:.+]] = arith.subi %stop, %i
// CHECK-NEXT: %[[STEP:.+]] = arith.minui %step, %[[LEFT]]
// CHECK-NEXT: arith.addi %i, %[[STEP]]

// -----
// Both branches of a condition go on to a third block.
// RUN: convert-scf-to-cf
// ARGS: %flag = True
// ARGS: %flag = False
func.func @main(%flag: i1, %x: f32, %y: f32) -> f32 {
  %r = scf.if %flag -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %y : f32
  }
  return %r : f32
}
// CHECK:        cf.cond_br %flag, ^then, ^else
// CHECK-NEXT: ^then:
// CHECK-NEXT:   cf.br ^done(%x : f32)
// CHECK-NEXT: ^else:
// CHECK-NEXT:   cf.br ^done(%y : f32)
// CHECK-NEXT: ^done(%r: f32):

// -----
// A while loop's condition passes its values to the body or to the exit.
// RUN: convert-scf-to-cf
// ARGS: %start = 3; %limit = 100
func.func @main(%start: i32, %limit: i32) -> i32 {
  %r = scf.while (%x = %start) : (i32) -> i32 {
    %is_less = arith.cmpi slt, %x, %limit : i32
    scf.condition(%is_less) %x : i32
  } do {
  ^bb0(%y: i32):
    %twice = arith.addi %y, %y : i32
    scf.yield %twice : i32
  }
  return %r : i32
}
// CHECK:        cf.br ^head(%start : i32)
// CHECK:        cf.cond_br %is_less, ^body(%x : i32), ^done(%x : i32)
// CHECK-NEXT: ^body(%y: i32):
// CHECK:        cf.br ^head(%twice : i32)

// -----
// A switch compares in 64 bits, and a region is entered and left by a branch.
// RUN: convert-scf-to-cf
// ARGS: %n = 2
// ARGS: %n = 4294967298
func.func @main(%n: index, %x: f32, %y: f32) -> f32 {
  %r = scf.index_switch %n -> f32
  case 2 {
    %inner = scf.execute_region -> f32 {
      scf.yield %x : f32
    }
    scf.yield %inner : f32
  }
  default {
    scf.yield %y : f32
  }
  return %r : f32
}
// CHECK:        %[[N:.+]] = arith.index_cast %n : index to i64
// CHECK-NEXT:   cf.switch %[[N]] : i64
// CHECK:          default: ^default
// CHECK:          2: ^case
// CHECK:      ^case:
// CHECK-NEXT:   cf.br ^region
// CHECK-NEXT: ^region:
// CHECK-NEXT:   cf.br ^[[AFTER:.+]](%x : f32)
// CHECK-NEXT: ^[[AFTER]](%inner: f32):

// -----
// A parallel loop runs in order, and carries the total of its reduction.
// RUN: convert-scf-to-cf
func.func @main(%n: index, %start: index) -> index {
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c1) to (%n) step (%c1) init (%start) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %product = arith.muli %a, %b : index
      scf.reduce.return %product : index
    }
  }
  return %r : index
}
// CHECK:     ^head(%i: index, %[[TOTAL:.+]]: index):
// CHECK:       %product = arith.muli %[[TOTAL]], %i
// CHECK:       cf.br ^head(%{{.+}}, %product : index, index)
// CHECK-NOT: scf.

// -----
// A forall on buffers becomes a loop for each of its dimensions.
// RUN: convert-scf-to-cf
func.func @main(%m: memref<2x3xindex>) {
  scf.forall (%i, %j) in (2, 3) {
    memref.store %j, %m[%i, %j] : memref<2x3xindex>
  }
  return
}
// CHECK:     arith.cmpi slt, %i, %c2
// CHECK:     arith.cmpi slt, %j, %c3
// CHECK:     memref.store %j, %m[%i, %j]
// CHECK-NOT: scf.

// -----
// There must be room for more blocks, and no tensor to assemble.
// RUN: convert-scf-to-cf
func.func @main(%flag: i1, %t: tensor<4xf32>) {
  affine.for %i = 0 to 4 {
    // expected-remark @below {{lower_if: the body of the affine.for around it must stay a single block}}
    scf.if %flag {}
  }
  // expected-remark @below {{lower_forall: it assembles tensors, so it must be bufferized first}}
  %r = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xf32> {}
  return
}

// -----

// A long function takes one step, and its blocks are numbered from the top down.
// RUN: affine-loop-unroll{factor=40},lower-affine,convert-scf-to-cf
// ARGS: %n = 3
func.func @main(%n: index, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = affine.for %i = 0 to 40 iter_args(%x = %start) -> f32 {
    %total = scf.parallel (%j) = (%c0) to (%n) step (%c1) init (%x) -> f32 {
      %is_first = arith.cmpi eq, %j, %c0 : index
      %term = scf.if %is_first -> f32 {
        %negated = arith.negf %start : f32
        scf.yield %negated : f32
      } else {
        scf.yield %start : f32
      }
      scf.reduce(%term : f32) {
      ^bb0(%a: f32, %b: f32):
        %sum = arith.addf %a, %b : f32
        scf.reduce.return %sum : f32
      }
    }
    affine.yield %total : f32
  }
  return %r : f32
}
// CHECK-NOT: scf.
// CHECK: ^then:
// CHECK: ^then_1:
// CHECK: ^then_39:
// CHECK-NOT: scf.
