// An op on tensors becomes a generic around the same op on elements, flags included.
// RUN: convert-elementwise-to-linalg
!t = tensor<?x3xf32>
func.func @main(%x: !t, %y: !t) -> !t {
  %r = arith.subf %x, %y fastmath<nsz> : !t
  return %r : !t
}
// CHECK:      %[[N:.+]] = tensor.dim %x
// CHECK-NEXT: %[[EMPTY:.+]] = tensor.empty(%[[N]]) : tensor<?x3xf32>
// CHECK-NEXT: %r = linalg.generic
// CHECK:        ins(%x, %y :
// CHECK-NEXT:   outs(%[[EMPTY]] :
// CHECK-NEXT: ^bb0(%[[X:.+]]: f32, %[[Y:.+]]: f32, %{{.+}}: f32):
// CHECK-NEXT:   arith.subf %[[X]], %[[Y]] fastmath<nsz> : f32

// -----
// A scalar operand is used as it is, and an op with two results gets two outputs.
// RUN: convert-elementwise-to-linalg
!t = tensor<4xi8>
func.func @main(%flag: i1, %x: !t, %y: !t) -> (!t, tensor<4xi1>) {
  // CHECK: ins(%x, %y :
  // CHECK:   arith.select %flag,
  %chosen = arith.select %flag, %x, %y : !t
  // CHECK: outs(%{{.+}}, %{{.+}} : tensor<4xi8>, tensor<4xi1>)
  // CHECK:   arith.addui_extended %{{.+}} : i8, i1
  %sum, %carry = arith.addui_extended %chosen, %y : !t, tensor<4xi1>
  return %sum, %carry : !t, tensor<4xi1>
}

// -----
// Constants, scalars and vectors stay.
// RUN: convert-elementwise-to-linalg
func.func @main(%x: f32, %v: vector<4xf32>) {
  %0 = arith.constant dense<1.0> : tensor<4xf32>
  %1 = math.exp %x : f32
  %2 = math.exp %v : vector<4xf32>
  return
}
// CHECK-NOT: linalg.

// -----
// Loops need a rank.
// RUN: convert-elementwise-to-linalg
func.func @main(%x: tensor<*xf32>) {
  // expected-error @below {{arithmetic_to_generic declined: its tensors are unranked, so the number of loops is unknown}}
  %r = math.exp %x : tensor<*xf32>
  return
}
