"""`prepare-for-llvm`: what takes a loop or a branch, while those can still be written in scf."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import or_
from typing import Any

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import ModuleOp, i1
from xdsl.ir import Operation, SSAValue
from xdsl.rewriter import InsertPoint

from mlirnb.analysis.aliasing import FALLBACK, underlying
from mlirnb.analysis.snapshots import may_overlap
from mlirnb.dialects.llvm.types import POINTER
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.types import (
    DYNAMIC,
    bit_width,
    element_of,
    index,
    is_tensor,
    is_unranked,
)
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.llvm.atomics import update_until_undisturbed
from mlirnb.passes.llvm.building import create
from mlirnb.passes.llvm.conversion import with_llvm_types
from mlirnb.passes.llvm.descriptors import is_contiguous
from mlirnb.passes.llvm.overlap import dispatch_on_overlap
from mlirnb.rewrite import GreedyPass, NoMatch, Pattern, Rewriter, pattern, register


@pattern(on=["math.ipowi"])
def power_by_squaring(op: Operation, rewriter: Rewriter) -> None:
    """Square the base once for each bit of the exponent, and multiply by it where that bit is set.

    A negative exponent gives a fraction, which rounds to 0 unless the base is 1 or -1.
    """
    if is_tensor(op.results[0]):
        raise NoMatch("it works on a whole tensor: run lower-to-loops first")
    b = Builder(rewriter)
    base, exponent = map(b.term, op.operands)

    def next_bit(_: Term, power: Term, square: Term, bits: Term) -> list[Term]:
        rest = bits.apply(arith.ShRUIOp, bits, bits.like(1))
        return [((bits & 1) != 0).select(power * square, power), square * square, rest]

    power, *_ = map(b.term, b.loop(0, bit_width(base.type), 1, next_bit, [base.like(1), base, exponent]))
    b.replace_op(op, ((exponent < 0) & (base != 1) & (base != -1)).select(0, power))


def _copy_each_element(b: Builder, source: SSAValue, target: SSAValue) -> None:
    def copy_element(at: Sequence[Term]) -> list[SSAValue]:
        element = b.insert(memref.LoadOp.get(source, b.indices(at))).res
        b.insert(memref.StoreOp.get(element, target, b.indices(at)))
        return []

    b.loop_nest(b.sizes(source), copy_element, [])


@pattern
def copy_by_loops(op: memref.CopyOp, rewriter: Rewriter) -> None:
    """A buffer with gaps is copied element by element. That needs no library, and LLVM can optimize it.

    If the two may overlap, all is set aside first, so that no element is overwritten before it is read.
    """
    if all(map(is_contiguous, op.operands)) or any(map(is_unranked, op.operands)):
        raise NoMatch("neither buffer has gaps, or the number of loops is not known")
    b, (source, target) = Builder(rewriter), op.operands
    if may_overlap(underlying(source), underlying(target)):
        _copy_each_element(b, source, aside := b.allocate(b.sizes(source), element_of(source), "aside"))
        _copy_each_element(b, aside, target)
        b.insert(memref.DeallocOp.get(aside))
    else:
        _copy_each_element(b, source, target)
    rewriter.erase(op)


def _allocated(b: Builder, op: Operation, sizes: Sequence[Size]) -> SSAValue:
    """A new buffer for the op's result."""
    type_: Any = op.results[0].type
    dynamic = [b.term(size).value for size, static in zip(sizes, type_.get_shape()) if static == DYNAMIC]
    return b.insert(memref.AllocOp(dynamic, [], type_, op.properties.get("alignment")), "alloc").memref


@pattern(on=["bufferization.clone"])
def clone_to_copy(op: Operation, rewriter: Rewriter) -> None:
    """Allocate a buffer of the same sizes, and copy."""
    if any(map(is_unranked, (*op.operands, *op.results))):
        raise NoMatch("it is unranked, so the sizes to allocate are not known")
    b, (source,) = Builder(rewriter), op.operands
    b.insert(memref.CopyOp(source, fresh := _allocated(b, op, b.sizes(source))))
    b.replace_op(op, fresh)


@pattern(on=["memref.realloc"])
def realloc_to_copy(op: Operation, rewriter: Rewriter) -> None:
    """Allocate anew, copy as much as both buffers hold, and free the old one."""
    b, (old, *size) = Builder(rewriter), op.operands
    fresh = _allocated(b, op, list(map(b.term, size)) or [0])
    common = b.term(b.size(old, 0)).minimum(b.term(b.size(fresh, 0)))
    b.insert(memref.CopyOp(b.slice(old, [0], [common]), b.slice(fresh, [0], [common])))
    b.insert(memref.DeallocOp.get(old))
    b.replace_op(op, fresh)


@pattern(on=["bufferization.dealloc"])
def dealloc_by_address(op: Operation, rewriter: Rewriter) -> None:
    """Views of one allocation have the same aligned pointer. Free each that is owned once, unless it is retained."""
    b, adaptor = Builder(rewriter), adaptor_of(op)
    buffers, is_owned = adaptor["buffers"], list(map(b.term, adaptor["conditions"]))
    addresses, retained = (
        [b.emit(memref.ExtractAlignedPointerAsIndexOp, x, result=index) for x in adaptor[name]]
        for name in ("buffers", "retained")
    )

    def is_among_owned(address: Term, count: int) -> Term:
        matches = (owned & (other == address) for owned, other in zip(is_owned, addresses[:count]))
        return reduce(or_, matches, b.constant(0, i1))

    for number, (buffer, address) in enumerate(zip(buffers, addresses)):
        stays = reduce(or_, (address == other for other in retained), is_among_owned(address, number))
        b.when(is_owned[number] & ~stays, lambda buffer=buffer: b.insert(memref.DeallocOp.get(buffer)))  # pyright: ignore
    b.replace_op(op, *(is_among_owned(address, len(buffers)) for address in retained))


@pattern(on=["memref.alloca_scope"])
def scope_to_stack_marks(op: Operation, rewriter: Rewriter) -> None:
    """Note where the stack ends, run the body, and cut the stack back to there."""
    *_, end = (body := op.regions[0].block).ops
    (mark,), results = (
        rewriter.insert(create("intr.stacksave", [], [POINTER], {})).results,
        list(end.operands),
    )
    rewriter.erase(end)
    rewriter.inline_block(body, InsertPoint.before(op))
    rewriter.insert(create("intr.stackrestore", [mark], [], {}))
    rewriter.replace_with(op, *results)


@pattern(on=["transform.named_sequence", "transform.sequence"])
def erase_script(op: Operation, rewriter: Rewriter) -> None:
    """A transform script says how to compile the program, and is no part of it."""
    holder = op.parent_op()
    if not isinstance(holder, ModuleOp):
        raise NoMatch("it is part of another script")
    is_all_script = all(member.name.startswith("transform.") for member in holder.ops)
    if is_all_script and holder.parent is not None:
        return rewriter.erase(holder)
    for member in [member for member in holder.ops if member.name.startswith("transform.")]:
        rewriter.erase(member)
    return None


@register
class PrepareForLLVM(GreedyPass):
    """Spells out the ops whose lowering needs loops or branches, and erases transform scripts."""

    name = "prepare-for-llvm"

    def patterns(self) -> Sequence[Pattern]:
        return [
            power_by_squaring,
            copy_by_loops,
            clone_to_copy,
            realloc_to_copy,
            dealloc_by_address,
            scope_to_stack_marks,
            with_llvm_types(update_until_undisturbed),
            replace(dispatch_on_overlap, is_worth_trying=lambda op: FALLBACK in op.attributes),
            erase_script,
        ]
