"""A row for each StableHLO op."""

from functools import partial
from typing import Any

from xdsl.traits import Commutative, ConstantLike, IsTerminator, NoMemoryEffect, Pure, RecursiveMemoryEffect

from mlirnb.dialects.stablehlo import attributes  # noqa: F401 (it names the types of properties)
from mlirnb.dialects.stablehlo.classes import ElementwiseOp, HloOp, OpaqueOp, WindowOp
from mlirnb.ir.declaring import RegionSlot, Syntax, declare

hlo_op = partial(declare, base=HloOp, shares_class=False, checked_by="irdl", fits_format=lambda _: False)


def computes(names: str, signature: str, *traits: Any, **options: Any) -> None:
    """Declares ops that have no effect but their regions'. Unless `signature` says otherwise, they give `result`."""
    whole = signature if "->" in signature else f"{signature} -> result"
    effect = RecursiveMemoryEffect if "regions" in options else NoMemoryEffect
    hlo_op(names, whole, Syntax(), [effect, *traits], **options)


def bodies(*names: str, count: str = "") -> list[RegionSlot]:
    return [RegionSlot(name, ends_in="stablehlo.return", count=count) for name in names]


elementwise = partial(computes, base=ElementwiseOp)
slides = partial(computes, base=WindowOp)
opaque = partial(hlo_op, assembly_format=Syntax(), base=OpaqueOp)

PRECISION = "#precision_config?:any"
CONVOLUTION = (
    "#window_strides?:i64s #lhs_dilation?:i64s #rhs_dilation?:i64s #window_reversal?:any "
    f"#dimension_numbers:conv_dimensions #feature_group_count:i64 #batch_group_count:i64 {PRECISION}"
)
GATHER = "#dimension_numbers:gather_dimensions #indices_are_sorted?:bool"
BATCH_NORM = "#epsilon:constant #feature_index:i64"

# fmt: off
elementwise("stablehlo.abs ceil convert count_leading_zeros floor negate not popcnt round_nearest_afz "
            "round_nearest_even sign", "operand")
elementwise("stablehlo.cbrt cosine exponential exponential_minus_one log log_plus_one logistic rsqrt sine sqrt "
            "tan tanh", "operand #result_accuracy?:any")
elementwise("stablehlo.real imag", "operand")
elementwise("stablehlo.is_finite", "x")
elementwise("stablehlo.reduce_precision", "operand #exponent_bits:i32 #mantissa_bits:i32")
elementwise("stablehlo.add and maximum minimum multiply or xor", "lhs rhs", Commutative)
elementwise("stablehlo.atan2 divide power remainder shift_left shift_right_arithmetic shift_right_logical subtract",
            "lhs rhs")
elementwise("stablehlo.compare", "lhs rhs #comparison_direction:comparison_direction #compare_type?:comparison_type")
elementwise("stablehlo.select", "pred on_true on_false")
elementwise("stablehlo.clamp", "min operand max")
computes("stablehlo.bitcast_convert", "operand")
computes("stablehlo.map", "inputs* #dimensions:i64s", regions=bodies("computation"))

hlo_op("stablehlo.constant", "#value:constant -> result", Syntax(), [Pure, ConstantLike])
computes("stablehlo.iota", "#iota_dimension:i64")
computes("stablehlo.broadcast_in_dim", "operand #broadcast_dimensions:i64s")
computes("stablehlo.broadcast", "operand #broadcast_sizes:i64s")
computes("stablehlo.reshape", "operand")
computes("stablehlo.transpose", "operand #permutation:i64s")
computes("stablehlo.reverse", "operand #dimensions:i64s")
computes("stablehlo.concatenate", "inputs* #dimension:i64")
computes("stablehlo.slice", "operand #start_indices:i64s #limit_indices:i64s #strides:i64s")
computes("stablehlo.pad", "operand padding_value #edge_padding_low:i64s #edge_padding_high:i64s #interior_padding:i64s")
computes("stablehlo.dynamic_slice", "operand start_indices* #slice_sizes:i64s")
computes("stablehlo.dynamic_update_slice", "operand update start_indices*")
computes("stablehlo.gather", f"operand start_indices #slice_sizes:i64s {GATHER}")
computes("stablehlo.torch_index_select", "operand index #dim:i64 #batch_dims:i64")
computes("stablehlo.scatter",
         "inputs* scatter_indices updates* #scatter_dimension_numbers:scatter_dimensions #indices_are_sorted?:bool "
         "#unique_indices?:bool -> res*", regions=bodies("update_computation"), same_variadic_sizes=True)
computes("stablehlo.sort", "inputs* #dimension?:i64 #is_stable?:bool -> res*", regions=bodies("comparator"))

computes("stablehlo.get_dimension_size", "operand #dimension:i64")
computes("stablehlo.dynamic_iota", "output_shape #iota_dimension:i64")
computes("stablehlo.dynamic_reshape", "operand output_shape")
computes("stablehlo.dynamic_broadcast_in_dim",
         "operand output_dimensions #broadcast_dimensions:i64s #known_expanding_dimensions?:i64s "
         "#known_nonexpanding_dimensions?:i64s")
computes("stablehlo.dynamic_pad", "operand padding_value edge_padding_low edge_padding_high interior_padding")
computes("stablehlo.real_dynamic_slice", "operand start_indices limit_indices strides")
computes("stablehlo.dynamic_gather", f"operand start_indices slice_sizes {GATHER}")

computes("stablehlo.dot_general", f"lhs rhs #dot_dimension_numbers:dot_dimensions {PRECISION} #algorithm?:any")
computes("stablehlo.dot", f"lhs rhs {PRECISION}")
computes("stablehlo.einsum", "lhs rhs #einsum_config:string")
slides("stablehlo.convolution", f"lhs rhs #padding?:elements {CONVOLUTION}")
slides("stablehlo.dynamic_conv", f"lhs rhs padding {CONVOLUTION}")
computes("stablehlo.reduce", "inputs* init_values* #dimensions:i64s -> res*", regions=bodies("body"),
         same_variadic_sizes=True)
slides("stablehlo.reduce_window",
       "inputs* init_values* #window_dimensions:i64s #window_strides?:i64s #base_dilations?:i64s "
       "#window_dilations?:i64s #padding?:elements -> res*", regions=bodies("body"), same_variadic_sizes=True)
slides("stablehlo.select_and_scatter",
       "operand source init_value #window_dimensions?:i64s #window_strides?:i64s #padding?:elements",
       regions=bodies("select", "scatter"))
computes("stablehlo.batch_norm_inference", f"operand scale offset mean variance {BATCH_NORM}")
computes("stablehlo.batch_norm_training", f"operand scale offset {BATCH_NORM} -> output batch_mean batch_var")
computes("stablehlo.batch_norm_grad",
         f"operand scale mean variance grad_output {BATCH_NORM} -> grad_operand grad_scale grad_offset")
computes("stablehlo.cholesky", "a #lower?:bool")
computes("stablehlo.triangular_solve", "a b #left_side:bool #lower:bool #unit_diagonal:bool #transpose_a:transpose")
computes("stablehlo.rng_bit_generator", "initial_state #rng_algorithm:rng_algorithm -> output_state output")
hlo_op("stablehlo.rng", "a b shape #rng_distribution:rng_distribution -> result", Syntax())

computes("stablehlo.if", "pred -> res*", regions=bodies("true_branch", "false_branch"))
computes("stablehlo.case", "index -> res*", regions=bodies("branches", count="*"))
# It may never end, so it does not count as free of effects.
hlo_op("stablehlo.while", "operand* -> res*", Syntax(), regions=bodies("cond", "body"))
hlo_op("stablehlo.return", "values*", Syntax(), [IsTerminator, Pure])
computes("stablehlo.optimization_barrier", "operand* -> res*")
computes("stablehlo.replica_id partition_id", "")
hlo_op("stablehlo.composite",
       "inputs* #name:string #composite_attributes?:any #decomposition:symbol #version?:i32 -> res*", Syntax())
hlo_op("stablehlo.custom_call",
       "inputs* #call_target_name:string #has_side_effect?:bool #backend_config?:any #api_version?:i32 "
       "#called_computations?:any #operand_layouts?:any #result_layouts?:any #output_operand_aliases?:any -> res*",
       Syntax())

opaque("stablehlo.complex", "lhs rhs -> result")
opaque("stablehlo.fft", "operand #fft_type:fft_type #fft_length:i64s -> result")
opaque("stablehlo.uniform_quantize uniform_dequantize", "operand -> result")
opaque("stablehlo.tuple", "val* -> result")
opaque("stablehlo.get_tuple_element", "operand #index:i32 -> result")
# fmt: on
