"""The rules of ops that talk to other devices, as far as they hold for any number of those."""

from typing import Any

from xdsl.dialects.builtin import DenseIntOrFPElementsAttr

from mlirnb.dialects.stablehlo.rules.checker import Checker, rules_of
from mlirnb.dialects.stablehlo.rules.kinds import TOKEN
from mlirnb.dialects.stablehlo.rules.reductions import accumulators
from mlirnb.ir.elements import to_array
from mlirnb.ir.types import DYNAMIC, is_integer, rank_of, shape_of

GROUP_LABELS = {
    "all_gather": ("C2", "C5"),
    "all_reduce": ("C1", "C4"),
    "all_to_all": ("C5", ""),
    "collective_broadcast": ("C1", ""),
    "reduce_scatter": ("C3", "C6"),
    "cross-replica-sum": ("", ""),
}
"""Of the rules that no device is in two groups, and that global ids need a channel."""
HOST_CHANNELS = {"stablehlo.send": 2, "stablehlo.recv": 3}
NO_DEVICE = -1
"""Fills up a group that is smaller than the others."""


def _ids(attribute: Any, column: Any = ...) -> list[int]:
    """Of a splat, no more than it takes to show that they repeat."""
    array: Any = to_array(attribute)
    return array[:, column].flat[: len(attribute.data.data)].tolist()


@rules_of(" ".join(GROUP_LABELS))
def _has_groups(op: Any, check: Checker) -> None:
    distinct, channel = GROUP_LABELS[op.name.removeprefix("stablehlo.")]
    groups, handle = op.replica_groups, op.setting("channel_handle")
    # The groups may also be given by the axes of a mesh.
    if isinstance(groups, DenseIntOrFPElementsAttr):
        is_table = rank_of(groups.type) == 2 and is_integer(groups.type) and to_array(groups) is not None
        check(
            "",
            is_table,
            "its replica_groups must have a row of integers for each group, unlike {}",
            groups.type,
        )
        check.distinct(distinct, "replica_groups", [x for x in _ids(groups) if x != NO_DEVICE])
    if "use_global_device_ids" in op.properties:
        check(
            channel,
            handle and handle.handle > 0,
            "to use global ids, it needs a channel with a positive handle",
        )


def _resized(value: Any, sizes: dict[int, int]) -> list[int]:
    return [sizes.get(d, size) for d, size in enumerate(shape_of(value))]


@rules_of("all_gather")
def _all_gather(op: Any, check: Checker) -> None:
    along = op.setting("all_gather_dim")
    check.count("C6", "results", op.results, len(op.inputs))
    for operand, result in zip(op.inputs, op.results):
        check.dimensions("C1", "all_gather_dim", along, operand)
        check.same_elements("C6", operand, result)
        check.shape("C6", result, _resized(operand, {along: DYNAMIC}))


@rules_of("all_reduce")
def _all_reduce(op: Any, check: Checker) -> None:
    check.count("C6", "results", op.results, len(op.inputs))
    for operand, result in zip(op.inputs, op.results):
        check.same_shape("C6", operand, result)
        check.elements("C7", result, *accumulators(check, "C5", "computation", [operand]))


@rules_of("all_to_all")
def _all_to_all(op: Any, check: Checker) -> None:
    split, joined, count = map(op.setting, ("split_dimension", "concat_dimension", "split_count"))
    check.at_least("C4", "split_count", 1, count)
    check.count("C9", "results", op.results, len(op.inputs))
    for operand, result in zip(op.inputs, op.results):
        check.dimensions("C1", "split_dimension", split, operand)
        check.dimensions("C3", "concat_dimension", joined, operand)
        wanted = list(shape_of(operand))
        if wanted[split] != DYNAMIC:
            check(
                "C2",
                wanted[split] % count == 0,
                "a size of {} does not split into {} parts",
                wanted[split],
                count,
            )
            wanted[split] //= count
        if wanted[joined] != DYNAMIC:
            wanted[joined] *= count
        check.same_elements("C9", operand, result)
        check.shape("C9", result, wanted)


@rules_of("reduce_scatter")
def _reduce_scatter(op: Any, check: Checker) -> None:
    along = op.setting("scatter_dimension")
    check.dimensions("C2", "scatter_dimension", along, op.operand)
    check.shape("C8", op.result, _resized(op.operand, {along: DYNAMIC}))
    check.elements("C9", op.result, *accumulators(check, "C7", "computation", [op.operand]))


@rules_of("collective_broadcast collective_permute cross-replica-sum")
def _keeps_its_type(op: Any, check: Checker) -> None:
    label = {"stablehlo.collective_broadcast": "C3", "stablehlo.collective_permute": "C5"}.get(op.name, "")
    check.same_type(label, op.operand, op.result)


@rules_of("collective_permute send recv")
def _pairs_devices(op: Any, check: Checker) -> None:
    pairs = op.source_target_pairs
    if pairs is not None and (len(pairs) or op.name == "stablehlo.collective_permute"):
        check.shape("C1", pairs.type, [DYNAMIC, 2], "source_target_pairs")
        check.distinct("C2", "sources", _ids(pairs, 0))
        check.distinct("C3", "targets", _ids(pairs, 1))
        check.at_least("C4", "source_target_pairs", 0, _ids(pairs))


@rules_of("send recv")
def _has_its_channel(op: Any, check: Checker) -> None:
    if op.setting("is_host_transfer"):
        wanted, found = HOST_CHANNELS[op.name], op.setting("channel_handle").type
        check("C5", found == wanted, "with the host, its channel's type must be {}, not {}", wanted, found)


@rules_of("infeed recv")
def _gives_a_token_last(op: Any, check: Checker) -> None:
    fits = op.results and TOKEN.accepts(op.results[-1].type)
    check(
        "C3" if op.name == "stablehlo.infeed" else "",
        fits,
        "the last of its results {} must be a token",
        op.results,
    )
