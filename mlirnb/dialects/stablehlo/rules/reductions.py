"""The rules of reductions, of sorting and of batch normalization."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import TensorType, i1
from xdsl.ir import Attribute, SSAValue

from mlirnb.dialects.stablehlo.rules.checker import Checker, rules_of, scalar, sizes_at, sizes_without
from mlirnb.dialects.stablehlo.rules.kinds import family_of
from mlirnb.ir.types import bit_width, element_of, is_integer, rank_of


def _is_promotable(element: Attribute, total: Attribute) -> bool:
    """An integer may widen. StableHLO's own verifier lets a float become any other."""
    if is_integer(element) and is_integer(total):
        return bit_width(element) <= bit_width(total)
    return family_of(element) == family_of(total)


def accumulators(check: Checker, label: str, name: str, inputs: Sequence[SSAValue]) -> list[Attribute]:
    """The element type in which the region `name` combines each of `inputs`, which it takes twice over."""
    arguments = getattr(check.op, name).block.args
    check.count(label, f"{name}'s arguments", arguments, 2 * len(inputs))
    totals = [element_of(argument) for argument in arguments[: len(inputs)]]
    scalars = [scalar(total) for total in totals]
    check.function(label, name, scalars * 2, scalars)
    for value, total in zip(inputs, totals):
        check(
            label,
            _is_promotable(element_of(value), total),
            "its {} cannot combine {} as {}",
            name,
            value,
            total,
        )
    return totals


def check_reduced(
    op: Any, check: Checker, *, count: str, shapes: str, initial: str, body: str, elements: str
) -> None:
    """What `reduce` and `reduce_window` share, under other labels."""
    check(count, op.inputs, "it needs at least one input")
    check.count(count, "results", op.results, len(op.inputs))
    check.same_shape(shapes, *op.inputs)
    totals = accumulators(check, body, "body", op.inputs)
    accumulators(check, initial, "body", op.init_values)
    for result, total in zip(op.results, totals):
        check.elements(elements, result, total)


@rules_of("reduce")
def _reduce(op: Any, check: Checker) -> None:
    dims = op.setting("dimensions")
    check_reduced(op, check, count="C3", shapes="C1", initial="C2", body="C6", elements="C8")
    check.dimensions("C4", "dimensions", dims, op.inputs[0])
    check.distinct("C5", "dimensions", dims)
    for operand, result in zip(op.inputs, op.results):
        check.shape("C7", result, sizes_without(operand, dims))


@rules_of("sort")
def _sort(op: Any, check: Checker) -> None:
    check("C1", op.inputs, "it needs at least one input")
    check.same_types("C2", "its results", op.results, op.inputs)
    check.same_shape("C3", *op.inputs, *op.results)
    along, rank = op.setting("dimension", -1), rank_of(op.inputs[0])
    check("C4", -rank <= along < rank, "{} has no dimension {} to sort along", op.inputs[0], along)
    check.function("C5", "comparator", [scalar(x) for x in op.inputs for _ in range(2)], [TensorType(i1, ())])


@rules_of("batch_norm_inference batch_norm_training batch_norm_grad")
def _batch_norm(op: Any, check: Checker) -> None:
    check.dimensions("C1", "feature_index", op.setting("feature_index"), op.operand)
    check.same_elements("C2", *op.operands, *op.results)


def _has_one_for_each_feature(op: Any, check: Checker, **labels: str) -> None:
    for name, label in labels.items():
        check.shape(label, getattr(op, name), sizes_at(op.operand, [op.setting("feature_index")]), name)


@rules_of("batch_norm_inference")
def _batch_norm_inference(op: Any, check: Checker) -> None:
    _has_one_for_each_feature(op, check, scale="C3", offset="C4", mean="C5", variance="C6")
    check.same_shape("C7", op.operand, op.result)


@rules_of("batch_norm_training")
def _batch_norm_training(op: Any, check: Checker) -> None:
    _has_one_for_each_feature(op, check, scale="C3", offset="C4", batch_mean="C5", batch_var="C6")
    check.same_shape("C7", op.operand, op.output)


@rules_of("batch_norm_grad")
def _batch_norm_grad(op: Any, check: Checker) -> None:
    check.same_shape("C3", op.operand, op.grad_output, op.grad_operand)
    check.same_shape("C4", op.scale, op.mean, op.variance, op.grad_scale, op.grad_offset)
    _has_one_for_each_feature(op, check, scale="C5")
