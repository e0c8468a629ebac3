"""Which values an affine map may take.

A symbol is fixed for the whole function, so analyses can treat it as an unknown constant. A dimension may also
vary, but only with the induction variables of affine loops.
"""

from collections.abc import Sequence

from xdsl.dialects import affine, builtin, memref, tensor
from xdsl.ir import Block, Operation, OpResult, SSAValue
from xdsl.traits import IsolatedFromAbove, NoMemoryEffect

from mlirnb.dialects.affine.ops import WITH_MAPS, applied_maps
from mlirnb.ir.declaring import DECLARATIONS, verifies
from mlirnb.ir.elements import constant_int
from mlirnb.ir.labels import name_of
from mlirnb.ir.rules import require
from mlirnb.ir.traits import has_trait
from mlirnb.ir.types import DYNAMIC, index, shape_of

KEEP_DIMENSIONS = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")
MAY_TRAP = "divsi divui ceildivsi ceildivui divs divu ceildivs ceildivu floordivs rems remu".split()


def is_top_level(value: SSAValue) -> bool:
    """Whether it is defined directly in its function."""
    holder = value.owner.parent_op()
    return holder is not None and holder.has_trait(IsolatedFromAbove, value_if_unregistered=False)


def is_induction_variable(value: SSAValue) -> bool:
    block = value.owner
    loop = block.parent_op() if isinstance(block, Block) else None
    return isinstance(loop, affine.ParallelOp) or (
        isinstance(loop, affine.ForOp) and value is loop.body.block.args[0]
    )


def _size_sources(op: memref.DimOp | tensor.DimOp) -> Sequence[SSAValue] | None:
    shaped, dimension = op.source, constant_int(op.index)
    while not is_top_level(shaped) and isinstance(shaped.owner, memref.CastOp):
        shaped = shaped.owner.source
    if is_top_level(shaped):
        return ()
    maker, shape = shaped.owner, shape_of(shaped)
    if dimension is None or dimension not in range(len(shape)):
        return None
    if isinstance(maker, (memref.AllocOp, memref.ViewOp, memref.SubviewOp)):
        sizes = maker.dynamic_sizes if isinstance(maker, memref.AllocOp) else maker.sizes
        return [sizes[shape[:dimension].count(DYNAMIC)]] if shape[dimension] == DYNAMIC else ()
    return None


def _symbol_sources(value: SSAValue) -> Sequence[SSAValue] | None:
    """The values that must be symbols for this to be one, or `None` if it cannot be."""
    if value.type != index:
        return None
    if is_top_level(value):
        return ()
    if not isinstance(value, OpResult):
        return None
    op = value.op
    if isinstance(op, (memref.DimOp, tensor.DimOp)):
        return _size_sources(op)
    may_trap = op.name.partition(".")[2] in MAY_TRAP and constant_int(op.operands[1]) in (None, 0, -1)
    is_known = op.name in DECLARATIONS and not isinstance(op, builtin.UnrealizedConversionCastOp)
    is_pure = is_known and has_trait(op, NoMemoryEffect) and not op.regions and not may_trap
    return op.operands if is_pure else None


def obstacle(value: SSAValue, *, as_symbol: bool) -> SSAValue | None:
    """The value that keeps `value` from being a valid dimension or symbol, or `None` if it is one."""
    pending, seen = [(value, as_symbol)], set()
    while pending:
        value, as_symbol = pending.pop()
        seen.add((value, as_symbol))
        if not as_symbol and is_induction_variable(value):
            continue
        passes_on = isinstance(value, OpResult) and value.op.name in KEEP_DIMENSIONS
        if (sources := _symbol_sources(value)) is None:
            return value
        needs_symbols = as_symbol or not passes_on
        pending += [(source, needs_symbols) for source in sources if (source, needs_symbols) not in seen]
    return None


def is_symbol(value: SSAValue) -> bool:
    return obstacle(value, as_symbol=True) is None


def is_dimension(value: SSAValue) -> bool:
    return obstacle(value, as_symbol=False) is None


@verifies(*(name for name in WITH_MAPS if name not in ("affine.min", "affine.max")))
def _takes_dimensions_and_symbols(op: Operation) -> None:
    for map_, values in applied_maps(op):
        for position, value in enumerate(values):
            as_symbol = position >= map_.num_dims
            if isinstance(op, affine.ApplyOp):
                # It may take any index, as long as it does not pass a dimension off as a symbol.
                valid = not as_symbol or is_symbol(value) or not is_dimension(value)
            else:
                valid = obstacle(value, as_symbol=as_symbol) is None
            if not valid:
                rule = (
                    "a valid symbol, which is a constant or is defined directly in the function"
                    if as_symbol
                    else "a valid dimension, which is a symbol, an affine loop's induction variable "
                    "or an affine.apply of those"
                )
                require(False, f"{name_of(value)} is not {rule}")
