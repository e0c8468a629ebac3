"""Convolutions, in three steps: pad the image, reverse the kernel, and slide the one over the other."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import VectorType, i64
from xdsl.ir import Attribute, SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.dialects.common.shapes import one_group
from mlirnb.ir.elements import dense
from mlirnb.ir.types import element_of, rank_of
from mlirnb.passes.building import Size
from mlirnb.passes.building.elements import signless
from mlirnb.passes.building.scalars import is_known
from mlirnb.passes.stablehlo.contractions import contract, named_op_for
from mlirnb.passes.stablehlo.layout import reversed_along
from mlirnb.passes.stablehlo.lowering import Lowering
from mlirnb.passes.stablehlo.slices import padded
from mlirnb.passes.stablehlo.windows import window_count
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor


def _convolve_instead(b: Lowering, image: SSAValue, kernel: SSAValue, without: Sequence[str]) -> None:
    op = b.op
    operands = [b.retyped(image, element_of(op.lhs)), b.retyped(kernel, element_of(op.rhs))]
    properties = {name: value for name, value in op.properties.items() if name not in without}
    b.replace_op(op, b.emit(stablehlo.ConvolutionOp, *operands, result=op.result.type, **properties))


def _pads(op: Any) -> bool:
    dilates = any(dilation > 1 for dilation in op.window.base_dilations)
    return dilates or any(map(any, op.window.padding)) or isinstance(op, stablehlo.DynamicConvOp)


@pattern
def pad_image(
    op: stablehlo.ConvolutionOp | stablehlo.DynamicConvOp, adaptor: OpAdaptor, rewriter: Rewriter
) -> None:
    """Padding puts zeros around the image, and dilating it puts zeros between its pixels. Do both beforehand."""
    if not _pads(op):
        raise NoMatch("it neither pads nor dilates its image")
    b, window = Lowering(op, rewriter), op.window
    borders = b.integers(op.operands[2]) if op.operands[2:] else [n for pair in window.padding for n in pair]
    low, high, gaps = ([0] * rank_of(op.lhs) for _ in range(3))
    for s, d in enumerate(op.setting("dimension_numbers").input_spatial_dimensions):
        low[d], high[d], gaps[d] = borders[2 * s], borders[2 * s + 1], window.base_dilations[s] - 1
    image = padded(b, adaptor.lhs, b.constant(0, signless(op.lhs)), low, high, gaps)
    _convolve_instead(b, image, op.rhs, without=["padding", "lhs_dilation"])


@pattern
def reverse_kernel(op: stablehlo.ConvolutionOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """To reverse each window of the image is to reverse the kernel, once."""
    spatial = op.setting("dimension_numbers").kernel_spatial_dimensions
    if not (dimensions := [d for d, reverses in zip(spatial, op.window.reversal) if reverses]):
        raise NoMatch("it reverses no window")
    b = Lowering(op, rewriter)
    _convolve_instead(b, op.lhs, reversed_along(b, adaptor.rhs, dimensions), without=["window_reversal"])


def _placed(layout: Sequence[int], loops: Sequence[str]) -> list[str]:
    return [loop for _, loop in sorted(zip(layout, loops))]


def _split(b: Lowering, value: SSAValue, loops: list[str], d: int, groups: int) -> SSAValue:
    """Splits dimension `d` into the group, whose loop is put into `loops`, and the place within the group."""
    sizes = b.sizes(value)
    sizes[d : d + 1] = groups, sizes[d] // groups
    loops.insert(d, "g")
    return b.regroup(value, one_group(len(sizes), d, 2), sizes)


def _loops(op: Any, window: str) -> list[list[str]]:
    """Of the image, the kernel and the result. `window` is the format of a subscript that slides."""
    strides, dilations = op.window.strides, op.window.window_dilations
    sliding = [window.format(f"x{s}", f"w{s}", *steps) for s, steps in enumerate(zip(strides, dilations))]
    taps, pixels = ([f"{letter}{s}" for s in range(len(strides))] for letter in "wx")
    loops = [["n", "c", *sliding], ["c", "f", *taps], ["n", "f", *pixels]]
    return list(map(_placed, op.setting("dimension_numbers").layouts, loops))


def _result_sizes(b: Lowering, factors: Sequence[SSAValue], subscripts: Sequence[list[str]]) -> list[Size]:
    window, sizes = b.op.window, {}
    for factor, loops in zip(factors, subscripts):
        sizes |= dict(zip(loops, b.sizes(factor)))
    sliding = sorted(
        (loop for loop in subscripts[0] if loop[0] == "x"), key=lambda loop: int(loop[1:].split()[0])
    )
    for s, subscript in enumerate(sliding):
        sizes[f"x{s}"] = window_count(
            sizes[subscript], sizes[f"w{s}"], window.strides[s], window.window_dilations[s]
        )
    return [sizes[loop] for loop in subscripts[2]]


def _steps(window: Any) -> dict[str, Attribute]:
    """As linalg's named convolutions take them."""
    steps = {"strides": window.strides, "dilations": window.window_dilations}
    return {
        name: dense(VectorType(i64, [len(entries)]), entries) for name, entries in steps.items() if entries
    }


@pattern
def convolution_to_linalg(op: stablehlo.ConvolutionOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """`result[n, x, f] += image[n, x * stride + w * dilation, c] * kernel[w, c, f]`, in the op's order of dimensions.

    Groups are one more loop, `g`, split off the filters, and off the image's features or its batch.
    """
    if _pads(op) or any(op.window.reversal):
        raise NoMatch("its image must be padded and its kernel reversed first")
    b, numbers, factors = Lowering(op, rewriter), op.setting("dimension_numbers"), [adaptor.lhs, adaptor.rhs]
    subscripts = image, kernel, result = _loops(op, "{0} * {2} + {1} * {3}")
    groups = op.setting("feature_group_count") * op.setting("batch_group_count")
    if groups == 1:
        name, sizes = named_op_for(_loops(op, "{0}+{1}")), _result_sizes(b, factors, subscripts)
        return b.finish(contract(b, factors, sizes, subscripts, name, **_steps(op.window)))
    grouped = image.index("c" if op.setting("feature_group_count") > 1 else "n")
    factors = [
        _split(b, factors[0], image, grouped, groups),
        _split(b, factors[1], kernel, kernel.index("f"), groups),
    ]
    d = numbers.output_feature_dimension
    result.insert(d, "g")
    sizes = _result_sizes(b, factors, subscripts)
    sums = contract(b, factors, sizes, subscripts, None)
    sizes[d : d + 2] = [groups * sizes[d + 1] if is_known(sizes[d + 1]) else None]
    return b.finish(b.regroup(sums, one_group(rank_of(sums), d, 2), sizes))


PATTERNS = [pad_image, reverse_kernel, convolution_to_linalg]
