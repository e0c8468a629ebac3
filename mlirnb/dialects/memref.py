"""The memref dialect."""

from typing import Any

from xdsl.dialects import memref
from xdsl.dialects.builtin import AffineMapAttr, IntegerAttr, MemRefType, TensorType, UnitAttr
from xdsl.ir import Operation
from xdsl.traits import (
    MemoryAllocEffect,
    MemoryFreeEffect,
    MemoryReadEffect,
    MemoryWriteEffect,
    NoMemoryEffect,
    RecursiveMemoryEffect,
)

from mlirnb.dialects.common.formats import (
    CONVERTS,
    ENCLOSED_RESULTS,
    HINTS,
    PREFETCH,
    PREFETCH_TEXT,
    YIELDS,
    branch,
    has_no_attributes,
)
from mlirnb.dialects.common.shapes import (
    dimension_risk,
    fits_its_shape,
    has_dimensions,
    one_index_per_dimension,
    one_operand_per_dynamic_size,
    regroups_dimensions,
    same_elements,
    same_elements_and_shape,
)
from mlirnb.dialects.common.subviews import (
    SLICE,
    SLICE_TEXT,
    fits_the_whole,
    has_the_sliced_layout,
    one_operand_for_each_dynamic_entry,
)
from mlirnb.dialects.common.transfers import TRANSFER_OPTIONS
from mlirnb.ir.affine_syntax import read_map, show_map
from mlirnb.ir.declaring import (
    Adaptor,
    OperationState,
    Piece,
    RegionSlot,
    declare,
    declared_dialect,
    refers,
    verifies,
)
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, REDUCTIONS, instance
from mlirnb.ir.elements import integers
from mlirnb.ir.layouts import known, layout_of
from mlirnb.ir.registry import register_dialect
from mlirnb.ir.rules import require
from mlirnb.ir.traits import SpeculatableUnless
from mlirnb.ir.types import (
    compatible,
    element_of,
    has_identity_layout,
    is_float,
    is_static,
    is_unranked,
    rank_of,
    shape_of,
)

PROPERTY_TYPES["bare_map"] = instance(
    "an affine_map",
    AffineMapAttr,
    read=lambda parser: AffineMapAttr(read_map(parser)),
    write=lambda printer, attribute: printer.print_string(show_map(attribute.data)),
)
ELEMENT = "base:memref indices*:index"


class InitialValue(Piece):
    """`uninitialized`, or a constant without its type."""

    spells = ("initial_value",)

    def read(self, parser: Any, state: OperationState) -> None:
        type_ = state.look_up("#type")
        if not isinstance(type_, MemRefType) or not is_static(type_):
            parser.raise_error(f"a global must be a memref with a static shape, not {type_}")
        state.properties["initial_value"] = (
            UnitAttr()
            if parser.parse_optional_keyword("uninitialized")
            else parser.parse_elements(TensorType(element_of(type_), shape_of(type_)))
        )

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        value = adaptor.look_up("#initial_value")
        if isinstance(value, UnitAttr):
            printer.print_string("uninitialized")
        else:
            printer.print_elements(value)

    def is_present(self, adaptor: Adaptor) -> bool:
        return "initial_value" in adaptor.op.properties


# fmt: off
declare("memref.alloc alloca", "sizes*:index symbols*:index #alignment?:i64 -> result:memref",
        "(%sizes)|[%symbols]| {} : !result", [MemoryAllocEffect], verifiers=[one_operand_per_dynamic_size])
declare("memref.realloc", "source:memref sizes?:index #alignment?:i64 -> result:memref",
        f"%source|(%sizes?)| {CONVERTS}", [MemoryAllocEffect, MemoryFreeEffect],
        verifiers=[one_operand_per_dynamic_size])
declare("memref.dealloc", "base:any_memref", "%base {} : !base", [MemoryFreeEffect])
declare("memref.alloca_scope", "-> res*", f"{ENCLOSED_RESULTS} {{body}} {{}}", [RecursiveMemoryEffect],
        regions=[branch("body", "memref.alloca_scope.return")])
declare("memref.alloca_scope.return", "arguments*", YIELDS, [NoMemoryEffect], inside="memref.alloca_scope")
declare("memref.global",
        "#sym_name:name #sym_visibility?:string #type:type #initial_value?:any #constant?:flag #alignment?:i64",
        "|#sym_visibility| |constant#constant| #sym_name : #type |= $value| {}", pieces={"value": InitialValue()})
declare("memref.get_global", "#name:symbol -> result:memref", "#name : !result {}", [NoMemoryEffect])

declare("memref.load", f"{ELEMENT} {HINTS} -> result=element(base)", "%base[%indices] {} : !base", [MemoryReadEffect],
        verifiers=[one_index_per_dimension])
declare("memref.store", f"value=element(base) {ELEMENT} {HINTS}", "%value, %base[%indices] {} : !base",
        [MemoryWriteEffect], verifiers=[one_index_per_dimension])
declare("memref.copy", "source:any_memref target:any_memref", "%source, %target {} : !source to !target",
        [MemoryReadEffect, MemoryWriteEffect], verifiers=[same_elements_and_shape])
declare("memref.prefetch", f"{ELEMENT} {PREFETCH}", f"%base[%indices], {PREFETCH_TEXT} : !base", [MemoryWriteEffect],
        verifiers=[one_index_per_dimension], fits_format=has_no_attributes)
declare("memref.atomic_rmw", f"value=element(base) {ELEMENT} #kind:reduction -> result=value",
        "#kind %value, %base[%indices] {} : (!value, !base) -> !result", [MemoryReadEffect, MemoryWriteEffect],
        verifiers=[one_index_per_dimension])
declare("memref.generic_atomic_rmw", f"{ELEMENT} -> result=element(base)", "%base[%indices] : !base {body} {}",
        [MemoryReadEffect, MemoryWriteEffect],
        regions=[RegionSlot("body", "current=result", "memref.atomic_yield", "=result")],
        verifiers=[one_index_per_dimension])
declare("memref.atomic_yield", "value", "%value {} : !value", [NoMemoryEffect], inside="memref.generic_atomic_rmw")
declare("memref.dma_start", "arguments*", "$all", [MemoryReadEffect, MemoryWriteEffect], **TRANSFER_OPTIONS)
declare("memref.dma_wait", f"{ELEMENT} count:index", "%base[%indices], %count {} : !base", [MemoryWriteEffect],
        verifiers=[one_index_per_dimension])

declare("memref.dim", "source:any_memref index:index -> result:index", "{} %source, %index : !source",
        [NoMemoryEffect, SpeculatableUnless(dimension_risk)], verifiers=[has_dimensions])
declare("memref.rank", "source:any_memref -> result:index", "%source {} : !source", [NoMemoryEffect])
declare("memref.extract_aligned_pointer_as_index", "source:any_memref -> result:index",
        "%source : !source -> !result {}", [NoMemoryEffect])
declare("memref.extract_strided_metadata", "source:memref -> base:memref numbers*:index",
        "%source : !source -> !base, !numbers {}", [NoMemoryEffect])
declare("memref.assume_alignment", "source:memref #alignment:i32 -> result=source", "%source, #alignment {} : !source",
        [NoMemoryEffect])
declare("memref.distinct_objects", "sources*:any_memref -> views*=sources", "%sources {} : !sources", [NoMemoryEffect])

declare("memref.cast memory_space_cast", "source:any_memref -> result:any_memref", f"%source {CONVERTS}",
        [NoMemoryEffect], verifiers=[same_elements_and_shape])
declare("memref.subview", f"source:memref {SLICE} -> result:memref", f"%source{SLICE_TEXT} {CONVERTS}",
        [NoMemoryEffect], verifiers=[one_operand_for_each_dynamic_entry, fits_the_whole, has_the_sliced_layout])
declare("memref.reinterpret_cast", f"source:any_memref {SLICE} -> result:memref",
        "%source to offset: [%offsets/static_offsets], sizes: [%sizes/static_sizes], "
        f"strides: [%strides/static_strides] {CONVERTS}", [NoMemoryEffect],
        verifiers=[one_operand_for_each_dynamic_entry])
declare("memref.view", "source:memref shift:index sizes*:index -> result:memref", f"%source[%shift][%sizes] {CONVERTS}",
        [NoMemoryEffect], verifiers=[one_operand_per_dynamic_size])
declare("memref.transpose", "source:memref #permutation:bare_map -> result:memref", f"%source #permutation {CONVERTS}",
        [NoMemoryEffect])
declare("memref.reshape", "source:any_memref shape:memref -> result:any_memref", "%source(%shape) {} : !!",
        [MemoryReadEffect], verifiers=[fits_its_shape])
declare("memref.collapse_shape", "source:memref #reassociation:groups -> result:memref",
        "%source #reassociation {} : !source into !result", [NoMemoryEffect], verifiers=[regroups_dimensions])
declare("memref.expand_shape",
        "source:memref sizes*:index #reassociation:groups #static_output_shape:i64s -> result:memref",
        "%source #reassociation output_shape [%sizes/static_output_shape] {} : !source into !result", [NoMemoryEffect],
        verifiers=[regroups_dimensions])
# fmt: on


@verifies("memref.global")
def _global(op: memref.GlobalOp) -> None:
    require(isinstance(op.type, MemRefType) and is_static(op.type), "it must be a memref with a static shape")
    value: Any = op.properties.get("initial_value", UnitAttr())
    if not isinstance(value, UnitAttr):
        require(PROPERTY_TYPES["constant"].accepts(value), "its initial value must be a dense constant")
        fits = (shape_of(value.type), element_of(value.type)) == (shape_of(op.type), element_of(op.type))
        require(fits, f"its initial value is a {value.type}, which does not fit {op.type}")


@refers("memref.get_global", by="name", to="memref.global")
def _has_the_globals_type(op: memref.GetGlobalOp, found: memref.GlobalOp) -> None:
    require(found.type == op.memref.type, "{} has the type {}, not {}", op.name_, found.type, op.memref.type)


@verifies("memref.alloc", "memref.alloca", "memref.realloc", "memref.global", "memref.assume_alignment")
def _alignment(op: Operation) -> None:
    if isinstance(alignment := op.properties.get("alignment"), IntegerAttr):
        require(
            alignment.value.data > 0 and alignment.value.data.bit_count() == 1,
            "its alignment must be a power of two",
        )


@verifies("memref.cast")
def _cast(op: memref.CastOp) -> None:
    require(not (is_unranked(op.source) and is_unranked(op.dest)), "one of its types must be ranked")
    if (first := layout_of(op.source)) and (second := layout_of(op.dest)):
        sizes = [None, *shape_of(op.source)]
        numbers = zip(sizes, (first.offset, *first.strides), (second.offset, *second.strides))
        fits = all(a == b or None in (a, b) or size == 1 for size, a, b in numbers)
        require(fits, f"the layouts {first} and {second} differ")


@verifies("memref.reinterpret_cast")
def _reinterpret_cast(op: memref.ReinterpretCastOp) -> None:
    same_elements(op.source, op.result)
    offsets, sizes, strides = (integers(op, f"static_{name}") for name in ("offsets", "sizes", "strides"))
    layout = layout_of(op.result)
    require(
        len(offsets) == 1 and len(strides) == len(sizes), "it needs one offset, and a stride for each size"
    )
    require(layout and compatible(sizes, shape_of(op.result)), f"its sizes do not fit {op.result.type}")
    assert layout is not None
    numbers = zip((layout.offset, *layout.strides), map(known, (*offsets, *strides)))
    require(all(a == b or None in (a, b) for a, b in numbers), f"its offset and strides do not fit {layout}")


@verifies("memref.extract_strided_metadata")
def _metadata(op: Operation) -> None:
    same_elements(op.operands[0], op.results[0])
    fits = len(op.results) == 2 + 2 * rank_of(op.operands[0]) and not rank_of(op.results[0])
    require(fits, "it gives a memref of rank 0, an offset, and a size and a stride for each dimension")


@verifies("memref.view")
def _view(op: Operation) -> None:
    source = op.operands[0]
    require(rank_of(source) == 1 and str(element_of(source)) == "i8", "its source must be a row of i8")
    require(
        layout_of(source) == (0, [1]) and has_identity_layout(op.results[0]),
        "its memrefs must have no layout",
    )


@verifies("memref.realloc")
def _realloc(op: Operation) -> None:
    same_elements(op.operands[0], op.results[0])
    require(rank_of(op.operands[0]) == rank_of(op.results[0]) == 1, "its memrefs must have one dimension")


@verifies("memref.transpose")
def _transpose(op: Any) -> None:
    map_, shape = op.permutation.data, shape_of(op.source)
    same_elements(op.source, op.result)
    is_permutation = map_.is_projected_permutation() and len(map_.results) == map_.num_dims == len(shape)
    require(is_permutation, f"its map must permute the {len(shape)} dimensions")
    require(shape_of(op.result) == map_.eval(shape, []), f"{op.result.type} is not the permuted shape")


@verifies("memref.atomic_rmw")
def _atomic_kind(op: Any) -> None:
    kind = REDUCTIONS[op.kind.value.data]
    require(
        kind == "assign" or kind.endswith("f") == is_float(op.result),
        f"{kind} cannot combine {op.result.type}",
    )


register_dialect(declared_dialect("memref", extends=memref.MemRef))
