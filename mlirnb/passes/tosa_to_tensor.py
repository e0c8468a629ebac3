"""`tosa-to-tensor`: the TOSA ops that only rearrange, cut or extend a tensor."""

from collections.abc import Sequence
from functools import reduce
from math import prod
from operator import mul

from xdsl.dialects import tensor
from xdsl.dialects.builtin import TensorType
from xdsl.ir import Operation

from mlirnb.dialects.tosa import ops as tosa
from mlirnb.dialects.tosa.inference import inferred_shape
from mlirnb.ir.elements import dense
from mlirnb.ir.types import index
from mlirnb.passes.building.elements import signless
from mlirnb.passes.tosa_lowering import Lowering, TosaConversion, known_shape
from mlirnb.rewrite import Pattern, Rewriter, pattern, register


@pattern
def fold_shape(op: tosa.ShapeOp, rewriter: Rewriter) -> None:
    """Shapes are known at compile time, so arithmetic on them is done now."""
    sizes = known_shape(op.result)
    values = dense(TensorType(index, [len(sizes)]), sizes)
    rewriter.replace(
        op, tosa.OPS["tosa.const_shape"].create(result_types=op.result_types, properties={"values": values})
    )


@pattern
def reshape_to_tensor(op: tosa.ReshapeOp, rewriter: Rewriter) -> None:
    """A reshape moves no data. It merges neighbouring dimensions, splits them, or does one and then the other."""
    b, shape = Lowering(op, rewriter), known_shape(op.operands[1])
    source = b.signless(op.operands[0])
    left_over = None
    if -1 in shape:
        elements = reduce(mul, b.sizes(source) or [1])
        left_over = elements // max(prod(size for size in shape if size != -1), 1)
    b.finish(b.reshape(source, [left_over if size == -1 else size for size in shape]))


@pattern
def slice_to_tensor(op: tosa.SliceOp, rewriter: Rewriter) -> None:
    """`tensor.extract_slice` with strides of 1. A size of -1 means up to the end."""
    b = Lowering(op, rewriter)
    starts, sizes = map(known_shape, op.operands[1:])
    source = b.signless(op.operands[0])
    lengths = [b.size(source, d) - starts[d] if size == -1 else size for d, size in enumerate(sizes)]
    b.finish(b.slice(source, starts, lengths))


@pattern
def pad_to_tensor(op: tosa.PadOp, rewriter: Rewriter) -> None:
    """`tensor.pad`, whose region gives the value of each new element."""
    b, padding = Lowering(op, rewriter), known_shape(op.operands[1])
    low, high = padding[::2], padding[1::2]
    b.finish(b.pad(b.signless(op.operands[0]), low, high, lambda: b.scalar(op.operands[2])))


@pattern
def concat_to_tensor(op: tosa.ConcatOp, rewriter: Rewriter) -> None:
    """The tensor dialect has the same op."""
    b = Lowering(op, rewriter)
    type_ = TensorType(signless(op.result), inferred_shape(op) or [])
    inputs = [b.signless(operand) for operand in op.operands]
    b.finish(b.insert(tensor.ConcatOp(inputs, op.axis_number, type_)).result)


@register
class TosaToTensor(TosaConversion):
    """Turns reshapes, slices, pads and concatenations into the tensor dialect's ops, and folds shapes."""

    name = "tosa-to-tensor"

    def patterns(self) -> Sequence[Pattern]:
        return [fold_shape, reshape_to_tensor, slice_to_tensor, pad_to_tensor, concat_to_tensor]

    def legality(self, op: Operation) -> bool:
        return op.name == "tosa.const_shape" or super().legality(op)
