"""The ops that stand inside `transform.apply_patterns` or its like. Each names a set of patterns."""

from mlirnb.dialects.transform.rows import row

WITHOUT_OPTIONS = """
    apply_patterns.canonicalization
    apply_patterns.scf.for_loop_canonicalization
    apply_patterns.linalg.tiling_canonicalization .decompose_pack_unpack .decompose_pad .erase_unnecessary_inputs
        .fold_add_into_dest .fold_unit_extent_dims_via_reshapes .fold_unit_extent_dims_via_slices .pad_vectorization
    apply_patterns.tensor.bubble_up_extract_slice .decompose_concat .drop_redundant_insert_slice_rank_expansion
        .fold_into_pack_and_unpack .fold_tensor_subset_ops .fold_tensor_subset_ops_into_vector_transfers
        .merge_consecutive_insert_extract_slice .reassociative_reshape_folding
    apply_patterns.memref.expand_ops .expand_strided_metadata .extract_address_computations .fold_memref_alias_ops
        .resolve_ranked_shaped_type_result_dims
    apply_patterns.vector.cast_away_vector_leading_one_dim .drop_inner_most_unit_dims_from_xfer_ops
        .drop_unit_dims_with_shape_cast .elementwise_to_vector .fold_arith_extension .interleave_to_shuffle
        .lower_bitcast .lower_broadcast .lower_create_mask .lower_gather .lower_interleave .lower_masked_transfers
        .lower_masks .lower_outerproduct .lower_scan .lower_shape_cast .materialize_masks
        .rank_reducing_subview_patterns .reduction_to_contract .rewrite_narrow_types .sink_mem_ops .sink_ops
        .transfer_permutation_patterns .unroll_from_elements .unroll_to_elements
    apply_patterns.x86vector.vector_contract_to_fma .vector_contract_to_packed_type_dot_product
        .vector_contract_bf16_to_fma .sink_vector_producer_ops
    apply_patterns.arm_neon.vector_contract_to_i8mm .vector_contract_to_bfmmla
    apply_patterns.arm_sve.vector_contract_to_i8mm .vector_contract_to_bfmmla
    apply_conversion_patterns.func.func_to_llvm
    apply_conversion_patterns.scf.structural_conversions .scf_to_control_flow
"""
STRATEGY = "|lowering_strategy = #lowering_strategy|"
RANK, RANK_TEXT = "#max_transfer_rank:i64=1", "|max_transfer_rank = #max_transfer_rank|"

row(WITHOUT_OPTIONS, "", "{}")

# fmt: off
row("apply_patterns.tensor.fold_tensor_empty apply_patterns.linalg.fold_pack_unpack_into_empty",
    "#fold_single_use_only:bool=false", "{}")
row("apply_patterns.tensor.rewrite_as_constant", "#aggressive?:flag", "|aggressive#aggressive| {}")
row("apply_patterns.memref.alloc_to_alloca", "#size_limit?:i64", "|size_limit(#size_limit)| {}")
row("apply_patterns.vector.lower_contraction", "#lowering_strategy:contraction_lowering=outerproduct",
    f"{STRATEGY} {{}}")
row("apply_patterns.vector.lower_multi_reduction", "#lowering_strategy:reduction_lowering=innerparallel",
    f"{STRATEGY} {{}}")
row("apply_patterns.vector.lower_transpose",
    "#lowering_strategy:transpose_lowering=eltwise #avx2_lowering_strategy:bool=false",
    f"{STRATEGY}~|avx2_lowering_strategy = #avx2_lowering_strategy| {{}}")
row("apply_patterns.vector.lower_transfer", RANK, f"{RANK_TEXT} {{}}")
row("apply_patterns.vector.transfer_to_scf", f"{RANK} #full_unroll:bool=false",
    f"{RANK_TEXT}~|full_unroll = #full_unroll| {{}}")
row("apply_patterns.vector.split_transfer_full_partial", '#split_transfer_strategy:transfer_split="linalg-copy"',
    "|split_transfer_strategy = #split_transfer_strategy| {}")

row("apply_conversion_patterns.dialect_to_llvm", "#dialect_name:string", "#dialect_name {}")
row("apply_conversion_patterns.vector.vector_to_llvm", """#reassociate_fp_reductions:bool=false
    #force_32bit_vector_indices:bool=true #use_vector_alignment:bool=false""", "{}")
row("apply_conversion_patterns.memref.memref_to_llvm_type_converter", """#use_aligned_alloc?:bool #index_bitwidth?:i64
    #use_generic_functions?:bool #use_bare_ptr_call_conv?:bool #data_layout?:string""", "{}")
row("type_conversion.tensor.cast_shape_dynamic_dims", "#ignore_dynamic_info?:flag",
    "|ignore_dynamic_info#ignore_dynamic_info| {}")
# fmt: on
