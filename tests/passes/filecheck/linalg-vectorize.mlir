// An elementwise op runs on vectors along its rows. What a row has left gets a shorter vector.
// RUN: linalg-vectorize{width=4}
!m = memref<3x10xf32>
func.func @main(%x: !m, %out: !m) {
  // expected-remark @below {{tile_into_register_tiles: it does not reduce into rows}}
  // expected-remark @below {{tile_reduction: it does not reduce}}
  // expected-remark @below {{tile_into_squares: it does more than rearrange one input}}
  linalg.exp ins(%x : !m) outs(%out : !m)
  return
}
// CHECK:      scf.for %{{.+}} = %c0 to %c3 step %c1 {
// CHECK:        scf.for %[[AT:.+]] = %c0 to %c8 step %c4 {
// CHECK:          %[[X:.+]] = vector.transfer_read {{.+}} vector<4xf32>
// CHECK-NEXT:     %[[Y:.+]] = math.exp %[[X]] : vector<4xf32>
// CHECK-NEXT:     vector.transfer_write %[[Y]],
// CHECK:        math.exp %{{.+}} : vector<2xf32>
// CHECK:      } {independent}
// CHECK-NOT:  linalg.

// -----
// A rest that is no power of two gets the next one, and a mask. Its unused lanes must not make a division fail.
// RUN: linalg-vectorize{width=8}
!t = tensor<5xi32>
func.func @main(%x: !t) -> !t {
  %divisors = arith.constant dense<[1, 2, 3, 4, 5]> : !t
  %room = tensor.empty() : !t
  %r = linalg.div ins(%x, %divisors : !t, !t) outs(%room : !t) -> !t
  return %r : !t
}
// CHECK:      %[[MASK:.+]] = vector.constant_mask [5] : vector<8xi1>
// CHECK:      %[[READ:.+]] = vector.transfer_read %divisors[%c0], %{{.+}}, %[[MASK]]
// CHECK:      %[[SAFE:.+]] = arith.select %[[MASK]], %[[READ]],
// CHECK-NEXT: %[[Q:.+]] = arith.divsi %{{.+}}, %[[SAFE]] : vector<8xi32>
// CHECK-NEXT: vector.transfer_write %[[Q]], %room[%c0], %[[MASK]]

// -----
// An op writes into an input that nothing else needs, and into an empty tensor where its output would be copied.
// RUN: linalg-vectorize{width=4}
!t = tensor<8xf32>
func.func @main(%x: !t) -> !t {
  %powers = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  %room = tensor.empty() : !t
  %r = linalg.mul ins(%powers, %x : !t, !t) outs(%room : !t) -> !t
  return %r : !t
}
// CHECK:     %[[EMPTY:.+]] = tensor.empty()
// CHECK:     %powers = scf.for {{.+}} = %[[EMPTY]])
// CHECK:     %r = scf.for {{.+}} = %powers)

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
// CHECK: vector.transfer_read {{.+}}, %[[MASK]]
// CHECK: vector.transfer_write {{.+}}, %[[MASK]]

// -----
// By default a vector fills two registers: 16 floats with AVX2.
// RUN: linalg-vectorize
func.func @main(%x: f32, %m: memref<64xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<64xf32>)
  return
}
// CHECK: vector.transfer_write {{.+}} : vector<16xf32>

// -----
// With NEON, two registers hold 8.
// RUN: linalg-vectorize{target=neon}
func.func @main(%x: f32, %m: memref<64xf32>) {
  linalg.fill ins(%x : f32) outs(%m : memref<64xf32>)
  return
}
// CHECK: vector.transfer_write {{.+}} : vector<8xf32>

// -----
// A matmul keeps two rows in registers through the sum. One load of the right operand serves both.
// RUN: linalg-vectorize{width=4 rows=2}
func.func @main(%a: memref<4x3xf32>, %b: memref<3x8xf32>, %c: memref<4x8xf32>) {
  linalg.matmul ins(%a, %b : memref<4x3xf32>, memref<3x8xf32>) outs(%c : memref<4x8xf32>)
  return
}
// CHECK:         %[[TILE:.+]] = memref.subview %c[%{{.+}}, %{{.+}}] [2, 4]
// CHECK-COUNT-2: vector.transfer_read %[[TILE]]
// CHECK-NEXT:    %[[TOP:.+]], %[[BOTTOM:.+]] = scf.for %{{.+}} = %c0 to %c3 step %c1 iter_args(
// CHECK:           %[[B:.+]] = vector.transfer_read
// CHECK:           vector.fma %{{.+}}, %[[B]], %{{.+}} : vector<4xf32>
// CHECK-NOT:       vector.transfer
// CHECK:           vector.fma %{{.+}}, %[[B]], %{{.+}} : vector<4xf32>
// CHECK-NEXT:      scf.yield
// CHECK:         vector.transfer_write %[[TOP]], %[[TILE]]
// CHECK-NEXT:    vector.transfer_write %[[BOTTOM]], %[[TILE]]

// -----
// Without a multiply-add in the processor, there is none in the IR.
// RUN: linalg-vectorize{target=baseline}
func.func @main(%a: memref<2x3xf32>, %b: memref<3x4xf32>, %c: memref<2x4xf32>) {
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<3x4xf32>) outs(%c : memref<2x4xf32>)
  return
}
// CHECK-NOT:     vector.fma
// CHECK-COUNT-2: arith.mulf {{.+}} : vector<4xf32>
// CHECK-NOT:     vector.fma

// -----
// Rows go in blocks that stay in the cache. Each tile starts from its own zeros, and reads one panel.
// RUN: pack-operands{width=16},linalg-vectorize{rows=6}
// NO-VALUES: it is long to interpret, and test_steps.py compiles such blocks
!a = tensor<192x512xf32>
!b = tensor<512x32xf32>
!out = tensor<192x32xf32>
func.func @main(%a: !a) -> !out {
  %b = arith.constant dense<0.5> : !b
  %zero = arith.constant 0.0 : f32
  %room = tensor.empty() : !out
  %zeros = linalg.fill ins(%zero : f32) outs(%room : !out) -> !out
  %r = linalg.matmul ins(%a, %b : !a, !b) outs(%zeros : !out) -> !out
  return %r : !out
}
// CHECK-NOT:     linalg.
// CHECK:         scf.for %{{.+}} = %c0 to %c192 step %c96 iter_args(%{{.+}} = %room)
// CHECK-NEXT:      scf.for %{{.+}} = %c0 to %c32 step %c16
// CHECK:             scf.for %{{.+}} = %c0 to %c96 step %c6
// CHECK:               scf.for %{{.+}} = %c0 to %c512 step %c1 iter_args(%row = %splat
// CHECK:                 tensor.extract_slice {{.+}} : tensor<2x512x16xf32> to tensor<1x16xf32>
// CHECK-COUNT-6:         vector.fma
// CHECK-NOT:     linalg.

// -----
// The columns that are left over are stored under a mask. Their panel is padded, so the sum needs none.
// RUN: pack-operands{width=8},fold-constants,linalg-vectorize
!out = tensor<1x5xf32>
func.func @main(%a: tensor<1x2xf32>, %c: !out) -> !out {
  %b = arith.constant dense<[[1., 2., 3., 4., 5.], [6., 7., 8., 9., 10.]]> : tensor<2x5xf32>
  %r = linalg.matmul ins(%a, %b : tensor<1x2xf32>, tensor<2x5xf32>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK: %[[MASK:.+]] = vector.constant_mask [5] : vector<8xi1>
// CHECK: scf.for
// CHECK:   vector.transfer_read %{{.+}}], %unused{{[_0-9]*}} {in_bounds = [true]} : tensor<1x2x8xf32>, vector<8xf32>
// CHECK: vector.transfer_write %{{.+}}, %c[%c0, %c0], %mask

// -----
// In a depthwise convolution both factors run along the rows. That is no contraction, but still a multiply-add.
// RUN: linalg-vectorize{width=4 rows=2}
!out = tensor<1x2x4xf32>
func.func @main(%x: tensor<1x5x4xf32>, %taps: tensor<3x4xf32>, %out: !out) -> !out {
  %r = linalg.depthwise_conv_1d_nwc_wc {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>}
      ins(%x, %taps : tensor<1x5x4xf32>, tensor<3x4xf32>) outs(%out : !out) -> !out
  return %r : !out
}
// CHECK:         scf.for %{{.+}} = %c0 to %c3 step %c1 iter_args
// CHECK:           tensor.extract_slice {{.+}} [1, 2, 4] [1, 2, 1]
// CHECK-COUNT-2:   vector.fma {{.+}} : vector<4xf32>

// -----
// With an op after it, a tile of the sum goes into a small tensor of its own, whose rows that op takes one by one.
// RUN: linalg-vectorize{width=4 rows=2}
!t = tensor<4x4xf32>
func.func @main(%a: !t, %c: !t) -> !t {
  %room = tensor.empty() : !t
  %product = linalg.matmul ins(%a, %a : !t, !t) outs(%c : !t) -> !t
  %r = linalg.tanh ins(%product : !t) outs(%room : !t) -> !t
  return %r : !t
}
// CHECK:      scf.for %{{.+}} = %c0 to %c4 step %c2 iter_args(%{{.+}} = %room)
// CHECK:        vector.fma
// CHECK:        tensor.empty() : tensor<2x4xf32>
// CHECK:        scf.for %{{.+}} = %c0 to %c2 step %c1
// CHECK:          math.tanh %{{.+}} : vector<4xf32>

// -----
// On tensors, the fill before it and the elementwise op after it join its loops, so one buffer does for all three.
// RUN: linalg-vectorize{width=4 rows=1},bufferize,dce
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
// CHECK-NOT:  {{memref.alloc|vector.transfer_write}}
// CHECK:      %[[ZEROS:.+]] = arith.constant dense<0.000000e+00> : vector<4xf32>
// CHECK:      %[[ROW:.+]] = memref.subview %[[OUT]]
// CHECK:      %[[SUM:.+]] = scf.for {{.+}} iter_args(%{{.+}} = %[[ZEROS]])
// CHECK:      %[[R:.+]] = math.tanh %[[SUM]]
// CHECK-NEXT: vector.transfer_write %[[R]], %[[ROW]]
// CHECK-NOT:  {{linalg.|vector.transfer_write|memref.alloc|memref.copy}}

// -----
// Packed factors of 16 bits are summed two at a time.
// RUN: pack-operands{width=4},linalg-vectorize{rows=1}
!out = tensor<12x4xi32>
func.func @main(%a: tensor<12x4xi16>, %b: tensor<4x4xi16>, %c: !out) -> !out {
  %r = linalg.matmul ins(%a, %b : tensor<12x4xi16>, tensor<4x4xi16>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK: scf.for %{{.+}} = %c0 to %c4 step %c2 iter_args
// CHECK:   vector.transfer_read {{.+}} : tensor<4x2xi16>, vector<4x2xi16>
// CHECK:   vector.contract
// CHECK:     vector<4x2xi32>, vector<2xi32> into vector<4xi32>

// -----
// A sum along the rows keeps a partial sum in each lane, from -0. What is left over is added afterwards.
// RUN: linalg-vectorize{width=4}
func.func @main(%x: memref<2x10xf32>, %out: memref<2xf32>) {
  // expected-remark @below {{tile_into_register_tiles: %x is not contiguous along the output's rows}}
  linalg.reduce {arith.addf} ins(%x : memref<2x10xf32>) outs(%out : memref<2xf32>) dimensions = [1]
  return
}
// CHECK:      arith.constant dense<-0.000000e+00> : vector<4xf32>
// CHECK:      scf.for %{{.+}} = %c0 to %c8 step %c4 iter_args({{.+}}) -> (vector<4xf32>)
// CHECK:        arith.addf %{{.+}} : vector<4xf32>
// CHECK:      vector.reduction <add>, {{.+}} fastmath<reassoc> : vector<4xf32>
// CHECK:      %[[SUM:.+]] = vector.reduction <add>, {{.+}} : vector<2xf32>
// CHECK-NEXT: memref.store %[[SUM]]

// -----
// Where the rows are too short for that, a vector is read down a column.
// RUN: linalg-vectorize{width=4}
func.func @main(%x: memref<4x3xi32>, %out: memref<4xi32>) {
  // expected-remark @below {{tile_reduction: no reduced loop of 8 iterations or more runs along the rows of all its inputs}}
  linalg.reduce {arith.addi} ins(%x : memref<4x3xi32>) outs(%out : memref<4xi32>) dimensions = [1]
  return
}
// CHECK:     vector.transfer_read {{.+}}permutation_map = affine_map<(d0, d1) -> (d0)>
// CHECK:     arith.addi %{{.+}} : vector<4xi32>
// CHECK-NOT: vector.reduction

// -----
// A transpose loads a square by its rows, turns it over in two rounds of shuffles, and stores it by its rows.
// RUN: linalg-vectorize{width=4}
func.func @main(%x: memref<8x12xf32>, %out: memref<12x8xf32>) {
  linalg.transpose ins(%x : memref<8x12xf32>) outs(%out : memref<12x8xf32>) permutation = [1, 0]
  return
}
// CHECK-COUNT-4: vector.transfer_read
// CHECK-COUNT-8: vector.shuffle
// CHECK-COUNT-4: vector.transfer_write
// CHECK-NOT:     {{vector.transfer|linalg.}}

// -----
// A pad becomes a copy that is stored straight into the middle of the larger buffer.
// RUN: linalg-vectorize{width=4},bufferize,dce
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
// CHECK:     %[[X:.+]] = vector.transfer_read
// CHECK:     vector.transfer_write %[[X]], %[[MIDDLE]]
// CHECK-NOT: memref.copy

// -----
// The op that makes a pad's source does that itself, and needs no copy.
// RUN: linalg-vectorize{width=4},bufferize,dce
!t = tensor<4xf32>
func.func @main(%x: !t) -> tensor<7xf32> {
  %one = arith.constant 1.0 : f32
  %powers = linalg.exp ins(%x : !t) outs(%x : !t) -> !t
  %r = tensor.pad %powers low[2] high[1] {
  ^bb0(%i: index):
    tensor.yield %one : f32
  } : !t to tensor<7xf32>
  return %r : tensor<7xf32>
}
// CHECK:     %[[WHOLE:.+]] = memref.alloc() : memref<7xf32>
// CHECK:     %[[MIDDLE:.+]] = memref.subview %[[WHOLE]][2] [4] [1]
// CHECK:     %[[POWERS:.+]] = math.exp
// CHECK:     vector.transfer_write %[[POWERS]], %[[MIDDLE]]
// CHECK-NOT: memref.copy

// -----
// What has no vector form stays a linalg op.
// RUN: linalg-vectorize
#same = affine_map<(i) -> (i)>
!m = memref<8xi32>
!gaps = memref<8xi32, strided<[2]>>
func.func @main(%x: i32, %m: !m, %short: memref<3xi32>, %gaps: !gaps, %flags: memref<8xi1>,
    %last: memref<i32>, %t: tensor<?xi32>) {
  // expected-remark @below {{tile_into_vectors: its rows have fewer than 4 elements}}
  linalg.fill ins(%x : i32) outs(%short : memref<3xi32>)
  // expected-remark @below {{tile_into_vectors: it has no loop}}
  linalg.fill ins(%x : i32) outs(%last : memref<i32>)
  // expected-remark @below {{tile_into_vectors: %gaps has no contiguous rows}}
  linalg.fill ins(%x : i32) outs(%gaps : !gaps)
  // expected-remark @below {{tile_into_vectors: vectors of i1 do not lie in memory as its elements do}}
  linalg.copy ins(%flags : memref<8xi1>) outs(%flags : memref<8xi1>)
  // expected-remark @below {{tile_into_vectors: its body holds a memref.load, which has no vector form}}
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]} outs(%m : !m) {
  ^bb0(%old: i32):
    %y = memref.load %last[] : memref<i32>
    linalg.yield %y : i32
  }
  // expected-remark @below {{tile_reduction: its body does not end by combining a term with the output in an associative op}}
  // expected-remark @below {{tile_into_vectors: it reduces}}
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
  // expected-remark @below {{tile_into_vectors: it has no iterations}}
  linalg.fill ins(%x : f32) outs(%none : memref<0xf32>)
  // expected-remark @below {{tile_into_vectors: it has several outputs}}
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      outs(%row, %row : memref<8xf32>, memref<8xf32>) {
  ^bb0(%first: f32, %second: f32):
    linalg.yield %x, %x : f32, f32
  }
  // expected-remark @below {{tile_into_register_tiles: %by_columns has no contiguous rows}}
  linalg.matmul ins(%m, %m : !m, !m) outs(%by_columns : !by_columns)
  // expected-remark @below {{tile_into_squares: it does not turn rows into columns, or those are short or dynamic}}
  // expected-remark @below {{tile_into_vectors: %any is not read in one run along the output's rows}}
  linalg.transpose ins(%any : !any) outs(%any : !any) permutation = [1, 0]
  return
}

// -----
// Vectors must be as wide as the panels that an operand is packed in.
// RUN: pack-operands{width=4},linalg-vectorize{width=8}
!out = tensor<12x8xi32>
func.func @main(%a: tensor<12x2xi16>, %b: tensor<2x8xi16>, %c: !out) -> !out {
  // expected-remark @below {{tile_into_register_tiles: an operand is packed in panels of 4, which the vectors must match}}
  %r = linalg.matmul ins(%a, %b : tensor<12x2xi16>, tensor<2x8xi16>) outs(%c : !out) -> !out
  return %r : !out
}
// CHECK: %r = linalg.matmul

// -----
// The options have limits.
// RUN: linalg-vectorize{width=512}
// expected-error {{linalg-vectorize takes a width of up to 256, and up to 32 rows}}
module {}

// -----
// The padding of a ragged pack is never read, so it is never written.
// RUN: pack-operands{width=16},linalg-vectorize
func.func @main(%a: tensor<12x6xf32>, %b: tensor<19x6xf32>, %c: tensor<12x19xf32>) -> tensor<12x19xf32> {
  %r = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
    ins(%a, %b : tensor<12x6xf32>, tensor<19x6xf32>) outs(%c : tensor<12x19xf32>) -> tensor<12x19xf32>
  return %r : tensor<12x19xf32>
}
// CHECK-NOT: tensor.pad
// CHECK:     tensor.extract_slice %b[0, 0] [16, 6]
// CHECK-NOT: tensor.pad
// CHECK:     tensor.extract_slice %b[16, 0] [3, 6]
// CHECK-NOT: tensor.pad
