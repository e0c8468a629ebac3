// A lower triangle is solved from the top, each row from those above it.
// RUN: stablehlo-to-linalg
// CHECK: scf.for %done = %c0 to %c3 step %c1 iter_args(%acc = %b)
// CHECK-NEXT: tensor.extract_slice %a[%done, 0] [1, %done]
// CHECK-NEXT: tensor.extract_slice %acc[0, 0] [%done, 2]
// CHECK: iterator_types = ["parallel", "reduction", "parallel"]
// CHECK: arith.subf
// CHECK: tensor.extract_slice %a[%done, %done] [1, 1]
// CHECK: arith.divf
// CHECK: tensor.insert_slice %{{.*}} into %acc[%done, 0] [1, 2]
func.func @main(%a: tensor<3x3xf64>, %b: tensor<3x2xf64>) -> tensor<3x2xf64> {
  // expected-remark @below {{matrices_to_f32: f64 is wide enough}}
  // expected-remark @below {{solve_from_left: A is on the left already}}
  // expected-remark @below {{transpose_before_solve: A is not transposed}}
  %x = "stablehlo.triangular_solve"(%a, %b) <{left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>}> : (tensor<3x3xf64>, tensor<3x2xf64>) -> tensor<3x2xf64>
  return %x : tensor<3x2xf64>
}

// -----
// From the right, everything is transposed. With a unit diagonal, nothing is divided.
// RUN: stablehlo-to-linalg
// CHECK: linalg.transpose ins(%b
// CHECK: linalg.transpose ins(%a
// CHECK: scf.for
// CHECK-NOT: arith.divf
// CHECK: linalg.transpose
func.func @main(%a: tensor<2x?x?xf64>, %b: tensor<2x3x?xf64>) -> tensor<2x3x?xf64> {
  %x = "stablehlo.triangular_solve"(%a, %b) <{left_side = false, lower = true, unit_diagonal = true, transpose_a = #stablehlo<transpose NO_TRANSPOSE>}> : (tensor<2x?x?xf64>, tensor<2x3x?xf64>) -> tensor<2x3x?xf64>
  return %x : tensor<2x3x?xf64>
}

// -----
// A lower Cholesky factor is the transpose of an upper one. Halves are computed in f32.
// RUN: stablehlo-to-linalg
// ARGS: %a = [[4, 2], [2, 10]]
// CHECK: arith.extf
// CHECK: linalg.transpose
// CHECK: scf.for
// CHECK: math.sqrt %{{.*}} : f32
// CHECK: arith.cmpf uno
// CHECK: linalg.transpose
// CHECK: arith.truncf
func.func @main(%a: tensor<2x2xf16>) -> tensor<2x2xf16> {
  %l = stablehlo.cholesky %a, lower = true : tensor<2x2xf16>
  return %l : tensor<2x2xf16>
}

// -----
// An upper factor needs no transpose.
// RUN: stablehlo-to-linalg
// ARGS: %a = [[4, 2], [2, 10]]
// CHECK: scf.for %i = %c0 to %c2 step %c1 iter_args(%acc = %a)
func.func @main(%a: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // expected-remark @below {{cholesky_of_upper: it asks for the upper triangle already}}
  %u = stablehlo.cholesky %a, lower = false : tensor<2x2xf32>
  return %u : tensor<2x2xf32>
}

// -----
// Threefry's two words lie along the first even dimension.
// RUN: stablehlo-to-linalg
// CHECK: outs(%{{.*}} : tensor<3x2xi32>, tensor<3x2xi32>)
// CHECK-COUNT-20: arith.shli
// CHECK: tensor.insert_slice %{{.*}}[0, 0] [3, 2] [1, 2]
// CHECK: tensor.insert_slice %{{.*}}[0, 1] [3, 2] [1, 2]
func.func @main(%state: tensor<2xui64>) -> (tensor<2xui64>, tensor<3x4xui32>) {
  %next, %bits = stablehlo.rng_bit_generator %state, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x4xui32>)
  return %next, %bits : tensor<2xui64>, tensor<3x4xui32>
}

// -----
// The default is Philox. The words that are left over are cut off.
// RUN: stablehlo-to-linalg
// CHECK-COUNT-20: arith.muli
// CHECK: tensor.insert_slice %{{.*}}[3] [2] [4]
// CHECK: tensor.extract_slice %{{.*}}[0] [6] [1]
func.func @main(%state: tensor<3xui64>) -> (tensor<3xui64>, tensor<2x3xui8>) {
  // expected-remark @below {{threefry_to_generic: the algorithm is Philox}}
  %next, %bits = stablehlo.rng_bit_generator %state, algorithm = DEFAULT : (tensor<3xui64>) -> (tensor<3xui64>, tensor<2x3xui8>)
  return %next, %bits : tensor<3xui64>, tensor<2x3xui8>
}

// -----
// A state of another size has no meaning.
// RUN: stablehlo-to-linalg
func.func @main(%state: tensor<4xui64>) -> tensor<2xui32> {
  // expected-error @below {{the state must be 2 or 3 integers of 64 bits}}
  %next, %bits = stablehlo.rng_bit_generator %state, algorithm = DEFAULT : (tensor<4xui64>) -> (tensor<4xui64>, tensor<2xui32>)
  return %bits : tensor<2xui32>
}

// -----
// All draws count in one global.
// RUN: stablehlo-to-linalg
// ARGS: %a = 1; %b = 3
// CHECK: memref.global "private" @stablehlo_rng_draws : memref<i64> = dense<0>
// CHECK-NOT: memref.global
// CHECK: memref.store
// CHECK: arith.select
// CHECK: memref.store
// CHECK: math.cos
func.func @main(%a: tensor<f32>, %b: tensor<f32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %shape = stablehlo.constant dense<4> : tensor<1xi64>
  %x = stablehlo.rng %a, %b, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4xf32>
  %y = stablehlo.rng %a, %b, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4xf32>
  return %x, %y : tensor<4xf32>, tensor<4xf32>
}

// -----
// That global's name must be free.
// RUN: stablehlo-to-linalg
func.func @stablehlo_rng_draws(%a: tensor<f32>, %b: tensor<f32>, %shape: tensor<1xi64>) -> tensor<?xf32> {
  // expected-error @below {{the name @stablehlo_rng_draws is taken for something else}}
  %x = stablehlo.rng %a, %b, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
  return %x : tensor<?xf32>
}

// -----
// In f32, erf_inv is a logarithm and a ratio of polynomials.
// RUN: stablehlo-to-linalg
// ARGS: %x = [-1, -0.999, 0.25, 2]
// CHECK: math.log %{{.*}} : f32
// CHECK-NOT: math.
// CHECK: arith.divf
// CHECK-NOT: math.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = chlo.erf_inv %x : tensor<4xf32> -> tensor<4xf32>
  return %y : tensor<4xf32>
}
