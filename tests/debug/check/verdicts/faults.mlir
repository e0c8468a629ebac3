// Programs that MLIR 22's own passes miscompile. That each is a fault is model-labelled.
// `shows-on` gives arguments in Python, on which the pass's output runs otherwise than its input.
// `needs` says what must be tracked or supplied, where a plain run on those arguments may show nothing.
// case: sinh_of_tiny
// pipeline: math-expand-ops
// shows-on: 1e-10
func.func @main(%x: f32) -> f32 {
  %r = math.sinh %x : f32
  return %r : f32
}
// -----
// case: cosh_overflows_early
// pipeline: math-expand-ops
// shows-on: 89.0
func.func @main(%x: f32) -> f32 {
  %r = math.cosh %x : f32
  return %r : f32
}
// -----
// case: acosh_of_large
// pipeline: math-expand-ops
// shows-on: 1e30
func.func @main(%x: f32) -> f32 {
  %r = math.acosh %x : f32
  return %r : f32
}
// -----
// case: atanh_of_tiny
// pipeline: math-expand-ops
// shows-on: 1e-20
func.func @main(%x: f64) -> f64 {
  %r = math.atanh %x : f64
  return %r : f64
}
// -----
// case: ceil_of_huge
// pipeline: math-expand-ops
// shows-on: 1e30
func.func @main(%x: f32) -> f32 {
  %r = math.ceil %x : f32
  return %r : f32
}
// -----
// case: fpowi_of_negative
// pipeline: math-expand-ops
// shows-on: -2.0, 3
func.func @main(%x: f32, %n: i32) -> f32 {
  %r = math.fpowi %x, %n : f32, i32
  return %r : f32
}
// -----
// case: maximum_of_zeros
// pipeline: arith-expand
// shows-on: 0.0, -0.0
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = arith.maximumf %x, %y : f32
  return %r : f32
}
// -----
// case: narrowed_unsigned_maximum
// pipeline: arith-int-range-narrowing{int-bitwidths-supported=8}
// shows-on: -56, 1
func.func @main(%x: i8, %y: i8) -> i32 {
  %a = arith.extui %x : i8 to i32
  %b = arith.extui %y : i8 to i32
  %r = arith.maxsi %a, %b : i32
  return %r : i32
}
// -----
// case: nsw_survives_merged_constants
// report: llvm#140328
// pipeline: canonicalize
// shows-on: -100
// needs: poison
func.func @main(%x: i8) -> i8 {
  %k = arith.constant 100 : i8
  %a = arith.addi %x, %k overflow<nsw> : i8
  %r = arith.addi %a, %k overflow<nsw> : i8
  return %r : i8
}
// -----
// case: index_round_trip
// pipeline: canonicalize
// shows-on: 300
func.func @main(%x: index) -> index {
  %a = arith.index_cast %x : index to i8
  %r = arith.index_cast %a : i8 to index
  return %r : index
}
// -----
// case: unsigned_index_round_trip
// pipeline: canonicalize
// shows-on: -1
func.func @main(%x: index) -> index {
  %a = arith.index_castui %x : index to i32
  %r = arith.index_castui %a : i32 to index
  return %r : index
}
// -----
// case: tosa_times_zero
// pipeline: canonicalize
// shows-on: [inf, 1.0]
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %z = "tosa.const"() {values = dense<0.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %s = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %r = tosa.mul %x, %z, %s : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
// -----
// case: tosa_plus_zero
// pipeline: canonicalize
// shows-on: [-0.0, 1.0]
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %z = "tosa.const"() {values = dense<0.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %r = tosa.add %x, %z : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
// -----
// case: tosa_clamp_keeps_ignored_nan
// pipeline: canonicalize
// shows-on: [nan, 1.0]
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %r = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
// -----
// case: tosa_argmax_ignoring_nan
// pipeline: func.func(tosa-to-linalg-named,tosa-to-linalg)
// shows-on: [nan, -inf]
func.func @main(%x: tensor<2xf32>) -> tensor<i32> {
  %r = tosa.argmax %x {axis = 0 : i32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<i32>
  return %r : tensor<i32>
}
// -----
// case: tosa_max_pool_of_infinities
// pipeline: func.func(tosa-to-linalg-named,tosa-to-linalg)
// shows-on: [[[[-inf], [-inf]]]]
func.func @main(%x: tensor<1x1x2x1xf32>) -> tensor<1x1x1x1xf32> {
  %r = tosa.max_pool2d %x {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x1x2x1xf32>) -> tensor<1x1x1x1xf32>
  return %r : tensor<1x1x1x1xf32>
}
// -----
// case: specialized_matmul_extends_signed
// pipeline: linalg-specialize-generic-ops
// shows-on: [[-1, 0], [0, 0]], [[1, 0], [0, 0]], [[0, 0], [0, 0]]
func.func @main(%x: tensor<2x2xi8>, %y: tensor<2x2xi8>, %z: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%x, %y : tensor<2x2xi8>, tensor<2x2xi8>) outs(%z : tensor<2x2xi32>) {
  ^bb0(%a: i8, %b: i8, %old: i32):
    %wa = arith.extui %a : i8 to i32
    %wb = arith.extui %b : i8 to i32
    %p = arith.muli %wa, %wb : i32
    %s = arith.addi %old, %p : i32
    linalg.yield %s : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
// -----
// case: jam_breaks_dependence
// pipeline: func.func(affine-loop-unroll-jam{unroll-jam-factor=2})
// shows-on: [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16]]
func.func @main(%m: memref<4x4xi32>) {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %v = affine.load %m[%i, %j + 1] : memref<4x4xi32>
      affine.store %v, %m[%i + 1, %j] : memref<4x4xi32>
    }
  }
  return
}
// -----
// case: copy_misses_a_plain_store
// report: llvm#217538
// pipeline: func.func(affine-data-copy-generate{generate-dma=false fast-mem-space=0})
// shows-on: [1, 2, 3, 4], 9
func.func @main(%m: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    %v = affine.load %m[%i] : memref<4xi32>
    %w = arith.addi %v, %x : i32
    affine.store %w, %m[%i] : memref<4xi32>
    memref.store %x, %m[%i] : memref<4xi32>
  }
  return
}
// -----
// case: copy_back_of_strided_stores
// pipeline: func.func(affine-data-copy-generate{generate-dma=false fast-mem-space=0})
// shows-on: [1, 2, 3, 4], 9
func.func @main(%m: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 2 {
    affine.store %x, %m[%i * 2] : memref<4xi32>
  }
  return
}
// -----
// case: scalrep_drops_store_before_vector
// pipeline: func.func(affine-scalrep)
// shows-on: [1, 2, 3, 4], [7, 8], 9
func.func @main(%m: memref<4xi32>, %v: vector<2xi32>, %x: i32) {
  affine.vector_store %v, %m[0] : memref<4xi32>, vector<2xi32>
  affine.store %x, %m[0] : memref<4xi32>
  return
}
// -----
// case: scalrep_forwards_over_vector_store
// pipeline: func.func(affine-scalrep)
// shows-on: [1, 2, 3, 4], [7, 8], 9
func.func @main(%m: memref<4xi32>, %v: vector<2xi32>, %x: i32) -> i32 {
  affine.store %x, %m[1] : memref<4xi32>
  affine.vector_store %v, %m[0] : memref<4xi32>, vector<2xi32>
  %r = affine.load %m[1] : memref<4xi32>
  return %r : i32
}
// -----
// case: affine_licm_ignores_a_view
// pipeline: func.func(affine-loop-invariant-code-motion)
// shows-on: [1, 2, 3, 4]
func.func @main(%m: memref<4xi32>) {
  %view = memref.cast %m : memref<4xi32> to memref<?xi32>
  affine.for %i = 0 to 4 {
    %v = affine.load %m[0] : memref<4xi32>
    %w = arith.addi %v, %v : i32
    affine.store %w, %view[%i] : memref<?xi32>
  }
  return
}
// -----
// case: fusion_crosses_an_opaque_call
// report: llvm#211591
// pipeline: func.func(affine-loop-fusion{mode=producer maximal})
// shows-on: [0] * 4, [0] * 4, 5
// needs: a made-up body for the declaration
func.func private @update(memref<4xi32>)
func.func @main(%m: memref<4xi32>, %out: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %m[%i] : memref<4xi32>
    func.call @update(%m) : (memref<4xi32>) -> ()
  }
  affine.for %i = 0 to 4 {
    %v = affine.load %m[%i] : memref<4xi32>
    affine.store %v, %out[%i] : memref<4xi32>
  }
  return
}
// -----
// case: vectorized_despite_reversal
// pipeline: func.func(affine-super-vectorize{virtual-vector-size=4})
// shows-on: [1, 2, 3, 4], [0] * 4
func.func @main(%m: memref<4xi32>, %out: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %v = affine.load %m[3 - %i] : memref<4xi32>
    affine.store %v, %out[%i] : memref<4xi32>
  }
  return
}
// -----
// case: vectorized_past_the_bound
// pipeline: func.func(affine-super-vectorize{virtual-vector-size=4})
// shows-on: [1, 2, 3, 4], 9
func.func @main(%m: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 3 {
    affine.store %x, %m[%i] : memref<4xi32>
  }
  return
}
// -----
// case: coalesced_negative_counts
// pipeline: func.func(affine-loop-coalescing)
// shows-on: -2, -3
func.func @main(%n: index, %m: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> index {
    %inner = scf.for %j = %c0 to %m step %c1 iter_args(%sum = %outer) -> index {
      %next = arith.addi %sum, %c1 : index
      scf.yield %next : index
    }
    scf.yield %inner : index
  }
  return %r : index
}
// -----
// case: unrolled_with_negative_count
// pipeline: func.func(affine-loop-unroll{unroll-factor=4})
// shows-on: -1
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = affine.for %i = 0 to %n iter_args(%sum = %c0) -> index {
    %next = arith.addi %sum, %c1 : index
    affine.yield %next : index
  }
  return %r : index
}
// -----
// case: peeled_with_reversed_bounds
// pipeline: scf-for-loop-peeling
// shows-on: 7, 5
func.func @main(%lo: index, %hi: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %lo to %hi step %c4 iter_args(%sum = %c0) -> index {
    %next = arith.addi %sum, %c1 : index
    scf.yield %next : index
  }
  return %r : index
}
// -----
// case: parallel_fusion_reads_ahead
// pipeline: scf-parallel-loop-fusion
// shows-on: [1, 2, 3, 4], [0] * 4, 9
func.func @main(%m: memref<4xi32>, %out: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    memref.store %x, %m[%i] : memref<4xi32>
  }
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    %v = vector.load %m[%i] : memref<4xi32>, vector<2xi32>
    %e = vector.extract %v[1] : i32 from vector<2xi32>
    memref.store %e, %out[%i] : memref<4xi32>
  }
  return
}
// -----
// case: affine_licm_hoists_division
// pipeline: func.func(affine-loop-invariant-code-motion)
// shows-on: 0, 1, 0
func.func @main(%n: index, %x: i32, %y: i32) -> i32 {
  %r = affine.for %i = 0 to %n iter_args(%sum = %x) -> i32 {
    %q = arith.divui %x, %y : i32
    %next = arith.addi %sum, %q : i32
    affine.yield %next : i32
  }
  return %r : i32
}
// -----
// case: licm_hoists_remainder
// pipeline: loop-invariant-code-motion
// shows-on: 0, 1, 0
func.func @main(%n: index, %x: i32, %y: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %x) -> i32 {
    %q = arith.remui %x, %y : i32
    %next = arith.addi %sum, %q : i32
    scf.yield %next : i32
  }
  return %r : i32
}
// -----
// case: subset_hoisted_from_empty_loop
// pipeline: loop-invariant-subset-hoisting
// shows-on: [], 0
func.func @main(%t: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<?xf32> {
    %s = tensor.extract_slice %a[0] [2] [1] : tensor<?xf32> to tensor<2xf32>
    %d = arith.addf %s, %s : tensor<2xf32>
    %b = tensor.insert_slice %d into %a[0] [2] [1] : tensor<2xf32> into tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
// -----
// case: narrowed_shift
// report: llvm#218191
// pipeline: arith-int-range-narrowing{int-bitwidths-supported=8}
// shows-on: 8
// needs: poison
func.func @main(%n: i32) -> i32 {
  %m = arith.constant 15 : i32
  %v = arith.constant 100 : i32
  %k = arith.andi %n, %m : i32
  %r = arith.shrsi %v, %k : i32
  return %r : i32
}
