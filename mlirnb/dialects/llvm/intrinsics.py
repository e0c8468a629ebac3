"""LLVM's intrinsics on numbers and on memory, and those that only tell it something."""

from typing import Any

from xdsl.dialects.builtin import i1
from xdsl.ir import Attribute, Operation
from xdsl.traits import MemoryWriteEffect, Pure

from mlirnb.dialects.llvm.arithmetic import changes_width
from mlirnb.dialects.llvm.pieces import BUNDLES, Bundles, has_a_tag_for_each_bundle
from mlirnb.dialects.llvm.rows import ANNOTATED, FAST, declare_generic, keeps_lanes, lanes_of
from mlirnb.dialects.llvm.types import is_signless, is_struct, lane_of, struct_of
from mlirnb.ir.declaring import Adaptor, OperationState, Piece, declare, verifies
from mlirnb.ir.declaring.clauses import clauses_for, read_clauses
from mlirnb.ir.declaring.properties import PROPERTY_TYPES
from mlirnb.ir.declaring.signature import derivation
from mlirnb.ir.rules import require
from mlirnb.ir.types import bit_width, with_element


def intr(names: str) -> str:
    """`"fabs sqrt"` as `declare` wants it."""
    return "llvm." + " ".join(f"intr.{name}" for name in names.split())


def each(names: str) -> list[str]:
    return [f"llvm.intr.{name}" for name in names.split()]


@derivation
def with_flags(value: Attribute) -> Attribute:
    return struct_of([value, with_element(value, i1)])


@derivation
def twice(value: Attribute) -> Attribute:
    return struct_of([value, value])


class FailureKind(Piece):
    """`<{failureKind = 3 : i8}>`, which MLIR 24 writes as `failureKind = 3`."""

    spells = ("failureKind",)

    def read(self, parser: Any, state: OperationState) -> None:
        state.properties |= parser.parse_optional_properties_dict()
        state.properties |= read_clauses(parser, clauses_for({"failureKind": PROPERTY_TYPES["i8"]}))

    def write(self, printer: Any, adaptor: Adaptor) -> None:
        with printer.in_angle_brackets():
            printer.print_attr_dict(adaptor.op.properties)


ONE, TWO, THREE = "(%a) {} : !!", "(%a, %b) {} : !!", "(%a, %b, %c) {} : !!"
OF_ONE_FLOAT = """fabs sqrt exp exp2 exp10 log log2 log10 sin cos tan asin acos atan sinh cosh tanh ceil floor trunc
    round roundeven rint nearbyint"""
CONSTRAINED = "experimental.constrained"
ROUNDS, RAISES = "#roundingmode:llvm_rounding", "#fpExceptionBehavior:exceptions"
ROUNDS_TEXT = "%a #roundingmode #fpExceptionBehavior {} : !a to !res"
MOVES = f"#isVolatile:bool {ANNOTATED}"
DESCRIBES = "#varInfo:di_local_variable #locationExpr:di_expression"

# fmt: off
declare(intr(OF_ONE_FLOAT), f"a=res {FAST} -> res:llvm_floats", ONE, [Pure])
declare(intr("pow atan2 copysign maxnum minnum maximum minimum"), f"a=res b=res {FAST} -> res:llvm_floats", TWO, [Pure])
declare(intr("fma fmuladd"), f"a=res b=res c=res {FAST} -> res:llvm_floats", THREE, [Pure])
declare(intr("powi ldexp"), f"a=res b:llvm_int {FAST} -> res:llvm_floats", TWO, [Pure])
declare(intr("sincos"), f"a:llvm_floats {FAST} -> res=twice(a)", ONE, [Pure])
declare(intr("frexp"), f"a:llvm_floats {FAST} -> res:llvm_aggregate", ONE, [Pure])
declare(intr("lrint llrint lround llround"), "a:llvm_floats -> res:llvm_ints", ONE, [Pure])
declare_generic(intr("is.fpclass"), "a:llvm_floats #bit:i32 -> res=bools(a)", [Pure])
declare(intr(f"{CONSTRAINED}.fptrunc"), f"a:llvm_floats {ROUNDS} {RAISES} -> res:llvm_floats", ROUNDS_TEXT, [Pure])
declare(intr(f"{CONSTRAINED}.sitofp {CONSTRAINED}.uitofp"), f"a:llvm_ints {ROUNDS} {RAISES} -> res:llvm_floats",
        ROUNDS_TEXT, [Pure])
declare(intr(f"{CONSTRAINED}.fpext"), f"a:llvm_floats {RAISES} -> res:llvm_floats",
        "%a #fpExceptionBehavior {} : !a to !res", [Pure])

declare(intr("ctpop bitreverse bswap"), "a=res -> res:llvm_ints", ONE, [Pure])
declare(intr("smax smin umax umin sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat"),
        "a=res b=res -> res:llvm_ints", TWO, [Pure])
declare(intr("fshl fshr"), "a=res b=res c=res -> res:llvm_ints", THREE, [Pure])
declare(intr("scmp ucmp"), "a:llvm_ints b=a -> res:llvm_ints", TWO, [Pure])
declare_generic(intr("abs"), "a=res #is_int_min_poison:bool -> res:llvm_ints", [Pure])
declare_generic(intr("ctlz cttz"), "a=res #is_zero_poison:bool -> res:llvm_ints", [Pure])
declare_generic(intr(" ".join(f"{sign}{name}.with.overflow" for sign in "su" for name in ("add", "sub", "mul"))),
                "a:llvm_ints b=a -> res=with_flags(a)", [Pure])

declare_generic(intr("memcpy memmove"), f"target:llvm_ptr source:llvm_ptr size:llvm_int {MOVES}")
declare_generic(intr("memcpy.inline"), f"target:llvm_ptr source:llvm_ptr #len:any {MOVES}")
declare_generic(intr("memset"), f"target:llvm_ptr value:llvm_i8 size:llvm_int {MOVES}", [MemoryWriteEffect])
declare_generic(intr("memset.inline"), f"target:llvm_ptr value:llvm_i8 #len:any {MOVES}", [MemoryWriteEffect])
declare_generic(intr("prefetch"), "addr:llvm_ptr #rw:i32 #hint:i32 #cache:i32")
declare_generic(intr("threadlocal.address"), "addr=res -> res:llvm_ptr", [Pure])
declare(intr("ptrmask"), "addr=res mask:llvm_ints -> res:llvm_ptrs", "%addr, %mask {} : !!", [Pure])
declare(intr("stacksave"), "-> res:llvm_ptr", "{} : !res")
declare(intr("stackrestore lifetime.start lifetime.end vastart vaend"), "addr:llvm_ptr", "%addr {} : !addr")
declare(intr("vacopy"), "target:llvm_ptr source:llvm_ptr", "%source to %target {} : !target, !source")
declare(intr("invariant.start"), "addr:llvm_ptr #size:i64 -> res:default_ptr", "#size, %addr {} : !addr")
declare(intr("invariant.end"), "start:default_ptr addr:llvm_ptr #size:i64", "%start, #size, %addr {} : !addr")
declare(intr("launder.invariant.group strip.invariant.group"), "addr=res -> res:llvm_ptr", "%addr {} : !res")

declare(intr("assume"), f"cond:i1 {BUNDLES}", "%cond $bundles : !cond {}", pieces={"bundles": Bundles()})
declare(intr("expect"), "a=res expected=res -> res:llvm_int", "%a, %expected {} : !res", [Pure])
declare(intr("expect.with.probability"), "a=res expected=res #prob:probability -> res:llvm_int",
        "%a, %expected, #prob {} : !res", [Pure])
declare_generic(intr("is.constant"), "a:llvm -> res:i1", [Pure])
declare(intr("ssa.copy"), "a=res -> res:llvm", "%a {} : !res", [Pure])
declare(intr("trap debugtrap"), "", "{}")
declare(intr("ubsantrap"), "#failureKind:i8", "$kind {}", pieces={"kind": FailureKind()})
declare(intr("experimental.noalias.scope.decl"), "#scope:alias_scope", "#scope {}")
declare(intr("dbg.value"), f"value:llvm {DESCRIBES}", "#varInfo |#locationExpr| = %value : !value {}")
declare(intr("dbg.declare"), f"addr:llvm_ptr {DESCRIBES}", "#varInfo |#locationExpr| = %addr : !addr {}")
declare(intr("dbg.label"), "#label:di_label", "#label {}")
# fmt: on

CONVERSIONS = " ".join(f"{CONSTRAINED}.{name}" for name in ("fptrunc", "fpext", "sitofp", "uitofp"))
verifies(*each(f"lrint llrint lround llround scmp ucmp {CONVERSIONS}"))(keeps_lanes)
verifies(*each(f"{CONSTRAINED}.fptrunc {CONSTRAINED}.fpext"))(changes_width)
verifies("llvm.intr.assume")(has_a_tag_for_each_bundle)


@verifies("llvm.intr.bswap")
def _swaps_whole_bytes(op: Operation) -> None:
    require(bit_width(op.results[0]) % 16 == 0, "{} must have an even number of bytes", op.results[0].type)


@verifies("llvm.intr.scmp", "llvm.intr.ucmp")
def _has_room_for_three_answers(op: Operation) -> None:
    require(bit_width(op.results[0]) > 1, "its result needs at least two bits")


@verifies("llvm.intr.frexp")
def _gives_a_fraction_and_an_exponent(op: Any) -> None:
    source, result = op.operands[0].type, op.results[0].type
    fraction, exponent = result.types if is_struct(result) and len(result.types) == 2 else (None, source)
    fits = fraction == source and is_signless(lane_of(exponent)) and lanes_of(exponent) == lanes_of(source)
    require(fits, "its result must be a struct of {} and as many integers", source)
