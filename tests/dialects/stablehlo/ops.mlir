func.func @elementwise(%x: tensor<2xf32>, %d: tensor<?xf32>, %s: tensor<f32>, %i: tensor<2xi32>, %p: tensor<i1>) {
  %0 = stablehlo.add %x, %d {note = "kept"} : (tensor<2xf32>, tensor<?xf32>) -> tensor<2xf32>
  %1 = stablehlo.convert %x : (tensor<2xf32>) -> tensor<2xui4>
  %2 = stablehlo.exponential %x {result_accuracy = #stablehlo.result_accuracy<ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<2xf32>
  %3 = stablehlo.is_finite %x : (tensor<2xf32>) -> tensor<2xi1>
  %4 = stablehlo.reduce_precision %x, format = e5m10 : tensor<2xf32>
  %5 = stablehlo.compare LT, %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %6 = stablehlo.compare GE, %x, %x, TOTALORDER : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %7 = stablehlo.select %p, %x, %x : tensor<i1>, tensor<2xf32>
  %8 = stablehlo.select %5, %x, %d : (tensor<2xi1>, tensor<2xf32>, tensor<?xf32>) -> tensor<2xf32>
  %9 = stablehlo.clamp %s, %x, %s : (tensor<f32>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  %10 = stablehlo.bitcast_convert %x : (tensor<2xf32>) -> tensor<2x4xi8>
  %11 = chlo.erf %x : tensor<2xf32> -> tensor<2xf32>
  %12 = chlo.is_inf %x : tensor<2xf32> -> tensor<2xi1>
  %13 = chlo.next_after %x, %x : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  %14 = chlo.polygamma %x, %x : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  %15 = chlo.zeta %x, %x : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  %16 = chlo.mulhi %i, %i : tensor<2xi32>, tensor<2xi32> -> tensor<2xi32>
  %values, %indices = chlo.top_k(%x, k = 1) : tensor<2xf32> -> (tensor<1xf32>, tensor<1xi32>)
  %17 = "stablehlo.map"(%x) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) : (tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func.func @constants() {
  %0 = stablehlo.constant dense<[-2, 1]> : tensor<2xi2>
  %1 = stablehlo.constant dense<[-8, 7]> : tensor<2xi4>
  %2 = stablehlo.constant dense<[0, 15]> : tensor<2xui4>
  %3 = stablehlo.constant dense<[1.500000e+00, 0x7F]> : tensor<2xf8E4M3FN>
  %4 = stablehlo.constant dense<[1.500000e+00, 0x80]> : tensor<2xf8E5M2FNUZ>
  %5 = stablehlo.constant dense<[5.000000e-01, 6.000000e+00]> : tensor<2xf4E2M1FN>
  %6 = stablehlo.constant dense<[5.000000e-01, 0xFF]> : tensor<2xf8E8M0FNU>
  %7 = stablehlo.constant dense<[(1.000000e+00,-2.500000e+00), (0x7FC00000,0xFF800000)]> : tensor<2xcomplex<f32>>
  %8 = stablehlo.constant dense<(0.000000e+00,0x7FF0000000000000)> : tensor<3xcomplex<f64>>
  %9 = stablehlo.constant {note = "kept"} dense<true> : tensor<i1>
  %10 = stablehlo.constant dense<> : tensor<0x2xf32>
  %11 = stablehlo.constant dense<18446744073709551615> : tensor<ui64>
  %12 = stablehlo.constant dense<[[0x7FFF], [0xFD01]]> : tensor<2x1xf16>
  %13 = stablehlo.iota dim = 1 : tensor<2x3xi32>
  %14 = stablehlo.partition_id : tensor<ui32>
  %15 = stablehlo.replica_id : tensor<ui32>
  return
}
// -----
func.func @layout(%x: tensor<2x3xf32>, %s: tensor<f32>, %i: tensor<i32>, %k: tensor<4x1xi32>, %n: tensor<2xi64>, %b: tensor<2x3x4x1xf32>, %c: tensor<3x2xi32>) {
  %0 = stablehlo.broadcast_in_dim %x, dims = [2, 0] : (tensor<2x3xf32>) -> tensor<3x4x2xf32>
  %1 = stablehlo.broadcast %x, sizes = [4] : (tensor<2x3xf32>) -> tensor<4x2x3xf32>
  %2 = stablehlo.reshape %x : (tensor<2x3xf32>) -> tensor<6xf32>
  %3 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %4 = stablehlo.reverse %x, dims = [1] : tensor<2x3xf32>
  %5 = stablehlo.concatenate %x, %x, dim = 0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %6 = stablehlo.slice %x [1:2, 0:3:2] : (tensor<2x3xf32>) -> tensor<1x2xf32>
  %7 = stablehlo.slice %s [] : (tensor<f32>) -> tensor<f32>
  %8 = stablehlo.pad %x, %s, low = [1, -1], high = [0, 2], interior = [1, 0] : (tensor<2x3xf32>, tensor<f32>) -> tensor<4x4xf32>
  %9 = stablehlo.dynamic_slice %x, %i, %i, sizes = [1, 2] : (tensor<2x3xf32>, tensor<i32>, tensor<i32>) -> tensor<1x2xf32>
  %10 = stablehlo.dynamic_slice %s, sizes = [] : (tensor<f32>) -> tensor<f32>
  %11 = stablehlo.dynamic_update_slice %x, %9, %i, %i : (tensor<2x3xf32>, tensor<1x2xf32>, tensor<i32>, tensor<i32>) -> tensor<2x3xf32>
  %12 = "stablehlo.gather"(%x, %k) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
  %13 = "stablehlo.dynamic_gather"(%x, %k, %n) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<2xi64>) -> tensor<4x3xf32>
  %14 = "stablehlo.scatter"(%x, %k, %12) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    stablehlo.return %new : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<4x1xi32>, tensor<4x3xf32>) -> tensor<2x3xf32>
  %rows = "stablehlo.gather"(%b, %c) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [2], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 1, 1>}> : (tensor<2x3x4x1xf32>, tensor<3x2xi32>) -> tensor<3x2xf32>
  %both, %twice = "stablehlo.scatter"(%b, %b, %c, %rows, %rows) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [2], index_vector_dim = 2>}> ({
  ^bb0(%a0: tensor<f32>, %a1: tensor<f32>, %b0: tensor<f32>, %b1: tensor<f32>):
    stablehlo.return %a0, %b1 : tensor<f32>, tensor<f32>
  }) : (tensor<2x3x4x1xf32>, tensor<2x3x4x1xf32>, tensor<3x2xi32>, tensor<3x2xf32>, tensor<3x2xf32>) -> (tensor<2x3x4x1xf32>, tensor<2x3x4x1xf32>)
  %15 = "stablehlo.torch_index_select"(%x, %n) <{batch_dims = 0 : i64, dim = 1 : i64}> : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<2x2xf32>
  %16 = "stablehlo.sort"(%x) <{dimension = -1 : i64, is_stable = true}> ({
  ^bb0(%a: tensor<f32>, %new: tensor<f32>):
    %less = stablehlo.compare LT, %a, %new : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %17 = stablehlo.get_dimension_size %x, dim = 1 : (tensor<2x3xf32>) -> tensor<i32>
  %18 = stablehlo.set_dimension_size %x, %i, dim = 1 : (tensor<2x3xf32>, tensor<i32>) -> tensor<2x?xf32, #stablehlo.bounds<?, 3>>
  %19 = stablehlo.dynamic_iota %n, dim = 0 : (tensor<2xi64>) -> tensor<?x?xf32>
  %20 = stablehlo.dynamic_reshape %x, %n : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  %21 = stablehlo.dynamic_broadcast_in_dim %x, %n, dims = [0, 1] {known_nonexpanding_dimensions = array<i64: 0>} : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  %22 = stablehlo.dynamic_pad %x, %s, %n, %n, %n : (tensor<2x3xf32>, tensor<f32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> tensor<?x?xf32>
  %23 = stablehlo.real_dynamic_slice %x, %n, %n, %n : (tensor<2x3xf32>, tensor<2xi64>, tensor<2xi64>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}
// -----
func.func @products(%m: tensor<3x3xf32>, %b: tensor<2x3x3xf32>, %x: tensor<1x6x4xf32>, %w: tensor<3x2x8xf32>, %p: tensor<1x2xi64>) {
  %0 = stablehlo.dot %m, %m : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  %1 = stablehlo.dot %m, %m, precision = [HIGH, HIGHEST] : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf64>
  %2 = stablehlo.dot_general %b, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT] : (tensor<2x3x3xf32>, tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  %3 = stablehlo.dot_general %m, %m, contracting_dims = [] x [], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3x3x3xf32>
  %4 = stablehlo.einsum %m, %m, config = "ij,jk->ik" : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  %5 = stablehlo.unary_einsum %m, config = "ij->i" : (tensor<3x3xf32>) -> tensor<3xf32>
  %6 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, f, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [2], rhs_dilate = [3], reverse = [true]} {batch_group_count = 1 : i64, feature_group_count = 2 : i64, precision_config = [#stablehlo<precision HIGH>, #stablehlo<precision HIGH>]} : (tensor<1x6x4xf32>, tensor<3x2x8xf32>) -> tensor<1x8x3xf32>
  %7 = stablehlo.convolution(%m, %m) dim_numbers = [b, f]x[i, o]->[b, f], window = {stride = [], pad = []} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  %8 = "stablehlo.dynamic_conv"(%x, %w, %p) <{batch_group_count = 1 : i64, dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 2 : i64}> : (tensor<1x6x4xf32>, tensor<3x2x8xf32>, tensor<1x2xi64>) -> tensor<1x?x8xf32>
  %9 = stablehlo.cholesky %b, lower = true : tensor<2x3x3xf32>
  %10 = stablehlo.cholesky %m : tensor<3x3xf32>
  %11 = "stablehlo.triangular_solve"(%m, %m) <{left_side = true, lower = true, transpose_a = #stablehlo<transpose ADJOINT>, unit_diagonal = false}> : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return
}
// -----
func.func @reductions(%x: tensor<4x3xf32>, %k: tensor<4x3xi8>, %s: tensor<f32>, %z: tensor<i8>, %v: tensor<3xf32>) {
  %0 = stablehlo.reduce(%x init: %s) applies stablehlo.add across dimensions = [0] {note = "kept"} : (tensor<4x3xf32>, tensor<f32>) -> tensor<3xf32>
  %first, %second = stablehlo.reduce(%x init: %s), (%k init: %z) across dimensions = [1] : (tensor<4x3xf32>, tensor<4x3xi8>, tensor<f32>, tensor<i8>) -> (tensor<4xf32>, tensor<4xi32>)
   reducer(%a: tensor<f32>, %b: tensor<f32>) (%c: tensor<i32>, %d: tensor<i32>) {
    stablehlo.return %a, %d : tensor<f32>, tensor<i32>
  }
  %1 = "stablehlo.reduce_window"(%x, %s) <{padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>, window_dimensions = array<i64: 2, 3>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  %2 = "stablehlo.select_and_scatter"(%x, %1, %s) <{window_dimensions = array<i64: 2, 1>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %keep = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %keep : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4x3xf32>, tensor<2x3xf32>, tensor<f32>) -> tensor<4x3xf32>
  %3 = "stablehlo.batch_norm_inference"(%x, %v, %v, %v, %v) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  %y, %mean, %var = "stablehlo.batch_norm_training"(%x, %v, %v) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>)
  %dx, %dscale, %doffset = "stablehlo.batch_norm_grad"(%x, %v, %v, %v, %y) <{epsilon = 5.000000e-01 : f32, feature_index = 1 : i64}> : (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<4x3xf32>) -> (tensor<4x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}
// -----
func.func private @same(%x: tensor<2xf32>) -> tensor<2xf32> {
  stablehlo.return %x : tensor<2xf32>
}
func.func @control(%x: tensor<2xf32>, %p: tensor<i1>, %i: tensor<i32>, %s: tensor<f32>, %state: tensor<2xui64>, %n: tensor<1xi64>) {
  %0 = "stablehlo.if"(%p) ({
    stablehlo.return %x : tensor<2xf32>
  }, {
    stablehlo.return %x : tensor<2xf32>
  }) : (tensor<i1>) -> tensor<2xf32>
  %1 = "stablehlo.case"(%i) ({
    stablehlo.return %x : tensor<2xf32>
  }) : (tensor<i32>) -> tensor<?xf32>
  %last, %stop = stablehlo.while(%a = %x, %go = %p) : tensor<2xf32>, tensor<i1> attributes {note = "kept"}
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    stablehlo.return %a, %go : tensor<2xf32>, tensor<i1>
  }
  stablehlo.while()
  cond {
    stablehlo.return %p : tensor<i1>
  } do {
    stablehlo.return
  }
  %u, %v = stablehlo.optimization_barrier {note = "kept"} %x, %p : tensor<2xf32>, tensor<i1>
  stablehlo.optimization_barrier()
  %2 = stablehlo.composite "my.op" %x {composite_attributes = {k = 1 : i32}, decomposition = @same, version = 2 : i32} : (tensor<2xf32>) -> tensor<2xf32>
  %3 = stablehlo.custom_call @"any name"(%x) {api_version = 4 : i32, backend_config = {k = 1 : i32}, called_computations = [@same], has_side_effect = true, operand_layouts = [dense<0> : tensor<1xindex>], output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>], result_layouts = [dense<0> : tensor<1xindex>]} : (tensor<2xf32>) -> tensor<2xf32>
  stablehlo.custom_call @nothing() : () -> ()
  %4 = stablehlo.rng %s, %s, %n, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
  %next, %bits = stablehlo.rng_bit_generator %state, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui32>)
  return
}
// -----
func.func @other_types(%x: tensor<4xf32>, %d: tensor<?xf32>) {
  %0 = stablehlo.complex %x, %x : tensor<4xcomplex<f32>>
  %1 = stablehlo.complex %x, %d : (tensor<4xf32>, tensor<?xf32>) -> tensor<4xcomplex<f32>>
  %2 = stablehlo.real %0 : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  %3 = stablehlo.abs %0 : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  %4 = stablehlo.fft %x, type = RFFT, length = [4] : (tensor<4xf32>) -> tensor<3xcomplex<f32>>
  %8 = stablehlo.create_token : !stablehlo.token
  %9 = stablehlo.after_all %8, %8 : !stablehlo.token
  %10 = stablehlo.tuple %x, %9 : tuple<tensor<4xf32>, !stablehlo.token>
  %11 = stablehlo.tuple : tuple<>
  %12 = stablehlo.get_tuple_element %10[0] : (tuple<tensor<4xf32>, !stablehlo.token>) -> tensor<4xf32>
  return
}
// -----
func.func @devices(%x: tensor<4xf32>, %t: !stablehlo.token) {
  %in, %t1 = "stablehlo.infeed"(%t) <{infeed_config = "a", layout = [[0]]}> : (!stablehlo.token) -> (tensor<4xf32>, !stablehlo.token)
  %0 = "stablehlo.outfeed"(%x, %t) : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
  %1 = "stablehlo.send"(%x, %t) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true}> : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
  %got, %t2 = "stablehlo.recv"(%t) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 3>, is_host_transfer = true}> : (!stablehlo.token) -> (tensor<4xf32>, !stablehlo.token)
  %2 = "stablehlo.all_gather"(%x) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 1, type = 0>, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, use_global_device_ids}> : (tensor<4xf32>) -> tensor<8xf32>
  %3 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  %4 = "stablehlo.all_to_all"(%x) <{concat_dimension = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<4xf32>) -> tensor<4xf32>
  %5 = "stablehlo.reduce_scatter"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, scatter_dimension = 0 : i64}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<2xf32>
  %6 = "stablehlo.collective_broadcast"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  %7 = "stablehlo.collective_permute"(%x) <{source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  %8 = "stablehlo.cross-replica-sum"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  %9 = "stablehlo.async_start"(%x) ({
  ^bb0(%a: tensor<4xf32>):
    %part = stablehlo.slice %a [0:2] : (tensor<4xf32>) -> tensor<2xf32>
    stablehlo.return %part : tensor<2xf32>
  }) : (tensor<4xf32>) -> !stablehlo.future<tensor<2xf32>>
  %10 = "stablehlo.async_done"(%9) : (!stablehlo.future<tensor<2xf32>>) -> tensor<2xf32>
  return
}
// -----
sdy.mesh @grid = <["x"=1]> {stablehlo.mesh = {axes = [{name = "x", size = 1 : i64}]}}
func.func @sharded(%x: tensor<2xui32> {mhlo.layout_mode = "default", sdy.sharding = #sdy.sharding<@grid, [{}]>}) -> (tensor<2xui32> {jax.result_info = "result"}) {
  %0 = sdy.sharding_constraint %x <@grid, [{"x", ?}]> : tensor<2xui32>
  return %0 : tensor<2xui32>
}
// -----
func.func @quantized(%x: tensor<4xf32>) {
  %12 = stablehlo.constant() <{value = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2x!quant.uniform<i8:f32, 5.000000e-01:-3>>
  %5 = stablehlo.uniform_quantize %x : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 5.000000e-01:-3>>
  %6 = stablehlo.add %5, %5 : (tensor<4x!quant.uniform<i8:f32, 5.000000e-01:-3>>, tensor<4x!quant.uniform<i8:f32, 5.000000e-01:-3>>) -> tensor<4x!quant.uniform<i8:f32, 2.500000e-01>>
  %7 = stablehlo.uniform_dequantize %6 : (tensor<4x!quant.uniform<i8:f32, 2.500000e-01>>) -> tensor<4xf32>
  return
}
