"""`transform.structured`: the ops that find and rewrite linalg ops."""

from xdsl.traits import IsolatedFromAbove

from mlirnb.dialects.transform.rows import FUNCTIONAL, IN_PLACE, ONE_TO_ONE, flags, row
from mlirnb.dialects.transform.syntax import Sizes, with_sizes
from mlirnb.ir.declaring import RegionSlot

MATERIALIZE = '"bufferization.materialize_in_destination"'
PARTIAL_SUMS = "fill_op*:op split_op:op combining_op:op"

# fmt: off
row("structured.match", """target:op #ops?:strings #interface?:interface #op_attrs?:dictionary #filter_result_type?:type
    #filter_operand_types?:types -> result:op""",
    """|ops{#ops}| |interface{#interface}| |attributes #op_attrs| |filter_result_type = #filter_result_type|
    |filter_operand_types = #filter_operand_types| in %target {} : !!""")

row("structured.tile_using_for", """target:op dynamic_sizes*:op_or_param #static_sizes?:i64s #interchange?:i64s
    #scalable_sizes?:i1s -> tiled_linalg_op:op loops*:op""",
    "%target tile_sizes $sizes |interchange = #interchange| {} : !!", consumes="target",
    fits_format=lambda op: "static_sizes" in op.properties,
    **with_sizes(sizes=Sizes("dynamic_sizes", "static_sizes", scalable="scalable_sizes")))
row("structured.tile_using_forall", """target:op num_threads*:op_or_param tile_sizes*:op_or_param
    packed_num_threads?:op_or_param packed_tile_sizes?:op_or_param #static_num_threads?:i64s #static_tile_sizes?:i64s
    #mapping?:list -> tiled_op:op forall_op:op""",
    "%target |num_threads $threads|~|tile_sizes $sizes||(mapping = #mapping)| {} : !!", consumes="target",
    **with_sizes(threads=Sizes("num_threads", "static_num_threads", packed="packed_num_threads"),
                 sizes=Sizes("tile_sizes", "static_tile_sizes", packed="packed_tile_sizes")))
row("structured.fuse", f"""target:op tile_sizes*:op_or_param tile_interchange*:op_or_param #static_tile_sizes?:i64s
    #static_tile_interchange?:i64s {flags('apply_cleanup use_forall')} -> transformed:op loops*:op""",
    "%target |tile_sizes $sizes|~|interchange $order| {} : !!", consumes="target",
    **with_sizes(sizes=Sizes("tile_sizes", "static_tile_sizes"),
                 order=Sizes("tile_interchange", "static_tile_interchange")))
row("structured.fuse_into_containing_op", "producer_op:op containing_op:op -> fused_op:op new_containing_op:op",
    "%producer_op into %containing_op {} : !!", consumes="producer_op")
row("structured.split", """target:op dynamic_chunk_sizes?:op_or_param #dimension:i64 #static_chunk_sizes:i64
    #multiway?:flag -> split_list:op=target""",
    "%target after $split_point {} : !target|, !dynamic_chunk_sizes|", consumes="target")
row("structured.multitile_sizes", """target:op #dimension:i64 #target_size:i64 #divisor:i64=1
    -> low_size:op_or_param high_size=low_size split_point=low_size""", "%target {} : $one_result_type")
row("structured.continuous_tile_sizes",
    "target:op #dimension:i64 #target_size:i64 -> tile_sizes:op_or_param chunk_sizes=tile_sizes",
    "%target {} : $one_result_type")

row("structured.tile_reduction_using_for",
    f"target:op #reduction_dims:numbers=[] #tile_sizes:numbers=[] -> {PARTIAL_SUMS} for_op:op",
    "%target |reduction_dims = #reduction_dims| by tile_sizes = #tile_sizes {} : !!", consumes="target")
row("structured.tile_reduction_using_forall", f"""target:op #reduction_dims:numbers=[] #num_threads:i64s=[]
    #tile_sizes:i64s=[] #mapping?:list -> {PARTIAL_SUMS} forall_op:op""",
    """%target |reduction_dims = #reduction_dims| by |num_threads = #num_threads| |tile_sizes = #tile_sizes|
    |mapping = #mapping| {} : !!""", consumes="target")
row("structured.split_reduction", f"""target:op #split_factor:i64=0 #insert_split_dimension:i64=0
    {flags('inner_parallel use_scaling_algorithm use_alloc')}
    -> init_or_alloc_op:op fill_op:op split_linalg_op:op combining_linalg_op:op""", FUNCTIONAL, consumes="target")

row("structured.pad", f"""target:op pad_to_multiple_of*:op_or_param #padding_values:list=[]
    #padding_dimensions:numbers=[] #static_pad_to_multiple_of?:i64s #nofold_flags:numbers=[]
    #transpose_paddings:groups=[] #copy_back_op:string={MATERIALIZE} #use_prescribed_tensor_shapes?:flag
    -> padded:op pad:op copy:op""",
    "%target |pad_to_multiple_of $sizes| |use_prescribed_tensor_shapes#use_prescribed_tensor_shapes| {} : !!",
    consumes="target", **with_sizes(sizes=Sizes("pad_to_multiple_of", "static_pad_to_multiple_of")))
row("structured.pad_tiling_interface", """target:op padding_sizes*:op_or_param #padding_values:list=[]
    #static_padding_sizes?:i64s #pad_to_multiple_of?:flag -> padded:op pad:op""",
    "%target to |padding_sizes $sizes| |pad_to_multiple_of#pad_to_multiple_of| {} : !!",
    consumes="target", **with_sizes(sizes=Sizes("padding_sizes", "static_padding_sizes")))
row("structured.hoist_pad", f"#num_loops:i64 #transpose:i64s=[] {ONE_TO_ONE}",
    "%target by #num_loops loops|, transpose by #transpose| {} : !!", consumes="target")
row("structured.hoist_pad.build_packing_loop_nest", "target:op loop:op #transpose:i64s=[] -> packing_loop:op",
    "%target above %loop|, transpose by #transpose| {} : !!")
row("structured.pack", "target:op packed_sizes*:op #static_packed_sizes:i64s=[] -> packed_op:op",
    "%target packed_sizes = $sizes {} : !!", consumes="target",
    **with_sizes(sizes=Sizes("packed_sizes", "static_packed_sizes")))
row("structured.pack_greedily", """target:op matmul_packed_sizes*:op #static_matmul_packed_sizes:i64s=[]
    #matmul_padded_sizes_next_multiple_of:i64s=[] #matmul_inner_dims_order:i64s=[] -> packed_op:op""",
    """%target |matmul_packed_sizes = $sizes|
    |matmul_padded_sizes_next_multiple_of = #matmul_padded_sizes_next_multiple_of|
    matmul_inner_dims_order = #matmul_inner_dims_order {} : !!""",
    consumes="target", **with_sizes(sizes=Sizes("matmul_packed_sizes", "static_matmul_packed_sizes")))
row("structured.pack_transpose", """target_pack_or_un_pack_op:op target_linalg_op:op #outer_perm?:i64s
    #inner_perm?:i64s -> packed_op:op pack_op:op un_pack_op:op""",
    """%target_pack_or_un_pack_op with_compute_op(%target_linalg_op) |outer_perm = #outer_perm|
    |inner_perm = #inner_perm| {} : !!""", consumes="target_pack_or_un_pack_op target_linalg_op")
row("structured.lower_pack", """target:linalg_pack #lowerPadLikeWithInsertSlice:bool=true
    -> pad_op:tensor_pad expand_shape_op:tensor_expand_shape transpose_op:linalg_transpose""",
    FUNCTIONAL, consumes="target")
row("structured.lower_unpack", """target:linalg_unpack #lowerUnpadLikeWithExtractSlice:bool=true
    -> empty_op:tensor_empty transpose_op:linalg_transpose collapse_shape_op:tensor_collapse_shape
    extract_slice_op:tensor_extract_slice""", FUNCTIONAL, consumes="target")

row("structured.vectorize", f"""target:op vector_sizes*:op_or_param #static_vector_sizes?:i64s #scalable_sizes?:i1s
    {flags('vectorize_nd_extract assume_dynamic_dims_match_vec_sizes create_named_contraction')}""",
    "%target |vector_sizes $sizes| {} : !target|, !vector_sizes|", consumes="target",
    **with_sizes(sizes=Sizes("vector_sizes", "static_vector_sizes", scalable="scalable_sizes")))
row("structured.vectorize_children_and_apply_patterns", f"""{ONE_TO_ONE}
    {flags('fold_type_extensions_into_contract vectorize_padding vectorize_nd_extract flatten_1d_depthwise_conv')}
    {flags('disable_multi_reduction_to_contract_patterns disable_transfer_permutation_map_lowering_patterns')}""",
    FUNCTIONAL, consumes="target")
row("structured.hoist_redundant_vector_transfers", f"#verify_non_zero_trip?:flag {ONE_TO_ONE}", FUNCTIONAL,
    consumes="target")

row("""structured.generalize .specialize .scalarize .decompose .decompose_interface .convert_to_loops
    .flatten_elementwise .transpose_conv2d .decompose_winograd_op .rewrite_in_destination_passing_style
    .insert_slice_to_copy .linalg_copy_to_memref .hoist_redundant_vector_broadcasts""",
    ONE_TO_ONE, FUNCTIONAL, consumes="target")
row("structured.interchange", f"#iterator_interchange?:i64s {ONE_TO_ONE}",
    "%target |iterator_interchange = #iterator_interchange| {} : !!", consumes="target")
row("structured.transpose_matmul", f"#inputToTranspose:side=lhs {ONE_TO_ONE}", "%target|<#inputToTranspose>| {} : !!",
    consumes="target")
row("structured.convert_conv2d_to_img2col", "target:op -> img2col_tensor:op transformed:op", FUNCTIONAL,
    consumes="target")
row("structured.winograd_conv2d", f"#fmr:winograd {ONE_TO_ONE}", FUNCTIONAL, consumes="target")
row("structured.replace", "target:op -> replacement:op", "%target |attributes {}| {body} : !!", consumes="target",
    regions=[RegionSlot("body")], traits=[IsolatedFromAbove])

row("structured.promote", f"""#operands_to_promote:numbers=[] #use_full_tile_buffers:bools=[] #memory_space?:any
    {flags('use_full_tiles_by_default use_original_subview_size use_alloca')} #mapping?:list #alignment?:i64
    {ONE_TO_ONE}""", FUNCTIONAL, consumes="target")
row("structured.promote_tensor", "tensor:value #memory_space?:any -> promoted=tensor",
    "|to #memory_space| %tensor {} : !tensor")
row("structured.bufferize_to_allocation", f"""target:op #memory_space?:any #memcpy_op:string={MATERIALIZE}
    #alloc_op:string="memref.alloc" {flags('bufferize_destination_only emit_dealloc')}
    -> allocated_buffer:any_value new_ops:any_op""", IN_PLACE, consumes="target")
row("structured.eliminate_empty_tensors", "target:op", IN_PLACE)
row("structured.gpu.map_copy_to_threads",
    "target:op #total_num_threads:i64 #desired_bit_alignment:i64 -> forall_op:op tiled_op:op",
    "%target total_num_threads = #total_num_threads desired_bit_alignment = #desired_bit_alignment {} : !!",
    consumes="target")
# fmt: on
