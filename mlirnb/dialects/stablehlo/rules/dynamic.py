"""The rules of ops that take sizes or positions as operands."""

from typing import Any

from xdsl.dialects.builtin import i32

from mlirnb.dialects.stablehlo.rules.checker import Checker, rules_of
from mlirnb.ir.types import DYNAMIC, rank_of, shape_of


def _lists_each_dimension(op: Any, check: Checker, label: str, *names: str) -> None:
    """These operands hold a number for each dimension of the result."""
    for name in names:
        check.shape(label, getattr(op, name), [rank_of(op.result)], name)


def _keeps_its_rank(op: Any, check: Checker, label: str) -> None:
    check.shape(label, op.result, [DYNAMIC] * rank_of(op.operand))


@rules_of("dynamic_slice")
def _dynamic_slice(op: Any, check: Checker) -> None:
    sizes = op.setting("slice_sizes")
    check.count("C2", "start_indices", op.start_indices, rank_of(op.operand))
    check.one_for_each_dimension("C2", op.operand, "slice_sizes")
    if op.start_indices:
        check.same_elements("C3", *op.start_indices)
    check.at_least("C4", "slice_sizes", 0, sizes)
    check.within("C4", "slice_sizes", sizes, shape_of(op.operand))
    check.shape("C5", op.result, sizes)


@rules_of("dynamic_update_slice")
def _dynamic_update_slice(op: Any, check: Checker) -> None:
    check.same_type("C1", op.operand, op.result)
    check.same_elements("C2", op.operand, op.update)
    check.shape("C3", op.update, [DYNAMIC] * rank_of(op.operand), "update")
    check.count("C4", "start_indices", op.start_indices, rank_of(op.operand))
    if op.start_indices:
        check.same_elements("C5", *op.start_indices)
    check.within("C6", "update's sizes", shape_of(op.update), shape_of(op.operand))


@rules_of("real_dynamic_slice")
def _real_dynamic_slice(op: Any, check: Checker) -> None:
    check.same_elements("", op.operand, op.result)
    _keeps_its_rank(op, check, "")
    _lists_each_dimension(op, check, "", "start_indices", "limit_indices", "strides")


@rules_of("dynamic_pad")
def _dynamic_pad(op: Any, check: Checker) -> None:
    _keeps_its_rank(op, check, "C4")
    _lists_each_dimension(op, check, "C2", "edge_padding_low", "edge_padding_high", "interior_padding")


@rules_of("dynamic_reshape")
def _dynamic_reshape(op: Any, check: Checker) -> None:
    _lists_each_dimension(op, check, "C4", "output_shape")


@rules_of("dynamic_iota")
def _dynamic_iota(op: Any, check: Checker) -> None:
    _lists_each_dimension(op, check, "C2", "output_shape")
    check.dimensions("C1", "iota_dimension", op.setting("iota_dimension"), op.result)


@rules_of("dynamic_broadcast_in_dim")
def _dynamic_broadcast_in_dim(op: Any, check: Checker) -> None:
    _lists_each_dimension(op, check, "C7", "output_dimensions")
    names = ("known_expanding_dimensions", "known_nonexpanding_dimensions")
    expanding, others = (op.setting(name, ()) for name in names)
    check.distinct("C8", " and ".join(names), expanding + others)
    check.dimensions("C9", names[0], expanding, op.operand)
    check.dimensions("C10", names[1], others, op.operand)


@rules_of("get_dimension_size")
def _get_dimension_size(op: Any, check: Checker) -> None:
    check.dimensions("C1", "dimension", op.setting("dimension"), op.operand)
    check.shape("", op.result, ())
    check.elements("", op.result, i32)


@rules_of("set_dimension_size")
def _set_dimension_size(op: Any, check: Checker) -> None:
    along = op.setting("dimension")
    check.dimensions("", "dimension", along, op.operand)
    check.same_elements("", op.operand, op.result)
    check.shape(
        "", op.result, [DYNAMIC if d == along else size for d, size in enumerate(shape_of(op.operand))]
    )
