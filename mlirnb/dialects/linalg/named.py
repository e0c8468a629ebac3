"""Named linalg ops, as a table of their loops, subscripts and formulas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.dialects.linalg.abstract_ops import NamedOperation
from xdsl.dialects.linalg.attrs import IteratorTypeAttr
from xdsl.ir import Attribute, Operation, Region, SSAValue
from xdsl.ir.affine import AffineExpr, AffineMap

from mlirnb.dialects.linalg.bodies import (
    ELEMENTWISE,
    BodyBuilder,
    Formula,
    multiply_add,
    pooling,
    quantized_multiply_add,
    random_uniform,
)
from mlirnb.ir.choices import choice
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import integers
from mlirnb.ir.rules import require
from mlirnb.ir.types import element_of, is_scalar, is_tensor, rank_of

TypeFunctionAttr = choice("linalg.type_fn", "cast_signed cast_unsigned")
KINDS = {name: name for name in ELEMENTWISE if name not in ("copy", "max", "min")} | {
    f"{name}_{sign}": name for name in ("max", "min") for sign in ("signed", "unsigned")
}
"""What `linalg.elementwise` can compute, with the named op that has the formula."""
ElementwiseKind = choice("linalg.elementwise_kind", " ".join(KINDS))


@dataclass(frozen=True)
class Named:
    """One letter names each loop. `y+h` is a sliding window: `y * stride + h * dilation`."""

    inputs: int
    formula: Formula
    loops: str = ""
    subscripts: str = ""
    """Of each operand, between commas. Empty for an op of any rank."""

    def default_maps(self, op: Operation) -> list[AffineMap]:
        if not self.subscripts:
            rank = rank_of(op.operands[-1])
            return [AffineMap(rank, 0, ()) if is_scalar(x) else AffineMap.identity(rank) for x in op.operands]
        count = self.subscripts.count("+")
        strides, dilations = (
            integers(op, name) if name in op.properties else (1,) * count for name in ("strides", "dilations")
        )
        require(len(strides) == len(dilations) == count, f"needs {count} strides and {count} dilations")
        windows = zip(strides, dilations)

        def expression(subscript: str) -> AffineExpr:
            loops = [AffineExpr.dimension(self.loops.index(letter)) for letter in subscript.split("+")]
            if len(loops) == 1:
                return loops[0]
            stride, dilation = next(windows)
            return loops[0] * stride + loops[1] * dilation

        return [
            AffineMap(len(self.loops), 0, tuple(map(expression, operand.split())))
            for operand in self.subscripts.split(",")
        ]

    def maps(self, op: Operation) -> list[AffineMap]:
        given: Any = op.properties.get("indexing_maps")
        return [entry.data for entry in given] if given else self.default_maps(op)

    def reductions(self, op: Operation) -> list[bool]:
        """For each loop, whether it reduces."""
        if not self.loops:
            output = self.maps(op)[-1]
            return [d not in output.used_dims() for d in range(output.num_dims)]
        return [letter not in self.subscripts.split(",")[-1] for letter in self.loops]


CONTRACTIONS = {
    "dot": ("k", "k, k,"),
    "matvec": ("mk", "m k, k, m"),
    "vecmat": ("nk", "k, k n, n"),
    "matmul": ("mnk", "m k, k n, m n"),
    "batch_matvec": ("bmk", "b m k, b k, b m"),
    "batch_vecmat": ("bnk", "b k, b k n, b n"),
    "batch_matmul": ("bmnk", "b m k, b k n, b m n"),
    "batch_reduce_matmul": ("bmnk", "b m k, b k n, m n"),
    "mmt4d": ("mnkMNK", "m k M K, n k N K, m n M N"),
    "batch_mmt4d": ("bmnkMNK", "b m k M K, b n k N K, b m n M N"),
    "contract": ("", ""),
    "conv_1d": ("xw", "x+w, w, x"),
    "conv_2d": ("yxhw", "y+h x+w, h w, y x"),
    "conv_3d": ("zyxdhw", "z+d y+h x+w, d h w, z y x"),
    "conv_1d_nwc_wcf": ("nxfwc", "n x+w c, w c f, n x f"),
    "conv_1d_ncw_fcw": ("nfxcw", "n c x+w, f c w, n f x"),
    "conv_2d_nhwc_hwcf": ("nyxfhwc", "n y+h x+w c, h w c f, n y x f"),
    "conv_2d_nhwc_fhwc": ("nyxfhwc", "n y+h x+w c, f h w c, n y x f"),
    "conv_2d_nchw_fchw": ("nfyxchw", "n c y+h x+w, f c h w, n f y x"),
    "conv_2d_ngchw_fgchw": ("ngfyxchw", "n g c y+h x+w, f g c h w, n g f y x"),
    "conv_2d_ngchw_gfchw": ("ngfyxchw", "n g c y+h x+w, g f c h w, n g f y x"),
    "conv_2d_nhwgc_gfhwc": ("nyxgfhwc", "n y+h x+w g c, g f h w c, n y x g f"),
    "conv_3d_ndhwc_dhwcf": ("nzyxfdhwc", "n z+d y+h x+w c, d h w c f, n z y x f"),
    "conv_3d_ncdhw_fcdhw": ("nfzyxcdhw", "n c z+d y+h x+w, f c d h w, n f z y x"),
    "depthwise_conv_1d_nwc_wc": ("nxcw", "n x+w c, w c, n x c"),
    "depthwise_conv_1d_ncw_cw": ("nxcw", "n c x+w, c w, n c x"),
    "depthwise_conv_1d_nwc_wcm": ("nxcmw", "n x+w c, w c m, n x c m"),
    "depthwise_conv_3d_ndhwc_dhwc": ("nzyxdhwc", "n z+d y+h x+w c, d h w c, n z y x c"),
    "depthwise_conv_3d_ncdhw_cdhw": ("nzyxdhwc", "n c z+d y+h x+w, c d h w, n c z y x"),
    "depthwise_conv_3d_ndhwc_dhwcm": ("nzyxmdhwc", "n z+d y+h x+w c, d h w c m, n z y x c m"),
    "depthwise_conv_2d_nhwc_hwc": ("nyxchw", "n y+h x+w c, h w c, n y x c"),
    "depthwise_conv_2d_nchw_chw": ("nyxchw", "n c y+h x+w, c h w, n c y x"),
    "depthwise_conv_2d_nhwc_hwcm": ("nyxcmhw", "n y+h x+w c, h w c m, n y x c m"),
}

QUANTIZED = {
    "quantized_matmul": "matmul",
    "quantized_batch_matmul": "batch_matmul",
    "conv_2d_nhwc_hwcf_q": "conv_2d_nhwc_hwcf",
    "conv_2d_nhwc_fhwc_q": "conv_2d_nhwc_fhwc",
    "conv_2d_nchw_fchw_q": "conv_2d_nchw_fchw",
    "conv_2d_ngchw_gfchw_q": "conv_2d_ngchw_gfchw",
    "conv_2d_nhwgc_gfhwc_q": "conv_2d_nhwgc_gfhwc",
    "conv_3d_ndhwc_dhwcf_q": "conv_3d_ndhwc_dhwcf",
    "depthwise_conv_2d_nhwc_hwc_q": "depthwise_conv_2d_nhwc_hwc",
    "depthwise_conv_2d_nhwc_hwcm_q": "depthwise_conv_2d_nhwc_hwcm",
}
"""Each is the op that it maps to, with two zero points as further inputs."""

POOLS = {
    "nwc": ("nxcw", "n x+w c, w, n x c", "sum max min max_unsigned min_unsigned"),
    "ncw": ("ncxw", "n c x+w, w, n c x", "sum max"),
    "nhwc": ("nyxchw", "n y+h x+w c, h w, n y x c", "sum max min max_unsigned min_unsigned"),
    "nchw": ("ncyxhw", "n c y+h x+w, h w, n c y x", "sum max"),
    "ndhwc": ("nzyxcdhw", "n z+d y+h x+w c, d h w, n z y x c", "sum max min"),
}


def _quantized(loops: str, subscripts: str) -> Named:
    left, right, out = subscripts.split(",")
    return Named(4, quantized_multiply_add, loops, f"{left},{right},,,{out}")


_ROWS = {
    "fill": Named(*ELEMENTWISE["copy"]),
    "fill_rng_2d": Named(3, random_uniform, "mn", ",,, m n"),
    "elementwise": Named(*ELEMENTWISE["add"]),  # row_of gives that of its kind
    **{name: Named(*row) for name, row in ELEMENTWISE.items()},
    **{name: Named(2, multiply_add, *row) for name, row in CONTRACTIONS.items()},
    **{name: _quantized(*CONTRACTIONS[plain]) for name, plain in QUANTIZED.items()},
    **{
        f"pooling_{layout}_{kind}": Named(
            2, pooling(kind.removesuffix("_unsigned").replace("sum", "add")), loops, subscripts
        )
        for layout, (loops, subscripts, kinds) in POOLS.items()
        for kind in kinds.split()
    },
}
NAMED = {f"linalg.{name}": row for name, row in _ROWS.items()}


def row_of(name: str, properties: Mapping[str, Any]) -> Named:
    if name != "linalg.elementwise":
        return NAMED[name]
    require(isinstance(properties.get("kind"), ElementwiseKind), "expected kind=#linalg.elementwise_kind<…>")
    return NAMED[f"linalg.{KINDS[properties['kind'].data]}"]


def hidden_body(name: str, operands: Sequence[SSAValue], properties: Mapping[str, Attribute]) -> Region:
    words = (name, *(getattr(properties.get(key), "data", "") for key in ("cast", "kind")))
    unsigned = any(str(word).endswith("_unsigned") for word in words)
    body = BodyBuilder([element_of(operand) for operand in operands], unsigned)
    return body.yielding(row_of(name, properties).formula(body, *body.block.args))


def has_its_own_body(op: Operation) -> bool:
    """In generic form, a named op can be given a body other than the one that its name stands for."""
    return not op.regions[0].is_structurally_equivalent(hidden_body(op.name, op.operands, op.properties))


class NamedOp(NamedOperation):
    """Answers xDSL's questions about a named op from its row."""

    @classmethod
    def get_hidden_region(cls, inputs: Sequence[SSAValue], outputs: Sequence[SSAValue]) -> Region:
        return hidden_body(cls.name, [*inputs, *outputs], {})

    def get_default_indexing_maps(self) -> Sequence[AffineMap]:
        return NAMED[self.name].maps(self)

    def get_iterator_types(self) -> ArrayAttr[IteratorTypeAttr]:
        return ArrayAttr(
            IteratorTypeAttr.reduction() if reduces else IteratorTypeAttr.parallel()
            for reduces in NAMED[self.name].reductions(self)
        )


def named_op(
    name: str,
    inputs: Sequence[SSAValue],
    outputs: Sequence[SSAValue],
    properties: Mapping[str, Attribute] | None = None,
    result_types: Sequence[Attribute] | None = None,
) -> Operation:
    """Builds the named op `name`, such as `linalg.matmul`, with its hidden body."""
    if result_types is None:
        result_types = [output.type for output in outputs if is_tensor(output)]
    op = DECLARATIONS[name].op_type.build(
        operands=[inputs, outputs],
        result_types=[result_types],
        properties=properties,
        regions=[hidden_body(name, [*inputs, *outputs], properties or {})],
    )
    if name == "linalg.elementwise":
        # Its custom form may leave them out, but not its generic one.
        op.properties.setdefault("indexing_maps", ArrayAttr(map(AffineMapAttr, NAMED[name].default_maps(op))))
    return op
