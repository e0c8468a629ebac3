"""What the ways to split a reduction share: partial results that start at an identity, and are merged at the end."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import isfinite

from xdsl.dialects import arith, memref
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.reductions import combining_kinds
from mlirnb.dialects import linalg
from mlirnb.dialects.arith import flags_of
from mlirnb.dialects.common.combining import identity_of
from mlirnb.dialects.linalg import Structured
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import element_of, is_memref, is_tensor, rank_of
from mlirnb.passes.building import Builder, Size, Term
from mlirnb.passes.structured.ordering import drop_overflow_flags, prepare_to_reorder
from mlirnb.rewrite import NoMatch, Rewriter


@dataclass
class SplitReduction:
    fills: list[Operation]
    """For each output, what sets its partial results to the identity."""
    op: Operation
    """What updates the partial results."""
    merges: list[Operation]
    """For each output, what combines them."""
    loops: list[Operation] = field(default_factory=list)
    """From the outermost."""


def combining_kind(structured: Structured, output: int) -> str:
    """The arith op, such as `addf`, by which an output takes in its terms. Raises `NoMatch` if there is none."""
    kinds = combining_kinds(structured, output)
    if not kinds or len(kinds) > 1:
        name = name_of(structured.outputs[output])
        raise NoMatch(f"{name} is not updated by one op that commutes, such as a sum or a maximum")
    return kinds.pop()


def allow_identities(structured: Structured, identities: Iterable[float], rewriter: Rewriter) -> None:
    """The identity of a maximum is an infinity or a NaN, so the body may no longer promise that it sees none."""
    if all(map(isfinite, identities)):
        return
    for op in structured.body.ops:
        if flags_of(op) & {"nnan", "ninf"}:
            op.properties["fastmath"] = arith.FastMathFlagsAttr("none")
            rewriter.notify_op_modified(op)


def prepare_to_split(structured: Structured, loops: Sequence[int], rewriter: Rewriter) -> list[str]:
    """Raises `NoMatch` unless the terms of these loops may be taken in any order. Gives each output's combining op."""
    for loop in loops:
        if any(loop in map_.used_dims() for map_ in structured.maps[len(structured.inputs) :]):
            raise NoMatch(f"d{loop} indexes an output, so it is no reduction")
    kinds = [combining_kind(structured, output) for output in range(len(structured.outputs))]
    prepare_to_reorder(structured, [*loops, *range(len(structured.iterators))], rewriter)
    drop_overflow_flags(structured, rewriter)
    allow_identities(structured, map(identity_of, kinds, structured.outputs), rewriter)
    return kinds


def fill_with_identity(b: Builder, output: SSAValue, sizes: Sequence[Size], kind: str) -> Operation:
    """A `linalg.fill` of a new tensor, or of a new buffer if `output` is one."""
    element = element_of(output)
    room = b.empty(sizes, element) if is_tensor(output) else b.allocate(sizes, element, "partial")
    identity = b.constant(identity_of(kind, element), element)
    return b.insert(linalg.named_op("linalg.fill", [identity.value], [room], {}), "partial")


def filled_by(fill: Operation) -> SSAValue:
    return fill.results[0] if fill.results else fill.operands[-1]


def combined(kind: str, part: Term, total: Term) -> Term:
    return total.apply(op_type(f"arith.{kind}"), part, total)


def merge(b: Builder, partial: SSAValue, output: SSAValue, kind: str) -> Operation:
    """A `linalg.reduce` over the last dimensions of `partial`, those that `output` lacks."""
    extra = list(range(rank_of(output), rank_of(partial)))
    body = b.region([element_of(output)] * 2, ["part", "total"], lambda *pair: combined(kind, *pair))
    op = linalg.ReduceOp.create(
        operands=[partial, output],
        result_types=[output.type] if is_tensor(output) else [],
        properties={"dimensions": integer_array(extra)},
        regions=[body],
    )
    b.insert(op, "merged")
    if is_memref(partial):
        b.insert(memref.DeallocOp.get(partial))
    return op
