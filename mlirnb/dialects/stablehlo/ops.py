"""A row for each StableHLO op. The files of `rules/` say what else makes one valid."""

from functools import partial
from typing import Any

from xdsl.traits import Commutative, ConstantLike, IsTerminator, NoMemoryEffect, Pure, RecursiveMemoryEffect

from mlirnb.dialects.stablehlo import properties  # noqa: F401 (it names the types of properties)
from mlirnb.dialects.stablehlo.classes import ElementwiseOp, HloOp, OpaqueOp, WindowOp
from mlirnb.dialects.stablehlo.region_syntax import REDUCE, WHILE, applied_op, names_each_value_once
from mlirnb.dialects.stablehlo.syntax import PIECES, read_constant, refuse_custom_form, write_constant
from mlirnb.ir.declaring import RegionSlot, Syntax, declare

GENERIC = Syntax(refuse_custom_form)


def hlo_op(names: str, signature: str, syntax: str | Syntax = GENERIC, *traits: Any, **options: Any) -> None:
    """Unless `signature` says otherwise, the ops have one result."""
    usual = {
        "base": HloOp,
        "shares_class": False,
        "pieces": PIECES,
        "fits_format": lambda _: syntax is not GENERIC,
    }
    declare(
        names, signature if "->" in signature else f"{signature} -> res", syntax, traits, **usual | options
    )


def computes(
    names: str, signature: str, syntax: str | Syntax = GENERIC, *traits: Any, **options: Any
) -> None:
    """Declares ops that have no effect but their regions'."""
    effect = RecursiveMemoryEffect if "regions" in options else NoMemoryEffect
    hlo_op(names, signature, syntax, effect, *traits, **options)


def bodies(*names: str, count: str = "") -> list[RegionSlot]:
    return [RegionSlot(name, "arguments*", "stablehlo.return", yields="", count=count) for name in names]


elementwise = partial(computes, base=ElementwiseOp)
slides = partial(computes, base=WindowOp)
opaque = partial(hlo_op, base=OpaqueOp)

UNARY = "%operand {} : $type"
BINARY = "%lhs, %rhs {} : $type"
PLAIN = "$operands {} : !!"

PRECISION = "#precision_config?:precisions"
CONVOLUTION = (
    "#window_strides?:dims #lhs_dilation?:dims #rhs_dilation?:dims #window_reversal?:flips "
    f"#dimension_numbers:conv_dimensions #feature_group_count:i64 #batch_group_count:i64 {PRECISION}"
)
GATHER = "#dimension_numbers:gather_dimensions #indices_are_sorted?:bool"
BATCH_NORM = "#epsilon:f32 #feature_index:i64"
GROUPS = "#replica_groups:any #channel_handle?:channel"
TRANSFER = "#channel_handle:channel #is_host_transfer?:bool #source_target_pairs?:pairs"

# fmt: off
elementwise("stablehlo.abs ceil convert count_leading_zeros floor negate not popcnt round_nearest_afz "
            "round_nearest_even sign real imag", "operand", UNARY)
elementwise("stablehlo.cbrt cosine exponential exponential_minus_one log log_plus_one logistic rsqrt sine sqrt "
            "tan tanh", "operand #result_accuracy?:any", UNARY)
elementwise("stablehlo.is_finite", "x", PLAIN)
elementwise("stablehlo.reduce_precision", "operand #exponent_bits:i32 #mantissa_bits:i32",
            "%operand, format = $format {} : $type")
elementwise("stablehlo.add and maximum minimum multiply or xor", "lhs rhs", BINARY, Commutative)
elementwise("stablehlo.atan2 divide power remainder shift_left shift_right_arithmetic shift_right_logical subtract",
            "lhs rhs", BINARY)
elementwise("stablehlo.compare", "lhs rhs #comparison_direction:comparison_direction #compare_type?:comparison_type",
            "#comparison_direction, %lhs, %rhs|, #compare_type| {} : !!")
elementwise("stablehlo.select", "pred on_true on_false", "%pred, %on_true, %on_false {} : $select_type")
elementwise("stablehlo.clamp", "min operand max", "%min, %operand, %max {} : $type")
computes("stablehlo.bitcast_convert", "operand", PLAIN)
computes("stablehlo.map", "inputs* #dimensions:dims", regions=bodies("computation"))

hlo_op("stablehlo.constant", "#value:tensor", Syntax(read_constant, write_constant), Pure, ConstantLike)
computes("stablehlo.iota", "#iota_dimension:i64", "dim = #iota_dimension {} : !res")
computes("stablehlo.broadcast_in_dim", "operand #broadcast_dimensions:dims",
         "%operand, dims = #broadcast_dimensions {} : !!")
computes("stablehlo.broadcast", "operand #broadcast_sizes:dims", "%operand, sizes = #broadcast_sizes {} : !!")
computes("stablehlo.reshape", "operand", PLAIN)
computes("stablehlo.transpose", "operand #permutation:dims", "%operand, dims = #permutation {} : !!")
computes("stablehlo.reverse", "operand #dimensions:dims", "%operand, dims = #dimensions {} : $type")
computes("stablehlo.concatenate", "inputs* #dimension:i64", "$operands_then dim = #dimension {} : !!")
computes("stablehlo.slice", "operand #start_indices:dims #limit_indices:dims #strides:dims",
         "%operand $ranges {} : !!")
computes("stablehlo.pad",
         "operand padding_value #edge_padding_low:dims #edge_padding_high:dims #interior_padding:dims",
         "%operand, %padding_value, low = #edge_padding_low, high = #edge_padding_high, "
         "interior = #interior_padding {} : !!")
computes("stablehlo.dynamic_slice", "operand start_indices* #slice_sizes:dims",
         "$operands_then sizes = #slice_sizes {} : !!")
computes("stablehlo.dynamic_update_slice", "operand update start_indices*", PLAIN)
computes("stablehlo.gather", f"operand start_indices #slice_sizes:dims {GATHER}")
computes("stablehlo.torch_index_select", "operand index #dim:i64 #batch_dims:i64")
computes("stablehlo.scatter",
         "inputs* scatter_indices updates* #scatter_dimension_numbers:scatter_dimensions #indices_are_sorted?:bool "
         "#unique_indices?:bool -> res*", regions=bodies("update_computation"), same_variadic_sizes=True)
computes("stablehlo.sort", "inputs* #dimension?:i64 #is_stable?:bool -> res*", regions=bodies("comparator"))

computes("stablehlo.get_dimension_size", "operand #dimension:i64", "%operand, dim = #dimension {} : !!")
computes("stablehlo.dynamic_iota", "output_shape #iota_dimension:i64", "%output_shape, dim = #iota_dimension {} : !!")
computes("stablehlo.dynamic_reshape", "operand output_shape", PLAIN)
computes("stablehlo.dynamic_broadcast_in_dim",
         "operand output_dimensions #broadcast_dimensions:dims #known_expanding_dimensions?:dims "
         "#known_nonexpanding_dimensions?:dims", "%operand, %output_dimensions, dims = #broadcast_dimensions {} : !!")
computes("stablehlo.dynamic_pad", "operand padding_value edge_padding_low edge_padding_high interior_padding", PLAIN)
computes("stablehlo.real_dynamic_slice", "operand start_indices limit_indices strides", PLAIN)
computes("stablehlo.dynamic_gather", f"operand start_indices slice_sizes {GATHER}")

computes("stablehlo.dot_general", f"lhs rhs #dot_dimension_numbers:dot_dimensions {PRECISION} #algorithm?:algorithm",
         "%lhs, %rhs$dot_numbers$precision|, algorithm = #algorithm| {} : !!")
computes("stablehlo.dot", f"lhs rhs {PRECISION}", "%lhs, %rhs$precision {} : !!")
computes("stablehlo.einsum", "lhs rhs #einsum_config:string", "%lhs, %rhs, config = #einsum_config {} : !!")
slides("stablehlo.convolution", f"lhs rhs #padding?:pairs {CONVOLUTION}",
       "(%lhs, %rhs) dim_numbers = $conv_numbers, window = $window {} : !!")
slides("stablehlo.dynamic_conv", f"lhs rhs padding {CONVOLUTION}")
computes("stablehlo.reduce", "inputs* init_values* #dimensions:dims -> res*", REDUCE, regions=bodies("body"),
         same_variadic_sizes=True, shorthand=applied_op)
slides("stablehlo.reduce_window",
       "inputs* init_values* #window_dimensions:dims #window_strides?:dims #base_dilations?:dims "
       "#window_dilations?:dims #padding?:pairs -> res*", regions=bodies("body"), same_variadic_sizes=True)
slides("stablehlo.select_and_scatter",
       "operand source init_value #window_dimensions?:dims #window_strides?:dims #padding?:pairs",
       regions=bodies("select", "scatter"))
computes("stablehlo.batch_norm_inference", f"operand scale offset mean variance {BATCH_NORM}")
computes("stablehlo.batch_norm_training", f"operand scale offset {BATCH_NORM} -> output batch_mean batch_var")
computes("stablehlo.batch_norm_grad",
         f"operand scale mean variance grad_output {BATCH_NORM} -> grad_operand grad_scale grad_offset")
computes("stablehlo.cholesky", "a #lower?:bool", "%a|, lower = #lower| {} : $type")
computes("stablehlo.triangular_solve", "a b #left_side:bool #lower:bool #unit_diagonal:bool #transpose_a:transpose")
computes("stablehlo.rng_bit_generator", "initial_state #rng_algorithm:rng_algorithm -> output_state output",
         "%initial_state, algorithm = #rng_algorithm {} : !!")
hlo_op("stablehlo.rng", "a b shape #rng_distribution:rng_distribution",
       "%a, %b, %shape, distribution = #rng_distribution {} : !!")

computes("stablehlo.if", "pred -> res*", regions=bodies("true_branch", "false_branch"))
computes("stablehlo.case", "index -> res*", regions=bodies("branches", count="*"))
# It may never end, so it does not count as free of effects.
hlo_op("stablehlo.while", "operand* -> res*", WHILE, regions=bodies("cond", "body"), fits_format=names_each_value_once)
# No signature says where it stands, since it may also end a function.
hlo_op("stablehlo.return", "values* ->", "%values {} |: !values|", IsTerminator, Pure, checked_by="irdl")
computes("stablehlo.optimization_barrier", "operand* -> res*", "{}$passed_through")
computes("stablehlo.replica_id partition_id", "", "{} : !res")
hlo_op("stablehlo.composite",
       "inputs* #name:string #composite_attributes?:dictionary #decomposition:symbol #version?:i32 -> res*",
       "#name %inputs {} : !!", regions=bodies("composite_regions", count="*"), fits_format=lambda op: not op.regions)
hlo_op("stablehlo.custom_call",
       "inputs* #call_target_name:name #has_side_effect?:bool #backend_config?:config #api_version?:i32 "
       "#called_computations?:symbols #operand_layouts?:layouts #result_layouts?:layouts "
       "#output_operand_aliases?:aliases -> res*", "#call_target_name(%inputs) {} : !!")

opaque("stablehlo.complex", "lhs rhs", "%lhs, %rhs {} : $complex_type", NoMemoryEffect)
opaque("stablehlo.fft", "operand #fft_type:fft_type #fft_length:dims",
       "%operand, type = #fft_type, length = #fft_length {} : !!", NoMemoryEffect)
opaque("stablehlo.uniform_quantize uniform_dequantize", "operand", UNARY, NoMemoryEffect)
opaque("stablehlo.tuple", "val*", "%val {} : $tuple_type", NoMemoryEffect)
opaque("stablehlo.get_tuple_element", "operand #index:i32", "%operand[#index] {} : !!", NoMemoryEffect)
opaque("stablehlo.set_dimension_size", "operand size #dimension:i64", "%operand, %size, dim = #dimension {} : !!",
       NoMemoryEffect)
opaque("stablehlo.unary_einsum", "operand #einsum_config:string", "%operand, config = #einsum_config {} : !!",
       NoMemoryEffect)

opaque("stablehlo.create_token", "", "{} : !res")
opaque("stablehlo.after_all", "inputs*", "%inputs {} : $type")
opaque("stablehlo.infeed", "token #infeed_config?:string #layout?:list -> res*")
opaque("stablehlo.outfeed", "inputs* token #outfeed_config?:string")
opaque("stablehlo.send", f"inputs* token {TRANSFER}")
opaque("stablehlo.recv", f"token {TRANSFER} -> res*")
opaque("stablehlo.async_start", "inputs*", regions=bodies("body"))
opaque("stablehlo.async_done", "operand")

opaque("stablehlo.all_gather", f"inputs* #all_gather_dim:i64 {GROUPS} #use_global_device_ids?:flag -> res*")
opaque("stablehlo.all_reduce", f"inputs* {GROUPS} #use_global_device_ids?:flag -> res*", regions=bodies("computation"))
opaque("stablehlo.all_to_all", f"inputs* #split_dimension:i64 #concat_dimension:i64 #split_count:i64 {GROUPS} -> res*")
opaque("stablehlo.reduce_scatter", f"operand #scatter_dimension:i64 {GROUPS} #use_global_device_ids?:flag",
       regions=bodies("computation"))
opaque("stablehlo.collective_broadcast", f"operand {GROUPS}")
opaque("stablehlo.collective_permute", "operand #source_target_pairs:pairs #channel_handle?:channel")
opaque("stablehlo.cross-replica-sum", "operand #replica_groups:any", class_name="CrossReplicaSumOp")
# fmt: on
