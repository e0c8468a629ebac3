"""The rules of ops that slide a window."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import TensorType, i1

from mlirnb.dialects.stablehlo.classes import Window
from mlirnb.dialects.stablehlo.rules.checker import Checker, rules_of, scalar, sizes_at
from mlirnb.dialects.stablehlo.rules.kinds import FLOAT
from mlirnb.dialects.stablehlo.rules.products import check_precisions
from mlirnb.dialects.stablehlo.rules.reductions import accumulators, check_reduced
from mlirnb.ir.types import DYNAMIC, compatible, rank_of, shape_of


def _check_steps(op: Any, check: Checker, rank: int, **labels: tuple[str, str]) -> None:
    """Each of these lists is left out, or has a positive entry for each dimension."""
    for name, (length, positive) in labels.items():
        if entries := op.setting(name):
            check.count(length, name, entries, rank)
            check.at_least(positive, name, 1, entries)


def _check_padding(op: Any, check: Checker, label: str, rank: int) -> None:
    padding = op.properties.get("padding")
    if padding is not None and shape_of(padding.type) != (0, 2):
        check.shape(label, padding.type, [rank, 2], "padding")


def _dilated(size: int, dilation: int) -> int:
    return size and (size - 1) * dilation + 1


def window_counts(sizes: Sequence[int], window_sizes: Sequence[int], window: Window) -> list[int]:
    """At how many places the window fits, along each dimension."""
    counts = []
    for d, (size, window_size) in enumerate(zip(sizes, window_sizes)):
        padded = _dilated(size, window.base_dilations[d]) + sum(window.padding[d])
        room = padded - _dilated(window_size, window.window_dilations[d])
        count = room // window.strides[d] + 1 if padded and room >= 0 else 0
        counts.append(DYNAMIC if DYNAMIC in (size, window_size) else count)
    return counts


@rules_of("reduce_window")
def _reduce_window(op: Any, check: Checker) -> None:
    check_reduced(op, check, count="C1", shapes="C2", initial="C3", body="C13", elements="C16")
    operand, sizes = op.inputs[0], op.setting("window_dimensions")
    check.one_for_each_dimension("C4", operand, "window_dimensions")
    check.at_least("C5", "window_dimensions", 1, sizes)
    steps = {
        "window_strides": ("C6", "C7"),
        "base_dilations": ("C8", "C9"),
        "window_dilations": ("C10", "C11"),
    }
    _check_steps(op, check, len(sizes), **steps)
    _check_padding(op, check, "C12", len(sizes))
    check.same_shape("C14", *op.results)
    for operand, result in zip(op.inputs, op.results):
        check.shape("C15", result, window_counts(shape_of(operand), sizes, op.window))


@rules_of("select_and_scatter")
def _select_and_scatter(op: Any, check: Checker) -> None:
    sizes = op.setting("window_dimensions", ())
    check.same_elements("C1", op.operand, op.source)
    check.count("C4", "window_dimensions", sizes, rank_of(op.operand))
    check.at_least("C5", "window_dimensions", 1, sizes)
    _check_steps(op, check, len(sizes), window_strides=("C6", "C7"))
    _check_padding(op, check, "C8", len(sizes))
    check.shape("C2", op.source, window_counts(shape_of(op.operand), sizes, op.window), "source")
    check.function("C9", "select", [scalar(op.operand)] * 2, [TensorType(i1, ())])
    (total,) = accumulators(check, "C10", "scatter", [op.source])
    accumulators(check, "C3", "scatter", [op.init_value])
    check.same_shape("C11", op.operand, op.result)
    check.elements("C12", op.result, total)


@rules_of("convolution dynamic_conv")
def _convolution_layouts(op: Any, check: Checker) -> None:
    rank, numbers = rank_of(op.lhs), op.setting("dimension_numbers")
    check("C1", rank == rank_of(op.rhs) >= 2, "{} and {} must have one rank, of at least 2", op.lhs, op.rhs)
    check("C26", rank == rank_of(op.result), "its result must have the rank {}, unlike {}", rank, op.result)
    labels = {"input": ("C12", "C13"), "kernel": ("C17", "C18"), "output": ("C19", "C20")}
    for (name, (length, each_once)), layout in zip(labels.items(), numbers.layouts):
        check.count(length, f"{name}_spatial_dimensions", layout[2:], rank - 2)
        fits = sorted(layout) == list(range(rank))
        check(
            each_once,
            fits,
            "the layout of its {} must name each of {} dimensions once, unlike {}",
            name,
            rank,
            layout,
        )
    steps = {"window_strides": ("C2", "C3"), "lhs_dilation": ("C5", "C6"), "rhs_dilation": ("C7", "C8")}
    _check_steps(op, check, rank - 2, **steps)
    if flips := op.setting("window_reversal"):
        check.count("C9", "window_reversal", [bool(flip) for flip in flips], rank - 2)
    _check_padding(op, check, "C4", rank - 2)
    check_precisions(op, check, "C24")
    # As in StableHLO's own verifier, the result may have any elements, and floats may mix.
    if not all(map(FLOAT.accepts, op.operand_types[:2])):
        check.same_elements("C27", op.lhs, op.rhs)


@rules_of("convolution dynamic_conv")
def _convolution_sizes(op: Any, check: Checker) -> None:
    inputs, kernel, outputs = op.setting("dimension_numbers").layouts
    batch, features, *sizes = sizes_at(op.lhs, inputs)
    taken, made, *window_sizes = sizes_at(op.rhs, kernel)
    feature_groups, batch_groups = op.setting("feature_group_count"), op.setting("batch_group_count")
    check.at_least("C21", "feature_group_count", 1, feature_groups)
    check.at_least("C22", "batch_group_count", 1, batch_groups)
    rule = "it cannot have both {} groups of features and {} of the batch"
    check("C23", 1 in (feature_groups, batch_groups), rule, feature_groups, batch_groups)

    def share(label: str, what: str, size: int, groups: int) -> int:
        check(
            label,
            size == DYNAMIC or size % groups == 0,
            "its {} {} do not split into {} groups",
            size,
            what,
            groups,
        )
        return size if size == DYNAMIC else size // groups

    batch = share("C10", "batch entries", batch, batch_groups)
    features = share("C11", "input features", features, feature_groups)
    rule = "its kernel takes {} features, but each group of its input has {}"
    check("C14", compatible([taken], [features]), rule, taken, features)
    share("C15", "output features", made, batch_groups)
    share("C16", "output features", made, feature_groups)
    if op.name == "stablehlo.dynamic_conv":
        check.shape("C4", op.padding, [len(sizes), 2], "padding")
        sizes = [DYNAMIC] * len(sizes)
    wanted = [batch, made, *window_counts(sizes, window_sizes, op.window)]
    check.shape("C25", op.result, [size for _, size in sorted(zip(outputs, wanted))])
