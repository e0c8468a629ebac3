"""Memrefs of vectors, through which `convert-vector-to-scf` takes a transfer apart. Each is held as one of lanes."""

from xdsl.dialects.builtin import MemRefType
from xdsl.ir import Operation, SSAValue

from mlirnb.ir.labels import stand_in
from mlirnb.ir.types import array_shape, element_of, has_identity_layout, is_static, is_vector
from mlirnb.native.limits import NotNative
from mlirnb.native.writer import Writer, emits


def holds_vectors(memref: SSAValue) -> bool:
    return is_vector(element_of(memref))


def _type_of_lanes(memref: SSAValue) -> MemRefType:
    if not (is_static(memref) and has_identity_layout(memref)):
        raise NotNative(f"{memref.type} has no native form")
    return MemRefType(element_of(element_of(memref)), array_shape(memref))


def new_lanes(w: Writer, memref: SSAValue) -> SSAValue:
    """A stand-in to bind in its place. The ops that know nothing of this decline the memref itself."""
    w.composites.add(memref, lanes := stand_in(_type_of_lanes(memref), memref))
    return lanes


def lanes_in(w: Writer, memref: SSAValue) -> SSAValue:
    """The memref with the dimensions of its vectors as its last ones, or else itself."""
    if not holds_vectors(memref):
        return memref
    if memref in w.composites:
        return w.composites[memref]
    w.require_invariant(memref)
    return w.parts.of(memref, "lanes", _type_of_lanes(memref), lambda _, array: array)


@emits("vector.type_cast")
def type_cast(w: Writer, op: Operation) -> None:
    (source,), (result,) = op.operands, op.results
    lanes = lanes_in(w, source)
    if not holds_vectors(result) or _type_of_lanes(result) != lanes.type:
        raise NotNative(f"a cast from {source.type} to {result.type} has no native form")
    w.composites.add(result, lanes)
