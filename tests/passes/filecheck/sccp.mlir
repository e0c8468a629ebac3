// Only the branch that is taken counts, and a loop that passes on the same number keeps it constant.
// RUN: sccp
// ARGS: %n = 3
func.func @main(%n: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.br ^head(%zero, %one : i32, i32)
^head(%i: i32, %x: i32):
  %is_one = arith.cmpi eq, %x, %one : i32
  cf.cond_br %is_one, ^same, ^other
^same:
  %square = arith.muli %x, %x : i32
  cf.br ^join(%square : i32)
^other:
  // expected-remark @below {{replace_constant_results: it is never reached}}
  %more = arith.addi %x, %n : i32
  cf.br ^join(%more : i32)
^join(%y: i32):
  // expected-remark @below {{replace_constant_results: %next is not always the same constant}}
  %next = arith.addi %i, %one : i32
  %goes_on = arith.cmpi slt, %next, %n : i32
  cf.cond_br %goes_on, ^head(%next, %y : i32, i32), ^done
^done:
  return %y, %next : i32, i32
}
// CHECK:     %is_one = arith.constant true
// CHECK-NOT: arith.muli
// CHECK:     ^join(%y
// CHECK-NEXT: %[[ONE:.+]] = arith.constant 1 : i32
// CHECK:     return %[[ONE]], %next

// -----
// Constants pass through scf's conditions and loops. A loop may not run, so its start counts too.
// RUN: sccp
// ARGS: %n = 0; %flag = False
// ARGS: %n = 3; %flag = True
func.func @main(%n: index, %flag: i1, %x: i32) -> (i32, i32, i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i32
  %four = arith.constant 4 : i32
  %either = scf.if %flag -> (i32) {
    %sum = arith.addi %two, %two : i32
    scf.yield %sum : i32
  } else {
    scf.yield %four : i32
  }
  %is_four = arith.cmpi eq, %either, %four : i32
  %taken = scf.if %is_four -> (i32) {
    scf.yield %two : i32
  } else {
    scf.yield %x : i32
  }
  %kept, %changed = scf.for %i = %c0 to %n step %c1 iter_args(%a = %taken, %b = %two) -> (i32, i32) {
    %same = arith.subi %four, %a : i32
    scf.yield %same, %four : i32, i32
  }
  %case = scf.index_switch %c1 -> i32
  case 1 {
    scf.yield %kept : i32
  }
  default {
    scf.yield %x : i32
  }
  return %either, %taken, %kept, %changed, %case : i32, i32, i32, i32, i32
}
// CHECK-NOT: scf.if
// CHECK:     return %four, %two, %two, %changed, %two

// -----
// A `while` whose condition fails at once gives what it starts with. Unlike in MLIR, it stays, as it might not end.
// RUN: sccp
func.func @main(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %r = scf.while (%v = %two) : (i32) -> i32 {
    %goes_on = arith.cmpi sgt, %v, %two : i32
    scf.condition(%goes_on) %v : i32
  } do {
  ^bb0(%w: i32):
    scf.yield %w : i32
  }
  return %r : i32
}
// CHECK: arith.constant false
// CHECK: return %two

// -----
// A private function knows what all its callers pass. A public one does not, but its result may still be known.
// RUN: sccp
func.func private @double(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}
// expected-remark @below {{replace_constant_arguments: %x is not always the same constant}}
func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func @nothing(%x: i32) -> (i32, i32) {
  %y = arith.subi %x, %x : i32
  return %y, %x : i32, i32
}
func.func private @escapes(%x: i32) -> i32 {
  return %x : i32
}
func.func @main(%n: i32) -> (i32, i32, i32, i32, i32) {
  %three = arith.constant 3 : i32
  %a = func.call @double(%three) : (i32) -> i32
  %b = func.call @square(%three) : (i32) -> i32
  %c = func.call @square(%a) : (i32) -> i32
  %d, %e = func.call @nothing(%three) : (i32) -> (i32, i32)
  %f = func.constant @escapes : (i32) -> i32
  %g = func.call @escapes(%three) : (i32) -> i32
  %h = func.call_indirect %f(%n) : (i32) -> i32
  return %b, %c, %d, %e, %h : i32, i32, i32, i32, i32
}
// CHECK-LABEL: @double
// CHECK-NOT:   arith.addi
// CHECK-LABEL: @square
// CHECK-NEXT:  arith.muli %x, %x
// CHECK-LABEL: @main
// CHECK:       call @square(%c6_i32)
// CHECK:       return %b, %c, %c0_i32, %e, %h

// -----
// The two zeros are different constants. Vectors and tensors are followed too, and memory is not.
// RUN: sccp
// ARGS: %flag = True
// ARGS: %flag = False
func.func @main(%flag: i1, %m: memref<i32>) -> (f32, vector<2xi32>, tensor<2xf32>, i32) {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  // expected-remark @below {{replace_constant_results: %zero is not always the same constant}}
  %zero = scf.if %flag -> (f32) {
    scf.yield %plus : f32
  } else {
    scf.yield %minus : f32
  }
  %v = arith.constant dense<[1, 2]> : vector<2xi32>
  %w = arith.muli %v, %v : vector<2xi32>
  %t = arith.constant dense<1.5> : tensor<2xf32>
  %u = arith.addf %t, %t : tensor<2xf32>
  %seven = arith.constant 7 : i32
  memref.store %seven, %m[] : memref<i32>
  %read = memref.load %m[] : memref<i32>
  return %zero, %w, %u, %read : f32, vector<2xi32>, tensor<2xf32>, i32
}
// CHECK: arith.constant dense<[1, 4]>
// CHECK: arith.constant dense<3.{{0.*}}>
// CHECK: memref.load
