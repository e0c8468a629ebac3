"""The type of each TOSA op's result, from its operands. A rule that they break raises `VerifyException`."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any

from xdsl.dialects.builtin import (
    IntAttr,
    IntegerType,
    TensorType,
    UnrankedTensorType,
    bf16,
    f16,
    f32,
    i1,
    i8,
    i16,
    i32,
)
from xdsl.ir import Attribute, SSAValue

from mlirnb.dialects.tosa import ops
from mlirnb.dialects.tosa.attributes import ShapeType
from mlirnb.dialects.tosa.shapes import constant_shape
from mlirnb.ir.elements import constant_int
from mlirnb.ir.rules import require
from mlirnb.ir.types import (
    DYNAMIC,
    bit_width,
    compatible,
    element_of,
    is_float,
    is_unranked,
    rank_of,
    shape_of,
    show_shape,
    with_element,
)


def _agreed(what: str, *sizes: int) -> int:
    """The one size that several dimensions must share."""
    static = sorted(set(sizes) - {DYNAMIC})
    require(len(static) <= 1, f"{what} differs between its operands: {' and '.join(map(str, static))}")
    return static[0] if static else DYNAMIC


def _known(formula: Callable[..., int], *sizes: int) -> int:
    return DYNAMIC if DYNAMIC in sizes else formula(*sizes)


def _axis(op: ops.TosaOp) -> int:
    rank = rank_of(op.operands[0])
    require(0 <= op.axis_number < rank, f"axis {op.axis_number} is out of range for an input of rank {rank}")
    return op.axis_number


def _listed(op: ops.TosaOp, name: str, length: int, least: int | None) -> Sequence[int]:
    values = op.integers(name)
    require(len(values) == length, f"{name} must have {length} entries, not {len(values)}")
    require(least is None or min(values) >= least, f"each entry of {name} must be at least {least}")
    return values


def _sizes(value: SSAValue, name: str, length: int) -> Sequence[int]:
    """The entries of a shape operand, `DYNAMIC` where they are not constant."""
    assert isinstance(value.type, ShapeType)
    require(value.type.rank.data == length, f"{name} must have {length} entries, not {value.type.rank.data}")
    return constant_shape(value) or [DYNAMIC] * length


def _broadcast(op: ops.ElementwiseOp) -> Sequence[int]:
    shapes = [shape_of(tensor) for tensor in op.tensors]
    rank, short = max(map(len, shapes)), min(op.tensors, key=rank_of)
    if rank_of(short) != rank:
        raised = [1] * (rank - rank_of(short)) + [max(size, -1) for size in shape_of(short)]
        type_ = f"tensor<{show_shape(DYNAMIC if size < 0 else size for size in raised)}x{element_of(short)}>"
        require(
            False,
            f"its operands must have equal ranks in TOSA 1.0. Reshape operand {op.tensors.index(short)} first:\n"
            f"  %shape = tosa.const_shape {{values = dense<{raised}> : tensor<{rank}xindex>}} : () "
            f"-> !tosa.shape<{rank}>\n"
            f"  %raised = tosa.reshape %operand, %shape : ({short.type}, !tosa.shape<{rank}>) -> {type_}",
        )
    shown = " and ".join(map(show_shape, shapes))
    for sizes in zip(*shapes):
        require(len(set(sizes) - {1, DYNAMIC}) <= 1, f"the shapes {shown} do not broadcast")
    return [max(set(sizes) - {1}, default=1) for sizes in zip(*shapes)]


def _reduce(op: ops.TosaOp) -> Sequence[int]:
    shape, axis = shape_of(op.operands[0]), _axis(op)
    return [*shape[:axis], *([] if isinstance(op, ops.ArgmaxOp) else [1]), *shape[axis + 1 :]]


def _matmul(op: ops.MatmulOp) -> Sequence[int]:
    (batch, rows, depth), (other_batch, other_depth, columns) = map(shape_of, op.operands[:2])
    _agreed("the contracted size", depth, other_depth)
    return [_agreed("the batch size", batch, other_batch), rows, columns]


def _windows(op: ops.TosaOp, kernel: Sequence[int]) -> list[int]:
    """How many windows fit along each spatial dimension of the input."""
    count = len(kernel)
    pad, strides = _listed(op, "pad", 2 * count, 0), _listed(op, "stride", count, 1)
    dilations = _listed(op, "dilation", count, 1) if "dilation" in op.properties else [1] * count

    def fitting(size: int, taps: int, d: int) -> int:
        room = size + pad[2 * d] + pad[2 * d + 1] - (taps - 1) * dilations[d] - 1
        require(room >= 0, f"the window is larger than the padded input in dimension {d + 1}")
        require(
            room % strides[d] == 0,
            f"stride {strides[d]} must divide {room}, the padded input less one window",
        )
        return room // strides[d] + 1

    return [_known(fitting, shape_of(op.operands[0])[d + 1], kernel[d], d) for d in range(count)]


def _convolution(op: ops.ConvolutionOp) -> Sequence[int]:
    (batch, *image, channels), weight, (bias,) = map(shape_of, op.operands[:3])
    if isinstance(op, ops.DepthwiseConv2DOp):
        *kernel, weight_channels, multiplier = weight
        filters = _known(lambda a, b: a * b, weight_channels, multiplier)
    else:
        filters, *kernel, weight_channels = weight
    _agreed("the number of input channels", channels, weight_channels)
    require(
        bias == 1 or compatible([bias], [filters]), f"the bias must have 1 or {filters} entries, not {bias}"
    )
    if not isinstance(op, ops.TransposeConv2DOp):
        return [batch, *_windows(op, kernel), filters]
    pad, strides = _listed(op, "out_pad", 4, None), _listed(op, "stride", 2, 1)

    def widened(size: int, taps: int, d: int) -> int:
        require(
            min(pad[2 * d : 2 * d + 2]) > -taps,
            f"out_pad must be greater than {-taps}, minus the kernel's size",
        )
        return (size - 1) * strides[d] + pad[2 * d] + pad[2 * d + 1] + taps

    return [batch, *(_known(widened, image[d], kernel[d], d) for d in range(2)), filters]


def _pool(op: ops.TosaOp) -> Sequence[int]:
    (batch, _, _, channels), kernel = shape_of(op.operands[0]), _listed(op, "kernel", 2, 1)
    windows = _windows(op, kernel)
    require(
        all(p < kernel[i // 2] for i, p in enumerate(op.integers("pad"))), "pad must be less than the kernel"
    )
    return [batch, *windows, channels]


def _fourier(op: ops.TosaOp) -> Sequence[int]:
    batch, height, width = (_agreed("the shape", *sizes) for sizes in zip(*map(shape_of, op.operands)))
    for size in {height, width} - {DYNAMIC}:
        require(size.bit_count() == 1, f"height and width must be powers of two, not {size}")
    return [batch, height, _known(lambda w: w // 2 + 1, width) if isinstance(op, ops.RFFT2DOp) else width]


def _concat(op: ops.ConcatOp) -> Sequence[int]:
    require(len(set(map(rank_of, op.operands))) == 1, "needs one or more inputs, all of the same rank")
    axis = _axis(op)
    return [
        _known(lambda *parts: sum(parts), *sizes) if d == axis else _agreed(f"dimension {d}", *sizes)
        for d, sizes in enumerate(zip(*map(shape_of, op.operands)))
    ]


def _pad(op: ops.PadOp) -> Sequence[int]:
    shape = shape_of(op.operands[0])
    padding = _sizes(op.operands[1], "padding", 2 * len(shape))
    require(all(p >= 0 for p in padding if p != DYNAMIC), "padding must not be negative")
    return [
        _known(lambda *parts: sum(parts), size, *padding[2 * d : 2 * d + 2]) for d, size in enumerate(shape)
    ]


def _reshape(op: ops.ReshapeOp) -> Sequence[int]:
    old, asked = shape_of(op.operands[0]), op.operands[1].type
    assert isinstance(asked, ShapeType)
    new = _sizes(op.operands[1], "shape", asked.rank.data)
    if DYNAMIC in new:
        return new
    require(
        new.count(-1) <= 1 and min(new, default=0) >= -1,
        "the new shape may have one -1 and no other negative size",
    )
    rest, missing = prod(size for size in new if size != -1), DYNAMIC
    if DYNAMIC not in old:
        fits = rest and prod(old) % rest == 0 if -1 in new else prod(old) == rest
        require(fits, f"the {prod(old)} elements of {show_shape(old)} do not fill the shape {list(new)}")
        missing = prod(old) // max(rest, 1)
    return [missing if size == -1 else size for size in new]


def _slice(op: ops.SliceOp) -> Sequence[int]:
    shape = shape_of(op.operands[0])
    starts, sizes = _sizes(op.operands[1], "start", len(shape)), _sizes(op.operands[2], "size", len(shape))

    def taken(d: int, whole: int, start: int, size: int) -> int:
        if DYNAMIC in (start, size):
            return DYNAMIC
        require(
            start >= 0 and (size > 0 or size == -1), "start must not be negative, and size must be positive"
        )
        end = start + max(size, 0)
        require(whole == DYNAMIC or end <= whole, f"it ends at {end} in dimension {d}, whose size is {whole}")
        return _known(lambda n: n - start, whole) if size == -1 else size

    return [taken(d, *entry) for d, entry in enumerate(zip(shape, starts, sizes))]


def _tile(op: ops.TileOp) -> Sequence[int]:
    shape = shape_of(op.operands[0])
    multiples = _sizes(op.operands[1], "multiples", len(shape))
    require(all(m > 0 or m in (-1, DYNAMIC) for m in multiples), "multiples must be positive")
    return [DYNAMIC if m == -1 else _known(lambda a, b: a * b, size, m) for size, m in zip(shape, multiples)]


def _transpose(op: ops.TransposeOp) -> Sequence[int]:
    shape, order = shape_of(op.operands[0]), list(op.integers("perms"))
    require(
        sorted(order) == list(range(len(shape))),
        f"perms {order} is not a permutation of {len(shape)} dimensions",
    )
    return [shape[d] for d in order]


def _gather(op: ops.GatherOp) -> Sequence[int]:
    (batch, _, channels), (other_batch, count) = map(shape_of, op.operands)
    return [_agreed("the batch size", batch, other_batch), count, channels]


def _scatter(op: ops.ScatterOp) -> Sequence[int]:
    values, indices, updates = map(shape_of, op.operands)
    count = _agreed("the number of indices", indices[1], updates[1])
    require(
        DYNAMIC in (count, values[1]) or count <= values[1],
        f"{count} distinct indices exceed {values[1]} rows",
    )
    batch = _agreed("the batch size", values[0], indices[0], updates[0])
    return [batch, values[1], _agreed("the number of channels", values[2], updates[2])]


def _resize(op: ops.ResizeOp, *, is_lenient: bool = True) -> Sequence[int]:
    batch, *image, channels = shape_of(op.operands[0])
    scale, offset, border = map(_sizes, op.operands[1:], ("scale", "offset", "border"), (4, 2, 2))
    require(all(part > 0 for part in scale if part != DYNAMIC), "each entry of scale must be positive")

    def resized(size: int, numerator: int, denominator: int, offset: int, border: int) -> int:
        if size == 1 and is_lenient:
            return DYNAMIC  # Converters let one row or column grow to any size, as MLIR does.
        span = (size - 1) * numerator - offset + border
        require(span % denominator == 0, f"the scale's denominator {denominator} must divide {span}")
        return span // denominator + 1

    sizes = (_known(resized, image[d], *scale[2 * d : 2 * d + 2], offset[d], border[d]) for d in range(2))
    return [batch, *sizes, channels]


def _rescale(op: ops.RescaleOp) -> Sequence[int]:
    shape = shape_of(op.operands[0])
    require(shape or not op.flag("per_channel"), "per_channel needs an input of rank 1 or more")
    wanted = shape[-1:] if op.flag("per_channel") else (1,)
    for name, operand in zip(("multiplier", "shift"), op.operands[1:]):
        require(compatible(shape_of(operand), wanted), f"{name} must have the shape {show_shape(wanted)}")
    return shape


def _reverse(op: ops.ReverseOp) -> Sequence[int]:
    _axis(op)
    return shape_of(op.operands[0])


RESULT_SHAPES: dict[type[ops.TosaOp], Callable[[Any], Sequence[int]]] = {
    ops.ElementwiseOp: _broadcast,
    ops.ReduceOp: _reduce,
    ops.ArgmaxOp: _reduce,
    ops.MatmulOp: _matmul,
    ops.ConvolutionOp: _convolution,
    ops.AvgPool2DOp: _pool,
    ops.MaxPool2DOp: _pool,
    ops.FFT2DOp: _fourier,
    ops.RFFT2DOp: _fourier,
    ops.ConcatOp: _concat,
    ops.PadOp: _pad,
    ops.ReshapeOp: _reshape,
    ops.ReverseOp: _reverse,
    ops.SliceOp: _slice,
    ops.TileOp: _tile,
    ops.TransposeOp: _transpose,
    ops.GatherOp: _gather,
    ops.ScatterOp: _scatter,
    ops.ResizeOp: _resize,
    ops.RescaleOp: _rescale,
    ops.TableOp: lambda op: shape_of(op.operands[0]),
    ops.IdentityOp: lambda op: shape_of(op.operands[0]),
}


def inferred_shape(op: ops.TosaOp) -> Sequence[int] | None:
    """For an op with ranked operands whose results are tensors."""
    rule = RESULT_SHAPES.get(type(op)) or RESULT_SHAPES.get(type(op).__bases__[0])
    return rule(op) if rule else None


def _accumulator(element: Attribute) -> Attribute:
    """What the specification sums products of such integers in."""
    return {i8: i32, i16: IntegerType(48)}.get(element, element)


def _product_element(op: ops.TosaOp) -> Attribute:
    element = element_of(op.operands[0])
    return i32 if element in (i8, i16) else element


def _matmul_element(op: ops.TosaOp) -> Attribute:
    element = element_of(op.operands[0])
    if is_float(element) and bit_width(element) == 8:
        return f16
    return f32 if element == bf16 else _accumulator(element)


def _resized_element(op: ops.TosaOp) -> Attribute:
    element = element_of(op.operands[0])
    return _accumulator(element) if op.choice("mode") == "BILINEAR" else element


RESULT_ELEMENTS: dict[str, Callable[[Any], Attribute]] = {
    **dict.fromkeys(("tosa.equal", "tosa.greater", "tosa.greater_equal"), lambda op: i1),
    **dict.fromkeys(("tosa.argmax", "tosa.apply_scale"), lambda op: i32),
    **{
        name: lambda op: element_of(op.bias)
        for name, op_type in ops.OPS.items()
        if issubclass(op_type, ops.ConvolutionOp)
    },
    "tosa.select": lambda op: element_of(op.input2),
    "tosa.table": lambda op: i8 if element_of(op.input1) == i8 else i32,
    "tosa.mul": _product_element,
    "tosa.matmul": _matmul_element,
    "tosa.resize": _resized_element,
}
"""Any other op gives elements like those of its first operand."""


def _shape_length(op: Any) -> int:
    if op.name == "tosa.const_shape":
        return prod(shape_of(op.values.type))
    if op.name == "tosa.dim":
        return 1
    if op.name == "tosa.concat_shape":
        return sum(part.type.rank.data for part in op.operands)
    if op.name == "tosa.slice_shape":
        size = constant_int(op.size)
        require(size is not None, "its size is no constant, so it needs result_type=")
        return size or 0
    return op.operands[0].type.rank.data


def inferred_type(op: Any, element: Attribute | None = None) -> Attribute:
    """Of each result of an op with no regions and valid operands. `element` takes the place of the usual one."""
    if isinstance(op, ops.ShapeOp):
        return ShapeType(IntAttr(_shape_length(op)))
    if op.name == "tosa.const":
        return op.values.type
    require(op.operands, "it needs one or more inputs")
    if element is None:
        element = RESULT_ELEMENTS[op.name](op) if op.name in RESULT_ELEMENTS else element_of(op.operands[0])
    if op.name == "tosa.apply_scale":
        return with_element(op.value, element)
    if any(map(is_unranked, op.operands)):
        return UnrankedTensorType(element)
    shape = _resize(op, is_lenient=False) if op.name == "tosa.resize" else inferred_shape(op)
    assert shape is not None
    return TensorType(element, shape)
