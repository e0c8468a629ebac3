// A private function goes with its last call, and a public one stays.
// RUN: inline
func.func private @twice(%x: f32) -> f32 {
  %y = func.call @sum(%x, %x) : (f32, f32) -> f32
  return %y : f32
}
func.func @sum(%x: f32, %y: f32) -> f32 {
  %z = arith.addf %x, %y : f32
  return %z : f32
}
func.func @main(%x: f32) -> f32 {
  %a = func.call @twice(%x) : (f32) -> f32
  %b = func.call @twice(%a) : (f32) -> f32
  return %b : f32
}
// CHECK-NOT:  @twice
// CHECK:      func.func @sum
// CHECK:      func.func @main
// CHECK-NEXT:   %[[A:.+]] = arith.addf %x, %x
// CHECK-NEXT:   %[[B:.+]] = arith.addf %[[A]], %[[A]]
// CHECK-NEXT:   return %[[B]]

// -----
// A function that is also used as a value stays.
// RUN: inline{default-pipeline=''}
func.func private @same(%x: f32) -> f32 {
  return %x : f32
}
func.func @main(%x: f32) -> f32 {
  %f = func.constant @same : (f32) -> f32
  %a = func.call @same(%x) : (f32) -> f32
  %b = func.call_indirect %f(%a) : (f32) -> f32
  return %b : f32
}
// CHECK: func.func private @same
// CHECK: call_indirect %f(%x)

// -----
// What cannot be inlined stays.
// RUN: inline
func.func private @declared()
func.func private @marked() attributes {no_inline} {
  return
}
func.func private @ping() {
  // expected-remark @below {{inline_call: @pong leads to a recursion}}
  func.call @pong() : () -> ()
  return
}
func.func private @pong() {
  func.call @ping() : () -> ()
  return
}
func.func @main() {
  // expected-remark @below {{inline_call: @declared is only declared}}
  func.call @declared() : () -> ()
  // expected-remark @below {{inline_call: it is marked no_inline}}
  func.call @marked() : () -> ()
  // expected-remark @below {{inline_call: @ping leads to a recursion}}
  func.call @ping() : () -> ()
  return
}

// -----
// The blocks of a function go between the halves of the call's block. A loop's body has no room for them.
// RUN: inline
// ARGS: %x = -4
// ARGS: %x = 9
func.func private @magnitude(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %is_negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %is_negative, ^flip, ^keep
^flip:
  %y = arith.subi %zero, %x : i32
  return %y : i32
^keep:
  %z = arith.muli %x, %x : i32
  return %z : i32
}
func.func @main(%x: i32) -> i32 {
  %a = func.call @magnitude(%x) : (i32) -> i32
  %b = arith.addi %a, %x : i32
  %r = affine.for %i = 0 to 2 iter_args(%s = %b) -> (i32) {
    // expected-remark @below {{inline_call: the body of the affine.for around it must stay a single block}}
    %c = func.call @magnitude(%s) : (i32) -> i32
    affine.yield %c : i32
  }
  return %r : i32
}
// CHECK-LABEL: func.func @main
// CHECK:       cf.cond_br
// CHECK:       cf.br ^done(%y : i32)
// CHECK:       cf.br ^done(%z : i32)
// CHECK:       ^done(%a: i32)
// CHECK:       call @magnitude(%s)

// -----
// Canonicalizing uncovers a call, and folds what inlining brings together. A function that nobody calls goes too.
// RUN: inline
func.func private @next(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %y = arith.addi %x, %one : i32
  return %y : i32
}
func.func private @twice(%f: (i32) -> i32, %x: i32) -> i32 {
  %y = func.call_indirect %f(%x) : (i32) -> i32
  %z = func.call_indirect %f(%y) : (i32) -> i32
  return %z : i32
}
func.func private @forgotten() {
  return
}
func.func private @declared()
func.func @main(%x: i32) -> i32 {
  %f = func.constant @next : (i32) -> i32
  %r = func.call @twice(%f, %x) : ((i32) -> i32, i32) -> i32
  return %r : i32
}
// CHECK:      module {
// CHECK-NEXT:   func.func private @declared()
// CHECK-NEXT:   func.func @main
// CHECK-NEXT:     %[[TWO:.+]] = arith.constant 2 : i32
// CHECK-NEXT:     arith.addi %x, %[[TWO]]
// CHECK-NEXT:     return

// -----
// A function that only calls a recursive one is inlined, and a call can be marked too.
// RUN: inline
// ARGS: %n = 4
func.func private @sum(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %goes_on = arith.cmpi sgt, %n, %zero : i32
  %r = scf.if %goes_on -> (i32) {
    %m = arith.subi %n, %one : i32
    %rest = func.call @sum(%m) : (i32) -> i32
    %all = arith.addi %rest, %n : i32
    scf.yield %all : i32
  } else {
    scf.yield %zero : i32
  }
  return %r : i32
}
func.func private @wrapper(%n: i32) -> i32 {
  %r = func.call @sum(%n) : (i32) -> i32
  return %r : i32
}
func.func @main(%n: i32) -> i32 {
  %a = func.call @wrapper(%n) : (i32) -> i32
  // expected-remark @below {{inline_call: it is marked no_inline}}
  %b = func.call @wrapper(%a) {no_inline} : (i32) -> i32
  return %b : i32
}
// CHECK-LABEL: func.func @main
// CHECK-NEXT:  %[[A:.+]] = call @sum(%n)
// CHECK-NEXT:  call @wrapper(%[[A]])

// -----
// An affine op needs its operands to stay valid dimensions and symbols. Unlike in MLIR, each call is judged by itself.
// RUN: inline
func.func private @clear(%m: memref<8xindex>, %n: index) {
  affine.for %j = 0 to %n {
    affine.store %n, %m[%j] : memref<8xindex>
  }
  return
}
func.func @main(%m: memref<8xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @clear(%m, %n) : (memref<8xindex>, index) -> ()
    // expected-remark @below {{inline_call: its affine.for would be invalid here: %i is not a valid symbol}}
    func.call @clear(%m, %i) : (memref<8xindex>, index) -> ()
  }
  return
}
// CHECK-LABEL: func.func @main
// CHECK:       affine.for %j = 0 to %n
// CHECK:       call @clear(%m, %i)

// -----
// A callee may be no larger than the threshold allows.
// RUN: inline{inlining-threshold=100 max-iterations=1}
func.func private @long(%x: f32) -> f32 {
  %a = math.exp %x : f32
  %b = math.sin %a : f32
  %c = math.cos %b : f32
  %d = math.tanh %c : f32
  return %d : f32
}
func.func private @short(%x: f32) -> f32 {
  %a = math.absf %x : f32
  return %a : f32
}
func.func @main(%x: f32) -> f32 {
  // expected-remark @below {{inline_call: @long has 166% as many ops as its caller}}
  %a = func.call @long(%x) : (f32) -> f32
  %b = func.call @short(%a) : (f32) -> f32
  return %b : f32
}
// CHECK-LABEL: func.func @main
// CHECK-NEXT:  call @long
// CHECK-NEXT:  math.absf

// -----
// Where a step for each call would restate too much, the calls that add blocks share one. Unlike in MLIR,
// callers come first, which takes fewer branches.
// RUN: inline{default-pipeline=''}
// ARGS: %x = 4
func.func private @next(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %y = arith.addi %x, %one : i32
  %is_odd = arith.trunci %x : i32 to i1
  cf.cond_br %is_odd, ^odd, ^even
^odd:
  %z = arith.addi %y, %one : i32
  return %z : i32
^even:
  return %y : i32
}
func.func private @four(%x: i32) -> i32 {
  %a = func.call @next(%x) : (i32) -> i32
  %b = func.call @next(%a) : (i32) -> i32
  %c = func.call @next(%b) : (i32) -> i32
  %d = func.call @next(%c) : (i32) -> i32
  return %d : i32
}
func.func private @sixteen(%x: i32) -> i32 {
  %a = func.call @four(%x) : (i32) -> i32
  %b = func.call @four(%a) : (i32) -> i32
  %c = func.call @four(%b) : (i32) -> i32
  %d = func.call @four(%c) : (i32) -> i32
  return %d : i32
}
func.func @main(%x: i32) -> i32 {
  %a = func.call @sixteen(%x) : (i32) -> i32
  %b = func.call @sixteen(%a) : (i32) -> i32
  %c = func.call @sixteen(%b) : (i32) -> i32
  %d = func.call @sixteen(%c) : (i32) -> i32
  return %d : i32
}
// CHECK-NOT:      private
// CHECK-COUNT-64: cf.cond_br
// CHECK-NOT:      call
