"""The functions that a driver writes out, each in pieces, and whether a plan can stand for them."""

from typing import Any

from xdsl.dialects import bufferization, func, memref
from xdsl.dialects.builtin import i64
from xdsl.ir import Operation, SSAValue

from mlirnb.analysis.aliasing import VIEWS, is_bridge
from mlirnb.dialects import CONSTANT_OPS
from mlirnb.ir.types import dtype_of, index, is_float, is_scalar, is_tensor, is_unranked, shape_of
from mlirnb.native.limits import NotNative
from mlirnb.native.nest import Nest
from mlirnb.native.numpy_ops import holds_plain_numbers
from mlirnb.native.options import KernelOptions
from mlirnb.native.partition import partition
from mlirnb.native.replay import MOST_ARGUMENTS
from mlirnb.native.writer import INVARIANT_OPS, is_remade

ON_SIZES = ("arith.", "index.", "affine.apply", "affine.min", "affine.max", "cf.assert")
ON_LAYOUTS = {*VIEWS - {"memref.reshape"}, "memref.dim", "tensor.dim"}
"""These read no element."""

Piece = Operation | Nest


def is_written_out(function: Operation) -> bool:
    """Any other is interpreted, but for its loops."""
    return isinstance(function, func.FuncOp) and len(function.body.blocks) == 1


class Pieces:
    def __init__(self, entry: Any, options: KernelOptions, *, is_watchful: bool) -> None:
        self._options, self._is_watchful = options, is_watchful
        self._leaves: dict[Operation, bool] = {}
        ops = list(entry.body.block.ops) if is_written_out(entry) else []
        self.callees = list(dict.fromkeys(filter(None, map(self.callee_of, ops))))
        self.of = {
            function: list(partition(list(function.body.block.ops)[:-1], options))
            for function in ([*self.callees, entry] if ops else [])
        }
        self.depend_on_sizes_alone = bool(ops) and not is_watchful and all(map(self._can_be_planned, self.of))
        if self.depend_on_sizes_alone:
            self._make_copies_native()

    def callee_of(self, op: Operation) -> func.FuncOp | None:
        """For a call of a function that is one block, and calls no other. The interpreter makes any other call."""
        if not isinstance(op, func.CallOp) or self._is_watchful:
            return None
        callee = self._options.symbols.look_up(op, op.callee)
        if not isinstance(callee, func.FuncOp) or callee.sym_name.data in self._options.supplied:
            return None
        if callee not in self._leaves:
            calls = any(isinstance(inner, func.CallOp) for inner in callee.walk())
            self._leaves[callee] = len(callee.body.blocks) == 1 and not calls and _is_on_values(callee)
        return callee if self._leaves[callee] else None

    def _can_be_planned(self, function: func.FuncOp) -> bool:
        """A kernel may give numbers to later ones, in memory, but the driver must not need them."""
        pieces = self.of[function]
        computed = {x for piece in pieces if isinstance(piece, Nest) for x in piece.outputs}
        seen = [
            x
            for piece in pieces
            if isinstance(piece, Operation) and not is_remade(piece)
            for x in piece.operands
        ]
        if function in self.callees:
            seen += function.body.block.last_op.operands  # pyright: ignore
        is_hidden = computed.isdisjoint(seen) and all(x.type not in (index, i64) for x in computed)
        return is_hidden and _is_on_values(function) and all(map(self._needs_only_sizes, pieces))

    def _needs_only_sizes(self, piece: Piece) -> bool:
        if isinstance(piece, Nest):
            parameters = (piece.checked or piece.fast).writer.parameters
            return len(parameters) < MOST_ARGUMENTS and not piece.takes_parts
        if isinstance(piece, memref.GetGlobalOp):
            return "constant" in self._options.symbols.look_up(piece, piece.name_).properties
        if isinstance(piece, memref.AllocOp | memref.CopyOp):
            return all(holds_plain_numbers(x) for x in piece.results)
        if isinstance(piece, bufferization.ToBufferOp):
            return (
                bool(piece.read_only)
                and holds_plain_numbers(piece.memref)
                and shape_of(piece.tensor) == shape_of(piece.memref)
            )
        if piece.name.startswith(ON_SIZES) and piece.name not in CONSTANT_OPS:
            return all(is_scalar(x) and not is_float(x) for x in (*piece.operands, *piece.results))
        is_idle = piece.name in (*INVARIANT_OPS, *ON_LAYOUTS) or is_bridge(piece) or is_remade(piece)
        return is_idle or self.callee_of(piece) is not None

    def _make_copies_native(self) -> None:
        try:
            self.of = {
                function: [
                    Nest([x], [], self._options) if isinstance(x, memref.CopyOp) else x for x in pieces
                ]
                for function, pieces in self.of.items()
            }
        except NotNative:
            self.depend_on_sizes_alone = False


def _is_value(value: SSAValue) -> bool:
    return dtype_of(value) is not None and (is_scalar(value) or (is_tensor(value) and not is_unranked(value)))


def _is_on_values(function: func.FuncOp) -> bool:
    """Whether it takes and gives only tensors and numbers, which no caller can see it change."""
    *_, terminator = function.body.block.ops
    values = (*function.args, *terminator.operands)
    return len(values) < MOST_ARGUMENTS and all(map(_is_value, values))
