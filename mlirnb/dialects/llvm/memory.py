"""LLVM's instructions on memory."""

from collections.abc import Set
from typing import Any

from xdsl.dialects.builtin import i1, i32
from xdsl.ir import Attribute, Operation
from xdsl.traits import (
    EffectInstance,
    MemoryAllocEffect,
    MemoryEffect,
    MemoryReadEffect,
    MemoryWriteEffect,
    Pure,
)

from mlirnb.dialects.llvm.attributes import ATOMIC_OPERATIONS, ORDERINGS
from mlirnb.dialects.llvm.flags import flag_properties, flags_of
from mlirnb.dialects.llvm.layout import DYNAMIC_INDEX
from mlirnb.dialects.llvm.rows import ALIASING, lanes_of
from mlirnb.dialects.llvm.types import (
    is_array,
    is_compatible,
    is_llvm_float,
    is_pointer,
    is_signless,
    is_struct,
    lane_of,
    member_at,
    member_count,
    struct_of,
)
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, declare, verifies
from mlirnb.ir.declaring.assembly_format import Mixed, PropertyValue
from mlirnb.ir.declaring.properties import PROPERTY_TYPES
from mlirnb.ir.declaring.signature import derivation
from mlirnb.ir.integer_arrays import entries_of
from mlirnb.ir.rules import require
from mlirnb.ir.types import bit_width, is_vector


def ordering_of(op: Operation, name: str = "ordering") -> str:
    """Such as `not_atomic` or `acquire`."""
    code = op.properties[name].value.data if name in op.properties else 0  # pyright: ignore
    return next(word for word, own in ORDERINGS.items() if own == code)


def atomic_operation_of(op: Operation) -> str:
    """Of an `llvm.atomicrmw`, such as `add` or `and`."""
    return ATOMIC_OPERATIONS[op.properties["bin_op"].value.data].removeprefix("_")  # pyright: ignore


class ReadsUnlessOrdered(MemoryEffect):
    """A volatile or an atomic load is seen from outside, so it may be neither merged nor removed."""

    @classmethod
    def get_effects(cls, op: Operation) -> Set[EffectInstance] | None:
        is_plain = "volatile_" not in op.properties and ordering_of(op) == "not_atomic"
        return MemoryReadEffect.get_effects(op) if is_plain else None


class Atomic(Piece):
    """`atomic syncscope("agent") acquire`, of a load or a store."""

    spells = ("syncscope", "ordering")

    def read(self, parser: Any, state: OperationState) -> None:
        if parser.parse_optional_keyword("atomic"):
            if parser.parse_optional_keyword("syncscope"):
                with parser.in_parens():
                    PropertyValue(state.declaration, "syncscope").read(parser, state)
            PropertyValue(state.declaration, "ordering").read(parser, state)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        printer.print_string("atomic ")
        if (scope := adaptor.op.properties.get("syncscope")) is not None:
            with printer.delimited("syncscope(", ") "):
                printer.print_attribute(scope)
        PROPERTY_TYPES["ordering"].write(printer, adaptor.op.properties["ordering"])

    def is_present(self, adaptor: Adaptor) -> bool:
        return ordering_of(adaptor.op) != "not_atomic"


class NoWrapFlags(Piece):
    """`inbounds|nuw`. xDSL's class says `inbounds` by a property of its own."""

    spells = ("noWrapFlags", "inbounds")
    type = PROPERTY_TYPES["no_wrap_bits"]

    def starts(self, token: Any) -> bool:
        return self.type.starts(token)

    def read(self, parser: Any, state: OperationState) -> None:
        state.properties["noWrapFlags"] = self.type.read(parser)

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        self.type.write(printer, flag_properties(adaptor.op.name, flags_of(adaptor.op))["noWrapFlags"])

    def is_present(self, adaptor: Adaptor) -> bool:
        return bool(flags_of(adaptor.op))


@derivation
def with_flag(value: Attribute) -> Attribute:
    return struct_of([value, i1])


ALIGNED = "#alignment?:i64 #volatile_?:flag #syncscope?:string"
ACCESS = f"{ALIGNED} #nontemporal?:flag #invariantGroup?:flag #ordering:ordering=not_atomic {ALIASING}"
VOLATILE, SCOPE, GROUP = "|volatile#volatile_|", "|syncscope(#syncscope)|", "|invariant_group#invariantGroup|"

# fmt: off
declare("llvm.alloca", "size:llvm_int #elem_type:type #alignment?:i64 #inalloca?:flag -> res:llvm_ptr",
        "|inalloca#inalloca| %size x #elem_type {} : !!", [MemoryAllocEffect])
declare("llvm.getelementptr", """base:llvm_ptrs indices*:llvm_ints #rawConstantIndices:i32s #elem_type:type
        #noWrapFlags:no_wrap_bits #inbounds?:flag -> res:llvm_ptrs""",
        "|$flags| %base[$indices] {} : !!, #elem_type", [Pure],
        pieces={"flags": NoWrapFlags(), "indices": Mixed("indices", "rawConstantIndices", i32, DYNAMIC_INDEX)})
declare("llvm.load", f"addr:llvm_ptr {ACCESS} #invariant?:flag #dereferenceable?:dereferenceable -> res:llvm",
        f"{VOLATILE} %addr $atomic |invariant#invariant| {GROUP} |dereferenceable#dereferenceable| {{}} "
        ": !addr -> !res", [ReadsUnlessOrdered], pieces={"atomic": Atomic()})
declare("llvm.store", f"value:llvm addr:llvm_ptr {ACCESS}",
        f"{VOLATILE} %value, %addr $atomic {GROUP} {{}} : !value, !addr", [MemoryWriteEffect],
        pieces={"atomic": Atomic()})
declare("llvm.atomicrmw", f"""addr:llvm_ptr value:llvm_plain #bin_op:atomic_operation #ordering:ordering {ALIGNED}
        {ALIASING} -> res=value""", f"{VOLATILE} #bin_op %addr, %value {SCOPE} #ordering {{}} : !addr, !value")
declare("llvm.cmpxchg", f"""addr:llvm_ptr expected=value value:llvm_plain #success_ordering:ordering
        #failure_ordering:ordering #weak?:flag {ALIGNED} {ALIASING} -> res=with_flag(value)""",
        f"|weak#weak| {VOLATILE} %addr, %expected, %value {SCOPE} #success_ordering #failure_ordering {{}} "
        ": !addr, !value")
declare("llvm.fence", "#ordering:ordering #syncscope?:string", f"{SCOPE} #ordering {{}}")
declare("llvm.va_arg", "arguments:llvm_ptr -> res:llvm", "%arguments {} : !!")
# fmt: on

UNORDERED = ("not_atomic", "unordered")
FORBIDDEN_ORDERINGS = {
    "llvm.load": {"ordering": ("release", "acq_rel")},
    "llvm.store": {"ordering": ("acquire", "acq_rel")},
    "llvm.atomicrmw": {"ordering": UNORDERED},
    "llvm.cmpxchg": {"success_ordering": UNORDERED, "failure_ordering": (*UNORDERED, "release", "acq_rel")},
    "llvm.fence": {"ordering": (*UNORDERED, "monotonic")},
}


@verifies(*FORBIDDEN_ORDERINGS)
def _has_an_ordering_that_fits(op: Operation) -> None:
    for name, forbidden in FORBIDDEN_ORDERINGS[op.name].items():
        require(ordering_of(op, name) not in forbidden, "its {} cannot be {}", name, ordering_of(op, name))


@verifies("llvm.load", "llvm.store")
def _is_atomic_or_plain(op: Operation) -> None:
    if ordering_of(op) == "not_atomic":
        require("syncscope" not in op.properties, "only an atomic access has a syncscope")
    else:
        require("alignment" in op.properties, "an atomic access needs an alignment")
        type_ = (op.results or op.operands)[0].type
        is_scalar = is_signless(type_) or is_llvm_float(type_) or is_pointer(type_)
        require(
            is_scalar and bit_width(type_) in (8, 16, 32, 64, 128), "no access to a {} can be atomic", type_
        )
    if "dereferenceable" in op.properties:
        require(is_pointer(op.results[0]), "only a pointer can be dereferenceable")


@verifies("llvm.alloca", "llvm.getelementptr")
def _has_elements_that_llvm_has(op: Operation) -> None:
    element = op.properties["elem_type"]
    require(is_compatible(element), "its elements must be of a type that LLVM has, not {}", element)


@verifies("llvm.atomicrmw")
def _operates_on_its_type(op: Operation) -> None:
    operation, type_ = atomic_operation_of(op), op.operands[1].type
    if operation.startswith("f"):
        require(is_llvm_float(lane_of(type_)), "{} takes floats, not {}", operation, type_)
    else:
        fits = not is_vector(type_) if operation == "xchg" else is_signless(type_)
        require(fits, "{} cannot take a {}", operation, type_)


@verifies("llvm.cmpxchg")
def _compares_bits(op: Operation) -> None:
    type_ = op.operands[1].type
    require(is_signless(type_) or is_pointer(type_), "it exchanges an integer or a pointer, not {}", type_)


@verifies("llvm.getelementptr")
def _follows_its_type(op: Any) -> None:
    steps = entries_of(op.properties["rawConstantIndices"])
    require(steps.count(DYNAMIC_INDEX) == len(op.operands) - 1, "it needs one operand for each dynamic index")
    reached = op.properties["elem_type"]
    for step in steps[1:]:
        if is_struct(reached):
            require(step != DYNAMIC_INDEX, "an index into the struct {} must be a constant", reached)
            require(0 <= step < member_count(reached), "{} has no member {}", reached, step)
        else:
            require(
                is_array(reached) or is_vector(reached),
                "an index goes into {}, which has no members",
                reached,
            )
        reached = lane_of(reached) if is_vector(reached) else member_at(reached, step)
    shapes = {lanes_of(type_) for type_ in op.operand_types} - {()} or {()}
    require(shapes == {lanes_of(op.results[0].type)}, "its result and its vectors must have the same shape")
