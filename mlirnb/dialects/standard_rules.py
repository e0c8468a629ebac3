"""Rules for ops of the standard dialects, where xDSL's are missing or would let memory be misread."""

from math import prod
from typing import Any

from xdsl.dialects import func, memref
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Operation

from mlirnb.dialects.rules import require, verifies
from mlirnb.dialects.types import (
    DYNAMIC,
    compatible,
    element_of,
    is_static,
    is_unranked,
    rank_of,
    shape_of,
)


def reassociation(op: Operation) -> list[list[int]]:
    """Of a collapse or an expansion: for each dimension of the lower rank, its dimensions in the higher."""
    groups: Any = op.properties["reassociation"]
    return [[entry.value.data for entry in group] for group in groups]


@verifies("bufferization.to_tensor", "bufferization.to_buffer", "memref.cast", "memref.copy", "tensor.cast")
def _same_elements_and_shape(op: Operation) -> None:
    first, second = *op.operands, *op.results
    shapes_fit = is_unranked(first) or is_unranked(second) or compatible(shape_of(first), shape_of(second))
    same = shapes_fit and element_of(first) == element_of(second)
    require(same, f"{first.type} and {second.type} must have the same shape and elements")


@verifies(*(f"{dialect}.{kind}_shape" for dialect in ("tensor", "memref") for kind in ("collapse", "expand")))
def _regrouping(op: Operation) -> None:
    source, result, groups = op.operands[0], op.results[0], reassociation(op)
    low, high = map(shape_of, (source, result) if "expand" in op.name else (result, source))
    require(element_of(source) == element_of(result), "it must keep the element type")
    covered = [d for group in groups for d in group] == list(range(len(high))) if low else set(high) <= {1}
    require(
        covered and len(groups) == len(low), f"{groups} must group {len(high)} dimensions into {len(low)}"
    )
    for size, group in zip(low, groups):
        parts = [high[d] for d in group]
        require(
            size == (DYNAMIC if DYNAMIC in parts else prod(parts)),
            f"the sizes of dimensions {group} do not fit",
        )


@verifies("tensor.empty")
def _one_operand_per_dynamic_size(op: Operation) -> None:
    wanted = shape_of(op.results[0]).count(DYNAMIC)
    require(
        len(op.operands) == wanted, f"its type has {wanted} dynamic sizes, but it gives {len(op.operands)}"
    )


@verifies("memref.load", "memref.store", "tensor.extract", "tensor.insert")
def _one_index_per_dimension(op: Any) -> None:
    rank = rank_of(op.operands[-len(op.indices) - 1])
    require(len(op.indices) == rank, f"it needs {rank} indices, not {len(op.indices)}")


@verifies("memref.global")
def _global(op: memref.GlobalOp) -> None:
    require(is_static(op.type), "its shape must be static")
    value: Any = op.properties.get("initial_value", UnitAttr())
    if not isinstance(value, UnitAttr):
        fits = (shape_of(value.type), element_of(value.type)) == (shape_of(op.type), element_of(op.type))
        require(fits, f"its initial value is a {value.type}, which does not fit {op.type}")


@verifies("func.return")
def _returns_what_is_declared(op: func.ReturnOp) -> None:
    function = op.parent_op()
    require(isinstance(function, func.FuncOp), "it must be directly inside a func.func")
    assert isinstance(function, func.FuncOp)
    declared, found = (
        ", ".join(map(str, types)) for types in (function.function_type.outputs, op.operand_types)
    )
    require(declared == found, f"it returns ({found}), but the function is declared to return ({declared})")
