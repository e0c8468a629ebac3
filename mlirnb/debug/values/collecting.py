"""`Module.values`: runs a module, and names and describes all that the watcher kept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import Any

import numpy as np
from xdsl.dialects import func
from xdsl.ir import Operation, OpResult, SSAValue

from mlirnb.analysis.cost_model import cost_of
from mlirnb.core.module import BaseModule, shared_op
from mlirnb.debug.values.arguments import made_up
from mlirnb.debug.values.mapping import UNWRITTEN, KeptValue, Values
from mlirnb.debug.values.watching import BATCHED, Limits, Watcher, as_array, is_batched
from mlirnb.dialects.common.control_flow import LOOPS, is_loop
from mlirnb.dialects.common.functions import function_holding, is_function, name_of_symbol
from mlirnb.execution.boundary import flat_arguments
from mlirnb.execution.entries import find_entry
from mlirnb.execution.library import Functions
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import defined_values, op_name
from mlirnb.ir.types import is_memref
from mlirnb.reference.allocation import read_only
from mlirnb.reference.limited import TooManyOps
from mlirnb.reference.objects import is_opaque
from mlirnb.support.errors import counted

MOST_INTERPRETED = 30_000
"""Ops in loops of unknown length. They take about a second."""


def _op_of(value: SSAValue) -> Operation:
    op = value.op if isinstance(value, OpResult) else value.owner.parent_op()
    assert op is not None
    return op


def _holders(value: SSAValue) -> list[Operation]:
    """The ops whose regions it is in, from the inside out."""
    holders, op = [], value.owner.parent_op()
    while op is not None:
        holders.append(op)
        op = op.parent_op()
    return holders


def _names(watcher: Watcher) -> dict[SSAValue, str]:
    """Two regions may use one name. The outermost and first value keeps it, and the others are numbered."""
    names, uses = {}, Counter[str]()
    values = [x for op in watcher.function.get_toplevel_object().walk() for x in defined_values(op)]
    for value in sorted(values, key=lambda value: (value not in watcher.runs, len(_holders(value)))):
        function = op if is_function(op := _op_of(value)) else function_holding(op)
        scope = "" if function in (None, watcher.function) else f"@{name_of_symbol(function)}/"
        name = scope + name_of(value)
        uses[name] += 1
        names[value] = name if uses[name] == 1 else f"{name} ({uses[name]})"
    return names


def _value(watcher: Watcher, ssa: SSAValue, name: str) -> KeptValue:
    runs, count, holders = watcher.runs[ssa], watcher.counts[ssa], _holders(ssa)
    is_stacked = count > 1 or any(op.name in LOOPS for op in holders)
    array = np.stack(runs) if is_stacked else runs[0]
    when = []
    if is_stacked:
        is_all = len(runs) == count and not watcher.compiled.intersection(holders)
        first = "" if is_all else "first "
        kept = f"{len(runs):,} of " if len(runs) < count else ""
        when.append(f"{first}{kept}{counted(count, 'run')}, stacked")
    if is_memref(ssa) and runs[0].flags.writeable:
        when.append("when the run stopped" if watcher.error else "at the end of the run")
    if _op_of(ssa).name in UNWRITTEN:
        when.append("contents undefined")
    return KeptValue(name, read_only(array), ssa, _op_of(ssa), "; ".join(when), is_stacked)


def _why_absent(watcher: Watcher, ssa: SSAValue) -> str:
    holders = _holders(ssa)
    if body := next((op for op in holders if is_batched(op)), None):
        return f"it is inside a {op_name(body)}, whose body runs on many elements at once"
    if watcher.compiled.intersection(holders):
        return "it is inside a loop that ran as native code"
    return "the run stopped before it" if watcher.error else "the run never computed numbers for it"


def _returned(watcher: Watcher, values: dict[SSAValue, KeptValue]) -> list[KeptValue]:
    """Where the run does not show which values those were, they are called `result 0` and so on."""
    returns = [op for op in watcher.entry.walk() if isinstance(op, func.ReturnOp)]
    found = []
    for position, result in enumerate(watcher.results):
        ssa = returns[0].operands[position]
        if len(returns) == 1 and ssa in values and not values[ssa].is_stacked:
            found.append(values[ssa])
        elif is_opaque(ssa):
            found.append(KeptValue(f"result {position}", read_only(as_array(result, ssa)), ssa, returns[0]))
        elif isinstance(result, np.ndarray | np.generic):
            found.append(KeptValue(f"result {position}", read_only(np.asarray(result)), ssa, returns[0]))
    return found


def collected(watcher: Watcher, notes: Sequence[str] = ()) -> Values:
    names = _names(watcher)
    values = {
        ssa: _value(watcher, ssa, names[ssa]) for ssa, runs in watcher.runs.items() if runs and ssa in names
    }
    returned = _returned(watcher, values)
    writes = [
        KeptValue(names[ssa], array, ssa, op, f"just after this {op_name(op)}")
        for op, buffers in watcher.writes.items()
        for ssa, array in buffers.items()
        if ssa in names
    ]
    loops = [op for op in watcher.compiled if is_loop(op) and not op.name.startswith(BATCHED)]
    native = (
        [f"{counted(len(loops), 'loop')} ran as native code, which keeps no inner values."] if loops else []
    )
    return Values(
        {value.name: value for value in (*values.values(), *returned)},
        watcher.arguments,
        watcher.error,
        watcher.printed,
        [*notes, *native],
        watcher.function,
        returned,
        writes,
        {name: _why_absent(watcher, ssa) for ssa, name in names.items() if ssa not in values},
    )


def values(
    module: BaseModule, arguments: Sequence[Any], entry: str | None, library: Functions | None
) -> Values:
    given = arguments and flat_arguments(find_entry(shared_op(module), entry, arguments), arguments)
    arguments = given or made_up(module, entry)
    notes = ["The arguments were made up, from a seed."] if arguments and not given else []
    op = module.op  # The result lets its user reach these ops, so they are a copy.
    # `run` compiles every loop of unknown length. Most are short, so try without that first, unless
    # starting again would call the user's own functions twice.
    if not library:
        limits = Limits(lambda loop: cost_of(loop, inf) < inf, repeats=MOST_INTERPRETED)
        with suppress(TooManyOps):
            return collected(Watcher(op, library, limits).watch(arguments, entry), notes)
    return collected(Watcher(op, library, Limits()).watch(arguments, entry), notes)
