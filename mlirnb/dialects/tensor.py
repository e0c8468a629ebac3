"""The tensor dialect."""

from typing import Any

from xdsl.dialects import tensor
from xdsl.ir import Operation
from xdsl.traits import NoMemoryEffect, Pure, RecursiveMemoryEffect

from mlirnb.dialects.common.formats import CONVERTS
from mlirnb.dialects.common.shapes import (
    dimension_risk,
    fits_its_shape,
    has_dimensions,
    one_index_per_dimension,
    one_operand_per_dynamic_size,
    regroups_dimensions,
    same_elements,
    same_elements_and_shape,
    same_shape,
)
from mlirnb.dialects.common.subviews import (
    SLICE,
    SLICE_TEXT,
    fits_the_whole,
    one_operand_for_each_dynamic_entry,
)
from mlirnb.ir.declaring import RegionSlot, declare, declared_dialect, verifies
from mlirnb.ir.elements import integers
from mlirnb.ir.registry import register_dialect
from mlirnb.ir.rules import require
from mlirnb.ir.traits import SpeculatableUnless
from mlirnb.ir.types import DYNAMIC, bit_width, compatible, is_integer, is_static, shape_of, show_shape

ELEMENT_AT = RegionSlot("body", "position*=each_dimension(result)", "tensor.yield", "=element(result)")

# fmt: off
declare("tensor.empty", "sizes*:index -> result:tensor", "(%sizes) {} : !result", [NoMemoryEffect],
        verifiers=[one_operand_per_dynamic_size])
declare("tensor.splat", "input=element(result) sizes*:index -> result:tensor", "%input|[%sizes]| {} : !result", [Pure],
        verifiers=[one_operand_per_dynamic_size])
declare("tensor.from_elements", "elements*=each_element(result) -> result:tensor", "%elements {} : !result", [Pure])
declare("tensor.generate", "sizes*:index -> result:tensor", "%sizes {body} {} : !result", [RecursiveMemoryEffect],
        regions=[ELEMENT_AT], verifiers=[one_operand_per_dynamic_size])
declare("tensor.yield", "arguments*", "%arguments {} : !arguments", [NoMemoryEffect],
        inside="tensor.generate tensor.pad")
declare("tensor.dim", "source:any_tensor index:index -> result:index", "{} %source, %index : !source",
        [NoMemoryEffect, SpeculatableUnless(dimension_risk)], verifiers=[has_dimensions])
declare("tensor.rank", "source:any_tensor -> result:index", "%source {} : !source", [Pure])
declare("tensor.extract", "base:tensor indices*:index -> result=element(base)", "%base[%indices] {} : !base",
        [NoMemoryEffect], verifiers=[one_index_per_dimension])
declare("tensor.insert", "scalar=element(base) base:tensor indices*:index -> result=base",
        "%scalar into %base[%indices] {} : !base", [NoMemoryEffect], verifiers=[one_index_per_dimension])
declare("tensor.cast", "source:any_tensor -> result:any_tensor", f"%source {CONVERTS}", [NoMemoryEffect],
        verifiers=[same_elements_and_shape])
declare("tensor.bitcast", "source:any_tensor -> result:any_tensor", f"%source {CONVERTS}", [NoMemoryEffect])
declare("tensor.collapse_shape", "source:tensor #reassociation:groups -> result:tensor",
        "%source #reassociation {} : !source into !result", [NoMemoryEffect], verifiers=[regroups_dimensions])
declare("tensor.expand_shape",
        "source:tensor sizes*:index #reassociation:groups #static_output_shape:i64s -> result:tensor",
        "%source #reassociation output_shape [%sizes/static_output_shape] {} : !source into !result", [NoMemoryEffect],
        verifiers=[regroups_dimensions])
declare("tensor.reshape", "source:any_tensor shape:tensor -> result:any_tensor", "%source(%shape) {} : !!",
        [NoMemoryEffect], verifiers=[fits_its_shape])
declare("tensor.concat", "inputs*:tensor #dim:i64 -> result:tensor", "dim(#dim) %inputs {} : !!", [NoMemoryEffect])
declare("tensor.extract_slice", f"source:tensor {SLICE} -> result:tensor", f"%source{SLICE_TEXT} {CONVERTS}",
        [NoMemoryEffect], verifiers=[one_operand_for_each_dynamic_entry, fits_the_whole])
declare("tensor.insert_slice", f"source:tensor dest:tensor {SLICE} -> result=dest",
        f"%source into %dest{SLICE_TEXT} {{}} : !source into !dest", [NoMemoryEffect],
        verifiers=[one_operand_for_each_dynamic_entry, fits_the_whole])
declare("tensor.parallel_insert_slice", f"source:tensor dest:tensor {SLICE}",
        f"%source into %dest{SLICE_TEXT} {{}} : !source into !dest", [NoMemoryEffect],
        verifiers=[one_operand_for_each_dynamic_entry, fits_the_whole])
declare("tensor.pad",
        "source:tensor low*:index high*:index #static_low:i64s #static_high:i64s #nofold?:flag -> result:tensor",
        f"%source |nofold#nofold| low[%low/static_low] high[%high/static_high] {{body}} {CONVERTS}",
        [RecursiveMemoryEffect], regions=[ELEMENT_AT])
declare("tensor.gather", "source:tensor indices:tensor #gather_dims:i64s #unique?:flag -> result:tensor",
        "%source[%indices] gather_dims(#gather_dims) |unique#unique| {} : !!", [NoMemoryEffect])
declare("tensor.scatter", "source:tensor dest:tensor indices:tensor #scatter_dims:i64s #unique?:flag -> result=dest",
        "%source into %dest[%indices] scatter_dims(#scatter_dims) |unique#unique| {} : !!", [NoMemoryEffect])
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
    if op.name == "tensor.gather":
        whole, part, dimensions = op.source, op.result, integers(op, "gather_dims")
    else:
        whole, part, dimensions = op.dest, op.source, integers(op, "scatter_dims")
    shape = shape_of(whole)
    same_elements(whole, part)
    in_order = dimensions and list(dimensions) == sorted(set(dimensions) & set(range(len(shape))))
    require(in_order, f"it must list dimensions of {whole.type}, in order")
    fits = is_integer(op.indices) and shape_of(op.indices)[-1:] == (len(dimensions),)
    require(fits, "its indices must end in one integer for each listed dimension")
    leading = shape_of(op.indices)[:-1]
    kept = [1 if d in dimensions else size for d, size in enumerate(shape)]
    dropped = [size for d, size in enumerate(shape) if d not in dimensions]
    require(
        shape_of(part) in ((*leading, *kept), (*leading, *dropped)), f"{part.type} does not fit its indices"
    )


register_dialect(declared_dialect("tensor", extends=tensor.Tensor))
