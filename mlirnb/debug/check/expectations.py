"""`expected=`: holding the first state to results from elsewhere, which may be rounded in their own way."""

from collections.abc import Collection, Mapping
from typing import Any, cast

import numpy as np
from xdsl.dialects import func
from xdsl.dialects.builtin import FunctionType

from mlirnb.core.module import BaseModule
from mlirnb.core.trace import BaseTrace
from mlirnb.debug.check.behaviour import Seen
from mlirnb.debug.check.examining import Examination
from mlirnb.debug.check.judging import Judge
from mlirnb.debug.check.refinement import UNDEFINED, Baseline
from mlirnb.debug.check.states import States
from mlirnb.execution.arrays import as_numpy
from mlirnb.execution.comparison import Difference, differing
from mlirnb.ir.elements import holds_integers
from mlirnb.ir.labels import name_of
from mlirnb.ir.names import clone
from mlirnb.support.errors import Error


def _against(baseline: Baseline, name: str, called: str, expected: Any) -> Difference | None:
    (own, undefined), wanted = baseline.behaviour.arrays[name], np.asarray(expected)
    if wanted.shape != own.shape:
        return Difference(called, f"has the shape {own.shape}, not {wanted.shape}", wanted, own)
    if undefined is not None:
        return differing(called, wanted, own, undefined, UNDEFINED)
    if not holds_integers(own):
        # Each is as good as its own type can hold.
        is_coarser = not holds_integers(wanted) and wanted.itemsize < own.itemsize
        wanted = np.where(own.astype(wanted.dtype) == wanted, own, wanted) if is_coarser else wanted
        wanted = np.where((wanted == 0) & (own == 0), own, wanted.astype(own.dtype))
    found = baseline.difference(name, Seen(wanted))
    return found and differing(called, wanted, own, found.wrong)  # pyright: ignore


def _returning(examination: Examination, names: Collection[str]) -> tuple[Baseline, list[str]]:
    """The same call of a function that returns these values instead, and their names in the order of the program."""
    states, trial = examination.states, cast(Baseline, examination.first).trial
    module = BaseModule.unchecked(lambda: clone(states.first.module))
    function = states.of(module).function(trial.function)
    values = {name_of(x): x for op in function.body.blocks[0].ops for x in op.results if name_of(x) in names}
    if missing := [name for name in names if name not in values]:
        raise Error(f"the function defines no value {missing[0]} in its first block")
    for block in function.body.blocks:
        if isinstance(block.last_op, func.ReturnOp):
            block.last_op.operands = list(values.values())
    types = function.function_type.inputs.data, [x.type for x in values.values()]
    function.function_type = FunctionType.from_lists(*types)
    alone = States(BaseTrace.record(module, ""), 0, None, examination.options.library)
    judge = Judge(alone, examination.judge.seconds, examination.options.tolerance)
    return judge.baseline(trial), list(values)


def _first_unexpected_value(examination: Examination, expected: Mapping[str, Any]) -> Difference | None:
    wanted = {f"%{name.removeprefix('%')}": array for name, array in expected.items()}
    baseline, names = _returning(examination, wanted)
    results = {name: f"result {position}" for position, name in enumerate(names)}
    for name, result in results.items():
        if baseline.behaviour.arrays[result].values.shape != np.shape(wanted[name]):
            raise Error(f"the function defines no value {name} of the shape {np.shape(wanted[name])}")
    return next(filter(None, (_against(baseline, results[name], name, wanted[name]) for name in names)), None)


def unexpected(examination: Examination, expected: Any) -> list[Difference]:
    """How the first state fails to give `expected`. Raises `SaysNothing`."""
    if expected is None:
        return []
    if isinstance(expected, Mapping):
        return list(filter(None, [_first_unexpected_value(examination, expected)]))
    baseline = cast(Baseline, examination.first)
    results = list(map(as_numpy, expected if isinstance(expected, tuple | list) else [expected]))
    if (count := baseline.behaviour.results) != len(results):
        return [Difference("the number of results", f"is {count}, not {len(results)}")]
    names = (f"result {position}" for position in range(count))
    return list(filter(None, (_against(baseline, name, name, array) for name, array in zip(names, results))))
