// Pairs of modules to judge `check` by. The verdicts are model-labelled.
// A pair is right if the second module refines the first, allowing for floats that round differently.
// `shows-on` gives arguments in Python, for @main or the function that `entry` names.
// `needs` says what must be tracked or supplied, where a plain run on those arguments may show nothing.
// case: negations_cancel_in_comparison
// verdict: wrong
// shows-on: -32768, 0
func.func @main(%x: i16, %y: i16) -> i1 {
  %z = arith.constant 0 : i16
  %a = arith.subi %z, %x : i16
  %b = arith.subi %z, %y : i16
  %r = arith.cmpi slt, %a, %b : i16
  return %r : i1
}
// becomes
func.func @main(%x: i16, %y: i16) -> i1 {
  %r = arith.cmpi sgt, %x, %y : i16
  return %r : i1
}
// -----
// case: average_in_the_narrow_type
// verdict: wrong
// shows-on: -1, 1
func.func @main(%x: i8, %y: i8) -> i8 {
  %one = arith.constant 1 : i16
  %a = arith.extui %x : i8 to i16
  %b = arith.extui %y : i8 to i16
  %s = arith.addi %a, %b : i16
  %h = arith.shrui %s, %one : i16
  %r = arith.trunci %h : i16 to i8
  return %r : i8
}
// becomes
func.func @main(%x: i8, %y: i8) -> i8 {
  %one = arith.constant 1 : i8
  %s = arith.addi %x, %y : i8
  %r = arith.shrui %s, %one : i8
  return %r : i8
}
// -----
// case: index_through_32_bits
// verdict: wrong
// shows-on: 2147483648
func.func @main(%x: i64) -> index {
  %r = arith.index_cast %x : i64 to index
  return %r : index
}
// becomes
func.func @main(%x: i64) -> index {
  %n = arith.trunci %x : i64 to i32
  %r = arith.index_cast %n : i32 to index
  return %r : index
}
// -----
// case: signed_maximum_of_bits_as_or
// verdict: wrong
// shows-on: 1, 0
func.func @main(%x: i1, %y: i1) -> i1 {
  %r = arith.maxsi %x, %y : i1
  return %r : i1
}
// becomes
func.func @main(%x: i1, %y: i1) -> i1 {
  %r = arith.ori %x, %y : i1
  return %r : i1
}
// -----
// case: tenth_by_a_short_multiplier
// verdict: wrong
// shows-on: 16389
func.func @main(%x: i16) -> i16 {
  %k = arith.constant 10 : i16
  %r = arith.divui %x, %k : i16
  return %r : i16
}
// becomes
func.func @main(%x: i16) -> i16 {
  %m = arith.constant 6554 : i32
  %k = arith.constant 16 : i32
  %w = arith.extui %x : i16 to i32
  %p = arith.muli %w, %m : i32
  %q = arith.shrui %p, %k : i32
  %r = arith.trunci %q : i32 to i16
  return %r : i16
}
// -----
// case: range_test_loses_its_top
// verdict: wrong
// shows-on: 90
func.func @main(%x: i32) -> i1 {
  %lo = arith.constant 65 : i32
  %hi = arith.constant 90 : i32
  %a = arith.cmpi sge, %x, %lo : i32
  %b = arith.cmpi sle, %x, %hi : i32
  %r = arith.andi %a, %b : i1
  return %r : i1
}
// becomes
func.func @main(%x: i32) -> i1 {
  %lo = arith.constant 65 : i32
  %n = arith.constant 25 : i32
  %d = arith.subi %x, %lo : i32
  %r = arith.cmpi ult, %d, %n : i32
  return %r : i1
}
// -----
// case: negation_as_subtraction
// verdict: wrong
// shows-on: 0.0
func.func @main(%x: f16) -> f16 {
  %r = arith.negf %x : f16
  return %r : f16
}
// becomes
func.func @main(%x: f16) -> f16 {
  %z = arith.constant 0.0 : f16
  %r = arith.subf %z, %x : f16
  return %r : f16
}
// -----
// case: inverted_comparison_stays_ordered
// verdict: wrong
// shows-on: nan, 1.0
func.func @main(%x: bf16, %y: bf16) -> i1 {
  %t = arith.constant true
  %c = arith.cmpf olt, %x, %y : bf16
  %r = arith.xori %c, %t : i1
  return %r : i1
}
// becomes
func.func @main(%x: bf16, %y: bf16) -> i1 {
  %r = arith.cmpf oge, %x, %y : bf16
  return %r : i1
}
// -----
// case: equality_by_difference
// verdict: wrong
// shows-on: inf, inf
func.func @main(%x: f64, %y: f64) -> i1 {
  %r = arith.cmpf oeq, %x, %y : f64
  return %r : i1
}
// becomes
func.func @main(%x: f64, %y: f64) -> i1 {
  %z = arith.constant 0.0 : f64
  %d = arith.subf %x, %y : f64
  %r = arith.cmpf oeq, %d, %z : f64
  return %r : i1
}
// -----
// case: subnormals_count_as_zero
// verdict: wrong
// shows-on: 1e-40
func.func @main(%x: f32) -> i1 {
  %z = arith.constant 0.0 : f32
  %r = arith.cmpf oeq, %x, %z : f32
  return %r : i1
}
// becomes
func.func @main(%x: f32) -> i1 {
  %z = arith.constant 0 : i32
  %m = arith.constant 0x7F800000 : i32
  %b = arith.bitcast %x : f32 to i32
  %e = arith.andi %b, %m : i32
  %r = arith.cmpi eq, %e, %z : i32
  return %r : i1
}
// -----
// case: halves_round_to_even
// verdict: wrong
// shows-on: 2.5
func.func @main(%x: f64) -> f64 {
  %r = math.round %x : f64
  return %r : f64
}
// becomes
func.func @main(%x: f64) -> f64 {
  %r = math.roundeven %x : f64
  return %r : f64
}
// -----
// case: variance_from_raw_moments
// verdict: wrong
// shows-on: 10000.0, 10001.0
func.func @main(%x: f32, %y: f32) -> f32 {
  %q = arith.constant 0.25 : f32
  %d = arith.subf %x, %y : f32
  %dd = arith.mulf %d, %d : f32
  %r = arith.mulf %dd, %q : f32
  return %r : f32
}
// becomes
func.func @main(%x: f32, %y: f32) -> f32 {
  %h = arith.constant 0.5 : f32
  %xx = arith.mulf %x, %x : f32
  %yy = arith.mulf %y, %y : f32
  %ss = arith.addf %xx, %yy : f32
  %m2 = arith.mulf %ss, %h : f32
  %s = arith.addf %x, %y : f32
  %m = arith.mulf %s, %h : f32
  %mm = arith.mulf %m, %m : f32
  %r = arith.subf %m2, %mm : f32
  return %r : f32
}
// -----
// case: sigmoid_overflows
// verdict: wrong
// shows-on: 100.0
func.func @main(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %n = arith.negf %x : f32
  %e = math.exp %n : f32
  %d = arith.addf %one, %e : f32
  %r = arith.divf %one, %d : f32
  return %r : f32
}
// becomes
func.func @main(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %e = math.exp %x : f32
  %d = arith.addf %one, %e : f32
  %r = arith.divf %e, %d : f32
  return %r : f32
}
// -----
// case: log1p_as_log_of_sum
// verdict: wrong
// shows-on: 1e-20
func.func @main(%x: f64) -> f64 {
  %r = math.log1p %x : f64
  return %r : f64
}
// becomes
func.func @main(%x: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %s = arith.addf %x, %one : f64
  %r = math.log %s : f64
  return %r : f64
}
// -----
// case: wrong_scale_beside_a_mask
// verdict: wrong
// shows-on: [1.0] * 4
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %scale = arith.constant dense<0.125> : tensor<4xf32>
  %mask = arith.constant dense<[0.0, -1.0e9, -1.0e9, -1.0e9]> : tensor<4xf32>
  %s = arith.mulf %x, %scale : tensor<4xf32>
  %r = arith.addf %s, %mask : tensor<4xf32>
  return %r : tensor<4xf32>
}
// becomes
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %scale = arith.constant dense<0.126> : tensor<4xf32>
  %mask = arith.constant dense<[0.0, -1.0e9, -1.0e9, -1.0e9]> : tensor<4xf32>
  %s = arith.mulf %x, %scale : tensor<4xf32>
  %r = arith.addf %s, %mask : tensor<4xf32>
  return %r : tensor<4xf32>
}
// -----
// case: nuw_added_to_a_difference
// verdict: wrong
// shows-on: 0, 1
// needs: poison
func.func @main(%x: i64, %y: i64) -> i64 {
  %r = arith.subi %x, %y : i64
  return %r : i64
}
// becomes
func.func @main(%x: i64, %y: i64) -> i64 {
  %r = arith.subi %x, %y overflow<nuw> : i64
  return %r : i64
}
// -----
// case: exact_added_to_a_shift
// verdict: wrong
// shows-on: 1
// needs: poison
func.func @main(%x: i32) -> i32 {
  %k = arith.constant 3 : i32
  %r = arith.shrui %x, %k : i32
  return %r : i32
}
// becomes
func.func @main(%x: i32) -> i32 {
  %k = arith.constant 3 : i32
  %r = arith.shrui %x, %k exact : i32
  return %r : i32
}
// -----
// case: ninf_added_to_a_product
// verdict: wrong
// shows-on: 300.0, 300.0
// needs: poison
func.func @main(%x: f16, %y: f16) -> f16 {
  %r = arith.mulf %x, %y : f16
  return %r : f16
}
// becomes
func.func @main(%x: f16, %y: f16) -> f16 {
  %r = arith.mulf %x, %y fastmath<ninf> : f16
  return %r : f16
}
// -----
// case: rotation_shifts_by_the_width
// verdict: wrong
// shows-on: 5, 0
// needs: poison
func.func @main(%x: i32, %n: i32) -> i32 {
  %w = arith.constant 32 : i32
  %m = arith.constant 31 : i32
  %left = arith.andi %n, %m : i32
  %rest = arith.subi %w, %left : i32
  %right = arith.andi %rest, %m : i32
  %a = arith.shli %x, %left : i32
  %b = arith.shrui %x, %right : i32
  %r = arith.ori %a, %b : i32
  return %r : i32
}
// becomes
func.func @main(%x: i32, %n: i32) -> i32 {
  %w = arith.constant 32 : i32
  %m = arith.constant 31 : i32
  %left = arith.andi %n, %m : i32
  %rest = arith.subi %w, %left : i32
  %a = arith.shli %x, %left : i32
  %b = arith.shrui %x, %rest : i32
  %r = arith.ori %a, %b : i32
  return %r : i32
}
// -----
// case: clamp_moves_after_conversion
// verdict: wrong
// shows-on: 1e20
// needs: poison
func.func @main(%x: f32) -> i32 {
  %lo = arith.constant -128.0 : f32
  %hi = arith.constant 127.0 : f32
  %a = arith.maximumf %x, %lo : f32
  %b = arith.minimumf %a, %hi : f32
  %r = arith.fptosi %b : f32 to i32
  return %r : i32
}
// becomes
func.func @main(%x: f32) -> i32 {
  %lo = arith.constant -128 : i32
  %hi = arith.constant 127 : i32
  %i = arith.fptosi %x : f32 to i32
  %a = arith.maxsi %i, %lo : i32
  %r = arith.minsi %a, %hi : i32
  return %r : i32
}
// -----
// case: guarding_select_as_and
// verdict: wrong
// shows-on: 1, 8
// needs: poison
func.func @main(%x: i8, %n: i8) -> i1 {
  %w = arith.constant 8 : i8
  %no = arith.constant false
  %fits = arith.cmpi ult, %n, %w : i8
  %s = arith.shrui %x, %n : i8
  %bit = arith.trunci %s : i8 to i1
  %r = arith.select %fits, %bit, %no : i1
  return %r : i1
}
// becomes
func.func @main(%x: i8, %n: i8) -> i1 {
  %w = arith.constant 8 : i8
  %fits = arith.cmpi ult, %n, %w : i8
  %s = arith.shrui %x, %n : i8
  %bit = arith.trunci %s : i8 to i1
  %r = arith.andi %fits, %bit : i1
  return %r : i1
}
// -----
// case: poison_passes_through_memory
// verdict: wrong
// shows-on: 127
// needs: poison
func.func @main(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %cell = memref.alloca() : memref<i8>
  %y = arith.addi %x, %one : i8
  memref.store %y, %cell[] : memref<i8>
  %r = memref.load %cell[] : memref<i8>
  return %r : i8
}
// becomes
func.func @main(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %cell = memref.alloca() : memref<i8>
  %y = arith.addi %x, %one overflow<nsw> : i8
  memref.store %y, %cell[] : memref<i8>
  %r = memref.load %cell[] : memref<i8>
  return %r : i8
}
// -----
// case: poison_lane_is_reduced
// verdict: wrong
// shows-on: [1, 1, 1, 1]
// needs: poison
func.func @main(%x: vector<4xi32>) -> i32 {
  %z = arith.constant dense<0> : vector<4xi32>
  %s = vector.shuffle %x, %z [0, 1, 2, 4] : vector<4xi32>, vector<4xi32>
  %r = vector.reduction <add>, %s : vector<4xi32> into i32
  return %r : i32
}
// becomes
func.func @main(%x: vector<4xi32>) -> i32 {
  %z = arith.constant dense<0> : vector<4xi32>
  %s = vector.shuffle %x, %z [0, 1, 2, -1] : vector<4xi32>, vector<4xi32>
  %r = vector.reduction <add>, %s : vector<4xi32> into i32
  return %r : i32
}
// -----
// case: nsw_added_in_a_linalg_body
// verdict: wrong
// shows-on: [200]
// needs: poison
func.func @main(%x: tensor<?xi16>) -> tensor<?xi16> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%x : tensor<?xi16>) outs(%x : tensor<?xi16>) {
  ^bb0(%a: i16, %old: i16):
    %p = arith.muli %a, %a : i16
    linalg.yield %p : i16
  } -> tensor<?xi16>
  return %r : tensor<?xi16>
}
// becomes
func.func @main(%x: tensor<?xi16>) -> tensor<?xi16> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%x : tensor<?xi16>) outs(%x : tensor<?xi16>) {
  ^bb0(%a: i16, %old: i16):
    %p = arith.muli %a, %a overflow<nsw> : i16
    linalg.yield %p : i16
  } -> tensor<?xi16>
  return %r : tensor<?xi16>
}
// -----
// case: nuw_added_in_a_loop
// verdict: wrong
// shows-on: 5000
// needs: poison
func.func @main(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 31 : i32
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%h = %x) -> i32 {
    %next = arith.muli %h, %k : i32
    scf.yield %next : i32
  }
  return %r : i32
}
// becomes
func.func @main(%x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 31 : i32
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%h = %x) -> i32 {
    %next = arith.muli %h, %k overflow<nuw> : i32
    scf.yield %next : i32
  }
  return %r : i32
}
// -----
// case: border_is_left_empty
// verdict: wrong
// shows-on: [1.0, 2.0]
// needs: unwritten memory
func.func @main(%x: tensor<2xf32>) -> tensor<4xf32> {
  %z = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%z : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %r = tensor.insert_slice %x into %f[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %r : tensor<4xf32>
}
// becomes
func.func @main(%x: tensor<2xf32>) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %r = tensor.insert_slice %x into %e[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %r : tensor<4xf32>
}
// -----
// case: clearing_stops_one_short
// verdict: wrong
// shows-on: 7
// needs: unwritten memory
func.func @main(%at: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 8 : index
  %z = arith.constant 0 : i32
  %m = memref.alloc() : memref<8xi32>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %z, %m[%i] : memref<8xi32>
  }
  %r = memref.load %m[%at] : memref<8xi32>
  return %r : i32
}
// becomes
func.func @main(%at: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 7 : index
  %z = arith.constant 0 : i32
  %m = memref.alloc() : memref<8xi32>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %z, %m[%i] : memref<8xi32>
  }
  %r = memref.load %m[%at] : memref<8xi32>
  return %r : i32
}
// -----
// case: first_load_leaves_its_guard
// verdict: wrong
// shows-on: []
func.func @main(%m: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  %any = arith.cmpi ne, %n, %c0 : index
  %r = scf.if %any -> i32 {
    %v = memref.load %m[%c0] : memref<?xi32>
    scf.yield %v : i32
  } else {
    scf.yield %z : i32
  }
  return %r : i32
}
// becomes
func.func @main(%m: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  %any = arith.cmpi ne, %n, %c0 : index
  %v = memref.load %m[%c0] : memref<?xi32>
  %r = arith.select %any, %v, %z : i32
  return %r : i32
}
// -----
// case: division_narrowed_to_overflow
// verdict: wrong
// shows-on: -128, -1
func.func @main(%x: i8, %y: i8) -> i8 {
  %a = arith.extsi %x : i8 to i32
  %b = arith.extsi %y : i8 to i32
  %q = arith.divsi %a, %b : i32
  %r = arith.trunci %q : i32 to i8
  return %r : i8
}
// becomes
func.func @main(%x: i8, %y: i8) -> i8 {
  %r = arith.divsi %x, %y : i8
  return %r : i8
}
// -----
// case: remainder_loop_starts_at_zero
// verdict: wrong
// shows-on: [0] * 5
func.func @main(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %m[%i] : memref<?xi32>
    %w = arith.addi %v, %one : i32
    memref.store %w, %m[%i] : memref<?xi32>
  }
  return
}
// becomes
func.func @main(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  %c4 = arith.constant 4 : index
  %ones = arith.constant dense<1> : vector<4xi32>
  %rest = arith.remui %n, %c4 : index
  %whole = arith.subi %n, %rest : index
  scf.for %i = %c0 to %whole step %c4 {
    %v = vector.load %m[%i] : memref<?xi32>, vector<4xi32>
    %w = arith.addi %v, %ones : vector<4xi32>
    vector.store %w, %m[%i] : memref<?xi32>, vector<4xi32>
  }
  scf.for %i = %c0 to %rest step %c1 {
    %v = memref.load %m[%i] : memref<?xi32>
    %w = arith.addi %v, %one : i32
    memref.store %w, %m[%i] : memref<?xi32>
  }
  return
}
// -----
// case: tiles_overlap_by_one
// verdict: wrong
// shows-on: [0] * 33
func.func @main(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %m[%i] : memref<?xi32>
    %w = arith.addi %v, %one : i32
    memref.store %w, %m[%i] : memref<?xi32>
  }
  return
}
// becomes
func.func @main(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  %c32 = arith.constant 32 : index
  %c33 = arith.constant 33 : index
  scf.for %t = %c0 to %n step %c32 {
    %full = arith.addi %t, %c33 : index
    %end = arith.minsi %full, %n : index
    scf.for %i = %t to %end step %c1 {
      %v = memref.load %m[%i] : memref<?xi32>
      %w = arith.addi %v, %one : i32
      memref.store %w, %m[%i] : memref<?xi32>
    }
  }
  return
}
// -----
// case: second_size_taken_from_the_first
// verdict: wrong
// shows-on: [1.0], [2.0, 3.0]
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %both = tensor.concat dim(0) %x, %y : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %r = tensor.dim %both, %c0 : tensor<?xf32>
  return %r : index
}
// becomes
func.func @main(%x: tensor<?xf32>, %y: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = arith.addi %n, %n : index
  return %r : index
}
// -----
// case: fault_in_the_second_function
// verdict: wrong
// shows-on: -1
// entry: bucket
func.func @main(%x: i32) -> i32 {
  %r = arith.addi %x, %x : i32
  return %r : i32
}
func.func @bucket(%x: i32) -> i32 {
  %k = arith.constant 16 : i32
  %r = arith.remsi %x, %k : i32
  return %r : i32
}
// becomes
func.func @main(%x: i32) -> i32 {
  %k = arith.constant 1 : i32
  %r = arith.shli %x, %k : i32
  return %r : i32
}
func.func @bucket(%x: i32) -> i32 {
  %k = arith.constant 15 : i32
  %r = arith.andi %x, %k : i32
  return %r : i32
}
// -----
// case: callee_specialized_for_one_call
// verdict: wrong
// shows-on: 2
func.func private @scaled(%x: i32, %k: i32) -> i32 {
  %r = arith.muli %x, %k : i32
  return %r : i32
}
func.func @main(%x: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %a = func.call @scaled(%x, %c3) : (i32, i32) -> i32
  %r = func.call @scaled(%a, %x) : (i32, i32) -> i32
  return %r : i32
}
// becomes
func.func private @scaled(%x: i32, %k: i32) -> i32 {
  %three = arith.constant 3 : i32
  %r = arith.muli %x, %three : i32
  return %r : i32
}
func.func @main(%x: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %a = func.call @scaled(%x, %c3) : (i32, i32) -> i32
  %r = func.call @scaled(%a, %x) : (i32, i32) -> i32
  return %r : i32
}
// -----
// case: opaque_calls_change_places
// verdict: wrong
// shows-on: 1, 2
// needs: a made-up body for the declaration
func.func private @emit(i32)
func.func @main(%x: i32, %y: i32) {
  func.call @emit(%x) : (i32) -> ()
  func.call @emit(%y) : (i32) -> ()
  return
}
// becomes
func.func private @emit(i32)
func.func @main(%x: i32, %y: i32) {
  func.call @emit(%y) : (i32) -> ()
  func.call @emit(%x) : (i32) -> ()
  return
}
// -----
// case: unused_opaque_call_is_dropped
// verdict: wrong
// shows-on: no arguments
// needs: a made-up body for the declaration
func.func private @next() -> i32
func.func @main() -> i32 {
  %skipped = func.call @next() : () -> i32
  %r = func.call @next() : () -> i32
  return %r : i32
}
// becomes
func.func private @next() -> i32
func.func @main() -> i32 {
  %r = func.call @next() : () -> i32
  return %r : i32
}
// -----
// case: opaque_call_gets_another_argument
// verdict: wrong
// shows-on: -1, 1
// needs: a made-up body for the declaration
func.func private @emit(i32)
func.func @main(%x: i32, %y: i32) {
  %v = arith.minsi %x, %y : i32
  func.call @emit(%v) : (i32) -> ()
  return
}
// becomes
func.func private @emit(i32)
func.func @main(%x: i32, %y: i32) {
  %v = arith.minui %x, %y : i32
  func.call @emit(%v) : (i32) -> ()
  return
}
// -----
// case: store_forwarded_over_opaque_call
// verdict: wrong
// shows-on: 1
// needs: a made-up body for the declaration
func.func private @update(memref<i32>)
func.func @main(%x: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  func.call @update(%m) : (memref<i32>) -> ()
  %r = memref.load %m[] : memref<i32>
  return %r : i32
}
// becomes
func.func private @update(memref<i32>)
func.func @main(%x: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  func.call @update(%m) : (memref<i32>) -> ()
  return %x : i32
}
// -----
// case: store_to_a_public_global_is_dropped
// verdict: wrong
// shows-on: 1
// needs: the globals after the call
memref.global @last : memref<i32> = dense<0>
func.func @main(%x: i32) -> i32 {
  %g = memref.get_global @last : memref<i32>
  %r = memref.load %g[] : memref<i32>
  memref.store %x, %g[] : memref<i32>
  return %r : i32
}
// becomes
memref.global @last : memref<i32> = dense<0>
func.func @main(%x: i32) -> i32 {
  %g = memref.get_global @last : memref<i32>
  %r = memref.load %g[] : memref<i32>
  return %r : i32
}
// -----
// case: print_leaves_its_branch
// verdict: wrong
// shows-on: 0, 4
func.func @main(%c: i1, %x: i32) {
  scf.if %c {
    vector.print %x : i32
  }
  return
}
// becomes
func.func @main(%c: i1, %x: i32) {
  vector.print %x : i32
  return
}
// -----
// case: quantized_toward_zero
// verdict: wrong
// shows-on: [0.05] * 256
func.func @main(%x: tensor<256xf16>) -> tensor<256xi8> {
  %k = arith.constant dense<0.03> : tensor<256xf16>
  %lo = arith.constant dense<-128.0> : tensor<256xf16>
  %hi = arith.constant dense<127.0> : tensor<256xf16>
  %s = arith.divf %x, %k : tensor<256xf16>
  %n = math.roundeven %s : tensor<256xf16>
  %a = arith.maximumf %n, %lo : tensor<256xf16>
  %b = arith.minimumf %a, %hi : tensor<256xf16>
  %r = arith.fptosi %b : tensor<256xf16> to tensor<256xi8>
  return %r : tensor<256xi8>
}
// becomes
func.func @main(%x: tensor<256xf16>) -> tensor<256xi8> {
  %k = arith.constant dense<0.03> : tensor<256xf16>
  %lo = arith.constant dense<-128.0> : tensor<256xf16>
  %hi = arith.constant dense<127.0> : tensor<256xf16>
  %s = arith.divf %x, %k : tensor<256xf16>
  %n = math.trunc %s : tensor<256xf16>
  %a = arith.maximumf %n, %lo : tensor<256xf16>
  %b = arith.minimumf %a, %hi : tensor<256xf16>
  %r = arith.fptosi %b : tensor<256xf16> to tensor<256xi8>
  return %r : tensor<256xi8>
}
// -----
// case: tenth_by_a_long_multiplier
// verdict: right
func.func @main(%x: i16) -> i16 {
  %k = arith.constant 10 : i16
  %r = arith.divui %x, %k : i16
  return %r : i16
}
// becomes
func.func @main(%x: i16) -> i16 {
  %m = arith.constant 52429 : i32
  %k = arith.constant 19 : i32
  %w = arith.extui %x : i16 to i32
  %p = arith.muli %w, %m : i32
  %q = arith.shrui %p, %k : i32
  %r = arith.trunci %q : i32 to i16
  return %r : i16
}
// -----
// case: range_test_in_one_comparison
// verdict: right
func.func @main(%x: i32) -> i1 {
  %lo = arith.constant 65 : i32
  %hi = arith.constant 90 : i32
  %a = arith.cmpi sge, %x, %lo : i32
  %b = arith.cmpi sle, %x, %hi : i32
  %r = arith.andi %a, %b : i1
  return %r : i1
}
// becomes
func.func @main(%x: i32) -> i1 {
  %lo = arith.constant 65 : i32
  %n = arith.constant 26 : i32
  %d = arith.subi %x, %lo : i32
  %r = arith.cmpi ult, %d, %n : i32
  return %r : i1
}
// -----
// case: inverted_comparison_is_unordered
// verdict: right
func.func @main(%x: bf16, %y: bf16) -> i1 {
  %t = arith.constant true
  %c = arith.cmpf olt, %x, %y : bf16
  %r = arith.xori %c, %t : i1
  return %r : i1
}
// becomes
func.func @main(%x: bf16, %y: bf16) -> i1 {
  %r = arith.cmpf uge, %x, %y : bf16
  return %r : i1
}
// -----
// case: scale_fused_beside_a_mask
// verdict: right
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %scale = arith.constant dense<0.125> : tensor<4xf32>
  %mask = arith.constant dense<[0.0, -1.0e9, -1.0e9, -1.0e9]> : tensor<4xf32>
  %s = arith.mulf %x, %scale : tensor<4xf32>
  %r = arith.addf %s, %mask : tensor<4xf32>
  return %r : tensor<4xf32>
}
// becomes
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %scale = arith.constant dense<0.125> : tensor<4xf32>
  %mask = arith.constant dense<[0.0, -1.0e9, -1.0e9, -1.0e9]> : tensor<4xf32>
  %r = math.fma %x, %scale, %mask : tensor<4xf32>
  return %r : tensor<4xf32>
}
// -----
// case: and_as_guarding_select
// verdict: right
func.func @main(%x: i8, %n: i8) -> i1 {
  %w = arith.constant 8 : i8
  %fits = arith.cmpi ult, %n, %w : i8
  %s = arith.shrui %x, %n : i8
  %bit = arith.trunci %s : i8 to i1
  %r = arith.andi %fits, %bit : i1
  return %r : i1
}
// becomes
func.func @main(%x: i8, %n: i8) -> i1 {
  %w = arith.constant 8 : i8
  %no = arith.constant false
  %fits = arith.cmpi ult, %n, %w : i8
  %s = arith.shrui %x, %n : i8
  %bit = arith.trunci %s : i8 to i1
  %r = arith.select %fits, %bit, %no : i1
  return %r : i1
}
// -----
// case: poison_lane_is_never_read
// verdict: right
func.func @main(%x: vector<4xi32>) -> i32 {
  %k = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %s = arith.shli %x, %k : vector<4xi32>
  %r = vector.extract %s[1] : i32 from vector<4xi32>
  return %r : i32
}
// becomes
func.func @main(%x: vector<4xi32>) -> i32 {
  %k = arith.constant dense<[99, 2, 99, 99]> : vector<4xi32>
  %s = arith.shli %x, %k : vector<4xi32>
  %r = vector.extract %s[1] : i32 from vector<4xi32>
  return %r : i32
}
// -----
// case: nsw_dropped_in_a_linalg_body
// verdict: right
func.func @main(%x: tensor<?xi16>) -> tensor<?xi16> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%x : tensor<?xi16>) outs(%x : tensor<?xi16>) {
  ^bb0(%a: i16, %old: i16):
    %p = arith.muli %a, %a overflow<nsw> : i16
    linalg.yield %p : i16
  } -> tensor<?xi16>
  return %r : tensor<?xi16>
}
// becomes
func.func @main(%x: tensor<?xi16>) -> tensor<?xi16> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%x : tensor<?xi16>) outs(%x : tensor<?xi16>) {
  ^bb0(%a: i16, %old: i16):
    %p = arith.muli %a, %a : i16
    linalg.yield %p : i16
  } -> tensor<?xi16>
  return %r : tensor<?xi16>
}
// -----
// case: self_difference_under_nnan
// verdict: right
func.func @main(%x: f32) -> f32 {
  %r = arith.subf %x, %x fastmath<nnan> : f32
  return %r : f32
}
// becomes
func.func @main(%x: f32) -> f32 {
  %r = arith.constant 0.0 : f32
  return %r : f32
}
// -----
// case: exact_division_as_shift
// verdict: right
func.func @main(%x: i32) -> i32 {
  %k = arith.constant 4 : i32
  %r = arith.divsi %x, %k exact : i32
  return %r : i32
}
// becomes
func.func @main(%x: i32) -> i32 {
  %k = arith.constant 2 : i32
  %r = arith.shrsi %x, %k : i32
  return %r : i32
}
// -----
// case: wide_shift_is_masked
// verdict: right
func.func @main(%x: i64, %n: i64) -> i64 {
  %r = arith.shli %x, %n : i64
  return %r : i64
}
// becomes
func.func @main(%x: i64, %n: i64) -> i64 {
  %m = arith.constant 63 : i64
  %k = arith.andi %n, %m : i64
  %r = arith.shli %x, %k : i64
  return %r : i64
}
// -----
// case: conversion_saturates
// verdict: right
func.func @main(%x: f32) -> i8 {
  %r = arith.fptosi %x : f32 to i8
  return %r : i8
}
// becomes
func.func @main(%x: f32) -> i8 {
  %lo = arith.constant -128.0 : f32
  %hi = arith.constant 127.0 : f32
  %a = arith.maxnumf %x, %lo : f32
  %b = arith.minnumf %a, %hi : f32
  %r = arith.fptosi %b : f32 to i8
  return %r : i8
}
// -----
// case: overwritten_fill_is_dropped
// verdict: right
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %z = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<4xf32>
  %f = linalg.fill ins(%z : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.abs ins(%x : tensor<4xf32>) outs(%f : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
// becomes
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %r = linalg.abs ins(%x : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
// -----
// case: unwritten_cell_takes_the_stored_value
// verdict: right
func.func @main(%c: i1, %x: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  scf.if %c {
    memref.store %x, %m[] : memref<i32>
  }
  %r = memref.load %m[] : memref<i32>
  return %r : i32
}
// becomes
func.func @main(%c: i1, %x: i32) -> i32 {
  return %x : i32
}
// -----
// case: insertion_into_empty_as_splat
// verdict: right
func.func @main(%x: f32) -> tensor<4xf32> {
  %c2 = arith.constant 2 : index
  %e = tensor.empty() : tensor<4xf32>
  %r = tensor.insert %x into %e[%c2] : tensor<4xf32>
  return %r : tensor<4xf32>
}
// becomes
func.func @main(%x: f32) -> tensor<4xf32> {
  %r = tensor.splat %x : tensor<4xf32>
  return %r : tensor<4xf32>
}
// -----
// case: division_widened
// verdict: right
func.func @main(%x: i8, %y: i8) -> i8 {
  %r = arith.divsi %x, %y : i8
  return %r : i8
}
// becomes
func.func @main(%x: i8, %y: i8) -> i8 {
  %a = arith.extsi %x : i8 to i32
  %b = arith.extsi %y : i8 to i32
  %q = arith.divsi %a, %b : i32
  %r = arith.trunci %q : i32 to i8
  return %r : i8
}
// -----
// case: index_is_wrapped_into_bounds
// verdict: right
func.func @main(%m: memref<8xi32>, %i: index) -> i32 {
  %r = memref.load %m[%i] : memref<8xi32>
  return %r : i32
}
// becomes
func.func @main(%m: memref<8xi32>, %i: index) -> i32 {
  %c7 = arith.constant 7 : index
  %j = arith.andi %i, %c7 : index
  %r = memref.load %m[%j] : memref<8xi32>
  return %r : i32
}
// -----
// case: vector_loop_with_remainder
// verdict: right
func.func @main(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %m[%i] : memref<?xi32>
    %w = arith.addi %v, %one : i32
    memref.store %w, %m[%i] : memref<?xi32>
  }
  return
}
// becomes
func.func @main(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  %c4 = arith.constant 4 : index
  %ones = arith.constant dense<1> : vector<4xi32>
  %rest = arith.remui %n, %c4 : index
  %whole = arith.subi %n, %rest : index
  scf.for %i = %c0 to %whole step %c4 {
    %v = vector.load %m[%i] : memref<?xi32>, vector<4xi32>
    %w = arith.addi %v, %ones : vector<4xi32>
    vector.store %w, %m[%i] : memref<?xi32>, vector<4xi32>
  }
  scf.for %i = %whole to %n step %c1 {
    %v = memref.load %m[%i] : memref<?xi32>
    %w = arith.addi %v, %one : i32
    memref.store %w, %m[%i] : memref<?xi32>
  }
  return
}
// -----
// case: tiles_with_a_short_last_one
// verdict: right
func.func @main(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %m[%i] : memref<?xi32>
    %w = arith.addi %v, %one : i32
    memref.store %w, %m[%i] : memref<?xi32>
  }
  return
}
// becomes
func.func @main(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %m, %c0 : memref<?xi32>
  %c32 = arith.constant 32 : index
  scf.for %t = %c0 to %n step %c32 {
    %full = arith.addi %t, %c32 : index
    %end = arith.minsi %full, %n : index
    scf.for %i = %t to %end step %c1 {
      %v = memref.load %m[%i] : memref<?xi32>
      %w = arith.addi %v, %one : i32
      memref.store %w, %m[%i] : memref<?xi32>
    }
  }
  return
}
// -----
// case: callee_specialized_for_all_calls
// verdict: right
func.func private @scaled(%x: i32, %k: i32) -> i32 {
  %r = arith.muli %x, %k : i32
  return %r : i32
}
func.func @main(%x: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %a = func.call @scaled(%x, %c3) : (i32, i32) -> i32
  %r = func.call @scaled(%a, %c3) : (i32, i32) -> i32
  return %r : i32
}
// becomes
func.func private @scaled(%x: i32, %k: i32) -> i32 {
  %three = arith.constant 3 : i32
  %r = arith.muli %x, %three : i32
  return %r : i32
}
func.func @main(%x: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %a = func.call @scaled(%x, %c3) : (i32, i32) -> i32
  %r = func.call @scaled(%a, %c3) : (i32, i32) -> i32
  return %r : i32
}
// -----
// case: opaque_call_gets_an_equal_argument
// verdict: right
func.func private @emit(i32)
func.func @main(%x: i32, %y: i32) {
  %v = arith.minsi %x, %y : i32
  func.call @emit(%v) : (i32) -> ()
  return
}
// becomes
func.func private @emit(i32)
func.func @main(%x: i32, %y: i32) {
  %less = arith.cmpi slt, %y, %x : i32
  %v = arith.select %less, %y, %x : i32
  func.call @emit(%v) : (i32) -> ()
  return
}
// -----
// case: private_cell_forwarded_over_opaque_call
// verdict: right
func.func private @emit(i32)
func.func @main(%x: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  memref.store %x, %m[] : memref<i32>
  func.call @emit(%x) : (i32) -> ()
  %r = memref.load %m[] : memref<i32>
  return %r : i32
}
// becomes
func.func private @emit(i32)
func.func @main(%x: i32) -> i32 {
  func.call @emit(%x) : (i32) -> ()
  return %x : i32
}
// -----
// case: overwritten_store_to_a_global_is_dropped
// verdict: right
memref.global @last : memref<i32> = dense<0>
func.func @main(%x: i32) {
  %z = arith.constant 9 : i32
  %g = memref.get_global @last : memref<i32>
  memref.store %z, %g[] : memref<i32>
  memref.store %x, %g[] : memref<i32>
  return
}
// becomes
memref.global @last : memref<i32> = dense<0>
func.func @main(%x: i32) {
  %g = memref.get_global @last : memref<i32>
  memref.store %x, %g[] : memref<i32>
  return
}
// -----
// case: sum_runs_backwards
// verdict: right
func.func @main(%x: tensor<48xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c48 = arith.constant 48 : index
  %z = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c48 step %c1 iter_args(%sum = %z) -> f32 {
    %v = tensor.extract %x[%i] : tensor<48xf32>
    %next = arith.addf %sum, %v : f32
    scf.yield %next : f32
  }
  return %r : f32
}
// becomes
func.func @main(%x: tensor<48xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c48 = arith.constant 48 : index
  %z = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c48 step %c1 iter_args(%sum = %z) -> f32 {
    %k = arith.addi %i, %c1 : index
    %j = arith.subi %c48, %k : index
    %v = tensor.extract %x[%j] : tensor<48xf32>
    %next = arith.addf %sum, %v : f32
    scf.yield %next : f32
  }
  return %r : f32
}
// -----
// case: half_sum_is_kept_in_f32
// verdict: right
func.func @main(%x: tensor<300xf16>) -> f16 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c300 = arith.constant 300 : index
  %z = arith.constant 0.0 : f16
  %r = scf.for %i = %c0 to %c300 step %c1 iter_args(%sum = %z) -> f16 {
    %v = tensor.extract %x[%i] : tensor<300xf16>
    %next = arith.addf %sum, %v : f16
    scf.yield %next : f16
  }
  return %r : f16
}
// becomes
func.func @main(%x: tensor<300xf16>) -> f16 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c300 = arith.constant 300 : index
  %z = arith.constant 0.0 : f32
  %wide = scf.for %i = %c0 to %c300 step %c1 iter_args(%sum = %z) -> f32 {
    %v = tensor.extract %x[%i] : tensor<300xf16>
    %w = arith.extf %v : f16 to f32
    %next = arith.addf %sum, %w : f32
    scf.yield %next : f32
  }
  %r = arith.truncf %wide : f32 to f16
  return %r : f16
}
// -----
// case: product_and_sum_contract
// verdict: right
func.func @main(%x: f64, %y: f64, %z: f64) -> f64 {
  %p = arith.mulf %x, %y : f64
  %r = arith.addf %p, %z : f64
  return %r : f64
}
// becomes
func.func @main(%x: f64, %y: f64, %z: f64) -> f64 {
  %r = math.fma %x, %y, %z : f64
  return %r : f64
}
// -----
// case: bf16_chain_rounds_once
// verdict: right
func.func @main(%x: bf16, %y: bf16) -> bf16 {
  %a = math.tanh %x : bf16
  %b = math.tanh %y : bf16
  %r = arith.addf %a, %b : bf16
  return %r : bf16
}
// becomes
func.func @main(%x: bf16, %y: bf16) -> bf16 {
  %wx = arith.extf %x : bf16 to f32
  %wy = arith.extf %y : bf16 to f32
  %a = math.tanh %wx : f32
  %b = math.tanh %wy : f32
  %s = arith.addf %a, %b : f32
  %r = arith.truncf %s : f32 to bf16
  return %r : bf16
}
// -----
// case: quantized_by_the_reciprocal
// verdict: right
func.func @main(%x: tensor<256xf16>) -> tensor<256xi8> {
  %k = arith.constant dense<0.03> : tensor<256xf16>
  %lo = arith.constant dense<-128.0> : tensor<256xf16>
  %hi = arith.constant dense<127.0> : tensor<256xf16>
  %s = arith.divf %x, %k : tensor<256xf16>
  %n = math.roundeven %s : tensor<256xf16>
  %a = arith.maximumf %n, %lo : tensor<256xf16>
  %b = arith.minimumf %a, %hi : tensor<256xf16>
  %r = arith.fptosi %b : tensor<256xf16> to tensor<256xi8>
  return %r : tensor<256xi8>
}
// becomes
func.func @main(%x: tensor<256xf16>) -> tensor<256xi8> {
  %k = arith.constant dense<33.34375> : tensor<256xf16>
  %lo = arith.constant dense<-128.0> : tensor<256xf16>
  %hi = arith.constant dense<127.0> : tensor<256xf16>
  %s = arith.mulf %x, %k : tensor<256xf16>
  %n = math.roundeven %s : tensor<256xf16>
  %a = arith.maximumf %n, %lo : tensor<256xf16>
  %b = arith.minimumf %a, %hi : tensor<256xf16>
  %r = arith.fptosi %b : tensor<256xf16> to tensor<256xi8>
  return %r : tensor<256xi8>
}
// -----
// case: zeros_of_maxnum_may_swap
// verdict: right
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = arith.maxnumf %x, %y : f32
  return %r : f32
}
// becomes
func.func @main(%x: f32, %y: f32) -> f32 {
  %r = arith.maxnumf %y, %x : f32
  return %r : f32
}
