// An elementwise op runs on vectors along its rows. What a row has left gets a shorter vector.
// RUN: linalg-vectorize{width=4}
!m = memref<3x10xf32>
func.func @main(%x: !m, %out: !m) {
  // expected-remark @below {{vectorize_in_register_tiles: it does not reduce into rows}}
  // expected-remark @below {{vectorize_reduction: it does not reduce}}
  // expected-remark @below {{vectorize_transpose: it does more than rearrange one input}}
  linalg.exp ins(%x : !m) outs(%out : !m)
  return
}
// CHECK:      scf.for %[[ROW:.+]] = %c0 to %c3 step %c1 {
// CHECK-NEXT:   scf.for %[[STEP:.+]] = %c0 to %c2 step %c1 {
// CHECK-NEXT:     %[[AT:.+]] = affine.apply affine_map<(d0) -> (d0 * 4)>(%[[STEP]])
// CHECK-NEXT:     %[[X:.+]] = vector.load %x[%[[ROW]], %[[AT]]] : memref<3x10xf32>, vector<4xf32>
// CHECK-NEXT:     %[[Y:.+]] = math.exp %[[X]] : vector<4xf32>
// CHECK-NEXT:     vector.store %[[Y]], %out[%[[ROW]], %[[AT]]]
// CHECK:        math.exp %{{.+}} : vector<2xf32>
// CHECK:      } {independent}
// CHECK-NOT:  linalg.

// -----
// The rest of a dynamic row is loaded and stored under a mask.
// RUN: linalg-vectorize{width=4}
// ARGS: %x = 7x; %out = 7x
// ARGS: %x = 8x; %out = 8x
!m = memref<?xf32>
func.func @main(%x: !m, %out: !m) {
  linalg.negf ins(%x : !m) outs(%out : !m)
  return
}
// CHECK: cf.assert
// CHECK: %[[MASK:.+]] = vector.create_mask %{{.+}} : vector<4xi1>
// CHECK: vector.maskedload %x[%{{.+}}], %[[MASK]],
// CHECK: vector.maskedstore %out[%{{.+}}], %[[MASK]],

// -----
// By default a vector fills two registers: 16 floats with AVX2.
// RUN: linalg-vectorize
func.func @main(%x: f32, %m: memref<64xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<64xf32>)
  return
}
// CHECK: vector.store %{{.+}} : memref<64xf32>, vector<16xf32>

// -----
// With NEON, two registers hold 8.
// RUN: linalg-vectorize
// TARGET: neon
func.func @main(%x: f32, %m: memref<64xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<64xf32>)
  return
}
// CHECK: vector.store %{{.+}} : memref<64xf32>, vector<8xf32>

// -----
// A matmul keeps two rows in registers through the sum. One load of the right operand serves both.
// RUN: linalg-vectorize{width=4 rows=2}
func.func @main(%a: memref<4x3xf32>, %b: memref<3x8xf32>, %c: memref<4x8xf32>) {
  linalg.matmul ins(%a, %b : memref<4x3xf32>, memref<3x8xf32>) outs(%c : memref<4x8xf32>)
  return
}
// CHECK-COUNT-2: vector.load %c
// CHECK-NEXT:    %[[TOP:.+]], %[[BOTTOM:.+]] = scf.for %{{.+}} = %c0 to %c3 step %c1 iter_args(
// CHECK:           %[[B:.+]] = vector.load %b
// CHECK:           vector.fma %{{.+}}, %[[B]], %{{.+}} : vector<4xf32>
// CHECK-NOT:       {{vector.load|vector.store}}
// CHECK:           vector.fma %{{.+}}, %[[B]], %{{.+}} : vector<4xf32>
// CHECK-NEXT:      scf.yield
// CHECK:         vector.store %[[TOP]], %c
// CHECK:         vector.store %[[BOTTOM]], %c

// -----
// On tensors, the fill before it and the elementwise op after it join its loops, so one buffer does for all three.
// RUN: linalg-vectorize{width=4 rows=1},dce
!t = tensor<2x4xf32>
func.func @main(%a: !t, %b: tensor<4x4xf32>) -> !t {
  %zero = arith.constant 0.0 : f32
  %room = tensor.empty() : !t
  %zeros = linalg.fill ins(%zero : f32) outs(%room : !t) -> !t
  %product = linalg.matmul ins(%a, %b : !t, tensor<4x4xf32>) outs(%zeros : !t) -> !t
  %r = linalg.tanh ins(%product : !t) outs(%room : !t) -> !t
  return %r : !t
}
// CHECK:      %[[OUT:.+]] = memref.alloc
// CHECK-NOT:  {{memref.alloc|vector.store}}
// CHECK:      %[[ZEROS:.+]] = arith.constant dense<0.000000e+00> : vector<4xf32>
// CHECK:      %[[SUM:.+]] = scf.for {{.+}} iter_args(%{{.+}} = %[[ZEROS]])
// CHECK:      %[[R:.+]] = math.tanh %[[SUM]]
// CHECK-NEXT: vector.store %[[R]], %[[OUT]]
// CHECK-NOT:  {{linalg.|vector.store}}

// -----
// Packed factors of 16 bits are summed two at a time.
// RUN: pack-operands{width=4},linalg-vectorize{rows=1}
!out = tensor<12x4xi32>
func.func @main(%a: tensor<12x4xi16>, %b: tensor<4x4xi16>, %c: !out) -> !out {
  %r = linalg.matmul ins(%a, %b : tensor<12x4xi16>, tensor<4x4xi16>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK: scf.for %{{.+}} = %c0 to %c2 step %c1 iter_args
// CHECK:   vector.shape_cast %{{.+}} : vector<8xi16> to vector<4x2xi16>
// CHECK:   vector.contract
// CHECK:     vector<4x2xi32>, vector<2xi32> into vector<4xi32>

// -----
// A sum along the rows keeps a partial sum in each lane, from -0. The elements left over go into a scalar.
// RUN: linalg-vectorize{width=4}
func.func @main(%x: memref<2x10xf32>, %out: memref<2xf32>) {
  // expected-remark @below {{vectorize_in_register_tiles: %x is not contiguous along the output's rows}}
  linalg.reduce {arith.addf} ins(%x : memref<2x10xf32>) outs(%out : memref<2xf32>) dimensions = [1]
  return
}
// CHECK:      %[[ZEROS:.+]] = arith.constant dense<-0.000000e+00> : vector<4xf32>
// CHECK:      %[[PARTS:.+]] = scf.for %{{.+}} = %c0 to %c2 step %c1 iter_args(%{{.+}} = %[[ZEROS]])
// CHECK:        arith.addf %{{.+}} : vector<4xf32>
// CHECK:      %[[REST:.+]] = scf.for %{{.+}} = %c8 to %c10 step %c1 iter_args({{.+}}) -> f32
// CHECK:      %[[SUM:.+]] = vector.reduction <add>, %[[PARTS]], %[[REST]] fastmath<reassoc>
// CHECK-NEXT: memref.store %[[SUM]], %out

// -----
// Where the rows are too short for that, a vector is put together from single loads down a column.
// RUN: linalg-vectorize{width=4}
func.func @main(%x: memref<4x3xi32>, %out: memref<4xi32>) {
  // expected-remark @below {{vectorize_reduction: no reduced loop of 8 iterations or more runs along the rows of all its inputs}}
  linalg.reduce {arith.addi} ins(%x : memref<4x3xi32>) outs(%out : memref<4xi32>) dimensions = [1]
  return
}
// CHECK-COUNT-4: memref.load %x
// CHECK:         arith.addi %{{.+}} : vector<4xi32>
// CHECK-NOT:     vector.reduction

// -----
// A transpose loads a square by its rows, turns it over in two rounds of shuffles, and stores it by its rows.
// RUN: linalg-vectorize{width=4}
func.func @main(%x: memref<4x6xf32>, %out: memref<6x4xf32>) {
  linalg.transpose ins(%x : memref<4x6xf32>) outs(%out : memref<6x4xf32>) permutation = [1, 0]
  return
}
// CHECK-COUNT-4: vector.load %x
// CHECK-COUNT-8: vector.shuffle
// CHECK-COUNT-4: vector.store %{{.+}}, %out
// CHECK-NOT:     {{vector.store|memref.load}}

// -----
// A pad becomes a copy that is stored straight into the middle of the larger buffer.
// RUN: linalg-vectorize{width=4},dce
func.func @main(%x: tensor<4xf32>) -> tensor<7xf32> {
  %one = arith.constant 1.0 : f32
  %r = tensor.pad %x low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %one : f32
  } : tensor<4xf32> to tensor<7xf32>
  return %r : tensor<7xf32>
}
// CHECK:     %[[WHOLE:.+]] = memref.alloc() : memref<7xf32>
// CHECK:     %[[MIDDLE:.+]] = memref.subview %[[WHOLE]][2] [4] [1]
// CHECK:     %[[X:.+]] = vector.load
// CHECK:     vector.store %[[X]], %[[MIDDLE]]
// CHECK-NOT: tensor.pad

// -----
// The op that makes a pad's source does that itself, and needs no copy.
// RUN: linalg-vectorize{width=4},dce
!t = tensor<4xf32>
func.func @main(%x: !t) -> tensor<7xf32> {
  %one = arith.constant 1.0 : f32
  %powers = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  // expected-remark @below {{copy_before_padding: the op that makes %powers can take it along}}
  %r = tensor.pad %powers low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %one : f32
  } : !t to tensor<7xf32>
  return %r : tensor<7xf32>
}
// CHECK:     %[[WHOLE:.+]] = memref.alloc() : memref<7xf32>
// CHECK:     %[[MIDDLE:.+]] = memref.subview %[[WHOLE]][2] [4] [1]
// CHECK:     %[[POWERS:.+]] = math.exp
// CHECK:     vector.store %[[POWERS]], %[[MIDDLE]]
// CHECK-NOT: tensor.pad

// -----
// What has no vector form stays a linalg op.
// RUN: linalg-vectorize
#same = affine_map<(i) -> (i)>
!m = memref<8xi32>
!gaps = memref<8xi32, strided<[2]>>
func.func @main(%x: i32, %m: !m, %short: memref<3xi32>, %gaps: !gaps, %flags: memref<8xi1>, %any: memref<?xi32>,
    %last: memref<i32>, %t: tensor<?xi32>) {
  // expected-remark @below {{vectorize_elementwise: its rows have fewer than 4 elements}}
  linalg.fill ins(%x : i32) outs(%short : memref<3xi32>)
  // expected-remark @below {{vectorize_elementwise: it has no loop}}
  linalg.fill ins(%x : i32) outs(%last : memref<i32>)
  // expected-remark @below {{vectorize_elementwise: %gaps has no contiguous rows}}
  linalg.fill ins(%x : i32) outs(%gaps : !gaps)
  // expected-remark @below {{vectorize_elementwise: vectors of i1 do not lie in memory as its elements do}}
  linalg.copy ins(%flags : memref<8xi1>) outs(%flags : memref<8xi1>)
  // expected-remark @below {{vectorize_elementwise: the unused lanes of a dynamic size could make arith.divsi fail}}
  linalg.div ins(%any, %any : memref<?xi32>, memref<?xi32>) outs(%any : memref<?xi32>)
  // expected-remark @below {{vectorize_elementwise: its body holds a memref.load, which has no vector form}}
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]} outs(%m : !m) {
  ^bb0(%old: i32):
    %y = memref.load %last[] : memref<i32>
    linalg.yield %y : i32
  }
  // expected-remark @below {{vectorize_reduction: its body does not end by combining a term with the output in an associative op}}
  // expected-remark @below {{vectorize_elementwise: it reduces}}
  linalg.reduce {arith.subi} ins(%m : !m) outs(%last : memref<i32>) dimensions = [0]
  // expected-remark @below {{copy_before_padding: it does not pad static sizes with a constant}}
  %r = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  return
}

// -----
// Nor has an op with no iterations, with two outputs, or whose rows no vector can be loaded from or stored to.
// RUN: linalg-vectorize
#same = affine_map<(i) -> (i)>
!m = memref<4x4xf32>
!by_columns = memref<4x4xf32, strided<[1, 4]>>
!any = memref<?x?xf32>
func.func @main(%x: f32, %none: memref<0xf32>, %row: memref<8xf32>, %m: !m, %by_columns: !by_columns, %any: !any) {
  // expected-remark @below {{vectorize_elementwise: it has no iterations}}
  linalg.fill ins(%x : f32) outs(%none : memref<0xf32>)
  // expected-remark @below {{vectorize_elementwise: it must have one output, indexed by plain loops}}
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      outs(%row, %row : memref<8xf32>, memref<8xf32>) {
  ^bb0(%first: f32, %second: f32):
    linalg.yield %x, %x : f32, f32
  }
  // expected-remark @below {{vectorize_in_register_tiles: %by_columns has no contiguous rows}}
  linalg.matmul ins(%m, %m : !m, !m) outs(%by_columns : !by_columns)
  // expected-remark @below {{vectorize_transpose: it does not turn rows into columns, or those are short or dynamic}}
  // expected-remark @below {{vectorize_elementwise: %any is not read in one run along the output's rows}}
  linalg.transpose ins(%any : !any) outs(%any : !any) permutation = [1, 0]
  return
}

// -----
// Vectors must be as wide as the panels that an operand is packed in.
// RUN: pack-operands{width=4},linalg-vectorize{width=8}
!out = tensor<12x8xi32>
func.func @main(%a: tensor<12x2xi16>, %b: tensor<2x8xi16>, %c: !out) -> !out {
  // expected-remark @below {{vectorize_in_register_tiles: an operand is packed in panels of 4, which the vectors must match}}
  %r = linalg.matmul ins(%a, %b : tensor<12x2xi16>, tensor<2x8xi16>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK: %r = linalg.generic

// -----
// The options have limits.
// RUN: linalg-vectorize{width=512}
// expected-error {{linalg-vectorize takes a width of up to 256, and up to 32 rows}}
module {}
