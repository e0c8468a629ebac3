"""The vector dialect's ops. rules.py checks their shapes."""

from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects import vector
from xdsl.dialects.builtin import (
    AffineMapAttr,
    ArrayAttr,
    BoolAttr,
    DictionaryAttr,
    StringAttr,
    VectorType,
    i1,
)
from xdsl.ir import Attribute, Operation
from xdsl.ir.affine import AffineDimExpr, AffineMap
from xdsl.traits import MemoryReadEffect, MemoryWriteEffect, NoMemoryEffect, Pure, RecursiveMemoryEffect

from mlirnb.dialects.common.formats import CONVERTS, FAST, FAST_TEXT, HINTS, RESULTS, YIELDS
from mlirnb.ir.choices import choice
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, RegionSlot, adaptor_of, declare
from mlirnb.ir.declaring.properties import PROPERTY_TYPES, array_of, stripped
from mlirnb.ir.declaring.signature import derivation
from mlirnb.ir.labels import name_of
from mlirnb.ir.traits import NoEffectOnTensors, SpeculatableUnless
from mlirnb.ir.types import element_of, is_vector, rank_of, shape_of

Punctuation = choice("vector.punctuation", "no_punctuation newline comma open close")
IteratorKind = choice("vector.iterator_type", "parallel reduction")
PROPERTY_TYPES |= {
    "combining": stripped(vector.CombiningKindAttr),
    "combining_or_add": stripped(
        vector.CombiningKindAttr, vector.CombiningKindAttr(vector.CombiningKindFlag.ADD)
    ),
    "punctuation": stripped(Punctuation, Punctuation("newline")),
    "iterators": array_of("a list of parallel or reduction", lambda entry: isinstance(entry, IteratorKind)),
}
Dimension = tuple[int, BoolAttr]
"""A size, and whether it is scalable."""


def dimensions_of(type_: Any) -> list[Dimension]:
    return list(zip(shape_of(type_), type_.scalable_dims)) if is_vector(type_) else []


def vector_of(element: Attribute, dimensions: Sequence[Dimension]) -> VectorType:
    return VectorType(element, [size for size, _ in dimensions], ArrayAttr(flag for _, flag in dimensions))


@derivation
def outer_product(left: Attribute, right: Attribute) -> Attribute:
    return vector_of(element_of(left), dimensions_of(left) + dimensions_of(right))


@derivation
def shuffled(source: Attribute, lanes: Any) -> Attribute:
    return VectorType(element_of(source), [len(lanes), *shape_of(source)[1:]])


@derivation
def transfer_mask(type_: Attribute, permutation: AffineMapAttr) -> Attribute:
    """A transfer's mask is laid out as memory is, with no dimension for a broadcast."""
    subscripts = zip(permutation.data.results, dimensions_of(type_))
    moved = {
        subscript.position: size for subscript, size in subscripts if isinstance(subscript, AffineDimExpr)
    }
    return vector_of(i1, [moved[d] for d in sorted(moved)] or [(1, BoolAttr.from_bool(False))])


def _plain_transfer(look_up: Callable[[str], Any]) -> dict[str, Attribute]:
    """Unless it says otherwise, a transfer runs along the last dimensions, and may be out of bounds."""
    base = look_up("base")
    moved = rank_of(look_up("value")) - rank_of(element_of(base))
    implied: dict[str, Attribute] = {"in_bounds": ArrayAttr([BoolAttr.from_bool(False)] * moved)}
    if 0 <= moved <= rank_of(base):
        implied["permutation_map"] = AffineMapAttr(AffineMap.minor_identity(rank_of(base), moved))
    elif shape_of(look_up("value")) == (1,):
        implied["permutation_map"] = AffineMapAttr(AffineMap.constant_map(0))
    return implied


class ContractionTraits(Piece):
    """The dictionary in front of a contraction's operands, in which iterator types are strings."""

    spells = ("indexing_maps", "iterator_types", "kind")

    def read(self, parser: Any, state: OperationState) -> None:
        position, traits = parser.pos, parser.parse_attribute()
        if not isinstance(traits, DictionaryAttr) or not isinstance(
            traits.data.get("iterator_types"), ArrayAttr
        ):
            parser.raise_error("expected {indexing_maps = […], iterator_types = […]}", position)
        state.add_entries(dict(traits.data))
        state.properties["iterator_types"] = ArrayAttr(
            IteratorKind(entry.data)
            if isinstance(entry, StringAttr) and entry.data in IteratorKind.cases
            else entry
            for entry in state.properties["iterator_types"]
        )

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        iterators = ArrayAttr(StringAttr(entry.data) for entry in adaptor.look_up("#iterator_types"))
        printer.print_attr_dict(adaptor.op.properties | {"iterator_types": iterators})


class AccumulationKind(Piece):
    """The `{…}` of an outer product, which says even the default kind if there is an accumulator."""

    def read(self, parser: Any, state: OperationState) -> None:
        state.add_entries(parser.parse_optional_attr_dict())

    def entries(self, adaptor: Adaptor) -> dict[str, Attribute]:
        defaults, op = adaptor.declaration.defaults, adaptor.op
        is_said = adaptor["acc"] or defaults | op.properties != defaults
        return (defaults | op.properties if is_said else {}) | op.attributes

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        printer.print_attr_dict(self.entries(adaptor))

    def is_present(self, adaptor: Adaptor) -> bool:
        return bool(self.entries(adaptor))


class PrintedPunctuation(Piece):
    """Even the default is spelt out if nothing else is: a bare `vector.print` would take in the next line's `%x`."""

    spells = ("punctuation",)
    type = PROPERTY_TYPES["punctuation"]

    def read(self, parser: Any, state: OperationState) -> None:
        state.properties["punctuation"] = self.type.read(parser)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        self.type.write(printer, adaptor.op.properties.get("punctuation", self.type.default))

    def is_present(self, adaptor: Adaptor) -> bool:
        is_bare = not adaptor["source"] and "stringLiteral" not in adaptor.op.properties
        return is_bare or adaptor.op.properties.get("punctuation", self.type.default) != self.type.default


AT, ALIGNED = "base:memref indices*:index", "#alignment?:i64"
POSITION, POSITION_TEXT = "position*:index #static_position:i64s", "[%position/static_position]"
TRANSFER = "#permutation_map:map #in_bounds:bools mask?=transfer_mask(value,#permutation_map)"
SPARSE = f"base:array indices*:index lanes:vector mask=bools(lanes) value:vector {ALIGNED}"


def _lane(op: Operation) -> str | None:
    position = adaptor_of(op)["position"]
    return f"the position {name_of(position[-1])} may be out of range" if position else None


# fmt: off
declare("vector.broadcast", "source -> result:vector", f"%source {CONVERTS}", [Pure])
declare("vector.bitcast shape_cast", "source:vector -> result:vector", f"%source {CONVERTS}", [Pure])
declare("vector.transpose", "source:vector #permutation:i64s -> result:vector", f"%source, #permutation {CONVERTS}",
        [Pure])
declare("vector.extract", f"source:vector {POSITION} -> result", f"%source{POSITION_TEXT} {{}} : !result from !source",
        [NoMemoryEffect, SpeculatableUnless(_lane)])
declare("vector.insert", f"part dest:vector {POSITION} -> result=dest",
        f"%part, %dest {POSITION_TEXT} {{}} : !part into !dest", [NoMemoryEffect, SpeculatableUnless(_lane)])
declare("vector.extract_strided_slice",
        "source:vector #offsets:numbers #sizes:numbers #strides:numbers -> result:vector", f"%source {CONVERTS}",
        [Pure])
declare("vector.insert_strided_slice", "part:vector dest:vector #offsets:numbers #strides:numbers -> result=dest",
        "%part, %dest {} : !part into !dest", [Pure])
declare("vector.shuffle", "v1:vector v2:vector #mask:i64s -> result=shuffled(v1,#mask)", "%v1, %v2 #mask {} : !v1, !v2",
        [Pure])
declare("vector.interleave", "lhs:vector rhs=lhs -> result:vector", "%lhs, %rhs {} : !lhs -> !result", [Pure])
declare("vector.deinterleave", "source:vector -> even:vector odd=even", "%source {} : !source -> !even", [Pure])
declare("vector.from_elements", "elements*=each_element(result) -> result:vector", "%elements {} : !result", [Pure])
declare("vector.to_elements", "source:vector -> elements*=each_element(source)", "%source {} : !source", [Pure])
declare("vector.step", "-> result:vector", "{} : !result", [Pure])
declare("vector.vscale", "-> result:index", "{}", [NoMemoryEffect])
declare("vector.scalable.extract", "source:vector #pos:i64 -> result:vector", "%source[#pos] {} : !result from !source",
        [NoMemoryEffect])
declare("vector.scalable.insert", "part:vector dest:vector #pos:i64 -> result=dest",
        "%part, %dest[#pos] {} : !part into !dest", [NoMemoryEffect])

declare("vector.fma", "lhs:floats rhs=lhs acc=lhs -> result:vector=lhs", "%lhs, %rhs, %acc {} : !lhs", [Pure])
declare("vector.reduction", f"source:vector acc?=result #kind:combining {FAST} -> result=element(source)",
        f"#kind, %source|, %acc?| {FAST_TEXT} {{}} : !source into !result", [Pure])
declare("vector.multi_reduction", "source:vector acc=result #kind:combining #reduction_dims:i64s -> result",
        "#kind, %source, %acc {} #reduction_dims : !source to !result", [Pure])
declare("vector.scan",
        "source:vector initial:vector #kind:combining #reduction_dim:i64 #inclusive:bool -> result=source last=initial",
        "#kind, %source, %initial {} : !source, !initial", [NoMemoryEffect])
declare("vector.outerproduct", "lhs:vector rhs acc?=result #kind:combining_or_add -> result=outer_product(lhs,rhs)",
        "%lhs, %rhs|, %acc| $kind : !lhs, !rhs", [Pure], pieces={"kind": AccumulationKind()})
declare("vector.contract",
        "lhs:vector rhs:vector acc=result #indexing_maps:maps #iterator_types:iterators #kind:combining_or_add "
        "-> result", "$traits %lhs, %rhs, %acc {} : !lhs, !rhs into !result", [Pure],
        pieces={"traits": ContractionTraits()})

declare("vector.create_mask", "sizes*:index -> result:mask", "%sizes {} : !result", [Pure])
declare("vector.constant_mask", "#mask_dim_sizes:i64s -> result:mask", "#mask_dim_sizes {} : !result", [Pure])
declare("vector.mask", "mask:mask otherwise?=res -> res*", f"%mask|, %otherwise| {{body}} {{}} : !mask {RESULTS}",
        [RecursiveMemoryEffect],
        regions=[RegionSlot("body", ends_in="vector.yield", implicit=True, forwards=True)])
declare("vector.yield", "arguments*", YIELDS, [NoMemoryEffect], inside="vector.mask")

declare("vector.load", f"{AT} {HINTS} -> value:vector", "%base[%indices] {} : !base, !value", [MemoryReadEffect])
declare("vector.store", f"value:vector {AT} {HINTS}", "%value, %base[%indices] {} : !base, !value", [MemoryWriteEffect])
declare("vector.maskedload expandload", f"{AT} mask=bools(value) value:vector {ALIGNED} -> result=value",
        "%base[%indices], %mask, %value {} : !base, !mask, !value into !result", [MemoryReadEffect])
declare("vector.maskedstore compressstore", f"{AT} mask=bools(value) value:vector {ALIGNED}",
        "%base[%indices], %mask, %value {} : !base, !mask, !value", [MemoryWriteEffect])
declare("vector.gather", f"{SPARSE} -> result=value",
        "%base[%indices] [%lanes], %mask, %value {} : !base, !lanes, !mask, !value into !result",
        [MemoryReadEffect, NoEffectOnTensors])
declare("vector.scatter", f"{SPARSE} -> result?=if_tensor(base)",
        "%base[%indices] [%lanes], %mask, %value {} : !base, !lanes, !mask, !value |-> !result|",
        [MemoryWriteEffect, NoEffectOnTensors])
declare("vector.transfer_read", f"base:array indices*:index padding=element(base) {TRANSFER} -> value:vector",
        "%base[%indices], %padding|, %mask| {} : !base, !value", [MemoryReadEffect, NoEffectOnTensors],
        implied=_plain_transfer)
declare("vector.transfer_write", f"value:vector base:array indices*:index {TRANSFER} -> result?=if_tensor(base)",
        "%value, %base[%indices]|, %mask| {} : !value, !base", [MemoryWriteEffect, NoEffectOnTensors],
        implied=_plain_transfer)
declare("vector.type_cast", "source:memref -> result:memref", f"%source {CONVERTS}", [NoMemoryEffect])
declare("vector.print", "source? #punctuation:punctuation #stringLiteral?:string",
        "|%source : !source| |str #stringLiteral| |punctuation $punctuation| {}", [MemoryWriteEffect],
        pieces={"punctuation": PrintedPunctuation()})
# fmt: on
