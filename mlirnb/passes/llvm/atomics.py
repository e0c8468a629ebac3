"""Updates of an element that no other thread may come between."""

from typing import Any

from xdsl.dialects import scf
from xdsl.dialects.builtin import IntegerAttr, IntegerType, i1, i64
from xdsl.ir import Block, Region
from xdsl.rewriter import InsertPoint

from mlirnb.dialects.common.combining import combining_op
from mlirnb.dialects.llvm.attributes import ATOMIC_OPERATIONS, ORDERINGS
from mlirnb.dialects.llvm.types import struct_of
from mlirnb.ir.declaring.properties import REDUCTIONS
from mlirnb.ir.types import bit_width, is_float, is_integer
from mlirnb.passes.building import Builder
from mlirnb.passes.llvm.arithmetic import INSTRUCTIONS
from mlirnb.passes.llvm.building import LLVMBuilder
from mlirnb.passes.llvm.descriptors import address_in
from mlirnb.passes.llvm.types import llvm_type
from mlirnb.rewrite import NoMatch, pattern
from mlirnb.rewrite.conversion_rewriter import ConversionRewriter

OPERATIONS: dict[str, str] = {
    **{"assign": "xchg", "addi": "add", "andi": "_and", "ori": "_or", "xori": "_xor", "addf": "fadd"},
    **{"maxs": "max", "mins": "min", "maxu": "umax", "minu": "umin"},
    **{"maxnumf": "fmax", "minnumf": "fmin", "maximumf": "fmaximum", "minimumf": "fminimum"},
}
"""What `llvm.atomicrmw` calls each kind that it has."""
ACQUIRE_RELEASE, MONOTONIC = (IntegerAttr(ORDERINGS[name], i64) for name in ("acq_rel", "monotonic"))


def _kind_of(op: Any) -> str | None:
    """`None` if a region says what it does. Raises `NoMatch` for an element that no instruction can exchange."""
    if not (is_float(op.result) or is_integer(op.result)) or bit_width(op.result) not in (8, 16, 32, 64):
        raise NoMatch(f"a processor cannot exchange a {op.result.type} at once")
    return None if op.regions else REDUCTIONS[op.kind.value.data]


@pattern(on=["memref.atomic_rmw"])
def lower_atomic_update(op: Any, rewriter: ConversionRewriter) -> None:
    """One instruction loads, combines and stores, and no other thread comes between."""
    if (kind := _kind_of(op)) not in OPERATIONS:
        raise NoMatch(f"LLVM has no atomic {kind}")
    b, operation = (
        LLVMBuilder(op, rewriter),
        IntegerAttr(list[str](ATOMIC_OPERATIONS).index(OPERATIONS[kind]), i64),
    )
    value = b.converted(op.operands[0])
    b.finish(
        b.emit("atomicrmw", address_in(b), value, to=value.type, ordering=ACQUIRE_RELEASE, bin_op=operation)
    )


@pattern(on=["memref.atomic_rmw", "memref.generic_atomic_rmw"])
def update_until_undisturbed(op: Any, rewriter: ConversionRewriter) -> None:
    """Compute the new element, and store it only if the old one is still there. If not, go again with what is."""
    if (kind := _kind_of(op)) in OPERATIONS:
        raise NoMatch(f"LLVM has an atomic {kind}")
    b, element, bits = LLVMBuilder(op, rewriter), llvm_type(op.result), IntegerType(bit_width(op.result))
    address, term = address_in(b), b.converted(op.operands[0])
    attempt, again = Block(arg_types=[bits]), Block(arg_types=[bits])
    again.add_op(scf.YieldOp(*again.args))
    loop = b.insert(scf.WhileOp([b.emit("load", address, to=bits)], [bits], Region(attempt), Region(again)))
    b.move_to(InsertPoint.at_end(attempt), op)
    old = b.emit("bitcast", attempt.args[0], to=element)
    if kind is None:
        (new,) = Builder(rewriter).inline(op.regions[0], old)
    else:
        new = b.emit(INSTRUCTIONS[f"arith.{combining_op(kind, old)}"], old, term)
    orderings = {"success_ordering": ACQUIRE_RELEASE, "failure_ordering": MONOTONIC}
    operands = address, attempt.args[0], b.emit("bitcast", new, to=bits)
    outcome = b.emit("cmpxchg", *operands, to=struct_of([bits, i1]), **orderings)
    b.insert(scf.ConditionOp(b.emit("xor", b.member(outcome, [1]), 1), b.member(outcome, [0])))
    b.move_to(InsertPoint.before(op), op)
    b.finish(b.emit("bitcast", loop.results[0], to=element))
