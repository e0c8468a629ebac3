// An op becomes its twin and keeps its flags. An index is an i64, between casts.
// RUN: convert-arith-to-llvm
func.func @main(%n: index, %x: f32, %k: i32) -> (index, f32, i1) {
  %c3 = arith.constant 3 : index
  %sum = arith.addi %n, %c3 overflow<nsw> : index
  %wide = arith.index_cast %k : i32 to index
  %most = arith.maxsi %sum, %wide : index
  %square = arith.mulf %x, %x fastmath<nnan> : f32
  %is_less = arith.cmpf ult, %x, %square : f32
  return %most, %square, %is_less : index, f32, i1
}
// CHECK: %c3 = llvm.mlir.constant(3 : i64) : i64
// CHECK: %[[N:.+]] = builtin.unrealized_conversion_cast %n : index to i64
// CHECK: %sum = llvm.add %[[N]], %c3 overflow<nsw> : i64
// CHECK: %wide = llvm.sext %k : i32 to i64
// CHECK: %most = llvm.intr.smax(%sum, %wide)
// CHECK: builtin.unrealized_conversion_cast %most : i64 to index
// CHECK: llvm.fmul %x, %x {fastmathFlags = #llvm.fastmath<nnan>}
// CHECK: llvm.fcmp "ult" %x, %square

// -----

// A vector of several rows is an array of them, and takes an instruction for each.
// RUN: convert-arith-to-llvm
func.func @main(%x: vector<2x3xi8>, %which: i1) -> vector<2x3xi8> {
  %k = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi8>
  %sum = arith.addi %x, %k : vector<2x3xi8>
  %r = arith.select %which, %sum, %k : vector<2x3xi8>
  return %r : vector<2x3xi8>
}
// CHECK: llvm.mlir.constant({{.*}} : vector<2x3xi8>) : !llvm.array<2 x vector<3xi8>>
// CHECK-COUNT-2: llvm.add {{.*}} : vector<3xi8>
// CHECK-COUNT-2: llvm.select %which

// -----

// Quotients round up and down at the ends of the range too, and a remainder does not trap.
// RUN: convert-arith-to-llvm
// ARGS: %x = [-128, -7, 7, 127, 0, -1]; %y = [3, 2, -2, 2, -5, -128]; %z = [-1, 2, -2, 5, -1, -128]
func.func @main(%x: vector<6xi8>, %y: vector<6xi8>, %z: vector<6xi8>) -> (vector<6xi8>, vector<6xi8>, vector<6xi8>, vector<6xi8>) {
  %up = arith.ceildivsi %x, %y : vector<6xi8>
  %down = arith.floordivsi %x, %y : vector<6xi8>
  %unsigned = arith.ceildivui %x, %y : vector<6xi8>
  %rest = arith.remsi %x, %z : vector<6xi8>
  return %up, %down, %unsigned, %rest : vector<6xi8>, vector<6xi8>, vector<6xi8>, vector<6xi8>
}
// CHECK: %up = llvm.add
// CHECK: %down = llvm.sub
// CHECK: llvm.udiv
// CHECK: %[[SAFE:.+]] = llvm.select
// CHECK-NEXT: %rest = llvm.srem %x, %[[SAFE]]

// -----

// The ops with two results.
// RUN: convert-arith-to-llvm
// ARGS: %x = -3; %y = 9223372036854775807
func.func @main(%x: i64, %y: i64) -> (i64, i1, i64, i64) {
  %sum, %carry = arith.addui_extended %x, %y : i64, i1
  %low, %high = arith.mulsi_extended %x, %y : i64
  return %sum, %carry, %low, %high : i64, i1, i64, i64
}
// CHECK: %carry = llvm.icmp "ult" %sum, %x
// CHECK: llvm.mul {{.*}} : i128

// -----

// A rounding that LLVM's instruction lacks.
// RUN: convert-arith-to-llvm
// ARGS: %x = [1.00048828125, -1.0001, 70000.0, -1e-10]
func.func @main(%x: vector<4xf32>) -> (vector<4xf16>, vector<4xf16>) {
  // expected-remark @below {{lower_to_instruction: LLVM rounds to the nearest, not downward}}
  %down = arith.truncf %x downward : vector<4xf32> to vector<4xf16>
  %away = arith.truncf %x to_nearest_away : vector<4xf32> to vector<4xf16>
  return %down, %away : vector<4xf16>, vector<4xf16>
}
// CHECK: llvm.fptrunc
// CHECK: %down = llvm.select

// -----

// What LLVM has no type for stays.
// RUN: convert-arith-to-llvm
func.func @main(%t: tensor<2xf32>, %x: f8E5M2, %v: vector<[4]xf32>, %huge: vector<5000x2xf32>) {
  // expected-remark @below {{lower_to_instruction: bufferize it first}}
  %0 = arith.negf %t : tensor<2xf32>
  // expected-remark @below {{lower_to_instruction: LLVM has no type for f8E5M2}}
  %1 = arith.negf %x : f8E5M2
  // expected-remark @below {{lower_to_instruction: is not known}}
  %2 = arith.negf %v : vector<[4]xf32>
  // expected-remark @below {{lower_to_instruction: so tile it first}}
  %3 = arith.negf %huge : vector<5000x2xf32>
  return
}
