"""The rules for single transforms that their rows cannot state."""

from collections.abc import Iterator
from typing import Any

from xdsl.dialects.builtin import ArrayAttr
from xdsl.ir import Attribute, Operation

from mlirnb.dialects.transform.attributes import ParamOperandAttr
from mlirnb.dialects.transform.syntax import numbers
from mlirnb.ir.declaring import DECLARATIONS, adaptor_of, verifies
from mlirnb.ir.names import op_name
from mlirnb.ir.rules import require
from mlirnb.ir.types import DYNAMIC
from mlirnb.support.errors import counted

PERMUTATIONS = {
    "structured.interchange": ["iterator_interchange"],
    "structured.hoist_pad": ["transpose"],
    "structured.hoist_pad.build_packing_loop_nest": ["transpose"],
    "structured.pack_greedily": ["matmul_inner_dims_order"],
    "structured.pack_transpose": ["outer_perm", "inner_perm"],
}
LEAST = {
    "get_parent_op": {"nth_parent": 1},
    "loop.unroll": {"factor": 1},
    "loop.unroll_and_jam": {"factor": 1},
    "memref.multibuffer": {"factor": 1},
    "structured.continuous_tile_sizes": {"dimension": 0, "target_size": 0},
}
COPIES = ("bufferization.materialize_in_destination", "memref.copy", "linalg.copy")
WORDS = {
    "structured.pad": {"copy_back_op": (COPIES[0], "linalg.copy", "none")},
    "structured.bufferize_to_allocation": {
        "memcpy_op": COPIES,
        "alloc_op": ("memref.alloc", "memref.alloca"),
    },
    "bufferization.one_shot_bufferize": {"memcpy_op": COPIES[1:]},
}
"""Each of these tables goes from an op to the properties that it limits."""


def _require_permutation(name: str, order: list[int]) -> None:
    wanted = list(range(len(order)))
    require(sorted(order) == wanted, f"its {name} must be a permutation of {wanted}, not {order}")


@verifies(*(f"transform.{name}" for name in {*PERMUTATIONS, *LEAST, *WORDS}))
def _limits(op: Any) -> None:
    key = op.name.removeprefix("transform.")
    properties = DECLARATIONS[op.name].defaults | op.properties
    for name in PERMUTATIONS.get(key, ()):
        _require_permutation(name, numbers(op, name))
    for name, least in LEAST.get(key, {}).items():
        require(properties[name].value.data >= least, f"its {name} must be at least {least}")
    for name, words in WORDS.get(key, {}).items():
        require(properties[name].data in words, f"its {name} must be one of {', '.join(words)}")


def _require_loops(op: Operation, wanted: int, reason: str) -> None:
    rule = f"it gives the tiled op and {reason}, so it needs {counted(wanted + 1, 'result')}, not {len(op.results)}"
    require(len(op.results) == wanted + 1, rule)


def _a_loop_for_each(op: Operation, name: str) -> None:
    _require_loops(op, sum(map(bool, numbers(op, name))), "a loop for each tile size that is not 0")


@verifies("transform.structured.tile_using_for")
def _tile_using_for(op: Operation) -> None:
    _a_loop_for_each(op, "static_sizes")


@verifies("transform.structured.fuse")
def _fuse(op: Operation) -> None:
    if "use_forall" in op.properties:
        _require_loops(op, 1, "one scf.forall")
    else:
        _a_loop_for_each(op, "static_tile_sizes")
    order = numbers(op, "static_tile_interchange")
    known, rank = [loop for loop in order if loop != DYNAMIC], len(numbers(op, "static_tile_sizes"))
    fits = len(order) <= rank and len(set(known)) == len(known) and all(0 <= loop < rank for loop in known)
    require(fits, f"its interchange must name different loops, each below {rank}")


@verifies("transform.structured.tile_using_forall")
def _tile_using_forall(op: Operation) -> None:
    adaptor = adaptor_of(op)
    given = [
        (bool(numbers(op, f"static_{name}")), bool(adaptor[f"packed_{name}"]))
        for name in ("num_threads", "tile_sizes")
    ]
    require(any(map(any, given)), "it needs num_threads or tile_sizes")
    require(not any(map(all, given)), "its sizes must be either listed or packed")


@verifies("transform.structured.split")
def _split(op: Any) -> None:
    is_dynamic = op.static_chunk_sizes.value.data == DYNAMIC
    require(is_dynamic == (len(op.operands) == 2), "it needs either a number or an operand to split after")


@verifies("transform.structured.pad")
def _pad(op: Any) -> None:
    dimensions, multiples = numbers(op, "padding_dimensions"), numbers(op, "static_pad_to_multiple_of")
    require(set(numbers(op, "nofold_flags")) <= {0, 1}, "each of its nofold_flags must be 0 or 1")
    require(min(dimensions, default=0) >= 0, "its padding_dimensions must not be negative")
    require(
        len(multiples) in (0, len(dimensions)),
        f"its pad_to_multiple_of needs an entry for each of its padding_dimensions, which are {dimensions}",
    )
    for order in op.properties.get("transpose_paddings", ()):
        _require_permutation("transpose_paddings", [axis.value.data for axis in order])


@verifies("transform.structured.pack_transpose")
def _pack_transpose(op: Operation) -> None:
    require(numbers(op, "outer_perm") or numbers(op, "inner_perm"), "it needs outer_perm or inner_perm")


@verifies("transform.split_handle")
def _split_handle(op: Any) -> None:
    if "overflow_result" in op.properties:
        fits = 0 <= op.overflow_result.value.data < len(op.results)
        require(
            fits,
            f"its overflow_result must be the position of one of its {counted(len(op.results), 'result')}",
        )


@verifies("transform.get_operand", "transform.get_result")
@verifies(*(f"transform.match.structured.{name}" for name in ("dim", "input", "init")))
def _positions(op: Operation) -> None:
    positions = numbers(op, "raw_position_list") or numbers(op, "raw_dim_list")
    if "is_all" in op.properties:
        require(not positions and "is_inverted" not in op.properties, "it takes all positions, or a list")
    else:
        require(0 < len(set(positions)) == len(positions), "it needs positions, each of them once")


@verifies("transform.apply_patterns")
def _holds_only_patterns(op: Operation) -> None:
    for inner in (inner for block in op.regions[0].blocks for inner in block.ops):
        is_pattern = inner.name.startswith("transform.apply_patterns.") or inner.name not in DECLARATIONS
        require(is_pattern, f"its region holds only transform.apply_patterns.… ops, not {op_name(inner)}")


def _parameters_in(value: Attribute) -> Iterator[int]:
    if isinstance(value, ParamOperandAttr):
        yield value.index.value.data
    elif isinstance(value, ArrayAttr):
        for entry in value:
            yield from _parameters_in(entry)


@verifies("transform.apply_registered_pass")
def _options(op: Any) -> None:
    options = op.properties["options"].data.values() if "options" in op.properties else ()
    used = sorted(position for value in options for position in _parameters_in(value))
    require(used == list(range(len(op.operands) - 1)), "its options must use each of its parameters once")
