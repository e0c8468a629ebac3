"""Emits vector ops: masks, transfers, broadcasts, and the rows and elements of a vector."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from xdsl.dialects import memref, tensor, ub, vector
from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr, BoolAttr, i1
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.ir.affine import AffineExpr, AffineMap

from mlirnb.dialects.linalg.structured import projection
from mlirnb.dialects.vector.ops import IteratorKind
from mlirnb.ir.affine_expressions import Constant
from mlirnb.ir.declaring import DECLARATIONS
from mlirnb.ir.elements import integers
from mlirnb.ir.integer_arrays import integer_array
from mlirnb.ir.registry import op_type
from mlirnb.ir.types import element_of, is_memref, is_tensor, is_vector, rank_of, shape_of, vector_of
from mlirnb.passes.building.indices import IndexBuilder
from mlirnb.passes.building.matching import uniform_number
from mlirnb.rewrite import Rewriter

Position = tuple[int, ...]
"""The leading indices of a part of a vector: all but one for a row, and all for an element."""


def shaped_like(typed: SSAValue | Attribute, shape: Sequence[int]) -> Attribute:
    """A vector of its elements, or with no shape just one."""
    return vector_of(element_of(typed), tuple(shape)) if shape else element_of(typed)


def is_poison(value: SSAValue) -> bool:
    return isinstance(value.owner, ub.PoisonOp)


def is_masked(op: Operation) -> bool:
    holder = op.parent_op()
    return holder is not None and holder.name == "vector.mask"


def contraction(*operands: tuple[SSAValue, Sequence[int]]) -> Operation:
    """Of two factors and a total, each with the loops that it runs along. It sums over those that the total lacks."""
    loops, (total, kept) = sorted({loop for _, own in operands for loop in own}), operands[-1]
    maps = (projection(len(loops), list(map(loops.index, own))) for _, own in operands)
    properties = {
        "indexing_maps": ArrayAttr(map(AffineMapAttr, maps)),
        "iterator_types": ArrayAttr(IteratorKind("parallel" if d in kept else "reduction") for d in loops),
    }
    return DECLARATIONS["vector.contract"].create(
        [[value] for value, _ in operands], [total.type], properties
    )


class VectorBuilder(IndexBuilder):
    def __init__(self, rewriter: Rewriter) -> None:
        super().__init__(rewriter)
        self._undefined: dict[Attribute, SSAValue] = {}

    def poison(self, type_: Attribute) -> SSAValue:
        """For lanes whose value is never used."""
        if type_ not in self._undefined:
            op = ub.PoisonOp.create(result_types=[type_], properties={"value": ub.PoisonAttr()})
            self._undefined[type_] = self.insert_outside_loops(op, "unused")
        return self._undefined[type_]

    def mask(self, sizes: Sequence[AffineExpr], shape: Sequence[int]) -> SSAValue | None:
        """The first `sizes` lanes of each dimension. `None` if those are all."""
        type_ = vector_of(i1, tuple(shape))
        numbers = [size.value for size in sizes if isinstance(size, Constant)]
        if numbers == list(shape):
            return None
        if (key := (type_, *sizes)) not in self._made:
            if len(numbers) == len(sizes):
                kept = integer_array(numbers if all(numbers) else [0] * len(numbers))
                op = op_type("vector.constant_mask").create(
                    result_types=[type_], properties={"mask_dim_sizes": kept}
                )
                self._made[key] = self.insert_outside_loops(op, "mask")
            else:
                operands = self.indices([self.evaluate(size) for size in sizes])
                op = op_type("vector.create_mask").create(operands=operands, result_types=[type_])
                self._made[key] = self.insert(op, "mask").results[0]
        return self._made[key]

    def mask_sizes(self, mask: SSAValue) -> list[AffineExpr] | None:
        """What `mask` was given, if such a call could have made it."""
        op = mask.owner
        if isinstance(op, Operation) and op.name == "vector.constant_mask":
            return list(map(Constant, integers(op, "mask_dim_sizes")))
        is_made_of_sizes = isinstance(op, Operation) and op.name == "vector.create_mask"
        return list(map(self.expression, op.operands)) if is_made_of_sizes else None  # pyright: ignore

    def _transfer(self, base: SSAValue, along: Sequence[int]) -> dict[str, Attribute]:
        map_ = AffineMap(rank_of(base), 0, tuple(map(AffineExpr.dimension, along)))
        return {
            "permutation_map": AffineMapAttr(map_),
            "in_bounds": ArrayAttr([BoolAttr.from_bool(True)] * len(along)),
        }

    def read(
        self,
        base: SSAValue,
        start: Sequence[AffineExpr],
        along: Sequence[int] = (),
        shape: Sequence[int] = (),
        mask: SSAValue | None = None,
        padding: SSAValue | None = None,
    ) -> SSAValue:
        """A vector that runs `along` some dimensions of a tensor or a buffer, or one element."""
        indices = self.indices([self.evaluate(at) for at in start])
        if not shape:
            kind = tensor.ExtractOp if is_tensor(base) else memref.LoadOp
            return self.emit(kind, base, *indices, result=element_of(base)).value
        operands = [[base], indices, [padding or self.poison(element_of(base))], [mask] if mask else []]
        op = DECLARATIONS["vector.transfer_read"].create(
            operands, [shaped_like(base, shape)], self._transfer(base, along)
        )
        return self.insert(op).results[0]

    def write(
        self,
        value: SSAValue,
        base: SSAValue,
        start: Sequence[AffineExpr],
        along: Sequence[int] = (),
        mask: SSAValue | None = None,
    ) -> SSAValue:
        """Gives the updated tensor, or the same buffer."""
        indices, types = (
            self.indices([self.evaluate(at) for at in start]),
            [] if is_memref(base) else [base.type],
        )
        if is_vector(value):
            operands = [[value], [base], indices, [mask] if mask else []]
            op = DECLARATIONS["vector.transfer_write"].create(operands, types, self._transfer(base, along))
        else:
            op = (tensor.InsertOp if types else memref.StoreOp).create(
                operands=[value, base, *indices], result_types=types
            )
        return self.insert(op).results[0] if types else self.insert(op).operands[1]

    def broadcast(self, value: SSAValue, shape: Sequence[int]) -> SSAValue:
        type_ = shaped_like(value, shape)
        if value.type == type_:
            return value
        if (number := uniform_number(value)) is not None:
            return self.constant(number, type_).value
        if (value, type_) not in self._made:
            self._made[value, type_] = self.emit(vector.BroadcastOp, value, result=type_).value
        return self._made[value, type_]

    def transposed(self, value: SSAValue, order: Sequence[int]) -> SSAValue:
        if list(order) == sorted(order):
            return value
        type_, permutation = (
            shaped_like(value, [shape_of(value)[d] for d in order]),
            integer_array(order),
        )
        return self.emit(op_type("vector.transpose"), value, result=type_, permutation=permutation).value

    def part(self, value: SSAValue, position: Position) -> SSAValue:
        """`vector.extract`, unless the op that made the vector has that part at hand."""
        if (value, position) not in self._made:
            self._made[value, position] = self.part_at_hand(value, position) or self._extract(value, position)
        return self._made[value, position]

    def _extract(self, value: SSAValue, position: Position) -> SSAValue:
        type_, at = (
            shaped_like(value, shape_of(value)[len(position) :]),
            integer_array(position),
        )
        return self.emit(vector.ExtractOp, value, result=type_, static_position=at).value

    def part_at_hand(self, value: SSAValue, position: Position) -> SSAValue | None:
        op: Any = value.owner
        shape = shape_of(value)[len(position) :]
        if not position:
            return value
        if (number := uniform_number(value)) is not None:
            return self.constant(number, shaped_like(value, shape)).value
        if (
            isinstance(op, vector.InsertOp)
            and (at := static_position(op)) is not None
            and len(at) <= len(position)
        ):
            part, others = op.operands
            return (
                self.part(part, position[len(at) :])
                if position[: len(at)] == at
                else self.part(others, position)
            )
        if isinstance(op, vector.BroadcastOp) and (rank_of(op.source) or not is_vector(op.source)):
            own = shape_of(op.source)
            at = [i if size > 1 else 0 for i, size in zip(position[rank_of(value) - len(own) :], own)]
            is_one_number = own[len(at) :] == (1,)
            return self.broadcast(self.part(op.source, (*at, 0) if is_one_number else tuple(at)), shape)
        if isinstance(op, vector.ExtractOp) and (at := static_position(op)):
            return self.part(op.operands[0], (*at, *position))
        if isinstance(op, Operation) and op.name == "vector.transpose" and not shape:
            order = integers(op, "permutation")
            return self.part(op.operands[0], tuple(position[order.index(d)] for d in range(len(order))))
        if (
            isinstance(op, Operation)
            and op.name == "vector.shape_cast"
            and not shape
            and rank_of(op.operands[0])
        ):
            lane = np.ravel_multi_index(position, shape_of(value))
            return self.part(
                op.operands[0], tuple(map(int, np.unravel_index(lane, shape_of(op.operands[0]))))
            )
        return None

    def assembled(self, rows: dict[Position, SSAValue], type_: Attribute) -> SSAValue:
        """The vector with these parts."""
        if () in rows:
            return rows[()]
        whole = self.poison(type_)
        for position, row in rows.items():
            at = integer_array(position)
            whole = self.emit(vector.InsertOp, row, whole, result=type_, static_position=at).value
        return whole


def static_position(op: Operation) -> Position | None:
    """Of a `vector.extract` or a `vector.insert`."""
    position = integers(op, "static_position")
    return position if min(position, default=0) >= 0 else None
