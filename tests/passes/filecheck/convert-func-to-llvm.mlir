// A memref is passed field by field, and two results are one struct.
// RUN: convert-func-to-llvm
func.func private @first(%row: memref<?xf32>, %n: index) -> (f32, index) {
  %c0 = arith.constant 0 : index
  %x = memref.load %row[%c0] : memref<?xf32>
  return %x, %n : f32, index
}
func.func @main(%a: memref<?xf32>, %n: index) -> f32 {
  %r:2 = call @first(%a, %n) : (memref<?xf32>, index) -> (f32, index)
  return %r#0 : f32
}
// CHECK: llvm.func @first(%row.allocated: !llvm.ptr, %row.aligned: !llvm.ptr, %row.offset: i64, %row.size0: i64, %row.stride0: i64, %n: i64) -> !llvm.struct<(f32, i64)>
// CHECK-SAME: mlirnb.function_type = (memref<?xf32>, index) -> (f32, index)
// CHECK: llvm.call @first({{.*}}) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, i64) -> !llvm.struct<(f32, i64)>

// -----

// C's form of a function takes pointers to descriptors, and stores a struct where it is told to.
// RUN: convert-func-to-llvm
func.func private @elsewhere(memref<2xf32>) -> memref<2xf32> attributes {llvm.emit_c_interface}
func.func @main(%a: memref<2xf32>, %x: f32) -> memref<2xf32> attributes {llvm.emit_c_interface} {
  return %a : memref<2xf32>
}
// CHECK: llvm.func private @elsewhere
// CHECK: llvm.call @_mlir_ciface_elsewhere
// CHECK: llvm.func @_mlir_ciface_elsewhere(!llvm.ptr, !llvm.ptr)
// CHECK: llvm.func @_mlir_ciface_main(%[[RESULT:.+]]: !llvm.ptr, %{{.+}}: !llvm.ptr, %{{.+}}: f32)
// CHECK: llvm.store %{{.+}}, %[[RESULT]]

// -----

// An unranked result's descriptor travels by way of the heap.
// RUN: convert-func-to-llvm
func.func private @forget(%a: memref<2x3xf32>) -> memref<*xf32> {
  %any = memref.cast %a : memref<2x3xf32> to memref<*xf32>
  return %any : memref<*xf32>
}
func.func @main(%a: memref<2x3xf32>) -> index {
  %any = call @forget(%a) : (memref<2x3xf32>) -> memref<*xf32>
  %c1 = arith.constant 1 : index
  %size = memref.dim %any, %c1 : memref<*xf32>
  return %size : index
}
// CHECK: llvm.call @malloc
// CHECK: llvm.call @forget
// CHECK: llvm.alloca
// CHECK: llvm.call @free

// -----

// A function as a value is its address.
// RUN: convert-func-to-llvm,reconcile-unrealized-casts
func.func private @negate(%x: f32) -> f32 {
  %r = arith.negf %x : f32
  return %r : f32
}
func.func @main(%x: f32) -> f32 {
  %f = func.constant @negate : (f32) -> f32
  %r = func.call_indirect %f(%x) : (f32) -> f32
  return %r : f32
}
// CHECK: %f = llvm.mlir.addressof @negate
// CHECK-NEXT: llvm.call %f(%x)

// -----

// A function on tensors stays.
// RUN: convert-func-to-llvm
// expected-remark @below {{lower_function: bufferize it first}}
func.func @main(%t: tensor<2xf32>) {
  return
}
