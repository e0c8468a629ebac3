"""Unrolling vectors: a processor's have one dimension, so an op on several rows becomes an op for each.

It starts at a write, which asks for the rows of its vector. Each op before it then makes just the parts that are asked
for, and asks for those of its operands in turn.
"""

from collections.abc import Callable, Sequence
from math import prod

import numpy as np
from xdsl.dialects import arith, scf, vector
from xdsl.ir import Operation, SSAValue
from xdsl.ir.affine import AffineExpr

from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.labels import name_of
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import is_tensor, is_vector, rank_of, shape_of
from mlirnb.passes.loops.carrying import carry_instead
from mlirnb.passes.structured.slices import erase_if_unused
from mlirnb.passes.vectors.building import Position, VectorBuilder, shaped_like, static_position
from mlirnb.passes.vectors.transfers import plain_transfer
from mlirnb.rewrite import NoMatch, Rewriter, pattern

MOST_ROWS = 256


def rows_of(value: SSAValue) -> list[Position]:
    """Raises `NoMatch` if there are too many to write out."""
    if prod(shape_of(value)[:-1]) > MOST_ROWS:
        raise NoMatch(f"{name_of(value)} has more than {MOST_ROWS} rows, so tile it first")
    if any(flag.value.data for flag in value.type.scalable_dims):  # pyright: ignore
        raise NoMatch(f"{name_of(value)} is a scalable vector")
    return list(np.ndindex(*shape_of(value)[:-1]))


def has_rows(value: SSAValue) -> bool:
    return is_vector(value) and rank_of(value) > 1


def _extracts(value: SSAValue) -> dict[Operation, Position]:
    """The users that take a fixed row or element out of it."""
    users = (use.operation for use in value.uses if isinstance(use.operation, vector.ExtractOp))
    found = {user: static_position(user) for user in users}
    return {user: at for user, at in found.items() if at and len(at) >= rank_of(value) - 1}


def is_taken_apart(op: Operation) -> bool:
    """Whether it gives a vector, of which only rows or elements are used."""
    if len(op.results) != 1 or not is_vector(op.results[0]):
        return False
    return 0 < op.results[0].uses.get_length() == len(_extracts(op.results[0]))


def _replace_by_parts(b: VectorBuilder, op: Operation, make: Callable[[Position], SSAValue]) -> None:
    extracts, operands = _extracts(op.results[0]), list(op.operands)
    parts = {position: make(position) for position in sorted(set(extracts.values()))}
    for user, position in extracts.items():
        b.rewriter.replace_with(user, parts[position])
    b.rewriter.erase(op)
    erase_if_unused(b.rewriter, *operands)


def from_rows(b: VectorBuilder, value: SSAValue, rows: dict[Position, SSAValue]) -> SSAValue | None:
    """Gives each user of `value` that wants a row that row, and for the others puts the rows together."""
    for user, position in _extracts(value).items():
        if position in rows:
            b.rewriter.replace_with(user, rows[position])
    return b.assembled(rows, value.type) if value.first_use else None


def replace_by_rows(b: VectorBuilder, op: Operation, rows: dict[Position, SSAValue]) -> None:
    operands, whole = list(op.operands), from_rows(b, op.results[0], rows)
    b.rewriter.replace(op, (), [whole])
    erase_if_unused(b.rewriter, *operands)


def _require_taken_apart(op: Operation) -> None:
    if not is_taken_apart(op):
        raise NoMatch("it gives no vector of which only rows or elements are used")


@pattern
def unroll_elementwise(op: Operation, rewriter: Rewriter) -> None:
    """Each row of the result needs only the same row of each operand."""
    if not is_elementwise(op):
        raise NoMatch("it is not an elementwise op")
    _require_taken_apart(op)
    b, result = VectorBuilder(rewriter), op.results[0]

    def make(position: Position) -> SSAValue:
        operands = [b.part(x, position) if is_vector(x) else x for x in op.operands]
        type_ = shaped_like(result, shape_of(result)[len(position) :])
        if isinstance(op, vector.FMAOp) and not is_vector(type_):
            return b.emit(op_type("math.fma"), *operands, result=type_).value
        return b.insert(op.create(operands=operands, result_types=[type_], properties=op.properties)).results[
            0
        ]

    _replace_by_parts(b, op, make)


def is_elementwise(op: Operation) -> bool:
    return op.name.startswith(("arith.", "math.", "vector.fma")) and not isinstance(op, arith.ConstantOp)


def _start_of(b: VectorBuilder, op: Operation, along: Sequence[int], position: Position) -> list[AffineExpr]:
    shifts = dict(zip(along, position))
    return [b.expression(index) + shifts.get(d, 0) for d, index in enumerate(adaptor_of(op)["indices"])]


def _mask_of(b: VectorBuilder, mask: SSAValue | None, position: Position) -> SSAValue | bool:
    """For one row or element: `True` if all of it takes part, and `False` if none."""
    sizes = b.mask_sizes(mask) if mask else None
    if mask is None or sizes is None:
        return mask is None or b.part(mask, position)
    leading, last = sizes[: len(position)], sizes[len(position) :]
    if any(isinstance(size, Constant) and at >= size.value for at, size in zip(position, leading)):
        return False
    for at, size in zip(position, leading):
        if not isinstance(size, Constant):
            if not last:
                return b.part(mask, position)
            last = [b.expression((b.evaluate(size) > at).select(b.term(b.evaluate(last[0])), 0))]
    return (b.mask(last, shape_of(mask)[-1:]) if last else None) or True


@pattern(on=["vector.transfer_read"])
def unroll_read(op: Operation, rewriter: Rewriter) -> None:
    """Read each row by itself. Where single elements are wanted, as for a broadcast, load just those."""
    _require_taken_apart(op)
    b, adaptor, shape = VectorBuilder(rewriter), adaptor_of(op), shape_of(op.results[0])
    (along, mask), (base,), (padding,) = plain_transfer(op), adaptor["base"], adaptor["padding"]
    sizes = b.mask_sizes(mask) if mask else []
    is_known = sizes is not None and all(isinstance(size, Constant) for size in sizes)
    if not is_known and len(shape) == 1:
        raise NoMatch("its mask decides which elements may be loaded")

    def make(position: Position) -> SSAValue:
        if len(position) == len(shape) and not is_known:
            return b.part(make(position[:-1]), position[-1:])
        own, lanes = _mask_of(b, mask, position), shape[len(position) :]
        if own is False:
            return b.broadcast(padding, lanes)
        start = _start_of(b, op, along, position)
        return b.read(base, start, along[len(position) :], lanes, None if own is True else own, padding)

    _replace_by_parts(b, op, make)


@pattern(on=["vector.transfer_write"])
def unroll_write(op: Operation, rewriter: Rewriter) -> None:
    """Write each row by itself."""
    value, base = op.operands[:2]
    if not has_rows(value):
        raise NoMatch(f"{name_of(value)} is a single row")
    b, (along, mask), operands = VectorBuilder(rewriter), plain_transfer(op), list(op.operands)
    for position in rows_of(value):
        if (own := _mask_of(b, mask, position)) is not False:
            start = _start_of(b, op, along, position)
            base = b.write(b.part(value, position), base, start, along[-1:], None if own is True else own)
    rewriter.replace_with(op, *filter(is_tensor, [base]))
    erase_if_unused(rewriter, *operands)


@pattern
def unroll_carried_vector(op: scf.ForOp, rewriter: Rewriter) -> None:
    """Let the loop carry each row by itself, so that each can have registers of its own."""
    position = next((position for position, result in enumerate(op.results) if has_rows(result)), None)
    if position is None:
        raise NoMatch("it carries no vector of several rows")
    b, block, result = VectorBuilder(rewriter), op.body.block, op.results[position]
    *_, terminator = block.ops
    rows, argument, first = rows_of(result), block.args[1 + position], op.iter_args[position]
    initial, last = [b.part(first, row) for row in rows], terminator.operands[position]
    with b.before(terminator):
        yielded = [b.part(last, row) for row in rows]
    carried = [rewriter.insert_block_argument(block, len(block.args), x.type) for x in initial]
    for value in carried:
        value.name_hint = "row"
    rewriter.set_operand(terminator, position, first)
    with b.before(block.first_op):  # pyright: ignore
        rewriter.replace_all_uses_with(argument, b.assembled(dict(zip(rows, carried)), argument.type))
    results, totals = carry_instead(rewriter, op, [position], initial, yielded)
    results[position] = from_rows(b, result, dict(zip(rows, totals)))
    rewriter.replace(op, (), results)
    erase_if_unused(rewriter, first, last)


@pattern
def use_part_at_hand(op: vector.ExtractOp, rewriter: Rewriter) -> None:
    """The vector was put together from parts, or is a broadcast. So what is taken out of it is at hand."""
    b, position, source = VectorBuilder(rewriter), static_position(op), op.operands[0]
    part = b.part_at_hand(source, position) if position is not None and rank_of(source) else None
    if part is None:
        raise NoMatch(f"the op that makes {name_of(source)} does not have this part")
    rewriter.replace_with(op, part)
    erase_if_unused(rewriter, source)
