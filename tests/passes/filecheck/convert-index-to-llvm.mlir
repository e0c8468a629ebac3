// Each op becomes what its twin in arith would.
// RUN: convert-index-to-llvm
// ARGS: %n = -7
func.func @main(%n: index) -> (index, index, i1, i8) {
  %two = index.constant 2
  %bits = index.sizeof
  %product = index.mul %n, %bits
  %half = index.floordivs %n, %two
  %rest = index.rems %product, %n
  %is_less = index.cmp ult(%half, %two)
  %byte = index.castu %product : index to i8
  %kept = arith.addi %half, %half : index
  return %kept, %rest, %is_less, %byte : index, index, i1, i8
}
// CHECK: %bits = llvm.mlir.constant(64 : i64)
// CHECK: %product = llvm.mul
// CHECK: llvm.sdiv
// CHECK: %rest = llvm.srem
// CHECK: llvm.icmp "ult" %half, %two
// CHECK: llvm.trunc %product : i64 to i8
// CHECK: arith.addi
