// Sizes, conditions and whole loops move if nothing in them can fail. A load stays, as the loop may write it.
// RUN: loop-invariant-code-motion
// ARGS: %n = 0
// ARGS: %n = 3
func.func @main(%n: index, %x: f32, %flag: i1, %m: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c1 {
    %size = memref.dim %m, %c0 : memref<?xf32>
    %last = arith.subi %size, %c1 : index
    %chosen = scf.if %flag -> (f32) {
      %power = math.exp %x : f32
      scf.yield %power : f32
    } else {
      scf.yield %x : f32
    }
    %total = scf.for %j = %c0 to %c4 step %c1 iter_args(%sum = %x) -> (f32) {
      %next = arith.addf %sum, %chosen : f32
      scf.yield %next : f32
    }
    // expected-remark @below {{hoist_invariant: memref.load is not safe to run before the loop: it may touch memory}}
    %old = memref.load %m[%last] : memref<?xf32>
    %new = arith.addf %old, %total : f32
    memref.store %new, %m[%last] : memref<?xf32>
  }
  return
}
// CHECK:      memref.dim
// CHECK:      scf.if
// CHECK:      scf.for %j
// CHECK:      scf.for %i
// CHECK-NEXT:   memref.load
