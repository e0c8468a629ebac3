// A composite calls its function, and JAX's own custom calls are built in.
// RUN: stablehlo-to-func,stablehlo-to-linalg
// ARGS: %holds = True
!t = tensor<2xf32>
sdy.mesh @devices = <[]>
func.func private @negated(%x: !t) -> !t {
  %y = stablehlo.negate %x : !t
  return %y : !t
}
func.func @main(%x: !t, %holds: tensor<i1>) -> !t {
  stablehlo.custom_call @shape_assertion(%holds) {error_message = "b is {0}", has_side_effect = true} : (tensor<i1>) -> ()
  %spread = sdy.sharding_constraint %x <@devices, [{}]> : !t
  %placed = stablehlo.custom_call @Sharding(%spread) : (!t) -> !t
  %y = stablehlo.composite "my.negate" %placed {decomposition = @negated} : (!t) -> !t
  return %y : !t
}
// CHECK-NOT:  sdy
// CHECK:      cf.assert %{{.+}}, "b is ?"
// CHECK-NEXT: call @negated(%x)

// -----
// One function of the library, with two types. Its unsigned integers stay unsigned.
// RUN: stablehlo-to-func
// NO-VALUES: it has no library
func.func @main(%x: tensor<2xf32>, %y: tensor<ui8>) {
  stablehlo.custom_call @log(%x) : (tensor<2xf32>) -> ()
  stablehlo.custom_call @log(%y) : (tensor<ui8>) -> ()
  stablehlo.custom_call @log(%y) : (tensor<ui8>) -> ()
  return
}
// CHECK:      func.func private @log(tensor<2xf32>)
// CHECK-NEXT: func.func private @log_1(tensor<ui8>) attributes {mlirnb.library_name = "log"}
// CHECK-NEXT: func.func @main
// CHECK-NEXT:   call @log(%x)
// CHECK-NEXT:   call @log_1(%y)
// CHECK-NEXT:   call @log_1(%y)

// -----
// A token cannot be passed to the library.
// RUN: stablehlo-to-func
func.func @main(%t: !stablehlo.token) {
  // expected-error @below {{%t is a !stablehlo.token, and only plain, ranked tensors are lowered}}
  stablehlo.custom_call @wait(%t) : (!stablehlo.token) -> ()
  return
}

// -----
// StableHLO's terminator may end a function.
// RUN: stablehlo-to-func
// CHECK: func.func @main
// CHECK-NEXT: {{^ *}}return %x : tensor<2xf32>
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  stablehlo.return %x : tensor<2xf32>
}
