"""`expected=`: holding the first state to results from elsewhere, which may be rounded in their own way."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from xdsl.dialects import func

from mlirnb.comparison import Difference, differing
from mlirnb.debug.check.behaviour import Seen
from mlirnb.debug.check.examining import Examination
from mlirnb.debug.check.refinement import Baseline
from mlirnb.debug.check.states import States
from mlirnb.dialects.labels import name_of
from mlirnb.display.progress import Progress
from mlirnb.errors import Error
from mlirnb.ir.names import clone
from mlirnb.module import Module


def _against(baseline: Baseline, name: str, called: str, expected: Any) -> Difference | None:
    (own, undefined), wanted = baseline.behaviour.arrays[name], np.asarray(expected)
    if wanted.shape != own.shape:
        return Difference(called, f"has the shape {own.shape}, not {wanted.shape}", wanted, own)
    if undefined is not None:
        return differing(called, wanted, own, undefined, "poison or never written")
    if own.dtype.kind not in "biuO":
        # Each is as good as its own type can hold.
        is_coarser = wanted.dtype.kind not in "biuO" and wanted.itemsize < own.itemsize
        wanted = np.where(own.astype(wanted.dtype) == wanted, own, wanted) if is_coarser else wanted
        wanted = np.where((wanted == 0) & (own == 0), own, wanted.astype(own.dtype))
    found = baseline.difference(name, Seen(wanted))
    return found and differing(called, wanted, own, found.wrong)  # pyright: ignore


def _returning(examination: Examination, names: list[str]) -> Examination:
    """The same call, of a function that returns these values instead."""
    states, trial = examination.states, examination.first.trial  # pyright: ignore
    module = clone(states.first.module)
    function = states.of(Module._lazy(lambda: module)).function(trial.function)
    values = {name_of(x): x for op in function.body.blocks[0].ops for x in op.results}
    for name in (name for name in names if name not in values):
        raise Error(f"the function defines no value {name} in its first block")
    returned = [value for name, value in values.items() if name in names]
    for op in (block.last_op for block in function.body.blocks if isinstance(block.last_op, func.ReturnOp)):
        op.operands = returned
    function.function_type = function.function_type.from_lists(
        [x.type for x in function.args], [x.type for x in returned]
    )
    names.sort(key=list(values).index)
    alone = States(Module._lazy(lambda: module).trace(""), 0, None, states.setting.library.supplied)
    changed = Examination(alone, trial.function, examination.effort, Progress())
    changed.take_given(trial.arguments)
    return changed


def unexpected(examination: Examination, expected: Any) -> list[Difference]:
    """How the first state fails to give `expected`. Raises `SaysNothing`."""
    baseline: Any = examination.first
    if isinstance(expected, Mapping):
        wanted = {f"%{name.removeprefix('%')}": array for name, array in expected.items()}
        baseline = _returning(examination, names := list(wanted)).first
        for position, name in enumerate(names):
            if baseline.behaviour.arrays[f"result {position}"].values.shape != np.shape(wanted[name]):
                raise Error(f"the function defines no value {name} of the shape {np.shape(wanted[name])}")
        found = (
            _against(baseline, f"result {position}", name, wanted[name])
            for position, name in enumerate(names)
        )
        return [first] if (first := next(filter(None, found), None)) else []
    results = list(expected) if isinstance(expected, tuple | list) else [expected]
    if (count := baseline.behaviour.outline["the number of results"]) != str(len(results)):
        return [Difference("the number of results", f"is {count}, not {len(results)}")]
    return list(
        filter(None, (_against(baseline, f"result {i}", f"result {i}", x) for i, x in enumerate(results)))
    )
