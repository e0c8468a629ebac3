// A known branch leaves blocks that are never reached, and others that can be joined.
// RUN: canonicalize
func.func @main(%x: i32) -> i32 {
  %true = arith.constant true
  %seven = arith.constant 7 : i32
  cf.assert %true, "it holds"
  cf.cond_br %true, ^choose(%x : i32), ^spin(%x : i32)
^spin(%s: i32):
  %t = arith.muli %s, %s : i32
  cf.br ^spin(%t : i32)
^choose(%y: i32):
  %z = arith.muli %y, %y : i32
  cf.switch %seven : i32, [
    default: ^done(%y : i32),
    7: ^done(%z : i32),
    8: ^spin(%z : i32)
  ]
^done(%r: i32):
  return %r : i32
}
// CHECK:      func.func @main
// CHECK-NEXT:   %z = arith.muli %x, %x
// CHECK-NEXT:   return %z
// CHECK-NEXT: }

// -----
// A block loses the arguments that it does not use, and what only they needed goes.
// RUN: canonicalize
// ARGS: %x = 1
func.func @main(%x: i32) -> i32 {
  %limit = arith.constant 100 : i32
  cf.br ^double(%x, %x : i32, i32)
^double(%unused: i32, %y: i32):
  %z = arith.addi %y, %y : i32
  %square = arith.muli %y, %y : i32
  %goes_on = arith.cmpi slt, %z, %limit : i32
  cf.cond_br %goes_on, ^double(%square, %z : i32, i32), ^done
^done:
  return %z : i32
}
// CHECK:     ^double(%y: i32):
// CHECK-NOT: arith.muli

// -----
// They stay if regions are not to be simplified.
// RUN: canonicalize{region-simplify=disabled}
// ARGS: %flag = False
func.func @main(%x: i32, %flag: i1) {
  cf.br ^spin(%x : i32)
// expected-remark @below {{take_known_branch: %flag is not a constant}}
^spin(%unused: i32): cf.cond_br %flag, ^spin(%x : i32), ^done
^done:
  return
}

// -----
// A constant function is called by name, and a loop need not carry what it starts with and yields.
// RUN: canonicalize
func.func private @square(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
func.func @main(%x: i32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %same = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> (i32) {
    scf.yield %x : i32
  }
  %f = func.constant @square : (i32) -> i32
  %r = func.call_indirect %f(%same) : (i32) -> i32
  return %r : i32
}
// CHECK:      func.func @main
// CHECK-NEXT:   call @square(%x)
