// LLVM has both.
// RUN: convert-ub-to-llvm
// ARGS: %go = True
func.func @main(%go: i1, %x: index) -> index {
  %unused = ub.poison : index
  %r = arith.select %go, %x, %unused : index
  cf.cond_br %go, ^fine, ^never
^fine:
  return %r : index
^never:
  ub.unreachable
}
// CHECK: %unused = llvm.mlir.poison : i64
// CHECK: llvm.unreachable
