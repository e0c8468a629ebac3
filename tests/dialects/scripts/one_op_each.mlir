// Ops of scripts, each starting at the margin. H, V and P stand for the types of %h and %g, of %v, and of %p.

transform.apply_cse to %h : H
transform.apply_dce to %h : H
transform.apply_licm to %h : H
transform.verify %h : H
transform.annotate %h "tag" : H
transform.annotate %h "tag" = %p : H, P
transform.print
transform.print %h {name = "here", skip_regions} : H
transform.debug.emit_remark_at %v, "a value" : V
transform.debug.emit_param_as_remark %p : P
transform.debug.emit_param_as_remark %p, "size" at %h : P, H
%r = transform.cast %h : H to !transform.op<"scf.for">
%r = transform.cast %h : H to !pdl.operation
%r = transform.select "linalg.fill" in %h : (H) -> H
%r = transform.merge_handles %h, %g : H
%r = transform.merge_handles deduplicate %p, %p : P
%r:2 = transform.split_handle %h : (H) -> (H, H)
%r:2 = transform.split_handle %v {overflow_result = 1, fail_on_payload_too_small = false} : (V) -> (V, V)
%r:2 = transform.replicate num(%h) %g, %p : H, H, P
%r = transform.num_associations %h : (H) -> P
%r = transform.param.constant 4 : i64 -> P
%r = transform.param.constant f32 -> !transform.type
%r = transform.param.constant affine_map<(i, j) -> (j, i)> -> !transform.affine_map
%r = transform.param.constant ["a", 2.0] -> !transform.any_param
%r = transform.get_parent_op %h {op_name = "scf.for", nth_parent = 2, deduplicate} : (H) -> H
%r = transform.get_producer_of_operand %h[1] : (H) -> H
%r = transform.get_consumers_of_result %h[0] : (H) -> H
%r = transform.get_defining_op %v : (V) -> H
%r = transform.get_operand %h[except(0, -1)] : (H) -> V
%r = transform.get_result %h[all] : (H) -> V
%r = transform.get_result %h[0, 2] : (H) -> V
%r = transform.get_type elemental %v : (V) -> !transform.type
%r = transform.include @reads failures(suppress) (%h) : (H) -> H
transform.include @consumes failures(propagate) (%h) : (H) -> ()
transform.include @library::@inner failures(propagate) (%h) : (H) -> ()
%r = transform.collect_matching @reads in %h : (H) -> H
%r = transform.foreach_match in %h @reads -> @consumes, @also_reads -> @consumes : (H) -> H
%r = transform.foreach_match flatten_results restrict_root in %h, %g @reads_two -> @consumes : (H, H) -> H
%r = transform.apply_registered_pass "cse" to %h : (H) -> H
%r = transform.apply_registered_pass "canonicalize" with options = {"top-down" = false, a = [1, %p], b = %p}
    to %h : (H, P, P) -> H
%r = transform.tune.knob<"size"> = 4 from options = [4, 8] -> P
%r = transform.dlti.query ["CPU", "cores"] at %h : (H) -> P
%r = transform.pdl_match @pattern in %h : (H) -> H
transform.with_pdl_patterns %h : H {
    ^bb0(%x: H):
      sequence %x : H failures(propagate) { ^bb0(%y: H): }
    }
%r = transform.sequence %h, %p : (H, P) -> H failures(suppress) attributes {note} {
    ^bb0(%x: H, %y: P):
      %z = get_parent_op %x : (H) -> H
      yield %z : H
    }
transform.sequence %h : H failures(propagate) { ^bb0(%x: H): transform.loop.unroll %x {factor = 2} : H }
transform.foreach %h, %g with_zip_shortest : H, H { ^bb0(%x: H, %y: H): transform.loop.unroll %y {factor = 2} : H }
%r:2 = transform.foreach %h : H -> H, H { ^bb0(%x: H): transform.yield %x, %x : H, H }
%r = transform.alternatives %h : H -> H { ^bb0(%x: H): transform.yield %x : H }, { ^bb0(%x: H): transform.yield %x : H }

transform.match.operation_name %h ["linalg.matmul", "linalg.generic"] : H
transform.match.operation_empty %h : H
transform.match.param.cmpi le %p, %p : P
transform.match.structured %h : H { ^bb0(%x: H): transform.match.structured.body %x {elementwise} : H }
%r = transform.match.structured failures(propagate) %h : (H) -> H {
    ^bb0(%x: H):
      %rank = transform.match.structured.rank %x : (H) -> P
      %ins = transform.match.structured.num_inputs %x : (H) -> P
      %outs = transform.match.structured.num_inits %x : (H) -> P
      transform.match.structured.dim %x[except(-1)] {parallel} : H
      %size = transform.match.structured.dim %x[-1] {reduction} : (H) -> P
      transform.match.structured.input %x[all] {projected_permutation} : H
      %map = transform.match.structured.input %x[0] : (H) -> !transform.affine_map
      %init = transform.match.structured.init %x[0] {permutation} : (H) -> V
      %bits = transform.match.structured.elemental_bitwidth %init : (V) -> P
      %user = transform.match.structured.result %x[0] single : (H) -> H
      transform.match.structured.body %x {contraction = ["arith.mulf", "arith.addf"]} : H
      %b, %m, %n, %k = transform.match.structured.classify_contraction_dims %x : (H) -> (P, P, P, P)
      %c:8 = transform.match.structured.classify_convolution_dims %x : (H) -> (P, P, P, P, P, P, P, P)
      transform.match.structured.yield %x : H
    }

%r = transform.structured.match in %h : (H) -> H
%r = transform.structured.match interface{LoopLikeInterface} in %h : (H) -> H
%r = transform.structured.match ops{["linalg.generic"]} attributes {iterator_types = [#linalg.iterator_type<parallel>], a}
    filter_result_type = tensor<?xf32> filter_operand_types = [f32, i8] in %h : (H) -> !transform.op<"linalg.generic">
%r:3 = transform.structured.tile_using_for %h tile_sizes [[4], 0, %g] interchange = [2, 0, 1] : (H, H) -> (H, H, H)
%r = transform.structured.tile_using_for %h tile_sizes [0] : (H) -> H
%r:2 = transform.structured.tile_using_forall %h num_threads [2, %p] (mapping = [#gpu.thread<y>, #gpu.thread<x>])
    : (H, P) -> (H, H)
%r:2 = transform.structured.tile_using_forall %h tile_sizes *(%p) : (H, P) -> (H, H)
%r:3 = transform.structured.fuse %h interchange [1, 0] tile_sizes [4, %p] {apply_cleanup} : (H, P) -> (H, H, H)
%r:2 = transform.structured.fuse %h tile_sizes [4, 8] {use_forall} : (H) -> (H, H)
%r:2 = transform.structured.fuse_into_containing_op %h into %g : (H, H) -> (H, H)
%r = transform.structured.split %h after 4 {dimension = 1} : H
%r = transform.structured.split %h after %p {dimension = 0, multiway} : H, P
%r:3 = transform.structured.multitile_sizes %h {dimension = 0, target_size = 8, divisor = 2} : (H) -> P
%r:2 = transform.structured.continuous_tile_sizes %h {dimension = 0, target_size = 8} : (H) -> H
%r:5 = transform.structured.tile_reduction_using_for %h reduction_dims = [1] by tile_sizes = [0, 8]
    : (H) -> (H, H, H, H, H)
%r:4 = transform.structured.tile_reduction_using_forall %h by num_threads = [0, 4] tile_sizes = []
    mapping = [#gpu.block<x>] : (H) -> (H, H, H, H)
%r:4 = transform.structured.split_reduction %h {split_factor = 4, inner_parallel} : (H) -> (H, H, H, H)
%r:3 = transform.structured.pad %h : (H) -> (H, H, H)
%r:3 = transform.structured.pad %h pad_to_multiple_of [4, %p] use_prescribed_tensor_shapes {padding_dimensions = [0, 1],
    padding_values = [0.0 : f16, #ub.poison], nofold_flags = [1, 0], transpose_paddings = [[1, 0], [0, 1]],
    copy_back_op = "linalg.copy"} : (H, P) -> (H, H, H)
%r:2 = transform.structured.pad_tiling_interface %h to padding_sizes [8, 0] pad_to_multiple_of
    {padding_values = [0 : i32]} : (H) -> (H, H)
%r = transform.structured.hoist_pad %h by 2 loops, transpose by [1, 0] : (H) -> H
%r = transform.structured.hoist_pad.build_packing_loop_nest %h above %g : (H, H) -> H
%r = transform.structured.pack %h packed_sizes = [4, 0, %g] : (H, H) -> H
%r = transform.structured.pack_greedily %h matmul_packed_sizes = [8, 0, 4]
    matmul_padded_sizes_next_multiple_of = [0, 16, 0] matmul_inner_dims_order = [1, 2, 0] : (H) -> H
%r:3 = transform.structured.pack_transpose %h with_compute_op(%g) outer_perm = [1, 0] inner_perm = [1, 0]
    : (H, H) -> (H, H, H)
%r:3 = transform.structured.lower_pack %linalg.pack {lowerPadLikeWithInsertSlice = false} : (!transform.op<"linalg.pack">)
    -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
%r:4 = transform.structured.lower_unpack %linalg.unpack : (!transform.op<"linalg.unpack">) -> (!transform.op<"tensor.empty">,
    !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
transform.structured.vectorize %h {vectorize_nd_extract} : H
transform.structured.vectorize %h vector_sizes [%p, [8], %g] {create_named_contraction} : H, P, H
%r = transform.structured.vectorize_children_and_apply_patterns %h {vectorize_padding} : (H) -> H
%r = transform.structured.hoist_redundant_vector_transfers %h {verify_non_zero_trip} : (H) -> H
%r = transform.structured.hoist_redundant_vector_broadcasts %h : (H) -> H
%r = transform.structured.generalize %h : (H) -> H
%r = transform.structured.specialize %h : (H) -> H
%r = transform.structured.scalarize %h : (H) -> H
%r = transform.structured.decompose %h : (H) -> H
%r = transform.structured.decompose_interface %h : (H) -> H
%r = transform.structured.decompose_winograd_op %h : (H) -> H
%r = transform.structured.convert_to_loops %h : (H) -> H
%r = transform.structured.flatten_elementwise %h : (H) -> H
%r = transform.structured.transpose_conv2d %h : (H) -> H
%r = transform.structured.rewrite_in_destination_passing_style %h : (H) -> H
%r = transform.structured.insert_slice_to_copy %h : (H) -> H
%r = transform.structured.linalg_copy_to_memref %h : (H) -> H
%r = transform.structured.interchange %h iterator_interchange = [1, 0] : (H) -> H
%r = transform.structured.transpose_matmul %h <rhs> : (H) -> H
%r:2 = transform.structured.convert_conv2d_to_img2col %h : (H) -> (H, H)
%r = transform.structured.winograd_conv2d %h {fmr = 1 : i32} : (H) -> H
%r = transform.structured.replace %h { builtin.module {} } : (H) -> H
%r = transform.structured.promote %h {operands_to_promote = [0, 2], use_full_tile_buffers = [false, true], use_alloca,
    alignment = 64, memory_space = #gpu.address_space<workgroup>} : (H) -> H
%r = transform.structured.promote_tensor to 1 %v : V
%r:2 = transform.structured.bufferize_to_allocation %h {memory_space = 3, emit_dealloc, alloc_op = "memref.alloca"} : H
transform.structured.eliminate_empty_tensors %h : H
%r:2 = transform.structured.gpu.map_copy_to_threads %h total_num_threads = 32 desired_bit_alignment = 128 : (H) -> (H, H)

transform.loop.unroll %h {factor = 4} : H
transform.loop.unroll_and_jam %h {factor = 2} : H
%r:2 = transform.loop.peel %scf.for {peel_front = true} : (!transform.op<"scf.for">) -> (H, H)
%r = transform.loop.pipeline %scf.for {read_latency = 5} : (!transform.op<"scf.for">) -> H
%r = transform.loop.coalesce %h : (H) -> H
%r:2 = transform.loop.forall_to_for %h : (H) -> (H, H)
%r = transform.loop.forall_to_parallel %h : (H) -> H
%r = transform.loop.parallel_for_to_nested_fors %h : (H) -> H
%r = transform.loop.fuse_sibling %h into %g : (H, H) -> H
%r:2 = transform.loop.outline %h {func_name = "kernel"} : (H) -> (H, H)
transform.loop.promote_if_one_iteration %h : H
transform.loop.hoist_loop_invariant_subsets %h : H
transform.scf.take_assumed_branch %h take_else_branch : (H) -> ()
transform.affine.simplify_bounded_affine_ops %h with [%g : H] within [0] and [8] : H
transform.affine.simplify_bounded_affine_ops %h with [] within [] and [] : H
transform.affine.simplify_min_max_affine_ops %h : H
%r = transform.bufferization.one_shot_bufferize %h : (H) -> H
%r = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %h
    {bufferize_function_boundaries = true, memcpy_op = "linalg.copy"} : (H) -> H
transform.bufferization.buffer_loop_hoisting %h : H
transform.bufferization.eliminate_empty_tensors %h : H
%r = transform.bufferization.empty_tensor_to_alloc_tensor %tensor.empty
    : (!transform.op<"tensor.empty">) -> !transform.op<"bufferization.alloc_tensor">
%r = transform.tensor.make_loop_independent %h {num_loops = 1} : (H) -> H
%r = transform.memref.make_loop_independent %h {num_loops = 2} : (H) -> H
%r = transform.memref.multibuffer %memref.alloc {factor = 2, skip_analysis} : (!transform.op<"memref.alloc">) -> H
%r:2 = transform.memref.alloca_to_global %memref.alloca : (!transform.op<"memref.alloca">) -> (H, H)
transform.memref.erase_dead_alloc_and_stores %h : (H) -> ()
%r = transform.func.cast_and_call @kernel before %h : (H) -> H
%r = transform.func.cast_and_call %g(%v) -> %v after %h {
      transform.type_conversion.tensor.cast_shape_dynamic_dims ignore_dynamic_info
    } : (H, V, V, H) -> H
%r:2 = transform.func.deduplicate_func_args @f at %h : (H) -> (H, H)
%r:2 = transform.func.replace_func_signature @f args_interchange = [1, 0] results_interchange = [0] at %h
    {adjust_func_calls} : (H) -> (H, H)
%r = transform.gpu.map_forall_to_blocks %h generate_gpu_launch grid_dims = [4, 2, 1] : (H) -> H
%r = transform.gpu.map_nested_forall_to_threads %h block_dims = [32, 4, 1] sync_after_distribute = false : (H) -> H

transform.apply_patterns to %h { } {apply_cse, max_iterations = 3} : H
transform.apply_patterns to %h {
      transform.apply_patterns.tensor.fold_tensor_empty {fold_single_use_only = true}
      transform.apply_patterns.linalg.fold_pack_unpack_into_empty
      transform.apply_patterns.tensor.rewrite_as_constant aggressive
      transform.apply_patterns.memref.alloc_to_alloca size_limit(256)
      transform.apply_patterns.vector.lower_contraction
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
      transform.apply_patterns.vector.lower_contraction lowering_strategy = parallelarith
      transform.apply_patterns.vector.lower_multi_reduction lowering_strategy = "innerreduction"
      transform.apply_patterns.vector.lower_transpose avx2_lowering_strategy = true lowering_strategy = "shuffle_1d"
      transform.apply_patterns.vector.lower_transfer max_transfer_rank = 2
      transform.apply_patterns.vector.transfer_to_scf max_transfer_rank = 1 full_unroll = true
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "vector-transfer"
    } : H
transform.apply_conversion_patterns to %h {
      transform.apply_conversion_patterns.dialect_to_llvm "arith"
      transform.apply_conversion_patterns.func.func_to_llvm
      transform.apply_conversion_patterns.vector.vector_to_llvm {reassociate_fp_reductions = true}
      transform.apply_conversion_patterns.scf.structural_conversions
      transform.apply_conversion_patterns.scf.scf_to_control_flow
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter {index_bitwidth = 32}
    } {legal_dialects = ["llvm"], partial_conversion} : H
