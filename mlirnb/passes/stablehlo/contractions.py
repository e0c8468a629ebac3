"""Sums of products. Each op only has to say its subscripts, such as `["m", "k"], ["k", "n"] -> ["m", "n"]`."""

import re
from collections.abc import Sequence
from math import prod
from typing import Any

from xdsl.dialects.builtin import f64, i1
from xdsl.ir import Attribute, SSAValue

from mlirnb.dialects import stablehlo
from mlirnb.dialects.linalg.named import CONTRACTIONS
from mlirnb.dialects.stablehlo.rules.products import EINSUM
from mlirnb.ir.labels import name_of
from mlirnb.ir.types import DYNAMIC, bit_width, element_of, is_float, rank_of, shape_of
from mlirnb.passes.building import Size, Term
from mlirnb.passes.building.elements import computing_type, signless
from mlirnb.passes.stablehlo.formulas import converted
from mlirnb.passes.stablehlo.lowering import SIGNLESS, Lowering, reads_unsigned, typed_like
from mlirnb.passes.structured.generics import only_user
from mlirnb.rewrite import NoMatch, Rewriter, pattern
from mlirnb.rewrite.conversion_rewriter import OpAdaptor

LONGEST_F32_SUM = 2**14

Subscripts = Sequence[Sequence[str]]
"""Of the two factors and the result."""


def _spelling(subscripts: str) -> str:
    """The same for any names of the loops."""
    numbers: dict[str, int] = {}
    numbered = re.sub(
        r"[A-Za-z]\w*", lambda loop: f"d{numbers.setdefault(loop[0], len(numbers))}", subscripts
    )
    return numbered.replace(" ", "")


NAMED_OPS = {_spelling(subscripts): name for name, (_, subscripts) in CONTRACTIONS.items() if subscripts}


def named_op_for(subscripts: Subscripts) -> str | None:
    """The named linalg op that has these subscripts, if there is one. A window is written `y+h`."""
    return NAMED_OPS.get(_spelling(",".join(map(" ".join, subscripts))))


def as_text(subscripts: Subscripts) -> str:
    """As the builder reads them: `(m, k), (k, n) -> (m, n)`."""
    *inputs, output = (f"({', '.join(operand)})" for operand in subscripts)
    return f"{', '.join(inputs)} -> {output}"


def converted_tensor(b: Lowering, value: SSAValue, old: Attribute, new: Attribute) -> SSAValue:
    """`old` and `new` are element types with their signs."""
    if signless(old) == signless(new):
        return value
    return b.elementwise(lambda x: converted(typed_like(x, old), new), value)


def type_of_sum(element: Attribute, lengths: Sequence[int]) -> Attribute:
    """What floats are added up in, over loops of these lengths.

    One term after another, a sum of ones stops at 256 in bf16, and in f32 it drifts long before it stops at 2**24.
    """
    return f64 if DYNAMIC in lengths or prod(lengths) > LONGEST_F32_SUM else computing_type(element)


def _accumulator(op: stablehlo.HloOp) -> Attribute:
    """At least f32, and as wide as any of the factors, for floats. A product of two vectors is a sum like any."""
    if not is_float(op.result):
        return element_of(op.result)
    widest = max((element_of(x) for x in (op.result, *op.operands[:2]) if is_float(x)), key=bit_width)
    return type_of_sum(widest, () if rank_of(op.result) else shape_of(op.operands[0]))


def _factor(b: Lowering, value: SSAValue, original: SSAValue, wide: Attribute) -> SSAValue:
    """linalg widens floats and signed integers by itself."""
    widens = is_float(value) == is_float(wide) and bit_width(value) < bit_width(wide)
    return (
        value
        if widens and not reads_unsigned(original)
        else converted_tensor(b, value, element_of(original), wide)
    )


def contract(
    b: Lowering,
    factors: Sequence[SSAValue],
    sizes: Sequence[Size],
    subscripts: Subscripts,
    name: str | None,
    **properties: Attribute,
) -> SSAValue:
    """The sums of products of the op's `factors`, by the named op if there is one, in the type of the op's result."""
    wide = _accumulator(b.op)
    factors = [_factor(b, new, old, wide) for new, old in zip(factors, b.op.operands)]
    zeros = b.filled(sizes, b.constant(0, signless(wide)))

    def add_product(x: Term, y: Term, total: Term) -> Term:
        return total | (x & y) if total.type == i1 else total + x.to(total.type) * y.to(total.type)

    if name:
        sums = b.named(name, factors, zeros, **properties)
    else:
        sums = b.generic(as_text(subscripts), factors, zeros, add_product)
    return converted_tensor(b, sums, wide, element_of(b.op.result))


def _product(b: Lowering, adaptor: OpAdaptor, subscripts: Subscripts) -> SSAValue:
    factors = [adaptor.lhs, adaptor.rhs]
    places = {loop: (factors[i], d) for i in (1, 0) for d, loop in enumerate(subscripts[i])}
    sizes = [b.size(*places[loop]) for loop in subscripts[-1]]
    return contract(b, factors, sizes, subscripts, named_op_for(subscripts))


def _subscripts_of(op: stablehlo.DotGeneralOp) -> list[list[str]]:
    numbers = op.setting("dot_dimension_numbers")
    left, right = [f"m{d}" for d in range(rank_of(op.lhs))], [f"n{d}" for d in range(rank_of(op.rhs))]
    for i, j in zip(numbers.lhs_batching_dimensions, numbers.rhs_batching_dimensions):
        left[i] = right[j] = f"b{i}"
    for i, j in zip(numbers.lhs_contracting_dimensions, numbers.rhs_contracting_dimensions):
        left[i] = right[j] = f"k{i}"
    batch = [left[i] for i in numbers.lhs_batching_dimensions]
    return [left, right, batch + [loop for loop in left + right if loop[0] in "mn"]]


@pattern
def dot_general_to_linalg(op: stablehlo.DotGeneralOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """Batching and contracting dimensions are loops that both factors share. Every other has a loop of its own.

    The result has the batch, then the left factor's own loops, then the right one's. It lacks the contracting loops,
    so those are summed over. Where linalg has a name for these subscripts, such as `matmul`, the op gets it.
    """
    b = Lowering(op, rewriter)
    b.finish(_product(b, adaptor, _subscripts_of(op)))


@pattern
def transposed_dot_to_linalg(op: stablehlo.DotGeneralOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """A `dot_general` has no say in the order of its result, so einsums and gradients transpose it afterwards.

    A linalg op writes in any order, and so does the work of both.
    """
    transpose: Any = only_user(op.result)
    if not isinstance(transpose, stablehlo.TransposeOp):
        raise NoMatch(f"{name_of(op.result)} is not used by just one transpose")
    b, (left, right, result) = Lowering(op, rewriter), _subscripts_of(op)
    product = _product(b, adaptor, [left, right, [result[d] for d in transpose.setting("permutation")]])
    rewriter.absorb(transpose)
    b.replace_op(transpose, b.cast(product, SIGNLESS.convert(transpose.result.type)))
    rewriter.erase(op)


@pattern
def dot_to_linalg(op: stablehlo.DotOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """The old form of a product, of vectors and matrices only."""
    rows, columns = ["m"] * (rank_of(op.lhs) - 1), ["n"] * (rank_of(op.rhs) - 1)
    b = Lowering(op, rewriter)
    b.finish(_product(b, adaptor, [[*rows, "k"], ["k", *columns], rows + columns]))


@pattern
def einsum_to_linalg(op: stablehlo.EinsumOp, adaptor: OpAdaptor, rewriter: Rewriter) -> None:
    """It spells its subscripts out."""
    spelt = EINSUM.fullmatch(op.setting("einsum_config").replace(" ", ""))
    if not spelt or [len(letters) for letters in spelt.groups()] != [
        *map(rank_of, (op.lhs, op.rhs, op.result))
    ]:
        raise NoMatch("its subscripts are not a letter for each dimension, as in ij,jk->ik")
    b = Lowering(op, rewriter)
    b.finish(_product(b, adaptor, [list(letters) for letters in spelt.groups()]))


PATTERNS = [transposed_dot_to_linalg, dot_general_to_linalg, dot_to_linalg, einsum_to_linalg]
