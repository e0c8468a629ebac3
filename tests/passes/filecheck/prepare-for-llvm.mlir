// A whole power takes a loop.
// RUN: prepare-for-llvm
// ARGS: %x = [3, -1, -1, 2, 0]; %k = [5, -3, -4, -1, 0]
func.func @main(%x: vector<5xi8>, %k: vector<5xi8>) -> vector<5xi8> {
  %r = math.ipowi %x, %k : vector<5xi8>
  return %r : vector<5xi8>
}
// CHECK: scf.for %i = %c0 to %c8

// -----

// Copies, with and without gaps.
// RUN: prepare-for-llvm
// ARGS: %n = 2
// ARGS: %n = 3
func.func @main(%a: memref<3x4xf32>, %n: index) -> memref<?xf32> {
  %column = memref.subview %a[0, 1] [3, 1] [1, 1] : memref<3x4xf32> to memref<3xf32, strided<[4], offset: 1>>
  %room = memref.alloc() : memref<3xf32>
  memref.copy %column, %room : memref<3xf32, strided<[4], offset: 1>> to memref<3xf32>
  %copy = bufferization.clone %room : memref<3xf32> to memref<3xf32>
  %fewer = memref.realloc %copy(%n) : memref<3xf32> to memref<?xf32>
  return %fewer : memref<?xf32>
}
// CHECK: scf.for
// CHECK: memref.copy %room
// CHECK: arith.minsi
// CHECK: memref.dealloc %copy

// -----

// Buffers that overlap are copied as if all at once.
// RUN: prepare-for-llvm
func.func @main(%a: memref<8xf32>) {
  %early = memref.subview %a[0] [3] [2] : memref<8xf32> to memref<3xf32, strided<[2]>>
  %late = memref.subview %a[2] [3] [2] : memref<8xf32> to memref<3xf32, strided<[2], offset: 2>>
  memref.copy %early, %late : memref<3xf32, strided<[2]>> to memref<3xf32, strided<[2], offset: 2>>
  %front = memref.subview %a[0] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1]>>
  %back = memref.subview %a[1] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1], offset: 1>>
  memref.copy %front, %back : memref<7xf32, strided<[1]>> to memref<7xf32, strided<[1], offset: 1>>
  return
}
// CHECK: %aside = memref.alloc
// CHECK-COUNT-2: scf.for
// CHECK: memref.dealloc %aside
// CHECK: memref.copy %front, %back

// -----

// A buffer is freed once, and not if it is retained.
// RUN: prepare-for-llvm
// ARGS: %owned = True
// ARGS: %owned = False
func.func @main(%owned: i1) -> i1 {
  %a = memref.alloc() : memref<2xf32>
  %b = memref.alloc() : memref<2xf32>
  %true = arith.constant true
  %r = bufferization.dealloc (%a, %a, %b : memref<2xf32>, memref<2xf32>, memref<2xf32>) if (%owned, %true, %owned) retain (%b : memref<2xf32>)
  return %r : i1
}
// CHECK-COUNT-3: memref.dealloc

// -----

// An update that LLVM has no instruction for is tried until no other thread has come between.
// RUN: prepare-for-llvm
func.func @main(%a: memref<f32>, %x: f32, %counts: memref<?xindex>) -> (f32, index) {
  %c2 = arith.constant 2 : index
  %old = memref.atomic_rmw mulf %x, %a[] : (f32, memref<f32>) -> f32
  %count = memref.generic_atomic_rmw %counts[%c2] : memref<?xindex> {
  ^bb0(%current: index):
    %twice = arith.muli %current, %c2 : index
    memref.atomic_yield %twice : index
  }
  return %old, %count : f32, index
}
// CHECK: scf.while
// CHECK: llvm.fmul
// CHECK: llvm.cmpxchg
// CHECK: arith.muli
// CHECK: llvm.cmpxchg

// -----

// A scope gives back its part of the stack.
// RUN: prepare-for-llvm
func.func @main(%x: f32) -> f32 {
  %r = memref.alloca_scope -> f32 {
    %cell = memref.alloca() : memref<f32>
    memref.store %x, %cell[] : memref<f32>
    %y = memref.load %cell[] : memref<f32>
    memref.alloca_scope.return %y : f32
  }
  return %r : f32
}
// CHECK: llvm.intr.stacksave
// CHECK: memref.load
// CHECK-NEXT: llvm.intr.stackrestore

// -----

// A function with a plain copy finds out for itself whether its arguments overlap.
// RUN: prepare-for-llvm
func.func @main(%a: memref<4xf32> {llvm.noalias}, %b: memref<4xf32> {llvm.noalias}) attributes {mlirnb.if_arguments_overlap = @plain} {
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  return
}
func.func private @plain(%a: memref<4xf32>, %b: memref<4xf32>) attributes {mlirnb.as_written} {
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  return
}
// CHECK: @main(%a: memref<4xf32>, %b: memref<4xf32>) {
// CHECK: scf.if
// CHECK-NEXT: call @plain(%a, %b)
// CHECK-NEXT: else
// CHECK-NEXT: memref.copy

// -----

// A script goes, with the module that holds it.
// RUN: prepare-for-llvm
func.func @main() {
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}
// CHECK-NOT: transform
// CHECK: return
// CHECK-NOT: module
