// An access is arithmetic on the aligned pointer. Only what the type does not say is read from the descriptor.
// RUN: finalize-memref-to-llvm
// ARGS: %i = 1; %j = 2
func.func @main(%a: memref<?x4xf32>, %i: index, %j: index) {
  %x = memref.load %a[%i, %j] : memref<?x4xf32>
  memref.prefetch %a[%j, %i], write, locality<3>, data : memref<?x4xf32>
  memref.store %x, %a[%j, %i] : memref<?x4xf32>
  return
}
// CHECK: %[[START:.+]] = llvm.extractvalue %{{.+}}[1]
// CHECK-NEXT: %[[FOUR:.+]] = llvm.mlir.constant(4 : i64)
// CHECK-NEXT: %[[ROWS:.+]] = llvm.mul %{{.+}}, %[[FOUR]]
// CHECK-NEXT: %[[AT:.+]] = llvm.add %[[ROWS]]
// CHECK-NEXT: %address = llvm.getelementptr %[[START]][%[[AT]]]
// CHECK-NEXT: %x = llvm.load %address
// CHECK: llvm.store %x

// -----

// Allocations, with any size and alignment.
// RUN: finalize-memref-to-llvm
// ARGS: %a = 3x5
// ARGS: %a = 0x5
func.func @main(%a: memref<?x5xi16>, %b: memref<i16>) -> (memref<?x5xi16>, index) {
  %c0 = arith.constant 0 : index
  %c256 = arith.constant 256 : index
  %n = memref.dim %a, %c0 : memref<?x5xi16>
  %stack = memref.alloca(%n) : memref<?x5xi16>
  %gaps = memref.alloc(%n) : memref<?x5xi16, strided<[16, 2], offset: 3>>
  %heap = memref.alloc(%n) {alignment = 256} : memref<?x5xi16>
  memref.copy %a, %stack : memref<?x5xi16> to memref<?x5xi16>
  // expected-remark @below {{copy_by_memmove: gaps may have gaps}}
  memref.copy %stack, %gaps : memref<?x5xi16> to memref<?x5xi16, strided<[16, 2], offset: 3>>
  memref.copy %gaps, %heap : memref<?x5xi16, strided<[16, 2], offset: 3>> to memref<?x5xi16>
  memref.dealloc %gaps : memref<?x5xi16, strided<[16, 2], offset: 3>>
  %one = memref.alloc() {alignment = 256} : memref<i16>
  %address = memref.extract_aligned_pointer_as_index %one : memref<i16> -> index
  %off = arith.remui %address, %c256 : index
  return %heap, %off : memref<?x5xi16>, index
}
// CHECK: llvm.alloca
// CHECK: llvm.call @malloc
// CHECK: %aligned{{.*}} = llvm.getelementptr %allocated{{.*}}, i8
// CHECK: llvm.intr.memmove
// CHECK-COUNT-2: llvm.call @memrefCopy
// CHECK: llvm.call @free

// -----

// Globals of every kind.
// RUN: finalize-memref-to-llvm
memref.global "private" constant @table : memref<2x2xindex> = dense<[[1, 2], [3, -4]]> {alignment = 64}
memref.global "private" @flag : memref<i1> = dense<true>
memref.global @room : memref<3xf16> = uninitialized
memref.global "private" constant @nothing : memref<0x2xf32> = dense<>
func.func @main() -> (memref<2x2xindex>, i1, memref<0x2xf32>) {
  %table = memref.get_global @table : memref<2x2xindex>
  %flag = memref.get_global @flag : memref<i1>
  %nothing = memref.get_global @nothing : memref<0x2xf32>
  %x = memref.load %flag[] : memref<i1>
  return %table, %x, %nothing : memref<2x2xindex>, i1, memref<0x2xf32>
}
// CHECK: llvm.mlir.global private constant @table({{.*}} : tensor<2x2xi64>) {{.*}}alignment = 64{{.*}} : !llvm.array<2 x array<2 x i64>>
// CHECK: llvm.mlir.global private @flag(true)
// CHECK: llvm.mlir.global external @room()
// CHECK: llvm.mlir.addressof @table

// -----

// Views of views, with sizes that are not known.
// RUN: finalize-memref-to-llvm
// ARGS: %a = 6x8; %n = 2; %m = 4
// ARGS: %a = 6x8; %n = 3; %m = 1
func.func @main(%a: memref<?x8xf32>, %n: index, %m: index) -> (memref<?xf32, strided<[?], offset: ?>>, memref<?x2x?xf32, strided<[1, 8, 16], offset: ?>>, index) {
  %c1 = arith.constant 1 : index
  %part = memref.subview %a[%c1, %n] [4, %m] [1, 1] : memref<?x8xf32> to memref<4x?xf32, strided<[8, 1], offset: ?>>
  %split = memref.expand_shape %part [[0, 1], [2]] output_shape [2, 2, %m] : memref<4x?xf32, strided<[8, 1], offset: ?>> into memref<2x2x?xf32, strided<[16, 8, 1], offset: ?>>
  %loose = memref.cast %split : memref<2x2x?xf32, strided<[16, 8, 1], offset: ?>> to memref<?x2x?xf32, strided<[16, 8, 1], offset: ?>>
  %turned = memref.transpose %loose (i, j, k) -> (k, j, i) : memref<?x2x?xf32, strided<[16, 8, 1], offset: ?>> to memref<?x2x?xf32, strided<[1, 8, 16], offset: ?>>
  %column = memref.subview %a[0, %m] [%n, %c1] [2, %n] : memref<?x8xf32> to memref<?x?xf32, strided<[16, ?], offset: ?>>
  %flat = memref.collapse_shape %column [[0, 1]] : memref<?x?xf32, strided<[16, ?], offset: ?>> into memref<?xf32, strided<[?], offset: ?>>
  %which = arith.subi %n, %c1 : index
  %size = memref.dim %turned, %which : memref<?x2x?xf32, strided<[1, 8, 16], offset: ?>>
  return %flat, %turned, %size : memref<?xf32, strided<[?], offset: ?>>, memref<?x2x?xf32, strided<[1, 8, 16], offset: ?>>, index
}
// CHECK-NOT: = memref.
// CHECK: %size{{.*}} = llvm.select
// CHECK-NOT: = memref.

// -----

// Views that change the rank, the elements or the memory space.
// RUN: finalize-memref-to-llvm
// ARGS: %shape = [2, 6]
func.func @main(%bytes: memref<32xi8>, %a: memref<3x4xf32>, %shape: memref<2xi32>) -> (memref<?xi16>, memref<?x?xf32>, memref<2xf32, strided<[5], offset: ?>>, index, f32) {
  %c2 = arith.constant 2 : index
  %halves = memref.view %bytes[%c2][%c2] : memref<32xi8> to memref<?xi16>
  %same = memref.assume_alignment %a, 4 : memref<3x4xf32>
  %any = memref.cast %same : memref<3x4xf32> to memref<*xf32>
  %rank = memref.rank %any : memref<*xf32>
  %reshaped = memref.reshape %any(%shape) : (memref<*xf32>, memref<2xi32>) -> memref<?x?xf32>
  %back = memref.cast %any : memref<*xf32> to memref<3x?xf32>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %back : memref<3x?xf32> -> memref<f32>, index, index, index, index, index
  %diagonal = memref.reinterpret_cast %base to offset: [%strides#0], sizes: [2], strides: [5] : memref<f32> to memref<2xf32, strided<[5], offset: ?>>
  %shared = memref.memory_space_cast %a : memref<3x4xf32> to memref<3x4xf32, 1>
  %x = memref.load %shared[%c2, %c2] : memref<3x4xf32, 1>
  return %halves, %reshaped, %diagonal, %rank, %x : memref<?xi16>, memref<?x?xf32>, memref<2xf32, strided<[5], offset: ?>>, index, f32
}
// CHECK: %any = llvm.insertvalue {{.*}} : !llvm.struct<(i64, ptr)>
// CHECK: llvm.addrspacecast {{.*}} to !llvm.ptr<1>

// -----

// LLVM has most atomic updates.
// RUN: finalize-memref-to-llvm
func.func @main(%a: memref<f32>, %x: f32) -> f32 {
  %old = memref.atomic_rmw maximumf %x, %a[] : (f32, memref<f32>) -> f32
  // expected-remark @below {{lower_atomic_update: LLVM has no atomic mulf}}
  %older = memref.atomic_rmw mulf %x, %a[] : (f32, memref<f32>) -> f32
  return %old : f32
}
// CHECK: %old = llvm.atomicrmw fmaximum %{{.+}}, %x acq_rel

// -----

// A descriptor cannot say everything that a type can.
// RUN: finalize-memref-to-llvm
func.func @main() {
  // expected-remark @below {{lower_alloc: has another layout}}
  %tiled = memref.alloc() : memref<4xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
  // expected-remark @below {{lower_alloc: is no number}}
  %named = memref.alloc() : memref<4xf32, "fast">
  // expected-remark @below {{lower_alloc: a negative offset or stride}}
  %backwards = memref.alloc() : memref<4xf32, strided<[-1], offset: 3>>
  return
}
