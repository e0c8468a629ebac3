// Whatever only moves lanes becomes shuffles of rows.
// RUN: convert-vector-to-llvm
func.func @main(%x: vector<3x4xf32>, %y: vector<2xf32>, %z: vector<f32>) -> (vector<4x3xf32>, vector<12xf32>, vector<3x4xf32>, vector<2x2xf32>, vector<3xf32>, vector<3x2xf32>, vector<2x2xf32>) {
  %turned = vector.transpose %x, [1, 0] : vector<3x4xf32> to vector<4x3xf32>
  %flat = vector.shape_cast %x : vector<3x4xf32> to vector<12xf32>
  %patched = vector.insert_strided_slice %y, %x {offsets = [1, 1], strides = [1]} : vector<2xf32> into vector<3x4xf32>
  %corner = vector.extract_strided_slice %x {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]} : vector<3x4xf32> to vector<2x2xf32>
  %mixed = vector.shuffle %y, %y [3, 0, 1] : vector<2xf32>, vector<2xf32>
  %even, %odd = vector.deinterleave %x : vector<3x4xf32> -> vector<3x2xf32>
  %swapped = vector.interleave %odd, %even : vector<3x2xf32> -> vector<3x4xf32>
  %all = vector.broadcast %z : vector<f32> to vector<2x2xf32>
  %sum = vector.fma %patched, %swapped, %x : vector<3x4xf32>
  return %turned, %flat, %sum, %corner, %mixed, %odd, %all : vector<4x3xf32>, vector<12xf32>, vector<3x4xf32>, vector<2x2xf32>, vector<3xf32>, vector<3x2xf32>, vector<2x2xf32>
}
// CHECK-NOT: = vector.
// CHECK: %mixed = llvm.shufflevector %y, %y [3, 0, 1]
// CHECK-COUNT-3: llvm.intr.fma

// -----

// Rows and lanes, at positions that are known or not.
// RUN: convert-vector-to-llvm
// ARGS: %i = 1; %j = 2
// ARGS: %i = 0; %j = 0
func.func @main(%x: vector<2x3xi32>, %k: i32, %i: index, %j: index) -> (vector<2x3xi32>, vector<2x2xi32>, vector<2x6xi16>, vector<3xindex>, vector<2x3xi1>, vector<2x3xi1>) {
  %one = vector.extract %x[%i, %j] : i32 from vector<2x3xi32>
  %row = vector.broadcast %one : i32 to vector<3xi32>
  %new_row = vector.insert %row, %x[1] : vector<3xi32> into vector<2x3xi32>
  %new = vector.insert %k, %new_row[%i, 1] : i32 into vector<2x3xi32>
  %all:6 = vector.to_elements %x : vector<2x3xi32>
  %some = vector.from_elements %all#5, %k, %all#1, %all#3 : vector<2x2xi32>
  %halves = vector.bitcast %x : vector<2x3xi32> to vector<2x6xi16>
  %steps = vector.step : vector<3xindex>
  %mask = vector.create_mask %i, %j : vector<2x3xi1>
  %fixed = vector.constant_mask [1, 2] : vector<2x3xi1>
  return %new, %some, %halves, %steps, %mask, %fixed : vector<2x3xi32>, vector<2x2xi32>, vector<2x6xi16>, vector<3xindex>, vector<2x3xi1>, vector<2x3xi1>
}
// CHECK: llvm.select
// CHECK: %one = llvm.extractelement
// CHECK: %row = llvm.shufflevector {{.*}} [0, 0, 0]
// CHECK: %steps = llvm.mlir.constant(dense<[0, 1, 2]> : vector<3xi64>)
// CHECK: llvm.icmp "slt"

// -----

// A float sum starts from its first operand, and any other reduction takes that in afterwards.
// RUN: convert-vector-to-llvm
// ARGS: %x = [-0.0, -0.0, -0.0]
// ARGS: %x = [1.0, nan, -2.0]
func.func @main(%x: vector<3xf32>, %k: vector<5xi8>, %start: i8) -> (f32, f32, i8) {
  %sum = vector.reduction <add>, %x : vector<3xf32> into f32
  %least = vector.reduction <minnumf>, %x : vector<3xf32> into f32
  %most = vector.reduction <maxui>, %k, %start : vector<5xi8> into i8
  return %sum, %least, %most : f32, f32, i8
}
// CHECK: llvm.mlir.constant(-0.000000e+00 : f32)
// CHECK-NEXT: llvm.intr.vector.reduce.fadd
// CHECK: llvm.intr.vector.reduce.fmin(%x)
// CHECK: llvm.intr.vector.reduce.umax
// CHECK-NEXT: llvm.intr.umax

// -----

// A row is loaded whole if its elements follow each other, and gathered if not.
// RUN: convert-vector-to-llvm
// ARGS: %a = 4x5; %i = 1; %lanes = [3, 0, 2]
func.func @main(%a: memref<?x?xf32>, %i: index, %mask: vector<3xi1>, %lanes: vector<3xi32>, %pad: f32) -> (vector<3xf32>, vector<3xf32>) {
  %block = vector.load %a[%i, %i] : memref<?x?xf32>, vector<2x3xf32>
  %column = vector.transfer_read %a[%i, %i], %pad, %mask {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : memref<?x?xf32>, vector<3xf32>
  %row = vector.maskedload %a[%i, %i], %mask, %column : memref<?x?xf32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  %picked = vector.gather %a[%i, %i] [%lanes], %mask, %row : memref<?x?xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  %spread = vector.expandload %a[%i, %i], %mask, %column : memref<?x?xf32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  %c0 = arith.constant 0 : index
  vector.store %block, %a[%c0, %c0] : memref<?x?xf32>, vector<2x3xf32>
  vector.maskedstore %a[%i, %i], %mask, %column : memref<?x?xf32>, vector<3xi1>, vector<3xf32>
  vector.scatter %a[%c0, %i] [%lanes], %mask, %spread : memref<?x?xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32>
  vector.compressstore %a[%i, %c0], %mask, %picked : memref<?x?xf32>, vector<3xi1>, vector<3xf32>
  return %picked, %spread : vector<3xf32>, vector<3xf32>
}
// CHECK-COUNT-2: llvm.load {{.*}} {alignment = 4 : i64} : !llvm.ptr -> vector<3xf32>
// CHECK: %column = llvm.intr.masked.gather
// CHECK: %row = llvm.intr.masked.load
// CHECK: %picked = llvm.intr.masked.gather
// CHECK: llvm.intr.masked.expandload
// CHECK-COUNT-2: llvm.store
// CHECK: llvm.intr.masked.store
// CHECK: llvm.intr.masked.scatter
// CHECK: llvm.intr.masked.compressstore

// -----

// An i1 takes a byte in a buffer, but a bit in a vector.
// RUN: convert-vector-to-llvm
func.func @main(%a: memref<9xi1>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %bits = vector.load %a[%c0] : memref<9xi1>, vector<8xi1>
  vector.store %bits, %a[%c1] : memref<9xi1>, vector<8xi1>
  return
}
// CHECK: llvm.intr.masked.gather
// CHECK: llvm.intr.masked.scatter

// -----

// A buffer of vectors.
// RUN: convert-vector-to-llvm
func.func @main(%a: memref<2x4xf32>) -> vector<2x4xf32> {
  %whole = vector.type_cast %a : memref<2x4xf32> to memref<vector<2x4xf32>>
  %x = vector.load %whole[] : memref<vector<2x4xf32>>, vector<2x4xf32>
  return %x : vector<2x4xf32>
}
// CHECK: llvm.load {{.*}} -> !llvm.array<2 x vector<4xf32>>

// -----

// Printing calls the runner's library, and uses a declaration that is there.
// RUN: convert-vector-to-llvm
func.func private @printNewline()
func.func @main(%x: vector<2xf16>, %n: index) {
  vector.print %x : vector<2xf16>
  vector.print %n : index punctuation <comma>
  vector.print str "hi\n"
  return
}
// CHECK: llvm.call @printOpen()
// CHECK: llvm.call @printF16({{.*}}) : (i16)
// CHECK: llvm.call @printClose()
// CHECK-NEXT: {{^ *(func.)?}}call @printNewline()
// CHECK: llvm.call @printU64
// CHECK-NEXT: llvm.call @printComma()
// CHECK: llvm.call @printString

// -----

// What expand-vector-ops is for stays.
// RUN: convert-vector-to-llvm
func.func @main(%a: memref<?xf32>, %i: index, %pad: f32, %odd: memref<2x3xf32>) {
  // expected-remark @below {{lower_read: may be out of bounds}}
  %x = vector.transfer_read %a[%i], %pad : memref<?xf32>, vector<4xf32>
  // expected-remark @below {{lower_retyping: LLVM pads or packs the rows}}
  %whole = vector.type_cast %odd : memref<2x3xf32> to memref<vector<2x3xf32>>
  return
}
