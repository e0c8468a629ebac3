"""The ops that rewrite loops, buffers and functions."""

from mlirnb.dialects.transform.rows import FUNCTIONAL, IN_PLACE, ONE_TO_ONE, row
from mlirnb.ir.declaring import RegionSlot

CHANGED_FUNCTION = "transformed_module:op transformed_function:op"

# fmt: off
row("loop.unroll .unroll_and_jam", "target:op #factor:i64", IN_PLACE, consumes="target")
row("loop.peel", """target:scf_for #peel_front:bool=false #fail_if_already_divisible:bool=false
    -> peeled_loop:op remainder_loop:op""", FUNCTIONAL, consumes="target")
row("loop.pipeline", "target:scf_for #iteration_interval:i64=1 #read_latency:i64=10 -> transformed:op", FUNCTIONAL,
    consumes="target")
row("loop.coalesce", ONE_TO_ONE, FUNCTIONAL, consumes="target")
row("loop.forall_to_for .forall_to_parallel .parallel_for_to_nested_fors", "target:op -> transformed*:op", FUNCTIONAL,
    consumes="target")
row("loop.fuse_sibling", "target:op source:op -> fused_loop:op", "%target into %source {} : !!",
    consumes="target source")
row("loop.outline", "target:op #func_name:string -> function:op call:op", FUNCTIONAL, consumes="target")
row("loop.promote_if_one_iteration", "target:op", IN_PLACE, consumes="target")
row("loop.hoist_loop_invariant_subsets", "target:op", IN_PLACE)
row("scf.take_assumed_branch", "target:op #take_else_branch?:flag",
    "%target |take_else_branch#take_else_branch| {} : !!")

row("affine.simplify_bounded_affine_ops", "target:op bounded_values*:op #lower_bounds:i64s #upper_bounds:i64s",
    "%target with[|%bounded_values : !bounded_values|] within #lower_bounds and #upper_bounds {} : !target",
    consumes="target")
row("affine.simplify_min_max_affine_ops", "target:op", IN_PLACE, consumes="target")

row("bufferization.one_shot_bufferize", f"""#function_boundary_type_conversion?:layout_map
    #allow_return_allocs_from_loops:bool=false #allow_unknown_ops:bool=false #bufferize_function_boundaries:bool=false
    #dump_alias_sets:bool=false #test_analysis_only:bool=false #print_conflicts:bool=false
    #check_parallel_regions:bool=true #memcpy_op:string="memref.copy" {ONE_TO_ONE}""",
    "|layout{#function_boundary_type_conversion}| %target {} : !!", consumes="target")
row("bufferization.buffer_loop_hoisting .eliminate_empty_tensors", "target:op", IN_PLACE)
row("bufferization.empty_tensor_to_alloc_tensor", "target:tensor_empty -> transformed:bufferization_alloc_tensor",
    FUNCTIONAL, consumes="target")

row("tensor.make_loop_independent memref.make_loop_independent", f"#num_loops:i64 {ONE_TO_ONE}", FUNCTIONAL,
    consumes="target")
row("memref.multibuffer", "target:memref_alloc #factor:i64 #skip_analysis?:flag -> transformed:op", FUNCTIONAL,
    consumes="target")
row("memref.alloca_to_global", "alloca:memref_alloca -> get_global:op definition:op", "%alloca {} : !!",
    consumes="alloca")
row("memref.erase_dead_alloc_and_stores", "target:op", FUNCTIONAL)

row("func.cast_and_call", """insertion_point:op inputs?:value outputs?:value function?:op #insert_after?:flag
    #function_name?:path -> result:op""",
    "|#function_name| |%function||(%inputs)| |-> %outputs| $before_or_after %insertion_point |{conversions}| {} : !!",
    regions=[RegionSlot("conversions", count="?")])
row("func.deduplicate_func_args", f"module:op #function_name:path -> {CHANGED_FUNCTION}",
    "#function_name at %module {} : !!", consumes="module")
row("func.replace_func_signature", f"""module:op #function_name:path #args_interchange:i32s #results_interchange:i32s
    #adjust_func_calls?:flag -> {CHANGED_FUNCTION}""",
    """#function_name args_interchange = #args_interchange results_interchange = #results_interchange
    at %module {} : !!""", consumes="module")

row("dlti.query", "target:op #keys:list -> associated_attr:param", "#keys at %target {} : !!")
row("gpu.map_forall_to_blocks", f"#grid_dims?:i64s #generate_gpu_launch?:flag {ONE_TO_ONE}",
    "%target |generate_gpu_launch#generate_gpu_launch| |grid_dims = #grid_dims| {} : !!", consumes="target")
row("gpu.map_nested_forall_to_threads",
    f"#block_dims:i64s=[] #sync_after_distribute:bool=true #warp_size:i64=32 {ONE_TO_ONE}",
    """%target block_dims = #block_dims |sync_after_distribute = #sync_after_distribute| |warp_size = #warp_size|
    {} : !!""", consumes="target")
# fmt: on
