"""A convolution or a pool whose window and output are one row high is one of a dimension less."""

from xdsl.dialects.builtin import TensorType, i64
from xdsl.ir import Operation
from xdsl.ir.affine import AffineDimExpr

from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.affine_expressions import ONE
from mlirnb.ir.elements import dense, integers
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.structured.generics import on_tensors
from mlirnb.passes.structured.slices import ZERO, Range, put_back, take, whole
from mlirnb.rewrite import NoMatch, Rewriter, pattern

POOLS = {"nhwc": ("nwc", "sum max max_unsigned min min_unsigned"), "nchw": ("ncw", "sum max")}
ONE_DIMENSIONAL = {
    "conv_2d": "conv_1d",
    "conv_2d_nhwc_hwcf": "conv_1d_nwc_wcf",
    "conv_2d_nchw_fchw": "conv_1d_ncw_fcw",
    "depthwise_conv_2d_nhwc_hwc": "depthwise_conv_1d_nwc_wc",
    "depthwise_conv_2d_nchw_chw": "depthwise_conv_1d_ncw_cw",
    "depthwise_conv_2d_nhwc_hwcm": "depthwise_conv_1d_nwc_wcm",
    **{
        f"pooling_{old}_{kind}": f"pooling_{new}_{kind}"
        for old, (new, kinds) in POOLS.items()
        for kind in kinds.split()
    },
}


def _unit_axis(structured: Structured) -> tuple[int, set[int]]:
    """0 for the height or 1 for the width, with its loops over the output and the window."""
    axes = [x.used_dims() for x in structured.maps[0].results if not isinstance(x, AffineDimExpr)]
    for axis, loops in enumerate(axes):
        if all(structured.loop_sizes()[loop] == 1 for loop in loops):
            return axis, loops
    raise NoMatch("along neither axis have both its window and its output a size of 1: tile them by 1 first")


@pattern(on=[f"linalg.{name}" for name in ONE_DIMENSIONAL])
def drop_unit_window(op: Operation, rewriter: Rewriter) -> Operation:
    """Along one axis, the window and the output both have size 1. So slice that axis away, and use the 1-D op."""
    structured, b = on_tensors(op), IndexBuilder(rewriter)
    axis, loops = _unit_axis(structured)
    operands, box = [], []
    for operand, map_ in zip(op.operands, structured.maps):
        kept = [d for d, subscript in enumerate(map_.results) if not subscript.used_dims() & loops]
        box = [range_ if d in kept else Range(ZERO, ONE) for d, range_ in enumerate(whole(b, operand))]
        operands.append(take(b, operand, box, kept))
    properties = {
        name: dense(TensorType(i64, [1]), [integers(op, name)[1 - axis]])
        for name in ("strides", "dilations")
        if name in op.properties
    }
    name = ONE_DIMENSIONAL[op.name.removeprefix("linalg.")]
    smaller = b.insert(linalg.named_op(f"linalg.{name}", operands[:-1], operands[-1:], properties), "row")
    rewriter.replace_with(op, put_back(b, smaller.results[0], op.operands[-1], box))
    return smaller
