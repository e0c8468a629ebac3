// A transfer gets a mask for what lies past the end, and is put in order.
// RUN: expand-vector-ops
// ARGS: %a = 3x4; %i = 1
// ARGS: %a = 0x4; %i = 0
// ARGS: %a = 3x4; %i = 4
func.func @main(%a: memref<?x?xf32>, %i: index, %pad: f32, %mask: vector<3x4xi1>) -> vector<4x2x3xf32> {
  %x = vector.mask %mask {
    vector.transfer_read %a[%i, %i], %pad {in_bounds = [false, true, false], permutation_map = affine_map<(i, j) -> (j, 0, i)>} : memref<?x?xf32>, vector<4x2x3xf32>
  } : vector<3x4xi1> -> vector<4x2x3xf32>
  %y = vector.extract %x[1] : vector<2x3xf32> from vector<4x2x3xf32>
  vector.transfer_write %y, %a[%i, %i] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x3xf32>, memref<?x?xf32>
  return %x : vector<4x2x3xf32>
}
// CHECK: vector.create_mask
// CHECK: vector.transfer_read {{.*}} {in_bounds = [true, true]} : memref<?x?xf32>, vector<3x4xf32>
// CHECK: vector.transfer_write {{.*}} {in_bounds = [true, true]} : vector<3x2xf32>

// -----

// A transfer of one element is a load or a store.
// RUN: expand-vector-ops
// ARGS: %i = 1; %mask = [True]
// ARGS: %i = 9; %mask = [False]
func.func @main(%a: memref<3xi32>, %cell: memref<i32>, %i: index, %pad: i32, %mask: vector<1xi1>, %new: vector<i32>) -> (vector<4xi32>, vector<i32>) {
  %same = vector.transfer_read %a[%i], %pad, %mask {in_bounds = [true], permutation_map = affine_map<(i) -> (0)>} : memref<3xi32>, vector<4xi32>
  %old = vector.transfer_read %cell[], %pad : memref<i32>, vector<i32>
  vector.transfer_write %new, %cell[] : vector<i32>, memref<i32>
  return %same, %old : vector<4xi32>, vector<i32>
}
// CHECK: scf.if
// CHECK-NEXT: memref.load %a[%i]
// CHECK: memref.load %cell[]
// CHECK: memref.store %{{.+}}, %cell[]

// -----

// Lanes that are masked off get a number without effect, and a sum of nothing is +0.0.
// RUN: expand-vector-ops
// ARGS: %few = [False, False, False]
// ARGS: %few = [True, False, True]
func.func @main(%x: vector<3xf32>, %k: vector<2x3xi32>, %start: vector<2xi32>, %few: vector<3xi1>, %mask: vector<2x3xi1>) -> (f32, vector<2xi32>, vector<3xf32>) {
  %sum = vector.mask %few { vector.reduction <add>, %x : vector<3xf32> into f32 } : vector<3xi1> -> f32
  %least = vector.mask %mask { vector.multi_reduction <minsi>, %k, %start [1] : vector<2x3xi32> to vector<2xi32> } : vector<2x3xi1> -> vector<2xi32>
  %zeros = arith.constant dense<0.0> : vector<3xf32>
  %chosen = vector.mask %few, %zeros { vector.yield %x : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  return %sum, %least, %chosen : f32, vector<2xi32>, vector<3xf32>
}
// CHECK: arith.select %few, %x
// CHECK: dense<2147483647>
// CHECK-COUNT-2: vector.reduction <minsi>
// CHECK: %chosen = arith.select %few, %x, %zeros

// -----

// A plain contraction becomes multiplies and adds of rows, and any other a reduction.
// RUN: expand-vector-ops
#matmul = {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
#dot = {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"], kind = #vector.kind<maxsi>}
func.func @main(%a: vector<2x3xi8>, %b: vector<4x3xi8>, %c: vector<2x4xi32>, %mask: vector<2x4x3xi1>, %v: vector<3xi32>, %k: i32) -> (vector<2x4xi32>, i32) {
  %plain = vector.contract #matmul %a, %b, %c : vector<2x3xi8>, vector<4x3xi8> into vector<2x4xi32>
  %masked = vector.mask %mask { vector.contract #matmul %a, %b, %plain : vector<2x3xi8>, vector<4x3xi8> into vector<2x4xi32> } : vector<2x4x3xi1> -> vector<2x4xi32>
  %most = vector.contract #dot %v, %v, %k : vector<3xi32>, vector<3xi32> into i32
  return %masked, %most : vector<2x4xi32>, i32
}
// CHECK-COUNT-6: arith.muli {{.*}} : vector<4xi32>
// CHECK: arith.muli {{.*}} : vector<3x2x4xi32>
// CHECK: vector.reduction <maxsi>

// -----

// Outer products and scans.
// RUN: expand-vector-ops
func.func @main(%x: vector<2xf32>, %y: vector<3xf32>, %total: vector<2x3xf32>, %mask: vector<2x3xi1>) -> (vector<2x3xf32>, vector<2x3xf32>, vector<2xf32>, vector<2x3xf32>) {
  %sum = vector.mask %mask { vector.outerproduct %x, %y, %total : vector<2xf32>, vector<3xf32> } : vector<2x3xi1> -> vector<2x3xf32>
  %before, %last = vector.scan <mul>, %total, %x {inclusive = false, reduction_dim = 1} : vector<2x3xf32>, vector<2xf32>
  %upto, %all = vector.scan <add>, %total, %y {inclusive = true, reduction_dim = 0} : vector<2x3xf32>, vector<3xf32>
  return %sum, %before, %last, %upto : vector<2x3xf32>, vector<2x3xf32>, vector<2xf32>, vector<2x3xf32>
}
// CHECK: vector.fma
// CHECK-COUNT-2: arith.mulf {{.*}} : vector<2x1xf32>
// CHECK: arith.addf {{.*}} : vector<1x3xf32>

// -----

// A buffer that is seen as one vector is accessed as the numbers that it holds.
// RUN: expand-vector-ops
func.func @main(%a: memref<2x3xi32>) {
  %whole = vector.type_cast %a : memref<2x3xi32> to memref<vector<2x3xi32>>
  %x = memref.load %whole[] : memref<vector<2x3xi32>>
  %twice = arith.addi %x, %x : vector<2x3xi32>
  memref.store %twice, %whole[] : memref<vector<2x3xi32>>
  return
}
// CHECK-NOT: type_cast
// CHECK: vector.load %a[%c0, %c0]
// CHECK: vector.store %twice, %a[%c0, %c0]
