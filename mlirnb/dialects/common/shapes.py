"""Rules that tensors and memrefs share: indices, dynamic sizes, casts and reshapes."""

from math import prod
from typing import Any

from xdsl.ir import Operation

from mlirnb.ir.declaring import adaptor_of
from mlirnb.ir.elements import constant_int, integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.rules import require
from mlirnb.ir.types import DYNAMIC, compatible, element_of, is_static, is_unranked, rank_of, shape_of
from mlirnb.support.errors import counted


def reassociation(op: Operation) -> list[list[int]]:
    """Of a collapse or an expansion: for each dimension of the lower rank, its dimensions in the higher."""
    groups: Any = op.properties["reassociation"]
    return [[entry.value.data for entry in group] for group in groups]


def one_group(rank: int, start: int, count: int) -> list[list[int]]:
    """The reassociation in which just `count` dimensions from `start` on go together."""
    return [
        *([d] for d in range(start)),
        [*range(start, start + count)],
        *([d] for d in range(start + count, rank)),
    ]


def same_elements(first: Any, second: Any) -> None:
    require(
        element_of(first) == element_of(second),
        "{} and {} must have the same elements",
        first.type,
        second.type,
    )


def same_shape(first: Any, second: Any) -> None:
    fits = is_unranked(first) or is_unranked(second) or compatible(shape_of(first), shape_of(second))
    require(fits, "{} and {} must have the same shape", first.type, second.type)


def same_elements_and_shape(op: Operation) -> None:
    first, second, *_ = *op.operands, *op.results
    same_elements(first, second)
    same_shape(first, second)


def regroups_dimensions(op: Operation) -> None:
    source, result, groups = op.operands[0], op.results[0], reassociation(op)
    low, high = map(shape_of, (source, result) if "expand" in op.name else (result, source))
    same_elements(source, result)
    covered = [d for group in groups for d in group] == list(range(len(high))) if low else set(high) <= {1}
    require(
        covered and len(groups) == len(low), f"{groups} must group {len(high)} dimensions into {len(low)}"
    )
    for size, group in zip(low, groups):
        sizes = [high[d] for d in group]
        require(
            size == (DYNAMIC if DYNAMIC in sizes else prod(sizes)),
            f"the sizes of dimensions {group} do not fit",
        )
    if "expand" in op.name:
        given = integers(op, "static_output_shape")
        fits = compatible(given, high) and given.count(DYNAMIC) == len(op.operands) - 1
        require(fits, f"its output_shape does not fit {result.type}")


def fits_its_shape(op: Operation) -> None:
    (source, shape), (result,) = op.operands, op.results
    same_elements(source, result)
    fits = rank_of(shape) == 1 and (is_unranked(result) or shape_of(shape) == (rank_of(result),))
    require(fits, f"its shape must list one size for each dimension of {result.type}")
    if is_static(source) and is_static(result):
        require(prod(shape_of(source)) == prod(shape_of(result)), "it must keep the number of elements")


def one_operand_per_dynamic_size(op: Operation) -> None:
    adaptor = adaptor_of(op)
    wanted = 0 if adaptor.get("copy") else shape_of(op.results[0]).count(DYNAMIC)
    given = len(adaptor["sizes"])
    require(given == wanted, f"its type has {counted(wanted, 'dynamic size')}, but it gives {given}")


def one_index_per_dimension(op: Operation) -> None:
    adaptor = adaptor_of(op)
    rank, given = rank_of(adaptor["base"][0]), len(adaptor["indices"])
    require(given == rank, f"it needs {rank} {'index' if rank == 1 else 'indices'}, not {given}")


def has_dimensions(op: Operation) -> None:
    require(is_unranked(op.operands[0]) or rank_of(op.operands[0]), "its operand has no dimensions")


def dimension_risk(op: Operation) -> str | None:
    source, dimension = op.operands
    is_in_range = not is_unranked(source) and constant_int(dimension) in range(rank_of(source))
    return None if is_in_range else f"the dimension {name_of(dimension)} may be out of range"
