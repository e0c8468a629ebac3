"""The ops of a script that pad and pack the operands of structured ops."""

from typing import Any

from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Operation

from mlirnb.analysis.destinations import destination_of
from mlirnb.analysis.ownership import MATERIALIZE
from mlirnb.dialects import linalg
from mlirnb.dialects.linalg import Structured
from mlirnb.passes.loops.pads import hoist_pad
from mlirnb.passes.structured.packing import pack, transpose_pack
from mlirnb.passes.structured.packs import lower_pack, lower_unpack
from mlirnb.passes.structured.padding import pad
from mlirnb.passes.transform.calls import Call
from mlirnb.passes.transform.registry import Results, transform, transform_each
from mlirnb.rewrite import NoMatch
from mlirnb.support.errors import counted


@transform_each("structured.pad")
def pad_operands(call: Call, target: Operation) -> Results:
    """Pads the `padding_dimensions` to static sizes. Gives the padded op, the pads, and what copies results back.

    Without `padding_values`, it pads with what changes no result. As in MLIR 22, a dimension that the target lacks
    is passed over, and `transpose_paddings` does nothing.
    """
    loops = call.option("padding_dimensions", [])
    multiples = call.sizes("static_pad_to_multiple_of", call.op.operands[1:]) or [1] * len(loops)
    if len(multiples) != len(loops):
        raise NoMatch(
            f"it pads {counted(len(loops), 'dimension')}, but has {counted(len(multiples), 'multiple')}"
        )
    count = len(Structured.of(target).iterators) if isinstance(target, linalg.StructuredOp) else 0
    values: Any = call.op.properties.get("padding_values", ArrayAttr([]))
    padded = call.apply(
        pad,
        target,
        multiples={loop: multiple for loop, multiple in zip(loops, multiples) if loop < count},
        values=values.data,
        nofold=call.option("nofold_flags", ()),
        copy=call.option("copy_back_op", MATERIALIZE),
        stay_dynamic=bool(call.option("use_prescribed_tensor_shapes")),
    )
    return [padded.op, padded.pads, padded.copies]


@transform_each("structured.hoist_pad")
def hoist_padding(call: Call, target: Operation) -> Results:
    """Pads all tiles before some of the loops around a `tensor.pad`. Gives the pad in its new place."""
    depth, order = call.option("num_loops"), call.option("transpose", ())
    return [call.apply(hoist_pad, target, depth=depth, order=order) if depth else target]


@transform_each("structured.pack")
def pack_operands(call: Call, target: Operation) -> Results:
    """Packs the operands into tiles of `packed_sizes`. Gives the `linalg.generic` that works on those."""
    return [call.apply(pack, target, sizes=call.sizes("static_packed_sizes", call.op.operands[1:])).op]


def _pack_for(target: Operation, user: Operation) -> Operation:
    """An unpack stands for the pack that made the output whose update it unpacks."""
    if target.name == "linalg.unpack" and target.operands[0].owner is user:
        output: Any = destination_of(target.operands[0])
        if output is not None and isinstance(output.owner, Operation):
            target = output.owner
    if target.name != "linalg.pack" or target.results[0] not in user.operands:
        raise NoMatch(f"it does not pack an operand of the {user.name}, or unpack one that was packed")
    return target


@transform("structured.pack_transpose")
def transpose_packed(call: Call) -> Results:
    """Permutes the dimensions of one packed operand. Gives the op that uses it, the pack, and any unpack."""
    if not call.payload(0):
        return [None, None, None]
    call.turn_to(target := call.single(0))
    outer, inner = call.option("outer_perm", ()), call.option("inner_perm", ())
    packed = call.apply(transpose_pack, _pack_for(target, call.single(1)), outer=outer, inner=inner)
    return [packed.op, packed.packs, packed.unpacks]


@transform_each("structured.lower_pack")
def pack_as_transpose(call: Call, target: Operation) -> Results:
    """Gives a `tensor.pad` if one is needed, a `tensor.expand_shape` and a `linalg.transpose`."""
    as_slice = bool(call.option("lowerPadLikeWithInsertSlice", True))
    lowered = call.apply(lower_pack, target, one_tile_as_slice=as_slice)
    return [lowered.pad, lowered.expand_shape, lowered.transpose]


@transform_each("structured.lower_unpack")
def unpack_as_transpose(call: Call, target: Operation) -> Results:
    """Gives a `tensor.empty`, a `linalg.transpose`, a `tensor.collapse_shape`, and a slice if one is needed."""
    as_slice = bool(call.option("lowerUnpadLikeWithExtractSlice", True))
    lowered = call.apply(lower_unpack, target, one_tile_as_slice=as_slice)
    return [lowered.empty, lowered.transpose, lowered.collapse_shape, lowered.extract_slice]
