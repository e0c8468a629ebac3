"""The tensor and bufferization dialects."""

from typing import Any

from xdsl.dialects import bufferization, tensor
from xdsl.ir import Operation

from mlirnb.dialects.shapes import same_elements, same_shape
from mlirnb.dialects.subviews import SLICE, SLICE_TEXT
from mlirnb.ir.declaring import Body, declare
from mlirnb.ir.elements import integers
from mlirnb.ir.rules import require, verifies
from mlirnb.ir.types import (
    DYNAMIC,
    bit_width,
    compatible,
    is_integer,
    is_static,
    is_tensor,
    shape_of,
    show_shape,
)

CONVERTS = "{} : !source to !result"
ELEMENT_AT = Body("body", "position*=each_dimension(result)", "tensor.yield", "=element(result)")

# fmt: off
declare("tensor.empty", "sizes*:index -> result:tensor", "(%sizes) {} : !result")
declare("tensor.splat", "input=element(result) sizes*:index -> result:tensor", "%input|[%sizes]| {} : !result")
declare("tensor.from_elements", "elements*=each_element(result) -> result:tensor", "%elements {} : !result")
declare("tensor.generate", "sizes*:index -> result:tensor", "%sizes {body} {} : !result", bodies=[ELEMENT_AT])
declare("tensor.yield", "arguments*", "%arguments {} : !arguments", inside="tensor.generate tensor.pad")
declare("tensor.dim", "source:any_tensor index:index -> result:index", "{} %source, %index : !source")
declare("tensor.rank", "source:any_tensor -> result:index", "%source {} : !source")
declare("tensor.extract", "base:tensor indices*:index -> result=element(base)", "%base[%indices] {} : !base")
declare("tensor.insert", "scalar=element(base) base:tensor indices*:index -> result=base",
        "%scalar into %base[%indices] {} : !base")
declare("tensor.cast bitcast", "source:any_tensor -> result:any_tensor", f"%source {CONVERTS}")
declare("tensor.reshape", "source:any_tensor shape:tensor -> result:any_tensor", "%source(%shape) {} : !!")
declare("tensor.concat", "inputs*:tensor #dim:i64 -> result:tensor", "dim(#dim) %inputs {} : !!")
declare("tensor.extract_slice", f"source:tensor {SLICE} -> result:tensor", f"%source{SLICE_TEXT} {CONVERTS}")
declare("tensor.insert_slice", f"source:tensor dest:tensor {SLICE} -> result=dest",
        f"%source into %dest{SLICE_TEXT} {{}} : !source into !dest")
declare("tensor.parallel_insert_slice", f"source:tensor dest:tensor {SLICE}",
        f"%source into %dest{SLICE_TEXT} {{}} : !source into !dest")
declare("tensor.pad",
        "source:tensor low*:index high*:index #static_low:i64s #static_high:i64s #nofold?:flag -> result:tensor",
        f"%source |nofold#nofold| low[%low/static_low] high[%high/static_high] {{body}} {CONVERTS}",
        bodies=[ELEMENT_AT])
declare("tensor.gather", "source:tensor indices:tensor #gather_dims:i64s #unique?:flag -> result:tensor",
        "%source[%indices] gather_dims(#gather_dims) |unique#unique| {} : !!")
declare("tensor.scatter", "source:tensor dest:tensor indices:tensor #scatter_dims:i64s #unique?:flag -> result=dest",
        "%source into %dest[%indices] scatter_dims(#scatter_dims) |unique#unique| {} : !!")

PROMISES, PROMISES_TEXT = "#restrict?:flag #writable?:flag", "|restrict#restrict| |writable#writable|"
declare("bufferization.to_tensor", f"source:any_memref {PROMISES} -> result:any_tensor",
        f"%source {PROMISES_TEXT} {CONVERTS}", effect="reads")
declare("bufferization.to_buffer", "source:any_tensor #read_only?:flag -> result:any_memref",
        f"%source |read_only#read_only| {CONVERTS}", effect="allocates")
declare("bufferization.alloc_tensor", "sizes*:index copy?=result hint?:index #memory_space?:any -> result:tensor",
        "(%sizes) |copy(%copy)| |size_hint=%hint| {} : !result", effect="allocates")
declare("bufferization.clone", "source:any_memref -> result:any_memref", f"%source {CONVERTS}", effect="allocates")
declare("bufferization.materialize_in_destination", f"source:any_tensor dest {PROMISES} -> result?=if_tensor(dest)",
        f"%source in {PROMISES_TEXT} %dest {{}} : !!", effect="writes")
declare("bufferization.dealloc_tensor", "source:any_tensor", "%source {} : !source", effect="writes")
declare("bufferization.dealloc",
        "buffers*:any_memref conditions*=flag_for_each(buffers) retained*:any_memref -> owned*=flag_for_each(retained)",
        "|(%buffers : !buffers) if (%conditions)| |retain (%retained : !retained)| {}", effect="writes")
# fmt: on


@verifies("tensor.from_elements")
def _static_shape(op: Operation) -> None:
    require(is_static(op.results[0]), "its shape must be static")


@verifies("tensor.bitcast")
def _same_width(op: Any) -> None:
    same_shape(op.source, op.result)
    require(bit_width(op.source) == bit_width(op.result), "its elements must keep their width")


@verifies("tensor.parallel_insert_slice")
def _inside_forall(op: Operation) -> None:
    parent = op.parent_op()
    require(parent and parent.name == "scf.forall.in_parallel", "it must be inside scf.forall.in_parallel")


def _total(sizes: Any) -> int:
    return DYNAMIC if DYNAMIC in sizes else sum(sizes)


@verifies("tensor.concat")
def _concat(op: tensor.ConcatOp) -> None:
    axis, shape, shapes = op.dim.value.data, shape_of(op.result), [shape_of(part) for part in op.inputs]
    require(shapes and 0 <= axis < len(shape), f"it needs an input, and a dimension of {op.result.type}")
    for part, own in zip(op.inputs, shapes):
        same_elements(part, op.result)
        require(
            compatible([*own[:axis], DYNAMIC, *own[axis + 1 :]], shape),
            f"{part.type} does not fit its result",
        )
    total = _total([own[axis] for own in shapes])
    require(compatible([total], [shape[axis]]), f"the parts add up to a size of {total}, not {shape[axis]}")


@verifies("tensor.pad")
def _pad(op: tensor.PadOp) -> None:
    same_elements(op.source, op.result)
    low, high, shape = integers(op, "static_low"), integers(op, "static_high"), shape_of(op.source)
    require(len(low) == len(high) == len(shape), "it needs a low and a high amount for each dimension")
    require(
        (low.count(DYNAMIC), high.count(DYNAMIC)) == (len(op.low), len(op.high)),
        "an amount lacks its operand",
    )
    padded = list(map(_total, zip(low, shape, high)))
    require(
        compatible(padded, shape_of(op.result)),
        f"the padded shape is {show_shape(padded)}, not {op.result.type}",
    )


@verifies("tensor.gather", "tensor.scatter")
def _coordinates(op: Any) -> None:
    whole, part = (op.source, op.result) if op.name == "tensor.gather" else (op.dest, op.source)
    dimensions, shape = integers(op, f"{op.name[7:]}_dims"), shape_of(whole)
    same_elements(whole, part)
    in_order = dimensions and list(dimensions) == sorted(set(dimensions) & set(range(len(shape))))
    require(in_order, f"it must list dimensions of {whole.type}, in order")
    fits = is_integer(op.indices) and shape_of(op.indices)[-1:] == (len(dimensions),)
    require(fits, "its indices must end in one integer for each listed dimension")
    leading, kept = (
        shape_of(op.indices)[:-1],
        [1 if d in dimensions else size for d, size in enumerate(shape)],
    )
    dropped = [size for d, size in enumerate(shape) if d not in dimensions]
    require(
        shape_of(part) in ((*leading, *kept), (*leading, *dropped)), f"{part.type} does not fit its indices"
    )


@verifies("bufferization.materialize_in_destination")
def _destination(op: bufferization.MaterializeInDestinationOp) -> None:
    require(
        ("writable" in op.properties) != is_tensor(op.dest), "a memref, and only a memref, is marked writable"
    )
