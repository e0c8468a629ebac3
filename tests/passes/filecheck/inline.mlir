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
// RUN: inline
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
