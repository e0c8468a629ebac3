"""The rules of gather and scatter, whose dimension numbers say the same things under other names."""

from collections.abc import Sequence
from typing import Any

from xdsl.ir import SSAValue

from mlirnb.dialects.stablehlo.rules.checker import Checker, named_fields, rules_of, sizes_at, sizes_without
from mlirnb.dialects.stablehlo.rules.reductions import accumulators
from mlirnb.ir.types import DYNAMIC, compatible, rank_of, shape_of

# fmt: off
COLUMNS =                          "stablehlo.gather", "stablehlo.dynamic_gather", "stablehlo.scatter"
LABELS = {
    "rank":                        ("C1",  "C1",  "C2"),
    "vector exists":               ("C2",  "C2",  "C22"),
    "vector's length":             ("C3",  "C3",  "C19"),
    "window ascends":              ("C4",  "C4",  "C7"),
    "window exists":               ("C5",  "C5",  "C8"),
    "dropped are distinct":        ("C6",  "C6",  "C9"),
    "collapsed ascend":            ("C7",  "C6",  "C10"),
    "collapsed exist":             ("C8",  "C7",  "C11"),
    "batch ascends":               ("C10", "",    "C12"),
    "batch exists":                ("C11", "",    "C13"),
    "index batch is distinct":     ("C13", "",    "C14"),
    "index batch exists":          ("C14", "",    "C15"),
    "vector is no batch":          ("C15", "",    "C16"),
    "batches pair up":             ("C16", "",    "C17"),
    "batches match":               ("C17", "",    "C18"),
    "indexed are distinct":        ("C18", "C9",  "C20"),
    "indexed exist":               ("C19", "C10", "C21"),
    "shape":                       ("C22", "C13", "C4"),
}
# fmt: on
LABELS_BY_OP = {name: {rule: row[k] for rule, row in LABELS.items()} for k, name in enumerate(COLUMNS)}


def _check_numbers(
    check: Checker, numbers: Any, operand: SSAValue, indices: SSAValue, windows: SSAValue
) -> None:
    """`windows` holds the parts of `operand` that `indices` point to: a gather's result, or a scatter's updates."""
    label = LABELS_BY_OP[check.op.name]
    window, collapsed, batch, index_batch, indexed, (_, vector) = named_fields(numbers)
    named, rank = window[1] + collapsed[1] + batch[1], rank_of(operand)
    rule = "its {}, {} and {} must together have an entry for each dimension of {}, not {}"
    check(label["rank"], len(named) == rank, rule, window[0], collapsed[0], batch[0], operand, len(named))

    rule = "its index_vector_dim must be from 0 to the rank of {}, not {}"
    check(label["vector exists"], 0 <= vector <= rank_of(indices), rule, indices, vector)
    if (length := (*shape_of(indices), 1)[vector]) != DYNAMIC:
        check.count(label["vector's length"], *indexed, length)

    check.ascending(label["window ascends"], *window)
    check.dimensions(label["window exists"], *window, windows)
    check.distinct(label["dropped are distinct"], f"{collapsed[0]} and {batch[0]}", collapsed[1] + batch[1])
    check.ascending(label["collapsed ascend"], *collapsed)
    check.dimensions(label["collapsed exist"], *collapsed, operand)
    check.distinct(label["indexed are distinct"], f"{indexed[0]} and {batch[0]}", indexed[1] + batch[1])
    check.dimensions(label["indexed exist"], *indexed, operand)

    check.ascending(label["batch ascends"], *batch)
    check.dimensions(label["batch exists"], *batch, operand)
    check.distinct(label["index batch is distinct"], *index_batch)
    check.dimensions(label["index batch exists"], *index_batch, indices)
    rule = "its {} must not name its index_vector_dim, {}"
    check(label["vector is no batch"], vector not in index_batch[1], rule, index_batch[0], vector)
    check.count(label["batches pair up"], *index_batch, len(batch[1]))
    sizes = sizes_at(operand, batch[1]), sizes_at(indices, index_batch[1])
    check(
        label["batches match"],
        compatible(*sizes),
        "its batches have the sizes {}, but its indices have {}",
        *sizes,
    )

    rank = len(sizes_without(indices, [vector])) + len(window[1])
    check(
        label["shape"],
        rank_of(windows) == rank,
        "{} must have the rank {}, to hold every window",
        windows,
        rank,
    )


def _shape_of_windows(
    indices: SSAValue, vector: int, window_dims: Sequence[int], sizes: Sequence[int]
) -> list[int]:
    shape = sizes_without(indices, [vector])
    for d, size in zip(window_dims, sizes):
        shape.insert(d, size)
    return shape


def _check_gathered(op: Any, check: Checker, slice_sizes: Sequence[int]) -> None:
    numbers = op.setting("dimension_numbers")
    dropped = numbers.collapsed_slice_dims + numbers.operand_batching_dims
    kept = [size for d, size in enumerate(slice_sizes) if d not in dropped]
    wanted = _shape_of_windows(op.start_indices, numbers.index_vector_dim, numbers.offset_dims, kept)
    check.shape(LABELS_BY_OP[op.name]["shape"], op.result, wanted)


@rules_of("gather")
def _gather(op: Any, check: Checker) -> None:
    numbers, sizes = op.setting("dimension_numbers"), op.setting("slice_sizes")
    _check_numbers(check, numbers, op.operand, op.start_indices, op.result)
    check.one_for_each_dimension("C20", op.operand, "slice_sizes")
    for label, name in (("C9", "collapsed_slice_dims"), ("C12", "operand_batching_dims")):
        for d in getattr(numbers, name):
            check(
                label,
                sizes[d] <= 1,
                "its {} has {}, so its slice_sizes cannot have {} there",
                name,
                d,
                sizes[d],
            )
    check.at_least("C21", "slice_sizes", 0, sizes)
    check.within("C21", "slice_sizes", sizes, shape_of(op.operand))
    _check_gathered(op, check, sizes)
    check.same_elements("C23", op.operand, op.result)


@rules_of("dynamic_gather")
def _dynamic_gather(op: Any, check: Checker) -> None:
    _check_numbers(check, op.setting("dimension_numbers"), op.operand, op.start_indices, op.result)
    check.shape("C11", op.slice_sizes, [rank_of(op.operand)], "slice_sizes")
    _check_gathered(op, check, [DYNAMIC] * rank_of(op.operand))
    check.same_elements("C14", op.operand, op.result)


@rules_of("scatter")
def _scatter(op: Any, check: Checker) -> None:
    inputs, indices, updates = op.inputs, op.scatter_indices, op.updates
    numbers = op.setting("scatter_dimension_numbers")
    check("C5", inputs, "it needs at least one input")
    check.same_shape("C1", *inputs)
    check.same_shape("C3", *updates)
    for operand, update in zip(inputs, updates):
        _check_numbers(check, numbers, operand, indices, update)
        sizes = sizes_at(update, numbers.update_window_dims)
        wanted = _shape_of_windows(indices, numbers.index_vector_dim, numbers.update_window_dims, sizes)
        check.shape("C4", update, wanted, "updates")
        room = sizes_without(operand, numbers.inserted_window_dims + numbers.input_batching_dims)
        check.within("C4", "windows", sizes, room)
    check.count("C24", "results", op.results, len(inputs))
    check.same_shape("C24", *inputs, *op.results)
    for result, total in zip(op.results, accumulators(check, "C23", "update_computation", inputs)):
        check.elements("C25", result, total)
    accumulators(check, "C6", "update_computation", updates)


@rules_of("torch_index_select")
def _torch_index_select(op: Any, check: Checker) -> None:
    shape, picks = shape_of(op.operand), shape_of(op.index)
    along, batch = op.setting("dim"), op.setting("batch_dims")
    along, batch = along + len(shape) * (along < 0), batch + len(picks) * (batch < 0)
    check.dimensions("", "dim", along, op.operand)
    fits = 0 <= batch <= along and batch <= len(picks) and compatible(shape[:batch], picks[:batch])
    check(
        "",
        fits,
        "{} and {} must share its {} batch_dims, before dimension {}",
        op.operand,
        op.index,
        batch,
        along,
    )
    check.same_elements("", op.operand, op.result)
    check.shape("", op.result, shape[:along] + picks[batch:] + shape[along + 1 :])
