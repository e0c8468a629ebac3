"""The fewest passes, the fewest ops and the plainest arguments that still show a fault."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, SSAValue

from mlirnb.core.module import BaseModule, shared_op
from mlirnb.debug.check.behaviour import Seen
from mlirnb.debug.check.blaming import NO_ANSWER
from mlirnb.debug.check.made_up import MADE_UP_SIZE
from mlirnb.debug.check.sizes import open_shape
from mlirnb.debug.check.symbols import reachable, symbols_of
from mlirnb.debug.reducing import reduce
from mlirnb.debug.report.faults import Fault, Suspects, between, caused_by
from mlirnb.dialects.common.functions import name_of_symbol
from mlirnb.execution.boundary import Boundary
from mlirnb.execution.entries import find_entry, find_function
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import clone
from mlirnb.ir.types import DYNAMIC, array_shape, compatible, dtype_of
from mlirnb.support.errors import Error
from mlirnb.support.progress import quietly

Condition = Callable[[Fault], bool]
LEAST_SECONDS, SLOWER = 0.2, 4
"""Many a smaller program never ends. So one may run this long, or that many times as long as the whole one."""


def _with_one_fewer(suspects: Suspects) -> Iterator[Suspects]:
    setup, faulty = list(suspects.setup), list(suspects.faulty)
    yield from (Suspects(faulty, setup[:i] + setup[i + 1 :]) for i in range(len(setup)))
    yield from (Suspects(faulty[:i] + faulty[i + 1 :], setup) for i in range(len(faulty)) if len(faulty) > 1)


def _with_fewest_passes(fault: Fault, deadline: float, also: Condition) -> Fault:
    for suspects in _with_one_fewer(fault.suspects):
        if (
            perf_counter() < deadline
            and (fewer := caused_by(suspects, fault.before, fault.options))
            and also(fewer)
        ):
            return _with_fewest_passes(fewer, deadline, also)
    return fault


def _only_what_runs(module: BaseModule, entry: str) -> BaseModule:
    """The function and all that it uses, taken out of any nested module."""
    function = find_function(shared_op(module), entry)
    holder = clone(function.parent_op())
    used = set(reachable(symbols_of(holder), name_of_symbol(function)))
    for op in list(holder.ops):
        is_script = any(inner.name.startswith("transform.") for inner in op.walk())
        if op not in used and not is_script and (isinstance(op, ModuleOp) or op.name == "func.func"):
            holder.body.block.erase_op(op)
    return module.unchecked(lambda: holder)


def _clarity(fault: Fault) -> tuple[bool, bool, bool]:
    """Whether a number is wrong, whether in more than a zero's sign, and whether there is anything to print."""
    differences = fault.found.differences
    pairs = [(x.expected, x.actual) for x in differences if x.expected is not None and x.actual is not None]
    is_gross = any(not np.array_equal(*pair) for pair in pairs)
    return bool(pairs), is_gross, bool(fault.found.baseline.behaviour.arrays)


def _defined(seen: Seen) -> Any:
    values = np.array(seen.values)
    if seen.undefined is not None:
        values[np.broadcast_to(seen.undefined, values.shape).astype(bool)] = 0
    return values


def made_up_shape(type_: Attribute) -> list[int]:
    return [MADE_UP_SIZE if size == DYNAMIC else size for size in open_shape(type_)]


def _new_argument(value: SSAValue, known: dict[str, Any]) -> Any:
    """One that took an op's place has that op's name, and gets the numbers that it gave."""
    array = known.get(name_of(value))
    if array is not None and array.dtype == dtype_of(value) and compatible(array.shape, array_shape(value)):
        return array
    return np.ones(made_up_shape(value.type), dtype_of(value))


def _with_fewest_ops(fault: Fault, deadline: float, also: Condition) -> Fault:
    """A wrong number must stay one, since new poison or undefined behaviour may not show on a real machine."""
    known, clarity = dict[str, Any](), _clarity(fault)
    with suppress(*NO_ANSWER), np.errstate(all="ignore"):
        values = fault.states.first.values(fault.found.baseline.trial)
        known |= {name: _defined(seen) for name, seen in values.items()}

    def shows(candidate: BaseModule) -> bool:
        nonlocal fault
        if candidate is fault.before:
            return True
        given = {
            (name_of(x), x.type): array for x, array in zip(fault.function.args, fault.options.arguments)
        }
        arguments = [
            given[key] if (key := (name_of(x), x.type)) in given else _new_argument(x, known)
            for x in find_entry(shared_op(candidate), fault.entry).args
        ]
        smaller = caused_by(fault.suspects, candidate, replace(fault.options, arguments=arguments))
        if smaller is None or _clarity(smaller) < clarity or not also(smaller):
            return False
        fault = smaller
        return True

    reduce(fault.before, shows, deadline)
    return fault


def _with_plainest_arguments(fault: Fault, deadline: float) -> Fault:
    with quietly(), np.errstate(all="ignore"):
        found = fault.found.examination.shrunk(fault.found, deadline)
    return replace(
        fault, found=found, options=replace(fault.options, arguments=found.baseline.trial.arguments)
    )


def _ready(fault: Fault) -> Fault:
    """With arrays for Python's numbers, a name for its function, and a limit on each run."""
    pairs = zip(Boundary(fault.function).parameters, fault.options.arguments)
    arguments = [np.array(p.accept(x)) if p.is_scalar and not p.is_opaque else x for p, x in pairs]
    options, start = replace(fault.options, arguments=arguments, entry=fault.entry), perf_counter()
    again = between(fault.before, fault.after, options) or fault
    seconds = max(LEAST_SECONDS, SLOWER * (perf_counter() - start))
    return replace(again, suspects=fault.suspects, options=replace(options, seconds=seconds))


def smallest(fault: Fault, deadline: float, also: Condition = lambda _: True) -> Fault:
    """Each smaller one must meet `also` too."""
    fault, alone = _ready(fault), None
    before = _only_what_runs(fault.before, fault.entry)
    if fault.can_shrink:
        alone = caused_by(fault.suspects, before, fault.options)
    else:
        with suppress(Error):  # The function may have another name by then.
            alone = between(before, _only_what_runs(fault.after, fault.entry), fault.options)
    fault = alone if alone and also(alone) else fault
    if fault.can_shrink:
        for shrink in (_with_fewest_passes, _with_fewest_ops, _with_fewest_passes):
            fault = shrink(fault, deadline, also)
    plain = _with_plainest_arguments(fault, deadline)
    return plain if also(plain) else fault
