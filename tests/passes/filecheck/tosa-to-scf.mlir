// A condition is taken out of its tensor, and the branches use the operands directly.
// RUN: tosa-to-scf
// ARGS: %flag = True
// ARGS: %flag = False
!t = tensor<3xf32>
func.func @main(%flag: tensor<i1>, %x: !t) -> !t {
  %r = tosa.cond_if %flag (%given = %x) : tensor<i1> (!t) -> !t {
  ^bb0(%given: !t):
    %powers = tosa.exp %given : (!t) -> !t
    tosa.yield %powers : !t
  } else {
  ^bb0(%given: !t):
    tosa.yield %given : !t
  }
  return %r : !t
}
// CHECK:      %[[FLAG:.+]] = tensor.extract %flag[]
// CHECK-NEXT: %r = scf.if %[[FLAG]]
// CHECK-NEXT:   %powers = tosa.exp %x
// CHECK-NEXT:   scf.yield %powers
// CHECK-NEXT: } else {
// CHECK-NEXT:   scf.yield %x

// -----
// A loop's first region passes its values on with the condition.
// RUN: tosa-to-scf
// ARGS: %start = 3; %limit = 100
!t = tensor<i32>
func.func @main(%start: !t, %limit: !t) -> !t {
  %r = tosa.while_loop (%x = %start) : (!t) -> !t {
    %is_less = tosa.greater %limit, %x : (!t, !t) -> tensor<i1>
    tosa.yield %is_less : tensor<i1>
  } do {
  ^bb0(%y: !t):
    %twice = tosa.add %y, %y : (!t, !t) -> !t
    tosa.yield %twice : !t
  }
  return %r : !t
}
// CHECK:      %r = scf.while (%x = %start)
// CHECK:        %[[GO_ON:.+]] = tensor.extract %is_less[]
// CHECK-NEXT:   scf.condition(%[[GO_ON]]) %x
// CHECK:        scf.yield %twice

// -----
// A scatter is three loops that hand the tensor from one insertion to the next.
// RUN: tosa-to-scf
// ARGS: %rows = [[3, 0], [1, 2]]
!t = tensor<2x4x3xf32>
func.func @main(%values: !t, %rows: tensor<2x2xi32>, %updates: tensor<2x2x3xf32>) -> !t {
  %r = tosa.scatter %values, %rows, %updates : (!t, tensor<2x2xi32>, tensor<2x2x3xf32>) -> !t
  return %r : !t
}
// CHECK:      %r = scf.for %[[N:.+]] = %c0 to %c2 step %c1 iter_args(%{{.+}} = %values)
// CHECK-NEXT:   scf.for %[[W:.+]] = %c0 to %c2
// CHECK-NEXT:     tensor.extract %rows[%[[N]], %[[W]]]
// CHECK-NEXT:     %[[ROW:.+]] = arith.index_cast
// CHECK-NEXT:     scf.for %[[C:.+]] = %c0 to %c3
// CHECK-NEXT:       %[[X:.+]] = tensor.extract %updates[%[[N]], %[[W]], %[[C]]]
// CHECK-NEXT:       tensor.insert %[[X]] into %{{.+}}[%[[N]], %[[ROW]], %[[C]]]

// -----
// Its loops need a rank.
// RUN: tosa-to-scf
!t = tensor<1x4x3xf32>
func.func @main(%values: !t, %rows: tensor<1x2xi32>, %updates: tensor<*xf32>) {
  // expected-error @below {{scatter_to_loops declined: %updates is unranked}}
  %r = tosa.scatter %values, %rows, %updates : (!t, tensor<1x2xi32>, tensor<*xf32>) -> !t
  return
}
