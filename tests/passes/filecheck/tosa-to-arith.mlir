// A constant keeps its data. An unsigned one is signless, and then cast.
// RUN: tosa-to-arith
func.func @main() -> (tensor<2xi32>, tensor<2xui8>) {
  // CHECK:      %plain = arith.constant dense<[1, -2]> : tensor<2xi32>
  %plain = "tosa.const"() <{values = dense<[1, -2]> : tensor<2xi32>}> : () -> tensor<2xi32>
  // CHECK-NEXT: %[[BITS:.+]] = arith.constant dense<[1, -1]> : tensor<2xi8>
  // CHECK-NEXT: %bytes = builtin.unrealized_conversion_cast %[[BITS]] : tensor<2xi8> to tensor<2xui8>
  %bytes = "tosa.const"() <{values = dense<[1, 255]> : tensor<2xui8>}> : () -> tensor<2xui8>
  return %plain, %bytes : tensor<2xi32>, tensor<2xui8>
}

// -----
// A scaling multiplies in 64 bits, adds a half, and shifts.
// RUN: tosa-to-arith
// ARGS: %x = -1001; %by = 1500000000; %shift = 33
func.func @main(%x: i32, %by: i32, %shift: i8) -> i32 {
  %r = tosa.apply_scale %x, %by, %shift {rounding_mode = SINGLE_ROUND} : (i32, i32, i8) -> i32
  return %r : i32
}
// CHECK:      %[[SHIFT:.+]] = arith.extsi %shift : i8 to i64
// CHECK:      %[[HALF:.+]] = arith.shrui
// CHECK-NEXT: %[[PRODUCT:.+]] = arith.muli %{{.+}} : i64
// CHECK-NEXT: %[[SUM:.+]] = arith.addi %[[PRODUCT]], %[[HALF]]
// CHECK-NEXT: %[[SCALED:.+]] = arith.shrsi %[[SUM]], %[[SHIFT]]
// CHECK-NEXT: %r = arith.trunci %[[SCALED]] : i64 to i32

// -----
// For a shift over 31, double rounding adds 2**30 more, with the value's sign.
// RUN: tosa-to-arith
// ARGS: %x = 1; %by = 1073741824; %shift = 32
// ARGS: %x = -2; %by = 1073741824; %shift = 32
// ARGS: %x = -1; %by = 1073741824; %shift = 31
func.func @main(%x: i32, %by: i32, %shift: i8) -> i32 {
  %r = tosa.apply_scale %x, %by, %shift {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
  return %r : i32
}
// CHECK:      %[[IS_LONG:.+]] = arith.cmpi sgt, %{{.+}}, %c31_i64
// CHECK:      %[[AWAY:.+]] = arith.select %{{.+}}, %c1073741824_i64, %c-1073741824_i64
// CHECK:      %[[MORE:.+]] = arith.select %[[IS_LONG]], %[[AWAY]], %c0_i64
// CHECK-NEXT: arith.addi %{{.+}}, %[[MORE]]

// -----
// Only single integers are scaled.
// RUN: tosa-to-arith
!t = tensor<2xi32>
func.func @main(%x: !t, %shift: tensor<2xi8>) {
  // expected-error @below {{apply_scale_to_arith declined: it scales a whole tensor<2xi32>, not one integer}}
  %r = tosa.apply_scale %x, %x, %shift {rounding_mode = SINGLE_ROUND} : (!t, !t, tensor<2xi8>) -> !t
  return
}
