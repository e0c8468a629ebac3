// An unused op goes, then what only it used. So does a loop with no effect, and a load.
// RUN: dce
func.func @main(%x: f32, %m: memref<4xf32>) -> f32 {
  %power = math.exp %x : f32
  %sum = affine.for %i = 0 to 4 iter_args(%total = %power) -> f32 {
    %next = arith.addf %total, %x : f32
    affine.yield %next : f32
  }
  %first = affine.load %m[0] : memref<4xf32>
  %kept = arith.negf %x : f32
  return %kept : f32
}
// CHECK:      func.func @main
// CHECK-NEXT:   %kept = arith.negf %x
// CHECK-NEXT:   return %kept

// -----
// What is used stays, and so does what may have an effect, however deep inside.
// RUN: dce
func.func private @unknown(f32) -> f32
func.func @main(%x: f32, %m: memref<4xf32>) {
  // expected-remark @below {{erase_unused: %power is used by func.call}}
  %power = math.exp %x : f32
  // expected-remark @below {{erase_unused: func.call may have an effect}}
  %unused = call @unknown(%power) : (f32) -> f32
  // expected-remark @below {{erase_unused: affine.store may have an effect}}
  affine.for %i = 0 to 4 {
    affine.store %x, %m[%i] : memref<4xf32>
  }
  // expected-remark @below {{erase_unused: it ends its block}}
  return
}
