"""TOSA's broadcasting: a dimension of size 1 stretches to fit the other operands."""

from collections.abc import Sequence

from xdsl.ir import SSAValue
from xdsl.ir.affine import AffineExpr, AffineMap

from mlirnb.ir.types import DYNAMIC, element_of, rank_of, shape_of
from mlirnb.passes.building import Builder, Size, Term


def broadcast_map(shape: Sequence[int], sizes: Sequence[Size]) -> AffineMap:
    """Reads a dimension that is stretched at 0, and any other at its loop's induction variable."""
    stretched = [own == 1 and not (isinstance(size, int) and size == 1) for own, size in zip(shape, sizes)]
    subscripts = (
        AffineExpr.constant(0) if flag else AffineExpr.dimension(d) for d, flag in enumerate(stretched)
    )
    return AffineMap(len(sizes), 0, tuple(subscripts))


def broadcast(b: Builder, operands: Sequence[SSAValue]) -> tuple[list[SSAValue], list[Size]]:
    """The result's sizes, and the operands with each dynamic dimension stretched to them."""
    current = {operand: operand for operand in operands}
    sizes: list[Size] = []
    for d in range(rank_of(operands[0])):
        dynamic = {operand: b.size(operand, d) for operand in current if shape_of(operand)[d] == DYNAMIC}
        static = {shape_of(operand)[d] for operand in current} - {1, DYNAMIC}
        candidates: list[Size] = [*static, *dynamic.values()] or [1]
        size, *others = candidates
        if not static:  # The first size that turns out not to be 1 decides.
            for other in others:
                size = (size == 1).select(other, size)
        sizes.append(size)
        if others:
            for operand, own in dynamic.items():
                current[operand] = stretch(b, current[operand], d, own, size)
    return [current[operand] for operand in operands], sizes


def stretch(b: Builder, operand: SSAValue, dimension: int, own: Term, size: Size) -> SSAValue:
    """`operand`, copied out to `size` if its `own` dynamic size turns out to be 1."""
    is_one = own == 1
    b.require(is_one | (own == size), f"the sizes of dimension {dimension} do not broadcast")

    def copy() -> SSAValue:
        sizes = [b.term(size) if d == dimension else b.size(operand, d) for d in range(rank_of(operand))]
        shape = [1 if d == dimension else DYNAMIC for d in range(len(sizes))]
        return b.map([operand], sizes, element_of(operand), lambda x: x, [broadcast_map(shape, sizes)])

    return b.choose(is_one, copy, lambda: operand)
