// What scan and fori_loop give.
// RUN: stablehlo-to-scf,stablehlo-to-linalg,dce
// ARGS: %start = 2; %stop = 5
// ARGS: %start = 5; %stop = -1
!n = tensor<i32>
!t = tensor<3xui8>
func.func @main(%x: !t, %start: !n, %stop: !n) -> (!n, !t) {
  %r:3 = stablehlo.while(%i = %start, %bound = %stop, %y = %x) : !n, !n, !t
  cond {
    %goes_on = stablehlo.compare LT, %i, %bound : (!n, !n) -> tensor<i1>
    stablehlo.return %goes_on : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : !n
    %next = stablehlo.add %i, %one : !n
    %twice = stablehlo.add %y, %y : !t
    stablehlo.return %next, %bound, %twice : !n, !n, !t
  }
  return %r#0, %r#2 : !n, !t
}
// CHECK:     scf.for {{.+}} -> (tensor<3xi8>) {
// CHECK-NOT:   unrealized_conversion_cast
// CHECK:       scf.yield
// CHECK:     arith.maxsi

// -----
// A loop that does not count stays a while loop, on a scalar.
// RUN: stablehlo-to-scf,stablehlo-to-linalg,dce
// ARGS: %start = 1
// ARGS: %start = 300
!n = tensor<i32>
func.func @main(%start: !n) -> !n {
  // expected-remark @below {{counted_while_to_for: is not a constant}}
  %r = stablehlo.while(%i = %start) : !n
  cond {
    %bound = stablehlo.constant dense<100> : !n
    %goes_on = stablehlo.compare LT, %i, %bound : (!n, !n) -> tensor<i1>
    stablehlo.return %goes_on : tensor<i1>
  } do {
    %next = stablehlo.add %i, %i : !n
    stablehlo.return %next : !n
  }
  return %r : !n
}
// CHECK:     scf.while {{.+}} : (i32) -> i32 {
// CHECK-NOT:   tensor.
// CHECK:       scf.yield

// -----
// An index out of range takes the last branch.
// RUN: stablehlo-to-scf,stablehlo-to-linalg,dce
// ARGS: %go = True; %which = 0
// ARGS: %go = True; %which = -1
// ARGS: %go = True; %which = 2
// ARGS: %go = False; %which = 0
!t = tensor<2xf32>
func.func @main(%go: tensor<i1>, %which: tensor<i32>, %x: !t, %y: !t, %z: !t) -> !t {
  %r = "stablehlo.if"(%go) ({
    %s = "stablehlo.case"(%which) ({
      stablehlo.return %x : !t
    }, {
      stablehlo.return %y : !t
    }) : (tensor<i32>) -> !t
    stablehlo.return %s : !t
  }, {
    stablehlo.return %z : !t
  }) : (tensor<i1>) -> !t
  return %r : !t
}
// CHECK:      scf.if
// CHECK:        scf.index_switch
// CHECK-NEXT:   case 0 {
// CHECK-NEXT:     scf.yield %x
// CHECK:        default {
// CHECK-NEXT:     scf.yield %y
