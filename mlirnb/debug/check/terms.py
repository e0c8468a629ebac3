"""The ops that combine many terms: how many, from which operands, and in which type."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import Any, NamedTuple

from xdsl.dialects.builtin import bf16, f32
from xdsl.ir import Attribute, Operation

from mlirnb.dialects.jitter import SumNoise
from mlirnb.dialects.vector.rules import combining_kind
from mlirnb.ir.elements import integers
from mlirnb.ir.types import bit_width, element_of, rank_of
from mlirnb.reference.stablehlo.regions import associative_op

REDUCTIONS = ("stablehlo.reduce", "stablehlo.reduce_window")
SUM_IN_F32 = {f"stablehlo.{name}" for name in "convolution dot dot_general dynamic_conv einsum".split()}


class Terms(NamedTuple):
    """Of an op that combines many."""

    operands: Sequence[int]
    sized_by: Sequence[int]
    noise: SumNoise


def is_reducer(op: Operation) -> bool:
    """Whether it is all that a StableHLO reduction does. The reduction as a whole then stands for its errors."""
    holder = op.parent_op()
    return holder is not None and holder.name in REDUCTIONS and associative_op(holder.regions[0]) is op


def _terms_of_reduction(op: Any) -> Terms | None:
    combiner = getattr(associative_op(op.regions[0]), "name", "")
    if combiner not in ("stablehlo.add", "stablehlo.multiply"):
        return None
    count, factors = prod(op.setting("window_dimensions", ())), 1 if combiner == "stablehlo.add" else None
    return Terms([0, 1], [0], SumNoise(dimensions=op.setting("dimensions", ()), terms=count, factors=factors))


def _terms_in_stablehlo(op: Any, every: range, rank: int) -> Terms | None:
    products = SumNoise(factors=2)
    match op.name.removeprefix("stablehlo."):
        case "reduce" | "reduce_window":
            return _terms_of_reduction(op)
        case "dot_general":
            summed = op.setting("dot_dimension_numbers").lhs_contracting_dimensions
            return Terms([0, 1], [0], replace(products, dimensions=summed))
        case "dot":
            return Terms([0, 1], [0], replace(products, dimensions=[rank - 1]))
        case "einsum":
            operands, _, kept = op.setting("einsum_config").replace(" ", "").partition("->")
            summed = [d for d in range(rank) if operands[d] not in kept]
            return Terms([0, 1], [0], replace(products, dimensions=summed))
        case "convolution" | "dynamic_conv":
            summed = set(range(rank)) - {op.setting("dimension_numbers").kernel_output_feature_dimension}
            return Terms([0, 1], [1], replace(products, dimensions=sorted(summed), needs_finite=True))
        case "batch_norm_inference":
            return Terms(every, [0], products)
        case "batch_norm_training" | "batch_norm_grad":
            summed = set(range(rank)) - {op.setting("feature_index")}
            return Terms(every, [0], replace(products, dimensions=sorted(summed)))
        case "cholesky" | "triangular_solve":
            return Terms(every, [0], replace(products, dimensions=[rank - 1], feeds_itself=True))
    return None


def terms_of(op: Any) -> Terms | None:
    every, rank = range(len(op.operands)), rank_of(op.operands[0]) if op.operands else 0
    # TOSA lets a convolution multiply its weights by the padding, or not.
    convolution = SumNoise(factors=2, needs_finite=True)
    match op.name.split(".", 1):
        case "tosa", "reduce_sum":
            return Terms([0], [0], SumNoise(dimensions=[op.axis_number]))
        case "tosa", "reduce_product":
            return Terms([0], [0], SumNoise(dimensions=[op.axis_number], factors=None))
        case "tosa", "matmul":
            return Terms([0, 1], [0], SumNoise(dimensions=[2], factors=2))
        case "tosa", "conv2d" | "conv3d" | "transpose_conv2d":
            return Terms([0, 1, 2], [1], replace(convolution, dimensions=range(1, rank)))
        case "tosa", "depthwise_conv2d":
            return Terms([0, 1, 2], [1], replace(convolution, dimensions=[0, 1]))
        case "tosa", "avg_pool2d":
            return Terms([0], [0], SumNoise(terms=prod(op.integers("kernel"))))
        case "tosa", "resize" if op.choice("mode") == "BILINEAR":
            return Terms([0], [0], SumNoise(terms=4, needs_finite=True))
        case "tosa", "fft2d" | "rfft2d":
            return Terms(
                every, every, SumNoise(dimensions=[1, 2], terms=2, needs_finite=True, is_normwise=True)
            )
        case "stablehlo", _:
            return _terms_in_stablehlo(op, every, rank)
        case "linalg", "softmax":
            return Terms([0], [0], SumNoise(dimensions=[op.dimension.value.data]))
        case "vector", "reduction" | "multi_reduction" | "scan" if combining_kind(op) in ("add", "mul"):
            along = integers(op, "reduction_dims") if "multi" in op.name else range(rank)
            return Terms(
                every, [0], SumNoise(dimensions=along, factors=1 if combining_kind(op) == "add" else None)
            )
        case "vector", "contract":
            return Terms(every, [0], SumNoise(dimensions=range(rank), factors=2))
        case "vector", "outerproduct":
            return Terms(every, [0], SumNoise(factors=2))
    return None


def accumulator_of(op: Any) -> Attribute:
    if "acc_type" in op.properties:
        return op.properties["acc_type"]
    element = element_of(op.results[0])
    is_widened = element == bf16 if op.name.startswith("tosa.") else op.name in SUM_IN_F32
    return f32 if is_widened and bit_width(element) < 32 else element
