// Intrinsics, and formulas of them. What would lose digits stays for libm.
// RUN: convert-math-to-llvm
// ARGS: %x = 1e-20; %k = -3
func.func @main(%x: f32, %k: i32) -> (f32, i32, f32, f32, i1, f32) {
  %e = math.exp %x : f32
  %zeros = math.ctlz %k : i32
  %root = math.rsqrt %x : f32
  %power = math.fpowi %e, %k : f32, i32
  %is_normal = math.isnormal %x : f32
  %tiny = math.expm1 %x : f32
  return %e, %zeros, %root, %power, %is_normal, %tiny : f32, i32, f32, f32, i1, f32
}
// CHECK: %e = llvm.intr.exp(%x)
// CHECK: "llvm.intr.ctlz"(%k) <{is_zero_poison = false}>
// CHECK: llvm.intr.sqrt(%x)
// CHECK: %root = llvm.fdiv
// CHECK: llvm.intr.pow({{.*}}) : (f64, f64)
// CHECK: %is_normal = llvm.and
// CHECK: math.expm1
