// Blocks get the new types along with the branches.
// RUN: convert-cf-to-llvm
// ARGS: %k = 1
// ARGS: %k = 4
func.func @main(%k: i32, %n: index, %buffer: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.switch %k : i32, [default: ^read(%c0, %buffer : index, memref<?xf32>), 4: ^test]
^test:
  %is_long = arith.cmpi sgt, %n, %c1 : index
  cf.cond_br %is_long, ^second, ^read(%c0, %buffer : index, memref<?xf32>)
^second:
  cf.br ^read(%c1, %buffer : index, memref<?xf32>)
^read(%i: index, %from: memref<?xf32>):
  %x = memref.load %from[%i] : memref<?xf32>
  return %x : f32
}
// CHECK: llvm.switch %k
// CHECK: llvm.cond_br %is_long
// CHECK: llvm.br ^read
// CHECK: ^read(%i: i64, %from: !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>):

// -----

// An assertion prints its message and aborts. Equal messages share a global.
// RUN: convert-cf-to-llvm
// ARGS: %a = True; %b = True
func.func @main(%a: i1, %b: i1) -> i1 {
  cf.assert %a, "no"
  cf.assert %b, "no"
  cf.assert %b, "b"
  return %a : i1
}
// CHECK: llvm.mlir.global private constant @assert_msg(dense<[110, 111, 0]>
// CHECK: llvm.mlir.global private constant @assert_msg_1(dense<[98, 0]>
// CHECK: llvm.cond_br %a, ^holds, ^failed
// CHECK: llvm.cond_br %b, ^holds_1, ^failed_1
// CHECK: ^failed_1:
// CHECK-NEXT: llvm.mlir.addressof @assert_msg :
// CHECK-NEXT: llvm.call @puts
// CHECK-NEXT: llvm.call @abort
// CHECK-NEXT: llvm.unreachable

// -----

// An assertion needs room for blocks, and the C library's functions.
// RUN: convert-cf-to-llvm
func.func @main(%a: i1) {
  scf.if %a {
    // expected-remark @below {{lower_assertions: must stay a single block}}
    cf.assert %a, "no"
  }
  // expected-remark @below {{lower_assertions: the program defines something of that name}}
  cf.assert %a, "no"
  return
}
func.func @abort() {
  return
}
